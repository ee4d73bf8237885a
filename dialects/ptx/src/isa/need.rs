//! Versions of PTX and architectures of GPUs, and which of them a feature requires.

use std::fmt;

use isogloss_ir::separated;

use super::load::TABLE;
use crate::attributes::Target;

/// A version of PTX.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Version(u8, u8);

impl Version {
    /// The latest version that the dialect knows.
    pub const LATEST: Self = Self(9, 4);

    /// The version `major.minor`, if there is one. Any that comes after [`LATEST`](Self::LATEST) is taken to exist.
    pub fn new(major: u8, minor: u8) -> Option<Self> {
        if major >= Self::LATEST.major() {
            return Some(Self(major, minor));
        }
        // The last minor version of PTX 1 to 8.
        const LAST_MINORS: [u8; 8] = [5, 3, 2, 3, 1, 5, 8, 8];
        let last = *LAST_MINORS.get(usize::from(major).checked_sub(1)?)?;
        (minor <= last).then_some(Self(major, minor))
    }

    /// Parses a version such as `8.8`.
    pub fn named(name: &str) -> Option<Self> {
        let (major, minor) = name.split_once('.')?;
        Self::new(major.parse().ok()?, minor.parse().ok()?)
    }

    /// The number before the dot.
    pub fn major(self) -> u8 {
        self.0
    }

    /// The number after the dot.
    pub fn minor(self) -> u8 {
        self.1
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

/// Which devices run the code of an architecture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Reach {
    /// This architecture and all later ones, as for `sm_90`.
    Later,
    /// The later ones of its family, as for `sm_100f`.
    Family,
    /// Just this one, as for `sm_90a`.
    Alone,
}

/// A kind of GPU, such as `sm_80` or `sm_90a`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Architecture {
    number: u16,
    reach: Reach,
}

impl Architecture {
    /// Looks up an architecture by its name. `compute_80` is the same as `sm_80`.
    pub fn named(name: &str) -> Option<Self> {
        let found = Self::from_number(name.strip_prefix("sm_").or_else(|| name.strip_prefix("compute_"))?)?;
        TABLE.targets.contains_key(&found).then_some(found)
    }

    /// Looks up an architecture for a module of `version`. A version after the latest may name unknown architectures.
    pub(crate) fn named_in(name: &str, version: Version) -> Option<Self> {
        if version <= Version::LATEST {
            return Self::named(name);
        }
        Self::from_number(name.strip_prefix("sm_").or_else(|| name.strip_prefix("compute_"))?)
    }

    /// Parses `80`, `90a` or `100f`.
    pub(super) fn from_number(text: &str) -> Option<Self> {
        let (digits, reach) = if let Some(digits) = text.strip_suffix('a') {
            (digits, Reach::Alone)
        } else if let Some(digits) = text.strip_suffix('f') {
            (digits, Reach::Family)
        } else {
            (text, Reach::Later)
        };
        Some(Self { number: digits.parse().ok()?, reach })
    }

    /// The number in its name.
    pub fn number(self) -> u16 {
        self.number
    }

    /// The first version of PTX that has it. For one that the dialect does not know, that is the first later version.
    pub fn first_version(self) -> Version {
        let unknown = Version(Version::LATEST.major(), Version::LATEST.minor() + 1);
        TABLE.targets.get(&self).copied().unwrap_or(unknown)
    }

    /// Whether it has features that later architectures may lack, as `sm_90a` and `sm_100f` do.
    fn is_specific(self) -> bool {
        self.reach != Reach::Later
    }

    /// Whether it has all the features of `wanted`.
    fn offers(self, wanted: Self) -> bool {
        // PTX 9.0 renamed sm_101, which is not of the family of sm_100.
        let number = if self.number == 101 { 110 } else { self.number };
        match wanted.reach {
            Reach::Later => number >= wanted.number,
            // Nothing says which features an unknown architecture lacks.
            _ if self.is_specific() && !TABLE.targets.contains_key(&self) => true,
            Reach::Family => self.is_specific() && number / 10 == wanted.number / 10 && number >= wanted.number,
            Reach::Alone => self.reach == Reach::Alone && number == wanted.number,
        }
    }
}

impl fmt::Display for Architecture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let suffix = match self.reach {
            Reach::Later => "",
            Reach::Family => "f",
            Reach::Alone => "a",
        };
        write!(f, "sm_{}{suffix}", self.number)
    }
}

/// What a feature requires: a minimum version, an architecture, or both.
#[derive(Clone, Debug, Default)]
pub(crate) struct Need {
    version: Option<Version>,
    /// The target must have the features of one of these. If the list is empty, any target will do.
    architectures: Vec<Architecture>,
}

impl Need {
    /// Reads `7.0/80`, in the notation of the table.
    pub(crate) fn of(text: &str) -> Self {
        let (version, targets) = text.split_once('/').unwrap_or((text, ""));
        let version = (!version.is_empty()).then(|| Version::named(version).expect("a need names a version"));
        let targets = targets.split_terminator('+').map(|name| Architecture::from_number(name).expect("a target"));
        Self { version, architectures: targets.collect() }
    }

    pub(super) fn version(&self) -> Option<Version> {
        self.version
    }

    /// What `target` lacks, in words that can follow "needs".
    pub(crate) fn unmet(&self, target: &Target) -> Option<String> {
        let version = target.version();
        let architecture = target.architecture();
        let is_offered = self.architectures.iter().any(|&wanted| architecture.offers(wanted));
        match (self.version.filter(|&wanted| version < wanted), &self.architectures[..]) {
            (Some(wanted), _) => Some(format!("`.version {wanted}` or later, but the module has {version}")),
            (None, all) if is_offered || all.is_empty() => None,
            (None, [only]) if only.reach == Reach::Later => {
                Some(format!("`.target {only}` or later, but the module has {architecture}"))
            }
            (None, all) => Some(format!("the features of {}, which {architecture} lacks", separated(all, " or "))),
        }
    }
}
