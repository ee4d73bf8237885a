//! The ops `llvm.intr.*`, each of which stands for the calls of one intrinsic of LLVM.
//!
//! They are too many to declare one by one, and differ in few ways. So a [table] gives the signature of each family, and
//! the ops are described from it when the dialect is first loaded. A signature also tells how the fields of an op become
//! the arguments of a call, so the reader and the writer of LLVM IR need no code for any one intrinsic.

mod checks;
mod mangling;
mod signature;
mod table;
mod views;

use std::ops::Deref;
use std::sync::LazyLock;

use isogloss_ir::attributes::Array;
use isogloss_ir::define::{Arity, Attr, AttributeSet, DictionaryList, OpDescription, Presence};
use isogloss_ir::interfaces::{Effect, EffectKind, MemoryEffects};
use isogloss_ir::traits::{Mergeable, NoEffects, Pure};
use isogloss_ir::{AsOp, Attribute, Op, OpDef, OpName, OpState, OpView, Parsed, Parser, Printer, Registry, Type};
use rustc_hash::FxHashMap;
pub(crate) use signature::{Argument, Effects, Extra};
pub use views::*;

use self::signature::{Family, Signature, Types};
use super::call_syntax::{Bundles, print_bundles};
use crate::attributes::{
    AccessGroup, AliasScope, ExceptionBehavior, FastMathFlags, RoundingMode, TbaaTag, may_change_thread,
};
use crate::types::PointerType;

/// What the op of an intrinsic keeps with its name.
#[derive(Debug)]
pub(crate) struct Definition {
    /// Its name in LLVM IR without the types, such as `llvm.memcpy`.
    pub(crate) llvm_name: String,
    pub(crate) signature: &'static Signature,
}

/// The ops, by what follows `llvm.intr.` in their names.
static OPS: LazyLock<FxHashMap<&str, OpName>> = LazyLock::new(|| {
    let mut ops = FxHashMap::default();
    for family in table::FAMILIES {
        for name in family.names.split_whitespace() {
            ops.insert(name, describe(name, family));
        }
    }
    ops
});

/// The intrinsics whose ops have another name than they do. Each is that of the op, and then that in LLVM IR.
const RENAMED: [(&str, &str); 3] = [("vastart", "va_start"), ("vacopy", "va_copy"), ("vaend", "va_end")];

pub(super) fn register(registry: &mut Registry) {
    for &name in OPS.values() {
        registry.op_named(name);
    }
}

/// Any op `llvm.intr.*` that is a plain call of its intrinsic, which are all but those about metadata.
///
/// ```
/// # use isogloss_ir::{Context, Ir, Op};
/// use isogloss_llvm::ops::Intrinsic;
///
/// let text = "llvm.func @f(%x: f32) -> f32 { %y = llvm.intr.sqrt(%x) : (f32) -> f32  llvm.return %y : f32 }";
/// let ir = Ir::parse(&Context::new().with::<isogloss_llvm::LlvmDialect>()?, text)?;
/// let root: Intrinsic = ir.root().walk().find_map(Op::cast).unwrap();
/// assert_eq!(root.llvm_name(), "llvm.sqrt");
/// assert_eq!(Intrinsic::op_named("sqrt"), Some(root.name()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Intrinsic<'a> {
    op: Op<'a>,
    definition: &'static Definition,
}

impl Intrinsic<'_> {
    /// The op `llvm.intr.NAME`, from which an [`OpState`] can be made.
    pub fn op_named(name: &str) -> Option<OpName> {
        OPS.get(name).copied()
    }

    /// The op that may stand for calls of the function `callee`, such as `llvm.memcpy.p0.p0.i64`. The types at the end of
    /// the name are not checked.
    pub(crate) fn op_for_callee(callee: &str) -> Option<OpName> {
        let mut name = callee.strip_prefix("llvm.")?;
        loop {
            let renamed = RENAMED.iter().find(|(_, in_llvm)| *in_llvm == name);
            if let Some(op) = Self::op_named(renamed.map_or(name, |(in_mlir, _)| in_mlir)) {
                return Some(op);
            }
            (name, _) = name.rsplit_once('.')?;
        }
    }

    /// The name of the intrinsic in LLVM IR without the types, such as `llvm.memcpy`.
    pub fn llvm_name(self) -> &'static str {
        &self.definition.llvm_name
    }

    /// Whether it is a volatile access to memory.
    pub fn is_volatile(self) -> bool {
        self.attribute("isVolatile").and_then(Attribute::as_bool) == Some(true)
    }

    pub(crate) fn definition(self) -> &'static Definition {
        self.definition
    }
}

