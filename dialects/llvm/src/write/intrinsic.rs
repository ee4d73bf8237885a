//! The ops that are calls in LLVM IR, but name no function: those of intrinsics, and inline assembly.
//!
//! An intrinsic that the module does not declare is declared at its end, with the type of its first call.

use std::collections::hash_map::Entry;

use isogloss_ir::define::Enumeration;
use isogloss_ir::signature::{ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES};
use isogloss_ir::{Attribute, Dictionary, Op, Text, Type, Value};
use rustc_hash::FxHashMap;

use super::Writer;
use crate::attributes::{
    AsmDialect, CALL_ARGUMENT_ATTRIBUTES, CALL_RESULT_ATTRIBUTES, ExceptionBehavior, MetadataSpelling, Poison,
    RoundingMode, TAIL_CALL, TailCall,
};
use crate::ops::{self, Argument, Extra, Intrinsic};
use crate::types::{MetadataType, void};

/// The variadic intrinsics, each with the number of its fixed parameters. A name stands for all that start so.
const VARIADIC: [(&str, usize); 13] = [
    ("llvm.coro.end.async", 2),
    ("llvm.coro.end.results", 0),
    ("llvm.coro.id.retcon", 6),
    ("llvm.coro.suspend.async", 3),
    ("llvm.coro.suspend.retcon", 0),
    ("llvm.experimental.deoptimize", 0),
    ("llvm.experimental.gc.statepoint", 5),
    ("llvm.experimental.guard", 1),
    ("llvm.experimental.patchpoint", 4),
    ("llvm.experimental.stackmap", 2),
    ("llvm.fake.use", 0),
    ("llvm.icall.branch.funnel", 0),
    ("llvm.localescape", 0),
];

/// How many fixed parameters the intrinsic `name` has, if it is variadic.
fn fixed_parameters(name: &Text) -> Option<usize> {
    VARIADIC.iter().find(|(start, _)| name.as_bytes().starts_with(start.as_bytes())).map(|&(_, count)| count)
}

/// The intrinsics that are called but not declared.
#[derive(Default)]
pub(super) struct Undeclared<'a> {
    positions: FxHashMap<Text, usize>,
    /// In the order of their first calls.
    declarations: Vec<Declaration<'a>>,
}

struct Declaration<'a> {
    name: Text,
    parameters: Vec<Type>,
    result: Type,
    first_call: Op<'a>,
    /// Whether it is called with several types under this one name. LLVM then declares it by itself for each.
    is_overloaded: bool,
}

/// An argument of the call of an intrinsic.
enum Passed<'a> {
    /// The operand at this position.
    Operand(usize, Value<'a>),
    Constant(Type, Attribute),
    /// A string of metadata.
    Word(String),
}

impl Passed<'_> {
    fn ty(&self) -> Type {
        match self {
            Self::Operand(_, value) => value.ty(),
            Self::Constant(ty, _) => *ty,
            Self::Word(_) => Type::new(MetadataType),
        }
    }
}

