//! Metadata that names local values: debug records such as `#dbg_value(i32 %x, ...)`, and `metadata` arguments of calls.
//!
//! An attribute cannot hold a value. So the values become operands of the op that has the metadata, and the metadata
//! refers to them by position, as [`Metadata::Operand`].
//!
//! LLVM lets such metadata name a value whose definition does not dominate it, which no operand may do. In that case
//! an `llvm.dbg_tag` just after the definition gives the value a number, and the metadata refers to that number instead,
//! as [`Metadata::Tagged`].

use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{
    Attribute, Block, BlockId, Dominance, Identifier, InsertPoint, OpId, OpState, Parsed, Scanner, Type, ValueId,
};

use super::Reader;
use super::body::BodyReader;
use super::lexer::Token;
use crate::attributes::{Field, Metadata, Node};
use crate::ops;

/// A local value in metadata, such as `i32 %x`.
pub(super) struct LocalUse<'s> {
    pub(super) ty: Type,
    pub(super) name: Token<'s>,
}

impl<'s> BodyReader<'_, 's> {
    /// Reads `#dbg_value(...)` or another debug record.
    pub(super) fn debug_record(&mut self) -> Parsed<()> {
        let kind = Identifier::new(self.reader.bump().as_str());
        self.op_with_metadata(self.state::<ops::DebugRecord>(), Some(kind), |r| {
            r.expect(b'(')?;
            r.list(b')', Reader::field)
        })?;
        Ok(())
    }

    /// Reads an argument of the type `metadata`, which is `ty`, and returns the result of an op that holds it.
    pub(super) fn metadata_argument(&mut self, ty: Type) -> Parsed<ValueId> {
        let mut state = self.state::<ops::MetadataValue>();
        state.add_result(ty);
        let op = self.op_with_metadata(state, None, |r| Ok(vec![Field::new(None, r.metadata()?)]))?;
        Ok(self.ir.op(op).result(0).id())
    }

    /// Makes an op of `state`. Its first property is a node of `kind` with the fields that `read_fields` reads, and its
    /// operands are the local values that those name.
    fn op_with_metadata(
        &mut self,
        mut state: OpState,
        kind: Option<Identifier>,
        read_fields: impl FnOnce(&mut Reader<'s>) -> Parsed<Vec<Field>>,
    ) -> Parsed<OpId> {
        self.reader.metadata_locals = Some(Vec::new());
        let node = Node::new(false, kind, read_fields(&mut self.reader)?);
        state.set_property_at(0, Some(self.reader.made(self.start, Attribute::try_new(node))?));
        for local in self.reader.metadata_locals.take().unwrap_or_default() {
            state.add_operand(self.use_local(local.name, local.ty)?);
        }
        let names_values = state.operand_count() > 0;
        let op = self.ir.create_op(InsertPoint::End(self.block), state);
        if names_values {
            self.metadata_users.push(op);
        }
        Ok(op)
    }

    /// Replaces operands by tags in each op whose metadata names a value that does not dominate it.
    pub(super) fn tag_undominated_uses(&mut self) {
        // All such ops are found first, because tagging may split an edge and so invalidate the dominator tree.
        let dominance = Dominance::new();
        let mut undominated = Vec::new();
        for &id in &self.metadata_users {
            let op = self.ir.op(id);
            if op.operands().any(|value| !dominance.is_available(value, op)) {
                undominated.push(id);
            }
        }

        let mut next_tag = 0;
        for op in undominated {
            let node = self.ir.op(op).property_at(0).and_then(Attribute::get::<Node>);
            let tagged_node = node.map(|node| operands_to_tags(node, next_tag));
            let location = self.ir.op(op).location().clone();
            for value in self.ir.op(op).operands().ids() {
                let point = self.point_after_definition(value);
                ops::DebugTag::build(self.ir.builder(point).at(location.clone()), next_tag, value);
                next_tag += 1;
            }
            self.ir.set_property_at(op, 0, tagged_node);
            self.ir.set_operands(op, &[]);
        }
    }

    /// The first place where `value` can be used.
    fn point_after_definition(&mut self, value: ValueId) -> InsertPoint {
        let value = self.ir.value(value);
        match value.defining_op() {
            Some(op) if op.successors().len() > 0 => InsertPoint::Start(self.block_after_terminator(op.id())),
            Some(op) => InsertPoint::After(op.id()),
            None => InsertPoint::Start(value.block().map_or(self.entry, Block::id)),
        }
    }

    /// A block in which the result of `terminator` is available. That is its first successor, but if other edges lead
    /// there too, it is a new block on the edge.
    fn block_after_terminator(&mut self, terminator: OpId) -> BlockId {
        let op = self.ir.op(terminator);
        let target = op.successor(0);
        let has_one_predecessor = target.incoming().nth(1).is_none();
        // The only other terminator with a result is `catchswitch`, and metadata has no reason to name its token.
        if has_one_predecessor || !op.is::<ops::CallSiteOp>() {
            return target.id();
        }
        let source = op.block().expect("the terminator is in a block").id();
        let passed = op.cast::<BranchOp>().expect("a call with successors is a branch").forwarded(0).ids();
        self.ir.set_forwarded(terminator, 0, &[]);
        self.split_edge(terminator, 0, source, &passed)
    }
}

/// A copy of `node` in which operand `n` is replaced by the tag `first_tag + n`.
fn operands_to_tags(node: &Node, first_tag: u32) -> Attribute {
    let to_tag = |value: &Metadata| match value {
        Metadata::Operand(position) => Metadata::Tagged(first_tag + position),
        other => other.clone(),
    };
    // An operand is a field of `node` or of a `!DIArgList` in it, so there is no need to look deeper.
    map_fields(node, |value| {
        if let Metadata::Node(inner) = value
            && let Some(list) = inner.get::<Node>()
        {
            Metadata::Node(map_fields(list, to_tag))
        } else {
            to_tag(value)
        }
    })
}

fn map_fields(node: &Node, change: impl Fn(&Metadata) -> Metadata) -> Attribute {
    let fields = node.fields().map(|field| Field::new(field.name(), change(field.value())));
    Attribute::new(Node::new(node.is_distinct(), node.kind(), fields.collect()))
}
