//! Splits files into tokens, follows `include`, and runs the preprocessor.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::Result;
use crate::store::{FileId, InclusionId, Operator, Position, SourceFile, Symbol};
use crate::{Evaluator, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Token {
    End,
    /// One of `-+[]{}()<>:;,.=?#`.
    Punctuation(u8),
    Ellipsis,
    Keyword(Keyword),
    Identifier(Symbol),
    /// `$name`.
    DagName(Symbol),
    Operator(Operator),
    Int(i64),
    /// `0b0101`, whose digits give its width.
    Binary {
        value: i64,
        width: u32,
    },
    String(Symbol),
    Code(Symbol),
}

macro_rules! keywords {
    ($($variant:ident $text:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Keyword {
            $($variant,)*
        }

        impl Keyword {
            fn named(text: &str) -> Option<Keyword> {
                match text {
                    $($text => Some(Keyword::$variant),)*
                    _ => None,
                }
            }

            pub(crate) fn text(self) -> &'static str {
                match self {
                    $(Keyword::$variant => $text,)*
                }
            }
        }
    };
}

keywords! {
    Assert "assert", Bit "bit", Bits "bits", Class "class", Code "code", Dag "dag", Def "def", Defm "defm",
    Defset "defset", Deftype "deftype", Defvar "defvar", Dump "dump", Else "else", False "false", Field "field",
    Foreach "foreach", If "if", In "in", Include "include", Int "int", Let "let", List "list", Multiclass "multiclass",
    String "string", Then "then", True "true",
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Directive {
    Define,
    Ifdef,
    Ifndef,
    Else,
    Endif,
}

/// An `#ifdef` or `#ifndef` whose `#endif` is still to come.
struct Conditional {
    offset: usize,
    is_past_else: bool,
}

/// A file that is being read.
struct Cursor {
    id: FileId,
    inclusion: InclusionId,
    file: Arc<SourceFile>,
    offset: usize,
    /// Whether the line has had nothing but blanks and comments, so that a directive may follow.
    is_at_line_start: bool,
    conditionals: Vec<Conditional>,
}

pub(crate) struct Lexer {
    cursor: Cursor,
    includers: Vec<Cursor>,
}

impl Lexer {
    pub(crate) fn new(evaluator: &mut Evaluator, root: FileId) -> Lexer {
        Lexer { cursor: Cursor::new(evaluator, root, None), includers: Vec::new() }
    }

    pub(crate) fn next(&mut self, evaluator: &mut Evaluator) -> Result<(Token, Position)> {
        loop {
            let (token, position) = self.cursor.next(evaluator)?;
            match token {
                Token::Keyword(Keyword::Include) => self.include(evaluator)?,
                Token::End => match self.includers.pop() {
                    Some(includer) => self.cursor = includer,
                    None => return Ok((token, position)),
                },
                _ => return Ok((token, position)),
            }
        }
    }

    fn include(&mut self, evaluator: &mut Evaluator) -> Result<()> {
        let (token, position) = self.cursor.next(evaluator)?;
        evaluator.position = position;
        let Token::String(name) = token else {
            return evaluator.fail("expected a file name in quotes after `include`");
        };
        let name = evaluator.records.symbols.text(name).to_owned();
        let shown = name.escape_debug();
        let Some(path) = self.find(evaluator, Path::new(&name)) else {
            return evaluator.fail(format!("cannot find the included file `{shown}` in any include directory"));
        };
        let file = match evaluator.records.sources.load(&path) {
            Ok(file) => file,
            Err(error) => return evaluator.fail(format!("cannot read the included file `{shown}`: {error}")),
        };
        // A guarded file may include itself through others, and is then skipped. A third visit shows that no guard works.
        let visits = self.includers.iter().chain([&self.cursor]).filter(|cursor| cursor.id == file).count();
        if self.includers.len() >= limits::INCLUDE_DEPTH {
            let cause = if visits > 1 { format!(": `{shown}` includes itself with no guard") } else { String::new() };
            return evaluator.fail(format!("includes nest deeper than the limit of {}{cause}", limits::INCLUDE_DEPTH));
        }
        // Finding a file costs system calls.
        evaluator.spend(1000)?;
        let cursor = Cursor::new(evaluator, file, Some(position));
        self.includers.push(std::mem::replace(&mut self.cursor, cursor));
        Ok(())
    }

    /// Looks in the current directory and the include directories, as LLVM does, and then beside the including file.
    fn find(&self, evaluator: &Evaluator, name: &Path) -> Option<PathBuf> {
        let include_dirs = evaluator.include_dirs.iter().map(PathBuf::as_path);
        let dirs = [Path::new("")].into_iter().chain(include_dirs).chain(self.cursor.file.path.parent());
        dirs.map(|dir| dir.join(name)).find(|path| path.is_file())
    }
}

fn is_word_start(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

fn is_word_part(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

impl Cursor {
    fn new(evaluator: &mut Evaluator, id: FileId, from: Option<Position>) -> Cursor {
        let sources = &mut evaluator.records.sources;
        let inclusion = sources.include(id, from);
        let file = sources.file(id).clone();
        Cursor { id, inclusion, file, offset: 0, is_at_line_start: true, conditionals: Vec::new() }
    }

    fn position(&self, offset: usize) -> Position {
        Position { inclusion: self.inclusion, offset: offset as u32 }
    }

    fn fail<T>(&self, evaluator: &Evaluator, offset: usize, message: impl Into<String>) -> Result<T> {
        Err(evaluator.error_at(self.position(offset), message))
    }

    fn rest(&self) -> &[u8] {
        &self.file.bytes[self.offset..]
    }

    /// The byte `ahead` places from here, or 0 after the end.
    fn peek(&self, ahead: usize) -> u8 {
        self.file.bytes.get(self.offset + ahead).copied().unwrap_or(0)
    }

    /// Passes over the ASCII characters that `accept` takes.
    fn take_while(&mut self, accept: impl Fn(u8) -> bool) -> &str {
        let start = self.offset;
        self.offset += self.rest().iter().take_while(|&&byte| accept(byte)).count();
        str::from_utf8(&self.file.bytes[start..self.offset]).unwrap_or_default()
    }

    fn next(&mut self, evaluator: &mut Evaluator) -> Result<(Token, Position)> {
        let mut previous_end = self.offset;
        loop {
            self.skip_blanks(evaluator)?;
            evaluator.position = self.position(self.offset);
            evaluator.spend(1 + (self.offset - previous_end) / 16)?;
            let start = self.offset;
            let Some(directive) = self.directive() else { break };
            self.run_directive(evaluator, directive, start)?;
            previous_end = self.offset;
        }
        self.is_at_line_start = false;
        let start = self.offset;
        let token = self.token(evaluator)?;
        evaluator.spend((self.offset - start) / 16)?;
        Ok((token, self.position(start)))
    }

    fn skip_blanks(&mut self, evaluator: &Evaluator) -> Result<()> {
        loop {
            match self.peek(0) {
                b' ' | b'\t' => self.offset += 1,
                b'\n' => {
                    self.offset += 1;
                    self.is_at_line_start = true;
                }
                b'/' if self.peek(1) == b'/' => self.skip_to_line_end(),
                b'/' if self.peek(1) == b'*' => self.skip_block_comment(evaluator)?,
                _ => return Ok(()),
            }
        }
    }

    fn skip_to_line_end(&mut self) {
        self.offset += memchr::memchr(b'\n', self.rest()).unwrap_or(self.rest().len());
    }

    fn skip_block_comment(&mut self, evaluator: &Evaluator) -> Result<()> {
        let start = self.offset;
        let mut depth = 0_usize;
        loop {
            match self.rest() {
                [] => return self.fail(evaluator, start, "this comment has no end"),
                [b'/', b'*', ..] => depth += 1,
                [b'*', b'/', ..] => depth -= 1,
                _ => {
                    self.offset += 1;
                    continue;
                }
            }
            self.offset += 2;
            if depth == 0 {
                return Ok(());
            }
        }
    }

    fn token(&mut self, evaluator: &mut Evaluator) -> Result<Token> {
        let start = self.offset;
        match *self.rest() {
            [] => match self.conditionals.last() {
                Some(open) => self.fail(evaluator, open.offset, "this conditional has no `#endif`"),
                None => Ok(Token::End),
            },
            [byte, ..] if is_word_start(byte) => Ok(self.word(evaluator)),
            [b'0'..=b'9', ..] | [b'-' | b'+', b'0'..=b'9', ..] => self.number(evaluator),
            [b'"', ..] => self.string(evaluator),
            [b'[', b'{', ..] => self.code(evaluator),
            [b'$', next, ..] if is_word_start(next) => {
                self.offset += 1;
                Ok(Token::DagName(evaluator.records.symbols.intern(self.take_while(is_word_part))))
            }
            [b'!', ..] => {
                self.offset += 1;
                let name = self.take_while(|byte| byte.is_ascii_alphabetic());
                match Operator::named(name) {
                    Some(operator) => Ok(Token::Operator(operator)),
                    None => evaluator.fail(format!("there is no operator `!{name}`")),
                }
            }
            [b'.', b'.', b'.', ..] => {
                self.offset += 3;
                Ok(Token::Ellipsis)
            }
            [byte, ..] if b"-+[]{}()<>:;,.=?#".contains(&byte) => {
                self.offset += 1;
                Ok(Token::Punctuation(byte))
            }
            _ => {
                let text = String::from_utf8_lossy(&self.rest()[..self.rest().len().min(4)]);
                let character = text.chars().next().unwrap_or_default();
                self.fail(evaluator, start, format!("unexpected character `{}`", character.escape_default()))
            }
        }
    }

    fn word(&mut self, evaluator: &mut Evaluator) -> Token {
        let word = self.take_while(is_word_part);
        match Keyword::named(word) {
            Some(keyword) => Token::Keyword(keyword),
            None => Token::Identifier(evaluator.records.symbols.intern(word)),
        }
    }

    /// Reads a number, or an identifier that starts with digits, such as `8bit`.
    fn number(&mut self, evaluator: &mut Evaluator) -> Result<Token> {
        let start = self.offset;
        let digit_count = self.rest().iter().take_while(|byte| byte.is_ascii_digit()).count();
        let token = match *self.rest() {
            [b'0', b'x', digit, ..] if digit.is_ascii_hexdigit() => {
                self.offset += 2;
                let digits = self.take_while(|byte| byte.is_ascii_hexdigit());
                u64::from_str_radix(digits, 16).map(|value| Token::Int(value as i64))
            }
            [b'0', b'b', b'0' | b'1', ..] => {
                self.offset += 2;
                let digits = self.take_while(|byte| matches!(byte, b'0' | b'1'));
                let width = digits.len() as u32;
                u64::from_str_radix(digits, 2).map(|value| Token::Binary { value: value as i64, width })
            }
            _ if digit_count > 0 && is_word_start(self.peek(digit_count)) => return Ok(self.word(evaluator)),
            _ => {
                self.offset += 1;
                self.take_while(|byte| byte.is_ascii_digit());
                let text = str::from_utf8(&self.file.bytes[start..self.offset]).unwrap_or_default();
                text.parse::<i64>().or_else(|_| text.parse::<u64>().map(|value| value as i64)).map(Token::Int)
            }
        };
        token.or_else(|_| self.fail(evaluator, start, "this number does not fit in 64 bits"))
    }

    fn string(&mut self, evaluator: &mut Evaluator) -> Result<Token> {
        let start = self.offset;
        self.offset += 1;
        let mut bytes = Vec::new();
        loop {
            let plain = memchr::memchr3(b'"', b'\\', b'\n', self.rest()).unwrap_or(self.rest().len());
            bytes.extend_from_slice(&self.rest()[..plain]);
            self.offset += plain;
            match (self.peek(0), self.peek(1)) {
                (b'"', _) => break,
                (b'\\', escaped @ (b'\\' | b'\'' | b'"')) => bytes.push(escaped),
                (b'\\', b't') => bytes.push(b'\t'),
                (b'\\', b'n') => bytes.push(b'\n'),
                (b'\\', _) => {
                    return self.fail(
                        evaluator,
                        self.offset,
                        r#"the only escapes in a string are \\, \', \", \t and \n"#,
                    );
                }
                _ => return self.fail(evaluator, start, "this string does not end on its line"),
            }
            self.offset += 2;
        }
        self.offset += 1;
        self.intern(evaluator, start, &bytes).map(Token::String)
    }

    fn code(&mut self, evaluator: &mut Evaluator) -> Result<Token> {
        let start = self.offset;
        let body = &self.rest()[2..];
        let Some(length) = memchr::memchr_iter(b'}', body).find(|&brace| body.get(brace + 1) == Some(&b']')) else {
            return self.fail(evaluator, start, "this code block has no `}]`");
        };
        let text = self.intern(evaluator, start, &body[..length])?;
        self.offset += length + 4;
        Ok(Token::Code(text))
    }

    fn intern(&self, evaluator: &mut Evaluator, start: usize, bytes: &[u8]) -> Result<Symbol> {
        match str::from_utf8(bytes) {
            Ok(text) => Ok(evaluator.records.symbols.intern(text)),
            Err(_) => self.fail(evaluator, start, "this string is not valid UTF-8"),
        }
    }
}

/// The preprocessor.
impl Cursor {
    /// Passes over the name of a directive, if one starts here. Any other `#` pastes.
    fn directive(&mut self) -> Option<Directive> {
        if !self.is_at_line_start || self.peek(0) != b'#' {
            return None;
        }
        let start = self.offset;
        self.offset += 1;
        let directive = match self.take_while(is_word_part) {
            "define" => Directive::Define,
            "ifdef" => Directive::Ifdef,
            "ifndef" => Directive::Ifndef,
            "else" => Directive::Else,
            "endif" => Directive::Endif,
            _ => {
                self.offset = start;
                return None;
            }
        };
        self.is_at_line_start = false;
        Some(directive)
    }

    fn run_directive(&mut self, evaluator: &mut Evaluator, directive: Directive, start: usize) -> Result<()> {
        match directive {
            Directive::Define => {
                let name = self.macro_name(evaluator)?;
                evaluator.macros.insert(name);
            }
            Directive::Ifdef | Directive::Ifndef => {
                let name = self.macro_name(evaluator)?;
                self.conditionals.push(Conditional { offset: start, is_past_else: false });
                if evaluator.macros.contains(&name) != (directive == Directive::Ifdef) {
                    self.skip_branch(evaluator)?;
                }
            }
            Directive::Else => {
                self.enter_else(evaluator, start)?;
                self.skip_branch(evaluator)?;
            }
            Directive::Endif => {
                if self.conditionals.pop().is_none() {
                    return self.fail(evaluator, start, "this `#endif` has no `#ifdef` or `#ifndef`");
                }
                self.end_directive(evaluator)?;
            }
        }
        Ok(())
    }

    fn enter_else(&mut self, evaluator: &Evaluator, start: usize) -> Result<()> {
        match self.conditionals.last_mut() {
            Some(open) if !open.is_past_else => open.is_past_else = true,
            Some(_) => return self.fail(evaluator, start, "this conditional already has an `#else`"),
            None => return self.fail(evaluator, start, "this `#else` has no `#ifdef` or `#ifndef`"),
        }
        self.end_directive(evaluator)
    }

    fn macro_name(&mut self, evaluator: &mut Evaluator) -> Result<Symbol> {
        self.take_while(|byte| matches!(byte, b' ' | b'\t'));
        if !is_word_start(self.peek(0)) {
            return self.fail(evaluator, self.offset, "expected the name of a macro");
        }
        let name = evaluator.records.symbols.intern(self.take_while(is_word_part));
        self.end_directive(evaluator)?;
        Ok(name)
    }

    fn end_directive(&mut self, evaluator: &Evaluator) -> Result<()> {
        self.skip_blanks(evaluator)?;
        if self.is_at_line_start || self.rest().is_empty() {
            return Ok(());
        }
        self.fail(evaluator, self.offset, "only a comment may follow a directive on its line")
    }

    /// Passes over a branch that is not taken, and over the `#else` or `#endif` that ends it.
    fn skip_branch(&mut self, evaluator: &mut Evaluator) -> Result<()> {
        // Common files are included hundreds of times, and all but the first of those end here.
        let key = (self.id, self.offset);
        match evaluator.branch_ends.get(&key) {
            Some(&end) => self.offset = end,
            None => {
                self.find_branch_end(evaluator)?;
                evaluator.branch_ends.insert(key, self.offset);
            }
        }
        self.is_at_line_start = true;
        let start = self.offset;
        match self.directive() {
            Some(Directive::Else) => self.enter_else(evaluator, start),
            Some(directive) => self.run_directive(evaluator, directive, start),
            // The end of the file, where the open conditional is reported.
            None => Ok(()),
        }
    }

    fn find_branch_end(&mut self, evaluator: &Evaluator) -> Result<()> {
        let mut depth = 0_usize;
        loop {
            self.skip_blanks(evaluator)?;
            let start = self.offset;
            match self.directive() {
                Some(Directive::Ifdef | Directive::Ifndef) => depth += 1,
                Some(Directive::Else | Directive::Endif) if depth == 0 => {
                    self.offset = start;
                    return Ok(());
                }
                Some(Directive::Endif) => depth -= 1,
                _ if self.rest().is_empty() => return Ok(()),
                _ => {}
            }
            self.skip_to_line_end();
        }
    }
}
