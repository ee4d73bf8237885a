//! The pass manager, the rewriter and conversion, through a dialect and passes that the test declares.

use std::sync::atomic::{AtomicUsize, Ordering};

use isogloss::constraints::{AnyType, SignlessInteger};
use isogloss::func::ops::{Func, Return};
use isogloss::interfaces::{Effect, EffectKind, MemoryEffects};
use isogloss::opt::Status;
use isogloss::passes::conversion::{Conversion, Converted};
use isogloss::passes::rewrite::{Fold, Folded, Known, Patterns, Rewrite, RewriteError, Rewriter};
use isogloss::passes::{Analysis, Canonicalize, Cse, Pass, PassRegistry, Pipeline, PipelineError, Run, pass};
use isogloss::traits::{Pure, SameType};
use isogloss::{Attribute, Ir, Op, OpId, Type, Verdict, bail, dialect, op};
use isogloss_tests::{context, read, run};

#[dialect("toy", ops(Ping, Pong, Twice, Seven, Load, Alloc, Free))]
struct Toy;

#[op("toy.ping", traits(Pure, SameType), syntax = "$x attr-dict `:` type($result)")]
struct Ping {
    x: Operand<SignlessInteger>,
    result: Output<SignlessInteger>,
}

#[op("toy.pong", traits(Pure, SameType), syntax = "$x attr-dict `:` type($result)")]
struct Pong {
    x: Operand<SignlessInteger>,
    result: Output<SignlessInteger>,
}

#[op("toy.twice", traits(Pure, SameType), syntax = "$x attr-dict `:` type($result)")]
struct Twice {
    x: Operand<SignlessInteger>,
    result: Output<SignlessInteger>,
}

#[op("toy.seven", traits(Pure), interfaces(Fold), syntax = "attr-dict `:` type($result)")]
struct Seven {
    result: Output<SignlessInteger>,
}

impl<'a> Fold<'a> for Seven<'a> {
    fn fold(&self, _: Known<'_>) -> Option<Folded> {
        Some(Attribute::integer(self.result().ty(), 7).into())
    }
}

macro_rules! memory_ops {
    ($($op:ident $name:literal $kind:ident $target:ident;)*) => {$(
        #[op($name, traits(SameType), interfaces(MemoryEffects), syntax = "$x attr-dict `:` type($result)")]
        struct $op {
            x: Operand<AnyType>,
            result: Output<AnyType>,
        }

        impl<'a> MemoryEffects<'a> for $op<'a> {
            fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
                visit(Effect::on(EffectKind::$kind, self.$target()));
            }
        }
    )*};
}

memory_ops! {
    Load "toy.load" Read x;
    Alloc "toy.alloc" Allocate result;
    Free "toy.free" Free x;
}

pass! {
    /// Prints the name of each function.
    struct Names("test-names", Functions, names) {
        /// What stands before each name.
        line_prefix: String = String::new(),
        /// Functions to fail on.
        refuse: Vec<String> = Vec::new(),
    }
    statistics {
        /// Functions seen.
        SEEN = "seen",
    }
}

fn names(pass: &Names, run: &mut Run<'_>) -> Verdict {
    let name = run.root().symbol_name().and_then(|name| name.as_str()).unwrap_or_default().to_owned();
    if pass.refuse.contains(&name) {
        bail!(run.root(), "is refused");
    }
    run.count(Names::SEEN, 1);
    run.report(run.root().warning(format_args!("is called {name}")));
    run.print(format_args!("{}{name}", pass.line_prefix));
    Ok(())
}

pass! {
    /// Makes each function return nothing, whatever its signature says.
    struct Break("test-break", Op("func.func"), break_returns);
}

fn break_returns(_: &Break, run: &mut Run<'_>) -> Verdict {
    let returns: Vec<_> = run.root().walk().filter(|op| op.is::<Return>()).map(Op::id).collect();
    returns.into_iter().for_each(|op| run.set_operands(op, &[]));
    Ok(())
}

const NESTED: &str = "
func.func @a(%x: i32) -> i32 {
  %unused = toy.ping %x : i32
  return %x : i32
}
module @inner {
  func.func @b() { return }
}
func.func @c() { return }";

