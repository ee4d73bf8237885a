//! The summary that link-time optimization keeps of a module.

use isogloss_ir::attributes::Array;
use isogloss_ir::{Attribute, Verdict, ensure, op};

use crate::spelling::is_summary_entry;

/// The summary for link-time optimization that ends a file of `clang -flto`.
///
/// It describes the module as it was read, and a linker would trust it over the code. So it is only written while the
/// rest of the module is unchanged.
#[op("llvm.summary", syntax = "$entries `for` $fingerprint attr-dict", verify = verify_summary)]
pub struct Summary {
    /// Each entry as its text, such as `"^1 = flags: 8"`.
    entries: Property<Array>,
    /// A hash of the LLVM IR that the rest of the module gave when it was read.
    fingerprint: Property<i64>,
}

fn verify_summary(summary: Summary<'_>) -> Verdict {
    let is_entry = |entry: &Attribute| entry.as_text().and_then(|text| text.as_str()).is_some_and(is_summary_entry);
    for entry in summary.entries().iter() {
        ensure!(summary, is_entry(entry), "has {entry}, which is not the text of one entry");
    }
    Ok(())
}
