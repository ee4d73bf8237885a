//! What the ops of the arith dialect compute, and that folds and patterns keep it.

use std::fmt::Write;

use isogloss::arith::ops::Constant;
use isogloss::passes::interpreter::{Datum, Machine, RunError, TrapKind};
use isogloss::passes::{Canonicalize, Pipeline};
use isogloss::{BitInt, Float, FloatFormat, Ir, Type};
use isogloss_tests::{context, read};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn canonicalized(text: &str) -> Ir {
    let mut ir = read(text);
    Pipeline::new().with(Canonicalize::default()).run(&mut ir).unwrap_or_else(|why| panic!("{why}\n{text}"));
    ir
}

fn call(ir: &Ir, arguments: &[Datum]) -> Result<Vec<Datum>, RunError> {
    Machine::new(ir.root()).call("f", arguments.iter().cloned())
}

/// A function that returns the results of `op`. Each `[1 : i8]` in it stands for a constant.
fn function_of(op: &str, results: &str) -> String {
    let (mut constants, mut line) = (String::new(), String::new());
    for (position, piece) in op.split(['[', ']']).enumerate() {
        if position % 2 == 0 {
            line += piece;
        } else {
            writeln!(constants, "%c{position} = arith.constant {piece}").unwrap();
            write!(line, "%c{position}").unwrap();
        }
    }
    let names = if results.contains(',') { "%x, %y" } else { "%x" };
    format!("func.func @f() -> ({results}) {{\n{constants}{names} = arith.{line}\nreturn {names} : {results}\n}}")
}

/// Checks what `op` gives, in the interpreter and once it is folded.
#[track_caller]
fn check(op: &str, results: &str, wanted: &str) {
    let text = function_of(op, results);
    let shown = |ir: &Ir| match call(ir, &[]) {
        Ok(values) => values.iter().map(Datum::to_string).collect::<Vec<_>>().join(" "),
        Err(why) => format!("{:?}", why.kind()).to_lowercase(),
    };
    assert_eq!(shown(&read(&text)), wanted, "{op}");
    if wanted != "poison" {
        assert_eq!(shown(&canonicalized(&text)), wanted, "{op}, folded");
    }
}

#[test]
fn integer_ops_compute_what_they_say() {
    #[rustfmt::skip]
    let cases = [
        ("addi", 127, 1, "", "-128"), ("addi", 127, 1, "overflow<nsw>", "poison"),
        ("addi", 127, 1, "overflow<nuw>", "-128"),
        ("subi", 0, 1, "overflow<nsw>", "-1"), ("subi", 0, 1, "overflow<nuw>", "poison"),
        ("muli", 16, 17, "", "16"), ("muli", -1, 2, "overflow<nuw>", "poison"), ("muli", -1, 2, "overflow<nsw>", "-2"),
        ("shli", 3, 7, "", "-128"), ("shli", 3, 8, "", "poison"), ("shli", 3, -1, "", "poison"),
        ("shli", 1, 7, "overflow<nuw>", "-128"), ("shli", 1, 7, "overflow<nsw>", "poison"),
        ("shrui", -8, 2, "exact", "62"), ("shrsi", -7, 1, "", "-4"), ("shrsi", -7, 1, "exact", "poison"),
        ("divui", -7, 2, "", "124"), ("divsi", -7, 2, "", "-3"), ("divsi", -7, 2, "exact", "poison"),
        ("divui", 1, 0, "", "undefined"), ("divsi", -128, -1, "", "undefined"),
        ("ceildivui", -7, 2, "", "125"), ("ceildivui", 0, 2, "", "0"),
        ("ceildivsi", 7, 2, "", "4"), ("ceildivsi", -7, 2, "", "-3"), ("ceildivsi", -128, -3, "", "43"),
        ("floordivsi", -7, 2, "", "-4"), ("floordivsi", 1, -2, "", "-1"), ("floordivsi", -7, -2, "", "3"),
        ("ceildivsi", -128, -1, "", "undefined"), ("floordivsi", 0, 0, "", "undefined"),
        ("remui", -7, 4, "", "1"), ("remsi", -7, 4, "", "-3"), ("remsi", -128, -1, "", "0"),
        ("remsi", 1, 0, "", "undefined"),
        ("andi", 12, 10, "", "8"), ("ori", 12, 10, "", "14"), ("xori", 12, 10, "", "6"),
        ("maxsi", -2, 1, "", "1"), ("maxui", -2, 1, "", "-2"), ("minsi", -2, 1, "", "-2"), ("minui", -2, 1, "", "1"),
    ];
    for (op, a, b, flags, wanted) in cases {
        check(&format!("{op} [{a} : i8], [{b} : i8] {flags} : i8"), "i8", wanted);
    }
    check("addui_extended [200 : i8], [100 : i8] : i8, i1", "i8, i1", "44 -1");
    check("mulsi_extended [-100 : i8], [3 : i8] : i8", "i8, i8", "-44 -2");
    check("mului_extended [-1 : index], [3 : index] : index", "index, index", "-3 2");
    check("shli [1 : i200], [130 : i200] : i200", "i200", "1361129467683753853853498429727072845824");
    check("addi [1 : i65536], [2 : i65536] : i65536", "i65536", "3");
    check("addi [1 : i65537], [2 : i65537] : i65537", "i65537", "limit");
}

