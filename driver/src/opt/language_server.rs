//! The command line of `isogloss-lsp`.
//!
//! The server itself is a parameter here, so that with the default features only the binary names its crate. That crate
//! uses `serde_json`, which lets numbers be compared with JSON values. In each program that depends on a library which
//! names it, Rust can then no longer infer the types of a comparison such as `size == count.into()`.

use std::io::{self, BufRead, BufReader, Write};
use std::process::ExitCode;

use clap::Parser;
use isogloss_ir::Context;

use super::dialects::{DialectFlags, error_text};
use super::flags::read_flags;

/// The type of `isogloss_language_server::serve`.
type Serve = fn(
    Context,
    &dyn Fn(&mut Context, &[u8]) -> io::Result<()>,
    Box<dyn BufRead + Send>,
    &mut dyn Write,
) -> io::Result<()>;

/// A language server for MLIR text, which talks to an editor over standard input and output.
#[derive(Parser)]
#[command(name = "isogloss-lsp", version)]
struct Flags {
    /// Has no effect; some editors pass it to each server
    #[arg(long)]
    stdio: bool,

    #[command(flatten)]
    dialects: DialectFlags,
}

/// Runs `serve` on the arguments and streams of the process, with all linked dialects.
#[doc(hidden)]
pub fn language_server_main(serve: Serve) -> ExitCode {
    let flags: Flags = read_flags();
    let start = || {
        let offered = flags.dialects.offered()?;
        let input = Box::new(BufReader::new(io::stdin()));
        serve(flags.dialects.context()?, &|context, text| offered.load_for(context, text), input, &mut io::stdout())
    };
    match start() {
        Ok(()) => ExitCode::SUCCESS,
        Err(why) => {
            let _ = writeln!(io::stderr(), "{}", error_text(&why));
            ExitCode::FAILURE
        }
    }
}
