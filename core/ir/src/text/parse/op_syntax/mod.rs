//! The interpreter that reads an op by the program of its syntax string.
//!
//! A syntax may spell the fields in any order, and the types apart from their operands. So the steps first collect all
//! that they read. Then the types that were left out are inferred, and the op is put together in the order of its
//! fields. Properties go straight into the op.

mod collected;
mod directive;
mod simple;

use collected::{Collected, Span};
pub use directive::DirectiveArguments;
use isogloss_syntax::op::{Arity, Clause, Inference, Item, Kind, Piece, Read, Source, Start};
use smallvec::SmallVec;

use super::{Parsed, Parser, ValueName};
use crate::definitions::define::OpDescription;
use crate::definitions::define::custom_form::{OpSyntax, SyntaxField};
use crate::definitions::define::read_plan::{Action, ReadPlan};
use crate::definitions::define::typing::{Input, Inputs, type_of_property};
use crate::ir::OpState;
use crate::values::Attribute;

/// The state of reading one op. In its methods, `at` is the position of a field in `syntax.fields`.
struct Reader<'r, 's> {
    description: &'static OpDescription,
    syntax: &'r OpSyntax,
    state: &'r mut OpState,
    collected: Collected<'s>,
}

impl<'s> Parser<'s> {
    /// Reads all that follows the name of the op in `state`.
    #[inline]
    pub(super) fn by_syntax(&mut self, syntax: &OpSyntax, state: &mut OpState) -> Parsed<()> {
        if syntax.reading.is_simple { self.by_simple_syntax(syntax, state) } else { self.by_any_syntax(syntax, state) }
    }

    #[inline(never)]
    fn by_any_syntax(&mut self, syntax: &OpSyntax, state: &mut OpState) -> Parsed<()> {
        let mut reader = Reader::new(syntax, state);
        reader.run(self, &syntax.reading)?;
        for &inference in &syntax.reading.inferences {
            reader.infer(self, inference)?;
        }
        reader.assemble(self)
    }

    #[inline]
    fn required_property(&mut self, slot: usize, state: &mut OpState) -> Parsed<()> {
        let value = (state.name.description().properties[slot].values.parse)(self)?;
        state.set_property_at(slot, Some(value));
        Ok(())
    }

    #[cold]
    fn cannot_infer(&self, state: &OpState, field: usize) -> Parsed<()> {
        let (op, description) = (state.name, state.name.description());
        let name = description.name_of(description.fields[field]);
        Err(self.op_error(format_args!("the type of `{name}` cannot follow from the rest of this '{op}'")))
    }
}

impl<'r, 's> Reader<'r, 's> {
    #[inline]
    fn new(syntax: &'r OpSyntax, state: &'r mut OpState) -> Self {
        Self { description: state.name.description(), syntax, state, collected: Collected::new(syntax.fields.len()) }
    }

    /// Runs the plan. The common actions are handled here, and all others by [`steps`](Self::steps).
    #[inline]
    fn run(&mut self, p: &mut Parser<'s>, plan: &ReadPlan) -> Parsed<()> {
        for step in &plan.steps {
            if let Some(punctuation) = step.punctuation {
                p.expect_punctuation(punctuation)?;
            }
            match &step.action {
                Action::Operand(at) => self.collected.set_name(*at, p.value_name()?),
                Action::Type(at) => self.collected.set_type(*at, p.ty()?),
                Action::Property(slot) => p.required_property(*slot, self.state)?,
                Action::Attributes => p.attributes(self.state)?,
                Action::GroupAt { first_byte, group } => {
                    if p.peek() == *first_byte {
                        self.steps(p, std::slice::from_ref(group))?;
                    }
                }
                Action::Other(step) => self.steps(p, std::slice::from_ref(step))?,
                Action::Nothing => {}
            }
        }
        Ok(())
    }

