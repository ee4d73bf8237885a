//! Making, counting and freeing objects. Ownership ends here: a copy is a retain, and a borrow is nothing.

use isogloss_arc::ops as arc;
use isogloss_cf::ops as cf;
use isogloss_ir::{Builder, OpDef, OpId, Text, ValueId};
use isogloss_passes::rewrite::Rewrite;

use super::exclusivity::clear_records;
use super::function::{Instruction, Matched, Pattern, for_each_reference};
use super::layout::Shape;
use super::refuse;
use crate::ops;
use crate::types::strip_wrappers;

pub(super) fn patterns() -> Vec<Pattern> {
    vec![
        (ops::AllocRef::op_name(), allocate),
        (ops::BeginBorrow::op_name(), forward),
        (ops::Borrowed::op_name(), forward),
        (ops::CopyValue::op_name(), copy),
        (ops::DeallocRef::op_name(), deallocate),
        (ops::DestroyValue::op_name(), release),
        (ops::EndInitLetRef::op_name(), forward),
        (ops::ExplicitCopyValue::op_name(), copy),
        (ops::FixLifetime::op_name(), fix_lifetime),
        (ops::MarkDependence::op_name(), forward),
        (ops::MoveValue::op_name(), forward),
        (ops::ReleaseValue::op_name(), release),
        (ops::ReleaseValueAddr::op_name(), release),
        (ops::RetainValue::op_name(), retain),
        (ops::RetainValueAddr::op_name(), retain),
        (ops::StrongRelease::op_name(), release),
        (ops::StrongRetain::op_name(), retain),
        (ops::UncheckedOwnership::op_name(), forward),
        (ops::UncheckedOwnershipConversion::op_name(), forward),
        (ops::UncheckedRefCast::op_name(), cast),
        (ops::UnmanagedReleaseValue::op_name(), release),
        (ops::UnmanagedRetainValue::op_name(), retain),
    ]
}

/// An instruction whose result is its first operand.
fn forward(it: Instruction<'_>) -> Matched {
    Ok(Rewrite::replace_by(it.converted.parts(it.op.operand(0))))
}

fn cast(it: Instruction<'_>) -> Matched {
    let result = it.op.result(0);
    if !matches!(it.layout_of(result)?.shape, Shape::Object | Shape::Nullable) {
        refuse!("it gives no reference");
    }
    Ok(Rewrite::replace_by(it.words(it.op.operand(0), result.ty())?))
}

fn copy(it: Instruction<'_>) -> Matched {
    let words = it.converted.parts(it.op.operand(0));
    Ok(Rewrite::replace(move |b| {
        for_each_reference(b, &words, arc::Retain::native);
        words
    }))
}

fn retain(it: Instruction<'_>) -> Matched {
    count(it, arc::Retain::native)
}

fn release(it: Instruction<'_>) -> Matched {
    count(it, arc::Release::native)
}

fn fix_lifetime(it: Instruction<'_>) -> Matched {
    count(it, arc::FixLifetime::build)
}

/// Makes an op for each reference in the operand, or in the memory that it points to.
fn count(it: Instruction<'_>, build: fn(&mut Builder<'_>, ValueId) -> OpId) -> Matched {
    let contents = it.contents(it.op.operand(0))?;
    Ok(Rewrite::replace(move |b| {
        let words = contents.read(b);
        for_each_reference(b, &words, build);
        []
    }))
}

fn allocate(it: Instruction<'_>) -> Matched {
    let op: ops::AllocRef<'_> = it.view();
    if op.objc() || op.bare() || !op.tail_counts().is_empty() {
        refuse!("there is no lowering for an object with tail elements, or one marked `objc` or `bare`");
    }
    let (module, class) = (it.function.module, op.result().ty());
    let destructor = module.destructor(class);
    let records = module.exclusivity.record_words(class, &*module.layouts.of_object(class)?);
    Ok(Rewrite::replace(move |b| {
        let object = arc::Alloc::builder(records.end as i32).destructor(destructor).build(b).result();
        clear_records(b, object, records);
        object
    }))
}

/// An object is freed when its destructor returns, so this is nothing there, and cannot be had elsewhere.
fn deallocate(it: Instruction<'_>) -> Matched {
    let op: ops::DeallocRef<'_> = it.view();
    let is_deallocator =
        it.function.module.deallocators.get(&it.function.name) == Some(&strip_wrappers(op.object().ty()));
    let words = it.converted.parts(op.object());
    if !is_deallocator || words.iter().any(|&word| op.ir().value(word).defined_by::<arc::Alloc>().is_some()) {
        refuse!("only the deallocator in the vtable of a class can free its object");
    }
    let entry = op.ir().root().region(0).entry().expect("the function has this op");
    let (freed, own) = (words[0], entry.argument(0).id());
    Ok(Rewrite::replace(move |b| {
        if freed != own {
            // Swift's deallocators get their object back from another function, so only the run can tell.
            let is_own = arc::Same::build(b, freed, own);
            cf::Assert::build(b, is_own, Text::from("a deallocator frees another object than its own"));
        }
        []
    }))
}