/// What the tool prints on standard error, without diagnostics.
fn printed(flags: &[&str]) -> Vec<String> {
    let run = run(flags, NESTED);
    assert_eq!(run.status, Status::Success, "{}", run.errors);
    run.errors.lines().filter(|line| line.starts_with('>')).map(String::from).collect()
}

fn count(text: &impl ToString, word: &str) -> usize {
    text.to_string().matches(word).count()
}

#[test]
fn a_flag_finds_its_ops_at_any_depth_and_flags_keep_their_order() {
    let flags = ["--test-names=line-prefix=>1", "--cse", "-test-names=line-prefix='> 2'"];
    assert_eq!(printed(&flags), [">1a", ">1b", ">1c", "> 2a", "> 2b", "> 2c"]);
}

#[test]
fn a_nested_pipeline_runs_on_direct_children() {
    let names = |pipeline: &str| printed(&["--pass-pipeline", &pipeline.replace('N', "test-names{line-prefix=>}")]);
    assert_eq!(names("builtin.module(func.func(N))"), [">a", ">c"]);
    assert_eq!(names("builtin.module( builtin.module(func.func(N)) , func.func(cse, N) )"), [">b", ">a", ">c"]);
    assert_eq!(names("any(any(N))"), [">a", ">b", ">c"]);
    assert!(names("builtin.module()").is_empty());
}

#[test]
fn wrong_pipelines_are_wrong_usage() {
    let deep = format!("--pass-pipeline={}{}", "any(".repeat(5000), ")".repeat(5000));
    let cases: [(&[&str], &str); 15] = [
        (&["--no-such-pass"], "--no-such-pass"),
        (&["--pass-pipeline=builtin.module(nope)"], "no pass called \"nope\""),
        (&["--pass-pipeline=cse"], "name of an op around the passes"),
        (&["--pass-pipeline=builtin.module(cse"], "closing ')' is missing"),
        (&["--pass-pipeline=builtin.module(cse))"], "closes nothing"),
        (&["--pass-pipeline=builtin.module(cse cse)"], "one pass or op"),
        (&["--pass-pipeline=builtin.module(func.call(cse))"], "isolated from above"),
        (&["--pass-pipeline=builtin.module(func.fnuc(cse))"], "func.fnuc"),
        (&["--pass-pipeline=builtin.module(func.func(symbol-dce))"], "cannot run on 'func.func'"),
        (&["--pass-pipeline=builtin.module(cse)", "--cse"], "cannot be combined"),
        (&["--canonicalize=speed=3"], "no option \"speed\"; it has max-iterations"),
        (&["--canonicalize=max-iterations=many"], "must be an integer, not \"many\""),
        (&["--mlir-print-ir-after=nope"], "no pass called"),
        (&["--run=a", "--emit=mlir"], "cannot be used with"),
        (&[&deep], "limit"),
    ];
    for (flags, wanted) in cases {
        let run = run(flags, NESTED);
        assert_eq!((run.status, run.output.as_str()), (Status::Usage, ""), "{flags:?}");
        assert!(run.errors.contains(wanted), "{wanted}: {}", run.errors);
    }
}

#[test]
fn a_pipeline_for_another_op_is_an_error() {
    let run = run(&["--pass-pipeline=func.func(cse)"], NESTED);
    assert_eq!(run.status, Status::Failure);
    assert!(run.errors.contains("'builtin.module' op is not the 'func.func' that the pipeline is for"));
}

#[test]
fn a_failure_stops_the_pipeline_after_all_ops_of_its_pass() {
    let run = run(&["--test-names=refuse=a,c", "--test-break"], NESTED);
    assert_eq!((run.status, run.output.as_str()), (Status::Failure, ""));
    assert_eq!([count(&run.errors, "is refused"), count(&run.errors, "is called b")], [2, 1]);
    assert!(!run.errors.contains("test-break"));
}

#[test]
fn the_pass_that_breaks_the_ir_is_named() {
    let named = run(&["--cse", "--test-break", "--test-names"], NESTED);
    assert_eq!(named.status, Status::Failure);
    assert!(named.errors.starts_with("<stdin>:4:3: error: after the pass 'test-break': 'func.return' op returns ()"));
    assert!(named.errors.contains("note: @a is declared here") && !named.errors.contains("is called"));

    let late = run(&["--test-break", "--test-names", "--verify-each=false"], NESTED);
    assert_eq!(late.status, Status::Failure);
    assert!(late.errors.contains("is called a") && late.errors.contains("error: 'func.return' op returns ()"));
}

