//! Random programs in LLVM IR, in the style of a front end that keeps every variable in memory.
//!
//! They end, and their behaviour is defined. Some values may be poison; those never decide a branch or an address.

use std::fmt::Write;

use isogloss_tests::random::Random;

const PRELUDE: &str = "
%record = type { i32, i16, i16, i64 }
@shared = global [24 x i8] zeroinitializer
@other = internal global [24 x i8] zeroinitializer
@table = internal constant { i32, [2 x i16], i64 } { i32 7, [2 x i16] [i16 -1, i16 300], i64 1234567890123 }
declare void @observe(i64) nounwind
declare void @may_throw(i64)
declare void @keep(ptr) nounwind
declare i32 @personality(...)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
";
const WIDTHS: [usize; 4] = [8, 16, 32, 64];
const PREDICATES: [&str; 10] = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
/// The types of slots, with their sizes.
const SLOTS: [(&str, usize); 7] =
    [("i32", 4), ("i64", 8), ("i64", 8), ("%record", 16), ("%record", 16), ("[6 x i32]", 24), ("[100 x i8]", 100)];
const FUNCTIONS: usize = 4;

/// The program with this seed. Its entry is `@main(i64) -> i64`.
pub(crate) fn program(seed: u64) -> String {
    let order = if seed.is_multiple_of(3) { 'E' } else { 'e' };
    let text = format!("target datalayout = \"{order}-i64:64\"\n{PRELUDE}");
    let mut writer = Writer {
        random: Random::new(seed),
        text,
        names: 0,
        block: String::new(),
        values: Vec::new(),
        objects: Vec::new(),
        passing: Vec::new(),
    };
    for number in 0..=FUNCTIONS {
        writer.function(number);
    }
    writer.text
}

#[derive(Clone)]
struct Value {
    name: String,
    width: usize,
    may_be_poison: bool,
}

/// Some memory.
#[derive(Clone)]
struct Object {
    pointer: String,
    size: usize,
    /// Whether it is accessed in other ways than as one integer.
    is_punned: bool,
    may_hold_poison: bool,
    is_own_slot: bool,
}

struct Writer {
    random: Random,
    text: String,
    names: usize,
    /// The label of the block that is being written.
    block: String,
    /// Those in scope.
    values: Vec<Value>,
    objects: Vec<Object>,
    /// The attributes of the pointer that each finished function takes.
    passing: Vec<&'static str>,
}

impl Writer {
    fn name(&mut self) -> String {
        self.names += 1;
        format!("n{}", self.names)
    }

    fn line(&mut self, line: impl AsRef<str>) {
        let _ = writeln!(self.text, "  {}", line.as_ref());
    }

    fn define(&mut self, instruction: impl AsRef<str>) -> String {
        let name = format!("%{}", self.name());
        self.line(format!("{name} = {}", instruction.as_ref()));
        name
    }

    fn start_block(&mut self, label: &str) {
        let _ = writeln!(self.text, "{label}:");
        self.block = label.to_owned();
    }

    fn add_value(&mut self, instruction: impl AsRef<str>, width: usize, may_be_poison: bool) -> Value {
        let value = Value { name: self.define(instruction), width, may_be_poison };
        self.values.push(value.clone());
        value
    }

    fn width(&mut self) -> usize {
        *self.random.pick(&WIDTHS)
    }

    fn constant(&mut self, width: usize) -> Value {
        let least = i64::MIN >> (64 - width);
        let number = *self.random.pick(&[0, 0, 1, 1, -1, 2, 3, 8, 16, 127, -128, least, !least]);
        Value { name: number.to_string(), width, may_be_poison: false }
    }

    /// A value of `width` bits, mostly a recent one.
    fn operand(&mut self, width: usize, allows_poison: bool) -> Value {
        let usable: Vec<&Value> =
            self.values.iter().rev().filter(|it| allows_poison || !it.may_be_poison).take(5).collect();
        if usable.is_empty() || self.random.one_in(4) {
            return self.constant(width);
        }
        let value = usable[self.random.below(usable.len())].clone();
        let cast = match value.width.cmp(&width) {
            std::cmp::Ordering::Equal => return value,
            std::cmp::Ordering::Greater => "trunc",
            std::cmp::Ordering::Less => self.random.pick(&["zext", "sext"]),
        };
        self.add_value(format!("{cast} i{} {} to i{width}", value.width, value.name), width, value.may_be_poison)
    }

    fn condition(&mut self, allows_poison: bool) -> Value {
        let (width, predicate) = (self.width(), *self.random.pick(&PREDICATES));
        let (x, y) = (self.operand(width, allows_poison), self.operand(width, allows_poison));
        let may_be_poison = x.may_be_poison || y.may_be_poison;
        let test = self.add_value(format!("icmp {predicate} i{width} {}, {}", x.name, y.name), 1, may_be_poison);
        match self.random.below(6) {
            0 => self.add_value(format!("xor i1 {}, true", test.name), 1, may_be_poison),
            1 => self.add_value(format!("icmp eq i1 {}, false", test.name), 1, may_be_poison),
            _ => test,
        }
    }

