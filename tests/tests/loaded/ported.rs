//! The dialect "toy", ported from TableGen.

use isogloss::{Attribute, Text, Type, attr_def, attributes, constraints, define, dialect};
use isogloss::{enumeration, flags, op, traits, type_constraint, type_def};

/// A dialect that has a little of everything.
#[dialect(
    "toy",
    ops(ConstantOp, AddOp, CompareOp, NewOp,
        GetOp, SetOp, PoolOp, ZipOp,
        ScopeOp, EndOp, GlobalOp, FuncOp,
        SliceOp, ShareOp, LocalFenceOp),
    types(TokenType, CellType, BlobType),
    attributes(WindowAttr),
    enums(FlagsAttr, AxisAttr)
)]
pub struct ToyDialect;

/// a token
#[type_def("toy.token")]
pub struct TokenType {}

/// a cell
#[type_def("toy.cell", syntax = "`<` $content (`,` $depth^)? `>`")]
pub struct CellType {
    content: Type,
    #[default(1)]
    depth: u32,
}

// TODO(port): give `bytes` a type that stands for `Bytes`
// TODO(port): write `parse` and `print`, which are in C++
/// a blob
#[type_def("toy.blob")]
pub struct BlobType {
    bytes: Attribute,
}

/// FlagsAttr
#[flags("toy.flags", separator = "|")]
pub enum FlagsAttr {
    /// `none`
    None = 0,
    /// `fast`
    Fast = 1,
    /// `exact`
    Exact = 2,
}

// TODO(port): this is spelled `#toy.axis<keyword>`, but TableGen gives it the syntax "$value"
/// AxisAttr
#[enumeration("toy.axis")]
pub enum AxisAttr {
    /// `x`
    X = 0,
    /// `y`
    Y = 1,
}

/// a window
#[attr_def("toy.window", syntax = "`<` struct(params) `>`")]
pub struct WindowAttr {
    sizes: define::CommaList<i64>,
    label: Option<Text>,
    #[name = "isPadded"]
    #[default(false)]
    is_padded: bool,
}

// TODO(port): port the trait or interface `ConstantLike`
/// A number.
///
/// For example:
///
/// ```text
/// %number = toy.constant 1
/// ```
#[op("toy.constant", traits(traits::Pure), syntax = "$value attr-dict")]
pub struct ConstantOp {
    value: Property<i32>,
    result: Output<constraints::I32>,
}

/// `toy.add`
#[op(
    "toy.add",
    traits(traits::Pure),
    same_type(lhs, rhs, sum),
    syntax = "operands (`with` $flags^)? attr-dict `:` type($sum)"
)]
pub struct AddOp {
    lhs: Operand<constraints::AnyType>,
    rhs: Operand<constraints::AnyType>,
    #[default(FlagsAttr::NONE)]
    flags: Property<FlagsAttr>,
    sum: Output<constraints::AnyType>,
}

/// a Test
#[enumeration(i32)]
pub enum Test {
    /// `lt`
    #[keyword = "lt"]
    Less = 0,
    /// `eq`
    #[keyword = "eq"]
    Equal = 1,
    /// `1ulp`
    #[keyword = "1ulp"]
    Near = 2,
}

/// `toy.compare`
#[op(
    "toy.compare",
    traits(traits::Pure),
    same_type(lhs, rhs),
    syntax = "$test $lhs `,` $rhs attr-dict `:` type($lhs)"
)]
pub struct CompareOp {
    test: Property<Test>,
    lhs: Operand<constraints::AnyFloat>,
    rhs: Operand<constraints::AnyFloat>,
    holds: Output<constraints::I1>,
}

// TODO(port): implement `MemoryEffects`; until then, passes assume any effect
/// `toy.new`
#[op("toy.new", syntax = "attr-dict `:` qualified(type($cell))")]
pub struct NewOp {
    /// The new cell.
    cell: Output<CellType>,
}

// TODO(port): check, or give by `#[infer]`: the value is the cell's content
// TODO(port): implement `MemoryEffects`; until then, passes assume any effect
// TODO(port): add `syntax = "$cell attr-dict `:` type($cell)"`; for now the type of `value` needs an `#[infer]`
/// `toy.get`
#[op("toy.get")]
pub struct GetOp {
    cell: Operand<CellType>,
    value: Output<constraints::AnyType>,
}

