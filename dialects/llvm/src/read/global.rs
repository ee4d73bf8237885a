//! Global variables, aliases and ifuncs, and the linkage and settings that functions share with them.

use isogloss_ir::define::Enumeration;
use isogloss_ir::{Attribute, BlockPoint, InsertPoint, Ir, OpDef, OpId, OpState, Parsed, Scanner, SymbolRef};

use super::lexer::{Kind, Name, Token};
use super::materialize::{Materializer, as_value_of_global};
use super::{Reader, set_flag, set_optional};
use crate::attributes::{DllStorage, Linkage, Sanitizers, TlsModel, TypedValue, UnnamedAddress, Visibility};
use crate::ops;
use crate::spelling::COMDAT_TABLE;
use crate::types::pointer;

/// The keywords that start the definition of any symbol. They come before the word that tells which op it is.
pub(super) struct Linking {
    linkage: Option<Linkage>,
    is_dso_local: bool,
    visibility: Option<Visibility>,
    dll_storage: Option<DllStorage>,
    is_thread_local: bool,
    tls_model: Option<TlsModel>,
    unnamed_address: UnnamedAddress,
}

/// Makes the region of the global or alias `symbol` return `constant`.
fn fill_region(ir: &mut Ir, symbol: OpId, constant: &TypedValue) {
    let location = ir.op(symbol).location().clone();
    let block = ir.create_block(BlockPoint::End(ir.op(symbol).region(0).id()), []);
    let mut builder = ir.builder(InsertPoint::End(block));
    let value = Materializer::new(false).constant(builder.at(location), constant.ty(), constant.value());
    ops::Return::build(&mut builder, Some(value));
}

impl<'s> Reader<'s> {
    /// Reads `@name = ...`.
    pub(super) fn global(&mut self, ir: &mut Ir) -> Parsed<()> {
        let name = self.defined_name()?;
        let linking = self.linking()?;
        // A variable has no initializer if it says `external`. Without a linkage it is external too, but has one.
        let is_declaration = matches!(linking.linkage, Some(Linkage::External | Linkage::ExternWeak));
        let op = if self.eat_word("alias") {
            ops::Alias::op_name()
        } else if self.eat_word("ifunc") {
            ops::IFunc::op_name()
        } else {
            ops::Global::op_name()
        };
        let mut state = self.state_at(op, name.start);
        self.set_linking(&mut state, linking, name.start)?;
        state.set_property("sym_name", name.name().to_text());
        if op == ops::Alias::op_name() {
            self.alias(ir, state, name)
        } else if op == ops::IFunc::op_name() {
            self.ifunc(ir, state, name)
        } else {
            self.variable(ir, state, name, is_declaration)
        }
    }

    fn variable(&mut self, ir: &mut Ir, mut state: OpState, name: Token<'s>, is_declaration: bool) -> Parsed<()> {
        set_optional(&mut state, "addr_space", self.address_space()?.map(|space| space as i32));
        set_flag(&mut state, "externally_initialized", self.eat_word("externally_initialized"));
        let is_constant = self.expect_keyword("`global`, `constant`, `alias` or `ifunc`", |word| match word {
            "global" => Some(false),
            "constant" => Some(true),
            _ => None,
        })?;
        set_flag(&mut state, "constant", is_constant);
        let ty = self.ty()?;
        state.set_property("global_type", ty);
        let mut computed = None;
        if !is_declaration {
            let value = self.constant(ty)?;
            match as_value_of_global(ty, &value) {
                Some(value) => {
                    state.set_property("value", value);
                }
                None => computed = Some(TypedValue::new(ty, value)),
            }
        }
        self.global_settings(&mut state, name)?;
        self.attachments(&mut state)?;
        if let Some(attributes) = self.function_attributes()? {
            attributes.apply(&mut state);
        }
        state.add_empty_regions(1);
        let global = ir.builder_at_end().insert(state);
        if let Some(value) = computed {
            fill_region(ir, global, &value);
        }
        Ok(())
    }

    fn ifunc(&mut self, ir: &mut Ir, mut state: OpState, name: Token<'s>) -> Parsed<()> {
        state.set_property("i_func_type", self.ty()?);
        self.expect(b',')?;
        state.set_property("resolver_type", self.ty()?);
        state.set_property("resolver", self.symbol()?);
        self.global_settings(&mut state, name)?;
        self.attachments(&mut state)?;
        ir.builder_at_end().insert(state);
        Ok(())
    }

    fn alias(&mut self, ir: &mut Ir, mut state: OpState, name: Token<'s>) -> Parsed<()> {
        state.set_property("alias_type", self.ty()?);
        self.expect(b',')?;
        let aliasee = self.aliasee()?;
        self.global_settings(&mut state, name)?;
        state.add_empty_regions(1);
        let alias = ir.builder_at_end().insert(state);
        fill_region(ir, alias, &aliasee);
        Ok(())
    }

    /// Reads the address that an alias stands for. A constant expression is written there without its type.
    fn aliasee(&mut self) -> Parsed<TypedValue> {
        if self.is_at_type() {
            return self.typed_constant();
        }
        let start = self.token.start;
        let (expression, ty) = self.operation()?;
        let ty = ty.ok_or_else(|| self.error_at(start, "expected the address that the alias stands for"))?;
        Ok(TypedValue::new(ty, self.made(start, Attribute::try_new(expression))?))
    }

