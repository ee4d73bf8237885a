//! Sharing one allocation among equal attributes that are made close together.
//!
//! Attributes are not interned, so that they are freed with their last user. But most are small and recur all through a
//! program, such as the indices of an access or the attributes of an argument. So each thread remembers the attributes
//! that it has made lately, in a direct-mapped cache. A hit saves the checks and the allocation of a new attribute, and
//! lets comparisons succeed on the address. The cache holds weak references, so it keeps no payload alive.

use std::cell::RefCell;
use std::sync::{Arc, Weak};

use super::{Node, Shared};
use crate::values::payload::{Erased, ErasedAttribute};

/// The cache has 2 to this power entries.
const INDEX_BITS: u32 = 12;

/// A larger attribute, in bytes of text, is unlikely to recur.
const LARGEST_CACHED: u32 = 1024;

#[derive(Clone)]
struct Entry {
    hash: u64,
    node: Weak<Node<dyn ErasedAttribute>>,
}

thread_local! {
    static CACHE: RefCell<Box<[Option<Entry>]>> = RefCell::new(vec![None; 1 << INDEX_BITS].into());
}

/// Shows `access` the entry for `hash`. It does nothing while the thread ends, when the cache may be gone.
fn with_entry<R>(hash: u64, access: impl FnOnce(&mut Option<Entry>) -> Option<R>) -> Option<R> {
    let index = hash as usize % (1 << INDEX_BITS);
    CACHE.try_with(|cache| access(&mut cache.borrow_mut()[index])).ok()?
}

/// A live attribute that this thread has made lately from `payload`, whose hash is `hash`.
pub(super) fn find(hash: u64, payload: &dyn Erased) -> Option<Shared> {
    let node = with_entry(hash, |entry| entry.as_ref().filter(|entry| entry.hash == hash)?.node.upgrade())?;
    node.payload.equals(payload).then_some(Shared(node))
}

/// Lets [`find`] find `new`, until another attribute takes its entry.
pub(super) fn remember(new: &Shared) {
    if new.0.footprint.spelled_size <= LARGEST_CACHED {
        with_entry(new.0.hash, |entry| entry.replace(Entry { hash: new.0.hash, node: Arc::downgrade(&new.0) }));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::values::attributes::{Attribute, Repr};

    fn node_of(attribute: Attribute) -> Arc<Node<dyn ErasedAttribute>> {
        let Repr::Shared(Shared(node)) = attribute.0 else { panic!("a string is not stored inline") };
        node
    }

    #[test]
    fn equal_attributes_share_a_node_that_ends_with_them() {
        let first = node_of("recent".into());
        let second = node_of("recent".into());
        assert!(Arc::ptr_eq(&first, &second));
        assert!(!Arc::ptr_eq(&first, &node_of("other".into())));

        let weak = Arc::downgrade(&first);
        drop((first, second));
        assert!(weak.upgrade().is_none());
        assert_eq!(Attribute::from("recent").to_string(), r#""recent""#);
    }
}
