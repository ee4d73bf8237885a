//! The ops in a body that are not instructions: special registers, undefined values, labels, source locations and
//! pragmas.

use isogloss_ir::attributes::Array;
use isogloss_ir::define::PropertyValue;
use isogloss_ir::interfaces::{Effect, EffectKind, MemoryEffects};
use isogloss_ir::traits::{HasParent, Pure};
use isogloss_ir::{Attribute, Builder, Op, Parsed, Parser, Printer, Text, ValueId, Verdict, bail, ensure, op};

use super::{Func, Module, target_of};
use crate::attributes::Directive;
use crate::isa::SpecialRegister;
use crate::rules::{check_at, check_need, check_pragmas};
use crate::spelling::check_name;
use crate::types::{Register, Scalar, State};

/// Reads a special register.
///
/// ```mlir
/// %x = ptx.special tid.x : ui32
/// ```
#[op(
    "ptx.special",
    interfaces(MemoryEffects),
    syntax = "$register attr-dict `:` type($value)",
    verify = verify_special
)]
pub struct Special {
    register: Property<SpecialRegister>,
    value: Output<Register>,
}

impl Special<'_> {
    /// Reads `register` as the type that it has.
    pub fn read(builder: &mut Builder<'_>, register: SpecialRegister) -> ValueId {
        Special::build(builder, register, register.scalar().register_type().expect("it is a register"))
    }
}

impl<'a> MemoryEffects<'a> for Special<'a> {
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        if self.register().is_volatile() {
            // Two reads of a clock must not be merged or reordered.
            visit(Effect::anywhere(EffectKind::Read));
            visit(Effect::anywhere(EffectKind::Write));
        }
    }
}

fn verify_special(special: Special<'_>) -> Verdict {
    let register = special.register();
    let ty = special.value().ty();
    let fits = Scalar::of(ty).is_some_and(|held| register.scalars().any(|scalar| scalar.takes(held)));
    ensure!(special, fits, "reads {register}, a `.{}`, as '{ty}'", register.scalar());
    if register.facts().needs_block_memory
        && let Some(kernel) = special.parent().and_then(Op::cast_checked::<Func>).filter(|function| function.kernel())
    {
        let has_memory = kernel.directives().is_some_and(|all| all.get(Directive::MinMemoryPerBlock).is_some());
        ensure!(special, has_memory, "reads {register}, so its kernel needs `.minperctamemory`");
    }
    match target_of(*special).and_then(|target| register.facts().why_unsupported(target)) {
        Some(why_unsupported) => bail!(special, "reads {register}, which {why_unsupported}"),
        None => Ok(()),
    }
}

/// The property is stored as a string with the register's name.
impl PropertyValue for SpecialRegister {
    type Owned = Self;
    type Ref<'a> = Self;

    fn summary() -> String {
        "the name of a special register".into()
    }

    fn read(attribute: &Attribute) -> Option<Self> {
        Self::named(attribute.as_text()?.as_str()?)
    }

    fn write(register: Self) -> Attribute {
        register.name().into()
    }

    fn parse(p: &mut Parser<'_>) -> Parsed<Attribute> {
        p.identifier().map(Into::into)
    }

    fn print(attribute: &Attribute, p: &mut Printer<'_>) {
        if let Some(register) = Self::read(attribute) {
            p.text(register.name());
        }
    }
}

/// What a register, or the carry flag, holds before it is written.
#[op("ptx.undef", traits(Pure), syntax = "attr-dict `:` type($value)")]
pub struct Undef {
    value: Output<State>,
}

/// A label that no branch needs: one that nothing jumps to, or that a debug section may name.
#[op("ptx.label", traits(HasParent<Func>), syntax = "$text attr-dict", verify = verify_label)]
pub struct Label {
    text: Property<Text>,
}

fn verify_label(label: Label<'_>) -> Verdict {
    check_at(*label, check_name(label.text()))
}

/// Says from which place in a source file the instructions after it come.
#[op(
    "ptx.loc",
    traits(HasParent<(Func, Module)>),
    syntax = "$file $line $column attr-dict",
    verify = verify_loc
)]
pub struct Loc {
    /// The number of a `ptx.file`.
    file: Property<i64>,
    line: Property<i64>,
    column: Property<i64>,
    /// For inlined code: the label, in a section, of the function's name.
    function_name: Option<Property<Text>>,
    /// What to add to that label.
    name_offset: Option<Property<i64>>,
    /// For inlined code: the file, line and column of the call.
    inlined_at: Option<Property<Vec<i64>>>,
}

fn verify_loc(loc: Loc<'_>) -> Verdict {
    let call = loc.inlined_at();
    let numbers =
        [loc.file(), loc.line(), loc.column()].into_iter().chain(call.into_iter().flat_map(|call| call.integers()));
    ensure!(loc, numbers.min() >= Some(0), "cannot have a negative number");
    ensure!(loc, call.is_none_or(|call| call.len() == 3), "needs a file, a line and a column in `inlined_at`");
    let is_whole = call.is_some() == loc.function_name().is_some() && (call.is_some() || loc.name_offset().is_none());
    ensure!(loc, is_whole, "must have `function_name` and `inlined_at` together");
    match loc.function_name() {
        Some(name) if !crate::spelling::is_section_name(name) => check_at(*loc, check_name(name)),
        _ => Ok(()),
    }
}

/// Says from which place in a `ptx.intermediate_source` the next instruction comes.
#[op(
    "ptx.loc_intermediate",
    traits(HasParent<Func>),
    syntax = "$file $line $column attr-dict",
    verify = verify_intermediate_loc
)]
pub struct IntermediateLoc {
    /// The number of a `ptx.file`.
    file: Property<i64>,
    line: Property<i64>,
    column: Property<i64>,
}

fn verify_intermediate_loc(loc: IntermediateLoc<'_>) -> Verdict {
    ensure!(loc, loc.file().min(loc.line()).min(loc.column()) >= 0, "cannot have a negative number");
    check_need(*loc, target_of(*loc), "`.loc_intermediate`", "9.4")
}

/// Strings for the assembler, such as `"nounroll"`.
#[op("ptx.pragma", traits(HasParent<(Func, Module)>), syntax = "$strings attr-dict", verify = verify_pragma)]
pub struct Pragma {
    strings: Property<Array>,
}

fn verify_pragma(pragma: Pragma<'_>) -> Verdict {
    check_pragmas(*pragma, pragma.strings())
}
