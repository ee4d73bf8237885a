// The second phase of the verifier. Each error stands beside its near miss.
// RUN: --allow-unregistered-dialect --split-input-file --verify-diagnostics

func.func @diamond(%c: i1) {
  // expected-note @+1 {{the path ^bb0 (line 6) -> ^bb2 (line 13) -> ^bb3 (line 15) reaches the use without it}}
  %everywhere = "t.a"() : () -> i1
  cf.cond_br %c, ^left, ^right
^left:
  // expected-note @+1 {{defined here, in another block}}
  %one_side = "t.a"() : () -> i1
  cf.br ^join
^right:
  cf.br ^join
^join:
  "t.use"(%everywhere, %c) : (i1, i1) -> ()
  // expected-error @+1 {{uses operand #1 where its definition does not dominate}}
  "t.use"(%c, %one_side, %one_side) : (i1, i1, i1) -> ()
  return
}

// -----

// A module, and an unregistered op with one block, are graphs.
%cycle = "t.a"(%cycle) : (i1) -> i1
func.func @order() {
  // expected-note @+1 {{the path ^bb0}}
  "t.graph"() ({
    "t.use"(%in_graph) : (i1) -> ()
    %in_graph = "t.a"() : () -> i1
    // expected-error @+1 {{does not dominate}}
    "t.use"(%late) : (i1) -> ()
  }) : () -> ()
  // expected-note @+1 {{later in the same block}}
  %late = "t.a"() : () -> i1
  return
}

// -----

func.func @own_result() {
  // expected-note @+2 {{the path ^bb0}}
  // expected-note @+1 {{by the op around the use}}
  %own = "t.region"() ({
    // expected-error @+1 {{does not dominate}}
    "t.use"(%own) : (i1) -> ()
  }) : () -> i1
  return
}

// -----

"t.regions"() ({
  // expected-error @+1 {{does not dominate}}
  "t.use"(%sibling) : (i1) -> ()
}, {
  // expected-note @+1 {{in a region that does not hold the use}}
  %sibling = "t.a"() : () -> i1
}) : () -> ()

// -----

func.func @unreachable() {
  return
^dead:
  %a = "t.a"(%b) : (i1) -> i1
  %b = "t.a"(%a) : (i1) -> i1
  "t.region"() ({
    // expected-error @+1 {{does not dominate}}
    "t.use"(%c) : (i1) -> ()
  }) : () -> ()
  // expected-note @+1 {{later in the same block}}
  %c = "t.a"() : () -> i1
  cf.br ^dead
}

// -----

// The second phase skips a body whose structure is unsound, and only that.
func.func @unsound() {
  %own = "t.a"(%own) : (i1) -> i1
  // expected-error @+1 {{is not a terminator}}
  call @unsound() : () -> ()
}
func.func @sound() {
  // expected-note @+3 {{the path ^bb0}}
  // expected-note @+2 {{by the op itself}}
  // expected-error @+1 {{does not dominate}}
  %own = "t.a"(%own) : (i1) -> i1
  return
}
