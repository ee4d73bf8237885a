//! The process-wide table of types.

use std::any::TypeId;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use hashbrown::HashTable;
use typed_arena::Arena;

use super::recursion::Recursion;
use super::{FloatType, IndexType, IntegerType, MemRefType, TensorType, Type, TypeDef, VectorType};
use crate::values::payload::{Erased, ErasedType, Footprint, hash_of};
use crate::values::{FloatFormat, Invalid};

pub(super) struct TypeData {
    pub(super) class: Class,
    pub(super) footprint: Footprint,
    pub(super) text: OnceLock<Box<str>>,
    pub(super) rust_type: TypeId,
    pub(super) payload: Box<dyn ErasedType>,
    pub(super) recursion: Option<Box<Recursion>>,
    hash: u64,
}

/// What constraints ask of nearly every type, ready without a downcast.
#[derive(Clone, Copy)]
pub(crate) enum Class {
    Integer(IntegerType),
    Index,
    Float(FloatFormat),
    Shaped(Type),
    Other,
}

impl Class {
    fn of(payload: &dyn Erased) -> Self {
        let element = (payload.downcast_ref().map(VectorType::element))
            .or_else(|| payload.downcast_ref().map(TensorType::element))
            .or_else(|| payload.downcast_ref().map(MemRefType::element));
        (element.map(Self::Shaped))
            .or_else(|| payload.downcast_ref().copied().map(Self::Integer))
            .or_else(|| payload.downcast_ref().map(|float: &FloatType| Self::Float(float.format())))
            .unwrap_or(if payload.is::<IndexType>() { Self::Index } else { Self::Other })
    }
}

const SHARDS: usize = 32;

type Table = HashTable<&'static TypeData>;

static TYPES: [Mutex<Table>; SHARDS] = [const { Mutex::new(HashTable::new()) }; SHARDS];

thread_local! {
    // An arena is not `Sync`, so each thread leaks its own, and what it holds lives for ever.
    static ARENA: &'static Arena<TypeData> = Box::leak(Box::default());
}

pub(super) fn intern<T: TypeDef>(payload: T) -> Result<&'static TypeData, Invalid> {
    let hash = hash_of(&payload);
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