    /// Runs any steps of a program. It is never inlined, so that the loop of [`run`](Self::run) stays small.
    #[inline(never)]
    fn steps(&mut self, p: &mut Parser<'s>, steps: &[Read]) -> Parsed<()> {
        for step in steps {
            match step {
                Read::Literal(literal) => p.expect(literal)?,
                Read::Item(Item::Piece(piece)) => self.piece(p, *piece)?,
                Read::Item(Item::Attributes { has_keyword: false }) => p.attributes(self.state)?,
                Read::Item(Item::Attributes { has_keyword: true }) => p.attributes_with_keyword(self.state)?,
                Read::Item(Item::Properties) => p.property_dictionary(self.state)?,
                Read::Item(Item::FunctionalType(sides)) => self.functional_type(p, *sides)?,
                Read::Item(Item::Directive(number)) => self.directive(p, *number)?,
                Read::Flag(at) => _ = self.state.set_property_at(self.syntax.fields[*at].index, Some(Attribute::UNIT)),
                Read::Choice { start, then, otherwise } => {
                    let is_there = match start {
                        Start::Literal(literal) => p.is_at(literal),
                        Start::Piece(piece) => self.starts(p, *piece),
                        Start::Directive(number) => (self.syntax.directives[*number].starts)(p),
                    };
                    let branch = if is_there { then } else { otherwise };
                    if !branch.is_empty() {
                        self.steps(p, branch)?;
                    }
                }
                Read::Clauses(clauses) => self.clauses(p, clauses)?,
            }
        }
        Ok(())
    }

    /// Whether `piece` is next in the text.
    fn starts(&self, p: &Parser<'s>, piece: Piece) -> bool {
        let at = match piece {
            Piece::Field(at) => at,
            Piece::Operands => return p.is_at("%"),
            _ => return p.is_at_type(),
        };
        let field = &self.syntax.fields[at];
        match field.kind {
            Kind::Property | Kind::Flag => (self.description.properties[field.index].values.starts)(p),
            Kind::Region => p.is_at("{"),
            Kind::Successor => p.is_at("^"),
            Kind::Operand | Kind::Output => p.is_at(if field.arity == Arity::Lists { "(" } else { "%" }),
        }
    }

    /// Reads the values or the types of one field, or one of the lists `operands`, `type(operands)` and
    /// `type(results)`.
    fn piece(&mut self, p: &mut Parser<'s>, piece: Piece) -> Parsed<()> {
        let at = self.collected.position(piece);
        let Some(field) = self.syntax.fields.get(at) else {
            // The positions after the last field are those of the lists of all operands and all results.
            match piece {
                Piece::Operands => self.collected.set_names(at, &p.value_names()?),
                _ => self.collected.set_types(at, &p.type_list()?),
            }
            return Ok(());
        };
        let is_absent = match (field.kind, field.arity) {
            (Kind::Property, _) => field.is_optional && !self.starts(p, piece),
            (_, Arity::One) => false,
            (_, Arity::Lists) => !p.is_at("("),
            _ => !self.starts(p, piece),
        };
        let (collected, mut lengths) = (&mut self.collected, Vec::new());
        match field.kind {
            _ if is_absent => {}
            _ if piece == Piece::Types(at)
                && let Some(name) = field.implied_name =>
            {
                collected.set_type(at, p.type_without_name(name.as_str())?);
            }
            _ if piece == Piece::Types(at) => {
                collected.spans[at].types = read_list(p, field, &mut collected.types, &mut lengths, Parser::ty)?;
            }
            Kind::Operand | Kind::Output => {
                collected.spans[at].items =
                    read_list(p, field, &mut collected.names, &mut lengths, Parser::value_name)?;
                if field.arity == Arity::Lists {
                    self.state.set_list_sizes(field.index, lengths.iter().copied());
                }
            }
            Kind::Successor => {
                collected.spans[at].items =
                    read_list(p, field, &mut collected.blocks, &mut lengths, Parser::successor)?;
            }
            Kind::Region => loop {
                collected.regions.push((at, p.region(&[])?));
                if field.arity != Arity::Many || !p.eat(",") {
                    break;
                }
            },
            Kind::Property | Kind::Flag => {
                let value = (self.description.properties[field.index].values.parse)(p)?;
                self.state.set_property_at(field.index, Some(value));
            }
        }
        if !lengths.is_empty() {
            collected.lengths.push((piece, lengths));
        }
        Ok(())
    }

