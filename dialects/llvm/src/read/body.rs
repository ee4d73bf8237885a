//! The body of a function: its blocks, and the names of its values.
//!
//! A body is read in one pass, although it may use a name before it defines it:
//!
//! - The first use of an undefined *value* creates a placeholder, an `llvm.mlir.poison` of the type that the use states.
//!   At the end of the body, each placeholder is replaced by the real value.
//! - The first use of an undefined *block* creates the block. Its label later moves it to its place.
//!
//! A constant operand becomes [ops](super::materialize) at the start of the entry block, where it dominates all uses, and equal constants
//! share them. Two more steps wait until the whole CFG is known: turning the entries of [phis](super::phi) into the
//! operands of branches, and dealing with [metadata that breaks dominance](super::debug_values).

use std::collections::hash_map::Entry;
use std::ops::Range;

use isogloss_ir::traits::Terminator;
use isogloss_ir::{
    Attribute, BlockId, BlockPoint, InsertPoint, Ir, Location, Op, OpDef, OpId, OpState, Parsed, RegionId, Scanner,
    Text, Type, Value, ValueId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::lexer::{Kind, Name, Token};
use super::materialize::Materializer;
use super::phi::Phi;
use super::prescan::AddressedBlock;
use super::{Reader, check_rule};
use crate::attributes::BlockTag;
use crate::ops;
use crate::rules;
use crate::types::{FunctionType, address_space};

/// A function whose header has been read, and whose body was skipped.
pub(super) struct PendingBody<'s> {
    pub(super) function: OpId,
    pub(super) name: Token<'s>,
    pub(super) parameters: Vec<Parameter<'s>>,
    /// The text from after the `{` up to the next definition.
    pub(super) text: Range<usize>,
}

pub(super) struct Parameter<'s> {
    pub(super) ty: Type,
    /// The offset of its text.
    pub(super) start: usize,
    pub(super) name: Option<Token<'s>>,
}

/// An intrinsic that is called without a declaration. A body cannot declare it itself, since it may be read apart from
/// its module.
pub(super) struct UndeclaredIntrinsic {
    pub(super) name: Text,
    /// The type of the call.
    pub(super) signature: FunctionType,
    pub(super) location: Location,
}

/// The value or block that a local name stands for.
struct Binding<Id> {
    id: Id,
    /// The offset of the name's first use, for as long as it has only been used and not defined.
    forward_use: Option<usize>,
}

/// The state of reading one body.
pub(super) struct BodyReader<'b, 's> {
    pub(super) reader: Reader<'s>,
    pub(super) ir: &'b mut Ir,
    pub(super) region: RegionId,
    pub(super) entry: BlockId,
    /// The block that is being read.
    pub(super) block: BlockId,
    /// The offset of the instruction that is being read.
    pub(super) start: usize,
    values: FxHashMap<Name<'s>, Binding<ValueId>>,
    blocks: FxHashMap<Name<'s>, Binding<BlockId>>,
    /// The number of the next value or block without a name. The two share one sequence.
    next_number: u32,
    constants: Materializer,
    /// The op of the latest constant. The next one goes after it, so that they stand in the order of their first uses.
    last_constant: Option<OpId>,
    /// Maps each placeholder to the value that was later defined under its name.
    pub(super) resolved_placeholders: FxHashMap<ValueId, ValueId>,
    pub(super) phis: Vec<Phi>,
    /// Constants and metadata that were read as operands, but have become properties. Their ops go if nothing uses them.
    pub(super) maybe_unused: Vec<ValueId>,
    /// The ops whose metadata names local values.
    pub(super) metadata_users: Vec<OpId>,
    pub(super) undeclared_intrinsics: Vec<UndeclaredIntrinsic>,
}

/// Reads `pending` into the region of `function`, which is its op in `ir`.
pub(super) fn read_body<'s>(
    file: &Reader<'s>,
    pending: &PendingBody<'s>,
    ir: &mut Ir,
    function: OpId,
) -> Parsed<Vec<UndeclaredIntrinsic>> {
    let region = ir.op(function).region(0).id();
    let entry = ir.create_block(BlockPoint::End(region), []);
    let mut body = BodyReader {
        reader: file.fork(pending.text.start),
        ir,
        region,
        entry,
        block: entry,
        start: pending.text.start,
        values: FxHashMap::default(),
        blocks: FxHashMap::default(),
        next_number: 0,
        constants: Materializer::new(true),
        last_constant: None,
        resolved_placeholders: FxHashMap::default(),
        phis: Vec::new(),
        maybe_unused: Vec::new(),
        metadata_users: Vec::new(),
        undeclared_intrinsics: Vec::new(),
    };
    for parameter in &pending.parameters {
        let argument = body.ir.add_argument(entry, parameter.ty, body.reader.location_at(parameter.start));
        body.define_value(parameter.name, argument)?;
    }
    loop {
        body.basic_block()?;
        body.use_list_orders()?;
        if body.reader.eat(b'}') {
            break;
        }
    }
    body.finish(pending.name)?;
    Ok(body.undeclared_intrinsics)
}

