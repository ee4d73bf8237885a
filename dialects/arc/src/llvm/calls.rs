//! What LLVM's calls and functions can do to reference counts and to memory.
//!
//! By default, a call of a function without a body may release any object. The lists here name the intrinsics and
//! runtime functions that are known not to, which are called *inert*.

use isogloss_ir::{Op, Text, Type};
use isogloss_llvm::attributes::{Expression, has_attribute, memory_effects_of};
use isogloss_llvm::ops::{self as llvm, constant_of};

use super::runtime::DEALLOCATE;
use crate::interfaces::{Access, CountInfluence, Influence, PointerUse, Role, WordAccess};

/// The families of intrinsics that run no code of the program's, whatever attributes they are declared with.
const INERT_INTRINSICS: [&str; 38] = [
    "abs",
    "assume",
    "bitreverse",
    "bswap",
    "ceil",
    "copysign",
    "ctlz",
    "ctpop",
    "cttz",
    "dbg",
    "debugtrap",
    "expect",
    "experimental.noalias",
    "fabs",
    "floor",
    "fma",
    "fshl",
    "fshr",
    "lifetime",
    "maxnum",
    "memcpy",
    "memmove",
    "memset",
    "minnum",
    "sadd",
    "smax",
    "smin",
    "smul",
    "sqrt",
    "ssub",
    "stackrestore",
    "stacksave",
    "trap",
    "uadd",
    "umax",
    "umin",
    "umul",
    "usub",
];

/// The functions of Swift's runtime, and the helpers of its compiler, that give up no strong reference.
const INERT_FUNCTIONS: [&str; 18] = [
    "__swift_instantiateConcreteTypeFromMangledName",
    "__swift_instantiateConcreteTypeFromMangledNameAbstract",
    "swift_allocBox",
    "swift_allocError",
    "swift_beginAccess",
    "swift_checkMetadataState",
    "swift_endAccess",
    "swift_getGenericMetadata",
    "swift_getWitnessTable",
    "swift_initStackObject",
    "swift_initStaticObject",
    "swift_projectBox",
    "swift_unownedRetain",
    "swift_unownedRetainStrong",
    "swift_weakAssign",
    "swift_weakDestroy",
    "swift_weakInit",
    "swift_weakLoadStrong",
];

/// The prefixes of the functions that read the count of an object, even one that they do not own.
const COUNT_READERS: [&str; 5] = [
    "swift_isUniquelyReferenced",
    "swift_retainCount",
    "swift_isEscapingClosure",
    "_swift_retainCount",
    "CFGetRetainCount",
];

/// Whether `name` is `llvm.family`, with or without the suffixes of an overload.
fn is_intrinsic(name: &Text, family: &str) -> bool {
    let rest = name.as_str().and_then(|name| name.strip_prefix("llvm.")?.strip_prefix(family));
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

fn is_inert_intrinsic(name: &Text) -> bool {
    name.as_bytes().starts_with(b"llvm.") && INERT_INTRINSICS.iter().any(|family| is_intrinsic(name, family))
}

/// Whether the attributes of the function or call `op` promise that it touches no memory and does not unwind.
fn is_pure(op: Op<'_>) -> bool {
    memory_effects_of(op).is_some_and(|effects| effects.is_none()) && has_attribute(op, "nounwind")
}

impl<'a> CountInfluence<'a> for llvm::Func<'a> {
    fn influence(&self) -> Option<Influence> {
        let name = self.sym_name();
        // The helpers of Swift's compiler have a body in each module that uses them.
        let is_runtime = self.body().is_empty() || name.as_bytes().starts_with(b"__swift_");
        if is_runtime && COUNT_READERS.iter().any(|start| name.as_bytes().starts_with(start.as_bytes())) {
            return Some(Influence::Tests);
        }
        let is_listed = is_runtime && (is_inert_intrinsic(name) || INERT_FUNCTIONS.iter().any(|known| name == *known));
        (is_listed || is_pure(**self)).then_some(Influence::None)
    }
}

/// Whether the inline assembly `code` does nothing. Swift puts that before each trap, and where a debugger may stop.
fn is_blank(code: &Text) -> bool {
    code.is_empty() || code == "nop"
}

fn is_blank_assembly(call: llvm::Call<'_>) -> bool {
    if call.callee().is_some() {
        return false;
    }
    let Some(callee) = call.operands().next().and_then(constant_of) else { return false };
    let Some(code) = callee.get::<Expression>() else { return false };
    let template = code.operands().next().and_then(|template| template.value().as_text());
    code.opcode().as_str() == "asm" && template.is_some_and(is_blank)
}

