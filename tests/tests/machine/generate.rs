//! Seeded LLVM IR that applies instructions and intrinsics to awkward values of many types.
//!
//! Each *case* is a function. `@results` calls them all and returns a digest of what each gives, and `@main` prints those.
//! No case gives poison, and a digest is the same for all NaNs, so every right compiler prints the same.

use std::fmt::{self, Write};

use isogloss_tests::random::Random;

const WIDTHS: [u32; 16] = [1, 3, 8, 8, 13, 16, 24, 32, 32, 40, 48, 64, 64, 65, 96, 128];
const LENGTHS: [usize; 7] = [1, 2, 3, 4, 4, 8, 16];
const NUMBERS: [f64; 14] =
    [0.0, -0.0, 1.0, -1.5, 2.5, 0.1, -7.25, 255.5, 65519.9, 3.1e-6, 4.3e9, -1.9e19, f64::INFINITY, f64::NAN];

#[derive(Clone, Copy, PartialEq)]
enum Lane {
    Integer(u32),
    Float(&'static str, u32),
}

const FLOATS: [Lane; 6] = [
    Lane::Float("float", 32),
    Lane::Float("float", 32),
    Lane::Float("double", 64),
    Lane::Float("double", 64),
    Lane::Float("half", 16),
    Lane::Float("fp128", 128),
];

#[derive(Clone, Copy, PartialEq)]
struct Ty {
    lane: Lane,
    length: Option<usize>,
}

impl Lane {
    fn width(self) -> u32 {
        let (Self::Integer(width) | Self::Float(_, width)) = self;
        width
    }
}

impl Ty {
    fn of(self, lane: Lane) -> Self {
        Self { lane, ..self }
    }

    fn scalar(lane: Lane) -> Self {
        Self { lane, length: None }
    }

    fn width(self) -> u32 {
        self.lane.width() * self.length.unwrap_or(1) as u32
    }

    /// The constant that has `lane` in each lane.
    fn splat(self, lane: impl fmt::Display) -> String {
        if self.length.is_some() { format!("splat ({} {lane})", Self::scalar(self.lane)) } else { lane.to_string() }
    }

    /// How it ends the name of an intrinsic.
    fn suffix(self) -> String {
        let letter = if matches!(self.lane, Lane::Integer(_)) { 'i' } else { 'f' };
        format!("{}{letter}{}", self.length.map(|length| format!("v{length}")).unwrap_or_default(), self.lane.width())
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.length, self.lane) {
            (Some(length), lane) => write!(f, "<{length} x {}>", Self::scalar(lane)),
            (None, Lane::Integer(width)) => write!(f, "i{width}"),
            (None, Lane::Float(name, _)) => f.write_str(name),
        }
    }
}

/// A function that takes `%a`, `%b` and so on, and returns `%r`.
struct Case {
    parameters: Vec<Ty>,
    result: Ty,
    body: String,
}

/// A program as two modules, so that two compilers can each take one.
pub(crate) struct Program {
    /// The definition of each case.
    pub(crate) cases: Vec<String>,
    declarations: String,
    callers: String,
}

impl Program {
    /// A program that tries instructions and intrinsics.
    pub(crate) fn of_operations(seed: u64, case_count: usize) -> Self {
        let mut generator = Generator { random: Random::new(seed), callers: String::new(), value_count: 0 };
        let cases = (0..case_count).map(|_| generator.operation()).collect();
        generator.program(cases)
    }

    /// A program that passes many arguments of the types that C front ends use, and returns one of them.
    pub(crate) fn of_calls(seed: u64, case_count: usize) -> Self {
        let mut generator = Generator { random: Random::new(seed), callers: String::new(), value_count: 0 };
        let cases = (0..case_count).map(|_| generator.passing()).collect();
        generator.program(cases)
    }

    pub(crate) fn whole(&self) -> String {
        self.cases.concat() + &self.callers
    }

    pub(crate) fn without_cases(&self) -> String {
        self.declarations.clone() + &self.callers
    }
}

struct Generator {
    random: Random,
    /// The body of `@results` so far.
    callers: String,
    value_count: usize,
}

