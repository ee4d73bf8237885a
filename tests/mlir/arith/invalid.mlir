// RUN: --allow-unregistered-dialect --split-input-file --verify-diagnostics
// Each rule of the arith dialect: a near miss that it accepts, then an op that it rejects.

func.func @constant() {
  arith.constant dense<1> : tensor<2xsi8>
  // expected-error @below {{needs its integer to be signless}}
  arith.constant 1 : si8
  return
}

// -----

func.func @kind() {
  arith.constant dense<"a"> : tensor<2x!t.text>
  // expected-error @below {{holds an integer, a float or elements}}
  arith.constant "a" : i8
  return
}

// -----

func.func @scalable() {
  arith.constant dense<[1, 1]> : vector<[2]xi8>
  // expected-error @below {{needs one value for all elements}}
  arith.constant dense<[1, 2]> : vector<[2]xi8>
  return
}

// -----

func.func @constant_type() {
  "arith.constant"() <{value = 1 : i8}> : () -> i8
  // expected-error @below {{needs one type}}
  "arith.constant"() <{value = 1 : i8}> : () -> i16
  return
}

// -----

func.func @signless(%a: ui8, %b: i8) {
  arith.addi %b, %b : i8
  // expected-error @below {{signless integer or index}}
  arith.addi %a, %a : ui8
  return
}

// -----

func.func @no_memref(%a: memref<2xf32>, %b: tensor<2xf32>) {
  arith.addf %b, %b : tensor<2xf32>
  // expected-error @below {{a float}}
  arith.addf %a, %a : memref<2xf32>
  return
}

// -----

func.func @one_type(%a: i8, %b: i16) {
  "arith.andi"(%a, %a) : (i8, i8) -> i8
  // expected-error @below {{needs one type}}
  "arith.andi"(%a, %b) : (i8, i16) -> i8
  return
}

// -----

func.func @predicate(%a: i8) {
  "arith.cmpi"(%a, %a) <{predicate = 9}> : (i8, i8) -> i1
  // expected-error @below {{needs `predicate` to be one of}}
  "arith.cmpi"(%a, %a) <{predicate = 10}> : (i8, i8) -> i1
  return
}

// -----

func.func @compared_shape(%a: vector<2xi8>) {
  arith.cmpi eq, %a, %a : vector<2xi8>
  // expected-error @below {{needs `result` to have}}
  "arith.cmpi"(%a, %a) <{predicate = 0}> : (vector<2xi8>, vector<2xi8>) -> i1
  return
}

// -----

func.func @mask(%c: vector<2xi1>, %a: vector<[2]xi8>, %b: vector<2xi8>) {
  arith.select %c, %b, %b : vector<2xi1>, vector<2xi8>
  // expected-error @below {{needs a condition that is 'i1' or has the shape}}
  arith.select %c, %a, %a : vector<2xi1>, vector<[2]xi8>
  return
}

// -----

func.func @carry(%a: tensor<2xi8>) {
  arith.addui_extended %a, %a : tensor<2xi8>, tensor<?xi1>
  // expected-error @below {{must have one shape}}
  arith.addui_extended %a, %a : tensor<2xi8>, tensor<3xi1>
  return
}

// -----

func.func @widens(%a: i8) {
  arith.extsi %a : i8 to i9
  // expected-error @below {{must give a type wider than 'i8'}}
  arith.extsi %a : i8 to i8
  return
}

// -----

func.func @fixed_width(%a: i8) {
  arith.extui %a : i8 to i64
  // expected-error @below {{a signless integer}}
  arith.extui %a : i8 to index
  return
}

// -----

func.func @narrows(%a: f16) {
  arith.truncf %a : f16 to f8E5M2
  // expected-error @below {{must give a type narrower than 'f16'}}
  arith.truncf %a : f16 to bf16
  return
}

// -----

func.func @keeps_width(%a: tf32) {
  arith.bitcast %a : tf32 to i19
  // expected-error @below {{must give a type as wide as 'tf32'}}
  arith.bitcast %a : tf32 to i32
  return
}

// -----

func.func @index(%a: index) {
  arith.index_cast %a : index to i1
  // expected-error @below {{casts between 'index' and an integer}}
  arith.index_cast %a : index to index
  return
}

// -----

func.func @ranked_memref(%a: memref<*xi8>, %b: memref<?xi8>) {
  arith.index_cast %b : memref<?xi8> to memref<2xindex>
  // expected-error @below {{or a vector, tensor or memref of such}}
  arith.index_cast %a : memref<*xi8> to memref<*xindex>
  return
}

// -----

func.func @container(%a: vector<2xi8>) {
  arith.sitofp %a : vector<2xi8> to vector<2xf32>
  // expected-error @below {{must have one shape}}
  arith.sitofp %a : vector<2xi8> to tensor<2xf32>
  return
}

// -----

func.func @scaled(%a: vector<[2]xi8>) {
  arith.uitofp %a : vector<[2]xi8> to vector<[2]xf32>
  // expected-error @below {{must have one shape}}
  arith.uitofp %a : vector<[2]xi8> to vector<2xf32>
  return
}

// -----

func.func @dimensions(%a: tensor<?xf32>) {
  arith.fptosi %a : tensor<?xf32> to tensor<?xi8>
  // expected-error @below {{cannot change the dimensions}}
  arith.fptosi %a : tensor<?xf32> to tensor<2xi8>
  return
}

// -----

func.func @encoding(%a: tensor<2xf32, "e">) {
  arith.extf %a : tensor<2xf32, "e"> to tensor<2xf64, "e">
  // expected-error @below {{cannot change the encoding}}
  arith.extf %a : tensor<2xf32, "e"> to tensor<2xf64>
  return
}

// -----

func.func @scale(%a: vector<2xf16>, %s: vector<3xf32>, %t: f32) {
  arith.scaling_extf %a, %t : vector<2xf16>, f32 to vector<2xf32>
  // expected-error @below {{must have one shape}}
  arith.scaling_extf %a, %s : vector<2xf16>, vector<3xf32> to vector<2xf32>
  return
}
