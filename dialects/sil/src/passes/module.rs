//! Lowering a module: which of its functions are needed, and what destroys each class.

use isogloss_arc::ops as arc;
use isogloss_arc::types::reference;
use isogloss_func::ops as func;
use isogloss_ir::symbols::{SymbolTables, Visibility};
use isogloss_ir::types::FunctionType as Signature;
use isogloss_ir::{Diagnostics, InsertPoint, Ir, Op, OpId, SymbolRef, Text, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::exclusivity::Exclusivity;
use super::layout::{Layout, Layouts};
use super::{Lowered, function, is_any, is_sil, refuse, refused};
use crate::Typing;
use crate::attributes::{CURRENT_RULES, Linkage, STAGE, TableKind};
use crate::ops::{AllocRef, DEALLOCATOR, Entry, Func, FunctionRef, Table};
use crate::types::{Convention, FunctionType, strip_wrappers};

/// What the pass counts.
pub(super) struct Counts {
    pub(super) promoted_slots: usize,
    pub(super) unused_functions: usize,
}

/// What is known of a module before any function is lowered, and is shared by all.
pub(super) struct Module {
    pub(super) layouts: Layouts,
    pub(super) exclusivity: Exclusivity,
    pub(super) signatures: FxHashMap<Text, &'static FunctionType>,
    /// The class that each deallocator frees.
    pub(super) deallocators: FxHashMap<Text, Type>,
    /// For each class that needs one: its deallocator, or else a function that releases its fields.
    destructors: FxHashMap<Type, Text>,
}

/// A class without a deallocator whose fields must be released.
struct MissingDestructor {
    name: Text,
    class: Type,
    /// The first function that makes an object of the class.
    user: OpId,
}

/// Lowers the `sil` ops in the symbol table `table`. After an error, the table is only partly lowered.
pub(super) fn lower(ir: &mut Ir, table: OpId) -> Result<Counts, Diagnostics> {
    let view = ir.op(table);
    let functions: FxHashMap<&Text, Func<'_>> =
        view.children().filter_map(Op::cast::<Func>).map(|it| (it.sym_name(), it)).collect();
    let mut module = Module {
        layouts: Layouts::new(Typing::at(view, &SymbolTables::new())),
        exclusivity: Exclusivity::default(),
        signatures: functions.iter().map(|(&name, it)| (name.clone(), it.signature())).collect(),
        deallocators: FxHashMap::default(),
        destructors: FxHashMap::default(),
    };
    let mut errors = module.read_vtables(view, &functions);

    let needed = needed(view, &functions, &module);
    let mut lowered = Vec::new();
    let mut dropped = Vec::new();
    for op in view.children().filter(|&op| is_sil(op)) {
        if let Some(function) = op.cast::<Func>().filter(|_| needed.contains(&op.id())) {
            lowered.push(function);
        } else if is_any!(op, Declare | DifferentiabilityWitness | Func | Scope | Source | Table) {
            dropped.push(op.id());
        } else {
            errors.push(refused(op, "there is no lowering for it"));
        }
    }
    module.exclusivity = Exclusivity::of(&lowered, &module.layouts);
    let missing = module.name_destructors(view, &lowered);
    let mut counts = Counts { promoted_slots: 0, unused_functions: functions.len() - needed.len() };

    let lowered: Vec<OpId> = lowered.into_iter().map(|function| function.id()).collect();
    for outcome in ir.edit_isolated(&lowered, |_, ir| function::lower(&module, ir)) {
        match outcome {
            Ok(promoted_slots) => counts.promoted_slots += promoted_slots,
            Err(error) => errors.push(error),
        }
    }
    errors.into_verdict()?;

    // From the back, so that those after one function keep their order.
    for MissingDestructor { name, class, user } in missing.into_iter().rev() {
        let fields = module.layouts.of_object(class).expect("the class was found to hold a reference");
        define_destructor(ir, user, name, &fields);
    }
    ir.remove_attribute(table, STAGE);
    ir.remove_attribute(table, CURRENT_RULES);
    ir.erase_ops(&dropped)?;
    Ok(counts)
}

/// Whether each module that uses `function` has a copy of its own.
pub(super) fn is_copied(function: Func<'_>) -> bool {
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
    /// Notes the deallocator in each vtable of `table`, and returns the errors.
    fn read_vtables(&mut self, table: Op<'_>, functions: &FxHashMap<&Text, Func<'_>>) -> Diagnostics {
        let mut errors = Diagnostics::new();
        let vtables = table.children().filter_map(Op::cast::<Table>).filter(|it| it.kind() == TableKind::Vtable);
        for entry in vtables.flat_map(|it| it.children()).filter_map(Op::cast::<Entry>) {
            // Older compilers put a level after the kind.
            if entry.key().as_str().is_some_and(|key| key.contains(DEALLOCATOR)) {
                let function = entry.function().and_then(|symbol| functions.get(symbol.root()));
                if let Err(why) = self.add_deallocator(function.copied()) {
                    errors.push(refused(*entry, why));
                }
            }
        }
        errors
    }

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

    /// Chooses a name for the destructor of each class that `functions` allocate, and that needs one but has none.
    fn name_destructors(&mut self, table: Op<'_>, functions: &[Func<'_>]) -> Vec<MissingDestructor> {
        let taken: FxHashSet<&Text> = table.children().filter_map(Op::symbol_name).collect();
        let numbered = (self.destructors.len()..).map(|number| Text::from(format!("sil.destroy.{number}")));
        let mut free_names = numbered.filter(|name| !taken.contains(name));
        let mut seen: FxHashSet<Type> = self.destructors.keys().copied().collect();
        let mut missing = Vec::new();
        for function in functions {
            for allocation in function.children().filter_map(Op::cast::<AllocRef>) {
                let class = strip_wrappers(allocation.result().ty());
                // A class without a layout is refused later, at its allocation.
                if seen.insert(class) && self.layouts.of_object(class).is_ok_and(|it| it.words.contains(&reference())) {
                    let name = free_names.next().expect("there is no end to the names");
                    self.destructors.insert(class, name.clone());
                    missing.push(MissingDestructor { name, class, user: function.id() });
                }
            }
        }
        missing
    }

    /// The function that runs when an object of `class` is released for the last time, if one is needed.
    pub(super) fn destructor(&self, class: Type) -> Option<SymbolRef> {
        self.destructors.get(&strip_wrappers(class)).map(SymbolRef::new)
    }
}

/// Defines a function after `user` that releases the references among the `fields` of an object.
fn define_destructor(ir: &mut Ir, user: OpId, name: Text, fields: &Layout) {
    let location = ir.op(user).location().clone();
    let b = &mut ir.builder(InsertPoint::After(user));
    let (function, entry) = func::Func::define(b.at(location), name, Signature::new([reference()], []));
    func::Func::set_sym_visibility(b, function, Some(Visibility::Private.keyword().into()));
    let object = b.block(entry).argument(0).id();
    b.move_to(InsertPoint::End(entry));
    for (index, _) in (0..).zip(&fields.words).filter(|&(_, &ty)| ty == reference()) {
        let address = arc::Field::build(b, object, index);
        let field = arc::Load::build(b, address, reference());
        arc::Release::native(b, field);
    }
    func::Return::build(b, &[]);
}
