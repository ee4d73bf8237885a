//! The symbols that lowering adds to a module: the runtime's functions, and the metadata of each kind of object.

use isogloss_ir::attributes::Array;
use isogloss_ir::interfaces::CallableOp;
use isogloss_ir::{
    Attribute, Builder, Diagnostic, Dictionary, InsertPoint, Ir, Op, OpId, SymbolRef, Text, Type, ValueId,
};
use isogloss_llvm::attributes::{AttributeGroup, CallingConvention, Expression, Linkage, TypedValue, Zero};
use isogloss_llvm::ops as llvm;
use isogloss_llvm::types::{FunctionType, StructType, pointer, void};
use rustc_hash::FxHashMap;

use super::POINTERS;
use super::runtime::{DEALLOCATE, LIFETIME_MARKER};
use crate::ops::{HEADER_SIZE, WORD_SIZE};

const SWIFT_CONVENTION: u32 = 16;
/// The kind that Swift gives the metadata of a box.
const BOX_KIND: i64 = 1024;

/// One symbol table, and what has been added to it.
pub(super) struct Module {
    table: OpId,
    symbols: FxHashMap<Text, OpId>,
    classes: FxHashMap<(Option<SymbolRef>, i32), Attribute>,
    names_tried: usize,
}

/// The size of an object of this many words, and the mask of its alignment.
pub(super) fn build_extent(b: &mut Builder<'_>, words: i32) -> [ValueId; 2] {
    let size = HEADER_SIZE + WORD_SIZE * u64::from(words.unsigned_abs());
    [size, WORD_SIZE - 1].map(|bytes| llvm::Constant::build(b, bytes as i64, Type::i64()))
}

/// Makes a direct call with the convention of its function.
pub(super) fn build_call(
    b: &mut Builder<'_>,
    (name, convention): (&Text, &CallingConvention),
    arguments: &[ValueId],
    returned: Option<Type>,
) -> OpId {
    let call = llvm::Call::direct(b, name, arguments, returned);
    llvm::Call::set_convention(b, call, convention.clone());
    call
}

impl Module {
    pub(super) fn new(table: Op<'_>) -> Self {
        let symbols = table.children().filter_map(|op| Some((op.symbol_name()?.clone(), op.id()))).collect();
        Self { table: table.id(), symbols, classes: FxHashMap::default(), names_tried: 0 }
    }

