//! What is and is not understood of a loaded dialect.

use std::collections::BTreeMap;
use std::fmt;

use isogloss_ir::{counted, separated};

use crate::LoadedDialect;

/// What kind of thing is not understood, which also says what follows from that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum GapKind {
    /// An op is read and printed only in generic form, or a type or attribute is carried as text.
    Syntax,
    /// A part of a constraint cannot be evaluated, and rejects nothing.
    Constraint,
    /// A verifier, trait or interface has checks in C++, which are not run.
    Verifier,
    /// A default value cannot be evaluated, so the property is only optional.
    Default,
    /// The effects of an op are given in C++, so passes assume that it may have any.
    Effects,
}

impl fmt::Display for GapKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Syntax => "no custom form",
            Self::Constraint => "constraint not fully checked",
            Self::Verifier => "not checked",
            Self::Default => "default not known",
            Self::Effects => "effects not known",
        })
    }
}

/// One thing that is not understood of an op, type or attribute.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gap {
    /// The name of the op, or that of the type or attribute with its sigil.
    pub subject: String,
    /// What follows from it.
    pub kind: GapKind,
    /// The C++ that is not understood, or the hook that is missing.
    pub cause: String,
}

/// Collects the gaps of one op, type or attribute.
pub(crate) struct Gaps {
    subject: String,
    pub(crate) found: Vec<Gap>,
}

impl Gaps {
    pub(crate) fn of(subject: &str) -> Self {
        Self { subject: subject.to_owned(), found: Vec::new() }
    }

    pub(crate) fn add(&mut self, kind: GapKind, cause: impl Into<String>) {
        let gap = Gap { subject: self.subject.clone(), kind, cause: cause.into() };
        if !self.found.contains(&gap) {
            self.found.push(gap);
        }
    }

    /// Adds the parts of a constraint that cannot be evaluated.
    pub(crate) fn add_unknown(&mut self, parts: &[String]) {
        for part in parts {
            self.add(GapKind::Constraint, format!("`{part}`"));
        }
    }
}

/// How many ops of a dialect are understood in each respect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Coverage {
    /// All ops.
    pub ops: usize,
    /// Those that lack no custom form that MLIR has.
    pub with_syntax: usize,
    /// Those whose constraints are all evaluated.
    pub with_constraints: usize,
    /// Those that have no gap of any kind.
    pub complete: usize,
}

impl LoadedDialect {
    /// Counts the ops that are understood.
    pub fn coverage(&self) -> Coverage {
        let without = |is_counted: &dyn Fn(&Gap) -> bool| {
            let of_ops = self.gaps().iter().filter(|gap| !gap.subject.starts_with(['!', '#']) && is_counted(gap));
            let mut subjects: Vec<&str> = of_ops.map(|gap| gap.subject.as_str()).collect();
            // The gaps of one op are next to each other.
            subjects.dedup();
            self.op_count - subjects.len()
        };
        Coverage {
            ops: self.op_count,
            with_syntax: without(&|gap| gap.kind == GapKind::Syntax),
            with_constraints: without(&|gap| gap.kind == GapKind::Constraint),
            complete: without(&|_| true),
        }
    }
}

/// The report of `--show-dialects`: a line of counts, and then each cause of gaps with all that it concerns.
impl fmt::Display for LoadedDialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Coverage { ops, with_syntax, with_constraints, complete } = self.coverage();
        writeln!(
            f,
            "{}: {}, {} and {}; {complete} fully understood, {with_syntax} with their syntax, {with_constraints} with all constraints",
            self.name(),
            counted(self.types.len(), "type"),
            counted(self.attributes.len(), "attribute"),
            counted(ops, "op"),
        )?;
        let mut subjects: BTreeMap<(GapKind, &str), Vec<&str>> = BTreeMap::new();
        for gap in self.gaps() {
            let short = gap.subject.strip_prefix(self.name()).and_then(|rest| rest.strip_prefix('.'));
            subjects.entry((gap.kind, &gap.cause)).or_default().push(short.unwrap_or(&gap.subject));
        }
        for ((kind, cause), mut names) in subjects {
            names.sort_unstable();
            writeln!(f, "  {kind} ({cause}): {}", separated(names, ", "))?;
        }
        Ok(())
    }
}
