//! The ops of the `func` dialect.

use isogloss_ir::constraints::{AnyFunction, AnyType};
use isogloss_ir::define::{DictionaryList, FlatSymbol};
use isogloss_ir::interfaces::{self, Callable, Callee};
use isogloss_ir::signature::check_function;
use isogloss_ir::symbols::{SymbolTables, Visibility};
use isogloss_ir::traits::{
    AffineScope, ConstantLike, HasParent, IsolatedFromAbove, Mergeable, Pure, ReturnLike, Symbol, Terminator,
};
use isogloss_ir::types::{FunctionType, Types};
use isogloss_ir::{
    BlockId, BlockPoint, Builder, Diagnostics, Op, OpId, Region, ResultNames, SymbolRef, Text, Type, Values, Verdict,
    counted, ensure, op, separated,
};
use isogloss_passes::interpreter::Interpret;

use crate::signature::{parse_func, print_func};

/// A function. With an empty body it is a declaration, which may not be public.
///
/// ```mlir
/// func.func private @abort()
/// func.func @twice(%x: i64 {tool.hint}) -> (i64, i64) attributes {no_inline} {
///   return %x, %x : i64, i64
/// }
/// ```
#[op(
    "func.func",
    traits(IsolatedFromAbove, AffineScope, Symbol),
    interfaces(Callable),
    default_dialect = "func",
    parse = parse_func,
    print = print_func,
    verify = verify_func
)]
pub struct Func {
    sym_name: Property<Text>,
    function_type: Property<FunctionType>,
    sym_visibility: Option<Property<Text>>,
    /// The attributes of each argument, whose names must have a dialect's prefix.
    arg_attrs: Option<Property<DictionaryList>>,
    /// The attributes of each result, likewise.
    res_attrs: Option<Property<DictionaryList>>,
    no_inline: Flag,
    body: Region,
}

impl Func<'_> {
    /// Makes a public function with an empty entry block, and returns both.
    ///
    /// ```
    /// # use isogloss_ir::{Context, InsertPoint, Ir, Type};
    /// use isogloss_func::ops::{Func, Return};
    /// use isogloss_ir::types::FunctionType;
    ///
    /// let mut ir = Ir::new(&Context::new().with::<isogloss_func::FuncDialect>()?);
    /// let b = &mut ir.builder_at_end();
    /// let (function, entry) = Func::define(b, "same", FunctionType::new([Type::i32()], [Type::i32()]));
    /// let argument = b.block(entry).argument(0).id();
    /// Return::build(b.move_to(InsertPoint::End(entry)), &[argument]);
    /// assert!(ir.op(function).to_string().starts_with("func.func @same(%arg0: i32) -> i32 {"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn define(builder: &mut Builder<'_>, name: impl Into<Text>, signature: FunctionType) -> (OpId, BlockId) {
        let function = Func::build(builder, name, signature.clone());
        let body = builder.op(function).region(0).id();
        (function, builder.create_block(BlockPoint::End(body), signature.inputs()))
    }

    /// Makes a private function without a body.
    pub fn declare(builder: &mut Builder<'_>, name: impl Into<Text>, signature: FunctionType) -> OpId {
        Func::builder(name, signature).sym_visibility(Text::from(Visibility::Private.keyword())).build(builder).id()
    }
}

impl<'a> Callable<'a> for Func<'a> {
    fn callable_region(&self) -> Option<Region<'a>> {
        Some(self.body()).filter(|body| !body.is_empty())
    }

    fn parameter_types(&self) -> Types<'a> {
        self.function_type().inputs()
    }

    fn return_types(&self) -> Types<'a> {
        self.function_type().results()
    }
}

fn verify_func(function: Func<'_>) -> Verdict {
    let signature = function.function_type();
    check_function(*function, signature.inputs(), signature.results())?;
    let is_public_declaration = function.body().is_empty() && function.visibility() == Visibility::Public;
    ensure!(function, !is_public_declaration, "has no body, so it cannot be public");
    Ok(())
}

/// Returns values from the enclosing function.
#[op(
    "func.return",
    traits(Mergeable, Terminator, HasParent<Func>, ReturnLike, Pure),
    interfaces(Interpret),
    syntax = "attr-dict ($values^ `:` type($values))?",
    verify = verify_return
)]
pub struct Return {
    values: Vec<Operand<AnyType>>,
}

fn verify_return(op: Return<'_>) -> Verdict {
    let Some(function) = op.parent().and_then(Op::cast_checked::<Func>) else { return Ok(()) };
    check_types(*op, "returns", op.values(), function, SignaturePart::Results)
}

/// One side of a function's signature.
#[derive(Clone, Copy)]
enum SignaturePart {
    Inputs,
    Results,
}

