//! Instructions.

use std::collections::hash_map::Entry;
use std::ops::Range;

use isogloss_ir::attributes::DenseArray;
use isogloss_ir::define::Enumeration;
use isogloss_ir::signature::{ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES};
use isogloss_ir::{Attribute, Op, Text, Type, Values};

use super::Writer;
use crate::attributes::{Ordering, TailCall};
use crate::ops::{self, CallSiteOp, Index, constant_of};
use crate::spelling::{Form, plain_instruction};
use crate::types::{ArrayType, address_space, shaped_like, void};

impl<'a> Writer<'a> {
    /// Writes what follows the name of the result.
    pub(super) fn instruction(&mut self, op: Op<'a>) -> &mut Self {
        let Some(opcode) = op.name().as_str().strip_prefix("llvm.").filter(|_| op.name().is_registered()) else {
            return self.foreign();
        };
        match plain_instruction(opcode).map(|(_, form)| form) {
            Some(Form::Binary) => self.text(opcode).flags(op).pair(op),
            // MLIR allows a cast to the same address space, and LLVM has another name for that.
            Some(Form::Cast) if opcode == "addrspacecast" && op.operand(0).ty() == op.result(0).ty() => {
                self.text("bitcast").operands(op).text(" to ").ty(op.result(0).ty())
            }
            Some(Form::Cast) => self.text(opcode).flags(op).operands(op).text(" to ").ty(op.result(0).ty()),
            Some(Form::Typed(..)) => self.text(opcode).flags(op).operands(op),
            None if op.successors().len() > 0 || op.next().is_none() => self.terminator(op, opcode),
            None => self.special(op, opcode),
        };
        let weights = op.successors().next().and_then(|_| op.attribute("branch_weights")?.get::<DenseArray>());
        if let Some(weights) = weights.filter(|weights| !weights.is_empty()) {
            weights
                .integers()
                .fold(self.text(", !prof !{!\"branch_weights\""), |w, weight| w.text(", i32 ").number(weight))
                .text("}");
        }
        if op.is::<ops::Br>() || op.is::<ops::CondBr>() {
            self.loop_attachment(op);
        }
        self.attachments(op, ", ")
    }

    fn operands(&mut self, op: Op<'a>) -> &mut Self {
        self.text(" ").list(op.operands(), Self::typed_value)
    }

    /// Writes ` i8 %a, %b`.
    fn pair(&mut self, op: Op<'a>) -> &mut Self {
        self.text(" ").typed_value(op.operand(0)).text(", ").value(op.operand(1))
    }

    fn targets(&mut self, op: Op<'a>, positions: Range<usize>) -> &mut Self {
        self.list(positions, |w, position| w.target(op, position))
    }

    fn unwind(&mut self, op: Op<'a>, position: usize) -> &mut Self {
        if position < op.successors().len() {
            self.text(" unwind ").target(op, position)
        } else {
            self.text(" unwind to caller")
        }
    }

    fn terminator(&mut self, op: Op<'a>, opcode: &str) -> &mut Self {
        let count = op.successors().len();
        match opcode {
            "br" => self.text("br ").target(op, 0),
            "cond_br" => self.text("br ").typed_value(op.operand(0)).text(", ").targets(op, 0..2),
            "return" if op.operands().is_empty() => self.text("ret void"),
            "return" => self.text("ret").operands(op),
            "resume" => self.text("resume").operands(op),
            "unreachable" => self.text("unreachable"),
            "indirectbr" => {
                self.text("indirectbr ").typed_value(op.operand(0)).text(", [").targets(op, 0..count).text("]")
            }
            "invoke" => self.call(op, opcode).text("\n          to ").target(op, 0).unwind(op, 1),
            "callbr" => {
                self.call(op, opcode).text("\n          to ").target(op, 0).text(" [").targets(op, 1..count).text("]")
            }
            "catchret" => self.text("catchret from ").value(op.operand(0)).text(" to ").target(op, 0),
            "cleanupret" => self.text("cleanupret from ").value(op.operand(0)).unwind(op, 0),
            "catchswitch" => {
                let handlers = count - usize::from(op.attribute("has_unwind").is_some());
                self.text("catchswitch within ").value(op.operand(0));
                self.text(" [").targets(op, 0..handlers).text("]").unwind(op, handlers)
            }
            _ => {
                let Some(switch) = op.cast::<ops::Switch>() else { return self.foreign() };
                let ty = switch.value().ty();
                self.text("switch ").typed_value(switch.value()).text(", ").target(op, 0).text(" [");
                for (position, value) in (1..).zip(switch.case_values().into_iter().flat_map(|values| values.scalars()))
                {
                    self.text("\n    ").ty(ty).text(" ").constant(ty, &value).text(", ").target(op, position);
                }
                self.text("\n  ]")
            }
        }
    }

