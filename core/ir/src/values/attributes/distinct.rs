//! Attributes with an identity.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::Printer;
use crate::values::{AttrDef, Attribute, NewParts, Part, Payload};

/// `distinct[0]<attribute>`: equal to its own clones and to nothing else.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Distinct {
    identity: u64,
    referenced: Attribute,
    /// Its number in the text that it came from, by which the bodies of unknown attributes may refer to it.
    number_in_source: Option<u64>,
}

impl Distinct {
    /// A new identity for `referenced`.
    pub fn new(referenced: Attribute) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self { identity: NEXT.fetch_add(1, Ordering::Relaxed), referenced, number_in_source: None }
    }

    pub(crate) fn numbered(number: u64, referenced: Attribute) -> Self {
        Self { number_in_source: Some(number), ..Self::new(referenced) }
    }

    /// The attribute inside.
    pub fn referenced(&self) -> &Attribute {
        &self.referenced
    }
}

impl Payload for Distinct {
    fn print(&self, p: &mut Printer<'_>) {
        let number = p.distinct_number(self.identity, self.number_in_source);
        p.text("distinct[").print(number).text("]<");
        if !self.referenced.is_unit() {
            p.print(&self.referenced);
        }
        p.text(">");
    }

    fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>)) {
        visit(Part::Attribute(&self.referenced));
    }

    fn alias(&self) -> Option<&str> {
        (!self.referenced.is_unit()).then_some("distinct")
    }

    /// The copy has an identity of its own, since one identity stands for one referenced attribute.
    fn replace_parts(&self, new: &mut NewParts) -> Option<Self> {
        let mut referenced = self.referenced.clone();
        new.attribute(&mut referenced);
        Some(Self::new(referenced))
    }
}

impl AttrDef for Distinct {}