    fn arithmetic(&mut self) {
        let width = self.width();
        let x = self.operand(width, true);
        let (operation, y) = match self.random.below(8) {
            0 | 1 => {
                let count = self.random.below(width).to_string();
                let shifts = ["shl", "lshr", "ashr", "shl nuw", "lshr exact"];
                (*self.random.pick(&shifts), Value { name: count, width, may_be_poison: false })
            }
            2 => {
                let divisor = self.random.pick(&[1, 2, 3, 8, 100]).to_string();
                (
                    *self.random.pick(&["udiv", "sdiv", "urem", "srem"]),
                    Value { name: divisor, width, may_be_poison: false },
                )
            }
            3 => {
                (*self.random.pick(&["add nsw", "sub nuw", "mul nsw", "or disjoint", "shl"]), self.operand(width, true))
            }
            _ => (*self.random.pick(&["add", "sub", "mul", "and", "and", "or", "xor"]), self.operand(width, true)),
        };
        let is_partial =
            operation.contains(' ') || (operation == "shl" && !y.name.parse().is_ok_and(|n: usize| n < width));
        let instruction = format!("{operation} i{width} {}, {}", x.name, y.name);
        self.add_value(instruction, width, x.may_be_poison || y.may_be_poison || is_partial);
    }

    fn select(&mut self) {
        let (test, width) = (self.condition(true), self.width());
        let (x, y) = (self.operand(width, true), self.operand(width, true));
        let instruction = format!("select i1 {}, i{width} {}, i{width} {}", test.name, x.name, y.name);
        self.add_value(instruction, width, test.may_be_poison || x.may_be_poison || y.may_be_poison);
    }

    fn object(&mut self, fits: impl Fn(&Object) -> bool) -> Object {
        let fitting: Vec<Object> = self.objects.iter().filter(|object| fits(object)).cloned().collect();
        self.random.pick(&fitting).clone()
    }

    /// Memory that holds no poison, and has room for a `%record`.
    fn record(&mut self) -> Object {
        self.object(|object| object.is_punned && object.size >= 16 && !object.may_hold_poison)
    }

    /// The address of `size` bytes in `object`.
    fn address(&mut self, object: &Object, size: usize) -> String {
        let pointer = &object.pointer;
        if size == 4 && object.size >= 16 && self.random.one_in(12) {
            let index = self.operand(64, false);
            let index = self.define(format!("and i64 {}, 3", index.name));
            return self.define(format!("getelementptr i32, ptr {pointer}, i64 {index}"));
        }
        if size == 2 && object.size >= 16 && self.random.one_in(2) {
            return self.define(format!("getelementptr inbounds %record, ptr {pointer}, i32 0, i32 2"));
        }
        let step = if self.random.one_in(8) { 1 } else { size.clamp(1, 8) };
        match self.random.below((object.size - size).min(24) / step + 1) * step {
            0 => pointer.clone(),
            offset => self.define(format!("getelementptr i8, ptr {pointer}, i64 {offset}")),
        }
    }

    fn load_or_store(&mut self) {
        let object = self.object(|_| true);
        let width = if object.is_punned { self.width().min(8 * object.size) } else { 8 * object.size };
        let address = self.address(&object, width / 8);
        let (other_type, into, back) = match width {
            32 => ("float", "bitcast", "bitcast"),
            _ => *self.random.pick(&[("double", "bitcast", "bitcast"), ("ptr", "inttoptr", "ptrtoint")]),
        };
        let is_other = object.is_punned && width >= 32 && self.random.one_in(5);
        let volatile = if !object.may_hold_poison && self.random.one_in(60) { "volatile " } else { "" };
        if self.random.one_in(2) {
            let value = self.operand(width, object.may_hold_poison).name;
            if is_other {
                let value = self.define(format!("{into} i{width} {value} to {other_type}"));
                self.line(format!("store {other_type} {value}, ptr {address}, align 1"));
            } else {
                self.line(format!("store {volatile}i{width} {value}, ptr {address}, align 1"));
            }
        } else if is_other {
            let value = self.define(format!("load {other_type}, ptr {address}, align 1"));
            self.add_value(format!("{back} {other_type} {value} to i{width}"), width, object.may_hold_poison);
        } else {
            self.add_value(format!("load {volatile}i{width}, ptr {address}, align 1"), width, object.may_hold_poison);
        }
    }