// TODO(port): check, or give by `#[infer]`: the value is the cell's content
// TODO(port): implement `MemoryEffects`; until then, passes assume any effect
// TODO(port): add `syntax = "(`volatile` $isVolatile^)? $cell `,` $value attr-dict `:` type($cell)"`; for now the type of `value` needs an `#[infer]`
/// `toy.set`
#[op("toy.set")]
pub struct SetOp {
    cell: Operand<CellType>,
    value: Operand<constraints::AnyType>,
    #[name = "isVolatile"]
    is_volatile: Flag,
}

// TODO(port): this allows any type; write the test `((isa<TensorType>($_self)) && ([](Type e) { return (isa<FloatType>(e)); }(cast<ShapedType>($_self).getElementType())))`
type_constraint! {
    /// a tensor of a float
    pub ATensorOfAFloat = "a tensor of a float", |_| true;
}

// TODO(port): check that `stride` is: a power of two
/// `toy.pool`
#[op(
    "toy.pool",
    syntax = "$axis `(` $inputs `)` oilist(`after` $after | `window` $window | `stride` $stride) attr-dict `:` functional-type($inputs, $pooled)"
)]
pub struct PoolOp {
    inputs: Vec<Operand<ATensorOfAFloat>>,
    after: Option<Operand<TokenType>>,
    axis: Property<AxisAttr>,
    window: Option<Property<WindowAttr>>,
    #[default(1)]
    stride: Property<i64>,
    pooled: Output<constraints::AnyTensor>,
    done: Output<TokenType>,
}

// TODO(port): check, or give by `#[infer]`: the types match
// TODO(port): add `syntax = "`[` $left `]` `by` ` ` `[` $masks `]` attr-dict `:` type($left)"`; for now the type of `zipped` cannot be inferred; add `type($zipped)` to the syntax
/// `toy.zip`
#[op("toy.zip", equal_sizes)]
pub struct ZipOp {
    left: Vec<Operand<constraints::AnyType>>,
    masks: Vec<Operand<constraints::I1>>,
    zipped: Vec<Output<constraints::AnyType>>,
}

/// `toy.scope`
#[op("toy.scope", terminator = EndOp, default_dialect = "toy", syntax = "regions attr-dict")]
pub struct ScopeOp {
    body: Region<AtMostOneBlock>,
}

/// `toy.end`
#[op("toy.end", traits(traits::HasParent<ScopeOp<'static>>, traits::Terminator), syntax = "attr-dict")]
pub struct EndOp {}

/// `toy.global`
#[op("toy.global", traits(traits::Symbol), syntax = "$sym_name (`is` `fresh`):(`=` $alias^)? attr-dict")]
pub struct GlobalOp {
    sym_name: Property<define::SymbolName>,
    alias: Option<Property<define::FlatSymbol>>,
}

// TODO(port): port the trait or interface `FunctionOpInterface`
// TODO(port): write `parse` and `print`, which are in C++
/// `toy.func`
#[op("toy.func", traits(traits::IsolatedFromAbove, traits::Symbol))]
pub struct FuncOp {
    sym_name: Property<define::SymbolName>,
    function_type: Property<Type>,
    arg_attrs: Option<Property<attributes::Array>>,
    res_attrs: Option<Property<attributes::Array>>,
    body: Region,
}

// TODO(port): add `syntax = "custom<DynamicIndexList>($indices, $statics) attr-dict"`; for now the directive `DynamicIndexList` is missing
/// `toy.slice`
#[op("toy.slice")]
pub struct SliceOp {
    indices: Vec<Operand<constraints::I64>>,
    statics: Property<Vec<i64>>,
}

// TODO(port): this allows any type; write the test `((!((isa<FloatType>($_self)))) && (isShareable($_self)))`
type_constraint! {
    /// shareable
    pub Shareable = "shareable", |_| true;
}

// TODO(port): implement `MemoryEffects`; until then, passes assume any effect
// TODO(port): add `syntax = "custom<Percent>($share) `of` $value attr-dict `:` type($value)"`; for now the directive `Percent` is missing
// TODO(port): write `verify` after the C++
/// `toy.share`
#[op("toy.share")]
pub struct ShareOp {
    share: Property<i64>,
    value: Operand<Shareable>,
    granted: Output<constraints::I1>,
}

// TODO(port): `delay` is a C++ `optional<int64_t>` in MLIR, which shows in its bytecode
// TODO(port): if `delay` is absent, it stands for `nullopt`
// TODO(port): `level` is a C++ `int32_t` in MLIR, which shows in its bytecode
/// `toy.fence.local`
#[op("toy.fence.local", syntax = "(`strong` $strong^)? (`delay` $delay^)? prop-dict attr-dict")]
pub struct LocalFenceOp {
    delay: Option<Property<Attribute>>,
    strong: Flag,
    level: Property<i32>,
}
