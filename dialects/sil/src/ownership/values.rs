//! The rules for instructions that make, forward, borrow and consume values.
//!
//! An instruction *forwards* ownership if its results take over that of its operands, as an aggregate or a cast does.
//! It consumes owned operands and gives owned results, or it reads guaranteed operands and gives guaranteed results.

use isogloss_ir::define::Enumeration;
use isogloss_ir::{Op, Value};
use isogloss_lifetime::{Access, Declaration, Ownership};
use rustc_hash::FxHashMap;

use super::arguments::{from_attribute, ownership_marks};
use super::memory::declare_stack_allocation;
use super::{FunctionRules, RuleTable, is_address};
use crate::Triviality;
use crate::attributes::{self, FORWARDING};
use crate::ops::{
    BeginBorrow, Builtin, DestroyValue, ExtendLifetime, LoadBorrow, StoreBorrow, StructExtract, TupleExtract,
};
use crate::types::MoveOnlyType;

pub(super) fn add_rules(table: &mut RuleTable) {
    // These only say something about their operand, which may be dead.
    table.add(op_names![Argument, EndFormalScope], |_, op, effects| {
        effects.ignore(op.operand(0));
    });
    table.add(op_names![Unreachable], |_, _, effects| {
        effects.halt();
    });
    table.add(op_names![Builtin], |function, op, effects| function.declare_builtin(op, effects));
    add_producing_rules(table);
    add_consuming_rules(table);
    add_borrowing_rules(table);
    add_forwarding_rules(table);
}

/// Instructions whose result has an ownership that does not depend on their operands.
fn add_producing_rules(table: &mut RuleTable) {
    let give_owned = op_names![
        AllocBox,
        AllocExistentialBox,
        CopyValue,
        ExplicitCopyValue,
        LoadUnowned,
        LoadWeak,
        StrongCopyUnmanagedValue,
        StrongCopyUnownedValue,
    ];
    table.add(give_owned, |function, op, effects| function.define_owned(effects, op.result(0)));
    table.add(op_names![AllocRef, AllocRefDynamic], |function, op, effects| {
        function.define_owned(effects, op.result(0));
        if op.attribute("stack").is_some() {
            declare_stack_allocation(op.result(0), effects);
        }
    });
    table.add(op_names![ConvertEscapeToNoescape], |function, op, effects| {
        function.define_by_type(effects, op.result(0), Ownership::Owned);
    });
    table.add(op_names![Keypath], |function, op, effects| {
        function.may_consume(effects, op.operands());
        function.define_owned(effects, op.result(0));
    });
    table.add(op_names![AwaitAsyncContinuation], |function, op, effects| {
        for value in op.successors().flat_map(|block| block.arguments()) {
            function.define_by_type(effects, value, Ownership::Owned);
        }
    });
    // Their types are not trivial, but there is no object to keep alive, so the result has no ownership.
    table.add(op_names![GlobalValue, ThinToThickFunction, Undef, ValueToBridgeObject], |_, _, _| {});
    let give_unowned = op_names![RawPointerToRef, RefToUnowned, UncheckedBitwiseCast, UnmanagedToRef, UnownedToRef];
    table.add(give_unowned, |function, op, effects| {
        function.define_by_type(effects, op.result(0), Ownership::Unowned);
    });
    table.add(op_names![UncheckedOwnership], |function, op, effects| {
        effects.ignore(op.operand(0));
        function.define_by_type(effects, op.result(0), Ownership::Unknown);
    });
    table.add(op_names![UncheckedOwnershipConversion], |function, op, effects| {
        let ownership = match ownership_attribute(op, "to") {
            // A value that is made guaranteed in this way may or may not be ended as a borrow.
            None | Some(Ownership::Guaranteed) => Ownership::Unknown,
            Some(other) => other,
        };
        function.define_by_type(effects, op.result(0), ownership);
    });
}

/// Instructions that end the lifetime of an operand.
fn add_consuming_rules(table: &mut RuleTable) {
    let consume_first = op_names![
        Assign,
        AssignByWrapper,
        DeallocBox,
        DeallocExistentialBox,
        DeallocPartialRef,
        DeallocRef,
        DestroyNotEscapedClosure,
        DestroyValue,
        EndLifetime,
    ];
    table.add(consume_first, |_, op, effects| {
        effects.consume(op.operand(0));
    });
    table.add(op_names![AssignOrInit], |_, op, effects| {
        let assigned_value = op.operand(1);
        effects.consume(assigned_value);
    });
    table.add(op_names![TupleAddrConstructor], |_, op, effects| {
        for operand in op.operands() {
            effects.consume(operand);
        }
    });
    table.add(op_names![MoveValue], |function, op, effects| {
        if function.may_move_trivial_value(op) {
            function.forward_all(op, effects);
        } else {
            effects.consume(op.operand(0));
            function.define_owned(effects, op.result(0));
        }
    });
    table.add(op_names![Thunk], |function, op, effects| {
        effects.consume(op.operand(0));
        function.define_by_type(effects, op.result(0), Ownership::Owned);
    });
    table.add(op_names![BeginCowMutation, EndCowMutation], |function, op, effects| {
        effects.consume(op.operand(0));
        if let Some(buffer) = op.results().next_back() {
            function.define_owned(effects, buffer);
        }
    });
}

