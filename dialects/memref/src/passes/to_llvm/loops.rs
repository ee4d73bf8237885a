//! Private functions with counted loops, for the ops that need more than straight code.

use isogloss_ir::{BlockId, BlockPoint, Builder, InsertPoint, SymbolRef, Text, Type, ValueId};
use isogloss_llvm::attributes::{ICmpPredicate, Linkage};
use isogloss_llvm::ops as llvm;
use isogloss_llvm::passes::build_index;
use isogloss_llvm::types::{FunctionType, void};
use isogloss_passes::conversion::Converted;

/// Adds a private function without a result to the module, unless that has one called `name`. So the name must say all
/// that the function depends on. `fill` is given the arguments, and builds all of the body but the return.
pub(super) fn define_function(
    converted: &Converted<'_>,
    name: &str,
    parameters: Vec<Type>,
    fill: impl FnOnce(&mut Builder<'_>, &[ValueId]) + Send + 'static,
) -> SymbolRef {
    let name = Text::from(name);
    let symbol = SymbolRef::new(&name);
    converted.declare(name.clone(), move |b| {
        let (function, entry) = llvm::Func::define(b, name, FunctionType::new(void(), parameters, false));
        llvm::Func::set_linkage(b, function, Linkage::Private);
        let arguments = b.block(entry).arguments().ids();
        fill(b.move_to(InsertPoint::End(entry)), &arguments);
        llvm::Return::build(b, None);
    });
    symbol
}

/// A loop that counts up from 0, and whose body is being built.
pub(super) struct Loop {
    header: BlockId,
    exit: BlockId,
    pub(super) counter: ValueId,
    /// The values that pass from each iteration to the next.
    pub(super) carried: Vec<ValueId>,
}

impl Loop {
    /// Starts a loop of `count` iterations at the end of the builder's block, and moves the builder into its body.
    pub(super) fn open(b: &mut Builder<'_>, count: ValueId, initial: &[ValueId]) -> Self {
        let (before, index) = (b.current_block(), b.value(count).ty());
        let passed = [&[build_index(b, index, 0)], initial].concat();
        let types: Vec<Type> = passed.iter().map(|&value| b.value(value).ty()).collect();
        let header = b.create_block(BlockPoint::After(before), types);
        let body = b.create_block(BlockPoint::After(header), []);
        let exit = b.create_block(BlockPoint::After(body), []);
        llvm::Br::build(b, header, &passed);

        let mut carried = b.block(header).arguments().ids();
        let counter = carried.remove(0);
        let goes_on = llvm::ICmp::build(b.move_to(InsertPoint::End(header)), ICmpPredicate::Slt, counter, count);
        llvm::CondBr::build(b, goes_on, body, &[], exit, &[]);
        b.move_to(InsertPoint::End(body));
        Self { header, exit, counter, carried }
    }

    /// Ends the body, with the values for the next iteration, and moves the builder to after the loop.
    pub(super) fn close(self, b: &mut Builder<'_>, carried: &[ValueId]) {
        let index = b.value(self.counter).ty();
        let one = build_index(b, index, 1);
        let next = llvm::Add::build(b, self.counter, one);
        llvm::Br::build(b, self.header, &[&[next], carried].concat());
        b.move_to(InsertPoint::End(self.exit));
    }
}
