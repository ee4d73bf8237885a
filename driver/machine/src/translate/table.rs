//! Which method translates each op.

use std::sync::LazyLock;

use isogloss_ir::{Op, OpDef, OpName};
use isogloss_llvm::ops::{self, Intrinsic};
use rustc_hash::FxHashMap;

use super::Translator;
use super::arithmetic::Cast;
use crate::emit::Sign::{Signed, Unsigned};
use crate::emit::{FloatOp, IntegerOp};
use crate::unsupported::{Fallible, Unsupported};

type Handler = for<'t, 'a> fn(&mut Translator<'t, 'a>, Op<'a>) -> Fallible<()>;

/// Makes the table from lines of the form `Ops => |translator, view| body;`.
macro_rules! handlers {
    ($($($name:ident)|+ => |$translator:pat_param, $view:pat_param| $body:expr;)*) => {{
        let mut table: FxHashMap<OpName, Handler> = FxHashMap::default();
        $($(
            table.insert(ops::$name::op_name(), |$translator, op| {
                let $view = op.cast::<ops::$name>().expect("the op has this name");
                $body
            });
        )+)*
        table
    }};
}

static HANDLERS: LazyLock<FxHashMap<OpName, Handler>> = LazyLock::new(|| {
    handlers! {
        Add => |t, op| t.integer_op(*op, IntegerOp::Add);
        Sub => |t, op| t.integer_op(*op, IntegerOp::Sub);
        Mul => |t, op| t.integer_op(*op, IntegerOp::Mul);
        UDiv => |t, op| t.integer_op(*op, IntegerOp::Div(Unsigned));
        SDiv => |t, op| t.integer_op(*op, IntegerOp::Div(Signed));
        URem => |t, op| t.integer_op(*op, IntegerOp::Rem(Unsigned));
        SRem => |t, op| t.integer_op(*op, IntegerOp::Rem(Signed));
        And => |t, op| t.integer_op(*op, IntegerOp::And);
        Or => |t, op| t.integer_op(*op, IntegerOp::Or);
        Xor => |t, op| t.integer_op(*op, IntegerOp::Xor);
        Shl => |t, op| t.integer_op(*op, IntegerOp::ShiftLeft);
        LShr => |t, op| t.integer_op(*op, IntegerOp::ShiftRight(Unsigned));
        AShr => |t, op| t.integer_op(*op, IntegerOp::ShiftRight(Signed));
        FAdd => |t, op| t.float_op(*op, FloatOp::Add);
        FSub => |t, op| t.float_op(*op, FloatOp::Sub);
        FMul => |t, op| t.float_op(*op, FloatOp::Mul);
        FDiv => |t, op| t.float_op(*op, FloatOp::Div);
        FRem => |t, op| t.remainder(op);
        FNeg => |t, op| t.negate(op);
        ICmp => |t, op| t.compare_integers(op);
        FCmp => |t, op| t.compare_floats(op);
        Select => |t, op| t.select(op);
        // Each part already has one fixed value.
        Freeze => |t, op| t.copy(op.value(), op.result());

        Trunc | ZExt | PtrToInt | PtrToAddr | IntToPtr | AddrSpaceCast => |t, op| t.cast(*op, Cast::Resize(Unsigned));
        SExt => |t, op| t.cast(*op, Cast::Resize(Signed));
        FPTrunc | FPExt => |t, op| t.cast(*op, Cast::Float);
        FPToUI => |t, op| t.cast(*op, Cast::ToInteger(Unsigned));
        FPToSI => |t, op| t.cast(*op, Cast::ToInteger(Signed));
        UIToFP => |t, op| t.cast(*op, Cast::ToFloat(Unsigned));
        SIToFP => |t, op| t.cast(*op, Cast::ToFloat(Signed));
        Bitcast => |t, op| t.bitcast(op);

        ExtractValue => |t, op| t.extract_member(op);
        InsertValue => |t, op| t.insert_member(op);
        ExtractElement => |t, op| t.extract_lane(op);
        InsertElement => |t, op| t.insert_lane(op);
        ShuffleVector => |t, op| t.shuffle(op);

        Alloca => |t, op| t.alloca(op);
        GetElementPtr => |t, op| t.address_op(op);
        Load => |t, op| t.load(op);
        Store => |t, op| t.store(op);
        CmpXchg => |t, op| t.compare_and_exchange(op);
        AtomicRmw => |t, op| t.update_atomically(op);
        Fence => |t, op| t.fence(op);
        VaArg => |t, op| t.next_argument(op);

        Br => |t, op| t.jump(op);
        CondBr => |t, op| t.branch(op);
        Switch => |t, op| t.switch(op);
        IndirectBr => |t, op| t.indirect_branch(op);
        Return => |t, op| t.leave(op);
        Unreachable => |t, _| t.unreachable();

        Call => |t, op| t.call(op);
        Invoke => |t, op| t.invoke(op);
        CallIntrinsic => |t, op| t.intrinsic_by_name(*op, op.intrinsic(), op.arguments());
        InlineAsm => |t, op| t.inline_assembly(op);
        CallBr => |_, _| Err(Unsupported::new("inline assembly is not supported"));
        LandingPad => |t, op| t.landing_pad(op);
        Resume => |t, op| t.resume(op);

        // A constant is made anew wherever it is used, so that it need not stay in a register.
        Constant | Zero | Undef | Poison | NoneToken | AddressOf | BlockAddress | DsoLocalEquivalent => |_, _| Ok(());
        BlockTag | Phi | NoAliasScopeDecl | MetadataValue => |_, _| Ok(());
        DbgDeclare | DbgValue | DbgLabel | DebugRecord | DebugTag => |_, _| Ok(());
    }
});

pub(super) fn translate<'a>(translator: &mut Translator<'_, 'a>, op: Op<'a>) -> Fallible<()> {
    if let Some(handler) = HANDLERS.get(&op.name()) {
        handler(translator, op)
    } else if let Some(intrinsic) = op.cast::<Intrinsic>() {
        translator.intrinsic(op, intrinsic.llvm_name(), op.operands())
    } else {
        Err(Unsupported::op(op))
    }
}