#[test]
fn float_ops_compute_what_they_say() {
    let (nan, infinity) = ("0x7FC00000", "0x7F800000");
    #[rustfmt::skip]
    let cases = [
        ("addf", "1.5", "2.0", "", "3.500000e+00"), ("subf", "1.5", "2.0", "", "-5.000000e-01"),
        ("mulf", "-1.5", "0.0", "", "-0.000000e+00"), ("remf", "-7.5", "2.0", "", "-1.500000e+00"),
        ("divf", "1.0", "0.0", "fastmath<nnan>", infinity), ("divf", "1.0", "0.0", "fastmath<ninf>", "poison"),
        ("divf", "0.0", "0.0", "", nan), ("maxnumf", nan, "1.0", "fastmath<nnan>", "poison"),
        ("maximumf", "0.0", "-0.0", "", "0.000000e+00"), ("minimumf", "0.0", "-0.0", "", "-0.000000e+00"),
        ("maximumf", "1.0", nan, "", nan), ("minimumf", nan, "1.0", "", nan),
        ("maxnumf", nan, "1.0", "", "1.000000e+00"), ("minnumf", "2.0", "1.0", "", "1.000000e+00"),
    ];
    for (op, a, b, flags, wanted) in cases {
        check(&format!("{op} [{a} : f32], [{b} : f32] {flags} : f32"), "f32", wanted);
    }
    check("negf [0.0 : f16] : f16", "f16", "-0.000000e+00");
    check("scaling_extf [1.5 : f4E2M1FN], [4.0 : f32] : f4E2M1FN, f32 to f32", "f32", "6.000000e+00");
    check("scaling_truncf [12.0 : f32], [4.0 : f32] : f32, f32 to f4E2M1FN", "f4E2M1FN", "3.000000e+00");
}

#[test]
fn casts_compute_what_they_say() {
    #[rustfmt::skip]
    let cases = [
        ("extui", "-2", "i8", "", "i16", "254"), ("extsi", "-2", "i8", "", "i16", "-2"),
        ("extui", "127", "i8", "nneg", "i16", "127"), ("extui", "-2", "i8", "nneg", "i16", "poison"),
        ("uitofp", "2", "i8", "nneg", "f16", "2.000000e+00"), ("uitofp", "-2", "i8", "nneg", "f16", "poison"),
        ("index_castui", "200", "index", "nneg", "i8", "-56"), ("index_castui", "-2", "i8", "nneg", "index", "poison"),
        ("trunci", "200", "i16", "overflow<nuw>", "i8", "-56"),
        ("trunci", "200", "i16", "overflow<nsw>", "i8", "poison"),
        ("index_cast", "-2", "i8", "", "index", "-2"), ("index_castui", "-2", "i8", "", "index", "254"),
        ("index_cast", "257", "index", "", "i8", "1"),
        ("uitofp", "-2", "i8", "", "f16", "2.540000e+02"), ("sitofp", "-2", "i8", "", "f16", "-2.000000e+00"),
        ("fptoui", "200.5", "f32", "", "i8", "-56"), ("fptosi", "200.5", "f32", "", "i8", "poison"),
        ("fptosi", "-2.5", "f32", "", "i8", "-2"), ("extf", "1.5", "bf16", "", "f80", "1.500000e+00"),
        ("truncf", "2049.0", "f32", "", "f16", "2.048000e+03"),
        ("truncf", "2049.0", "f32", "upward", "f16", "2.050000e+03"),
        ("bitcast", "1.0", "f16", "", "i16", "15360"), ("bitcast", "16256", "i16", "", "bf16", "1.000000e+00"),
    ];
    for (op, value, from, flags, to, wanted) in cases {
        check(&format!("{op} [{value} : {from}] {flags} : {from} to {to}"), to, wanted);
    }
}

