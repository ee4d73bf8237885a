//! Calls of all kinds.

use std::cell::LazyCell;

use isogloss_ir::attributes::Array;
use isogloss_ir::define::{DictionaryList, FlatSymbol};
use isogloss_ir::interfaces::{self, CallableOp, Callee, Effect, EffectKind, verify_branch_weights};
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::traits::Terminator;
use isogloss_ir::{
    Attribute, Block, Builder, Dominance, Op, OpId, SymbolRef, Text, Type, Value, ValueId, Values, Verdict, bail,
    counted, ensure, interface, op, separated,
};

use super::call_syntax::{
    parse_call, parse_call_intrinsic, parse_invoke, print_call, print_call_intrinsic, print_invoke,
};
use super::control::check_lists;
use super::exception::first_instruction;
use super::function::function_around;
use super::{Alias, CatchSwitch, CleanupPad, Constant, Func, IFunc, LandingPad, MetadataValue};
use crate::attributes::{
    AsmDialect, AttributeGroup, CallingConvention, Expression, FastMathFlags, MemoryEffects, TailCall,
};
use crate::debug::{is_debug_op, subprogram_of};
use crate::types::{AnyValue, FunctionType, PointerType, scalar, scalar_width};

/// What `llvm.call`, `llvm.invoke` and `llvm.callbr` share.
///
/// ```
/// # use isogloss_ir::{Context, Op, Source};
/// use isogloss_llvm::ops::CallSiteOp;
///
/// let text = r#"define void @f(ptr %code) { call void %code(i8 1) [ "deopt"() ]  ret void }"#;
/// let context = Context::new().with::<isogloss_llvm::LlvmDialect>()?;
/// let ir = isogloss_llvm::read(&context, &Source::new("f.ll", text))?.into_ir();
/// let call: CallSiteOp = ir.root().walk().find_map(Op::cast).unwrap();
/// assert!(call.code().is_some() && call.direct_callee().is_none());
/// assert_eq!((call.passed().len(), call.bundles().count()), (1, 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[interface(verify = verify_call_site)]
pub trait CallSite<'a> {
    /// The function, if the call names it.
    fn direct_callee(&self) -> Option<&'a SymbolRef>;

    /// The arguments, after the pointer to the code if the call names no function.
    fn inputs(&self) -> Values<'a>;

    /// The position among the groups of operands of those that bundles hold.
    fn bundle_group(&self) -> usize;
}

impl<'a> CallSiteOp<'a> {
    /// The pointer to the code, if the call names no function.
    pub fn code(self) -> Option<Value<'a>> {
        self.inputs().next().filter(|_| self.direct_callee().is_none())
    }

    /// The arguments.
    pub fn passed(self) -> Values<'a> {
        self.inputs().slice(usize::from(self.code().is_some())..)
    }

    /// The type of the function, if that is variadic.
    pub fn variadic_type(self) -> Option<Type> {
        self.attribute("var_callee_type")?.as_type()
    }

    /// The tag and the operands of each bundle.
    pub fn bundles(self) -> impl Iterator<Item = (&'a Text, Values<'a>)> {
        bundles(*self, self.bundle_group())
    }
}

/// The tag and the operands of each bundle of `op`, whose operands are the group at `group`.
pub(crate) fn bundles<'a>(op: Op<'a>, group: usize) -> impl Iterator<Item = (&'a Text, Values<'a>)> {
    let tags = op.attribute("op_bundle_tags").and_then(Attribute::get).into_iter().flat_map(Array::iter);
    tags.filter_map(Attribute::as_text).zip(op.operand_lists(group))
}

pub(crate) fn check_bundles(op: Op<'_>, group: usize) -> Verdict {
    let tags = op.attribute("op_bundle_tags").and_then(Attribute::get).map_or(0, Array::len);
    let lists = op.operand_lists(group).count();
    let is_tagged = tags == lists && (tags == 0 || bundles(op, group).count() == lists);
    ensure!(op, is_tagged, "needs a string as the tag of each of its {}", counted(lists, "bundle"));
    Ok(())
}

/// Checks that `call` fits a function of the type `signature`.
fn check_types(call: CallSiteOp<'_>, signature: &FunctionType) -> Verdict {
    let (inputs, results) = (signature.inputs(), signature.results());
    let passed = call.passed().types();
    let compared = if signature.is_variadic() { inputs.len() } else { usize::MAX };
    if !passed.clone().take(compared).eq(inputs.clone()) {
        bail!(call, "passes ({}) to a function that takes ({})", separated(passed, ", "), separated(inputs, ", "));
    }
    let expected = call.results().types();
    if !expected.clone().eq(results.clone()) {
        bail!(
            call,
            "expects ({}) of a function that returns ({})",
            separated(expected, ", "),
            separated(results, ", ")
        );
    }
    Ok(())
}