#[test]
fn a_refused_edit_in_a_pass_is_a_located_error() {
    /// Erases the first op of each function, or the function itself if that op has no results.
    #[derive(Default)]
    struct EraseFirst;

    impl Pass for EraseFirst {
        const NAME: &'static str = "erase-first";
        const DOC: &'static str = "Erases what it may not.";
        const TARGET: isogloss::passes::Target = isogloss::passes::Target::Functions;

        fn run(&self, run: &mut Run<'_>) -> Verdict {
            let first = run.root().children().next().unwrap();
            let chosen = if first.results().is_empty() { run.root().id() } else { first.id() };
            run.erase_op(chosen)?;
            Ok(())
        }
    }

    let mut ir = read(
        "func.func @used() -> i32 {\n  %c = arith.constant 1 : i32\n  return %c : i32\n}\n\
         func.func @root() { return }\n\
         func.func @unused() { %c = arith.constant 1 : i32  return }",
    );
    let errors = Pipeline::new().with(EraseFirst).run(&mut ir).unwrap_err();
    let found: Vec<_> =
        errors.iter().map(|error| (error.location().position().unwrap().line(), error.message())).collect();
    let root = "'func.func' op cannot be edited as the pass 'erase-first' asked: the root op cannot be erased or moved";
    assert_eq!(found, [(3, "'func.return' op still uses what the pass 'erase-first' tried to erase"), (5, root)]);
}

#[test]
fn ir_is_dumped_around_the_chosen_passes() {
    let banners = |more: &[&str]| {
        let errors = run(&[&["--symbol-dce", "--cse"], more].concat(), NESTED).errors;
        let words = errors.lines().filter_map(|line| line.strip_prefix("// -----// IR Dump ")?.split(" (").next());
        (words.collect::<Vec<_>>().join(", "), count(&errors, "toy.ping"))
    };
    assert_eq!(banners(&["--mlir-print-ir-before=cse"]), ("Before cse".into(), 1));
    assert_eq!(banners(&["--mlir-print-ir-after=cse"]), ("After cse".into(), 0));
    assert_eq!(banners(&["--mlir-print-ir-before-all"]), ("Before symbol-dce, Before cse".into(), 2));
    assert_eq!(banners(&["--mlir-print-ir-after-all"]), ("After symbol-dce, After cse".into(), 1));
    assert_eq!(banners(&["--mlir-print-ir-after-all", "--mlir-print-ir-after-change"]), ("After cse".into(), 0));
    assert_eq!(banners(&["--mlir-print-ir-after-failure"]), (String::new(), 0));
    assert!(banners(&["--test-break", "--mlir-print-ir-after-failure"]).0.starts_with("After test-break Failed"));
}

#[test]
fn reports_name_passes_options_and_statistics() {
    let listed = run(&["--list-passes"], "").output;
    assert!(listed.contains("--test-names") && listed.contains("line-prefix=") && listed.contains("--cse"));
    let reports = run(&["--test-names", "--cse", "--mlir-pass-statistics", "--mlir-timing"], NESTED).errors;
    assert!(reports.contains("test-names\n  (S) 3 seen - Functions seen.\ncse\n  (S) 0 num-cse'd"), "{reports}");
    assert!(reports.contains("%)  test-names\n") && reports.contains("%)  cse\n"));
}

#[test]
fn output_does_not_depend_on_threads() {
    let function = |n| format!("func.func @f{n}(%x: i32) {{\n  %y = toy.ping %x : i32\n  return\n}}\n");
    let text: String = (0..2100).map(function).collect();
    let flags = ["--test-names", "--canonicalize", "--mlir-pass-statistics", "--mlir-print-ir-after-all"];
    let threaded = run(&flags, &text);
    assert_eq!(threaded, run(&[&flags[..], &["--mlir-disable-threading"]].concat(), &text));
    assert_eq!(count(&threaded.errors, "(S) 2100 "), 2);
}

