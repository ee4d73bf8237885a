//! A plain interpreter for the part of the `llvm` dialect that the generated programs use. It keeps track of poison, in
//! values and in each byte of memory, and panics where behaviour is undefined.

use std::collections::HashMap;

use isogloss::attributes::{Array, DenseElements};
use isogloss::interfaces::{BranchOp, ConditionalBranchOp};
use isogloss::layout::{DataLayout, Layouts};
use isogloss::llvm::attributes::{ICmpPredicate, OverflowFlags, Poison, Undef, Zero};
use isogloss::llvm::ops::{self, CallSiteOp, Index};
use isogloss::llvm::types::{ArrayType, StructType};
use isogloss::{Attribute, BitInt, Dictionary, Ir, Op, SymbolRef, Type, Value, ValueId};

/// What an undefined byte holds.
const JUNK: u8 = 0xA5;

#[derive(Clone, Debug, PartialEq)]
enum Datum {
    /// The bits of an integer, a float or an address; `None` for poison.
    Bits(Option<u128>),
    Members(Vec<Datum>),
}

impl Datum {
    fn bits(&self) -> Option<u128> {
        let Self::Bits(bits) = self else { panic!("an aggregate is used as a number") };
        *bits
    }

    fn defined(&self) -> u128 {
        self.bits().expect("poison decides what happens")
    }

    fn member(&mut self, position: i64) -> &mut Self {
        let Self::Members(members) = self else { panic!("a number is used as an aggregate") };
        &mut members[position as usize]
    }
}

struct Exception;

/// All that `@main` shows when it is given `argument`. A poison value is `None`.
pub(crate) fn trace(ir: &Ir, argument: u64) -> Vec<Option<u128>> {
    let mut machine = Machine {
        symbols: ir.root().children().filter_map(|op| Some((op.symbol_name()?.as_str()?, op))).collect(),
        layouts: Layouts::new(DataLayout::of(ir.root()).unwrap()),
        memory: vec![None; 64],
        addresses: HashMap::new(),
        kept: None,
        trace: Vec::new(),
    };
    for global in ir.root().children().filter_map(Op::cast::<ops::Global>) {
        let address = machine.allocate(global.global_type());
        machine.addresses.insert(global.sym_name().as_str().unwrap(), address);
        let value = match global.value() {
            Some(value) => machine.constant(value, global.global_type()),
            None => machine.run(*global, Vec::new()).ok().flatten().unwrap(),
        };
        machine.store(address, global.global_type(), &value);
    }
    let outcome = machine.call("main", vec![Datum::Bits(Some(argument.into()))]);
    machine.trace.push(outcome.map_or(Some(u128::MAX), |result| result.unwrap().bits()));
    let shared = machine.addresses["shared"];
    machine.trace.extend(machine.memory[shared..shared + 24].iter().map(|byte| byte.map(u128::from)));
    machine.trace
}

struct Machine<'a> {
    symbols: HashMap<&'a str, Op<'a>>,
    layouts: Layouts,
    memory: Vec<Option<u8>>,
    addresses: HashMap<&'a str, usize>,
    /// The address that the program gave to `@keep`. Each later call of `@observe` reads and changes what is there.
    kept: Option<usize>,
    trace: Vec<Option<u128>>,
}

fn masked(bits: u128, width: u32) -> u128 {
    bits & (u128::MAX >> (128 - width))
}

fn signed(bits: u128, width: u32) -> i128 {
    (bits << (128 - width)) as i128 >> (128 - width)
}

impl<'a> Machine<'a> {
    fn size(&mut self, ty: Type) -> usize {
        self.layouts.of(ty).unwrap().stride() as usize
    }

    fn width(&mut self, ty: Type) -> u32 {
        self.layouts.of(ty).unwrap().bits() as u32
    }

    fn allocate(&mut self, ty: Type) -> usize {
        let (address, size) = (self.memory.len(), self.size(ty));
        self.memory.resize(address + size, Some(JUNK));
        // An access just past the end reads poison.
        self.memory.resize(address + size + 16, None);
        address
    }

