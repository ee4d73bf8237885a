//! Borrows that come through block arguments, and borrows as values of the type `Builtin.Borrow`.

use isogloss_ir::constraints::AnyType;
use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{Type, Verdict, ensure};

use super::arrays::element_of;
use super::memory::address_of;
use super::spec::instructions;
use crate::types::{self, Address, NamedType, Object, make};

instructions! {
    /// A guaranteed argument of its block, with the values that must be alive while it is. All other ops use the result
    /// in the place of the argument, also to end its borrow.
    Borrowed("sil.borrowed", "% from ( %, )", Same(0), same_type(argument, result), verify = verify_borrowed) {
        argument: Operand<Object>,
        enclosing: Vec<Operand<AnyType>>,
        result: Output<Object>,
    }
    /// A `Builtin.Borrow` of a value.
    MakeBorrow("sil.make_borrow", "%", Guessed(borrow_of)) { value: Operand<Object>, result: Output<Object> }
    /// A `Builtin.Borrow` of a value in memory.
    MakeAddrBorrow("sil.make_addr_borrow", "%", Guessed(borrow_of)) {
        address: Operand<Address>,
        result: Output<Object>,
    }
    /// Initializes a `Builtin.Borrow` in memory with a value in memory.
    InitBorrowAddr("sil.init_borrow_addr", "% with %", Nothing) { borrow: Operand<Address>, address: Operand<Address> }
    /// The value that a `Builtin.Borrow` refers to.
    DereferenceBorrow("sil.dereference_borrow", "%", Guessed(referent)) {
        borrow: Operand<Object>,
        result: Output<Object>,
    }
    /// The address that a `Builtin.Borrow` refers to.
    DereferenceAddrBorrow("sil.dereference_addr_borrow", "%", Guessed(|ty| address_of(referent(ty)?))) {
        borrow: Operand<Object>,
        result: Output<Address>,
    }
    /// The address that a `Builtin.Borrow` in memory refers to.
    DereferenceBorrowAddr("sil.dereference_borrow_addr", "%", Guessed(|ty| address_of(referent(ty)?))) {
        borrow: Operand<Address>,
        result: Output<Address>,
    }
}

fn borrow_of(ty: Type) -> Option<Type> {
    make(NamedType::new("Builtin.Borrow".into(), vec![types::object(ty)])).ok()
}

fn referent(borrow: Type) -> Option<Type> {
    Some(element_of("Borrow", types::object(borrow)))
}

fn verify_borrowed(op: Borrowed<'_>) -> Verdict {
    let argument = op.argument();
    let block = argument.block().filter(|block| argument.defining_op().is_none() && !block.is_entry());
    let is_passed = block.is_some_and(|it| it.incoming().next().is_none_or(|edge| edge.op().is::<BranchOp>()));
    ensure!(op, is_passed, "needs its first operand to be a block argument that branches pass");
    Ok(())
}
