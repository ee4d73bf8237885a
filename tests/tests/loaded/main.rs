//! Dialects that are loaded from TableGen. The `.td` files are in `td`, and need no MLIR.

mod constraints;
mod cpp;
mod hooks;
mod loading;
mod passes;
#[rustfmt::skip]
pub mod ported;
mod porting;
mod syntax;
mod upstream;

use std::path::{Path, PathBuf};

use isogloss::ods::Library;
use isogloss::opt::Status;
use isogloss::{Context, Ir};
use isogloss_tests::in_repository;

fn td(relative: &str) -> PathBuf {
    in_repository("tests/tests/loaded/td").join(relative)
}

/// A library that offers all of `td`.
fn library() -> Library {
    let mut library = Library::new([td("include")]);
    library.add(td("")).expect("the folder is scanned");
    library
}

/// A context with `builtin`, `func` and the dialects of `library`. It leaves out the linked dialects, since the ported `toy`
/// is among them.
fn context_with(library: &Library) -> Context {
    let mut context = bare_context();
    library.load_all(&mut context).expect("the dialects load");
    context
}

/// A context with the dialect `d`, whose further `records` follow the schema and the def `D` of the dialect.
fn context_of(records: &str) -> Context {
    let folder = tempfile::tempdir().expect("a folder can be made");
    let path = folder.path().join("d.td");
    let source = format!("include \"Schema.td\"\ndef D : Dialect {{ let name = \"d\"; }}\n{records}");
    std::fs::write(&path, source).expect("the file can be written");
    let mut library = Library::new([td("include")]);
    library.add(path).expect("the file is evaluated");
    context_with(&library)
}

fn bare_context() -> Context {
    let mut context = Context::new().with::<isogloss::func::FuncDialect>().expect("func loads");
    context.add_format(&isogloss::bytecode::FORMAT).expect("the format is new");
    context.allow_unregistered(true)
}

/// The IR of `text` if it is valid, and otherwise its errors.
fn read(context: &Context, text: &str) -> Result<Ir, String> {
    let ir = Ir::parse(context, text).map_err(|errors| errors.to_string())?;
    isogloss::verify(ir.root()).map_err(|errors| errors.to_string())?;
    Ok(ir)
}

/// What the tool prints for `input` if it succeeds, and otherwise its errors.
fn tool(flags: &[&str], input: impl AsRef<[u8]>) -> Result<Vec<u8>, String> {
    let (mut input, mut output, mut errors) = (input.as_ref(), Vec::new(), Vec::new());
    let streams = isogloss::opt::Streams::new(&mut input, &mut output, &mut errors);
    match isogloss::opt::run(bare_context(), ["isogloss-opt"].iter().chain(flags), streams) {
        Status::Success => Ok(output),
        _ => Err(String::from_utf8_lossy(&errors).into_owned()),
    }
}

/// [`tool`] with the dialects of `path` on offer, for output that is text.
fn tool_with(path: &Path, flags: &[&str], input: impl AsRef<[u8]>) -> Result<String, String> {
    let offer = [
        format!("--dialects={}", path.display()),
        format!("-I{}", td("include").display()),
        format!("-I{}", td("").display()),
    ];
    let all: Vec<&str> =
        offer.iter().map(String::as_str).chain(["--allow-unregistered-dialect"]).chain(flags.iter().copied()).collect();
    tool(&all, input).map(|output| String::from_utf8_lossy(&output).into_owned())
}

/// `body` as that of a function with arguments of several types.
fn in_function(body: &str) -> String {
    let arguments = "%arg0: f32, %arg1: !toy.cell<f32>, %arg2: tensor<4xf32>, %arg3: i1, %arg4: i64, %arg5: !toy.token";
    let lines: String = body.lines().map(|line| format!("    {line}\n")).collect();
    format!("module {{\n  func.func @f({arguments}) {{\n{lines}    return\n  }}\n}}\n")
}