    fn special(&mut self, op: Op<'a>, opcode: &str) -> &mut Self {
        let has = |flag| op.attribute(flag).is_some();
        match opcode {
            "call" => self.call(op, opcode),
            "load" | "store" => {
                let is_atomic =
                    op.attribute("ordering").and_then(Ordering::from_attribute) != Some(Ordering::NotAtomic);
                self.text(opcode).text_if(is_atomic, " atomic").text_if(has("volatile_"), " volatile");
                self.text_if(op.cast().is_some_and(ops::Load::elementwise), " elementwise");
                op.results().types().fold(&mut *self, |w, ty| w.text(" ").ty(ty).text(",")).operands(op);
                if is_atomic { self.orderings(op, &["ordering"]) } else { self }.alignment(op, ", ")
            }
            "cmpxchg" => {
                self.text(opcode).text_if(has("weak"), " weak").text_if(has("volatile_"), " volatile").operands(op);
                self.orderings(op, &["success_ordering", "failure_ordering"]).alignment(op, ", ")
            }
            "fence" => self.text(opcode).orderings(op, &["ordering"]),
            "va_arg" => self.text(opcode).operands(op).text(", ").ty(op.result(0).ty()),
            "extractelement" => self.text(opcode).operands(op),
            "extractvalue" | "insertvalue" => {
                let position =
                    op.attribute("position").and_then(Attribute::get).into_iter().flat_map(DenseArray::integers);
                position.fold(self.text(opcode).operands(op), |w, index| w.text(", ").number(index))
            }
            "catchpad" | "cleanuppad" => {
                self.text(opcode).text(" within ").value(op.operand(0));
                self.text(" [").list(op.operands().skip(1), Self::typed_value).text("]")
            }
            _ => self.by_view(op),
        }
    }

    fn by_view(&mut self, op: Op<'a>) -> &mut Self {
        if let Some(address) = op.cast::<ops::GetElementPtr>() {
            self.text("getelementptr")
                .flags(op)
                .text(" ")
                .ty(address.elem_type())
                .text(", ")
                .typed_value(address.base());
            address.indices().fold(self, |w, index| match index {
                Index::Constant(index) => w.text(", i32 ").number(index),
                Index::Dynamic(index) => w.text(", ").typed_value(index),
            })
        } else if let Some(compare) = op.cast::<ops::ICmp>() {
            self.text("icmp").flags(op).text(" ").text(compare.predicate().keyword()).pair(op)
        } else if let Some(compare) = op.cast::<ops::FCmp>() {
            self.text("fcmp").flags(op).text(" ").text(compare.predicate().llvm_word()).pair(op)
        } else if let Some(record) = op.cast::<ops::DebugRecord>() {
            self.text("  #").node_body(record.record(), op)
        } else if let Some(alloca) = op.cast() {
            self.alloca(alloca)
        } else if let Some(update) = op.cast::<ops::AtomicRmw>() {
            self.text("atomicrmw ").text_if(update.is_volatile(), "volatile ");
            self.text_if(update.elementwise(), "elementwise ").text(update.operation().llvm_word());
            self.operands(op).orderings(op, &["ordering"]).alignment(op, ", ")
        } else if let Some(shuffle) = op.cast() {
            self.shuffle(shuffle)
        } else if let Some(pad) = op.cast::<ops::LandingPad>() {
            self.text("landingpad ").ty(pad.result().ty()).text_if(pad.cleanup(), " cleanup");
            let keyword = |ty: Type| if ty.is::<ArrayType>() { " filter " } else { " catch " };
            pad.clauses().fold(self, |w, clause| w.text(keyword(clause.ty())).typed_value(clause))
        } else if let Some(call) = op.cast::<ops::CallIntrinsic>() {
            match self.symbols.entry(call.intrinsic()) {
                Entry::Vacant(free) => {
                    free.insert(op);
                    self.intrinsics.push(call);
                }
                Entry::Occupied(known) if known.get().is::<ops::Func>() || known.get().name() == op.name() => {}
                Entry::Occupied(_) => _ = self.fail("calls an intrinsic whose name another symbol of the module has"),
            }
            self.text("call").flags(op).result_of(op, None).name("@", call.intrinsic()).arguments(op, call.arguments());
            self.text(")").bundles(ops::bundles(op, 1))
        } else {
            self.foreign()
        }
    }

