//! Where the arguments and the result of a call go, by the C calling convention as LLVM applies it to its types.
//!
//! A front end has already done the first half of the platform's rules: it has split a small struct into scalars, or marked
//! a pointer as `byval` or `sret`. This module does the second half. It cuts each argument into *pieces* that fit a
//! register, and gives each a register or an offset on the stack. Cranelift then sees only registers in order and words
//! on the stack, because its own rules lack `byval` on AArch64, variadic functions and blocks of registers.
//!
//! The rules are those of the System V ABI for x86-64, section 3.2.3, and of the AAPCS64, section 6.8.

use cranelift_codegen::ir::{self, types};
use isogloss_ir::signature::{ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES, attributes_at};
use isogloss_ir::{Attribute, Op, Type};
use isogloss_llvm::attributes::CallingConvention;
use isogloss_llvm::types::{ArrayType, PointerType};
use smallvec::SmallVec;

use crate::shape::{FloatKind, Leaf, Scalar, Shapes};
use crate::target::Architecture;
use crate::unsupported::{Fallible, refuse};

pub(crate) const FLOAT_REGISTERS: usize = 8;

/// The most bytes of arguments that a call may put on the stack.
const MOST_STACK_BYTES: u64 = 1 << 16;

/// The alignment of the stack pointer at a call, on both architectures.
pub(crate) const STACK_ALIGNMENT: u64 = 16;

/// The greatest alignment of a `byval` argument on x86-64. A [stub](crate::stubs) provides it.
const GREATEST_COPY_ALIGNMENT: u64 = 4096;

/// The attributes of a parameter that ask for a register or a place that the C convention does not have.
const SPECIAL_ATTRIBUTES: [&str; 5] =
    ["llvm.nest", "llvm.inalloca", "llvm.preallocated", "llvm.swifterror", "llvm.swiftasync"];

pub(crate) fn integer_registers(architecture: Architecture) -> usize {
    match architecture {
        Architecture::X86_64 => 6,
        Architecture::AArch64 => 8,
    }
}

/// How a parameter or a result is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// As its value. A narrow integer is widened with zeros, which also meets `zeroext`.
    Value,
    /// As its value, widened with its sign: `signext`.
    Signed,
    /// It points to an object that is copied to the stack: `byval`.
    Copied { size: u64, alignment: u64 },
    /// It points to the room for the result: `sret`.
    ResultAddress,
    /// In the register that Swift has for `self`: `swiftself`. Cranelift cannot name that. So the plan gives it the next
    /// register for arguments, and a [stub](crate::stubs) at the callee's entry moves it there.
    SwiftSelf,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Parameter {
    pub(crate) ty: Type,
    pub(crate) role: Role,
    /// The least alignment that it has on the stack: `alignstack`.
    stack_alignment: u64,
}

impl Parameter {
    pub(crate) fn plain(ty: Type) -> Self {
        Self { ty, role: Role::Value, stack_alignment: 1 }
    }

