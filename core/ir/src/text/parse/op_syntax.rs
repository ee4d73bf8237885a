//! The interpreter that reads an op by the program of its syntax string.
//!
//! A syntax may spell the fields in any order, and the types apart from their operands. So the steps first collect all that
//! they read. Then the types that were left out are inferred, and the op is put together in the order of its fields.
//! Properties go straight into the op.

use isogloss_syntax::op::{Argument, Arity, Clause, Inference, Item, Kind, Piece, Read, Source, Start};
use smallvec::{SmallVec, smallvec};

use super::{Parsed, Parser, ValueName};
use crate::definitions::define::OpDescription;
use crate::definitions::define::custom_form::{OpSyntax, SyntaxField};
use crate::definitions::define::read_plan::{Action, ReadPlan};
use crate::definitions::define::typing::{Input, Inputs, type_of_property};
use crate::ir::{BlockId, OpState, RegionDraft};
use crate::values::{Attribute, Type};

/// A range of one of the lists in [`Collected`].
#[derive(Clone, Copy, Default)]
struct Span {
    start: u32,
    end: u32,
}

impl Span {
    #[inline]
    fn single(position: usize) -> Self {
        Self { start: position as u32, end: position as u32 + 1 }
    }

    #[inline]
    fn of<T>(self, list: &[T]) -> &[T] {
        &list[self.start as usize..self.end as usize]
    }
}

/// Where the parts of one field are.
#[derive(Clone, Copy, Default)]
struct Spans {
    /// Its operands or successors.
    items: Span,
    types: Span,
}

/// What has been read of an op. The parts of all fields share a few lists, so that a common op allocates nothing.
struct Collected<'s> {
    /// Those of each field, then of `operands`, then of `results`.
    spans: SmallVec<[Spans; 8]>,
    names: SmallVec<[ValueName<'s>; 4]>,
    types: SmallVec<[Type; 6]>,
    blocks: SmallVec<[BlockId; 2]>,
    /// The regions, each with the position of its field.
    regions: Vec<(usize, RegionDraft)>,
    /// For lists of operands, and for their types: how long each list is.
    lengths: Vec<(Piece, Vec<usize>)>,
}

impl<'s> Collected<'s> {
    /// The position in `spans` of what `piece` is about.
    #[inline]
    fn position(&self, piece: Piece) -> usize {
        match piece {
            Piece::Field(at) | Piece::Types(at) => at,
            Piece::AllTypes(Kind::Output) => self.spans.len() - 1,
            _ => self.spans.len() - 2,
        }
    }

    #[inline]
    fn names(&self, at: usize) -> &[ValueName<'s>] {
        self.spans[at].items.of(&self.names)
    }

    #[inline]
    fn types(&self, at: usize) -> &[Type] {
        self.spans[at].types.of(&self.types)
    }

    #[inline]
    fn set_name(&mut self, at: usize, name: ValueName<'s>) {
        self.spans[at].items = Span::single(self.names.len());
        self.names.push(name);
    }

    #[inline]
    fn set_type(&mut self, at: usize, ty: Type) {
        self.spans[at].types = Span::single(self.types.len());
        self.types.push(ty);
    }

