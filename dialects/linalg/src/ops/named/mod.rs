//! The named ops, which are all defined from one [table].
//!
//! Loading the dialect takes only the name and the family of each row. A formula is read when its op is first met.

mod builder;
mod rules;
mod table;

use std::ops::Deref;
use std::sync::OnceLock;

pub use builder::NamedBuilder;
use isogloss_ir::affine::AffineMap;
use isogloss_ir::attributes::DenseElements;
use isogloss_ir::constraints::RankedTensor;
use isogloss_ir::define::{Arity, OpDescription, PropertyValue, RegionShape};
use isogloss_ir::interfaces::MemoryEffects;
use isogloss_ir::traits::RecursiveEffects;
use isogloss_ir::{AsOp, Attribute, Op, OpDef, OpName, OpState, OpView, Parsed, Parser, Printer, Value, Values};
use isogloss_passes::interpreter::Interpret;
use isogloss_passes::rewrite::KeepsConstants;
use isogloss_shaped::DestinationStyle;
pub use table::NamedKind;
use table::ROWS;

use super::Yield;
use super::contract::verify_contraction;
use super::implied::{Implied, print_implied};
use super::syntax::{parse_maps, print_maps};
use crate::attributes::{IndexingMaps, IteratorType, MapList, TypeFn};
use crate::formula::Formula;
use crate::structured::array_sizes;
use crate::types::{ArrayOrElement, RankedArray};
use crate::{CACHED_MAPS, Structured};

/// Which properties and rules an op has besides those of its formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Family {
    Plain,
    /// It has the property `cast`.
    Copy,
    /// Its input is one element.
    Fill,
    /// Its body multiplies and adds.
    Contraction,
    /// A contraction that has the properties `indexing_maps` and `cast`.
    Matmul,
    /// It has the properties `strides` and `dilations`.
    Window,
}

struct Row {
    family: Family,
    formula: &'static str,
    doc: &'static str,
}

/// What is made of a row when it is first needed.
struct Derived {
    name: OnceLock<OpName>,
    formula: OnceLock<Formula>,
    default_maps: OnceLock<Attribute>,
}

static DERIVED: [Derived; ROWS.len()] =
    [const { Derived { name: OnceLock::new(), formula: OnceLock::new(), default_maps: OnceLock::new() } }; ROWS.len()];

impl NamedKind {
    /// The name of the op, which carries its definition.
    pub fn op_name(self) -> OpName {
        *DERIVED[self as usize].name.get_or_init(|| self.describe().finish())
    }

    /// The number of inputs. Each kind has one output.
    pub fn input_count(self) -> usize {
        self.formula().input_count
    }

    /// The map of each operand where no property says otherwise. It is `None` if the op works at any rank.
    pub fn default_maps(self) -> Option<Vec<AffineMap>> {
        self.formula().nest.as_ref().map(|nest| nest.maps(|_| 1, |_| 1))
    }

    /// How many strides, and how many dilations, the op has.
    pub fn axis_count(self) -> usize {
        self.formula().nest.as_ref().map_or(0, |nest| nest.axes)
    }

    fn family(self) -> Family {
        ROWS[self as usize].family
    }

    fn formula(self) -> &'static Formula {
        DERIVED[self as usize].formula.get_or_init(|| Formula::parse(ROWS[self as usize].formula))
    }

    /// The property `indexing_maps` of a product of matrices whose custom form has none.
    fn default_maps_property(self) -> &'static Attribute {
        let make = || IndexingMaps::write(self.default_maps().unwrap_or_default().into());
        DERIVED[self as usize].default_maps.get_or_init(make)
    }

    pub(super) fn implied(self) -> Implied<'static> {
        let has_cast = matches!(self.family(), Family::Copy | Family::Matmul);
        Implied {
            expression: &self.formula().expression,
            input_count: self.input_count(),
            // MLIR 22 builds the body of this one op without a look at the property, and the text must mean the same here.
            follows_cast: has_cast && self != Self::BatchReduceMatmul,
        }
    }

    fn describe(self) -> OpDescription {
        let Row { family, formula, doc } = ROWS[self as usize];
        let (name, _) = formula.split_once('(').expect("a formula starts with the name of its op");
        let mut op = OpDescription::new(&format!("linalg.{name}"));
        op.document(doc).with_data(self);
        op.operand::<ArrayOrElement>("inputs", Arity::Many).operand::<RankedArray>("outputs", Arity::Many);
        if family == Family::Matmul {
            op.optional_property::<IndexingMaps>("indexing_maps");
        }
        if matches!(family, Family::Copy | Family::Matmul) {
            op.optional_property::<TypeFn>("cast").document_field("cast", "By default, integers are signed.");
        }
        if family == Family::Window {
            for name in ["strides", "dilations"] {
                op.optional_property::<DenseElements>(name)
                    .document_field(name, "An `i64` for each axis, by default 1.");
            }
        }
        op.result::<RankedTensor>("result_tensors", Arity::Many).region("region", Arity::One, RegionShape::OneBlock);
        op.with_trait::<RecursiveEffects>().with_trait::<KeepsConstants>().implicit_terminator(Yield::op_name);
        op.interface::<dyn DestinationStyle, AnyNamed>().interface::<dyn Structured, AnyNamed>();
        op.interface::<dyn MemoryEffects, AnyNamed>().interface::<dyn Interpret, AnyNamed>();
        op.verify(move |op| rules::verify(Named { op, kind: self }));
        if matches!(family, Family::Contraction | Family::Matmul) {
            op.verify_regions(verify_contraction);
        }
        op.syntax(move |p, state| self.parse(p, state), move |op, p| self.print(op, p));
        op.custom_if(move |op| Named { op, kind: self }.fits_custom_form());
        op
    }

    fn parse(self, p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
        if self.family() == Family::Matmul {
            let maps = parse_maps(p)?.unwrap_or_else(|| self.default_maps_property().clone());
            state.set_property("indexing_maps", maps);
        }
        self.implied().parse(p, state).map(drop)
    }

    fn print(self, op: Op<'_>, p: &mut Printer<'_>) {
        if self.family() == Family::Matmul && op.attribute("indexing_maps") != Some(self.default_maps_property()) {
            print_maps(op, p);
        }
        print_implied(op, p);
    }
}

