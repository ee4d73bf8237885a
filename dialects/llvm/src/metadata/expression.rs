//! `!DIExpression`, which LLVM IR always writes in place.

use super::{as_number, as_words, is_kind, number, words};
use crate::attributes::debug::{Encoding, Expression, Opcode, Operation};
use crate::attributes::{Field, Node};

/// The node for `expression`: each opcode followed by its arguments, in one flat list.
pub(crate) fn expression_node(expression: &Expression) -> Node {
    let mut elements = Vec::new();
    for step in &expression.operations {
        elements.push(words(step.opcode.to_string()));
        for (position, &argument) in step.arguments.iter().enumerate() {
            elements.push(step.encoding_at(position).map_or(number(argument), |encoding| words(encoding.to_string())));
        }
    }
    Node::new(false, Some("DIExpression".into()), elements.into_iter().map(|it| Field::new(None, it)).collect())
}

/// The expression that `node` is, if it spells each opcode by its name.
pub(crate) fn read_expression(node: &Node) -> Option<Expression> {
    if !is_kind(node, "DIExpression") {
        return None;
    }
    let mut operations: Vec<Operation> = Vec::new();
    for element in node.fields().map(Field::value) {
        let name = as_words(element).unwrap_or_default();
        if let Some(opcode) = Opcode::from_name(name) {
            operations.push(Operation { opcode, arguments: Vec::new() });
        } else {
            let argument = Encoding::from_name(name).map(|encoding| encoding.code().into()).or(as_number(element))?;
            operations.last_mut()?.arguments.push(argument);
        }
    }
    Some(Expression::new(operations))
}
