//! Parsing the text of a pipeline, such as `builtin.module(func.func(cse, canonicalize{max-iterations=2}), inline)`.
//!
//! There is no lexer. A list is split at the commas that stand outside all brackets, and each piece is either a pass
//! with its options in braces, or an op's name with another list in parentheses. Each level of nesting scans its text
//! again, which the limit on nesting keeps cheap.

use isogloss_ir::traits::{IsolatedFromAbove, SymbolTable};
use isogloss_ir::{Context, OpName};

use super::pipeline::ANY;
use crate::{OptionValue, PassRegistry, Pipeline, PipelineError, Target};

/// How deep brackets may nest in text.
const NESTING_LIMIT: usize = 100;

fn syntax_error<T>(why: impl Into<String>) -> Result<T, PipelineError> {
    Err(PipelineError::Syntax(why.into()))
}

/// The pieces of `text`, trimmed and not empty, between the separators that stand outside all brackets and quotes.
pub(super) fn split_outside_brackets(
    text: &str,
    is_separator: impl Fn(char) -> bool,
) -> Result<Vec<&str>, PipelineError> {
    let mut pieces = Vec::new();
    let mut start = 0;
    // What closes each bracket or quote that is open, the innermost last.
    let mut closers = Vec::new();
    for (at, c) in text.char_indices() {
        match c {
            _ if closers.last() == Some(&c) => {
                closers.pop();
            }
            // Inside quotes, only the closing quote means anything.
            _ if matches!(closers.last(), Some('"' | '\'')) => {}
            '(' | '{' if closers.len() == NESTING_LIMIT => {
                return syntax_error(format!("it nests past the limit of {NESTING_LIMIT}"));
            }
            '(' => closers.push(')'),
            '{' => closers.push('}'),
            '"' | '\'' => closers.push(c),
            ')' | '}' => return syntax_error(format!("{c:?} closes nothing")),
            _ if closers.is_empty() && is_separator(c) => {
                pieces.push(&text[start..at]);
                start = at + c.len_utf8();
            }
            _ => {}
        }
    }
    if let Some(closer) = closers.last() {
        return syntax_error(format!("a closing {closer:?} is missing"));
    }
    pieces.push(&text[start..]);
    Ok(pieces.into_iter().map(str::trim).filter(|piece| !piece.is_empty()).collect())
}

/// `value` without the pair of quotes or braces that encloses all of it, if there is one.
pub(super) fn unwrap_value(value: &str) -> &str {
    // In `"a","b"` and `{a},{b}`, the first and the last character are not a pair.
    for quote in ['"', '\''] {
        if let Some(inner) = between(value, quote, quote)
            && !inner.contains(quote)
        {
            return inner;
        }
    }
    match between(value, '{', '}') {
        Some(inner) if is_balanced(inner) => inner,
        _ => value,
    }
}

/// The rest of `text`, if it starts with `open` and ends with `close`.
fn between(text: &str, open: char, close: char) -> Option<&str> {
    text.strip_prefix(open)?.strip_suffix(close)
}

fn is_balanced(text: &str) -> bool {
    split_outside_brackets(text, |_| false).is_ok()
}

/// One entry of a list of passes.
enum Element<'t> {
    Pass { name: &'t str, options: &'t str },
    Nested { anchor: &'t str, elements: &'t str },
}

fn element(text: &str) -> Result<Element<'_>, PipelineError> {
    let (name, rest) = text.split_at(text.find(['(', '{']).unwrap_or(text.len()));
    let name = name.trim_end();
    if name.is_empty() || name.contains(char::is_whitespace) {
        return syntax_error(format!("expected the name of one pass or op in {text:?}"));
    }
    match (between(rest, '(', ')'), between(rest, '{', '}')) {
        (Some(elements), _) => Ok(Element::Nested { anchor: name, elements }),
        (_, Some(options)) => Ok(Element::Pass { name, options }),
        _ if rest.is_empty() => Ok(Element::Pass { name, options: "" }),
        _ => syntax_error(format!("expected a comma in {text:?}")),
    }
}

impl PassRegistry {
    /// The pipeline that `text` spells in mlir-opt's syntax, such as `builtin.module(func.func(cse), inline)`.
    pub fn parse_pipeline(&self, context: &Context, text: &str) -> Result<Pipeline, PipelineError> {
        if let [whole] = split_outside_brackets(text, |c| c == ',')?[..]
            && let Element::Nested { anchor, elements } = element(whole)?
        {
            return self.parse_passes(context, anchor, elements, true);
        }
        syntax_error("expected the name of an op around the passes, as in builtin.module(cse)")
    }

    /// The pipeline on `anchor` with the passes that `text` lists.
    fn parse_passes(
        &self,
        context: &Context,
        anchor: &str,
        text: &str,
        is_outermost: bool,
    ) -> Result<Pipeline, PipelineError> {
        let known = context.op_name(anchor);
        // The outermost anchor is the root, which need not be isolated because nothing is around it.
        if anchor != ANY && !known.is_some_and(|op| is_outermost || op.has_trait::<IsolatedFromAbove>()) {
            return Err(PipelineError::InvalidAnchor(anchor.into()));
        }
        let mut pipeline = Pipeline::on(anchor);
        for piece in split_outside_brackets(text, |c| c == ',')? {
            pipeline = match element(piece)? {
                Element::Nested { anchor, elements } => {
                    pipeline.nest(self.parse_passes(context, anchor, elements, false)?)
                }
                Element::Pass { name, options } => {
                    let pass = self.get(name).ok_or_else(|| PipelineError::UnknownPass(name.into()))?;
                    if let Some(anchor) = known
                        && !can_run_in(pass.target(), anchor)
                    {
                        return Err(PipelineError::WrongAnchor { pass: pass.name(), anchor: anchor.as_str() });
                    }
                    pass.add_to(pipeline, options)?
                }
            };
        }
        Ok(pipeline)
    }
}

/// Whether a pass with `target` has anything to run on in an op called `anchor`.
fn can_run_in(target: Target, anchor: OpName) -> bool {
    target == Target::Bodies || target.accepts(anchor) || anchor.has_trait::<SymbolTable>()
}

/// As an option, a pipeline is a list of linked passes.
impl OptionValue for Pipeline {
    fn expected() -> String {
        "a list of passes with commas".into()
    }

    fn parse(text: &str) -> Option<Self> {
        PassRegistry::linked().and_then(|passes| passes.parse_passes(&Context::new(), ANY, text, true)).ok()
    }

    fn text(&self) -> String {
        self.pass_names().collect::<Vec<_>>().join(",")
    }
}
