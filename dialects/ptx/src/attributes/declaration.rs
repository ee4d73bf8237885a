//! The declaration of a variable or a parameter.

use std::fmt;

use isogloss_ir::define::Enumeration;
use isogloss_ir::{Invalid, Parsed, Parser, Printer, Text, enumeration};

use super::integer_after;
use crate::spelling::check_name;
use crate::types::{Class, Scalar};

/// Where a variable lives.
#[enumeration(i32)]
#[non_exhaustive]
pub enum StateSpace {
    Reg,
    Const,
    Global,
    Local,
    Param,
    Shared,
    Tex,
}

/// How a name of the module is seen from other modules. Without one, it is not.
#[enumeration("ptx.linkage")]
#[non_exhaustive]
pub enum Linkage {
    Visible,
    Extern,
    Weak,
    Common,
}

/// A variable or parameter: its state space, type, name and layout.
///
/// ```
/// use isogloss_ptx::attributes::{Declaration, StateSpace};
/// use isogloss_ptx::types::Scalar;
///
/// let tile = Declaration::new(StateSpace::Shared, Scalar::F32, "tile").with_dimension(Some(256)).with_alignment(16);
/// assert_eq!((tile.to_string().as_str(), tile.byte_size()), (".shared .align 16 .f32 tile[256]", Some(1024)));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Declaration {
    space: StateSpace,
    element: Scalar,
    name: Text,
    vector: Option<u32>,
    dimensions: Vec<Option<u64>>,
    alignment: Option<u32>,
    bank: Option<u32>,
    pointer: Option<(Option<StateSpace>, Option<u32>)>,
    is_managed: bool,
    unified: Option<(u64, u64)>,
}

attribute!(
    Declaration,
    "ptx.declaration",
    "A variable or parameter: `<shared f32 \"tile\"[16][16] align 4>`. After the dimensions, of which the first may be \
     empty, these may stand in order: `vector 4`, `align 8`, `bank 2`, `ptr(global align 16)`, `managed`, `unified(1, 2)`."
);

impl Declaration {
    /// Declares a scalar. In the prototype of a call, the name is `_`.
    pub fn new(space: StateSpace, element: Scalar, name: impl Into<Text>) -> Self {
        Self {
            space,
            element,
            name: name.into(),
            vector: None,
            dimensions: Vec::new(),
            alignment: None,
            bank: None,
            pointer: None,
            is_managed: false,
            unified: None,
        }
    }

    /// Renames it.
    #[must_use]
    pub fn with_name(self, name: impl Into<Text>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Makes its elements vectors of `length`.
    #[must_use]
    pub fn with_vector(self, length: u32) -> Self {
        Self { vector: Some(length), ..self }
    }

    /// Adds an inner dimension. The first may be of unknown size.
    #[must_use]
    pub fn with_dimension(mut self, size: Option<u64>) -> Self {
        self.dimensions.push(size);
        self
    }

    /// Aligns it to `bytes`.
    #[must_use]
    pub fn with_alignment(self, bytes: u32) -> Self {
        Self { alignment: Some(bytes), ..self }
    }

    /// Puts it in a bank of constant memory, as versions before 2.2 can.
    #[must_use]
    pub fn with_bank(self, bank: u32) -> Self {
        Self { bank: Some(bank), ..self }
    }

    /// Says that a kernel's parameter is a pointer, and perhaps to which state space and with which alignment.
    #[must_use]
    pub fn with_pointer(self, space: Option<StateSpace>, alignment: Option<u32>) -> Self {
        Self { pointer: Some((space, alignment)), ..self }
    }

    /// Says whether it is in memory that the host shares.
    #[must_use]
    pub fn with_managed(self, is_managed: bool) -> Self {
        Self { is_managed, ..self }
    }

    /// Gives it the same address on the host and on all devices, under the two halves of a unique identifier.
    #[must_use]
    pub fn with_unified(self, high: u64, low: u64) -> Self {
        Self { unified: Some((high, low)), ..self }
    }

    /// Where it lives.
    pub fn space(&self) -> StateSpace {
        self.space
    }

    /// The type of its scalars.
    pub fn element(&self) -> Scalar {
        self.element
    }

    /// Its name.
    pub fn name(&self) -> &Text {
        &self.name
    }

    /// The length of its elements, if they are vectors.
    pub fn vector(&self) -> Option<u32> {
        self.vector
    }

    /// The sizes of its dimensions, outermost first.
    pub fn dimensions(&self) -> impl ExactSizeIterator<Item = Option<u64>> + Clone {
        self.dimensions.iter().copied()
    }

    /// The stated alignment, in bytes.
    pub fn alignment(&self) -> Option<u32> {
        self.alignment
    }

    /// Its bank of constant memory.
    pub fn bank(&self) -> Option<u32> {
        self.bank
    }

    /// If it is marked as a pointer, the state space and alignment of what it points to.
    pub fn pointer(&self) -> Option<(Option<StateSpace>, Option<u32>)> {
        self.pointer
    }

    /// Whether it is in memory that the host shares.
    pub fn is_managed(&self) -> bool {
        self.is_managed
    }

    /// The identifier of a unified variable.
    pub fn unified(&self) -> Option<(u64, u64)> {
        self.unified
    }

    /// Its size in bytes. `None` if a dimension has no size, or the size overflows.
    pub fn byte_size(&self) -> Option<u64> {
        self.dimensions().try_fold(self.element_size().into(), |bytes: u64, size| bytes.checked_mul(size?))
    }

    fn element_size(&self) -> u32 {
        self.element.width().div_ceil(8).saturating_mul(self.vector.unwrap_or(1))
    }

    /// The stated alignment, or else the natural one.
    pub(crate) fn actual_alignment(&self) -> u32 {
        self.alignment.unwrap_or(self.element_size())
    }

    pub(crate) fn is_array(&self) -> bool {
        !self.dimensions.is_empty()
    }

    /// Whether the two declare the same, but for their names.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        let sizes_agree = |(a, b): (Option<u64>, Option<u64>)| a == b || a.is_none() || b.is_none();
        (self.space, self.element, self.vector) == (other.space, other.element, other.vector)
            && self.actual_alignment() == other.actual_alignment()
            && self.dimensions.len() == other.dimensions.len()
            && self.dimensions().zip(other.dimensions()).all(sizes_agree)
    }