    /// Reads `(inputs) -> results` as the types of the two `sides`.
    #[inline(never)]
    fn functional_type(&mut self, p: &mut Parser<'s>, sides: [Piece; 2]) -> Parsed<()> {
        let start = p.offset();
        let (inputs, results) = p.functional_type()?;
        for (piece, types) in sides.into_iter().zip([&inputs, &results]) {
            match (piece.field().map(|at| self.syntax.fields[at].arity), types.len()) {
                (Some(Arity::One), 0 | 2..) => {
                    return Err(p.error_at(start, "expected one type on this side of the arrow"));
                }
                (Some(Arity::Optional), 2..) => {
                    return Err(p.error_at(start, "expected at most one type on this side of the arrow"));
                }
                _ => self.collected.set_types(self.collected.position(piece), types),
            }
        }
        Ok(())
    }

    /// Reads the clauses of an `oilist`: each starts with its keyword, and they may come in any order, at most once
    /// each.
    #[inline(never)]
    fn clauses(&mut self, p: &mut Parser<'s>, clauses: &[Clause]) -> Parsed<()> {
        let mut seen = SmallVec::<[usize; 8]>::new();
        while let Some(number) = clauses.iter().position(|clause| p.is_at(&clause.keyword)) {
            if seen.contains(&number) {
                return Err(p.error(format_args!("`{}` is given twice", clauses[number].keyword)));
            }
            seen.push(number);
            self.steps(p, &clauses[number].steps)?;
        }
        Ok(())
    }

    /// Calls the custom directive with this `number`.
    fn directive(&mut self, p: &mut Parser<'s>, number: usize) -> Parsed<()> {
        let mut arguments = DirectiveArguments {
            arguments: &self.syntax.program.directives[number].arguments,
            fields: &self.syntax.fields,
            state: self.state,
            collected: &mut self.collected,
        };
        (self.syntax.directives[number].parse)(p, &mut arguments)
    }

