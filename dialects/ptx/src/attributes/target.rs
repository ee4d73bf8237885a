//! The head of a module.

use std::fmt;

use isogloss_ir::define::Enumeration;
use isogloss_ir::{Invalid, Parsed, Parser, Printer, enumeration};

use crate::isa::{Architecture, Version};

/// What `.target` may say besides the architecture.
#[enumeration(i32)]
#[non_exhaustive]
pub enum TargetOption {
    Debug,
    MapF64ToF32,
    TexmodeUnified,
    TexmodeIndependent,
}

/// The `.version`, `.target` and `.address_size` of a module.
///
/// ```
/// use isogloss_ptx::attributes::Target;
/// use isogloss_ptx::isa::{Architecture, Version};
///
/// let target = Target::new(Version::LATEST, Architecture::named("sm_80").unwrap()).with_address_size(64);
/// assert_eq!(target.to_string(), ".version 9.4\n.target sm_80\n.address_size 64");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    version: Version,
    architecture: Architecture,
    options: Vec<TargetOption>,
    address_size: Option<u32>,
}

attribute!(Target, "ptx.target", "What a module is written for: `<\"8.8\", sm_80, debug, address_size 64>`.");

impl Target {
    /// A target with no options and no stated size of addresses.
    pub fn new(version: Version, architecture: Architecture) -> Self {
        Self { version, architecture, options: Vec::new(), address_size: None }
    }

    /// Adds an option.
    #[must_use]
    pub fn with(mut self, option: TargetOption) -> Self {
        if !self.has(option) {
            self.options.push(option);
        }
        self
    }

    /// States the bits of an address: 32 or 64.
    #[must_use]
    pub fn with_address_size(self, bits: u32) -> Self {
        Self { address_size: Some(bits), ..self }
    }

    /// The version of PTX.
    pub fn version(&self) -> Version {
        self.version
    }

    /// The architecture.
    pub fn architecture(&self) -> Architecture {
        self.architecture
    }

    /// Whether it has the option.
    pub fn has(&self, option: TargetOption) -> bool {
        self.options.contains(&option)
    }

    /// The bits of an address, if they are stated.
    pub fn address_size(&self) -> Option<u32> {
        self.address_size
    }

    fn parse_inside(p: &mut Parser<'_>) -> Parsed<Self> {
        let start = p.offset();
        let version = p.string()?;
        let version = version.as_str().and_then(Version::named);
        let version = version.ok_or_else(|| p.error_at(start, "this is no version of PTX"))?;
        p.expect(",")?;
        let architecture =
            Architecture::named_in(p.next_identifier(), version).ok_or_else(|| p.expected("an architecture"))?;
        p.identifier()?;
        let mut target = Self::new(version, architecture);
        while target.address_size.is_none() && p.eat(",") {
            target = if p.eat("address_size") {
                target.with_address_size(p.integer()?)
            } else {
                target.with(TargetOption::parse_keywords(p)?)
            };
        }
        Ok(target)
    }

    fn print_inside(&self, p: &mut Printer<'_>) {
        p.string(self.version.to_string()).text(", ").text(&self.architecture.to_string());
        for option in &self.options {
            p.text(", ").text(option.keyword());
        }
        if let Some(bits) = self.address_size {
            p.text(", address_size ").print(bits);
        }
    }

    fn check(&self) -> Result<(), Invalid> {
        Invalid::unless(matches!(self.address_size, None | Some(32 | 64)), || "an address has 32 or 64 bits")?;
        let has_both = self.has(TargetOption::TexmodeUnified) && self.has(TargetOption::TexmodeIndependent);
        Invalid::unless(!has_both, || "a module has only one texture mode")
    }

    fn size(&self) -> usize {
        40
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, ".version {}\n.target {}", self.version, self.architecture)?;
        for option in &self.options {
            write!(f, ", {}", option.keyword())?;
        }
        if let Some(bits) = self.address_size {
            write!(f, "\n.address_size {bits}")?;
        }
        Ok(())
    }
}
