//! The public views of records and values.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::path::Path;

use crate::store::{ExprId, FieldData, Kind, RecordData, RecordKind, TypeData, TypeId};
use crate::{Location, Note, RecordId, Records};

impl Records {
    /// The record with this id.
    ///
    /// # Panics
    /// May panic if the id comes from other records than these, or those that these were cloned from.
    pub fn get(&self, id: RecordId) -> Record<'_> {
        Record { records: self, id, data: self.data(id) }
    }

    /// The def with this name.
    pub fn def(&self, name: &str) -> Option<Record<'_>> {
        self.def_by_name.get(&self.symbols.find(name)?).map(|&id| self.get(id))
    }

    /// The class with this name.
    pub fn class(&self, name: &str) -> Option<Record<'_>> {
        self.class_by_name.get(&self.symbols.find(name)?).map(|&id| self.get(id))
    }

    /// All defs, anonymous ones too, in the order in which they were finished.
    pub fn defs(&self) -> impl ExactSizeIterator<Item = Record<'_>> + DoubleEndedIterator {
        self.defs.iter().map(|&id| self.get(id))
    }

    /// All classes, in the order in which they were declared.
    pub fn classes(&self) -> impl ExactSizeIterator<Item = Record<'_>> + DoubleEndedIterator {
        self.classes.iter().map(|&id| self.get(id))
    }

    /// The defs that derive from the class with this name, in the order of [`defs`](Records::defs).
    pub fn defs_of<'a>(&'a self, class: &str) -> impl Iterator<Item = Record<'a>> + use<'a> {
        let class = self.class(class);
        self.defs().filter(move |def| class.is_some_and(|class| def.derives_from(class)))
    }

    /// The value of a `defset`, or of a `defvar` at the top level.
    pub fn global(&self, name: &str) -> Option<Value<'_>> {
        self.globals.get(&self.symbols.find(name)?).map(|&value| self.view(value))
    }

    /// What the `dump` statements printed.
    pub fn dumps(&self) -> &[Note] {
        &self.dumps
    }

    /// The files that were read, each once.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.sources.paths()
    }

    pub(crate) fn view(&self, id: ExprId) -> Value<'_> {
        match self.expressions.kind(id) {
            Kind::Unset => Value::Unset,
            Kind::Bit(bit) => Value::Bit(bit),
            Kind::Int(int) => Value::Int(int),
            Kind::String { text, .. } => Value::String(self.symbols.text(text)),
            Kind::Def(def) => Value::Def(self.get(def)),
            Kind::Bits => Value::Bits(List { records: self, id }),
            Kind::List => Value::List(List { records: self, id }),
            Kind::Dag => Value::Dag(Dag { records: self, id }),
            _ => Value::Unresolved(Expression { records: self, id }),
        }
    }

    pub(crate) fn view_type(&self, ty: TypeId) -> Type<'_> {
        match self.types.data(ty) {
            TypeData::Bit => Type::Bit,
            TypeData::Int => Type::Int,
            TypeData::String => Type::String,
            TypeData::Dag => Type::Dag,
            &TypeData::Bits(width) => Type::Bits(width),
            &TypeData::List(element) => Type::List(Box::new(self.view_type(element))),
            TypeData::Record(classes) => Type::Record(classes.iter().map(|&class| self.get(class)).collect()),
            TypeData::Unset => Type::Record(Vec::new()),
        }
    }
}

impl fmt::Debug for Records {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Records").field("classes", &self.classes.len()).field("defs", &self.defs.len()).finish()
    }
}

/// A def or a class. It prints as its definition, with all fields.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub(crate) records: &'a Records,
    id: RecordId,
    pub(crate) data: &'a RecordData,
}

impl<'a> Record<'a> {
    /// An id for side tables.
    pub fn id(self) -> RecordId {
        self.id
    }