/// The view of any named op.
#[derive(Clone, Copy, Debug)]
pub struct Named<'a> {
    op: Op<'a>,
    kind: NamedKind,
}

impl<'a> Named<'a> {
    /// Which op it is.
    pub fn kind(self) -> NamedKind {
        self.kind
    }

    /// The operands that it only reads.
    pub fn inputs(self) -> Values<'a> {
        self.operand_group(0)
    }

    /// The operand that it writes.
    pub fn output(self) -> Value<'a> {
        self.operand_group(1).next().expect("a named op has an output")
    }

    /// The step of the window along `axis`.
    pub fn stride(self, axis: usize) -> i64 {
        self.axis_entry("strides", axis)
    }

    /// How far apart the elements of the window are along `axis`.
    pub fn dilation(self, axis: usize) -> i64 {
        self.axis_entry("dilations", axis)
    }

    /// Whether its body is the one of its formula. The generic form can give it another, which is then what it computes.
    pub fn has_implied_body(self) -> bool {
        self.kind.implied().is_body_of(self.op)
    }

    fn axis_entry(self, property: &str, axis: usize) -> i64 {
        let entries = self.attribute(property).and_then(Attribute::get::<DenseElements>);
        entries.and_then(|entries| entries.scalar(axis)?.as_i64()).unwrap_or(1)
    }

    /// The maps that MLIR has cached in the op. It goes by these from then on, even if the strides are edited.
    fn cached_maps(self) -> Option<MapList<'a>> {
        let cached = self.discardable_attributes().get(CACHED_MAPS)?;
        IndexingMaps::read(cached)
            .filter(|_| self.kind.family() != Family::Matmul && self.kind.formula().nest.is_some())
    }

    /// The maps of its formula, if that has a fixed rank.
    fn formula_maps(self) -> Option<Vec<AffineMap>> {
        Some(self.kind.formula().nest.as_ref()?.maps(|axis| self.stride(axis), |axis| self.dilation(axis)))
    }

    /// Whether the custom form, which has neither the body nor the cached maps, means the same op.
    fn fits_custom_form(self) -> bool {
        self.has_implied_body() && self.cached_maps().is_none_or(|cached| Some(cached.to_vec()) == self.formula_maps())
    }

    /// The maps of a product of matrices, if it has them as a property.
    fn stated_maps(self) -> Option<MapList<'a>> {
        (self.kind.family() == Family::Matmul).then(|| IndexingMaps::read(self.attribute("indexing_maps")?))?
    }
}

impl<'a> AsOp<'a> for Named<'a> {
    fn op(&self) -> Op<'a> {
        self.op
    }
}

impl<'a> Deref for Named<'a> {
    type Target = Op<'a>;

    fn deref(&self) -> &Op<'a> {
        &self.op
    }
}

impl<'a> OpView<'a> for Named<'a> {
    fn from_op(op: Op<'a>) -> Option<Self> {
        op.name().data::<NamedKind>().map(|&kind| Self { op, kind })
    }
}

/// The view through which all named ops implement their interfaces. That takes an [`OpDef`], which [`Named`] cannot be,
/// since an `OpDef` is cast from one name only.
#[derive(Clone, Copy)]
pub(super) struct AnyNamed<'a>(Op<'a>);

impl<'a> AnyNamed<'a> {
    fn named(self) -> Named<'a> {
        self.0.cast().expect("only named ops have these interfaces")
    }
}

impl<'a> AsOp<'a> for AnyNamed<'a> {
    fn op(&self) -> Op<'a> {
        self.0
    }
}

impl<'a> OpDef<'a> for AnyNamed<'a> {
    type View<'b> = AnyNamed<'b>;

    fn op_name() -> OpName {
        unreachable!("no op is cast to this view")
    }

    fn wrap(op: Op<'a>) -> Self {
        Self(op)
    }
}

impl<'a> Structured<'a> for AnyNamed<'a> {
    fn operand_maps(&self) -> Vec<AffineMap> {
        let op = self.named();
        if let Some(maps) = op.stated_maps().or_else(|| op.cached_maps()) {
            return maps.to_vec();
        }
        if let Some(maps) = op.formula_maps() {
            return maps;
        }
        let rank = array_sizes(op.output().ty()).len();
        let map_of = |ty| AffineMap::minor_identity(rank, if array_sizes(ty).is_empty() { 0 } else { rank });
        op.operand_types().map(map_of).collect()
    }

    fn loop_kinds(&self) -> Vec<IteratorType> {
        let op = self.named();
        match &op.kind.formula().nest {
            Some(nest) => nest.kinds.clone(),
            None => vec![IteratorType::Parallel; array_sizes(op.output().ty()).len()],
        }
    }
}
