//! Which formats `--from` and `--emit` mean.

use isogloss_ir::{Context, Format};

use super::flags::Flags;

pub(super) const MLIR: &str = "mlir";

/// `None` stands for MLIR text.
pub(super) struct Formats {
    pub(super) input: Option<&'static Format>,
    pub(super) output: Option<&'static Format>,
}

fn find(
    name: &str,
    flag: &str,
    known: impl Iterator<Item = &'static Format> + Clone,
) -> Result<Option<&'static Format>, String> {
    let found = known.clone().find(|format| format.name() == name);
    if found.is_some() || name == MLIR {
        return Ok(found);
    }
    let choices: String = known.map(|format| format!("\n  {}: {}", format.name(), format.summary())).collect();
    Err(format!("{name:?} is no format for --{flag}; there are:\n  {MLIR}: MLIR text{choices}"))
}

impl Formats {
    pub(super) fn choose(context: &Context, flags: &Flags) -> Result<Self, String> {
        let mut readable = context.formats().filter(|format| format.can_read());
        let extension = flags.input.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
        let input = match &flags.from {
            Some(name) => find(name, "from", readable)?,
            None => readable.find(|format| format.has_extension(extension)),
        };
        if let Some(format) = input.filter(|_| flags.split_input_file.is_some()) {
            return Err(format!("--split-input-file is for MLIR text, not for {}", format.name()));
        }
        Ok(Self { input, output: find(&flags.emit, "emit", context.formats().filter(|format| format.can_write()))? })
    }
}
