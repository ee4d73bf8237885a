//! Skims the Swift declarations at the top of a SIL file, for the [outline](super::outline).
//!
//! They are printed in Swift's source syntax. Only types and their stored members matter, so everything else is skipped
//! by matching braces. The types of the members are read later, in [`declarations`](super::declarations).

use std::sync::OnceLock;

use isogloss_ir::{Parsed, Scanner};

use super::cursor::Cursor;
use super::library;
use super::outline::{MemberText, Nominal, Outline, PATH_LIMIT};
use crate::attributes::DeclarationKind;
use crate::types::Strength;

/// The words that can stand before the keyword of a declaration.
const MODIFIERS: &str = "public private fileprivate internal package open final static indirect weak unowned lazy \
    override required convenience dynamic mutating nonmutating nonisolated distributed optional prefix postfix infix \
    consuming borrowing __consuming _const isolated yielding async unsafe";

/// The keywords of the declarations that declare no type.
const OTHER_KEYWORDS: &str =
    "func init deinit subscript var let associatedtype operator precedencegroup macro import using";

/// Whether `word` is in the list `words`, which is separated by spaces.
fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

/// What a declaration stands in.
#[derive(Clone, Copy)]
enum Parent<'p> {
    File,
    /// The declaration of the type at `position` among the outline's nominals.
    Type {
        path: &'p str,
        position: usize,
    },
    /// An extension, which can add nested types but no stored properties or cases.
    Extension {
        path: &'p str,
    },
}

impl Parent<'_> {
    /// The qualified name of a type `name` that is declared here.
    fn qualify(self, name: &str) -> String {
        match self {
            Self::Type { path, .. } | Self::Extension { path } if !path.is_empty() => format!("{path}.{name}"),
            _ => name.to_owned(),
        }
    }
}

/// The attributes and modifiers of a declaration, each with its arguments and without an `@`.
struct Modifiers<'s>(Vec<&'s str>);

impl<'s> Modifiers<'s> {
    fn read(cursor: &mut Cursor<'s>, is_member: bool) -> Parsed<Self> {
        let mut all = Vec::new();
        while cursor.eat("@") || is_among(MODIFIERS, cursor.word()) || (is_member && is_at_class_modifier(*cursor)) {
            let start = cursor.offset;
            cursor.token();
            loop {
                if cursor.touches(b'.') {
                    cursor.eat(".");
                    cursor.token();
                } else if cursor.touches(b'<') {
                    cursor.enclosed("<>")?;
                } else if cursor.touches(b'(') {
                    cursor.enclosed("()")?;
                } else {
                    break;
                }
            }
            all.push(cursor.since(start));
            cursor.skip_lines();
        }
        Ok(Self(all))
    }

    fn has(&self, modifier: &str) -> bool {
        self.0.contains(&modifier)
    }

    fn strength(&self) -> Option<Strength> {
        if self.has("weak") {
            Some(Strength::Weak)
        } else if self.has("unowned") || self.has("unowned(safe)") {
            Some(Strength::Unowned)
        } else if self.has("unowned(unsafe)") {
            Some(Strength::Unmanaged)
        } else {
            None
        }
    }
}

/// Whether `class` is next as a modifier, as in `class func`, and not as the keyword of a nested class.
fn is_at_class_modifier(mut ahead: Cursor<'_>) -> bool {
    ahead.eat("class") && (is_among(OTHER_KEYWORDS, ahead.word()) || is_among(MODIFIERS, ahead.word()))
}

/// Reads `<A, each B: P>` if it is next, and returns the names.
fn generic_parameters<'s>(cursor: &mut Cursor<'s>) -> Parsed<Vec<&'s str>> {
    let mut names = Vec::new();
    let mut has_more = cursor.eat("<");
    while has_more {
        if !cursor.eat("each") {
            cursor.eat("let");
        }
        names.push(cursor.name("a generic parameter")?);
        cursor.text_until(|cursor| cursor.peek() == b',')?;
        has_more = !cursor.eat(">") && cursor.eat(",");
    }
    Ok(names)
}

/// Whether the constraints in `declaration`, which is the text after `associatedtype`, may make the type trivial. Any
/// protocol that is not known may refine `BitwiseCopyable`.
fn may_constrain_to_trivial(declaration: &str) -> bool {
    let Some((_, constraints)) = declaration.split_once(':') else { return false };
    let is_harmless = |word: &str| {
        word.is_empty()
            || is_among("where Self AnyObject Sendable", word)
            || word.starts_with("Self.")
            || library::position(word).is_some()
    };
    !constraints.split([' ', '\t', '\r', ',', ':', '&', '=']).all(is_harmless)
}

impl<'s> Outline<'s> {
    /// Skips a top-level Swift declaration, and records the types in it.
    pub(super) fn skim_declaration(&mut self, cursor: &mut Cursor<'s>) -> Parsed<()> {
        self.skim_in(cursor, Parent::File)
    }

