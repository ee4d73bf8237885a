//! The values of a running program.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use isogloss_ir::interfaces::CallableOp;
use isogloss_ir::types::{FunctionType, VectorType};
use isogloss_ir::{Attribute, BitInt, Float, Ir, Op, OpId, SymbolRef, Type, separated};

/// What an SSA value holds while a program runs.
///
/// `Display` gives an integer as a signed decimal, a float as MLIR writes it, a function as its symbol, and a vector as
/// `[1, 2]`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Datum {
    /// An integer, or an `index` of 64 bits.
    Integer(BitInt),
    /// A float.
    Float(Float),
    /// The elements of a vector, in row-major order. Each is an integer, a float or poison.
    Vector(Arc<[Datum]>),
    /// A function.
    Function(Function),
    /// Poison, with the op that first gave it because its result was not defined for its operands.
    ///
    /// Poison can be passed on freely. If an op without effects needs its value, that op gives poison too. For any
    /// other op, that is undefined behaviour.
    Poison(OpId),
    /// A value of a dialect's own kind.
    Object(Arc<dyn Object>),
}

/// A dialect's own kind of [`Datum`], such as a pointer.
///
/// Every type that has the listed traits and `PartialEq` implements it. It cannot be implemented by hand.
pub trait Object: Any + Send + Sync + fmt::Debug + fmt::Display + sealed::Sealed {
    /// Whether `other` is of the same kind, and equal.
    fn equals(&self, other: &dyn Object) -> bool;
}

mod sealed {
    pub trait Sealed {}

    impl<T: PartialEq> Sealed for T {}
}

impl<T: PartialEq + fmt::Debug + fmt::Display + Send + Sync + 'static> Object for T {
    fn equals(&self, other: &dyn Object) -> bool {
        (other as &dyn Any).downcast_ref() == Some(self)
    }
}

impl PartialEq for dyn Object {
    fn eq(&self, other: &Self) -> bool {
        self.equals(other)
    }
}

/// A function as a value. `Display` gives its symbol.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    op: OpId,
    symbol: Option<Arc<SymbolRef>>,
}

impl Function {
    pub(super) fn new(op: Op<'_>) -> Self {
        Self { op: op.id(), symbol: op.symbol_name().map(|name| Arc::new(SymbolRef::new(name))) }
    }

    /// The op that defines it.
    pub fn op(&self) -> OpId {
        self.op
    }
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.symbol {
            Some(symbol) => symbol.fmt(f),
            None => f.write_str("a function without a name"),
        }
    }
}

impl Datum {
    /// A value of a dialect's own kind.
    pub fn object(object: impl Object) -> Self {
        Self::Object(Arc::new(object))
    }

    /// The value of an integer or float attribute.
    pub fn from_attribute(attribute: &Attribute) -> Option<Self> {
        attribute.as_integer().map(Self::Integer).or_else(|| attribute.as_float().map(Self::Float))
    }

    /// The integer, if it is one.
    pub fn as_integer(&self) -> Option<&BitInt> {
        if let Self::Integer(integer) = self { Some(integer) } else { None }
    }

    /// The signed value, if it is an integer that fits an `i64`.
    pub fn as_i64(&self) -> Option<i64> {
        self.as_integer()?.to_i64()
    }

    /// The float, if it is one.
    pub fn as_float(&self) -> Option<Float> {
        if let Self::Float(float) = self { Some(*float) } else { None }
    }

    /// The function, if it is one.
    pub fn as_function(&self) -> Option<&Function> {
        if let Self::Function(function) = self { Some(function) } else { None }
    }

    /// The dialect's own value, if it is a `T`.
    pub fn as_object<T: Object>(&self) -> Option<&T> {
        if let Self::Object(object) = self { (&**object as &dyn Any).downcast_ref() } else { None }
    }

    /// Whether a value of type `ty` can hold it. Only its dialect knows the type of an object.
    pub(super) fn fits(&self, ty: Type, ir: &Ir) -> bool {
        match self {
            Self::Integer(integer) => !ty.is_float() && ty.bit_width() == Some(integer.width()),
            Self::Float(float) => ty.float_format() == Some(float.format()),
            Self::Vector(elements) => ty.get::<VectorType>().is_some_and(|vector| {
                vector.shape().element_count() == Some(elements.len() as u64)
                    && elements.iter().all(|element| element.fits(vector.element(), ir))
            }),
            Self::Function(function) => {
                let Some(callable) = ir.try_op(function.op).and_then(Op::cast::<CallableOp>) else { return false };
                match ty.get::<FunctionType>() {
                    Some(ty) => ty.inputs() == callable.parameter_types() && ty.results() == callable.return_types(),
                    // A dialect may hold a function in a type of its own, such as a pointer.
                    None => ty.bit_width().is_none() && !ty.is::<VectorType>(),
                }
            }
            Self::Poison(_) => true,
            Self::Object(_) => ty.bit_width().is_none() && !ty.is::<VectorType>(),
        }
    }

    /// The value and its kind, for messages.
    pub(super) fn describe(&self) -> String {
        match self {
            Self::Integer(integer) => format!("{integer} : i{}", integer.width()),
            Self::Float(float) => format!("{float} : {}", float.format().name()),
            other => other.to_string(),
        }
    }
}

impl fmt::Display for Datum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(integer) => integer.fmt(f),
            Self::Float(float) => float.fmt(f),
            Self::Vector(elements) => write!(f, "[{}]", separated(elements.iter(), ", ")),
            Self::Function(function) => function.fmt(f),
            Self::Poison(_) => f.write_str("poison"),
            Self::Object(object) => object.fmt(f),
        }
    }
}

macro_rules! conversions {
    ($($source:ty => |$value:ident| $datum:expr;)*) => {$(
        impl From<$source> for Datum {
            fn from($value: $source) -> Self {
                $datum
            }
        }
    )*};
}

conversions! {
    BitInt => |value| Self::Integer(value);
    Float => |value| Self::Float(value);
    Function => |value| Self::Function(value);
    bool => |value| BitInt::new(1, value.into()).into();
    i32 => |value| BitInt::new(32, value.into()).into();
    i64 => |value| BitInt::new(64, value).into();
    f32 => |value| Float::from(value).into();
    f64 => |value| Float::from(value).into();
}
