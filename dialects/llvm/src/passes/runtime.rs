//! The functions of the C library that lowered code calls, and keeping the module's own symbols out of their way.
//!
//! A failed `cf.assert` prints through `write`, and LLVM compiles some float ops to calls such as `fmod`. In an object
//! file, any symbol of that name would be called in their place, even an internal one.

use isogloss_arith::ops as arith;
use isogloss_cf::ops as cf;
use isogloss_func::ops as func;
use isogloss_ir::attributes::Array;
use isogloss_ir::interfaces::CallableOp;
use isogloss_ir::traits::Terminator;
use isogloss_ir::{
    Attribute, BlockPoint, Builder, Diagnostic, Dictionary, FloatFormat, InsertPoint, Ir, Location, Op, OpId,
    SymbolRef, Text, Type, ValueId, Verdict,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::arith::has_extreme_intrinsic;
use crate::attributes::{ASM_LINE, CallingConvention, Linkage, MODULE_ASM, UnnamedAddress};
use crate::ops;
use crate::rules::is_declaration;
use crate::spelling::enum_property;
use crate::types::{ArrayType, FunctionType, pointer};

/// The name of a symbol in the object file. A first byte of 1 only tells LLVM to add no prefix.
fn linker_name(symbol: Op<'_>) -> Option<&[u8]> {
    let name = symbol.symbol_name()?.as_bytes();
    Some(name.strip_prefix(b"\x01").unwrap_or(name))
}

/// The functions of the math library that LLVM may call for `op`, on a target without an instruction for it.
fn math_functions(op: Op<'_>) -> Vec<String> {
    let stem = match op {
        _ if op.is::<arith::RemF>() => "fmod",
        _ if !op.results().types().any(has_extreme_intrinsic) => return Vec::new(),
        _ if op.is::<arith::MaximumF>() => "fmaximum",
        _ if op.is::<arith::MinimumF>() => "fminimum",
        _ if op.is::<arith::MaxNumF>() => "fmaximum_num",
        _ if op.is::<arith::MinNumF>() => "fminimum_num",
        _ => return Vec::new(),
    };
    let suffixes: &[&str] = match op.result(0).ty().element_or_self().float_format() {
        Some(FloatFormat::F64) => &[""],
        Some(FloatFormat::F80) => &["l"],
        Some(FloatFormat::F128) => &["l", "f128"],
        _ => &["f"],
    };
    suffixes.iter().map(|suffix| format!("{stem}{suffix}")).collect()
}

/// The functions of the math library that the ops of one module may need, each with the first op that does.
pub(super) struct MathLibrary(FxHashMap<Vec<u8>, Location>);

impl MathLibrary {
    /// Looks at `table` before it is lowered.
    pub(super) fn needed_by(table: Op<'_>) -> Self {
        let mut needed = FxHashMap::default();
        for op in table.children().filter(|op| op.is::<CallableOp>()).flat_map(Op::walk) {
            for name in math_functions(op) {
                needed.entry(name.into_bytes()).or_insert_with(|| op.location().clone());
            }
        }
        Self(needed)
    }

    /// Makes each internal symbol with such a name private, which leaves the name out of the object file. It is an error
    /// if `table` exports one.
    pub(super) fn keep_reachable(&self, ir: &mut Ir, table: OpId) -> Verdict {
        let mut hidden = Vec::new();
        for symbol in ir.op(table).children() {
            let Some(user) = linker_name(symbol).and_then(|name| self.0.get(name)) else { continue };
            let Some(linkage) = enum_property::<Linkage>(symbol, "linkage").filter(|_| !is_declaration(symbol)) else {
                continue;
            };
            if !linkage.is_local() {
                let message = "LLVM may compile this op to a call of the math library, but the module exports a symbol \
                               with the name of that function";
                let error = Diagnostic::error(user.clone(), message);
                return Err(error.with_note(symbol.location().clone(), "rename this, or make it private").into());
            }
            hidden.push(symbol.id());
        }
        for symbol in hidden {
            ir.set_attribute(symbol, "linkage", Linkage::Private);
        }
        Ok(())
    }
}

/// A function of the C library that can print to standard error.
#[derive(Clone, Copy)]
enum Printer {
    Write,
    Dprintf,
}

impl Printer {
    fn name(self) -> &'static str {
        match self {
            Self::Write => "write",
            Self::Dprintf => "dprintf",
        }
    }

    fn signature(self) -> FunctionType {
        match self {
            Self::Write => FunctionType::new(Type::i64(), vec![Type::i32(), pointer(0), Type::i64()], false),
            Self::Dprintf => FunctionType::new(Type::i32(), vec![Type::i32(), pointer(0)], true),
        }
    }

    /// Whether `symbol` declares just this function, and promises nothing else of it.
    fn is_declared_by(self, symbol: Op<'_>) -> bool {
        if symbol.symbol_name().is_none_or(|name| *name != *self.name()) {
            return false;
        }
        let signature = self.signature();
        if let Some(function) = symbol.cast::<func::Func>() {
            let ty = function.function_type();
            let has_type = ty.inputs().eq(signature.inputs()) && ty.results().eq(signature.results());
            let has_attributes = !symbol.discardable_attributes().is_empty()
                || function.arg_attrs().is_some()
                || function.res_attrs().is_some();
            return has_type && !signature.is_variadic() && !has_attributes && function.body().is_empty();
        }
        let Some(function) = symbol.cast::<ops::Func>() else { return false };
        let is_plain = function.linkage() == Linkage::External
            && *function.convention() == CallingConvention::C
            && function.addr_space().is_none()
            && ["attrs", "arg_attrs", "res_attrs", "memory_effects"]
                .iter()
                .all(|name| symbol.attribute(name).is_none());
        is_plain && function.body().is_empty() && *function.signature() == signature
    }

    /// Whether the `module asm` of `table` has its name, and so may define it.
    fn is_named_in_assembly(self, table: Op<'_>) -> bool {
        let lines = table.attribute(MODULE_ASM).and_then(Attribute::get).into_iter().flat_map(Array::iter);
        let mut texts = lines.filter_map(|line| match line.get::<Dictionary>() {
            Some(entries) => entries.get(ASM_LINE)?.as_text(),
            None => line.as_text(),
        });
        texts.any(|text| memchr::memmem::find(text.as_bytes(), self.name().as_bytes()).is_some())
    }

    /// Declares the first printer whose name means nothing else in `table`. `None` if there is none.
    fn declare(ir: &mut Ir, table: OpId, end: InsertPoint) -> Option<Self> {
        for printer in [Self::Write, Self::Dprintf] {
            let has_name = |&symbol: &Op<'_>| linker_name(symbol) == Some(printer.name().as_bytes());
            let namesakes: Vec<_> = ir.op(table).children().filter(has_name).collect();
            let is_taken = namesakes.iter().any(|&symbol| !printer.is_declared_by(symbol));
            if is_taken || printer.is_named_in_assembly(ir.op(table)) {
                continue;
            }
            if namesakes.is_empty() {
                ops::Func::declare(&mut ir.builder(end), printer.name(), printer.signature());
            }
            return Some(printer);
        }
        None
    }

    /// The bytes to pass for `message`.
    fn encode(self, message: Vec<u8>) -> Vec<u8> {
        let Self::Dprintf = self else { return message };
        let mut format = Vec::new();
        for byte in message {
            match byte {
                b'%' => format.extend(b"%%"),
                // It would end the format, so it is printed from the one argument.
                0 => format.extend(b"%1$c"),
                _ => format.push(byte),
            }
        }
        format.push(0);
        format
    }

    /// Prints the global `text`, which has `length` bytes.
    fn call(self, b: &mut Builder<'_>, text: Text, length: usize) {
        let standard_error = ops::Constant::build(b, 2, Type::i32());
        let text = ops::AddressOf::build(b, SymbolRef::new(text), pointer(0));
        let last: ValueId = match self {
            Self::Write => ops::Constant::build(b, length as i64, Type::i64()),
            Self::Dprintf => ops::Constant::build(b, 0, Type::i32()),
        };
        let signature = self.signature();
        let call = ops::Call::direct(b, self.name(), &[standard_error, text, last], signature.returned());
        if signature.is_variadic() {
            ops::Call::set_var_callee_type(b, call, Some(Type::new(signature)));
        }
    }
}