    pub(super) fn parse_inside(p: &mut Parser<'_>) -> Parsed<Self> {
        let mut whole = Self::new(StateSpace::parse_keywords(p)?, Scalar::parse_keywords(p)?, p.string()?);
        while p.is_at("[") {
            whole.dimensions.push(p.enclosed("[", "]", |p| p.is_at_number().then(|| p.integer()).transpose())?);
        }
        whole.vector = integer_after(p, "vector")?;
        whole.alignment = integer_after(p, "align")?;
        whole.bank = integer_after(p, "bank")?;
        if p.eat("ptr") {
            p.expect("(")?;
            let space = if p.eat("generic") { None } else { Some(StateSpace::parse_keywords(p)?) };
            whole.pointer = Some((space, integer_after(p, "align")?));
            p.expect(")")?;
        }
        whole.is_managed = p.eat("managed");
        if p.eat("unified") {
            whole.unified = Some(p.enclosed("(", ")", |p| {
                let high = p.integer()?;
                p.expect(",")?;
                Ok((high, p.integer()?))
            })?);
        }
        Ok(whole)
    }

    pub(super) fn print_inside(&self, p: &mut Printer<'_>) {
        let number = |p: &mut Printer<'_>, keyword, value: Option<u32>| {
            if let Some(value) = value {
                p.text(keyword).print(value);
            }
        };
        p.text(self.space.keyword()).text(" ").text(self.element.keyword()).text(" ").string(&self.name);
        for size in self.dimensions() {
            p.text("[").list(size).text("]");
        }
        number(p, " vector ", self.vector);
        number(p, " align ", self.alignment);
        number(p, " bank ", self.bank);
        if let Some((space, alignment)) = self.pointer {
            number(p.text(" ptr(").text(space.map_or("generic", StateSpace::keyword)), " align ", alignment);
            p.text(")");
        }
        p.text(if self.is_managed { " managed" } else { "" });
        if let Some((high, low)) = self.unified {
            p.text(" unified(").list([high, low]).text(")");
        }
    }

    /// Checks the rules that hold for a declaration anywhere. The verifiers of the ops check the rest.
    pub(super) fn check(&self) -> Result<(), Invalid> {
        let name = &self.name;
        let space = self.space;
        let class = self.element.class();
        if name != "_" {
            check_name(name)?;
        }
        let rule = |holds, why: &str| Invalid::unless(holds, || format!("`{name}` {why}"));
        rule(class != Class::Format, "has a type that only instructions can name")?;
        rule(class != Class::Predicate || space == StateSpace::Reg, "is a predicate, so it must be a register")?;
        let is_global = matches!(space, StateSpace::Global | StateSpace::Param);
        rule(class != Class::Opaque || is_global, "is a texture, sampler or surface, so it must be in `.global`")?;
        rule(space != StateSpace::Reg || !self.is_array(), "is a register, so it cannot be an array")?;
        rule(
            self.dimensions().skip(1).all(|size| size.is_some()),
            "may leave out the size of its first dimension only",
        )?;
        if let Some(length) = self.vector {
            let is_data = !matches!(class, Class::Predicate | Class::Opaque);
            rule(matches!(length, 2 | 4) && is_data, "can be a vector only of 2 or 4 numbers")?;
            rule(self.element_size() <= 16, "is a vector of more than 128 bits")?;
        }
        let mut alignments = self.alignment.into_iter().chain(self.pointer.and_then(|(_, alignment)| alignment));
        rule(alignments.all(u32::is_power_of_two), "has an alignment that is not a power of two")?;
        rule(self.bank.is_none() || space == StateSpace::Const, "has a bank, so it must be in `.const`")?;
        let is_common = self.is_managed || self.unified.is_some();
        rule(!is_common || space == StateSpace::Global, "is shared with the host, so it must be in `.global`")
    }

    pub(super) fn size(&self) -> usize {
        24 + self.name.len() + 4 * self.dimensions.len()
    }
}

impl fmt::Display for Declaration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, ".{}", self.space.keyword())?;
        if let Some(bank) = self.bank {
            write!(f, "[{bank}]")?;
        }
        if self.is_managed {
            f.write_str(" .attribute(.managed)")?;
        }
        if let Some((high, low)) = self.unified {
            write!(f, " .attribute(.unified({high}, {low}))")?;
        }
        if let Some(bytes) = self.alignment {
            write!(f, " .align {bytes}")?;
        }
        if let Some(length) = self.vector {
            write!(f, " .v{length}")?;
        }
        write!(f, " .{}", self.element.keyword())?;
        if let Some((space, alignment)) = self.pointer {
            f.write_str(" .ptr")?;
            if let Some(space) = space {
                write!(f, " .{}", space.keyword())?;
            }
            if let Some(bytes) = alignment {
                write!(f, " .align {bytes}")?;
            }
        }
        write!(f, " {}", self.name)?;
        for size in self.dimensions() {
            match size {
                Some(size) => write!(f, "[{size}]")?,
                None => f.write_str("[]")?,
            }
        }
        Ok(())
    }
}
