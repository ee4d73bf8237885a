//! The passes on memory, with a dialect that they have never heard of.

use std::cell::RefCell;
use std::fmt::Write;

use isogloss::constraints::{I64, Index};
use isogloss::interfaces::{Effect, EffectKind, MemoryEffects};
use isogloss::passes::Inlining;
use isogloss::passes::interpreter::{Datum, Interpret, Machine, Outcome, State, Step};
use isogloss::passes::memory::{
    Access, Address, DerivedPointer, Environment, MemoryAccess, SlotRules, Slots, StackSlot,
};
use isogloss::traits::Pure;
use isogloss::types::VectorType;
use isogloss::{Attribute, Builder, Ir, Registry, Type, Value, ValueId, dialect, op};
use isogloss_tests::random::Random;
use isogloss_tests::read;

use crate::{seeds, transform};

/// Cells of 64 bits, whose addresses are of type `index`.
#[dialect("cell", ops(New, At, Get, Set), register = register)]
pub(crate) struct CellDialect;

fn register(registry: &mut Registry) {
    registry.provide(Slots::new(&CellDialect)).provide(Inlining::all());
}

impl SlotRules for CellDialect {
    fn initial_value(&self, b: &mut Builder<'_>, ty: Type) -> ValueId {
        isogloss::arith::ops::Constant::build(b, Attribute::integer(ty, 0))
    }
}

#[derive(Debug, Default)]
struct Cells(Vec<i64>);

impl State for Cells {}

fn address(number: usize) -> Datum {
    Datum::from(number as i64)
}

/// Some cells that hold 0.
#[op("cell.new", interfaces(MemoryEffects, StackSlot, Interpret), syntax = "$count attr-dict")]
pub(crate) struct New {
    count: Property<i64>,
    first: Output<Index>,
}

impl<'a> MemoryEffects<'a> for New<'a> {
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        visit(Effect::on(EffectKind::Allocate, self.first()));
    }
}

impl<'a> StackSlot<'a> for New<'a> {
    fn content_type(&self) -> Option<Type> {
        Some(Type::new(VectorType::new([self.count() as u64], Type::i64())))
    }
}

impl<'a> Interpret<'a> for New<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let Cells(cells) = machine.state();
        let first = cells.len();
        cells.resize(first + self.count() as usize, 0);
        Ok(Step::result(address(first)))
    }
}

/// The address of a later cell.
#[op("cell.at", traits(Pure), interfaces(DerivedPointer, Interpret), syntax = "$first `+` $distance attr-dict")]
pub(crate) struct At {
    first: Operand<Index>,
    distance: Property<i64>,
    later: Output<Index>,
}

impl<'a> DerivedPointer<'a> for At<'a> {
    fn base_pointer(&self) -> Value<'a> {
        self.first()
    }

    fn constant_offset(&self, _: &Environment) -> Option<i64> {
        Some(8 * self.distance())
    }
}

impl<'a> Interpret<'a> for At<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        Ok(Step::result(address((machine.i64(self.first())? + self.distance()) as usize)))
    }
}

/// What a cell holds.
#[op("cell.get", interfaces(MemoryEffects, MemoryAccess, Interpret), syntax = "$cell attr-dict")]
pub(crate) struct Get {
    cell: Operand<Index>,
    value: Output<I64>,
}

impl<'a> MemoryEffects<'a> for Get<'a> {
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        visit(Effect::on(EffectKind::Read, self.cell()));
    }
}

impl<'a> MemoryAccess<'a> for Get<'a> {
    fn access(&self, _: &Environment) -> Option<Access<'a>> {
        Some(Access::Load(Address::new(self.cell())))
    }
}

impl<'a> Interpret<'a> for Get<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let cell = machine.i64(self.cell())? as usize;
        Ok(Step::result(machine.state::<Cells>().0[cell]))
    }
}

/// Changes a cell.
#[op("cell.set", interfaces(MemoryEffects, MemoryAccess, Interpret), syntax = "$cell `=` $value attr-dict")]
pub(crate) struct Set {
    cell: Operand<Index>,
    value: Operand<I64>,
}

impl<'a> MemoryEffects<'a> for Set<'a> {
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        visit(Effect::on(EffectKind::Write, self.cell()));
    }
}

impl<'a> MemoryAccess<'a> for Set<'a> {
    fn access(&self, _: &Environment) -> Option<Access<'a>> {
        Some(Access::Store(Address::new(self.cell()), self.value()))
    }
}

