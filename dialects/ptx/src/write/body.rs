//! Writes the statements of a function.
//!
//! Blocks keep their order, and each op becomes one statement, after the moves that [`Registers`] asks for. The moves
//! of an edge must run only on that edge. For an unconditional branch or a fall-through, they go before the jump. Any
//! other edge with moves is split: the branch goes to a new label, which makes the moves and jumps on.
//!
//! A block gets a label only if something jumps to it. That is not known until all blocks are written, so the text of
//! each block is kept apart until the end.

use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{Block, BlockId, Diagnostics, Op, OpId, SymbolRef, Text, Value, ValueId, bail, separated};
use rustc_hash::{FxHashMap, FxHashSet};

use super::directives::{initial_value, loc_or_pragma};
use super::emit;
use super::names::Names;
use super::registers::{Copies, Registers};
use super::wgmma::{self, Placement};
use crate::attributes::{Argument, Declaration, Modifiers, Signature, StateSpace};
use crate::ops::{
    Bra, Brx, Call, CondBra, Exit, Func, Guard, Instruction, IntermediateLoc, Label, Loc, Pragma, Ret, Special, Undef,
    Variable,
};
use crate::spelling::UNIFIED;
use crate::types::Scalar;

/// The text of a function's body.
pub(super) struct Written {
    /// The function's signature, with the names that `statements` use.
    pub(super) signature: Signature,
    /// All that stands between the braces.
    pub(super) statements: String,
}

/// Writes the body of `function`. Nothing in it gets one of the `reserved` names.
pub(super) fn write(function: Func<'_>, reserved: &[&Text]) -> Result<Written, Diagnostics> {
    if let Some(foreign) = function.body().ops().find(|&op| !is_statement(op)) {
        bail!(foreign, "cannot be written as PTX");
    }
    let mut names = Names::default();
    for name in reserved {
        names.try_take(&name.to_string());
    }
    let signature = with_free_names(function.signature(), &mut names);

    let mut inline = FxHashMap::default();
    let mut labels = FxHashMap::default();
    for (position, argument) in function.body().entry().into_iter().flat_map(Block::arguments).enumerate() {
        if let Some(declaration) = signature.argument(position)
            && declaration.space() != StateSpace::Reg
        {
            inline.insert(argument.id(), declaration.name().to_string());
        }
    }
    for op in function.body().ops() {
        if let Some(variable) = op.cast::<Variable>() {
            inline.insert(variable.handle().id(), names.take(variable.declaration().name()));
        } else if let Some(label) = op.cast::<Label>() {
            labels.insert(op.id(), names.take(label.text()));
        } else if let Some(special) = op.cast::<Special>().filter(|&special| can_be_inline(special)) {
            inline.insert(special.value().id(), special.register().to_string());
        }
    }
    let (registers, placement) = wgmma::choose_registers(function, &signature, &mut names)?;
    let writer = Writer {
        registers,
        placement,
        inline,
        labels,
        label_prefix: names.take_prefix("$L"),
        label_count: 0,
        out: String::new(),
        hoisted: String::new(),
        targets: FxHashMap::default(),
        absorbed: FxHashSet::default(),
    };
    Ok(Written { signature, statements: writer.blocks(function) })
}

/// `signature` with its parameters and results renamed where their names are taken.
fn with_free_names(signature: &Signature, names: &mut Names) -> Signature {
    let mut renamed = |declaration: &Declaration| declaration.clone().with_name(names.take(declaration.name()));
    let parameters: Vec<_> = signature.parameters().map(&mut renamed).collect();
    Signature::new(parameters, signature.returns().map(renamed))
        .with_noreturn(signature.is_noreturn())
        .with_preserved(signature.preserved())
}

/// Whether `op` is one that the writer knows.
fn is_statement(op: Op<'_>) -> bool {
    let is_terminator = || op.is::<Bra>() || op.is::<CondBra>() || op.is::<Brx>() || op.is::<Ret>() || op.is::<Exit>();
    let is_place = || op.is::<Loc>() || op.is::<IntermediateLoc>();
    let is_marker = || op.is::<Label>() || is_place() || op.is::<Pragma>() || op.is::<Variable>() || op.is::<Undef>();
    op.is::<Instruction>() || op.is::<Special>() || op.is::<Call>() || is_terminator() || is_marker()
}

