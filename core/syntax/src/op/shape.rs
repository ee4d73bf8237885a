//! What the compiler needs to know of an op, and how the types that its syntax leaves out can be inferred.
//!
//! The type of a field can be inferred in three ways: it is the same as another field's, a function computes it from
//! other fields, or the field's constraint allows only one type. [`Shape::infer_types`] applies these rules one at a
//! time until none fits. That is worse than linear in the number of fields, but it runs only once for each kind of op.

use crate::Names;

/// What a field of an op is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Operands.
    Operand,
    /// Results.
    Output,
    /// A property that holds a value.
    Property,
    /// A property that is only present or absent.
    Flag,
    /// Regions.
    Region,
    /// Successors.
    Successor,
}

impl Kind {
    /// What messages call it.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Operand => "operand",
            Self::Output => "result",
            Self::Property | Self::Flag => "property",
            Self::Region => "region",
            Self::Successor => "successor",
        }
    }

    /// Whether it has a type.
    pub fn is_value(self) -> bool {
        matches!(self, Self::Operand | Self::Output)
    }

    /// Whether it is stored as a property.
    pub fn is_property(self) -> bool {
        matches!(self, Self::Property | Self::Flag)
    }
}

/// How many things a field stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    /// Exactly one.
    One,
    /// One or none.
    Optional,
    /// Any number.
    Many,
    /// Any number of lists.
    Lists,
}

/// One field of an op.
#[derive(Clone, Debug)]
pub struct Field<'a> {
    /// What it is called.
    pub names: Names<'a>,
    /// What it is.
    pub kind: Kind,
    /// How many there are.
    pub arity: Arity,
    /// Whether it is a property with a default value.
    pub has_default: bool,
    /// If a function gives its types: the positions of the fields that the function takes.
    pub inferred_from: Option<Vec<usize>>,
    /// Whether its constraint may be taken to allow just one type.
    pub may_be_exact: bool,
}

impl Field<'_> {
    /// Whether an op can do without it.
    pub fn is_optional(&self) -> bool {
        self.arity != Arity::One || self.has_default || matches!(self.kind, Kind::Flag | Kind::Region)
    }

    /// Whether a single type is enough to know all its types. The reader counts operands in the text, and repeats the
    /// type for each. It cannot count results.
    fn takes_one_type(&self) -> bool {
        self.kind == Kind::Operand || self.arity == Arity::One
    }
}

/// The fields of an op, in the order of its declaration. Everything else refers to a field by its position here.
#[derive(Clone, Debug)]
pub struct Shape<'a> {
    /// The fields.
    pub fields: Vec<Field<'a>>,
    /// The sets of fields that have one type.
    pub same_types: Vec<Vec<usize>>,
}

/// Where the type of a field comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// It is that of the field at this position.
    Same(usize),
    /// The field's own function gives it.
    Inferred,
    /// The field's constraint allows one type.
    Exact,
}

/// How the type of one field is found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Inference {
    /// The position of the field.
    pub field: usize,
    /// Where its type comes from.
    pub source: Source,
}

impl Shape<'_> {
    /// The positions of the fields of one kind.
    pub fn positions(&self, kind: Kind) -> impl Iterator<Item = usize> + Clone {
        (0..self.fields.len()).filter(move |&position| self.fields[position].kind == kind)
    }

    /// Whether several fields of `kind` vary in size, so that a property must record the size of each.
    pub fn is_segmented(&self, kind: Kind) -> bool {
        self.positions(kind).filter(|&position| self.fields[position].arity != Arity::One).count() > 1
    }

    /// How to infer further types from those of the fields that are `known`. Each step needs only the steps before it.
    ///
    /// A constraint is assumed to allow just one type only where no other rule applies, and only for a field that
    /// `may_be_exact` accepts. The macros cannot look into a constraint, so for them that assumption is a guess.
    pub fn infer_types(&self, mut known: Vec<bool>, may_be_exact: impl Fn(usize) -> bool) -> Vec<Inference> {
        let mut inferences = Vec::new();
        while let Some(inference) = self.next_inference(&known, &may_be_exact) {
            known[inference.field] = true;
            inferences.push(inference);
        }
        inferences
    }

    /// Adds to `inferences` that a field has the type of a list or optional field of its set, where nothing else gives
    /// its type. That fails for an op in which the list is empty. A list has the types of another list, one by one. `known` is as for [`infer_types`](Self::infer_types).
    pub(super) fn infer_from_lists(&self, known: Vec<bool>, inferences: &mut Vec<Inference>) {
        for (position, field) in self.fields.iter().enumerate() {
            if known[position] || inferences.iter().any(|it| it.field == position) {
                continue;
            }
            let mut peers = self.same_types.iter().filter(|set| set.contains(&position)).flatten();
            let can_follow = |peer: usize| field.takes_one_type() || field.arity == self.fields[peer].arity;
            if let Some(&peer) = peers.find(|&&peer| known[peer] && can_follow(peer)) {
                inferences.push(Inference { field: position, source: Source::Same(peer) });
            }
        }
    }

    fn next_inference(&self, known: &[bool], may_be_exact: impl Fn(usize) -> bool) -> Option<Inference> {
        let unknown =
            (0..self.fields.len()).filter(|&position| self.fields[position].kind.is_value() && !known[position]);
        for position in unknown.clone() {
            if let Some(source) = self.source(position, known) {
                return Some(Inference { field: position, source });
            }
        }
        for position in unknown {
            let field = &self.fields[position];
            if field.may_be_exact && field.inferred_from.is_none() && field.takes_one_type() && may_be_exact(position) {
                return Some(Inference { field: position, source: Source::Exact });
            }
        }
        None
    }

    /// How the type of the field at `position` follows from those that are `known`, if it does.
    fn source(&self, position: usize, known: &[bool]) -> Option<Source> {
        let field = &self.fields[position];
        if field.takes_one_type() {
            let mut peers = self.same_types.iter().filter(|set| set.contains(&position)).flatten();
            // A field of varying size cannot tell another its type: it may be empty.
            if let Some(&peer) = peers.find(|&&peer| known[peer] && self.fields[peer].arity == Arity::One) {
                return Some(Source::Same(peer));
            }
        }
        let inputs = field.inferred_from.as_ref()?;
        inputs.iter().all(|&input| known[input]).then_some(Source::Inferred)
    }
}