    pub(super) fn linking(&mut self) -> Parsed<Linking> {
        let linkage = self.eat_keyword(Linkage::from_keyword);
        let is_dso_local = !self.eat_word("dso_preemptable") && self.eat_word("dso_local");
        let visibility = self.eat_keyword(Visibility::from_keyword);
        let dll_storage = self.eat_keyword(DllStorage::from_keyword);
        let is_thread_local = self.eat_word("thread_local");
        let mut tls_model = None;
        if is_thread_local && self.eat(b'(') {
            tls_model = Some(self.expect_keyword("a model of thread-local storage", TlsModel::from_keyword)?);
            self.expect(b')')?;
        }
        let unnamed_address = self.unnamed_address();
        Ok(Linking { linkage, is_dso_local, visibility, dll_storage, is_thread_local, tls_model, unnamed_address })
    }

    pub(super) fn unnamed_address(&mut self) -> UnnamedAddress {
        self.eat_keyword(UnnamedAddress::from_keyword).unwrap_or(UnnamedAddress::None)
    }

    /// Sets the properties for `linking`. A keyword that the op has no property for is an error at `offset`.
    pub(super) fn set_linking(&self, state: &mut OpState, linking: Linking, offset: usize) -> Parsed<()> {
        let op = state.name();
        state.set_property("linkage", linking.linkage.unwrap_or(Linkage::External));
        let properties = [
            ("dso_local", linking.is_dso_local.then_some(Attribute::UNIT)),
            ("visibility_", linking.visibility.map(Into::into)),
            ("dll_storage", linking.dll_storage.map(Into::into)),
            ("thread_local_", linking.is_thread_local.then_some(Attribute::UNIT)),
            ("tls_model", linking.tls_model.map(Into::into)),
            ("unnamed_addr", Some(linking.unnamed_address.into())),
        ];
        for (property, value) in properties {
            let Some(value) = value else { continue };
            if op.property_slot(property).is_none() {
                let shown = property.trim_end_matches('_');
                return Err(self.error_at(offset, format_args!("'{op}' cannot have `{shown}`")));
            }
            state.set_property(property, value);
        }
        Ok(())
    }

    /// Reads the settings after a global, each after a comma: `, section "data", align 8`.
    fn global_settings(&mut self, state: &mut OpState, name: Token<'s>) -> Parsed<()> {
        let mut sanitizers = 0;
        while self.eat_operand_comma() {
            if state.name().property_slot("sanitizers").is_some()
                && let Some(bits) = self.eat_flag_set(Sanitizers::KEYWORDS)
            {
                sanitizers |= bits;
            } else if !self.eat_setting(state, name)? {
                return Err(self.expected("a setting, such as `align` or `section`"));
            }
        }
        if sanitizers != 0 {
            set_optional(state, "sanitizers", Sanitizers::from_bits(sanitizers));
        }
        Ok(())
    }

    /// Reads one setting of the function or global `symbol`, if one is next and its op has a property for it.
    pub(super) fn eat_setting(&mut self, state: &mut OpState, symbol: Token<'s>) -> Parsed<bool> {
        let keyword = self.word();
        let mut property = match keyword {
            "align" => "alignment",
            "prefalign" => "preferred_alignment",
            "gc" => "garbageCollector",
            "section" | "partition" | "code_model" | "comdat" | "prefix" | "prologue" | "personality" => keyword,
            _ => return Ok(false),
        };
        if state.name().property_slot(property).is_none() {
            return Ok(false);
        }
        self.bump();
        let value: Attribute = match keyword {
            "align" => self.integer::<i64>()?.into(),
            "prefalign" => self.parenthesized(Self::integer::<i64>)?.into(),
            "comdat" => self.comdat_reference(symbol)?.into(),
            "prefix" | "prologue" => {
                let data = self.typed_constant()?;
                self.made(symbol.start, Attribute::try_new(data))?
            }
            "personality" => {
                // MLIR's property can only hold a symbol, so any other constant has a property of its own.
                let personality = self.typed_constant()?;
                if personality.ty() == pointer(0) && personality.value().is::<SymbolRef>() {
                    personality.value().clone()
                } else {
                    property = "personality_value";
                    self.made(symbol.start, Attribute::try_new(personality))?
                }
            }
            _ => self.string()?.into(),
        };
        state.set_property(property, value);
        Ok(true)
    }

    /// Reads the `($name)` after `comdat`. Without it, the comdat has the name of `symbol`.
    fn comdat_reference(&mut self, symbol: Token<'s>) -> Parsed<SymbolRef> {
        let name =
            if self.is_at(b'(') { self.parenthesized(|r| r.expect_token(Kind::Comdat, "a comdat"))? } else { symbol };
        if !self.definitions.comdats.contains(&Name::Text(name.unescaped())) {
            return Err(self.error_at(name.start, format_args!("the comdat `${}` is not defined", name.name())));
        }
        Ok(SymbolRef::new(COMDAT_TABLE).then(&name.unescaped()[..]))
    }
}
