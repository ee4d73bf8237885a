//! The operands and types of an op as they will be.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::ops::Range;

use isogloss_ir::attributes::Array;
use isogloss_ir::types::FunctionType;
use isogloss_ir::{Builder, Op, OpState, Text, Type, Value, ValueId};
use rustc_hash::FxHashMap;

use super::declare::Declaration;
use super::groups::operand_arities;
use super::retype::spread_attributes;
use super::types::{Parts, TypeCache, not_one};
use super::{Refusal, TypeConverter};
use crate::rewrite::Rewrite;

/// What stands for an operand whose type changes.
struct Operand {
    old_type: Type,
    /// A range of [`Converted::parts`].
    parts: Range<usize>,
}

/// What a conversion pattern asks for the converted operands of its op, and for converted types.
pub struct Converted<'c> {
    types: &'c TypeCache<'c>,
    operands: FxHashMap<ValueId, Operand>,
    parts: Vec<ValueId>,
    /// Why the op was last refused.
    reason: Cell<Option<Refusal>>,
    /// Whether the current pattern took a split operand for one value, so that its rewrite must not be made.
    is_misled: Cell<bool>,
    declarations: RefCell<Vec<Declaration>>,
}

impl fmt::Debug for Converted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Converted").finish_non_exhaustive()
    }
}

impl Converted<'_> {
    /// The one value that stands for `operand`, which is an operand of the op. If that has become none or several, the
    /// pattern counts as refused.
    pub fn value(&self, operand: impl Into<ValueId>) -> ValueId {
        let operand = operand.into();
        let Some(found) = self.operands.get(&operand) else { return operand };
        if let [only] = self.parts[found.parts.clone()] {
            return only;
        }
        self.reason.set(Some(not_one(found.old_type, &self.types.parts_or_self(found.old_type))));
        self.is_misled.set(true);
        operand
    }

    /// The values that stand for `operand`: one for each type that its type becomes.
    pub fn parts(&self, operand: impl Into<ValueId>) -> Vec<ValueId> {
        self.parts_of(&operand.into()).to_vec()
    }

    /// The [parts](Self::parts) of several operands, one after the other.
    pub fn values<'a>(&self, operands: impl IntoIterator<Item = Value<'a>>) -> Vec<ValueId> {
        let mut values = Vec::new();
        for operand in operands {
            values.extend_from_slice(self.parts_of(&operand.id()));
        }
        values
    }

    /// Whether some operand of the op has become no value or several.
    pub fn splits_operand(&self) -> bool {
        self.operands.values().any(|operand| operand.parts.len() != 1)
    }

    /// Gives `state` the parts of all operands of `op`, and records their numbers for each group and list. The op of
    /// `state` must declare the same groups as `op`, as the branches of two dialects may.
    pub fn add_operands(&self, op: Op<'_>, state: &mut OpState) {
        for operand in op.operands() {
            state.add_operands(self.parts_of(&operand.id()).iter().copied());
        }
        let count = |operands: isogloss_ir::Values<'_>| operands.map(|it| self.parts_of(&it.id()).len()).sum::<usize>();
        let mut sizes = smallvec::SmallVec::<[usize; 4]>::new();
        for (group, _) in operand_arities(op.name()).enumerate() {
            sizes.push(count(op.operand_group(group)));
            state.set_list_sizes(group, op.operand_lists(group).map(count));
        }
        state.set_operand_sizes(&sizes);
    }

    /// The one type that `ty` becomes. If there is not just one, the error about the op will say so.
    pub fn ty(&self, ty: Type) -> Option<Type> {
        match self.accept(self.types.parts(ty))? {
            Parts::One(only) => Some(only),
            Parts::Split(parts) => self.accept(Err(not_one(ty, &parts))),
        }
    }

    /// The types that `types` become, one after the other.
    pub fn types(&self, types: impl IntoIterator<Item = Type>) -> Option<Vec<Type>> {
        let mut converted = Vec::new();
        for ty in types {
            converted.extend_from_slice(&self.accept(self.types.parts(ty))?);
        }
        Some(converted)
    }

    /// The one type that stands for `ty` in memory. See [`TypeConverter::packed`](super::TypeConverter::packed).
    pub fn packed(&self, ty: Type) -> Option<Type> {
        self.accept(self.types.converter.packed(ty))
    }

    /// The rules for types, for code that is also called outside of patterns.
    pub fn type_converter(&self) -> TypeConverter<'_> {
        self.types.converter
    }

    /// `signature` with each of its inputs and results replaced by the types that it becomes.
    pub fn signature(&self, signature: &FunctionType) -> Option<FunctionType> {
        Some(FunctionType::new(self.types(signature.inputs())?, self.types(signature.results())?))
    }

    /// `lists`, the attributes of each argument or result of a function or call whose types are `types`, with an entry for
    /// each converted type. What was said of a value that is split need not be true of its parts, so those get none.
    pub fn attribute_lists(&self, lists: &Array, types: impl IntoIterator<Item = Type>) -> Array {
        spread_attributes(lists, types.into_iter(), self.types)
    }

    /// Has `build` define the symbol `name` at the end of the symbol table around the op, unless that has such a symbol
    /// by then. It is how a pattern gets a function of the runtime, also in a [parallel](super::Conversion::in_parallel)
    /// conversion. Nothing is built if the pattern does not match. What is built is converted in turn.
    pub fn declare(&self, name: impl Into<Text>, build: impl FnOnce(&mut Builder<'_>) + Send + 'static) {
        self.declarations.borrow_mut().push(Declaration { name: name.into(), build: Box::new(build) });
    }

    /// Returns `None`, and keeps `reason` for the error in case no other pattern converts the op.
    pub fn refuse(&self, reason: impl fmt::Display) -> Option<Rewrite> {
        self.accept(Err(Refusal::new(reason)))
    }

    /// What `outcome` holds. A refusal is kept for the error, as [`refuse`](Self::refuse) does.
    pub fn accept<T>(&self, outcome: Result<T, Refusal>) -> Option<T> {
        outcome.map_err(|reason| self.reason.set(Some(reason))).ok()
    }
}

