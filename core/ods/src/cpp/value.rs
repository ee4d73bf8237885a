//! The values of C++ expressions.

use std::borrow::Cow;

use isogloss_ir::attributes::{Array, DenseArray, OpaqueAttribute};
use isogloss_ir::define::{ParametricAttribute, ParametricType};
use isogloss_ir::types::OpaqueType;
use isogloss_ir::{AttrDef, Attribute, Payload, Printer, Type};

/// What a C++ expression evaluates to. The [functions](crate::Hooks::function) that hooks supply take and return these.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Value {
    /// It cannot be told.
    Unknown,
    /// A null type, attribute or value.
    Null,
    /// A truth value.
    Bool(bool),
    /// An integer, or a case of an enumeration.
    Integer(i128),
    /// A floating-point number.
    Float(f64),
    /// A string.
    Text(String),
    /// A type.
    Type(Type),
    /// An attribute.
    Attribute(Attribute),
    /// An operand or result of this type.
    Operand(Type),
    /// A region with this many blocks.
    Region(usize),
    /// A range, or a list in braces.
    List(Vec<Value>),
}

/// What an optional parameter of a type or attribute holds if it is null.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Absent;

impl Payload for Absent {
    fn print(&self, _: &mut Printer<'_>) {}
}

impl AttrDef for Absent {}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::Bool(truth)
    }
}

impl From<Type> for Value {
    fn from(ty: Type) -> Self {
        Self::Type(ty)
    }
}

/// `None` is [unknown](Value::Unknown).
impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(known: Option<T>) -> Self {
        known.map_or(Self::Unknown, Into::into)
    }
}

impl Value {
    /// The value of a parameter of a type or attribute, or of an optional property.
    pub(crate) fn of_parameter(parameter: Option<&Attribute>) -> Self {
        match parameter {
            Some(attribute) if !attribute.is::<Absent>() => Self::Attribute(attribute.clone()),
            _ => Self::Null,
        }
    }

    /// The attribute that holds it as a parameter of a type or attribute.
    pub(crate) fn to_parameter(&self) -> Option<Attribute> {
        Some(match self {
            Self::Null => Attribute::new(Absent),
            &Self::Bool(truth) => truth.into(),
            &Self::Integer(number) => (number as i64).into(),
            &Self::Float(number) => isogloss_ir::Float::from(number).into(),
            Self::Text(text) => text.as_str().into(),
            &Self::Type(ty) => ty.into(),
            Self::Attribute(attribute) => attribute.clone(),
            Self::List(items) => {
                Attribute::try_new(items.iter().map(Self::to_parameter).collect::<Option<Array>>()?).ok()?
            }
            Self::Unknown | Self::Operand(_) | Self::Region(_) => return None,
        })
    }

    /// It as a condition.
    pub fn truth(&self) -> Option<bool> {
        match self {
            &Self::Bool(truth) => Some(truth),
            &Self::Integer(number) => Some(number != 0),
            Self::Null => Some(false),
            // A parameter that is a number in C++ is an attribute here, so zero may be false or not null.
            Self::Attribute(attribute) => Some(true).filter(|_| attribute.as_i64() != Some(0)),
            Self::Type(_) | Self::Operand(_) => Some(true),
            _ => None,
        }
    }

    /// It as an integer. An integer attribute is signed unless its type is unsigned or `i1`.
    pub fn as_integer(&self) -> Option<i128> {
        match self {
            &Self::Integer(number) => Some(number),
            &Self::Bool(truth) => Some(truth.into()),
            Self::Attribute(attribute) => {
                let ty = attribute.ty()?;
                if ty.is_bool() || ty.signedness() == Some(isogloss_ir::types::Signedness::Unsigned) {
                    attribute.as_integer()?.to_u64().map(Into::into)
                } else {
                    attribute.as_i64().map(Into::into)
                }
            }
            _ => None,
        }
    }

    /// It as a type, also if an attribute holds that.
    pub fn as_type(&self) -> Option<Type> {
        match self {
            &Self::Type(ty) => Some(ty),
            Self::Attribute(attribute) => attribute.as_type(),
            _ => None,
        }
    }

    /// The attribute that it is.
    pub fn as_attribute(&self) -> Option<&Attribute> {
        if let Self::Attribute(attribute) = self { Some(attribute) } else { None }
    }

