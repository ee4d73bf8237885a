//! Building a declared op from its fields.
//!
//! The function `builder` of an op collects the required fields in an [`OpParts`], and each named option adds a property. The
//! types of the results can depend on both the options and the operands, so they are inferred last, when the op is inserted.

use std::fmt;
use std::marker::PhantomData;

use isogloss_syntax::op::{Inference, Kind, Source};
use smallvec::SmallVec;

use super::description::FieldId;
use super::typing::{Inputs, type_of_property};
use super::{Input, OpDef, OpDescription, PropertyValue};
use crate::definitions::OpName;
use crate::diagnostics::{Diagnostic, Diagnostics};
use crate::ir::{BlockId, Builder, Ir, OpId, OpState, RegionId, ValueId};
use crate::values::{Attribute, Type};

/// The fields of an op that is not yet built. The code that `#[op]` writes adds them in the order of the declaration.
#[derive(Debug)]
pub struct OpParts {
    state: OpState,
    /// How many operands each declared group has.
    operand_sizes: SmallVec<[usize; 4]>,
    /// How many results each declared group has. A group whose types are still to be inferred has none.
    result_sizes: SmallVec<[usize; 2]>,
    /// How to find the result types that are not given, in an order that works.
    inferences: &'static [Inference],
    /// What is wrong with the first property that could not be made.
    mistake: Option<Box<str>>,
}

impl OpParts {
    /// An op called `name` with no fields yet.
    #[inline]
    pub fn new(name: OpName, inferences: &'static [Inference]) -> Self {
        Self {
            state: OpState::new(name),
            operand_sizes: SmallVec::new(),
            result_sizes: SmallVec::new(),
            inferences,
            mistake: None,
        }
    }

    /// Adds the next group of operands.
    pub fn operands(&mut self, values: &[ValueId]) {
        self.state.operands.extend_from_slice(values);
        self.operand_sizes.push(values.len());
    }

    /// Adds the next group of operands, which is one of lists.
    pub fn operand_lists(&mut self, lists: &[Vec<ValueId>]) {
        self.state.set_list_sizes(self.operand_sizes.len(), lists.iter().map(Vec::len));
        self.operands(&lists.concat());
    }

    /// Adds the next group of results. For one that is inferred, `types` is empty.
    pub fn results(&mut self, types: &[Type]) {
        self.state.results.extend_from_slice(types);
        self.result_sizes.push(types.len());
    }

    /// Adds successors.
    pub fn successors(&mut self, blocks: &[BlockId]) {
        self.state.successors.extend_from_slice(blocks);
    }

    /// Adds empty regions.
    pub fn regions(&mut self, count: usize) {
        self.state.add_empty_regions(count);
    }

    /// Sets or clears the flag at `slot`.
    pub fn flag(&mut self, slot: usize, is_set: bool) {
        self.state.set_property_at(slot, is_set.then_some(Attribute::UNIT));
    }

    /// Sets or clears the property at `slot`. An invalid value is reported when the op is built.
    pub fn property<P: PropertyValue>(&mut self, slot: usize, value: Option<P::Owned>) {
        match value.map(P::try_write).transpose() {
            Ok(attribute) => _ = self.state.set_property_at(slot, attribute),
            Err(why) => self.note_invalid_property(slot, &why),
        }
    }

    #[cold]
    fn note_invalid_property(&mut self, slot: usize, why: &dyn fmt::Display) {
        let name = self.description().properties[slot].name;
        self.mistake.get_or_insert_with(|| format!("cannot have this `{name}`: {why}").into());
    }

