//! Typed views of the intrinsics that passes know by name. A view lets a dialect attach an interface to its op.

use std::ops::Deref;
use std::sync::OnceLock;

use isogloss_ir::{AsOp, Op, OpDef, OpName, Value};

use super::Intrinsic;

macro_rules! views {
    ($($view:ident $name:literal,)*) => {$(
        #[doc = concat!("An `llvm.intr.", $name, "`.")]
        #[derive(Clone, Copy, Debug)]
        pub struct $view<'a>(Op<'a>);

        impl<'a> AsOp<'a> for $view<'a> {
            fn op(&self) -> Op<'a> {
                self.0
            }
        }

        impl<'a> Deref for $view<'a> {
            type Target = Op<'a>;

            fn deref(&self) -> &Op<'a> {
                &self.0
            }
        }

        impl<'a> OpDef<'a> for $view<'a> {
            type View<'b> = $view<'b>;

            fn op_name() -> OpName {
                static NAME: OnceLock<OpName> = OnceLock::new();
                *NAME.get_or_init(|| Intrinsic::op_named($name).expect("the table has each intrinsic with a view"))
            }

            fn wrap(op: Op<'a>) -> Self {
                Self(op)
            }
        }
    )*};
}

views! {
    Assume "assume",
    DebugTrap "debugtrap",
    Expect "expect",
    InvariantEnd "invariant.end",
    InvariantStart "invariant.start",
    LaunderInvariantGroup "launder.invariant.group",
    LifetimeEnd "lifetime.end",
    LifetimeStart "lifetime.start",
    Memcpy "memcpy",
    MemcpyInline "memcpy.inline",
    Memmove "memmove",
    Memset "memset",
    MemsetInline "memset.inline",
    StackRestore "stackrestore",
    StackSave "stacksave",
    StripInvariantGroup "strip.invariant.group",
    Trap "trap",
    VaStart "vastart",
}

/// Gives views an accessor for the operand at a position.
macro_rules! operands {
    ($($(#[$doc:meta])* $accessor:ident = $position:literal in $views:tt;)*) => {
        $(operands!(@each [$(#[$doc])*] $accessor $position $views);)*
    };
    (@each $docs:tt $accessor:ident $position:literal [$($view:ident),*]) => {
        $(operands!(@one $docs $accessor $position $view);)*
    };
    (@one [$(#[$doc:meta])*] $accessor:ident $position:literal $view:ident) => {
        impl<'a> $view<'a> {
            $(#[$doc])*
            pub fn $accessor(self) -> Value<'a> {
                self.0.operand($position)
            }
        }
    };
}

operands! {
    /// The address that it writes to.
    destination = 0 in [Memcpy, MemcpyInline, Memmove, Memset, MemsetInline];
    /// The address that it reads from.
    source = 1 in [Memcpy, MemcpyInline, Memmove];
    /// The byte that it writes.
    byte = 1 in [Memset, MemsetInline];
    /// How many bytes it writes.
    length = 2 in [Memcpy, Memmove, Memset];
    /// The address of the stack slot.
    slot = 0 in [LifetimeEnd, LifetimeStart];
}
