//! The directives between the head of a function and its body.

use std::fmt;

use isogloss_ir::define::Enumeration;
use isogloss_ir::{Invalid, Parsed, Parser, Printer, enumeration, separated};

/// The names of the languages of `.language`, in the order of their numbers. Two numbers have no name.
const LANGUAGES: [&str; 11] =
    ["unknown", "", "", "ptx", "nvvm", "cuda c++", "cuda c++ tile", "tile ir", "python-cutile", "fortran", "optix"];

/// The number by which `.language` knows the language `name`.
pub(crate) fn language_number(name: &str) -> Option<u32> {
    let position = LANGUAGES.iter().position(|known| !known.is_empty() && known.eq_ignore_ascii_case(name))?;
    Some(position as u32)
}

/// What a kernel says about how it is launched and tuned.
#[enumeration(i32)]
#[non_exhaustive]
pub enum Directive {
    #[keyword = "maxntid"]
    MaxThreads,
    #[keyword = "reqntid"]
    RequiredThreads,
    #[keyword = "minnctapersm"]
    MinBlocksPerSm,
    #[keyword = "maxnctapersm"]
    MaxBlocksPerSm,
    #[keyword = "maxnreg"]
    MaxRegisters,
    #[keyword = "explicitcluster"]
    ExplicitCluster,
    #[keyword = "reqnctapercluster"]
    RequiredBlocksPerCluster,
    #[keyword = "maxclusterrank"]
    MaxClusterRank,
    #[keyword = "blocksareclusters"]
    BlocksAreClusters,
    #[keyword = "minperctamemory"]
    MinMemoryPerBlock,
    /// The languages of the source, by their numbers. It is the only one that a device function can have too.
    #[keyword = "language"]
    Language,
}

impl Directive {
    /// The most numbers that it takes. It takes at least one if it takes any.
    pub(crate) fn arity(self) -> usize {
        match self {
            Self::ExplicitCluster | Self::BlocksAreClusters => 0,
            Self::Language => usize::MAX,
            Self::MaxThreads | Self::RequiredThreads | Self::RequiredBlocksPerCluster => 3,
            _ => 1,
        }
    }
}

/// The directives in the head of a kernel, each with its numbers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Directives(Vec<(Directive, Vec<u32>)>);

attribute!(Directives, "ptx.directives", "The directives of a kernel: `<maxntid(256, 1, 1), explicitcluster()>`.");

impl Directives {
    /// An empty list.
    pub fn new() -> Self {
        Self::default()
    }

    /// Appends `directive` with its numbers.
    #[must_use]
    pub fn with(mut self, directive: Directive, numbers: impl IntoIterator<Item = u32>) -> Self {
        self.0.push((directive, numbers.into_iter().collect()));
        self
    }

    /// Each directive with its numbers.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Directive, impl ExactSizeIterator<Item = u32> + Clone)> {
        self.0.iter().map(|(directive, numbers)| (*directive, numbers.iter().copied()))
    }

    /// The numbers of `directive`, if it is present. If it is repeated, the last one counts.
    pub fn get(&self, directive: Directive) -> Option<impl ExactSizeIterator<Item = u32> + Clone> {
        self.iter().filter(|(kind, _)| *kind == directive).last().map(|(_, numbers)| numbers)
    }

    fn parse_inside(p: &mut Parser<'_>) -> Parsed<Self> {
        if p.is_at(">") {
            return Ok(Self::new());
        }
        p.separated(|p| Ok((Directive::parse_keywords(p)?, p.delimited("(", ")", Parser::integer::<u32>)?))).map(Self)
    }

    fn print_inside(&self, p: &mut Printer<'_>) {
        p.list_with(self.iter(), |p, (directive, numbers)| {
            p.text(directive.keyword()).text("(").list(numbers).text(")")
        });
    }

    fn check(&self) -> Result<(), Invalid> {
        for (directive, numbers) in &self.0 {
            let name = directive.keyword();
            let most = directive.arity();
            let wanted = match most {
                0 => "no number",
                1 => "one number",
                3 => "one to three numbers",
                _ => "one number or more",
            };
            Invalid::unless((most.min(1)..=most).contains(&numbers.len()), || format!("`.{name}` takes {wanted}"))?;
            match directive {
                Directive::Language => {
                    let last = LANGUAGES.len() as u32 - 1;
                    let are_known = numbers.iter().all(|&number| number <= last);
                    Invalid::unless(are_known, || format!("the number of a language is at most {last}"))?;
                }
                Directive::MinMemoryPerBlock => {}
                _ => Invalid::unless(!numbers.contains(&0), || format!("`.{name}` cannot be zero"))?,
            }
        }
        use Directive::*;
        for (first, second) in [(MaxThreads, RequiredThreads), (RequiredBlocksPerCluster, MaxClusterRank)] {
            let has_both = self.get(first).is_some() && self.get(second).is_some();
            Invalid::unless(!has_both, || format!("a kernel cannot have both `.{first}` and `.{second}`"))?;
        }
        Ok(())
    }

    fn size(&self) -> usize {
        self.0.iter().map(|(_, numbers)| 12 + 4 * numbers.len()).sum()
    }
}

/// One on each line.
impl fmt::Display for Directives {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |(directive, numbers)| format!(".{directive} {}", separated(numbers, ", ")).trim_end().to_owned();
        separated(self.iter().map(line), "\n").fmt(f)
    }
}