/// Whether `call` neither touches memory nor unwinds. An operand bundle could make it do either.
fn does_nothing(call: llvm::Call<'_>) -> bool {
    (is_blank_assembly(call) || is_pure(*call)) && call.bundle_operands().next().is_none()
}

impl<'a> CountInfluence<'a> for llvm::Call<'a> {
    fn influence(&self) -> Option<Influence> {
        let is_inert = self.callee().is_some_and(|callee| is_inert_intrinsic(callee.root()));
        (is_inert || does_nothing(*self)).then_some(Influence::None)
    }
}

impl<'a> WordAccess<'a> for llvm::Call<'a> {
    fn access(&self) -> Option<Access<'a>> {
        match self.callee().map(|callee| callee.root()).filter(|name| is_inert_intrinsic(name)) {
            // `memcpy` and its like release nothing, but they do write.
            Some(name) if name.as_bytes().starts_with(b"llvm.mem") => None,
            Some(name) if is_intrinsic(name, "trap") || is_intrinsic(name, "debugtrap") => Some(Access::MayStop),
            Some(_) => Some(Access::None),
            // A function without effects may still loop for ever.
            None => does_nothing(*self).then_some(Access::MayStop),
        }
    }
}

impl<'a> CountInfluence<'a> for llvm::CallIntrinsic<'a> {
    fn influence(&self) -> Option<Influence> {
        is_inert_intrinsic(self.intrinsic()).then_some(Influence::None)
    }
}

/// Whether `assembly` neither touches memory nor unwinds.
fn assembly_does_nothing(assembly: llvm::InlineAsm<'_>) -> bool {
    is_blank(assembly.code()) || is_pure(*assembly)
}

impl<'a> CountInfluence<'a> for llvm::InlineAsm<'a> {
    fn influence(&self) -> Option<Influence> {
        assembly_does_nothing(*self).then_some(Influence::None)
    }
}

impl<'a> WordAccess<'a> for llvm::InlineAsm<'a> {
    fn access(&self) -> Option<Access<'a>> {
        assembly_does_nothing(*self).then_some(Access::MayStop)
    }
}

macro_rules! without_influence {
    ($($op:ident)*) => {$(
        impl<'a> CountInfluence<'a> for llvm::$op<'a> {
            fn influence(&self) -> Option<Influence> {
                Some(Influence::None)
            }
        }
    )*};
}
without_influence! {
    Assume DebugRecord DebugTag DebugTrap LifetimeEnd LifetimeStart Memcpy MemcpyInline Memmove Memset MemsetInline
    NoAliasScopeDecl StackRestore StackSave Trap Unreachable
}

macro_rules! with_access {
    ($access:ident: $($op:ident)*) => {$(
        impl<'a> WordAccess<'a> for llvm::$op<'a> {
            fn access(&self) -> Option<Access<'a>> {
                Some(Access::$access)
            }
        }
    )*};
}
with_access!(None: Assume DebugRecord DebugTag LifetimeEnd LifetimeStart NoAliasScopeDecl StackRestore StackSave);
with_access!(MayStop: DebugTrap Trap);

macro_rules! filling {
    ($($op:ident)*) => {$(
        impl<'a> PointerUse<'a> for llvm::$op<'a> {
            fn role(&self, operand: usize) -> Role {
                let is_plain = self.cast().is_some_and(|intrinsic: llvm::Intrinsic<'_>| !intrinsic.is_volatile());
                let is_destination = operand == 0;
                if is_destination && is_plain { Role::Filled } else { Role::Inspected }
            }
        }
    )*};
}
filling!(Memcpy MemcpyInline Memmove Memset MemsetInline);

impl<'a> PointerUse<'a> for llvm::Call<'a> {
    fn role(&self, operand: usize) -> Role {
        let Some(name) = self.callee().map(|callee| callee.root()) else { return Role::Escapes };
        let is_any = |families: &[&str]| families.iter().any(|family| is_intrinsic(name, family));
        if is_any(&["memcpy", "memmove", "memset"]) {
            // The operands are the destination, the source or byte, the length, and whether it is volatile.
            let volatile = self.callee_operands().get(3).and_then(constant_of);
            let is_plain = volatile.is_some_and(|flag| flag.ty() == Some(Type::i1()) && flag.as_i64() == Some(0));
            let is_destination = operand == 0;
            return if is_destination && is_plain && !self.is_used() { Role::Filled } else { Role::Inspected };
        }
        match operand {
            0 if name == DEALLOCATE || name == "swift_deallocClassInstance" => Role::Freed,
            _ if is_any(&["lifetime", "dbg"]) => Role::Inspected,
            _ => Role::Escapes,
        }
    }
}
