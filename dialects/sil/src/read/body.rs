//! Reads the body of a function or global: its blocks, with their labels and arguments.
//!
//! A branch may name a block above its label. The block is then made at once, and moved into place at the label. For
//! the names of values, see [`operands`](super::operands).

use isogloss_ir::define::Enumeration;
use isogloss_ir::{BlockId, BlockPoint, Diagnostics, InsertPoint, Ir, Parsed, RegionId, Scanner};
use rustc_hash::FxHashMap;

use super::Reader;
use super::inference::{self, Guesses};
use super::module::store_options;
use super::operands::Binding;
use crate::Typing;
use crate::attributes::Ownership;
use crate::ops::{Argument, Func, Global, InitialValue};
use crate::types::AddressType;

/// What the name of a block stands for.
struct Label {
    block: BlockId,
    /// The offset of its first use, until the label itself is read.
    forward_use: Option<usize>,
}

/// The state of reading one body.
pub(super) struct Body<'b, 's> {
    pub(super) reader: Reader<'s>,
    /// Its root is the function or global.
    pub(super) ir: &'b mut Ir,
    pub(super) typing: &'b Typing,
    /// The block to which instructions are added.
    pub(super) block: BlockId,
    pub(super) warnings: Diagnostics,
    pub(super) guesses: Guesses,
    pub(super) values: FxHashMap<&'s str, Binding>,
    labels: FxHashMap<&'s str, Label>,
    region: RegionId,
}

/// Reads the body of the function or global that is the root of `ir`. Returns the warnings, and the first error if any.
pub(super) fn read(reader: Reader<'_>, typing: &Typing, ir: &mut Ir) -> Diagnostics {
    let region = ir.root().region(0).id();
    let entry = ir.create_block(BlockPoint::End(region), []);
    let mut body = Body {
        reader,
        ir,
        typing,
        block: entry,
        warnings: Diagnostics::new(),
        guesses: Guesses::default(),
        values: FxHashMap::default(),
        labels: FxHashMap::default(),
        region,
    };
    if let Err(error) = body.read_blocks() {
        body.warnings.push(error);
    }
    body.warnings
}

impl Body<'_, '_> {
    fn read_blocks(&mut self) -> Parsed<()> {
        let mut is_at_start = true;
        while self.reader.cursor.peek() != b'}' {
            if self.is_at_label() {
                self.label(is_at_start)?;
            } else {
                self.instruction()?;
            }
            is_at_start = false;
        }
        self.check_all_defined()?;
        self.end_initializer();
        inference::run(self.ir, self.typing, self.reader.allowance, std::mem::take(&mut self.guesses))
    }

    /// Reports the first use of a value or block that the body never defines.
    fn check_all_defined(&self) -> Parsed<()> {
        let mut undefined = Vec::new();
        for (name, binding) in &self.values {
            if let Some(placeholder) = binding.placeholder {
                undefined.push((placeholder.first_use, "the value `%", name));
            }
        }
        for (name, label) in &self.labels {
            if let Some(first_use) = label.forward_use {
                undefined.push((first_use, "the block `", name));
            }
        }
        let Some((offset, what, name)) = undefined.into_iter().min() else { return Ok(()) };
        Err(self.reader.cursor.error_at(offset, format_args!("{what}{name}` is not defined in this function")))
    }

    /// Ends the initializer of a global with a terminator. Swift has none: the last instruction gives the value.
    fn end_initializer(&mut self) {
        if self.ir.root().is::<Global>()
            && let Some(last) = self.ir.block(self.block).last_op()
            && let Some(value) = last.results().next()
        {
            let (value, location) = (value.id(), last.location().clone());
            InitialValue::build(self.ir.builder(InsertPoint::End(self.block)).at(location), value);
        }
    }

    /// Whether `name:` or `name(` is next. Two instructions can look like the latter.
    pub(super) fn is_at_label(&self) -> bool {
        let word = self.reader.cursor.word();
        let mut ahead = self.reader.cursor;
        ahead.token();
        !word.is_empty() && (ahead.peek() == b':' || (ahead.touches(b'(') && word != "tuple" && word != "yield"))
    }

    /// Reads `bb1(%a : $A):`, and makes that the current block. A label at the very start names the entry block.
    fn label(&mut self, is_at_start: bool) -> Parsed<()> {
        let start = self.reader.cursor.offset;
        let name = self.reader.cursor.token();
        let end = BlockPoint::End(self.region);
        match self.labels.get(name) {
            None if is_at_start => {}
            None => self.block = self.ir.create_block(end, []),
            Some(&Label { block, forward_use: Some(_) }) => {
                self.ir.move_block(block, end).expect("a block moves within its region");
                self.block = block;
            }
            Some(_) => {
                return Err(self.reader.cursor.error_at(start, format_args!("the block `{name}` is defined twice")));
            }
        }
        self.labels.insert(name, Label { block: self.block, forward_use: None });
        if self.reader.cursor.eat("(") && !self.reader.cursor.eat(")") {
            self.argument()?;
            while self.reader.cursor.eat(",") {
                self.argument()?;
            }
            self.reader.cursor.expect(")")?;
        }
        self.reader.cursor.expect(":")?;
        self.reader.cursor.skip_lines();
        if self.reader.cursor.peek() == b'}' || self.is_at_label() {
            return Err(self
                .reader
                .cursor
                .error_at(start, format_args!("the block `{name}` is empty, so it has no terminator")));
        }
        Ok(())
    }

    /// Reads `%name : @owned $T`. A block argument has no attributes of its own, so they go on a `sil.argument` op.
    fn argument(&mut self) -> Parsed<()> {
        let start = self.reader.cursor.offset;
        let name = self.value_name()?;
        self.reader.cursor.expect(":")?;
        let mut ownership = None;
        let mut options = Vec::new();
        while self.reader.cursor.eat("@") {
            let word = self.reader.cursor.name("an attribute")?;
            match Ownership::from_keyword(word) {
                Some(written) => ownership = Some(written),
                None => options.push(word),
            }
        }
        // Since Swift 6.1, `@reborrow` alone means `@reborrow @guaranteed`.
        if ownership.is_none() && options.contains(&"reborrow") {
            ownership = Some(Ownership::Guaranteed);
        }
        let ty = self.reader.sil_type()?;
        let value = self.ir.add_argument(self.block, ty, self.reader.cursor.location_at(start));

        // In ownership SSA, an object without an attribute has no ownership. That must be stated, because an argument
        // without a `sil.argument` gets the ownership that follows from its type.
        let is_ossa = self.ir.root().cast().is_some_and(Func::ossa);
        if ownership.is_some() || !options.is_empty() || (is_ossa && !ty.is::<AddressType>()) {
            let mut state = self.reader.state::<Argument>(start);
            state.add_operand(value).set_property("ownership", ownership.unwrap_or(Ownership::None));
            store_options(&mut state, &options);
            self.ir.create_op(InsertPoint::End(self.block), state);
        }
        self.define(start, name, value)
    }

    /// Reads the name of a block in a terminator.
    pub(super) fn successor(&mut self) -> Parsed<BlockId> {
        let start = self.reader.cursor.offset;
        let name = self.reader.cursor.name("the name of a block")?;
        let label = self.labels.entry(name).or_insert_with(|| Label {
            block: self.ir.create_block(BlockPoint::End(self.region), []),
            forward_use: Some(start),
        });
        Ok(label.block)
    }
}
