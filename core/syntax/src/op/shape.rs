//! What the compiler needs to know of an op, and which of its types follow from others.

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

    /// Whether one type settles it. The number of results cannot be counted in the text, as that of operands can.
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
        (0..self.fields.len()).filter(move |&at| self.fields[at].kind == kind)
    }

    /// Whether the sizes of the groups of `kind` need a property.
    pub fn is_segmented(&self, kind: Kind) -> bool {
        self.positions(kind).filter(|&at| self.fields[at].arity != Arity::One).count() > 1
    }

    /// The types that follow from those of the fields that are `known`, in an order that works.
    ///
    /// Only where nothing else helps is a field taken to be exact, and only one that `may_be_exact` also allows.
    pub fn infer_types(&self, mut known: Vec<bool>, may_be_exact: impl Fn(usize) -> bool) -> Vec<Inference> {
        let mut inferences = Vec::new();
        loop {
            let mut open = (0..self.fields.len()).filter(|&at| self.fields[at].kind.is_value() && !known[at]);
            let derived = open.clone().find_map(|at| Some(Inference { field: at, source: self.source(at, &known)? }));
            let can_be_exact = |&at: &usize| {
                let field = &self.fields[at];
                field.may_be_exact && field.inferred_from.is_none() && field.takes_one_type() && may_be_exact(at)
            };
            let exact = open.find(can_be_exact).map(|field| Inference { field, source: Source::Exact });
            let Some(inference) = derived.or(exact) else { return inferences };
            known[inference.field] = true;
            inferences.push(inference);
        }
    }

    /// How the type of the field at `at` follows from those that are `known`.
    fn source(&self, at: usize, known: &[bool]) -> Option<Source> {
        let field = &self.fields[at];
        if field.takes_one_type() {
            let mut peers = self.same_types.iter().filter(|set| set.contains(&at)).flatten();
            // A field of varying size cannot tell another its type: it may be empty.
            if let Some(&peer) = peers.find(|&&peer| known[peer] && self.fields[peer].arity == Arity::One) {
                return Some(Source::Same(peer));
            }
        }
        field.inferred_from.as_ref()?.iter().all(|&input| known[input]).then_some(Source::Inferred)
    }
}
