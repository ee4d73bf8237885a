//! Computing the constant that ops put together.
//!
//! MLIR has no constant expressions. It spells `getelementptr (i8, ptr @table, i64 8)` as an op on constant ops, and an
//! aggregate as a chain of `llvm.insertvalue`. The [`Evaluator`] goes the other way, from a value to one attribute.
//!
//! It visits the definitions of a value in post-order with a stack of its own, and remembers each constant. An op is
//! folded if it can be, and otherwise becomes an [`Expression`] if LLVM has one for it. A chain of insertions is applied
//! to one mutable tree, so that it takes linear time.

use isogloss_ir::attributes::{Array, DenseArray, DenseElements};
use isogloss_ir::types::TensorType;
use isogloss_ir::{Attribute, Identifier, Op, Type, Value, ValueId, with_stack};
use isogloss_passes::rewrite::{FoldResult, Known, fold};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::attributes::{CONSTANT_EXPRESSION, Expression, IN_RANGE, Poison, TypedValue, Undef, Zero};
use crate::ops::{self, Index, constant_of, integer_bits};
use crate::spelling::{form_of, visit_flags};
use crate::types::{lanes, member_at, member_count, shaped_like};

/// The most members and operands that one constant may spell. Ops can share values, but its text repeats them.
const SIZE_LIMIT: u64 = 1 << 24;

/// The instructions that LLVM 22 also has as constant expressions, besides `getelementptr`.
#[rustfmt::skip]
const EXPRESSIONS: [&str; 12] = [
    "add", "sub", "xor", "trunc", "ptrtoint", "ptrtoaddr", "inttoptr", "bitcast", "addrspacecast", "extractelement",
    "insertelement", "shufflevector",
];

/// Why a value is no constant, in words that can follow the name of an op.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Failure {
    NotConstant,
    TooLarge,
}

impl Failure {
    pub(crate) fn message(self) -> &'static str {
        match self {
            Self::NotConstant => "needs a constant, but has a value that neither folds nor is an expression of LLVM",
            Self::TooLarge => "computes a constant that is past the limit of 16 million parts, or nests too deep",
        }
    }
}

/// A constant that has been computed.
#[derive(Clone)]
struct Computed {
    value: Attribute,
    /// How many members and operands it spells.
    size: u64,
}

/// An aggregate while members are inserted into it. A part is split into its members only once one of them changes.
enum Tree {
    Whole(Attribute),
    Members(Vec<Tree>),
}

/// One `llvm.insertvalue`, or one `llvm.insertelement` at a known lane.
struct Insertion<'a> {
    container: Value<'a>,
    member: Value<'a>,
    position: Vec<u64>,
}

impl<'a> Insertion<'a> {
    fn of(op: Op<'a>) -> Option<Self> {
        if let Some(insert) = op.cast::<ops::InsertValue>() {
            let position = insert.position().integers().map(|index| index as u64).collect();
            return Some(Self { container: insert.container(), member: insert.value(), position });
        }
        let insert = op.cast::<ops::InsertElement>()?;
        let lane = constant_of(insert.position())?.as_i64()?.try_into().ok()?;
        member_at(insert.vector().ty(), lane)?;
        Some(Self { container: insert.vector(), member: insert.value(), position: vec![lane] })
    }

    /// The chain of insertions that ends with `op`, last first. It stops at a container that anything else uses.
    fn chain(op: Op<'a>) -> Vec<Self> {
        let earlier = |later: &Self| later.container.single_use().and(later.container.defining_op()).and_then(Self::of);
        std::iter::successors(Self::of(op), earlier).collect()
    }
}

/// Computes the constants that the values of one region are.
#[derive(Default)]
pub(crate) struct Evaluator {
    computed: FxHashMap<ValueId, Computed>,
    /// How many members it has made by splitting aggregates.
    split_members: u64,
}

