use isogloss_ir::constraints::{AnyType, I32};
use isogloss_ir::interfaces::MemoryEffects;
use isogloss_ir::{Op, op, type_def};

struct Plain;

#[op("t.a", syntax = "$value attr-dict")]
struct NoExactType { value: Operand<AnyType>, result: Output<I32> }

#[op("t.a", syntax = "attr-dict")]
struct NoExactResult { result: Output<AnyType> }

#[op("t.a")]
struct NoConstraint { value: Operand<Plain> }

#[op("t.a", syntax = "$value attr-dict")]
struct NoProperty { value: Property<Plain> }

#[op("t.a", traits(Plain))]
struct NoTrait;

#[op("t.a", interfaces(MemoryEffects))]
struct NoImpl;

#[op("t.a")]
struct NoShape { body: Region<TwoBlocks> }

#[op("t.a", verify = check)]
struct WrongHook;

fn check(_: Op<'_>) -> bool {
    true
}

#[op("t.a", syntax = "custom<Size>($size) attr-dict")]
struct NoCustomFunctions { size: Property<i32> }

#[type_def("t.a")]
struct NoParameter { letter: char }

fn main() {}