#[test]
fn two_passes_cannot_have_one_name() {
    #[derive(Default)]
    struct Impostor;

    impl Pass for Impostor {
        const NAME: &'static str = "cse";
        const DOC: &'static str = "";

        fn run(&self, _: &mut Run<'_>) -> Verdict {
            Ok(())
        }
    }

    let passes = PassRegistry::new().with::<Cse>().and_then(PassRegistry::with::<Cse>).unwrap();
    assert_eq!(passes.iter().len(), 1);
    assert_eq!(passes.with::<Impostor>().unwrap_err(), PipelineError::DuplicatePass("cse"));
}

static COMPUTED: AtomicUsize = AtomicUsize::new(0);

struct Size(usize, OpId);

impl Analysis for Size {
    fn compute(op: Op<'_>) -> Self {
        COMPUTED.fetch_add(1, Ordering::Relaxed);
        Self(op.walk().count(), op.id())
    }
}

pass! {
    /// Checks the cached size of each body.
    struct Measure("test-measure", Bodies, measure);
}

fn measure(_: &Measure, run: &mut Run<'_>) -> Verdict {
    let size = run.analysis::<Size>();
    assert_eq!((size.0, size.1), (run.root().walk().count(), run.root().id()));
    Ok(())
}

#[test]
fn an_analysis_is_kept_until_its_op_changes() {
    let computed = |pipeline: Pipeline| {
        pipeline.run(&mut read(NESTED)).unwrap();
        COMPUTED.swap(0, Ordering::Relaxed)
    };
    let measure = || Pipeline::new().with(Measure::default());
    assert_eq!(computed(measure().with(Names::default()).with(Measure::default())), 5);
    // Only @a changes, and with it the module around it.
    let nested = || Pipeline::on("func.func").with(Measure::default());
    assert_eq!(computed(Pipeline::new().nest(nested().with(Cse::default())).nest(nested())), 3);
    assert!(computed(measure().with(Cse::default()).with(Measure::default())) >= 7);
}

fn function(body: &str) -> Ir {
    read(&format!("func.func @f(%x: i32) -> i32 {{\n{body}\n  return %y : i32\n}}"))
}

fn ping_to_pong(ping: Ping<'_>) -> Option<Rewrite> {
    let x = ping.x().id();
    Rewrite::replace(move |b| Pong::build(b, x))
}

fn pong_to_ping(pong: Pong<'_>) -> Option<Rewrite> {
    let x = pong.x().id();
    Rewrite::replace(move |b| Ping::build(b, x))
}

fn rewrite(rewriter: Rewriter<'_>, ir: &mut Ir) -> Result<usize, RewriteError> {
    let root = ir.root().id();
    let outcome = rewriter.apply(ir, root).map(|counts| counts.rewrites());
    isogloss::verify(ir.root()).unwrap();
    outcome
}

#[test]
fn new_ops_are_rewritten_in_turn() {
    let patterns = Patterns::new().with(ping_to_pong).with_for::<Pong>(|pong| Rewrite::replace_by([pong.x()]));
    let mut ir = function("%a = toy.ping %x : i32\n%y = toy.ping %a : i32");
    assert_eq!(rewrite(Rewriter::new(&patterns).max_rounds(1), &mut ir), Ok(4));
    assert!(ir.to_string().contains("{\n    return %arg0 : i32"));
}

#[test]
fn patterns_that_undo_each_other_are_reported() {
    let patterns = Patterns::new().with(ping_to_pong).with(pong_to_ping);
    let error = rewrite(Rewriter::new(&patterns), &mut function("%y = toy.ping %x : i32")).unwrap_err();
    assert!(matches!(error, RewriteError::NotConverged(_)));
    assert!(error.to_string().starts_with("-:2:6: error:") && error.to_string().contains("_to_p"), "{error}");
}

#[test]
fn a_refused_edit_names_its_pattern() {
    fn erase_used(_: Ping<'_>) -> Option<Rewrite> {
        Rewrite::erase()
    }
    let error = rewrite(Rewriter::new(&Patterns::new().with(erase_used)), &mut function("%y = toy.ping %x : i32"));
    assert!(matches!(&error, Err(RewriteError::Refused(why)) if why.message().contains("erase_used")), "{error:?}");
}

