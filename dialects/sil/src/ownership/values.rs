//! Instructions that make, forward, borrow and consume values.

use isogloss_ir::define::Enumeration;
use isogloss_ir::{Op, Value};
use isogloss_lifetime::{Access, Declaration, Ownership};

use super::arguments::{converted, payloads};
use super::memory::allocate;
use super::{Function, is_address, rules};
use crate::Triviality;
use crate::attributes::{self, FORWARDING};
use crate::ops::{BeginBorrow, DestroyValue, ExtendLifetime, LoadBorrow, StoreBorrow, StructExtract, TupleExtract};
use crate::types::MoveOnlyType;

rules! {
    Argument | EndFormalScope => |_, op, this| this.ignore(op.operand(0));
    Unreachable => |_, _, this| this.halt();

    AllocBox | AllocExistentialBox | CopyValue | ExplicitCopyValue | LoadUnowned | LoadWeak | StrongCopyUnmanagedValue
    | StrongCopyUnownedValue => |f, op, this| f.own(this, op.result(0));
    AllocRef | AllocRefDynamic => |f, op, this| {
        f.own(this, op.result(0));
        op.attribute("stack").map(|_| allocate(op.result(0), this))
    };
    ConvertEscapeToNoescape => |f, op, this| f.give(this, op.result(0), Ownership::Owned);
    Keypath => |f, op, this| {
        f.may_consume(this, op.operands());
        f.own(this, op.result(0))
    };
    // Their types are not trivial, but there is no object to keep alive.
    GlobalValue | ThinToThickFunction | Undef | ValueToBridgeObject => |_, _, _| {};
    RawPointerToRef | RefToUnowned | UncheckedBitwiseCast | UnmanagedToRef | UnownedToRef => |f, op, this| {
        f.give(this, op.result(0), Ownership::Unowned)
    };
    UncheckedOwnership => |f, op, this| f.give(this.ignore(op.operand(0)), op.result(0), Ownership::Unknown);
    UncheckedOwnershipConversion => |f, op, this| {
        // What it makes guaranteed may be ended as a borrow, or not.
        let to = ownership_of(op, "to").filter(|&to| to != Ownership::Guaranteed);
        f.give(this, op.result(0), to.unwrap_or(Ownership::Unknown))
    };

    Assign | AssignByWrapper | DeallocBox | DeallocExistentialBox | DeallocPartialRef | DeallocRef
    | DestroyNotEscapedClosure | DestroyValue | EndLifetime => |_, op, this| this.consume(op.operand(0));
    AssignOrInit => |_, op, this| this.consume(op.operand(1));
    TupleAddrConstructor => |_, op, this| op.operands().for_each(|element| _ = this.consume(element));
    MoveValue => |f, op, this| match f.may_move_trivially(op) {
        true => f.forward(op, this, op.operands(), op.results()),
        false => f.own(this.consume(op.operand(0)), op.result(0)),
    };
    Thunk => |f, op, this| f.give(this.consume(op.operand(0)), op.result(0), Ownership::Owned);
    BeginCowMutation | EndCowMutation => |f, op, this| {
        this.consume(op.operand(0));
        op.results().next_back().map(|result| f.own(this, result))
    };

    BeginBorrow => |_, op, this| this.borrow(op.result(0), op.operand(0));
    Borrowed => |_, op, this| {
        this.rename(op.result(0), op.operand(0));
        op.operands().skip(1).for_each(|enclosing| _ = this.hold(enclosing).depend(op.result(0), enclosing))
    };
    EndBorrow => |_, op, this| match op.operand(0) {
        address if address.defined_by::<StoreBorrow>().is_some() => this.close(address).access(address, Access::Take),
        value => this.end_borrow(value),
    };
    OpenExistentialBox | RefElementAddr | RefTailAddr => |_, op, this| this.project(op.result(0), op.operand(0));
    // An owned box may be projected too, and then nothing ties the address to it.
    ProjectBox => |_, op, this| {
        let lends = |op: Op<'_>| {
            op.is::<BeginBorrow>() || op.is::<LoadBorrow>() || op.is::<StructExtract>() || op.is::<TupleExtract>()
        };
        op.operand(0).defining_op().is_some_and(lends).then(|| this.depend(op.result(0), op.operand(0)))
    };
    DifferentiableFunctionExtract | FunctionExtractIsolation | ImplicitActorToOpaqueIsolationCast
    | LinearFunctionExtract | StructExtract | TupleExtract => |f, op, this| {
        let (whole, part) = (op.operand(0), op.result(0));
        this.require_borrowed(whole);
        match f.if_nontrivial(part.ty(), Ownership::Guaranteed) {
            Ownership::Guaranteed => f.forward(op, this, [whole], op.results()),
            other => _ = this.define(part, other),
        }
    };

    Enum | Struct | Tuple => |f, op, this| match f.starts_noncopyable(op) {
        true => f.own(this, op.result(0)),
        false => f.forward(op, this, op.operands(), op.results()),
    };
    DifferentiableFunction | LinearFunction => |f, op, this| f.forward(op, this, op.operands(), op.results());
    CopyableToMoveOnlyWrapper => |f, op, this| match ownership_of(op, "ownership") {
        Some(Ownership::Owned) => f.own(this.consume(op.operand(0)), op.result(0)),
        _ => f.forward(op, this, op.operands(), op.results()),
    };
    BeginDeallocRef => |f, op, this| f.forward(op, this.ignore(op.operand(1)), [op.operand(0)], op.results());
    MarkDependence => |f, op, this| {
        f.forward(op, this, [op.operand(0)], op.results());
        let is_tied = op.attribute("nonescaping").is_some() && !is_address(op.operand(0));
        is_tied.then(|| this.depend(op.result(0), op.operand(1)))
    };
    BridgeObjectToRef | ConvertFunction | CopyableToMoveOnlyWrapperAddr | DropDeinit | EndInitLetRef | IndexAddr
    | InitExistentialRef | MarkUninitialized | MarkUnresolvedNonCopyableValue | MarkUnresolvedReferenceBinding
    | MoveOnlyWrapperToCopyableAddr | MoveOnlyWrapperToCopyableBox | OpenExistentialRef | RefToBridgeObject | TailAddr
    | UncheckedAddrCast | UncheckedRefCast | Upcast | VectorBaseAddr => |f, op, this| {
        f.forward(op, this, [op.operand(0)], op.results())
    };
    TuplePackElementAddr => |_, op, this| this.depend(op.result(0), op.operand(1));
    DestructureStruct | DestructureTuple | MoveOnlyWrapperToCopyable | UncheckedEnumData | UncheckedValueCast
    | UnconditionalCheckedCast => |f, op, this| {
        f.forward_to_parts(op, this, op.results().map(|part| (part, None)))
    };
    CheckedCastBr | SwitchEnum => |f, op, this| f.forward_to_parts(op, this, payloads(op));
    AwaitAsyncContinuation => |f, op, this| payloads(op).for_each(|(value, _)| f.give(this, value, Ownership::Owned));

    // It may be anything, but for the two that work the stack.
    Builtin => |f, op, this| {
        f.may_consume(this, op.operands());
        f.give(this, op.result(0), Ownership::Unknown);
        match op.cast().and_then(|op: crate::ops::Builtin<'_>| op.operation().as_str()) {
            Some("stackAlloc" | "unprotectedStackAlloc") => _ = this.push(op.result(0)),
            Some("stackDealloc") => op.operands().for_each(|pointer| _ = this.pop(pointer)),
            _ => {}
        }
    };
}

