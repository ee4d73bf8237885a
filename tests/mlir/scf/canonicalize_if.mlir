// RUN: --canonicalize=test-convergence=true --allow-unregistered-dialect
func.func @constant_conditions(%x: i32) -> (i32, i32) {
  %false = arith.constant false
  %two = arith.constant 2 : index
  scf.if %false { "t.never"() : () -> () }
  %a = scf.if %false -> i32 { scf.yield %x : i32 } else {
    %v = "t.else"() : () -> i32
    scf.yield %v : i32
  }
  %b = scf.index_switch %two -> i32
  case 1 { scf.yield %x : i32 }
  case 2 { scf.yield %a : i32 }
  default { scf.yield %x : i32 }
  scf.index_switch %two case 1 { scf.yield } default { "t.default"() : () -> () }
  return %a, %b : i32, i32
}

func.func @negated(%c: i1) {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  scf.if %not { "t.no"() : () -> () } else { "t.yes"() : () -> () }
  return
}

func.func @outer_values(%c: i1, %x: i32, %y: i32) -> (i32, i32) {
  %r:2 = scf.if %c -> (i32, i32) {
    "t.work"() : () -> ()
    scf.yield %x, %x : i32, i32
  } else {
    scf.yield %y, %x : i32, i32
  }
  return %r#0, %r#1 : i32, i32
}

func.func @unused_and_repeated_results(%n: index, %x: i32) -> (i32, i32, i32) {
  %r:4 = scf.index_switch %n {t.kept} -> i32, i32, i32, i32
  case 0 {
    %v:2 = "t.two"() : () -> (i32, i32)
    scf.yield %v#0, %v#1, %v#1, %x : i32, i32, i32, i32
  }
  default { scf.yield %x, %x, %x, %x : i32, i32, i32, i32 }
  return %r#1, %r#2, %r#3 : i32, i32, i32
}

func.func @known_condition(%c: i1) {
  scf.if %c {
    "t.holder"() ({ "t.use"(%c) : (i1) -> () }) : () -> ()
  } else {
    scf.if %c { "t.never"() : () -> () }
    "t.use"(%c) : (i1) -> ()
  }
  "t.use"(%c) : (i1) -> ()
  return
}

func.func @nested(%c: i1, %d: i1, %x: i32, %y: i32) -> (i32, i32) {
  %same = scf.if %c -> i32 {
    %r = scf.if %d -> i32 {
      %v = "t.both"() : () -> i32
      scf.yield %v : i32
    } else { scf.yield %x : i32 }
    scf.yield %r : i32
  } else { scf.yield %x : i32 }
  "t.apart"() : () -> ()
  %different = scf.if %c -> i32 {
    %r = scf.if %d -> i32 {
      %v = "t.both"() : () -> i32
      scf.yield %v : i32
    } else { scf.yield %y : i32 }
    scf.yield %r : i32
  } else { scf.yield %x : i32 }
  return %same, %different : i32, i32
}

func.func @neighbours(%c: i1, %d: i1, %x: i32) -> (i32, i32) {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  %a = scf.if %c -> i32 {
    %v = "t.first"() : () -> i32
    scf.yield %v : i32
  } else { scf.yield %x : i32 }
  scf.if %not { "t.second"(%a) : (i32) -> () }
  %b = scf.if %c -> i32 {
    %v = "t.third"(%a) : (i32) -> i32
    scf.yield %v : i32
  } else { scf.yield %a : i32 }
  scf.if %d { "t.apart"() : () -> () }
  return %a, %b : i32, i32
}

func.func @execute_regions(%c: i1, %x: i32) -> (i32, i32) {
  %a = scf.execute_region -> i32 {
    %v = "t.plain"() : () -> i32
    scf.yield %v : i32
  }
  scf.execute_region no_inline {
    "t.kept"() : () -> ()
    scf.yield
  }
  %b = scf.execute_region -> i32 {
    cf.cond_br %c, ^yes, ^no
  ^yes:
    %v = "t.yes"() : () -> i32
    scf.yield %v : i32
  ^no:
    scf.yield %x : i32
  }
  return %a, %b : i32, i32
}

func.func @blocks_stay_in_a_loop(%n: index, %c: i1) {
  scf.for %i = %n to %n step %n {}
  %m = "t.size"() : () -> index
  scf.for %i = %n to %m step %n {
    scf.execute_region {
      cf.cond_br %c, ^yes, ^no
    ^yes:
      "t.abort"() : () -> ()
    ^no:
      scf.yield
    }
  }
  return
}

// In a graph region, an op may yield its own result.
%true = arith.constant true
%self = scf.if %true -> i32 { scf.yield %self : i32 } else { scf.yield %self : i32 }
"t.use"(%self) : (i32) -> ()
