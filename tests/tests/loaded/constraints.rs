//! What the verifier makes of constraints and traits, and the evaluator of C++ behind that.

use isogloss::ods::{GapKind, LoadedDialect};

use crate::{context_of, context_with, in_function, library, read};

#[test]
fn each_rule_rejects_an_op_and_accepts_a_near_miss() {
    let pool = |input: &str, stride: i64| {
        let properties = format!("axis = #toy<axis x>, operandSegmentSizes = array<i32: 1, 0>, stride = {stride}");
        format!(
            r#"%t = "t.in"() : () -> {input}  %0:2 = "toy.pool"(%t) <{{{properties}}}> : ({input}) -> (tensor<f32>, !toy.token)"#
        )
    };
    let add = |ty: &str| format!(r#"%0 = "toy.add"(%arg2, %arg2) : (tensor<4xf32>, tensor<4xf32>) -> {ty}"#);
    let get = |ty: &str| format!(r#"%0 = "toy.get"(%arg1) : (!toy.cell<f32>) -> {ty}"#);
    let compare =
        |test: i32| format!(r#"%0 = "toy.compare"(%arg0, %arg0) <{{test = {test} : i32}}> : (f32, f32) -> i1"#);
    let zip = |operands: &str, types: &str| format!(r#"%0 = "toy.zip"({operands}) : ({types}) -> i1"#);
    let share = |value: &str, ty: &str| format!(r#"%0 = "toy.share"({value}) <{{share = 1}}> : ({ty}) -> i1"#);
    let cases = [
        (pool("tensor<4xi32>", 2), "to be a tensor of a float", pool("tensor<4xf16>", 2)),
        (pool("vector<4xf32>", 2), "to be a tensor of a float", pool("tensor<*xf32>", 2)),
        (pool("tensor<4xf32>", 3), "to be a power of two", pool("tensor<4xf32>", 4)),
        (add("tensor<5xf32>"), "one shape", add("tensor<*xf32>")),
        (add("tensor<4xf16>"), "one element type", add("tensor<4xf32>")),
        (get("f16"), "the value is the cell's content", get("f32")),
        (compare(3), "needs `test`", compare(2)),
        (zip("%arg3, %arg3, %arg3", "i1, i1, i1"), "lists of one size", zip("%arg3, %arg3", "i1, i1")),
        // One half of this constraint cannot be evaluated, and the other still counts.
        (share("%arg0", "f32"), "to be shareable", share("%arg4", "i64")),
        (r#""t.op"() ({ toy.end }) : () -> ()"#.into(), "directly in 'toy.scope'", "toy.scope { toy.end }".into()),
    ];
    let context = context_with(&library());
    for (wrong, message, right) in cases {
        let error = read(&context, &in_function(&wrong)).err().unwrap_or_default();
        assert!(error.contains(message), "{wrong} gave: {error}");
        read(&context, &in_function(&right)).unwrap();
    }
}

/// Whether an operand of type `ty` meets the C++ `condition`, and whether the report calls that fully checked.
fn verdict(condition: &str, ty: &str) -> (bool, bool) {
    let context = context_of(&format!(
        r#"def TakeOp : Op<D, "take"> {{ let arguments = (ins TypeConstraint<CPred<[{{ {condition} }}]>, "right">:$x); }}"#
    ));
    let is_accepted = read(&context, &format!(r#"%0 = "t.in"() : () -> {ty}  "d.take"(%0) : ({ty}) -> ()"#)).is_ok();
    (is_accepted, LoadedDialect::of(&context, "d").unwrap().gaps().iter().all(|gap| gap.kind != GapKind::Constraint))
}

#[test]
fn expressions_are_evaluated() {
    let cases = [
        ("$_self.isInteger(2 * (3 + 1)) /* a byte */", "ui8", "i16"),
        ("isa<mlir::IndexType, ::mlir::Float16Type>($_self)", "f16", "bf16"),
        (
            "cast<ShapedType>($_self).getRank() < 2 ? true : $_self.getShape()[0] == 0x10",
            "tensor<16x2xi1>",
            "tensor<2x16xi1>",
        ),
        (
            "llvm::all_of(cast<VectorType>($_self).getShape(), [&](int64_t n) { return n % 2 == 0; })",
            "vector<2x4xi8>",
            "vector<2x3xi8>",
        ),
        ("llvm::any_of($_self.getTypes(), [](const Type &t) { return t.isF32(); })", "tuple<i1, f32>", "tuple<i1>"),
        (
            "[&] { auto e = getElementTypeOrSelf($_self); if (e.isIndex()) return true; return e.isF64(); }()",
            "memref<index>",
            "i1",
        ),
        ("llvm::is_contained({8, 16}, $_self.getIntOrFloatBitWidth())", "f16", "f32"),
        ("$_self == VectorType::get({4}, IntegerType::get($_self.getContext(), 1))", "vector<4xi1>", "vector<[4]xi1>"),
        ("llvm::Log2_64_Ceil(std::max(2, $_self.getRank())) == llvm::Log2_32(7)", "tensor<1x1x1xi1>", "tensor<1xi1>"),
        ("$_self.getDimSize(0) <= std::numeric_limits<int8_t>::max()", "tensor<127xi1>", "tensor<128xi1>"),
        (
            "$_self.getTypes()[0] == FunctionType::get($_ctxt, {}, TupleType::get($_ctxt, {}))",
            "tuple<() -> tuple<>>",
            "tuple<() -> ()>",
        ),
        ("dyn_cast<MemRefType>($_self) && !$_self.hasStaticShape()", "memref<?xi1>", "tensor<?xi1>"),
    ];
    for (condition, accepted, rejected) in cases {
        assert_eq!(
            [verdict(condition, accepted), verdict(condition, rejected)],
            [(true, true), (false, true)],
            "{condition}"
        );
    }
}

#[test]
fn what_is_not_understood_rejects_nothing_and_is_reported() {
    let deep = format!("{}false{}", "(".repeat(5000), ")".repeat(5000));
    let long = format!("0{} == 1", " + 0".repeat(5000));
    for condition in
        ["isFine($_self)", "!isFine($_self)", "$_self.isF32() || isa<Mine>($_self)", "for (;;) ; }", &deep, &long]
    {
        assert_eq!(verdict(condition, "i1"), (true, false), "{condition}");
    }
    assert_eq!(verdict("(new Thing)->works() && $_self.isF32()", "i1"), (false, false));
}