fn ownership_of(op: Op<'_>, attribute: &str) -> Option<Ownership> {
    op.attribute(attribute).and_then(attributes::Ownership::from_attribute).map(converted)
}

impl<'a> Function<'a> {
    /// Whether the `move_value` `op` may only mark a variable of a trivial type, as it does since Swift 6.1.
    fn may_move_trivially(&self, op: Op<'a>) -> bool {
        let result = op.result(0);
        match self.triviality(result.ty()) {
            Triviality::Trivial => true,
            Triviality::Nontrivial => false,
            Triviality::Unknown => {
                // The scope of a trivial variable ends in an `extend_lifetime`, unless it never ends.
                let looks_trivial = op.attribute("lexical").is_none() || result.users().any(Op::is::<ExtendLifetime>);
                op.attribute("var_decl").is_some() && looks_trivial && !result.users().any(Op::is::<DestroyValue>)
            }
        }
    }

    /// Whether `op` makes a noncopyable struct of trivial parts, which has ownership although they have none.
    fn starts_noncopyable(&self, op: Op<'a>) -> bool {
        let ty = op.result(0).ty();
        let is_noncopyable =
            ty.is::<MoveOnlyType>() || self.typing.declaration(ty).is_some_and(|it| it.is_noncopyable());
        is_noncopyable
            && op.is::<crate::ops::Struct>()
            && op.operand_types().all(|part| self.triviality(part) == Triviality::Trivial)
    }

    fn forward(
        &self,
        op: Op<'a>,
        this: &mut Declaration<'a>,
        sources: impl IntoIterator<Item = Value<'a>>,
        targets: impl Iterator<Item = Value<'a>>,
    ) {
        // Swift spells the ownership out only where it is not that of the operands.
        match ownership_of(op, FORWARDING) {
            Some(Ownership::Owned) => {
                sources.into_iter().for_each(|source| _ = this.consume(source));
                targets.for_each(|target| self.give(this, target, Ownership::Owned));
            }
            Some(_) => {
                self.may_consume(this, sources);
                targets.for_each(|target| self.give(this, target, Ownership::Unknown));
            }
            None => _ = this.forward(sources, targets),
        }
    }

    /// Forwards the first operand to those of `parts` that are not trivial. Each comes with whether it is known to
    /// have ownership, which counts where its type does not tell.
    fn forward_to_parts(
        &self,
        op: Op<'a>,
        this: &mut Declaration<'a>,
        parts: impl Iterator<Item = (Value<'a>, Option<bool>)>,
    ) {
        let mut targets = Vec::new();
        for (part, has_ownership) in parts.filter(|_| self.is_ossa) {
            match (self.triviality(part.ty()), has_ownership) {
                (Triviality::Nontrivial, _) | (Triviality::Unknown, Some(true)) => targets.push(part),
                (_, None) => self.give(this, part, Ownership::Unknown),
                _ => {}
            }
        }
        self.forward(op, this, [op.operand(0)], targets.into_iter());
    }
}
