//! The call graph.

use isogloss::passes::analysis::CallGraph;
use isogloss::{Ir, OpId};
use isogloss_tests::read;

use crate::graph::{Graph, cases, positions};

fn program(graph: &Graph) -> Ir {
    let function = |node: usize| {
        let calls: String = graph.0[node].iter().map(|callee| format!("call @f{callee}() : () -> ()\n")).collect();
        format!("func.func private @f{node}() {{\n{calls}return\n}}\n")
    };
    read(&graph.nodes().map(function).collect::<String>())
}

#[test]
fn components_are_the_functions_that_reach_each_other_with_callees_first() {
    for mut dice in cases(300) {
        let graph = Graph::random(&mut dice, 12);
        let calls = CallGraph::new(program(&graph).root());
        let functions: Vec<OpId> = calls.functions().collect();
        let components: Vec<_> = calls.components().map(|members| positions(&functions, members)).collect();
        for (node, &function) in functions.iter().enumerate() {
            let (component, reached) = (calls.component_of(function).unwrap(), graph.reach([node], None));
            assert_eq!(components[component], &reached & &graph.reversed().reach([node], None), "{graph:?}");
            assert!(reached.iter().all(|&other| calls.component_of(functions[other]) <= Some(component)));
            assert_eq!(calls.is_recursive(function), graph.reach(graph.0[node].clone(), None).contains(&node));
            assert!(calls.callees(function).eq(graph.0[node].iter().map(|&callee| functions[callee])));
            assert_eq!(calls.calls_of(function).count(), graph.0.concat().iter().filter(|&&to| to == node).count());
        }
    }
}

#[test]
fn a_long_cycle_needs_no_stack() {
    let calls = CallGraph::new(program(&Graph((1..=30_000).map(|next| vec![next % 30_000]).collect())).root());
    assert!(calls.components().map(|members| members.len()).eq([30_000]));
}

#[test]
fn it_tells_what_it_cannot_see() {
    let ir = read(
        r#"module attributes {t.entry = @listed} {
          func.func private @external()
          func.func private @listed() { return }
          func.func private @taken() { return }
          func.func private @passed() { return }
          func.func private @leaf() { return }
          func.func @indirect() {
            %f = constant @taken : () -> ()
            call_indirect %f() : () -> ()
            return
          }
          func.func private @direct() {
            call @passed() {t.also = @passed} : () -> ()
            call @leaf() : () -> ()
            return
          }
          func.func private @outward() {
            call @external() : () -> ()
            return
          }
          module @inner {
            func.func nested @leaf() { return }
            func.func nested @named() { return }
            func.func private @user() {
              call @leaf() : () -> ()
              return
            }
          }
          "t.global"() {to = [@inner::@named]} : () -> ()
          func.call @direct() : () -> ()
        }"#,
    );
    let calls = CallGraph::new(ir.root());
    let names = |holds: fn(&CallGraph, OpId) -> bool| {
        let chosen = calls.functions().filter(|&function| holds(&calls, function));
        isogloss::separated(chosen.map(|function| ir.op(function).symbol_name().unwrap()), " ").to_string()
    };
    assert_eq!(names(CallGraph::is_external), "external");
    assert_eq!(names(CallGraph::is_address_taken), "listed taken passed named");
    assert_eq!(names(CallGraph::has_unknown_callers), "listed taken passed indirect named");
    assert_eq!(names(CallGraph::calls_unknown_code), "external indirect outward");
    let (functions, sites): (Vec<_>, Vec<_>) = (calls.functions().collect(), calls.sites().collect());
    let ends = sites.iter().map(|site| [site.caller(), site.callee()]);
    let ends: Vec<_> = ends.map(|ends| ends.map(|end| functions.iter().position(|&f| Some(f) == end))).collect();
    let direct = |caller, callee| [Some(caller), Some(callee)];
    assert_eq!(ends, [[Some(5), None], direct(6, 3), direct(6, 4), direct(7, 0), direct(10, 8), [None, Some(6)]]);
    assert!(sites.iter().all(|site| calls.callee(site.op()) == site.callee()));

    let inner = ir.op(functions[8]).parent().unwrap();
    assert!(CallGraph::new(inner).has_unknown_callers(functions[8]));
}