    fn description(&self) -> &'static OpDescription {
        &self.state.name.0.description
    }

    /// Infers the missing types and inserts the op.
    #[track_caller]
    fn insert(mut self, builder: &mut Builder<'_>) -> Result<OpId, Diagnostic> {
        let name = self.state.name;
        let error = |why: &str| Diagnostic::error(builder.location().clone(), format_args!("'{name}' op {why}"));
        if let Some(mistake) = &self.mistake {
            return Err(error(mistake));
        }
        for &inference in self.inferences {
            if self.infer(builder, inference).is_none() {
                let field = self.description().name_of(self.description().fields[inference.field]);
                return Err(error(&format!("has types from which that of `{field}` cannot follow")));
            }
        }
        self.state.set_operand_sizes(&self.operand_sizes).set_result_sizes(&self.result_sizes);
        Ok(builder.insert(self.state))
    }

    /// Fills in the types of one group of results. `None` if they cannot follow from the other fields.
    #[track_caller]
    fn infer(&mut self, ir: &Ir, inference: Inference) -> Option<()> {
        let description = self.description();
        let field = description.fields[inference.field];
        match inference.source {
            Source::Same(peer) => {
                let ty = match self.input(ir, description.fields[peer])? {
                    Input::Type(ty) => ty,
                    Input::Property(value) => type_of_property(value)?,
                };
                self.set_results(field.index, &[ty]);
            }
            Source::Exact => self.set_results(field.index, &[description.types_of(field)?.only()?]),
            Source::Inferred => {
                let rule = description.inferred.iter().find(|rule| rule.field == inference.field)?;
                let mut inputs = Inputs::new();
                for &position in &rule.inputs {
                    inputs.push(self.input(ir, description.fields[position])?);
                }
                let types = (rule.infer)(&inputs)?;
                drop(inputs);
                self.set_results(field.index, &types);
            }
        }
        Some(())
    }

    /// What `field` holds. It is a property, or a single operand or result.
    #[track_caller]
    fn input(&self, ir: &Ir, field: FieldId) -> Option<Input<'_>> {
        let start = |sizes: &[usize]| sizes[..field.index].iter().sum::<usize>();
        match field.kind {
            Kind::Operand => Some(Input::Type(ir.value(self.state.operands[start(&self.operand_sizes)]).ty())),
            Kind::Output => Some(Input::Type(self.state.results[start(&self.result_sizes)])),
            _ => self.state.property_at(field.index).map(Input::Property),
        }
    }

    fn set_results(&mut self, group: usize, types: &[Type]) {
        let start = self.result_sizes[..group].iter().sum();
        self.state.results.insert_from_slice(start, types);
        self.result_sizes[group] = types.len();
    }

    #[track_caller]
    fn build(self, builder: &mut Builder<'_>) -> Ids {
        match self.insert(builder) {
            Ok(op) => Ids::of(builder, op),
            Err(mistake) => panic!("{}", mistake.message()),
        }
    }

    #[track_caller]
    fn try_build(self, builder: &mut Builder<'_>) -> Result<Ids, Diagnostics> {
        let op = self.insert(builder)?;
        if let Err(errors) = builder.op(op).check_before_regions_are_filled() {
            builder.erase_op(op).expect("nothing uses an op that was just made");
            return Err(errors);
        }
        Ok(Ids::of(builder, op))
    }
}

/// An op of the kind `O` that is ready to be built. The function `builder` of a declared op makes one.
///
/// An op with optional properties has a type of its own in place of this one, with a method for each.
#[must_use = "nothing is built until `build` or `try_build` is called"]
pub struct OpBuilder<O> {
    #[doc(hidden)]
    pub parts: OpParts,
    kind: PhantomData<fn() -> O>,
}

impl<O> OpBuilder<O> {
    #[doc(hidden)]
    #[inline]
    pub fn new(parts: OpParts) -> Self {
        Self { parts, kind: PhantomData }
    }

    /// Makes the op at the builder's insertion point. Its regions are empty, and it is not verified.
    ///
    /// # Panics
    /// If a property is invalid, or the type of a result cannot be inferred.
    #[inline]
    #[track_caller]
    pub fn build(self, builder: &mut Builder<'_>) -> Built<O> {
        Built { ids: self.parts.build(builder), kind: PhantomData }
    }

    /// Makes the op if it is valid. Otherwise the IR stays as it was, and the error is at the builder's location.
    ///
    /// It runs the op's own checks. Of an op with regions, which are still empty, it checks only the other fields.
    #[inline]
    #[track_caller]
    pub fn try_build(self, builder: &mut Builder<'_>) -> Result<Built<O>, Diagnostics> {
        Ok(Built { ids: self.parts.try_build(builder)?, kind: PhantomData })
    }
}

