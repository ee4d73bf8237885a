//! A syntax string's reader, arranged for speed.
//!
//! Most ops are a few single operands, a type and some punctuation, and choosing the next step can cost more than taking it. So
//! each step here also takes the punctuation before it, the common steps have their field looked up beforehand, and a type
//! that equals another is not copied. Any other step stays as the compiler made it.

use isogloss_syntax::op::{Arity, Inference, Item, Kind, Piece, Program, Read, Source, Start};

use crate::definitions::define::custom_form::SyntaxField;

/// The most fields, and the most operands, of an op with a simple plan.
pub(crate) const SIMPLE_FIELDS: usize = 12;
pub(crate) const SIMPLE_OPERANDS: usize = 3;

pub(crate) struct ReadPlan {
    pub(crate) steps: Vec<Step>,
    /// Those that need work: all but where a field shares the type of another operand or result.
    pub(crate) inferences: Vec<Inference>,
    /// The operands, unless their types are spelled as one list.
    pub(crate) operands: Vec<TypedField>,
    /// The results, likewise.
    pub(crate) results: Vec<TypedField>,
    /// Whether the op needs more than those and its properties.
    pub(crate) has_more: bool,
    /// Whether the op has only properties and a few single operands and results, of which none is read in a group or by a
    /// directive. Such an op has a faster reader.
    pub(crate) is_simple: bool,
}

pub(crate) struct Step {
    /// A character that must come first.
    pub(crate) punctuation: Option<u8>,
    pub(crate) action: Action,
}

/// A number is the position of a field.
#[repr(u8)]
pub(crate) enum Action {
    /// Read a single operand.
    Operand(usize),
    /// Read the type of a single operand or result.
    Type(usize),
    /// Read a property that must be there. This number is its slot.
    Property(usize),
    /// `attr-dict`
    Attributes,
    /// An optional group, which is absent unless this byte is next.
    GroupAt {
        first_byte: u8,
        group: Read,
    },
    Other(Read),
    Nothing,
}

pub(crate) struct TypedField {
    pub(crate) field: usize,
    /// The field whose types it has, which may be itself.
    pub(crate) types_at: usize,
    /// Whether one inferred type stands for all its values.
    pub(crate) has_one_type: bool,
}

impl ReadPlan {
    /// `counts_groups` says whether the reader must record the sizes of groups.
    pub(crate) fn new(program: &Program, fields: &[SyntaxField], counts_groups: bool) -> Self {
        let lists_types = |kind| program.spells(Piece::AllTypes(kind));
        let typed_fields = |kind: Kind| {
            let mut typed = Vec::new();
            for (at, field) in fields.iter().enumerate() {
                if field.kind == kind && !lists_types(kind) {
                    let follows_list = field.types_at != at && fields[field.types_at].arity != Arity::One;
                    let has_one_type = matches!(field.source, Some(Source::Same(_) | Source::Exact)) && !follows_list;
                    typed.push(TypedField { field: at, types_at: field.types_at, has_one_type });
                }
            }
            typed
        };
        let is_special =
            |field: &SyntaxField| matches!(field.kind, Kind::Successor | Kind::Region) || field.arity == Arity::Lists;
        let mut plan = Self {
            is_simple: false,
            steps: steps(&program.read, fields),
            inferences: program.inferences.iter().copied().filter(|it| fields[it.field].types_at == it.field).collect(),
            operands: typed_fields(Kind::Operand),
            results: typed_fields(Kind::Output),
            has_more: counts_groups
                || lists_types(Kind::Operand)
                || lists_types(Kind::Output)
                || fields.iter().any(is_special),
        };
        plan.is_simple = plan.qualifies_as_simple(fields);
        plan
    }

    fn qualifies_as_simple(&self, fields: &[SyntaxField]) -> bool {
        let is_simple_step = |step: &Step| match &step.action {
            Action::GroupAt { group: step, .. } | Action::Other(step) => reads_only_properties(step, fields),
            _ => true,
        };
        !self.has_more
            && fields.len() <= SIMPLE_FIELDS
            && self.operands.len() <= SIMPLE_OPERANDS
            && fields.iter().all(|field| field.kind.is_property() || field.arity == Arity::One)
            && self.steps.iter().all(is_simple_step)
    }
}

fn reads_only_properties(step: &Read, fields: &[SyntaxField]) -> bool {
    let all = |steps: &[Read]| steps.iter().all(|step| reads_only_properties(step, fields));
    match step {
        Read::Literal(_) | Read::Flag(_) | Read::Item(Item::Attributes { .. } | Item::Properties) => true,
        Read::Item(Item::Piece(Piece::Field(at))) => fields[*at].kind.is_property(),
        Read::Item(_) => false,
        Read::Choice { then, otherwise, .. } => all(then) && all(otherwise),
        Read::Clauses(clauses) => clauses.iter().all(|clause| all(&clause.steps)),
    }
}

fn steps(program: &[Read], fields: &[SyntaxField]) -> Vec<Step> {
    let (mut steps, mut punctuation) = (Vec::new(), None);
    for step in program {
        if let Read::Literal(literal) = step
            && let &[only] = literal.as_bytes()
            && only.is_ascii_punctuation()
            && only != b'_'
            && punctuation.is_none()
        {
            punctuation = Some(only);
        } else {
            steps.push(Step { punctuation: punctuation.take(), action: action(step, fields) });
        }
    }
    if punctuation.is_some() {
        steps.push(Step { punctuation, action: Action::Nothing });
    }
    steps
}

fn action(step: &Read, fields: &[SyntaxField]) -> Action {
    let is_single = |at: usize| fields[at].arity == Arity::One;
    match *step {
        Read::Item(Item::Piece(Piece::Field(at))) if is_single(at) && fields[at].kind == Kind::Operand => {
            Action::Operand(at)
        }
        Read::Item(Item::Piece(Piece::Field(at))) if fields[at].kind == Kind::Property && !fields[at].is_optional => {
            Action::Property(fields[at].index)
        }
        Read::Item(Item::Piece(Piece::Types(at))) if is_single(at) && fields[at].implied_name.is_none() => {
            Action::Type(at)
        }
        Read::Item(Item::Attributes { has_keyword: false }) => Action::Attributes,
        Read::Choice { start: Start::Literal(ref literal), ref otherwise, .. } if otherwise.is_empty() => {
            Action::GroupAt { first_byte: literal.as_bytes()[0], group: step.clone() }
        }
        _ => Action::Other(step.clone()),
    }
}
