//! Instances of classes.

use isogloss_ir::constraints::{AnyType, I1};
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::{Op, Text, Type, Values, Verdict, counted, ensure};

use super::aggregates::verify_field;
use super::check::{expect_defined_by, expect_kind, expect_reference, takes_reference};
use super::spec::instructions;
use crate::Typing;
use crate::attributes::DeclarationKind;
use crate::types::{self, Address, Function, Integer, Metatype, MetatypeRepresentation, MetatypeType, Object};

instructions! {
    /// Makes an instance of a class, whose fields are not initialized.
    AllocRef("sil.alloc_ref", "&tails% $", Written, verify_symbols = verify_alloc_ref) {
        /// How many elements of each of the `tail_types` follow the fields.
        tail_counts: Vec<Operand<Integer>>,
        result: Output<Object>,
        tail_types: Option<Property<Vec<Type>>>,
        objc: Flag,
        /// Whether it is on the stack, until a `dealloc_stack_ref`.
        stack: Flag,
        /// Whether it has no header.
        bare: Flag,
    }
    /// Makes an instance of the class that a metatype value stands for.
    AllocRefDynamic("sil.alloc_ref_dynamic", "&tails% % , $", Written, verify_symbols = verify_alloc_ref_dynamic) {
        tail_counts: Vec<Operand<Integer>>,
        metatype: Operand<Metatype>,
        result: Output<Object>,
        tail_types: Option<Property<Vec<Type>>>,
        objc: Flag,
        stack: Flag,
    }
    /// Frees an instance whose fields are destroyed.
    DeallocRef("sil.dealloc_ref", "%", Nothing, verify_symbols = takes_class) { object: Operand<Object> }
    /// Frees an instance of which the fields of the classes below `metatype` are initialized.
    DeallocPartialRef("sil.dealloc_partial_ref", "% , %", Nothing, verify_symbols = takes_class) {
        object: Operand<Object>,
        metatype: Operand<Metatype>,
    }
    /// Frees the room of an instance on the stack.
    DeallocStackRef("sil.dealloc_stack_ref", "%", Nothing, verify = verify_dealloc_stack_ref) {
        object: Operand<Object>,
    }
    /// The same instance, whose destruction starts.
    BeginDeallocRef(
        "sil.begin_dealloc_ref", "% of %", Same(0), same_type(object, result), verify_symbols = takes_reference
    ) {
        object: Operand<Object>,
        allocation: Operand<Object>,
        result: Output<Object>,
    }
    /// The same instance, whose constant fields are now initialized.
    EndInitLetRef("sil.end_init_let_ref", "%", Same(0), same_type(object, result), verify_symbols = takes_reference) {
        object: Operand<Object>,
        result: Output<Object>,
    }
    /// The address of a field that the class of `object` itself declares.
    RefElementAddr("sil.ref_element_addr", "% , #field", AddressOfPart, verify_symbols = verify_ref_element_addr) {
        object: Operand<Object>,
        field: Property<Text>,
        result: Output<Address>,
        immutable: Flag,
    }
    /// The address of the first tail element.
    RefTailAddr("sil.ref_tail_addr", "% , $", AddressOfWritten, verify_symbols = takes_class) {
        object: Operand<Object>,
        result: Output<Address>,
        immutable: Flag,
    }
    /// A method from the vtable of an instance or metatype value.
    ClassMethod("sil.class_method", "% , ##method , $", Written, verify_symbols = verify_receiver) {
        receiver: Operand<Object>,
        method: Property<Text>,
        result: Output<Function>,
        /// Swift's text for the method's type in source.
        formal_type: Option<Property<Text>>,
    }
    /// A method from the vtable of the superclass.
    SuperMethod("sil.super_method", "% , ##method , $", Written, verify_symbols = verify_receiver) {
        receiver: Operand<Object>,
        method: Property<Text>,
        result: Output<Function>,
        formal_type: Option<Property<Text>>,
    }
    /// The metatype value for the class that a value has at run time.
    ValueMetatype("sil.value_metatype", "$ , %", Written) { value: Operand<AnyType>, result: Output<Metatype> }
    /// Whether the reference at an address is the only one to its object.
    IsUnique("sil.is_unique", "%", Fixed(Type::i1)) {
        address: Operand<Address>,
        #[infer(Type::i1())]
        result: Output<I1>,
    }
    /// Whether a buffer is unique, and the buffer, which may then be changed.
    BeginCowMutation(
        "sil.begin_cow_mutation", "%", Uniqueness, same_type(buffer, result), verify_symbols = takes_reference
    ) {
        buffer: Operand<Object>,
        #[infer(Type::i1())]
        is_unique: Output<I1>,
        result: Output<Object>,
    }
    /// The same buffer, which may no longer be changed.
    EndCowMutation("sil.end_cow_mutation", "%", Same(0), same_type(buffer, result), verify_symbols = takes_reference) {
        buffer: Operand<Object>,
        result: Output<Object>,
    }
    /// The buffers in the value at an address may no longer be changed.
    EndCowMutationAddr("sil.end_cow_mutation_addr", "%", Nothing) { address: Operand<Address> }
}

