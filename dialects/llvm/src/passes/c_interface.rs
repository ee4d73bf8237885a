//! The functions `_mlir_ciface_NAME` that the attribute `llvm.emit_c_interface` asks for.
//!
//! LLVM does not return a struct as C does, so the C interface of a function that returns one takes a pointer to the
//! result as its first argument. Likewise it takes a parameter that is lowered to several values as a pointer to a struct
//! of them, which for a memref has the layout of its descriptor. For a definition, the interface is defined and calls the function. For a declaration it is the other way
//! round: the interface is declared, for C to define, and the function gets a body that calls it.

use std::ops::Range;

use isogloss_func::ops as func;
use isogloss_ir::attributes::Array;
use isogloss_ir::signature::{ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES, attributes_at};
use isogloss_ir::symbols::{self, SymbolTables};
use isogloss_ir::{
    Attribute, BlockPoint, Builder, Dictionary, InsertPoint, Ir, Location, Op, OpId, SymbolRef, Text, Type, ValueId,
    Verdict, bail, ensure,
};
use isogloss_passes::conversion::TypeConverter;
use isogloss_passes::{Run, pass};

use super::functions::{pack, unpack};
use super::memref_calls::{self, has_bare_pointers};
use crate::attributes::{DEBUG_LOCATION, Linkage};
use crate::debug::subprogram_of;
use crate::linkage::stated_linkage;
use crate::ops;
use crate::types::{FunctionType, StructType, pointer, void};

const EMIT_C_INTERFACE: &str = "llvm.emit_c_interface";

pass! {
    /// Gives each `func.func` the attribute `llvm.emit_c_interface`, so that it gets a C interface when it is lowered.
    pub struct LlvmRequestCWrappers("llvm-request-c-wrappers", Anchor, |_, run| request_all(run));
}

fn request_all(run: &mut Run<'_>) -> Verdict {
    let functions: Vec<OpId> = run.root().walk().filter(|op| op.is::<func::Func>()).map(Op::id).collect();
    for function in functions {
        run.set_attribute(function, EMIT_C_INTERFACE, Attribute::UNIT);
    }
    Ok(())
}

/// A function that is to get a C interface once it is lowered.
pub(super) struct Request {
    name: Text,
    /// Whether the interface shares the function's linkage. If not it is external, even for a private function.
    states_linkage: bool,
    /// For each parameter of the interface but the pointer to the result, the lowered parameters that it stands for.
    parameters: Vec<Range<usize>>,
}

/// The requests of the functions in `table`, which are not yet lowered.
pub(super) fn requests(table: Op<'_>, types: TypeConverter<'_>) -> Vec<Request> {
    let mut requests = Vec::new();
    for function in table.children().filter_map(Op::cast::<func::Func>) {
        if function.attribute(EMIT_C_INTERFACE).is_some() {
            let states_linkage = stated_linkage(*function).is_some();
            let mut parameters = Vec::new();
            let mut start = 0;
            for ty in function.function_type().inputs() {
                // A type without a counterpart is an error of the conversion, and then no interface is added.
                let passings = memref_calls::parameters([ty].into_iter(), has_bare_pointers(*function), &types);
                let count = passings.map_or(0, |passings| memref_calls::passed_types(&passings).len());
                parameters.extend((count > 0).then_some(start..start + count));
                start += count;
            }
            requests.push(Request { name: function.sym_name().clone(), states_linkage, parameters });
        }
    }
    requests
}

/// Adds the C interfaces to `table`, whose functions are lowered.
pub(super) fn add_interfaces(ir: &mut Ir, table: OpId, requests: &[Request]) -> Verdict {
    let tables = SymbolTables::new();
    let mut planned = Vec::new();
    for request in requests {
        let Some(function) = tables.lookup(ir.op(table), &request.name).and_then(Op::cast::<ops::Func>) else {
            continue;
        };
        let name = Text::from([b"_mlir_ciface_", request.name.as_bytes()].concat());
        ensure!(function, !function.signature().is_variadic(), "is variadic, so it can have no C interface");
        if tables.lookup(ir.op(table), &name).is_some() {
            bail!(function, "asks for the C interface {}, but that name is taken", SymbolRef::new(name));
        }
        planned.push((function.id(), name, request));
    }
    drop(tables);
    for (function, name, request) in planned {
        let interface = declare_interface(ir, function, name, &request.parameters);
        if ir.op(function).region(0).is_empty() {
            define_function(ir, function, interface, &request.parameters);
            continue;
        }
        if !request.states_linkage {
            ops::Func::set_linkage(ir, interface, Linkage::External);
            ir.remove_attribute(interface, symbols::VISIBILITY);
        }
        define_interface(ir, interface, function, &request.parameters);
    }
    Ok(())
}

fn view(ir: &Ir, function: OpId) -> ops::Func<'_> {
    ir.op(function).cast().expect("the function is lowered")
}

fn returned_struct(function: ops::Func<'_>) -> Option<Type> {
    function.signature().returned().filter(|ty| ty.is::<StructType>())
}

