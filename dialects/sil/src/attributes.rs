//! The keywords and attributes of the `sil` dialect, and the names under which any op may carry some.

use isogloss_ir::attributes::Array;
use isogloss_ir::define::{Enumeration, PropertyValue};
use isogloss_ir::{
    Attribute, Identifier, Location, Op, Registry, Text, Type, Verdict, attr_def, bail, ensure, enumeration,
};

pub use crate::declaration::{Contents, Declaration, DeclarationKind, Member};
use crate::types::Differentiability;

/// On a module: its [`Stage`].
pub const STAGE: &str = "sil.stage";
/// On a module: turns off the rules that Swift had in 2017 and has since dropped.
pub const CURRENT_RULES: &str = "sil.current_rules";
/// On an instruction: the `id` of its [`Scope`](crate::ops::Scope), as an `i64`.
pub const SCOPE: &str = "sil.scope";
/// On an instruction or scope: its place in the source program, where its own location is one in a `.sil` file.
pub const SOURCE_LOCATION: &str = "sil.loc";
/// On an instruction or scope, as a unit: no source text stands for it.
pub const GENERATED: &str = "sil.generated";
/// On an instruction: its [`LocationKind`].
pub const LOCATION_KIND: &str = "sil.location_kind";
/// On an instruction that passes on the ownership of its operand: the [`Ownership`] that it passes on, if another.
pub const FORWARDING: &str = "sil.forwarding";
/// On any op: an array of strings with the options from Swift's text for which it has no property.
pub const OPTIONS: &str = "sil.options";

pub(crate) fn register(registry: &mut Registry) {
    registry.attribute::<Variable>().attribute::<crate::attributes::Declaration>().verify_attribute(verify_attribute);
    registry.enumeration::<Stage>().enumeration::<LocationKind>().enumeration::<Ownership>();
    registry.enumeration::<LoadKind>().enumeration::<StoreKind>().enumeration::<AccessKind>();
    registry.enumeration::<Enforcement>().enumeration::<CastConsumption>().enumeration::<OpenedAccess>();
    registry.enumeration::<Uninitialized>().enumeration::<MoveCheck>().enumeration::<Linkage>();
    registry.enumeration::<TableKind>().enumeration::<Component>().enumeration::<Differentiability>();
}

fn verify_attribute(op: Op<'_>, name: Identifier, value: &Attribute) -> Verdict {
    let (fits, wanted) = match name.as_str() {
        STAGE => (Stage::from_attribute(value).is_some(), "a #sil.stage"),
        CURRENT_RULES | GENERATED => (value.is_unit(), "a unit"),
        SCOPE => (i64::read(value).is_some(), "an i64"),
        SOURCE_LOCATION => (value.is::<Location>(), "a location"),
        LOCATION_KIND => (LocationKind::from_attribute(value).is_some(), "a #sil.location_kind"),
        FORWARDING => (Ownership::from_attribute(value).is_some(), "a #sil.ownership"),
        OPTIONS => (Vec::<Text>::read(value).is_some(), "an array of strings"),
        _ => bail!(op, "has the attribute `{name}`, which the sil dialect does not define"),
    };
    ensure!(op, fits, "needs `{name}` to be {wanted}, not {value}");
    Ok(())
}

/// The attribute `name` of `op`, or else of the nearest op around it that has one.
fn inherited<'a>(op: Op<'a>, name: &str) -> Option<&'a Attribute> {
    std::iter::once(op).chain(op.ancestors()).find_map(|op| op.discardable_attributes().get(name))
}

/// Whether the *early rules* hold at `op`: those that Swift had in 2017. They do unless `op` or an op around it has the
/// attribute [`CURRENT_RULES`].
pub(crate) fn has_early_rules(op: Op<'_>) -> bool {
    inherited(op, CURRENT_RULES).is_none()
}

/// The [`OPTIONS`] of `op`.
pub(crate) fn options(op: Op<'_>) -> Vec<&Text> {
    op.discardable_attributes().get(OPTIONS).and_then(Vec::<Text>::read).unwrap_or_default()
}