    /// The type or the property value of the single field at `at`, as an input for the inference of another field's
    /// type.
    fn input(&self, at: usize) -> Option<Input<'_>> {
        let field = &self.syntax.fields[at];
        match field.kind.is_value() {
            true => self.collected.types(field.types_at).first().copied().map(Input::Type),
            false => self.state.property_at(field.index).map(Input::Property),
        }
    }

    /// Finds the type of a field that the syntax does not spell.
    #[inline]
    fn infer(&mut self, p: &Parser<'s>, Inference { field, source }: Inference) -> Parsed<()> {
        let ty = match source {
            Source::Same(other) => match self.input(other) {
                Some(Input::Property(value)) => type_of_property(value),
                Some(Input::Type(ty)) => Some(ty),
                None if self.is_absent_operand(field) => return Ok(()),
                None => None,
            },
            Source::Exact => self.description.types_of(self.description.fields[field]).and_then(|types| types.only()),
            Source::Inferred => return self.infer_by_function(p, field),
        };
        let Some(ty) = ty else { return p.cannot_infer(self.state, field) };
        self.collected.set_type(field, ty);
        Ok(())
    }

    fn infer_by_function(&mut self, p: &Parser<'s>, field: usize) -> Parsed<()> {
        let rule = self.description.inferred.iter().find(|rule| rule.field == field);
        let repeats = rule.is_some_and(|rule| rule.repeats);
        if repeats && self.is_absent_operand(field) {
            return Ok(());
        }
        let types = rule.and_then(|rule| {
            let inputs: Inputs<'_> = rule.inputs.iter().map(|&at| self.input(at)).collect::<Option<_>>()?;
            (rule.infer)(&inputs)
        });
        let Some(types) = types else { return p.cannot_infer(self.state, field) };
        match (types.as_slice(), self.collected.names(field).len()) {
            (&[ty], count @ 2..) if repeats => self.collected.set_types(field, &vec![ty; count]),
            (types, _) => self.collected.set_types(field, types),
        }
        Ok(())
    }

    fn is_absent_operand(&self, at: usize) -> bool {
        let field = &self.syntax.fields[at];
        field.kind == Kind::Operand && field.arity != Arity::One && self.collected.names(at).is_empty()
    }

    /// Puts what was collected into the op.
    #[inline]
    fn assemble(&mut self, p: &mut Parser<'s>) -> Parsed<()> {
        let (plan, collected) = (&self.syntax.reading, &self.collected);
        for operand in &plan.operands {
            let (names, types) = (collected.names(operand.field), collected.types(operand.types_at));
            match (names, types) {
                (&[name], &[ty]) => _ = self.state.add_operand(p.resolve(name, ty)?),
                (_, &[ty]) if operand.has_one_type => p.add_operands_of(self.state, names, ty)?,
                ([], []) => {}
                (_, _) if operand.has_one_type => return p.cannot_infer(self.state, operand.field),
                _ => p.add_operands(self.state, names, types)?,
            }
        }
        for result in &plan.results {
            match collected.types(result.types_at) {
                &[ty] => _ = self.state.add_result(ty),
                _ if result.has_one_type => return p.cannot_infer(self.state, result.field),
                types => _ = self.state.add_results(types.iter().copied()),
            }
        }
        if plan.has_more {
            self.assemble_blocks();
            self.assemble_lists(p)?;
        }
        Ok(())
    }

    /// Adds the successors and regions.
    #[inline(never)]
    fn assemble_blocks(&mut self) {
        let collected = &mut self.collected;
        for (at, field) in self.syntax.fields.iter().enumerate() {
            if field.kind == Kind::Successor {
                self.state.add_successors(collected.spans[at].items.of(&collected.blocks).iter().copied());
            } else if field.kind == Kind::Region {
                let before = self.state.regions.len();
                self.state.add_regions(collected.regions.extract_if(.., |(of, _)| *of == at).map(|(_, region)| region));
                // A single region that the text leaves out is there, with no blocks.
                if field.arity == Arity::One && self.state.regions.len() == before {
                    self.state.add_empty_regions(1);
                }
            }
        }
    }

    /// Adds the operands and results whose types were read as one list, and records the sizes of the groups.
    #[inline(never)]
    fn assemble_lists(&mut self, p: &mut Parser<'s>) -> Parsed<()> {
        let (syntax, collected) = (self.syntax, &self.collected);
        let of_kind = |kind: Kind| (0..syntax.fields.len()).filter(move |&at| syntax.fields[at].kind == kind);
        if syntax.lists_operand_types {
            let all = collected.position(Piece::Operands);
            let names: SmallVec<[ValueName<'s>; 4]> = match syntax.lists_operands {
                true => collected.names(all).into(),
                false => of_kind(Kind::Operand).flat_map(|at| collected.names(at)).copied().collect(),
            };
            p.add_operands(self.state, &names, collected.types(all))?;
        }
        if syntax.lists_result_types {
            self.state.add_results(collected.types(collected.position(Piece::AllTypes(Kind::Output))).iter().copied());
        }
        for at in of_kind(Kind::Operand) {
            if syntax.fields[at].arity == Arity::Lists && collected.names(at).is_empty() {
                self.state.default_list_sizes(syntax.fields[at].index);
            }
        }
        if syntax.counts_operands {
            let sizes: SmallVec<[usize; 4]> = of_kind(Kind::Operand).map(|at| collected.names(at).len()).collect();
            self.state.set_operand_sizes(&sizes);
        }
        if syntax.counts_results {
            let sizes: SmallVec<[usize; 4]> =
                of_kind(Kind::Output).map(|at| collected.types(syntax.fields[at].types_at).len()).collect();
            self.state.set_result_sizes(&sizes);
        }
        Ok(())
    }
}

/// Reads one or more items of `field`, appends them to `list`, and returns where they are. If the field is a list of
/// lists, as in `(%a, %b), (%c)`, the length of each inner list is appended to `lengths`.
fn read_list<'s, T, const N: usize>(
    p: &mut Parser<'s>,
    field: &SyntaxField,
    list: &mut SmallVec<[T; N]>,
    lengths: &mut Vec<usize>,
    item: impl Fn(&mut Parser<'s>) -> Parsed<T>,
) -> Parsed<Span> {
    let start = list.len();
    loop {
        if field.arity == Arity::Lists {
            let before = list.len();
            p.delimited::<(), ()>("(", ")", |p| item(p).map(|item| list.push(item)))?;
            lengths.push(list.len() - before);
        } else {
            list.push(item(p)?);
        }
        if matches!(field.arity, Arity::One | Arity::Optional) || !p.eat(",") {
            return Ok(Span { start: start as u32, end: list.len() as u32 });
        }
    }
}