impl Evaluator {
    pub(crate) fn evaluate(&mut self, wanted: Value<'_>) -> Result<Attribute, Failure> {
        // Each value stands here twice: to visit its inputs, and then to be computed from them.
        let mut stack = vec![(wanted, false)];
        let mut in_progress = FxHashSet::default();
        while let Some((value, has_inputs)) = stack.pop() {
            if self.computed.contains_key(&value.id()) {
                continue;
            }
            if let Some(constant) = constant_of(value) {
                self.computed.insert(value.id(), Computed { value: constant, size: 1 });
                continue;
            }
            let op = value.defining_op().filter(|op| op.results().len() == 1).ok_or(Failure::NotConstant)?;
            let chain = Insertion::chain(op);
            if has_inputs {
                let computed = if chain.is_empty() { self.operation(op)? } else { self.insertions(&chain)? };
                if computed.size > SIZE_LIMIT {
                    return Err(Failure::TooLarge);
                }
                self.computed.insert(value.id(), computed);
                continue;
            }
            // In an unreachable block an op may use its own result.
            if !in_progress.insert(value.id()) {
                return Err(Failure::NotConstant);
            }
            stack.push((value, true));
            match chain.last() {
                Some(first) => {
                    stack.extend(chain.iter().map(|it| it.member).chain([first.container]).map(|it| (it, false)))
                }
                None => stack.extend(op.operands().map(|operand| (operand, false))),
            }
        }
        Ok(self.computed[&wanted.id()].value.clone())
    }

    /// Computes an op whose operands have been computed.
    fn operation(&mut self, op: Op<'_>) -> Result<Computed, Failure> {
        let size = op.operands().map(|operand| self.computed[&operand.id()].size).fold(1, u64::saturating_add);
        // What was an expression in LLVM IR is written as that again, whether or not today's LLVM has it.
        let was_expression = op.attribute(CONSTANT_EXPRESSION).is_some();
        if !was_expression && let Some(value) = self.folded(op) {
            return Ok(Computed { value, size });
        }
        if let Some(extract) = op.cast::<ops::ExtractValue>() {
            let mut tree = Tree::Whole(self.computed[&extract.container().id()].value.clone());
            let position: Vec<u64> = extract.position().integers().map(|index| index as u64).collect();
            let member = self.member(&mut tree, extract.container().ty(), &position)?;
            return Ok(Computed { value: join(std::mem::replace(member, Tree::Members(Vec::new())), 0)?, size });
        }
        let expression = self.expression(op, was_expression).ok_or(Failure::NotConstant)?;
        Ok(Computed { value: Attribute::try_new(expression).map_err(|_| Failure::TooLarge)?, size })
    }

    fn folded(&self, op: Op<'_>) -> Option<Attribute> {
        let known = |value: Value<'_>| Some(self.computed.get(&value.id())?.value.clone());
        match fold(op, Known::assuming(&known))?.iter().next()? {
            FoldResult::Constant(constant) => Some(constant.clone()),
            FoldResult::Value(value) => Some(self.computed.get(value)?.value.clone()),
            _ => None,
        }
    }

    fn expression(&self, op: Op<'_>, was_expression: bool) -> Option<Expression> {
        let typed = |value: Value<'_>| TypedValue::new(value.ty(), self.computed[&value.id()].value.clone());
        let opcode = op.name().as_str().strip_prefix("llvm.")?;
        let mut flags = Vec::new();
        visit_flags(op, |keyword| flags.push(Identifier::new(keyword)));
        if let Some(address) = op.cast::<ops::GetElementPtr>() {
            let indices = address.indices().map(|index| match index {
                Index::Constant(number) => TypedValue::new(Type::i32(), number.into()),
                Index::Dynamic(value) => typed(value),
            });
            let operands = std::iter::once(typed(address.base())).chain(indices).collect();
            let range = op.attribute(IN_RANGE).and_then(Attribute::get).into_iter().flat_map(DenseArray::integers);
            return Some(Expression::new(opcode.into(), flags, range.collect(), Some(address.elem_type()), operands));
        }
        let is_expression = EXPRESSIONS.contains(&opcode) || was_expression && form_of(opcode).is_some();
        if !is_expression {
            return None;
        }
        let mut operands: Vec<TypedValue> = op.operands().map(typed).collect();
        if let Some(shuffle) = op.cast::<ops::ShuffleVector>() {
            operands.push(shuffle_mask(shuffle)?);
        }
        // As an expression, a `trunc` takes no flags. They only add poison, so it is right to leave them out.
        if op.is::<ops::Trunc>() {
            flags.clear();
        }
        let is_identity = op.is::<ops::AddrSpaceCast>() && op.operand(0).ty() == op.result(0).ty();
        Some(Expression::new(if is_identity { "bitcast" } else { opcode }.into(), flags, Vec::new(), None, operands))
    }

