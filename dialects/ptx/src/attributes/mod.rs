//! The attributes of the `ptx` dialect. Where one has `Display`, that is its spelling in PTX.

/// Makes `$name` the attribute `$mnemonic`. It needs the methods `parse_inside`, `print_inside`, `check` and `size`.
macro_rules! attribute {
    ($name:ident, $mnemonic:literal, $doc:literal $(, symbols = $symbols:ident)?) => {
        impl isogloss_ir::Payload for $name {
            fn print(&self, p: &mut isogloss_ir::Printer<'_>) {
                p.mnemonic("#", self);
            }

            fn verify(&self) -> Result<(), isogloss_ir::Invalid> {
                self.check()
            }

            fn text_size(&self) -> usize {
                self.size()
            }

            $(fn visit_parts(&self, visit: &mut dyn FnMut(isogloss_ir::Part<'_>)) {
                self.$symbols.iter().map(isogloss_ir::Part::Attribute).for_each(visit);
            }

            fn replace_parts(&self, new: &mut isogloss_ir::NewParts) -> Option<Self> {
                let mut copy = self.clone();
                for symbol in copy.$symbols.iter_mut() {
                    new.attribute(symbol);
                }
                Some(copy)
            })?
        }

        impl isogloss_ir::AttrDef for $name {}

        impl isogloss_ir::define::Mnemonic for $name {
            const NAME: &'static str = $mnemonic;
            const DOC: &'static str = $doc;

            fn parse_body(p: &mut isogloss_ir::Parser<'_>) -> isogloss_ir::Parsed<Self> {
                p.enclosed("<", ">", Self::parse_inside)
            }

            fn print_body(&self, p: &mut isogloss_ir::Printer<'_>) {
                self.print_inside(p.text("<"));
                p.text(">");
            }
        }

        impl isogloss_ir::define::PropertyValue for $name {
            type Owned = Self;
            type Ref<'a> = &'a Self;

            fn summary() -> String {
                concat!("a #", $mnemonic).into()
            }

            fn read(attribute: &isogloss_ir::Attribute) -> Option<&Self> {
                attribute.get()
            }

            fn write(value: Self) -> isogloss_ir::Attribute {
                isogloss_ir::Attribute::new(value)
            }

            fn try_write(value: Self) -> Result<isogloss_ir::Attribute, isogloss_ir::Invalid> {
                isogloss_ir::Attribute::try_new(value)
            }

            fn starts(p: &isogloss_ir::Parser<'_>) -> bool {
                p.is_at("<") || p.is_at("#")
            }

            fn parse(p: &mut isogloss_ir::Parser<'_>) -> isogloss_ir::Parsed<isogloss_ir::Attribute> {
                p.mnemonic_or::<Self, _>(isogloss_ir::Attribute::try_new, isogloss_ir::Parser::attribute)
            }

            fn print(attribute: &isogloss_ir::Attribute, p: &mut isogloss_ir::Printer<'_>) {
                match attribute.get::<Self>() {
                    Some(payload) => p.mnemonic_body(attribute, payload),
                    None => {
                        p.print(attribute);
                    }
                }
            }
        }
    };
}

mod arguments;
mod constant;
mod declaration;
mod directives;
mod modifiers;
mod signature;
mod target;

pub use arguments::{Argument, Arguments};
pub(crate) use constant::DEPTH_LIMIT;
pub use constant::{Constant, Initializer, SectionData, SectionEntry};
pub use declaration::{Declaration, Linkage, StateSpace};
pub(crate) use directives::language_number;
pub use directives::{Directive, Directives};
use isogloss_ir::{Attribute, Float, FloatFormat, Parsed, Parser, Printer};
pub use modifiers::{Comparison, Modifiers, Rounding};
pub use signature::{Preserved, Signature};
pub use target::{Target, TargetOption};

/// The attribute that names the register of each result: a hint to the writer. The reader sets it where debug sections
/// may refer to registers, and where one register holds unrelated values in turn.
pub const REGISTER_NAMES: &str = "ptx.names";

/// Reads `(1.5)`, and gives the bits.
fn parse_float(p: &mut Parser<'_>, format: FloatFormat) -> Parsed<u64> {
    p.enclosed("(", ")", |p| p.float(format)).map(|float| float.bits() as u64)
}

/// Prints `f32(1.5)`.
fn print_float(p: &mut Printer<'_>, format: FloatFormat, bits: u64) {
    let float = Attribute::from(Float::from_bits(format, bits.into()));
    p.text(format.name()).text("(").attribute_without_type(&float).text(")");
}

/// Reads `+ 4`, if it is next.
fn parse_offset(p: &mut Parser<'_>) -> Parsed<Option<i64>> {
    integer_after(p, "+")
}

/// Reads `keyword` and an integer, if `keyword` is next.
fn integer_after<T: TryFrom<i128>>(p: &mut Parser<'_>, keyword: &str) -> Parsed<Option<T>> {
    if p.eat(keyword) { p.integer().map(Some) } else { Ok(None) }
}
