//! A quick scan of one `.td` file, for the files that it includes and the heads of its declarations.

use rustc_hash::FxHashMap;

/// A word that a scan has met.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Word(u32);

/// Numbers the words of all files, so that a declaration keeps no text.
#[derive(Default)]
pub(super) struct Words(FxHashMap<Box<[u8]>, Word>);

impl Words {
    pub(super) fn intern(&mut self, text: &[u8]) -> Word {
        if let Some(&known) = self.0.get(text) {
            return known;
        }
        let word = Word(self.0.len() as u32);
        self.0.insert(text.into(), word);
        word
    }

    /// This searches all words.
    pub(super) fn text(&self, word: Word) -> String {
        let found = self.0.iter().find(|(_, known)| **known == word);
        found.map(|(text, _)| String::from_utf8_lossy(text).into_owned()).unwrap_or_default()
    }
}

/// A word in the head of a `class`, `multiclass`, `def` or `defm`.
#[derive(Clone, Copy)]
pub(super) struct Reference {
    /// The name of what is declared. An anonymous def has none.
    pub(super) from: Option<Word>,
    pub(super) to: Word,
    /// Whether `to` is a superclass. If not, it is passed to one, or is the default of a template argument.
    pub(super) is_parent: bool,
}

/// What a scan finds in a file.
#[derive(Default)]
pub(super) struct Outline {
    pub(super) includes: Vec<String>,
    /// Those of classes and multiclasses.
    pub(super) class_references: Vec<Reference>,
    pub(super) def_references: Vec<Reference>,
    /// For each def whose body gives the field `name` a plain string, that string.
    pub(super) name_fields: FxHashMap<Word, String>,
    pub(super) has_declarations: bool,
}

/// The multiclass whose body is being scanned.
struct OpenMulticlass {
    name: Option<Word>,
    /// The number of braces around it.
    depth: usize,
}

impl Outline {
    pub(super) fn of(text: &[u8], words: &mut Words) -> Self {
        let mut outline = Self::default();
        let mut multiclass: Option<OpenMulticlass> = None;
        let mut last_def = None;
        let mut depth = 0usize;
        let mut tokens = Tokens(text);
        while let Some(token) = tokens.next() {
            match token {
                b"include" => outline.includes.extend(tokens.next().map(unquoted)),
                b"class" | b"multiclass" | b"def" | b"defm" => {
                    outline.has_declarations = true;
                    // What a multiclass defines is defined where a `defm` uses it.
                    let is_class = token.ends_with(b"class") || multiclass.is_some();
                    let references = if is_class { &mut outline.class_references } else { &mut outline.def_references };
                    let mut name = multiclass.as_ref().and_then(|open| open.name);
                    let has_body = scan_head(&mut tokens, words, &mut name, references);
                    if token == b"multiclass" && has_body {
                        multiclass = Some(OpenMulticlass { name, depth });
                    }
                    depth += usize::from(has_body);
                    last_def = name.filter(|_| has_body && !is_class);
                }
                b"name" => {
                    let mut ahead = Tokens(tokens.0);
                    if let Some(def) = last_def
                        && let (Some(b"="), Some(value @ [b'"', ..]), Some(b";")) =
                            (ahead.next(), ahead.next(), ahead.next())
                    {
                        outline.name_fields.insert(def, unquoted(value));
                    }
                }
                b"{" => depth += 1,
                b"}" => {
                    depth = depth.saturating_sub(1);
                    multiclass.take_if(|open| open.depth == depth);
                    last_def = None;
                }
                _ => {}
            }
        }
        outline
    }
}

/// Scans from the name of a declaration to its `{` or `;`, and returns whether it was a `{`. It sets `name` unless that is
/// set already.
fn scan_head(
    tokens: &mut Tokens<'_>,
    words: &mut Words,
    name: &mut Option<Word>,
    references: &mut Vec<Reference>,
) -> bool {
    let mut has_colon = false;
    let mut depth = 0usize;
    for token in tokens {
        match token {
            b"{" | b";" if depth == 0 => return token == b"{",
            b":" if depth == 0 => has_colon = true,
            b"<" | b"[" | b"(" => depth += 1,
            b">" | b"]" | b")" => depth = depth.saturating_sub(1),
            _ if !is_in_word(token[0]) || depth > 1 => {}
            _ if depth == 1 || has_colon => {
                references.push(Reference { from: *name, to: words.intern(token), is_parent: depth == 0 })
            }
            _ => _ = name.get_or_insert_with(|| words.intern(token)),
        }
    }
    false
}

fn unquoted(token: &[u8]) -> String {
    String::from_utf8_lossy(token).trim_matches('"').to_owned()
}

/// The tokens of TableGen, as far as the scan needs them: words, strings with their quotes, and single characters.
/// Comments and blocks of code are skipped.
struct Tokens<'t>(&'t [u8]);

impl<'t> Iterator for Tokens<'t> {
    type Item = &'t [u8];

    #[inline(always)]
    fn next(&mut self) -> Option<&'t [u8]> {
        loop {
            let text = self.0.trim_ascii_start();
            let (length, is_token) = match text {
                [] => return None,
                [first, ..] if is_in_word(*first) => {
                    (text.iter().position(|&byte| !is_in_word(byte)).unwrap_or(text.len()), true)
                }
                [b'/', b'/', ..] => (memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len()), false),
                [b'/', b'*', ..] => (comment_length(text), false),
                [b'[', b'{', ..] => (code_length(text), false),
                [b'"', ..] => (string_length(text), true),
                _ => (1, true),
            };
            self.0 = &text[length..];
            if is_token {
                return Some(&text[..length]);
            }
        }
    }
}

/// The length of the `/* .. */` that starts `text`. Such comments nest.
fn comment_length(text: &[u8]) -> usize {
    let mut depth = 1usize;
    let mut end = 2;
    while depth > 0 && end < text.len() {
        match text[end..] {
            [b'/', b'*', ..] => depth += 1,
            [b'*', b'/', ..] => depth -= 1,
            _ => {
                end += 1;
                continue;
            }
        }
        end += 2;
    }
    end
}

/// The length of the `[{ .. }]` that starts `text`.
fn code_length(text: &[u8]) -> usize {
    let close = memchr::memchr_iter(b']', text).find(|&bracket| text[bracket - 1] == b'}');
    close.map_or(text.len(), |bracket| bracket + 1)
}

fn string_length(text: &[u8]) -> usize {
    let mut end = 1;
    while let Some(distance) = text.get(end..).and_then(|rest| memchr::memchr3(b'"', b'\\', b'\n', rest)) {
        end += distance + 1;
        if text[end - 1] != b'\\' {
            return end;
        }
        end += 1;
    }
    text.len()
}

#[inline]
fn is_in_word(byte: u8) -> bool {
    // This is asked of nearly every byte, and a table is faster than comparisons.
    static TABLE: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0u8;
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}
