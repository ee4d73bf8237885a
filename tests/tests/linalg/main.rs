//! The `linalg` and `tensor` dialects: their builders, and programs that are run before and after each pass.

mod builders;
mod generated;
mod named;
mod program;
