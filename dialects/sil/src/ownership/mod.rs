//! What the instructions do to lifetimes, told to the checker of `isogloss-lifetime`.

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

/// Declares one kind of instruction.
type Rule = for<'a> fn(&Function<'a>, Op<'a>, &mut Declaration<'a>);

/// Lists rules: `Op | Op => |function, op, this| expression;`.
macro_rules! rules {
    ($($($name:ident)|+ => |$function:pat_param, $op:pat_param, $this:pat_param| $rule:expr;)*) => {
        pub(super) fn rules() -> Vec<(Vec<isogloss_ir::OpName>, super::Rule)> {
            vec![$((
                vec![$(<crate::ops::$name as isogloss_ir::OpDef>::op_name()),+],
                |$function, $op, $this| _ = $rule,
            )),*]
        }
    };
}
use rules;

static RULES: LazyLock<FxHashMap<OpName, Rule>> = LazyLock::new(|| {
    let all = [calls::rules(), memory::rules(), values::rules()].into_iter().flatten();
    all.flat_map(|(names, rule)| names.into_iter().map(move |name| (name, rule))).collect()
});

/// A function that is being checked.
struct Function<'a> {
    op: Func<'a>,
    /// The types that its body sees.
    signature: Cow<'static, FunctionType>,
    typing: Typing,
    is_ossa: bool,
    has_early_rules: bool,
    trivialities: RefCell<FxHashMap<Type, Triviality>>,
    contents: RefCell<FxHashMap<Type, Vec<Ownership>>>,
}

/// Checks ownership, memory, accesses and the stack in `function`.
pub(crate) fn verify(op: Func<'_>, typing: Typing) -> Verdict {
    let Ok(signature) = op.signature().without_pattern() else { return Ok(()) };
    let (is_ossa, has_early_rules) = (op.ossa(), has_early_rules(*op));
    let (trivialities, contents) = Default::default();
    let function = Function { op, signature, typing, is_ossa, has_early_rules, trivialities, contents };
    // What an instruction does to lifetimes is not defined where it may not stand.
    placement::verify(&function)?;
    borrowed::verify(op)?;
    isogloss_lifetime::verify(*op, &function)
}

fn is_address(value: Value<'_>) -> bool {
    value.ty().is::<AddressType>()
}

impl<'a> Function<'a> {
    fn triviality(&self, ty: Type) -> Triviality {
        *self.trivialities.borrow_mut().entry(ty).or_insert_with(|| self.typing.triviality(ty))
    }

    /// `ownership` if a value of type `ty` can have any.
    fn if_nontrivial(&self, ty: Type, ownership: Ownership) -> Ownership {
        match self.triviality(ty) {
            _ if !self.is_ossa || ownership == Ownership::None => Ownership::None,
            Triviality::Trivial => Ownership::None,
            Triviality::Unknown => Ownership::Unknown,
            Triviality::Nontrivial => ownership,
        }
    }

    /// Defines `value`, whose type may be trivial.
    fn give(&self, this: &mut Declaration<'a>, value: Value<'a>, ownership: Ownership) {
        this.define(value, self.if_nontrivial(value.ty(), ownership));
    }

    /// Defines `value`, whose type cannot be trivial.
    fn own(&self, this: &mut Declaration<'a>, value: Value<'a>) {
        if self.is_ossa {
            this.define(value, Ownership::Owned);
        }
    }

    /// Says that an op may or may not consume each object of `values`.
    fn may_consume(&self, this: &mut Declaration<'a>, values: impl IntoIterator<Item = Value<'a>>) {
        values
            .into_iter()
            .filter(|&value| self.is_ossa && !is_address(value))
            .for_each(|value| _ = this.may_end(value));
    }
}

impl<'a> Rules<'a> for Function<'a> {
    fn declare_arguments(&self, block: Block<'a>, this: &mut Declaration<'a>) {
        if self.is_ossa {
            arguments::declare(self, block, this);
        }
    }

    fn declare_other(&self, op: Op<'a>, this: &mut Declaration<'a>) -> bool {
        if let Some(rule) = RULES.get(&op.name()) {
            rule(self, op, this);
            return true;
        }
        // Any other instruction only reads its operands.
        op.results().for_each(|result| self.give(this, result, Ownership::Unknown));
        let is_modelled = op.name().is_registered() && !op.is::<Unmodelled>() && !op.is::<UnmodelledTerminator>();
        is_modelled && op.name().as_str().starts_with("sil.")
    }

    fn contents_of(&self, address: Value<'a>) -> Vec<Ownership> {
        let ty = types::object(address.ty());
        self.contents.borrow_mut().entry(ty).or_insert_with(|| memory::contents(self, ty)).clone()
    }

    fn name_of(&self, value: Value<'a>) -> Option<String> {
        let name = |op: Op<'_>| Some(format!("'{}'", op.attribute("variable")?.get::<Variable>()?.name().as_str()?));
        let of_variable = |value: Value<'a>| {
            let marks = value.users().filter(|user| user.is::<DebugValue>());
            value.defining_op().into_iter().chain(marks).find_map(name)
        };
        match value.defining_op() {
            Some(op) if op.is::<BeginAccess>() => Some("the access".into()),
            Some(op) if op.is::<StoreBorrow>() => Some("the borrow".into()),
            Some(op) if op.cast().is_some_and(|call: BeginApply<'_>| call.token() == value) => {
                Some("the coroutine".into())
            }
            Some(op) if op.is::<BeginBorrow>() => of_variable(value).or_else(|| of_variable(op.operand(0))),
            _ => of_variable(value),
        }
    }
}