/// Whether `word` is among the [`OPTIONS`] of `op`.
pub(crate) fn has_option(op: Op<'_>, word: &str) -> bool {
    options(op).iter().any(|option| option.as_str() == Some(word))
}

/// How far a module has come through Swift's pipeline.
#[enumeration("sil.stage")]
#[non_exhaustive]
pub enum Stage {
    /// As a front end makes it.
    Raw,
    /// After the mandatory passes.
    Canonical,
    /// Prepared for code generation.
    Lowered,
}

impl Stage {
    /// The stage of the module around `op`. Without [`STAGE`] it is raw.
    pub fn at(op: Op<'_>) -> Self {
        inherited(op, STAGE).and_then(Self::from_attribute).unwrap_or(Self::Raw)
    }
}

/// What the location of an instruction stands for. Without one it is plain source text.
#[enumeration("sil.location_kind")]
#[non_exhaustive]
pub enum LocationKind {
    /// A `return` statement.
    Return,
    /// The end of a function that has no `return` there.
    ImplicitReturn,
    /// The end of a lexical scope.
    Cleanup,
    /// A place that the compiler knows cannot be reached.
    ArtificialUnreachable,
    /// A call that was inlined.
    Inlined,
}

/// What the code that has a value must do with it.
#[enumeration("sil.ownership")]
#[non_exhaustive]
pub enum Ownership {
    /// It has no obligations.
    None,
    /// It must copy the value before it uses it.
    Unowned,
    /// It must consume the value exactly once.
    Owned,
    /// It may use the value only while that is borrowed.
    Guaranteed,
}

/// What a load does in a function with ownership.
#[enumeration("sil.load_kind")]
#[non_exhaustive]
pub enum LoadKind {
    /// It reads a trivial value.
    Trivial,
    /// It makes an owned copy.
    Copy,
    /// It moves the value out, and leaves the memory uninitialized.
    Take,
}

/// What a store does in a function with ownership.
#[enumeration("sil.store_kind")]
#[non_exhaustive]
pub enum StoreKind {
    /// It writes a trivial value.
    Trivial,
    /// It moves the value into uninitialized memory.
    Init,
    /// It moves the value in, and destroys the one that was there.
    Assign,
}

/// What an access may do to its memory.
#[enumeration("sil.access_kind")]
#[non_exhaustive]
pub enum AccessKind {
    /// Initialize it.
    Init,
    /// Read it.
    Read,
    /// Read and write it.
    Modify,
    /// Destroy what is in it.
    Deinit,
}

/// How the exclusivity of an access is enforced.
#[enumeration("sil.enforcement")]
#[non_exhaustive]
pub enum Enforcement {
    /// That is not yet decided.
    Unknown,
    /// At compile time.
    Static,
    /// At run time.
    Dynamic,
    /// Not at all.
    Unsafe,
    /// Not at all, and the pointer in it is signed.
    Signed,
}

/// What a cast in memory does to its source.
#[enumeration("sil.cast_consumption")]
#[non_exhaustive]
pub enum CastConsumption {
    /// It consumes it.
    TakeAlways,
    /// It consumes it if it succeeds.
    TakeOnSuccess,
    /// It leaves it.
    CopyOnSuccess,
    /// It borrows it.
    BorrowAlways,
}

/// What may be done to the value in an opened existential.
#[enumeration("sil.opened_access")]
#[non_exhaustive]
pub enum OpenedAccess {
    /// It may be read.
    ImmutableAccess,
    /// It may be changed or consumed too.
    MutableAccess,
}

/// What a `mark_uninitialized` marks.
#[enumeration("sil.uninitialized")]
#[non_exhaustive]
pub enum Uninitialized {
    /// A variable.
    Var,
    /// `self` in a struct, an enum, or a class without a superclass.
    #[keyword = "rootself"]
    RootSelf,
    /// `self` in a struct of another module.
    #[keyword = "crossmodulerootself"]
    CrossModuleRootSelf,
    /// `self` in a class with a superclass.
    #[keyword = "derivedself"]
    DerivedSelf,
    /// `self` in a class whose superclass is initialized already.
    #[keyword = "derivedselfonly"]
    DerivedSelfOnly,
    /// `self` in an initializer that calls another.
    #[keyword = "delegatingself"]
    DelegatingSelf,
    /// `self` in an initializer that calls another, where the object is allocated already.
    #[keyword = "delegatingselfallocated"]
    DelegatingSelfAllocated,
    /// An indirect result.
    Out,
}

