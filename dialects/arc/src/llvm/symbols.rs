//! The symbols that lowering adds to a module: the runtime's functions, and the metadata of each kind of object.
//!
//! When the count of an object drops to zero, Swift's runtime calls a function that it finds two words below the
//! address of the object's metadata. So for each pair of a destructor and a size, a constant of four words is defined:
//!
//! | Word | Holds |
//! |---|---|
//! | -3 | the destructor of the `arc.alloc`, or null |
//! | -2 | a function that calls that destructor and then frees the object |
//! | -1 | null, where a class has its table of value witnesses |
//! | 0 | the kind of the metadata; an object points here |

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

/// LLVM's number for `swiftcc`.
const SWIFT_CONVENTION: u32 = 16;
/// The kind that Swift gives the metadata of a box.
const BOX_KIND: i64 = 1024;

/// What decides the metadata of an object.
#[derive(PartialEq, Eq, Hash)]
struct ObjectKind {
    destructor: Option<SymbolRef>,
    words: i32,
}

/// The symbols of one module, with those that lowering has added.
pub(super) struct ModuleSymbols {
    table: OpId,
    symbols: FxHashMap<Text, OpId>,
    /// The address of the metadata that has been defined for each kind of object.
    metadata: FxHashMap<ObjectKind, Attribute>,
    /// The number to try next in the names of new symbols.
    next_suffix: usize,
}

/// Makes the constants that `swift_allocObject` and `swift_deallocObject` take for an object of this many words: its
/// size in bytes, and its alignment minus one.
pub(super) fn build_size_and_mask(b: &mut Builder<'_>, words: i32) -> [ValueId; 2] {
    let size = HEADER_SIZE + WORD_SIZE * u64::from(words.unsigned_abs());
    [size, WORD_SIZE - 1].map(|bytes| llvm::Constant::build(b, bytes as i64, Type::i64()))
}

/// Makes a direct call with the convention of its function.
pub(super) fn build_call(
    b: &mut Builder<'_>,
    name: &Text,
    convention: &CallingConvention,
    arguments: &[ValueId],
    returned: Option<Type>,
) -> OpId {
    let call = llvm::Call::direct(b, name, arguments, returned);
    llvm::Call::set_convention(b, call, convention.clone());
    call
}

impl ModuleSymbols {
    pub(super) fn new(table: Op<'_>) -> Self {
        let symbols = table.children().filter_map(|op| Some((op.symbol_name()?.clone(), op.id()))).collect();
        Self { table: table.id(), symbols, metadata: FxHashMap::default(), next_suffix: 0 }
    }

    /// A builder at the end of the module, with the location of `user`.
    fn builder<'i>(&self, ir: &'i mut Ir, user: OpId) -> Builder<'i> {
        let location = ir.op(user).location().clone();
        let block = ir.op(self.table).region(0).entry().expect("a symbol table has a block");
        let point = block.terminator().map_or(InsertPoint::End(block.id()), |last| InsertPoint::Before(last.id()));
        let mut builder = ir.builder(point);
        builder.at(location);
        builder
    }

    /// Declares the function `name` for `user`, unless the module has it already, and returns its calling convention.
    /// It is an error if the name belongs to anything with another signature.
    pub(super) fn require_function(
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
        // The function may not be lowered yet itself.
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

    /// The constant that points to the metadata of the objects with this destructor and size. The metadata is defined
    /// at the first request.
    pub(super) fn metadata(
        &mut self,
        ir: &mut Ir,
        user: OpId,
        destructor: Option<SymbolRef>,
        words: i32,
    ) -> Result<Attribute, Diagnostic> {
        let kind = ObjectKind { destructor, words };
        if let Some(known) = self.metadata.get(&kind) {
            return Ok(known.clone());
        }
        let [destroy, name] = self.fresh_names();
        self.define_destroy(ir, user, &destroy, kind.destructor.as_ref(), words)?;

        let null = || Attribute::new(Zero);
        let destructor = kind.destructor.clone().map_or_else(null, Attribute::new);
        let members = [destructor, SymbolRef::new(destroy).into(), null(), BOX_KIND.into()];
        let ty = Type::new(StructType::new([pointer(0), pointer(0), pointer(0), Type::i64()]));
        let b = &mut self.builder(ir, user);
        let global = llvm::Global::declare(b, &name, ty, Linkage::Private);
        llvm::Global::set_value(b, global, Some(Attribute::new(Array::from_iter(members))));
        llvm::Global::set_is_constant(b, global, true);

        // The address of the last member.
        let index = |index: i32| TypedValue::new(Type::i32(), index.into());
        let operands = vec![TypedValue::new(pointer(0), SymbolRef::new(name).into()), index(0), index(3)];
        let address = Expression::new("getelementptr".into(), vec!["inbounds".into()], Vec::new(), Some(ty), operands);
        let address = Attribute::new(address);
        self.metadata.insert(kind, address.clone());
        Ok(address)
    }

    /// Unused names for a destroying function and for its metadata.
    fn fresh_names(&mut self) -> [Text; 2] {
        loop {
            let names = ["destroy", "metadata"].map(|stem| Text::from(format!("arc.{stem}.{}", self.next_suffix)));
            self.next_suffix += 1;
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
        let convention = self.require_function(ir, user, &deallocate, frees)?;
        if let Some(destructor) = destructor
            && self.require_function(ir, user, destructor.root(), takes_object())? != CallingConvention::C
        {
            return Err(ir.op(user).error(format_args!("cannot be converted: {destructor} lacks the convention of C")));
        }
        let b = &mut self.builder(ir, user);
        let (function, entry) = llvm::Func::define(b, name, takes_object());
        llvm::Func::set_linkage(b, function, Linkage::Private);
        llvm::Func::set_convention(b, function, CallingConvention::new(SWIFT_CONVENTION));
        // The runtime passes the object in the register for `self`.
        b.set_attribute(function, "arg_attrs", flags_of_one_value("llvm.swiftself"));
        let object = b.block(entry).argument(0).id();
        let [size, mask] = build_size_and_mask(b.move_to(InsertPoint::End(entry)), words);
        if let Some(destructor) = destructor {
            llvm::Call::direct(b, destructor, &[object], None);
        }
        build_call(b, &deallocate, &convention, &[object, size, mask], None);
        llvm::Return::build(b, None);
        Ok(())
    }
}

/// A dictionary that holds just the flag `name`.
fn flag(name: &str) -> Attribute {
    Attribute::new(Dictionary::from_iter([(name, Attribute::UNIT)]))
}

/// The `arg_attrs` or `res_attrs` that give the only argument or result the flag `name`.
pub(super) fn flags_of_one_value(name: &str) -> Attribute {
    Attribute::new(Array::from_iter([flag(name)]))
}

/// Defines the empty function that an `arc.fix_lifetime` calls. Inlining it would remove the use of the object.
fn define_marker(b: &mut Builder<'_>, signature: FunctionType) -> OpId {
    let (function, entry) = llvm::Func::define(b, LIFETIME_MARKER, signature);
    llvm::Func::set_linkage(b, function, Linkage::Private);
    llvm::Func::set_attribute_group(b, function, Some(AttributeGroup::new(flag("llvm.noinline"))));
    llvm::Return::build(b.move_to(InsertPoint::End(entry)), None);
    function
}
