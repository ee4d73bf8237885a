// Names of values, blocks, aliases and ops. Each error follows its near miss.
// RUN: --allow-unregistered-dialect --split-input-file --verify-diagnostics

"t.two"() ({ %x = "t.a"() : () -> i1 }, { %x = "t.a"() : () -> i8 }) : () -> ()
// expected-note @+1 {{first defined here}}
%x = "t.a"() : () -> i1
// expected-error @+1 {{`%x` is defined twice}}
"t.one"() ({ %x = "t.a"() : () -> i1 }) : () -> ()

// -----

"t.early"(%late) : (i1) -> ()
%late = "t.a"() ({ %inner = "t.a"() : () -> i1 }) : () -> i1
// expected-error @+1 {{`%inner` is not defined here}}
"t.use"(%inner) : (i1) -> ()
// expected-error @+1 {{`%never` is not defined here}}
"t.use"(%never) : (i1) -> ()

// -----

// expected-note @+1 {{defined here}}
%x:2 = "t.a"() : () -> (i1, i8)
"t.use"(%x, %x#1) : (i1, i8) -> ()
// expected-error @+1 {{`%x#1` is used as 'i1', but has the type 'i8'}}
"t.use"(%x#1) : (i1) -> ()

// -----

// expected-note @+1 {{used here}}
"t.use"(%x) : (i1) -> ()
// expected-error @+1 {{`%x` is defined as 'i8', but was used as 'i1'}}
%x = "t.a"() : () -> i8

// -----

%x:2 = "t.a"() : () -> (i1, i1)
// expected-error @+1 {{`%x#2` is past the 2 values of that name}}
"t.use"(%x#2) : (i1) -> ()

// -----

"t.unnamed"() : () -> (i1, i1)
// expected-error @+1 {{this op has 2 results, but there are names for 1}}
%x = "t.a"() : () -> (i1, i1)

// -----

%x = "t.a"() : () -> i1
// expected-error @+1 {{1 operand cannot have 2 types}}
"t.use"(%x) : (i1, i1) -> ()

// -----

"t.outer"() ({
  "t.inner"() ({
    // expected-error @+1 {{this region has no block `^next`}}
    "t.jump"()[^next] : () -> ()
  }) : () -> ()
^next:
  "t.jump"()[^next] : () -> ()
}) : () -> ()

// -----

"t.outer"() ({
^a:
  "t.inner"() ({ ^a: }) : () -> ()
// expected-error @+1 {{already has a block of this name}}
^a:
}) : () -> ()

// -----

!a = i1
#a = 1
// expected-error @+1 {{this alias is defined twice}}
#a = 2

// -----

"t.a"() : () -> () loc(#later)
// expected-error @+1 {{5 : i64 is not a location}}
"t.a"() : () -> () loc(#number)
#later = loc("a.c":1:1)
#number = 5

// -----

"t.nosuch"() : () -> ()
// A name without a dot is of no dialect, even if it is the name of one.
"func"() : () -> ()
// expected-error @+1 {{the dialect 'func' has no op 'func.nosuch'}}
"func.nosuch"() : () -> ()

// -----

// expected-error @+1 {{the dialect 't' is not loaded}}
t.custom

// -----

// expected-error @+1 {{an alignment that is a power of two}}
{-# dialect_resources: {builtin: {good: "0x0200000001", bad: "0x0300000001"}} #-}

// -----

%same = arith.constant {value = 1 : i8} 1 : i8
// expected-error @+1 {{`value` is given twice for this op}}
%other = arith.constant {value = 2 : i8} 1 : i8

// -----

%same = "arith.constant"() <{value = 1 : i8}> {value = 1 : i8} : () -> i8
// expected-error @+1 {{`value` is given twice for this op}}
%other = "arith.constant"() <{value = 1 : i8}> {value = 2 : i8} : () -> i8
