//! The blocks of a function, and the names in it.

use std::collections::hash_map::Entry;

use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{
    Attribute, BlockId, BlockPoint, Dominance, InsertPoint, Ir, Location, Op, OpDef, OpId, OpState, Parsed, RegionId,
    Scanner, Text, Type, Value, ValueId,
};
use rustc_hash::FxHashMap;

use super::lexer::{Kind, Name, Token};
use super::phi::Phi;
use super::{Reader, keep_rule};
use crate::attributes::{BlockTag, Field, Metadata, Node};
use crate::ops::{self, build_constant};
use crate::rules;
use crate::types::{FunctionType, address_space};

/// What the reader of a body needs to know from the top level.
pub(super) struct Header<'s> {
    pub(super) name: Token<'s>,
    /// The type, offset and name of each.
    pub(super) parameters: Vec<(Type, usize, Option<Token<'s>>)>,
    /// Where the text after the `{` starts.
    pub(super) offset: usize,
    /// How many bytes the body has.
    pub(super) length: usize,
}

/// A value or block, which may so far only be a stand-in.
struct Named<T> {
    id: T,
    /// Where it is first used, until it is defined.
    awaited: Option<usize>,
}

pub(super) struct Body<'b, 's> {
    pub(super) r: Reader<'s>,
    pub(super) ir: &'b mut Ir,
    pub(super) region: RegionId,
    entry: BlockId,
    pub(super) block: BlockId,
    /// Where the instruction that is being read starts.
    pub(super) start: usize,
    values: FxHashMap<Name<'s>, Named<ValueId>>,
    blocks: FxHashMap<Name<'s>, Named<BlockId>>,
    next_number: u32,
    /// Constants stand once, at the start of the function.
    constants: FxHashMap<(Type, Attribute), ValueId>,
    last_constant: Option<OpId>,
    /// For each value that was used before its definition, its stand-in and itself.
    pub(super) stand_ins: FxHashMap<ValueId, ValueId>,
    pub(super) phis: Vec<Phi>,
    /// The ops whose metadata names local values.
    observers: Vec<OpId>,
    pub(super) intrinsics: Vec<Undeclared>,
}

/// An intrinsic that is called without a declaration: its name, the type of the call, and where that is.
pub(super) type Undeclared = (Text, FunctionType, Location);

/// Reads the body of `function`.
pub(super) fn read<'s>(r: Reader<'s>, header: &Header<'s>, ir: &mut Ir, function: OpId) -> Parsed<Vec<Undeclared>> {
    let region = ir.op(function).region(0).id();
    let entry = ir.create_block(BlockPoint::End(region), []);
    let mut body = Body {
        r,
        ir,
        region,
        entry,
        block: entry,
        start: header.offset,
        values: FxHashMap::default(),
        blocks: FxHashMap::default(),
        next_number: 0,
        constants: FxHashMap::default(),
        last_constant: None,
        stand_ins: FxHashMap::default(),
        phis: Vec::new(),
        observers: Vec::new(),
        intrinsics: Vec::new(),
    };
    for &(ty, start, name) in &header.parameters {
        let argument = body.ir.add_argument(entry, ty, body.r.location_at(start));
        body.define(name, argument)?;
    }
    while body.blocks.is_empty() || !body.r.eat(b'}') {
        body.start_block()?;
        while !body.statement()? {}
        body.use_list_orders()?;
    }
    body.finish(header.name)
}