/// Instructions that start or end a borrow, or give something that is valid only during one.
fn add_borrowing_rules(table: &mut RuleTable) {
    table.add(op_names![BeginBorrow], |_, op, effects| {
        effects.borrow(op.result(0), op.operand(0));
    });
    table.add(op_names![Borrowed], |_, op, effects| {
        effects.rename(op.result(0), op.operand(0));
        for enclosing in op.operands().skip(1) {
            effects.hold(enclosing).depend(op.result(0), enclosing);
        }
    });
    table.add(op_names![EndBorrow], |_, op, effects| {
        let borrow = op.operand(0);
        if borrow.defined_by::<StoreBorrow>().is_some() {
            // The borrow is an address, and the memory there loses the value that was lent to it.
            effects.close(borrow).access(borrow, Access::Take);
        } else {
            effects.end_borrow(borrow);
        }
    });
    table.add(op_names![OpenExistentialBox, RefElementAddr, RefTailAddr], |_, op, effects| {
        effects.project(op.result(0), op.operand(0));
    });
    table.add(op_names![ProjectBox], |_, op, effects| {
        // Swift also projects owned boxes, and then nothing ties the address to the lifetime of the box.
        let gives_guaranteed = |op: Op<'_>| {
            op.is::<BeginBorrow>() || op.is::<LoadBorrow>() || op.is::<StructExtract>() || op.is::<TupleExtract>()
        };
        if op.operand(0).defining_op().is_some_and(gives_guaranteed) {
            effects.depend(op.result(0), op.operand(0));
        }
    });
    table.add(op_names![TuplePackElementAddr], |_, op, effects| {
        let tuple_address = op.operand(1);
        effects.depend(op.result(0), tuple_address);
    });
    let extract_part = op_names![
        DifferentiableFunctionExtract,
        FunctionExtractIsolation,
        ImplicitActorToOpaqueIsolationCast,
        LinearFunctionExtract,
        StructExtract,
        TupleExtract,
    ];
    table.add(extract_part, |function, op, effects| {
        // An owned aggregate cannot be forwarded to one of its parts, since the others would leak.
        effects.require_borrowed(op.operand(0));
        let part = op.result(0);
        let ownership = function.ownership_for_type(part.ty(), Ownership::Guaranteed);
        if ownership == Ownership::Guaranteed {
            function.forward_first(op, effects);
        } else {
            effects.define(part, ownership);
        }
    });
}

/// Instructions whose results take over the ownership of their operands.
fn add_forwarding_rules(table: &mut RuleTable) {
    table.add(op_names![Struct], |function, op, effects| {
        if function.is_noncopyable_of_trivial_fields(op) {
            function.define_owned(effects, op.result(0));
        } else {
            function.forward_all(op, effects);
        }
    });
    table.add(op_names![DifferentiableFunction, Enum, LinearFunction, Tuple], |function, op, effects| {
        function.forward_all(op, effects);
    });
    table.add(op_names![CopyableToMoveOnlyWrapper], |function, op, effects| {
        if ownership_attribute(op, "ownership") == Some(Ownership::Owned) {
            effects.consume(op.operand(0));
            function.define_owned(effects, op.result(0));
        } else {
            function.forward_all(op, effects);
        }
    });
    table.add(op_names![BeginDeallocRef], |function, op, effects| {
        let allocation = op.operand(1);
        effects.ignore(allocation);
        function.forward_first(op, effects);
    });
    table.add(op_names![MarkDependence], |function, op, effects| {
        function.forward_first(op, effects);
        let (value, base) = (op.operand(0), op.operand(1));
        if op.attribute("nonescaping").is_some() && !is_address(value) {
            effects.depend(op.result(0), base);
        }
    });
    let forward_first = op_names![
        BridgeObjectToRef,
        ConvertFunction,
        CopyableToMoveOnlyWrapperAddr,
        DropDeinit,
        EndInitLetRef,
        IndexAddr,
        InitExistentialRef,
        MarkUninitialized,
        MarkUnresolvedNonCopyableValue,
        MarkUnresolvedReferenceBinding,
        MoveOnlyWrapperToCopyableAddr,
        MoveOnlyWrapperToCopyableBox,
        OpenExistentialRef,
        RefToBridgeObject,
        TailAddr,
        UncheckedAddrCast,
        UncheckedRefCast,
        Upcast,
        VectorBaseAddr,
    ];
    table.add(forward_first, |function, op, effects| function.forward_first(op, effects));
    // A result of these may be trivial although the operand is not.
    let unpack = op_names![
        DestructureStruct,
        DestructureTuple,
        MoveOnlyWrapperToCopyable,
        UncheckedEnumData,
        UncheckedValueCast,
        UnconditionalCheckedCast,
    ];
    table.add(unpack, |function, op, effects| {
        function.forward_to_parts(op, effects, op.results().map(|value| Part { value, mark: None }));
    });
    table.add(op_names![CheckedCastBr, SwitchEnum], |function, op, effects| {
        function.forward_to_parts(op, effects, successor_arguments(op));
    });
}

