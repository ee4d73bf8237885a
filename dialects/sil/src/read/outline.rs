//! A first pass over the file, which finds what stands at its top level and the names of the types that it declares.

use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;

use isogloss_ir::{Invalid, Parsed, Scanner, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cursor::{Cursor, is_in_word};
use super::library::{self, LIBRARY};
use crate::attributes::DeclarationKind;

/// A stored property, or a `case` with any number of cases.
#[derive(Clone, Copy)]
pub(super) struct MemberText<'s> {
    /// What follows the keyword.
    pub(super) at: Cursor<'s>,
    pub(super) is_indirect: bool,
    /// `weak`, `unowned` or `unowned(unsafe)`.
    pub(super) strength: Option<crate::types::Strength>,
}

/// A struct, enum, class, protocol or alias.
pub(super) struct Nominal<'s> {
    pub(super) path: String,
    /// `None` for an alias.
    pub(super) kind: Option<DeclarationKind>,
    pub(super) start: usize,
    /// Its generic parameters, after those of the types around it.
    pub(super) parameters: Vec<&'s str>,
    /// What follows them.
    pub(super) header: Cursor<'s>,
    pub(super) is_move_only: bool,
    /// Whether it is a protocol with an associated type that may have to be trivial.
    pub(super) has_open_member: bool,
    pub(super) members: Vec<MemberText<'s>>,
    /// What an alias stands for, once it has been read.
    pub(super) meaning: OnceLock<Type>,
}

#[derive(Default)]
pub(super) struct Outline<'s> {
    /// Where each thing at the top level starts.
    pub(super) items: Vec<Cursor<'s>>,
    pub(super) nominals: Vec<Nominal<'s>>,
    /// The positions of those whose names mean nothing else.
    pub(super) by_path: FxHashMap<String, usize>,
    /// The names that may mean several types, or one that a function declares.
    pub(super) doubtful: FxHashSet<String>,
    /// The generic types that an extension makes copyable for some arguments.
    pub(super) maybe_copyable: FxHashSet<String>,
    pub(super) imports: FxHashSet<&'s str>,
    pub(super) has_library: bool,
    /// Whether functions may have been removed, and with them each sign of the types that they declare.
    pub(super) is_past_raw: bool,
    /// For each type of the library, whether the file names it.
    pub(super) is_used: Vec<AtomicBool>,
    /// Where each scope is declared.
    pub(super) scopes: FxHashMap<i64, usize>,
    pub(super) functions: FxHashSet<isogloss_ir::Text>,
}

/// The most bytes of a type's name with those of the types around it.
pub(super) const PATH_LIMIT: usize = 4096;

/// The most generic parameters of a type, with those of the types around it, or of a function.
const PARAMETER_LIMIT: usize = 256;

pub(super) fn limit_parameters(count: usize) -> Result<(), Invalid> {
    Invalid::unless(count <= PARAMETER_LIMIT, || {
        format!("this goes past the limit of {PARAMETER_LIMIT} generic parameters")
    })
}

const MODIFIERS: &str = "public private fileprivate internal package open final static indirect weak unowned lazy \
    override required convenience dynamic mutating nonmutating nonisolated distributed optional prefix postfix infix \
    consuming borrowing __consuming _const isolated yielding async unsafe";
const KEYWORDS: &str = "func init deinit subscript var let associatedtype operator precedencegroup macro import using";

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

impl<'s> Outline<'s> {
    pub(super) fn of(mut c: Cursor<'s>) -> Parsed<Self> {
        let mut outline = Self { is_used: LIBRARY.iter().map(|_| AtomicBool::new(false)).collect(), ..Self::default() };
        outline.note_local_types(c.rest());
        c.skip_lines();
        while !c.is_at_end() {
            let mut item = c;
            outline.items.push(item);
            if c.is_at("sil") || c.word().starts_with("sil_") {
                outline.note_definition(&mut item)?;
                c.line()?;
            } else {
                outline.declaration(&mut c, "", None)?;
            }
            if c.peek() == b'}' {
                return Err(c.error("this `}` closes nothing"));
            }
            c.end_line()?;
        }
        outline.has_library = outline.imports.contains("Swift");
        outline.index()?;
        Ok(outline)
    }

