//! Matches one operand of an instruction against a [`Pattern`] of the ISA table.
//!
//! An [`Argument`] is a tree with holes, which the op's sources and destinations fill in order. [`OperandCursor`] is a
//! cursor over those values: the match walks the tree from left to right, and takes the next value at each hole. To
//! backtrack, a caller clones the cursor.

mod address;

use isogloss_ir::define::Enumeration;
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::{Definition, Op, SymbolRef, Value, Values, separated};

use crate::attributes::{Argument, Declaration, Modifiers, StateSpace, Target};
use crate::isa::pattern::{Data, Kind, Length, Pattern, Space};
use crate::ops::{Func, Global, Instruction, declaration_of};
use crate::types::{Class, Scalar};

/// The result of a match. The error is in words that can follow "has as operand 2".
type Fit<T = ()> = Result<T, String>;

/// What an argument without parts stands for.
#[derive(Clone, Copy)]
enum Leaf<'a> {
    Register(Scalar),
    Variable(&'a Declaration, Role),
    Function,
    Integer(i64),
    F32,
    F64,
    Sink,
    /// A name whose definition is out of sight, or invalid itself.
    Unknown,
}

/// Where a variable is declared. That decides what may be done with one in `.param` space.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// A parameter of the function.
    Input,
    /// A return value of the function.
    Output,
    InBody,
    InModule,
}

impl Leaf<'_> {
    fn describe(self) -> String {
        match self {
            Self::Register(scalar) => format!("a `.{scalar}` register"),
            Self::Variable(declaration, _) => {
                format!("the `.{}` variable `{}`", declaration.space(), declaration.name())
            }
            Self::Function => "a function".into(),
            Self::Integer(value) => format!("the integer {value}"),
            Self::F32 | Self::F64 => "a float".into(),
            Self::Sink => "`_`".into(),
            Self::Unknown => "a name".into(),
        }
    }

    /// The error that this was found where `wanted` is needed.
    fn instead_of<T>(self, wanted: impl std::fmt::Display) -> Fit<T> {
        Err(format!("{}, but needs {wanted}", self.describe()))
    }
}

/// A cursor over the sources and destinations of an instruction that are not matched yet.
#[derive(Clone)]
pub(super) struct OperandCursor<'a, 't> {
    op: Instruction<'a>,
    modifiers: &'a Modifiers,
    target: Option<&'a Target>,
    tables: &'t SymbolTables<'a>,
    sources: Values<'a>,
    destinations: Values<'a>,
    /// Whether the operand that is being matched is a destination.
    is_destination: bool,
}

impl<'a, 't> OperandCursor<'a, 't> {
    pub(super) fn new(op: Instruction<'a>, target: Option<&'a Target>, tables: &'t SymbolTables<'a>) -> Self {
        Self {
            op,
            modifiers: op.modifiers(),
            target,
            tables,
            sources: op.sources(),
            destinations: op.destinations(),
            is_destination: false,
        }
    }

    /// Whether `argument` and `pattern` agree on being a vector. It only serves to rank errors.
    pub(super) fn has_shape(pattern: &Pattern, argument: &Argument) -> bool {
        let is_vector = matches!(argument, Argument::Vector(_));
        let wants_scalar = matches!(&pattern.kind, Kind::Data(data) if matches!(data.length, Length::Scalar));
        is_vector != wants_scalar
    }

    /// Matches `argument` against `pattern`, and moves past its values.
    pub(super) fn check(&mut self, pattern: &Pattern, argument: &Argument) -> Fit {
        self.is_destination = pattern.is_destination;
        match &pattern.kind {
            Kind::Data(data) => self.data(data, argument),
            Kind::Address(Space::Fixed(space)) => self.address(Some(*space), argument),
            Kind::Address(Space::Named(position)) => self.address(self.modifiers.spaces().nth(*position), argument),
            Kind::Address(Space::Tensor { takes_any }) => self.tensor_address(*takes_any, argument),
            Kind::Bracketed(handle, items) => self.bracketed(*handle, items, argument),
            Kind::Constant(constants) => match self.leaf(argument)? {
                Leaf::Integer(value) if constants.contains(value) => Ok(()),
                leaf => leaf.instead_of(constants),
            },
            Kind::Sink => match self.leaf(argument)? {
                Leaf::Sink => Ok(()),
                leaf => leaf.instead_of("`_`"),
            },
            Kind::Barrier => {
                self.count(argument, "the number of a barrier, 0 to 15", |number| (0..16).contains(&number))
            }
            Kind::Threads { may_be_zero } => {
                let holds = |count| count % 32 == 0 && (count != 0 || *may_be_zero);
                self.count(argument, "a count of threads, which is a positive multiple of 32", holds)
            }
        }
    }

