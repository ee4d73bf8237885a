//! `--jit`, and the flags for object files.

use std::path::PathBuf;

use clap::Args;
use isogloss_ir::{Diagnostics, Format, Op};
use isogloss_machine::{Jit, Target, TargetError, write_object};

#[derive(Args)]
pub(super) struct MachineFlags {
    /// Compile the llvm dialect, call this function, which takes no arguments, and print its results instead of the IR
    #[arg(long, value_name = "NAME", conflicts_with_all = ["emit", "run"])]
    pub(super) jit: Option<String>,

    /// Shared libraries in which --jit looks for symbols
    #[arg(long, value_name = "FILES", value_delimiter = ',', requires = "jit")]
    shared_libs: Vec<PathBuf>,

    /// The target of an object file, such as aarch64-linux-gnu; by default it is this machine
    #[arg(long, value_name = "TRIPLE")]
    target: Option<Target>,

    /// The processor whose instructions an object file may use, such as native or x86-64-v3; by default it is any
    #[arg(long, value_name = "NAME")]
    target_cpu: Option<String>,
}

/// What is done with the module.
pub(super) enum Job<'f> {
    Run { function: &'f str, libraries: &'f [PathBuf] },
    WriteObject(Target),
}

fn is_object(format: Option<&Format>) -> bool {
    format.is_some_and(|format| format.name() == isogloss_machine::FORMAT.name())
}

impl MachineFlags {
    /// Checks that the flags suit the `output` format.
    pub(super) fn check(&self, output: Option<&Format>) -> Result<(), String> {
        if is_object(output) {
            return self.target().map(drop).map_err(|why| why.to_string());
        }
        if self.target.is_some() || self.target_cpu.is_some() {
            return Err("--target and --target-cpu are for --emit=object".to_owned());
        }
        Ok(())
    }

    fn target(&self) -> Result<Target, TargetError> {
        let target = self.target.clone().map_or_else(Target::host, Ok)?;
        match &self.target_cpu {
            Some(cpu) => target.with_cpu(cpu),
            None => Ok(target),
        }
    }

    /// The job that the flags, which have been checked, ask for.
    pub(super) fn job(&self, output: Option<&Format>) -> Option<Job<'_>> {
        match &self.jit {
            Some(function) => Some(Job::Run { function, libraries: &self.shared_libs }),
            None if is_object(output) => self.target().ok().map(Job::WriteObject),
            None => None,
        }
    }
}

impl Job<'_> {
    /// The bytes of the output.
    pub(super) fn run(&self, module: Op<'_>) -> Result<Vec<u8>, Diagnostics> {
        match self {
            Self::WriteObject(target) => write_object(module, target),
            Self::Run { function, libraries } => {
                let jit = libraries.iter().fold(Jit::new(), Jit::library);
                // SAFETY: nothing can check this. To give `--jit` is to ask that the program be run as it is.
                #[expect(unsafe_code)]
                let results = unsafe { jit.run(module, function) };
                results.map(String::into_bytes)
            }
        }
    }
}