    fn skim_in(&mut self, cursor: &mut Cursor<'s>, parent: Parent<'_>) -> Parsed<()> {
        let start = cursor.offset;
        let is_member = !matches!(parent, Parent::File);
        let modifiers = Modifiers::read(cursor, is_member)?;
        let mut skim_type = |cursor: &mut Cursor<'s>, kind| self.skim_type(cursor, kind, start, &modifiers, parent);
        match cursor.token() {
            "struct" => skim_type(cursor, Some(DeclarationKind::Struct))?,
            "enum" => skim_type(cursor, Some(DeclarationKind::Enum))?,
            "class" | "actor" => skim_type(cursor, Some(DeclarationKind::Class))?,
            "protocol" => skim_type(cursor, Some(DeclarationKind::Protocol))?,
            "typealias" => skim_type(cursor, None)?,
            "extension" => self.skim_extension(cursor)?,
            keyword @ ("var" | "let" | "case") if is_member => {
                let member =
                    MemberText { at: *cursor, is_indirect: modifiers.has("indirect"), strength: modifiers.strength() };
                // Swift prints accessors for any property, and marks the stored ones. Text that is written by hand may
                // leave out both.
                let has_accessors = cursor.line()?.contains('{');
                let is_stored = keyword == "case" || modifiers.has("_hasStorage") || !has_accessors;
                let is_static = modifiers.has("static") || modifiers.has("class");
                if is_stored
                    && !is_static
                    && let Parent::Type { position, .. } = parent
                {
                    self.nominals[position].members.push(member);
                }
            }
            "associatedtype" => {
                let declaration = cursor.line()?;
                if let Parent::Type { position, .. } = parent {
                    self.nominals[position].may_have_trivial_associated_type |= may_constrain_to_trivial(declaration);
                }
            }
            keyword if is_among(OTHER_KEYWORDS, keyword) => {
                if keyword == "import" {
                    self.imports.insert(cursor.word());
                }
                cursor.line()?;
            }
            _ => return Err(cursor.error_at(start, "expected a declaration")),
        }
        Ok(())
    }

    /// Skims what follows the keyword of a type. `kind` is `None` for an alias.
    fn skim_type(
        &mut self,
        cursor: &mut Cursor<'s>,
        kind: Option<DeclarationKind>,
        start: usize,
        modifiers: &Modifiers<'s>,
        parent: Parent<'_>,
    ) -> Parsed<()> {
        let path = parent.qualify(cursor.name("the name of a type")?);
        let parameters = generic_parameters(cursor)?;
        if path.len() > PATH_LIMIT {
            return Err(cursor.error_at(start, format_args!("this name goes past the limit of {PATH_LIMIT} bytes")));
        }
        let position = self.nominals.len();
        self.nominals.push(Nominal {
            path: path.clone(),
            kind,
            start,
            parameters,
            header: *cursor,
            is_move_only: modifiers.has("_moveOnly"),
            may_have_trivial_associated_type: false,
            members: Vec::new(),
            aliased_type: OnceLock::new(),
        });
        if kind.is_none() {
            cursor.line()?;
            return Ok(());
        }
        self.skim_members(cursor, Parent::Type { path: &path, position })?;
        // `indirect enum` applies to all its cases.
        if modifiers.has("indirect") {
            for member in &mut self.nominals[position].members {
                member.is_indirect = true;
            }
        }
        Ok(())
    }

    /// Skims what follows `extension`.
    fn skim_extension(&mut self, cursor: &mut Cursor<'s>) -> Parsed<()> {
        let mut path = String::new();
        while !cursor.word().is_empty() {
            path += cursor.token();
            if cursor.touches(b'<') {
                cursor.enclosed("<>")?;
            }
            if !cursor.eat(".") {
                break;
            }
            path.push('.');
        }
        let mut ahead = *cursor;
        let conformances = ahead.balanced(&[], |cursor| cursor.is_at("where") || cursor.peek() == b'{')?;
        if conformances.contains("Copyable") {
            self.maybe_copyable.insert(path.clone());
        }
        self.skim_members(cursor, Parent::Extension { path: &path })
    }

    /// Skips the rest of a header, and skims the declarations in the braces after it.
    fn skim_members(&mut self, cursor: &mut Cursor<'s>, parent: Parent<'_>) -> Parsed<()> {
        cursor.balanced(&[], |cursor| cursor.peek() == b'{')?;
        cursor.skip_lines();
        cursor.expect("{")?;
        cursor.skip_lines();
        while !cursor.eat("}") {
            cursor.nested(|cursor| self.skim_in(cursor, parent))?;
            cursor.end_line()?;
        }
        Ok(())
    }
}
