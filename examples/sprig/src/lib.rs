//! A compiler for Sprig, a small language with records, arrays, closures and a moving collector.
//! `docs/guide/10-collector.md` walks through it.
//!
//! ```
//! use sprig::{HeapOptions, Program, Stage};
//!
//! let source = isogloss::Source::new("six.sprig", "fn main() { print([5, 6, 7][1]); }");
//! let mut program = Program::new(&source, true)?;
//! program.lower_to(Stage::Gc)?;
//! assert!(program.ir().to_string().contains("sprig.print %c6_i64"));
//!
//! let mut output = Vec::new();
//! program.run(HeapOptions::default(), &mut output)?;
//! assert_eq!(output, b"6\n");
//! # Ok::<(), isogloss::Diagnostics>(())
//! ```

mod ast;
mod checks;
mod dialect;
mod emit;
mod lexer;
mod parser;
#[expect(unsafe_code)]
mod runtime;

use std::io::Write;

use isogloss::gc::ops::Runtime;
use isogloss::gc::passes::{PlaceRoots, RemoveBarriers};
use isogloss::llvm::passes::LowerToLlvm;
use isogloss::passes::{Pipeline, optimize};
use isogloss::{Context, Diagnostics, InsertPoint, Ir, Mapping, Source, SymbolRef, Verdict};

use crate::checks::Check;
use crate::dialect::to_gc::ConvertSprigToGc;
pub use crate::runtime::{HeapOptions, Statistics};

/// How far a program has been lowered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// As the front end builds it.
    Sprig,
    /// Its objects and slices are ops of the `gc` dialect.
    Gc,
    /// It has its roots.
    Roots,
    /// It is in the `llvm` dialect, together with its runtime.
    Llvm,
}

/// A program on its way from the source to machine code.
pub struct Program {
    ir: Ir,
    checks: Vec<Check>,
    stage: Stage,
    optimizes: bool,
}

impl Program {
    /// Parses and checks a program, and builds its IR. The later stages run the optimiser if it `optimizes`.
    pub fn new(source: &Source, optimizes: bool) -> Result<Self, Diagnostics> {
        let file = parser::parse(source)?;
        let mut ir = Ir::new(&Context::with_linked_dialects().expect("no two dialects have one name"));
        let checks = emit::file(&mut ir, &file)?;
        isogloss::verify(ir.root())?;
        Ok(Self { ir, checks, stage: Stage::Sprig, optimizes })
    }

    /// Its IR at the stage that it has reached.
    pub fn ir(&self) -> &Ir {
        &self.ir
    }

    /// Lowers it until it has reached `stage`.
    pub fn lower_to(&mut self, stage: Stage) -> Verdict {
        while self.stage < stage {
            self.stage = match self.stage {
                Stage::Sprig => self.lower_to_gc().map(|()| Stage::Gc)?,
                Stage::Gc => self.place_roots().map(|()| Stage::Roots)?,
                Stage::Roots | Stage::Llvm => self.lower_to_llvm().map(|()| Stage::Llvm)?,
            };
        }
        Ok(())
    }

    /// Compiles it into this process, and runs it. A check that fails is an error at its place in the source.
    pub fn run(&mut self, options: HeapOptions, output: impl Write + Send) -> Result<Statistics, Diagnostics> {
        self.lower_to(Stage::Llvm)?;
        runtime::run(&self.ir, &self.checks, options, output)
    }

    fn lower_to_gc(&mut self) -> Verdict {
        Pipeline::new().with(ConvertSprigToGc::default()).run(&mut self.ir)?;
        if self.optimizes {
            optimize(&mut self.ir)?;
            Pipeline::new().with(RemoveBarriers::default()).run(&mut self.ir)?;
        }
        Ok(())
    }

    fn place_roots(&mut self) -> Verdict {
        Pipeline::new().with(PlaceRoots::default().moving(true)).run(&mut self.ir)?;
        Ok(())
    }

    fn lower_to_llvm(&mut self) -> Verdict {
        self.add_runtime()?;
        Pipeline::new().with(LowerToLlvm::default()).run(&mut self.ir)?;
        if self.optimizes {
            optimize(&mut self.ir)?;
        }
        Ok(())
    }

    /// Copies `runtime.ll` into the program, and says which of its symbols the ops of `gc` are lowered to.
    fn add_runtime(&mut self) -> Verdict {
        let source = Source::new("runtime.ll", include_str!("../runtime.ll"));
        let runtime = isogloss::llvm::read(self.ir.context(), &source)?.into_ir();
        let body = self.ir.root().region(0).entry().expect("a module has a block").id();
        for op in runtime.root().children() {
            self.ir.import_op(op, InsertPoint::End(body), &mut Mapping::new())?;
        }
        Runtime::builder()
            .alloc(SymbolRef::from("sprig.allocate"))
            .write_barrier(SymbolRef::from("sprig.write_barrier"))
            .frames(SymbolRef::from("sprig.frames"))
            .build(&mut self.ir.builder_at_end());
        Ok(())
    }
}
