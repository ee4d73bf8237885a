//! What a reader of any format returns.

use super::Ir;
use crate::diagnostics::Diagnostics;

/// IR that was read but not yet verified, and the warnings about its text.
#[derive(Debug)]
pub struct Reading {
    ir: Ir,
    warnings: Diagnostics,
}

impl Reading {
    /// `ir`, with the warnings from reading it.
    pub fn new(ir: Ir, warnings: Diagnostics) -> Self {
        Self { ir, warnings }
    }

    /// What the reader had to say.
    pub fn warnings(&self) -> &Diagnostics {
        &self.warnings
    }

    /// The IR, without the warnings.
    pub fn into_ir(self) -> Ir {
        self.ir
    }

    /// The IR and the warnings.
    pub fn into_parts(self) -> (Ir, Diagnostics) {
        (self.ir, self.warnings)
    }
}
