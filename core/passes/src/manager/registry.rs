//! Finding passes by name.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::fmt;

use super::options::OptionInfo;
use super::pass::summary;
use crate::{Options, Pass, Pipeline, PipelineError, Target};

/// A kind of pass. `Display` gives its entry in a help text, with its options.
#[derive(Clone, Copy, Debug)]
pub struct PassInfo {
    name: &'static str,
    doc: &'static str,
    target: Target,
    rust_type: TypeId,
    options: fn() -> Vec<OptionInfo>,
    add_to: fn(Pipeline, &str) -> Result<Pipeline, PipelineError>,
}

impl PassInfo {
    fn of<P: Pass>() -> Self {
        Self {
            name: P::NAME,
            doc: P::DOC,
            target: P::TARGET,
            rust_type: TypeId::of::<P>(),
            options: || Options::<P>::of_pass().infos(),
            add_to: |pipeline, options| Ok(pipeline.with(Options::<P>::of_pass().configure(options)?)),
        }
    }

    /// The name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it does, in one line.
    pub fn summary(&self) -> String {
        summary(self.doc)
    }

    /// The ops that it runs on.
    pub fn target(&self) -> Target {
        self.target
    }

    /// `pipeline` followed by this pass. `options` holds `name` or `name=value` for each to set, with spaces between.
    pub fn add_to(&self, pipeline: Pipeline, options: &str) -> Result<Pipeline, PipelineError> {
        (self.add_to)(pipeline, options)
    }
}

impl fmt::Display for PassInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "  --{:<30} {}", self.name, self.summary())?;
        for OptionInfo { name, default, summary } in (self.options)() {
            write!(f, "\n      {:<28} {summary}", format!("{name}={default}"))?;
        }
        Ok(())
    }
}

/// An entry in the program's list of passes.
#[derive(Debug)]
pub struct LinkedPass(fn() -> PassInfo);

impl LinkedPass {
    /// The entry of `P`.
    pub const fn new<P: Pass>() -> Self {
        Self(PassInfo::of::<P>)
    }
}

inventory::collect!(LinkedPass);

/// The passes that the text of a pipeline may name.
///
/// ```
/// use isogloss_ir::Context;
/// use isogloss_passes::{Canonicalize, Cse, PassRegistry};
///
/// let (context, passes) = (Context::new(), PassRegistry::new().with::<Cse>()?.with::<Canonicalize>()?);
/// let pipeline = passes.parse_pipeline(&context, "builtin.module(canonicalize{top-down=false}, cse)")?;
/// assert!(pipeline.pass_names().eq(["canonicalize", "cse"]));
/// assert!(passes.parse_pipeline(&context, "builtin.module(inline)").is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct PassRegistry(BTreeMap<&'static str, PassInfo>);

impl PassRegistry {
    /// A registry of no passes.
    pub fn new() -> Self {
        Self::default()
    }

    /// A registry of every pass that is linked into the program.
    pub fn linked() -> Result<Self, PipelineError> {
        let mut passes = Self::new();
        for LinkedPass(describe) in inventory::iter::<LinkedPass> {
            passes = passes.insert(describe())?;
        }
        Ok(passes)
    }

    /// This registry with `P`. Adding a pass again does nothing; another pass of the same name is an error.
    pub fn with<P: Pass>(self) -> Result<Self, PipelineError> {
        self.insert(PassInfo::of::<P>())
    }

    fn insert(mut self, pass: PassInfo) -> Result<Self, PipelineError> {
        let registered = self.0.entry(pass.name).or_insert(pass);
        if registered.rust_type != pass.rust_type {
            return Err(PipelineError::DuplicatePass(pass.name));
        }
        Ok(self)
    }

    /// The pass called `name`.
    pub fn get(&self, name: &str) -> Option<&PassInfo> {
        self.0.get(name)
    }

    /// The passes, by name.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &PassInfo> {
        self.0.values()
    }
}