fn verify_call_site(call: CallSiteOp<'_>) -> Verdict {
    let has_code = call.direct_callee().is_some() || call.code().is_some_and(|code| code.ty().is::<PointerType>());
    ensure!(call, has_code, "needs a callee, or a pointer as its first operand");
    if let Some(ty) = call.variadic_type() {
        let Some(signature) = ty.get::<FunctionType>().filter(|signature| signature.is_variadic()) else {
            bail!(call, "needs a variadic function type as `var_callee_type`, not '{ty}'");
        };
        check_types(call, signature)?;
    }
    check_bundles(*call, call.bundle_group())
}

fn verify_callee<'a>(op: Op<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let Some(call) = op.cast::<CallSiteOp>() else { return Ok(()) };
    let Some(symbol) = call.direct_callee() else { return Ok(()) };
    let Some(found) = tables.require(op, symbol)? else { return Ok(()) };
    if let Some(signature) = found.cast::<Func>().and_then(Func::checked_signature) {
        check_call_location(op, found)?;
        let is_stated = signature.is_variadic() == call.variadic_type().is_some();
        ensure!(call, is_stated, "must state the type of {symbol} with `vararg` if, and only if, that is variadic");
        return check_types(call, signature);
    }
    // A function of another dialect is one that has yet to be lowered.
    let is_code = found.is::<Alias>() || found.is::<IFunc>() || found.is::<CallableOp>();
    ensure!(call, is_code, "refers to {symbol}, which is a '{}' and cannot be called", found.name());
    Ok(())
}

/// LLVM could inline `callee` only with a location for `call`, if both functions have debug information.
fn check_call_location(call: Op<'_>, callee: Op<'_>) -> Verdict {
    let has_debug_info = |function: Op<'_>| function.children().next().is_some() && subprogram_of(function).is_some();
    let needs_location =
        || has_debug_info(callee) && function_around(call).is_some_and(|caller| has_debug_info(*caller));
    let is_located = !call.is::<Call>() || !call.location().is_unknown();
    ensure!(
        call,
        is_located || !needs_location(),
        "needs a location, since its function and its callee have subprograms"
    );
    Ok(())
}

macro_rules! as_it_is {
    ($($declaration:tt)*) => { $($declaration)* };
}

/// Declares an op that calls. Its `edges` stand between its inputs and its bundles, which are the group at `$bundles`.
/// The macro `$declare` may add more fields.
macro_rules! call_site {
    (
        $declare:ident! $(#[$attribute:meta])* pub struct $name:ident, bundles at $bundles:literal,
        edges { $($edges:tt)* } properties { $($properties:tt)* }
    ) => {
        $declare! {
            $(#[$attribute])*
            pub struct $name {
                callee: Option<Property<FlatSymbol>>,
                callee_operands: Vec<Operand<AnyValue>>,
                $($edges)*
                #[sizes = "op_bundle_sizes"]
                bundle_operands: Vec<Vec<Operand<AnyValue>>>,
                returned: Option<Output<AnyValue>>,
                #[name = "attrs"]
                attribute_group: Option<Property<AttributeGroup>>,
                arg_attrs: Option<Property<DictionaryList>>,
                res_attrs: Option<Property<DictionaryList>>,
                #[name = "CConv"]
                #[default(CallingConvention::C)]
                convention: Property<CallingConvention>,
                var_callee_type: Option<Property<Type>>,
                op_bundle_tags: Option<Property<Array>>,
                $($properties)*
            }
        }

        impl<'a> $name<'a> {
            fn verify_callee(self, tables: &SymbolTables<'a>) -> Verdict {
                verify_callee(*self, tables)
            }
        }

        impl<'a> CallSite<'a> for $name<'a> {
            fn direct_callee(&self) -> Option<&'a SymbolRef> {
                self.callee()
            }

            fn inputs(&self) -> Values<'a> {
                self.callee_operands()
            }

            fn bundle_group(&self) -> usize {
                $bundles
            }
        }

        impl<'a> interfaces::Call<'a> for $name<'a> {
            fn target(&self) -> Callee<'a> {
                self.callee().map_or_else(|| Callee::Value(self.operand(0)), Callee::Symbol)
            }

            fn call_arguments(&self) -> Values<'a> {
                self.callee_operands().slice(usize::from(self.callee().is_none())..)
            }
        }
    };
}

