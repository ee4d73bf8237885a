//! Values and unevaluated expressions, which share one representation.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::{Operator, RecordId, Symbol, TypeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ExprId(u32);

impl ExprId {
    pub(crate) const UNSET: ExprId = ExprId(0);

    pub(crate) fn bit(value: bool) -> ExprId {
        ExprId(1 + u32::from(value))
    }
}

pub(crate) type Operands = SmallVec<[ExprId; 8]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Unset,
    Bit(bool),
    Int(i64),
    String {
        text: Symbol,
        is_code: bool,
    },
    Def(RecordId),
    /// The operands are the bits, from the least significant.
    Bits,
    List,
    /// The operands are pairs of a value and its name, which may be unset. The first pair is the operator.
    Dag,
    Variable(Symbol),
    /// One bit of the operand.
    BitOf(u32),
    /// A field of the operand.
    FieldOf(Symbol),
    /// `Class<operands>`.
    Instance(RecordId),
    /// An argument of a class that is given by name, with the index of its parameter.
    NamedArgument(u32),
    /// `!foreach` and `!filter` have the operands `variable, sequence, body`, and `!foldl` has `start, list, accumulator,
    /// variable, body`. The other operators have those that are written.
    Operator(Operator),
    /// `!isa`, `!exists` or `!instances`, with the type that it tests for.
    TypeTest(Operator, TypeId),
}

/// A Bloom filter of variables, with one bit for each. It lets a substitution skip the expressions that it cannot change.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct VariableSet(u64);

impl VariableSet {
    /// Marks an expression that looks up defs by name, which is tried again when its record is finished.
    pub(crate) const LOOKUP: VariableSet = VariableSet(1 << 63);
    pub(crate) const ALL: VariableSet = VariableSet(u64::MAX);

    pub(crate) fn of(variable: Symbol) -> VariableSet {
        VariableSet(1 << (variable.index() % 63))
    }

    pub(crate) fn add(&mut self, other: VariableSet) {
        self.0 |= other.0;
    }

    pub(crate) fn intersects(self, other: VariableSet) -> bool {
        self.0 & other.0 != 0
    }

    pub(crate) fn has_variables(self) -> bool {
        self.0 & !VariableSet::LOOKUP.0 != 0
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub(crate) kind: Kind,
    pub(crate) ty: TypeId,
    first_operand: u32,
    operand_count: u32,
    hash: u32,
    pub(crate) variables: VariableSet,
    /// As [`limits::VALUE_SIZE`](crate::limits::VALUE_SIZE) counts it.
    pub(crate) size: u32,
    pub(crate) depth: u16,
    /// Whether this is a value, with nothing left to evaluate in it.
    pub(crate) is_concrete: bool,
}

#[derive(Clone)]
pub(crate) struct Expressions {
    nodes: Vec<Node>,
    operands: Vec<ExprId>,
    table: HashTable<ExprId>,
}

impl Default for Expressions {
    fn default() -> Expressions {
        let mut expressions = Expressions { nodes: Vec::new(), operands: Vec::new(), table: HashTable::new() };
        // In the order that `ExprId::UNSET` and `ExprId::bit` assume.
        expressions.intern(Kind::Unset, TypeId::UNSET, &[], 1);
        expressions.intern(Kind::Bit(false), TypeId::BIT, &[], 1);
        expressions.intern(Kind::Bit(true), TypeId::BIT, &[], 1);
        expressions
    }
}

/// The table takes its bucket from the low bits of a hash and its tag from the high bits.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Expressions {
    pub(crate) fn len(&self) -> usize {
        self.nodes.len()
    }

    pub(crate) fn node(&self, id: ExprId) -> &Node {
        &self.nodes[id.0 as usize]
    }

    pub(crate) fn kind(&self, id: ExprId) -> Kind {
        self.node(id).kind
    }

    pub(crate) fn operands(&self, id: ExprId) -> &[ExprId] {
        let node = self.node(id);
        &self.operands[node.first_operand as usize..][..node.operand_count as usize]
    }

    /// The id of an expression. `own_size` is its size without that of its operands.
    pub(crate) fn intern(&mut self, kind: Kind, ty: TypeId, operands: &[ExprId], own_size: u32) -> ExprId {
        let hash = FxBuildHasher.hash_one((kind, ty, operands)) as u32;
        let is_same = |&id: &ExprId| {
            let node = self.node(id);
            node.hash == hash && node.kind == kind && node.ty == ty && self.operands(id) == operands
        };
        if let Some(&id) = self.table.find(widen(hash), is_same) {
            return id;
        }
        let variables = match kind {
            Kind::Variable(name) => VariableSet::of(name),
            Kind::Operator(Operator::Cast) | Kind::TypeTest(Operator::Exists | Operator::Instances, _) => {
                VariableSet::LOOKUP
            }
            _ => VariableSet::default(),
        };
        let is_concrete = matches!(
            kind,
            Kind::Unset
                | Kind::Bit(_)
                | Kind::Int(_)
                | Kind::String { .. }
                | Kind::Def(_)
                | Kind::Bits
                | Kind::List
                | Kind::Dag
        );
        let first_operand = self.operands.len() as u32;
        let operand_count = operands.len() as u32;
        let mut node =
            Node { kind, ty, first_operand, operand_count, hash, variables, size: own_size, depth: 0, is_concrete };
        for &operand in operands {
            let operand = self.node(operand);
            node.variables.add(operand.variables);
            node.size = node.size.saturating_add(operand.size);
            node.depth = node.depth.max(operand.depth + 1);
            node.is_concrete &= operand.is_concrete;
        }
        let id = ExprId(self.nodes.len() as u32);
        self.nodes.push(node);
        self.operands.extend_from_slice(operands);
        self.table.insert_unique(widen(hash), id, |id| widen(self.nodes[id.0 as usize].hash));
        id
    }
}