impl<'a> Interpret<'a> for Set<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let (cell, value) = (machine.i64(self.cell())? as usize, machine.i64(self.value())?);
        machine.state::<Cells>().0[cell] = value;
        Ok(Step::done())
    }
}

/// Writes a random program of cells and `scf`.
struct Writer {
    random: Random,
    text: String,
    names: usize,
    values: Vec<String>,
    cells: Vec<String>,
    /// Whether addresses may be passed to a function.
    lets_escape: bool,
}

impl Writer {
    fn line(&mut self, line: impl AsRef<str>) {
        let _ = writeln!(self.text, "{}", line.as_ref());
    }

    fn define(&mut self, op: impl AsRef<str>) -> String {
        self.names += 1;
        let name = format!("%n{}", self.names);
        self.line(format!("{name} = {}", op.as_ref()));
        name
    }

    fn allocate(&mut self) {
        let count = 1 + self.random.below(3);
        let first = self.define(format!("cell.new {count}"));
        for distance in 1..count {
            let later = self.define(format!("cell.at {first} + {distance}"));
            self.cells.push(later);
        }
        self.cells.push(first);
    }

    fn block(&mut self, depth: usize, end: &str) {
        let (values, cells) = (self.values.len(), self.cells.len());
        for _ in 0..self.random.below(if depth == 0 { 30 } else { 6 }) {
            self.statement(depth);
        }
        self.values.truncate(values);
        self.cells.truncate(cells);
        self.line(end);
    }

    fn statement(&mut self, depth: usize) {
        let (value, cell) = (self.random.pick(&self.values).clone(), self.random.pick(&self.cells).clone());
        let kind = self.random.below(if depth < 4 { 16 } else { 11 });
        let small = if kind >= 11 { self.define(format!("arith.andi {value}, %three : i64")) } else { String::new() };
        let id = self.names;
        match kind {
            0..=3 => {
                let loaded = self.define(format!("cell.get {cell}"));
                let sum = self.define(format!("arith.addi {loaded}, {value} : i64"));
                self.values.extend([loaded, sum]);
            }
            4..=6 => self.line(format!("cell.set {cell} = {value}")),
            7 => self.allocate(),
            8 if self.lets_escape => self.line(format!("func.call @bump({cell}) : (index) -> ()")),
            8..=10 => self.line(format!("func.call @observe({value}) : (i64) -> ()")),
            11 => {
                let test = self.define(format!("arith.trunci {small} : i64 to i1"));
                self.line(format!("scf.if {test} {{"));
                if self.random.one_in(2) {
                    self.block(depth + 1, "} else {");
                }
                self.block(depth + 1, "}");
            }
            12 => {
                self.line(format!("scf.for %i{id} = %zero to {small} step %one : i64 {{"));
                self.block(depth + 1, "}");
            }
            13 => {
                self.define(format!("scf.while (%i{id} = {small}) : (i64) -> i64 {{"));
                self.block(depth + 1, &format!("%t{id} = arith.cmpi ne, %i{id}, %zero : i64"));
                self.line(format!("scf.condition(%t{id}) %i{id} : i64 }} do {{ ^bb0(%j{id}: i64):"));
                self.block(depth + 1, &format!("%k{id} = arith.subi %j{id}, %one : i64  scf.yield %k{id} : i64 }}"));
            }
            14 => {
                let index = self.define(format!("arith.index_cast {small} : i64 to index"));
                self.line(format!("scf.index_switch {index} case 1 {{"));
                self.block(depth + 1, "scf.yield } default {");
                self.block(depth + 1, "}");
            }
            _ => {
                let test = self.define(format!("arith.trunci {small} : i64 to i1"));
                self.line("scf.execute_region {");
                self.block(depth + 1, &format!("cf.cond_br {test}, ^a{id}, ^b{id}  ^a{id}:"));
                self.block(depth + 1, &format!("cf.br ^b{id}  ^b{id}:"));
                self.block(depth + 1, "scf.yield }");
            }
        }
    }
}

