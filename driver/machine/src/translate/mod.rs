//! Translating one function of the `llvm` dialect to Cranelift's IR.
//!
//! Both are in SSA form with block arguments, so each op is translated on its own, in one pass. The blocks are visited in
//! reverse postorder, in which a value is defined before it is used, and which leaves out unreachable blocks. Each value
//! maps to its [parts](crate::shape). [`table`] says which method translates an op.

mod aggregates;
mod arithmetic;
mod assembly;
mod atomics;
mod calls;
mod control;
mod exceptions;
mod float_intrinsics;
mod intrinsics;
mod memory;
mod slots;
mod table;
mod values;
mod vector_intrinsics;

pub(crate) use calls::prototype_of;
use cranelift_codegen::ir;
use isogloss_ir::cfg::Cfg;
use isogloss_ir::{Block, BlockId, Diagnostic, Dominance, Op, ValueId};
use isogloss_llvm::attributes::has_attribute;
use isogloss_llvm::debug::SourceMap;
use isogloss_llvm::ops::{self, Func};
use rustc_hash::{FxHashMap, FxHashSet};

use self::values::Held;
use crate::abi::{Side, check_convention};
use crate::code::{Backend, Code, Workspace};
use crate::emit::{DynamicStack, Emitter, Entry};
use crate::image::SymbolId;
use crate::symbols::Symbols;
use crate::tables::{ExceptionInfo, Lines};
use crate::target::Freedom;
use crate::unsupported::{Fallible, refuse};

/// What the functions of a module share. It is only read, so they can be compiled in parallel.
pub(crate) struct Surroundings<'s, 'a> {
    backend: &'s Backend,
    symbols: &'s Symbols<'a>,
    source_map: SourceMap<'a>,
    /// The functions that may return twice.
    setjmps: FxHashSet<SymbolId>,
}

impl<'s, 'a> Surroundings<'s, 'a> {
    pub(crate) fn new(module: Op<'a>, backend: &'s Backend, symbols: &'s Symbols<'a>) -> Self {
        let setjmps = module.children().filter(|&op| op.is::<Func>() && calls::is_setjmp(op));
        Self {
            backend,
            symbols,
            source_map: SourceMap::new(module),
            setjmps: setjmps.map(|op| symbols.of(op).id).collect(),
        }
    }
}

pub(crate) struct CompiledFunction<'a> {
    pub(crate) code: Code,
    pub(crate) exceptions: ExceptionInfo,
    pub(crate) lines: Option<Lines<'a>>,
    /// The register into which its entry must copy Swift's `self`.
    pub(crate) self_register: Option<usize>,
}

pub(crate) fn compile_function<'a>(
    function: Func<'a>,
    surroundings: &Surroundings<'_, 'a>,
    workspace: &mut Workspace,
) -> Result<CompiledFunction<'a>, Diagnostic> {
    let cfg = Cfg::new(function.body());
    let by_id: FxHashMap<BlockId, Block<'a>> = function.body().blocks().map(|block| (block.id(), block)).collect();
    let order: Vec<Block<'a>> = cfg.nodes().map(|node| by_id[&cfg.block(node)]).collect();
    let survey = Survey::new(&order, &cfg, surroundings);
    // An optimisation could keep a value across a call that returns twice, which `values` takes care to avoid.
    let freedom = if survey.blocks_with_setjmp.is_empty() { Freedom::Optimize } else { Freedom::AsWritten };

    let emit = Emitter::new(workspace, surroundings.backend);
    let mut translator = Translator::enter(function, survey, emit, surroundings).map_err(|why| why.at(*function))?;
    for block in order {
        translator.block(block)?;
    }
    let Translator { emit, origins, exceptions, entry, .. } = translator;
    let references = emit.finish();
    let code = workspace.compile(surroundings.backend, freedom, &references).map_err(|why| why.at(*function))?;
    let lines = Lines::new(*function, &code, &origins, &surroundings.source_map);
    Ok(CompiledFunction { code, exceptions, lines, self_register: entry.plan.self_register })
}