    fn transfer(&mut self) {
        let target = self.object(|object| object.is_punned && !object.may_hold_poison);
        let source = self.object(|object| object.is_punned && !object.may_hold_poison);
        let most = target.size.min(source.size);
        let size = if self.random.one_in(2) { most } else { self.random.below(most + 1) };
        let (to, from) = (self.address(&target, size), self.address(&source, size));
        match self.random.below(5) {
            0 => {
                let byte = self.operand(8, false).name;
                self.line(format!("call void @llvm.memset.p0.i64(ptr {to}, i8 {byte}, i64 {size}, i1 false)"));
            }
            1 if most >= 16 => {
                let whole = self.define(format!("load %record, ptr {}, align 1", source.pointer));
                let field = self.add_value(format!("extractvalue %record {whole}, 1"), 16, false).name;
                let changed = self.define(format!("insertvalue %record {whole}, i16 {field}, 2"));
                self.line(format!("store %record {changed}, ptr {}, align 1", target.pointer));
            }
            _ => {
                let are_apart = target.is_own_slot && source.is_own_slot && target.pointer != source.pointer;
                let name = if are_apart { "memcpy" } else { "memmove" };
                self.line(format!("call void @llvm.{name}.p0.p0.i64(ptr {to}, ptr {from}, i64 {size}, i1 false)"));
            }
        }
    }

    /// Makes another name for some memory: by way of a variable, or of a choice.
    fn alias(&mut self) {
        let (first, second) = (self.record(), self.record());
        let pointer = if self.random.one_in(3) {
            let test = self.condition(false).name;
            self.define(format!("select i1 {test}, ptr {}, ptr {}", first.pointer, second.pointer))
        } else {
            self.line(format!("store ptr {}, ptr %pointer", first.pointer));
            self.define("load ptr, ptr %pointer")
        };
        self.objects.push(Object { pointer, size: 16, is_own_slot: false, ..first });
    }

    fn call(&mut self, depth: usize) {
        let argument = self.operand(64, false).name;
        let callee = self.random.below(self.passing.len() + 1);
        let call = match self.passing.get(callee).copied() {
            Some(passing) => format!("i64 @f{callee}(i64 {argument}, ptr {passing} {})", self.record().pointer),
            None => format!("void @may_throw(i64 {argument})"),
        };
        let write = |writer: &mut Self, instruction: String| match callee < writer.passing.len() {
            true => _ = writer.add_value(instruction, 64, false),
            false => writer.line(instruction),
        };
        if self.random.one_in(2) {
            return write(self, format!("call {call}"));
        }
        let [returned, pad, end] = [(); 3].map(|()| self.name());
        let scope = self.values.len();
        write(self, format!("invoke {call} to label %{returned} unwind label %{pad}"));
        self.start_block(&returned);
        self.branch(depth, &end);
        self.values.truncate(scope);
        self.start_block(&pad);
        if self.random.one_in(3) {
            let exception = self.define("landingpad { ptr, i32 } cleanup");
            self.nested(depth);
            self.line(format!("resume {{ ptr, i32 }} {exception}"));
        } else {
            self.define("landingpad { ptr, i32 } catch ptr null");
            self.branch(depth, &end);
        }
        self.start_block(&end);
    }

    /// Writes some statements in a scope of their own.
    fn nested(&mut self, depth: usize) {
        let (values, objects) = (self.values.len(), self.objects.len());
        let count = self.random.below(4);
        self.statements(count, depth + 1);
        self.values.truncate(values);
        self.objects.truncate(objects);
    }

    fn branch(&mut self, depth: usize, target: &str) {
        self.nested(depth);
        self.line(format!("br label %{target}"));
    }

    fn conditional(&mut self, depth: usize) {
        let mut test = self.condition(false).name;
        let [yes, no, end] = [(); 3].map(|()| self.name());
        if self.random.one_in(2) {
            let ([right, join], left, scope) = ([(); 2].map(|()| self.name()), self.block.clone(), self.values.len());
            self.line(format!("br i1 {test}, label %{right}, label %{join}"));
            self.start_block(&right);
            let second = self.condition(false).name;
            self.values.truncate(scope);
            self.line(format!("br label %{join}"));
            self.start_block(&join);
            test = self.add_value(format!("phi i1 [ false, %{left} ], [ {second}, %{right} ]"), 1, false).name;
        }
        if self.random.one_in(4) {
            let value = self.operand(8, false).name;
            self.line(format!(
                "switch i8 {value}, label %{no} [ i8 0, label %{yes}  i8 1, label %{end}  i8 -1, label %{yes} ]"
            ));
        } else {
            self.line(format!("br i1 {test}, label %{yes}, label %{no}"));
        }
        self.start_block(&yes);
        let target = if self.random.one_in(10) { "return" } else { &end };
        self.branch(depth, target);
        self.start_block(&no);
        self.branch(depth, &end);
        self.start_block(&end);
    }

