//! The first pass over a file. It finds where each top-level item starts, and which types the file declares.
//!
//! Nothing is parsed in full here. The outline keeps cursors, at which later passes read on.
//!
//! Its other job is to find the names that cannot be trusted. Swift prints a type by its name alone, so two types can
//! look the same: two private types from different files, a type that hides one of the standard library, or a type that
//! is local to a function. To pick the wrong declaration would make the verifier reject valid code. Such a name is
//! therefore *ambiguous*, and is treated like that of an imported type, of which nothing is known.

use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;

use isogloss_ir::{Invalid, Parsed, Scanner, Text, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cursor::{Cursor, is_in_word};
use super::library::{self, LIBRARY};
use crate::attributes::DeclarationKind;
use crate::types::Strength;

/// The text of a stored property, or of a `case` with any number of cases.
#[derive(Clone, Copy)]
pub(super) struct MemberText<'s> {
    /// The position after `var`, `let` or `case`.
    pub(super) at: Cursor<'s>,
    pub(super) is_indirect: bool,
    /// Set for a property that is `weak`, `unowned` or `unowned(unsafe)`.
    pub(super) strength: Option<Strength>,
}

/// A struct, enum, class, protocol or type alias that the file declares.
pub(super) struct Nominal<'s> {
    /// Its qualified name, such as `Stack.Cursor`.
    pub(super) path: String,
    /// `None` for an alias.
    pub(super) kind: Option<DeclarationKind>,
    /// The offset of the declaration.
    pub(super) start: usize,
    /// The generic parameters of the types around it, followed by its own.
    pub(super) parameters: Vec<&'s str>,
    /// The position after its name and generic parameters.
    pub(super) header: Cursor<'s>,
    pub(super) is_move_only: bool,
    /// Whether it is a protocol with an associated type whose constraints may make that type trivial.
    pub(super) may_have_trivial_associated_type: bool,
    pub(super) members: Vec<MemberText<'s>>,
    /// For an alias, the type that it stands for, once that has been read.
    pub(super) aliased_type: OnceLock<Type>,
}

#[derive(Default)]
pub(super) struct Outline<'s> {
    /// The start of each top-level item, in order.
    pub(super) items: Vec<Cursor<'s>>,
    pub(super) nominals: Vec<Nominal<'s>>,
    /// The position in `nominals` of each type whose name is not ambiguous.
    by_path: FxHashMap<String, usize>,
    /// The names that may mean several types, or a type that is local to a function.
    pub(super) ambiguous: FxHashSet<String>,
    /// The generic types that an extension makes copyable for some arguments.
    pub(super) maybe_copyable: FxHashSet<String>,
    pub(super) imports: FxHashSet<&'s str>,
    /// Whether the file imports Swift's standard library.
    pub(super) has_library: bool,
    /// Whether the stage is later than raw. Functions may then have been removed, and with them the only evidence of
    /// their local types.
    pub(super) is_past_raw: bool,
    /// For each type in [`LIBRARY`], whether the file names it. The readers of bodies set these in parallel.
    pub(super) library_uses: Vec<AtomicBool>,
    /// The offset of each `sil_scope`, by its number.
    pub(super) scopes: FxHashMap<i64, usize>,
    /// The names of the functions that the file defines or declares.
    pub(super) functions: FxHashSet<Text>,
}

/// The most bytes that a qualified name of a type may have.
pub(super) const PATH_LIMIT: usize = 4096;

/// The most generic parameters of a function, or of a type together with the types around it.
const PARAMETER_LIMIT: usize = 256;

pub(super) fn limit_parameters(count: usize) -> Result<(), Invalid> {
    Invalid::unless(count <= PARAMETER_LIMIT, || {
        format!("this goes past the limit of {PARAMETER_LIMIT} generic parameters")
    })
}

impl<'s> Outline<'s> {
    /// Outlines the file that starts at `cursor`.
    pub(super) fn of(mut cursor: Cursor<'s>) -> Parsed<Self> {
        let library_uses = LIBRARY.iter().map(|_| AtomicBool::new(false)).collect();
        let mut outline = Self { library_uses, ..Self::default() };
        outline.find_local_types(cursor.rest());
        cursor.skip_lines();
        while !cursor.is_at_end() {
            outline.items.push(cursor);
            if cursor.is_at("sil") || cursor.word().starts_with("sil_") {
                outline.note_sil_item(cursor)?;
                cursor.line()?;
            } else {
                outline.skim_declaration(&mut cursor)?;
            }
            if cursor.peek() == b'}' {
                return Err(cursor.error("this `}` closes nothing"));
            }
            cursor.end_line()?;
        }
        outline.has_library = outline.imports.contains("Swift");
        outline.index_nominals()?;
        Ok(outline)
    }

