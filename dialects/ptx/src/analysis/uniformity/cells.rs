//! Divides each thread's private memory into *cells*, so that it can be tracked like registers.
//!
//! As in scalar replacement of aggregates, each variable is cut at every offset where some load or store starts or
//! ends. An access then covers whole cells, and a divergent field of a struct does not taint a uniform one beside it.
//!
//! An *object* is a part of a variable that a pointer into it is assumed never to leave. An access is *indexed* if it
//! can reach several places in one. It costs as much as the cells that it can reach, so an indexed object with too many
//! cuts is left as one cell. The cost is that of sorting the cuts.

use std::ops::Range;

use isogloss_ir::{Op, OpId, Value};
use rustc_hash::FxHashSet;

use crate::analysis::access::Access;
use crate::analysis::pointers::{ALL_BYTES, ByteRange, InstanceId, PART_LIMIT, Pointers, VariableId};
use crate::attributes::StateSpace;
use crate::ops::Instruction;

/// One cell of one variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct CellId {
    pub(super) variable: VariableId,
    index: usize,
}

pub(super) struct Cell {
    pub(super) bytes: Range<i64>,
    /// Whether its address escapes, so that unknown code can change it.
    pub(super) escapes: bool,
    /// Whether it is a whole object that has too many parts to tell them apart.
    pub(super) is_estimate: bool,
    /// The stores that may write it.
    pub(super) stores: Stores,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stores {
    None,
    /// Just this op of this instance.
    One(InstanceId, OpId),
    Several,
}

/// The cells of each variable of a [`Pointers`], in order. Together they have all its bytes.
pub(super) struct Cells(Vec<Vec<Cell>>);

/// Where accesses to one object start and end.
#[derive(Clone, Default)]
struct Cuts {
    offsets: Vec<i64>,
    /// Whether some access can reach several places in it.
    is_indexed: bool,
}

/// The accesses to private memory in a module, as far as they decide the cells.
struct Accesses {
    /// By object.
    cuts: Vec<Cuts>,
    /// Each store, as a [`Stores::One`], with bytes that it may write.
    stores: Vec<(Stores, ByteRange)>,
}

/// The two halves of `bytes`, if those are 2, 4 or 8 bytes.
fn halves(bytes: &Range<i64>) -> Option<[Range<i64>; 2]> {
    let middle = bytes.start + bytes.end.checked_sub(bytes.start).filter(|size| matches!(size, 2 | 4 | 8))? / 2;
    Some([bytes.start..middle, middle..bytes.end])
}

/// Whether `access` stores loaded values into a local variable. Such a copy may move several fields at once.
fn is_copy(access: &Access<'_>) -> bool {
    let is_loaded = |value: &Option<Value<'_>>| value.and_then(Value::defined_by).and_then(Access::of).is_some();
    access.is_store && access.space != Some(StateSpace::Param) && access.elements.iter().all(is_loaded)
}

impl Cuts {
    fn add(&mut self, bytes: &Range<i64>) {
        self.offsets.extend([bytes.start, bytes.end]);
        // Eight bytes are always cut in the middle, since the register that holds them can be split there too.
        if bytes.end.checked_sub(bytes.start) == Some(8) {
            self.offsets.push(bytes.start + 4);
        }
    }
}

impl Accesses {
    fn collect(pointers: &Pointers<'_, '_>) -> Self {
        let mut cuts = vec![Cuts::default(); pointers.objects.len()];
        let mut stores = Vec::new();
        let mut copies = Vec::new();
        let mut roots_with_narrow_fields = FxHashSet::default();
        for (id, instance) in pointers.instances.iter().enumerate() {
            for op in instance.info.ops().filter_map(Op::cast::<Instruction>) {
                let Some(access) = Access::of(op) else { continue };
                let Some(target) = pointers.target(id, &access) else { continue };
                if access.element_size < 4 && access.space != Some(StateSpace::Param) {
                    roots_with_narrow_fields.insert(instance.root);
                }
                let parts = pointers.copied_parts(id, *op).unwrap_or_else(|| {
                    let positions = 0..access.elements.len();
                    positions.flat_map(|position| pointers.parts(&target, &access, position)).collect()
                });
                for part in parts {
                    let object = &mut cuts[pointers.object_at(part.variable, part.bytes.start)];
                    object.add(&part.bytes);
                    object.is_indexed |= !target.is_exact();
                    if target.is_exact() && is_copy(&access) {
                        copies.push((instance.root, part.clone()));
                    }
                    if access.is_store {
                        stores.push((Stores::One(id, op.id()), part));
                    }
                }
            }
        }
        // A word that is copied may hold several narrow fields, which are read only from a later copy. So where the
        // code has narrow fields at all, the destination of a copy is cut at every byte.
        for (root, part) in copies {
            if roots_with_narrow_fields.contains(&root) {
                cuts[pointers.object_at(part.variable, part.bytes.start)].offsets.extend(part.bytes);
            }
        }
        Self { cuts, stores }
    }
}

impl Cells {
    pub(super) fn new(pointers: &Pointers<'_, '_>) -> Self {
        let Accesses { cuts, stores } = Accesses::collect(pointers);

        // The offsets at which cells start and end, by variable.
        let mut bounds = vec![vec![ALL_BYTES.start, ALL_BYTES.end]; pointers.variables.len()];
        let mut is_estimate = Vec::new();
        for (object, Cuts { mut offsets, is_indexed }) in pointers.objects.iter().zip(cuts) {
            offsets.sort_unstable();
            offsets.dedup();
            // An indexed access costs as much as there are cells in its reach.
            let has_too_many = is_indexed && offsets.len() > 2 * PART_LIMIT;
            if has_too_many {
                offsets.clear();
            }
            is_estimate.push(has_too_many);
            bounds[object.variable].extend(offsets.into_iter().chain([object.bytes.start, object.bytes.end]));
        }

        let mut variables = Vec::new();
        for (variable, mut bounds) in bounds.into_iter().enumerate() {
            bounds.sort_unstable();
            bounds.dedup();
            let cell = |pair: &[i64]| {
                let object = pointers.object_at(variable, pair[0]);
                Cell {
                    bytes: pair[0]..pair[1],
                    escapes: pointers.objects[object].escapes,
                    is_estimate: is_estimate[object],
                    stores: Stores::None,
                }
            };
            variables.push(bounds.windows(2).map(cell).collect());
        }
        let mut cells = Self(variables);
        for (store, part) in stores {
            for CellId { variable, index } in cells.overlapping(part.variable, &part.bytes) {
                let known = &mut cells.0[variable][index].stores;
                *known = if matches!(known, Stores::None) { store } else { Stores::Several };
            }
        }
        cells
    }

    /// The two halves of `bytes`, if those have several cells.
    pub(super) fn halves(&self, variable: VariableId, bytes: &Range<i64>) -> Option<[Range<i64>; 2]> {
        halves(bytes).filter(|_| self.overlapping(variable, bytes).nth(1).is_some())
    }

    pub(super) fn get(&self, cell: CellId) -> &Cell {
        &self.0[cell.variable][cell.index]
    }

    /// The cells of `variable` that have any of `bytes`.
    pub(super) fn overlapping(&self, variable: VariableId, bytes: &Range<i64>) -> impl Iterator<Item = CellId> + use<> {
        let cells = &self.0[variable];
        let first = cells.partition_point(|cell| cell.bytes.end <= bytes.start);
        let end = cells.partition_point(|cell| cell.bytes.start < bytes.end);
        (first..end).map(move |index| CellId { variable, index })
    }
}
