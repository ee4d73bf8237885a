//! One view of the three forms in which the IR says where a variable of the source is.
//!
//! They are MLIR's `llvm.intr.dbg.*` ops, the `llvm.dbg_record` that the reader makes where MLIR cannot hold the
//! metadata, and the calls of `@llvm.dbg.*` by which LLVM said the same up to version 18.

use isogloss_ir::define::Attr;
use isogloss_ir::{
    Attribute, Builder, Dictionary, Location, Op, OpDef, OpId, OpState, Text, Type, Value, ValueId, Values,
};

use crate::attributes::debug::{Expression, LocalVariable, Opcode, Operation};
use crate::attributes::{Field, Metadata, Node};
use crate::metadata::{expression_node, read_expression};
use crate::ops::{self, CallSiteOp};
use crate::types::MetadataType;

/// What a [`VariableRecord`] says of its operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecordKind {
    /// It is the address of the variable, for as long as the variable's scope lasts.
    Declare,
    /// It is the value of the variable from here on.
    Value,
}

impl RecordKind {
    fn from_name(name: &str) -> Option<Self> {
        match name {
            "declare" => Some(Self::Declare),
            "value" => Some(Self::Value),
            _ => None,
        }
    }

    fn name(self) -> &'static str {
        if self == Self::Declare { "declare" } else { "value" }
    }
}

/// How a record names its variable.
#[derive(Clone, Debug)]
enum Form {
    Intrinsic(Attr<LocalVariable>),
    Record { variable: Metadata, location: Metadata },
    Call { variable: Metadata },
}

/// A copy of what an op says about a variable of the source. From it, a pass builds more records of the same form.
///
/// ```
/// # use isogloss_ir::{Context, Ir};
/// use isogloss_llvm::debug::{RecordKind, VariableRecord};
///
/// let text = r#"llvm.func @f(%slot: !llvm.ptr, %stored: i32) {
///     llvm.intr.dbg.declare #llvm.di_local_variable<scope = #llvm.di_file<"a" in "">> = %slot : !llvm.ptr
///     llvm.return
/// }"#;
/// let mut ir = Ir::parse(&Context::new().with::<isogloss_llvm::LlvmDialect>()?, text)?;
/// let arguments = ir.root().children().next().unwrap().region(0).entry().unwrap().arguments();
/// let (slot, stored) = (arguments.get(0).unwrap(), arguments.get(1).unwrap().id());
///
/// let (declare, record) = VariableRecord::all_of(slot).pop().unwrap();
/// assert_eq!(record.kind(), RecordKind::Declare);
/// record.build_stored(&mut ir.builder_before(declare), stored);
/// assert!(ir.to_string().contains("llvm.intr.dbg.value #di_local_variable = %arg1 : i32"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct VariableRecord {
    kind: RecordKind,
    form: Form,
    expression: Expression,
    location: Location,
    /// The op's discardable attributes, which may hold its debug location.
    attributes: Dictionary,
}

/// Whether `op` only serves debug information. It has no effect, and should not count toward the size of a function.
pub fn is_debug_op(op: Op<'_>) -> bool {
    op.is::<ops::DbgDeclare>()
        || op.is::<ops::DbgValue>()
        || op.is::<ops::DbgLabel>()
        || op.is::<ops::DebugRecord>()
        || op.is::<ops::DebugTag>()
        || called_record(op).is_some()
}

/// If `op` calls `@llvm.dbg.NAME`: that name, and the arguments.
fn called_record(op: Op<'_>) -> Option<(&str, Values<'_>)> {
    let (callee, arguments): (&Text, _) = match op.cast::<ops::CallIntrinsic>() {
        Some(call) => (call.intrinsic(), call.arguments()),
        None => {
            let call = op.cast::<CallSiteOp>().filter(|_| op.is::<ops::Call>())?;
            (call.direct_callee()?.root(), call.passed())
        }
    };
    Some((callee.as_str()?.strip_prefix("llvm.dbg.")?, arguments))
}

fn inline_expression(value: &Metadata) -> Option<Expression> {
    let Metadata::Node(node) = value else { return None };
    read_expression(node.get()?)
}

impl VariableRecord {
    /// What `op` says, if it is a declare or value record about one value or constant.
    pub fn of(op: Op<'_>) -> Option<Self> {
        let (kind, form, expression) = if let Some(declare) = op.cast::<ops::DbgDeclare>() {
            (RecordKind::Declare, Form::Intrinsic(declare.variable()), Expression::clone(&declare.expression()))
        } else if let Some(value) = op.cast::<ops::DbgValue>() {
            (RecordKind::Value, Form::Intrinsic(value.variable()), Expression::clone(&value.expression()))
        } else if let Some(record) = op.cast::<ops::DebugRecord>() {
            let kind = RecordKind::from_name(record.record().kind()?.as_str().strip_prefix("dbg_")?)?;
            let [operand, variable, expression, location] = record.record().fields().as_slice() else { return None };
            if !matches!(operand.value(), Metadata::Operand(_) | Metadata::Constant(_)) {
                return None;
            }
            let form = Form::Record { variable: variable.value().clone(), location: location.value().clone() };
            (kind, form, inline_expression(expression.value())?)
        } else {
            let (name, arguments) = called_record(op)?;
            let argument = |position| {
                let holder = arguments.get(position)?.defined_by::<ops::MetadataValue>()?;
                Some(holder.contents().fields().next()?.value())
            };
            if !matches!(argument(0)?, Metadata::Operand(_) | Metadata::Constant(_)) {
                return None;
            }
            let form = Form::Call { variable: argument(1)?.clone() };
            (RecordKind::from_name(name)?, form, inline_expression(argument(2)?)?)
        };
        let (location, attributes) = (op.location().clone(), op.discardable_attributes().clone());
        Some(Self { kind, form, expression, location, attributes })
    }