    fn set_names(&mut self, at: usize, names: &[ValueName<'s>]) {
        self.spans[at].items = append(&mut self.names, names);
    }

    #[inline]
    fn set_types(&mut self, at: usize, types: &[Type]) {
        self.spans[at].types = append(&mut self.types, types);
    }

    fn set_blocks(&mut self, at: usize, blocks: &[BlockId]) {
        self.spans[at].items = append(&mut self.blocks, blocks);
    }

    /// `items`, which are all that was read for `piece`, as the lists that they were read in.
    fn split<T: Copy>(&self, piece: Piece, mut items: &[T]) -> Vec<Vec<T>> {
        let mut lists = Vec::new();
        for &length in self.lengths.iter().filter(|(of, _)| *of == piece).flat_map(|(_, lengths)| lengths) {
            let (list, rest) = items.split_at(length);
            lists.push(list.to_vec());
            items = rest;
        }
        lists
    }
}

#[inline]
fn append<T: Copy, const N: usize>(list: &mut SmallVec<[T; N]>, items: &[T]) -> Span {
    let start = list.len() as u32;
    for &item in items {
        list.push(item);
    }
    Span { start, end: list.len() as u32 }
}

struct Reader<'r, 's> {
    description: &'static OpDescription,
    syntax: &'r OpSyntax,
    state: &'r mut OpState,
    collected: Collected<'s>,
}

impl<'s> Parser<'s> {
    /// Reads all that follows the name of the op in `state`.
    pub(super) fn by_syntax(&mut self, syntax: &OpSyntax, state: &mut OpState) -> Parsed<()> {
        let collected = Collected {
            spans: smallvec![Spans::default(); syntax.fields.len() + 2],
            names: SmallVec::new(),
            types: SmallVec::new(),
            blocks: SmallVec::new(),
            regions: Vec::new(),
            lengths: Vec::new(),
        };
        let mut reader = Reader { description: state.name.description(), syntax, state, collected };
        reader.run(self, &syntax.reading)?;
        for &inference in &syntax.reading.inferences {
            reader.infer(self, inference)?;
        }
        reader.assemble(self)
    }
}

impl<'s> Reader<'_, 's> {
    #[inline]
    fn run(&mut self, p: &mut Parser<'s>, plan: &ReadPlan) -> Parsed<()> {
        for step in &plan.steps {
            if let Some(punctuation) = step.punctuation {
                p.expect_punctuation(punctuation)?;
            }
            match &step.action {
                Action::Operand(at) => self.collected.set_name(*at, p.value_name()?),
                Action::Type(at) => self.collected.set_type(*at, p.ty()?),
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

    #[inline(never)]
    fn steps(&mut self, p: &mut Parser<'s>, steps: &[Read]) -> Parsed<()> {
        for step in steps {
            match step {
                Read::Literal(literal) => p.expect(literal)?,
                Read::Item(Item::Piece(piece)) => self.piece(p, *piece)?,
                Read::Item(Item::Attributes { has_keyword: false }) => p.attributes(self.state)?,
                Read::Item(Item::Attributes { has_keyword: true }) => p.attributes_with_keyword(self.state)?,
                Read::Item(Item::FunctionalType(sides)) => self.functional_type(p, *sides)?,
                Read::Item(Item::Directive(number)) => self.directive(p, *number)?,
                Read::Flag(at) => _ = self.state.set_property_at(self.syntax.fields[*at].index, Some(Attribute::UNIT)),
                Read::Choice { start, then, otherwise } => {
                    let is_there = match start {
                        Start::Literal(literal) => p.is_at(literal),
                        Start::Piece(piece) => self.starts(p, *piece),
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
        let Piece::Field(at) = piece else { return p.is_at_type() };
        let field = &self.syntax.fields[at];
        match field.kind {
            Kind::Property | Kind::Flag => (self.description.properties[field.index].values.starts)(p),
            Kind::Region => p.is_at("{"),
            Kind::Successor => p.is_at("^"),
            Kind::Operand | Kind::Output => p.is_at(if field.arity == Arity::Lists { "(" } else { "%" }),
        }
    }

    fn piece(&mut self, p: &mut Parser<'s>, piece: Piece) -> Parsed<()> {
        let at = self.collected.position(piece);
        let Some(field) = self.syntax.fields.get(at) else {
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

    fn directive(&mut self, p: &mut Parser<'s>, number: usize) -> Parsed<()> {
        let mut arguments = DirectiveArguments {
            arguments: &self.syntax.program.directives[number].arguments,
            fields: &self.syntax.fields,
            state: self.state,
            collected: &mut self.collected,
        };
        (self.syntax.directives[number].parse)(p, &mut arguments)
    }

    /// What the field at `at`, which is single, holds.
    fn input(&self, at: usize) -> Option<Input<'_>> {
        let field = &self.syntax.fields[at];
        match field.kind.is_value() {
            true => self.collected.types(field.types_at).first().copied().map(Input::Type),
            false => self.state.property_at(field.index).map(Input::Property),
        }
    }

    #[inline]
    fn infer(&mut self, p: &Parser<'s>, Inference { field, source }: Inference) -> Parsed<()> {
        let ty = match source {
            Source::Same(other) => self.state.property_at(self.syntax.fields[other].index).and_then(type_of_property),
            Source::Exact => self.description.types_of(self.description.fields[field]).and_then(|types| types.only()),
            Source::Inferred => return self.infer_by_function(p, field),
        };
        let Some(ty) = ty else { return self.cannot_infer(p, field) };
        self.collected.set_type(field, ty);
        Ok(())
    }

    fn infer_by_function(&mut self, p: &Parser<'s>, field: usize) -> Parsed<()> {
        let types = self.description.inferred.iter().find(|rule| rule.field == field).and_then(|rule| {
            let inputs: Inputs<'_> = rule.inputs.iter().map(|&at| self.input(at)).collect::<Option<_>>()?;
            (rule.infer)(&inputs)
        });
        let Some(types) = types else { return self.cannot_infer(p, field) };
        self.collected.set_types(field, &types);
        Ok(())
    }

    #[cold]
    fn cannot_infer(&self, p: &Parser<'s>, field: usize) -> Parsed<()> {
        let (name, op) = (self.description.name_of(self.description.fields[field]), self.state.name);
        Err(p.op_error(format_args!("the type of `{name}` cannot follow from the rest of this '{op}'")))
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
                (_, _) if operand.has_one_type => return self.cannot_infer(p, operand.field),
                _ => p.add_operands(self.state, names, types)?,
            }
        }
        for result in &plan.results {
            match collected.types(result.types_at) {
                &[ty] => _ = self.state.add_result(ty),
                _ if result.has_one_type => return self.cannot_infer(p, result.field),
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

/// Appends to `list` the items of `field`, of which there is at least one, and returns where they are. If the field is of
/// lists, `lengths` gets the length of each.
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

/// The arguments of a custom [directive](crate::define::Directive) that is being read, by their positions in
/// `custom<Name>(..)`. It gets those in `ref(..)`, and sets the others; one that it does not set is absent.
///
/// Each method panics if the argument at that position is of another kind.
pub struct DirectiveArguments<'r, 's> {
    arguments: &'r [Argument],
    fields: &'r [SyntaxField],
    state: &'r mut OpState,
    collected: &'r mut Collected<'s>,
}

impl std::fmt::Debug for DirectiveArguments<'_, '_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.arguments).finish()
    }
}

impl<'s> DirectiveArguments<'_, 's> {
    /// Where the argument at `position`, which must be a field of this kind or `operands`, is collected.
    #[track_caller]
    fn field(&self, position: usize, kind: Kind) -> usize {
        let piece = self.arguments[position].piece;
        let fits = match piece {
            Piece::Field(at) => self.fields[at].kind.noun() == kind.noun(),
            _ => piece == Piece::Operands && kind == Kind::Operand,
        };
        assert!(fits, "argument #{position} of the directive is no {}", kind.noun());
        self.collected.position(piece)
    }

    #[track_caller]
    fn typed(&self, position: usize) -> usize {
        let piece = self.arguments[position].piece;
        assert!(
            matches!(piece, Piece::Types(_) | Piece::AllTypes(_)),
            "argument #{position} of the directive is no type"
        );
        self.collected.position(piece)
    }

    /// The operands that have been read.
    #[track_caller]
    pub fn operands(&self, position: usize) -> &[ValueName<'s>] {
        self.collected.names(self.field(position, Kind::Operand))
    }

    /// The types that have been read.
    #[track_caller]
    pub fn types(&self, position: usize) -> &[Type] {
        self.collected.types(self.typed(position))
    }

    /// The lists of operands that have been read.
    #[track_caller]
    pub fn operand_lists(&self, position: usize) -> Vec<Vec<ValueName<'s>>> {
        self.collected.split(self.arguments[position].piece, self.operands(position))
    }

    /// The types of lists of operands that have been read.
    #[track_caller]
    pub fn type_lists(&self, position: usize) -> Vec<Vec<Type>> {
        self.collected.split(self.arguments[position].piece, self.types(position))
    }

    /// The successors that have been read.
    #[track_caller]
    pub fn successors(&self, position: usize) -> &[BlockId] {
        self.collected.spans[self.field(position, Kind::Successor)].items.of(&self.collected.blocks)
    }

    /// The property that has been read, or its default.
    #[track_caller]
    pub fn property(&self, position: usize) -> Option<&Attribute> {
        self.state.property_at(self.fields[self.field(position, Kind::Property)].index)
    }

    /// Sets operands.
    #[track_caller]
    pub fn set_operands(&mut self, position: usize, names: &[ValueName<'s>]) {
        self.collected.set_names(self.field(position, Kind::Operand), names);
    }

    /// Sets a field of lists of operands.
    #[track_caller]
    pub fn set_operand_lists(&mut self, position: usize, lists: &[Vec<ValueName<'s>>]) {
        let at = self.field(position, Kind::Operand);
        self.collected.set_names(at, &lists.concat());
        self.state.set_list_sizes(self.fields[at].index, lists.iter().map(Vec::len));
        self.set_lengths(position, lists);
    }

    /// Sets the types of a field of lists of operands.
    #[track_caller]
    pub fn set_type_lists(&mut self, position: usize, lists: &[Vec<Type>]) {
        self.set_types(position, &lists.concat());
        self.set_lengths(position, lists);
    }

    fn set_lengths<T>(&mut self, position: usize, lists: &[Vec<T>]) {
        let piece = self.arguments[position].piece;
        self.collected.lengths.retain(|(of, _)| *of != piece);
        self.collected.lengths.push((piece, lists.iter().map(Vec::len).collect()));
    }

    /// Sets types.
    #[track_caller]
    pub fn set_types(&mut self, position: usize, types: &[Type]) {
        self.collected.set_types(self.typed(position), types);
    }

    /// Sets successors.
    #[track_caller]
    pub fn set_successors(&mut self, position: usize, blocks: &[BlockId]) {
        self.collected.set_blocks(self.field(position, Kind::Successor), blocks);
    }

    /// Sets regions.
    #[track_caller]
    pub fn set_regions(&mut self, position: usize, regions: Vec<RegionDraft>) {
        let at = self.field(position, Kind::Region);
        self.collected.regions.extend(regions.into_iter().map(|region| (at, region)));
    }

    /// Sets or clears a property or flag.
    #[track_caller]
    pub fn set_property(&mut self, position: usize, value: Option<Attribute>) {
        self.state.set_property_at(self.fields[self.field(position, Kind::Property)].index, value);
    }
}