/// Whether a special register can be named directly in its user, as in `mov.u32 %r0, %tid.x`. That needs the only user
/// to be a `mov` or `cvt` that comes straight after it.
fn can_be_inline(special: Special<'_>) -> bool {
    // The other elements of a vector, which has at most four, may come in between.
    let next = std::iter::successors(special.next(), |op| op.next()).take(4).find(|op| !op.is::<Special>());
    let reader = next.and_then(Op::cast::<Instruction>).filter(|op| matches!(op.opcode().name(), "mov" | "cvt"));
    let only = reader.zip(special.value().single_use());
    only.is_some_and(|(reader, used)| used.op() == *reader && used.position() < reader.sources().len())
}

/// An edge of the control flow graph, with the moves that pass its block arguments.
struct Edge<'a> {
    target: Block<'a>,
    copies: Copies,
}

/// An edge whose moves are written under a label of their own, after the branch.
struct SplitEdge<'a> {
    label: String,
    edge: Edge<'a>,
}

struct Writer {
    registers: Registers,
    placement: Placement,
    /// The text of the values that are in no register: variables, and special registers that are named directly.
    inline: FxHashMap<ValueId, String>,
    /// The name of each `ptx.label`.
    labels: FxHashMap<OpId, String>,
    /// What new labels start with.
    label_prefix: String,
    label_count: usize,
    /// The block that is being written.
    out: String,
    /// The declarations that go to the top of the function, because a use may come before their op in the text.
    hoisted: String,
    /// The new label of each block that needs one.
    targets: FxHashMap<BlockId, String>,
    /// The blocks that were written as one guarded statement, in place of the branch to them.
    absorbed: FxHashSet<BlockId>,
}

fn uni(is_set: bool) -> &'static str {
    if is_set { ".uni" } else { "" }
}

impl Writer {
    /// Writes all blocks, and puts the declarations and labels in front of them.
    fn blocks(mut self, function: Func<'_>) -> String {
        let mut texts = Vec::new();
        for block in function.body().blocks() {
            if !self.absorbed.contains(&block.id()) {
                for op in block.ops() {
                    self.statement(op);
                }
                texts.push((block.id(), std::mem::take(&mut self.out)));
            }
        }
        let mut out = self.registers.declarations() + &self.hoisted;
        for (block, text) in texts {
            if let Some(label) = self.targets.get(&block) {
                emit!(out, "{label}:");
            }
            out += &text;
        }
        out
    }

    fn name(&mut self, value: Value<'_>) -> String {
        self.inline.get(&value.id()).cloned().unwrap_or_else(|| self.registers.name(value))
    }

