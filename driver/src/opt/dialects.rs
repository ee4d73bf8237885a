//! The flags that say which dialects are known. All tools share them.

use std::io::{self, Write};
#[cfg(feature = "tablegen")]
use std::path::PathBuf;

use clap::Args;
use isogloss_ir::{Context, separated};
#[cfg(feature = "tablegen")]
use isogloss_ods::{Library, LoadedDialect};

#[derive(Args)]
pub(crate) struct DialectFlags {
    /// Carry ops, types and attributes of dialects that are not loaded
    #[arg(long)]
    allow_unregistered_dialect: bool,

    /// Load the dialect of a TableGen file, or from a folder of such files the dialects that the input names
    #[cfg(feature = "tablegen")]
    #[arg(long, value_name = "PATH")]
    dialects: Vec<PathBuf>,

    /// Look in this folder for the files that TableGen files include
    #[cfg(feature = "tablegen")]
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<PathBuf>,
}

impl DialectFlags {
    /// `context` with the settings of the flags.
    pub(super) fn apply(&self, context: Context) -> Context {
        context.allow_unregistered(self.allow_unregistered_dialect)
    }

    /// All linked dialects, with the settings of the flags.
    #[cfg(any(feature = "lsp-binary", feature = "reduce"))]
    pub(crate) fn context(&self) -> io::Result<Context> {
        Ok(self.apply(Context::with_linked_dialects().map_err(io::Error::other)?))
    }

    /// The further dialects that the flags offer.
    pub(crate) fn offered(&self) -> io::Result<Offered> {
        #[cfg(feature = "tablegen")]
        if !self.dialects.is_empty() {
            let mut library = Library::new(&self.include_dirs);
            self.dialects.iter().try_for_each(|path| library.add(path)).map_err(load_error)?;
            return Ok(Offered { library: Some(library) });
        }
        Ok(Offered::default())
    }
}

/// The dialects that are loaded once an input needs them.
#[derive(Default)]
pub(crate) struct Offered {
    #[cfg(feature = "tablegen")]
    library: Option<Library>,
}

/// An error whose text is a whole diagnostic, with its place and the word `error`.
#[derive(Debug)]
struct Rendered(String);

impl std::fmt::Display for Rendered {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Rendered {}

#[cfg(feature = "tablegen")]
fn load_error(why: isogloss_ods::LoadError) -> io::Error {
    io::Error::other(Rendered(why.to_string()))
}

/// The text that tells the user of `why`.
pub(crate) fn error_text(why: &io::Error) -> String {
    let is_rendered = why.get_ref().is_some_and(|cause| cause.is::<Rendered>());
    if is_rendered { why.to_string() } else { format!("error: {why}") }
}

#[cfg_attr(not(feature = "tablegen"), expect(unused_variables, reason = "nothing can be offered"))]
impl Offered {
    /// Adds to `context` the dialects that `input` needs.
    pub(crate) fn load_for(&self, context: &mut Context, input: &[u8]) -> io::Result<()> {
        #[cfg(feature = "tablegen")]
        if let Some(library) = &self.library {
            library.load_for(context, input).map_err(load_error)?;
        }
        Ok(())
    }

    /// Lists the dialects of `context` and those that are offered, and says what is understood of the latter.
    pub(super) fn show(&self, context: &mut Context, output: &mut dyn Write) -> io::Result<()> {
        #[cfg(feature = "tablegen")]
        let failures = self.load_each(context);
        writeln!(output, "Available Dialects: {}", separated(context.dialects().map(|dialect| dialect.name()), ","))?;
        #[cfg(feature = "tablegen")]
        for loaded in context.dialects().filter_map(|dialect| dialect.service::<LoadedDialect>()) {
            write!(output, "\n{loaded}")?;
        }
        #[cfg(feature = "tablegen")]
        if !failures.is_empty() {
            return Err(io::Error::other(Rendered(failures.join("\n"))));
        }
        Ok(())
    }

    /// Loads each offered dialect that can be loaded, and returns the errors of the others.
    #[cfg(feature = "tablegen")]
    fn load_each(&self, context: &mut Context) -> Vec<String> {
        let Some(library) = &self.library else { return Vec::new() };
        let mut failures: Vec<String> = library
            .dialects()
            .filter_map(|name| library.load(context, name).err())
            .map(|why| why.to_string())
            .collect();
        failures.sort();
        failures.dedup();
        failures
    }

    /// The offered dialect `name` as Rust declarations.
    pub(super) fn port(&self, name: &str) -> io::Result<String> {
        #[cfg(feature = "tablegen")]
        if let Some(library) = &self.library {
            return library.port(name).map_err(load_error);
        }
        Err(io::Error::other("there is no dialect to port; name its TableGen file with --dialects"))
    }
}
