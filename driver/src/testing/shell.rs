//! The small shell that runs a `RUN:` line: quotes, pipes, redirections, `&&`, `||` and `;`.
//!
//! The commands of a pipeline run one after another, each with all the output of the one before. A pipeline fails if
//! any of its commands does, as under lit.

use std::fs;
use std::io::Write;

use super::Suite;
use super::commands::{self, Output};
use super::script::Paths;

const NULL_DEVICE: &str = "/dev/null";

#[derive(Clone, Debug, PartialEq, Eq)]
enum Token {
    Word(String),
    Operator(&'static str),
}

/// An operator comes before those that it starts with.
const OPERATORS: [&str; 13] = ["2>&1", "1>&2", ">&2", "2>>", "2>", "&>", ">>", ">", "<", "&&", "||", "|", ";"];

/// Reads the word that starts `text`, and returns it with the rest of the text.
fn word(text: &str) -> Result<(String, &str), String> {
    let mut word = String::new();
    let mut quote = None;
    let mut characters = text.char_indices().peekable();
    while let Some((at, c)) = characters.next() {
        match (quote, c) {
            (Some(open), _) if c == open => quote = None,
            (Some('"'), '\\') => {
                word.push(characters.next_if(|&(_, next)| "\"\\$".contains(next)).map_or(c, |(_, next)| next))
            }
            (Some(_), _) => word.push(c),
            (None, '\'' | '"') => quote = Some(c),
            (None, '\\') => word.extend(characters.next().map(|(_, escaped)| escaped)),
            (None, _) if c.is_whitespace() || "|&;<>".contains(c) => return Ok((word, &text[at..])),
            (None, _) => word.push(c),
        }
    }
    quote.map_or(Ok((word, "")), |open| Err(format!("a {open} is not closed")))
}

fn tokens(line: &str, paths: &Paths<'_>) -> Result<Vec<Token>, String> {
    let mut tokens = Vec::new();
    let mut rest = line.trim_start();
    while !rest.is_empty() {
        if let Some(operator) = OPERATORS.into_iter().find(|operator| rest.starts_with(operator)) {
            tokens.push(Token::Operator(operator));
            rest = &rest[operator.len()..];
        } else if rest.starts_with('&') {
            return Err("a command cannot run in the background".into());
        } else {
            let (word, after) = word(rest)?;
            tokens.push(Token::Word(paths.substitute(&word)));
            rest = after;
        }
        rest = rest.trim_start();
    }
    Ok(tokens)
}

/// The words of a `line` that has no operators.
pub(super) fn words(line: &str, paths: &Paths<'_>) -> Result<Vec<String>, String> {
    let word = |token| match token {
        Token::Word(word) => Ok(word),
        Token::Operator(operator) => {
            Err(format!("a line with `{operator}` must start with a program, such as `mlir-opt %s`"))
        }
    };
    tokens(line, paths)?.into_iter().map(word).collect()
}

/// Where a stream of a command goes.
#[derive(Clone)]
enum Sink {
    Output,
    Errors,
    /// A file, to which it is appended.
    File(String),
}

impl Sink {
    fn file(path: &str, appends: bool) -> Result<Self, String> {
        if !appends && path != NULL_DEVICE {
            fs::write(path, "").map_err(|why| format!("cannot write {path:?}: {why}"))?;
        }
        Ok(Self::File(path.to_owned()))
    }

    fn write(&self, bytes: &[u8], streams: &mut Output) -> Result<(), String> {
        match self {
            Self::Output => streams.output.extend(bytes),
            Self::Errors => streams.errors.extend(bytes),
            Self::File(path) if path == NULL_DEVICE => {}
            Self::File(path) => {
                let file = fs::File::options().append(true).create(true).open(path);
                file.and_then(|mut file| file.write_all(bytes))
                    .map_err(|why| format!("cannot write {path:?}: {why}"))?;
            }
        }
        Ok(())
    }
}

/// Runs one command with its redirections.
fn run_command(suite: &Suite, tokens: &[Token], mut input: Vec<u8>) -> Result<Output, String> {
    let mut words = Vec::new();
    let (mut output, mut errors) = (Sink::Output, Sink::Errors);
    let mut tokens = tokens.iter();
    while let Some(token) = tokens.next() {
        match *token {
            Token::Word(ref word) => words.push(word.clone()),
            Token::Operator("2>&1") => errors = output.clone(),
            Token::Operator("1>&2" | ">&2") => output = errors.clone(),
            Token::Operator(operator) => {
                let Some(Token::Word(path)) = tokens.next() else { return Err(format!("`{operator}` needs a file")) };
                match operator {
                    "<" => input = fs::read(path).map_err(|why| format!("cannot read {path:?}: {why}"))?,
                    "2>" | "2>>" => errors = Sink::file(path, operator == "2>>")?,
                    _ => output = Sink::file(path, operator == ">>")?,
                }
                if operator == "&>" {
                    errors = output.clone();
                }
            }
        }
    }
    let ran = commands::run(suite, &words, &input)?;
    let mut streams = Output { code: ran.code, ..Output::default() };
    // The tool reports before it prints, so this is the usual order where both go to one place.
    errors.write(&ran.errors, &mut streams)?;
    output.write(&ran.output, &mut streams)?;
    Ok(streams)
}

/// Runs a pipeline, and appends what it prints to `all`.
fn run_pipeline(suite: &Suite, tokens: &[Token], all: &mut Output) -> Result<(), String> {
    let mut piped = Vec::new();
    all.code = 0;
    for command in tokens.split(|token| *token == Token::Operator("|")) {
        let ran = run_command(suite, command, piped)?;
        piped = ran.output;
        all.errors.extend(ran.errors);
        if ran.code != 0 {
            all.code = ran.code;
        }
    }
    all.output.extend(piped);
    Ok(())
}

/// Runs `line`. The error is for a line that cannot be run at all, which `not` does not turn into success.
pub(super) fn run(suite: &Suite, line: &str, paths: &Paths<'_>) -> Result<Output, String> {
    let tokens = tokens(line, paths)?;
    let is_separator = |token: &Token| matches!(token, Token::Operator("&&" | "||" | ";"));
    let mut all = Output::default();
    let mut is_wanted = true;
    for part in tokens.split_inclusive(is_separator) {
        let separator = part.last().filter(|last| is_separator(last));
        if is_wanted {
            run_pipeline(suite, &part[..part.len() - usize::from(separator.is_some())], &mut all)?;
        }
        is_wanted = match separator {
            Some(Token::Operator("&&")) => all.code == 0,
            Some(Token::Operator("||")) => all.code != 0,
            _ => true,
        };
    }
    Ok(all)
}