impl<'a> OpView<'a> for Intrinsic<'a> {
    fn from_op(op: Op<'a>) -> Option<Self> {
        Some(Self { op, definition: op.name().data()? })
    }
}

impl<'a> AsOp<'a> for Intrinsic<'a> {
    fn op(&self) -> Op<'a> {
        self.op
    }
}

impl<'a> Deref for Intrinsic<'a> {
    type Target = Op<'a>;

    fn deref(&self) -> &Op<'a> {
        &self.op
    }
}

/// The view through which all intrinsics that access memory get their effects.
#[derive(Clone, Copy)]
struct Accessing<'a>(Op<'a>);

impl<'a> AsOp<'a> for Accessing<'a> {
    fn op(&self) -> Op<'a> {
        self.0
    }
}

impl<'a> OpDef<'a> for Accessing<'a> {
    type View<'b> = Accessing<'b>;

    /// Nothing is cast to this view, so any of its ops will do.
    fn op_name() -> OpName {
        Memcpy::op_name()
    }

    fn wrap(op: Op<'a>) -> Self {
        Self(op)
    }
}

impl<'a> MemoryEffects<'a> for Accessing<'a> {
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        let intrinsic: Intrinsic<'a> = self.0.cast().expect("only intrinsics have this view");
        let through = |kind, position| {
            // The lanes of a vector of pointers may point anywhere.
            let address = self.0.operand(position);
            if address.ty().is::<PointerType>() { Effect::on(kind, address) } else { Effect::anywhere(kind) }
        };
        match intrinsic.definition.signature.effects {
            Effects::Reads(position) => visit(through(EffectKind::Read, position)),
            Effects::Writes(position) => visit(through(EffectKind::Write, position)),
            Effects::Copies => {
                visit(through(EffectKind::Read, 1));
                visit(through(EffectKind::Write, 0));
            }
            // This is `threadlocal.address`.
            Effects::Pure if may_change_thread(self.0) => visit(Effect::anywhere(EffectKind::Read)),
            Effects::Pure => {}
            Effects::MayBeUndefined | Effects::Unknown => unreachable!("these have no such view"),
        }
        if intrinsic.is_volatile() {
            visit(Effect::anywhere(EffectKind::Read));
            visit(Effect::anywhere(EffectKind::Write));
        }
    }
}

fn describe(name: &str, family: &'static Family) -> OpName {
    let signature = &family.signature;
    let renamed = RENAMED.iter().find(|(in_mlir, _)| *in_mlir == name);
    let llvm_name = format!("llvm.{}", renamed.map_or(name, |(_, in_llvm)| in_llvm));
    let mut op = OpDescription::new(&format!("llvm.intr.{name}"));
    op.document(format!("{}: the intrinsic `{llvm_name}`.", family.doc)).with_data(Definition { llvm_name, signature });
    for &argument in signature.arguments {
        add_argument(&mut op, argument);
    }
    if let Some(result) = signature.result {
        op.add_result("res", Arity::One, result.to_set());
    }
    for &extra in signature.extras {
        add_extra(&mut op, extra);
    }
    for fields in signature.same_types {
        op.same_type(fields);
    }
    if let Some(check) = signature.verify {
        op.verify(check);
    }
    match signature.effects {
        // Merging two blocks would turn the constant of `is.constant` into a phi.
        Effects::Pure if name == "is.constant" => op.with_trait::<Pure>(),
        Effects::Pure if name == "threadlocal.address" => {
            op.interface::<dyn MemoryEffects<'static>, Accessing<'static>>()
        }
        Effects::Pure => op.with_trait::<Pure>().with_trait::<Mergeable>(),
        Effects::MayBeUndefined => op.with_trait::<NoEffects>(),
        Effects::Unknown => &mut op,
        _ => op.interface::<dyn MemoryEffects<'static>, Accessing<'static>>(),
    };
    match name {
        "assume" => op.syntax(parse_assume, print_assume),
        "ubsantrap" => op.syntax(parse_sanitizer_trap, print_sanitizer_trap),
        _ if signature.syntax.is_empty() => &mut op,
        _ => op.syntax_string(signature.syntax),
    };
    op.finish()
}

