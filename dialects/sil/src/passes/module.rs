//! Which functions of a module are lowered, and what destroys each class.

use isogloss_arc::ops as arc;
use isogloss_arc::types::reference;
use isogloss_func::ops as func;
use isogloss_ir::symbols::{SymbolTables, Visibility};
use isogloss_ir::types::FunctionType as Signature;
use isogloss_ir::{Diagnostics, InsertPoint, Ir, Op, OpId, SymbolRef, Text, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::body::is_any;
use super::exclusivity::Exclusivity;
use super::layout::{Layout, Layouts};
use super::{Lowered, Refusal, body, is_sil, refuse};
use crate::Typing;
use crate::attributes::{Linkage, TableKind, options};
use crate::ops::{DEALLOCATOR, Entry, Func, FunctionRef, Table};
use crate::types::{Convention, FunctionType, strip_wrappers};

/// The lowered functions of a module, in IR of their own.
pub(super) struct Output {
    pub(super) ir: Ir,
    /// Each with the op before which it belongs.
    pub(super) functions: Vec<(OpId, OpId)>,
    pub(super) promoted_slots: usize,
    pub(super) unused_functions: usize,
}

/// What the bodies of a module share.
pub(super) struct Module {
    pub(super) layouts: Layouts,
    pub(super) exclusivity: Exclusivity,
    pub(super) signatures: FxHashMap<Text, &'static FunctionType>,
    /// The class that each deallocator frees.
    pub(super) deallocators: FxHashMap<Text, Type>,
    pub(super) promoted_slots: usize,
    destructors: FxHashMap<Type, Text>,
    symbols: FxHashSet<Text>,
    /// The destructors that are still to be written.
    due: Vec<(Text, Type)>,
}

pub(super) fn lower(table: Op<'_>) -> Result<Output, Diagnostics> {
    let functions: FxHashMap<&Text, Func<'_>> =
        table.children().filter_map(Op::cast::<Func>).map(|it| (it.sym_name(), it)).collect();
    let mut module = Module {
        layouts: Layouts::new(Typing::at(table, &SymbolTables::new())),
        exclusivity: Exclusivity::default(),
        signatures: functions.iter().map(|(&name, it)| (name.clone(), it.signature())).collect(),
        deallocators: FxHashMap::default(),
        promoted_slots: 0,
        destructors: FxHashMap::default(),
        symbols: table.children().filter_map(Op::symbol_name).cloned().collect(),
        due: Vec::new(),
    };
    let mut errors = Diagnostics::new();
    let vtables = table.children().filter_map(Op::cast::<Table>).filter(|it| it.kind() == TableKind::Vtable);
    for entry in vtables.flat_map(|it| it.children()).filter_map(Op::cast::<Entry>) {
        // Older compilers put a level after the kind.
        if entry.key().as_str().is_some_and(|key| key.contains(DEALLOCATOR)) {
            let function = entry.function().and_then(|symbol| functions.get(symbol.root()));
            errors.extend(module.add_deallocator(function.copied()).err().map(|why| why.at(*entry)));
        }
    }

    let needed = needed(table, &functions, &module);
    module.exclusivity = Exclusivity::of(functions.values().copied().filter(|it| needed.contains(&it.id())));
    let (mut ir, mut lowered) = (Ir::new(table.context()), Vec::new());
    for op in table.children().filter(|&op| is_sil(op)) {
        if let Some(function) = op.cast::<Func>() {
            if needed.contains(&op.id()) {
                errors.record(module.lower_function(&mut ir, function).map(|new| lowered.push((op.id(), new))));
            }
            for (name, class) in std::mem::take(&mut module.due) {
                let fields = module.layouts.of_object(class).map_err(|why| why.at(op))?;
                lowered.push((op.id(), define_destructor(&mut ir, op, name, &fields)));
            }
        } else if !is_any!(op, Declare | DifferentiabilityWitness | Scope | Source | Table) {
            errors.push(Refusal("there is no lowering for it".into()).at(op));
        }
    }
    errors.into_verdict()?;
    let (promoted_slots, unused_functions) = (module.promoted_slots, functions.len() - needed.len());
    Ok(Output { ir, functions: lowered, promoted_slots, unused_functions })
}

/// Whether each module that uses `function` has a copy of its own.
fn is_copied(function: Func<'_>) -> bool {
    use Linkage::{HiddenExternal, NonAbi, PackageExternal, PackageNonAbi, PublicExternal, Shared};
    matches!(
        function.linkage(),
        Some(Shared | NonAbi | PackageNonAbi | PublicExternal | PackageExternal | HiddenExternal)
    )
}

/// The functions that the module defines for itself or for others, and all that those refer to.
fn needed(table: Op<'_>, functions: &FxHashMap<&Text, Func<'_>>, module: &Module) -> FxHashSet<OpId> {
    let is_root = |function: &&Func<'_>| {
        // Swift writes a coroutine for each stored property, whether or not anything calls it.
        let is_accessor = function.signature().coroutine().is_some()
            && matches!(function.linkage(), Some(Linkage::Hidden | Linkage::Private));
        !(function.body().is_empty() || is_copied(**function) || is_accessor)
            || module.deallocators.contains_key(function.sym_name())
    };
    let mut pending: Vec<Func<'_>> = functions.values().filter(is_root).copied().collect();
    for op in table.children().filter(|&op| !is_sil(op)).flat_map(Op::walk) {
        op.visit_symbol_refs(|symbol| pending.extend(functions.get(symbol.root())));
    }
    let mut needed = FxHashSet::default();
    while let Some(function) = pending.pop() {
        if needed.insert(function.id()) {
            let references = function.children().filter_map(Op::cast::<FunctionRef>);
            pending.extend(references.filter_map(|it| functions.get(it.function().root())));
        }
    }
    needed
}

