//! The sets of types that `TypeConstraint` records describe.

use std::cell::RefCell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use isogloss_ir::Type;
use isogloss_ir::define::TypeSet;
use isogloss_tablegen::Record;
use rustc_hash::FxHashMap;

use crate::cpp::{Expression, plain_path};
use crate::dialect::{Checked, Definer};
use crate::hooks::ClassHook;
use crate::records::{Format, condition, ir_name, is_set, sigil, summary, text};

/// A condition on types that remembers its answers. A file has few types and checks each very often, so after the first
/// time a loaded constraint costs about as much as one in Rust.
struct Remembered {
    condition: Expression,
    /// The first types that were accepted. They are read without a lock or a hash.
    accepted: [OnceLock<Type>; 4],
    /// The key of this condition in the table of all other answers.
    number: usize,
}

impl Remembered {
    fn new(condition: Expression) -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        Self { condition, accepted: Default::default(), number: COUNT.fetch_add(1, Ordering::Relaxed) }
    }

    #[inline]
    fn allows(&self, ty: Type) -> bool {
        self.accepted.iter().any(|known| known.get() == Some(&ty)) || self.look_up(ty)
    }

    fn look_up(&self, ty: Type) -> bool {
        thread_local!(static ANSWERS: RefCell<FxHashMap<(usize, Type), bool>> = RefCell::default());
        if let Some(known) = ANSWERS.with_borrow(|answers| answers.get(&(self.number, ty)).copied()) {
            return known;
        }
        let is_allowed = self.condition.allows(&ty.into());
        ANSWERS.with_borrow_mut(|answers| answers.insert((self.number, ty), is_allowed));
        if is_allowed && let Some(free) = self.accepted.iter().find(|slot| slot.get().is_none()) {
            // Another thread may take the slot first, which does no harm.
            _ = free.set(ty);
        }
        is_allowed
    }
}

impl<'r> Definer<'r> {
    /// The types of `constraint`, which is not a `Variadic` or `Optional`.
    pub(crate) fn type_set(&mut self, constraint: Record<'r>) -> Checked<TypeSet> {
        if let Some(known) = self.type_sets.get(&constraint) {
            return known.clone();
        }
        let expression = self.expression(&condition(constraint));
        let unknown = expression.unknown.as_slice().into();
        let remembered = Remembered::new(expression);
        let mut set = TypeSet::new(summary(constraint), move |ty| remembered.allows(ty));
        if let Some(ty) = text(constraint, "builderCall").and_then(|call| self.constant_value(call).as_type()) {
            set = set.unless_spelled(ty);
        }
        self.type_sets.insert(constraint, Checked { set, unknown });
        self.type_sets[&constraint].clone()
    }

    /// The name that MLIR leaves out where it knows that a type or attribute is of the C++ class `class`. It does so for
    /// those that have a syntax of their own.
    pub(crate) fn implied_name(&self, class: &str) -> Option<String> {
        let Some(record) = self.catalog.payload(class) else {
            let ClassHook::Named(name) = self.class_hook(class)? else { return None };
            return self.hooks.short_classes.contains(plain_path(class)).then(|| name[1..].to_owned());
        };
        let name = ir_name(record)?;
        let format = text(record, "assemblyFormat");
        let has_syntax = format.is_some() || is_set(record, "hasCustomAssemblyFormat");
        // Without a definition, the end of the text can only be found by its angle brackets.
        let is_bracketed = format.is_none_or(|format| Format::new(format).starts_with("`<`"));
        let is_own = name.split_once('.').is_some_and(|(dialect, _)| dialect == self.catalog.name);
        let is_readable = is_bracketed || is_own || !self.is_carried(&format!("{}{name}", sigil(record)));
        (has_syntax && is_readable).then_some(name)
    }
}