#[test]
fn ops_outside_the_scope_are_left_alone() {
    let mut ir = function(
        r#"%y = toy.ping %x : i32
        %z = toy.ping %x : i32
        "t.scope"() ({ %dead = toy.twice %z : i32  "t.end"() : () -> () }) : () -> ()"#,
    );
    let scope = ir.root().walk().find(|op| op.name() == "t.scope").unwrap().id();
    Rewriter::new(&Patterns::new().with(ping_to_pong)).apply(&mut ir, scope).unwrap();
    assert_eq!([count(&ir, "toy.ping"), count(&ir, "toy.twice")], [2, 0]);
}

#[test]
fn a_fold_is_dropped_if_its_dialect_cannot_make_the_constant() {
    let mut ir = function("%y = toy.seven : i32");
    let report = Pipeline::new().with(Canonicalize::default()).run(&mut ir).unwrap();
    assert!(report.stages().all(|stage| !stage.changed()) && count(&ir, "toy.seven") == 1);
}

#[test]
fn reaching_a_limit_is_a_warning_or_on_request_an_error() {
    let text = "func.func @f(%x: i32) {\n  %y = toy.ping %x : i32\n  return\n}";
    let warned = run(&["--canonicalize=max-iterations=0"], text);
    assert!(warned.status == Status::Success && warned.errors.contains("warning: 'func.func' op still changes"));
    assert_eq!(run(&["--canonicalize=max-iterations=0 test-convergence"], text).status, Status::Failure);
    assert_eq!(run(&["--canonicalize=max-iterations=1 test-convergence"], text).status, Status::Success);
}