    /// The items of a list or an array.
    pub fn items(&self) -> Option<Cow<'_, [Value]>> {
        match self {
            Self::List(items) => Some(items.into()),
            Self::Attribute(attribute) if let Some(array) = attribute.get::<Array>() => {
                Some(array.iter().cloned().map(Self::Attribute).collect())
            }
            Self::Attribute(attribute) => Some(attribute.get::<DenseArray>()?.iter().map(Self::Attribute).collect()),
            _ => None,
        }
    }

    /// C++'s `==`.
    pub(crate) fn equals(&self, other: &Self) -> Option<bool> {
        match (self, other) {
            (Self::Unknown, _) | (_, Self::Unknown) => None,
            (Self::Null, Self::Null) => Some(true),
            (Self::Null, _) | (_, Self::Null) => Some(false),
            (Self::Attribute(a), Self::Attribute(b)) => match (a.as_type(), b.as_type()) {
                (Some(a), Some(b)) => are_same_type(a, b),
                _ if a == b => Some(true),
                _ if a.is::<OpaqueAttribute>() && b.is::<OpaqueAttribute>() => None,
                _ => Some(false),
            },
            (Self::Text(a), Self::Text(b)) => Some(a == b),
            (Self::Text(text), Self::Attribute(attribute)) | (Self::Attribute(attribute), Self::Text(text)) => {
                Some(attribute.as_text()? == text.as_str())
            }
            (Self::Type(_), _) | (_, Self::Type(_)) => are_same_type(self.as_type()?, other.as_type()?),
            (Self::List(_), _) | (_, Self::List(_)) => {
                let (a, b) = (self.items()?, other.items()?);
                if a.len() != b.len() {
                    return Some(false);
                }
                all(a.iter().zip(b.iter()).map(|(a, b)| a.equals(b)))
            }
            _ => Some(self.as_integer()? == other.as_integer()?),
        }
    }
}

/// Two types that are carried as text may be one type that is spelled in two ways.
fn are_same_type(a: Type, b: Type) -> Option<bool> {
    let is_opaque = |ty: Type| ty.element_or_self().is::<OpaqueType>();
    if a != b && is_opaque(a) && is_opaque(b) && type_name(a.element_or_self()) == type_name(b.element_or_self()) {
        return None;
    }
    Some(a == b)
}

/// The conjunction of truth values that may be unknown.
pub(crate) fn all(truths: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    let mut result = Some(true);
    for truth in truths {
        match truth {
            Some(false) => return Some(false),
            Some(true) => {}
            None => result = None,
        }
    }
    result
}

/// The disjunction of truth values that may be unknown.
pub(crate) fn any(truths: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    all(truths.into_iter().map(|truth| truth.map(|truth| !truth))).map(|none| !none)
}

/// The name in `!dialect.name<body>` or `!dialect<name body>`, or in the same with another `sigil`.
fn name_in_text(text: &str, sigil: char) -> Option<String> {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || "_.$".contains(c);
    let text = text.strip_prefix(sigil)?;
    let (head, rest) = text.split_at(text.find(|c| !is_in_name(c)).unwrap_or(text.len()));
    if head.contains('.') {
        return Some(head.to_owned());
    }
    let mnemonic = rest.strip_prefix('<')?.split(|c| !is_in_name(c)).next()?;
    Some(format!("{head}.{mnemonic}"))
}

/// The name of a dialect's type, such as `llvm.ptr`, however it is defined. A builtin type has none.
pub fn type_name(ty: Type) -> Option<Cow<'static, str>> {
    match ty.get::<ParametricType>() {
        Some(loaded) => Some(loaded.name().as_str().into()),
        None if ty.is_shaped() || ty.bit_width().is_some() || ty.is_index() => None,
        None => name_in_text(&ty.to_string(), '!').map(Cow::Owned),
    }
}

/// The name of a dialect's attribute, such as `arith.fastmath`, however it is defined. A builtin attribute has none.
pub fn attribute_name(attribute: &Attribute) -> Option<Cow<'static, str>> {
    match attribute.get::<ParametricAttribute>() {
        Some(loaded) => Some(loaded.name().as_str().into()),
        None => attribute.dialect().and_then(|_| name_in_text(&attribute.to_string(), '#')).map(Cow::Owned),
    }
}