/// What must be known of a function before its first op is translated.
#[derive(Default)]
struct Survey {
    /// The blocks that may run more than once in a call. It may hold a few more.
    repeated_blocks: FxHashSet<BlockId>,
    blocks_with_setjmp: FxHashSet<BlockId>,
    has_dynamic_slot: bool,
    has_tail_call: bool,
}

impl Survey {
    fn new<'a>(order: &[Block<'a>], cfg: &Cfg, surroundings: &Surroundings<'_, 'a>) -> Self {
        let mut survey = Self { repeated_blocks: slots::repeated_blocks(cfg), ..Self::default() };
        for &block in order {
            for op in block.ops() {
                if let Some(slot) = op.cast::<ops::Alloca>() {
                    survey.has_dynamic_slot |= survey.fixed_count(slot).is_none();
                } else if op.is::<ops::Call>() || op.is::<ops::Invoke>() {
                    survey.has_tail_call |= calls::is_tail_call(op);
                    if calls::returns_twice(op, surroundings) {
                        survey.blocks_with_setjmp.insert(block.id());
                    }
                }
            }
        }
        survey
    }
}

struct Translator<'t, 'a> {
    emit: Emitter<'t>,
    surroundings: &'t Surroundings<'t, 'a>,
    function: Func<'a>,
    survey: Survey,
    entry: Entry,
    dynamic_stack: Option<DynamicStack>,
    values: FxHashMap<ValueId, Held>,
    blocks: FxHashMap<BlockId, ir::Block>,
    /// The blocks that the weights of a branch say are hardly ever run.
    cold_blocks: FxHashSet<BlockId>,
    /// The number of the landing pad that each block starts with.
    pads: FxHashMap<BlockId, usize>,
    exceptions: ExceptionInfo,
    dominance: Dominance,
    /// The op for each number that marks instructions.
    origins: Vec<Op<'a>>,
}

impl<'t, 'a> Translator<'t, 'a> {
    /// Emits the start of `function`, and binds its arguments.
    fn enter(
        function: Func<'a>,
        survey: Survey,
        mut emit: Emitter<'t>,
        surroundings: &'t Surroundings<'t, 'a>,
    ) -> Fallible<Self> {
        if has_attribute(*function, "naked") || function.prefix().is_some() || function.prologue().is_some() {
            refuse!("a function that is `naked`, or has prefix or prologue data, is not supported");
        }
        let prototype = prototype_of(function, emit.shapes)?;
        let (entry, arguments) = emit.enter_function(&prototype, survey.has_tail_call)?;
        // A local function is called only by code of this back end, which treats all these conventions as that of C.
        let is_local = function.linkage().is_local();
        check_convention(function.convention(), &entry.plan, if is_local { Side::Caller } else { Side::Callee })?;
        if !is_local {
            calls::check_vector_registers(function, &entry.plan)?;
        }
        let dynamic_stack = survey.has_dynamic_slot.then(|| emit.new_dynamic_stack());
        let mut translator = Self {
            emit,
            surroundings,
            function,
            survey,
            entry,
            dynamic_stack,
            values: FxHashMap::default(),
            blocks: FxHashMap::default(),
            cold_blocks: FxHashSet::default(),
            pads: FxHashMap::default(),
            exceptions: ExceptionInfo::default(),
            dominance: Dominance::new(),
            origins: Vec::new(),
        };
        for (argument, parts) in function.body().entry().into_iter().flat_map(Block::arguments).zip(arguments) {
            translator.set(argument, parts)?;
        }
        Ok(translator)
    }

    fn block(&mut self, block: Block<'a>) -> Result<(), Diagnostic> {
        let Some(terminator) = block.last_op() else { return Ok(()) };
        if !block.is_entry() {
            self.enter_block(block).map_err(|why| why.at(terminator))?;
        }
        for op in block.ops() {
            self.emit.set_origin(self.origins.len());
            self.origins.push(op);
            table::translate(self, op).map_err(|why| why.at(op))?;
            // The return after a tail call is never reached.
            if self.survey.has_tail_call && calls::is_tail_call(op) {
                break;
            }
        }
        Ok(())
    }
}
