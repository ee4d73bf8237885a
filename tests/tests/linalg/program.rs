//! Programs whose `@main` fills some buffers, computes with them, and returns a digest of them all.

use std::fmt::Write;

use isogloss::opt::Status;
use isogloss::separated;
use isogloss_tests::run;

/// The flags under which a program must keep its result.
pub(crate) const PIPELINES: [&[&str]; 7] = [
    &["--convert-linalg-to-loops"],
    &["--convert-linalg-to-affine-loops"],
    &["--convert-linalg-to-parallel-loops"],
    &["--linalg-generalize-named-ops"],
    &["--optimize"],
    &["--inline", "--loop-invariant-code-motion", "--canonicalize", "--cse"],
    &["--inline", "--convert-linalg-to-affine-loops", "--optimize"],
];

/// An SSA value in the text.
#[derive(Clone)]
pub(crate) struct Operand {
    pub(crate) name: String,
    pub(crate) ty: String,
}

/// `keyword(%a, %b : type, type)`, or nothing if there are no `operands`.
pub(crate) fn clause(keyword: &str, operands: &[Operand]) -> String {
    let (names, types) = (operands.iter().map(|it| &it.name), operands.iter().map(|it| &it.ty));
    if operands.is_empty() {
        return String::new();
    }
    format!("{keyword}({} : {})", separated(names, ", "), separated(types, ", "))
}

#[derive(Default)]
pub(crate) struct Program {
    /// Further functions.
    pub(crate) functions: String,
    /// The ops of `@main`.
    pub(crate) main: String,
    /// The flat memref of each buffer.
    buffers: Vec<(String, &'static str)>,
}

impl Program {
    /// A new buffer of small numbers that are not 0. They are positive if they are floats.
    pub(crate) fn buffer(&mut self, sizes: &[i64], element: &'static str, is_dynamic: bool) -> Operand {
        let (number, count) = (self.buffers.len(), sizes.iter().product::<i64>());
        let strides = (0..sizes.len()).map(|dimension| sizes[dimension + 1..].iter().product::<i64>());
        let ty = format!("memref<{}{element}>", sizes.iter().map(|size| format!("{size}x")).collect::<String>());
        let (sizes_text, strides_text) = (separated(sizes, ", "), separated(strides, ", "));
        _ = write!(
            self.main,
            "%count{number} = arith.constant {count} : index
             %salt{number} = arith.constant {number} : i64
             %flat{number} = call @numbers_{element}(%count{number}, %salt{number}) : (index, i64) -> memref<?x{element}>
             %m{number} = memref.reinterpret_cast %flat{number} to offset: [0], sizes: [{sizes_text}], strides: [{strides_text}]
               : memref<?x{element}> to {ty}\n"
        );
        self.buffers.push((format!("%flat{number}"), element));
        if !is_dynamic || sizes.is_empty() {
            return Operand { name: format!("%m{number}"), ty };
        }
        let dynamic = format!("memref<{}{element}>", "?x".repeat(sizes.len()));
        _ = writeln!(self.main, "%d{number} = memref.cast %m{number} : {ty} to {dynamic}");
        Operand { name: format!("%d{number}"), ty: dynamic }
    }

    pub(crate) fn constant(&mut self, value: &str, ty: &str) -> Operand {
        let name = format!("%s{}", self.main.len());
        _ = writeln!(self.main, "{name} = arith.constant {value} : {ty}");
        Operand { name, ty: ty.to_owned() }
    }

    pub(crate) fn finish(mut self) -> String {
        self.main += "%digest0 = arith.constant 0 : i64\n";
        for (position, (flat, element)) in self.buffers.iter().enumerate() {
            let (next, ty) = (position + 1, format!("memref<?x{element}>"));
            _ = writeln!(
                self.main,
                "%digest{next} = call @digest_{element}({flat}, %digest{position}) : ({ty}, i64) -> i64"
            );
            _ = writeln!(self.main, "memref.dealloc {flat} : {ty}");
        }
        let mut elements: Vec<_> = self.buffers.iter().map(|&(_, element)| element).collect();
        elements.sort_unstable();
        elements.dedup();
        let helpers: String = elements.into_iter().map(helpers).collect();
        let Self { functions, main, buffers } = self;
        format!("{helpers}{functions}func.func @main() -> i64 {{\n{main}return %digest{} : i64\n}}\n", buffers.len())
    }
}

/// The functions that make a buffer of `element`, and that add one to a digest.
fn helpers(element: &str) -> String {
    let (narrow, widen) = if element == "f64" {
        (
            "%whole = arith.uitofp %small : i64 to f64
             %scale = arith.constant 0.25 : f64
             %x = arith.mulf %whole, %scale : f64"
                .to_owned(),
            "%scale = arith.constant 4096.0 : f64
             %scaled = arith.mulf %x, %scale : f64
             %wide = arith.fptosi %scaled : f64 to i64"
                .to_owned(),
        )
    } else {
        (
            format!(
                "%middle = arith.constant 23 : i64
                 %twice = arith.addi %small, %small : i64
                 %signed = arith.subi {}, %middle : i64
                 %x = arith.trunci %signed : i64 to {element}",
                if element == "i1" { "%small" } else { "%twice" }
            ),
            format!("%wide = arith.extsi %x : {element} to i64"),
        )
    };
    format!(
        "func.func private @numbers_{element}(%count: index, %salt: i64) -> memref<?x{element}> {{
           %m = memref.alloc(%count) : memref<?x{element}>
           affine.for %i = 0 to %count {{
             %one = arith.constant 1 : i64
             %step = arith.constant 7 : i64
             %period = arith.constant 19 : i64
             %position = arith.index_cast %i : index to i64
             %salted = arith.addi %position, %salt : i64
             %spread = arith.muli %salted, %step : i64
             %rest = arith.remui %spread, %period : i64
             %small = arith.addi %rest, %one : i64
             {narrow}
             affine.store %x, %m[%i] : memref<?x{element}>
           }}
           return %m : memref<?x{element}>
         }}
         func.func private @digest_{element}(%m: memref<?x{element}>, %start: i64) -> i64 {{
           %zero = arith.constant 0 : index
           %count = memref.dim %m, %zero : memref<?x{element}>
           %digest = affine.for %i = 0 to %count iter_args(%old = %start) -> i64 {{
             %x = affine.load %m[%i] : memref<?x{element}>
             {widen}
             %factor = arith.constant 1000003 : i64
             %shifted = arith.muli %old, %factor : i64
             %new = arith.addi %shifted, %wide : i64
             affine.yield %new : i64
           }}
           return %digest : i64
         }}\n"
    )
}

/// What `@main` returns after the passes that `flags` name.
pub(crate) fn result_of(text: &str, flags: &[&str]) -> String {
    let outcome = run(&[flags, &["--run=main"]].concat(), text);
    assert_eq!(outcome.status, Status::Success, "{flags:?}\n{}\n{text}", outcome.errors);
    outcome.output.trim().to_owned()
}

/// Checks that each pipeline keeps the result, and that the program can be lowered.
pub(crate) fn check_passes(text: &str) {
    let before = result_of(text, &[]);
    for flags in PIPELINES {
        assert_eq!(result_of(text, flags), before, "{flags:?}\n{text}");
    }
    let lowered = run(&["--lower-to-llvm"], text);
    assert_eq!(lowered.status, Status::Success, "{}\n{text}", lowered.errors);
}
