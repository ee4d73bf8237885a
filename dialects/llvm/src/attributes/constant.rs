//! Constants that no builtin attribute can hold.
//!
//! A constant takes its type from where it stands. Besides these it can be an integer, a float, a symbol for the
//! address of that symbol, a string for an array of `i8`, dense elements, or an array for the members of an aggregate.

use isogloss_ir::define::{Attr, Parameter};
use isogloss_ir::{Attribute, Identifier, Parsed, Parser, Part, Printer, SymbolRef, Type, attr_def};

/// The constant whose bits are all zero: `null`, `zeroinitializer`, or the token `none`.
#[attr_def("llvm.zero")]
pub struct Zero;

/// The constant `undef`.
#[attr_def("llvm.undef")]
pub struct Undef;

/// The constant `poison`.
#[attr_def("llvm.poison")]
pub struct Poison;

/// The number by which a `blockaddress` knows a block.
#[attr_def("llvm.blocktag", syntax = "`<` `id` `=` $id `>`")]
pub struct BlockTag {
    id: u32,
}

/// The address of a block: that with this tag in this function.
#[attr_def("llvm.blockaddress", syntax = "`<` struct(params) `>`")]
pub struct BlockAddress {
    function: SymbolRef,
    tag: Attr<BlockTag>,
}

/// The address of code in this shared object that does what a function does.
#[attr_def("llvm.dso_local_equivalent", parse = parse_equivalent, print = print_equivalent)]
pub struct DsoLocalEquivalent {
    function: SymbolRef,
}

fn parse_equivalent(p: &mut Parser<'_>) -> Parsed<DsoLocalEquivalent> {
    p.symbol_name().map(|name| DsoLocalEquivalent::new(SymbolRef::new(name)))
}

fn print_equivalent(equivalent: &DsoLocalEquivalent, p: &mut Printer<'_>) {
    p.text(" ").symbol_name(equivalent.function.root());
}

/// A constant with its type: `#llvm.typed<i32 = 7>`.
#[attr_def("llvm.typed", parse = parse_typed, print = print_typed)]
pub struct TypedValue {
    ty: Type,
    value: Attribute,
}

fn parse_typed(p: &mut Parser<'_>) -> Parsed<TypedValue> {
    p.enclosed("<", ">", <TypedValue as Parameter>::parse)
}

fn print_typed(typed: &TypedValue, p: &mut Printer<'_>) {
    Parameter::print(typed, p.text("<"));
    p.text(">");
}

/// `type = value`
impl Parameter for TypedValue {
    fn parse(p: &mut Parser<'_>) -> Parsed<Self> {
        let ty = p.ty()?;
        p.expect("=")?;
        let is_plain = p.is_at_number() && (ty.is_integer() || ty.is_float());
        Ok(Self { ty, value: if is_plain { p.attribute_of(ty)? } else { p.attribute()? } })
    }

    fn print(&self, p: &mut Printer<'_>) {
        p.print(self.ty).text(" = ");
        match (self.value.as_integer(), self.value.as_float()) {
            (Some(bits), _) if self.value.ty() == Some(self.ty) => p.integer(&bits, self.ty),
            (_, Some(number)) if self.value.ty() == Some(self.ty) => p.print(number),
            _ => p.print(&self.value),
        };
    }

    fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>)) {
        visit(Part::Type(self.ty));
        visit(Part::Attribute(&self.value));
    }

    fn replace_parts(&mut self, new: &mut isogloss_ir::NewParts) {
        new.ty(&mut self.ty);
        new.attribute(&mut self.value);
    }
}

/// A constant expression, under its keyword in LLVM IR:
/// `#llvm.expr<getelementptr with [inbounds] of i8 [!llvm.ptr = @table, i64 = 8]>`.
///
/// `splat`, `ptrauth`, `no_cfi` and `dso_local_equivalent` are expressions too. So is `blockaddress`, of a function
/// and a block's tag, and `asm`, of two strings.
#[attr_def("llvm.expr", syntax = "`<` $opcode (`with` $flags^)? (`inrange` $range^)? (`of` $source^)? $operands `>`")]
pub struct Expression {
    opcode: Identifier,
    /// The words after the opcode, such as `nuw` or a predicate.
    flags: Vec<Identifier>,
    /// The two bounds of an `inrange`; or, as it was up to LLVM 18, the position of the operand that it marks.
    range: Vec<i64>,
    /// The type that a `getelementptr` steps through.
    source: Option<Type>,
    operands: Vec<TypedValue>,
}

impl Expression {
    /// An expression with no flags.
    pub fn plain(opcode: &str, operands: impl IntoIterator<Item = TypedValue>) -> Self {
        Self::new(opcode.into(), Vec::new(), Vec::new(), None, operands.into_iter().collect())
    }
}