    pub(crate) fn with_role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    /// The argument at `position`, by the attributes that any of `ops` gives it. Those are a call and its callee.
    pub(crate) fn argument(ty: Type, ops: &[Op<'_>], position: usize, shapes: &mut Shapes) -> Fallible<Self> {
        let mut parameter = Self::plain(ty);
        for attributes in ops.iter().filter_map(|&op| attributes_at(op, ARGUMENT_ATTRIBUTES, position)) {
            for (key, value) in attributes.iter() {
                match key.as_str() {
                    "llvm.signext" => parameter.role = Role::Signed,
                    "llvm.sret" if ty.is::<PointerType>() => parameter.role = Role::ResultAddress,
                    "llvm.swiftself" if ty.is::<PointerType>() => parameter.role = Role::SwiftSelf,
                    "llvm.alignstack" => parameter.stack_alignment = value.as_i64().unwrap_or(1) as u64,
                    "llvm.byval" if ty.is::<PointerType>() && parameter.role == Role::Value => {
                        let Some(object) = value.as_type() else { refuse!("`byval` has no type") };
                        let layout = shapes.layout(object)?;
                        let stated = attributes.get("llvm.align").and_then(Attribute::as_i64);
                        let alignment = stated.map_or(layout.alignment().required(), |bytes| bytes as u64);
                        parameter.role = Role::Copied { size: layout.stride(), alignment };
                    }
                    special if SPECIAL_ATTRIBUTES.contains(&special) => {
                        refuse!("a parameter with `{special}` is not supported")
                    }
                    _ => {}
                }
            }
        }
        Ok(parameter)
    }

    /// The result, by the attributes that any of `ops` gives it.
    pub(crate) fn result(ty: Type, ops: &[Op<'_>]) -> Self {
        let is_signed =
            |&op: &Op<'_>| attributes_at(op, RESULT_ATTRIBUTES, 0).is_some_and(|it| it.get("llvm.signext").is_some());
        Self::plain(ty).with_role(if ops.iter().any(is_signed) { Role::Signed } else { Role::Value })
    }
}

/// What a function takes and returns. For a call of a variadic function, it has all arguments of that call.
#[derive(Clone, Debug, Default)]
pub(crate) struct Prototype {
    pub(crate) parameters: SmallVec<[Parameter; 6]>,
    pub(crate) result: Option<Parameter>,
    pub(crate) is_variadic: bool,
}

impl Prototype {
    /// That of a function of the C library.
    pub(crate) fn plain(parameters: impl IntoIterator<Item = Type>, result: Option<Type>) -> Self {
        let parameters = parameters.into_iter().map(Parameter::plain).collect();
        Self { parameters, result: result.map(Parameter::plain), is_variadic: false }
    }
}

/// Which side of a call is being compiled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Caller,
    Callee,
}

/// Refuses a calling convention under which a function of the `plan` would not work as one of C does.
pub(crate) fn check_convention(convention: &CallingConvention, plan: &Plan, side: Side) -> Fallible<()> {
    let word = convention.llvm_word().unwrap_or("that it has");
    let is_like_c = match word {
        "ccc" | "fastcc" | "x86_64_sysvcc" => true,
        // These callees keep more registers, which a caller need not rely on.
        "coldcc" | "preserve_mostcc" | "preserve_allcc" => side == Side::Caller,
        // Swift has another register for the address of the result, and more for the result itself.
        "swiftcc" => plan.result_address.is_none(),
        _ => false,
    };
    if !is_like_c {
        refuse!("the calling convention {word} is not supported");
    }
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    /// The register for integer arguments with this position.
    Integer(usize),
    Float(usize),
    /// This offset from the stack pointer at the call.
    Stack(u32),
    /// AArch64's `x8`.
    ResultRegister,
}

/// What goes into one register, or one place on the stack.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Piece {
    pub(crate) ty: ir::Type,
    pub(crate) place: Place,
    /// Whether it is the whole copy of a `byval` argument. The callee takes its address.
    pub(crate) is_copy: bool,
}

impl Piece {
    fn new(ty: ir::Type, place: Place) -> Self {
        Self { ty, place, is_copy: false }
    }
}

/// Where all goes in a call.
#[derive(Debug, Default)]
pub(crate) struct Plan {
    /// Those of the arguments, in order. If the result is returned in memory, its address comes first.
    pub(crate) pieces: SmallVec<[Piece; 8]>,
    pub(crate) used_integers: usize,
    pub(crate) used_floats: usize,
    pub(crate) stack_size: u64,
    /// The greatest alignment of an argument on the stack, or 0 if there is none.
    pub(crate) stack_alignment: u64,
    /// The pieces of a result that is returned in registers.
    pub(crate) results: SmallVec<[ir::Type; 2]>,
    /// Whether the result is too large for the registers, so that the caller passes an address for it.
    pub(crate) returns_in_memory: bool,
    /// Which piece is the address of the result, whether the IR passes it or not.
    pub(crate) result_address: Option<usize>,
    /// The register that stands in for that of `swiftself`.
    pub(crate) self_register: Option<usize>,
    /// Whether a vector of more than 128 bits is passed or returned.
    pub(crate) has_wide_vector: bool,
}

/// Whether a vector is passed with its lanes side by side in vector registers, and not lane by lane.
pub(crate) fn is_packed(leaf: Leaf, architecture: Architecture) -> bool {
    let is_scalar_to_llvm = architecture == Architecture::X86_64 && leaf.length == Some(1);
    leaf.length.is_some() && leaf.lane.is_packable() && !is_scalar_to_llvm
}

