//! The builtins that `--convert-sil-to-arc` lowers, against plain arithmetic, and the limits of its layouts.

use isogloss::passes::Pipeline;
use isogloss::passes::interpreter::{Datum, Machine};
use isogloss::sil::passes::ConvertSilToArc;
use isogloss::{BitInt, Diagnostics, Ir};
use isogloss_tests::{context, run};

fn lowered(body: &str) -> Result<Ir, Diagnostics> {
    let mut ir = Ir::parse(&context(), &format!("module attributes {{sil.current_rules}} {{ {body} }}"))?;
    isogloss::verify(ir.root())?;
    Pipeline::new().with(ConvertSilToArc::default()).run(&mut ir)?;
    Ok(ir)
}

/// Checks a builtin on all integers of four bits. `operands` picks from `%x`, `%y` and a flag. `model` gets them signed
/// or not, and gives the results before they wrap, or `None` where there are none.
fn check(name: &str, operands: usize, result: &str, is_signed: bool, model: impl Fn(i64, i64) -> Option<Vec<i64>>) {
    let (values, types) = (["%x", "%y", "%flag"][..operands].join(", "), ["i4", "i4", "i1"][..operands].join(", "));
    let ir = lowered(&format!(
        r#"sil.func @f : !sil.function<thin (i4, i4, i1) -> ({result})> {{
           ^entry(%x: i4, %y: i4, %flag: i1):
             %0 = sil.builtin {values} {{operation = "{name}"}} : {types} -> {result}
             sil.return %0 : {result}
           }}"#
    ));
    let (ir, range) = (ir.unwrap(), if is_signed { -8..8 } else { 0..16 });
    let mut machine = Machine::new(ir.root());
    for (x, y) in range.clone().flat_map(|x| range.clone().map(move |y| (x, y))) {
        let Some(wanted) = model(x, y) else { continue };
        let found = machine.call("f", [(4, x), (4, y), (1, 1)].map(|(bits, it)| Datum::from(BitInt::new(bits, it))));
        let found: Vec<BitInt> = found.unwrap().iter().map(|it| it.as_integer().unwrap().clone()).collect();
        assert_eq!(found.len(), wanted.len());
        let wanted: Vec<_> = found.iter().zip(wanted).map(|(like, it)| BitInt::new(like.width(), it)).collect();
        assert_eq!(found, wanted, "{name} of {x} and {y}");
    }
}

type Operation = fn(i64, i64) -> i64;

#[test]
fn arithmetic_wraps_and_tells_of_overflow() {
    let operations: [(&str, Operation); 3] = [("add", |x, y| x + y), ("sub", |x, y| x - y), ("mul", |x, y| x * y)];
    for (stem, operation) in operations {
        check(&format!("{stem}_Int4"), 2, "i4", true, |x, y| Some(vec![operation(x, y)]));
        for (sign, range) in [("s", -8..8), ("u", 0..16)] {
            let model = |x, y| Some(vec![operation(x, y), (!range.contains(&operation(x, y))).into()]);
            check(&format!("{sign}{stem}_with_overflow_Int4"), 3, "!sil.tuple<i4, i1>", sign == "s", model);
        }
    }
}

#[test]
fn divisions_bits_and_comparisons() {
    let operations: [(&str, &str, Operation); 10] = [
        ("sdiv", "udiv", |x, y| x / y),
        ("srem", "urem", |x, y| x % y),
        ("ashr", "lshr", |x, y| x >> y),
        ("shl", "shl", |x, y| x << y),
        ("and", "and", |x, y| x & y),
        ("xor", "xor", |x, y| x ^ y),
        ("or", "or", |x, y| x | y),
        ("cmp_slt", "cmp_ult", |x, y| (x < y).into()),
        ("cmp_sge", "cmp_uge", |x, y| (x >= y).into()),
        ("cmp_ne", "cmp_ne", |x, y| (x != y).into()),
    ];
    for (signed, unsigned, operation) in operations {
        for (stem, is_signed) in [(signed, true), (unsigned, false)] {
            let result = if stem.starts_with("cmp") { "i1" } else { "i4" };
            let model = |x, y| (1..4).contains(&y).then(|| vec![operation(x, y)]);
            check(&format!("{stem}_Int4"), 2, result, is_signed, model);
        }
    }
}

#[test]
fn casts() {
    check("sext_Int4_Word", 1, "index", true, |x, _| Some(vec![x]));
    check("zextOrBitCast_Int4_Int8", 1, "i8", false, |x, _| Some(vec![x]));
    check("truncOrBitCast_Int4_Int4", 1, "i4", true, |x, _| Some(vec![x]));
    check("trunc_Int4_Int2", 1, "i2", true, |x, _| Some(vec![x]));
    for (sign, range) in [("s", -2..2), ("u", 0..4)] {
        let model = |x, _| Some(vec![x, (!range.contains(&x)).into()]);
        check(&format!("{sign}_to_{sign}_checked_trunc_Int4_Int2"), 1, "!sil.tuple<i2, i1>", sign == "s", model);
    }
}

#[test]
fn a_type_that_doubles_meets_a_limit_unless_it_is_empty() {
    let program = |members: &str, levels: usize| {
        let double = |it: usize| {
            format!("sil.declare struct S{} members [a: !sil.named<S{it}>, b: !sil.named<S{it}>]\n", it + 1)
        };
        let function = format!("sil.func @f : !sil.function<thin () -> (!sil.named<S{levels}>)> {{ sil.unreachable }}");
        lowered(&format!("sil.declare struct S0 {members}\n{}{function}", (0..levels).map(double).collect::<String>()))
    };
    assert!(program("members [x: i64]", 8).is_ok() && program("", 60).is_ok());
    assert!(program("members [x: i64]", 9).unwrap_err().to_string().contains("limit of 256 words"));
    assert!(program("", 70).unwrap_err().to_string().contains("limit of 64 types"));
}

/// The errors of lowering Swift's `text`, and then running its function `name`.
fn errors_of_run(text: &str, name: &str) -> String {
    run(&["--from=sil", "--convert-sil-to-arc", "--arc-optimize", &format!("--run={name}")], text).errors
}

#[test]
fn a_read_during_a_change_of_the_same_field_traps() {
    let text = include_str!("../mlir/sil/to_arc_exclusivity.sil");
    assert_eq!(errors_of_run(text, "apart"), "");
    assert!(errors_of_run(text, "overlapping").contains("the field `first` is changed during another access"));
}

#[test]
fn a_deallocator_that_frees_another_object_traps() {
    let program = |freed: &str| {
        format!(
            "class Cell {{}}
             sil @make : $@convention(thin) () -> @owned Cell {{\nbb0:\n%0 = alloc_ref $Cell\nreturn %0\n}}
             sil @free : $@convention(method) (@owned Cell) -> () {{\nbb0(%own : $Cell):
               %0 = function_ref @make : $@convention(thin) () -> @owned Cell\n{freed}\n%1 = tuple ()\nreturn %1\n}}
             sil @main : $@convention(thin) () -> () {{\nbb0:
               %0 = alloc_ref $Cell\nstrong_release %0\n%1 = tuple ()\nreturn %1\n}}
             sil_vtable Cell {{\n#Cell.deinit!deallocator: @free\n}}"
        )
    };
    assert_eq!(errors_of_run(&program("dealloc_ref %own"), "main"), "");
    assert!(
        errors_of_run(&program("%other = apply %0()\ndealloc_ref %other"), "main").contains("frees another object")
    );
    assert!(errors_of_run(&program(""), "main").contains("must free its object before it returns"));
}
