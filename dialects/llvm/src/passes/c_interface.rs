//! The functions `_mlir_ciface_NAME` that the attribute `llvm.emit_c_interface` asks for.
//!
//! LLVM does not return a struct as C does, so the C interface of a function that returns one takes a pointer to the
//! result as its first argument. For a definition, the interface is defined and calls the function. For a declaration
//! it is the other way round: the interface is declared, for C to define, and the function gets a body that calls it.

use isogloss_func::ops as func;
use isogloss_ir::attributes::Array;
use isogloss_ir::signature::{ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES};
use isogloss_ir::symbols::{self, SymbolTables};
use isogloss_ir::{
    Attribute, BlockPoint, Builder, Dictionary, InsertPoint, Ir, Location, Op, OpId, SymbolRef, Text, Type, ValueId,
    Verdict, bail, ensure,
};

use crate::attributes::{DEBUG_LOCATION, Linkage};
use crate::debug::subprogram_of;
use crate::linkage::stated_linkage;
use crate::ops;
use crate::types::{FunctionType, StructType, pointer, void};

/// A function that is to get a C interface once it is lowered.
pub(super) struct Request {
    name: Text,
    /// Whether the interface shares the function's linkage. If not it is external, even for a private function.
    states_linkage: bool,
}

/// The requests of the functions in `table`, which are not yet lowered.
pub(super) fn requests(table: Op<'_>) -> Vec<Request> {
    let mut requests = Vec::new();
    for function in table.children().filter_map(Op::cast::<func::Func>) {
        if function.attribute("llvm.emit_c_interface").is_some() {
            let states_linkage = stated_linkage(*function).is_some();
            requests.push(Request { name: function.sym_name().clone(), states_linkage });
        }
    }
    requests
}

/// Adds the C interfaces to `table`, whose functions are lowered.
pub(super) fn add_interfaces(ir: &mut Ir, table: OpId, requests: &[Request]) -> Verdict {
    let (tables, mut planned) = (SymbolTables::new(), Vec::new());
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
        let interface = declare_interface(ir, function, name);
        if ir.op(function).region(0).is_empty() {
            define_function(ir, function, interface);
            continue;
        }
        if !request.states_linkage {
            ops::Func::set_linkage(ir, interface, Linkage::External);
            ir.remove_attribute(interface, symbols::VISIBILITY);
        }
        define_interface(ir, interface, function);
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
fn declare_interface(ir: &mut Ir, function: OpId, name: Text) -> OpId {
    let original = view(ir, function);
    let (signature, returns_struct) = (original.signature(), returned_struct(original).is_some());
    let argument_lists = original.attribute(ARGUMENT_ATTRIBUTES).and_then(Attribute::get::<Array>).cloned();
    let mut state = original.header();
    state.set_attribute(symbols::NAME, name).add_empty_regions(1);
    let interface = ir.create_op(InsertPoint::After(function), state);
    // A subprogram of the debug information belongs to one function.
    ir.remove_attribute(interface, DEBUG_LOCATION);
    if subprogram_of(ir.op(interface)).is_some() {
        let position = ir.op(interface).location().position();
        ir.set_location(interface, position.map_or(Location::UNKNOWN, Location::from));
    }
    if returns_struct {
        let inputs = [pointer(0)].into_iter().chain(signature.inputs()).collect();
        ops::Func::set_function_type(ir, interface, Type::new(FunctionType::new(void(), inputs, false)));
        if let Some(lists) = argument_lists {
            let shifted: Array = [Attribute::new(Dictionary::new())].into_iter().chain(lists.iter().cloned()).collect();
            ir.set_attribute(interface, ARGUMENT_ATTRIBUTES, Attribute::new(shifted));
        }
        // Unlike the function, it returns nothing and writes to memory.
        ir.remove_attribute(interface, RESULT_ATTRIBUTES);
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

fn define_interface(ir: &mut Ir, interface: OpId, function: OpId) {
    let returns_struct = returned_struct(view(ir, function)).is_some();
    let (mut b, arguments) = start_body(ir, interface);
    let mut result = call(&mut b, function, &arguments[returns_struct.into()..]);
    if let Some(results) = result.take_if(|_| returns_struct) {
        ops::Store::build(&mut b, results, arguments[0]);
    }
    ops::Return::build(&mut b, result);
}

fn define_function(ir: &mut Ir, function: OpId, interface: OpId) {
    // What the declaration told the linker is now true of the interface alone.
    ops::Func::set_linkage(ir, function, Linkage::Private);
    for name in ["visibility_", "dll_storage"] {
        ir.remove_attribute(function, name);
    }
    let returned = returned_struct(view(ir, function));
    let (mut b, arguments) = start_body(ir, function);
    let result = match returned {
        Some(ty) => {
            let one = ops::Constant::build(&mut b, 1, Type::i32());
            let slot = ops::Alloca::build(&mut b, one, ty, pointer(0));
            call(&mut b, interface, &[&[slot], &arguments[..]].concat());
            Some(ops::Load::build(&mut b, slot, ty))
        }
        None => call(&mut b, interface, &arguments),
    };
    ops::Return::build(&mut b, result);
}
