//! The types of results, where the record holds the C++ of `inferReturnTypes`.
//!
//! A simple body declares variables, appends to the list of types, and returns success. It is rewritten as a lambda that
//! takes the operands and returns that list, which the evaluator of expressions can read.

use std::sync::Arc;

use isogloss_ir::define::Arity;

use super::OpDefiner;
use crate::cpp::{Value, bracketed, method, plain_path, without_comments};
use crate::records::Format;

/// The positions of some parameters of `inferReturnTypes`.
const CONTEXT: usize = 0;
const OPERANDS: usize = 2;

/// The C++ expression that gives the list of result types if `$_self` is the list of operands.
fn as_expression(code: &str) -> Option<String> {
    let code = without_comments(code);
    let definition = method(&code, "inferReturnTypes")?;
    let names: Vec<&str> = definition.parameters.split(',').filter_map(declared_name).collect();
    let (context, operands, list) = (names.get(CONTEXT)?, names.get(OPERANDS)?, names.last()?);
    let (statements, last) = definition.body.trim().strip_suffix(';')?.rsplit_once(';')?;
    if plain_path(last.trim().strip_prefix("return")?) != "success()" {
        return None;
    }
    let mut declarations = String::new();
    let mut types = Vec::new();
    for statement in statements.split(';').map(str::trim) {
        // The evaluator would take the `return failure()` of a test for the value.
        if statement.contains("return ") {
            return None;
        }
        let Some(call) = statement.strip_prefix(list).and_then(|rest| rest.strip_prefix('.')) else {
            declarations.push_str(&format!("{statement};"));
            continue;
        };
        let (name, arguments) = call.split_at(call.find('(')?);
        let arguments = bracketed(arguments, '(', ')')?.trim();
        types.push(match name {
            "push_back" | "emplace_back" => arguments,
            "assign" | "append" => arguments.strip_prefix('{')?.strip_suffix('}')?,
            _ => return None,
        });
    }
    let types = types.join(", ");
    Some(format!("[](ValueRange {operands}) {{ auto {context} = $_ctxt; {declarations} return {{{types}}}; }}($_self)"))
}

/// The name in the declaration of a parameter.
fn declared_name(parameter: &str) -> Option<&str> {
    parameter.trim().rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()
}

impl OpDefiner<'_, '_> {
    /// Adds a rule for each result whose type `format` leaves out. All operands and results must be single.
    pub(super) fn add_inferred_results(&mut self, format: &Format) {
        let op = self.op;
        if !op.has_trait("InferTypeOpInterface") || op.operands().chain(&op.results).any(|it| it.arity() != Arity::One)
        {
            return;
        }
        let expression = op.find_in_code(as_expression).map(|code| self.dialect.expression(&code));
        let Some(expression) = expression.filter(|it| it.unknown.is_empty()).map(Arc::new) else { return };
        let operands: Vec<&str> = op.operands().map(|field| field.name.as_str()).collect();
        for (position, result) in op.results.iter().enumerate() {
            if op.has_spelled_type(&result.name, format) {
                continue;
            }
            let expression = expression.clone();
            self.description.assume_types(&result.name, &operands, move |inputs| {
                let operands = inputs.iter().map(|input| input.ty().map(Value::Operand)).collect::<Option<_>>()?;
                let ty = expression.evaluate(&Value::List(operands)).items()?.get(position)?.as_type()?;
                Some([ty].into_iter().collect())
            });
        }
    }
}
