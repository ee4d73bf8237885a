//! The blocks of a function, and the names in it.
//!
//! Swift prints the type of a value, if at all, where it is used and not where it is made. A result therefore starts
//! with the type that follows from its instruction, which may be a guess. It takes the printed type, which can only be
//! more precise, at the first use that has one. The guesses that are left go to [`inference`](super::inference).

use isogloss_ir::define::Enumeration;
use isogloss_ir::{
    BlockId, BlockPoint, Diagnostic, Diagnostics, InsertPoint, Ir, Op, OpId, Parsed, RegionId, Scanner, Type, ValueId,
};
use rustc_hash::FxHashMap;

use super::Reader;
use super::inference::{self, Guesses};
use super::module::keep;
use crate::Typing;
use crate::attributes::Ownership;
use crate::ops::{Argument, Func, Global, InitialValue, Undef};
use crate::types::{self, AddressType, may_equal};

#[derive(Clone, Copy)]
struct Local {
    id: ValueId,
    /// Until it is defined: where it is first used, and the op that stands in for it.
    awaited: Option<(usize, OpId)>,
}

struct Label {
    id: BlockId,
    /// Where it is first used, until it is defined.
    awaited: Option<usize>,
}

/// A value as an instruction names it.
#[derive(Clone, Copy)]
pub(super) struct Mention<'s> {
    pub(super) start: usize,
    /// `None` for `undef`.
    name: Option<&'s str>,
}

pub(super) struct Body<'b, 's> {
    pub(super) r: Reader<'s>,
    pub(super) ir: &'b mut Ir,
    pub(super) typing: &'b Typing,
    pub(super) block: BlockId,
    pub(super) warnings: Diagnostics,
    pub(super) guesses: Guesses,
    region: RegionId,
    entry: BlockId,
    values: FxHashMap<&'s str, Local>,
    labels: FxHashMap<&'s str, Label>,
}

/// Reads the body of the function or global that is the root of `ir`, and returns the warnings and the error.
pub(super) fn read(r: Reader<'_>, typing: &Typing, ir: &mut Ir) -> Diagnostics {
    let region = ir.root().region(0).id();
    let entry = ir.create_block(BlockPoint::End(region), []);
    let (values, labels) = (FxHashMap::default(), FxHashMap::default());
    let (warnings, guesses) = (Diagnostics::new(), Guesses::default());
    let mut body = Body { r, ir, typing, block: entry, warnings, guesses, region, entry, values, labels };
    let outcome = body.statements().and_then(|()| {
        body.end_initializer();
        inference::run(body.ir, typing, body.r.allowance, std::mem::take(&mut body.guesses))
    });
    body.warnings.extend(outcome.err());
    body.warnings
}

