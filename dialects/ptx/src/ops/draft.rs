//! A builder for the op of any instruction.

use isogloss_ir::{Attribute, Builder, OpId, OpState, Text, Type, ValueId};

use super::instruction::{ARGUMENTS, GUARD, MODIFIERS};
use crate::attributes::{Argument, Arguments, Modifiers};
use crate::isa::{NameError, Opcode};
use crate::types::{self, Scalar};

/// Builds an instruction. It takes its operands in PTX's order, and the verifier checks them.
///
/// ```
/// use isogloss_ir::{Context, InsertPoint, Ir};
/// use isogloss_ptx::attributes::{Declaration, Signature, StateSpace, Target};
/// use isogloss_ptx::isa::{Architecture, SpecialRegister, Version};
/// use isogloss_ptx::ops::{Draft, Func, Module, Ret, Special};
/// use isogloss_ptx::types::Scalar;
///
/// let mut ir = Ir::new(&Context::new().with::<isogloss_ptx::PtxDialect>()?);
/// let b = &mut ir.builder_at_end();
/// let (_, module) = Module::define(b, Target::new(Version::LATEST, Architecture::named("sm_80").unwrap()));
/// let signature = Signature::new([Declaration::new(StateSpace::Param, Scalar::U64, "out")], []);
/// let (_, entry) = Func::define_kernel(b.move_to(InsertPoint::End(module)), "mark", signature);
/// let out = b.move_to(InsertPoint::End(entry)).block(entry).argument(0).id();
///
/// let pointer = Draft::named("ld.param.u64")?.result(Scalar::B64).address(out, 0).build_value(b);
/// let thread = Special::read(b, SpecialRegister::named("tid.x").unwrap());
/// Draft::named("red.global.max.u32")?.address(pointer, 4).value(thread).build(b);
/// Ret::build(b, &[]);
/// assert!(ir.to_string().contains("ptx.red<global.max.u32>([%0 + 4], %1) : (i64, ui32) -> ()"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Draft {
    opcode: Opcode,
    modifiers: Modifiers,
    arguments: Vec<Argument>,
    sources: Vec<ValueId>,
    results: Vec<Type>,
    carry: Option<ValueId>,
    /// The predicate, and the value that it must have.
    guard: Option<(ValueId, bool)>,
    kept: Vec<ValueId>,
}

impl Draft {
    /// Starts an instruction, with no operands yet.
    pub fn new(opcode: Opcode, modifiers: Modifiers) -> Self {
        Self {
            opcode,
            modifiers,
            arguments: Vec::new(),
            sources: Vec::new(),
            results: Vec::new(),
            carry: None,
            guard: None,
            kept: Vec::new(),
        }
    }

    /// Starts an instruction from its name in PTX, such as `ld.global.u32`.
    pub fn named(name: &str) -> Result<Self, NameError> {
        let (opcode, modifiers) = name.split_once('.').unwrap_or((name, ""));
        let opcode = Opcode::named(opcode).ok_or_else(|| NameError::Opcode(opcode.to_owned()))?;
        Ok(Self::new(opcode, modifiers.parse()?))
    }

    /// Adds any operands, with the value of each `Read` in them and the register type of each `Write`.
    ///
    /// # Panics
    /// If no register can have one of the types.
    #[track_caller]
    pub fn arguments(
        mut self,
        arguments: impl IntoIterator<Item = Argument>,
        sources: impl IntoIterator<Item = ValueId>,
        results: impl IntoIterator<Item = Scalar>,
    ) -> Self {
        self.arguments.extend(arguments);
        self.sources.extend(sources);
        self.results.extend(results.into_iter().map(|scalar| scalar.register_type().expect("a result is a register")));
        self
    }

    /// Adds a destination. Panics if no register can have that type.
    #[track_caller]
    pub fn result(self, register: Scalar) -> Self {
        self.arguments([Argument::Write], [], [register])
    }

    /// Adds a vector of `count` destinations. Panics if no register can have that type.
    #[track_caller]
    pub fn results(self, register: Scalar, count: usize) -> Self {
        self.arguments([Argument::Vector(vec![Argument::Write; count])], [], vec![register; count])
    }

    /// Adds a register, or a variable of the function.
    pub fn value(self, value: ValueId) -> Self {
        self.arguments([Argument::Read], [value], [])
    }

    /// Adds a vector of registers.
    pub fn values(self, values: &[ValueId]) -> Self {
        self.arguments([Argument::Vector(vec![Argument::Read; values.len()])], values.iter().copied(), [])
    }

    /// Adds an integer.
    pub fn integer(self, value: i64) -> Self {
        self.arguments([Argument::Integer(value)], [], [])
    }

    /// Adds a single float.
    pub fn f32(self, value: f32) -> Self {
        self.arguments([Argument::F32(value.to_bits())], [], [])
    }

    /// Adds a double float.
    pub fn f64(self, value: f64) -> Self {
        self.arguments([Argument::F64(value.to_bits())], [], [])
    }

    /// Adds a variable or function of the module.
    pub fn symbol(self, name: impl Into<Text>) -> Self {
        self.arguments([Argument::Symbol(name.into())], [], [])
    }

    /// Adds `[base+offset]`, where `base` is a register or a variable of the function.
    pub fn address(self, base: ValueId, offset: i64) -> Self {
        self.arguments([Argument::Address(vec![Argument::Read.plus(offset)])], [base], [])
    }

    /// Gives it the carry flag to read.
    pub fn carry(self, flag: ValueId) -> Self {
        Self { carry: Some(flag), ..self }
    }

    /// Lets it run only where `predicate` is `wanted`. If it has results, it then needs [`keep`](Self::keep).
    pub fn guard(self, predicate: ValueId, wanted: bool) -> Self {
        Self { guard: Some((predicate, wanted)), ..self }
    }

    /// Sets the old value of each result, which the result keeps where the instruction does not write it.
    pub fn keep(self, old: impl IntoIterator<Item = ValueId>) -> Self {
        Self { kept: old.into_iter().collect(), ..self }
    }

    /// Makes the op. With the modifier `cc`, its last result is the carry flag.
    ///
    /// # Panics
    /// If an operand is one that PTX cannot spell.
    #[track_caller]
    pub fn build(self, builder: &mut Builder<'_>) -> OpId {
        let mut state = OpState::new(self.opcode.op_name());
        state.add_operands(self.sources).add_operands(self.carry).add_operands(self.guard.map(|(value, _)| value));
        state
            .add_operands(self.kept)
            .add_results(self.results)
            .add_results(self.modifiers.has("cc").then(types::carry));
        state.set_property_at(MODIFIERS, Some(Attribute::new(self.modifiers)));
        state.set_property_at(ARGUMENTS, Some(Attribute::new(Arguments::new(self.arguments))));
        state.set_property_at(GUARD, self.guard.map(|(_, wanted)| wanted.into()));
        builder.insert(state)
    }

    /// Makes the op, and returns its first result. Panics if it has none.
    #[track_caller]
    pub fn build_value(self, builder: &mut Builder<'_>) -> ValueId {
        let op = self.build(builder);
        builder.op(op).result(0).id()
    }
}