    fn builder<'i>(&self, ir: &'i mut Ir, user: OpId) -> Builder<'i> {
        let location = ir.op(user).location().clone();
        let block = ir.op(self.table).region(0).entry().expect("a symbol table has a block");
        let point = block.terminator().map_or(InsertPoint::End(block.id()), |last| InsertPoint::Before(last.id()));
        let mut builder = ir.builder(point);
        builder.at(location);
        builder
    }

    /// Makes sure that `user` can call the function `name`, and returns its convention.
    pub(super) fn function(
        &mut self,
        ir: &mut Ir,
        user: OpId,
        name: &Text,
        signature: FunctionType,
    ) -> Result<CallingConvention, Diagnostic> {
        let Some(found) = self.symbols.get(name).map(|&found| ir.op(found)) else {
            let b = &mut self.builder(ir, user);
            let function = if name == LIFETIME_MARKER {
                define_marker(b, signature)
            } else {
                llvm::Func::declare(b, name, signature)
            };
            self.symbols.insert(name.clone(), function);
            return Ok(CallingConvention::C);
        };
        let lowered = |ty| POINTERS.apply(ty).unwrap_or(ty);
        let fits = found.cast::<CallableOp>().is_some_and(|function| {
            function.parameter_types().map(lowered).eq(signature.inputs())
                && function.return_types().map(lowered).eq(signature.results())
        });
        let function = found.cast::<llvm::Func>();
        if !fits || function.is_some_and(|function| function.signature().is_variadic()) {
            let (name, ty) = (SymbolRef::new(name), Type::new(signature));
            let error = ir.op(user).error(format_args!("cannot be converted: it needs {name} to be a '{ty}'"));
            return Err(error.with_note(found.location().clone(), "the name is taken here"));
        }
        Ok(function.map_or(CallingConvention::C, |function| function.convention().clone()))
    }

    /// The constant that points to the metadata of the objects with this destructor and size.
    ///
    /// Three words below it is the destructor, and two below the function that Swift's runtime expects.
    pub(super) fn metadata(
        &mut self,
        ir: &mut Ir,
        user: OpId,
        destructor: Option<SymbolRef>,
        words: i32,
    ) -> Result<Attribute, Diagnostic> {
        if let Some(known) = self.classes.get(&(destructor.clone(), words)) {
            return Ok(known.clone());
        }
        let [destroy, name] = self.fresh_names();
        self.define_destroy(ir, user, &destroy, destructor.as_ref(), words)?;
        let ty = Type::new(StructType::new([pointer(0), pointer(0), pointer(0), Type::i64()]));
        let own = destructor.clone().map_or(Attribute::new(Zero), Attribute::new);
        let members = [own, SymbolRef::new(destroy).into(), Attribute::new(Zero), BOX_KIND.into()];
        let b = &mut self.builder(ir, user);
        let global = llvm::Global::declare(b, &name, ty, Linkage::Private);
        llvm::Global::set_value(b, global, Some(Attribute::new(Array::from_iter(members))));
        llvm::Global::set_is_constant(b, global, true);

        let index = |index: i32| TypedValue::new(Type::i32(), index.into());
        let operands = vec![TypedValue::new(pointer(0), SymbolRef::new(name).into()), index(0), index(3)];
        let address = Expression::new("getelementptr".into(), vec!["inbounds".into()], Vec::new(), Some(ty), operands);
        Ok(self.classes.entry((destructor, words)).or_insert(Attribute::new(address)).clone())
    }

    fn fresh_names(&mut self) -> [Text; 2] {
        loop {
            let names = ["destroy", "metadata"].map(|stem| Text::from(format!("arc.{stem}.{}", self.names_tried)));
            self.names_tried += 1;
            if names.iter().all(|name| !self.symbols.contains_key(name)) {
                return names;
            }
        }
    }

    /// Defines the function that runs the destructor and frees the object.
    fn define_destroy(
        &mut self,
        ir: &mut Ir,
        user: OpId,
        name: &Text,
        destructor: Option<&SymbolRef>,
        words: i32,
    ) -> Result<(), Diagnostic> {
        let takes_object = || FunctionType::new(void(), vec![pointer(0)], false);
        let frees = FunctionType::new(void(), vec![pointer(0), Type::i64(), Type::i64()], false);
        let deallocate = Text::from(DEALLOCATE);
        let convention = self.function(ir, user, &deallocate, frees)?;
        if let Some(destructor) = destructor
            && self.function(ir, user, destructor.root(), takes_object())? != CallingConvention::C
        {
            return Err(ir.op(user).error(format_args!("cannot be converted: {destructor} lacks the convention of C")));
        }
        let b = &mut self.builder(ir, user);
        let (function, entry) = llvm::Func::define(b, name, takes_object());
        llvm::Func::set_linkage(b, function, Linkage::Private);
        llvm::Func::set_convention(b, function, CallingConvention::new(SWIFT_CONVENTION));
        b.set_attribute(
            function,
            "arg_attrs",
            Attribute::new(Array::from_iter([Attribute::new(flags(["llvm.swiftself"]))])),
        );
        let object = b.block(entry).argument(0).id();
        let [size, mask] = build_extent(b.move_to(InsertPoint::End(entry)), words);
        destructor.into_iter().for_each(|destructor| _ = llvm::Call::direct(b, destructor, &[object], None));
        build_call(b, (&deallocate, &convention), &[object, size, mask], None);
        llvm::Return::build(b, None);
        Ok(())
    }
}

pub(super) fn flags<const N: usize>(names: [&str; N]) -> Dictionary {
    names.into_iter().map(|name| (name, Attribute::UNIT)).collect()
}

fn define_marker(b: &mut Builder<'_>, signature: FunctionType) -> OpId {
    let (function, entry) = llvm::Func::define(b, LIFETIME_MARKER, signature);
    llvm::Func::set_linkage(b, function, Linkage::Private);
    llvm::Func::set_attribute_group(b, function, Some(AttributeGroup::new(Attribute::new(flags(["llvm.noinline"])))));
    llvm::Return::build(b.move_to(InsertPoint::End(entry)), None);
    function
}
