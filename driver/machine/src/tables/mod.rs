//! The tables that describe code to an unwinder and to a debugger.

mod dwarf;
mod exceptions;
mod frames;
mod lines;
mod writer;

pub(crate) use dwarf::{Described, add_debug_sections};
pub(crate) use exceptions::{Clause, ExceptionInfo, Pad};
pub(crate) use frames::{FRAME_SECTION, Frame, FrameLayout, FrameRule, Handlers, frame_section};
pub(crate) use lines::Lines;
