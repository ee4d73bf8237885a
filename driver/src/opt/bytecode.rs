//! The flags for MLIR's bytecode, whose reader and writer have options that a [`Format`] cannot take.

use std::io::Write;

use isogloss_bytecode::{FORMAT, LATEST_VERSION, ReadOptions, WriteOptions};
use isogloss_ir::{Context, Diagnostics, Format, Op, Reading, Source, WriteError};

#[derive(clap::Args)]
pub(super) struct BytecodeFlags {
    /// Write MLIR bytecode; the same as --emit=bytecode
    #[arg(long, conflicts_with_all = ["emit", "run"])]
    emit_bytecode: bool,

    /// The version of the bytecode to write; by default the latest
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=LATEST_VERSION))]
    emit_bytecode_version: Option<u64>,
}

fn is_bytecode(format: &Format) -> bool {
    std::ptr::eq(format, &FORMAT)
}

impl BytecodeFlags {
    /// The format of the output, if these flags name one.
    pub(super) fn output(&self) -> Option<&'static Format> {
        self.emit_bytecode.then_some(&FORMAT)
    }

    pub(super) fn check(&self, output: Option<&Format>) -> Result<(), String> {
        if self.emit_bytecode_version.is_some() && !output.is_some_and(is_bytecode) {
            return Err("--emit-bytecode-version needs --emit-bytecode".to_owned());
        }
        Ok(())
    }

    /// Writes `root` with the options of these flags, if `format` is bytecode.
    pub(super) fn write(
        &self,
        format: &Format,
        root: Op<'_>,
        output: &mut (dyn Write + Send),
    ) -> Option<Result<(), WriteError>> {
        let options = WriteOptions::new().version(self.emit_bytecode_version.unwrap_or(LATEST_VERSION));
        is_bytecode(format).then(|| options.write_to(root, output))
    }
}

/// Reads `source`, if `format` is bytecode.
pub(super) fn read(
    format: &Format,
    context: &Context,
    source: &Source,
    implicit_module: bool,
) -> Option<Result<Reading, Diagnostics>> {
    is_bytecode(format).then(|| ReadOptions::new().implicit_module(implicit_module).read(context, source))
}
