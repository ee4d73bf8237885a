//! What the author of a dialect works with: recovery from errors, tests as files, reproducers, the reducer and the
//! language server.

mod failures;
mod filecheck;
mod harness;
mod recovery;
mod reducer;
mod server;