    /// The offset and type of each member of an aggregate.
    fn members(&mut self, ty: Type) -> Option<Vec<(usize, Type)>> {
        if let Some(array) = ty.get::<ArrayType>() {
            let stride = self.size(array.element());
            return Some((0..array.length() as usize).map(|index| (index * stride, array.element())).collect());
        }
        let fields = ty.get::<StructType>()?.fields();
        Some(self.layouts.field_offsets(ty)?.iter().map(|&offset| offset as usize).zip(fields).collect())
    }

    /// The addresses of the bytes of a number, the least significant first.
    fn bytes(&mut self, address: usize, ty: Type) -> Vec<usize> {
        let bytes = address..address + self.width(ty).div_ceil(8) as usize;
        if self.layouts.data_layout().is_big_endian { bytes.rev().collect() } else { bytes.collect() }
    }

    fn load(&mut self, address: usize, ty: Type) -> Datum {
        if let Some(members) = self.members(ty) {
            return Datum::Members(members.into_iter().map(|(offset, ty)| self.load(address + offset, ty)).collect());
        }
        let mut bytes = self.bytes(address, ty).into_iter().rev();
        Datum::Bits(bytes.try_fold(0, |bits, byte| Some(bits << 8 | u128::from(self.memory[byte]?))))
    }

    fn store(&mut self, address: usize, ty: Type, value: &Datum) {
        if let (Some(members), Datum::Members(values)) = (self.members(ty), value) {
            for ((offset, ty), value) in members.into_iter().zip(values) {
                self.store(address + offset, ty, value);
            }
            return;
        }
        for (position, byte) in self.bytes(address, ty).into_iter().enumerate() {
            self.memory[byte] = value.bits().map(|bits| (bits >> (8 * position)) as u8);
        }
    }

    fn constant(&mut self, value: &Attribute, ty: Type) -> Datum {
        if let Some(members) = self.members(ty) {
            let member = |index| match (value.get::<Array>(), value.get::<DenseElements>()) {
                (Some(array), _) => array.get(index).unwrap().clone(),
                (_, Some(dense)) => dense.scalar(index).unwrap(),
                _ => value.clone(),
            };
            return Datum::Members((0..members.len()).map(|at| self.constant(&member(at), members[at].1)).collect());
        }
        let width = self.width(ty);
        Datum::Bits(match value.get::<SymbolRef>() {
            Some(symbol) => Some(self.addresses[symbol.root().as_str().unwrap()] as u128),
            None if value.is::<Poison>() => None,
            None if value.is::<Zero>() => Some(0),
            None if value.is::<Undef>() => Some(masked(u128::from_le_bytes([JUNK; 16]), width)),
            None => ops::integer_bits(value, width).unwrap().to_u128(),
        })
    }

    fn call(&mut self, name: &str, mut arguments: Vec<Datum>) -> Result<Option<Datum>, Exception> {
        let number = |position: usize| arguments[position].defined() as usize;
        match name.trim_start_matches("llvm.").trim_start_matches("intr.").split('.').next().unwrap() {
            "observe" => {
                self.trace.push(arguments[0].bits());
                if let Some(kept) = self.kept {
                    self.trace.push(self.memory[kept + 2].map(u128::from));
                    self.memory[kept + 5] = Some(self.trace.len() as u8);
                }
            }
            "may_throw" if number(0) % 4 == 1 => return Err(Exception),
            "may_throw" => self.trace.push(arguments[0].bits()),
            "keep" => self.kept = Some(number(0)),
            "memcpy" | "memmove" => self.memory.copy_within(number(1)..number(1) + number(2), number(0)),
            "memset" => self.memory[number(0)..][..number(2)].fill(arguments[1].bits().map(|byte| byte as u8)),
            "lifetime" => self.memory[number(0)] = None,
            _ => {
                let function = self.symbols[name];
                let lists = function.attribute("arg_attrs").and_then(Attribute::get).into_iter().flat_map(Array::iter);
                for (argument, list) in arguments.iter_mut().zip(lists) {
                    if let Some(ty) = list.get::<Dictionary>().and_then(|list| list.get("llvm.byval")?.as_type()) {
                        let (copy, original) = (self.allocate(ty), self.load(argument.defined() as usize, ty));
                        self.store(copy, ty, &original);
                        *argument = Datum::Bits(Some(copy as u128));
                    }
                }
                return self.run(function, arguments);
            }
        }
        Ok(None)
    }