impl Generator {
    fn shaped(&mut self, lane: Lane) -> Ty {
        Ty { lane, length: self.random.one_in(3).then(|| *self.random.pick(&LENGTHS)) }
    }

    fn integer_lane(&mut self) -> Lane {
        Lane::Integer(*self.random.pick(&WIDTHS))
    }

    fn operation(&mut self) -> Case {
        let (integer, float) = (self.integer_lane(), *self.random.pick(&FLOATS));
        let (integers, floats) = (self.shaped(integer), self.shaped(float));
        let either = if self.random.one_in(2) { integers } else { floats };
        match self.random.below(12) {
            0..=2 => self.integer_instruction(integers),
            3..=5 => self.integer_intrinsic(integers),
            6 | 7 => self.float_operation(floats),
            8 | 9 => self.conversion(either),
            10 => self.lanes(either),
            _ => self.through_memory(either),
        }
    }

    fn integer_instruction(&mut self, t: Ty) -> Case {
        let (flags, width) = (t.of(Lane::Integer(1)), t.lane.width());
        let body = match self.random.below(6) {
            0 => format!("%r = {} {t} %a, %b", self.random.pick(&["add", "sub", "mul", "and", "or", "xor"])),
            1 => {
                let (shift, amount) = (self.random.pick(&["shl", "lshr", "ashr"]), self.random.below(width as usize));
                format!("%r = {shift} {t} %a, {}", t.splat(amount))
            }
            2 if width > 3 => {
                let shift = self.random.pick(&["shl", "lshr", "ashr"]);
                format!("%n = urem {t} %b, {}\n  %r = {shift} {t} %a, %n", t.splat(width))
            }
            // A divisor that is even and not zero is also not -1.
            3 if width > 1 => {
                let division = self.random.pick(&["udiv", "sdiv", "urem", "srem"]);
                format!("%o = or {t} %b, {}\n  %d = shl {t} %o, {0}\n  %r = {division} {t} %a, %d", t.splat(1))
            }
            4 if t.length.is_none() && width > 3 => return self.switch(t),
            _ => {
                let test = self.random.pick(&["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]);
                format!("%t = icmp {test} {t} %a, %b\n  %r = select {flags} %t, {t} %b, {t} %c")
            }
        };
        Case { parameters: vec![t; 3], result: t, body }
    }

    /// A switch with runs, holes and outliers around zero, which is where many arguments are.
    fn switch(&mut self, t: Ty) -> Case {
        let (mut cases, mut value) = (String::new(), -(self.random.below(60) as i64));
        while value < 100 && !self.random.one_in(25) {
            write!(cases, " {t} {value}, label %case{}", self.random.below(3)).unwrap();
            value += *self.random.pick(&[1, 1, 1, 1, 2, 3, 40]);
        }
        let blocks: String = (0..4).map(|number| format!("case{number}:\n  br label %end\n")).collect();
        let phi = "%r = phi i8 [ 0, %case0 ], [ 1, %case1 ], [ 2, %case2 ], [ 3, %case3 ]";
        let body = format!("switch {t} %a, label %case3 [{cases} ]\n{blocks}end:\n  {phi}");
        Case { parameters: vec![t], result: Ty::scalar(Lane::Integer(8)), body }
    }

    fn integer_intrinsic(&mut self, t: Ty) -> Case {
        let (s, width, sign) = (t.suffix(), t.lane.width(), *self.random.pick(&['s', 'u']));
        let mut result = t;
        let body = match self.random.below(8) {
            0 => format!("%r = call {t} @llvm.{}.{s}({t} %a, i1 false)", self.random.pick(&["abs", "ctlz", "cttz"])),
            1 if width.is_multiple_of(16) => format!("%r = call {t} @llvm.bswap.{s}({t} %a)"),
            1 | 2 => format!("%r = call {t} @llvm.{}.{s}({t} %a)", self.random.pick(&["ctpop", "bitreverse"])),
            3 => {
                let (name, low) = (self.random.pick(&["fshl", "fshr"]), self.random.pick(&["%a", "%b"]));
                format!("%r = call {t} @llvm.{name}.{s}({t} %a, {t} {low}, {t} %c)")
            }
            4 => {
                let (name, flags) = (self.random.pick(&["add", "sub", "mul"]), t.of(Lane::Integer(1)));
                let pair = format!("{{ {t}, {flags} }}");
                format!(
                    "%p = call {pair} @llvm.{sign}{name}.with.overflow.{s}({t} %a, {t} %b)\n  %v = extractvalue {pair} %p, 0\n  \
                     %o = extractvalue {pair} %p, 1\n  %r = select {flags} %o, {t} %c, {t} %v"
                )
            }
            5 => {
                result = t.of(Lane::Integer(*self.random.pick(&[8, 13, 64])));
                format!("%r = call {result} @llvm.{sign}cmp.{}.{s}({t} %a, {t} %b)", result.suffix())
            }
            6 if t.length.is_some() => {
                result = Ty::scalar(t.lane);
                let name = self.random.pick(&["add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"]);
                format!("%r = call {result} @llvm.vector.reduce.{name}.{s}({t} %a)")
            }
            _ => {
                let name = self.random.pick(&["min", "max", "add.sat", "sub.sat"]);
                format!("%r = call {t} @llvm.{sign}{name}.{s}({t} %a, {t} %b)")
            }
        };
        Case { parameters: vec![t; 3], result, body }
    }

    fn float_operation(&mut self, t: Ty) -> Case {
        let (s, flags) = (t.suffix(), t.of(Lane::Integer(1)));
        // On x86-64, LLVM calls the functions for `long double` where it means those for `fp128`.
        let choices = if t.lane.width() == 128 { 4 } else { 7 };
        let (result, body) = match self.random.below(choices) {
            0 => (t, format!("%r = {} {t} %a, %b", self.random.pick(&["fadd", "fsub", "fmul", "fdiv"]))),
            1 => {
                let (order, test) =
                    (self.random.pick(&['o', 'u']), self.random.pick(&["eq", "ne", "lt", "le", "gt", "ge"]));
                (flags, format!("%r = fcmp {order}{test} {t} %a, %b"))
            }
            2 => (flags, format!("%r = call {flags} @llvm.is.fpclass.{s}({t} %a, i32 {})", self.random.below(256) * 4)),
            3 => (t, format!("%n = fneg {t} %a\n  %m = call {t} @llvm.fabs.{s}({t} %b)\n  %r = fsub {t} %n, %m")),
            4 => {
                let name = self.random.pick(&["sqrt", "floor", "ceil", "trunc", "round", "roundeven", "rint"]);
                (t, format!("%r = call {t} @llvm.{name}.{s}({t} %a)"))
            }
            5 => {
                let name = self.random.pick(&["minimum", "maximum", "minimumnum", "maximumnum"]);
                (t, format!("%r = call {t} @llvm.{name}.{s}({t} %a, {t} %b)"))
            }
            _ if self.random.one_in(2) => (t, format!("%r = frem {t} %a, %b")),
            _ => (t, format!("%r = call {t} @llvm.fma.{s}({t} %a, {t} %b, {t} %c)")),
        };
        Case { parameters: vec![t; 3], result, body }
    }

    fn conversion(&mut self, from: Ty) -> Case {
        let to = from.of(if self.random.one_in(2) { self.integer_lane() } else { *self.random.pick(&FLOATS) });
        let (sign, order) = (*self.random.pick(&['s', 'u']), to.lane.width().cmp(&from.lane.width()));
        let cast = match (from.lane, to.lane) {
            (Lane::Float(..), Lane::Integer(_)) => {
                let name = format!("llvm.fpto{sign}i.sat.{}.{}", to.suffix(), from.suffix());
                return Case { parameters: vec![from], result: to, body: format!("%r = call {to} @{name}({from} %a)") };
            }
            (Lane::Integer(_), Lane::Float(..)) => {
                if sign == 's' {
                    "sitofp"
                } else {
                    "uitofp"
                }
            }
            _ if order.is_eq() => "bitcast",
            (Lane::Float(..), _) => {
                if order.is_lt() {
                    "fptrunc"
                } else {
                    "fpext"
                }
            }
            _ if order.is_lt() => "trunc",
            _ => {
                if sign == 's' {
                    "sext"
                } else {
                    "zext"
                }
            }
        };
        Case { parameters: vec![from], result: to, body: format!("%r = {cast} {from} %a to {to}") }
    }

    fn lanes(&mut self, ty: Ty) -> Case {
        let length = *self.random.pick(&LENGTHS);
        let (t, lane, index) = (Ty { length: Some(length), ..ty }, Ty::scalar(ty.lane), Ty::scalar(Lane::Integer(32)));
        if self.random.one_in(2) {
            let result = Ty { length: Some(*self.random.pick(&LENGTHS)), ..ty };
            let mask: Vec<String> =
                (0..result.length.unwrap()).map(|_| format!("i32 {}", self.random.below(2 * length))).collect();
            let body = format!("%r = shufflevector {t} %a, {t} %b, {} <{}>", result.of(index.lane), mask.join(", "));
            return Case { parameters: vec![t; 2], result, body };
        }
        let position = if self.random.one_in(2) { "%i".to_owned() } else { self.random.below(length).to_string() };
        let body = format!(
            "%i = urem i32 %c, {length}\n  %l = extractelement {t} %a, i32 {position}\n  %r = insertelement {t} %b, {lane} %l, i32 %i"
        );
        Case { parameters: vec![t, t, index], result: t, body }
    }

    /// Stores a value, and loads its bits as another type.
    fn through_memory(&mut self, from: Ty) -> Case {
        // The bits of a NaN may change on its way.
        let is_float = matches!(from.lane, Lane::Float(..));
        let divisors: Vec<u32> = [1, 8, 16, 32, 64].into_iter().filter(|&it| from.width().is_multiple_of(it)).collect();
        let width = *self.random.pick(&divisors);
        let to = match from.width() / width {
            _ if is_float || (width == 1 && from.width() > 128) => from,
            1 => Ty::scalar(Lane::Integer(width)),
            count => Ty { lane: Lane::Integer(width), length: Some(count as usize) },
        };
        let body = match self.random.one_in(2) {
            true => format!("%r = bitcast {from} %a to {to}"),
            false => format!(
                "%s = alloca {from}\n  store volatile {from} %a, ptr %s, align 1\n  %r = load {to}, ptr %s, align 1"
            ),
        };
        Case { parameters: vec![from], result: to, body }
    }

    fn passing(&mut self) -> Case {
        let mut parameters = Vec::new();
        for _ in 0..1 + self.random.below(24) {
            let integer = Lane::Integer(*self.random.pick(&[1, 8, 16, 32, 64, 128]));
            let lane = if self.random.one_in(2) { integer } else { *self.random.pick(&FLOATS) };
            let length = *self.random.pick(&[64, 128]) / lane.width();
            let is_vector = lane.width() >= 8 && length > 1 && self.random.one_in(4);
            parameters.push(Ty { lane, length: is_vector.then_some(length as usize) });
        }
        let chosen = parameters.len() - 1 - self.random.below(parameters.len().min(6));
        let result = parameters[chosen];
        Case { parameters, result, body: format!("%r = freeze {result} {}", parameter_name(chosen)) }
    }

    /// Adds an instruction to `@results`, and returns its value.
    fn emit(&mut self, instruction: fmt::Arguments<'_>) -> String {
        self.value_count += 1;
        writeln!(self.callers, "  %v{} = {instruction}", self.value_count).unwrap();
        format!("%v{}", self.value_count)
    }

    fn scalar_constant(&mut self, lane: Lane) -> String {
        let Lane::Integer(width) = lane else {
            let (number, ty) = (self.random.pick(&NUMBERS).to_bits(), Ty::scalar(lane));
            let cast = match lane.width() {
                64 => return format!("0x{number:016X}"),
                128 => "fpext",
                _ => "fptrunc",
            };
            return self.emit(format_args!("{cast} double 0x{number:016X} to {ty}"));
        };
        let noise = (0..4).fold(0u128, |bits, _| bits << 32 | self.random.below(1 << 32) as u128);
        let top = 1u128 << (width - 1);
        let small = (self.random.below(120) as u128).wrapping_sub(60);
        let bits = *self.random.pick(&[
            0,
            1,
            u128::MAX,
            top,
            top - 1,
            small,
            small,
            noise,
            noise,
            noise >> (128 - width / 2 - 1),
        ]);
        (bits & (top | (top - 1))).to_string()
    }

    fn constant(&mut self, ty: Ty) -> String {
        let Some(length) = ty.length else { return self.scalar_constant(ty.lane) };
        let mut vector = "poison".to_owned();
        for index in 0..length {
            let lane = self.scalar_constant(ty.lane);
            vector =
                self.emit(format_args!("insertelement {ty} {vector}, {} {lane}, i32 {index}", Ty::scalar(ty.lane)));
        }
        vector
    }

    /// An `i64` that depends on each bit of `value`.
    fn digest(&mut self, ty: Ty, value: &str) -> String {
        let (scalar, width) = (Ty::scalar(ty.lane), ty.lane.width());
        let mut digest = "0".to_owned();
        for index in 0..ty.length.unwrap_or(1) {
            let mut lane = value.to_owned();
            if ty.length.is_some() {
                lane = self.emit(format_args!("extractelement {ty} {value}, i32 {index}"));
            }
            if let Lane::Float(..) = ty.lane {
                let is_nan = self.emit(format_args!("fcmp uno {scalar} {lane}, {lane}"));
                let bits = self.emit(format_args!("bitcast {scalar} {lane} to i{width}"));
                lane = self.emit(format_args!("select i1 {is_nan}, i{width} 1, i{width} {bits}"));
            }
            let wide =
                self.emit(format_args!("{} i{width} {lane} to i128", if width < 128 { "zext" } else { "bitcast" }));
            for shift in (0..width).step_by(64) {
                let shifted = self.emit(format_args!("lshr i128 {wide}, {shift}"));
                let word = self.emit(format_args!("trunc i128 {shifted} to i64"));
                let mixed = self.emit(format_args!("mul i64 {digest}, 1000003"));
                digest = self.emit(format_args!("add i64 {mixed}, {word}"));
            }
        }
        digest
    }

    fn program(mut self, cases: Vec<Case>) -> Program {
        let count = cases.len();
        let (mut definitions, mut declarations, mut callers) = (Vec::new(), String::new(), String::new());
        let mut results = format!("define [{count} x i64] @results() {{\n");
        let mut all = "poison".to_owned();
        for (number, Case { parameters, result, body }) in cases.into_iter().enumerate() {
            let named: Vec<String> =
                parameters.iter().enumerate().map(|(at, ty)| format!("{ty} {}", parameter_name(at))).collect();
            let head = format!("{result} @case{number}({})", named.join(", "));
            definitions.push(format!("define {head} {{\n  {body}\n  ret {result} %r\n}}\n"));
            writeln!(declarations, "declare {head}").unwrap();

            let arguments: Vec<String> = parameters.iter().map(|&ty| format!("{ty} {}", self.constant(ty))).collect();
            let value = self.emit(format_args!("call {result} @case{number}({})", arguments.join(", ")));
            let digest = self.digest(result, &value);
            let body = std::mem::take(&mut self.callers);
            writeln!(callers, "define i64 @try{number}() {{\n{body}  ret i64 {digest}\n}}").unwrap();
            writeln!(results, "  %d{number} = call i64 @try{number}()").unwrap();
            writeln!(results, "  %all{number} = insertvalue [{count} x i64] {all}, i64 %d{number}, {number}").unwrap();
            all = format!("%all{number}");
        }
        writeln!(callers, "{results}  ret [{count} x i64] {all}\n}}").unwrap();
        callers += "@format = private constant [6 x i8] c\"%lld\\0A\\00\"\ndeclare i32 @printf(ptr, ...)\n";
        callers += &format!("define i32 @main() {{\n  %all = call [{count} x i64] @results()\n");
        for number in 0..count {
            writeln!(callers, "  %d{number} = extractvalue [{count} x i64] %all, {number}").unwrap();
            writeln!(callers, "  call i32 (ptr, ...) @printf(ptr @format, i64 %d{number})").unwrap();
        }
        callers += "  ret i32 0\n}\n";
        Program { cases: definitions, declarations, callers }
    }
}

fn parameter_name(position: usize) -> String {
    ["%a", "%b", "%c"].get(position).map_or_else(|| format!("%p{position}"), |&name| name.to_owned())
}