    fn note_definition(&mut self, c: &mut Cursor<'s>) -> Parsed<()> {
        let start = c.offset;
        self.is_past_raw |= c.eat("sil_stage") && !c.is_at("raw");
        if c.eat("sil_scope") && self.scopes.insert(c.integer()?, start).is_some() {
            return Err(c.error_at(start, "a scope with this number is declared already"));
        } else if c.eat("sil") {
            c.balanced(&[*b"[]"], |c| c.peek() == b'@')?;
            self.functions.insert(c.symbol()?);
        }
        Ok(())
    }

    /// A type that a function declares is printed by its bare name, and is declared nowhere. Mangled names show it.
    fn note_local_types(&mut self, text: &'s str) {
        for after in text.split("#<").skip(1) {
            let name = after.split(['.', '\n']).next().and_then(|it| it.rsplit('>').next());
            self.doubtful.extend(name.map(Into::into));
        }
        for symbol in symbols(text) {
            // A name follows its length, and the name before it may end in a digit. No name may be longer than four
            // digits can say.
            for (start, _) in symbol.match_indices(|it: char| it.is_ascii_digit()) {
                let digits = symbol[start..].bytes().take(4).take_while(u8::is_ascii_digit).count();
                let (length, rest) = symbol[start..].split_at(digits);
                let Some((name, after)) = length.parse().ok().and_then(|it| rest.split_at_checked(it)) else {
                    continue;
                };
                let mark = after.strip_prefix('L').map(|it| it.trim_start_matches(|it: char| it.is_ascii_digit()));
                if mark.is_some_and(|mark| ["_V", "_C", "_O"].iter().any(|kind| mark.starts_with(kind))) {
                    self.doubtful.insert(name.into());
                }
            }
        }
    }

    /// Passes a declaration, which stands in the type `outer` and is a member of the nominal at `owner`.
    fn declaration(&mut self, c: &mut Cursor<'s>, outer: &str, owner: Option<usize>) -> Parsed<()> {
        let (start, mut marks) = (c.offset, Vec::new());
        loop {
            let is_class_member = c.is_at("class") && owner.is_some() && {
                let mut ahead = *c;
                ahead.token();
                is_among(KEYWORDS, ahead.word()) || is_among(MODIFIERS, ahead.word())
            };
            if !(c.eat("@") || is_among(MODIFIERS, c.word()) || is_class_member) {
                break;
            }
            let mark = c.offset;
            c.token();
            while c.touches(b'.') || c.touches(b'<') || c.touches(b'(') {
                _ = if c.eat(".") { c.token() } else { c.enclosed(if c.peek() == b'<' { "<>" } else { "()" })? };
            }
            marks.push(c.since(mark));
            c.skip_lines();
        }
        let has = |mark| marks.contains(&mark);
        let kind = match c.token() {
            "struct" => Some(DeclarationKind::Struct),
            "enum" => Some(DeclarationKind::Enum),
            "class" | "actor" => Some(DeclarationKind::Class),
            "protocol" => Some(DeclarationKind::Protocol),
            "typealias" => None,
            "extension" => return self.extension(c),
            keyword @ ("var" | "let" | "case") if owner.is_some() => {
                use crate::types::Strength::{Unmanaged, Unowned, Weak};
                let strengths =
                    [("weak", Weak), ("unowned", Unowned), ("unowned(safe)", Unowned), ("unowned(unsafe)", Unmanaged)];
                let strength = strengths.into_iter().find(|(mark, _)| has(mark)).map(|(_, strength)| strength);
                let member = MemberText { at: *c, is_indirect: has("indirect"), strength };
                // Text that is written by hand may leave out both the mark and the accessors.
                let is_stored = !c.line()?.contains('{') || has("_hasStorage") || keyword == "case";
                let owner = owner.and_then(|owner| self.nominals.get_mut(owner));
                owner
                    .filter(|_| is_stored && !has("static") && !has("class"))
                    .into_iter()
                    .for_each(|it| it.members.push(member));
                return Ok(());
            }
            "associatedtype" => {
                let constraints = c.line()?.split_once(':').map_or("", |(_, constraints)| constraints);
                let is_plain = |word: &str| {
                    is_among("where Self AnyObject Sendable", word)
                        || word.starts_with("Self.")
                        || super::library::position(word).is_some()
                };
                let mut words = constraints.split([' ', '\t', '\r', ',', ':', '&', '=']).filter(|it| !it.is_empty());
                if let Some(owner) = owner.and_then(|owner| self.nominals.get_mut(owner)) {
                    owner.has_open_member |= !words.all(is_plain);
                }
                return Ok(());
            }
            keyword if is_among(KEYWORDS, keyword) => {
                self.imports.extend((keyword == "import").then(|| c.word()));
                return c.line().map(drop);
            }
            _ => return Err(c.error_at(start, "expected a declaration")),
        };
        let name = c.name("the name of a type")?;
        let path = if outer.is_empty() { name.to_owned() } else { format!("{outer}.{name}") };
        let mut parameters = Vec::new();
        while c.eat(if parameters.is_empty() { "<" } else { "," }) {
            _ = c.eat("each") || c.eat("let");
            parameters.push(c.name("a generic parameter")?);
            c.text_until(|c| c.peek() == b',')?;
            if c.eat(">") {
                break;
            }
        }
        if path.len() > PATH_LIMIT {
            return Err(c.error_at(start, format_args!("this name goes past the limit of {PATH_LIMIT} bytes")));
        }
        let (position, is_move_only, members, meaning) =
            (self.nominals.len(), has("_moveOnly"), Vec::new(), OnceLock::new());
        self.nominals.push(Nominal {
            path: path.clone(),
            kind,
            start,
            parameters,
            header: *c,
            is_move_only,
            has_open_member: false,
            members,
            meaning,
        });
        if kind.is_none() {
            return c.line().map(drop);
        }
        self.members(c, &path, position)?;
        self.nominals[position].members.iter_mut().for_each(|member| member.is_indirect |= has("indirect"));
        Ok(())
    }