/// The vector as which a [packed](is_packed) one is passed. On AArch64, LLVM widens integer lanes until they fill 64 bits.
pub(crate) fn passed_vector(leaf: Leaf, architecture: Architecture) -> Leaf {
    let is_short = matches!(leaf.lane, Scalar::Integer(_)) && leaf.width() < 64;
    match leaf.length {
        Some(length @ (2 | 4)) if is_short && architecture == Architecture::AArch64 => {
            Leaf { lane: Scalar::Integer(64 / length), ..leaf }
        }
        _ => leaf,
    }
}

/// Adds the types of the pieces of `leaf`.
pub(crate) fn push_piece_types(leaf: Leaf, architecture: Architecture, pieces: &mut SmallVec<[ir::Type; 2]>) {
    if is_packed(leaf, architecture) {
        let is_short = architecture == Architecture::AArch64 && leaf.width() <= 64;
        let ty = if is_short { types::F64 } else { types::I8X16 };
        return pieces.extend(std::iter::repeat_n(ty, leaf.width().div_ceil(128) as usize));
    }
    for _ in 0..leaf.lane_count() {
        match leaf.lane {
            Scalar::Integer(..=32) => pieces.push(types::I32),
            Scalar::Integer(..=64) => pieces.push(types::I64),
            Scalar::Integer(_) => pieces.extend([types::I64; 2]),
            // A half is in the low bits of its register.
            Scalar::Float(FloatKind::F16 | FloatKind::BF16 | FloatKind::F32) => pieces.push(types::F32),
            Scalar::Float(FloatKind::F64) => pieces.push(types::F64),
            Scalar::Float(FloatKind::F128) => pieces.push(types::I8X16),
        }
    }
}

impl Plan {
    pub(crate) fn new(prototype: &Prototype, architecture: Architecture, shapes: &mut Shapes) -> Fallible<Self> {
        let mut planner = Planner { plan: Self::default(), architecture };
        if let Some(result) = prototype.result {
            planner.add_result(result.ty, shapes)?;
        }
        for parameter in &prototype.parameters {
            planner.add_parameter(parameter, shapes)?;
            if planner.plan.stack_size > MOST_STACK_BYTES {
                refuse!("the arguments are past the limit of {MOST_STACK_BYTES} bytes on the stack");
            }
        }
        let plan = planner.plan;
        if plan.result_address.is_some() && !plan.results.is_empty() {
            refuse!("a function with `sret` cannot also return a value");
        }
        let is_last = |register| plan.pieces.last().is_some_and(|piece| piece.place == Place::Integer(register));
        if plan.self_register.is_some_and(|register| !is_last(register) || prototype.is_variadic) {
            refuse!(
                "`swiftself` is supported only for the last parameter, after fewer integers than there are registers"
            );
        }
        Ok(plan)
    }
}

struct Planner {
    plan: Plan,
    architecture: Architecture,
}

impl Planner {
    fn add_result(&mut self, ty: Type, shapes: &mut Shapes) -> Fallible<()> {
        let mut pieces = SmallVec::new();
        for member in &shapes.of(ty)?.members {
            self.note_vector(member.leaf);
            push_piece_types(member.leaf, self.architecture, &mut pieces);
        }
        let integers = pieces.iter().filter(|piece| piece.is_int()).count();
        let floats = pieces.len() - integers;
        let fits = match self.architecture {
            Architecture::X86_64 => integers <= 3 && floats <= 2,
            Architecture::AArch64 => integers <= 8 && floats <= 8,
        };
        if fits {
            self.plan.results = pieces;
            return Ok(());
        }
        self.plan.returns_in_memory = true;
        self.add_result_address()
    }

    fn note_vector(&mut self, leaf: Leaf) {
        self.plan.has_wide_vector |= leaf.length.is_some() && leaf.width() > 128;
    }

    fn add_result_address(&mut self) -> Fallible<()> {
        if self.plan.result_address.replace(self.plan.pieces.len()).is_some() {
            refuse!("a function can have only one address for its result");
        }
        match self.architecture {
            Architecture::X86_64 => self.add_block(&[types::I64], 8, 8),
            Architecture::AArch64 => self.plan.pieces.push(Piece::new(types::I64, Place::ResultRegister)),
        }
        Ok(())
    }