/// Checks the tail elements of an allocation, which are arrays that follow the fields of the object.
fn verify_tails(op: Op<'_>, counts: Values<'_>, types: Option<Vec<Type>>, is_objc: bool) -> Verdict {
    let wanted = types.map_or(0, |types| types.len());
    ensure!(op, counts.len() == wanted, "has {}, but {}", counted(wanted, "tail type"), counted(counts.len(), "count"));
    ensure!(op, !is_objc || wanted == 0, "cannot give an Objective-C object tail elements");
    Ok(())
}

fn verify_alloc_ref<'a>(op: AllocRef<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let (ty, typing) = (op.result().ty(), Typing::at(*op, tables));
    if op.objc() {
        expect_reference(*op, "its result", ty, &typing)?;
    } else {
        expect_kind(*op, "its result", ty, "a class", typing.is_kind(ty, DeclarationKind::Class))?;
    }
    verify_tails(*op, op.tail_counts(), op.tail_types(), op.objc())
}

fn verify_alloc_ref_dynamic<'a>(op: AllocRefDynamic<'a>, tables: &SymbolTables<'a>) -> Verdict {
    expect_reference(*op, "its result", op.result().ty(), &Typing::at(*op, tables))?;
    let (ty, is_objc) = (op.metatype().ty(), op.objc());
    let wanted = if is_objc { MetatypeRepresentation::ObjcMetatype } else { MetatypeRepresentation::Thick };
    let fits = ty.get().map(|it: &MetatypeType| it.representation() == Some(&wanted));
    expect_kind(*op, "its operand", ty, if is_objc { "an Objective-C metatype" } else { "a thick metatype" }, fits)?;
    verify_tails(*op, op.tail_counts(), op.tail_types(), is_objc)
}

fn takes_class<'a>(op: Op<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let ty = op.operand(0).ty();
    expect_kind(op, "its operand", ty, "a class", Typing::at(op, tables).is_kind(ty, DeclarationKind::Class))
}

fn verify_dealloc_stack_ref(op: DeallocStackRef<'_>) -> Verdict {
    expect_defined_by(*op, "an allocation that is marked `stack`", |producer| producer.attribute("stack").is_some())
}

fn verify_ref_element_addr<'a>(op: RefElementAddr<'a>, tables: &SymbolTables<'a>) -> Verdict {
    verify_field(*op, DeclarationKind::Class, op.field(), tables)
}

fn verify_receiver<'a>(op: Op<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let ty = op.operand(0).ty();
    let instance = types::strip_wrappers(ty).get().map_or(ty, MetatypeType::instance);
    expect_kind(op, "its operand", ty, "an instance or a class", Typing::at(op, tables).is_instance(instance))
}
