//! From a lowered program to machine code: in this process, or as a program of its own.

use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::sync::Mutex;

use isogloss::cf::ops::Assert;
use isogloss::llvm::debug::add_debug_info;
use isogloss::llvm::ops::{Call, build_constant};
use isogloss::llvm::passes::LowerToLlvm;
use isogloss::machine::{Jit, Target, write_object};
use isogloss::passes::Pipeline;
use isogloss::{Diagnostic, Diagnostics, InsertPoint, Ir, Location, Mapping, Op, OpId, Source, Text, Type, Verdict};

/// The name of the runtime's function that leaves a run if a condition does not hold.
const CHECK: &str = "tally.check";

/// Compiles a lowered program into this process and runs it. A check that fails is an error at its place in the source.
pub fn run(mut ir: Ir, output: impl Write + Send) -> Verdict {
    add_runtime(&mut ir)?;
    let checks = number_checks(&mut ir)?;
    lower_to_llvm(&mut ir)?;
    isogloss::passes::optimize(&mut ir)?;

    // It holds the output until writing to that fails, and then the error.
    let output = Mutex::new(Ok(output));
    let print = |value: i64| {
        let mut output = output.lock().expect("printing does not panic");
        if let Ok(Err(why)) = output.as_mut().map(|output| writeln!(output, "{value}")) {
            *output = Err(why);
        }
    };
    // SAFETY: the compiler makes code that is safe to run. It checks each use of a reference, and the verifier has checked
    // their ownership.
    #[expect(unsafe_code)]
    let failed_check = unsafe {
        let module = Jit::new().function("tally_print", print).compile(ir.root())?;
        module.function::<(), u32>("tally.start")?.call(())
    };

    if let Err(why) = output.into_inner().expect("printing does not panic") {
        return Err(failure(format_args!("cannot print: {why}")));
    }
    match failed_check.checked_sub(1) {
        Some(position) => Err(checks[position as usize].clone().into()),
        None => Ok(()),
    }
}

/// Replaces each `cf.assert`, which would trap, by a call of the runtime's check. It returns the error for each, in the
/// order of their numbers, which start at 1.
fn number_checks(ir: &mut Ir) -> Result<Vec<Diagnostic>, Diagnostics> {
    let assertions: Vec<OpId> = ir.root().walk().filter(|op| op.is::<Assert>()).map(Op::id).collect();
    let mut errors = Vec::new();
    for id in assertions {
        let assertion: Assert<'_> = ir.op(id).cast().expect("it was found as one");
        let (condition, location) = (assertion.operand(0).id(), assertion.location().clone());
        errors.push(Diagnostic::error(location.clone(), assertion.message().as_str().unwrap_or_default()));
        let mut builder = ir.builder(InsertPoint::Before(id));
        let number = build_constant(builder.at(location), Type::i32(), &(errors.len() as i32).into());
        Call::direct(&mut builder, CHECK, &[condition, number], None);
        ir.erase_op(id)?;
    }
    Ok(errors)
}

/// Adds the functions of `runtime.ll` to the program.
fn add_runtime(ir: &mut Ir) -> Verdict {
    let runtime =
        isogloss::llvm::read(ir.context(), &Source::new("runtime.ll", include_str!("../runtime.ll")))?.into_ir();
    let body = ir.root().region(0).entry().expect("a module has a block").id();
    // The runtime only declares the program's `main`.
    for op in runtime.root().children().filter(|op| op.symbol_name() != Some(&Text::from("tally_main"))) {
        ir.import_op(op, InsertPoint::End(body), &mut Mapping::new())?;
    }
    Ok(())
}

fn lower_to_llvm(ir: &mut Ir) -> Verdict {
    Pipeline::new().with(LowerToLlvm::default().locate_assertions(true)).run(ir)?;
    add_debug_info(ir)
}

/// The LLVM IR of a lowered program, with line tables, to be linked with `runtime.c`.
pub fn to_llvm(mut ir: Ir) -> Result<String, Diagnostics> {
    add_runtime(&mut ir)?;
    lower_to_llvm(&mut ir)?;
    isogloss::llvm::write(ir.root())
}

/// Makes a lowered program an executable at `path`. The system's `cc` compiles `runtime.c`, and links.
pub fn build(mut ir: Ir, path: &Path) -> Verdict {
    add_runtime(&mut ir)?;
    lower_to_llvm(&mut ir)?;
    isogloss::passes::optimize(&mut ir)?;
    let object = write_object(ir.root(), &Target::host().map_err(failure)?)?;
    link(&object, path).map_err(|why| failure(format_args!("cannot link {}: {why}", path.display())))
}

fn link(object: &[u8], path: &Path) -> std::io::Result<()> {
    let folder = tempfile::tempdir()?;
    let (object_path, runtime_path) = (folder.path().join("program.o"), folder.path().join("runtime.c"));
    std::fs::write(&object_path, object)?;
    std::fs::write(&runtime_path, include_str!("../runtime.c"))?;
    let status = Command::new("cc").args([object_path, runtime_path]).arg("-o").arg(path).status()?;
    if status.success() { Ok(()) } else { Err(std::io::Error::other(format!("cc ended with {status}"))) }
}

fn failure(message: impl std::fmt::Display) -> Diagnostics {
    Diagnostic::error(Location::UNKNOWN, message).into()
}
