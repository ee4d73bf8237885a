//! The process-wide table of types.
//!
//! Types are hash-consed: there is one [`TypeData`] for each distinct payload, and it is never freed. A [`Type`] is a
//! plain reference to it, so types are copied and compared as pointers, and need no context. The table is split into
//! shards with a lock each, so that threads seldom wait for each other.

use std::any::TypeId;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use hashbrown::HashTable;
use typed_arena::Arena;

use super::recursion::Recursion;
use super::{FloatType, IndexType, IntegerType, MemRefType, TensorType, Type, TypeDef, VectorType};
use crate::values::footprint::Footprint;
use crate::values::payload::{Erased, ErasedType, hash_of};
use crate::values::{FloatFormat, Invalid};

pub(super) struct TypeData {
    pub(super) class: Class,
    pub(super) footprint: Footprint,
    /// The printer's cache of its text.
    pub(super) text: OnceLock<Box<str>>,
    /// The Rust type of `payload`, which is faster to compare here than through the trait object.
    pub(super) rust_type: TypeId,
    pub(super) payload: Box<dyn ErasedType>,
    /// Only set for a named type, a reference to one, or a type that contains such a reference.
    pub(super) recursion: Option<Box<Recursion>>,
    hash: u64,
}

/// The kind of a type. Constraints ask this about nearly every type, so it is stored and needs no downcast.
#[derive(Clone, Copy)]
pub(crate) enum Class {
    Integer(IntegerType),
    Index,
    Float(FloatFormat),
    /// A vector, tensor or memref with this element type.
    Shaped(Type),
    Other,
}

impl Class {
    fn of(payload: &dyn Erased) -> Self {
        if let Some(vector) = payload.downcast_ref::<VectorType>() {
            Self::Shaped(vector.element())
        } else if let Some(tensor) = payload.downcast_ref::<TensorType>() {
            Self::Shaped(tensor.element())
        } else if let Some(memref) = payload.downcast_ref::<MemRefType>() {
            Self::Shaped(memref.element())
        } else if let Some(&integer) = payload.downcast_ref::<IntegerType>() {
            Self::Integer(integer)
        } else if let Some(float) = payload.downcast_ref::<FloatType>() {
            Self::Float(float.format())
        } else if payload.is::<IndexType>() {
            Self::Index
        } else {
            Self::Other
        }
    }
}

const SHARDS: usize = 32;

type Table = HashTable<&'static TypeData>;

static TYPES: [Mutex<Table>; SHARDS] = [const { Mutex::new(HashTable::new()) }; SHARDS];

thread_local! {
    // An arena is not `Sync`, so each thread leaks its own, and what it holds lives for ever.
    static ARENA: &'static Arena<TypeData> = Box::leak(Box::default());
}

/// The one entry for `payload`. A new payload is verified first.
pub(super) fn intern<T: TypeDef>(payload: T) -> Result<&'static TypeData, Invalid> {
    let hash = hash_of(&payload);
    // This is a statement of its own so that the lock is released before `add` takes it again.
    let known = find(&shard(hash), hash, &payload);
    match known {
        Some(known) => Ok(known),
        None => add(hash, TypeId::of::<T>(), Box::new(payload)),
    }
}

#[inline]
fn shard(hash: u64) -> MutexGuard<'static, Table> {
    // The table itself uses the lowest and the highest bits.
    TYPES[(hash >> 32) as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner)
}

#[inline]
fn find(table: &Table, hash: u64, payload: &dyn Erased) -> Option<&'static TypeData> {
    table.find(hash, |data| data.hash == hash && payload.equals(&*data.payload)).copied()
}

/// The slow path of [`intern`]. It is not generic, so that it is compiled only once.
fn add(hash: u64, rust_type: TypeId, payload: Box<dyn ErasedType>) -> Result<&'static TypeData, Invalid> {
    // A verifier may make other types, so it runs with the lock released.
    let mut footprint = Footprint::of_valid(&*payload)?;
    let recursion = match payload.by_name() {
        Some(name) if name.equals(&*payload) => Some(Recursion::Reference { first_body: OnceLock::new() }),
        Some(name) => Recursion::of_body(&*payload, Some(Type(add(name.hash_code(), rust_type, name)?))),
        None if footprint.is_open() => Recursion::of_body(&*payload, None),
        None => None,
    };
    if let Some(recursion) = &recursion {
        footprint = footprint.named(recursion.is_closed());
    }
    let mut table = shard(hash);
    // Another thread may have added it meanwhile.
    if let Some(known) = find(&table, hash, &*payload) {
        return Ok(known);
    }
    let recursion = recursion.map(Box::new);
    let data =
        TypeData { recursion, class: Class::of(&*payload), footprint, text: OnceLock::new(), rust_type, payload, hash };
    let fresh: &'static TypeData = ARENA.with(|arena| arena.alloc(data));
    table.insert_unique(hash, fresh, |data| data.hash);
    Ok(fresh)
}
