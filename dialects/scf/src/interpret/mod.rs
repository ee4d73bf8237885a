//! What the ops do in the interpreter.

mod parallel;
mod sequential;
