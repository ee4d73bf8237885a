//! A language server for MLIR text. With it, editor support for your own dialects is:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     isogloss::lsp::main()
//! }
//! ```

use std::io::{self, BufRead, Write};
use std::process::ExitCode;

use isogloss_ir::Context;
use isogloss_language_server::serve;

/// Runs `isogloss-lsp` on the arguments and streams of the process, with all linked dialects.
pub fn main() -> ExitCode {
    crate::opt::language_server_main(serve)
}

/// Serves one editor with the dialects of `context`, until it says `exit` or closes `input`.
///
/// It is an error if a message cannot be read or written, or if the editor leaves without asking for a `shutdown`.
pub fn run(context: Context, input: impl BufRead + Send + 'static, output: &mut dyn Write) -> io::Result<()> {
    serve(context, &|_, _| Ok(()), Box::new(input), output)
}
