//! The rules for instructions that allocate on the stack, compute addresses, and read or write memory.
//!
//! The checker tracks the memory at an address only if every op that uses the address declares an access to it. Any
//! other use counts as an escape, and turns the checks of that memory off. That is why instructions that do nothing to
//! memory, such as `debug_value`, still declare an [`Access::Mention`].

use isogloss_ir::{Op, Text, Type, Value};
use isogloss_lifetime::{Access, Declaration, Ownership};
use rustc_hash::FxHashSet;

use super::{FunctionRules, RuleTable};
use crate::Triviality;
use crate::attributes::{CastConsumption, DeclarationKind, LoadKind, StoreKind, has_option};
use crate::ops::{
    BeginApply, CheckedCastAddrBr, Enum, InjectEnumAddr, Load, Store, StructElementAddr, SwitchEnumAddr,
    TupleElementAddr,
};
use crate::types::{self, OptionalType, TupleType, strip_wrappers};

/// An enum or an existential in memory has a single part, which is its payload.
const PAYLOAD: usize = 0;

/// The position of the successor to which a cast goes if it succeeds.
const SUCCESS: usize = 0;

pub(super) fn add_rules(table: &mut RuleTable) {
    add_scope_rules(table);
    add_projection_rules(table);
    add_read_rules(table);
    add_write_rules(table);
}

/// Stack allocations and accesses, which come in pairs of a start and an end.
fn add_scope_rules(table: &mut RuleTable) {
    table.add(op_names![AllocStack], |function, op, effects| {
        let slot = op.result(0);
        declare_stack_allocation(slot, effects);
        if function.has_early_rules {
            effects.confine(slot);
        }
        // With `dynamic_lifetime`, only a flag at run time tells whether the slot is initialised.
        if function.is_ossa && op.attribute("dynamic_lifetime").is_none() {
            effects.memory(slot);
        }
    });
    table.add(op_names![AllocPack, AllocPackMetadata, AllocVector], |_, op, effects| {
        declare_stack_allocation(op.result(0), effects);
    });
    table.add(op_names![DeallocPack, DeallocPackMetadata, DeallocStack, DeallocStackRef], |_, op, effects| {
        let allocation = op.operand(0);
        if !is_freed_in_order(allocation) {
            effects.close(allocation);
        }
        effects.pop(allocation).access(allocation, Access::Vacate);
    });

    table.add(op_names![BeginAccess], |_, op, effects| {
        // An access that is marked `unresolved` gets its end from a later pass.
        if !has_option(op, "unresolved") {
            effects.open(op.result(0));
        }
        effects.alias(op.result(0), op.operand(0));
    });
    table.add(op_names![EndAccess], |_, op, effects| {
        effects.close(op.operand(0)).access(op.operand(0), Access::Mention);
    });
}

/// Instructions that give an address into the memory at another.
fn add_projection_rules(table: &mut RuleTable) {
    table.add(op_names![StructElementAddr, TupleElementAddr], |function, op, effects| {
        let (base, address) = (op.operand(0), op.result(0));
        if function.is_ossa
            && let Some(index) = function.projected_index(op)
        {
            effects.part(address, base, index);
        } else {
            effects.depend(address, base);
        }
    });
    table.add(op_names![InitEnumDataAddr, InitExistentialAddr], |_, op, effects| {
        effects.part(op.result(0), op.operand(0), PAYLOAD);
    });
    table.add(op_names![UncheckedInplaceEnumDataAddr, UncheckedTakeEnumDataAddr], |_, op, effects| {
        effects.part(op.result(0), op.operand(0), PAYLOAD).access(op.operand(0), Access::Read);
    });
    // The result may point into the scratch memory, so it is not known to be a part of the enum.
    table.add(op_names![UncheckedBorrowEnumDataAddr], |_, op, effects| {
        effects.depend(op.result(0), op.operand(0)).access(op.operand(0), Access::Read);
    });
    table.add(op_names![OpenExistentialAddr], |_, op, effects| {
        effects.alias(op.result(0), op.operand(0)).access(op.operand(0), Access::Read);
    });
}