    /// The records about `value`, each with its op. A call reaches `value` through an `llvm.mlir.metadata`.
    pub fn all_of(value: Value<'_>) -> Vec<(OpId, Self)> {
        let mut records = Vec::new();
        for user in value.users() {
            if user.is::<ops::MetadataValue>() {
                records.extend(user.result(0).users().filter_map(|call| Some((call.id(), Self::of(call)?))));
            } else {
                records.extend(Self::of(user).map(|record| (user.id(), record)));
            }
        }
        records
    }

    /// Whether it gives an address or a value.
    pub fn kind(&self) -> RecordKind {
        self.kind
    }

    /// The steps of its expression, and the fragment of the variable that ends it, as an offset and a size in bits.
    fn steps_and_fragment(&self) -> (&[Operation], Option<[u64; 2]>) {
        match self.expression.operations.split_last() {
            Some((last, steps)) if last.opcode == Opcode::FRAGMENT => (steps, last.arguments[..].try_into().ok()),
            _ => (&self.expression.operations, None),
        }
    }

    /// The same record for only a part of what it describes, as when a stack slot is split. The numbers count bits.
    ///
    /// It is `None` if the record computes with its operand, or does not describe that part.
    pub fn for_part(&self, offset: u64, size: u64) -> Option<Self> {
        let ([], outer) = self.steps_and_fragment() else { return None };
        let [start, whole] = outer.unwrap_or([0, u64::MAX]);
        if offset.checked_add(size)? > whole {
            return None;
        }
        let fragment = Operation { opcode: Opcode::FRAGMENT, arguments: vec![start.checked_add(offset)?, size] };
        Some(Self { expression: Expression::new(vec![fragment]), ..self.clone() })
    }

    /// Builds the same record about `operand`.
    pub fn build(&self, builder: &mut Builder<'_>, operand: ValueId) -> OpId {
        self.build_kind(builder, self.kind, operand)
    }

    /// For a declare record whose slot is being removed: says that the slot would hold `stored` from here on.
    ///
    /// If the variable's value does not follow from that, the new record says that it is unknown.
    pub fn build_stored(&self, builder: &mut Builder<'_>, stored: ValueId) -> OpId {
        // The slot is the variable, or holds its address. Any other step computes with the address of the slot.
        let follows = match self.steps_and_fragment() {
            ([], _) => true,
            ([only], _) => only.opcode == Opcode::DEREF,
            _ => false,
        };
        if follows { self.build_kind(builder, RecordKind::Value, stored) } else { self.build_unknown(builder) }
    }

    /// Builds a record that says that the value of the variable is unknown from here on.
    pub fn build_unknown(&self, builder: &mut Builder<'_>) -> OpId {
        let poison = ops::Poison::build(builder, Type::i1());
        let mut record = self.clone();
        record.expression.operations.retain(|step| step.opcode == Opcode::FRAGMENT);
        record.build_kind(builder, RecordKind::Value, poison)
    }

    fn build_kind(&self, builder: &mut Builder<'_>, kind: RecordKind, operand: ValueId) -> OpId {
        let expression = || Metadata::Node(Attribute::new(expression_node(&self.expression)));
        let unnamed = |values: Vec<Metadata>| values.into_iter().map(|value| Field::new(None, value)).collect();
        let op = match &self.form {
            Form::Intrinsic(variable) => {
                let is_declare = kind == RecordKind::Declare;
                let mut state =
                    OpState::new(if is_declare { ops::DbgDeclare::op_name() } else { ops::DbgValue::op_name() });
                state.add_operand(operand).set_property("varInfo", variable.clone());
                state.set_property("locationExpr", Attr::new(self.expression.clone()));
                builder.insert(state)
            }
            Form::Record { variable, location } => {
                let fields = unnamed(vec![Metadata::Operand(0), variable.clone(), expression(), location.clone()]);
                let record = Node::new(false, Some(format!("dbg_{}", kind.name()).as_str().into()), fields);
                ops::DebugRecord::build(builder, record, &[operand])
            }
            Form::Call { variable } => {
                let mut argument = |value, operands: &[ValueId]| {
                    let mut state = OpState::new(ops::MetadataValue::op_name());
                    state.set_property("contents", Attribute::new(Node::tuple(unnamed(vec![value]))));
                    state.add_operands(operands.iter().copied()).add_result(Type::new(MetadataType));
                    let holder = builder.insert(state);
                    builder.op(holder).result(0).id()
                };
                let arguments = [
                    argument(Metadata::Operand(0), &[operand]),
                    argument(variable.clone(), &[]),
                    argument(expression(), &[]),
                ];
                // Unlike an `llvm.call`, this needs no declaration, which a pass on one function could not add.
                ops::CallIntrinsic::build(builder, format!("llvm.dbg.{}", kind.name()), &arguments, &[], None)
            }
        };
        builder.set_location(op, self.location.clone());
        for (name, value) in self.attributes.iter() {
            builder.set_attribute(op, name, value.clone());
        }
        op
    }
}
