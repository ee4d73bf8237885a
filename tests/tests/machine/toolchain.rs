//! Compiling, linking and running programs, for this machine and under an emulator.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use isogloss::opt::Status;
use isogloss_tests::run;
use tempfile::TempDir;

/// The programs that build and run code for one target.
pub(crate) struct Toolchain {
    pub(crate) triple: &'static str,
    pub(crate) linker: &'static str,
    emulator: Option<&'static str>,
    folder: TempDir,
}

/// Whether all `programs` are installed. If not, it says what goes untested.
pub(crate) fn has(programs: &[&str]) -> bool {
    let works = |program: &&str| {
        let output = Command::new(program).arg("--version").output();
        // An older LLVM cannot read what the tests write.
        output.is_ok_and(|it| !["llc", "clang"].contains(program) || major_version(&it.stdout) >= 20)
    };
    let missing: Vec<&&str> = programs.iter().filter(|program| !works(program)).collect();
    if !missing.is_empty() {
        // The harness hides what `eprintln!` prints.
        let _ = writeln!(std::io::stderr(), "some machine code is not tested: that needs {missing:?}");
    }
    missing.is_empty()
}

fn major_version(banner: &[u8]) -> u32 {
    let banner = String::from_utf8_lossy(banner);
    banner.split_once("version ").and_then(|(_, rest)| rest.split('.').next()?.parse().ok()).unwrap_or(0)
}

/// What `command` prints. It must succeed.
#[track_caller]
pub(crate) fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

impl Toolchain {
    /// That of this machine, if it has a C compiler.
    pub(crate) fn host() -> Option<Self> {
        let triple = if cfg!(target_arch = "aarch64") { "aarch64-linux-gnu" } else { "x86_64-linux-gnu" };
        has(&["cc"]).then(|| Self { triple, linker: "cc", emulator: None, folder: TempDir::new().unwrap() })
    }

    /// That of this machine, and Debian's for AArch64, as far as they are installed.
    pub(crate) fn all() -> Vec<Self> {
        let (linker, emulator) = ("aarch64-linux-gnu-gcc", "qemu-aarch64");
        let emulated = has(&[linker, emulator]).then(|| Self {
            triple: "aarch64-linux-gnu",
            linker,
            emulator: Some(emulator),
            folder: TempDir::new().unwrap(),
        });
        Self::host().into_iter().chain(emulated).collect()
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The object that isogloss makes of `llvm_ir`, with more `flags`.
    #[track_caller]
    pub(crate) fn compile(&self, name: &str, llvm_ir: &str, flags: &[&str]) -> PathBuf {
        let object = self.path(&format!("{name}.o"));
        let target = format!("--target={}", self.triple);
        let compiled = run(&[&["--from=llvm", &target, "-o", object.to_str().unwrap()], flags].concat(), llvm_ir);
        assert_eq!(compiled.status, Status::Success, "{}", compiled.errors);
        object
    }

    /// The object that LLVM makes of `llvm_ir`.
    pub(crate) fn compile_by_llvm(&self, name: &str, llvm_ir: &str) -> PathBuf {
        let (source, object) = (self.path(&format!("{name}.ll")), self.path(&format!("{name}-llvm.o")));
        std::fs::write(&source, llvm_ir).unwrap();
        let flags = ["-O1", "-relocation-model=pic", "-filetype=obj", "-mtriple", self.triple];
        output_of(Command::new("llc").args(flags).arg(source).arg("-o").arg(&object));
        object
    }

    /// The LLVM IR that Clang makes of a C or C++ file.
    pub(crate) fn front_end(&self, source: &Path, flags: &[&str]) -> String {
        let target = format!("--target={}", self.triple);
        output_of(Command::new("clang").args([&target, "-fPIC", "-S", "-emit-llvm", "-o", "-"]).args(flags).arg(source))
    }

    pub(crate) fn link(&self, objects: &[&Path], flags: &[&str]) -> PathBuf {
        let program = self.path("program");
        let common = ["-lm", "-pthread", "-Wl,--fatal-warnings", "-o"];
        output_of(Command::new(self.linker).args(objects).args(flags).args(common).arg(&program));
        program
    }

    /// What the program of `objects` prints.
    #[track_caller]
    pub(crate) fn link_and_run(&self, objects: &[&Path], flags: &[&str]) -> String {
        let program = self.link(objects, flags);
        match self.emulator {
            Some(emulator) => output_of(Command::new(emulator).args(["-L", "/usr/aarch64-linux-gnu"]).arg(program)),
            None => output_of(&mut Command::new(program)),
        }
    }
}