/// Instructions that load from memory, inspect it, or only mention it.
fn add_read_rules(table: &mut RuleTable) {
    let only_mention = op_names![
        DebugValue,
        DebugValueList,
        Diagnose,
        EndCowMutationAddr,
        ExtendLifetime,
        IgnoredUse,
        MarkDependenceAddr,
        MergeIsolationRegion,
    ];
    table.add(only_mention, |_, op, effects| {
        for value in op.operands() {
            effects.access(value, Access::Mention);
        }
    });
    let only_read = op_names![CheckedCastAddrTest, ExistentialMetatype, FixLifetime, IsUnique, ValueMetatype];
    table.add(only_read, |_, op, effects| {
        effects.access(op.operand(0), Access::Read);
    });
    table.add(op_names![SelectEnumAddr], |function, op, effects| {
        effects.access(op.operand(0), Access::Read);
        function.define_by_type(effects, op.result(0), Ownership::Unknown);
    });
    table.add(op_names![SwitchEnumAddr], |function, op, effects| {
        if let Some(switch) = op.cast() {
            function.declare_switch(switch, effects);
        }
    });
    table.add(op_names![Load], |function, op, effects| {
        let kind = op.cast().and_then(Load::load_kind);
        let access = if kind == Some(LoadKind::Take) { Access::Take } else { Access::Read };
        effects.access(op.operand(0), access);
        if matches!(kind, Some(LoadKind::Copy | LoadKind::Take)) {
            function.define_owned(effects, op.result(0));
        }
    });
    table.add(op_names![LoadBorrow], |_, op, effects| {
        let (address, value) = (op.operand(0), op.result(0));
        effects.define(value, Ownership::Borrowed);
        if has_option(op, "unchecked") {
            // Until Swift has checked noncopyable values, the memory may seem to change during such a borrow.
            effects.depend(value, address);
        } else {
            effects.view(value, address);
        }
    });
}

/// Instructions that initialise, overwrite or destroy what is in memory.
fn add_write_rules(table: &mut RuleTable) {
    table.add(op_names![Store], |function, op, effects| {
        if let Some(store) = op.cast() {
            function.declare_store(store, effects);
        }
    });
    table.add(op_names![StoreBorrow], |_, op, effects| {
        let (value, address, borrow) = (op.operand(0), op.operand(1), op.result(0));
        // The result is the same memory, and opens a scope in which `value` must stay alive.
        effects.hold(value).open(borrow).confine(borrow).depend(borrow, value).alias(borrow, address);
        initialize_trivially(address, effects);
    });
    table.add(op_names![CopyAddr, ExplicitCopyAddr], |_, op, effects| {
        let source_access = if op.attribute("take").is_some() { Access::Take } else { Access::Read };
        let destination_access = if op.attribute("init").is_some() { Access::Initialize } else { Access::Assign };
        effects.access(op.operand(0), source_access).access(op.operand(1), destination_access);
    });
    table.add(op_names![DestroyAddr], |function, op, effects| {
        let address = op.operand(0);
        if op.attribute("if_initialized").is_some() {
            // The first access forgets whatever was there, so that the second is valid in any state.
            effects.access(address, Access::HoldTrivial).access(address, Access::Vacate);
        } else if function.triviality(types::object(address.ty())) == Triviality::Unknown {
            // `Destroy` asks nothing of parts that may be trivial, so it would miss a second destroy. `Take` finds it.
            effects.access(address, Access::Take);
        } else {
            effects.access(address, Access::Destroy);
        }
    });
    table.add(op_names![InjectEnumAddr], |function, op, effects| {
        if let Some(inject) = op.cast() {
            function.declare_inject(inject, effects);
        }
    });
    table.add(op_names![UncheckedRefCastAddr, UnconditionalCheckedCastAddr], |_, op, effects| {
        let source_access = if has_option(op, "copy") { Access::Read } else { Access::Take };
        effects.access(op.operand(0), source_access).access(op.operand(1), Access::Initialize);
    });
    table.add(op_names![CheckedCastAddrBr], |_, op, effects| {
        let (source, destination) = (op.operand(0), op.operand(1));
        match op.cast().map(CheckedCastAddrBr::consumption) {
            Some(CastConsumption::TakeAlways) => effects.access(source, Access::Take),
            Some(CastConsumption::TakeOnSuccess) => {
                effects.access(source, Access::Read).access_towards(SUCCESS, source, Access::Take)
            }
            _ => effects.access(source, Access::Read),
        };
        effects.access_towards(SUCCESS, destination, Access::Initialize);
    });
}

/// Whether `allocation` must be freed before all earlier ones. That holds for all but the frame of a coroutine and
/// allocations that are marked `non_nested`.
fn is_freed_in_order(allocation: Value<'_>) -> bool {
    let Some(op) = allocation.defining_op() else { return true };
    !op.is::<BeginApply>() && !has_option(op, "non_nested")
}

/// Declares an allocation on the stack. One that may be freed out of order must still be freed once on each path, which
/// is the rule for a scope.
pub(super) fn declare_stack_allocation<'a>(allocation: Value<'a>, effects: &mut Declaration<'a>) {
    if is_freed_in_order(allocation) {
        effects.push(allocation);
    } else {
        effects.open(allocation);
    }
}

/// Declares that the memory at `address` has nothing to destroy, and gets a value that need not be destroyed.
fn initialize_trivially<'a>(address: Value<'a>, effects: &mut Declaration<'a>) {
    effects.access(address, Access::Vacate).access(address, Access::HoldTrivial);
}

