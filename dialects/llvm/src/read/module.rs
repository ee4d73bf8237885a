//! What stands at the top level of a file.

use isogloss_ir::attributes::Array;
use isogloss_ir::define::Enumeration;
use isogloss_ir::signature::{ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES};
use isogloss_ir::{
    Attribute, BlockId, BlockPoint, Dictionary, InsertPoint, Ir, OpDef, OpId, OpName, OpState, Parsed, Scanner,
    SymbolRef, Text, Type,
};

use super::attributes::set_lists;
use super::body::Header;
use super::lexer::{Kind, Name, Token, skip_brackets};
use super::summary::Summary;
use super::{Reader, set_flag, set_some};
use crate::attributes::{
    ASM_LINE, ASM_SETTINGS, ComdatKind, DATA_LAYOUT, DllStorage, Linkage, MODULE_ASM, SOURCE_FILENAME, Sanitizers,
    TARGET_TRIPLE, TlsModel, UnnamedAddress, Visibility,
};
use crate::ops::{self, build_constant};
use crate::spelling::COMDATS;
use crate::types::{FunctionType, pointer};

/// The keywords that lead the definition of any symbol, each as the property that it sets.
struct Prefix {
    linkage: Option<Linkage>,
    others: [(&'static str, Option<Attribute>); 6],
}

impl<'s> Reader<'s> {
    /// Reads the file into `ir`, and returns the functions whose bodies it passed over.
    pub(super) fn module(&mut self, ir: &mut Ir, summary: &mut Summary) -> Parsed<Vec<(OpId, Header<'s>)>> {
        let (root, mut bodies, mut assembly, mut comdats) = (ir.root().id(), Vec::new(), Vec::new(), None);
        loop {
            let first = self.token;
            match (first.kind, self.word()) {
                (Kind::End, _) => break,
                (Kind::Global, _) => self.global(ir)?,
                (Kind::Metadata, _) => self.metadata_definition(ir)?,
                (Kind::Comdat, _) => self.comdat(ir, &mut comdats)?,
                (_, "define" | "declare") => bodies.extend(self.function(ir)?),
                (Kind::Local, _) => {
                    self.defined_name().and_then(|name| self.named_type(name))?;
                    self.jump(self.outline.types[&first.name()].read.get().map_or(first.end, |read| read.1));
                }
                (_, "attributes") if self.peek().kind == Kind::Hash => {
                    self.bump();
                    let name = self.defined_name()?;
                    let (_, text) = self.group(name)?;
                    self.jump(text.end);
                }
                (_, "source_filename") => ir.set_attribute(root, SOURCE_FILENAME, self.assigned_string()?),
                (_, "target") => {
                    self.bump();
                    match self.word() {
                        "datalayout" => ir.set_attribute(root, DATA_LAYOUT, self.assigned_string()?),
                        "triple" => ir.set_attribute(root, TARGET_TRIPLE, self.assigned_string()?),
                        _ => return Err(self.expected("`datalayout` or `triple`")),
                    }
                }
                (_, "module") => self.module_assembly(&mut assembly)?,
                (_, "uselistorder" | "uselistorder_bb") => self.use_list_order()?,
                (Kind::Sign(b'^'), _) => self.summary_entry(summary)?,
                _ => return Err(self.expected("a definition or declaration")),
            }
        }
        if !assembly.is_empty() {
            ir.set_attribute(root, MODULE_ASM, Attribute::new(assembly.into_iter().collect::<Array>()));
        }
        Ok(bodies)
    }

    /// Reads `module asm` and a line. Since LLVM 23 there may be several, with settings before them.
    fn module_assembly(&mut self, lines: &mut Vec<Attribute>) -> Parsed<()> {
        self.bump();
        self.expect_word("asm")?;
        let (start, mut settings) = (self.token.start, Dictionary::new());
        if self.eat(b'(') {
            while self.goes_on(b')', settings.is_empty())? {
                if self.token.kind != Kind::Label || !ASM_SETTINGS.contains(&self.token.as_str()) {
                    return Err(self.expected("`target_features:` or `target_cpu:`"));
                }
                let name = self.bump().as_str();
                settings.insert(name, self.string()?);
            }
        }
        let settings_length = self.token.start - start;
        loop {
            if settings.is_empty() {
                lines.push(self.string()?.into());
            } else {
                self.spend(start, settings_length)?;
                let mut line = settings.clone();
                line.insert(ASM_LINE, self.string()?);
                lines.push(Attribute::new(line));
            }
            if self.token.kind != Kind::String {
                return Ok(());
            }
        }
    }

    /// Reads any token and `=`.
    fn defined_name(&mut self) -> Parsed<Token<'s>> {
        let name = self.bump();
        self.expect(b'=').map(|()| name)
    }

    fn assigned_string(&mut self) -> Parsed<Text> {
        self.defined_name().and_then(|_| self.string())
    }

    pub(super) fn state_at(&self, name: OpName, offset: usize) -> OpState {
        let mut state = OpState::new(name);
        state.set_location(self.location_at(offset));
        state
    }

    fn metadata_definition(&mut self, ir: &mut Ir) -> Parsed<()> {
        let name = self.defined_name()?;
        let (start, node) = (self.token.start, self.node()?);
        let (op, key) = match name.number() {
            Some(id) => (ops::MetadataEntry::op_name(), i64::from(id).into()),
            None if name.text[0].is_ascii_digit() => {
                return Err(self.error_at(name.start, "this id is past the limit of 32 bits"));
            }
            None if self.source.bytes()[start..].starts_with(b"!{") => {
                (ops::NamedMetadata::op_name(), Text::from(&name.bytes()[..]).into())
            }
            None => return Err(self.error_at(start, "expected `!{`")),
        };
        let mut state = self.state_at(op, name.start);
        state.set_property_at(0, Some(key)).set_property_at(1, Some(node));
        ir.builder_at_end().insert(state);
        Ok(())
    }

    fn comdat(&mut self, ir: &mut Ir, table: &mut Option<BlockId>) -> Parsed<()> {
        let name = self.defined_name()?;
        self.expect_word("comdat")?;
        let kind = self.required("a kind of comdat, such as `any`", ComdatKind::from_keyword)?;
        let location = self.location_at(name.start);
        let table = *table.get_or_insert_with(|| {
            let table = ops::Comdat::build(ir.builder_at_end().at(location.clone()), COMDATS);
            ir.create_block(BlockPoint::End(ir.op(table).region(0).id()), [])
        });
        ops::ComdatSelector::build(ir.builder(InsertPoint::End(table)).at(location), &name.bytes()[..], kind);
        Ok(())
    }

    fn prefix(&mut self) -> Parsed<Prefix> {
        let linkage = self.keyword(Linkage::from_keyword);
        let is_local = !self.eat_word("dso_preemptable") && self.eat_word("dso_local");
        let (visibility, storage) = (self.keyword(Visibility::from_keyword), self.keyword(DllStorage::from_keyword));
        let is_threaded = self.eat_word("thread_local");
        let model = |r: &mut Self| r.required("a model of thread-local storage", TlsModel::from_keyword);
        let model = (is_threaded && self.is_at(b'(')).then(|| self.parenthesized(model)).transpose()?;
        let others = [
            ("dso_local", is_local.then_some(Attribute::UNIT)),
            ("visibility_", visibility.map(Into::into)),
            ("dll_storage", storage.map(Into::into)),
            ("thread_local_", is_threaded.then_some(Attribute::UNIT)),
            ("tls_model", model.map(Into::into)),
            ("unnamed_addr", Some(self.unnamed_address().into())),
        ];
        Ok(Prefix { linkage, others })
    }

    fn unnamed_address(&mut self) -> UnnamedAddress {
        self.keyword(UnnamedAddress::from_keyword).unwrap_or(UnnamedAddress::None)
    }

    /// Sets what `prefix` says of the symbol that starts at `offset`.
    fn apply(&self, prefix: Prefix, state: &mut OpState, offset: usize) -> Parsed<()> {
        let name = state.name();
        state.set_property("linkage", prefix.linkage.unwrap_or(Linkage::External));
        for (property, value) in prefix.others {
            if value.is_some() && name.property_slot(property).is_none() {
                return Err(
                    self.error_at(offset, format_args!("'{name}' cannot have `{}`", property.trim_end_matches('_')))
                );
            }
            set_some(state, property, value);
        }
        Ok(())
    }

    /// Reads one of the settings that follow a function or global, if one is next and the op can have it.
    fn setting(&mut self, state: &mut OpState, symbol: Token<'s>) -> Parsed<bool> {
        let word = self.word();
        let property = match word {
            "align" => "alignment",
            "prefalign" => "preferred_alignment",
            "gc" => "garbageCollector",
            "section" | "partition" | "code_model" | "comdat" | "prefix" | "prologue" | "personality" => word,
            _ => return Ok(false),
        };
        if state.name().property_slot(property).is_none() {
            return Ok(false);
        }
        self.bump();
        let (property, value) = match word {
            "align" => (property, self.integer::<i64>()?.into()),
            "prefalign" => (property, self.parenthesized(Self::integer::<i64>)?.into()),
            "comdat" => {
                let name =
                    if self.is_at(b'(') { self.parenthesized(|r| r.take(Kind::Comdat, "a comdat"))? } else { symbol };
                if !self.outline.comdats.contains(&Name::Text(name.bytes())) {
                    return Err(self.error_at(name.start, format_args!("the comdat `${}` is not defined", name.name())));
                }
                (property, SymbolRef::new(COMDATS).then(&name.bytes()[..]).into())
            }
            "prefix" | "prologue" | "personality" => match self.typed_constant()? {
                typed if word != "personality" => (property, self.made(symbol.start, Attribute::try_new(typed))?),
                typed if typed.ty() == pointer(0) && typed.value().is::<SymbolRef>() => {
                    (property, typed.value().clone())
                }
                typed => ("personality_value", self.made(symbol.start, Attribute::try_new(typed))?),
            },
            _ => (property, self.string()?.into()),
        };
        state.set_property(property, value);
        Ok(true)
    }

    fn global(&mut self, ir: &mut Ir) -> Parsed<()> {
        let (name, prefix) = (self.defined_name()?, self.prefix()?);
        let is_declared = matches!(prefix.linkage, Some(Linkage::External | Linkage::ExternWeak));
        let is_alias = self.eat_word("alias");
        let is_ifunc = !is_alias && self.eat_word("ifunc");
        let op = match (is_alias, is_ifunc) {
            (true, _) => ops::Alias::op_name(),
            (_, true) => ops::IFunc::op_name(),
            _ => ops::Global::op_name(),
        };
        let (mut state, mut aliasee) = (self.state_at(op, name.start), None);
        self.apply(prefix, &mut state, name.start)?;
        state.set_property("sym_name", name.name().to_text());
        if is_alias {
            state.set_property("alias_type", self.ty()?);
            aliasee = Some(self.expect(b',').and_then(|()| self.aliasee())?);
        } else if is_ifunc {
            state.set_property("i_func_type", self.ty()?);
            state.set_property("resolver_type", self.expect(b',').and_then(|()| self.ty())?);
            state.set_property("resolver", self.symbol()?);
        } else {
            self.variable(&mut state, is_declared)?;
        }
        let mut sanitizers = 0;
        while self.eat_inner_comma() {
            if let Some(bits) = op.property_slot("sanitizers").and_then(|_| self.flag_set(Sanitizers::KEYWORDS)) {
                sanitizers |= bits;
            } else if !self.setting(&mut state, name)? {
                return Err(self.expected("a setting, such as `align` or `section`"));
            }
        }
        set_some(&mut state, "sanitizers", Sanitizers::from_bits(sanitizers).filter(|_| sanitizers != 0));
        if !is_alias {
            self.attachments(&mut state, true)?;
        }
        if !is_alias && !is_ifunc {
            self.group_attributes(&mut state)?;
        }
        state.add_empty_regions(usize::from(!is_ifunc));
        let op = ir.builder_at_end().insert(state);
        if let Some((ty, value)) = aliasee {
            let block = ir.create_block(BlockPoint::End(ir.op(op).region(0).id()), []);
            let mut builder = ir.builder(InsertPoint::End(block));
            let value = build_constant(builder.at(self.location_at(name.start)), ty, &value);
            ops::Return::build(&mut builder, Some(value));
        }
        Ok(())
    }

    fn variable(&mut self, state: &mut OpState, is_declared: bool) -> Parsed<()> {
        set_some(state, "addr_space", self.address_space()?.map(|space| space as i32));
        set_flag(state, "externally_initialized", self.eat_word("externally_initialized"));
        let is_constant = |word: &str| matches!(word, "global" | "constant").then_some(word == "constant");
        set_flag(state, "constant", self.required("`global`, `constant`, `alias` or `ifunc`", is_constant)?);
        let ty = self.ty()?;
        state.set_property("global_type", ty);
        set_some(state, "value", (!is_declared).then(|| self.constant(ty)).transpose()?);
        Ok(())
    }

    /// Reads the address that an alias stands for. An expression stands there without its type.
    fn aliasee(&mut self) -> Parsed<(Type, Attribute)> {
        if self.is_at_type() {
            return self.typed_constant().map(|typed| (typed.ty(), typed.value().clone()));
        }
        let (start, (expression, ty)) = (self.token.start, self.operation()?);
        let ty = ty.ok_or_else(|| self.error_at(start, "expected the address that the alias stands for"))?;
        Ok((ty, self.made(start, Attribute::try_new(expression))?))
    }

    fn function(&mut self, ir: &mut Ir) -> Parsed<Option<(OpId, Header<'s>)>> {
        let keyword = self.bump();
        let mut state = self.state_at(ops::Func::op_name(), keyword.start);
        self.attachments(&mut state, false)?;
        self.prefix().and_then(|prefix| self.apply(prefix, &mut state, keyword.start))?;
        self.convention(&mut state)?;
        let (returned, result) = (self.value_attributes()?, self.ty()?);
        let name = self.take(Kind::Global, "the name of the function")?;
        self.expect(b'(')?;
        let (parameters, is_variadic) = self.parameters(|r| {
            let (start, ty, attributes) = (r.token.start, r.ty()?, r.value_attributes()?);
            Ok(((ty, start, (r.token.kind == Kind::Local).then(|| r.bump())), attributes))
        })?;
        let (parameters, attributes): (Vec<_>, Vec<_>) = parameters.into_iter().unzip();
        let inputs = parameters.iter().map(|&(ty, ..)| ty).collect();
        let ty = self.made(name.start, Type::try_new(FunctionType::new(result, inputs, is_variadic)))?;
        self.outline.symbols.get(&name.name()).into_iter().for_each(|symbol| _ = symbol.signature.set(ty));
        state.set_property("sym_name", name.name().to_text());
        state.set_property("function_type", ty);
        set_lists(self, &mut state, ARGUMENT_ATTRIBUTES, attributes)?;
        set_lists(self, &mut state, RESULT_ATTRIBUTES, vec![returned])?;
        state.set_property("unnamed_addr", self.unnamed_address());
        let space = self.address_space()?.or(self.outline.code_space());
        set_some(&mut state, "addr_space", space.map(|space| space as i32));
        if self.token.is_word("align") {
            self.setting(&mut state, name)?;
        }
        self.group_attributes(&mut state)?;
        while self.setting(&mut state, name)? {}
        state.add_empty_regions(1);
        if keyword.is_word("declare") {
            ir.builder_at_end().insert(state);
            return Ok(None);
        }
        self.attachments(&mut state, false)?;
        let brace = self.take(Kind::Sign(b'{'), "`{`")?;
        self.jump(skip_brackets(self.source.bytes(), brace.start, b'}'));
        let header = Header { name, parameters, offset: brace.end, length: self.token.start - brace.end };
        Ok(Some((ir.builder_at_end().insert(state), header)))
    }
}
