//! What a module states about itself: its target, and the flags that the linker merges.

use isogloss_ir::attributes::Array;
use isogloss_ir::define::{Attr, CommaList};
use isogloss_ir::{Attribute, Invalid, SymbolRef, Text, attr_def, enumeration};

use super::TargetFeatures;

/// The machine that a module is compiled for.
#[attr_def("llvm.target", syntax = "`<` struct(params) `>`")]
pub struct Target {
    triple: Text,
    chip: Text,
    features: Option<Attr<TargetFeatures>>,
}

/// An address space of LLVM, as the memory space of another dialect's type.
#[attr_def("llvm.address_space")]
pub struct AddressSpace {
    number: u32,
}

/// Libraries that a module asks to be linked with.
#[attr_def("llvm.dependent_libraries")]
pub struct DependentLibraries {
    libraries: CommaList<Text>,
}

/// What the linker does if two modules have a flag with one key.
#[enumeration(i64)]
#[non_exhaustive]
pub enum FlagBehavior {
    Error = 1,
    Warning,
    Require,
    Override,
    Append,
    AppendUnique,
    Max,
    Min,
}

/// A flag of a module: `#llvm.mlir.module_flag<error, "wchar_size", 4 : i32>`.
#[attr_def("llvm.mlir.module_flag", verify = verify_flag)]
pub struct ModuleFlag {
    behavior: FlagBehavior,
    key: Text,
    /// An integer or a string; but for `"CG Profile"` an array of entries, and for `"ProfileSummary"` a summary.
    value: Attribute,
}

fn verify_flag(flag: &ModuleFlag) -> Result<(), Invalid> {
    let value = &flag.value;
    let (fits, wanted) = match flag.key.as_bytes() {
        b"CG Profile" => (
            value.get::<Array>().is_some_and(|entries| entries.iter().all(Attribute::is::<CallGraphEdge>)),
            "an array of `#llvm.cgprofile_entry`",
        ),
        b"ProfileSummary" => (value.is::<ProfileSummary>(), "an `#llvm.profile_summary`"),
        _ => (value.as_integer().is_some() || value.as_text().is_some(), "an integer or a string"),
    };
    Invalid::unless(fits, || format!("the flag {:?} needs {wanted} as its value", flag.key))
}

/// How often one function called another. A function that is no longer in the module is left out.
#[attr_def("llvm.cgprofile_entry", syntax = "`<` struct(params) `>`")]
pub struct CallGraphEdge {
    #[name = "from"]
    caller: Option<SymbolRef>,
    #[name = "to"]
    callee: Option<SymbolRef>,
    count: u64,
}

/// How a profile was taken.
#[enumeration(i64)]
#[non_exhaustive]
pub enum ProfileFormat {
    #[keyword = "SampleProfile"]
    Sampled,
    #[keyword = "InstrProf"]
    Instrumented,
    #[keyword = "CSInstrProf"]
    ContextSensitive,
}

/// The totals of a profile, by which LLVM tells hot code from cold.
#[attr_def("llvm.profile_summary", syntax = "`<` struct(params) `>`", verify = verify_summary)]
pub struct ProfileSummary {
    format: ProfileFormat,
    total_count: u64,
    max_count: u64,
    max_internal_count: u64,
    max_function_count: u64,
    num_counts: u64,
    num_functions: u64,
    is_partial_profile: Option<u64>,
    /// A float.
    partial_profile_ratio: Option<Attribute>,
    detailed_summary: CommaList<Attr<ProfilePercentile>>,
}

fn verify_summary(summary: &ProfileSummary) -> Result<(), Invalid> {
    let is_float = summary.partial_profile_ratio.as_ref().is_none_or(|ratio| ratio.as_float().is_some());
    Invalid::unless(is_float, || "`partial_profile_ratio` must be a float")
}

/// The hottest counters of a profile that together make up a share of its total.
#[attr_def("llvm.profile_summary_detailed", syntax = "`<` struct(params) `>`")]
pub struct ProfilePercentile {
    /// The share, in millionths.
    cut_off: u32,
    /// The least of those counters.
    min_count: u64,
    /// How many they are.
    num_counts: u32,
}
