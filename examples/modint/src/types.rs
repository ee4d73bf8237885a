//! The type of the `modint` dialect.

use isogloss::Invalid;
use isogloss::prelude::*;

/// An integer from 0 up to, but not including, the modulus: `!modint.int<7>`.
#[type_def("modint.int", verify = verify_modulus)]
pub struct ModInt {
    modulus: u32,
}

fn verify_modulus(ty: &ModInt) -> Result<(), Invalid> {
    Invalid::unless(ty.modulus() >= 2, || format!("the modulus must be at least 2, not {}", ty.modulus()))
}

/// The modulus of a value that its op declares to be a `ModInt`.
pub(crate) fn modulus_of(value: Value<'_>) -> i64 {
    let ty = value.ty();
    ty.get::<ModInt>().expect("the op has been verified").modulus().into()
}
