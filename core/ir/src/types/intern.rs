//! The process-wide table of types.

use std::any::TypeId;
use std::sync::{Mutex, OnceLock, PoisonError};

use hashbrown::HashTable;
use typed_arena::Arena;

use super::{FloatType, IndexType, IntegerType, MemRefType, TensorType, Type, TypeDef, VectorType};
use crate::opaque::OpaqueType;
use crate::payload::{Erased, ErasedType, Footprint, hash_of};
use crate::{FloatFormat, Invalid};

pub(super) struct TypeData {
    pub(super) class: Class,
    pub(super) footprint: Footprint,
    pub(super) text: OnceLock<Box<str>>,
    pub(super) rust_type: TypeId,
    pub(super) payload: Box<dyn ErasedType>,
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

static TYPES: [Mutex<HashTable<&'static TypeData>>; SHARDS] = [const { Mutex::new(HashTable::new()) }; SHARDS];

thread_local! {
    // An arena is not `Sync`, so each thread leaks its own, and what it holds lives for ever.
    static ARENA: &'static Arena<TypeData> = Box::leak(Box::default());
}

pub(super) fn intern<T: TypeDef>(payload: T) -> Result<&'static TypeData, Invalid> {
    let hash = hash_of(&payload);
    // The table itself uses the lowest and the highest bits.
    let shard = || TYPES[(hash >> 32) as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner);
    let same = |data: &&TypeData| data.hash == hash && payload.equals(&*data.payload);
    if let Some(known) = shard().find(hash, same) {
        return Ok(known);
    }
    // A verifier may make other types, so it runs with the lock released.
    let mut footprint = Footprint::of(&payload)?;
    payload.verify()?;
    if let Some(opaque) = (&payload as &dyn Erased).downcast_ref::<OpaqueType>() {
        footprint = opaque.spelling().extend(footprint)?;
    }
    let mut table = shard();
    if let Some(known) = table.find(hash, same) {
        return Ok(known);
    }
    let (class, rust_type) = (Class::of(&payload), TypeId::of::<T>());
    let data = TypeData { class, footprint, text: OnceLock::new(), rust_type, payload: Box::new(payload), hash };
    let fresh: &'static TypeData = ARENA.with(|arena| arena.alloc(data));
    table.insert_unique(hash, fresh, |data| data.hash);
    Ok(fresh)
}