    fn run(&mut self, function: Op<'a>, mut passed: Vec<Datum>) -> Result<Option<Datum>, Exception> {
        let mut values: HashMap<ValueId, Datum> = HashMap::new();
        let mut block = function.region(0).entry().unwrap();
        loop {
            values.extend(block.arguments().map(Value::id).zip(passed));
            let mut taken = 0;
            for op in block.ops() {
                let operands: Vec<Datum> = op.operands().map(|operand| values[&operand.id()].clone()).collect();
                let result = match op.name().as_str() {
                    "llvm.return" => return Ok(operands.into_iter().next()),
                    "llvm.resume" => return Err(Exception),
                    "llvm.br" | "llvm.phi" => None,
                    "llvm.cond_br" | "llvm.switch" => {
                        let ty = op.operand(0).ty();
                        let selector =
                            Attribute::from_bits(ty, BitInt::from_u128(self.width(ty), operands[0].defined()));
                        taken = op.cast::<ConditionalBranchOp>().unwrap().successor_for(&selector).unwrap();
                        None
                    }
                    "llvm.call" | "llvm.invoke" => {
                        let call = op.cast::<CallSiteOp>().unwrap();
                        let name = call.direct_callee().unwrap().root().as_str().unwrap();
                        match self.call(name, operands[..call.passed().len()].to_vec()) {
                            Err(Exception) if op.is::<ops::Invoke>() => {
                                taken = 1;
                                None
                            }
                            outcome => outcome?,
                        }
                    }
                    "llvm.call_intrinsic" => {
                        self.call(op.attribute("intrin").unwrap().as_text().unwrap().as_str().unwrap(), operands)?
                    }
                    name if name.starts_with("llvm.intr.") => self.call(name, operands)?,
                    _ => self.execute(op, operands),
                };
                values.extend(op.results().map(Value::id).zip(result));
            }
            let branch = block.last_op().and_then(Op::cast::<BranchOp>).unwrap();
            passed = branch.forwarded(taken).map(|value| values[&value.id()].clone()).collect();
            block = branch.successor(taken);
        }
    }

    fn execute(&mut self, op: Op<'a>, mut operands: Vec<Datum>) -> Option<Datum> {
        let is_volatile = op.attribute("volatile_").is_some();
        if op.is::<ops::Store>() {
            self.trace.extend(is_volatile.then(|| operands[0].bits()));
            self.store(operands[1].defined() as usize, op.operand(0).ty(), &operands[0]);
            return None;
        }
        let ty = op.result(0).ty();
        let position =
            || op.attribute("position").unwrap().get::<isogloss::attributes::DenseArray>().unwrap().integers();
        Some(match op.name().as_str().trim_start_matches("llvm.") {
            name if name.starts_with("mlir.") => self.constant(&ops::constant_of(op.result(0)).unwrap(), ty),
            "alloca" => Datum::Bits(Some(self.allocate(op.cast::<ops::Alloca>().unwrap().elem_type()) as u128)),
            "landingpad" => self.constant(&Attribute::new(Zero), ty),
            "load" => {
                let value = self.load(operands[0].defined() as usize, ty);
                self.trace.extend(is_volatile.then(|| value.bits()));
                value
            }
            "extractvalue" => position().fold(&mut operands[0], Datum::member).clone(),
            "insertvalue" => {
                let value = operands.pop().unwrap();
                *position().fold(&mut operands[0], Datum::member) = value;
                operands.remove(0)
            }
            "select" => operands[0].bits().map_or(Datum::Bits(None), |holds| operands[2 - holds as usize].clone()),
            "freeze" => Datum::Bits(Some(operands[0].bits().unwrap_or(masked(JUNK.into(), self.width(ty))))),
            "getelementptr" => Datum::Bits(self.address(op.cast().unwrap(), &operands)),
            _ => {
                let (from, to) = (self.width(op.operand(0).ty()), self.width(ty));
                let numbers: Option<Vec<u128>> = operands.iter().map(Datum::bits).collect();
                Datum::Bits(numbers.and_then(|numbers| compute(op, &numbers, from, to)).map(|bits| masked(bits, to)))
            }
        })
    }

