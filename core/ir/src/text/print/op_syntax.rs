//! The interpreter that prints a valid op by the program of its syntax string.
//!
//! The common steps, such as a single operand or its type, are handled in one small loop. The others go through the
//! general [`Interpreter`], which is kept out of line.

use isogloss_syntax::Print;
use isogloss_syntax::op::{Anchors, Argument, Arity, Item, Kind, Piece};
use smallvec::SmallVec;

use super::{Printer, RegionStyle};
use crate::definitions::define::custom_form::{OpSyntax, SyntaxField};
use crate::definitions::define::print_plan::Action;
use crate::ir::{Block, Op, Region, Values};
use crate::values::Attribute;

/// An op with its syntax.
#[derive(Clone, Copy)]
struct Interpreter<'a> {
    op: Op<'a>,
    syntax: &'a OpSyntax,
}

/// The arguments of a custom [directive](crate::define::Directive) that is being printed, by their positions in
/// `custom<Name>(..)`.
#[derive(Clone, Copy)]
pub struct DirectiveFields<'a> {
    interpreter: Interpreter<'a>,
    arguments: &'a [Argument],
}

impl std::fmt::Debug for DirectiveFields<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.arguments).finish()
    }
}

impl<'a> DirectiveFields<'a> {
    /// The arguments of the call with this `number` in the syntax of `op`.
    pub(crate) fn new(op: Op<'a>, syntax: &'a OpSyntax, number: usize) -> Self {
        Self { interpreter: Interpreter { op, syntax }, arguments: &syntax.program.directives[number].arguments }
    }

    /// Whether each directive that `steps` would print for `op` can express its fields. The properties of one that is not
    /// printed go to the attribute dictionary.
    pub(crate) fn can_all_print(op: Op<'a>, syntax: &'a OpSyntax, steps: &[Print<Item, Anchors>]) -> bool {
        steps.iter().all(|step| match step {
            Print::Value(Item::Directive(number)) => {
                (syntax.directives[*number].can_print)(Self::new(op, syntax, *number))
            }
            Print::Choice { condition, then, otherwise } => {
                let is_present = Interpreter { op, syntax }.has_any(condition);
                Self::can_all_print(op, syntax, if is_present { then } else { otherwise })
            }
            _ => true,
        })
    }

    /// The positions in the op of the regions or successors at `position`, of which the op has `total`.
    fn range(self, position: usize, kind: Kind, total: usize) -> std::ops::Range<usize> {
        match self.arguments[position].piece.field().map(|at| &self.interpreter.syntax.fields[at]) {
            Some(field) if field.kind == kind && field.arity == Arity::One => field.index..field.index + 1,
            Some(field) if field.kind == kind => field.index..total,
            _ => 0..0,
        }
    }

    /// The regions at `position`.
    pub fn regions(self, position: usize) -> impl ExactSizeIterator<Item = Region<'a>> {
        self.range(position, Kind::Region, self.op().regions().len()).map(move |at| self.op().region(at))
    }

    /// The successors at `position`.
    pub fn successors(self, position: usize) -> impl ExactSizeIterator<Item = Block<'a>> {
        self.range(position, Kind::Successor, self.op().successors().len()).map(move |at| self.op().successor(at))
    }

    /// The lists of operands at `position`.
    pub fn operand_lists(self, position: usize) -> Vec<Values<'a>> {
        match self.arguments[position].piece.field().map(|at| &self.interpreter.syntax.fields[at]) {
            Some(field) if field.kind == Kind::Operand => self.op().operand_lists(field.index).collect(),
            _ => Vec::new(),
        }
    }

    /// The op that is being printed.
    pub fn op(self) -> Op<'a> {
        self.interpreter.op
    }

    /// The number of arguments.
    pub fn count(self) -> usize {
        self.arguments.len()
    }

    /// Whether the argument at `position` is a `type(..)`.
    pub fn is_type(self, position: usize) -> bool {
        matches!(self.arguments[position].piece, Piece::Types(_) | Piece::AllTypes(_))
    }

    /// The operands at `position` or, for a `type(..)`, the operands or results whose types it stands for.
    pub fn values(self, position: usize) -> Values<'a> {
        self.interpreter.values(self.arguments[position].piece)
    }

    /// The property at `position`; `None` if it is absent, or if that argument is no property.
    pub fn property(self, position: usize) -> Option<&'a Attribute> {
        let Piece::Field(at) = self.arguments[position].piece else { return None };
        let field = &self.interpreter.syntax.fields[at];
        matches!(field.kind, Kind::Property | Kind::Flag).then(|| self.op().property_at(field.index))?
    }
}

