//! A parsed expression, and its evaluation.

use isogloss_ir::{Op, Values};
use smallvec::SmallVec;

use super::value::{all, any};
use super::{ClassTest, Function, Value};

/// A part of the op that an expression is about. A number is a position among the declared fields of its kind.
#[derive(Clone, Copy, Debug)]
pub(crate) enum FieldRef {
    /// One operand, which may be absent.
    Operand(usize),
    Operands(usize),
    AllOperands,
    /// One result, which may be absent.
    Result(usize),
    Results(usize),
    AllResults,
    Property(usize),
    Region(usize),
}

impl FieldRef {
    fn value(self, op: Op<'_>) -> Value {
        let first = |mut values: Values<'_>| values.next().map_or(Value::Null, |value| Value::Operand(value.ty()));
        let list = |values: Values<'_>| Value::List(values.types().map(Value::Operand).collect());
        match self {
            Self::Operand(group) => first(op.operand_group(group)),
            Self::Operands(group) => list(op.operand_group(group)),
            Self::AllOperands => list(op.operands()),
            Self::Result(group) => first(op.result_group(group)),
            Self::Results(group) => list(op.result_group(group)),
            Self::AllResults => list(op.results()),
            Self::Property(slot) => Value::of_parameter(op.property_at(slot)),
            Self::Region(at) => op.regions().nth(at).map_or(Value::Unknown, |it| Value::Region(it.blocks().count())),
        }
    }
}

pub(super) enum Node {
    Constant(Value),
    /// `$_self`
    Subject,
    /// The op. Only its methods can be evaluated, and the parser replaces those by fields.
    Op,
    /// A context or a builder, which nothing here needs.
    Context,
    Field(FieldRef),
    /// The variable at this position, counted from the outermost.
    Variable(usize),
    Not(Box<Node>),
    And(Vec<Node>),
    Or(Vec<Node>),
    /// `condition ? then : otherwise`
    Conditional(Box<[Node; 3]>),
    List(Vec<Node>),
    /// `isa<A, B>(value)`
    Isa(Vec<ClassTest>, Box<Node>),
    Call(Function, Vec<Node>),
    /// `all_of`: the condition is evaluated with each item of the range as one more variable.
    All {
        range: Box<Node>,
        condition: Box<Node>,
    },
    /// The body, with the value as one more variable.
    Let {
        value: Box<Node>,
        body: Box<Node>,
    },
}

struct Environment<'e> {
    subject: &'e Value,
    op: Option<Op<'e>>,
    variables: Vec<Value>,
}

impl Environment<'_> {
    fn truth(&mut self, node: &Node) -> Option<bool> {
        self.evaluate(node).truth()
    }

    fn evaluate_with(&mut self, variable: Value, node: &Node) -> Value {
        self.variables.push(variable);
        let value = self.evaluate(node);
        self.variables.pop();
        value
    }

    fn evaluate(&mut self, node: &Node) -> Value {
        match node {
            Node::Constant(value) => value.clone(),
            Node::Subject => self.subject.clone(),
            Node::Op | Node::Context => Value::Unknown,
            Node::Field(field) => self.op.map_or(Value::Unknown, |op| field.value(op)),
            Node::Variable(position) => self.variables.get(*position).cloned().unwrap_or(Value::Unknown),
            Node::Not(operand) => self.truth(operand).map(|truth| !truth).into(),
            Node::And(operands) => all(operands.iter().map(|operand| self.truth(operand))).into(),
            Node::Or(operands) => any(operands.iter().map(|operand| self.truth(operand))).into(),
            Node::Conditional(parts) => match self.truth(&parts[0]) {
                Some(true) => self.evaluate(&parts[1]),
                Some(false) => self.evaluate(&parts[2]),
                None => Value::Unknown,
            },
            Node::List(items) => Value::List(items.iter().map(|item| self.evaluate(item)).collect()),
            Node::Isa(classes, operand) => match self.evaluate(operand) {
                Value::Unknown => Value::Unknown,
                Value::Null => Value::Bool(false),
                value => any(classes.iter().map(|test| test(&value))).into(),
            },
            Node::Call(function, arguments) => {
                let values: SmallVec<[Value; 3]> = arguments.iter().map(|argument| self.evaluate(argument)).collect();
                if values.iter().any(|value| matches!(value, Value::Unknown)) {
                    Value::Unknown
                } else {
                    function(&values)
                }
            }
            Node::All { range, condition } => {
                let range = self.evaluate(range);
                let Some(items) = range.items() else { return Value::Unknown };
                all(items.iter().map(|item| self.evaluate_with(item.clone(), condition).truth())).into()
            }
            Node::Let { value, body } => {
                let value = self.evaluate(value);
                self.evaluate_with(value, body)
            }
        }
    }
}

/// A C++ expression that is ready to be evaluated.
pub(crate) struct Expression {
    pub(super) root: Node,
    /// The names and pieces of text in it that are not understood.
    pub(crate) unknown: Vec<String>,
}

impl Expression {
    /// Its value where `$_self` is `subject`.
    pub(crate) fn evaluate(&self, subject: &Value) -> Value {
        Environment { subject, op: None, variables: Vec::new() }.evaluate(&self.root)
    }

    /// Whether it may hold of `subject`.
    pub(crate) fn allows(&self, subject: &Value) -> bool {
        self.evaluate(subject).truth() != Some(false)
    }

    /// Whether it may hold of `op`, whose fields must have been checked.
    pub(crate) fn allows_op(&self, op: Op<'_>) -> bool {
        Environment { subject: &Value::Unknown, op: Some(op), variables: Vec::new() }.truth(&self.root) != Some(false)
    }

    /// Whether it gives the same for every subject, so that there is no use in checking it.
    pub(crate) fn is_constant(&self) -> bool {
        matches!(self.root, Node::Constant(Value::Unknown | Value::Bool(true)))
    }
}
