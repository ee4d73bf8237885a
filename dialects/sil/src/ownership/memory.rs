//! Instructions that allocate on the stack, address memory, and read or write it.

use isogloss_ir::{Op, Text, Type, Value};
use isogloss_lifetime::{Access, Declaration, Ownership};
use rustc_hash::FxHashSet;

use super::{Function, rules};
use crate::Triviality;
use crate::attributes::{CastConsumption, DeclarationKind, LoadKind, StoreKind, has_option};
use crate::ops::{
    BeginApply, CheckedCastAddrBr, Enum, InjectEnumAddr, Load, Store, StructElementAddr, SwitchEnumAddr,
    TupleElementAddr,
};
use crate::types::{self, OptionalType, TupleType, bare};

// An address escapes where an op that uses it declares no access, so memory is checked only where all of them do.
rules! {
    AllocStack => |f, op, this| {
        let slot = op.result(0);
        allocate(slot, this);
        f.has_early_rules.then(|| this.confine(slot));
        (f.is_ossa && op.attribute("dynamic_lifetime").is_none()).then(|| this.memory(slot))
    };
    AllocPack | AllocPackMetadata | AllocVector => |_, op, this| allocate(op.result(0), this);
    DeallocPack | DeallocPackMetadata | DeallocStack | DeallocStackRef => |_, op, this| {
        let allocation = op.operand(0);
        if !is_nested(allocation) {
            this.close(allocation);
        }
        this.pop(allocation).access(allocation, Access::Vacate)
    };

    BeginAccess => |_, op, this| {
        // A later pass is to end an access that is marked so.
        if !has_option(op, "unresolved") {
            this.open(op.result(0));
        }
        this.alias(op.result(0), op.operand(0))
    };
    EndAccess => |_, op, this| this.close(op.operand(0)).access(op.operand(0), Access::Mention);
    DebugValue | DebugValueList | Diagnose | EndCowMutationAddr | ExtendLifetime | IgnoredUse | MarkDependenceAddr
    | MergeIsolationRegion => |_, op, this| op.operands().for_each(|value| _ = this.access(value, Access::Mention));
    CheckedCastAddrTest | ExistentialMetatype | FixLifetime | IsUnique | ValueMetatype => |_, op, this| {
        this.access(op.operand(0), Access::Read)
    };
    SelectEnumAddr => |f, op, this| f.give(this.access(op.operand(0), Access::Read), op.result(0), Ownership::Unknown);

    StructElementAddr | TupleElementAddr => |f, op, this| match f.is_ossa.then(|| f.index_of_part(op)).flatten() {
        Some(index) => this.part(op.result(0), op.operand(0), index),
        None => this.depend(op.result(0), op.operand(0)),
    };
    InitEnumDataAddr | InitExistentialAddr => |_, op, this| this.part(op.result(0), op.operand(0), 0);
    UncheckedInplaceEnumDataAddr | UncheckedTakeEnumDataAddr => |_, op, this| {
        this.part(op.result(0), op.operand(0), 0).access(op.operand(0), Access::Read)
    };
    UncheckedBorrowEnumDataAddr => |_, op, this| {
        this.depend(op.result(0), op.operand(0)).access(op.operand(0), Access::Read)
    };
    OpenExistentialAddr => |_, op, this| this.alias(op.result(0), op.operand(0)).access(op.operand(0), Access::Read);

    Load => |f, op, this| {
        let kind = op.cast().and_then(Load::load_kind);
        this.access(op.operand(0), if kind == Some(LoadKind::Take) { Access::Take } else { Access::Read });
        matches!(kind, Some(LoadKind::Copy | LoadKind::Take)).then(|| f.own(this, op.result(0)))
    };
    LoadBorrow => |_, op, this| {
        let (address, value) = (op.operand(0), op.result(0));
        this.define(value, Ownership::Borrowed);
        // Until Swift has checked noncopyable values, memory may seem to change during a borrow that is marked so.
        if has_option(op, "unchecked") { this.depend(value, address) } else { this.view(value, address) }
    };
    Store => |f, op, this| op.cast().map(|store| f.store(store, this));
    StoreBorrow => |_, op, this| {
        let (value, address, lent) = (op.operand(0), op.operand(1), op.result(0));
        this.hold(value).open(lent).confine(lent).depend(lent, value).alias(lent, address);
        fill_trivially(address, this)
    };
    CopyAddr | ExplicitCopyAddr => |_, op, this| {
        let pick = |flag, set, unset| if op.attribute(flag).is_some() { set } else { unset };
        this.access(op.operand(0), pick("take", Access::Take, Access::Read));
        this.access(op.operand(1), pick("init", Access::Initialize, Access::Assign))
    };
    DestroyAddr => |f, op, this| {
        // Parts that may be trivial are not followed as ones to destroy, so only taking them finds a second destroy.
        let is_unsure = f.triviality(types::object(op.operand(0).ty())) == Triviality::Unknown;
        match op.attribute("if_initialized") {
            Some(_) => this.access(op.operand(0), Access::HoldTrivial).access(op.operand(0), Access::Vacate),
            None => this.access(op.operand(0), if is_unsure { Access::Take } else { Access::Destroy }),
        }
    };
    InjectEnumAddr => |f, op, this| op.cast().map(|inject| f.inject(inject, this));
    SwitchEnumAddr => |f, op, this| op.cast().map(|switch| f.switch(switch, this));

    UncheckedRefCastAddr | UnconditionalCheckedCastAddr => |_, op, this| {
        let of_source = if has_option(op, "copy") { Access::Read } else { Access::Take };
        this.access(op.operand(0), of_source).access(op.operand(1), Access::Initialize)
    };
    CheckedCastAddrBr => |_, op, this| {
        let (source, destination) = (op.operand(0), op.operand(1));
        match op.cast().map(CheckedCastAddrBr::consumption) {
            Some(CastConsumption::TakeAlways) => this.access(source, Access::Take),
            Some(CastConsumption::TakeOnSuccess) => this.access(source, Access::Read).access_towards(0, source, Access::Take),
            _ => this.access(source, Access::Read),
        };
        this.access_towards(0, destination, Access::Initialize)
    };
}