    /// Computes a `chain`, whose members and first container have been computed.
    fn insertions(&mut self, chain: &[Insertion<'_>]) -> Result<Computed, Failure> {
        let container = chain[chain.len() - 1].container;
        let Computed { value, mut size } = self.computed[&container.id()].clone();
        let mut tree = Tree::Whole(value);
        let split_before = self.split_members;
        for insertion in chain.iter().rev() {
            let member = self.computed[&insertion.member.id()].clone();
            *self.member(&mut tree, container.ty(), &insertion.position)? = Tree::Whole(member.value);
            // The place of the member is counted with the split.
            size = size.saturating_add(member.size - 1);
        }
        Ok(Computed { value: join(tree, 0)?, size: size.saturating_add(self.split_members - split_before) })
    }

    /// The part of `tree`, which is a `ty`, at `position`. All that encloses it is split.
    fn member<'t>(&mut self, mut tree: &'t mut Tree, mut ty: Type, position: &[u64]) -> Result<&'t mut Tree, Failure> {
        for &index in position {
            if let Tree::Whole(whole) = tree {
                let count = member_count(ty).ok_or(Failure::NotConstant)?;
                self.split_members = self.split_members.saturating_add(count);
                if self.split_members > SIZE_LIMIT {
                    return Err(Failure::TooLarge);
                }
                let members = split(whole, ty, count as usize).ok_or(Failure::NotConstant)?;
                *tree = Tree::Members(members.into_iter().map(Tree::Whole).collect());
            }
            let Tree::Members(members) = tree else { unreachable!("it has just been split") };
            tree = members.get_mut(index as usize).ok_or(Failure::NotConstant)?;
            ty = member_at(ty, index).ok_or(Failure::NotConstant)?;
        }
        Ok(tree)
    }
}

/// The `count` members of the constant `whole`, which is a `ty`.
fn split(whole: &Attribute, ty: Type, count: usize) -> Option<Vec<Attribute>> {
    let members: Vec<Attribute> = if whole.is::<Zero>() || whole.is::<Undef>() || whole.is::<Poison>() {
        vec![whole.clone(); count]
    } else if let Some(members) = whole.get::<Array>() {
        members.iter().cloned().collect()
    } else if let Some(text) = whole.as_text() {
        text.as_bytes().iter().map(|&byte| Attribute::integer(Type::i8(), byte.into())).collect()
    } else if let Some(splat) = whole.get::<Expression>().filter(|expression| expression.opcode().as_str() == "splat") {
        vec![splat.operands().next()?.value().clone(); count]
    } else {
        split_dense(whole.get()?, member_at(ty, 0)?, count)?
    };
    (members.len() == count).then_some(members)
}

/// The `count` members of `dense`, each of which is a `member`: a number, or a row of them.
fn split_dense(dense: &DenseElements, member: Type, count: usize) -> Option<Vec<Attribute>> {
    if member_count(member).is_none() {
        let number = |scalar: Attribute| match member.integer_width() {
            Some(width) => integer_bits(&scalar, width).map(|bits| Attribute::from_bits(member, bits)),
            None => Some(scalar),
        };
        return dense.scalars().take(count + 1).map(number).collect();
    }
    let row_length = dense.len().checked_div(count as u64)?;
    let row_type = TensorType::ranked([row_length], dense.ty().element_or_self());
    let row_type = Type::try_new(row_type).ok()?;
    let row = |scalars: Vec<Attribute>| DenseElements::new(row_type, scalars).and_then(Attribute::try_new).ok();
    if let Some(each) = dense.splat_value() {
        return Some(vec![row(vec![each])?; count]);
    }
    let mut scalars = dense.scalars();
    (0..count).map(|_| row(scalars.by_ref().take(row_length as usize).collect())).collect()
}

fn join(tree: Tree, depth: usize) -> Result<Attribute, Failure> {
    match tree {
        Tree::Whole(whole) => Ok(whole),
        Tree::Members(members) => with_stack(depth, || {
            let members: Array = members.into_iter().map(|member| join(member, depth + 1)).collect::<Result<_, _>>()?;
            Attribute::try_new(members).map_err(|_| Failure::TooLarge)
        }),
    }
}

fn shuffle_mask(shuffle: ops::ShuffleVector<'_>) -> Option<TypedValue> {
    let ty =
        shaped_like(shuffle.result().ty(), Type::i32()).filter(|&ty| lanes(ty).is_some() && shuffle.fits_syntax())?;
    if shuffle.mask().integers().all(|lane| lane == 0) {
        return Some(TypedValue::new(ty, Attribute::new(Zero)));
    }
    let lane = |lane: i64| if lane < 0 { Attribute::new(Poison) } else { (lane as i32).into() };
    Some(TypedValue::new(ty, Attribute::new(shuffle.mask().integers().map(lane).collect::<Array>())))
}