    /// Matches a 32-bit register, or a constant for which `holds` is true.
    fn count(&mut self, argument: &Argument, wanted: &str, holds: impl Fn(i64) -> bool) -> Fit {
        match self.leaf(argument)? {
            Leaf::Integer(value) if holds(value) => Ok(()),
            Leaf::Register(held) if Scalar::U32.takes(held) => Ok(()),
            leaf => leaf.instead_of(wanted),
        }
    }

    /// Resolves an argument that must have no parts, and moves past its value.
    fn leaf(&mut self, argument: &Argument) -> Fit<Leaf<'a>> {
        let of_value = |value: Option<Value<'a>>| value.map_or(Leaf::Unknown, Self::classify);
        let leaf = match argument {
            Argument::Write if self.is_destination => return Ok(of_value(self.destinations.next())),
            Argument::Write => return Err("a destination, but needs a source".into()),
            Argument::Sink => return Ok(Leaf::Sink),
            Argument::Read => of_value(self.sources.next()),
            Argument::Integer(value) => Leaf::Integer(*value),
            Argument::F32(_) => Leaf::F32,
            Argument::F64(_) => Leaf::F64,
            Argument::Symbol(name) => match self.tables.resolve(*self.op, &SymbolRef::new(name)) {
                Some(found) if found.is::<Func>() => Leaf::Function,
                Some(found) if !found.is::<Global>() => {
                    return Err(format!("`{name}`, which is no variable or function"));
                }
                found => found
                    .and_then(Op::cast_checked::<Global>)
                    .map_or(Leaf::Unknown, |global| Leaf::Variable(global.declaration(), Role::InModule)),
            },
            Argument::Vector(_) => return Err("a vector, but needs a single value".into()),
            Argument::Address(_) => return Err("an address in brackets, but needs a value".into()),
            Argument::Pair(..) => return Err("a pair, but needs a single value".into()),
            Argument::Not(_) | Argument::Minus(_) => return Err("a negation, which it cannot have there".into()),
            Argument::Select(..) => return Err("a part of a register, but needs a whole one".into()),
            Argument::Offset(..) | Argument::Element(..) => return Err("an offset, which it cannot have there".into()),
        };
        if self.is_destination { leaf.instead_of("a register to write") } else { Ok(leaf) }
    }

    /// The register or variable that `value` is.
    fn classify(value: Value<'a>) -> Leaf<'a> {
        if let Some(scalar) = Scalar::of(value.ty()) {
            return Leaf::Register(scalar);
        }
        let role = match value.definition() {
            Definition::Argument(block, position) => {
                let function = block.parent().and_then(Op::cast_checked::<Func>);
                if function.is_some_and(|function| position < function.signature().parameters().len()) {
                    Role::Input
                } else {
                    Role::Output
                }
            }
            _ => Role::InBody,
        };
        declaration_of(value).map_or(Leaf::Unknown, |declaration| Leaf::Variable(declaration, role))
    }

    /// Matches a register, a constant, or a vector of those.
    fn data(&mut self, data: &Data, argument: &Argument) -> Fit {
        if data.may_be_paired
            && let Argument::Pair(first, second) = argument
        {
            self.data(data, first)?;
            return match self.leaf(second)? {
                Leaf::Register(Scalar::Pred) => Ok(()),
                Leaf::Sink if data.may_be_sink && **first != Argument::Sink => Ok(()),
                leaf => leaf.instead_of("a predicate after `|`"),
            };
        }
        let Some(mut wanted) = data.scalar(self.modifiers) else {
            // An address may have either width. Both are tried on copies of the cursor, which then moves on.
            self.clone()
                .single(data, Scalar::U32, argument)
                .or_else(|_| self.clone().single(data, Scalar::U64, argument))?;
            self.skip(argument);
            return Ok(());
        };
        let elements = if let Argument::Vector(elements) = argument { Some(&elements[..]) } else { None };
        let number = |before, after| self.modifiers.number(before, after).unwrap_or(1);
        // The numbers of elements that are allowed. Some patterns also change the type of each element.
        let lengths: &[usize] = match data.length {
            Length::Scalar
                if wanted.class() == Class::Bits
                    && self.op.opcode().name() == "mov"
                    && elements.is_some_and(|elements| elements.len() == 1) =>
            {
                &[1]
            }
            Length::Scalar => return self.single(data, wanted, argument),
            Length::OneOf(ref lengths) => lengths,
            Length::Vector => &[number("v", "")],
            Length::Repeats { times, over } => &[(times * number("x", "")).div_ceil(over)],
            Length::Dimensions { less } => &[number("", "d") - less],
            Length::Fragment(sizes, threads) => {
                let count = sizes.iter().filter_map(|&size| self.modifiers.shape(size)).product::<usize>() / threads;
                // Elements of fewer than 32 bits are packed into untyped registers.
                let registers = count * wanted.width().min(32) as usize / 32;
                wanted = if wanted.width() < 32 || wanted.class() == Class::Format { Scalar::B32 } else { wanted };
                &[registers]
            }
            Length::Parts => {
                let length = elements
                    .map(<[_]>::len)
                    .filter(|length| matches!(length, 2 | 4) && wanted.width() as usize >= 8 * length);
                let length = length.ok_or("no vector of 2 or 4 parts of 8 bits or more")?;
                wanted = Scalar::from_keyword(&format!("b{}", wanted.width() as usize / length)).unwrap_or(wanted);
                &[length]
            }
        };
        match elements {
            Some(elements) if lengths.contains(&elements.len()) => self.vector(data, wanted, elements),
            None if lengths.contains(&1) || *argument == Argument::Sink => self.single(data, wanted, argument),
            Some(elements) if lengths == [1] => {
                Err(format!("a vector of {}, but needs a single value", elements.len()))
            }
            Some(elements) => {
                Err(format!("a vector of {}, but needs one of {}", elements.len(), separated(lengths, " or ")))
            }
            None => Err(format!("a single value, but needs a vector of {}", separated(lengths, " or "))),
        }
    }

    /// Moves past the sources in `argument`.
    fn skip(&mut self, argument: &Argument) {
        argument.walk(&mut |part| {
            if *part == Argument::Read {
                self.sources.next();
            }
        });
    }

    /// Matches an operand of the type `wanted` that is no vector.
    fn single(&mut self, data: &Data, wanted: Scalar, argument: &Argument) -> Fit {
        let is_integer = matches!(wanted.class(), Class::Bits | Class::Integer);
        let (leaf, is_computed) = match argument {
            Argument::Not(inner) if wanted == Scalar::Pred && !self.is_destination => (self.leaf(inner)?, false),
            Argument::Minus(inner) if self.op.opcode().name() == "vmad" && !self.is_destination => {
                return self.single(data, wanted, inner);
            }
            Argument::Select(inner, _) if data.may_be_part => (self.leaf(inner)?, false),
            Argument::Offset(..) | Argument::Element(..) if !self.is_destination => (self.base(argument)?, true),
            _ => (self.leaf(argument)?, false),
        };
        match leaf {
            Leaf::Sink if data.may_be_sink => Ok(()),
            // A name stands for its address.
            Leaf::Function | Leaf::Unknown if is_integer => Ok(()),
            Leaf::Variable(declaration, role) if is_integer && (data.may_be_name || is_computed) => {
                let named = self.modifiers.space().filter(|_| data.may_be_name);
                if role == Role::InBody && declaration.space() == StateSpace::Param {
                    return Err(format!("the address of `{}`, which only a call can use", declaration.name()));
                }
                if named.is_some_and(|space| space != declaration.space()) {
                    return leaf.instead_of("one in the state space that it names");
                }
                self.check_address_width(Some(declaration.space()).filter(|_| named.is_none()), wanted)
            }
            Leaf::Register(held) if self.op.opcode().name() == "cvta" && wanted.takes(held) => {
                self.check_address_width(None, wanted)
            }
            _ => Self::check_value(data, wanted, leaf),
        }
    }

    /// Checks that a register or a constant can be used as a `wanted`.
    fn check_value(data: &Data, wanted: Scalar, leaf: Leaf<'_>) -> Fit {
        if matches!(leaf, Leaf::Integer(value) if !data.constants.contains(value)) {
            return leaf.instead_of(format_args!("a register or {}", data.constants));
        }
        let fits = match leaf {
            Leaf::Register(held) if data.may_be_wider => wanted.takes_wider(held),
            Leaf::Register(held) => wanted.takes(held),
            Leaf::Integer(_) => matches!(wanted.class(), Class::Bits | Class::Integer | Class::Predicate),
            Leaf::F32 => matches!(wanted, Scalar::F32 | Scalar::F64 | Scalar::B32),
            Leaf::F64 => matches!(wanted, Scalar::F32 | Scalar::F64 | Scalar::B64),
            _ => false,
        };
        if fits { Ok(()) } else { leaf.instead_of(format_args!("a `.{wanted}`")) }
    }

    /// Matches the elements of a vector. Its registers must agree on one type, which is untyped bits if any of them is.
    fn vector(&mut self, data: &Data, wanted: Scalar, elements: &[Argument]) -> Fit {
        let leaves: Vec<Leaf<'_>> = elements.iter().map(|element| self.leaf(element)).collect::<Fit<_>>()?;
        let registers =
            || leaves.iter().filter_map(|leaf| if let Leaf::Register(held) = leaf { Some(*held) } else { None });
        let common = registers().find(|held| held.class() == Class::Bits).or(registers().next());
        if self.is_destination && common.is_none() {
            return Err("a vector with no register in it".into());
        }
        if let Some(odd) = common.and_then(|common| registers().find(|&held| !common.takes(held))) {
            return Err(format!("a vector that mixes `.{}` and `.{odd}`", common.unwrap_or(odd)));
        }
        for &leaf in &leaves {
            match (leaf, common) {
                (Leaf::Sink, _) if self.is_destination => {}
                (Leaf::Register(held), _) if held.class() == Class::Integer && held.width() == wanted.width() => {}
                // Any other register counts as having the common type.
                (Leaf::Register(_), Some(common)) => Self::check_value(data, wanted, Leaf::Register(common))?,
                (Leaf::Integer(value), _) if !data.constants.contains(value) => Self::check_value(data, wanted, leaf)?,
                // A constant takes on the type of the registers beside it.
                (Leaf::Integer(_) | Leaf::F32 | Leaf::F64, Some(common)) if common.class() == Class::Bits => {}
                (Leaf::F32 | Leaf::F64, Some(Scalar::F32 | Scalar::F64)) => {}
                _ => Self::check_value(data, wanted, leaf)?,
            }
        }
        Ok(())
    }

    /// Resolves the `a` of `a`, `a+4` or `a[i]`, and checks the rest.
    fn base(&mut self, argument: &Argument) -> Fit<Leaf<'a>> {
        match argument {
            Argument::Offset(base, _) => match self.leaf(base)? {
                leaf @ (Leaf::Register(_) | Leaf::Variable(..) | Leaf::Function | Leaf::Unknown) => Ok(leaf),
                leaf => leaf.instead_of("a register or a name before `+`"),
            },
            Argument::Element(array, index) => match (self.leaf(array)?, self.base(index)?) {
                (Leaf::Unknown, _) => Ok(Leaf::Unknown),
                (leaf @ Leaf::Variable(..), Leaf::Integer(_)) => Ok(leaf),
                (leaf @ Leaf::Variable(..), Leaf::Register(held)) if Scalar::U8.takes_wider(held) => Ok(leaf),
                (Leaf::Variable(..), index) => index.instead_of("an integer as an index"),
                (leaf, _) => leaf.instead_of("an array"),
            },
            _ => self.leaf(argument),
        }
    }
}
