//! Calls and closures.

use std::borrow::Cow;

use isogloss_ir::constraints::{AnyType, I1};
use isogloss_ir::define::PropertyValue;
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::traits::Terminator;
use isogloss_ir::{
    Builder, Diagnostics, Invalid, Op, OpId, Text, Type, Value, ValueId, Verdict, bail, counted, ensure,
};

use super::check::{
    expect_defined_by, expect_kind, expect_successor_argument, expect_type, expect_types, signature_around,
};
use super::existentials::opened_by;
use super::memory::address_of;
use super::spec::instructions;
use super::{Func, FunctionRef};
use crate::Typing;
use crate::types::{
    self, Address, AddressType, Coroutine, Function, FunctionType, NamedType, Object, OpenedType, ParameterType,
    Relation, Representation, Slot, make, strip_wrappers,
};

instructions! {
    /// Calls a function that does not throw. The arguments start with an address for each indirect result.
    Apply("sil.apply", "&call%", Returned, verify = verify_apply, verify_symbols = verify_bounds) {
        callee: Operand<Function>,
        substitutions: Option<Property<Vec<Type>>>,
        arguments: Vec<Operand<AnyType>>,
        result: Output<AnyType>,
        /// Whether the callee has an error result, but is known not to throw here.
        nothrow: Flag,
        /// Whether the callee is asynchronous, but is known not to suspend here.
        noasync: Flag,
    }
    /// Calls a function, and goes on with its result or with its error.
    TryApply(
        "sil.try_apply", "&call% , normal ^ , error ^", Nothing,
        traits(Terminator), verify = verify_try_apply, verify_symbols = verify_bounds
    ) {
        callee: Operand<Function>,
        substitutions: Option<Property<Vec<Type>>>,
        arguments: Vec<Operand<AnyType>>,
        normal_target: Successor,
        error_target: Successor,
        noasync: Flag,
    }
    /// Runs a coroutine up to its `yield`, and gives what it yields and a token.
    BeginApply("sil.begin_apply", "&call%", Yielded, verify = verify_begin_apply, verify_symbols = verify_bounds) {
        callee: Operand<Function>,
        substitutions: Option<Property<Vec<Type>>>,
        arguments: Vec<Operand<AnyType>>,
        /// What it yields, and then, for a `yield_once_2` coroutine, its frame. Swift prints that after the token.
        yielded: Vec<Output<AnyType>>,
        #[infer(types::builtin("SILToken"))]
        token: Output<Object>,
        nothrow: Flag,
        noasync: Flag,
    }
    /// Resumes a coroutine, and runs it to its end. Since Swift 6.1 it gives what the coroutine returns.
    EndApply("sil.end_apply", "% { as $ }", WrittenOrNothing, verify = verify_end_apply) {
        token: Operand<Object>,
        result: Option<Output<Object>>,
    }
    /// Aborts a coroutine.
    AbortApply("sil.abort_apply", "%", Nothing, verify = verify_token) { token: Operand<Object> }
    /// A closure that holds the last arguments of a function.
    PartialApply(
        "sil.partial_apply", "&call%", Closure, verify = verify_partial_apply, verify_symbols = verify_bounds
    ) {
        callee: Operand<Function>,
        substitutions: Option<Property<Vec<Type>>>,
        arguments: Vec<Operand<AnyType>>,
        result: Output<Function>,
        /// Whether a call borrows the closure. Otherwise it consumes it.
        callee_guaranteed: Flag,
        /// Whether it cannot escape, and borrows its arguments. Otherwise it consumes them.
        on_stack: Flag,
    }
    /// The method by which a type meets a requirement of a protocol.
    WitnessMethod(
        "sil.witness_method", "$lookup_type , ##method { , %: } : $", Written, verify = verify_witness_method
    ) {
        lookup_type: Property<Type>,
        method: Property<Text>,
        /// The value that opens the type, if that is an opened archetype.
        opening: Option<Operand<AnyType>>,
        result: Output<Function>,
        /// Swift's text for the method's type in source.
        formal_type: Option<Property<Text>>,
    }
    /// The address of the closure in the storage of a block.
    ProjectBlockStorage("sil.project_block_storage", "%", Derived(captured, block_storage)) {
        storage: Operand<Address>,
        #[infer(captured(storage))]
        result: Output<Address>,
    }
    /// A block on the stack, which calls `invoke` with its storage.
    InitBlockStorageHeader("sil.init_block_storage_header", "% , invoke &invoke% , type $", Written) {
        storage: Operand<Address>,
        invoke: Operand<Function>,
        substitutions: Option<Property<Vec<Type>>>,
        result: Output<Function>,
    }
    /// An owned copy of a block, on the heap.
    CopyBlock("sil.copy_block", "%", Same(0), same_type(value, result)) {
        value: Operand<Object>,
        result: Output<Object>,
    }
    /// Whether anything else refers to a closure.
    IsEscapingClosure("sil.is_escaping_closure", "%", Fixed(Type::i1)) {
        closure: Operand<Object>,
        #[infer(Type::i1())]
        result: Output<I1>,
    }
    /// Consumes a closure, and tells whether anything else still refers to it.
    DestroyNotEscapedClosure("sil.destroy_not_escaped_closure", "%", Fixed(Type::i1)) {
        closure: Operand<Object>,
        #[infer(Type::i1())]
        result: Output<I1>,
    }
    /// Consumes a function, and wraps it in a thunk that a later pass is to write. Its option says of which kind.
    Thunk("sil.thunk", "&call%", WrittenOrUnknown) {
        function: Operand<Function>,
        substitutions: Option<Property<Vec<Type>>>,
        result: Output<Function>,
    }
}

