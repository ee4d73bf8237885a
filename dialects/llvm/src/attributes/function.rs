//! What a function or a call states about itself.

use isogloss_ir::define::Enumeration;
use isogloss_ir::{Attribute, BitInt, Invalid, Parsed, Parser, Printer, Text, Type, attr_def, enumeration};

/// Whether code may read and write some kind of memory.
#[enumeration(i64)]
#[non_exhaustive]
pub enum ModRef {
    None,
    Read,
    Write,
    #[keyword = "readwrite"]
    ReadWrite,
}

/// What a function may do to each kind of memory: LLVM's attribute `memory(..)`.
#[attr_def("llvm.memory_effects", syntax = "`<` struct(params) `>`")]
pub struct MemoryEffects {
    /// All that is of no other kind.
    other: ModRef,
    /// What its arguments point to.
    #[name = "argMem"]
    arguments: ModRef,
    /// What the module cannot reach.
    #[name = "inaccessibleMem"]
    inaccessible: ModRef,
    /// The variable `errno`.
    #[name = "errnoMem"]
    errno: ModRef,
    /// A state that only the target knows.
    #[name = "targetMem0"]
    target0: ModRef,
    /// Another such state.
    #[name = "targetMem1"]
    target1: ModRef,
}

/// The kinds of memory, as LLVM IR names them, in the order of their pairs of bits. `other` has no name.
const MEMORY_KINDS: [&str; 6] = ["argmem", "inaccessiblemem", "errnomem", "", "target_mem0", "target_mem1"];

impl MemoryEffects {
    /// The same access to every kind of memory.
    pub fn uniform(access: ModRef) -> Self {
        Self::from_kinds([access; 6])
    }

    /// Whether it touches no memory at all.
    pub fn is_none(&self) -> bool {
        self.kinds() == [ModRef::None; 6]
    }

    /// Whether it writes to no memory.
    pub fn only_reads(&self) -> bool {
        self.kinds().iter().all(|access| matches!(access, ModRef::None | ModRef::Read))
    }

    fn kinds(&self) -> [ModRef; 6] {
        [self.arguments, self.inaccessible, self.errno, self.other, self.target0, self.target1]
    }

    fn from_kinds([arguments, inaccessible, errno, other, target0, target1]: [ModRef; 6]) -> Self {
        Self { other, arguments, inaccessible, errno, target0, target1 }
    }

    /// The number by which LLVM 22 holds it.
    pub(crate) fn to_number(&self) -> u64 {
        self.kinds().iter().rev().fold(0, |number, access| number << 2 | access.bits())
    }

    pub(crate) fn from_number(number: u64) -> Option<Self> {
        let access = |kind: usize| ModRef::from_bits(number >> (2 * kind) & 3).expect("two bits are an access");
        (number < 1 << 12).then(|| Self::from_kinds(std::array::from_fn(access)))
    }

    /// The effects that stand in the parentheses of `memory`, such as `read, argmem: readwrite`.
    pub(crate) fn from_llvm_text(text: &str) -> Option<Self> {
        let mut kinds = [ModRef::None; 6];
        for (position, part) in text.split(',').enumerate() {
            match part.split_once(':') {
                None if position == 0 => kinds = [ModRef::from_keyword(part.trim())?; 6],
                None => return None,
                Some((name, access)) => {
                    let kind = MEMORY_KINDS.iter().position(|&known| !known.is_empty() && known == name.trim())?;
                    kinds[kind] = ModRef::from_keyword(access.trim())?;
                }
            }
        }
        Some(Self::from_kinds(kinds))
    }

    pub(crate) fn to_llvm_text(&self) -> String {
        // Older versions of LLVM lack some kinds, so none is named without need.
        let mut parts = Vec::new();
        for (name, access) in MEMORY_KINDS.into_iter().zip(self.kinds()) {
            if access != self.other {
                parts.push(format!("{name}: {access}"));
            }
        }
        if self.other != ModRef::None || parts.is_empty() {
            parts.insert(0, self.other.to_string());
        }
        parts.join(", ")
    }
}

/// Which functions keep a frame pointer.
#[enumeration("llvm.framePointerKind")]
#[non_exhaustive]
pub enum FramePointer {
    None,
    #[keyword = "non-leaf"]
    NonLeaf,
    All,
    Reserved,
    #[keyword = "non-leaf-no-reserve"]
    NonLeafNoReserve,
}

/// Whether a function has a table for unwinding, and whether that is right at every instruction or only at calls.
#[enumeration("llvm.uwtableKind")]
#[non_exhaustive]
pub enum UnwindTable {
    None,
    Sync,
    Async,
}

/// The bounds of `vscale` in a function. A greatest value of 0 is no bound.
#[attr_def("llvm.vscale_range", syntax = "`<` struct(params) `>`", verify = verify_vscale_range)]
pub struct VScaleRange {
    /// An integer.
    #[name = "minRange"]
    least: Attribute,
    /// An integer.
    #[name = "maxRange"]
    greatest: Attribute,
}