impl Module {
    /// The subject of a vtable lacks the names of the types around the class, so the type of the function must tell.
    fn add_deallocator(&mut self, function: Option<Func<'_>>) -> Lowered {
        let Some(function) = function else { refuse!("it names no deallocator") };
        let (signature, name) = (function.signature(), function.sym_name());
        let class = match signature.parameters().collect::<Vec<_>>()[..] {
            [it] if it.convention() == Convention::Owned && signature.results().len() == 0 => strip_wrappers(it.ty()),
            _ => refuse!("a deallocator must take one owned object, and return nothing"),
        };
        self.layouts.of_object(class)?;
        if self.destructors.insert(class, name.clone()).is_some_and(|other| other != *name) {
            refuse!("'{class}' has another deallocator");
        }
        self.deallocators.insert(name.clone(), class);
        Ok(())
    }

    /// The deallocator of `class`, or else a function that releases its `fields`, if they need that.
    pub(super) fn destructor(&mut self, class: Type, fields: &Layout) -> Option<SymbolRef> {
        let class = strip_wrappers(class);
        if !self.destructors.contains_key(&class) && fields.words.contains(&reference()) {
            let names = (self.destructors.len()..).map(|number| Text::from(format!("sil.destroy.{number}")));
            let name = names.into_iter().find(|name| self.symbols.insert(name.clone()))?;
            self.destructors.insert(class, name.clone());
            self.due.push((name, class));
        }
        self.destructors.get(&class).map(SymbolRef::new)
    }

    fn lower_function(&mut self, ir: &mut Ir, function: Func<'_>) -> Result<OpId, Diagnostics> {
        let signature = self.layouts.signature(function.signature()).map_err(|why| why.at(*function))?;
        if options(*function).iter().any(|option| option.as_bytes().starts_with(b"asmname ")) {
            return Err(Refusal("there is no lowering for a function with an `asmname`".into()).at(*function).into());
        }
        let mut builder = ir.builder_at_end();
        builder.at(function.location().clone());
        if function.body().is_empty() {
            return Ok(func::Func::declare(&mut builder, function.sym_name(), signature));
        }
        let (lowered, entry) = func::Func::define(&mut builder, function.sym_name(), signature);
        if is_copied(function) || function.linkage() == Some(Linkage::Private) {
            make_private(&mut builder, lowered);
        }
        body::lower(self, builder.move_to(InsertPoint::End(entry)), function)?;
        Ok(lowered)
    }
}

fn make_private(ir: &mut Ir, function: OpId) {
    func::Func::set_sym_visibility(ir, function, Some(Visibility::Private.keyword().into()));
}

fn define_destructor(ir: &mut Ir, user: Op<'_>, name: Text, fields: &Layout) -> OpId {
    let b = &mut ir.builder_at_end();
    let (function, entry) = func::Func::define(b.at(user.location().clone()), name, Signature::new([reference()], []));
    make_private(b, function);
    let object = b.block(entry).argument(0).id();
    b.move_to(InsertPoint::End(entry));
    for (index, _) in (0..).zip(&fields.words).filter(|&(_, &ty)| ty == reference()) {
        let address = arc::Field::build(b, object, index);
        let field = arc::Load::build(b, address, reference());
        arc::Release::native(b, field);
    }
    func::Return::build(b, &[]);
    function
}