impl<'a> BeginApply<'a> {
    /// The frame that a `yield_once_2` coroutine allocates, which a `dealloc_stack` frees.
    pub fn frame(self) -> Option<Value<'a>> {
        self.yielded().next_back().filter(|_| has_frame(self.callee().ty()))
    }
}

/// Whether `callee` is the type of a coroutine that allocates its own frame.
pub(crate) fn has_frame(callee: Type) -> bool {
    strip_wrappers(callee).get().and_then(FunctionType::coroutine) == Some(Coroutine::YieldOnce2)
}

/// The types of the results of a `begin_apply` of `callee`, apart from the token.
pub(crate) fn yielded_types(callee: &FunctionType) -> impl Iterator<Item = Type> + Clone {
    let has_frame = callee.coroutine() == Some(Coroutine::YieldOnce2);
    callee.yields().map(Slot::value_type).chain(has_frame.then(|| types::address(types::builtin("SILToken"))))
}

/// The address of the storage of a block that holds what is at the address `ty`.
fn block_storage(ty: Type) -> Option<Type> {
    address_of(make(NamedType::new("@block_storage".into(), vec![types::pointee(ty)?])).ok()?)
}

/// The address of what the block storage at `ty` holds.
fn captured(ty: Type) -> Option<Type> {
    if types::is_wildcard(types::object(ty)) {
        return address_of(types::unknown());
    }
    let storage = types::pointee(ty)?.get().filter(|it: &&NamedType| it.name().as_str() == "@block_storage")?;
    make(AddressType::new(*storage.arguments().next()?)).ok()
}

/// The type of the function that `call` calls, with its substitutions: `call` is an `apply`, `try_apply`,
/// `begin_apply` or `partial_apply`. `None` for any other op, and if the type is unknown or does not fit them.
pub fn callee_type(call: Op<'_>) -> Option<Cow<'static, FunctionType>> {
    let is_call = call.is::<Apply>() || call.is::<TryApply>() || call.is::<BeginApply>() || call.is::<PartialApply>();
    if !is_call {
        return None;
    }
    let callee = call.operands().next()?;
    instantiated(callee.ty(), call.attribute("substitutions")).ok().flatten()
}

/// The type `callee` with the generic arguments in `substitutions`. It is `None` if `callee` is not a function type,
/// and an error if the arguments do not fit.
pub(crate) fn instantiated(
    callee: Type,
    substitutions: Option<&isogloss_ir::Attribute>,
) -> Result<Option<Cow<'static, FunctionType>>, Invalid> {
    let substitutions = substitutions.and_then(Vec::<Type>::read).unwrap_or_default();
    let Some(function) = strip_wrappers(callee).get::<FunctionType>() else { return Ok(None) };
    function.instantiate(&substitutions).map(Some)
}

