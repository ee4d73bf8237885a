//! The body of a function.

use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{Block, BlockId, Diagnostics, Op, OpId, SymbolRef, Text, Value, ValueId, bail, separated};
use rustc_hash::{FxHashMap, FxHashSet};

use super::emit;
use super::module::{initial_value, marker};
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

/// The signature of `function` with the names that its statements use, and those statements.
///
/// Nothing in it gets one of the `reserved` names.
pub(super) fn write(function: Func<'_>, reserved: &[&Text]) -> Result<(Signature, String), Diagnostics> {
    if let Some(foreign) = function.body().ops().find(|&op| !is_statement(op)) {
        bail!(foreign, "cannot be written as PTX");
    }
    let mut names = Names::default();
    reserved.iter().for_each(|name| _ = names.try_take(&name.to_string()));
    let old = function.signature();
    let mut renamed = |it: &Declaration| it.clone().with_name(names.take(it.name()));
    let parameters: Vec<_> = old.parameters().map(&mut renamed).collect();
    let signature = Signature::new(parameters, old.returns().map(renamed));
    let signature = signature.with_noreturn(old.is_noreturn()).with_preserved(old.preserved());

    let (mut inline, mut labels) = (FxHashMap::default(), FxHashMap::default());
    for (position, argument) in function.body().entry().into_iter().flat_map(Block::arguments).enumerate() {
        let variable = signature.argument(position).filter(|it| it.space() != StateSpace::Reg);
        inline.extend(variable.map(|it| (argument.id(), it.name().to_string())));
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
    let (prefix, (out, hoisted, targets, absorbed)) = (names.take_prefix("$L"), Default::default());
    let writer = Writer { registers, placement, inline, labels, prefix, count: 0, out, hoisted, targets, absorbed };
    Ok((signature, writer.blocks(function)))
}

fn is_statement(op: Op<'_>) -> bool {
    let is_terminator = || op.is::<Bra>() || op.is::<CondBra>() || op.is::<Brx>() || op.is::<Ret>() || op.is::<Exit>();
    let is_place = || op.is::<Loc>() || op.is::<IntermediateLoc>();
    let is_marker = || op.is::<Label>() || is_place() || op.is::<Pragma>() || op.is::<Variable>() || op.is::<Undef>();
    op.is::<Instruction>() || op.is::<Special>() || op.is::<Call>() || is_terminator() || is_marker()
}

/// Whether the one user of a special register is a `mov` or `cvt` that comes straight after it.
fn can_be_inline(special: Special<'_>) -> bool {
    // A vector has at most four.
    let next = std::iter::successors(special.next(), |op| op.next()).take(4).find(|op| !op.is::<Special>());
    let reader = next.and_then(Op::cast::<Instruction>).filter(|op| matches!(op.opcode().name(), "mov" | "cvt"));
    let only = reader.zip(special.value().single_use());
    only.is_some_and(|(reader, used)| used.op() == *reader && used.position() < reader.sources().len())
}

struct Writer {
    registers: Registers,
    placement: Placement,
    /// What is written for the values that are in no register.
    inline: FxHashMap<ValueId, String>,
    labels: FxHashMap<OpId, String>,
    /// What new labels start with, and how many there are.
    prefix: String,
    count: usize,
    /// The block that is being written.
    out: String,
    /// The variables that are used above the place of their op.
    hoisted: String,
    /// The new label of each block that needs one.
    targets: FxHashMap<BlockId, String>,
    /// The blocks that were written as one guarded statement.
    absorbed: FxHashSet<BlockId>,
}

fn uni(is_set: bool) -> &'static str {
    if is_set { ".uni" } else { "" }
}

