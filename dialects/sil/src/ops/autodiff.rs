//! Automatic differentiation: functions that are bundled with their derivatives, and the witnesses that name those.
//!
//! A function has two derivatives. Its JVP (Jacobian-vector product) is for forward mode, and its VJP (vector-Jacobian
//! product) for reverse mode. Each returns what the function does, and a linear map.

use isogloss_ir::define::FlatSymbol;
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::traits::SymbolTable;
use isogloss_ir::{Diagnostics, Op, SymbolRef, Text, Type, Verdict, bail, counted, ensure, op};
use rustc_hash::FxHashSet;

use super::Func;
use super::check::{expect_kind, expect_type};
use super::module::referent;
use super::spec::instructions;
use crate::attributes::{Component, IndexList, Linkage, Stage};
use crate::types::{Convention, Differentiability, Function, FunctionType, make, strip_wrappers};

instructions! {
    /// Bundles a function with its JVP and its VJP. A pass of Swift's adds those where they are left out.
    DifferentiableFunction(
        "sil.differentiable_function", "% { with_derivative &derivatives% }", Bundle(Differentiability::Reverse),
        verify = verify_differentiable
    ) {
        original: Operand<Function>,
        /// None, or the JVP and then the VJP.
        derivatives: Vec<Operand<Function>>,
        #[takes(Vec<i64>)]
        parameter_indices: Property<IndexList>,
        #[takes(Vec<i64>)]
        result_indices: Property<IndexList>,
        result: Output<Function>,
    }
    /// Bundles a linear function with its transpose.
    LinearFunction(
        "sil.linear_function", "% { with_transpose % }", Bundle(Differentiability::Linear), verify = verify_linear
    ) {
        original: Operand<Function>,
        transpose: Option<Operand<Function>>,
        #[takes(Vec<i64>)]
        parameter_indices: Property<IndexList>,
        result: Output<Function>,
    }
    /// The original, the JVP or the VJP in a differentiable function.
    DifferentiableFunctionExtract(
        "sil.differentiable_function_extract", "% { as $ }", Extracted,
        verify = |op: DifferentiableFunctionExtract<'_>| verify_extract(*op, op.component(), false)
    ) {
        component: Property<Component>,
        bundle: Operand<Function>,
        result: Output<Function>,
    }
    /// The original or the transpose in a linear function.
    LinearFunctionExtract(
        "sil.linear_function_extract", "%", Extracted,
        verify = |op: LinearFunctionExtract<'_>| verify_extract(*op, op.component(), true)
    ) {
        component: Property<Component>,
        bundle: Operand<Function>,
        result: Output<Function>,
    }
    /// The JVP, VJP or transpose of a function, from its `sil.differentiability_witness`.
    DifferentiabilityWitnessFunction(
        "sil.differentiability_witness_function", "&witness { as $ }", WrittenOrUnknown,
        verify_symbols = verify_witness_function
    ) {
        component: Property<Component>,
        differentiability: Property<Differentiability>,
        original: Property<FlatSymbol>,
        #[takes(Vec<i64>)]
        parameter_indices: Property<IndexList>,
        #[takes(Vec<i64>)]
        result_indices: Property<IndexList>,
        /// Swift's text for the generic signature under which the function is differentiable.
        signature: Option<Property<Text>>,
        result: Output<Function>,
    }
}

/// Says that a function is differentiable at some of its parameters and results, and names the derivatives that are
/// known.
#[op("sil.differentiability_witness", syntax = "$original attr-dict", verify_symbols = verify_witness)]
pub struct DifferentiabilityWitness {
    original: Property<FlatSymbol>,
    differentiability: Property<Differentiability>,
    #[takes(Vec<i64>)]
    parameter_indices: Property<IndexList>,
    #[takes(Vec<i64>)]
    result_indices: Property<IndexList>,
    /// Swift's text for the generic signature under which the function is differentiable.
    signature: Option<Property<Text>>,
    linkage: Option<Property<Linkage>>,
    jvp: Option<Property<FlatSymbol>>,
    vjp: Option<Property<FlatSymbol>>,
}

