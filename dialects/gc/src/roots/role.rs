//! What an op does with collected pointers.

use isogloss_ir::builtin::UnrealizedConversionCast;
use isogloss_ir::traits::ConstantLike;
use isogloss_ir::{Op, Value, interface};
use isogloss_passes::memory::{Access, DebugUseOp, DerivedPointerOp, Environment, GlobalAddressOp, MemoryAccessOp};

use crate::ops;

/// How the collected pointers in the result of an op relate to its operands.
///
/// The roles from `Same` to `Shuffle` only compute with addresses, so their operands may be stale or dangling.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role<'a> {
    /// It uses the objects of all its operands. Each pointer in its results is tracked, and may be to any object.
    Opaque,
    /// The pointers in its results are those in its operands, in order, perhaps in other spaces or types.
    Same,
    /// Its result points into the object of this operand, or lane by lane into its objects.
    Inside(Value<'a>),
    /// Its result is the member of its first operand to which these positions lead.
    Extract(Vec<u64>),
    /// Its result is its first operand, with the member to which these positions lead replaced by its second.
    Insert(Vec<u64>),
    /// Each lane of its result is this lane of its two operands in a row, or for `None` undefined.
    Shuffle(Vec<Option<usize>>),
    /// Its result is its second operand where its first holds, and its third elsewhere. A copy of it may have any type.
    Select,
    /// Each lane of its result is some lane of an operand, which depends only on its other operands. A copy of it may
    /// work on pointers of another space.
    PickLanes,
    /// Its result is all zeros.
    Null,
    /// Its result is a constant, whose objects are never freed or moved.
    Constant,
    /// Its result is undefined.
    Undefined,
    /// Its result is read from memory.
    Load {
        /// From where.
        address: Value<'a>,
        /// Whether that place keeps its value from now on.
        is_immutable: bool,
    },
    /// It writes to memory.
    Store {
        /// To where.
        address: Value<'a>,
        /// What.
        value: Value<'a>,
    },
    /// Its result is the address in its first operand, as an untracked pointer.
    Expose,
    /// Its result is an object that the runtime keeps alive, as Julia keeps its types.
    KeptByRuntime,
    /// It keeps the objects of its operands alive until an op with the next role takes its result.
    PreserveBegin,
    /// It ends that.
    PreserveEnd,
    /// It attaches the thread to the runtime, so the function's frame is pushed after it.
    EnterRuntime,
    /// It does not need the objects of its operands, as a note for a debugger does not.
    Ignored,
}

impl Role<'_> {
    /// Whether it only carries pointers from its operands to its result, whose uses then count as theirs.
    pub(crate) fn is_carrier(&self) -> bool {
        matches!(self, Self::Same | Self::Inside(_) | Self::Extract(_) | Self::Insert(_) | Self::Shuffle(_))
    }

    /// Whether it chooses between its operands at run time.
    pub(crate) fn is_choice(&self) -> bool {
        matches!(self, Self::Select | Self::PickLanes)
    }
}

/// An op that tells the placement of roots what it does with pointers.
///
/// An op needs it only to pass a derived pointer on, or to be judged otherwise than by its effects. Branches, calls, stack
/// slots, plain accesses and address arithmetic are known by the interfaces of the core.
#[interface]
pub trait PointerRole<'a> {
    /// What it does.
    fn role(&self) -> Role<'a> {
        Role::Opaque
    }

    /// Whether the collector may run during it. For `None`, that follows from its effects.
    fn is_safepoint(&self) -> Option<bool> {
        None
    }
}

pub(crate) fn role_of<'a>(op: Op<'a>, environment: &Environment) -> Role<'a> {
    if let Some(stated) = op.cast::<PointerRoleOp>() {
        return stated.role();
    }
    let known = match op.name().dialect() {
        "gc" => Some(role_of_own(op)),
        "arith" if op.is::<isogloss_arith::ops::Select>() => Some(Role::Select),
        "builtin" if op.is::<UnrealizedConversionCast>() => Some(Role::Same),
        #[cfg(feature = "llvm")]
        "llvm" => crate::passes::llvm::role_of(op),
        _ => None,
    };
    known.unwrap_or_else(|| role_by_interfaces(op, environment))
}

fn role_by_interfaces<'a>(op: Op<'a>, environment: &Environment) -> Role<'a> {
    if let Some(derived) = op.cast::<DerivedPointerOp>() {
        return Role::Inside(derived.base_pointer());
    }
    match op.cast::<MemoryAccessOp>().and_then(|op| op.access(environment)) {
        Some(Access::Load(address)) if address.is_at_pointer() => {
            Role::Load { address: address.pointer(), is_immutable: false }
        }
        Some(Access::Store(address, value)) if address.is_at_pointer() => {
            Role::Store { address: address.pointer(), value }
        }
        _ if op.is::<DebugUseOp>() => Role::Ignored,
        _ if op.has_trait::<ConstantLike>() || op.is::<GlobalAddressOp>() => Role::Constant,
        _ => Role::Opaque,
    }
}

fn role_of_own(op: Op<'_>) -> Role<'_> {
    if let Some(load) = op.cast::<ops::Load>() {
        #[cfg(feature = "llvm")]
        let is_immutable = load.immutable() || crate::passes::llvm::reads_immutable(op);
        #[cfg(not(feature = "llvm"))]
        let is_immutable = load.immutable();
        Role::Load { address: load.address(), is_immutable }
    } else if let Some(store) = op.cast::<ops::Store>() {
        Role::Store { address: store.address(), value: store.value() }
    } else if op.is::<ops::Cast>() || op.is::<ops::IntToPtr>() {
        Role::Same
    } else if op.is::<ops::Offset>() || op.is::<ops::Field>() || op.is::<ops::Loaded>() || op.is::<ops::Slot>() {
        Role::Inside(op.operand(0))
    } else if let Some(derive) = op.cast::<ops::Derive>() {
        if derive.distance().is_some() { Role::Inside(derive.base()) } else { Role::Same }
    } else if let Some(extract) = op.cast::<ops::Extract>() {
        Role::Extract(vec![extract.position() as u64])
    } else if let Some(insert) = op.cast::<ops::Insert>() {
        Role::Insert(vec![insert.position() as u64])
    } else if op.is::<ops::Null>() {
        Role::Null
    } else if op.is::<ops::AddressOf>() {
        Role::Constant
    } else if op.is::<ops::Address>() {
        Role::Expose
    } else if op.is::<ops::PreserveBegin>() {
        Role::PreserveBegin
    } else if op.is::<ops::PreserveEnd>() {
        Role::PreserveEnd
    } else if op.is::<ops::Distance>() || op.is::<ops::Reload>() {
        Role::Ignored
    } else {
        Role::Opaque
    }
}
