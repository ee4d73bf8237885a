use isogloss_ir::constraints::{AnyType, I32};
use isogloss_ir::{Builder, ValueId, op};

#[op("t.a", syntax = "$lhs attr-dict")]
struct MissingOperand { lhs: Operand<I32>, rhs: Operand<I32>, sum: Output<I32> }

fn uses(builder: &mut Builder<'_>, value: ValueId) -> ValueId {
    MissingOperand::build(builder, value, value)
}

#[op("t.a", syntax = "attr-dict")]
struct MissingRegion { body: Region }

#[op("t.a", syntax = "attr-dict")]
struct MissingTypes { values: Vec<Output<AnyType>> }

#[op("t.a", syntax = "$value")]
struct MissingDictionary { value: Operand<I32> }

#[op("t.a", syntax = "$valeu attr-dict")]
struct UnknownField { value: Operand<I32> }

#[op("t.a", syntax = "$value $value attr-dict")]
struct Twice { value: Operand<I32> }

#[op("t.a", syntax = "$a $b attr-dict type(operands) type($b)")]
struct TypeTwice { a: Operand<I32>, b: Operand<I32> }

#[op("t.a", syntax = "$result attr-dict")]
struct NamedResult { result: Output<I32> }

#[op("t.a", syntax = "type($count) attr-dict")]
struct TypeOfProperty { count: Property<i32> }

#[op("t.a", syntax = "$a, $b attr-dict")]
struct BarePunctuation { a: Operand<I32>, b: Operand<I32> }

#[op("t.a", syntax = "to $value attr-dict")]
struct BareKeyword { value: Operand<I32> }

#[op("t.a", syntax = "`=>` attr-dict")]
struct UnknownLiteral;

#[op("t.a", syntax = "attr-dict `:")]
struct OpenBackquote;

#[op("t.a", syntax = "(`to` $value)? attr-dict")]
struct NoAnchor { value: Option<Operand<I32>> }

#[op("t.a", syntax = "(`to`^ $value)? attr-dict")]
struct LiteralAnchor { value: Option<Operand<I32>> }

#[op("t.a", syntax = "(`to` $value^) attr-dict")]
struct NoQuestionMark { value: Option<Operand<I32>> }

#[op("t.a", syntax = "(`to` $value^)? attr-dict")]
struct RequiredInGroup { value: Operand<I32> }

#[op("t.a", syntax = "$exact attr-dict")]
struct BareFlag { exact: Flag }

#[op("t.a", syntax = "oilist($value) attr-dict")]
struct ClauseWithoutKeyword { value: Option<Operand<I32>> }

#[op("t.a", syntax = "custom<Size>(ref($value)) $value attr-dict")]
struct EarlyReference { value: Operand<I32> }

#[op("t.a", syntax = "attr-dict $body")]
struct RegionAsDictionary { body: Region }

#[op("t.a", syntax = "$values `,` $last attr-dict")]
struct CommaAfterList { values: Vec<Operand<I32>>, last: Operand<I32> }

#[op("t.a", syntax = "attr-dict functional-type(results)")]
struct HalfAFunction;

fn main() {}