impl<'s> Body<'_, 's> {
    fn statements(&mut self) -> Parsed<()> {
        let mut is_first = true;
        while self.r.c.peek() != b'}' {
            if self.is_at_label() { self.label(is_first) } else { self.instruction() }?;
            is_first = false;
        }
        let values = self.values.iter().filter_map(|(name, it)| Some((it.awaited?.0, "the value `%", name)));
        let labels = self.labels.iter().filter_map(|(name, it)| Some((it.awaited?, "the block `", name)));
        let Some((offset, what, name)) = values.chain(labels).min() else { return Ok(()) };
        Err(self.r.c.error_at(offset, format_args!("{what}{name}` is not defined in this function")))
    }

    /// In Swift's text, the last instruction of a global gives its value.
    fn end_initializer(&mut self) {
        let last = self.ir.block(self.block).last_op().filter(|_| self.ir.root().is::<Global>());
        if let Some((value, location)) = last.and_then(|op| Some((op.results().next()?.id(), op.location().clone()))) {
            InitialValue::build(self.ir.builder(InsertPoint::End(self.block)).at(location), value);
        }
    }

    pub(super) fn is_at_label(&self) -> bool {
        let (mut ahead, word) = (self.r.c, self.r.c.word());
        ahead.token();
        !word.is_empty() && (ahead.peek() == b':' || (ahead.touches(b'(') && word != "tuple" && word != "yield"))
    }

    fn label(&mut self, is_first: bool) -> Parsed<()> {
        let (start, name, end) = (self.r.c.offset, self.r.c.token(), BlockPoint::End(self.region));
        self.block = match self.labels.get(name) {
            None if is_first => self.entry,
            None => self.ir.create_block(end, []),
            Some(Label { awaited: None, .. }) => {
                return Err(self.r.c.error_at(start, format_args!("the block `{name}` is defined twice")));
            }
            Some(&Label { id, .. }) => {
                self.ir.move_block(id, end).expect("a block moves within its region");
                id
            }
        };
        self.labels.insert(name, Label { id: self.block, awaited: None });
        let mut has_more = self.r.c.eat("(") && !self.r.c.eat(")");
        while has_more {
            self.argument()?;
            has_more = self.r.c.eat(",") || self.r.c.expect(")").map(|()| false)?;
        }
        self.r.c.expect(":")?;
        self.r.c.skip_lines();
        if self.r.c.peek() == b'}' || self.is_at_label() {
            return Err(self.r.c.error_at(start, format_args!("the block `{name}` is empty, so it has no terminator")));
        }
        Ok(())
    }

    fn argument(&mut self) -> Parsed<()> {
        let (start, name) = (self.r.c.offset, self.value_name()?);
        self.r.c.expect(":")?;
        let (mut ownership, mut options) = (None::<Ownership>, Vec::new());
        while self.r.c.eat("@") {
            let word = self.r.c.name("an attribute")?;
            match Ownership::from_keyword(word) {
                None => options.push(word),
                given => ownership = given,
            }
        }
        // Since Swift 6.1 the one word stands for both.
        if options.contains(&"reborrow") {
            ownership = ownership.or(Some(Ownership::Guaranteed));
        }
        let ty = self.r.sil_type()?;
        let value = self.ir.add_argument(self.block, ty, self.r.c.location_at(start));
        let has_ownership = self.ir.root().cast().is_some_and(Func::ossa);
        if ownership.is_some() || !options.is_empty() || (has_ownership && !ty.is::<AddressType>()) {
            let mut state = self.r.state::<Argument>(start);
            state.add_operand(value).set_property("ownership", ownership.unwrap_or(Ownership::None));
            keep(&mut state, &options);
            self.ir.create_op(InsertPoint::End(self.block), state);
        }
        self.define(start, name, value)
    }

    pub(super) fn value_name(&mut self) -> Parsed<&'s str> {
        if self.r.c.eat("%") { self.r.c.name("the name of a value") } else { Err(self.r.c.expected("a value")) }
    }

    pub(super) fn define(&mut self, start: usize, name: &'s str, id: ValueId) -> Parsed<()> {
        let Some(old) = self.values.insert(name, Local { id, awaited: None }) else { return Ok(()) };
        let Some((start, stand_in)) = old.awaited else {
            return Err(self.r.c.error_at(start, format_args!("`%{name}` is defined twice")));
        };
        let was_printed = !self.guesses.values.remove(&old.id);
        if was_printed {
            self.typed(Mention { start, name: Some(name) }, self.ir.value(old.id).ty())?;
        }
        self.guesses.users.extend(self.ir.value(old.id).users().map(Op::id));
        self.ir.replace_op(stand_in, &[id]).expect("a stand-in has one result");
        Ok(())
    }

    pub(super) fn is_at_value(&self) -> bool {
        self.r.c.peek() == b'%' || self.r.c.is_at("undef")
    }

    pub(super) fn mention(&mut self) -> Parsed<Mention<'s>> {
        let start = self.r.c.offset;
        Ok(Mention { start, name: if self.r.c.eat("undef") { None } else { Some(self.value_name()?) } })
    }

    fn local(&mut self, mention: Mention<'s>) -> Local {
        if let Some(&known) = mention.name.and_then(|name| self.values.get(name)) {
            return known;
        }
        let mut state = self.r.state::<Undef>(mention.start);
        state.add_result(types::unknown());
        let op = self.ir.create_op(InsertPoint::End(self.block), state);
        let local = Local { id: self.ir.op(op).result(0).id(), awaited: Some((mention.start, op)) };
        self.guesses.values.insert(local.id);
        self.values.extend(mention.name.map(|name| (name, local)));
        local
    }

    /// The value that is printed with the type `ty`.
    pub(super) fn typed(&mut self, mention: Mention<'s>, ty: Type) -> Parsed<ValueId> {
        let local = self.local(mention);
        let known = self.ir.value(local.id).ty();
        if !may_equal(known, ty) {
            return Err(self.mismatch(mention, local, ty));
        } else if self.guesses.values.remove(&local.id) {
            self.ir.set_type(local.id, ty);
        }
        Ok(local.id)
    }

    #[cold]
    fn mismatch(&self, mention: Mention<'s>, local: Local, ty: Type) -> Diagnostic {
        let (value, name) = (self.ir.value(local.id), mention.name.unwrap_or_default());
        let error = self.r.c.error_at(mention.start, format_args!("`%{name}` is a '{}', not a '{ty}'", value.ty()));
        error.with_note(
            value.location().clone(),
            if local.awaited.is_some() { "it is first used here" } else { "it is defined here" },
        )
    }

    /// The value that is printed without a type.
    pub(super) fn untyped(&mut self, mention: Mention<'s>) -> Parsed<ValueId> {
        let local = self.local(mention);
        self.r.spend(mention.start, &[self.ir.value(local.id).ty()])?;
        Ok(local.id)
    }

    /// The value of `mention`, with the type that is next if there is one.
    pub(super) fn maybe_typed(&mut self, mention: Mention<'s>) -> Parsed<ValueId> {
        if !self.r.c.eat(":") {
            return self.untyped(mention);
        }
        let ty = self.r.sil_type()?;
        self.typed(mention, ty)
    }

    /// Reads `%name` or `%name : $T`.
    pub(super) fn operand(&mut self) -> Parsed<ValueId> {
        let mention = self.mention()?;
        self.maybe_typed(mention)
    }

    pub(super) fn successor(&mut self) -> Parsed<BlockId> {
        let (start, name) = (self.r.c.offset, self.r.c.name("the name of a block")?);
        let awaited = || Label { id: self.ir.create_block(BlockPoint::End(self.region), []), awaited: Some(start) };
        Ok(self.labels.entry(name).or_insert_with(awaited).id)
    }
}
