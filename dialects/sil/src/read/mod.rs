//! The reader of Swift's text for SIL.
//!
//! It outlines the file, reads all but the bodies of functions, and then reads those in parallel.

mod autodiff;
mod body;
mod cursor;
mod debug;
mod declarations;
mod expectations;
mod function_type;
mod inference;
mod instruction;
mod library;
mod module;
mod outline;
mod results;
mod rules;
mod types;

use std::borrow::Cow;
use std::sync::atomic::{AtomicBool, Ordering};

use cursor::Cursor;
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::{
    Allowance, Attribute, Context, Diagnostics, InsertPoint, Ir, Location, OpId, Parsed, Reading, Scanner, Source, Type,
};
use library::LIBRARY;
use outline::Outline;
use rustc_hash::FxHashMap;

use crate::Typing;
use crate::attributes::CURRENT_RULES;
use crate::ops::Declare;

/// Reads what Swift 6 prints for `-emit-silgen` or `-emit-sil` into a module of the `sil` dialect.
///
/// The module is not yet verified. Each op is located at its line, and each instruction that the dialect does not know
/// gets a warning.
///
/// ```
/// use isogloss_ir::{Context, Source};
/// use isogloss_sil::SilDialect;
///
/// let source = Source::new("a.sil", "sil @stop : $@convention(thin) () -> () {\nbb0:\n  unreachable\n}");
/// assert!(isogloss_sil::read(&Context::new().with::<SilDialect>()?, &source).is_ok());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read(context: &Context, source: &Source) -> Result<Reading, Diagnostics> {
    let allowance = Allowance::of(source);
    let outcome = read_within(context, source, &allowance, usize::MAX);
    // Which function passes the limit must not depend on threads.
    if allowance.is_overspent() { read_within(context, source, &Allowance::of(source), 1) } else { outcome }
}

/// Reads up to `at_once` bodies in parallel.
fn read_within(
    context: &Context,
    source: &Source,
    allowance: &Allowance,
    at_once: usize,
) -> Result<Reading, Diagnostics> {
    let start = Cursor::new(source)?;
    let outline = Outline::of(start)?;
    let mut ir = Ir::new(context);
    let module = ir.root().id();
    ir.set_location(module, start.location_at(0));
    ir.set_attribute(module, CURRENT_RULES, Attribute::UNIT);
    Reader::new(context, &outline, allowance, start).declarations(&mut ir)?;
    let of_library = declare_library(&mut ir, &outline, &start.location_at(0));
    let typing = Typing::at(ir.root(), &SymbolTables::new());
    let (mut holders, mut bodies, mut found) = (Vec::new(), Vec::new(), Diagnostics::new());
    for &item in &outline.items {
        let mut reader = Reader::new(context, &outline, allowance, item);
        if let Some(holder) = reader.item(&mut ir, &mut found)? {
            holders.push(holder);
            bodies.push(reader);
        }
    }
    for (holders, bodies) in holders.chunks(at_once).zip(bodies.chunks(at_once)) {
        let read =
            |at: usize, ir: &mut Ir| (!allowance.is_overspent()).then(|| body::read(bodies[at].clone(), &typing, ir));
        found.extend(ir.edit_isolated(holders, read).into_iter().flatten().flatten());
    }
    if found.has_errors() {
        return Err(found);
    }
    let unused = of_library.into_iter().filter(|(_, is_used)| !is_used.load(Ordering::Relaxed));
    ir.erase_ops(&unused.map(|(op, _)| op).collect::<Vec<_>>()).expect("a declaration has no results");
    Ok(Reading::new(ir, found))
}

/// Declares the types of the library that the file can name. Each op comes with the flag that is set once it does.
fn declare_library<'o>(ir: &mut Ir, outline: &'o Outline<'_>, location: &Location) -> Vec<(OpId, &'o AtomicBool)> {
    let top = ir.root().region(0).entry().expect("a module has a block").id();
    let mut declared = Vec::new();
    for (declaration, is_used) in LIBRARY.iter().zip(&outline.is_used).rev() {
        let name = declaration.name().as_str();
        if outline.has_library && !outline.doubtful.contains(name) && outline.nominal(name).is_none() {
            let op = Declare::build(ir.builder(InsertPoint::Start(top)).at(location.clone()), declaration.clone());
            declared.push((op, is_used));
        }
    }
    declared
}

/// What kind of type stands somewhere.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    /// That of a value.
    Lowered,
    /// A formal type in which each alias is resolved.
    Formal,
    /// A formal type as in source, where a name that is not known may be an alias of anything.
    Sugared,
}

impl Mode {
    fn formal(self) -> Self {
        if self == Self::Lowered { Self::Formal } else { self }
    }
}

/// The generic parameters in scope.
type Names<'s> = FxHashMap<Cow<'s, str>, Type>;

#[derive(Clone)]
struct Reader<'s> {
    context: &'s Context,
    outline: &'s Outline<'s>,
    allowance: &'s Allowance,
    c: Cursor<'s>,
    depth: usize,
    names: Names<'s>,
    /// The name of the type whose declaration is being read.
    outer: &'s str,
    is_in_declaration: bool,
    /// Where the aliases that are being read are declared.
    open_aliases: Vec<usize>,
}

impl Scanner for Reader<'_> {
    fn source(&self) -> &Source {
        self.c.source()
    }

    fn offset(&self) -> usize {
        self.c.offset
    }

    fn token_end(&self) -> usize {
        self.c.token_end()
    }

    fn depth(&mut self) -> &mut usize {
        &mut self.depth
    }
}

impl<'s> Reader<'s> {
    fn new(context: &'s Context, outline: &'s Outline<'s>, allowance: &'s Allowance, c: Cursor<'s>) -> Self {
        let (names, open_aliases) = (Names::default(), Vec::new());
        Self { context, outline, allowance, c, depth: 0, names, outer: "", is_in_declaration: false, open_aliases }
    }

    /// Counts `types`, which the text at `offset` stands for, but does not spell out.
    fn spend(&self, offset: usize, types: &[Type]) -> Parsed<()> {
        let bytes = types.iter().map(|ty| ty.expanded_size()).fold(0, usize::saturating_add);
        self.c.made(offset, self.allowance.spend(bytes))
    }

    /// Reads items with commas between them, up to and including `close`.
    fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.c.eat(close) {
            if !items.is_empty() && !self.c.eat(",") {
                return Err(self.c.expected(format_args!("`,` or `{close}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }
}
