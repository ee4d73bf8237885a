//! Arrays of a fixed size, and integers as generic arguments.

use isogloss_ir::Type;

use super::memory::address_of;
use super::spec::instructions;
use crate::types::{self, Address, Integer, NamedType, Object, strip_wrappers};

instructions! {
    /// In the initializer of a global: a `Builtin.FixedArray`, from its elements.
    Vector("sil.vector", "( %, )", WrittenOrUnknown) { elements: Vec<Operand<Object>>, result: Output<Object> }
    /// The address of the first element of a `Builtin.FixedArray` in memory.
    VectorBaseAddr("sil.vector_base_addr", "%", Guessed(first_element)) {
        address: Operand<Address>,
        result: Output<Address>,
    }
    /// Makes uninitialized memory for some elements on the stack, and gives the address of the first.
    AllocVector("sil.alloc_vector", "$ , %", AddressOfWritten) { count: Operand<Integer>, result: Output<Address> }
    /// The integer that a generic parameter stands for.
    TypeValue("sil.type_value", "$ for ~parameter", Written) { parameter: Property<Type>, result: Output<Object> }
}

/// The last generic argument of `ty`, if that is the generic builtin type `name`, and otherwise an unknown type.
pub(super) fn element_of(name: &str, ty: Type) -> Type {
    let builtin =
        strip_wrappers(ty).get().filter(|it: &&NamedType| it.name().as_str().strip_prefix("Builtin.") == Some(name));
    builtin.and_then(|it| it.arguments().next_back().copied()).unwrap_or_else(types::unknown)
}

fn first_element(array: Type) -> Option<Type> {
    address_of(element_of("FixedArray", types::object(array)))
}