const INTEGER_PREDICATES: &str = "eq ne slt sle sgt sge ult ule ugt uge";
const FLOAT_PREDICATES: &str = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true";

#[test]
fn each_predicate_holds_where_it_says() {
    let cases = [
        ("cmpi", "-1", "1", "ne slt sle ugt uge"),
        ("cmpi", "1", "-1", "ne sgt sge ult ule"),
        ("cmpi", "1", "1", "eq sle sge ule uge"),
        ("cmpf", "1.0", "2.0", "olt ole one ord ult ule une true"),
        ("cmpf", "2.0", "1.0", "ogt oge one ord ugt uge une true"),
        ("cmpf", "0.0", "-0.0", "oeq oge ole ord ueq uge ule true"),
        ("cmpf", "1.0", "0x7E00", "ueq ugt uge ult ule une uno true"),
    ];
    for (op, a, b, holding) in cases {
        let (predicates, ty) = if op == "cmpi" { (INTEGER_PREDICATES, "i8") } else { (FLOAT_PREDICATES, "f16") };
        for predicate in predicates.split(' ') {
            let wanted = if holding.split(' ').any(|word| word == predicate) { "-1" } else { "0" };
            check(&format!("{op} {predicate}, [{a} : {ty}], [{b} : {ty}] : {ty}"), "i1", wanted);
        }
    }
}

#[test]
fn poison_spreads_unless_it_is_not_chosen_and_cannot_be_a_divisor() {
    let after_poison = |op: &str| {
        let constants = [("eight", "8 : i8"), ("zero", "0 : i8"), ("ones", "-1 : i8"), ("no", "false")];
        let prologue = constants.map(|(name, value)| format!("%{name} = arith.constant {value}")).join("\n");
        let body = format!("{prologue}\n%p = arith.shli %eight, %eight : i8\n%x = arith.{op} : i8\nreturn %x : i8");
        call(&read(&format!("func.func @f() -> i8 {{\n{body}\n}}")), &[]).map(|values| values[0].to_string())
    };
    assert_eq!(after_poison("muli %p, %zero").unwrap(), "poison");
    assert_eq!(after_poison("divui %p, %eight").unwrap(), "poison");
    assert_eq!(after_poison("select %no, %p, %eight").unwrap(), "8");
    assert!(after_poison("remsi %eight, %p").unwrap_err().to_string().contains("divides by poison"));
    let error = after_poison("divui %p, %zero").unwrap_err().to_string();
    assert!(error.contains(":7:6:") && error.contains("divides poison by 0"), "{error}");
    assert_eq!(after_poison("divui %p, %ones").unwrap(), "poison");
    assert_eq!(after_poison("divsi %p, %ones").unwrap_err().kind(), TrapKind::Undefined);
}

#[test]
fn tensors_are_not_interpreted() {
    let text = function_of("constant dense<1> : tensor<2xi8>", "tensor<2xi8>");
    assert_eq!(call(&read(&text), &[]).unwrap_err().kind(), TrapKind::Unsupported);
}

#[test]
fn constants_have_builders() {
    let mut ir = Ir::new(&context());
    let b = &mut ir.builder_at_end();
    let values = [
        Constant::integer(b, Type::i8(), 255),
        Constant::index(b, 3),
        Constant::bool(b, true),
        Constant::float(b, Type::f32(), 0.5),
    ];
    let shown = values.map(|value| ir.value(value).defined_by::<Constant>().unwrap().value().to_string());
    assert_eq!(shown, ["-1 : i8", "3 : index", "true", "5.000000e-01 : f32"]);
}

