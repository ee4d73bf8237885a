//! Lowering copies: to a `memcpy` if neither memref has gaps, and otherwise to a call of a function with loops.

use isogloss_ir::{BlockPoint, Builder, InsertPoint, SymbolRef, Type, Value, ValueId};
use isogloss_llvm::attributes::ICmpPredicate;
use isogloss_llvm::ops as llvm;
use isogloss_llvm::passes::{Descriptor, UnrankedType, build_index, build_offset, heap};
use isogloss_llvm::types::pointer;
use isogloss_passes::conversion::{Conversion, Converted};
use isogloss_passes::rewrite::Rewrite;
use isogloss_shaped::{Strides, is_contiguous, rank_of};

use super::allocation::row_major;
use super::loops::{Loop, define_function};
use super::{byte_size, field, load_header};
use crate::ops::{self, Cast, DmaStart, DmaWait};
use crate::types::memref_like;

pub(super) fn add_patterns(conversion: Conversion<'_>) -> Conversion<'_> {
    conversion.with(copy).with(transfer).with_for::<DmaWait>(|_, _| Rewrite::erase())
}

fn copy(op: ops::Copy<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    match (rank_of(op.source().ty()), rank_of(op.target().ty())) {
        (Some(_), Some(_)) => ranked_copy(op, converted),
        (None, None) => unranked_copy(op, converted),
        (Some(rank), None) => give_rank(op.target(), 1, rank),
        (None, Some(rank)) => give_rank(op.source(), 0, rank),
    }
}

/// Casts `operand`, which is at `position` in the copy, to the rank that the other operand has.
fn give_rank(operand: Value<'_>, position: usize, rank: usize) -> Option<Rewrite> {
    let unknown = || std::iter::repeat_n(None, rank);
    let ty = memref_like(operand.ty(), unknown(), Some(&Strides { offset: None, strides: unknown().collect() }));
    let operand = operand.id();
    Rewrite::edit(move |b, op| {
        let ranked = Cast::build(b, operand, ty);
        b.set_operand(op, position, ranked);
        Ok(())
    })
}

/// Whether the strides that `ty` states leave no gaps. Where they are dynamic, a `memref.reinterpret_cast` may have
/// given other ones to a type without a layout.
fn is_dense(ty: Type) -> bool {
    is_contiguous(ty) && Strides::of(ty).is_some_and(|layout| !layout.strides.contains(&None))
}

/// What a function that copies depends on, besides the rank.
#[derive(Clone, Copy)]
struct Copier {
    element: Type,
    index: Type,
    /// The types of the pointers to the source and to the target.
    pointers: [Type; 2],
}

impl Copier {
    fn name(self, rank: impl std::fmt::Display) -> String {
        let [source, target] = self.pointers.map(|ty| isogloss_llvm::types::address_space(ty).unwrap_or(0));
        format!("memref.copy.{rank}.p{source}.p{target}.{}", self.element)
    }

    /// Steps both `addresses` by `count` times their `strides`.
    fn advance(
        self,
        b: &mut Builder<'_>,
        addresses: [ValueId; 2],
        strides: [ValueId; 2],
        count: ValueId,
    ) -> [ValueId; 2] {
        [0, 1].map(|side| {
            let distance = llvm::Mul::build(b, count, strides[side]);
            build_offset(b, addresses[side], self.element, distance)
        })
    }

    fn copy_element(self, b: &mut Builder<'_>, [source, target]: [ValueId; 2]) {
        let value = llvm::Load::build(b, source, self.element);
        llvm::Store::build(b, value, target);
    }

    /// The function for one rank. It takes the addresses of the first elements, and then for each dimension its size
    /// and its two strides.
    fn ranked(self, rank: usize, converted: &Converted<'_>) -> SymbolRef {
        let parameters = self.pointers.into_iter().chain(std::iter::repeat_n(self.index, 3 * rank)).collect();
        define_function(converted, &self.name(rank), parameters, move |b, arguments| {
            let mut addresses = [arguments[0], arguments[1]];
            let mut loops = Vec::new();
            for dimension in arguments[2..].chunks(3) {
                let looped = Loop::open(b, dimension[0], &[]);
                addresses = self.advance(b, addresses, [dimension[1], dimension[2]], looped.counter);
                loops.push(looped);
            }
            self.copy_element(b, addresses);
            for looped in loops.into_iter().rev() {
                looped.close(b, &[]);
            }
        })
    }

    /// The function for any rank, which calls itself for each index of the first dimension. It takes the addresses of
    /// the first elements, the rank, and pointers to the sizes and to the two lists of strides.
    fn unranked(self, converted: &Converted<'_>) -> SymbolRef {
        let name = self.name("any");
        let itself = SymbolRef::new(name.as_str());
        let parameters = self.pointers.into_iter().chain([self.index]).chain([pointer(0); 3]).collect();
        define_function(converted, &name, parameters, move |b, arguments| {
            let (addresses, rank, lists) =
                ([arguments[0], arguments[1]], arguments[2], [arguments[3], arguments[4], arguments[5]]);
            let entry = b.current_block();
            let scalar = b.create_block(BlockPoint::After(entry), []);
            let array = b.create_block(BlockPoint::After(scalar), []);
            let [zero, one] = [0, 1].map(|number| build_index(b, self.index, number));
            let is_scalar = llvm::ICmp::build(b, ICmpPredicate::Eq, rank, zero);
            llvm::CondBr::build(b, is_scalar, scalar, &[], array, &[]);
            self.copy_element(b.move_to(InsertPoint::End(scalar)), addresses);
            llvm::Return::build(b, None);

            b.move_to(InsertPoint::End(array));
            let [size, strides @ ..] = lists.map(|list| llvm::Load::build(b, list, self.index));
            let inner_lists = lists.map(|list| build_offset(b, list, self.index, one));
            let inner_rank = llvm::Sub::build(b, rank, one);
            let looped = Loop::open(b, size, &[]);
            let inner = self.advance(b, addresses, strides, looped.counter);
            llvm::Call::direct(b, itself, &[&inner[..], &[inner_rank], &inner_lists].concat(), None);
            looped.close(b, &[]);
        })
    }
}

fn ranked_copy(op: ops::Copy<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let (source, target) = (Descriptor::of(op.source(), converted)?, Descriptor::of(op.target(), converted)?);
    let ty = source.ty().clone();
    let copier = Copier { element: ty.element(), index: ty.index(), pointers: [ty.pointer(), target.ty().pointer()] };
    let function = (!op.operand_types().all(is_dense)).then(|| copier.ranked(ty.rank(), converted));
    Rewrite::replace(move |b| {
        let (from, to) = (source.element_address(b, &[]), target.element_address(b, &[]));
        let sizes: Vec<ValueId> = (0..ty.rank()).map(|dimension| source.size(b, dimension)).collect();
        let Some(function) = function else {
            let (_, count) = row_major(b, &ty, &sizes);
            let size = byte_size(b, ty.element(), count);
            return heap::build_memcpy(b, to, from, size);
        };
        let mut arguments = vec![from, to];
        for (dimension, size) in sizes.into_iter().enumerate() {
            arguments.extend([size, source.stride(b, dimension), target.stride(b, dimension)]);
        }
        llvm::Call::direct(b, function, &arguments, None)
    })
}

fn unranked_copy(op: ops::Copy<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let types = [UnrankedType::of(op.source().ty(), converted)?, UnrankedType::of(op.target().ty(), converted)?];
    let values = [converted.value(op.source()), converted.value(op.target())];
    let (element, index) = (types[0].element(), types[0].index());
    let function = Copier { element, index, pointers: types.map(UnrankedType::pointer) }.unranked(converted);
    Rewrite::replace(move |b| {
        let rank = types[0].rank(b, values[0]);
        let [from, to] = [0, 1].map(|side| {
            let header = load_header(b, types[side], values[side]);
            let [aligned, offset] = [1, 2].map(|position| field(b, header, position));
            build_offset(b, aligned, element, offset)
        });
        let sizes = [0, 1].map(|side| {
            let ranked = types[side].ranked(b, values[side]);
            types[side].sizes_address(b, ranked)
        });
        let strides = sizes.map(|sizes| build_offset(b, sizes, index, rank));
        llvm::Call::direct(b, function, &[from, to, rank, sizes[0], strides[0], strides[1]], None)
    })
}

/// A transfer is done at once, so that nothing is left to wait for.
fn transfer(op: DmaStart<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let transfer = op.transfer();
    if !transfer.is_plain() {
        return converted.refuse("what a stride or a change of the element type means depends on the target");
    }
    let (source, target) =
        (Descriptor::of(transfer.source.memref, converted)?, Descriptor::of(transfer.target.memref, converted)?);
    let (source_indices, target_indices) =
        (converted.values(transfer.source.indices), converted.values(transfer.target.indices));
    let count = converted.value(transfer.count);
    Rewrite::replace(move |b| {
        let (from, to) = (source.element_address(b, &source_indices), target.element_address(b, &target_indices));
        let size = byte_size(b, source.ty().element(), count);
        heap::build_memcpy(b, to, from, size)
    })
}
