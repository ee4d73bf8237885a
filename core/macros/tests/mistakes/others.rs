use isogloss_ir::{Type, attr_def, dialect, enumeration, flags, interface, type_def};

#[type_def("t.a", syntax = "`<` $rows `>`")]
struct MissingParameter { rows: u32, columns: u32 }

#[type_def("t.a", syntax = "`<` $size `>`")]
struct UnknownParameter { width: u32 }

#[type_def("t.a", syntax = "`<` $width `,` params `>`")]
struct Twice { width: u32 }

#[attr_def("t.a", syntax = "`<` $width")]
struct Unbracketed { width: u32 }

#[attr_def("t.a", syntax = "`<` type($of) `>`")]
struct DirectiveOfOps { of: Type }

#[enumeration]
enum NoStorage { One }

#[enumeration(i32)]
enum SameKeyword { One, #[keyword = "one"] Uno }

#[enumeration(i32)]
enum WithFields { Some(u32) }

#[flags(i32)]
enum NoBits { None = 0, Fast }

#[flags("t.a")]
enum NoEmptySet { Fast = 1 }

#[interface]
trait NoLifetime {}

#[interface]
trait Methods<'a> {
    const SIZE: u32;
    fn consume(self);
    fn visit(&self, visit: impl Fn());
    fn cost(&self) -> u32;
}

#[dialect("t.u", types(MissingParameter, Twice), attributes(Unbracketed), enums(NoStorage, NoEmptySet))]
struct Dotted;

fn uses(op: MethodsOp<'_>) -> (u32, Type, NoBits) {
    (op.cost(), Type::new(MissingParameter::new(1, 2)), NoBits::FAST)
}

fn main() {}
