//! IR as text in `format!` and its kin.

use std::fmt;

use super::PrintOptions;
use crate::ir::{Ir, Op};

impl fmt::Display for Ir {
    /// The text of the whole file, with default options.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&PrintOptions::new().to_string(self.root()))
    }
}

impl fmt::Debug for Ir {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Display for Op<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(PrintOptions::new().local_scope(true).to_string(*self).trim_end())
    }
}