/// The type of the `component` of a value of the type `bundle`, as far as it can be told.
pub(crate) fn component_type(bundle: Type, component: Component) -> Option<Type> {
    let function: &FunctionType = strip_wrappers(bundle).get()?;
    match component {
        Component::Original => make(function.clone().without_differentiability()).ok(),
        Component::Jvp | Component::Vjp => make(function.derivative()?).ok(),
        Component::Transpose => None,
    }
}

/// Whether the components of a bundle have the types that follow from its own. Swift's passes do not keep to that: they
/// specialize an original without its derivatives, and pass large values by address.
fn has_exact_types(op: Op<'_>) -> bool {
    Stage::at(op) == Stage::Raw
}

/// Checks that each list of indices is strictly increasing, and within the parameters or results of `original`.
fn verify_indices(op: Op<'_>, original: &FunctionType, parameters: &[i64], results: Option<&[i64]>) -> Verdict {
    // What a function changes in place or yields counts as a result, after the others.
    let is_changed = |it: Convention| matches!(it, Convention::Inout | Convention::InoutAliasable);
    let changed_count = original.parameters().filter(|slot| is_changed(slot.convention())).count();
    let result_count = original.results().len() + changed_count + original.yields().len();
    let lists = [("parameter", Some(parameters), original.parameters().len()), ("result", results, result_count)];
    for (noun, indices, count) in lists {
        let Some(indices) = indices else { continue };
        ensure!(op, !indices.is_empty(), "needs at least one {noun} to differentiate");
        ensure!(op, indices.is_sorted_by(|a, b| a < b), "needs its {noun} indices in rising order, each once");
        if let Some(index) = indices.iter().find(|&&index| !usize::try_from(index).is_ok_and(|it| it < count)) {
            bail!(op, "names {noun} #{index}, but its function has {}", counted(count, noun));
        }
    }
    Ok(())
}

/// Checks an op that makes a bundle of its first operand.
fn verify_bundle(op: Op<'_>, parameters: &[i64], results: Option<&[i64]>, is_linear: bool) -> Verdict {
    let (original, bundle) = (op.operand(0).ty(), op.result(0).ty());
    verify_kind(op, "its result", bundle, is_linear)?;
    let Some(function) = strip_wrappers(original).get::<FunctionType>() else { return Ok(()) };
    expect_kind(
        op,
        "its operand",
        original,
        "a function without derivatives",
        Some(function.differentiability().is_none()),
    )?;
    verify_indices(op, function, parameters, results)?;
    verify_component(op, "its operand", original, bundle, Component::Original)
}

/// Checks that `found`, which is the type of `what`, is that of the `component` of `bundle`.
fn verify_component(op: Op<'_>, what: &str, found: Type, bundle: Type, component: Component) -> Verdict {
    match component_type(bundle, component) {
        Some(wanted) if has_exact_types(op) => expect_type(op, what, found, wanted),
        _ => Ok(()),
    }
}

/// Checks that `ty` is a linear function, or else a differentiable one that is not linear.
fn verify_kind(op: Op<'_>, what: &str, ty: Type, is_linear: bool) -> Verdict {
    let Some(function) = strip_wrappers(ty).get::<FunctionType>() else { return Ok(()) };
    let fits = function.differentiability().is_some_and(|kind| (kind == Differentiability::Linear) == is_linear);
    let wanted = if is_linear { "a linear function" } else { "a differentiable function" };
    expect_kind(op, what, ty, wanted, Some(fits))
}

fn verify_differentiable(op: DifferentiableFunction<'_>) -> Verdict {
    verify_bundle(*op, &op.parameter_indices(), Some(&op.result_indices()), false)?;
    ensure!(op, matches!(op.derivatives().len(), 0 | 2), "needs both a JVP and a VJP, or neither");
    // The two differ only in the type of their linear map, which is not known.
    for (what, derivative) in ["its JVP", "its VJP"].into_iter().zip(op.derivatives()) {
        verify_component(*op, what, derivative.ty(), op.original().ty(), Component::Jvp)?;
    }
    Ok(())
}

