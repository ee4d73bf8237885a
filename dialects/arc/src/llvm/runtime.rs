//! The table of the functions of Swift's runtime that `arc` ops stand for, with their signatures.

use std::sync::LazyLock;

use isogloss_ir::{Op, Type};
use isogloss_llvm::types::{FunctionType, StructType, pointer, void};

use crate::attributes::Family;
use crate::ops::{Alloc, AllocObject, FixLifetime, IsUnique, Release, Retain, RetainAndReturnThree};

/// Which of the runtime's many retain or release functions is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Variant {
    pub(super) family: Family,
    pub(super) is_nonatomic: bool,
    /// Whether it takes the number of references as an operand, as `swift_retain_n` does.
    pub(super) takes_count: bool,
}

/// What a runtime function does. A retain that `returns` gives its operand back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operation {
    Retain { variant: Variant, returns: bool },
    Release(Variant),
    RetainAndReturnThree,
    IsUnique { family: Family, is_non_null: bool },
    AllocObject,
    FixLifetime,
}

/// A function of the runtime.
#[derive(Debug)]
pub(super) struct RuntimeFunction {
    pub(super) name: String,
    pub(super) operation: Operation,
}

/// All known functions. Of several with the same operation, lowering picks the first.
static FUNCTIONS: LazyLock<Vec<RuntimeFunction>> = LazyLock::new(|| {
    let mut functions = Vec::new();
    let mut add = |name: &str, operation| functions.push(RuntimeFunction { name: name.to_owned(), operation });

    let families = [
        (Family::Native, "retain", "release"),
        (Family::Bridge, "bridgeObjectRetain", "bridgeObjectRelease"),
        (Family::Unknown, "unknownObjectRetain", "unknownObjectRelease"),
    ];
    for (family, retain, release) in families {
        for (is_nonatomic, prefix) in [(false, "swift_"), (true, "swift_nonatomic_")] {
            for (takes_count, suffix) in [(false, ""), (true, "_n")] {
                let variant = Variant { family, is_nonatomic, takes_count };
                add(&format!("{prefix}{retain}{suffix}"), Operation::Retain { variant, returns: true });
                add(&format!("{prefix}{release}{suffix}"), Operation::Release(variant));
            }
        }
    }
    let plain = |family| Variant { family, is_nonatomic: false, takes_count: false };
    for prefix in ["objc_", "llvm.objc."] {
        add(&format!("{prefix}retain"), Operation::Retain { variant: plain(Family::Objc), returns: true });
        add(&format!("{prefix}release"), Operation::Release(plain(Family::Objc)));
    }
    add("swift_retain_noresult", Operation::Retain { variant: plain(Family::Native), returns: false });
    add("swift_retainAndReturnThree", Operation::RetainAndReturnThree);

    for (family, suffix) in [(Family::Native, "_native"), (Family::Bridge, "_bridgeObject"), (Family::Unknown, "")] {
        for (is_non_null, infix) in [(false, ""), (true, "_nonNull")] {
            add(&format!("swift_isUniquelyReferenced{infix}{suffix}"), Operation::IsUnique { family, is_non_null });
        }
    }
    // These differ from those above only in that they never call an Objective-C object unique.
    add("swift_isUniquelyReferencedNonObjC", Operation::IsUnique { family: Family::Unknown, is_non_null: false });
    for (family, suffix) in [(Family::Bridge, "_bridgeObject"), (Family::Unknown, "")] {
        let name = format!("swift_isUniquelyReferencedNonObjC_nonNull{suffix}");
        add(&name, Operation::IsUnique { family, is_non_null: true });
    }

    add("swift_allocObject", Operation::AllocObject);
    add(LIFETIME_MARKER, Operation::FixLifetime);
    add("swift_fixLifetime", Operation::FixLifetime);
    functions
});

/// This function is not in the runtime. Each module that calls it defines it, with an empty body.
pub(super) const LIFETIME_MARKER: &str = "__swift_fixLifetime";
pub(super) const DEALLOCATE: &str = "swift_deallocObject";

impl RuntimeFunction {
    pub(super) fn named(name: &[u8]) -> Option<&'static Self> {
        FUNCTIONS.iter().find(|function| function.name.as_bytes() == name)
    }

    /// The usual function for `operation`.
    pub(super) fn first_for(operation: Operation) -> Option<&'static Self> {
        FUNCTIONS.iter().find(|function| function.operation == operation)
    }

    /// Whether a call of this function can stand for an op that needs `needed`.
    pub(super) fn can_perform(&self, needed: Operation) -> bool {
        // A function that takes a count can also count by 1.
        let covers = |own: Variant, needed: Variant| own == needed || own == Variant { takes_count: true, ..needed };
        match (self.operation, needed) {
            (Operation::Retain { variant, returns }, Operation::Retain { variant: needed, returns: needs_result }) => {
                covers(variant, needed) && (returns || !needs_result)
            }
            (Operation::Release(variant), Operation::Release(needed)) => covers(variant, needed),
            (own, needed) => own == needed,
        }
    }
}

impl Operation {
    /// What `op` needs of the runtime, if anything.
    pub(super) fn of(op: Op<'_>) -> Option<Self> {
        let variant = |family, is_nonatomic, count| Variant { family, is_nonatomic, takes_count: count != 1 };
        if let Some(retain) = op.cast::<Retain>() {
            let variant = variant(retain.family(), retain.is_nonatomic(), retain.count());
            Some(Self::Retain { variant, returns: retain.returned().is_some() })
        } else if let Some(release) = op.cast::<Release>() {
            Some(Self::Release(variant(release.family(), release.is_nonatomic(), release.count())))
        } else if let Some(test) = op.cast::<IsUnique>() {
            Some(Self::IsUnique { family: test.family(), is_non_null: test.is_non_null() })
        } else if op.is::<RetainAndReturnThree>() {
            Some(Self::RetainAndReturnThree)
        } else if op.is::<AllocObject>() || op.is::<Alloc>() {
            Some(Self::AllocObject)
        } else if op.is::<FixLifetime>() {
            Some(Self::FixLifetime)
        } else {
            None
        }
    }

    pub(super) fn takes_count(self) -> bool {
        matches!(self, Self::Retain { variant, .. } | Self::Release(variant) if variant.takes_count)
    }

    /// The type of the functions that do this.
    pub(super) fn signature(self) -> FunctionType {
        let (object, word) = (pointer(0), Type::i64());
        let (result, mut inputs) = match self {
            Self::Retain { returns: true, .. } => (object, vec![object]),
            Self::Retain { .. } | Self::Release(_) | Self::FixLifetime => (void(), vec![object]),
            Self::RetainAndReturnThree => (Type::new(StructType::new([word; 3])), vec![object, word, word, word]),
            Self::IsUnique { .. } => (Type::i1(), vec![object]),
            // The metadata, the size, and the mask of the alignment.
            Self::AllocObject => (object, vec![pointer(0), word, word]),
        };
        if self.takes_count() {
            inputs.push(Type::i32());
        }
        FunctionType::new(result, inputs, false)
    }
}
