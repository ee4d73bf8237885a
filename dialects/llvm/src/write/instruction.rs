//! Instructions, apart from [phis](super::body) and [calls](super::call).

use std::ops::Range;

use isogloss_ir::attributes::DenseArray;
use isogloss_ir::{Op, OpView, Text, Type};

use super::Writer;
use crate::attributes::Ordering;
use crate::ops::{self, Index, constant_of};
use crate::spelling::{Form, form_of};
use crate::types::{ArrayType, address_space, shaped_like};

/// The view of `op`, whose name the caller has matched.
fn view<'a, V: OpView<'a>>(op: Op<'a>) -> V {
    op.cast().expect("the op has the name of the view")
}

impl<'a> Writer<'a> {
    /// Writes an instruction from its opcode to its attachments.
    pub(super) fn instruction(&mut self, op: Op<'a>) -> &mut Self {
        let Some(opcode) = op.name().as_str().strip_prefix("llvm.").filter(|_| op.name().is_registered()) else {
            return self.foreign();
        };
        match form_of(opcode) {
            Some(form) => self.regular(op, opcode, form),
            None => self.irregular(op, opcode),
        };
        self.attachments(op, ", ")
    }

    fn regular(&mut self, op: Op<'a>, opcode: &str, form: Form) -> &mut Self {
        // MLIR allows a cast to the same address space, and LLVM has another name for that.
        let is_identity = opcode == "addrspacecast" && op.operand(0).ty() == op.result(0).ty();
        self.text(if is_identity { "bitcast" } else { opcode }).flags(op);
        match form {
            Form::Binary => self.operand_pair(op),
            Form::Cast => self.operands(op).text(" to ").ty(op.result(0).ty()),
            Form::TypedOperands { .. } => self.operands(op),
        }
    }

    /// Writes an instruction that has a syntax of its own. `name` is that of its op, without `llvm.`.
    fn irregular(&mut self, op: Op<'a>, name: &str) -> &mut Self {
        let successors = op.successors().len();
        match name {
            "call" => self.call(op, name),
            "call_intrinsic" => self.call_intrinsic(view(op)),
            "inline_asm" => self.inline_assembly(view(op)),
            "invoke" => self.call(op, name).text("\n          to ").target(op, 0).unwind(op, 1),
            "callbr" => {
                self.call(op, name).text("\n          to ").target(op, 0);
                self.text(" [").targets(op, 1..successors).text("]")
            }
            "br" => self.text("br ").target(op, 0),
            "cond_br" => self.text("br ").typed_value(op.operand(0)).text(", ").targets(op, 0..2),
            "switch" => self.switch(view(op)),
            "indirectbr" => {
                self.text("indirectbr ").typed_value(op.operand(0)).text(", [").targets(op, 0..successors).text("]")
            }
            "return" if op.operands().is_empty() => self.text("ret void"),
            "return" => self.text("ret").operands(op),
            "unreachable" => self.text(name),
            "resume" | "extractelement" => self.text(name).operands(op),
            "icmp" => {
                let predicate = view::<ops::ICmp>(op).predicate();
                self.text(name).flags(op).text(" ").text(predicate.keyword()).operand_pair(op)
            }
            "fcmp" => {
                let predicate = view::<ops::FCmp>(op).predicate();
                self.text(name).flags(op).text(" ").text(predicate.llvm_word()).operand_pair(op)
            }
            "alloca" => self.alloca(view(op)),
            "load" => self.load(view(op)),
            "store" => self.store(view(op)),
            "cmpxchg" => self.cmpxchg(view(op)),
            "atomicrmw" => self.atomicrmw(view(op)),
            "fence" => {
                let fence: ops::Fence<'a> = view(op);
                self.text(name).sync_scope(fence.syncscope()).ordering(fence.ordering())
            }
            "getelementptr" => self.getelementptr(view(op)),
            "va_arg" => self.text(name).operands(op).text(", ").ty(op.result(0).ty()),
            "shufflevector" => self.shufflevector(view(op)),
            "extractvalue" => self.text(name).operands(op).member_position(view::<ops::ExtractValue>(op).position()),
            "insertvalue" => self.text(name).operands(op).member_position(view::<ops::InsertValue>(op).position()),
            "landingpad" => self.landingpad(view(op)),
            "catchswitch" => {
                let handlers = successors - usize::from(view::<ops::CatchSwitch>(op).has_unwind());
                self.text("catchswitch within ").value(op.operand(0));
                self.text(" [").targets(op, 0..handlers).text("]").unwind(op, handlers)
            }
            "catchpad" | "cleanuppad" => {
                self.text(name).text(" within ").value(op.operand(0));
                self.text(" [").list(op.operands().skip(1), Self::typed_value).text("]")
            }
            "catchret" => self.text("catchret from ").value(op.operand(0)).text(" to ").target(op, 0),
            "cleanupret" => self.text("cleanupret from ").value(op.operand(0)).unwind(op, 0),
            "intr.experimental.noalias.scope.decl" => self.scope_declaration(op),
            _ => match op.cast() {
                Some(intrinsic) => self.intrinsic(intrinsic),
                None => self.foreign(),
            },
        }
    }

    /// Writes all operands with their types: ` i8 %0, ptr %1`.
    fn operands(&mut self, op: Op<'a>) -> &mut Self {
        self.text(" ").list(op.operands(), Self::typed_value)
    }

    /// Writes two operands of one type: ` i8 %0, %1`.
    fn operand_pair(&mut self, op: Op<'a>) -> &mut Self {
        self.text(" ").typed_value(op.operand(0)).text(", ").value(op.operand(1))
    }
}

