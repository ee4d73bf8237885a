//! An evaluator of the C++ expressions that stand in `.td` files.
//!
//! Constraints, default values and the rules that infer types are all C++, but nearly all of them are single
//! expressions over a small vocabulary: `isa`, `cast`, the getters of the builtin types, and `all_of`. [`parser`] reads
//! an expression once into a [`tree`], in which each name is already resolved to a closure. Evaluating it walks that
//! tree.
//!
//! The logic has three values. A name that cannot be resolved, or text that cannot be parsed, evaluates to
//! [`Value::Unknown`], and so does anything that depends on it. `false && unknown` is still false, and `true || unknown`
//! is true. A caller rejects IR only if the result is false, so an expression that is partly understood never rejects
//! what the C++ would accept. The parser lists the parts that it did not understand, for the report.

pub(crate) mod classes;
pub(crate) mod constructors;
mod lexer;
pub(crate) mod methods;
mod parser;
mod tree;
mod value;

use std::sync::Arc;

pub(crate) use parser::parse;
pub(crate) use tree::{Expression, FieldRef};
pub(crate) use value::Absent;
pub use value::{Value, attribute_name, type_name};

/// A C++ function. A method takes its receiver first. Contexts and builders are left out of the arguments.
pub(crate) type Function = Arc<dyn Fn(&[Value]) -> Value + Send + Sync>;

/// Whether a value is an instance of a C++ class; `None` if that cannot be told.
pub(crate) type ClassTest = Arc<dyn Fn(&Value) -> Option<bool> + Send + Sync>;

/// A C++ class of types or attributes.
#[derive(Clone)]
pub(crate) struct Class {
    pub(crate) test: ClassTest,
    /// Whether `test` decides for every type or attribute that has a definition.
    pub(crate) is_decided: bool,
    /// Whether its instances are carried as text, so that their methods cannot be evaluated.
    pub(crate) is_opaque: bool,
}

/// What the names in an expression mean.
pub(crate) trait Scope {
    /// The class with this qualified name.
    fn class(&self, path: &str) -> Option<Class>;

    /// The function, static method or constructor with this qualified name.
    fn function(&self, path: &str) -> Option<Function>;

    /// The method `name`, of whatever class.
    fn method(&self, name: &str) -> Option<Function>;

    /// The constant with this qualified name, such as a case of an enumeration.
    fn constant(&self, path: &str) -> Option<Value>;

    /// Whether `$_self` is an op.
    fn is_about_op(&self) -> bool {
        false
    }

    /// The field `$name` of that op.
    fn field(&self, _name: &str) -> Option<FieldRef> {
        None
    }

    /// What the method `name` of that op returns, as C++, if it takes no arguments.
    fn op_method(&self, _name: &str) -> Option<String> {
        None
    }
}

/// `path` without a leading `::` and the namespaces `mlir`, `llvm` and `std`.
pub(crate) fn plain_path(path: &str) -> &str {
    let path = path.trim().trim_start_matches("::");
    ["mlir::", "llvm::", "std::"].iter().find_map(|namespace| path.strip_prefix(namespace)).unwrap_or(path)
}

/// The last part of the qualified name `path`.
pub(crate) fn last_segment(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path)
}

/// The name of the C++ getter of the field or parameter `name`: `getElementType` for `element_type`.
pub(crate) fn getter_name(name: &str) -> String {
    let mut getter = String::from("get");
    for word in name.split('_') {
        let mut letters = word.chars();
        getter.extend(letters.next().map(|first| first.to_ascii_uppercase()));
        getter.push_str(letters.as_str());
    }
    getter
}

/// `code` with a space in place of each comment and of other white space.
pub(crate) fn without_comments(code: &str) -> String {
    let mut plain = String::new();
    let mut end = 0;
    for token in lexer::tokens(code) {
        let start = token.text.as_ptr().addr() - code.as_ptr().addr();
        plain.push_str(if start > end { " " } else { "" });
        plain.push_str(token.text);
        end = start + token.text.len();
    }
    plain
}

/// The definition of a method.
pub(crate) struct Method<'c> {
    /// What stands between its parentheses.
    pub(crate) parameters: &'c str,
    /// What stands between its braces.
    pub(crate) body: &'c str,
}

/// The method `name`, if `code` defines it.
pub(crate) fn method<'c>(code: &'c str, name: &str) -> Option<Method<'c>> {
    for (start, _) in code.match_indices(name) {
        let follows_word = code[..start].ends_with(|c: char| c.is_alphanumeric() || "_.>".contains(c));
        let rest = code[start + name.len()..].trim_start();
        if follows_word || !rest.starts_with('(') {
            continue;
        }
        let parameters = bracketed(rest, '(', ')')?;
        let rest = rest[parameters.len() + 2..].trim_start();
        let rest = rest.strip_prefix("const").unwrap_or(rest).trim_start();
        if rest.starts_with('{') {
            return Some(Method { parameters, body: bracketed(rest, '{', '}')? });
        }
    }
    None
}

/// The expression that the method `name` returns, if `code` defines it by a single `return` statement.
pub(crate) fn returned_expression<'c>(code: &'c str, name: &str) -> Option<&'c str> {
    let expression = method(code, name)?.body.trim().strip_prefix("return")?.strip_suffix(';')?;
    (!expression.contains(';')).then(|| expression.trim())
}

/// What stands between the `open` that starts `text` and the `close` that matches it.
pub(crate) fn bracketed(text: &str, open: char, close: char) -> Option<&str> {
    let mut depth = 0usize;
    for (offset, character) in text.char_indices() {
        if character == open {
            depth += 1;
        } else if character == close {
            depth = depth.checked_sub(1)?;
            if depth == 0 {
                return Some(&text[1..offset]);
            }
        }
    }
    None
}