impl<O> fmt::Debug for OpBuilder<O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.parts.state.fmt(f)
    }
}

/// The ids of an op and of its parts. The results of an op have consecutive indices, and so have its regions.
#[derive(Clone, Copy)]
struct Ids {
    op: OpId,
    first_result: u32,
    result_count: u32,
    first_region: u32,
    region_count: u32,
}

impl Ids {
    fn of(ir: &Ir, op: OpId) -> Self {
        let view = ir.op(op);
        let mut regions = view.regions();
        Self {
            op,
            first_result: view.results().next().map_or(0, |result| result.id().index),
            result_count: view.results().len() as u32,
            region_count: regions.len() as u32,
            first_region: regions.next().map_or(0, |region| region.id().index),
        }
    }
}

/// An op of the kind `O` that has been built. It borrows nothing, so it can be used while the IR is edited.
///
/// ```
/// use isogloss_ir::constraints::I1;
/// use isogloss_ir::{Context, Ir, Type, op};
///
/// #[op("demo.repeat", syntax = "(`hot` $is_hot^)? $body attr-dict")]
/// pub struct Repeat { is_hot: Flag, body: Region, done: Output<I1> }
///
/// let mut ir = Ir::new(&Context::new());
/// let mut b = ir.builder_at_end();
/// let repeat = Repeat::builder().is_hot(true).build(&mut b);
/// let entry = b.add_block(repeat.body(), &[Type::index()]);
///
/// assert!(repeat.view(&ir).is_hot());
/// assert_eq!(repeat.view(&ir).body().entry(), Some(ir.block(entry)));
/// assert_eq!(ir.value(repeat.result()).ty(), Type::i1());
/// ```
pub struct Built<O> {
    ids: Ids,
    kind: PhantomData<fn() -> O>,
}

impl<O> Built<O> {
    /// The op.
    #[inline]
    pub fn id(self) -> OpId {
        self.ids.op
    }

    /// Its results.
    #[inline]
    pub fn results(self) -> impl ExactSizeIterator<Item = ValueId> + DoubleEndedIterator + Clone {
        let Ids { op, first_result, result_count, .. } = self.ids;
        (first_result..first_result + result_count).map(move |index| ValueId { stamp: op.stamp, index })
    }

    /// Its only result.
    ///
    /// # Panics
    /// If it has none or several.
    #[inline]
    #[track_caller]
    pub fn result(self) -> ValueId {
        assert!(self.ids.result_count == 1, "the op has {} results, not one", self.ids.result_count);
        ValueId { stamp: self.ids.op.stamp, index: self.ids.first_result }
    }

    /// Its region at `position`.
    ///
    /// # Panics
    /// If there is no such region.
    #[track_caller]
    pub fn region(self, position: usize) -> RegionId {
        let count = self.ids.region_count;
        assert!(position < count as usize, "there is no region #{position} among {count}");
        RegionId { stamp: self.ids.op.stamp, index: self.ids.first_region + position as u32 }
    }

    /// Its only region.
    ///
    /// # Panics
    /// If it has none or several.
    #[track_caller]
    pub fn body(self) -> RegionId {
        assert!(self.ids.region_count == 1, "the op has {} regions, not one", self.ids.region_count);
        self.region(0)
    }
}

impl<O: OpDef<'static>> Built<O> {
    /// Its typed view, which has an accessor for each field.
    #[track_caller]
    pub fn view(self, ir: &Ir) -> O::View<'_> {
        OpDef::wrap(ir.op(self.ids.op))
    }
}

// Deriving these would require them of `O` too.
impl<O> Clone for Built<O> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<O> Copy for Built<O> {}

impl<O> fmt::Debug for Built<O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.ids.op.fmt(f)
    }
}

impl<O> From<Built<O>> for OpId {
    fn from(built: Built<O>) -> Self {
        built.id()
    }
}