fn verify_vscale_range(range: &VScaleRange) -> Result<(), Invalid> {
    let are_integers = range.least.as_i64().is_some() && range.greatest.as_i64().is_some();
    Invalid::unless(are_integers, || "the bounds of `vscale` must be integers")
}

impl VScaleRange {
    /// The range with these bounds.
    pub fn between(least: u32, greatest: u32) -> Self {
        Self::new((least as i32).into(), (greatest as i32).into())
    }

    /// The least and the greatest value.
    pub fn bounds(&self) -> (u32, u32) {
        let bound = |number: &Attribute| number.as_i64().unwrap_or_default() as u32;
        (bound(&self.least), bound(&self.greatest))
    }
}

/// The features of a processor that code may use, or must not: `#llvm.target_features<["+sse2", "-avx"]>`.
#[attr_def("llvm.target_features", verify = verify_features)]
pub struct TargetFeatures {
    features: Vec<Text>,
}

fn verify_features(list: &TargetFeatures) -> Result<(), Invalid> {
    for feature in &list.features {
        let is_valid = matches!(feature.as_bytes(), [b'+' | b'-', name @ ..] if !name.contains(&b','));
        Invalid::unless(is_valid, || format!("the feature {feature:?} must start with `+` or `-`, and hold no comma"))?;
    }
    Ok(())
}

/// The type that an OpenCL kernel mostly computes with.
#[attr_def("llvm.vec_type_hint", syntax = "`<` struct(params) `>`")]
pub struct VectorTypeHint {
    hint: Type,
    #[default(false)]
    is_signed: bool,
}

/// Marks an argument of a GPU kernel as a buffer that its workgroup shares.
#[attr_def("llvm.mlir.workgroup_attribution", verify = verify_attribution)]
pub struct WorkgroupAttribution {
    /// An integer: how many elements the buffer has.
    length: Attribute,
    element: Type,
}

fn verify_attribution(buffer: &WorkgroupAttribution) -> Result<(), Invalid> {
    Invalid::unless(buffer.length.as_integer().is_some(), || "the length of a buffer must be an integer")
}

/// The integers from a lower bound up to, but without, an upper one. It may wrap: `#llvm.constant_range<i8, -1, 9>`.
#[attr_def("llvm.constant_range", parse = parse_range, print = print_range, verify = verify_range)]
pub struct ConstantRange {
    /// An integer.
    lower: Attribute,
    /// An integer of the same type.
    upper: Attribute,
}

fn verify_range(range: &ConstantRange) -> Result<(), Invalid> {
    let is_valid = range.lower.ty().is_some_and(Type::is_signless_integer)
        && range.lower.ty() == range.upper.ty()
        && range.lower.as_integer().and(range.upper.as_integer()).is_some();
    Invalid::unless(is_valid, || "the bounds of a range must be signless integers of one type")
}

fn parse_range(p: &mut Parser<'_>) -> Parsed<ConstantRange> {
    p.enclosed("<", ">", |p| {
        let start = p.offset();
        let Some(width) = p.ty()?.integer_width() else { return Err(p.error_at(start, "expected an integer type")) };
        let ty = Type::integer(width);
        p.expect(",")?;
        let lower = Attribute::from_bits(ty, p.integer_of(ty)?);
        p.expect(",")?;
        Ok(ConstantRange::new(lower, Attribute::from_bits(ty, p.integer_of(ty)?)))
    })
}

fn print_range(range: &ConstantRange, p: &mut Printer<'_>) {
    let (lower, upper) = range.bounds();
    p.text(&format!("<i{}, {lower}, {upper}>", lower.width()));
}

impl ConstantRange {
    /// The range that stands in the parentheses of `range`, such as `i8 0, 9`. Bounds of more than 64 bits give `None`.
    pub(crate) fn from_llvm_text(text: &str) -> Option<Self> {
        let (width, bounds) = text.strip_prefix('i')?.split_once(' ')?;
        let ty = Type::integer(width.parse().ok().filter(|width| (1..=128).contains(width))?);
        let bound = |text: &str| Some(Attribute::integer(ty, text.trim().parse().ok()?));
        let (lower, upper) = bounds.split_once(',')?;
        Some(Self::new(bound(lower)?, bound(upper)?))
    }

    /// The lower and the upper bound. Panics if the range is not valid.
    pub fn bounds(&self) -> (BitInt, BitInt) {
        let bound = |number: &Attribute| number.as_integer().expect("a bound is an integer");
        (bound(&self.lower), bound(&self.upper))
    }
}

/// How many bytes can be read through a pointer.
#[attr_def("llvm.dereferenceable", syntax = "`<` struct(params) `>`")]
pub struct Dereferenceable {
    bytes: u64,
    /// Whether the pointer may be null instead.
    #[name = "mayBeNull"]
    #[default(false)]
    may_be_null: bool,
}