impl<'s> Body<'_, 's> {
    /// The name in `token`, or without one the next number.
    fn new_name(&mut self, token: Option<Token<'s>>) -> Parsed<Name<'s>> {
        let name = token.map_or(Name::Number(self.next_number), Token::name);
        if let Name::Number(number) = name {
            if let Some(token) = token.filter(|_| number < self.next_number) {
                return Err(self.r.error_at(
                    token.start,
                    format_args!("numbers must rise, so this must be {} or more", self.next_number),
                ));
            }
            self.next_number = number.saturating_add(1);
        }
        Ok(name)
    }

    fn start_block(&mut self) -> Parsed<()> {
        let (start, label) = (self.r.token.start, (self.r.token.kind == Kind::Label).then(|| self.r.bump()));
        let (name, end) = (self.new_name(label)?, BlockPoint::End(self.region));
        self.block = match self.blocks.get(&name) {
            None if self.blocks.is_empty() => self.entry,
            None => self.ir.create_block(end, []),
            Some(Named { awaited: None, .. }) => {
                return Err(self.r.error_at(start, format_args!("the block `%{name}` is defined twice")));
            }
            Some(&Named { id, .. }) => {
                self.ir.move_block(id, end).expect("a block moves within its region");
                id
            }
        };
        self.blocks.insert(name, Named { id: self.block, awaited: None });
        Ok(())
    }

    /// Reads an instruction or a debug record, and says whether it ends the block.
    fn statement(&mut self) -> Parsed<bool> {
        self.start = self.r.token.start;
        if self.r.token.kind == Kind::Hash {
            let kind = self.r.bump().as_str().into();
            let fields = |r: &mut Reader<'s>| r.expect(b'(').and_then(|()| r.list(b')', Reader::field));
            return self.observer(self.state::<ops::DebugRecord>(), Some(kind), fields).map(|_| false);
        }
        let name = (self.r.token.kind == Kind::Local).then(|| self.r.bump());
        name.map(|_| self.r.expect(b'=')).transpose()?;
        if self.r.eat_word("phi") {
            return self.phi().and_then(|argument| self.define(name, argument)).map(|()| false);
        }
        let mut state = self.instruction()?;
        self.r.attachments(&mut state, true)?;
        let is_last = state.name().has_trait::<isogloss_ir::traits::Terminator>();
        let op = self.ir.create_op(InsertPoint::End(self.block), state);
        keep_rule(self.ir.op(op), rules::instruction)?;
        match self.ir.op(op).results().next().map(Value::id) {
            Some(result) => self.define(name, result)?,
            None if name.is_some() => {
                return Err(self.r.error_at(self.start, "this instruction has no result to name"));
            }
            None => {}
        }
        Ok(is_last)
    }

    /// An op at the instruction that is being read.
    pub(super) fn state<O: OpDef<'static>>(&self) -> OpState {
        self.r.state_at(O::op_name(), self.start)
    }

    /// Makes an op whose first property is a node with the metadata that `fields` reads, which may name local values.
    pub(super) fn observer(
        &mut self,
        mut state: OpState,
        kind: Option<isogloss_ir::Identifier>,
        fields: impl FnOnce(&mut Reader<'s>) -> Parsed<Vec<Field>>,
    ) -> Parsed<OpId> {
        self.r.locals = Some(Vec::new());
        let node = Attribute::try_new(Node::new(false, kind, fields(&mut self.r)?));
        state.set_property_at(0, Some(self.r.made(self.start, node)?));
        for (ty, name) in self.r.locals.take().unwrap_or_default() {
            state.add_operand(self.local(name, ty)?);
        }
        let names_values = state.operand_count() > 0;
        let op = self.ir.create_op(InsertPoint::End(self.block), state);
        self.observers.extend(names_values.then_some(op));
        Ok(op)
    }

    fn define(&mut self, token: Option<Token<'s>>, id: ValueId) -> Parsed<()> {
        let (name, start) = (self.new_name(token)?, token.map_or(self.start, |token| token.start));
        if address_space(self.ir.value(id).ty()).is_some_and(|space| space != 0) {
            self.keep_name(&name, id);
        }
        let mut known = match self.values.entry(name) {
            Entry::Occupied(known) => known,
            Entry::Vacant(free) => {
                free.insert(Named { id, awaited: None });
                return Ok(());
            }
        };
        let (old, name) = (known.insert(Named { id, awaited: None }), known.key());
        let (used, defined) = (self.ir.value(old.id).ty(), self.ir.value(id).ty());
        match old.awaited {
            None => Err(self.r.error_at(start, format_args!("`%{name}` is defined twice"))),
            Some(offset) if used != defined => {
                Err(self.r.error_at(offset, format_args!("`%{name}` is a '{defined}', not a '{used}'")))
            }
            Some(_) => {
                self.stand_ins.insert(old.id, id);
                Ok(())
            }
        }
    }

    /// Puts the name of a value into its location. It costs time, so it is only done for the pointers that checks of
    /// address spaces have to name.
    fn keep_name(&mut self, name: &Name<'_>, id: ValueId) {
        let value = self.ir.value(id);
        let location = Location::named(format!("%{name}"), value.location().clone()).expect("a position is not nested");
        match value.defining_op().map(Op::id) {
            Some(op) => self.ir.set_location(op, location),
            None => self.ir.set_argument_location(id, location),
        }
    }

    fn local(&mut self, token: Token<'s>, ty: Type) -> Parsed<ValueId> {
        let named = self.values.entry(token.name()).or_insert_with(|| {
            let id = ops::Poison::build(&mut self.ir.builder(InsertPoint::Start(self.entry)), ty);
            Named { id, awaited: Some(token.start) }
        });
        match self.ir.value(named.id).ty() {
            found if found == ty => Ok(named.id),
            found => {
                Err(self.r.error_at(token.start, format_args!("`%{}` is a '{found}', not a '{ty}'", token.name())))
            }
        }
    }

    /// Reads a value that is to have the type `ty`.
    pub(super) fn value(&mut self, ty: Type) -> Parsed<ValueId> {
        if self.r.token.kind == Kind::Local {
            let name = self.r.bump();
            return self.local(name, ty);
        }
        let constant = self.r.constant(ty)?;
        Ok(self.constant(ty, constant))
    }

    pub(super) fn typed_value(&mut self) -> Parsed<(Type, ValueId)> {
        let ty = self.r.ty()?;
        Ok((ty, self.value(ty)?))
    }

    pub(super) fn constant(&mut self, ty: Type, value: Attribute) -> ValueId {
        *self.constants.entry((ty, value)).or_insert_with_key(|(_, value)| {
            let point = self.last_constant.map_or(InsertPoint::Start(self.entry), InsertPoint::After);
            let result = build_constant(self.ir.builder(point).at(self.r.location_at(self.start)), ty, value);
            self.last_constant = self.ir.value(result).defining_op().map(Into::into);
            result
        })
    }

    /// Reads `%name`.
    pub(super) fn block_name(&mut self) -> Parsed<BlockId> {
        let name = self.r.take(Kind::Local, "the name of a block")?;
        let awaited =
            || Named { id: self.ir.create_block(BlockPoint::End(self.region), []), awaited: Some(name.start) };
        Ok(self.blocks.entry(name.name()).or_insert_with(awaited).id)
    }

    /// Reads `label %name`.
    pub(super) fn label(&mut self) -> Parsed<BlockId> {
        self.r.expect_word("label").and_then(|()| self.block_name())
    }

    fn finish(mut self, function: Token<'s>) -> Parsed<Vec<Undeclared>> {
        let tags = self.r.outline.tags.get(&function.name()).into_iter().flatten();
        let values = self.values.iter().map(|(name, value)| (value.awaited, name));
        let blocks = self.blocks.iter().map(|(name, block)| (block.awaited, name));
        let tagged = tags.clone().map(|(name, tag)| ((!self.blocks.contains_key(name)).then_some(tag.1), name));
        let missing = values.chain(blocks).chain(tagged).filter_map(|(offset, name)| Some((offset?, name)));
        if let Some((offset, name)) = missing.min_by_key(|&(offset, _)| offset) {
            return Err(self.r.error_at(offset, format_args!("`%{name}` is not defined")));
        }
        self.pass_phi_operands()?;
        for (name, &(tag, offset)) in tags {
            let mut builder = self.ir.builder(InsertPoint::Start(self.blocks[name].id));
            ops::BlockTag::build(builder.at(self.r.location_at(offset)), BlockTag::new(tag));
        }
        let mut stand_ins: Vec<_> = self
            .ir
            .block(self.entry)
            .ops()
            .filter(|op| op.is::<ops::Poison>())
            .map(|op| (op.id(), op.result(0).id()))
            .collect();
        stand_ins.retain(|(_, value)| self.stand_ins.contains_key(value));
        for (op, stand_in) in stand_ins {
            self.ir.replace_op(op, &[self.stand_ins[&stand_in]]).expect("a stand-in has one result");
        }
        self.tag_early_uses();
        Ok(self.intrinsics)
    }

    /// Lets metadata that names a value outside of its dominance do so by a tag, since an operand cannot.
    fn tag_early_uses(&mut self) {
        let (dominance, mut next_tag) = (Dominance::new(), 0);
        let is_early =
            |&op: &OpId| self.ir.op(op).operands().any(|value| !dominance.is_available(value, self.ir.op(op)));
        for op in self.observers.iter().copied().filter(is_early).collect::<Vec<_>>() {
            let node = self.ir.op(op).property_at(0).and_then(|node| tagged(node, next_tag));
            let location: Location = self.ir.op(op).location().clone();
            for value in self.ir.op(op).operands().ids() {
                let point = match (self.ir.value(value).defining_op(), self.ir.value(value).block()) {
                    (Some(op), _) if op.successors().len() > 0 => InsertPoint::Start(self.block_after(op.id())),
                    (Some(op), _) => InsertPoint::After(op.id()),
                    (None, block) => InsertPoint::Start(block.map_or(self.entry, Into::into)),
                };
                ops::DebugTag::build(self.ir.builder(point).at(location.clone()), next_tag, value);
                next_tag += 1;
            }
            self.ir.set_property_at(op, 0, node);
            self.ir.set_operands(op, &[]);
        }
    }

    /// A block that only the first edge of `branch` leads to.
    fn block_after(&mut self, branch: OpId) -> BlockId {
        let view = self.ir.op(branch);
        let (target, Some(block), Some(edges)) = (view.successor(0), view.block(), view.cast::<BranchOp>()) else {
            unreachable!("each terminator is a branch in a block")
        };
        // The results of pads are tokens, which metadata has no reason to name.
        if target.incoming().nth(1).is_none() || !view.is::<ops::CallSiteOp>() {
            return target.id();
        }
        let (block, values) = (block.id(), edges.forwarded(0).ids());
        self.ir.set_forwarded(branch, 0, &[]);
        self.split_edge(branch, 0, block, &values)
    }
}

/// `node` with a tag, counted from `first`, in the place of each operand. Those are at most two levels deep.
fn tagged(node: &Attribute, first: u32) -> Option<Attribute> {
    fn map(node: &Node, change: impl Fn(&Metadata) -> Metadata) -> Attribute {
        let fields = node.fields().map(|field| Field::new(field.name(), change(field.value())));
        Attribute::new(Node::new(node.is_distinct(), node.kind(), fields.collect()))
    }
    let leaf =
        |value: &Metadata| if let Metadata::Operand(at) = value { Metadata::Tagged(first + at) } else { value.clone() };
    Some(map(node.get()?, |value| match value {
        Metadata::Node(list) => list.get().map_or_else(|| value.clone(), |list| Metadata::Node(map(list, leaf))),
        _ => leaf(value),
    }))
}
