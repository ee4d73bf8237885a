//! The keywords that ops of the `arc` dialect hold.

use isogloss_ir::enumeration;

/// Which runtime functions count an object.
#[enumeration(i32)]
#[non_exhaustive]
pub enum Family {
    /// An object of Swift's own heap.
    Native,
    /// An object of Objective-C.
    Objc,
    /// A word that holds an object of either kind together with flags, or no object.
    Bridge,
    /// An object of either kind.
    Unknown,
}
