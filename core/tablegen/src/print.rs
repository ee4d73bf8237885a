//! Prints values, types and records as TableGen. `!repr` makes this text part of the language.

use std::fmt::{self, Debug, Display, Formatter};

use crate::store::{ExprId, Kind, Operator, TypeId};
use crate::{Dag, Expression, List, Record, Records, Type, Value};

impl Records {
    pub(crate) fn show(&self, id: ExprId) -> Expression<'_> {
        Expression { records: self, id }
    }

    /// A value as a message quotes it: on one line, and cut short if it is long.
    pub(crate) fn quote(&self, id: ExprId) -> String {
        const MAX_CHARACTERS: usize = 100;
        let text = self.show(id).to_string();
        let mut quoted = String::from("`");
        for (count, character) in text.chars().enumerate() {
            if count == MAX_CHARACTERS {
                quoted.push_str("...");
                break;
            }
            if character.is_control() {
                quoted.extend(character.escape_default());
            } else {
                quoted.push(character);
            }
        }
        quoted + "`"
    }

    pub(crate) fn quote_type(&self, ty: TypeId) -> String {
        match ty {
            TypeId::UNSET => "`?`".to_owned(),
            TypeId::ANY_RECORD => "a record".to_owned(),
            _ => format!("`{}`", self.view_type(ty)),
        }
    }

    /// The name of a record, which may still be an expression.
    pub(crate) fn quote_name(&self, name: ExprId) -> String {
        match self.text(name) {
            Some(text) => format!("`{}`", text.escape_debug()),
            None => self.quote(name),
        }
    }
}

fn write_separated(f: &mut Formatter<'_>, items: impl Iterator<Item = impl Display>) -> fmt::Result {
    for (index, item) in items.enumerate() {
        if index > 0 {
            f.write_str(", ")?;
        }
        Display::fmt(&item, f)?;
    }
    Ok(())
}

impl Display for Expression<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let records = self.records;
        let operands = records.expressions.operands(self.id);
        let shown = operands.iter().map(|&operand| records.show(operand));
        let close = match records.expressions.kind(self.id) {
            Kind::Bits => {
                f.write_str("{ ")?;
                write_separated(f, shown.rev())?;
                return f.write_str(" }");
            }
            Kind::Dag => return Display::fmt(&Dag { records, id: self.id }, f),
            _ => self.write_opening(f)?,
        };
        write_separated(f, shown)?;
        f.write_str(&close)
    }
}

impl Expression<'_> {
    /// Writes what comes before the operands, and returns what comes after them.
    fn write_opening(self, f: &mut Formatter<'_>) -> Result<String, fmt::Error> {
        let records = self.records;
        let node = records.expressions.node(self.id);
        match node.kind {
            Kind::Unset => f.write_str("?")?,
            Kind::Bit(bit) => write!(f, "{}", u8::from(bit))?,
            Kind::Int(int) => write!(f, "{int}")?,
            Kind::String { text, is_code: true } => write!(f, "[{{{}}}]", records.symbols.text(text))?,
            Kind::String { text, is_code: false } => write!(f, "\"{}\"", records.symbols.text(text))?,
            Kind::Def(def) => f.write_str(records.get(def).name())?,
            Kind::Variable(name) => f.write_str(records.symbols.text(name))?,
            Kind::NamedArgument(index) => write!(f, "{index}: ")?,
            Kind::List | Kind::Bits | Kind::Dag => f.write_str("[")?,
            Kind::Instance(class) => write!(f, "{}<", records.get(class).name())?,
            Kind::Operator(Operator::Cast) => write!(f, "!cast<{}>(", records.view_type(node.ty))?,
            Kind::Operator(operator) => write!(f, "!{}(", operator.name())?,
            Kind::TypeTest(operator, ty) => write!(f, "!{}<{}>(", operator.name(), records.view_type(ty))?,
            Kind::BitOf(_) | Kind::FieldOf(_) => {}
        }
        Ok(match node.kind {
            Kind::List | Kind::Bits | Kind::Dag => "]".to_owned(),
            Kind::Instance(_) => ">".to_owned(),
            Kind::Operator(_) | Kind::TypeTest(..) => ")".to_owned(),
            Kind::BitOf(index) => format!("{{{index}}}"),
            Kind::FieldOf(name) => format!(".{}", records.symbols.text(name)),
            _ => String::new(),
        })
    }
}

impl Display for Dag<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (index, pair) in self.records.expressions.operands(self.id).chunks_exact(2).enumerate() {
            f.write_str(["(", " ", ", "][index.min(2)])?;
            Display::fmt(&self.records.show(pair[0]), f)?;
            if let Some(name) = self.records.text(pair[1]) {
                write!(f, ":${name}")?;
            }
        }
        f.write_str(")")
    }
}

impl Display for List<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(&self.records.show(self.id), f)
    }
}

impl Display for Value<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Value::Unset => f.write_str("?"),
            Value::Bit(bit) => write!(f, "{}", u8::from(*bit)),
            Value::Int(int) => write!(f, "{int}"),
            Value::String(text) => write!(f, "\"{text}\""),
            Value::Def(def) => f.write_str(def.name()),
            Value::Bits(list) | Value::List(list) => Display::fmt(list, f),
            Value::Dag(dag) => Display::fmt(dag, f),
            Value::Unresolved(expression) => Display::fmt(expression, f),
        }
    }
}

impl Display for Type<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Type::Bit => f.write_str("bit"),
            Type::Bits(width) => write!(f, "bits<{width}>"),
            Type::Int => f.write_str("int"),
            Type::String => f.write_str("string"),
            Type::Dag => f.write_str("dag"),
            Type::List(element) => write!(f, "list<{element}>"),
            Type::Record(classes) if classes.len() == 1 => f.write_str(classes[0].name()),
            Type::Record(classes) => {
                f.write_str("{")?;
                write_separated(f, classes.iter().map(|class| class.name()))?;
                f.write_str("}")
            }
        }
    }
}

impl Display for Record<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let records = self.records;
        write!(f, "{} {{", self.name())?;
        for (index, class) in self.superclasses().enumerate() {
            write!(f, "{} {}", if index == 0 { "\t//" } else { "" }, class.name())?;
        }
        f.write_str("\n")?;
        for (prefix, may_stay_unresolved) in [("field ", true), ("", false)] {
            for field in self.data.fields.iter().filter(|field| field.may_stay_unresolved == may_stay_unresolved) {
                match records.expressions.kind(field.value) {
                    Kind::String { is_code: true, .. } => write!(f, "  {prefix}code")?,
                    _ => write!(f, "  {prefix}{}", records.view_type(field.ty))?,
                }
                writeln!(f, " {} = {};", records.symbols.text(field.name), records.show(field.value))?;
            }
        }
        f.write_str("}\n")
    }
}

macro_rules! debug_as_display {
    ($($view:ident),*) => {$(
        impl Debug for $view<'_> {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                Display::fmt(self, f)
            }
        }
    )*};
}

debug_as_display!(List, Dag, Expression);