/// What a later pass is to allow of a noncopyable value.
#[enumeration("sil.move_check")]
#[non_exhaustive]
pub enum MoveCheck {
    /// To consume and to assign it.
    ConsumableAndAssignable,
    /// Neither.
    NoConsumeOrAssign,
    /// Only to assign it.
    AssignableButNotConsumable,
    /// Only to initialize it.
    InitableButNotConsumable,
}

/// Who can see a function or global, and who defines it.
#[enumeration("sil.linkage")]
#[non_exhaustive]
pub enum Linkage {
    /// Any module.
    Public,
    /// Any module, which must emit its own copy.
    NonAbi,
    /// The modules of its package.
    Package,
    /// Those, and each must emit its own copy.
    PackageNonAbi,
    /// Its own module.
    Hidden,
    /// Its own module, and several files may define it.
    Shared,
    /// Its own file.
    Private,
    /// Any module, and another defines it.
    PublicExternal,
    /// The modules of its package, and another defines it.
    PackageExternal,
    /// Its own module, and another file defines it.
    HiddenExternal,
}

/// What a `sil.table` lists.
#[enumeration("sil.table_kind")]
#[non_exhaustive]
pub enum TableKind {
    /// The methods of a class.
    Vtable,
    /// How a type conforms to a protocol.
    WitnessTable,
    /// The defaults of a protocol.
    DefaultWitnessTable,
    /// The deinitializer of a noncopyable type.
    #[keyword = "moveonlydeinit"]
    MoveOnlyDeinit,
    /// The overrides that a subclass gets if it overrides only an older form of an accessor.
    DefaultOverrideTable,
}

/// One of the functions that belong together in automatic differentiation.
#[enumeration("sil.component")]
#[non_exhaustive]
pub enum Component {
    /// The function that is differentiated.
    Original,
    /// Its derivative in forward mode, which also returns a differential.
    Jvp,
    /// Its derivative in reverse mode, which also returns a pullback.
    Vjp,
    /// The transpose of a linear function.
    Transpose,
}

/// A variable of the source program.
#[attr_def("sil.variable", syntax = "`<` struct(params) `>`")]
pub struct Variable {
    name: Text,
    /// Whether it is a `var`.
    #[name = "mutable"]
    #[default(false)]
    is_mutable: bool,
    /// Which parameter of its function it is, counted from 1.
    argument: Option<u32>,
    /// Its type, where that is not the one of the value.
    #[name = "type"]
    ty: Option<Type>,
    /// The id of its scope, where that is not the one of the instruction.
    scope: Option<i64>,
    /// Where it is declared, if not at the instruction.
    location: Option<Attribute>,
    /// How it follows from the value, such as `op_deref`.
    expression: Option<Text>,
}

impl Variable {
    /// A local constant.
    pub fn named(name: impl Into<Text>) -> Self {
        Self::new(name.into(), false, None, None, None, None, None)
    }

    /// Sets whether it is a `var` and not a `let`.
    #[must_use]
    pub fn with_mutable(self, is_mutable: bool) -> Self {
        Self { is_mutable, ..self }
    }

    /// Makes it the parameter `number` of its function, counted from 1.
    #[must_use]
    pub fn with_argument(self, number: u32) -> Self {
        Self { argument: Some(number), ..self }
    }
}

/// A property that holds an array of positions.
#[derive(Debug)]
pub enum IndexList {}

impl PropertyValue for IndexList {
    type Owned = Vec<i64>;
    type Ref<'a> = Vec<i64>;

    fn summary() -> String {
        "an array of integers".into()
    }

    fn read(attribute: &Attribute) -> Option<Vec<i64>> {
        attribute.get::<Array>()?.iter().map(Attribute::as_i64).collect()
    }

    fn write(positions: Vec<i64>) -> Attribute {
        Attribute::new(Array::from_iter(positions))
    }
}
