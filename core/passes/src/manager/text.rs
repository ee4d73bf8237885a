//! The text of a pipeline: `builtin.module(func.func(cse, canonicalize{max-iterations=2}), inline)`.

use isogloss_ir::traits::{IsolatedFromAbove, SymbolTable};
use isogloss_ir::{Context, OpName};

use super::pipeline::ANY;
use crate::{OptionValue, PassRegistry, Pipeline, PipelineError, Target};

/// How deep brackets may nest in text.
const NESTING_LIMIT: usize = 100;

fn syntax<T>(why: impl Into<String>) -> Result<T, PipelineError> {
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
            _ if matches!(closers.last(), Some('"' | '\'')) => {}
            '(' | '{' if closers.len() == NESTING_LIMIT => {
                return syntax(format!("it nests past the limit of {NESTING_LIMIT}"));
            }
            '(' => closers.push(')'),
            '{' => closers.push('}'),
            '"' | '\'' => closers.push(c),
            ')' | '}' => return syntax(format!("{c:?} closes nothing")),
            _ if closers.is_empty() && is_separator(c) => {
                pieces.push(&text[start..at]);
                start = at + c.len_utf8();
            }
            _ => {}
        }
    }
    if let Some(closer) = closers.last() {
        return syntax(format!("a closing {closer:?} is missing"));
    }
    pieces.push(&text[start..]);
    Ok(pieces.into_iter().map(str::trim).filter(|piece| !piece.is_empty()).collect())
}

/// `value` without the quotes or braces around it.
pub(super) fn unwrap_value(value: &str) -> &str {
    let inside = |(open, close): (char, char)| value.strip_prefix(open)?.strip_suffix(close);
    let is_whole = |inner: &&str| split_outside_brackets(inner, |_| false).is_ok();
    let quoted = |quote| inside((quote, quote)).filter(|inner| !inner.contains(quote));
    quoted('"').or_else(|| quoted('\'')).or_else(|| inside(('{', '}')).filter(is_whole)).unwrap_or(value)
}

enum Element<'t> {
    Pass { name: &'t str, options: &'t str },
    Nested { anchor: &'t str, elements: &'t str },
}

fn element(text: &str) -> Result<Element<'_>, PipelineError> {
    let (name, rest) = text.split_at(text.find(['(', '{']).unwrap_or(text.len()));
    let name = name.trim_end();
    if name.is_empty() || name.contains(char::is_whitespace) {
        return syntax(format!("expected the name of one pass or op in {text:?}"));
    }
    let between = |open, close| rest.strip_prefix(open)?.strip_suffix(close);
    match (between('(', ')'), between('{', '}')) {
        (Some(elements), _) => Ok(Element::Nested { anchor: name, elements }),
        (_, Some(options)) => Ok(Element::Pass { name, options }),
        _ if rest.is_empty() => Ok(Element::Pass { name, options: "" }),
        _ => syntax(format!("expected a comma in {text:?}")),
    }
}

impl PassRegistry {
    /// The pipeline that `text` spells in mlir-opt's syntax, such as `builtin.module(func.func(cse), inline)`.
    pub fn parse_pipeline(&self, context: &Context, text: &str) -> Result<Pipeline, PipelineError> {
        if let [whole] = split_outside_brackets(text, |c| c == ',')?[..]
            && let Element::Nested { anchor, elements } = element(whole)?
        {
            return self.anchored(context, anchor, elements, true);
        }
        syntax("expected the name of an op around the passes, as in builtin.module(cse)")
    }

    fn anchored(&self, context: &Context, anchor: &str, text: &str, is_outer: bool) -> Result<Pipeline, PipelineError> {
        let known = context.op_name(anchor);
        if anchor != ANY && !known.is_some_and(|op| is_outer || op.has_trait::<IsolatedFromAbove>()) {
            return Err(PipelineError::InvalidAnchor(anchor.into()));
        }
        let mut pipeline = Pipeline::on(anchor);
        for piece in split_outside_brackets(text, |c| c == ',')? {
            pipeline = match element(piece)? {
                Element::Nested { anchor, elements } => pipeline.nest(self.anchored(context, anchor, elements, false)?),
                Element::Pass { name, options } => {
                    let pass = self.get(name).ok_or_else(|| PipelineError::UnknownPass(name.into()))?;
                    if let Some(anchor) = known.filter(|&anchor| !may_find(pass.target(), anchor)) {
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
fn may_find(target: Target, anchor: OpName) -> bool {
    target == Target::Bodies || target.accepts(anchor) || anchor.has_trait::<SymbolTable>()
}

/// As an option, a pipeline is a list of linked passes.
impl OptionValue for Pipeline {
    fn expected() -> String {
        "a list of passes with commas".into()
    }

    fn parse(text: &str) -> Option<Self> {
        PassRegistry::linked().and_then(|passes| passes.anchored(&Context::new(), ANY, text, true)).ok()
    }

    fn text(&self) -> String {
        self.pass_names().collect::<Vec<_>>().join(",")
    }
}
