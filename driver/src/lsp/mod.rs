//! A language server for MLIR text. With it, editor support for your own dialects is:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     isogloss::lsp::main()
//! }
//! ```
//!
//! # How it works
//!
//! After an edit, the whole file is read and verified again. The reader is fast enough for that, and so there is no
//! incremental state that could go stale or grow. Edits that arrive in the meantime are applied together. Each file
//! keeps only its text and the latest IR with its [outline](crate::outline), and each request is answered from those.

mod analysis;
mod completion;
mod document;
mod hover;
mod names;
mod navigation;
mod server;

use std::io::{self, BufRead, BufReader, Write};
use std::process::ExitCode;
use std::sync::mpsc;

use clap::Parser;
use isogloss_ir::Context;
use lsp_server::Message;
use server::Server;

use crate::opt::dialects::{DialectFlags, Offered, error_text};
use crate::opt::flags::read_flags;

/// How many messages may wait. Each may hold a whole file.
const QUEUE_LENGTH: usize = 16;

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

/// Runs `isogloss-lsp` on the arguments and streams of the process, with all linked dialects.
pub fn main() -> ExitCode {
    let flags: Flags = read_flags();
    let start =
        || serve(flags.dialects.context()?, flags.dialects.offered()?, BufReader::new(io::stdin()), &mut io::stdout());
    match start() {
        Ok(()) => ExitCode::SUCCESS,
        Err(why) => {
            let _ = writeln!(io::stderr(), "{}", error_text(&why));
            ExitCode::FAILURE
        }
    }
}

/// Serves one editor with the dialects of `context`, until it says `exit` or closes `input`.
///
/// It is an error if a message cannot be read or written, or if the editor leaves without asking for a `shutdown`.
pub fn run(context: Context, input: impl BufRead + Send + 'static, output: &mut dyn Write) -> io::Result<()> {
    serve(context, Offered::default(), input, output)
}

/// [`run`], with further dialects that are loaded once an open file names them.
fn serve(
    context: Context,
    offered: Offered,
    mut input: impl BufRead + Send + 'static,
    output: &mut dyn Write,
) -> io::Result<()> {
    // Messages are read on another thread, so that the server can tell whether more edits are waiting.
    let (sender, messages) = mpsc::sync_channel(QUEUE_LENGTH);
    std::thread::Builder::new().spawn(move || {
        while let Some(message) = Message::read(&mut input).transpose() {
            let is_last = message.is_err();
            if sender.send(message).is_err() || is_last {
                return;
            }
        }
    })?;

    let mut server = Server::new(context, offered, output);
    loop {
        let mut next = messages.try_recv().ok();
        if next.is_none() {
            server.publish_diagnostics()?;
            next = messages.recv().ok();
        }
        match next.transpose()? {
            Some(Message::Request(request)) => server.answer(request)?,
            Some(Message::Notification(notification)) if notification.method != "exit" => {
                server.take_note(notification)?
            }
            Some(Message::Response(_)) => {}
            _ if server.is_shut_down() => return Ok(()),
            _ => return Err(io::Error::other("the editor has left without a `shutdown` request")),
        }
    }
}