impl Apply<'_> {
    /// Makes a call whose result has the type that the callee returns, given `substitutions`.
    ///
    /// # Panics
    /// If `callee` is no function, or has another number of generic parameters.
    #[track_caller]
    pub fn call(builder: &mut Builder<'_>, callee: ValueId, substitutions: &[Type], arguments: &[ValueId]) -> ValueId {
        let ty = signature_of(builder, callee, substitutions).return_type();
        Self::builder(callee, arguments, ty).substitutions(listed(substitutions)).build(builder).result()
    }

    /// Makes a `function_ref` of `function`, and a call of that.
    ///
    /// ```
    /// # use isogloss_ir::{Context, InsertPoint, Ir, Type};
    /// use isogloss_sil::ops::{Apply, Func, Return};
    /// use isogloss_sil::types::{Convention, FunctionType};
    ///
    /// let mut ir = Ir::new(&Context::new().with::<isogloss_sil::SilDialect>()?);
    /// let b = &mut ir.builder_at_end();
    /// let signature = FunctionType::thin([], [Convention::Unowned.of(Type::i64())]);
    /// let input = Func::declare(b, "input", signature.clone());
    /// let (_, entry) = Func::define(b, "main", signature);
    /// let number = Apply::direct(b.move_to(InsertPoint::End(entry)), input, &[]);
    /// Return::build(b, number);
    /// assert!(ir.to_string().contains("%1 = sil.apply %0"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Panics
    /// Unless `function` is a [`Func`] without generic parameters.
    #[track_caller]
    pub fn direct(builder: &mut Builder<'_>, function: OpId, arguments: &[ValueId]) -> ValueId {
        let (name, ty) = Func::name_and_type(builder, function);
        let callee = FunctionRef::build(builder, name, ty);
        Self::call(builder, callee, &[], arguments)
    }
}

impl PartialApply<'_> {
    /// Makes a closure on the heap that a call borrows.
    ///
    /// # Panics
    /// If `callee` is no function, has another number of generic parameters, or has too few parameters.
    #[track_caller]
    pub fn bind(builder: &mut Builder<'_>, callee: ValueId, substitutions: &[Type], arguments: &[ValueId]) -> ValueId {
        let ty = closure_type(&signature_of(builder, callee, substitutions), arguments.len(), true, false);
        let ty = ty.expect("the callee has a parameter for each argument");
        Self::builder(callee, arguments, ty)
            .substitutions(listed(substitutions))
            .callee_guaranteed(true)
            .build(builder)
            .result()
    }
}

