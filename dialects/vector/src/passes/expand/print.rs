//! Printing a vector by loops over its elements.

use isogloss_arith::attributes::CmpIPredicate;
use isogloss_arith::ops as arith;
use isogloss_ir::{Builder, ValueId};
use isogloss_passes::conversion::Converted;
use isogloss_passes::rewrite::Rewrite;

use super::build::{count_up, flatten, length_of, only_if};
use super::require_listable_or_flat;
use crate::attributes::Punctuation;
use crate::ops::{Extract, Print};
use crate::types::{rank, sizes};

pub(super) fn print_elements(op: Print<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let source = op.source().filter(|source| source.ty().is_shaped())?;
    require_listable_or_flat(*op, converted)?;
    let (vector, ty, closing) = (source.id(), source.ty(), op.punctuation());
    Rewrite::replace(move |b| {
        let flat = flatten(b, vector);
        let lengths: Vec<ValueId> = match rank(ty) {
            0 | 1 => vec![length_of(b, b.value(flat).ty())],
            _ => sizes(ty).iter().map(|&size| arith::Constant::index(b, size)).collect(),
        };
        print_part(b, flat, &lengths, None);
        if closing != Punctuation::NoPunctuation {
            punctuate(b, closing);
        }
        []
    })
}

fn punctuate(b: &mut Builder<'_>, punctuation: Punctuation) {
    Print::builder(None).punctuation(punctuation).build(b);
}

/// Prints a part of `flat` whose dimensions have `lengths`. `part` counts the parts of that shape, and is `None` for the whole.
fn print_part(b: &mut Builder<'_>, flat: ValueId, lengths: &[ValueId], part: Option<ValueId>) {
    let (&length, inner) = lengths.split_first().expect("a part has a dimension");
    let first = part.map(|part| arith::MulI::build(b, part, length));
    punctuate(b, Punctuation::Open);
    count_up(b, length, None, |b, index, _| {
        let zero = arith::Constant::index(b, 0);
        let follows_another = arith::CmpI::build(b, CmpIPredicate::Ne, index, zero);
        only_if(b, Some(follows_another), None, |b| {
            punctuate(b, Punctuation::Comma);
            None
        });
        let number = first.map_or(index, |first| arith::AddI::build(b, first, index));
        if inner.is_empty() {
            let element = Extract::at(b, flat, &[number.into()]);
            Print::builder(Some(element)).punctuation(Punctuation::NoPunctuation).build(b);
        } else {
            print_part(b, flat, inner, Some(number));
        }
        None
    });
    punctuate(b, Punctuation::Close);
}