/// The constants of the type `ty`, which a syntax string spells without it.
fn constants_of(ty: Type) -> AttributeSet {
    let is_number = |value: &Attribute| value.as_integer().is_some() || value.as_float().is_some();
    AttributeSet::new(&format!("a number of type {ty}"), move |value| value.ty() == Some(ty) && is_number(value))
        .spelled(
            |p| p.is_at_number(),
            move |p| p.attribute_of(ty),
            |value, p| {
                p.attribute_without_type(value);
            },
        )
}

fn add_argument(op: &mut OpDescription, argument: Argument) {
    let values = match argument {
        Argument::Value(name, types) => {
            op.add_operand(name, Arity::One, types.to_set());
            return;
        }
        Argument::PassThrough => {
            op.add_operand("pass_thru", Arity::Optional, Types::Vector.to_set());
            return;
        }
        Argument::Immediate(_, width) => constants_of(Type::integer(width)),
        Argument::ImmediateLength => AttributeSet::new("an integer", |value| value.as_integer().is_some()),
        Argument::Probability => constants_of(Type::f64()),
        Argument::Rounding => AttributeSet::of::<RoundingMode>(),
        Argument::Exceptions => AttributeSet::of::<ExceptionBehavior>(),
    };
    op.add_property(argument.property().expect("operands were added above"), Presence::Required, values);
}

fn add_extra(op: &mut OpDescription, extra: Extra) {
    match extra {
        Extra::FastMath => op.default_property::<FastMathFlags>("fastmathFlags", FastMathFlags::NONE),
        Extra::ValueAttributes => {
            op.optional_property::<DictionaryList>("arg_attrs").optional_property::<DictionaryList>("res_attrs")
        }
        Extra::AccessMetadata => op
            .optional_property::<Vec<Attr<AccessGroup>>>("access_groups")
            .optional_property::<Vec<Attr<AliasScope>>>("alias_scopes")
            .optional_property::<Vec<Attr<AliasScope>>>("noalias_scopes")
            .optional_property::<Vec<Attr<TbaaTag>>>("tbaa"),
        Extra::Bundles => op
            .add_operand("bundle_operands", Arity::Lists("op_bundle_sizes"), Types::Any.to_set())
            .property::<Vec<i32>>("op_bundle_sizes")
            .optional_property::<Array>("op_bundle_tags"),
        Extra::Alignment(_) => op.property::<i32>("alignment"),
        Extra::NonTemporal => op.flag("nontemporal"),
    };
}

/// Reads `%condition ["tag"(%x : i32)] : i1`.
fn parse_assume(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    let condition = p.value_name()?;
    let bundles = Bundles::parse(p)?;
    p.expect(":")?;
    let ty = p.ty()?;
    p.add_operands(state, &[condition], &[ty])?;
    bundles.add_to(p, state)?;
    p.attributes(state)
}

fn print_assume(op: Op<'_>, p: &mut Printer<'_>) {
    print_bundles(op, 1, p.text(" ").print(op.operand(0)));
    p.text(" : i1").attributes(op, &["op_bundle_sizes", "op_bundle_tags"]);
}

/// Reads `<{failureKind = 1 : i8}>`.
fn parse_sanitizer_trap(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    let start = p.offset();
    let properties = p.enclosed("<", ">", Parser::dictionary)?;
    if properties.iter().any(|(name, _)| name.as_str() != "failureKind") {
        return Err(p.error_at(start, "the only property of this op is `failureKind`"));
    }
    state.set_attributes(properties);
    p.attributes(state)
}

fn print_sanitizer_trap(op: Op<'_>, p: &mut Printer<'_>) {
    p.text(" <").dictionary(op.explicit_properties()).text(">").attributes(op, &["failureKind"]);
}
