//! Which class derives from which, answered in constant time however long the chain between them is.
//!
//! The classes form a forest. A depth-first walk numbers them, so the subclasses of each have a range of numbers.

use std::ops::Range;

use isogloss_ir::Identifier;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Declarations;

/// How one class stands to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Descent {
    /// It is that class, or a subclass. Generic arguments are not compared.
    Derives,
    /// All its superclasses are declared, and that class is none of them.
    Unrelated,
    /// It, or a superclass, derives from itself.
    Cyclic,
    /// That depends on a type that is not declared.
    Unknown,
}

#[derive(Debug)]
struct Class {
    /// Its own number, and then those of its subclasses.
    numbers: Range<usize>,
    /// Whether it and all its superclasses are declared in full.
    is_known: bool,
}

/// The declared types that no cycle of superclasses reaches.
#[derive(Debug, Default)]
pub(super) struct Hierarchy(FxHashMap<Identifier, Class>);

enum Visit {
    Enter { name: Identifier, are_superclasses_known: bool },
    Leave(Identifier),
}

impl Hierarchy {
    pub(super) fn of(declarations: &Declarations, names: &[Identifier]) -> Self {
        let mut subclasses: FxHashMap<Identifier, Vec<Identifier>> = FxHashMap::default();
        let mut pending = Vec::new();
        let mut seen = FxHashSet::default();
        for &name in names.iter().filter(|&&name| seen.insert(name)) {
            let superclass = declarations.superclass_in(&declarations.entries[&name].declaration);
            match superclass.and_then(|ty| declarations.entry(ty)) {
                Some((_, parent)) => subclasses.entry(parent.name()).or_default().push(name),
                None => pending.push(Visit::Enter { name, are_superclasses_known: superclass.is_none() }),
            }
        }
        let mut classes: FxHashMap<Identifier, Class> = FxHashMap::default();
        while let Some(visit) = pending.pop() {
            let count = classes.len();
            match visit {
                Visit::Enter { name, are_superclasses_known } => {
                    let is_known =
                        are_superclasses_known && declarations.entries[&name].declaration.contents().is_none();
                    classes.insert(name, Class { numbers: count..count, is_known });
                    pending.push(Visit::Leave(name));
                    for name in subclasses.remove(&name).unwrap_or_default() {
                        pending.push(Visit::Enter { name, are_superclasses_known: is_known });
                    }
                }
                Visit::Leave(name) => classes.get_mut(&name).expect("it was entered").numbers.end = count,
            }
        }
        Self(classes)
    }

    /// `name` must be declared. `ancestor` is `None` for a type that has no name.
    pub(super) fn descent(&self, name: Identifier, ancestor: Option<Identifier>) -> Descent {
        let Some(class) = self.0.get(&name) else { return Descent::Cyclic };
        let ancestor = ancestor.and_then(|name| self.0.get(&name));
        if ancestor.is_some_and(|it| it.numbers.contains(&class.numbers.start)) {
            Descent::Derives
        } else if class.is_known {
            Descent::Unrelated
        } else {
            Descent::Unknown
        }
    }
}