/// Makes the interface after `function`, with the attributes of that and no body.
fn declare_interface(ir: &mut Ir, function: OpId, name: Text, parameters: &[Range<usize>]) -> OpId {
    let original = view(ir, function);
    let signature = original.signature();
    let returns_struct = returned_struct(original).is_some();
    let mut inputs = Vec::new();
    let mut lists = Vec::new();
    // `None` stands for a pointer to a struct.
    let passed_as_is = parameters.iter().map(|parts| (parts.len() == 1).then_some(parts.start));
    for position in returns_struct.then_some(None).into_iter().chain(passed_as_is) {
        inputs.push(position.and_then(|position| signature.inputs().get(position)).unwrap_or(pointer(0)));
        let list = position.and_then(|position| attributes_at(*original, ARGUMENT_ATTRIBUTES, position));
        lists.push(Attribute::new(list.cloned().unwrap_or_else(Dictionary::new)));
    }
    let result = if returns_struct { void() } else { signature.result() };
    let takes_struct = parameters.iter().any(|parts| parts.len() > 1);

    let mut state = original.header();
    state.set_attribute(symbols::NAME, name).add_empty_regions(1);
    state.set_attribute("function_type", Type::new(FunctionType::new(result, inputs, false)));
    if original.attribute(ARGUMENT_ATTRIBUTES).is_some() {
        state.set_attribute(ARGUMENT_ATTRIBUTES, Attribute::new(Array::from_iter(lists)));
    }
    let interface = ir.create_op(InsertPoint::After(function), state);
    // A subprogram of the debug information belongs to one function.
    ir.remove_attribute(interface, DEBUG_LOCATION);
    if subprogram_of(ir.op(interface)).is_some() {
        let position = ir.op(interface).location().position();
        ir.set_location(interface, position.map_or(Location::UNKNOWN, Location::from));
    }
    if returns_struct {
        ir.remove_attribute(interface, RESULT_ATTRIBUTES);
    }
    if returns_struct || takes_struct {
        // Unlike the function, it goes through memory.
        ir.remove_attribute(interface, "memory_effects");
    }
    interface
}

/// Gives `function` an entry block, and returns a builder in that and the arguments.
fn start_body(ir: &mut Ir, function: OpId) -> (Builder<'_>, Vec<ValueId>) {
    let declared = view(ir, function);
    let (body, inputs, location) = (declared.body().id(), declared.signature().inputs(), declared.location().clone());
    let entry = ir.create_block(BlockPoint::End(body), inputs);
    let arguments = ir.block(entry).arguments().ids();
    let mut builder = ir.builder(InsertPoint::End(entry));
    builder.at(location);
    (builder, arguments)
}

/// Calls `callee` with its own convention and attributes, and returns the result.
fn call(b: &mut Builder<'_>, callee: OpId, arguments: &[ValueId]) -> Option<ValueId> {
    let (name, returned) = (view(b, callee).sym_name().clone(), view(b, callee).signature().returned());
    let call = ops::Call::direct(b, SymbolRef::new(name), arguments, returned);
    for name in ["CConv", ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES] {
        if let Some(value) = b.op(callee).attribute(name).cloned() {
            b.set_attribute(call, name, value);
        }
    }
    b.op(call).results().ids().pop()
}

/// Makes room on the stack for a `ty`.
fn allocate(b: &mut Builder<'_>, ty: Type) -> ValueId {
    let one = ops::Constant::build(b, 1, Type::i32());
    ops::Alloca::build(b, one, ty, pointer(0))
}

/// Gives `interface` a body that calls `function`.
fn define_interface(ir: &mut Ir, interface: OpId, function: OpId, parameters: &[Range<usize>]) {
    let returns_struct = returned_struct(view(ir, function)).is_some();
    let inputs: Vec<Type> = view(ir, function).signature().inputs().collect();
    let (mut b, arguments) = start_body(ir, interface);
    let mut passed = Vec::new();
    for (&argument, parts) in arguments[returns_struct.into()..].iter().zip(parameters) {
        if parts.len() == 1 {
            passed.push(argument);
        } else {
            let ty = Type::new(StructType::new(inputs[parts.clone()].iter().copied()));
            let packed = ops::Load::build(&mut b, argument, ty);
            passed.extend(unpack(&mut b, packed, parts.len()));
        }
    }
    let mut result = call(&mut b, function, &passed);
    if let Some(results) = result.take_if(|_| returns_struct) {
        ops::Store::build(&mut b, results, arguments[0]);
    }
    ops::Return::build(&mut b, result);
}

/// Gives `function` a body that calls `interface`.
fn define_function(ir: &mut Ir, function: OpId, interface: OpId, parameters: &[Range<usize>]) {
    // What the declaration told the linker is now true of the interface alone.
    ops::Func::set_linkage(ir, function, Linkage::Private);
    for name in ["visibility_", "dll_storage"] {
        ir.remove_attribute(function, name);
    }
    let returned = returned_struct(view(ir, function));
    let (mut b, arguments) = start_body(ir, function);
    let mut passed = Vec::from_iter(returned.map(|ty| allocate(&mut b, ty)));
    for parts in parameters {
        if let [argument] = arguments[parts.clone()] {
            passed.push(argument);
        } else {
            let packed = pack(&mut b, &arguments[parts.clone()]);
            let ty = b.value(packed).ty();
            let slot = allocate(&mut b, ty);
            ops::Store::build(&mut b, packed, slot);
            passed.push(slot);
        }
    }
    let mut result = call(&mut b, interface, &passed);
    if let Some(ty) = returned {
        result = Some(ops::Load::build(&mut b, passed[0], ty));
    }
    ops::Return::build(&mut b, result);
}