    fn names<'a>(&mut self, values: impl Iterator<Item = Value<'a>>) -> String {
        values.map(|value| self.name(value)).collect::<Vec<_>>().join(", ")
    }

    fn new_label(&mut self) -> String {
        self.label_count += 1;
        format!("{}{}", self.label_prefix, self.label_count)
    }

    /// The label of `block`: the `ptx.label` that it starts with, or else one that is made on first use.
    fn label_of(&mut self, block: Block<'_>) -> String {
        let own = block.first_op().and_then(|op| self.labels.get(&op.id()));
        if let Some(label) = own.or(self.targets.get(&block.id())) {
            return label.clone();
        }
        let label = self.new_label();
        self.targets.insert(block.id(), label.clone());
        label
    }

    /// `@p ` or `@!p `, or nothing without a guard.
    fn guard(&mut self, guard: Option<Guard<'_>>) -> String {
        let Some(guard) = guard else { return String::new() };
        let negation = if guard.is_negated() { "!" } else { "" };
        format!("@{negation}{} ", self.name(guard.predicate()))
    }

    fn copy(&mut self, copies: Copies) {
        self.registers.write_copies(copies, &mut self.out);
    }

    fn statement(&mut self, op: Op<'_>) {
        for copies in self.placement.copies_before(op, &self.registers) {
            self.copy(copies);
        }
        if let Some(instruction) = op.cast::<Instruction>() {
            self.instruction(instruction);
        } else if let Some(special) = op.cast::<Special>() {
            self.special(special);
        } else if let Some(call) = op.cast::<Call>() {
            self.call(call);
        } else if let Some(variable) = op.cast::<Variable>() {
            self.variable(variable);
        } else if let Some(label) = self.labels.get(&op.id()) {
            emit!(self.out, "{label}:");
        } else if let Some(text) = loc_or_pragma(op) {
            emit!(self.out, "\t{text}");
        } else if let Some(bra) = op.cast::<Bra>() {
            let edge = self.edges(op).remove(0);
            self.copy(edge.copies);
            // An explicit branch is kept even to the next block, so that the PTX comes out as it went in.
            let falls_from = if bra.implicit() { op.block() } else { None };
            self.jump(edge.target, falls_from, bra.uni());
        } else if let Some(branch) = op.cast::<CondBra>() {
            self.conditional(branch);
        } else {
            let runs_off_end =
                op.cast::<Ret>().is_some_and(|ret| ret.implicit() && op.block().and_then(Block::next).is_none());
            if !runs_off_end {
                self.leave(op, "");
            }
        }
    }

    fn instruction(&mut self, op: Instruction<'_>) {
        let guard = self.guard(op.guard());
        if self.placement.needs_fence(*op) {
            emit!(self.out, "\twgmma.fence.sync.aligned;");
        }
        let mut sources = op.sources();
        let mut destinations = op.destinations();
        let arguments = op.arguments().spell(|leaf| match leaf {
            Argument::Symbol(name) => name.to_string(),
            Argument::Write => self.names(destinations.next().into_iter()),
            _ => self.names(sources.next().into_iter()),
        });
        // `.unified` is a modifier in the IR, but PTX writes it after the address.
        let modifiers: Modifiers = op.modifiers().iter().filter(|modifier| modifier.name() != UNIFIED).collect();
        let mut text = format!("{guard}{}{modifiers} {arguments}", op.opcode());
        drop(arguments);
        if let Some(address_end) = text.rfind(']').filter(|_| op.modifiers().has(UNIFIED)) {
            text.insert_str(address_end + 1, &format!(".{UNIFIED}"));
        }
        emit!(self.out, "\t{};", text.trim_end());
    }

    /// Moves a special register into an ordinary one, unless its user names it directly.
    fn special(&mut self, special: Special<'_>) {
        if !self.inline.contains_key(&special.value().id()) {
            let ty = match Scalar::of(special.value().ty()).map_or(1, Scalar::width) {
                1 => "pred".into(),
                width => format!("u{width}"),
            };
            let register = self.name(special.value());
            emit!(self.out, "\tmov.{ty} {register}, {};", special.register());
        }
    }

    fn variable(&mut self, op: Variable<'_>) {
        let declaration = op.declaration().clone().with_name(self.name(op.handle()));
        // A declaration must come before its uses in the text, and dominating them does not ensure that.
        let is_below = |user: Op<'_>| user.block() == op.block() && op.is_before(user);
        let can_stay = op.block().is_some_and(Block::is_entry) || op.handle().users().all(is_below);
        let out = if can_stay { &mut self.out } else { &mut self.hoisted };
        emit!(out, "\t{declaration}{};", initial_value(op.initializer()));
    }

    fn call(&mut self, call: Call<'_>) {
        let hint = self.indirect_call_hint(call);
        let guard = self.guard(call.guard());
        let returns = self.names(call.outputs().chain(call.returned()));
        let returns = if returns.is_empty() { returns } else { format!("({returns}), ") };
        let callee = match call.callee() {
            Some(name) => name.root().to_string(),
            None => self.names(call.pointer().into_iter()),
        };
        let arguments = self.names(call.arguments());
        emit!(self.out, "\t{guard}call{} {returns}{callee}, ({arguments}){hint};", uni(call.uni()));
    }

    /// The last operand of an indirect call, with its comma. A prototype or a list of targets needs a labelled
    /// directive before the call, which this writes.
    fn indirect_call_hint(&mut self, call: Call<'_>) -> String {
        let directive = if let Some(prototype) = call.prototype() {
            format!(".callprototype {prototype}")
        } else if let Some(targets) = call.targets() {
            let names = targets.iter().filter_map(|target| target.get::<SymbolRef>()).map(SymbolRef::root);
            format!(".calltargets {}", separated(names, ", "))
        } else {
            return call.table().map(|table| format!(", {}", table.root())).unwrap_or_default();
        };
        let label = self.new_label();
        emit!(self.out, "{label}: {directive};");
        format!(", {label}")
    }

    fn edges<'a>(&self, op: Op<'a>) -> Vec<Edge<'a>> {
        let edges = op.cast::<BranchOp>().into_iter().flat_map(BranchOp::edges);
        edges.map(|(target, passed)| Edge { target, copies: self.registers.on_edge(target, passed) }).collect()
    }

    /// Jumps to `target`. Nothing is written if that is the block after `falls_from`.
    fn jump(&mut self, target: Block<'_>, falls_from: Option<Block<'_>>, is_uni: bool) {
        if falls_from.and_then(Block::next) != Some(target) {
            let label = self.label_of(target);
            emit!(self.out, "\tbra{} {label};", uni(is_uni));
        }
    }

    /// The label that a branch names for `edge`. An edge with moves gets a new one, and is added to `split`.
    fn edge_label<'a>(&mut self, edge: Edge<'a>, split: &mut Vec<SplitEdge<'a>>) -> String {
        if edge.copies.is_empty() {
            return self.label_of(edge.target);
        }
        let label = self.new_label();
        split.push(SplitEdge { label: label.clone(), edge });
        label
    }

    fn write_split(&mut self, split: Vec<SplitEdge<'_>>) {
        for SplitEdge { label, edge } in split {
            emit!(self.out, "{label}:");
            self.copy(edge.copies);
            self.jump(edge.target, None, false);
        }
    }

    /// The reader turns `@p ret` into a branch to a block with just the `ret`. If `branch` still has that form and
    /// needs no moves, this is the `ret`, `exit` or `brx` to write under the guard.
    fn guarded_terminator<'a>(&self, branch: CondBra<'a>) -> Option<Op<'a>> {
        let taken = branch.successor(0);
        let is_own = branch.inline() && branch.block()?.next() == Some(taken) && taken.incoming().nth(1).is_none();
        let op = taken.first_op().filter(|op| is_own && (op.is::<Ret>() || op.is::<Exit>() || op.is::<Brx>()))?;
        let has_copies =
            !self.registers.before(op).is_empty() || self.edges(op).iter().any(|edge| !edge.copies.is_empty());
        (taken.arguments().is_empty() && !has_copies).then_some(op)
    }

    fn conditional(&mut self, branch: CondBra<'_>) {
        let guard = self.guard(Some(Guard::new(branch.predicate(), branch.negated())));
        let mut edges = self.edges(*branch);
        let otherwise = edges.remove(1);
        let taken = edges.remove(0);
        let mut split = Vec::new();
        let mut last_written = branch.block();
        if let Some(op) = self.guarded_terminator(branch) {
            self.leave(op, &guard);
            self.absorbed.insert(taken.target.id());
            last_written = Some(taken.target);
        } else {
            let label = self.edge_label(taken, &mut split);
            emit!(self.out, "\t{guard}bra{} {label};", uni(branch.uni()));
        }
        self.copy(otherwise.copies);
        // A split edge is written next, so control cannot fall through it.
        self.jump(otherwise.target, last_written.filter(|_| split.is_empty()), false);
        self.write_split(split);
    }

    /// Writes `op` if it is a `ret`, `exit` or `brx`.
    fn leave(&mut self, op: Op<'_>, guard: &str) {
        if let Some(ret) = op.cast::<Ret>() {
            emit!(self.out, "\t{guard}ret{};", uni(ret.uni()));
        } else if op.is::<Exit>() {
            emit!(self.out, "\t{guard}exit;");
        } else if let Some(brx) = op.cast::<Brx>() {
            let list = self.new_label();
            let index = self.name(brx.index());
            let mut split = Vec::new();
            let labels: Vec<_> = self.edges(op).into_iter().map(|edge| self.edge_label(edge, &mut split)).collect();
            emit!(self.out, "{list}: .branchtargets {};", labels.join(", "));
            emit!(self.out, "\t{guard}brx.idx{} {index}, {list};", uni(brx.uni()));
            self.write_split(split);
        }
    }
}