impl Writer {
    fn blocks(mut self, function: Func<'_>) -> String {
        let mut texts = Vec::new();
        for block in function.body().blocks() {
            if !self.absorbed.contains(&block.id()) {
                block.ops().for_each(|op| self.statement(op));
                texts.push((block.id(), std::mem::take(&mut self.out)));
            }
        }
        let mut out = self.registers.declarations() + &self.hoisted;
        for (block, text) in texts {
            self.targets.get(&block).into_iter().for_each(|label| emit!(out, "{label}:"));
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
        self.count += 1;
        format!("{}{}", self.prefix, self.count)
    }

    fn label_of(&mut self, block: Block<'_>) -> String {
        let own = block.first_op().and_then(|op| self.labels.get(&op.id()));
        own.or(self.targets.get(&block.id())).cloned().unwrap_or_else(|| {
            let label = self.new_label();
            self.targets.insert(block.id(), label.clone());
            label
        })
    }

    fn guard(&mut self, guard: Option<Guard<'_>>) -> String {
        let text = |guard: Guard<'_>| {
            format!("@{}{} ", if guard.is_negated() { "!" } else { "" }, self.name(guard.predicate()))
        };
        guard.map(text).unwrap_or_default()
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
        } else if let Some(text) = marker(op) {
            emit!(self.out, "\t{text}");
        } else if let Some(bra) = op.cast::<Bra>() {
            let (target, copies) = self.edges(op).remove(0);
            self.copy(copies);
            self.jump(target, op.block().filter(|_| bra.implicit()), bra.uni());
        } else if let Some(branch) = op.cast::<CondBra>() {
            self.conditional(branch);
        } else if !op.cast::<Ret>().is_some_and(|ret| ret.implicit() && op.block().and_then(Block::next).is_none()) {
            self.leave(op, "");
        }
    }

    fn instruction(&mut self, op: Instruction<'_>) {
        let guard = self.guard(op.guard());
        if self.placement.needs_fence(*op) {
            emit!(self.out, "\twgmma.fence.sync.aligned;");
        }
        let (mut sources, mut destinations) = (op.sources(), op.destinations());
        let arguments = op.arguments().spell(|leaf| match leaf {
            Argument::Symbol(name) => name.to_string(),
            Argument::Write => self.names(destinations.next().into_iter()),
            _ => self.names(sources.next().into_iter()),
        });
        let modifiers: Modifiers = op.modifiers().iter().filter(|modifier| modifier.name() != UNIFIED).collect();
        let mut text = format!("{guard}{}{modifiers} {arguments}", op.opcode());
        drop(arguments);
        if let Some(address_end) = text.rfind(']').filter(|_| op.modifiers().has(UNIFIED)) {
            text.insert_str(address_end + 1, &format!(".{UNIFIED}"));
        }
        emit!(self.out, "\t{};", text.trim_end());
    }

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
        let is_below = |user: Op<'_>| user.block() == op.block() && op.is_before(user);
        let can_stay = op.block().is_some_and(Block::is_entry) || op.handle().users().all(is_below);
        let out = if can_stay { &mut self.out } else { &mut self.hoisted };
        emit!(out, "\t{declaration}{};", initial_value(op.initializer()));
    }

    fn call(&mut self, call: Call<'_>) {
        let targets =
            call.targets().map(|list| list.iter().filter_map(|it| it.get::<SymbolRef>()).map(SymbolRef::root));
        let listed = targets.map(|names| format!(".calltargets {}", separated(names, ", ")));
        let described = call.prototype().map(|prototype| format!(".callprototype {prototype}")).or(listed);
        let hint = match described {
            Some(directive) => {
                let label = self.new_label();
                emit!(self.out, "{label}: {directive};");
                format!(", {label}")
            }
            None => call.table().map(|table| format!(", {}", table.root())).unwrap_or_default(),
        };
        let guard = self.guard(call.guard());
        let returns = self.names(call.outputs().chain(call.returned()));
        let returns = if returns.is_empty() { returns } else { format!("({returns}), ") };
        let callee =
            call.callee().map_or_else(|| self.names(call.pointer().into_iter()), |name| name.root().to_string());
        let arguments = self.names(call.arguments());
        emit!(self.out, "\t{guard}call{} {returns}{callee}, ({arguments}){hint};", uni(call.uni()));
    }

    fn edges<'a>(&self, op: Op<'a>) -> Vec<(Block<'a>, Copies)> {
        let edges = op.cast::<BranchOp>().into_iter().flat_map(BranchOp::edges);
        edges.map(|(target, passed)| (target, self.registers.on_edge(target, passed))).collect()
    }

    /// Goes to `target`, by falling through if that comes straight after `last`.
    fn jump(&mut self, target: Block<'_>, last: Option<Block<'_>>, is_uni: bool) {
        if last.and_then(Block::next) != Some(target) {
            let label = self.label_of(target);
            emit!(self.out, "\tbra{} {label};", uni(is_uni));
        }
    }

    /// The label to which a branch goes for an edge. An edge with copies is split, and added to `split`.
    fn way<'a>(&mut self, edge: (Block<'a>, Copies), split: &mut Vec<(String, Block<'a>, Copies)>) -> String {
        if edge.1.is_empty() {
            return self.label_of(edge.0);
        }
        let label = self.new_label();
        split.push((label.clone(), edge.0, edge.1));
        label
    }

    fn write_split(&mut self, split: Vec<(String, Block<'_>, Copies)>) {
        for (label, target, copies) in split {
            emit!(self.out, "{label}:");
            self.copy(copies);
            self.jump(target, None, false);
        }
    }

    /// The one op of the taken block of `branch`, if it can be written with the guard in place of the branch.
    fn guarded_terminator<'a>(&self, branch: CondBra<'a>) -> Option<Op<'a>> {
        let taken = branch.successor(0);
        let is_own = branch.inline() && branch.block()?.next() == Some(taken) && taken.incoming().nth(1).is_none();
        let op = taken.first_op().filter(|op| is_own && (op.is::<Ret>() || op.is::<Exit>() || op.is::<Brx>()))?;
        let has_copies = !self.registers.before(op).is_empty() || self.edges(op).iter().any(|edge| !edge.1.is_empty());
        (taken.arguments().is_empty() && !has_copies).then_some(op)
    }

    fn conditional(&mut self, branch: CondBra<'_>) {
        let guard = self.guard(Some(Guard::new(branch.predicate(), branch.negated())));
        let (mut edges, mut split, mut last) = (self.edges(*branch), Vec::new(), branch.block());
        let ((otherwise, copies), taken) = (edges.remove(1), edges.remove(0));
        if let Some(op) = self.guarded_terminator(branch) {
            self.leave(op, &guard);
            self.absorbed.insert(taken.0.id());
            last = Some(taken.0);
        } else {
            let label = self.way(taken, &mut split);
            emit!(self.out, "\t{guard}bra{} {label};", uni(branch.uni()));
        }
        self.copy(copies);
        self.jump(otherwise, last.filter(|_| split.is_empty()), false);
        self.write_split(split);
    }

    /// Writes `op` if it is a `ret`, `exit` or `brx`.
    fn leave(&mut self, op: Op<'_>, guard: &str) {
        if let Some(ret) = op.cast::<Ret>() {
            emit!(self.out, "\t{guard}ret{};", uni(ret.uni()));
        } else if op.is::<Exit>() {
            emit!(self.out, "\t{guard}exit;");
        } else if let Some(brx) = op.cast::<Brx>() {
            let (mut split, list, index) = (Vec::new(), self.new_label(), self.name(brx.index()));
            let labels: Vec<_> = self.edges(op).into_iter().map(|edge| self.way(edge, &mut split)).collect();
            emit!(self.out, "{list}: .branchtargets {};", labels.join(", "));
            emit!(self.out, "\t{guard}brx.idx{} {index}, {list};", uni(brx.uni()));
            self.write_split(split);
        }
    }
}