/// The arguments of the call that `op` stands for.
fn arguments_of(op: Intrinsic<'_>) -> Option<Vec<Passed<'_>>> {
    let mut operands = op.operands().enumerate().map(|(position, value)| Passed::Operand(position, value));
    let mut passed = Vec::new();
    for &argument in op.definition().signature.arguments {
        let property = argument.property().and_then(|name| op.attribute(name));
        passed.push(match argument {
            Argument::Value(..) => operands.next()?,
            Argument::PassThrough => {
                operands.next().unwrap_or_else(|| Passed::Constant(op.result(0).ty(), Attribute::new(Poison)))
            }
            Argument::Rounding => Passed::Word(RoundingMode::from_attribute(property?)?.to_metadata()),
            Argument::Exceptions => Passed::Word(ExceptionBehavior::from_attribute(property?)?.to_metadata()),
            Argument::Immediate(..) | Argument::ImmediateLength | Argument::Probability => {
                let ty = property?.ty()?;
                Passed::Constant(if ty.is_index() { Type::i64() } else { ty }, property?.clone())
            }
        });
    }
    Some(passed)
}

fn result_type(op: Op<'_>) -> Type {
    op.result_types().next().unwrap_or(void())
}

impl<'a> Writer<'a> {
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic<'a>) -> &mut Self {
        let op = *intrinsic;
        let definition = intrinsic.definition();
        let Some(arguments) = arguments_of(intrinsic) else { return self.foreign() };
        let types: Vec<Type> = arguments.iter().map(Passed::ty).collect();
        // LLVM also finds an intrinsic by its name without the types.
        let name = definition.mangled_name(&types, op.result_types().next());
        let name = Text::from(name.as_deref().unwrap_or(&definition.llvm_name));
        self.note_intrinsic(&name, types, op);

        let tail = op.attribute(TAIL_CALL).and_then(TailCall::from_attribute);
        self.call_start(op, tail.unwrap_or(TailCall::None)).name("@", &name).text("(");
        let extras = definition.signature.extras;
        self.list(arguments.iter().enumerate(), |w, (position, argument)| {
            w.ty(argument.ty());
            if extras.contains(&Extra::Alignment(position)) {
                w.alignment(op, " ");
            }
            match argument {
                &Passed::Operand(position, value) => w.argument_attributes(op, position).text(" ").value(value),
                Passed::Constant(ty, value) => w.text(" ").constant(*ty, value),
                Passed::Word(word) => w.text(" !\"").text(word).text("\""),
            }
        });
        let before_attributes = self.text(")").out.len();
        self.function_attributes(op);
        if self.out.len() == before_attributes && definition.signature.is_constrained() {
            self.text(" strictfp");
        }
        if extras.contains(&Extra::Bundles) { self.bundles(ops::bundles(op, 1)) } else { self }
    }

    pub(super) fn call_intrinsic(&mut self, call: ops::CallIntrinsic<'a>) -> &mut Self {
        let op = *call;
        let fixed = fixed_parameters(call.intrinsic());
        let parameters: Vec<Type> = call.arguments().types().take(fixed.unwrap_or(usize::MAX)).collect();
        self.call_start(op, TailCall::None);
        if fixed.is_some() {
            self.intrinsic_parameters(call.intrinsic(), &parameters).text(" ");
        }
        self.note_intrinsic(call.intrinsic(), parameters, op);
        self.name("@", call.intrinsic());
        self.text("(").arguments(op, call.arguments()).text(")").function_attributes(op).bundles(ops::bundles(op, 1))
    }

    pub(super) fn inline_assembly(&mut self, assembly: ops::InlineAsm<'a>) -> &mut Self {
        let op = *assembly;
        self.call_start(op, assembly.tail()).text("asm");
        self.text_if(assembly.has_side_effects(), " sideeffect").text_if(assembly.aligns_stack(), " alignstack");
        self.text_if(assembly.asm_dialect() == Some(AsmDialect::Intel), " inteldialect");
        self.text(" ").string(assembly.code()).text(", ").string(assembly.constraints()).text("(");
        self.list(assembly.arguments().enumerate(), |w, (position, argument)| {
            w.ty(argument.ty()).argument_attributes(op, position);
            let attributes = assembly.operand_attrs().and_then(|lists| lists.get(position)?.get::<Dictionary>());
            if let Some(element) = attributes.and_then(|attributes| attributes.get("elementtype")?.as_type()) {
                w.text(" elementtype(").ty(element).text(")");
            }
            w.text(" ").value(argument)
        });
        self.text(")").function_attributes(op)
    }

    /// Writes all that stands before the callee.
    fn call_start(&mut self, op: Op<'a>, tail: TailCall) -> &mut Self {
        self.tail(tail).text("call").flags(op);
        self.value_attributes(op, RESULT_ATTRIBUTES, 0).value_attributes(op, CALL_RESULT_ATTRIBUTES, 0);
        self.text(" ").ty(result_type(op)).text(" ")
    }

    fn argument_attributes(&mut self, op: Op<'a>, position: usize) -> &mut Self {
        self.value_attributes(op, ARGUMENT_ATTRIBUTES, position).value_attributes(
            op,
            CALL_ARGUMENT_ATTRIBUTES,
            position,
        )
    }

    /// Notes that `call` calls the intrinsic `name`, which needs a declaration unless the module has one.
    fn note_intrinsic(&mut self, name: &Text, parameters: Vec<Type>, call: Op<'a>) {
        let result = result_type(call);
        if let Some(symbol) = self.symbols.get(name) {
            let fits = symbol.cast::<ops::Func>().map(ops::Func::signature).is_some_and(|declared| {
                declared.result() == result && declared.inputs().eq(parameters.iter().copied())
            });
            if !fits {
                self.fail(format_args!(
                    "calls the intrinsic {name:?}, but the module has another symbol or type for it"
                ));
            }
            return;
        }
        let Undeclared { positions, declarations } = &mut self.intrinsics;
        match positions.entry(name.clone()) {
            Entry::Occupied(known) => {
                let known = &mut declarations[*known.get()];
                known.is_overloaded |= known.parameters != parameters || known.result != result;
            }
            Entry::Vacant(free) => {
                free.insert(declarations.len());
                let name = name.clone();
                declarations.push(Declaration { name, parameters, result, first_call: call, is_overloaded: false });
            }
        }
    }

    /// Writes the parameters of the intrinsic `name` in their parentheses.
    fn intrinsic_parameters(&mut self, name: &Text, parameters: &[Type]) -> &mut Self {
        self.text("(").list(parameters.iter().copied(), Self::ty);
        if fixed_parameters(name).is_some() {
            self.text_if(!parameters.is_empty(), ", ").text("...");
        }
        self.text(")")
    }

    pub(super) fn declare_intrinsics(&mut self) {
        for intrinsic in std::mem::take(&mut self.intrinsics.declarations) {
            if !intrinsic.is_overloaded {
                self.enter(intrinsic.first_call);
                self.text("\ndeclare ").ty(intrinsic.result).text(" ").name("@", &intrinsic.name);
                self.intrinsic_parameters(&intrinsic.name, &intrinsic.parameters).text("\n");
            }
        }
    }
}
