//! The lowering of `memref` to `llvm`.
//!
//! A memref becomes [MLIR's descriptor](isogloss_llvm::passes::Descriptor). The lowered code needs `malloc` and `free`,
//! and no other library. An op that a pass of the dialect can expand is expanded in the same way here, and what that
//! makes is lowered in turn.
//!
//! An op may stand in a region that allows only one block, so it cannot become a loop in place. It calls a private
//! function instead, which is added to the module.

mod access;
mod allocation;
mod atomics;
mod copy;
mod globals;
mod loops;
mod stack;
mod views;

use isogloss_ir::{Builder, Op, Registry, Type, Value, ValueId};
use isogloss_llvm::ops as llvm;
use isogloss_llvm::passes::patterns::apply_patterns;
use isogloss_llvm::passes::{Descriptor, LibraryCalls, LibraryFunction, UnrankedType, build_offset, heap};
use isogloss_llvm::types::pointer;
use isogloss_passes::conversion::{Conversion, Converted, Lowering};
use isogloss_passes::pass;
pub use stack::HoistLoopAllocas;

use crate::ops::{Alloc, Dealloc, Realloc};

pass! {
    /// Lowers `memref` to the `llvm` dialect.
    ///
    /// The views that `--expand-strided-metadata` has not seen leave ops of `arith`. An atomic update that needs a loop
    /// stays until it stands directly in a function.
    pub struct FinalizeMemRefToLlvm("finalize-memref-to-llvm", SymbolTables, |_, run| {
        LibraryCalls::new(library_calls).reserve_names(run)?;
        apply_patterns(run, "memref", add_patterns)
    });
}

pub(super) fn register(registry: &mut Registry) {
    let lowering = Lowering::new().with_pass(HoistLoopAllocas::default()).with_patterns(add_patterns);
    registry.require::<isogloss_llvm::LlvmDialect>().provide(lowering).provide(LibraryCalls::new(library_calls));
}

fn library_calls(op: Op<'_>) -> Vec<LibraryFunction> {
    if op.is::<Alloc>() || op.is::<Realloc>() || op.is::<Dealloc>() { heap::functions_for(op) } else { Vec::new() }
}

fn add_patterns(conversion: Conversion<'_>) -> Conversion<'_> {
    let parts: [fn(Conversion<'_>) -> Conversion<'_>; 6] = [
        access::add_patterns,
        allocation::add_patterns,
        atomics::add_patterns,
        copy::add_patterns,
        globals::add_patterns,
        views::add_patterns,
    ];
    parts.into_iter().fold(conversion, |conversion, add| add(conversion))
}

/// The descriptor of an operand that may be unranked.
enum AnyDescriptor {
    Ranked(Descriptor),
    Unranked(UnrankedType, ValueId),
}

/// The two pointers of a descriptor.
struct Pointers {
    allocated: ValueId,
    aligned: ValueId,
}

impl AnyDescriptor {
    fn of(operand: Value<'_>, converted: &Converted<'_>) -> Option<Self> {
        Some(match operand.ty().shape() {
            Some(_) => Self::Ranked(Descriptor::of(operand, converted)?),
            None => Self::Unranked(UnrankedType::of(operand.ty(), converted)?, converted.value(operand)),
        })
    }

    fn pointers(&self, b: &mut Builder<'_>) -> Pointers {
        let fields = match self {
            Self::Ranked(descriptor) => descriptor.value(),
            Self::Unranked(ty, value) => load_header(b, *ty, *value),
        };
        let [allocated, aligned] = [0, 1].map(|position| field(b, fields, position));
        Pointers { allocated, aligned }
    }
}

/// Loads the two pointers and the offset of the unranked `descriptor`, as a struct.
fn load_header(b: &mut Builder<'_>, ty: UnrankedType, descriptor: ValueId) -> ValueId {
    let ranked = ty.ranked(b, descriptor);
    llvm::Load::build(b, ranked, ty.header())
}

fn field(b: &mut Builder<'_>, fields: ValueId, position: i64) -> ValueId {
    llvm::ExtractValue::build(b, fields, vec![position])
}

/// How many bytes `count` values of the type `element` take. LLVM works that out for the target.
fn byte_size(b: &mut Builder<'_>, element: Type, count: ValueId) -> ValueId {
    let null = llvm::Zero::build(b, pointer(0));
    let end = build_offset(b, null, element, count);
    let index = b.value(count).ty();
    llvm::PtrToInt::build(b, end, index)
}

/// `address` as a pointer of the type `ty`, which may be into another address space.
fn cast_pointer(b: &mut Builder<'_>, address: ValueId, ty: Type) -> ValueId {
    if b.value(address).ty() == ty { address } else { llvm::AddrSpaceCast::build(b, address, ty) }
}
