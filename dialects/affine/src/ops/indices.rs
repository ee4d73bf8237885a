//! The ops that convert between one index and its digits in a mixed radix.

use isogloss_ir::constraints::Index;
use isogloss_ir::define::PropertyValue;
use isogloss_ir::traits::{NoEffects, Pure};
use isogloss_ir::{Attribute, Builder, Op, OpId, Parsed, Parser, Printer, Type, ValueId, Verdict, counted, ensure, op};
use isogloss_shaped::{IndexList, MixedIndex, ParenthesizedIndexList, SplitIndices};

/// Splits an index into its digits in a mixed radix, such as the row and the column of an element of a matrix.
///
/// The *basis* has the radix of each digit, which must be positive. The first one is not needed and may be left out: the
/// first digit is whatever remains, rounded down, and only that digit can be negative.
///
/// ```mlir
/// %row, %column = affine.delinearize_index %position into (%rows, 16) : index, index
/// ```
#[op(
    "affine.delinearize_index",
    traits(NoEffects),
    directives(ParenthesizedIndexList),
    syntax = "$linear `into` custom<ParenthesizedIndexList>($dynamic_basis, $static_basis) attr-dict `:` type($digits)",
    verify = verify_delinearize
)]
pub struct DelinearizeIndex {
    linear: Operand<Index>,
    dynamic_basis: Vec<Operand<Index>>,
    static_basis: Property<Vec<i64>>,
    digits: Vec<Output<Index>>,
}

/// Joins the digits of a mixed radix into one index. With the basis `(A, B, C)`, `[z, y, x]` gives `(z * B + y) * C + x`.
///
/// The first radix is not needed, and may be left out. The result is poison if it does not fit an `index`.
///
/// ```mlir
/// %position = affine.linearize_index disjoint [%row, %column] by (%rows, 16) : index
/// ```
#[op(
    "affine.linearize_index",
    traits(Pure),
    directives(ParenthesizedIndexList),
    syntax = "`` custom<Disjoint>($is_disjoint) ` ` `[` $digits `]` `by` \
              custom<ParenthesizedIndexList>($dynamic_basis, $static_basis) attr-dict `:` type($linear)",
    verify = |op: LinearizeIndex<'_>| verify_basis(*op, &op.basis(), op.digits().len())
)]
pub struct LinearizeIndex {
    digits: Vec<Operand<Index>>,
    dynamic_basis: Vec<Operand<Index>>,
    static_basis: Property<Vec<i64>>,
    /// A promise that each digit after the first is at least 0 and less than its radix. If not, the result is poison.
    #[name = "disjoint"]
    #[default(false)]
    #[takes(bool)]
    is_disjoint: Property<UnitOrFalse>,
    linear: Output<Index>,
}

/// A property that is a flag, which the generic form writes as `name` if it is set, and as `name = false` if not.
#[derive(Debug)]
pub enum UnitOrFalse {}

impl PropertyValue for UnitOrFalse {
    type Owned = bool;
    type Ref<'a> = bool;

    fn summary() -> String {
        "a flag, or true or false".to_owned()
    }

    fn read(attribute: &Attribute) -> Option<bool> {
        if attribute.is_unit() { Some(true) } else { attribute.as_bool() }
    }

    fn write(is_set: bool) -> Attribute {
        if is_set { Attribute::UNIT } else { false.into() }
    }
}

fn parse_disjoint(p: &mut Parser<'_>) -> Parsed<Attribute> {
    Ok(UnitOrFalse::write(p.eat("disjoint")))
}

fn print_disjoint(op: LinearizeIndex<'_>, p: &mut Printer<'_>) {
    if op.is_disjoint() {
        p.text(" disjoint");
    }
}

/// The radix of each of so many `digits` but the first.
fn inner_radices(basis: &IndexList<'_>, digits: usize) -> Vec<MixedIndex> {
    basis.iter().skip(usize::from(basis.len() == digits)).map(MixedIndex::id).collect()
}

impl<'a> DelinearizeIndex<'a> {
    /// Makes the op that splits `linear` into a first digit, and one more digit for each of `radices`.
    pub fn with_radices(b: &mut Builder<'_>, linear: ValueId, radices: &[MixedIndex]) -> OpId {
        let basis = SplitIndices::new(radices);
        Self::build(b, linear, &basis.values, basis.statics, &vec![Type::index(); radices.len() + 1])
    }

    /// The basis as it is written.
    pub fn basis(self) -> IndexList<'a> {
        IndexList::new(self.static_basis(), self.dynamic_basis())
    }

    /// The radix of each digit but the first.
    pub fn radices(self) -> Vec<MixedIndex> {
        inner_radices(&self.basis(), self.digits().len())
    }
}

impl<'a> LinearizeIndex<'a> {
    /// Makes the op that joins `digits`, of which each but the first has one of `radices`.
    pub fn with_radices(b: &mut Builder<'_>, digits: &[ValueId], radices: &[MixedIndex]) -> ValueId {
        let basis = SplitIndices::new(radices);
        Self::builder(digits, &basis.values, basis.statics, Type::index()).build(b).result()
    }

    /// The basis as it is written.
    pub fn basis(self) -> IndexList<'a> {
        IndexList::new(self.static_basis(), self.dynamic_basis())
    }

    /// The radix of each digit but the first.
    pub fn radices(self) -> Vec<MixedIndex> {
        inner_radices(&self.basis(), self.digits().len())
    }
}

fn verify_basis(op: Op<'_>, basis: &IndexList<'_>, digits: usize) -> Verdict {
    let radices = basis.len();
    ensure!(
        op,
        digits == radices || digits == radices + 1,
        "has {}, so its basis must be as long or one shorter, but has the length {radices}",
        counted(digits, "digit")
    );
    basis.verify_operands(op, "static_basis")
}

fn verify_delinearize(op: DelinearizeIndex<'_>) -> Verdict {
    for radix in op.basis().extents().flatten() {
        ensure!(op, radix > 0, "has the radix {radix}, which is not positive");
    }
    verify_basis(*op, &op.basis(), op.digits().len())
}
