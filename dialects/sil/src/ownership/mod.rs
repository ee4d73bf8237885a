//! Checks ownership, memory and the stack in a SIL function.
//!
//! The dataflow is done by the checker in `isogloss-lifetime`, which knows no dialect. It asks, for each op and for the
//! arguments of each block, for a [`Declaration`] of their effects: which operands are consumed or borrowed, what
//! ownership the results have, and which memory is read or initialised. This module gives SIL's answers.
//!
//! The answers depend on more than the op. A value of a trivial type has no ownership, which takes the module's
//! declarations to tell, and a function that is not in ownership SSA (OSSA) has no ownership at all. So the ops do not
//! implement the checker's `Lifetime` interface themselves. [`FunctionRules`] holds that context, and looks each op up
//! in a table of [`Rule`]s:
//!
//! - [`values`] has the rules for instructions that make, forward, borrow and consume values.
//! - [`memory`] has those for the stack and for addresses.
//! - [`calls`] has those for calls, closures and the exits of a function.
//! - [`arguments`] declares block arguments.
//!
//! Two checks that need no dataflow run first: [`placement`] and [`borrowed`].
//!
//! A type that the module does not declare may or may not be trivial. Its values get [`Ownership::Unknown`], for which
//! the checker reports nothing, so missing knowledge never causes an error.

/// The names of some ops of this dialect, as a slice.
macro_rules! op_names {
    ($($name:ident),+ $(,)?) => {
        &[$(<crate::ops::$name as isogloss_ir::OpDef>::op_name()),+]
    };
}

mod arguments;
mod borrowed;
mod calls;
mod memory;
mod placement;
mod values;

use std::borrow::Cow;
use std::cell::RefCell;
use std::sync::LazyLock;

use isogloss_ir::{Block, Op, OpName, Type, Value, Verdict};
use isogloss_lifetime::{Declaration, Ownership, Rules};
use rustc_hash::FxHashMap;

use crate::attributes::{Variable, has_early_rules};
use crate::ops::{
    BeginAccess, BeginApply, BeginBorrow, DebugValue, Func, StoreBorrow, Unmodelled, UnmodelledTerminator,
};
use crate::types::{self, AddressType, FunctionType};
use crate::{Triviality, Typing};

/// Checks ownership, memory, accesses and the stack in the function `op`.
pub(crate) fn verify(op: Func<'_>, typing: Typing) -> Verdict {
    // The function's own verifier reports a signature that is invalid.
    let Ok(signature) = op.signature().without_pattern() else { return Ok(()) };
    let function = FunctionRules {
        op,
        signature,
        typing,
        is_ossa: op.ossa(),
        has_early_rules: has_early_rules(*op),
        triviality_cache: RefCell::default(),
        contents_cache: RefCell::default(),
    };
    // An instruction has no defined effect where it is not allowed, so a misplaced one ends the check.
    placement::verify(&function)?;
    borrowed::verify(op)?;
    isogloss_lifetime::verify(*op, &function)
}

/// Declares the effects of one instruction.
type Rule = for<'a> fn(&FunctionRules<'a>, Op<'a>, &mut Declaration<'a>);

/// The rule for each instruction that does more than read its operands.
#[derive(Default)]
struct RuleTable(FxHashMap<OpName, Rule>);

impl RuleTable {
    fn add(&mut self, names: &[OpName], rule: Rule) {
        for &name in names {
            self.0.insert(name, rule);
        }
    }
}

static RULES: LazyLock<RuleTable> = LazyLock::new(|| {
    let mut table = RuleTable::default();
    calls::add_rules(&mut table);
    memory::add_rules(&mut table);
    values::add_rules(&mut table);
    table
});

/// Answers the lifetime checker's questions about one function.
struct FunctionRules<'a> {
    op: Func<'a>,
    /// The function's type as its body sees it.
    signature: Cow<'static, FunctionType>,
    typing: Typing,
    /// Whether the function is in ownership SSA. If it is not, only its scopes and its stack are checked.
    is_ossa: bool,
    has_early_rules: bool,
    triviality_cache: RefCell<FxHashMap<Type, Triviality>>,
    contents_cache: RefCell<FxHashMap<Type, Vec<Ownership>>>,
}