/// What only the driver does.
impl<'c> Converted<'c> {
    pub(super) fn new(types: &'c TypeCache<'c>) -> Self {
        Self {
            types,
            operands: FxHashMap::default(),
            parts: Vec::new(),
            reason: Cell::new(None),
            is_misled: Cell::new(false),
            declarations: RefCell::default(),
        }
    }

    /// Makes it ready for the next op.
    pub(super) fn reset(&mut self) {
        // To clear a table takes as long as it is large, so that of one wide op is not kept for all later ones.
        const MOST_KEPT: usize = 64;
        if self.operands.len() > MOST_KEPT {
            self.operands = FxHashMap::default();
        }
        self.operands.clear();
        self.parts.clear();
        self.reason.set(None);
    }

    pub(super) fn has_changed_operands(&self) -> bool {
        !self.operands.is_empty()
    }

    pub(super) fn knows(&self, operand: ValueId) -> bool {
        self.operands.contains_key(&operand)
    }

    pub(super) fn set_parts(&mut self, operand: ValueId, old_type: Type, parts: &[ValueId]) {
        let start = self.parts.len();
        self.parts.extend_from_slice(parts);
        self.operands.insert(operand, Operand { old_type, parts: start..self.parts.len() });
    }

    pub(super) fn parts_of<'p>(&'p self, operand: &'p ValueId) -> &'p [ValueId] {
        match self.operands.get(operand) {
            Some(found) => &self.parts[found.parts.clone()],
            None => std::slice::from_ref(operand),
        }
    }

    /// Runs `pattern`. If it does not match, or was misled, what it asked to have declared is forgotten.
    pub(super) fn try_pattern(&self, pattern: impl FnOnce() -> Option<Rewrite>) -> Option<Rewrite> {
        let rewrite = pattern();
        if self.is_misled.take() || rewrite.is_none() {
            self.declarations.borrow_mut().clear();
            return None;
        }
        rewrite
    }

    pub(super) fn take_declarations(&mut self) -> Vec<Declaration> {
        std::mem::take(self.declarations.get_mut())
    }

    pub(super) fn take_reason(&self) -> Option<Refusal> {
        self.reason.take()
    }
}
