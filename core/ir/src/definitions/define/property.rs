//! The Rust types that properties are declared with.

use crate::diagnostics::Parsed;
use crate::values::affine::{AffineMap, IntegerSet};
use crate::values::attributes::{Array, DenseArray, DenseElements, Distinct};
use crate::values::types::FunctionType;
use crate::values::{Attribute, Dictionary, Float, Invalid, Location, SymbolRef, Text, Type};
use crate::{Parser, Printer};

/// A kind of attribute that a property may hold: the `T` of `Property<T>`.
#[diagnostic::on_unimplemented(message = "`{Self}` cannot be the type of a property")]
pub trait PropertyValue {
    /// What builders and setters take. If that is not `Self`, a field of this kind names it by `#[takes(..)]`.
    type Owned;
    /// What accessors give.
    type Ref<'a>;

    /// The kind in words that can follow "must be".
    fn summary() -> String;

    /// The value of `attribute`, if it is of this kind.
    fn read(attribute: &Attribute) -> Option<Self::Ref<'_>>;

    /// The attribute that holds `value`. It panics where [`try_write`](Self::try_write) fails.
    fn write(value: Self::Owned) -> Attribute;

    /// The same for a kind whose values can be invalid, which must implement it so that `try_build` can report them.
    fn try_write(value: Self::Owned) -> Result<Attribute, Invalid> {
        Ok(Self::write(value))
    }

    /// Whether one stands next in the text. It is asked where the property starts an optional group.
    fn starts(p: &Parser<'_>) -> bool {
        p.is_at_attribute()
    }

    /// Reads it as it stands in an op's syntax.
    fn parse(p: &mut Parser<'_>) -> Parsed<Attribute> {
        p.attribute()
    }

    /// Prints it as it stands in an op's syntax.
    fn print(attribute: &Attribute, p: &mut Printer<'_>) {
        p.print(attribute);
    }
}

/// A property that refers to a symbol of the nearest symbol table: `@name`, but not `@outer::@name`.
#[derive(Debug)]
pub enum FlatSymbol {}

/// A property that holds the name of a symbol: a string, which an op's syntax writes as `@name`.
#[derive(Debug)]
pub enum SymbolName {}

/// A property that holds a constant with a type, such as `1 : i8`.
#[derive(Debug)]
pub enum TypedConstant {}

/// A property that holds an integer of any type, such as `4 : i32`.
#[derive(Debug)]
pub enum AnyInteger {}

/// A property that holds an integer of type `index`. Builders take an `i64`.
#[derive(Debug)]
pub enum IndexNumber {}

impl PropertyValue for IndexNumber {
    type Owned = i64;
    type Ref<'a> = i64;

    fn summary() -> String {
        "an integer of type index".to_owned()
    }

    #[inline]
    fn read(attribute: &Attribute) -> Option<i64> {
        attribute.as_i64().filter(|_| attribute.ty() == Some(Type::index()))
    }

    fn write(value: i64) -> Attribute {
        Attribute::integer(Type::index(), value)
    }

    fn starts(p: &Parser<'_>) -> bool {
        p.is_at_number()
    }

    fn parse(p: &mut Parser<'_>) -> Parsed<Attribute> {
        p.attribute_of(Type::index())
    }

    fn print(attribute: &Attribute, p: &mut Printer<'_>) {
        p.attribute_without_type(attribute);
    }
}

/// A property that holds an array of dictionaries, such as the attributes of each argument.
#[derive(Debug)]
pub enum DictionaryList {}

/// A property whose presence is all that it says: what a `Flag` field declares.
#[derive(Debug)]
pub enum Unit {}

impl PropertyValue for Unit {
    type Owned = ();
    type Ref<'a> = ();

    fn summary() -> String {
        "a flag".to_owned()
    }

    fn read(attribute: &Attribute) -> Option<()> {
        attribute.is_unit().then_some(())
    }

    fn write((): ()) -> Attribute {
        Attribute::UNIT
    }
}

macro_rules! property_values {
    ($($kind:ty: $summary:literal, $owned:ty, $borrowed:ty = |$attribute:ident| $read:expr $(, $syntax:item)*;)*) => {$(
        impl PropertyValue for $kind {
            type Owned = $owned;
            type Ref<'a> = $borrowed;

            fn summary() -> String {
                $summary.to_owned()
            }

            #[inline]
            fn read($attribute: &Attribute) -> Option<Self::Ref<'_>> {
                $read
            }

            #[inline]
            fn write(value: $owned) -> Attribute {
                Self::try_write(value).unwrap_or_else(|why| panic!("invalid attribute: {why}"))
            }

            #[inline]
            fn try_write(value: $owned) -> Result<Attribute, Invalid> {
                Attribute::try_from(value).map_err(Into::into)
            }

            $($syntax)*
        }
    )*};
}