#[test]
fn reads_merge_until_memory_may_change() {
    let loads_left = |between: &str| {
        let uses = r#"%y = "t.use"(%a, %b) : (i32, i32) -> i32"#;
        let mut ir = function(&format!("%a = toy.load %x : i32\n{between}\n%b = toy.load %x : i32\n{uses}"));
        Pipeline::new().with(Cse::default()).run(&mut ir).unwrap();
        count(&ir, "toy.load")
    };
    assert_eq!(loads_left(""), 1);
    assert_eq!(loads_left("%p = toy.alloc %x : i32\n%q = toy.ping %p : i32"), 1);
    assert_eq!(loads_left("%p = toy.free %x : i32"), 2);
    assert_eq!(loads_left(r#""t.unknown"() : () -> ()"#), 2);
    assert_eq!(loads_left("scf.execute_region { %p = toy.free %x : i32  scf.yield }"), 2);
    assert_eq!(loads_left("cf.br ^next\n^next:"), 2);
}

#[test]
fn unused_reads_and_allocations_go_but_allocations_never_merge() {
    let mut ir = function(
        r#"%dead = toy.load %x : i32
        %unused = toy.alloc %x : i32
        %kept = toy.free %x : i32
        %a = toy.alloc %x : i32
        %b = toy.alloc %x : i32
        %y = "t.use"(%a, %b) : (i32, i32) -> i32"#,
    );
    Pipeline::new().with(Cse::default()).with(Canonicalize::default()).run(&mut ir).unwrap();
    assert_eq!(["toy.load", "toy.alloc", "toy.free"].map(|name| count(&ir, name)), [0, 2, 1]);
}

fn lower_ping(ping: Ping<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let x = converted.value(ping.x());
    Rewrite::replace(move |b| Pong::build(b, x))
}

fn lower_twice(twice: Twice<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    if twice.attribute("stubborn").is_some() {
        return converted.refuse("it is stubborn");
    }
    let x = converted.value(twice.x());
    Rewrite::replace(move |b| {
        let once = Ping::build(b, x);
        Ping::build(b, once)
    })
}

/// Turns `i32` into `i64`, and has nothing for `i8`.
fn widening() -> Conversion<'static> {
    let widen = |ty: Type| (ty != Type::i8()).then(|| if ty == Type::i32() { Type::i64() } else { ty });
    Conversion::new().types(widen).illegal_dialect("toy").legal::<Pong>().with(lower_ping).with(lower_twice)
}

fn convert(conversion: &Conversion<'_>, mut ir: Ir) -> Result<String, String> {
    let root = ir.root().id();
    conversion.apply(&mut ir, root).map_err(|errors| errors.to_string())?;
    isogloss::verify(ir.root()).unwrap();
    Ok(ir.to_string())
}

/// The block that uses `%a` comes before the one that defines it.
const BRANCHY: &str = "
func.func private @g(i32) -> i32
func.func @f(%x: i32, %flag: i16) -> i32 {
  cf.br ^first
^second(%z: i32):
  %b = toy.twice %a : i32
  %c = call @g(%z) : (i32) -> i32
  cf.switch %flag : i16, [default: ^end(%b : i32), 1: ^second(%c : i32), 2: ^end(%z : i32)]
^first:
  %a = toy.ping %x : i32
  cf.br ^second(%a : i32)
^end(%y: i32):
  return %y : i32
}";

#[test]
fn signatures_and_block_arguments_are_converted_and_casts_cancel() {
    for conversion in [widening().retype_dialect("func"), widening().retype_others()] {
        let text = convert(&conversion, read(BRANCHY)).unwrap();
        assert_eq!([count(&text, "i32"), count(&text, "cast"), count(&text, "toy.pong")], [0, 0, 3], "{text}");
        assert!(text.contains("@g(i64) -> i64"));
    }
}

#[test]
fn a_converted_branch_converts_its_successors() {
    let text = convert(&widening().retype_dialect("cf"), read(BRANCHY)).unwrap();
    assert!(text.contains("@f(%arg0: i32") && text.contains("^bb3(%") && !text.contains(": i32):"), "{text}");
}

#[test]
fn casts_stay_at_the_edge_of_a_partial_conversion() {
    let input = || function("%a = toy.ping %x : i32\n%y = toy.twice %a : i32");
    let text = convert(&widening(), input()).unwrap();
    assert_eq!([count(&text, "i32 to i64"), count(&text, "i64 to i32")], [1, 1]);

    let errors = convert(&widening().legal_dialect("func").full(), input()).unwrap_err();
    assert_eq!(count(&errors, "is left after a full conversion"), 2);

    let realized = widening().legal_dialect("func").legal_dialect("t").full().casts(|b, value, ty| {
        let mut state = isogloss::OpState::new(isogloss::OpName::unregistered("t.resize"));
        state.add_operand(value).add_result(ty);
        let op = b.insert(state);
        Some(b.op(op).result(0).id())
    });
    assert_eq!(count(&convert(&realized, input()).unwrap(), "t.resize"), 2);
}

#[test]
fn each_op_that_cannot_be_converted_is_named() {
    let body =
        "%a = toy.seven : i32\n%y = toy.twice %a {stubborn} : i32\n%n = \"t.n\"() : () -> i8\n%m = toy.ping %n : i8";
    assert_eq!(
        convert(&widening(), function(body)).unwrap_err().lines().collect::<Vec<_>>(),
        [
            "-:2:6: error: 'toy.seven' op cannot be converted: no pattern applies to it",
            "-:3:6: error: 'toy.twice' op cannot be converted: it is stubborn",
            "-:5:6: error: 'toy.ping' op cannot be converted: the type 'i8' has no counterpart",
        ]
    );
    let lenient = widening().legal_if::<Seven>(|seven| seven.result().ty() == Type::i32()).legal::<Func>();
    assert!(convert(&lenient, function("%y = toy.seven : i32")).is_ok());
}

#[test]
fn conversion_patterns_that_loop_meet_a_limit() {
    let looping = widening().illegal::<Pong>().with_for::<Pong>(|pong, _| pong_to_ping(pong));
    assert!(convert(&looping, function("%y = toy.ping %x : i32")).unwrap_err().contains("limit"));
}

#[test]
fn inlining_stops_at_the_nesting_limit() {
    let depth = 1000;
    let (open, close) = ("scf.if %c {\n".repeat(depth), "}\n".repeat(depth));
    let callee = format!("func.func private @g(%c: i1) {{\n{open}cf.assert %c, \"deep\"\n{close}return\n}}");
    let text = format!("{callee}\nfunc.func @f(%c: i1) {{\n{open}func.call @g(%c) : (i1) -> ()\n{close}return\n}}");
    let mut ir = Ir::parse(&context(), &text).unwrap();
    let pipeline =
        PassRegistry::linked().unwrap().parse_pipeline(&context(), "any(inline{default-pipeline=},cse,symbol-dce)");
    pipeline.unwrap().run(&mut ir).unwrap();
    // Inlining would nest past the limit.
    assert_eq!(ir.root().walk().filter(|op| op.name() == "func.call").count(), 1);
}