    /// The records that this one belongs to.
    pub fn records(self) -> &'a Records {
        self.records
    }

    /// The name. That of an anonymous def is like `anonymous_12`.
    pub fn name(self) -> &'a str {
        self.records.text(self.data.name).unwrap_or_default()
    }

    /// Whether this is a def with no written name, such as the value `Variadic<I32>`.
    pub fn is_anonymous(self) -> bool {
        self.data.kind == RecordKind::AnonymousDef
    }

    /// Whether this is a class.
    pub fn is_class(self) -> bool {
        self.data.kind == RecordKind::Class
    }

    /// Where the record is defined.
    pub fn location(self) -> Location {
        self.records.sources.location(self.data.position)
    }

    /// The file of the [`location`](Record::location), which is quicker to find.
    pub fn file(self) -> &'a Path {
        self.records.sources.path_at(self.data.position)
    }

    /// All classes that the record derives from. Each comes once, after its own superclasses.
    pub fn superclasses(self) -> impl ExactSizeIterator<Item = Record<'a>> + DoubleEndedIterator {
        self.data.superclasses.iter().map(move |&class| self.records.get(class))
    }

    /// The classes that the definition names.
    pub fn direct_superclasses(self) -> impl ExactSizeIterator<Item = Record<'a>> + DoubleEndedIterator {
        self.data.direct_superclasses.iter().map(move |&class| self.records.get(class))
    }

    /// Whether the record derives from the class with this name, directly or not.
    pub fn is_a(self, class: &str) -> bool {
        self.records.class(class).is_some_and(|class| self.derives_from(class))
    }

    /// Whether the record derives from `class`, directly or not.
    pub fn derives_from(self, class: Record<'_>) -> bool {
        self.data.superclasses.contains(&class.id)
    }

    /// The fields, in the order in which they were declared.
    pub fn fields(self) -> impl ExactSizeIterator<Item = Field<'a>> {
        self.data.fields.iter().map(move |data| Field { records: self.records, data })
    }

    /// The field with this name.
    pub fn field(self, name: &str) -> Option<Field<'a>> {
        let data = self.data.field(self.records.symbols.find(name)?)?;
        Some(Field { records: self.records, data })
    }

    /// The value of a field, if the record has that field.
    pub fn value(self, field: &str) -> Option<Value<'a>> {
        self.field(field).map(Field::value)
    }

    /// The value of a field, if it is a string or a code block.
    pub fn string(self, field: &str) -> Option<&'a str> {
        self.value(field)?.as_str()
    }

    /// The value of a field, as [`Value::as_int`] gives it.
    pub fn int(self, field: &str) -> Option<i64> {
        self.value(field)?.as_int()
    }

    /// The value of a field, as [`Value::as_bit`] gives it.
    pub fn bit(self, field: &str) -> Option<bool> {
        self.value(field)?.as_bit()
    }

    /// The value of a field, if it is a list.
    pub fn list(self, field: &str) -> Option<List<'a>> {
        self.value(field)?.as_list()
    }

    /// The value of a field, if it is a def.
    pub fn def(self, field: &str) -> Option<Record<'a>> {
        self.value(field)?.as_def()
    }

    /// The value of a field, if it is a dag.
    pub fn dag(self, field: &str) -> Option<Dag<'a>> {
        self.value(field)?.as_dag()
    }
}

impl PartialEq for Record<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.data, other.data)
    }
}

impl Eq for Record<'_> {}

impl Hash for Record<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl fmt::Debug for Record<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A field of a [`Record`].
#[derive(Clone, Copy)]
pub struct Field<'a> {
    records: &'a Records,
    data: &'a FieldData,
}

impl<'a> Field<'a> {
    /// The name.
    pub fn name(self) -> &'a str {
        self.records.symbols.text(self.data.name)
    }

    /// The declared type.
    pub fn ty(self) -> Type<'a> {
        self.records.view_type(self.data.ty)
    }

    /// The value.
    pub fn value(self) -> Value<'a> {
        self.records.view(self.data.value)
    }

    /// The declaration or the `let` that gave the field its value.
    pub fn location(self) -> Location {
        self.records.sources.location(self.data.position)
    }

    /// Whether the field was declared with the keyword `field`, so that its value may stay [`Value::Unresolved`].
    pub fn may_stay_unresolved(self) -> bool {
        self.data.may_stay_unresolved
    }
}