/// The ownership that the attribute or property `name` of `op` states.
fn ownership_attribute(op: Op<'_>, name: &str) -> Option<Ownership> {
    op.attribute(name).and_then(attributes::Ownership::from_attribute).map(from_attribute)
}

/// A value that an instruction unpacks from its operand.
struct Part<'a> {
    value: Value<'a>,
    /// What a `sil.argument` says of it.
    mark: Option<attributes::Ownership>,
}

/// The arguments of all successors of `terminator`.
fn successor_arguments(terminator: Op<'_>) -> impl Iterator<Item = Part<'_>> {
    terminator.successors().flat_map(|block| {
        let marks: FxHashMap<_, _> = ownership_marks(block).map(|mark| (mark.value(), mark.ownership())).collect();
        block.arguments().map(move |value| Part { value, mark: marks.get(&value).copied() })
    })
}

impl<'a> FunctionRules<'a> {
    /// There is no table of builtins, so a builtin may do anything to its operands. Only those that allocate and free
    /// on the stack are known.
    fn declare_builtin(&self, op: Op<'a>, effects: &mut Declaration<'a>) {
        self.may_consume(effects, op.operands());
        self.define_by_type(effects, op.result(0), Ownership::Unknown);
        match op.cast::<Builtin>().and_then(|builtin| builtin.operation().as_str()) {
            Some("stackAlloc" | "unprotectedStackAlloc") => {
                effects.push(op.result(0));
            }
            Some("stackDealloc") => {
                for pointer in op.operands() {
                    effects.pop(pointer);
                }
            }
            _ => {}
        }
    }

    /// Whether the `move_value` `op` may just mark a variable of a trivial type, as it can since Swift 6.1.
    fn may_move_trivial_value(&self, op: Op<'a>) -> bool {
        let result = op.result(0);
        match self.triviality(result.ty()) {
            Triviality::Trivial => true,
            Triviality::Nontrivial => false,
            // The type does not tell, so go by how Swift treats the value. It never destroys a trivial variable, and
            // ends the scope of one with an `extend_lifetime`, unless the scope never ends.
            Triviality::Unknown => {
                let looks_trivial = op.attribute("lexical").is_none() || result.users().any(Op::is::<ExtendLifetime>);
                op.attribute("var_decl").is_some() && looks_trivial && !result.users().any(Op::is::<DestroyValue>)
            }
        }
    }

    /// Whether the `struct` instruction `op` makes a noncopyable value from trivial fields. That is owned, although its
    /// operands have no ownership to forward.
    fn is_noncopyable_of_trivial_fields(&self, op: Op<'a>) -> bool {
        let ty = op.result(0).ty();
        let is_noncopyable =
            ty.is::<MoveOnlyType>() || self.typing.declaration(ty).is_some_and(|it| it.is_noncopyable());
        is_noncopyable && op.operand_types().all(|field| self.triviality(field) == Triviality::Trivial)
    }

    /// Forwards the ownership of all operands of `op` to its results.
    fn forward_all(&self, op: Op<'a>, effects: &mut Declaration<'a>) {
        self.forward(op, effects, op.operands(), op.results());
    }

    /// Forwards the ownership of the first operand of `op` to its results.
    fn forward_first(&self, op: Op<'a>, effects: &mut Declaration<'a>) {
        self.forward(op, effects, [op.operand(0)], op.results());
    }

    /// Forwards the ownership of the first operand of `op` to those of `parts` that are not trivial.
    fn forward_to_parts(&self, op: Op<'a>, effects: &mut Declaration<'a>, parts: impl Iterator<Item = Part<'a>>) {
        let mut targets = Vec::new();
        if self.is_ossa {
            for Part { value, mark } in parts {
                match (self.triviality(value.ty()), mark) {
                    (Triviality::Nontrivial, _) => targets.push(value),
                    (_, None) => self.define_by_type(effects, value, Ownership::Unknown),
                    (Triviality::Trivial, Some(_)) | (Triviality::Unknown, Some(attributes::Ownership::None)) => {}
                    // The type does not tell whether the part has ownership, but its mark does.
                    (Triviality::Unknown, Some(_)) => targets.push(value),
                }
            }
        }
        self.forward(op, effects, [op.operand(0)], targets);
    }

    fn forward(
        &self,
        op: Op<'a>,
        effects: &mut Declaration<'a>,
        sources: impl IntoIterator<Item = Value<'a>>,
        targets: impl IntoIterator<Item = Value<'a>>,
    ) {
        // Swift spells out the forwarded ownership only where it is not that of the operands.
        match ownership_attribute(op, FORWARDING) {
            None => {
                effects.forward(sources, targets);
            }
            Some(Ownership::Owned) => {
                for source in sources {
                    effects.consume(source);
                }
                for target in targets {
                    self.define_by_type(effects, target, Ownership::Owned);
                }
            }
            Some(_) => {
                self.may_consume(effects, sources);
                for target in targets {
                    self.define_by_type(effects, target, Ownership::Unknown);
                }
            }
        }
    }
}