impl Printer<'_> {
    /// Prints all that follows the name of `op`.
    pub(super) fn by_syntax(&mut self, op: Op<'_>, syntax: &OpSyntax) {
        let interpreter = Interpreter { op, syntax };
        if self.layout.is_some() {
            // The plans do not know where a line may be broken.
            return interpreter.steps(self, &syntax.program.print);
        }
        let plan = &syntax.printing;
        let is_short = op.discardable_attributes().is_empty()
            && op.stored_properties().iter().all(|stored| plan.always_spells(stored.slot as usize));
        for step in if is_short { &plan.short } else { &plan.full } {
            // These are too short for a call of `memcpy` to pay. The mask changes nothing, but shows the compiler that each
            // character is one byte.
            for byte in step.text.bytes() {
                self.out.push(char::from(byte & 0x7F));
            }
            match &step.action {
                Action::Operand(index) => _ = self.print(op.operand(*index)),
                Action::OperandType(index) => _ = self.print(op.operand(*index).ty()),
                Action::ResultType(index) => _ = self.print(op.result(*index).ty()),
                Action::Property(slot) => interpreter.property(self, *slot),
                Action::Other(step) => interpreter.steps(self, std::slice::from_ref(step)),
                Action::Nothing => {}
            }
        }
    }
}

impl<'a> Interpreter<'a> {
    /// Whether the op stores any property or attribute. A property at its default is not stored.
    #[inline]
    fn has_attributes(&self) -> bool {
        self.op.data().properties.len > 0 || !self.op.discardable_attributes().is_empty()
    }

    #[inline]
    fn property(&self, p: &mut Printer<'_>, slot: usize) {
        if let Some(value) = self.op.property_at(slot) {
            (self.op.name().description().properties[slot].values.print)(value, p);
        }
    }

    #[inline(never)]
    fn steps(&self, p: &mut Printer<'_>, steps: &[Print<Item, Anchors>]) {
        for step in steps {
            match step {
                Print::Text(text) => _ = p.text(text),
                Print::SoftBreak => _ = p.soft_break(),
                Print::Newline => _ = p.newline(),
                Print::Value(Item::Piece(piece)) => self.piece(p, *piece),
                Print::Value(Item::Attributes { has_keyword }) => {
                    if self.has_attributes() {
                        self.attributes(p, *has_keyword);
                    }
                }
                Print::Value(Item::FunctionalType([inputs, results])) => {
                    p.functional_type(self.values(*inputs).types(), self.values(*results).types());
                }
                Print::Value(Item::Properties) => self.properties(p),
                Print::Value(Item::Directive(number)) => {
                    (self.syntax.directives[*number].print)(DirectiveFields::new(self.op, self.syntax, *number), p);
                }
                Print::Choice { condition, then, otherwise } => {
                    let branch = if self.has_any(condition) { then } else { otherwise };
                    if !branch.is_empty() {
                        self.steps(p, branch);
                    }
                }
            }
        }
    }