/// Writes a short function from a list of choices. Each op mostly uses the ones just before it, so that rules match.
struct Writer<'c> {
    choices: std::slice::Iter<'c, u8>,
    values: Vec<Type>,
    body: String,
}

fn integer_types() -> [Type; 6] {
    [Type::i1(), Type::integer(4), Type::i8(), Type::i8(), Type::i16(), Type::index()]
}

fn float_types() -> [Type; 4] {
    [FloatFormat::F8E5M2, FloatFormat::F16, FloatFormat::BF16, FloatFormat::F32].map(Type::float)
}

/// Two of each type.
fn parameters() -> Vec<Type> {
    integer_types().into_iter().chain(float_types()).flat_map(|ty| [ty, ty]).collect()
}

impl Writer<'_> {
    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.choices.next().map_or(0, |&choice| usize::from(choice) % items.len())]
    }

    fn word<'w>(&mut self, words: &'w str) -> &'w str {
        self.pick(&words.split(' ').collect::<Vec<_>>())
    }

    fn number(&mut self, ty: Type) -> Datum {
        let Some(format) = ty.float_format() else {
            let width = ty.bit_width().unwrap();
            let least = i64::MIN >> (64 - width);
            return BitInt::new(width, self.pick(&[0, 0, 1, 1, -1, -1, 2, 3, 4, 7, 8, 100, -9, least, !least])).into();
        };
        let numbers =
            [0.0, -0.0, 1.0, -1.0, 2.5, -0.5, 7.0, 8.0, 127.0, 2048.0, 1e9, f64::INFINITY, -f64::INFINITY, f64::NAN];
        Float::from_f64(format, self.pick(&numbers)).into()
    }

    fn emit(&mut self, op: &str, types: &[Type]) -> String {
        let names: Vec<_> = (0..types.len()).map(|offset| format!("%v{}", self.values.len() + offset)).collect();
        writeln!(self.body, "  {} = arith.{op}", names.join(", ")).unwrap();
        self.values.extend(types);
        self.pick(&names.iter().collect::<Vec<_>>()).clone()
    }

    /// A value of type `ty`: a constant, a recent value, or a new op of at most `depth` levels.
    fn value(&mut self, ty: Type, depth: u32) -> String {
        match self.pick(&[0, 1, 2, 2, 2]).min(depth + self.pick(&[0, 1])) {
            0 => {
                let number = self.number(ty);
                self.emit(&format!("constant {number} : {ty}"), &[ty])
            }
            2 => self.op(ty, depth - 1),
            _ => {
                let recent = (0..self.values.len()).rev().filter(|&at| self.values[at] == ty).take(3);
                format!("%v{}", self.pick(&recent.collect::<Vec<_>>()))
            }
        }
    }

    fn pair(&mut self, ty: Type, depth: u32) -> String {
        format!("{}, {}", self.value(ty, depth), self.value(ty, depth))
    }

    fn op(&mut self, ty: Type, depth: u32) -> String {
        let op =
            match self.word("select cast cast cast cast arithmetic arithmetic arithmetic arithmetic compare compare") {
                "select" => format!("select {}, {} : {ty}", self.value(Type::i1(), depth), self.pair(ty, depth)),
                "cast" => self.cast(ty, depth),
                "compare" if ty.is_bool() => {
                    let ty = self.pick(&parameters());
                    let (op, predicates) =
                        if ty.is_float() { ("cmpf", FLOAT_PREDICATES) } else { ("cmpi", INTEGER_PREDICATES) };
                    format!("{op} {}, {} : {ty}", self.word(predicates), self.pair(ty, depth))
                }
                _ => return self.arithmetic(ty, depth),
            };
        self.emit(&op, &[ty])
    }

    fn arithmetic(&mut self, ty: Type, depth: u32) -> String {
        let (names, flags) = match self.pick(&[0, 0, 0, 0, 1, 1, 1, 2, 3, 4, 5]) {
            0 | 1 if ty.is_float() => {
                ("addf subf mulf mulf divf remf maximumf minimumf maxnumf minnumf", "  fastmath<nnan>")
            }
            _ if ty.is_float() => {
                let op = format!("negf {} : {ty}", self.value(ty, depth));
                return self.emit(&op, &[ty]);
            }
            0 => ("addi addi subi subi muli muli shli", "  overflow<nsw> overflow<nuw> overflow<nsw,nuw>"),
            1 => ("andi ori xori xori", ""),
            2 => ("maxsi maxui minsi minui", ""),
            3 => ("divui divsi shrui shrsi", "  exact"),
            4 => ("ceildivui ceildivsi floordivsi remui remsi", ""),
            _ => {
                let op = format!("{} {} : {ty}", self.word("mulsi_extended mului_extended"), self.pair(ty, depth));
                return self.emit(&op, &[ty, ty]);
            }
        };
        let op = format!("{} {} {} : {ty}", self.word(names), self.pair(ty, depth), self.word(flags));
        self.emit(&op, &[ty])
    }

    /// No cast shows the bits of a float, because rules may change those of a NaN.
    fn cast(&mut self, to: Type, depth: u32) -> String {
        let from = self.pick(&parameters());
        let order = from.bit_width().cmp(&to.bit_width());
        let (names, flags) = match (from.is_float(), to.is_float()) {
            (false, false) if from.is_index() != to.is_index() => ("index_cast index_castui", ""),
            (false, false) if order.is_lt() => ("extsi extui", ""),
            (false, false) if order.is_gt() => ("trunci", "  overflow<nsw> overflow<nuw>"),
            (true, true) if order.is_lt() => ("extf", ""),
            (true, true) if order.is_gt() => ("truncf", "  upward"),
            (true, false) if !to.is_index() => ("fptosi fptoui", ""),
            (false, true) if order.is_eq() => ("sitofp uitofp bitcast", ""),
            (false, true) if !from.is_index() => ("sitofp uitofp", ""),
            _ => return format!("select {}, {} : {to}", self.value(Type::i1(), depth), self.pair(to, depth)),
        };
        let name = self.word(names);
        let flags = if matches!(name, "extui" | "uitofp" | "index_castui") { " nneg" } else { flags };
        format!("{name} {} {} : {from} to {to}", self.value(from, depth), self.word(flags))
    }
}