    fn orderings(&mut self, op: Op<'a>, properties: &[&str]) -> &mut Self {
        if let Some(scope) = op.attribute("syncscope").and_then(Attribute::as_text) {
            self.text(" syncscope(").string(scope).text(")");
        }
        let orderings = properties.iter().filter_map(|name| Ordering::from_attribute(op.attribute(name)?));
        orderings.fold(self, |w, ordering| w.text(" ").text(ordering.keyword()))
    }

    fn alloca(&mut self, alloca: ops::Alloca<'a>) -> &mut Self {
        self.text("alloca ").text_if(alloca.inalloca(), "inalloca ").text_if(alloca.swifterror(), "swifterror ");
        self.ty(alloca.elem_type());
        if alloca.count().ty() != Type::i32() || constant_of(alloca.count()) != Some(1.into()) {
            self.text(", ").typed_value(alloca.count());
        }
        let space = address_space(alloca.result().ty()).filter(|&space| space != 0);
        self.alignment(*alloca, ", ").text_if(space.is_some(), ",").address_space(space)
    }

    fn shuffle(&mut self, shuffle: ops::ShuffleVector<'a>) -> &mut Self {
        let mask = shuffle.mask().integers();
        self.text("shufflevector").operands(*shuffle).text(", ");
        shaped_like(shuffle.result().ty(), Type::i32()).into_iter().fold(&mut *self, Self::ty);
        match [(0, " zeroinitializer"), (-1, " poison")].iter().find(|(each, _)| mask.clone().all(|lane| lane == *each))
        {
            Some((_, whole)) => self.text(whole),
            None => self
                .text(" <")
                .list(mask, |w, lane| if lane < 0 { w.text("i32 poison") } else { w.text("i32 ").number(lane) })
                .text(">"),
        }
    }

    fn call(&mut self, op: Op<'a>, opcode: &str) -> &mut Self {
        let Some(call) = op.cast::<CallSiteOp>() else { return self.foreign() };
        let tail = op.cast::<ops::Call>().map_or(TailCall::None, ops::Call::tail);
        if tail != TailCall::None {
            self.text(tail.keyword()).text(" ");
        }
        let space = match call.direct_callee() {
            Some(callee) => self
                .symbols
                .get(callee.root())
                .and_then(|callee| callee.cast::<ops::Func>()?.addr_space())
                .map(|space| space as u32),
            None => address_space(op.operand(0).ty()),
        };
        let space = space.filter(|&space| space != 0 || self.states_code_spaces);
        self.text(opcode).flags(op).convention(op).result_of(op, space);
        match call.direct_callee() {
            Some(callee) => self.symbol(callee.root()),
            None => match ops::assembly(op.operand(0)) {
                Some(assembly) => self.assembly(assembly),
                None => self.value(op.operand(0)),
            },
        };
        let caller = op.parent().and_then(Op::cast::<ops::Func>);
        let forwards = tail == TailCall::MustTail && caller.is_some_and(|caller| caller.signature().is_variadic());
        self.arguments(op, call.passed()).text_if(forwards && !call.passed().is_empty(), ", ").text_if(forwards, "...");
        self.text(")").group(op).bundles(call.bundles())
    }

    /// Writes what stands between the convention of a call and its callee.
    fn result_of(&mut self, call: Op<'a>, space: Option<u32>) -> &mut Self {
        let stated = call.attribute("var_callee_type").and_then(Attribute::as_type);
        self.value_attributes(call, RESULT_ATTRIBUTES, 0).address_space(space);
        self.text(" ").ty(stated.or(call.results().types().next()).unwrap_or(void())).text(" ")
    }

    /// Writes the arguments after an opening parenthesis.
    fn arguments(&mut self, call: Op<'a>, arguments: Values<'a>) -> &mut Self {
        self.text("(").list(arguments.enumerate(), |w, (position, argument)| {
            w.ty(argument.ty()).value_attributes(call, ARGUMENT_ATTRIBUTES, position).text(" ").value(argument)
        })
    }

    fn bundles(&mut self, bundles: impl Iterator<Item = (&'a Text, Values<'a>)>) -> &mut Self {
        let mut bundles = bundles.peekable();
        if bundles.peek().is_none() {
            return self;
        }
        self.text(" [ ")
            .list(bundles, |w, (tag, values)| w.string(tag).text("(").list(values, Self::typed_value).text(")"))
            .text(" ]")
    }
}