    /// The operands or results that `piece` is about.
    fn values(&self, piece: Piece) -> Values<'a> {
        match piece.field().map(|at| &self.syntax.fields[at]) {
            Some(field) if field.kind == Kind::Output => self.op.result_group(field.index),
            Some(field) => self.op.operand_group(field.index),
            None if piece == Piece::AllTypes(Kind::Output) => self.op.results(),
            None => self.op.operands(),
        }
    }

    /// Whether the op has any of `anchors`, the fields whose presence decides whether an optional group is printed.
    #[inline]
    fn has_any(&self, anchors: &[Piece]) -> bool {
        anchors.iter().any(|&anchor| {
            let Piece::Field(at) = anchor else { return !self.values(anchor).is_empty() };
            let SyntaxField { kind, arity, index, .. } = self.syntax.fields[at];
            match (kind, arity) {
                (Kind::Property | Kind::Flag, _) => self.op.is_property_set(index),
                (Kind::Region, Arity::One) => !self.op.region(index).is_empty(),
                (Kind::Region, _) => self.op.regions().len() > index,
                (Kind::Successor, _) => self.op.successors().len() > index,
                (_, Arity::Lists) => self.op.operand_lists(index).next().is_some(),
                _ => !self.values(anchor).is_empty(),
            }
        })
    }

    fn piece(&self, p: &mut Printer<'_>, piece: Piece) {
        match (piece, piece.field().map(|at| &self.syntax.fields[at])) {
            (Piece::Field(_), Some(field)) => self.field(p, field),
            (Piece::Types(_), Some(&SyntaxField { arity: Arity::Lists, index, .. })) => {
                p.list_with(self.op.operand_lists(index), |p, list| p.text("(").list(list.types()).text(")"));
            }
            (Piece::Types(_), Some(&SyntaxField { implied_name: Some(name), .. })) => {
                p.list_with(self.values(piece).types(), |p, ty| p.without_name(ty, name.as_str()));
            }
            (Piece::Operands, _) => _ = p.list(self.op.operands()),
            _ => _ = p.list(self.values(piece).types()),
        }
    }

    #[inline(never)]
    fn field(&self, p: &mut Printer<'_>, &SyntaxField { kind, arity, index, .. }: &SyntaxField) {
        let op = self.op;
        // Only the last field of regions or successors may vary in size.
        let count = if arity == Arity::One { 1 } else { usize::MAX };
        match kind {
            Kind::Property | Kind::Flag => self.property(p, index),
            Kind::Region => {
                let regions = op.regions().skip(index).take(count);
                p.list_with(regions, |p, region| p.region(region, RegionStyle::new().hide_terminator()));
            }
            Kind::Successor => _ = p.list(op.successors().skip(index).take(count)),
            _ if arity == Arity::Lists => {
                p.list_with(op.operand_lists(index), |p, list| p.text("(").list(list).text(")"));
            }
            _ => _ = p.list(op.operand_group(index)),
        }
    }

    /// The names of the properties that the syntax prints outside of any dictionary.
    fn spelled_properties(&self) -> SmallVec<[&'static str; 8]> {
        let declared = &self.op.name().description().properties;
        let mut elided = SmallVec::<[&str; 8]>::from_slice(&self.syntax.counted);
        for property in &self.syntax.program.properties {
            // The syntax prints a property only if each optional group around it takes the branch that the property is
            // in.
            if property.within.iter().all(|branch| self.has_any(&branch.anchors) == branch.is_main) {
                elided.push(declared[self.syntax.fields[property.field].index].name.as_str());
            }
        }
        elided
    }

    /// Prints a space, and `<{...}>` with the properties that nothing else has printed or will, if there are any.
    #[inline(never)]
    fn properties(&self, p: &mut Printer<'_>) {
        let spelled = self.spelled_properties();
        let mut shown: Vec<_> =
            self.op.explicit_properties().filter(|(name, _)| !spelled.contains(&name.as_str())).collect();
        shown.sort_by_key(|&(name, _)| name);
        p.soft_break();
        if !shown.is_empty() {
            p.text("<").dictionary(shown).text(">");
        }
    }

    /// Prints the attributes, and the properties that nothing else has printed or will.
    #[inline(never)]
    fn attributes(&self, p: &mut Printer<'_>, has_keyword: bool) {
        let elided = match self.syntax.program.has_property_dictionary {
            true => self.op.explicit_properties().map(|(name, _)| name.as_str()).collect(),
            false => self.spelled_properties(),
        };
        if has_keyword {
            p.attributes_with_keyword(self.op, &elided)
        } else {
            p.attributes(self.op, &elided)
        };
    }
}
