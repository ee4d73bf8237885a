//! The Rust types that compiled code can take and return, and checking them against the IR.

use isogloss_ir::attributes::Array;
use isogloss_ir::{Diagnostic, Dictionary, Location, Type};
use isogloss_llvm::ops::Func;
use isogloss_llvm::types::{FunctionType, PointerType, pointer, void};

use super::native::Callable;
use crate::abi::{Parameter, Prototype, Role};

mod sealed {
    use isogloss_ir::Type;

    /// How a Rust type is passed.
    pub struct Passed {
        pub(in super::super) ty: Type,
        pub(in super::super) is_signed: bool,
    }

    /// A list of Rust types: none for `()`, one for a scalar, and the members of a tuple.
    pub trait Types {
        fn types() -> Vec<Passed>;
    }
}

use sealed::{Passed, Types};

/// A Rust type that stands for one scalar of the IR.
///
/// | In Rust | In the IR |
/// |---|---|
/// | `bool` | `i1` |
/// | `i8` to `i64`, `u8` to `u64`, `isize`, `usize` | The integer of that width |
/// | `f32`, `f64` | The same |
/// | `*const T`, `*mut T` | `!llvm.ptr`, in any address space |
pub trait Scalar: Types + Copy {}

/// The arguments of a function: a tuple of up to ten [scalars](Scalar), such as `()`, `(i64,)` or `(f64, bool)`.
pub trait Arguments: Types + Callable {}

/// The result of a function: a [scalar](Scalar), or `()`.
pub trait Returned: Types {}

impl<T: Scalar> Returned for T {}

impl Returned for () {}

macro_rules! scalars {
    ($($(<$pointee:ident>)? [$rust:ty] => $ty:expr, $is_signed:literal;)*) => {$(
        impl $(<$pointee>)? Types for $rust {
            fn types() -> Vec<Passed> {
                vec![Passed { ty: $ty, is_signed: $is_signed }]
            }
        }

        impl $(<$pointee>)? Scalar for $rust {}
    )*};
}

scalars! {
    [bool] => Type::i1(), false;
    [i8] => Type::i8(), true;
    [u8] => Type::i8(), false;
    [i16] => Type::i16(), true;
    [u16] => Type::i16(), false;
    [i32] => Type::i32(), true;
    [u32] => Type::i32(), false;
    [i64] => Type::i64(), true;
    [u64] => Type::i64(), false;
    [isize] => Type::i64(), true;
    [usize] => Type::i64(), false;
    [f32] => Type::f32(), false;
    [f64] => Type::f64(), false;
    <T> [*const T] => pointer(0), false;
    <T> [*mut T] => pointer(0), false;
}

/// Calls `$implement!` for each length of tuple, with a type and a variable for each member.
macro_rules! for_each_tuple {
    ($implement:ident) => {
        $implement!();
        $implement!(A a);
        $implement!(A a B b);
        $implement!(A a B b C c);
        $implement!(A a B b C c D d);
        $implement!(A a B b C c D d E e);
        $implement!(A a B b C c D d E e F f);
        $implement!(A a B b C c D d E e F f G g);
        $implement!(A a B b C c D d E e F f G g H h);
        $implement!(A a B b C c D d E e F f G g H h I i);
        $implement!(A a B b C c D d E e F f G g H h I i J j);
    };
}

pub(super) use for_each_tuple;

macro_rules! arguments {
    ($($member:ident $variable:ident)*) => {
        impl<$($member: Scalar),*> Types for ($($member,)*) {
            fn types() -> Vec<Passed> {
                let members: Vec<Vec<Passed>> = vec![$($member::types()),*];
                members.into_iter().flatten().collect()
            }
        }

        impl<$($member: Scalar),*> Arguments for ($($member,)*) {}
    };
}

for_each_tuple!(arguments);

/// The prototype of an `extern "C"` function of Rust.
pub(super) fn of_rust<A: Arguments, R: Returned>() -> Prototype {
    let parameter =
        |Passed { ty, is_signed }| Parameter::plain(ty).with_role(if is_signed { Role::Signed } else { Role::Value });
    let parameters = A::types().into_iter().map(parameter).collect();
    Prototype { parameters, result: R::types().pop().map(parameter), is_variadic: false }
}

/// What the IR says of a function.
pub(super) struct Signature {
    ty: &'static FunctionType,
    /// Whether each pointer is passed as just that, and not as `byval`, `sret` or `swiftself`.
    is_plain: bool,
}

impl Signature {
    pub(super) fn of(function: Func<'_>) -> Self {
        let mut lists = function.attribute("arg_attrs").and_then(|it| it.get()).into_iter().flat_map(Array::iter);
        let is_special =
            |list: &Dictionary| ["llvm.byval", "llvm.sret", "llvm.swiftself"].iter().any(|key| list.get(key).is_some());
        Self { ty: function.signature(), is_plain: !lists.any(|list| list.get().is_some_and(is_special)) }
    }

    /// Checks that the function `name`, which is at `location`, has the prototype that `rust` gives it.
    pub(super) fn check(&self, name: &str, rust: &Prototype, location: &Location) -> Result<(), Diagnostic> {
        let plain = |ty: Type| if ty.is::<PointerType>() { pointer(0) } else { ty };
        let declared =
            FunctionType::new(plain(self.ty.result()), self.ty.inputs().map(plain).collect(), self.ty.is_variadic());
        let parameters = rust.parameters.iter().map(|parameter| parameter.ty).collect();
        let wanted = FunctionType::new(rust.result.map_or(void(), |result| result.ty), parameters, false);
        let message = if declared != wanted {
            format!(
                "the function {name:?} is a '{}' in the IR, but a '{}' in Rust",
                Type::new(declared),
                Type::new(wanted)
            )
        } else if !self.is_plain {
            format!(
                "the function {name:?} has a `byval`, `sret` or `swiftself` parameter, which Rust cannot pass as a scalar"
            )
        } else {
            return Ok(());
        };
        Err(Diagnostic::error(location.clone(), message))
    }
}
