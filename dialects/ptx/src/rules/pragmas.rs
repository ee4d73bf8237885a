//! The rules for the strings of a `.pragma`.

use isogloss_ir::attributes::Array;
use isogloss_ir::{Op, Verdict, bail, ensure};

use super::{check_at, check_need, is_since};
use crate::ops::target_of;
use crate::spelling::check_string;

pub(crate) fn check_pragmas(op: Op<'_>, strings: &Array) -> Verdict {
    ensure!(op, !strings.is_empty(), "has a pragma without a string");
    for string in strings.iter() {
        let Some(text) = string.as_text() else { bail!(op, "has the pragma {string}, which is no string") };
        check_at(op, check_string(text))?;
        check_pragma_need(op, text.as_str().unwrap_or(""))?;
    }
    Ok(())
}

fn check_pragma_need(op: Op<'_>, text: &str) -> Verdict {
    let name = text.split(' ').next().unwrap_or_default();
    let target = target_of(op);
    let need = match name {
        "used_bytes_mask" => "8.3",
        "enable_smem_spilling" => "8.7",
        // An assembler from before PTX 9.0 does not know this pragma, and ignores it.
        "mma_throughput" if is_since(target, 9, 0) => "9.3",
        _ => return Ok(()),
    };
    check_need(op, target, &format!("the pragma `{name}`"), need)
}
