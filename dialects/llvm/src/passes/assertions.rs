//! Lowering `cf.assert`.
//!
//! A failed assertion prints its message through the C library, and traps. In an object file, a symbol of the module that
//! has the name of the library's function would be called in its place, so there are two functions to choose from.

use isogloss_cf::ops as cf;
use isogloss_func::ops as func;
use isogloss_ir::attributes::Array;
use isogloss_ir::layout::DataLayout;
use isogloss_ir::traits::Terminator;
use isogloss_ir::{
    Attribute, BlockPoint, Builder, Dictionary, InsertPoint, Ir, Op, OpId, SymbolRef, Text, Type, Verdict,
};
use rustc_hash::FxHashSet;

use super::math_library::linker_name;
use crate::attributes::{ASM_LINE, CallingConvention, Linkage, MODULE_ASM, UnnamedAddress};
use crate::ops;
use crate::types::{ArrayType, FunctionType, pointer};

/// A function of the C library that can print to standard error.
#[derive(Clone, Copy)]
enum Printer {
    /// `write`, with the type of a `size_t`.
    Write(Type),
    Dprintf,
}

impl Printer {
    fn name(self) -> &'static str {
        match self {
            Self::Write(_) => "write",
            Self::Dprintf => "dprintf",
        }
    }

    fn signature(self) -> FunctionType {
        match self {
            Self::Write(size) => FunctionType::new(size, vec![Type::i32(), pointer(0), size], false),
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
            && ["attrs", "arg_attrs", "res_attrs", "memory_effects", "passthrough", "will_return"]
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
    fn declare(ir: &mut Ir, table: OpId, end: InsertPoint, size: Type) -> Option<Self> {
        for printer in [Self::Write(size), Self::Dprintf] {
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
        let last = match self {
            Self::Write(size) => ops::Constant::build(b, Attribute::integer(size, length as i64), size),
            Self::Dprintf => ops::Constant::build(b, 0, Type::i32()),
        };
        let signature = self.signature();
        let call = ops::Call::direct(b, self.name(), &[standard_error, text, last], signature.returned());
        if signature.is_variadic() {
            ops::Call::set_var_callee_type(b, call, Some(Type::new(signature)));
        }
    }
}

/// Turns each of `assertions`, which stand directly in the functions of `table`, into a branch to a block that prints its
/// message and traps.
pub(super) fn expand(ir: &mut Ir, table: OpId, assertions: &[OpId], are_located: bool) -> Verdict {
    let Some(last) = ir.op(table).children().next_back().filter(|_| !assertions.is_empty()) else { return Ok(()) };
    let end = match last.block() {
        Some(block) if !last.has_trait::<Terminator>() => InsertPoint::End(block.id()),
        _ => InsertPoint::Before(last.id()),
    };
    let taken: FxHashSet<Text> = ir.op(table).children().filter_map(Op::symbol_name).cloned().collect();
    let names = (0..).map(|number| Text::from(format!("assertion.{number}"))).filter(|name| !taken.contains(name));
    let size = Type::integer(DataLayout::of(ir.op(table))?.address_space(0).offset_bits.clamp(8, 64));
    let printer = Printer::declare(ir, table, end, size);

    // From the back, so that no op is moved by more than one split.
    for (&assertion, name) in assertions.iter().rev().zip(names) {
        let op = ir.op(assertion);
        let (Some(view), Some(block)) = (op.cast::<cf::Assert>(), op.block()) else { continue };
        let condition = view.condition().id();
        let location = op.location().clone();
        let block = block.id();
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
    Ok(())
}

fn define_string(b: &mut Builder<'_>, name: &Text, bytes: Vec<u8>) {
    let global =
        ops::Global::build(b, name, Type::new(ArrayType::new(bytes.len() as u64, Type::i8())), Linkage::Private);
    ops::Global::set_value(b, global, Some(Text::from(bytes).into()));
    ops::Global::set_is_constant(b, global, true);
    ops::Global::set_unnamed_addr(b, global, Some(UnnamedAddress::Global));
}
