//! The operands and types of an op as they will be.

use std::cell::Cell;
use std::fmt;

use isogloss_ir::types::FunctionType;
use isogloss_ir::{Type, Value, ValueId};
use rustc_hash::FxHashMap;

use crate::rewrite::Rewrite;

/// What a conversion pattern asks for the converted operands of its op, and for converted types.
pub struct Converted<'c> {
    convert_type: &'c (dyn Fn(Type) -> Option<Type> + Sync),
    /// What stands for each operand whose type changes.
    pub(super) operands: FxHashMap<ValueId, ValueId>,
    /// Why the op was last refused.
    pub(super) reason: Cell<Option<String>>,
}

impl fmt::Debug for Converted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Converted").finish_non_exhaustive()
    }
}

impl<'c> Converted<'c> {
    pub(super) fn new(convert_type: &'c (dyn Fn(Type) -> Option<Type> + Sync)) -> Self {
        Self { convert_type, operands: FxHashMap::default(), reason: Cell::new(None) }
    }

    /// The value of the converted type that stands for `operand`, which is an operand of the op.
    pub fn value(&self, operand: impl Into<ValueId>) -> ValueId {
        let operand = operand.into();
        self.operands.get(&operand).copied().unwrap_or(operand)
    }

    /// The same for several operands.
    pub fn values<'a>(&self, operands: impl IntoIterator<Item = Value<'a>>) -> Vec<ValueId> {
        operands.into_iter().map(|operand| self.value(operand)).collect()
    }

    /// What `ty` becomes. If it has no counterpart, the error about the op will say so.
    pub fn ty(&self, ty: Type) -> Option<Type> {
        let converted = (self.convert_type)(ty);
        if converted.is_none() {
            self.refuse(format_args!("the type '{ty}' has no counterpart"));
        }
        converted
    }

    /// What each of `types` becomes.
    pub fn types(&self, types: impl IntoIterator<Item = Type>) -> Option<Vec<Type>> {
        types.into_iter().map(|ty| self.ty(ty)).collect()
    }

    /// `signature` with each of its inputs and results converted.
    pub fn signature(&self, signature: &FunctionType) -> Option<FunctionType> {
        Some(FunctionType::new(self.types(signature.inputs())?, self.types(signature.results())?))
    }

    /// Returns `None`, and keeps `reason` for the error in case no other pattern converts the op.
    pub fn refuse(&self, reason: impl fmt::Display) -> Option<Rewrite> {
        self.reason.set(Some(reason.to_string()));
        None
    }
}
