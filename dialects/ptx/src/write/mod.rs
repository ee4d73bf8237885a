//! The writer of PTX text.
//!
//! [`module`] writes the items of a module in order, and puts the declarations that each needs before it. For each
//! function, [`registers`] takes the values out of SSA form, [`wgmma`] keeps the resulting copies away from
//! asynchronous instructions, and [`body`] writes the statements.
//!
//! The text goes to the output item by item. A function's registers are declared at its top but counted as its
//! statements are written, so the text of one function is held in memory, and no more.

mod body;
mod directives;
mod module;
mod names;
mod registers;
mod wgmma;

use std::io;

use isogloss_ir::{Diagnostics, Op, WriteError, bail};

use crate::ops::Module;

/// Writes verified IR as PTX. `root` is a `ptx.module`, or holds just one.
///
/// Values become registers again. Blocks keep their order, and an edge gets copies only if it needs them. It is an
/// error if there is anything that PTX cannot express, such as an op of another dialect. To write to a file without
/// holding the whole text in memory, use [`FORMAT`](crate::FORMAT) and its [`write_to`](isogloss_ir::Format::write_to).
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
    let bytes = crate::FORMAT.write(root)?;
    Ok(String::from_utf8(bytes).expect("the writer writes only strings"))
}

/// The writer of [`FORMAT`](crate::FORMAT). After an error, `out` may hold the items before the one that failed.
pub(crate) fn write_to(root: Op<'_>, out: &mut (dyn io::Write + Send)) -> Result<(), WriteError> {
    module::write(only_module(root)?, out)
}

/// `root` if it is a `ptx.module`, or else the one that is its only child.
fn only_module(root: Op<'_>) -> Result<Module<'_>, Diagnostics> {
    if let Some(module) = root.cast::<Module>() {
        return Ok(module);
    }
    let mut children = root.children();
    let Some(first) = children.next() else { bail!(root, "holds no 'ptx.module' to write as PTX") };
    let Some(module) = first.cast::<Module>() else {
        bail!(first, "cannot be written as PTX, as it is not in a 'ptx.module'")
    };
    if let Some(second) = children.next() {
        bail!(second, "stands beside a 'ptx.module', and a file of PTX is just one");
    }
    Ok(module)
}

/// Appends a formatted line to a `String`.
macro_rules! emit {
    ($out:expr, $($format:tt)*) => {{
        use std::fmt::Write;
        _ = writeln!($out, $($format)*);
    }};
}
use emit;