/// Turns each `cf.assert` in the functions of `table` into a branch to a block that prints its message and traps.
pub(super) fn expand_assertions(ir: &mut Ir, table: OpId, are_located: bool) {
    let in_functions = ir.op(table).children().filter(|op| op.is::<CallableOp>()).flat_map(Op::children);
    let assertions: Vec<OpId> = in_functions.filter(|op| op.is::<cf::Assert>()).map(Op::id).collect();
    let Some(last) = ir.op(table).children().next_back().filter(|_| !assertions.is_empty()) else { return };
    let end = match last.block() {
        Some(block) if !last.has_trait::<Terminator>() => InsertPoint::End(block.id()),
        _ => InsertPoint::Before(last.id()),
    };
    let taken: FxHashSet<Text> = ir.op(table).children().filter_map(Op::symbol_name).cloned().collect();
    let names = (0..).map(|number| Text::from(format!("assertion.{number}"))).filter(|name| !taken.contains(name));
    let printer = Printer::declare(ir, table, end);

    // From the back, so that no op is moved by more than one split.
    for (assertion, name) in assertions.into_iter().rev().zip(names) {
        let op = ir.op(assertion);
        let (Some(view), Some(block)) = (op.cast::<cf::Assert>(), op.block()) else { continue };
        let (condition, location, block) = (view.condition().id(), op.location().clone(), block.id());
        let place = location.position().filter(|_| are_located).map(|at| format!("{at}: error: ")).unwrap_or_default();
        let message = [place.as_bytes(), view.message().as_bytes(), b"\n"].concat();

        let rest = ir.split_block(assertion);
        ir.erase_op(assertion).expect("an assertion has no results");
        let failure = ir.create_block(BlockPoint::After(block), []);
        let mut builder = ir.builder(InsertPoint::End(block));
        let b = builder.at(location);
        ops::CondBr::build(b, condition, rest, &[], failure, &[]);
        if let Some(printer) = printer {
            let bytes = printer.encode(message);
            let length = bytes.len();
            define_string(b.move_to(end), &name, bytes);
            printer.call(b.move_to(InsertPoint::End(failure)), name, length);
        }
        ops::CallIntrinsic::build(b.move_to(InsertPoint::End(failure)), "llvm.trap", &[], &[], None);
        ops::Unreachable::build(b);
    }
}

fn define_string(b: &mut Builder<'_>, name: &Text, bytes: Vec<u8>) {
    let global =
        ops::Global::build(b, name, Type::new(ArrayType::new(bytes.len() as u64, Type::i8())), Linkage::Private);
    ops::Global::set_value(b, global, Some(Text::from(bytes).into()));
    ops::Global::set_is_constant(b, global, true);
    ops::Global::set_unnamed_addr(b, global, Some(UnnamedAddress::Global));
}