    /// The type with the qualified name `path`, unless that name is ambiguous.
    pub(super) fn nominal(&self, path: &str) -> Option<&Nominal<'s>> {
        self.by_path.get(path).map(|&position| &self.nominals[position])
    }

    /// Records the stage, scope or function that the item at `cursor` declares, if any.
    fn note_sil_item(&mut self, mut cursor: Cursor<'s>) -> Parsed<()> {
        let start = cursor.offset;
        if cursor.eat("sil_stage") {
            self.is_past_raw |= !cursor.is_at("raw");
        } else if cursor.eat("sil_scope") {
            if self.scopes.insert(cursor.integer()?, start).is_some() {
                return Err(cursor.error_at(start, "a scope with this number is declared already"));
            }
        } else if cursor.eat("sil") {
            cursor.balanced(&[*b"[]"], |cursor| cursor.peek() == b'@')?;
            self.functions.insert(cursor.symbol()?);
        }
        Ok(())
    }

    /// Marks as ambiguous the types that are local to a function.
    ///
    /// Swift prints no declaration of such a type, and prints its uses by the bare name. It shows only in references to
    /// its members, which look like `#<context>Name.member`, and in the mangled names of its methods.
    fn find_local_types(&mut self, text: &'s str) {
        for reference in text.split("#<").skip(1) {
            let owner = reference.split(['.', '\n']).next().unwrap_or(reference);
            let name = owner.rsplit('>').next().unwrap_or(owner);
            self.ambiguous.insert(name.into());
        }
        for symbol in text.lines().filter_map(mangled_function_name) {
            // The previous name may end in a digit, so a length may start at any digit of a run.
            for (start, _) in symbol.match_indices(|it: char| it.is_ascii_digit()) {
                if let Some(name) = mangled_local_type(&symbol[start..]) {
                    self.ambiguous.insert(name.into());
                }
            }
        }
    }

    /// Fills `by_path`, finds the remaining ambiguous names, and gives each nested type the generic parameters of the
    /// types around it.
    fn index_nominals(&mut self) -> Parsed<()> {
        // A file that declares most types of the standard library is that library's own module, and hides nothing.
        let redeclared: FxHashSet<usize> = self.nominals.iter().filter_map(|it| library::position(&it.path)).collect();
        let may_hide_library = self.has_library && redeclared.len() <= LIBRARY.len() / 2;

        // By the length of the name, so that a type comes after the types around it.
        let mut order: Vec<usize> = (0..self.nominals.len()).collect();
        order.sort_by_key(|&position| self.nominals[position].path.len());
        for position in order {
            let nominal = &self.nominals[position];
            let mut parameters = Vec::new();
            if let Some((outer_path, _)) = nominal.path.rsplit_once('.')
                && let Some(outer) = self.nominal(outer_path)
            {
                parameters.extend(&outer.parameters);
            }
            parameters.extend(&nominal.parameters);
            nominal.header.made(nominal.start, limit_parameters(parameters.len()))?;

            let is_duplicate = self.by_path.insert(nominal.path.clone(), position).is_some();
            // A type of the library can still be told from this one if it has another number of generic parameters.
            let looks_like_library_type = may_hide_library
                && library::position(&nominal.path).is_some_and(|it| LIBRARY[it].parameter_count() == parameters.len());
            if is_duplicate || looks_like_library_type {
                self.ambiguous.insert(nominal.path.clone());
            }
            self.nominals[position].parameters = parameters;
        }

        let ambiguous = &self.ambiguous;
        self.by_path.retain(|path, _| !ambiguous.contains(path) && !ambiguous.contains(outermost_name(path)));
        Ok(())
    }
}

/// The first name in the qualified name `path`.
pub(super) fn outermost_name(path: &str) -> &str {
    path.split('.').next().unwrap_or(path)
}

/// The mangled name of the function whose header is `line`, without its `$`.
fn mangled_function_name(line: &str) -> Option<&str> {
    let header = line.trim_start().strip_prefix("sil")?.strip_prefix([' ', '\t'])?;
    let (_, name) = header.split_once("@$")?;
    name.split(|it: char| it.is_ascii() && !is_in_word(it as u8)).next()
}

/// The name of the local type that is mangled at the start of `text`, if one is.
///
/// `4NodeL0_V` is the length of the name, the name, `L` for "local", an optional number, `_`, and `V`, `C` or `O` for a
/// struct, class or enum.
fn mangled_local_type(text: &str) -> Option<&str> {
    // Four digits are enough for any name within `PATH_LIMIT`.
    let digit_count = text.bytes().take(4).take_while(u8::is_ascii_digit).count();
    let (length, rest) = text.split_at(digit_count);
    let (name, rest) = rest.split_at_checked(length.parse().ok()?)?;
    let kind = rest.strip_prefix('L')?.trim_start_matches(|it: char| it.is_ascii_digit()).strip_prefix('_')?;
    kind.starts_with(['V', 'C', 'O']).then_some(name)
}
