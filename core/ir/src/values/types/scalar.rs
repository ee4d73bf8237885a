//! Integers, `index`, floats and `none`.

use std::sync::{LazyLock, OnceLock};

use crate::Printer;
use crate::values::{FloatFormat, Invalid, Payload, Type, TypeDef};

/// Whether an integer type says how to read its top bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signedness {
    /// `iN`: each op decides.
    Signless,
    /// `siN`
    Signed,
    /// `uiN`
    Unsigned,
}

/// `i32`, `si8` or `ui1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntegerType {
    width: u32,
    signedness: Signedness,
}

impl IntegerType {
    /// The greatest width.
    pub const MAX_WIDTH: u32 = (1 << 24) - 1;

    /// An integer of `width` bits.
    pub fn new(width: u32, signedness: Signedness) -> Self {
        Self { width, signedness }
    }

    /// The number of bits.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// How its top bit reads.
    pub fn signedness(&self) -> Signedness {
        self.signedness
    }
}

impl Payload for IntegerType {
    fn print(&self, p: &mut Printer<'_>) {
        let prefix = match self.signedness {
            Signedness::Signless => "i",
            Signedness::Signed => "si",
            Signedness::Unsigned => "ui",
        };
        p.text(prefix).print(self.width);
    }

    fn verify(&self) -> Result<(), Invalid> {
        let limit = Self::MAX_WIDTH;
        Invalid::unless(self.width <= limit, || format!("an integer type is past the limit of {limit} bits"))
    }
}

/// `index`: an integer as wide as the target's addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IndexType;

impl Payload for IndexType {
    fn print(&self, p: &mut Printer<'_>) {
        p.text("index");
    }
}

/// `f32`, `bf16` and the other floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FloatType(FloatFormat);

impl FloatType {
    /// The format of its values.
    pub fn format(&self) -> FloatFormat {
        self.0
    }
}

impl Payload for FloatType {
    fn print(&self, p: &mut Printer<'_>) {
        p.text(self.0.name());
    }
}

/// `none`: the type of no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NoneType;

impl Payload for NoneType {
    fn print(&self, p: &mut Printer<'_>) {
        p.text("none");
    }
}

impl TypeDef for NoneType {}

macro_rules! elements {
    ($($payload:ty),*) => {$(
        impl TypeDef for $payload {
            fn can_be_element(&self) -> bool {
                true
            }
        }
    )*};
}
elements!(IntegerType, IndexType, FloatType);

macro_rules! shorthands {
    ($($name:ident = $ty:expr;)*) => {$(
        #[doc = concat!("`", stringify!($name), "`")]
        #[inline]
        pub fn $name() -> Self {
            static TYPE: LazyLock<Type> = LazyLock::new(|| $ty);
            *TYPE
        }
    )*};
}

impl Type {
    /// The signless integer type `iN`.
    ///
    /// # Panics
    /// If `width` is over [`IntegerType::MAX_WIDTH`].
    #[inline]
    pub fn integer(width: u32) -> Self {
        static COMMON: [OnceLock<Type>; 129] = [const { OnceLock::new() }; 129];
        let make = || Self::new(IntegerType::new(width, Signedness::Signless));
        COMMON.get(width as usize).map_or_else(make, |common| *common.get_or_init(make))
    }

    /// The type of floats of `format`.
    #[inline]
    pub fn float(format: FloatFormat) -> Self {
        static ALL: [OnceLock<Type>; FloatFormat::ALL.len()] = [const { OnceLock::new() }; FloatFormat::ALL.len()];
        *ALL[format as usize].get_or_init(|| Self::new(FloatType(format)))
    }

    shorthands! {
        i1 = Type::integer(1);
        i8 = Type::integer(8);
        i16 = Type::integer(16);
        i32 = Type::integer(32);
        i64 = Type::integer(64);
        f32 = Type::float(FloatFormat::F32);
        f64 = Type::float(FloatFormat::F64);
        index = Type::new(IndexType);
        none = Type::new(NoneType);
    }
}