    fn address(&mut self, op: ops::GetElementPtr<'a>, operands: &[Datum]) -> Option<u128> {
        let (mut address, mut ty, mut dynamic) = (operands[0].bits()? as i128, op.elem_type(), operands[1..].iter());
        for (position, index) in op.indices().enumerate() {
            let index = match index {
                Index::Constant(index) => index.into(),
                Index::Dynamic(value) => signed(dynamic.next()?.bits()?, self.width(value.ty())),
            };
            if position == 0 {
                address += index * self.size(ty) as i128;
            } else {
                let (offset, member) = self.members(ty).unwrap()[index as usize];
                address += offset as i128;
                ty = member;
            }
        }
        Some(address as u128)
    }
}

/// The result of arithmetic on operands of `width` bits, which are not poison. `None` if that is poison.
fn compute(op: Op<'_>, operands: &[u128], width: u32, result_width: u32) -> Option<u128> {
    let (x, y) = (operands[0], *operands.last().unwrap());
    let (signed_x, signed_y) = (signed(x, width), signed(y, width));
    let flags = op.attribute("overflowFlags").and_then(Attribute::as_i64).unwrap_or(0);
    let has = |flag: OverflowFlags| flags as u64 & isogloss::define::Enumeration::bits(flag) != 0;
    // The wrapped result, unless it differs from an exact one that a flag asks for.
    let checked = |wrapped: u128, as_unsigned: Option<u128>, as_signed: Option<i128>| {
        let breaks_nuw = has(OverflowFlags::NUW) && as_unsigned != Some(masked(wrapped, result_width));
        let breaks_nsw = has(OverflowFlags::NSW) && as_signed != Some(signed(wrapped, result_width));
        (!breaks_nuw && !breaks_nsw).then_some(wrapped)
    };
    let count = || u32::try_from(y).ok().filter(|&count| count < width);
    let loses_no_bits = || op.attribute("isExact").is_none() || x.trailing_zeros() >= y as u32;
    match op.name().as_str().trim_start_matches("llvm.") {
        "add" => checked(x.wrapping_add(y), x.checked_add(y), signed_x.checked_add(signed_y)),
        "sub" => checked(x.wrapping_sub(y), x.checked_sub(y), signed_x.checked_sub(signed_y)),
        "mul" => checked(x.wrapping_mul(y), x.checked_mul(y), signed_x.checked_mul(signed_y)),
        "shl" => checked(x << count()?, Some(x << count()?), Some(signed_x << count()?)),
        "lshr" => Some(x >> count()?).filter(|_| loses_no_bits()),
        "ashr" => Some((signed_x >> count()?) as u128).filter(|_| loses_no_bits()),
        "and" => Some(x & y),
        "or" => (op.attribute("isDisjoint").is_none() || x & y == 0).then_some(x | y),
        "xor" => Some(x ^ y),
        "udiv" => Some(x / y),
        "urem" => Some(x % y),
        "sdiv" => Some((signed_x / signed_y) as u128),
        "srem" => Some((signed_x % signed_y) as u128),
        "trunc" => checked(x, Some(x), Some(signed_x)),
        "sext" => Some(signed_x as u128),
        "zext" | "bitcast" | "ptrtoint" | "inttoptr" => Some(x),
        "icmp" => Some(u128::from(match op.cast::<ops::ICmp>().unwrap().predicate() {
            ICmpPredicate::Eq => x == y,
            ICmpPredicate::Ne => x != y,
            ICmpPredicate::Slt => signed_x < signed_y,
            ICmpPredicate::Sle => signed_x <= signed_y,
            ICmpPredicate::Sgt => signed_x > signed_y,
            ICmpPredicate::Sge => signed_x >= signed_y,
            ICmpPredicate::Ult => x < y,
            ICmpPredicate::Ule => x <= y,
            ICmpPredicate::Ugt => x > y,
            _ => x >= y,
        })),
        name => panic!("the interpreter does not know '{name}'"),
    }
}
