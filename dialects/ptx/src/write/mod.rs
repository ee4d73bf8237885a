//! The writer of PTX text.

mod body;
mod module;
mod names;
mod registers;
mod wgmma;

use isogloss_ir::{Diagnostics, Op, bail};

use crate::ops::Module;

/// Writes verified IR as PTX. `root` is a `ptx.module`, or holds just one.
///
/// Values become registers again. Blocks keep their order, and an edge gets copies only if it needs them. It is an error
/// if there is anything that PTX cannot say, such as an op of another dialect.
///
/// ```
/// use isogloss_ir::{Context, Ir};
///
/// let text = r#"
///     ptx.module <"8.0", sm_80> {
///       ptx.func @twice <(reg b32 "x") -> (reg b32 "y")> {
///       ^entry(%x: i32):
///         %sum = ptx.add<s32>(%x, %x) : (i32, i32) -> i32
///         ptx.ret %sum : i32
///       }
///     }"#;
/// let ir = Ir::parse(&Context::new().with::<isogloss_ptx::PtxDialect>()?, text)?;
/// assert!(isogloss_ptx::write(ir.root())?.contains("add.s32 y, x, x;"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn write(root: Op<'_>) -> Result<String, Diagnostics> {
    if let Some(module) = root.cast::<Module>() {
        return module::write(module);
    }
    let mut inside = root.children();
    match (inside.next(), inside.next()) {
        (None, _) => bail!(root, "holds no 'ptx.module' to write as PTX"),
        (Some(first), second) => match (first.cast::<Module>(), second) {
            (Some(module), None) => module::write(module),
            (Some(_), Some(second)) => bail!(second, "stands beside a 'ptx.module', and a file of PTX is just one"),
            (None, _) => bail!(first, "cannot be written as PTX, as it is not in a 'ptx.module'"),
        },
    }
}

/// Appends a formatted line to a `String`.
macro_rules! emit {
    ($out:expr, $($format:tt)*) => {{
        use std::fmt::Write;
        _ = writeln!($out, $($format)*);
    }};
}
use emit;