fn is_address(value: Value<'_>) -> bool {
    value.ty().is::<AddressType>()
}

impl<'a> FunctionRules<'a> {
    fn triviality(&self, ty: Type) -> Triviality {
        *self.triviality_cache.borrow_mut().entry(ty).or_insert_with(|| self.typing.triviality(ty))
    }

    /// The ownership of a value of type `ty`, given the `ownership` that it would have if its type were not trivial.
    fn ownership_for_type(&self, ty: Type, ownership: Ownership) -> Ownership {
        if !self.is_ossa || ownership == Ownership::None {
            return Ownership::None;
        }
        match self.triviality(ty) {
            Triviality::Trivial => Ownership::None,
            Triviality::Unknown => Ownership::Unknown,
            Triviality::Nontrivial => ownership,
        }
    }

    /// Gives `value` the `ownership`, unless its type is or may be trivial.
    fn define_by_type(&self, effects: &mut Declaration<'a>, value: Value<'a>, ownership: Ownership) {
        effects.define(value, self.ownership_for_type(value.ty(), ownership));
    }

    /// Makes `value` owned without looking at its type, for instructions that never give a trivial value.
    fn define_owned(&self, effects: &mut Declaration<'a>, value: Value<'a>) {
        if self.is_ossa {
            effects.define(value, Ownership::Owned);
        }
    }

    /// Declares that the op may or may not consume each of `values` that is not an address.
    fn may_consume(&self, effects: &mut Declaration<'a>, values: impl IntoIterator<Item = Value<'a>>) {
        if !self.is_ossa {
            return;
        }
        for value in values {
            if !is_address(value) {
                effects.may_end(value);
            }
        }
    }
}

impl<'a> Rules<'a> for FunctionRules<'a> {
    fn declare_arguments(&self, block: Block<'a>, effects: &mut Declaration<'a>) {
        if self.is_ossa {
            arguments::declare(self, block, effects);
        }
    }

    fn declare_other(&self, op: Op<'a>, effects: &mut Declaration<'a>) -> bool {
        if let Some(rule) = RULES.0.get(&op.name()) {
            rule(self, op, effects);
            return true;
        }
        for result in op.results() {
            self.define_by_type(effects, result, Ownership::Unknown);
        }
        // A SIL instruction without a rule only reads its operands. Any other op is left undeclared, so the checker
        // assumes that it may do anything to them.
        let is_modelled = op.name().is_registered() && !op.is::<Unmodelled>() && !op.is::<UnmodelledTerminator>();
        is_modelled && op.name().as_str().starts_with("sil.")
    }

    fn contents_of(&self, address: Value<'a>) -> Vec<Ownership> {
        let ty = types::object(address.ty());
        self.contents_cache.borrow_mut().entry(ty).or_insert_with(|| memory::contents(self, ty)).clone()
    }

    fn name_of(&self, value: Value<'a>) -> Option<String> {
        let Some(op) = value.defining_op() else { return variable_name(value) };
        if op.is::<BeginAccess>() {
            Some("the access".into())
        } else if op.is::<StoreBorrow>() {
            Some("the borrow".into())
        } else if op.cast::<BeginApply>().is_some_and(|call| call.token() == value) {
            Some("the coroutine".into())
        } else if op.is::<BeginBorrow>() {
            variable_name(value).or_else(|| variable_name(op.operand(0)))
        } else {
            variable_name(value)
        }
    }
}

/// The quoted name of the source variable that holds `value`, from the op that defines it or from a `debug_value`.
fn variable_name(value: Value<'_>) -> Option<String> {
    let debug_values = value.users().filter(|user| user.is::<DebugValue>());
    let mut candidates = value.defining_op().into_iter().chain(debug_values);
    let name = candidates.find_map(|op| op.attribute("variable")?.get::<Variable>()?.name().as_str())?;
    Some(format!("'{name}'"))
}
