use isogloss_ir::constraints::{AnyType, I32};
use isogloss_ir::traits::Terminator;
use isogloss_ir::{Verdict, dialect, op};

#[op("nameless")]
struct Unqualified;

#[op("t.a", trait(Terminator))]
struct UnreadableOptions;

#[op("t.a", verifier = check)]
struct UnknownOption;

#[op("t.a", verify = check, verify = check)]
struct RepeatedOption { value: Operand<I32> }

fn check(op: RepeatedOption<'_>) -> Verdict {
    op.value().ty();
    Ok(())
}

#[op("t.a", print = print)]
struct LoneHook;

#[op("t.a", syntax = "attr-dict", parse = parse, print = print)]
struct SyntaxAndHooks;

#[op("t.a")]
struct Tuple(Operand<I32>);

#[op("t.a")]
struct Generic<T> { value: Operand<I32> }

#[op("t.a", syntax = "$count attr-dict")]
struct UnknownKind { count: u32 }

#[op("t.a")]
struct NoConstraint { value: Operand }

#[op("t.a")]
struct WrongWrapper { values: Vec<Property<i32>> }

#[op("t.a")]
struct EarlyList { cases: Vec<Region>, last: Region }

#[op("t.a")]
struct Unsized { rows: Vec<Vec<Operand<I32>>> }

#[op("t.a")]
struct MisplacedMark { #[default(1)] value: Operand<I32> }

#[op("t.a")]
struct SameName { a: Flag, #[name = "a"] b: Flag }

#[op("t.a", same_type(input, output))]
struct UnknownTie { input: Operand<AnyType>, result: Output<AnyType> }

#[op("t.a")]
struct InferredFromList { inputs: Vec<Operand<AnyType>>, #[infer(inputs)] result: Output<AnyType> }

#[op("t.a")]
struct NoTerminator { target: Successor }

#[op("t.a", traits(Terminator))]
struct SingleArgument { #[operands(value)] target: Successor, value: Operand<I32> }

#[op("t.a", terminator = SingleArgument)]
struct NoRegion;

#[dialect("t", ops(Unqualified, UnreadableOptions, UnknownOption, Tuple, Generic, UnknownKind, InferredFromList))]
struct Uses;

fn main() {}
