//! The C and C++ programs in `programs`, as Clang's front end gives them, print what they do when LLVM compiles them.

use std::path::PathBuf;

use isogloss_tests::in_repository;

use crate::toolchain::{Toolchain, has};

fn source(name: &str) -> PathBuf {
    in_repository("tests/tests/machine/programs").join(name)
}

fn toolchains() -> Vec<Toolchain> {
    Toolchain::all().into_iter().filter(|_| has(&["clang", "llc"])).collect()
}

fn check(toolchain: &Toolchain, name: &str, libraries: &[&str]) {
    for level in ["-O0", "-O2"] {
        let llvm_ir = toolchain.front_end(&source(name), &[level, "-g"]);
        let wanted = toolchain.link_and_run(&[&toolchain.compile_by_llvm("whole", &llvm_ir)], libraries);
        assert!(wanted.lines().count() > 3);
        for flags in [&[][..], &["--optimize"]] {
            let found = toolchain.link_and_run(&[&toolchain.compile("whole", &llvm_ir, flags)], libraries);
            assert_eq!(found, wanted, "{name} with {level} {flags:?} on {}", toolchain.triple);
        }
    }
}

#[test]
fn the_features_of_c_work() {
    for toolchain in toolchains() {
        check(&toolchain, "features.c", &[]);
    }
}

#[test]
fn narrow_atomics_and_empty_assembly_work() {
    for toolchain in toolchains() {
        check(&toolchain, "registers.c", &[]);
    }
}

#[test]
fn exceptions_are_caught_and_cleaned_up_after() {
    for toolchain in toolchains() {
        // A C compiler for another target comes with the library of C++, but not with the link to it that `-l` needs.
        check(&toolchain, "exceptions.cpp", &["-l:libstdc++.so.6"]);
    }
}

#[test]
fn structs_and_variadic_arguments_pass_between_us_and_llvm() {
    for toolchain in toolchains() {
        let [caller, callee] =
            ["-DCALLER", "-DCALLEE"].map(|side| toolchain.front_end(&source("structs.c"), &["-O1", side]));
        let theirs = [toolchain.compile_by_llvm("caller", &caller), toolchain.compile_by_llvm("callee", &callee)];
        let ours = [toolchain.compile("caller", &caller, &[]), toolchain.compile("callee", &callee, &[])];
        let wanted = toolchain.link_and_run(&[&theirs[0], &theirs[1]], &[]);
        assert_eq!(toolchain.link_and_run(&[&ours[0], &theirs[1]], &[]), wanted, "calling on {}", toolchain.triple);
        assert_eq!(toolchain.link_and_run(&[&theirs[0], &ours[1]], &[]), wanted, "called on {}", toolchain.triple);
    }
}