/// Checks that `values` have the types of one `part` of the signature of `function`. In the error, `verb` says what `op`
/// does with the values.
fn check_types(op: Op<'_>, verb: &str, values: Values<'_>, function: Func<'_>, part: SignaturePart) -> Verdict {
    /// For longer lists, the error shows only the first difference.
    const MOST_LISTED: usize = 16;

    let (declares, declared) = match part {
        SignaturePart::Inputs => ("takes", function.function_type().inputs()),
        SignaturePart::Results => ("returns", function.function_type().results()),
    };
    let actual = values.types();
    if actual.clone().eq(declared.clone()) {
        return Ok(());
    }

    let name = SymbolRef::new(function.sym_name());
    let mut pairs = actual.clone().zip(declared.clone()).enumerate();
    let message = if actual.len().max(declared.len()) <= MOST_LISTED {
        format!("{verb} ({}), but {name} {declares} {declared}", separated(actual, ", "))
    } else if let Some((index, (found, wanted))) = pairs.find(|(_, (found, wanted))| found != wanted) {
        format!("{verb} '{found}' as value #{index}, but {name} {declares} '{wanted}'")
    } else {
        format!("{verb} {}, but {name} {declares} {}", counted(actual.len(), "value"), declared.len())
    };
    Err(op.error(message).with_note(function.location().clone(), format_args!("{name} is declared here")).into())
}

/// The function that `op` refers to. It is `None` if the symbol cannot be looked up from here, or if the function is
/// invalid itself and so has an error of its own.
fn function_of<'a>(op: Op<'a>, symbol: &SymbolRef, tables: &SymbolTables<'a>) -> Result<Option<Func<'a>>, Diagnostics> {
    let Some(found) = tables.require(op, symbol)? else { return Ok(None) };
    if !found.is::<Func>() {
        let error = op.error(format_args!("refers to {symbol}, which is a '{}' and not a 'func.func'", found.name()));
        return Err(error.with_note(found.location().clone(), "defined here").into());
    }
    Ok(found.cast_checked())
}

/// Calls a function by its name.
#[op(
    "func.call",
    traits(Mergeable), interfaces(interfaces::Call, Interpret),
    syntax = "$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, $returned)",
    verify_symbols = verify_call
)]
pub struct Call {
    callee: Property<FlatSymbol>,
    arguments: Vec<Operand<AnyType>>,
    returned: Vec<Output<AnyType>>,
    arg_attrs: Option<Property<DictionaryList>>,
    res_attrs: Option<Property<DictionaryList>>,
    no_inline: Flag,
}

impl<'a> interfaces::Call<'a> for Call<'a> {
    fn target(&self) -> Callee<'a> {
        Callee::Symbol(self.callee())
    }

    fn call_arguments(&self) -> Values<'a> {
        self.arguments()
    }
}

fn verify_call<'a>(call: Call<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let Some(function) = function_of(*call, call.callee(), tables)? else { return Ok(()) };
    check_types(*call, "passes", call.arguments(), function, SignaturePart::Inputs)?;
    check_types(*call, "expects", call.returned(), function, SignaturePart::Results)
}

/// Calls a value of function type.
#[op(
    "func.call_indirect",
    traits(Mergeable),
    interfaces(interfaces::Call, Interpret),
    syntax = "$callee `(` $arguments `)` attr-dict `:` type($callee)"
)]
pub struct CallIndirect {
    callee: Operand<AnyFunction>,
    #[infer(callee.get().map(FunctionType::inputs))]
    arguments: Vec<Operand<AnyType>>,
    #[infer(callee.get().map(FunctionType::results))]
    returned: Vec<Output<AnyType>>,
    arg_attrs: Option<Property<DictionaryList>>,
    res_attrs: Option<Property<DictionaryList>>,
}

impl<'a> interfaces::Call<'a> for CallIndirect<'a> {
    fn target(&self) -> Callee<'a> {
        Callee::Value(self.callee())
    }

    fn call_arguments(&self) -> Values<'a> {
        self.arguments()
    }
}

/// A function as a value.
#[op(
    "func.constant",
    traits(Mergeable, ConstantLike, Pure),
    interfaces(Interpret),
    syntax = "attr-dict $value `:` type($result)",
    names = name_constant,
    verify_symbols = verify_constant
)]
pub struct Constant {
    value: Property<FlatSymbol>,
    result: Output<AnyType>,
}

fn name_constant(constant: Constant<'_>, names: &mut ResultNames<'_>) {
    names.suggest(constant.result(), "f");
}

fn verify_constant<'a>(constant: Constant<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let Some(function) = function_of(*constant, constant.value(), tables)? else { return Ok(()) };
    let found = constant.result().ty();
    let declared = function.function_type();
    ensure!(
        constant,
        found.get() == Some(declared),
        "has the type '{found}', but {} is a '{}'",
        constant.value(),
        Type::new(declared.clone())
    );
    Ok(())
}