// Branches and exceptions.
impl<'a> Writer<'a> {
    fn targets(&mut self, op: Op<'a>, positions: Range<usize>) -> &mut Self {
        self.list(positions, |w, position| w.target(op, position))
    }

    /// Writes where `op` unwinds to: its successor at `position`, or the caller if it has none there.
    fn unwind(&mut self, op: Op<'a>, position: usize) -> &mut Self {
        if position < op.successors().len() {
            self.text(" unwind ").target(op, position)
        } else {
            self.text(" unwind to caller")
        }
    }

    fn switch(&mut self, switch: ops::Switch<'a>) -> &mut Self {
        let ty = switch.value().ty();
        self.text("switch ").typed_value(switch.value()).text(", ").target(*switch, 0).text(" [");
        for (case, value) in switch.cases().enumerate() {
            self.text("\n    ").ty(ty).text(" ").constant(ty, &value).text(", ").target(*switch, case + 1);
        }
        self.text("\n  ]")
    }

    fn landingpad(&mut self, pad: ops::LandingPad<'a>) -> &mut Self {
        self.text("landingpad ").ty(pad.result().ty()).text_if(pad.cleanup(), " cleanup");
        for clause in pad.clauses() {
            self.text(if clause.ty().is::<ArrayType>() { " filter " } else { " catch " });
            self.ty(clause.ty()).text(" ").computed(clause);
        }
        self
    }
}

// Memory.
impl<'a> Writer<'a> {
    fn alloca(&mut self, alloca: ops::Alloca<'a>) -> &mut Self {
        self.text("alloca ").text_if(alloca.inalloca(), "inalloca ").text_if(alloca.swifterror(), "swifterror ");
        self.ty(alloca.elem_type());
        let has_default_count = alloca.count().ty() == Type::i32() && constant_of(alloca.count()) == Some(1.into());
        if !has_default_count {
            self.text(", ").typed_value(alloca.count());
        }
        let space = address_space(alloca.result().ty()).filter(|&space| space != 0);
        self.alignment(*alloca, ", ").text_if(space.is_some(), ",").address_space(space)
    }

    fn sync_scope(&mut self, scope: Option<&Text>) -> &mut Self {
        match scope {
            Some(scope) => self.text(" syncscope(").string(scope).text(")"),
            None => self,
        }
    }

    /// Writes the ordering of an access, if that is atomic.
    fn ordering(&mut self, ordering: Ordering) -> &mut Self {
        if ordering == Ordering::NotAtomic { self } else { self.text(" ").text(ordering.keyword()) }
    }

    fn load(&mut self, load: ops::Load<'a>) -> &mut Self {
        self.text("load").text_if(load.ordering() != Ordering::NotAtomic, " atomic");
        self.text_if(load.is_volatile(), " volatile").text_if(load.elementwise(), " elementwise");
        self.text(" ").ty(load.result().ty()).text(",").operands(*load);
        self.sync_scope(load.syncscope()).ordering(load.ordering()).alignment(*load, ", ")
    }

    fn store(&mut self, store: ops::Store<'a>) -> &mut Self {
        self.text("store").text_if(store.ordering() != Ordering::NotAtomic, " atomic");
        self.text_if(store.is_volatile(), " volatile").operands(*store);
        self.sync_scope(store.syncscope()).ordering(store.ordering()).alignment(*store, ", ")
    }

    fn cmpxchg(&mut self, exchange: ops::CmpXchg<'a>) -> &mut Self {
        self.text("cmpxchg").text_if(exchange.is_weak(), " weak").text_if(exchange.is_volatile(), " volatile");
        self.operands(*exchange).sync_scope(exchange.syncscope());
        self.ordering(exchange.success_ordering()).ordering(exchange.failure_ordering()).alignment(*exchange, ", ")
    }

    fn atomicrmw(&mut self, update: ops::AtomicRmw<'a>) -> &mut Self {
        self.text("atomicrmw ").text_if(update.is_volatile(), "volatile ");
        self.text_if(update.elementwise(), "elementwise ").text(update.operation().llvm_word()).operands(*update);
        self.sync_scope(update.syncscope()).ordering(update.ordering()).alignment(*update, ", ")
    }

    fn getelementptr(&mut self, address: ops::GetElementPtr<'a>) -> &mut Self {
        self.text("getelementptr").flags(*address).text(" ").ty(address.elem_type());
        self.text(", ").typed_value(address.base());
        for index in address.indices() {
            match index {
                Index::Constant(index) => self.text(", i32 ").number(index),
                Index::Dynamic(index) => self.text(", ").typed_value(index),
            };
        }
        self
    }
}

// Vectors and aggregates.
impl<'a> Writer<'a> {
    fn shufflevector(&mut self, shuffle: ops::ShuffleVector<'a>) -> &mut Self {
        self.text("shufflevector").operands(*shuffle).text(", ");
        if let Some(mask_type) = shaped_like(shuffle.result().ty(), Type::i32()) {
            self.ty(mask_type);
        }
        // The mask of a scalable vector can only be one of these two words.
        let mask = shuffle.mask().integers();
        if mask.clone().all(|lane| lane == 0) {
            return self.text(" zeroinitializer");
        }
        if mask.clone().all(|lane| lane == -1) {
            return self.text(" poison");
        }
        self.text(" <");
        self.list(mask, |w, lane| if lane < 0 { w.text("i32 poison") } else { w.text("i32 ").number(lane) });
        self.text(">")
    }

    fn member_position(&mut self, position: &DenseArray) -> &mut Self {
        for index in position.integers() {
            self.text(", ").number(index);
        }
        self
    }
}