impl<'s> BodyReader<'_, 's> {
    /// Reads a block, up to and including its terminator.
    fn basic_block(&mut self) -> Parsed<()> {
        self.block_label()?;
        loop {
            self.start = self.reader.token.start;
            if self.reader.token.kind == Kind::Hash {
                self.debug_record()?;
                continue;
            }
            let name = self.reader.eat_token(Kind::Local);
            if name.is_some() {
                self.reader.expect(b'=')?;
            }
            if self.reader.eat_word("phi") {
                let argument = self.phi()?;
                self.define_value(name, argument)?;
                continue;
            }

            let mut state = self.instruction()?;
            self.reader.attachments(&mut state)?;
            let is_terminator = state.name().has_trait::<Terminator>();
            let op = self.ir.create_op(InsertPoint::End(self.block), state);
            check_rule(self.ir.op(op), rules::check_instruction)?;
            if let Some(result) = self.ir.op(op).results().next().map(Value::id) {
                self.define_value(name, result)?;
            } else if name.is_some() {
                return Err(self.reader.error_at(self.start, "this instruction has no result to name"));
            }
            if is_terminator {
                return Ok(());
            }
        }
    }

    /// Reads the label of a block if it has one, and makes that block the current one.
    fn block_label(&mut self) -> Parsed<()> {
        let start = self.reader.token.start;
        let label = self.reader.eat_token(Kind::Label);
        let name = self.name_of_definition(label)?;
        let end = BlockPoint::End(self.region);
        self.block = match self.blocks.get(&name) {
            None if self.blocks.is_empty() => self.entry,
            None => self.ir.create_block(end, []),
            Some(Binding { forward_use: None, .. }) => {
                return Err(self.reader.error_at(start, format_args!("the block `%{name}` is defined twice")));
            }
            Some(&Binding { id, .. }) => {
                // An earlier use created it. Blocks must keep the order of the text.
                self.ir.move_block(id, end).expect("a block moves within its region");
                id
            }
        };
        self.blocks.insert(name, Binding { id: self.block, forward_use: None });
        Ok(())
    }

    /// The name of a value or block that is being defined. Without a `token`, it is the next number.
    fn name_of_definition(&mut self, token: Option<Token<'s>>) -> Parsed<Name<'s>> {
        let name = token.map_or(Name::Number(self.next_number), Token::name);
        if let Name::Number(number) = name {
            // LLVM allows gaps in the numbers, but no step back.
            if let Some(token) = token
                && number < self.next_number
            {
                let message = format_args!("numbers must rise, so this must be {} or more", self.next_number);
                return Err(self.reader.error_at(token.start, message));
            }
            self.next_number = number.saturating_add(1);
        }
        Ok(name)
    }

    /// Binds the name in `token`, or else the next number, to `value`.
    fn define_value(&mut self, token: Option<Token<'s>>, value: ValueId) -> Parsed<()> {
        let name = self.name_of_definition(token)?;
        let ty = self.ir.value(value).ty();
        if address_space(ty).is_some_and(|space| space != 0) {
            self.put_name_in_location(&name, value);
        }
        let binding = Binding { id: value, forward_use: None };
        let mut entry = match self.values.entry(name) {
            Entry::Occupied(entry) => entry,
            Entry::Vacant(entry) => {
                entry.insert(binding);
                return Ok(());
            }
        };

        let earlier = entry.insert(binding);
        let name = entry.key();
        let Some(first_use) = earlier.forward_use else {
            let start = token.map_or(self.start, |token| token.start);
            return Err(self.reader.error_at(start, format_args!("`%{name}` is defined twice")));
        };
        let used_as = self.ir.value(earlier.id).ty();
        if used_as != ty {
            return Err(self.reader.error_at(first_use, format_args!("`%{name}` is a '{ty}', not a '{used_as}'")));
        }
        self.resolved_placeholders.insert(earlier.id, value);
        Ok(())
    }

    /// Lets diagnostics call `value` by its name. That costs time, so it is only done for pointers outside of address
    /// space 0, which the checks of a garbage collector's rules report.
    fn put_name_in_location(&mut self, name: &Name<'_>, value: ValueId) {
        let view = self.ir.value(value);
        let location = Location::named(format!("%{name}"), view.location().clone()).expect("a position is not nested");
        match view.defining_op().map(Op::id) {
            Some(op) => self.ir.set_location(op, location),
            None => self.ir.set_argument_location(value, location),
        }
    }

    /// The value that `name` stands for, which must have the type `ty`. It is a placeholder if it is not yet defined.
    pub(super) fn use_local(&mut self, name: Token<'s>, ty: Type) -> Parsed<ValueId> {
        let binding = self.values.entry(name.name()).or_insert_with(|| {
            let placeholder = ops::Poison::build(&mut self.ir.builder(InsertPoint::Start(self.entry)), ty);
            Binding { id: placeholder, forward_use: Some(name.start) }
        });
        let found = self.ir.value(binding.id).ty();
        if found != ty {
            let message = format_args!("`%{}` is a '{found}', not a '{ty}'", name.name());
            return Err(self.reader.error_at(name.start, message));
        }
        Ok(binding.id)
    }

    /// The result of the op for the constant `value`, which is made on its first use.
    pub(super) fn use_constant(&mut self, ty: Type, value: Attribute) -> ValueId {
        if let Some(known) = self.constants.get(ty, &value) {
            return known;
        }
        let point = self.last_constant.map_or(InsertPoint::Start(self.entry), InsertPoint::After);
        let result =
            self.constants.constant(self.ir.builder(point).at(self.reader.location_at(self.start)), ty, &value);
        self.last_constant = self.ir.value(result).defining_op().map(Op::id);
        result
    }

    /// Reads a local name or a constant, which must have the type `ty`.
    pub(super) fn value(&mut self, ty: Type) -> Parsed<ValueId> {
        if let Some(name) = self.reader.eat_token(Kind::Local) {
            return self.use_local(name, ty);
        }
        let constant = self.reader.constant(ty)?;
        Ok(self.use_constant(ty, constant))
    }

    /// Reads a type and a value, as in `i32 %x`.
    pub(super) fn typed_value(&mut self) -> Parsed<(Type, ValueId)> {
        let ty = self.reader.ty()?;
        Ok((ty, self.value(ty)?))
    }

    /// Reads `%name`, where that is a block.
    pub(super) fn block_name(&mut self) -> Parsed<BlockId> {
        let name = self.reader.expect_token(Kind::Local, "the name of a block")?;
        let binding = self.blocks.entry(name.name()).or_insert_with(|| {
            let block = self.ir.create_block(BlockPoint::End(self.region), []);
            Binding { id: block, forward_use: Some(name.start) }
        });
        Ok(binding.id)
    }

    /// Reads `label %name`.
    pub(super) fn label(&mut self) -> Parsed<BlockId> {
        self.reader.expect_word("label")?;
        self.block_name()
    }

    /// Starts an op that is located at the instruction which is being read.
    pub(super) fn state<O: OpDef<'static>>(&self) -> OpState {
        self.reader.state_at(O::op_name(), self.start)
    }

    /// Does all that needs the whole body of `function`.
    fn finish(&mut self, function: Token<'s>) -> Parsed<()> {
        let none = FxHashMap::default();
        let addressed_blocks = self.reader.definitions.addressed_blocks.get(&function.name()).unwrap_or(&none);
        self.check_all_defined(addressed_blocks)?;
        self.pass_phi_operands()?;
        for (name, addressed) in addressed_blocks {
            let mut builder = self.ir.builder(InsertPoint::Start(self.blocks[name].id));
            builder.at(self.reader.location_at(addressed.first_use));
            ops::BlockTag::build(&mut builder, BlockTag::new(addressed.tag));
        }
        // The entries of phis may be placeholders too, so those are replaced only now that the entries are operands.
        self.replace_placeholders();
        self.tag_undominated_uses();
        self.erase_unused_operands();
        Ok(())
    }

    fn erase_unused_operands(&mut self) {
        let mut seen = FxHashSet::default();
        let candidates = self.maybe_unused.iter().filter(|&&value| seen.insert(value));
        let ops = candidates.filter_map(|&value| self.ir.value(value).defining_op());
        let unused: Vec<OpId> = ops.filter(|op| !op.is_used()).map(Op::id).collect();
        self.ir.erase_ops(&unused).expect("nothing uses them");
    }

    /// Reports the first use in the text of a name that the body does not define.
    fn check_all_defined(&self, addressed_blocks: &FxHashMap<Name<'s>, AddressedBlock>) -> Parsed<()> {
        let mut undefined = Vec::new();
        for (name, value) in &self.values {
            undefined.extend(value.forward_use.map(|offset| (offset, name)));
        }
        for (name, block) in &self.blocks {
            undefined.extend(block.forward_use.map(|offset| (offset, name)));
        }
        for (name, addressed) in addressed_blocks {
            if !self.blocks.contains_key(name) {
                undefined.push((addressed.first_use, name));
            }
        }
        match undefined.into_iter().min_by_key(|&(offset, _)| offset) {
            Some((offset, name)) => Err(self.reader.error_at(offset, format_args!("`%{name}` is not defined"))),
            None => Ok(()),
        }
    }

    fn replace_placeholders(&mut self) {
        // They are taken in the order of the block, since that of the hash table would make use lists differ among runs.
        let mut replacements = Vec::new();
        for op in self.ir.block(self.entry).ops() {
            if op.is::<ops::Poison>()
                && let Some(&value) = self.resolved_placeholders.get(&op.result(0).id())
            {
                replacements.push((op.id(), value));
            }
        }
        for (placeholder, value) in replacements {
            self.ir.replace_op(placeholder, &[value]).expect("a placeholder has one result");
        }
    }
}
