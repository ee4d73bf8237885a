//! Outlining, against the interpreter's results for the program as it was.

use isogloss::func::ops::{Call, Func, Return};
use isogloss::passes::rewrite::{Outliner, outline_region};
use isogloss::types::FunctionType;
use isogloss::{Builder, Diagnostic, InsertPoint, Ir, Op, OpId, Region, RegionId, SymbolRef, Type, ValueId};
use isogloss_tests::{read, run};

use crate::flow::programs;
use crate::graph::function;

struct ToFunc {
    name: String,
}

impl Outliner for ToFunc {
    fn build_function(&mut self, b: &mut Builder<'_>, inputs: &[Type], results: &[Type]) -> RegionId {
        let function = Func::declare(b, self.name.as_str(), FunctionType::new(inputs.to_vec(), results.to_vec()));
        b.op(function).region(0).id()
    }

    fn build_return(&mut self, b: &mut Builder<'_>, values: &[ValueId]) {
        Return::build(b, values);
    }

    fn build_call(&mut self, b: &mut Builder<'_>, _: OpId, arguments: &[ValueId], results: &[Type]) -> Vec<ValueId> {
        let call = Call::build(b, SymbolRef::new(self.name.as_str()), arguments, results);
        b.op(call).results().ids()
    }

    fn never_returns(&self, terminator: Op<'_>) -> bool {
        terminator.name() == "t.trap"
    }
}

/// The regions of the first function, each after those in it.
fn regions(ir: &Ir) -> Vec<RegionId> {
    function(ir).walk_post_order().flat_map(Op::regions).map(Region::id).collect()
}

fn outline(ir: &mut Ir, region: RegionId) -> Result<OpId, Diagnostic> {
    let name = format!("outlined_{}", ir.root().children().count());
    outline_region(ir, region, InsertPoint::After(function(ir).id()), &mut ToFunc { name })
}

const PROGRAM: &str = "
    func.func @main() -> (i32, i32) {
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      %five = arith.constant 5 : i32
      %ten = arith.addi %five, %five : i32
      %sum = scf.for %i = %zero to %ten step %one iter_args(%acc = %one) -> i32 : i32 {
        %small = arith.cmpi slt, %i, %five : i32
        %next = scf.execute_region -> i32 {
          cf.cond_br %small, ^add, ^end(%ten : i32)
        ^add:
          %added = arith.addi %acc, %i : i32
          scf.yield %added : i32
        ^end(%step: i32):
          %less = arith.subi %step, %acc : i32
          scf.yield %less : i32
        }
        scf.yield %next : i32
      }
      %power = scf.while (%x = %one) : (i32) -> i32 {
        %again = arith.cmpi slt, %x, %ten : i32
        scf.condition(%again) %x : i32
      } do {
      ^body(%y: i32):
        %twice = arith.addi %y, %y : i32
        scf.yield %twice : i32
      }
      return %sum, %power : i32, i32
    }";

#[test]
fn a_program_gives_the_same_results_with_any_regions_outlined() {
    let wanted = run(&["--run=main"], PROGRAM).output;
    assert!(wanted.contains("-1") && wanted.contains("16"), "{wanted}");
    let count = regions(&read(PROGRAM)).len();
    for chosen in 1..1u32 << count {
        let mut ir = read(PROGRAM);
        for (position, region) in regions(&ir).into_iter().enumerate() {
            if chosen >> position & 1 == 1 {
                outline(&mut ir, region).unwrap();
                assert_eq!(ir.region(region).ops().count(), 2);
            }
        }
        isogloss::verify(ir.root()).unwrap();
        assert_eq!(run(&["--run=main"], ir.to_string()).output, wanted, "{ir}");
    }
}

#[test]
fn generated_functions_stay_valid_or_are_left_alone() {
    let mut outlined = 0;
    for mut ir in programs(60) {
        for region in regions(&ir) {
            let revision = ir.revision();
            let is_left = ir.region(region).blocks().any(|block| block.successors().len() == 0);
            let wanted = is_left && !ir.region(region).is_graph();
            assert_eq!(outline(&mut ir, region).is_ok(), wanted, "{ir}");
            assert_eq!(ir.revision() != revision, wanted);
            outlined += usize::from(wanted);
        }
        isogloss::verify(ir.root()).unwrap();
    }
    assert!(outlined > 100);
}

#[test]
fn constants_are_copied_and_other_captures_follow_the_arguments() {
    let mut ir = read(PROGRAM);
    let body = ir.root().walk().find(|op| op.name() == "scf.for").unwrap().region(0);
    let (region, arguments) = (body.id(), body.entry().unwrap().arguments().ids());
    let ten = function(&ir).children().nth(3).unwrap().result(0).id();
    let outlined = outline(&mut ir, region).unwrap();
    assert_eq!(ir.region(region).ops().next().unwrap().operands().ids(), [arguments[0], arguments[1], ten]);
    assert!(ir.op(outlined).children().next().unwrap().to_string().contains("arith.constant 5"));
}

#[test]
fn a_region_that_one_call_cannot_stand_for_is_refused() {
    let attempt = |blocks: &str| {
        let mut ir = read(&format!(r#"func.func @f(%x: i32) {{ "t.op"() ({{ {blocks} }}) : () -> ()  return }}"#));
        let (region, before) = (regions(&ir)[0], ir.to_string());
        let outcome = outline(&mut ir, region).map_err(|error| error.message().to_owned());
        assert_eq!(ir.to_string() == before, outcome.is_err());
        outcome
    };
    let two_ways = |other: &str| format!(r#""t.br"()[^a, ^b] : () -> () ^a: "t.yield"() : () -> () ^b: {other}"#);
    for (blocks, why) in [
        (String::new(), "it is empty"),
        (r#""t.yield"() : () -> ()"#.to_owned(), "may be a graph region"),
        ("cf.br ^spin ^spin: cf.br ^spin".to_owned(), "it is never left"),
        (two_ways(r#""t.break"() : () -> ()"#), "in different ways"),
        (two_ways(r#""t.yield"(%x) : (i32) -> ()"#), "in different ways"),
        (two_ways(r#""t.yield"() {again} : () -> ()"#), "in different ways"),
        (two_ways(r#"%r = "t.yield"() : () -> i32"#), "has regions or results"),
    ] {
        assert!(attempt(&blocks).unwrap_err().contains(why), "{blocks}");
    }
    attempt(&two_ways(r#""t.yield"() : () -> ()"#)).unwrap();
    attempt(&two_ways(r#""t.trap"() : () -> ()"#)).unwrap();

    let mut ir = read(PROGRAM);
    let (body, inner) = (function(&ir).region(0).id(), function(&ir).walk_post_order().nth(6).unwrap().id());
    let error =
        outline_region(&mut ir, body, InsertPoint::Before(inner), &mut ToFunc { name: "g".into() }).unwrap_err();
    assert!(error.message().contains("the function would be inside it"));
}