call_site! {
    accessing_memory!
    /// Calls a function by its name, or else the code that its first operand points to.
    ///
    /// ```mlir
    /// %0 = llvm.call @printf(%format, %x) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64) -> i32
    /// llvm.call fastcc tail %code(%x) ["deopt"(%0 : i32)] : !llvm.ptr, (i64) -> ()
    /// ```
    #[op(
        "llvm.call",
        interfaces(CallSite, interfaces::Call),
        parse = parse_call,
        print = print_call,
        verify_symbols = Call::verify_callee
    )]
    pub struct Call, bundles at 1,
    edges {}
    properties {
        #[name = "TailCallKind"]
        #[default(TailCall::None)]
        tail: Property<TailCall>,
        #[name = "fastmathFlags"]
        #[default(FastMathFlags::NONE)]
        fastmath: Property<FastMathFlags>,
        convergent: Flag,
        no_unwind: Flag,
        will_return: Flag,
        no_inline: Flag,
        always_inline: Flag,
        inline_hint: Flag,
        memory_effects: Option<Property<MemoryEffects>>,
    }
}

impl Call<'_> {
    /// Makes a call of the function `callee`, which is not variadic.
    ///
    /// ```
    /// # use isogloss_ir::{Context, InsertPoint, Ir};
    /// use isogloss_llvm::ops::{Call, Func, Unreachable};
    /// use isogloss_llvm::types::{FunctionType, void};
    ///
    /// let mut ir = Ir::new(&Context::new().with::<isogloss_llvm::LlvmDialect>()?);
    /// let b = &mut ir.builder_at_end();
    /// let signature = FunctionType::new(void(), vec![], false);
    /// Func::declare(b, "abort", signature.clone());
    /// let (_, entry) = Func::define(b, "fail", signature);
    /// Call::direct(b.move_to(InsertPoint::End(entry)), "abort", &[], None);
    /// Unreachable::build(b);
    /// assert!(isogloss_llvm::write(ir.root())?.contains("call void @abort()"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn direct(
        builder: &mut Builder<'_>,
        callee: impl Into<SymbolRef>,
        arguments: &[ValueId],
        returned: Option<Type>,
    ) -> OpId {
        let call = Call::build(builder, arguments, &[], returned);
        Call::set_callee(builder, call, Some(callee.into()));
        call
    }
}

call_site! {
    as_it_is!
    /// A call that goes to one block if it returns, and to another, which starts with a pad, if it throws.
    ///
    /// ```mlir
    /// %0 = llvm.invoke @parse(%text) to ^parsed unwind ^failed : (!llvm.ptr) -> i32
    /// ```
    #[op(
        "llvm.invoke",
        traits(Terminator),
        interfaces(CallSite, interfaces::Call),
        parse = parse_invoke,
        print = print_invoke,
        verify = verify_invoke,
        verify_symbols = Invoke::verify_callee
    )]
    pub struct Invoke, bundles at 3,
    edges {
        #[operands(normal_arguments)]
        normal_target: Successor,
        normal_arguments: Vec<Operand<AnyValue>>,
        #[operands(unwind_arguments)]
        unwind_target: Successor,
        unwind_arguments: Vec<Operand<AnyValue>>,
    }
    properties {
        /// How likely each way is, in proportion.
        branch_weights: Option<Property<Vec<i32>>>,
    }
}

impl<'a> Invoke<'a> {
    /// The first use of the result that can be reached on a path where the call did not return.
    ///
    /// To the verifier the result is defined in the block of the `invoke`, so that it also dominates the landing pad. To LLVM
    /// it is defined on the normal edge. That edge dominates a block if its target does, and if any other edge into the target
    /// comes from a block that the target dominates.
    pub fn use_before_return(self, dominance: &Dominance) -> Option<Op<'a>> {
        let target = self.normal_target();
        let is_dominated = |block: Block<'a>| {
            block == target || !dominance.is_reachable(block) || dominance.block_dominates(target, block)
        };
        let is_only_entry = LazyCell::new(|| {
            target.incoming().all(|edge| edge.op() == *self || edge.op().block().is_some_and(is_dominated))
        });
        for user in self.returned()?.users() {
            // Metadata may name a value anywhere.
            let is_metadata = is_debug_op(user) || user.is::<MetadataValue>();
            if !is_metadata
                && let Some(block) = user.block()
                && !(is_dominated(block) && *is_only_entry)
                && dominance.is_reachable(block)
            {
                return Some(user);
            }
        }
        None
    }
}

fn verify_invoke(invoke: Invoke<'_>) -> Verdict {
    let first = first_instruction(invoke.unwind_target());
    let is_pad = first.is_some_and(|op| op.is::<LandingPad>() || op.is::<CatchSwitch>() || op.is::<CleanupPad>());
    ensure!(invoke, is_pad, "must unwind to a block that starts with a landingpad, catchswitch or cleanuppad");
    // One weight says how often it is called.
    verify_branch_weights(*invoke, invoke.branch_weights().filter(|weights| weights.len() != 1))
}