/// Whether `after` may stand for `before`.
fn refines(after: &Datum, before: &Datum) -> bool {
    let is_nan = |datum: &Datum| datum.as_float().is_some_and(Float::is_nan);
    after == before || matches!(before, Datum::Poison(_)) || is_nan(after) && is_nan(before)
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Config::default()
    })]

    #[test]
    fn canonicalize_keeps_every_defined_result(choices in proptest::collection::vec(any::<u8>(), 800)) {
        let mut writer = Writer { choices: choices.iter(), values: parameters(), body: String::new() };
        let inputs: Vec<Vec<Datum>> =
            (0..12).map(|_| parameters().into_iter().map(|ty| writer.number(ty)).collect()).collect();
        let types: Vec<Type> = (0..4).map(|_| writer.pick(&parameters())).chain([Type::i1()]).collect();
        let results: Vec<_> = types.iter().map(|&ty| writer.op(ty, 3)).collect();
        let named: Vec<_> = parameters().iter().enumerate().map(|(at, ty)| format!("%v{at}: {ty}")).collect();
        let (named, results) = (named.join(", "), results.join(", "));
        let types = isogloss::separated(&types, ", ").to_string();
        let text = format!("func.func @f({named}) -> ({types}) {{\n{}  return {results} : {types}\n}}", writer.body);

        let (before, after) = (read(&text), canonicalized(&text));
        for input in &inputs {
            let wanted = match call(&before, input) {
                Err(why) if why.kind() == TrapKind::Undefined => continue,
                outcome => outcome.unwrap(),
            };
            let found = call(&after, input);
            let is_kept = found.as_ref().is_ok_and(|found| found.iter().zip(&wanted).all(|(a, b)| refines(a, b)));
            prop_assert!(is_kept, "{text}\n{after}\n{input:?} gave {wanted:?}, and now {found:?}");
        }
    }
}
