//! The inputs of the tool's benchmarks, each of about a million ops or instructions.

use std::io::{Result, Write};

use isogloss_tests::random::Random;

const INTEGER_OPS: [(&str, &str); 6] =
    [("addi", "add"), ("subi", "sub"), ("muli", "mul"), ("andi", "and"), ("ori", "or"), ("xori", "xor")];

/// One of the last few of `count` values.
fn recent(random: &mut Random, count: usize) -> usize {
    count - 1 - random.below(count.min(12))
}

pub(crate) fn straight(out: &mut dyn Write) -> Result<()> {
    let mut random = Random::new(1);
    for function in 0..10_000 {
        writeln!(out, "func.func @f{function}(%v0: i64, %v1: i64) -> i64 {{")?;
        for n in 2..100 {
            let (op, lhs, rhs) = (random.pick(&INTEGER_OPS).0, recent(&mut random, n), recent(&mut random, n));
            writeln!(out, "  %v{n} = arith.{op} %v{lhs}, %v{rhs} : i64")?;
        }
        writeln!(out, "  return %v99 : i64\n}}")?;
    }
    Ok(())
}

/// Twenty ops in three blocks and three regions, from `^s{n}(%x{n})` to the next such block.
fn stage(out: &mut dyn Write, n: usize, random: &mut Random) -> Result<()> {
    let [first, second, third] = [(); 3].map(|()| random.pick(&INTEGER_OPS).0);
    let (constant, next) = (random.below(100), n + 1);
    writeln!(
        out,
        "^s{n}(%x{n}: i64):
  %k{n} = arith.constant {constant} : i64
  %a{n} = arith.{first} %x{n}, %k{n} : i64
  %twin{n} = arith.{first} %x{n}, %k{n} : i64
  %less{n} = arith.cmpi slt, %a{n}, %limit : i64
  %b{n} = scf.if %less{n} -> (i64) {{
    %t = arith.{second} %a{n}, %limit : i64
    scf.yield %t : i64
  }} else {{
    %t = arith.addi %twin{n}, %zero : i64
    scf.yield %t : i64
  }}
  %c{n} = scf.for %i = %zero to %limit step %one iter_args(%sum = %b{n}) -> (i64) : i64 {{
    %t = arith.{third} %sum, %i : i64
    %u = arith.muli %t, %k{n} : i64
    scf.yield %u : i64
  }}
  %same{n} = arith.cmpi eq, %c{n}, %x{n} : i64
  cf.cond_br %same{n}, ^left{n}, ^right{n}
^left{n}:
  %d{n} = arith.select %less{n}, %c{n}, %k{n} : i64
  cf.br ^s{next}(%d{n} : i64)
^right{n}:
  %e{n} = func.call @outside(%c{n}) : (i64) -> i64
  %f{n} = arith.subi %e{n}, %b{n} : i64
  cf.br ^s{next}(%f{n} : i64)"
    )
}

pub(crate) fn branching<const FUNCTIONS: usize>(out: &mut dyn Write) -> Result<()> {
    let (mut random, stages) = (Random::new(2), 50_000 / FUNCTIONS);
    writeln!(out, "func.func private @outside(i64) -> i64")?;
    for function in 0..FUNCTIONS {
        writeln!(out, "func.func @f{function}(%start: i64, %limit: i64) -> i64 {{")?;
        writeln!(out, "  %zero = arith.constant 0 : i64\n  %one = arith.constant 1 : i64\n  cf.br ^s0(%start : i64)")?;
        (0..stages).try_for_each(|n| stage(out, n, &mut random))?;
        writeln!(out, "^s{stages}(%last: i64):\n  return %last : i64\n}}")?;
    }
    Ok(())
}