/// What each part of a `ty` in memory owns. The parts are the fields of a struct or the elements of a tuple. Any other
/// type is a single part.
///
/// An owned part must be destroyed, and an unknown one need not even be initialised.
pub(super) fn contents(function: &FunctionRules<'_>, ty: Type) -> Vec<Ownership> {
    let mut parts = Vec::new();
    for part in function.field_types(ty).unwrap_or_else(|| vec![ty]) {
        parts.push(if function.triviality(part) == Triviality::Nontrivial {
            Ownership::Owned
        } else if function.typing.may_be_empty(part) {
            Ownership::Unknown
        } else {
            Ownership::None
        });
    }
    // A noncopyable type must be destroyed even if all its fields are trivial.
    if function.triviality(ty) == Triviality::Nontrivial && !parts.contains(&Ownership::Owned) {
        parts.fill(Ownership::Owned);
    }
    parts
}

impl<'a> FunctionRules<'a> {
    /// The types in a tuple, or in a struct whose fields are declared.
    fn field_types(&self, ty: Type) -> Option<Vec<Type>> {
        if let Some(tuple) = strip_wrappers(ty).get::<TupleType>() {
            return Some(tuple.types().collect());
        }
        match self.typing.declaration(ty)?.kind() {
            DeclarationKind::Struct => self.typing.field_types(ty),
            _ => None,
        }
    }

    /// The position of the part that a `struct_element_addr` or `tuple_element_addr` addresses, if that is known.
    fn projected_index(&self, op: Op<'a>) -> Option<usize> {
        let aggregate = types::object(op.operand(0).ty());
        if let Some(field) = op.cast::<StructElementAddr>() {
            self.typing.member_position(aggregate, field.field())
        } else if strip_wrappers(aggregate).is::<TupleType>() {
            usize::try_from(op.cast::<TupleElementAddr>()?.index()).ok()
        } else {
            None
        }
    }

    /// Whether the case `case` of the enum `ty` is known to have a payload that must be destroyed.
    fn has_nontrivial_payload(&self, ty: Type, case: impl AsRef<[u8]>) -> bool {
        self.typing.member_type(ty, case).is_some_and(|payload| self.triviality(payload) == Triviality::Nontrivial)
    }

    fn declare_store(&self, store: Store<'a>, effects: &mut Declaration<'a>) {
        let (value, address) = (store.value(), store.address());
        match store.store_kind() {
            // The function has no ownership.
            None => return,
            Some(StoreKind::Trivial) => {
                // The type may be an enum that is not trivial, if the value is a case that owns nothing.
                if self.triviality(value.ty()) != Triviality::Trivial {
                    effects.require_trivial(value);
                }
                effects.access(address, Access::HoldTrivial)
            }
            Some(StoreKind::Init) => effects.consume(value).access(address, Access::Initialize),
            Some(StoreKind::Assign) => effects.consume(value).access(address, Access::Assign),
        };
        // Swift leaves out the `destroy_addr` of a case that has nothing to destroy.
        if let Some(stored) = value.defined_by::<Enum>()
            && !self.has_nontrivial_payload(value.ty(), stored.case())
        {
            effects.access(address, Access::HoldTrivial);
        }
    }

    fn declare_inject(&self, inject: InjectEnumAddr<'a>, effects: &mut Declaration<'a>) {
        let address = inject.address();
        match self.typing.member_type(types::object(address.ty()), inject.case()) {
            None => initialize_trivially(address, effects),
            // An empty payload may or may not have been initialised. To declare no access turns the checks off.
            Some(payload) if self.typing.may_be_empty(payload) => {}
            // The payload has been initialised through its own address, which initialised the enum.
            Some(_) => {
                effects.access(address, Access::Mention);
            }
        }
    }

    /// Declares a `switch_enum_addr`. On the way to a case that owns nothing, the enum need no longer be destroyed.
    fn declare_switch(&self, switch: SwitchEnumAddr<'a>, effects: &mut Declaration<'a>) {
        let (address, cases) = (switch.address(), switch.cases());
        let ty = types::object(address.ty());
        effects.access(address, Access::Read);
        for (successor, case) in cases.iter().enumerate() {
            if !self.has_nontrivial_payload(ty, case) {
                effects.access_towards(successor, address, Access::HoldTrivial);
            }
        }
        let default = cases.len();
        if default < switch.successors().len() && !self.has_nontrivial_case_besides(ty, &cases) {
            effects.access_towards(default, address, Access::HoldTrivial);
        }
    }

    /// Whether the enum `ty` is known to have a case that is not `listed` and whose payload must be destroyed.
    fn has_nontrivial_case_besides(&self, ty: Type, listed: &[&Text]) -> bool {
        let listed: FxHashSet<&str> = listed.iter().filter_map(|case| case.as_str()).collect();
        let counts = |case: &str| !listed.contains(case) && self.has_nontrivial_payload(ty, case);
        match self.typing.declaration(ty) {
            Some(declaration) => declaration.members().any(|case| counts(case.name().as_str())),
            None => strip_wrappers(ty).is::<OptionalType>() && counts("some"),
        }
    }
}
