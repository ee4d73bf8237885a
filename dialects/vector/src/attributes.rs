//! The keywords of the dialect, and the kinds of list that its properties hold.

use isogloss_ir::attributes::Array;
use isogloss_ir::define::{Enumeration, PropertyValue};
use isogloss_ir::{Attribute, ShortList, Type, enumeration};

/// How a reduction combines two numbers. Each is the op of `arith` with that name.
#[enumeration("vector.kind")]
pub enum CombiningKind {
    /// The sum of integers or floats.
    Add,
    /// The product of integers or floats.
    Mul,
    /// The lesser of two unsigned integers.
    #[keyword = "minui"]
    MinUI,
    /// The lesser of two signed integers.
    #[keyword = "minsi"]
    MinSI,
    /// The lesser of two floats. A NaN loses to any number.
    #[keyword = "minnumf"]
    MinNumF,
    /// The greater of two unsigned integers.
    #[keyword = "maxui"]
    MaxUI,
    /// The greater of two signed integers.
    #[keyword = "maxsi"]
    MaxSI,
    /// The greater of two floats. A NaN loses to any number.
    #[keyword = "maxnumf"]
    MaxNumF,
    /// The bits that both integers have.
    And,
    /// The bits that either integer has.
    Or,
    /// The bits that just one of the integers has.
    Xor,
    /// The lesser of two floats, or a NaN if either is one.
    #[keyword = "minimumf"]
    MinimumF,
    /// The greater of two floats, or a NaN if either is one.
    #[keyword = "maximumf"]
    MaximumF,
}

impl CombiningKind {
    /// Whether it can combine scalars of the type `ty`.
    pub fn applies_to(self, ty: Type) -> bool {
        let is_integer = ty.is_integer() || ty.is_index();
        match self {
            Self::Add | Self::Mul => is_integer || ty.is_float(),
            Self::MinUI | Self::MinSI | Self::MaxUI | Self::MaxSI | Self::And | Self::Or | Self::Xor => is_integer,
            Self::MinNumF | Self::MaxNumF | Self::MinimumF | Self::MaximumF => ty.is_float(),
        }
    }
}

/// What a `vector.contract` does along one dimension of its iteration space.
#[enumeration("vector.iterator_type")]
pub enum IteratorType {
    /// Each step gives another element of the result.
    Parallel,
    /// All steps are combined.
    Reduction,
}

/// What `vector.print` writes after its operand.
#[enumeration("vector.punctuation")]
pub enum Punctuation {
    /// Nothing.
    NoPunctuation,
    /// The end of the line.
    Newline,
    /// A comma and a space.
    Comma,
    /// An opening parenthesis and a space.
    Open,
    /// A space and a closing parenthesis.
    Close,
}

impl Punctuation {
    /// The text that is printed.
    pub fn text(self) -> &'static str {
        match self {
            Self::NoPunctuation => "",
            Self::Newline => "\n",
            Self::Comma => ", ",
            Self::Open => "( ",
            Self::Close => " )",
        }
    }
}

/// Declares kinds of property that are an `Array` of one kind of element. Builders take a `Vec`.
macro_rules! lists {
    ($($(#[$doc:meta])* $name:ident of $element:ty = $summary:literal, $read:expr, $write:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Debug)]
        pub enum $name {}

        impl PropertyValue for $name {
            type Owned = Vec<$element>;
            type Ref<'a> = ShortList<$element>;

            fn summary() -> String {
                $summary.to_owned()
            }

            fn read(attribute: &Attribute) -> Option<Self::Ref<'_>> {
                attribute.get::<Array>()?.iter().map($read).collect()
            }

            fn write(elements: Self::Owned) -> Attribute {
                Attribute::new(elements.into_iter().map($write).collect::<Array>())
            }
        }
    )*};
}

lists! {
    /// A property that holds an array of `i64`, such as `[0, 2]`.
    I64List of i64 = "an array of i64", <i64 as PropertyValue>::read, Attribute::from;
    /// A property that holds an array of booleans, such as `[true, false]`.
    BoolList of bool = "an array of booleans", Attribute::as_bool, Attribute::from;
    /// A property that holds an array of [`IteratorType`]s.
    IteratorTypes of IteratorType = "an array of iterator types", IteratorType::from_attribute, IteratorType::to_attribute;
}

/// A property that holds an alignment in bytes.
#[derive(Debug)]
pub enum Alignment {}

impl PropertyValue for Alignment {
    type Owned = i64;
    type Ref<'a> = i64;

    fn summary() -> String {
        "an i64 that is a power of two".to_owned()
    }

    fn read(attribute: &Attribute) -> Option<i64> {
        <i64 as PropertyValue>::read(attribute).filter(|&bytes| bytes > 0 && bytes.cast_unsigned().is_power_of_two())
    }

    fn write(bytes: i64) -> Attribute {
        bytes.into()
    }
}