/// Small modules of a dialect that neither tool knows, whose text is mostly types and attributes.
pub(crate) fn attributed(out: &mut dyn Write) -> Result<()> {
    let mut random = Random::new(3);
    for module in 0..50_000 {
        let [rows, columns, step] = [(); 3].map(|()| 2 + random.below(30));
        let (tensor, buffer) = (format!("tensor<{rows}x{columns}xf32>"), format!("memref<?x{columns}xf32, {step}>"));
        writeln!(
            out,
            r#"module @m{module} attributes {{x.target = #x.chip<"core{step}", lanes = {rows}>}} {{
  func.func @kernel(%in: {tensor}, %out: {buffer}) {{
    %0 = "x.constant"() <{{value = dense<{step}.5> : {tensor}}}> : () -> {tensor}
    %1 = "x.map"(%in, %0) <{{kinds = ["parallel", "reduction"], sizes = array<i64: {rows}, {columns}>}}> ({{
    ^bb0(%a: f32, %b: f32):
      %2 = arith.mulf %a, %b fastmath<contract> : f32
      "x.yield"(%2) : (f32) -> ()
    }}) {{index = affine_map<(d0, d1)[s0] -> (d0 * {step} + s0, d1)>}} : ({tensor}, {tensor}) -> !x.tile<{rows}>
    "x.store"(%1, %out) {{note = "row {module}", aligned}} : (!x.tile<{rows}>, {buffer}) -> ()
    return
  }}
}}"#
        )?;
    }
    Ok(())
}

/// Small functions of `affine`, `memref`, `vector` and `linalg`.
pub(crate) fn arrays(out: &mut dyn Write) -> Result<()> {
    for number in 0..50_000 {
        let size = 8 + number % 100;
        let matrix = format!("memref<{size}x{size}xf32>");
        let row = format!("memref<{size}xf32, strided<[1], offset: ?>>");
        write!(
            out,
            "func.func @f{number}(%a: {matrix}, %b: {matrix}) {{
  %zero = arith.constant 0.0 : f32
  %c = memref.alloc() : {matrix}
  linalg.fill ins(%zero : f32) outs(%c : {matrix})
  affine.for %i = 0 to {size} {{
    %row = memref.subview %a[%i, 0] [1, {size}] [1, 1] : {matrix} to {row}
    affine.for %j = 0 to {size} step 4 {{
      %v = vector.transfer_read %row[%j], %zero : {row}, vector<4xf32>
      %sum = vector.reduction <add>, %v : vector<4xf32> into f32
      %old = affine.load %b[%i, %j floordiv 4] : {matrix}
      %new = arith.addf %old, %sum : f32
      affine.store %new, %c[%i, %j floordiv 4] : {matrix}
    }}
  }}
  memref.copy %c, %b : {matrix} to {matrix}
  memref.dealloc %c : {matrix}
  return
}}
"
        )?;
    }
    Ok(())
}

/// LLVM IR: functions that each run a loop of `LENGTH` instructions, and call the next.
pub(crate) fn llvm<const LENGTH: usize>(out: &mut dyn Write) -> Result<()> {
    let (mut random, functions) = (Random::new(4), 1_000_000 / (LENGTH + 9));
    for function in 0..functions {
        writeln!(out, "define i64 @f{function}(ptr noundef %p, i64 %n) nounwind {{\nentry:\n  br label %loop\nloop:")?;
        writeln!(out, "  %v0 = phi i64 [ 0, %entry ], [ %v{}, %loop ]", LENGTH + 1)?;
        writeln!(out, "  %at = getelementptr inbounds i64, ptr %p, i64 %v0\n  %v1 = load i64, ptr %at, align 8")?;
        for n in 2..LENGTH + 2 {
            let (op, lhs, rhs) = (random.pick(&INTEGER_OPS).1, recent(&mut random, n), recent(&mut random, n));
            writeln!(out, "  %v{n} = {op} i64 %v{lhs}, %v{rhs}")?;
        }
        writeln!(out, "  store i64 %v0, ptr %at, align 8\n  %more = icmp ult i64 %v1, %n")?;
        writeln!(out, "  br i1 %more, label %loop, label %done\ndone:")?;
        writeln!(out, "  %r = call i64 @f{}(ptr %p, i64 %v1)\n  ret i64 %r\n}}", (function + 1) % functions)?;
    }
    Ok(())
}