#[track_caller]
fn signature_of(builder: &Builder<'_>, callee: ValueId, substitutions: &[Type]) -> Cow<'static, FunctionType> {
    let function: &FunctionType = strip_wrappers(builder.value(callee).ty()).get().expect("the callee is a function");
    function.instantiate(substitutions).expect("the substitutions fit the callee")
}

/// The `substitutions` property, which is left out if it would be empty.
fn listed(substitutions: &[Type]) -> Option<Vec<Type>> {
    (!substitutions.is_empty()).then(|| substitutions.to_vec())
}

/// The type of the closure that a `partial_apply` of `count` arguments makes of `callee`.
pub(crate) fn closure_type(
    callee: &FunctionType,
    count: usize,
    is_guaranteed: bool,
    is_on_stack: bool,
) -> Option<Type> {
    let representation = if is_guaranteed { Representation::CalleeGuaranteed } else { Representation::CalleeOwned };
    let remaining = callee.clone().with_fewer_parameters(count)?;
    make(remaining.with_representation(representation).with_noescape(is_on_stack)).ok()
}

/// Like [`callee_type`], but generic arguments that do not fit are an error.
fn checked_callee(call: Op<'_>) -> Result<Option<Cow<'static, FunctionType>>, Diagnostics> {
    let found = instantiated(call.operand(0).ty(), call.attribute("substitutions"));
    found.map_err(|why| call.error(format_args!("has substitutions that do not fit: {why}")).into())
}

/// Checks what `apply`, `try_apply` and `begin_apply` have in common, and returns the callee's type if it is known.
fn verify_call(call: Op<'_>) -> Result<Option<Cow<'static, FunctionType>>, Diagnostics> {
    let Some(callee) = checked_callee(call)? else { return Ok(None) };
    expect_types(call, "argument", call.operand_types().skip(1), callee.arguments().map(Slot::value_type))?;
    match (callee.coroutine().is_some(), call.is::<BeginApply>()) {
        (true, false) => bail!(call, "calls a coroutine, which takes a `begin_apply`"),
        (false, true) => bail!(call, "calls a function that is no coroutine"),
        _ => {}
    }
    let is_marked = call.attribute("nothrow").is_some();
    match (callee.error().is_some(), call.is::<TryApply>()) {
        (false, true) => bail!(call, "calls a function that has no error result"),
        (false, false) => ensure!(call, !is_marked, "is marked `nothrow`, but its callee has no error result"),
        (true, false) => ensure!(call, is_marked, "calls a function that may throw, which takes a `try_apply`"),
        (true, true) => {}
    }
    let may_suspend = callee.is_async() && call.attribute("noasync").is_none();
    let is_allowed = !may_suspend || signature_around(call).is_none_or(|caller| caller.is_async());
    ensure!(call, is_allowed, "calls an asynchronous function from one that is not");
    Ok(Some(callee))
}

/// Checks that no value type is substituted for a generic parameter that only a class can be. Other requirements would
/// need conformances, and are not checked.
fn verify_bounds<'a>(call: Op<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let Some(substitutions) = call.attribute("substitutions").and_then(Vec::<Type>::read) else { return Ok(()) };
    let Some(callee) = strip_wrappers(call.operand(0).ty()).get::<FunctionType>() else { return Ok(()) };
    let typing = Typing::at(call, tables);
    for requirement in callee.generics().requirements().filter(|it| it.relation() == Relation::Conforms) {
        let Some(parameter) = requirement.subject().get::<ParameterType>() else { continue };
        let Some(&given) = substitutions.get(parameter.index() as usize) else { continue };
        let is_concrete = typing.declaration(given).is_some() || given.bit_width().is_some();
        if is_concrete
            && typing.is_class_bound([requirement.constraint()]) == Some(true)
            && typing.is_instance(given) == Some(false)
        {
            bail!(call, "substitutes '{given}' for a generic parameter that only a class can be");
        }
    }
    Ok(())
}

fn verify_apply(op: Apply<'_>) -> Verdict {
    let Some(callee) = verify_call(*op)? else { return Ok(()) };
    expect_type(*op, "its result", op.result().ty(), callee.return_type())
}

fn verify_try_apply(op: TryApply<'_>) -> Verdict {
    let Some(callee) = verify_call(*op)? else { return Ok(()) };
    expect_successor_argument(*op, "its normal successor", op.normal_target(), Some(callee.return_type()))?;
    let error = callee.error().filter(|error| !error.convention().is_indirect()).map(Slot::ty);
    expect_successor_argument(*op, "its error successor", op.error_target(), error)
}

fn verify_begin_apply(op: BeginApply<'_>) -> Verdict {
    let Some(callee) = verify_call(*op)? else { return Ok(()) };
    expect_types(*op, "yielded value", op.yielded().types(), yielded_types(&callee))
}

fn verify_end_apply(op: EndApply<'_>) -> Verdict {
    verify_token(*op)?;
    let Some(result) = op.result() else { return Ok(()) };
    let Some(callee) = op.token().defining_op().and_then(callee_type) else { return Ok(()) };
    expect_type(*op, "its result", result.ty(), callee.return_type())
}

fn verify_token(op: Op<'_>) -> Verdict {
    let is_last =
        |producer: Op<'_>| producer.results().next_back().is_some_and(|token| token.id() == op.operand(0).id());
    expect_defined_by(op, "a `begin_apply` that is its token", |producer| {
        producer.is::<BeginApply>() && is_last(producer)
    })
}

fn verify_partial_apply(op: PartialApply<'_>) -> Verdict {
    let Some(callee) = checked_callee(*op)? else { return Ok(()) };
    let (count, most) = (op.arguments().len(), callee.parameters().len());
    ensure!(
        op,
        count <= most,
        "binds {}, but its callee has {}",
        counted(count, "argument"),
        counted(most, "parameter")
    );
    expect_types(
        *op,
        "argument",
        op.arguments().types(),
        callee.parameters().skip(most - count).map(Slot::value_type),
    )?;
    let Some(wanted) = closure_type(&callee, count, op.callee_guaranteed(), op.on_stack()) else { return Ok(()) };
    expect_type(*op, "its result", op.result().ty(), wanted)
}

fn verify_witness_method(op: WitnessMethod<'_>) -> Verdict {
    let ty = op.result().ty();
    let is_witness =
        |it: &FunctionType| it.representation() == Representation::WitnessMethod && it.generics().count() > 0;
    expect_kind(*op, "its result", ty, "a generic witness method", ty.get().map(is_witness))?;
    let Some(opening) = op.opening() else { return Ok(()) };
    // An associated type of an opened archetype depends on the opening too.
    let Some(id) = types::member_root(op.lookup_type()).get().map(OpenedType::id) else { return Ok(()) };
    ensure!(op, opening.defining_op().and_then(opened_by) == Some(id), "needs its operand to be what opens its type");
    Ok(())
}
