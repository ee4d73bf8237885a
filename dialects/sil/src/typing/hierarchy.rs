//! Tells whether one class derives from another, in constant time however long the chain between them is.
//!
//! Each class has at most one superclass, so the classes form a forest. A depth-first walk numbers them in preorder.
//! The descendants of a class then have the numbers right after its own, and the test is whether one number lies in a
//! range. The walk takes linear time.
//!
//! The walk starts at the classes without a declared superclass. So it never reaches a class that lies on or below a
//! cycle of superclasses, and that is how such a class is recognised.

use std::ops::Range;

use isogloss_ir::Identifier;
use rustc_hash::FxHashMap;

use super::Declarations;
use crate::attributes::Declaration;

/// How a class is related to a possible ancestor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Descent {
    /// The class is the ancestor, or a subclass of it. Generic arguments are not compared.
    Derives,
    /// All superclasses of the class are declared, and none is the ancestor.
    Unrelated,
    /// The class, or one of its superclasses, derives from itself.
    Cyclic,
    /// The answer depends on a type that is not declared.
    Unknown,
}

#[derive(Debug)]
struct Class {
    /// Its own preorder number, followed by those of all its descendants.
    subtree: Range<usize>,
    /// Whether it and all its superclasses are declared, and none of them is opaque.
    is_ancestry_known: bool,
}

/// The numbering of the declared types. A type that is not a class is a tree of its own.
#[derive(Debug, Default)]
pub(super) struct Hierarchy {
    classes: FxHashMap<Identifier, Class>,
}

/// A step of the depth-first walk.
enum Visit<'d> {
    Enter { class: &'d Declaration, are_superclasses_known: bool },
    Leave(Identifier),
}

impl Hierarchy {
    pub(super) fn of(declarations: &Declarations) -> Self {
        let mut subclasses: FxHashMap<Identifier, Vec<&Declaration>> = FxHashMap::default();
        let mut stack = Vec::new();
        for class in declarations.iter() {
            let superclass = declarations.superclass_of(class);
            match superclass.and_then(|ty| declarations.lookup(ty)) {
                Some(parent) => subclasses.entry(parent.named.name()).or_default().push(class),
                // It is a root, either because it has no superclass or because that is imported.
                None => stack.push(Visit::Enter { class, are_superclasses_known: superclass.is_none() }),
            }
        }

        let mut classes: FxHashMap<Identifier, Class> = FxHashMap::default();
        while let Some(visit) = stack.pop() {
            let next_number = classes.len();
            match visit {
                Visit::Enter { class, are_superclasses_known } => {
                    let is_ancestry_known = are_superclasses_known && class.contents().is_none();
                    classes.insert(class.name(), Class { subtree: next_number..next_number, is_ancestry_known });
                    stack.push(Visit::Leave(class.name()));
                    for subclass in subclasses.remove(&class.name()).unwrap_or_default() {
                        stack.push(Visit::Enter { class: subclass, are_superclasses_known: is_ancestry_known });
                    }
                }
                Visit::Leave(name) => classes.get_mut(&name).expect("it was entered").subtree.end = next_number,
            }
        }
        Self { classes }
    }

    /// How the declared class `name` is related to `ancestor`, which is `None` for a type that has no name.
    pub(super) fn descent(&self, name: Identifier, ancestor: Option<Identifier>) -> Descent {
        let Some(class) = self.classes.get(&name) else { return Descent::Cyclic };
        let ancestor = ancestor.and_then(|name| self.classes.get(&name));
        if ancestor.is_some_and(|it| it.subtree.contains(&class.subtree.start)) {
            Descent::Derives
        } else if class.is_ancestry_known {
            Descent::Unrelated
        } else {
            Descent::Unknown
        }
    }
}