property_values! {
    Attribute: "an attribute", Attribute, &'a Attribute = |any| Some(any);
    TypedConstant: "a constant with a type", Attribute, &'a Attribute = |any| any.ty().map(|_| any);
    AnyInteger: "an integer", Attribute, &'a Attribute = |any| any.as_integer().map(|_| any);
    bool: "true or false", bool, bool = |flag| flag.as_bool(),
        fn starts(p: &Parser<'_>) -> bool { p.is_at("true") || p.is_at("false") };
    Float: "a float", Float, Float = |number| number.as_float();
    Array: "an array", Array, &'a Array = |array| array.get();
    Dictionary: "a dictionary", Dictionary, &'a Dictionary = |dictionary| dictionary.get(),
        fn starts(p: &Parser<'_>) -> bool { p.is_at("{") || p.is_at("#") };
    AffineMap: "an affine map", AffineMap, &'a AffineMap = |map| map.get();
    IntegerSet: "an integer set", IntegerSet, &'a IntegerSet = |set| set.get();
    DenseArray: "a dense array", DenseArray, &'a DenseArray = |array| array.get();
    DenseElements: "dense elements", DenseElements, &'a DenseElements = |elements| elements.get();
    Distinct: "a distinct attribute", Distinct, &'a Distinct = |distinct| distinct.get();
    Location: "a location", Location, &'a Location = |location| location.get();
    DictionaryList: "an array of dictionaries", Array, &'a Array =
        |array| array.get().filter(|array: &&Array| array.iter().all(Attribute::is::<Dictionary>));
    Type: "a type", Type, Type = |ty| ty.as_type(),
        fn starts(p: &Parser<'_>) -> bool { p.is_at_type() },
        fn parse(p: &mut Parser<'_>) -> Parsed<Attribute> { p.ty().map(Into::into) };
    Text: "a string", Text, &'a Text = |text| text.as_text(),
        fn starts(p: &Parser<'_>) -> bool { p.is_at("\"") },
        fn parse(p: &mut Parser<'_>) -> Parsed<Attribute> { p.attribute_of(Type::none()) },
        fn print(attribute: &Attribute, p: &mut Printer<'_>) { p.attribute_without_type(attribute); };
    SymbolName: "a string", Text, &'a Text = |name| name.as_text(),
        fn starts(p: &Parser<'_>) -> bool { p.is_at("@") },
        fn parse(p: &mut Parser<'_>) -> Parsed<Attribute> { p.symbol_name().map(Into::into) },
        fn print(name: &Attribute, p: &mut Printer<'_>) { name.as_text().map(|name| p.symbol_name(name)); };
    SymbolRef: "a symbol reference", SymbolRef, &'a SymbolRef = |symbol| symbol.get(),
        fn starts(p: &Parser<'_>) -> bool { p.is_at("@") };
    FlatSymbol: "a reference to one symbol", SymbolRef, &'a SymbolRef =
        |symbol| symbol.get().filter(|symbol: &&SymbolRef| symbol.is_flat()),
        fn starts(p: &Parser<'_>) -> bool { p.is_at("@") };
}

macro_rules! integers {
    ($($rust:ident),*) => {$(
        impl PropertyValue for $rust {
            type Owned = $rust;
            type Ref<'a> = $rust;

            fn summary() -> String {
                concat!("an integer of type ", stringify!($rust)).to_owned()
            }

            #[inline]
            fn read(attribute: &Attribute) -> Option<$rust> {
                attribute.as_i64().filter(|_| attribute.ty() == Some(Type::$rust()))?.try_into().ok()
            }

            fn write(value: $rust) -> Attribute {
                value.into()
            }

            fn starts(p: &Parser<'_>) -> bool {
                p.is_at_number()
            }

            fn parse(p: &mut Parser<'_>) -> Parsed<Attribute> {
                p.attribute_of(Type::$rust())
            }

            fn print(attribute: &Attribute, p: &mut Printer<'_>) {
                p.attribute_without_type(attribute);
            }
        }
    )*};
}
integers!(i32, i64);

macro_rules! dense_arrays {
    ($($rust:ident: $element:ident),*) => {$(
        /// A dense array, which an op's syntax writes as `[a, b]`.
        impl PropertyValue for Vec<$rust> {
            type Owned = Self;
            type Ref<'a> = &'a DenseArray;

            fn summary() -> String {
                concat!("a dense array of ", stringify!($element)).to_owned()
            }

            fn read(attribute: &Attribute) -> Option<&DenseArray> {
                attribute.get().filter(|array: &&DenseArray| array.element() == Type::$element())
            }

            fn write(values: Self) -> Attribute {
                DenseArray::from_iter(values).into()
            }

            fn starts(p: &Parser<'_>) -> bool {
                p.is_at("[")
            }

            fn parse(p: &mut Parser<'_>) -> Parsed<Attribute> {
                if p.is_at("[") { <Self as super::Parameter>::parse(p).map(Self::write) } else { p.attribute() }
            }

            fn print(attribute: &Attribute, p: &mut Printer<'_>) {
                p.text("[");
                Self::read(attribute).into_iter().for_each(|array| array.print_elements(p));
                p.text("]");
            }
        }
    )*};
}
dense_arrays!(i32: i32, i64: i64, bool: i1);

macro_rules! arrays {
    ($($element:ty: $summary:literal, $borrowed:ty = $read:expr;)*) => {$(
        #[doc = concat!("It is held as ", $summary, ".")]
        impl PropertyValue for Vec<$element> {
            type Owned = Self;
            type Ref<'a> = Vec<$borrowed>;

            fn summary() -> String {
                $summary.to_owned()
            }

            fn read(attribute: &Attribute) -> Option<Self::Ref<'_>> {
                attribute.get::<Array>()?.iter().map($read).collect()
            }

            fn write(elements: Self) -> Attribute {
                Attribute::new(Array::from_iter(elements))
            }

            fn try_write(elements: Self) -> Result<Attribute, Invalid> {
                Attribute::try_new(Array::from_iter(elements))
            }
        }
    )*};
}

arrays! {
    Type: "an array of types", Type = Attribute::as_type;
    Text: "an array of strings", &'a Text = Attribute::as_text;
}

impl PropertyValue for FunctionType {
    type Owned = Self;
    type Ref<'a> = &'static FunctionType;

    fn summary() -> String {
        "a function type".to_owned()
    }

    #[inline]
    fn read(attribute: &Attribute) -> Option<&'static FunctionType> {
        attribute.as_type()?.get()
    }

    fn write(function: Self) -> Attribute {
        Type::new(function).into()
    }

    fn try_write(function: Self) -> Result<Attribute, Invalid> {
        Type::try_new(function).map(Attribute::from)
    }
}