    fn repeat(&mut self, depth: usize) {
        let [header, body, end] = [(); 3].map(|()| self.name());
        let bound = self.operand(8, false).name;
        let bound = self.define(format!("and i8 {bound}, 3"));
        self.line(format!("store i8 0, ptr %counter{depth}"));
        self.line(format!("br label %{header}"));
        self.start_block(&header);
        let counter = self.add_value(format!("load i8, ptr %counter{depth}"), 8, false).name;
        let test = self.define(format!("icmp ult i8 {counter}, {bound}"));
        self.line(format!("br i1 {test}, label %{body}, label %{end}"));
        self.start_block(&body);
        self.nested(depth);
        self.nested(depth);
        let next = self.define(format!("add nuw i8 {counter}, 1"));
        self.line(format!("store i8 {next}, ptr %counter{depth}"));
        self.line(format!("br label %{header}"));
        self.start_block(&end);
    }

    fn observe(&mut self) {
        let value = self.operand(64, true).name;
        self.line(format!("call void @observe(i64 {value})"));
    }

    fn statements(&mut self, count: usize, depth: usize) {
        for _ in 0..count {
            match self.random.below(if depth < 3 { 25 } else { 20 }) {
                0..=7 => self.load_or_store(),
                8..=12 => self.arithmetic(),
                13 => self.select(),
                14 | 15 => self.transfer(),
                16 | 17 => self.observe(),
                18 if self.random.one_in(2) => self.alias(),
                18 | 19 => {
                    let (width, offset) = *self.random.pick(&[(32, 0), (16, 4), (16, 6), (64, 8), (8, 1), (32, 4)]);
                    let address = self.define(format!("getelementptr i8, ptr @table, i64 {offset}"));
                    self.add_value(format!("load i{width}, ptr {address}, align 1"), width, false);
                }
                20 | 21 => self.conditional(depth),
                22 => self.repeat(depth),
                _ => self.call(depth),
            }
        }
    }

    fn slots(&mut self) {
        self.line("%pointer = alloca ptr");
        for depth in 0..3 {
            self.line(format!("%counter{depth} = alloca i8"));
        }
        for _ in 0..2 + self.random.below(4) {
            let (ty, size) = *self.random.pick(&SLOTS);
            let pointer = self.define(format!("alloca {ty}"));
            self.line(format!("call void @llvm.lifetime.start.p0(ptr {pointer})"));
            let is_punned = size > 8 || self.random.one_in(2);
            if is_punned {
                let byte = self.operand(8, false).name;
                self.line(format!("call void @llvm.memset.p0.i64(ptr {pointer}, i8 {byte}, i64 {size}, i1 false)"));
            } else {
                let value = self.operand(8 * size, false).name;
                self.line(format!("store {ty} {value}, ptr {pointer}"));
            }
            let may_hold_poison = self.random.one_in(5);
            self.objects.push(Object { pointer, size, is_punned, may_hold_poison, is_own_slot: true });
        }
    }

    fn function(&mut self, number: usize) {
        let is_main = number == FUNCTIONS;
        let passing = *self.random.pick(&["", "", "byval(%record)"]);
        let header = match *self.random.pick(&["", "alwaysinline", "alwaysinline", "noinline"]) {
            _ if is_main => "i64 @main(i64 %x)".to_owned(),
            hint => format!("internal i64 @f{number}(i64 %x, ptr {passing} %given) {hint}"),
        };
        let _ = writeln!(self.text, "define {header} personality ptr @personality {{");
        self.start_block("entry");
        self.values = vec![Value { name: "%x".into(), width: 64, may_be_poison: false }];
        let foreign = |pointer: &str, size| Object {
            pointer: pointer.into(),
            size,
            is_punned: true,
            may_hold_poison: false,
            is_own_slot: false,
        };
        self.objects =
            vec![foreign("@shared", 24), if is_main { foreign("@other", 24) } else { foreign("%given", 16) }];
        self.slots();
        if is_main && self.random.one_in(3) {
            let kept = self.record().pointer;
            self.line(format!("call void @keep(ptr {kept})"));
        }
        let (values, objects, count) =
            (self.values.len(), self.objects.len(), 3 + self.random.below(if is_main { 30 } else { 14 }));
        self.statements(count, 0);
        self.observe();
        self.line("br label %return");

        self.values.truncate(values);
        self.objects.truncate(objects);
        self.start_block("return");
        for _ in 0..4 {
            self.load_or_store();
            self.observe();
        }
        let result = self.operand(64, false).name;
        for slot in self.objects.clone().into_iter().filter(|object| object.is_own_slot) {
            self.line(format!("call void @llvm.lifetime.end.p0(ptr {})", slot.pointer));
        }
        self.line(format!("ret i64 {result}\n}}"));
        self.passing.push(passing);
    }
}
