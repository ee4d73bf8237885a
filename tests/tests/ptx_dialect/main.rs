//! The ptx dialect: the rules that its reader and verifiers apply, its limits, and its API.

mod api;
mod effects;
mod limits;
mod rules;
mod versions;
mod wgmma;

use isogloss::opt::Status;
use isogloss_tests::run;

/// Reads and verifies PTX, and gives the IR or the first error.
fn read(text: &str) -> Result<String, String> {
    let run = run(&["--from=ptx", "--verify-roundtrip"], text);
    let first_error = || run.errors.lines().find(|line| line.contains("error: ")).unwrap_or_default().to_owned();
    if run.status == Status::Success { Ok(run.output) } else { Err(first_error()) }
}

const HEAD: &str = ".version 8.8 .target sm_80 .address_size 64";

/// A module with some variables and functions, and `text` on its second line.
fn in_module(text: &str) -> String {
    format!(
        "{HEAD} .global .b32 G[4]; .const .b32 C; .shared .b32 S; .global .texref T; .func F() {{ }} .entry K() {{ }} \
         .func (.param .b32 y) P1(.param .b32 x) {{ }} .func A1(.param .align 4 .b8 x[8]) {{ }}\n{text}"
    )
}

/// The same with `text` in a kernel that has a register of each kind.
fn in_kernel(text: &str) -> String {
    let registers = ".reg .pred p; .reg .b16 h; .reg .b32 r; .reg .u32 u; .reg .b64 d; .reg .f32 f; .reg .f64 g;";
    in_module(&format!(".entry k(.param .u64 P) {{ {registers} {text} }}"))
}

/// A module of `version` for `target` with `text` on its second line, in a kernel that has a register of each size.
fn for_target(version: &str, target: &str, text: &str) -> String {
    let registers = ".reg .pred p; .reg .b8 b; .reg .b16 h; .reg .b32 r, s, a<4>; .reg .b64 d; .reg .b128 q;";
    format!(".version {version} .target {target} .address_size 64 .entry k() {{ {registers}\n{text} }}")
}

/// The PTX that is written after the generic passes.
fn optimized(text: &str) -> String {
    let run = run(&["--from=ptx", "--cse", "--canonicalize", "--cse", "--emit=ptx"], text);
    assert_eq!((run.status, run.errors.as_str()), (Status::Success, ""), "{text}");
    run.output
}