/// Whether `allocation` must be freed before all earlier ones, as it must unless Swift says otherwise.
fn is_nested(allocation: Value<'_>) -> bool {
    allocation.defining_op().is_none_or(|maker| !maker.is::<BeginApply>() && !has_option(maker, "non_nested"))
}

/// Declares an allocation on the stack. One that is not nested must still be freed once on each path.
pub(super) fn allocate<'a>(allocation: Value<'a>, this: &mut Declaration<'a>) {
    if is_nested(allocation) {
        this.push(allocation);
    } else {
        this.open(allocation);
    }
}

/// Initialises the memory at `address` with what need not be destroyed.
fn fill_trivially<'a>(address: Value<'a>, this: &mut Declaration<'a>) {
    this.access(address, Access::Vacate).access(address, Access::HoldTrivial);
}

/// What each field or element of a `ty` in memory owns. Any other type is one part, as is the payload of an enum.
pub(super) fn contents(function: &Function<'_>, ty: Type) -> Vec<Ownership> {
    let of_part = |part: Type| match function.triviality(part) {
        Triviality::Nontrivial => Ownership::Owned,
        _ if function.typing.may_be_empty(part) => Ownership::Unknown,
        _ => Ownership::None,
    };
    // The fields of a noncopyable type may be trivial, and it must still be destroyed.
    let parts: Vec<_> = function.fields(ty).unwrap_or_else(|| vec![ty]).into_iter().map(of_part).collect();
    let is_missed = function.triviality(ty) == Triviality::Nontrivial && !parts.contains(&Ownership::Owned);
    if is_missed { vec![Ownership::Owned; parts.len()] } else { parts }
}

impl<'a> Function<'a> {
    /// The types in a tuple, or in a struct whose fields are declared.
    fn fields(&self, ty: Type) -> Option<Vec<Type>> {
        if let Some(tuple) = bare(ty).get::<TupleType>() {
            return Some(tuple.types().collect());
        }
        self.typing
            .declaration(ty)
            .filter(|it| it.kind() == DeclarationKind::Struct)
            .and_then(|_| self.typing.field_types(ty))
    }

    fn index_of_part(&self, op: Op<'a>) -> Option<usize> {
        let whole = types::object(op.operand(0).ty());
        if let Some(element) = op.cast::<TupleElementAddr>() {
            return usize::try_from(element.index()).ok().filter(|_| bare(whole).is::<TupleType>());
        }
        self.typing.member_position(whole, op.cast::<StructElementAddr>()?.field())
    }

    /// Whether the case `case` of `ty` is known to have something to destroy.
    fn owns_payload(&self, ty: Type, case: impl AsRef<[u8]>) -> bool {
        self.typing.member_type(ty, case).is_some_and(|payload| self.triviality(payload) == Triviality::Nontrivial)
    }

    fn store(&self, store: Store<'a>, this: &mut Declaration<'a>) {
        let (value, address) = (store.value(), store.address());
        let is_empty_case = value.defined_by().is_some_and(|it: Enum<'_>| !self.owns_payload(value.ty(), it.case()));
        match store.store_kind() {
            None => return,
            Some(StoreKind::Trivial) if self.triviality(value.ty()) == Triviality::Trivial => {
                this.access(address, Access::HoldTrivial)
            }
            // An enum of a type that is not trivial may be stored so, if its case is.
            Some(StoreKind::Trivial) => this.require_trivial(value).access(address, Access::HoldTrivial),
            Some(StoreKind::Init) => this.consume(value).access(address, Access::Initialize),
            Some(StoreKind::Assign) => this.consume(value).access(address, Access::Assign),
        };
        if is_empty_case {
            this.access(address, Access::HoldTrivial);
        }
    }

    fn inject(&self, inject: InjectEnumAddr<'a>, this: &mut Declaration<'a>) {
        let address = inject.address();
        match self.typing.member_type(types::object(address.ty()), inject.case()) {
            None => fill_trivially(address, this),
            // The payload has been initialised through its own address, unless there is nothing in it.
            Some(payload) if !self.typing.may_be_empty(payload) => _ = this.access(address, Access::Mention),
            Some(_) => {}
        }
    }

    fn switch(&self, switch: SwitchEnumAddr<'a>, this: &mut Declaration<'a>) {
        let (address, cases) = (switch.address(), switch.cases());
        let ty = types::object(address.ty());
        this.access(address, Access::Read);
        let mut owning: Vec<bool> = cases.iter().map(|case| self.owns_payload(ty, case)).collect();
        if switch.successors().len() > cases.len() {
            let listed: FxHashSet<_> = cases.iter().copied().filter_map(Text::as_str).collect();
            let declared = self.typing.declaration(ty).into_iter().flat_map(|it| it.members());
            let optional = bare(ty).is::<OptionalType>().then_some("some");
            let mut all = declared.map(|case| case.name().as_str()).chain(optional);
            owning.push(all.any(|case| !listed.contains(case) && self.owns_payload(ty, case)));
        }
        for (successor, _) in owning.into_iter().enumerate().filter(|(_, is_owning)| !is_owning) {
            this.access_towards(successor, address, Access::HoldTrivial);
        }
    }
}
