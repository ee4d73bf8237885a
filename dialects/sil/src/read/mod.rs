//! Reads the text that Swift prints for SIL.
//!
//! That text cannot be read from top to bottom. A type may be used before it is declared, and what a name means (a
//! struct, a protocol, an alias) decides how the text around it is understood. So there are four passes:
//!
//! 1. [`outline`] skims the file. It finds where each top-level item starts, and the names of the declared types.
//! 2. [`declarations`] reads the members of those types, and [`library`] adds the types of Swift's standard library.
//! 3. [`module`] reads each top-level item, but stops at the bodies of functions and globals.
//! 4. [`body`] reads those bodies, in parallel. Each [`instruction`] is read by the template in its op's definition,
//!    and [`inference`] then finds the types that the text leaves out.
//!
//! There is no token stream. The parser is recursive descent over a [`Cursor`], which is `Copy`: to look ahead is to
//! copy the cursor, and to backtrack is to assign the copy back.
//!
//! Aliases and inferred types let a short text stand for a huge module. All such expansion is charged to an
//! [`Allowance`], which keeps the module in proportion to the file.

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
mod names;
mod operands;
mod outline;
mod results;
mod rules;
mod signature;
mod swift_declarations;
mod tables;
mod template;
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
    // Which function overspends the allowance depends on the timing of the threads. So that the error is always the
    // same, the file is then read again, one function at a time.
    if allowance.is_overspent() { read_within(context, source, &Allowance::of(source), 1) } else { outcome }
}

/// Reads `source`, with up to `batch_size` bodies in parallel.
fn read_within(
    context: &Context,
    source: &Source,
    allowance: &Allowance,
    batch_size: usize,
) -> Result<Reading, Diagnostics> {
    let start = Cursor::new(source)?;
    let outline = Outline::of(start)?;
    let mut ir = Ir::new(context);
    let module = ir.root().id();
    ir.set_location(module, start.location_at(0));
    ir.set_attribute(module, CURRENT_RULES, Attribute::UNIT);

    Reader::new(context, &outline, allowance, start).declarations(&mut ir)?;
    let library_types = declare_library(&mut ir, &outline, &start.location_at(0));
    let typing = Typing::at(ir.root(), &SymbolTables::new());

    let mut diagnostics = Diagnostics::new();
    // Each op that has a body, and at the same position a reader that stands at the start of that body.
    let mut owners = Vec::new();
    let mut readers = Vec::new();
    for &item in &outline.items {
        let mut reader = Reader::new(context, &outline, allowance, item);
        if let Some(owner) = reader.item(&mut ir, &mut diagnostics)? {
            owners.push(owner);
            readers.push(reader);
        }
    }
    for (owners, readers) in owners.chunks(batch_size).zip(readers.chunks(batch_size)) {
        let read_body = |position: usize, ir: &mut Ir| {
            if allowance.is_overspent() {
                return Diagnostics::new();
            }
            body::read(readers[position].clone(), &typing, ir)
        };
        for of_body in ir.edit_isolated(owners, read_body) {
            diagnostics.extend(of_body);
        }
    }
    if diagnostics.has_errors() {
        return Err(diagnostics);
    }

    let unused = library_types.iter().filter(|declared| !declared.is_used.load(Ordering::Relaxed));
    let unused: Vec<OpId> = unused.map(|declared| declared.op).collect();
    ir.erase_ops(&unused).expect("a declaration has no results");
    Ok(Reading::new(ir, diagnostics))
}

/// A `sil.declare` for a type of the standard library.
struct LibraryType<'o> {
    op: OpId,
    /// Set by whichever reader first meets the name.
    is_used: &'o AtomicBool,
}

/// Declares each type of the standard library that the file can name.
///
/// Which of them it does name is known only after the bodies are read, and those cannot edit the module. So all are
/// declared now, and the unused ones are erased at the end.
fn declare_library<'o>(ir: &mut Ir, outline: &'o Outline<'_>, location: &Location) -> Vec<LibraryType<'o>> {
    let top = ir.root().region(0).entry().expect("a module has a block").id();
    let mut declared = Vec::new();
    // In reverse, because each is put at the start of the module.
    for (declaration, is_used) in LIBRARY.iter().zip(&outline.library_uses).rev() {
        let name = declaration.name().as_str();
        if outline.has_library && !outline.ambiguous.contains(name) && outline.nominal(name).is_none() {
            let op = Declare::build(ir.builder(InsertPoint::Start(top)).at(location.clone()), declaration.clone());
            declared.push(LibraryType { op, is_used });
        }
    }
    declared
}

/// Which kind of type is expected. The same text means different types in different modes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    /// The type of a SIL value, as after a `$`.
    Lowered,
    /// A Swift type, such as a generic argument, that the compiler has printed with all aliases resolved.
    Formal,
    /// A Swift type as the programmer wrote it. An unknown name may be an alias of any type.
    Sugared,
}

impl Mode {
    /// The mode for the parts of a type that are never lowered, such as its generic arguments.
    fn formal(self) -> Self {
        if self == Self::Lowered { Self::Formal } else { self }
    }
}

/// The generic parameters in scope, by name.
type GenericScope<'s> = FxHashMap<Cow<'s, str>, Type>;

/// A position in the file, with the context that is needed to read types and top-level items there.
#[derive(Clone)]
struct Reader<'s> {
    context: &'s Context,
    outline: &'s Outline<'s>,
    allowance: &'s Allowance,
    cursor: Cursor<'s>,
    /// How deeply the type that is being read is nested.
    depth: usize,
    names: GenericScope<'s>,
    /// The qualified name of the type whose declaration is being read, or else an empty string.
    enclosing_type: &'s str,
    is_in_declaration: bool,
    /// The offsets of the aliases whose definitions are being read, by which a cycle of aliases is found.
    open_aliases: Vec<usize>,
}

impl Scanner for Reader<'_> {
    fn source(&self) -> &Source {
        self.cursor.source()
    }

    fn offset(&self) -> usize {
        self.cursor.offset
    }

    fn token_end(&self) -> usize {
        self.cursor.token_end()
    }

    fn depth(&mut self) -> &mut usize {
        &mut self.depth
    }
}

impl<'s> Reader<'s> {
    fn new(context: &'s Context, outline: &'s Outline<'s>, allowance: &'s Allowance, cursor: Cursor<'s>) -> Self {
        Self {
            context,
            outline,
            allowance,
            cursor,
            depth: 0,
            names: GenericScope::default(),
            enclosing_type: "",
            is_in_declaration: false,
            open_aliases: Vec::new(),
        }
    }

    /// Charges the allowance for `types`, which the text at `offset` implies but does not spell out.
    fn charge_expansion(&self, offset: usize, types: &[Type]) -> Parsed<()> {
        let bytes = types.iter().map(|ty| ty.expanded_size()).fold(0, usize::saturating_add);
        self.cursor.made(offset, self.allowance.spend(bytes))
    }

    /// Reads items with commas between them, up to and including `close`.
    fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.cursor.eat(close) {
            if !items.is_empty() && !self.cursor.eat(",") {
                return Err(self.cursor.expected(format_args!("`,` or `{close}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }
}