fn verify_linear(op: LinearFunction<'_>) -> Verdict {
    verify_bundle(*op, &op.parameter_indices(), None, true)
}

fn verify_extract(op: Op<'_>, component: Component, is_linear: bool) -> Verdict {
    let (bundle, result) = (op.operand(0).ty(), op.result(0).ty());
    verify_kind(op, "its operand", bundle, is_linear)?;
    let is_there = match component {
        Component::Original => true,
        Component::Jvp | Component::Vjp => !is_linear,
        Component::Transpose => is_linear,
    };
    ensure!(op, is_there, "cannot extract a `{component}`");
    verify_component(op, "its result", result, bundle, component)
}

fn signature_of<'a>(
    op: Op<'a>,
    symbol: &SymbolRef,
    tables: &SymbolTables<'a>,
) -> Result<Option<&'static FunctionType>, Diagnostics> {
    Ok(referent::<Func>(op, symbol, tables)?.and_then(|function| function.function_type().get()))
}

/// Checks what every derivative has, whatever generic parameters it binds: the parameters of the original, and one more
/// result.
fn verify_shape(op: Op<'_>, what: &str, derivative: &FunctionType, original: &FunctionType) -> Verdict {
    let (parameters, results) = (original.parameters().len(), original.results().len() + 1);
    let fits = derivative.parameters().len() == parameters && derivative.results().len() == results;
    ensure!(op, fits, "needs {what} to have {} and {}", counted(parameters, "parameter"), counted(results, "result"));
    Ok(())
}

fn verify_witness<'a>(op: DifferentiabilityWitness<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let Some(original) = signature_of(*op, op.original(), tables)? else { return Ok(()) };
    verify_indices(*op, original, &op.parameter_indices(), Some(&op.result_indices()))?;
    for (what, symbol) in [("its JVP", op.jvp()), ("its VJP", op.vjp())] {
        if let Some(symbol) = symbol
            && let Some(derivative) = signature_of(*op, symbol, tables)?
        {
            verify_shape(*op, what, derivative, original)?;
        }
    }
    Ok(())
}

/// What an instruction says of the witness that it uses. Generic signatures are left out, since Swift may spell one in
/// two ways.
#[derive(PartialEq, Eq, Hash)]
struct WitnessKey {
    original: Text,
    parameters: Vec<i64>,
    results: Vec<i64>,
}

fn witnesses_of(module: Op<'_>) -> FxHashSet<WitnessKey> {
    let key = |witness: DifferentiabilityWitness<'_>| WitnessKey {
        original: witness.original().root().clone(),
        parameters: witness.parameter_indices(),
        results: witness.result_indices(),
    };
    module.children().filter_map(Op::cast_checked).map(key).collect()
}

fn verify_witness_function<'a>(op: DifferentiabilityWitnessFunction<'a>, tables: &SymbolTables<'a>) -> Verdict {
    ensure!(op, op.component() != Component::Original, "can give only a `jvp`, a `vjp` or a `transpose`");
    let Some(original) = signature_of(*op, op.original(), tables)? else { return Ok(()) };
    let Some(module) = op.ancestors().find(|it| it.has_trait::<SymbolTable>()) else { return Ok(()) };
    let key = WitnessKey {
        original: op.original().root().clone(),
        parameters: op.parameter_indices(),
        results: op.result_indices(),
    };
    let is_declared = tables.index(module, || witnesses_of(module)).contains(&key);
    ensure!(op, is_declared, "needs a witness for {} with these parameters and results", op.original());
    let is_derivative = op.component() != Component::Transpose && Stage::at(*op) != Stage::Lowered;
    match op.result().ty().get::<FunctionType>() {
        Some(derivative) if is_derivative => verify_shape(*op, "its result", derivative, original),
        _ => Ok(()),
    }
}
