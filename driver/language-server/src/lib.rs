//! A language server for MLIR text. The module `isogloss::lsp` gives it a command line.
//!
//! # How it works
//!
//! After an edit, the whole file is read and verified again. The reader is fast enough for that, and so there is no
//! incremental state that could go stale or grow. Edits that arrive in the meantime are applied together. Each file
//! keeps only its text and the latest IR with its [outline](isogloss_ir::outline), and each request is answered from those.

mod analysis;
mod completion;
mod document;
mod hover;
mod names;
mod navigation;
mod server;

use std::io::{self, BufRead, Write};
use std::sync::mpsc;

use isogloss_ir::Context;
use lsp_server::Message;
use server::Server;

/// How many messages may wait. Each may hold a whole file.
const QUEUE_LENGTH: usize = 16;

/// A function that adds to a context the dialects that a text needs.
pub type LoadDialects<'a> = &'a dyn Fn(&mut Context, &[u8]) -> io::Result<()>;

/// Serves one editor with the dialects of `context`, until it says `exit` or closes `input`. Each new text of a file is
/// first shown to `load_dialects`.
///
/// It is an error if a message cannot be read or written, or if the editor leaves without asking for a `shutdown`.
pub fn serve(
    context: Context,
    load_dialects: LoadDialects<'_>,
    mut input: Box<dyn BufRead + Send>,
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

    let mut server = Server::new(context, load_dialects, output);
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
