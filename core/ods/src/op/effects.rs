//! The effects of an op on memory.
//!
//! ODS lists them in `MemoryEffects<[..]>` for the op as a whole, and in `Arg` and `Res` for single values. An op that
//! lists none, or that computes them in C++, gets neither a trait nor the interface here, so passes assume the worst.

use isogloss_ir::interfaces::{Effect, EffectKind, MemoryEffects};
use isogloss_ir::{AsOp, Op, OpDef, OpName, traits};
use isogloss_tablegen::Record;

use super::{OpDefiner, OpRecord};
use crate::cpp::last_segment;
use crate::records::{TraitName, Variable, defs, text};
use crate::report::GapKind;

/// What an effect is on.
#[derive(Clone, Copy)]
enum Target {
    Anywhere,
    /// Each value of the group of operands at this position.
    Operands(usize),
    Results(usize),
}

#[derive(Clone, Copy)]
pub(crate) struct Listed {
    kind: EffectKind,
    target: Target,
}

/// What a record says of the effects of its op, apart from those of the ops in its regions.
pub(crate) enum Declared {
    Nothing,
    InCode,
    Listed(Vec<Listed>),
}

/// The effect on memory that a `SideEffect` record stands for. It may instead be one of a dialect's own hierarchy.
fn listed(effect: Record<'_>, target: Target) -> Option<Listed> {
    if !text(effect, "baseEffectName")?.ends_with("MemoryEffects::Effect") {
        return None;
    }
    let kind = match last_segment(text(effect, "effect")?) {
        "Allocate" => EffectKind::Allocate,
        "Free" => EffectKind::Free,
        "Read" => EffectKind::Read,
        _ => EffectKind::Write,
    };
    Some(Listed { kind, target })
}

impl OpRecord<'_> {
    pub(crate) fn effects(&self) -> Declared {
        let mut is_declared = false;
        let mut found = Vec::new();
        for &declared in &self.traits {
            if TraitName::of(declared).is_none_or(|it| it.name != "MemoryEffectOpInterface") {
                continue;
            }
            if !declared.is_a("SideEffectsTraitBase") {
                return Declared::InCode;
            }
            is_declared = true;
            found.extend(defs(declared, "effects").into_iter().filter_map(|effect| listed(effect, Target::Anywhere)));
        }
        let mut add = |field: &Variable<'_>, target| {
            let decorators = field.decorated.map_or_else(Vec::new, |decorated| defs(decorated, "decorators"));
            found.extend(decorators.into_iter().filter_map(|effect| listed(effect, target)));
        };
        for (group, operand) in self.operands().enumerate() {
            add(operand, Target::Operands(group));
        }
        for (group, result) in self.results.iter().enumerate() {
            add(result, Target::Results(group));
        }
        for symbol in self.properties() {
            add(symbol, Target::Anywhere);
        }
        if is_declared || !found.is_empty() { Declared::Listed(found) } else { Declared::Nothing }
    }
}

impl OpDefiner<'_, '_> {
    pub(super) fn add_effects(&mut self) {
        if self.op.is_pinned_symbol() {
            return self.gaps.add(GapKind::Effects, "C++ decides whether the symbol may be removed");
        }
        let is_recursive = self.op.has_trait("HasRecursiveMemoryEffects");
        match self.op.effects() {
            Declared::InCode => return self.gaps.add(GapKind::Effects, "they are given in C++"),
            Declared::Listed(effects) if !effects.is_empty() => {
                self.description.with_data(effects).interface::<dyn MemoryEffects, WithListedEffects>();
            }
            Declared::Nothing => {}
            Declared::Listed(_) if is_recursive => {}
            Declared::Listed(_) if self.op.has_trait("AlwaysSpeculatableImplTrait") => {
                self.description.with_trait::<traits::Pure>();
            }
            Declared::Listed(_) => _ = self.description.with_trait::<traits::NoEffects>(),
        }
        if is_recursive {
            self.description.with_trait::<traits::RecursiveEffects>();
        }
    }
}

/// The view through which all loaded ops have the interface [`MemoryEffects`].
#[derive(Clone, Copy)]
struct WithListedEffects<'a>(Op<'a>);

impl<'a> AsOp<'a> for WithListedEffects<'a> {
    fn op(&self) -> Op<'a> {
        self.0
    }
}

impl<'a> OpDef<'a> for WithListedEffects<'a> {
    type View<'b> = WithListedEffects<'b>;

    /// No op has this name. The view stands for many kinds, and is reached only through the interface.
    fn op_name() -> OpName {
        OpName::unregistered("an op with listed effects")
    }

    fn wrap(op: Op<'a>) -> Self {
        Self(op)
    }
}

impl<'a> MemoryEffects<'a> for WithListedEffects<'a> {
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        let op = self.0;
        for &Listed { kind, target } in op.name().data::<Vec<Listed>>().into_iter().flatten() {
            let values = match target {
                Target::Operands(group) => op.operand_group(group),
                Target::Results(group) => op.result_group(group),
                Target::Anywhere => {
                    visit(Effect::anywhere(kind));
                    continue;
                }
            };
            for value in values {
                visit(Effect::on(kind, value));
            }
        }
    }
}
