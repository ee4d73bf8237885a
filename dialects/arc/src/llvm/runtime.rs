//! The functions of Swift's runtime that ops stand for.

use std::sync::LazyLock;

use isogloss_ir::{Op, Type};
use isogloss_llvm::types::{FunctionType, StructType, pointer, void};

use crate::attributes::Family;
use crate::ops::{AllocObject, FixLifetime, IsUnique, Release, Retain, RetainAndReturnThree};

/// Which of the variants of a retain or release a function is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Variant {
    pub(super) family: Family,
    pub(super) is_nonatomic: bool,
    pub(super) takes_count: bool,
}

/// What a function does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Service {
    Retain { variant: Variant, returns: bool },
    Release(Variant),
    RetainAndReturnThree,
    IsUnique { family: Family, is_non_null: bool },
    AllocObject,
    FixLifetime,
}

#[derive(Debug)]
pub(super) struct Entry {
    pub(super) name: String,
    pub(super) service: Service,
}

/// Where several functions do the same, the first is the one that lowering picks.
static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let mut entries = Vec::new();
    let mut add = |name: &str, service| entries.push(Entry { name: name.to_owned(), service });
    let families =
        [(Family::Native, "r"), (Family::Bridge, "bridgeObjectR"), (Family::Unknown, "unknownObjectR")].into_iter();
    for (family, stem) in families {
        for (is_nonatomic, prefix) in [(false, "swift_"), (true, "swift_nonatomic_")] {
            for (takes_count, suffix) in [(false, ""), (true, "_n")] {
                let variant = Variant { family, is_nonatomic, takes_count };
                add(&format!("{prefix}{stem}etain{suffix}"), Service::Retain { variant, returns: true });
                add(&format!("{prefix}{stem}elease{suffix}"), Service::Release(variant));
            }
        }
    }
    let plain = |family| Variant { family, is_nonatomic: false, takes_count: false };
    for prefix in ["objc_", "llvm.objc."] {
        add(&format!("{prefix}retain"), Service::Retain { variant: plain(Family::Objc), returns: true });
        add(&format!("{prefix}release"), Service::Release(plain(Family::Objc)));
    }
    add("swift_retain_noresult", Service::Retain { variant: plain(Family::Native), returns: false });
    add("swift_retainAndReturnThree", Service::RetainAndReturnThree);
    for (family, suffix) in [(Family::Native, "_native"), (Family::Bridge, "_bridgeObject"), (Family::Unknown, "")] {
        for (is_non_null, infix) in [(false, ""), (true, "_nonNull")] {
            add(&format!("swift_isUniquelyReferenced{infix}{suffix}"), Service::IsUnique { family, is_non_null });
        }
    }
    // These differ from those above for an Objective-C object, which is never unique to them.
    add("swift_isUniquelyReferencedNonObjC", Service::IsUnique { family: Family::Unknown, is_non_null: false });
    for (family, suffix) in [(Family::Bridge, "_bridgeObject"), (Family::Unknown, "")] {
        add(
            &format!("swift_isUniquelyReferencedNonObjC_nonNull{suffix}"),
            Service::IsUnique { family, is_non_null: true },
        );
    }
    add("swift_allocObject", Service::AllocObject);
    add(LIFETIME_MARKER, Service::FixLifetime);
    add("swift_fixLifetime", Service::FixLifetime);
    entries
});

/// The runtime lacks it: each module that calls it defines it, with an empty body.
pub(super) const LIFETIME_MARKER: &str = "__swift_fixLifetime";
pub(super) const DEALLOCATE: &str = "swift_deallocObject";

impl Entry {
    pub(super) fn named(name: &[u8]) -> Option<&'static Self> {
        ENTRIES.iter().find(|entry| entry.name.as_bytes() == name)
    }

    pub(super) fn first_for(service: Service) -> Option<&'static Self> {
        ENTRIES.iter().find(|entry| entry.service == service)
    }

    /// Whether a call of it can stand for an op that needs `service`.
    pub(super) fn serves(&self, service: Service) -> bool {
        let covers = |own: Variant, needed: Variant| own == needed || own == Variant { takes_count: true, ..needed };
        match (self.service, service) {
            (Service::Retain { variant, returns }, Service::Retain { variant: needed, returns: is_used }) => {
                covers(variant, needed) && (returns || !is_used)
            }
            (Service::Release(variant), Service::Release(needed)) => covers(variant, needed),
            (own, needed) => own == needed,
        }
    }
}

impl Service {
    /// What `op` needs of the runtime.
    pub(super) fn of(op: Op<'_>) -> Option<Self> {
        let variant = |family, is_nonatomic, count| Variant { family, is_nonatomic, takes_count: count != 1 };
        Some(if let Some(op) = op.cast::<Retain>() {
            let variant = variant(op.family(), op.is_nonatomic(), op.count());
            Self::Retain { variant, returns: op.returned().is_some() }
        } else if let Some(op) = op.cast::<Release>() {
            Self::Release(variant(op.family(), op.is_nonatomic(), op.count()))
        } else if let Some(op) = op.cast::<IsUnique>() {
            Self::IsUnique { family: op.family(), is_non_null: op.is_non_null() }
        } else if op.is::<RetainAndReturnThree>() {
            Self::RetainAndReturnThree
        } else if op.is::<AllocObject>() || op.is::<crate::ops::Alloc>() {
            Self::AllocObject
        } else {
            op.is::<FixLifetime>().then_some(Self::FixLifetime)?
        })
    }

    pub(super) fn takes_count(self) -> bool {
        matches!(self, Self::Retain { variant, .. } | Self::Release(variant) if variant.takes_count)
    }

    pub(super) fn signature(self) -> FunctionType {
        let (object, word) = (pointer(0), Type::i64());
        let (result, more) = match self {
            Self::Retain { returns: true, .. } => (object, Vec::new()),
            Self::Retain { .. } | Self::Release(_) | Self::FixLifetime => (void(), Vec::new()),
            Self::RetainAndReturnThree => (Type::new(StructType::new([word; 3])), vec![word; 3]),
            Self::IsUnique { .. } => (Type::i1(), Vec::new()),
            Self::AllocObject => (object, vec![word; 2]),
        };
        let inputs = [object].into_iter().chain(more).chain(self.takes_count().then(Type::i32));
        FunctionType::new(result, inputs.collect(), false)
    }
}
