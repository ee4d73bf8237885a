//! The types of the `mach` dialect.

use isogloss::{Invalid, Value, type_def};

/// A general register of 8, 16, 32 or 64 bits: `!mach.reg<64>`.
#[type_def("mach.reg", verify = verify_reg)]
pub struct Reg {
    bits: u32,
}

fn verify_reg(reg: &Reg) -> Result<(), Invalid> {
    let bits = reg.bits();
    Invalid::unless(matches!(bits, 8 | 16 | 32 | 64), || format!("a register has 8, 16, 32 or 64 bits, not {bits}"))
}

/// The size of a value that its op declares to be a register.
pub(crate) fn bytes_of(register: Value<'_>) -> i64 {
    register.ty().get().map_or(0, |reg: &Reg| i64::from(reg.bits() / 8))
}
