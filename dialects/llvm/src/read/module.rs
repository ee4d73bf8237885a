//! The top level of a file. Its [functions](super::function) and [globals](super::global) have modules of their own.

use isogloss_ir::attributes::Array;
use isogloss_ir::define::Enumeration;
use isogloss_ir::{Attribute, BlockId, BlockPoint, Dictionary, InsertPoint, Ir, OpDef, Parsed, Scanner, Text};

use super::Reader;
use super::body::PendingBody;
use super::lexer::{Kind, Token};
use super::summary::Summary;
use crate::attributes::{ASM_LINE, ASM_SETTINGS, ComdatKind, DATA_LAYOUT, MODULE_ASM, SOURCE_FILENAME, TARGET_TRIPLE};
use crate::ops;
use crate::spelling::COMDAT_TABLE;

impl<'s> Reader<'s> {
    /// Reads the whole file into `ir`, except for the bodies of functions, which it returns.
    pub(super) fn top_level(&mut self, ir: &mut Ir, summary: &mut Summary) -> Parsed<Vec<PendingBody<'s>>> {
        let root = ir.root().id();
        let mut bodies = Vec::new();
        let mut assembly = Vec::new();
        let mut comdat_table = None;
        loop {
            match (self.token.kind, self.word()) {
                (Kind::End, _) => break,
                (Kind::Global, _) => self.global(ir)?,
                (Kind::Metadata, _) => self.metadata_definition(ir)?,
                (Kind::Comdat, _) => self.comdat_definition(ir, &mut comdat_table)?,
                (Kind::Local, _) => self.type_definition()?,
                (Kind::Punct(b'^'), _) => self.summary_entry(summary)?,
                (_, "define" | "declare") => bodies.extend(self.function(ir)?),
                (_, "attributes") if self.peek().kind == Kind::Hash => self.attribute_group_definition()?,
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
                _ => return Err(self.expected("a definition or declaration")),
            }
        }
        if !assembly.is_empty() {
            ir.set_attribute(root, MODULE_ASM, Attribute::new(assembly.into_iter().collect::<Array>()));
        }
        Ok(bodies)
    }

    /// Reads `name =`, where the name may be any token, and returns the name.
    pub(super) fn defined_name(&mut self) -> Parsed<Token<'s>> {
        let name = self.bump();
        self.expect(b'=')?;
        Ok(name)
    }

    /// Reads `keyword = "text"`, and returns the text.
    fn assigned_string(&mut self) -> Parsed<Text> {
        self.defined_name()?;
        self.string()
    }

    /// Reads `%name = type ...`. It makes no op, but is parsed even if nothing uses it, to report its errors.
    fn type_definition(&mut self) -> Parsed<()> {
        let name = self.defined_name()?;
        self.named_type(name)?;
        let parsed = self.definitions.types[&name.name()].parsed.get();
        self.seek(parsed.expect("the type was just parsed").end);
        Ok(())
    }

    /// Reads `attributes #7 = { ... }`, which makes no op either.
    fn attribute_group_definition(&mut self) -> Parsed<()> {
        self.bump();
        let name = self.defined_name()?;
        let (_, text) = self.attribute_group(name)?;
        self.seek(text.end);
        Ok(())
    }

    /// Reads `module asm "line"`. Since LLVM 23 there may be several lines, with settings before them.
    fn module_assembly(&mut self, lines: &mut Vec<Attribute>) -> Parsed<()> {
        self.bump();
        self.expect_word("asm")?;
        let start = self.token.start;
        let settings = self.assembly_settings()?;
        let settings_length = self.token.start - start;
        loop {
            if settings.is_empty() {
                lines.push(self.string()?.into());
            } else {
                // Each line gets its own copy of the settings.
                self.charge(start, settings_length)?;
                let mut line = settings.clone();
                line.insert(ASM_LINE, self.string()?);
                lines.push(Attribute::new(line));
            }
            if self.token.kind != Kind::String {
                return Ok(());
            }
        }
    }

    /// Reads `(target_cpu: "name", ...)` if it is next.
    fn assembly_settings(&mut self) -> Parsed<Dictionary> {
        let mut settings = Dictionary::new();
        if self.eat(b'(') {
            while self.has_next_item(b')', settings.is_empty())? {
                if self.token.kind != Kind::Label || !ASM_SETTINGS.contains(&self.token.as_str()) {
                    return Err(self.expected("`target_features:` or `target_cpu:`"));
                }
                let name = self.bump().as_str();
                settings.insert(name, self.string()?);
            }
        }
        Ok(settings)
    }

    /// Reads `!7 = node` or `!name = !{...}`.
    fn metadata_definition(&mut self, ir: &mut Ir) -> Parsed<()> {
        let name = self.defined_name()?;
        let node_start = self.token.start;
        let node = self.node()?;
        let (op, key) = match name.number() {
            Some(id) => (ops::MetadataEntry::op_name(), i64::from(id).into()),
            None if name.text[0].is_ascii_digit() => {
                return Err(self.error_at(name.start, "this id is past the limit of 32 bits"));
            }
            None if self.source.bytes()[node_start..].starts_with(b"!{") => {
                (ops::NamedMetadata::op_name(), Text::from(&name.unescaped()[..]).into())
            }
            None => return Err(self.error_at(node_start, "expected `!{`")),
        };
        // Both ops declare the key as their first property, and the node as their second.
        let mut state = self.state_at(op, name.start);
        state.set_property_at(0, Some(key)).set_property_at(1, Some(node));
        ir.builder_at_end().insert(state);
        Ok(())
    }

    /// Reads `$name = comdat any`. All comdats go into the block `table` of one op, which the first of them creates.
    fn comdat_definition(&mut self, ir: &mut Ir, table: &mut Option<BlockId>) -> Parsed<()> {
        let name = self.defined_name()?;
        self.expect_word("comdat")?;
        let kind = self.expect_keyword("a kind of comdat, such as `any`", ComdatKind::from_keyword)?;
        let location = self.location_at(name.start);
        let table = *table.get_or_insert_with(|| {
            let op = ops::Comdat::build(ir.builder_at_end().at(location.clone()), COMDAT_TABLE);
            ir.create_block(BlockPoint::End(ir.op(op).region(0).id()), [])
        });
        ops::ComdatSelector::build(ir.builder(InsertPoint::End(table)).at(location), &name.unescaped()[..], kind);
        Ok(())
    }
}
