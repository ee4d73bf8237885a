//! Types, and the relations between them.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{RecordId, Records, Symbol};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TypeId(u32);

impl TypeId {
    /// The type of `?`, and of nothing else.
    pub(crate) const UNSET: TypeId = TypeId(0);
    pub(crate) const BIT: TypeId = TypeId(1);
    pub(crate) const INT: TypeId = TypeId(2);
    pub(crate) const STRING: TypeId = TypeId(3);
    pub(crate) const DAG: TypeId = TypeId(4);
    pub(crate) const ANY_RECORD: TypeId = TypeId(5);
    pub(crate) const INT_LIST: TypeId = TypeId(6);
    pub(crate) const STRING_LIST: TypeId = TypeId(7);
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum TypeData {
    Unset,
    Bit,
    Int,
    String,
    Dag,
    Bits(u32),
    List(TypeId),
    /// The records that derive from all of these classes, which are sorted.
    Record(SmallVec<[RecordId; 4]>),
}

#[derive(Clone)]
pub(crate) struct Types {
    data: Vec<TypeData>,
    ids: FxHashMap<TypeData, TypeId>,
}

impl Default for Types {
    fn default() -> Types {
        use TypeData::*;
        let mut types = Types { data: Vec::new(), ids: FxHashMap::default() };
        // In the order of the constants of `TypeId`.
        for data in [Unset, Bit, Int, String, Dag, Record(SmallVec::new()), List(TypeId::INT), List(TypeId::STRING)] {
            types.intern(data);
        }
        types
    }
}

impl Types {
    pub(crate) fn data(&self, ty: TypeId) -> &TypeData {
        &self.data[ty.0 as usize]
    }

    pub(crate) fn intern(&mut self, data: TypeData) -> TypeId {
        if let Some(&id) = self.ids.get(&data) {
            return id;
        }
        let id = TypeId(self.data.len() as u32);
        self.data.push(data.clone());
        self.ids.insert(data, id);
        id
    }

    pub(crate) fn record(&mut self, classes: &[RecordId]) -> TypeId {
        let mut classes = SmallVec::from_slice(classes);
        classes.sort_unstable();
        self.intern(TypeData::Record(classes))
    }

    pub(crate) fn element(&self, ty: TypeId) -> Option<TypeId> {
        match *self.data(ty) {
            TypeData::List(element) => Some(element),
            _ => None,
        }
    }

    pub(crate) fn width(&self, ty: TypeId) -> Option<u32> {
        match *self.data(ty) {
            TypeData::Bits(width) => Some(width),
            _ => None,
        }
    }

    pub(crate) fn is_record(&self, ty: TypeId) -> bool {
        matches!(self.data(ty), TypeData::Record(_))
    }
}

impl Records {
    fn any_derives_from(&self, classes: &[RecordId], base: RecordId) -> bool {
        classes.iter().any(|&class| class == base || self.data(class).superclasses.contains(&base))
    }

    /// Whether a value of type `from` is, as it stands, also of type `to`.
    pub(crate) fn is_subtype(&self, from: TypeId, to: TypeId) -> bool {
        if from == to {
            return true;
        }
        match (self.types.data(from), self.types.data(to)) {
            (&TypeData::List(from), &TypeData::List(to)) => self.is_subtype(from, to),
            (TypeData::Record(from), TypeData::Record(to)) => to.iter().all(|&base| self.any_derives_from(from, base)),
            _ => false,
        }
    }

    /// Whether some values of type `from` can be converted to `to`.
    pub(crate) fn is_convertible(&self, from: TypeId, to: TypeId) -> bool {
        use TypeData::*;
        match (self.types.data(from), self.types.data(to)) {
            (Bit, Int | Bits(1)) | (Bits(1), Bit) | (Bits(_), Int) | (Int, Bit | Bits(_)) => true,
            (&List(from), &List(to)) => self.is_convertible(from, to),
            _ => self.is_subtype(from, to),
        }
    }

    /// A type that values of both types convert to.
    pub(crate) fn common_type(&mut self, first: TypeId, second: TypeId) -> Option<TypeId> {
        if first == second || second == TypeId::UNSET {
            return Some(first);
        }
        if first == TypeId::UNSET {
            return Some(second);
        }
        if let (TypeData::Record(first), TypeData::Record(second)) = (self.types.data(first), self.types.data(second)) {
            let common = self.nearest_common_classes(first, second);
            return Some(self.types.record(&common));
        }
        if self.is_convertible(first, second) {
            return Some(second);
        }
        if self.is_convertible(second, first) {
            return Some(first);
        }
        let element = self.common_type(self.types.element(first)?, self.types.element(second)?)?;
        Some(self.types.intern(TypeData::List(element)))
    }

    fn nearest_common_classes(&self, first: &[RecordId], second: &[RecordId]) -> SmallVec<[RecordId; 8]> {
        let mut common = SmallVec::new();
        let mut visited = SmallVec::<[RecordId; 16]>::new();
        let mut pending = SmallVec::<[RecordId; 16]>::from_slice(first);
        while let Some(class) = pending.pop() {
            if visited.contains(&class) {
                continue;
            }
            visited.push(class);
            if self.any_derives_from(second, class) {
                common.push(class);
            } else {
                pending.extend_from_slice(&self.data(class).direct_superclasses);
            }
        }
        common
    }

    /// The type of the field `name` in the records of type `ty`.
    pub(crate) fn field_type(&self, ty: TypeId, name: Symbol) -> Option<TypeId> {
        let TypeData::Record(classes) = self.types.data(ty) else { return None };
        classes.iter().find_map(|&class| self.data(class).field(name)).map(|field| field.ty)
    }
}