fn program(seed: u64, lets_escape: bool) -> String {
    let text = "
        func.func private @observe(i64)
        func.func private @bump(%cell: index) {
          %old = cell.get %cell
          %one = arith.constant 1 : i64
          %new = arith.addi %old, %one : i64
          cell.set %cell = %new
          return
        }
        func.func @main(%x: i64) {
          %zero = arith.constant 0 : i64
          %one = arith.constant 1 : i64
          %three = arith.constant 3 : i64
    ";
    let values = ["%x", "%one", "%three"].map(String::from).into();
    let mut writer =
        Writer { random: Random::new(seed), text: text.into(), names: 0, values, cells: Vec::new(), lets_escape };
    writer.allocate();
    writer.allocate();
    writer.block(0, "");
    for cell in writer.cells.clone() {
        let value = writer.define(format!("cell.get {cell}"));
        writer.line(format!("call @observe({value}) : (i64) -> ()"));
    }
    writer.text + "return }"
}

fn behaviour(ir: &Ir) -> Vec<i64> {
    let trace = RefCell::new(Vec::new());
    let mut machine = Machine::new(ir.root());
    machine.supply("observe", |_, seen| {
        trace.borrow_mut().push(seen[0].as_i64().unwrap());
        Ok(Vec::new())
    });
    for argument in [0_i64, 1, 6] {
        machine.call("main", [Datum::from(argument)]).unwrap();
    }
    drop(machine);
    trace.into_inner()
}

fn count(ir: &Ir, name: &str) -> usize {
    let main = ir.root().children().find(|op| op.symbol_name().is_some_and(|name| name == "main")).unwrap();
    main.walk().filter(|op| op.name() == name).count()
}

#[test]
fn each_pass_keeps_what_a_program_does() {
    let passes = [
        "mem2reg",
        "sroa",
        "forward-stores",
        "remove-dead-stores",
        "forward-stores,remove-dead-stores,sroa",
        "optimize",
    ];
    let mut changes = passes.map(|_| 0);
    for seed in seeds().end..3 * seeds().end {
        let original = read(&program(seed, true));
        let wanted = behaviour(&original);
        for (pass, changes) in passes.iter().zip(&mut changes) {
            let mut ir = original.clone();
            *changes += transform(&mut ir, pass).stages().filter(|stage| stage.changed()).count();
            assert_eq!(behaviour(&ir), wanted, "program {seed} after {pass}");
        }
        let mut ir = original;
        transform(&mut ir, "optimize");
        assert_eq!(count(&ir, "cell.new"), 0, "program {seed} keeps a slot once its calls are inlined");
    }
    assert!(!changes.contains(&0), "a pass never had anything to do: {changes:?}");
}

#[test]
fn slots_are_promoted_through_every_sequential_op() {
    for seed in seeds() {
        let mut ir = read(&program(seed, false));
        let wanted = behaviour(&ir);
        transform(&mut ir, "sroa");
        assert_eq!(["cell.new", "cell.get", "cell.set"].map(|name| count(&ir, name)), [0; 3], "program {seed}");
        assert_eq!(behaviour(&ir), wanted, "program {seed}");
    }
}

#[test]
fn a_slot_stays_if_a_region_may_write_it_at_any_time() {
    for (holder, is_promoted) in [
        ("scf.execute_region { cell.set %c = %x  scf.yield }", true),
        ("scf.forall (%i) in (4) { cell.set %c = %x }", false),
        ("scf.forall (%i) in (4) { %y = cell.get %c  func.call @main(%y) : (i64) -> i64 }", true),
        (r#""t.closure"() ({ %y = cell.get %c  "t.return"(%y) : (i64) -> () }) : () -> ()"#, false),
    ] {
        let holder = holder.replace("  func.call", "  %z = func.call");
        let mut ir = read(&format!(
            "func.func @main(%x: i64) -> i64 {{ %c = cell.new 1  {holder}  %r = cell.get %c  return %r : i64 }}"
        ));
        transform(&mut ir, "mem2reg");
        assert_eq!(count(&ir, "cell.new") == 0, is_promoted, "{holder}");
    }
}

#[test]
fn regions_may_nest_deep() {
    const DEPTH: usize = 600;
    let open: String =
        (0..DEPTH).map(|level| format!("scf.for %i{level} = %zero to %x step %one : i64 {{\n")).collect();
    let text = format!(
        "func.func private @observe(i64)
         func.func @main(%x: i64) {{
           %zero = arith.constant 0 : i64  %one = arith.constant 1 : i64
           %c = cell.new 1
           {open} %old = cell.get %c  %new = arith.addi %old, %one : i64  cell.set %c = %new {}
           %r = cell.get %c  call @observe(%r) : (i64) -> ()  return
         }}",
        "}".repeat(DEPTH)
    );
    let mut ir = read(&text);
    transform(&mut ir, "forward-stores,remove-dead-stores");
    assert_eq!((count(&ir, "cell.get"), count(&ir, "cell.set")), (2, 1));
    transform(&mut ir, "mem2reg");
    assert_eq!(count(&ir, "cell.new"), 0);
}