/// The type of a [`Field`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type<'a> {
    /// `bit`.
    Bit,
    /// `bits<n>`.
    Bits(u32),
    /// `int`.
    Int,
    /// `string` or `code`.
    String,
    /// `dag`.
    Dag,
    /// `list<element>`.
    List(Box<Type<'a>>),
    /// The defs that derive from all of these classes.
    Record(Vec<Record<'a>>),
}

/// The value of a field, or a part of it. It prints as TableGen.
#[derive(Clone, Copy, Debug)]
pub enum Value<'a> {
    /// `?`.
    Unset,
    /// A `bit`.
    Bit(bool),
    /// The bits of a `bits<n>`, from the least significant.
    Bits(List<'a>),
    /// An `int`.
    Int(i64),
    /// A string or a code block.
    String(&'a str),
    /// A list.
    List(List<'a>),
    /// A def.
    Def(Record<'a>),
    /// A dag.
    Dag(Dag<'a>),
    /// An expression that has no value yet. These occur in classes, in bits that refer to an unset field, in fields that are
    /// declared with `field`, and in anonymous defs whose arguments are unset.
    Unresolved(Expression<'a>),
}

impl<'a> Value<'a> {
    /// Whether this is `?`.
    pub fn is_unset(self) -> bool {
        matches!(self, Value::Unset)
    }

    /// The text of a string or a code block.
    pub fn as_str(self) -> Option<&'a str> {
        if let Value::String(text) = self { Some(text) } else { None }
    }

    /// The number that an `int`, a `bit` or up to 64 known bits stand for.
    pub fn as_int(self) -> Option<i64> {
        match self {
            Value::Int(int) => Some(int),
            Value::Bit(bit) => Some(bit.into()),
            Value::Bits(bits) => bits.records.int(bits.id),
            _ => None,
        }
    }

    /// The truth of a `bit`, or of a number that is 0 or 1.
    pub fn as_bit(self) -> Option<bool> {
        self.as_int().filter(|int| matches!(int, 0 | 1)).map(|int| int == 1)
    }

    /// The list, if this is one.
    pub fn as_list(self) -> Option<List<'a>> {
        if let Value::List(list) = self { Some(list) } else { None }
    }

    /// The def, if this is one.
    pub fn as_def(self) -> Option<Record<'a>> {
        if let Value::Def(def) = self { Some(def) } else { None }
    }

    /// The dag, if this is one.
    pub fn as_dag(self) -> Option<Dag<'a>> {
        if let Value::Dag(dag) = self { Some(dag) } else { None }
    }
}

/// A sequence of values.
#[derive(Clone, Copy)]
pub struct List<'a> {
    pub(crate) records: &'a Records,
    pub(crate) id: ExprId,
}

impl<'a> List<'a> {
    fn elements(self) -> &'a [ExprId] {
        self.records.expressions.operands(self.id)
    }

    /// The number of elements.
    pub fn len(self) -> usize {
        self.elements().len()
    }

    /// Whether there is no element.
    pub fn is_empty(self) -> bool {
        self.elements().is_empty()
    }

    /// The element at `index`.
    pub fn get(self, index: usize) -> Option<Value<'a>> {
        self.elements().get(index).map(|&element| self.records.view(element))
    }

    /// The elements.
    pub fn iter(self) -> impl ExactSizeIterator<Item = Value<'a>> + DoubleEndedIterator + Clone {
        self.elements().iter().map(move |&element| self.records.view(element))
    }

    /// The elements that are defs.
    pub fn defs(self) -> impl DoubleEndedIterator<Item = Record<'a>> + Clone {
        self.iter().filter_map(Value::as_def)
    }

    /// The elements that are strings.
    pub fn strings(self) -> impl DoubleEndedIterator<Item = &'a str> + Clone {
        self.iter().filter_map(Value::as_str)
    }
}

/// An operator with arguments that may have names, such as `(ins I32:$lhs, I32:$rhs)`.
#[derive(Clone, Copy)]
pub struct Dag<'a> {
    pub(crate) records: &'a Records,
    pub(crate) id: ExprId,
}

/// An argument of a [`Dag`].
#[derive(Clone, Copy, Debug)]
pub struct DagArgument<'a> {
    /// The value, which is unset if only a name was written.
    pub value: Value<'a>,
    /// The name, without its `$`.
    pub name: Option<&'a str>,
}

impl<'a> Dag<'a> {
    fn operands(self) -> &'a [ExprId] {
        self.records.expressions.operands(self.id)
    }

    /// The operator, which is usually a def.
    pub fn operator(self) -> Value<'a> {
        self.records.view(self.operands()[0])
    }

    /// The name of the operator, as in `(op:$name)`.
    pub fn name(self) -> Option<&'a str> {
        self.records.text(self.operands()[1])
    }

    /// The arguments.
    pub fn arguments(self) -> impl ExactSizeIterator<Item = DagArgument<'a>> + DoubleEndedIterator + Clone {
        let argument =
            move |pair: &[ExprId]| DagArgument { value: self.records.view(pair[0]), name: self.records.text(pair[1]) };
        self.operands()[2..].chunks_exact(2).map(argument)
    }
}

/// An expression that could not be evaluated. It prints as TableGen.
#[derive(Clone, Copy)]
pub struct Expression<'a> {
    pub(crate) records: &'a Records,
    pub(crate) id: ExprId,
}