    fn extension(&mut self, c: &mut Cursor<'s>) -> Parsed<()> {
        let mut path = String::new();
        while !c.word().is_empty() && (path.is_empty() || path.ends_with('.')) {
            path += c.token();
            c.touches(b'<').then(|| c.enclosed("<>")).transpose()?;
            path.extend(c.eat(".").then_some('.'));
        }
        if { *c }.balanced(&[], |c| c.is_at("where") || c.peek() == b'{')?.contains("Copyable") {
            self.maybe_copyable.insert(path.clone());
        }
        // An extension adds no stored property and no case.
        self.members(c, &path, usize::MAX)
    }

    fn members(&mut self, c: &mut Cursor<'s>, path: &str, owner: usize) -> Parsed<()> {
        c.balanced(&[], |c| c.peek() == b'{')?;
        c.skip_lines();
        c.expect("{")?;
        c.skip_lines();
        while !c.eat("}") {
            c.nested(|c| self.declaration(c, path, Some(owner)))?;
            c.end_line()?;
        }
        Ok(())
    }

    /// Finds which names are clear, and gives each type the generic parameters of those around it.
    fn index(&mut self) -> Parsed<()> {
        let mut order: Vec<usize> = (0..self.nominals.len()).collect();
        order.sort_by_key(|&at| self.nominals[at].path.len());
        // The library's own module declares its types, and does not hide them.
        let declared = self.nominals.iter().filter_map(|it| library::position(&it.path)).collect::<FxHashSet<_>>();
        let may_hide = self.has_library && declared.len() <= LIBRARY.len() / 2;
        for at in order {
            let Nominal { path, parameters, header, start, .. } = &self.nominals[at];
            let outer = path.rsplit_once('.').and_then(|(outer, _)| self.by_path.get(outer));
            let all = [outer.map_or(&[][..], |&outer| &self.nominals[outer].parameters), parameters].concat();
            header.made(*start, limit_parameters(all.len()))?;
            // A type of the library is printed just as one of the module that hides it.
            let hidden = library::position(path).filter(|_| may_hide).map(|at| &LIBRARY[at]);
            if self.by_path.insert(path.clone(), at).is_some()
                || hidden.is_some_and(|it| it.parameter_count() == all.len())
            {
                self.doubtful.insert(path.clone());
            }
            self.nominals[at].parameters = all;
        }
        let doubtful = &self.doubtful;
        self.by_path
            .retain(|path, _| !doubtful.contains(path) && !doubtful.contains(path.split('.').next().unwrap_or("")));
        Ok(())
    }

    pub(super) fn nominal(&self, path: &str) -> Option<&Nominal<'s>> {
        self.by_path.get(path).map(|&at| &self.nominals[at])
    }
}

/// The mangled names of the functions that `text` defines or declares.
fn symbols(text: &str) -> impl Iterator<Item = &str> {
    let headers =
        text.lines().map(str::trim_start).filter(|line| line.starts_with("sil") && line[3..].starts_with([' ', '\t']));
    headers.filter_map(|line| line.split_once("@$")?.1.split(|it: char| it.is_ascii() && !is_in_word(it as u8)).next())
}