    fn add_parameter(&mut self, parameter: &Parameter, shapes: &mut Shapes) -> Fallible<()> {
        let least_alignment = parameter.stack_alignment.clamp(8, 16).next_power_of_two();
        match parameter.role {
            Role::ResultAddress => return self.add_result_address(),
            Role::Copied { size, alignment } => {
                let greatest = match self.architecture {
                    Architecture::X86_64 => GREATEST_COPY_ALIGNMENT,
                    Architecture::AArch64 => STACK_ALIGNMENT,
                };
                if !alignment.is_power_of_two() || alignment > greatest {
                    refuse!("a `byval` argument can be aligned to at most {greatest} bytes");
                }
                let offset = self.reserve(size.min(MOST_STACK_BYTES + 1), alignment.max(least_alignment));
                self.plan.pieces.push(Piece { ty: types::I64, place: Place::Stack(offset), is_copy: true });
                return Ok(());
            }
            Role::SwiftSelf => self.plan.self_register = Some(self.plan.used_integers),
            Role::Value | Role::Signed => {}
        }
        let shape = shapes.of(parameter.ty)?;
        let mut pieces = SmallVec::new();
        // On AArch64 an array is a block: that is how a front end passes a small struct, or one of up to four floats.
        if self.architecture == Architecture::AArch64
            && parameter.ty.is::<ArrayType>()
            && let Some(first) = shape.members.first()
            && shape.members.iter().all(|member| member.leaf == first.leaf)
        {
            for member in &shape.members {
                push_piece_types(member.leaf, self.architecture, &mut pieces);
            }
            let is_single = pieces.len() == shape.members.len() && first.leaf.length.is_none();
            let stride = if is_single && !pieces[0].is_int() { first.leaf.width() / 8 } else { pieces[0].bytes() };
            self.add_block(&pieces, stride.into(), least_alignment.max(stride.into()));
            return Ok(());
        }
        for member in &shape.members {
            self.note_vector(member.leaf);
            pieces.clear();
            push_piece_types(member.leaf, self.architecture, &mut pieces);
            if matches!(member.leaf.lane, Scalar::Integer(65..)) {
                // On AArch64 such an integer starts at an even register. The block of an array does not, whatever its alignment.
                if self.architecture == Architecture::AArch64 {
                    self.plan.used_integers = self.plan.used_integers.next_multiple_of(2);
                }
                for pair in pieces.chunks(2) {
                    self.add_block(pair, 8, 16);
                }
            } else {
                for &piece in &pieces {
                    let size = u64::from(piece.bytes()).max(8);
                    self.add_block(&[piece], size, size.max(least_alignment));
                }
            }
        }
        Ok(())
    }

    /// Places pieces of one type that are either all in registers, or all on the stack, `stride` bytes apart.
    fn add_block(&mut self, pieces: &[ir::Type], stride: u64, alignment: u64) {
        let is_integer = pieces[0].is_int();
        let is_aarch64 = self.architecture == Architecture::AArch64;
        let (used, available) = match is_integer {
            true => (&mut self.plan.used_integers, integer_registers(self.architecture)),
            false => (&mut self.plan.used_floats, FLOAT_REGISTERS),
        };
        if *used + pieces.len() <= available {
            for &ty in pieces {
                let place = if is_integer { Place::Integer(*used) } else { Place::Float(*used) };
                self.plan.pieces.push(Piece::new(ty, place));
                *used += 1;
            }
            return;
        }
        // On x86-64 a later argument may still take a register that is left over.
        if is_aarch64 {
            *used = available;
        }
        let start = self.reserve(stride * pieces.len() as u64, alignment);
        for (position, &ty) in pieces.iter().enumerate() {
            self.plan.pieces.push(Piece::new(ty, Place::Stack(start + position as u32 * stride as u32)));
        }
    }

    /// Takes room on the stack, in whole words, and returns its offset.
    fn reserve(&mut self, size: u64, alignment: u64) -> u32 {
        let offset = self.plan.stack_size.next_multiple_of(alignment);
        self.plan.stack_size = offset + size.next_multiple_of(8);
        self.plan.stack_alignment = self.plan.stack_alignment.max(alignment);
        offset as u32
    }
}
