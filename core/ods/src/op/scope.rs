//! What the names in the C++ of one op refer to: its fields and methods, and all that its dialect can name.

use isogloss_ir::define::Arity;

use super::OpRecord;
use crate::cpp::{Class, FieldRef, Function, Scope, Value, getter_name, returned_expression};
use crate::dialect::Definer;

pub(super) struct OpScope<'s, 'r> {
    pub(super) dialect: &'s Definer<'r>,
    pub(super) op: &'s OpRecord<'r>,
}

impl Scope for OpScope<'_, '_> {
    fn class(&self, path: &str) -> Option<Class> {
        self.dialect.class(path)
    }

    fn function(&self, path: &str) -> Option<Function> {
        self.dialect.function(path)
    }

    fn method(&self, name: &str) -> Option<Function> {
        self.dialect.method(name)
    }

    fn constant(&self, path: &str) -> Option<Value> {
        self.dialect.constant(path)
    }

    fn is_about_op(&self) -> bool {
        true
    }

    fn field(&self, name: &str) -> Option<FieldRef> {
        let is_single = |arity| matches!(arity, Arity::One | Arity::Optional);
        if let Some((group, operand)) = self.op.operands().enumerate().find(|(_, field)| field.name == name) {
            return Some(if is_single(operand.arity()) { FieldRef::Operand(group) } else { FieldRef::Operands(group) });
        }
        if let Some((group, result)) = self.op.results.iter().enumerate().find(|(_, field)| field.name == name) {
            return Some(if is_single(result.arity()) { FieldRef::Result(group) } else { FieldRef::Results(group) });
        }
        if let Some((slot, property)) = self.op.properties().enumerate().find(|(_, field)| field.name == name) {
            // A native property is held as another value than the one that its C++ expects.
            return Some(FieldRef::Property(slot)).filter(|_| !property.constraint.is_a("Property"));
        }
        self.op.regions.iter().position(|field| field.name == name && field.arity() == Arity::One).map(FieldRef::Region)
    }

    fn op_method(&self, name: &str) -> Option<String> {
        let op = self.op;
        if let Some(field) =
            op.operands().chain(&op.results).chain(&op.regions).find(|it| getter_name(&it.name) == name)
        {
            return Some(format!("${}", field.name));
        }
        let attribute = op.properties().find(|it| name.strip_suffix("Attr") == Some(&getter_name(&it.name)));
        match attribute {
            Some(field) => Some(format!("${}", field.name)),
            None => op.find_in_code(|code| returned_expression(code, name)).map(str::to_owned),
        }
    }
}
