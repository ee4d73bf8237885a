//! The dialect's enumerations, and the lists that its properties hold.

use isogloss_ir::affine::AffineMap;
use isogloss_ir::attributes::Array;
use isogloss_ir::define::{Enumeration, PropertyValue};
use isogloss_ir::{Attribute, Invalid, enumeration};

/// How the iterations of a loop depend on each other.
#[enumeration("linalg.iterator_type")]
pub enum IteratorType {
    /// They write different elements.
    Parallel,
    /// They combine their values in one element.
    Reduction,
}

/// How an integer is read when it is converted to another type.
#[enumeration("linalg.type_fn")]
pub enum TypeFn {
    /// As a signed number.
    CastSigned,
    /// As an unsigned number.
    CastUnsigned,
}

/// Declares the functions of each arity, and `ElementwiseKind`, which lists all of them in that order.
macro_rules! functions {
    ($($(#[$doc:meta])* $family:ident = $name:tt { $($(#[$about:meta])* $function:ident,)* })*) => {
        $(
            $(#[$doc])*
            #[enumeration($name)]
            pub enum $family { $($(#[$about])* $function,)* }
        )*

        /// The function of a `linalg.elementwise`.
        #[enumeration("linalg.elementwise_kind")]
        pub enum ElementwiseKind { $($($(#[$about])* $function,)*)* }

        /// A function of any arity.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[expect(clippy::enum_variant_names, reason = "each has the name of the enumeration that it holds")]
        pub(crate) enum Function { $($family($family),)* }

        impl ElementwiseKind {
            pub(crate) fn function(self) -> Function {
                match self { $($(Self::$function => Function::$family($family::$function),)*)* }
            }
        }
    };
}

functions! {
    /// A function of one float.
    UnaryFn = "linalg.unary_fn" {
        /// `e` to the power of `x`.
        Exp,
        /// The natural logarithm.
        Log,
        /// The absolute value.
        Abs,
        /// Rounds up.
        Ceil,
        /// Rounds down.
        Floor,
        /// `-x`
        Negf,
        /// `1 / x`
        Reciprocal,
        /// Rounds to the nearest whole number, and a tie away from zero.
        Round,
        /// The square root.
        Sqrt,
        /// `1 / sqrt(x)`
        Rsqrt,
        /// `x * x`
        Square,
        /// The hyperbolic tangent.
        Tanh,
        /// The error function.
        Erf,
    }
    /// A function of two numbers of one type.
    BinaryFn = "linalg.binary_fn" {
        /// The sum, which for `i1` is "or".
        Add,
        /// The difference.
        Sub,
        /// The product, which for `i1` is "and".
        Mul,
        /// The quotient. Integers are signed.
        Div,
        /// The quotient of unsigned integers.
        DivUnsigned,
        /// The greater of two floats or signed integers, or a NaN if there is one.
        MaxSigned,
        /// The lesser of two floats or signed integers, or a NaN if there is one.
        MinSigned,
        /// The greater of two unsigned integers.
        MaxUnsigned,
        /// The lesser of two unsigned integers.
        MinUnsigned,
        /// One float to the power of another.
        Powf,
    }
    /// A function of three values.
    TernaryFn = "linalg.ternary_fn" {
        /// The second value if the first is true, and otherwise the third.
        Select,
    }
}

impl ElementwiseKind {
    /// The number of inputs.
    pub fn arity(self) -> usize {
        match self.function() {
            Function::UnaryFn(_) => 1,
            Function::BinaryFn(_) => 2,
            Function::TernaryFn(_) => 3,
        }
    }
}

/// A variant `F(m, r)` of Winograd's convolution, which computes tiles of `m` by `m` outputs with a filter of `r` by `r`.
#[enumeration(i32)]
pub enum WinogradSize {
    /// `F(2, 3)`
    #[keyword = "F_2_3"]
    Output2Filter3,
    /// `F(4, 3)`
    #[keyword = "F_4_3"]
    Output4Filter3,
    /// `F(2, 5)`
    #[keyword = "F_2_5"]
    Output2Filter5,
}

impl WinogradSize {
    /// `m`, the side of a tile of the output.
    pub fn output(self) -> i64 {
        if self == Self::Output4Filter3 { 4 } else { 2 }
    }

    /// `r`, the side of the filter.
    pub fn filter(self) -> i64 {
        if self == Self::Output2Filter5 { 5 } else { 3 }
    }

    /// `m + r - 1`, the side of a tile of the input.
    pub fn tile(self) -> i64 {
        self.output() + self.filter() - 1
    }
}

/// The type of a property that holds an affine map for each operand. Its accessor gives a [`MapList`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IndexingMaps(pub Vec<AffineMap>);

impl From<Vec<AffineMap>> for IndexingMaps {
    fn from(maps: Vec<AffineMap>) -> Self {
        Self(maps)
    }
}

/// A view of the affine maps that an op holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MapList<'a>(&'a Array);

impl<'a> MapList<'a> {
    /// The maps.
    pub fn iter(self) -> impl ExactSizeIterator<Item = &'a AffineMap> + Clone {
        self.0.iter().map(|map| map.get().expect("the list was checked when it was read"))
    }

    /// Copies of the maps.
    pub fn to_vec(self) -> Vec<AffineMap> {
        self.iter().cloned().collect()
    }
}

impl PropertyValue for IndexingMaps {
    type Owned = Self;
    type Ref<'a> = MapList<'a>;

    fn summary() -> String {
        "an array of affine maps".to_owned()
    }

    fn read(attribute: &Attribute) -> Option<MapList<'_>> {
        attribute.get::<Array>().filter(|maps| maps.iter().all(Attribute::is::<AffineMap>)).map(MapList)
    }

    fn write(value: Self) -> Attribute {
        Self::try_write(value).unwrap_or_else(|why| panic!("invalid attribute: {why}"))
    }

    fn try_write(value: Self) -> Result<Attribute, Invalid> {
        Attribute::try_new(value.0.into_iter().map(Attribute::try_new).collect::<Result<Array, _>>()?)
    }
}

/// The type of a property that holds an [`IteratorType`] for each loop. Its accessor gives a `Vec` of them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IteratorTypes(pub Vec<IteratorType>);

impl From<Vec<IteratorType>> for IteratorTypes {
    fn from(types: Vec<IteratorType>) -> Self {
        Self(types)
    }
}

impl PropertyValue for IteratorTypes {
    type Owned = Self;
    type Ref<'a> = Vec<IteratorType>;

    fn summary() -> String {
        "an array of `#linalg.iterator_type`".to_owned()
    }

    fn read(attribute: &Attribute) -> Option<Vec<IteratorType>> {
        attribute.get::<Array>()?.iter().map(IteratorType::from_attribute).collect()
    }

    fn write(value: Self) -> Attribute {
        Attribute::new(value.0.into_iter().map(IteratorType::to_attribute).collect::<Array>())
    }
}