call_site! {
    as_it_is!
    /// A call of inline assembly that goes on at the first target, or jumps to another.
    #[op(
        "llvm.callbr",
        traits(Terminator),
        interfaces(CallSite, interfaces::Call),
        verify = verify_call_branch,
        verify_symbols = CallBr::verify_callee
    )]
    pub struct CallBr, bundles at 2,
    edges {
        #[operands(target_arguments)]
        targets: Vec<Successor>,
        #[sizes = "target_segments"]
        target_arguments: Vec<Vec<Operand<AnyValue>>>,
    }
    properties {}
}

fn verify_call_branch(call: CallBr<'_>) -> Verdict {
    ensure!(call, call.targets().len() > 0, "needs a target to go on at");
    let can_jump = match call.callee() {
        Some(callee) => callee.root().as_bytes().starts_with(b"llvm."),
        None => assembly(call.operand(0)).is_some(),
    };
    ensure!(call, can_jump, "can call only inline assembly or an intrinsic");
    check_lists(*call, 1)
}

/// The inline assembly that `code` is.
pub(crate) fn assembly(code: Value<'_>) -> Option<&Expression> {
    let expression: &Expression = code.defined_by::<Constant>()?.attribute("value")?.get()?;
    (expression.opcode().as_str() == "asm").then_some(expression)
}

/// Calls one of LLVM's intrinsics by its full name, such as `llvm.maxnum.f32`. It needs no declaration.
///
/// ```mlir
/// %0 = llvm.call_intrinsic "llvm.x86.rdtsc"() : () -> i64
/// ```
#[op("llvm.call_intrinsic", parse = parse_call_intrinsic, print = print_call_intrinsic, verify = verify_intrinsic)]
pub struct CallIntrinsic {
    #[name = "intrin"]
    intrinsic: Property<Text>,
    arguments: Vec<Operand<AnyValue>>,
    #[sizes = "op_bundle_sizes"]
    bundle_operands: Vec<Vec<Operand<AnyValue>>>,
    returned: Option<Output<AnyValue>>,
    #[name = "fastmathFlags"]
    #[default(FastMathFlags::NONE)]
    fastmath: Property<FastMathFlags>,
    op_bundle_tags: Option<Property<Array>>,
    arg_attrs: Option<Property<DictionaryList>>,
    res_attrs: Option<Property<DictionaryList>>,
}

fn verify_intrinsic(call: CallIntrinsic<'_>) -> Verdict {
    ensure!(call, call.intrinsic().as_bytes().starts_with(b"llvm."), "needs a name that starts with `llvm.`");
    check_bundles(*call, 1)
}

/// Runs assembly code, whose operands and result are bound as its constraints say.
#[op(
    "llvm.inline_asm",
    interfaces(interfaces::MemoryEffects),
    syntax = "(`has_side_effects` $has_side_effects^)? (`is_align_stack` $aligns_stack^)?
              (`tail_call_kind` `=` $tail^)? (`asm_dialect` `=` $asm_dialect^)? (`operand_attrs` `=` $operand_attrs^)?
              attr-dict $code `,` $constraints operands `:` functional-type(operands, results)",
    verify = verify_assembly
)]
pub struct InlineAsm {
    arguments: Vec<Operand<AnyValue>>,
    #[name = "asm_string"]
    code: Property<Text>,
    constraints: Property<Text>,
    returned: Option<Output<AnyValue>>,
    has_side_effects: Flag,
    #[name = "is_align_stack"]
    aligns_stack: Flag,
    #[name = "tail_call_kind"]
    #[default(TailCall::None)]
    tail: Property<TailCall>,
    asm_dialect: Option<Property<AsmDialect>>,
    /// A dictionary for each operand, whose `elementtype` is the type in memory of an indirect one.
    operand_attrs: Option<Property<Array>>,
}

fn verify_assembly(assembly: InlineAsm<'_>) -> Verdict {
    ensure!(assembly, assembly.tail() != TailCall::MustTail, "cannot be a `musttail` call");
    Ok(())
}

impl<'a> interfaces::MemoryEffects<'a> for InlineAsm<'a> {
    /// It has none only if it is marked with none, and nothing leads it to memory.
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        let clobbers_memory = memchr::memmem::find(self.constraints().as_bytes(), b"~{memory}").is_some();
        let takes_only_numbers = self.arguments().types().all(|ty| scalar_width(scalar(ty)).is_some());
        if self.has_side_effects() || clobbers_memory || !takes_only_numbers {
            visit(Effect::anywhere(EffectKind::Read));
            visit(Effect::anywhere(EffectKind::Write));
        }
    }
}
