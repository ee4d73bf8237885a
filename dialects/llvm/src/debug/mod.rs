//! Making debug information, and keeping it right in a pass.
//!
//! | To | Use |
//! |---|---|
//! | Turn locations into line tables | [`add_debug_info`], or the pass [`AddDebugInfo`] |
//! | Name a variable in a front end | [`Variable`](crate::attributes::debug::Variable) |
//! | Move a variable out of its stack slot | [`VariableRecord`] |
//! | Inline a function | [`note_inlining`] |
//! | Find the line that an op comes from | [`SourceMap`] |
//!
//! The attributes themselves are in [`attributes::debug`](crate::attributes::debug).

mod from_locations;
mod inlining;
mod records;
mod source_map;
mod variables;

pub use from_locations::{AddDebugInfo, add_debug_info};
pub use inlining::note_inlining;
pub use records::{RecordKind, VariableRecord, is_debug_op};
pub use source_map::{Frame, SourceMap};

use isogloss_ir::define::Attr;
use isogloss_ir::{Attribute, Location, LocationKind, Op};

use crate::attributes::debug::Subprogram;

/// The subprogram that the location of `function` is fused with.
pub fn subprogram_of(function: Op<'_>) -> Option<Attr<Subprogram>> {
    find_fused(function.location(), Attr::cast)
}

/// The first metadata of a fused location in `location` that `cast` accepts. A callee comes before its caller.
fn find_fused<T>(location: &Location, cast: impl Fn(&Attribute) -> Option<T>) -> Option<T> {
    let (mut next, mut pending) = (Some(location), Vec::new());
    while let Some(location) = next {
        match location.kind() {
            LocationKind::Fused { metadata } => match metadata.and_then(&cast) {
                Some(found) => return Some(found),
                None => pending.extend(location.fused_parts().rev()),
            },
            LocationKind::Named { child, .. } => pending.push(child),
            LocationKind::CallSite { callee, caller } => pending.extend([caller, callee]),
            _ => {}
        }
        next = pending.pop();
    }
    None
}
