//! Ops from `Op` records.
//!
//! This module adds the fields and the syntax. Its submodules add what follows from the op's traits.

pub(crate) mod effects;
mod inference;
mod names;
mod scope;
mod shapes;
mod traits;
mod typing;

use std::sync::{Arc, OnceLock};

use isogloss_ir::define::{Arity, OpDescription, RegionShape, Sizing, TypeSet};
use isogloss_ir::{Op, OpName, Registry, Verdict, ensure};
use isogloss_tablegen::Record;
use rustc_hash::FxHashMap;

pub(crate) use self::traits::{core_trait, has_no_rule};
pub(crate) use self::typing::exactly_same_types;
use crate::attributes::would_take_type;
use crate::cpp::{Value, plain_path};
use crate::dialect::Definer;
use crate::hooks::SyntaxHook;
use crate::records::{
    self, Format, TraitName, Variable, base_type, condition, documentation, ir_name, is_set, summary, text, variables,
};
use crate::report::{GapKind, Gaps};
use crate::{LoadError, OpHooks};

/// What an `Op` record says.
pub(crate) struct OpRecord<'r> {
    pub(crate) record: Record<'r>,
    pub(crate) name: String,
    /// The operands, attributes and native properties, in the order of the record.
    pub(crate) arguments: Vec<Variable<'r>>,
    pub(crate) results: Vec<Variable<'r>>,
    pub(crate) regions: Vec<Variable<'r>>,
    pub(crate) successors: Vec<Variable<'r>>,
    pub(crate) traits: Vec<Record<'r>>,
}

impl<'r> OpRecord<'r> {
    pub(crate) fn new(record: Record<'r>) -> Result<Self, LoadError> {
        let name = ir_name(record).unwrap_or_default();
        let list = |field| {
            variables(record, field).map_err(|why| LoadError::at(record, format!("'{name}' cannot be defined: {why}")))
        };
        let mut arguments = list("arguments")?;
        // A derived attribute is computed in C++, and not stored.
        arguments.retain(|argument| !argument.constraint.is_a("DerivedAttr"));
        let (results, regions, successors) = (list("results")?, list("regions")?, list("successors")?);
        Ok(Self { record, name, arguments, results, regions, successors, traits: records::traits(record) })
    }

    pub(crate) fn operands(&self) -> impl Iterator<Item = &Variable<'r>> + Clone {
        self.arguments.iter().filter(|argument| argument.constraint.is_a("TypeConstraint"))
    }

    pub(crate) fn properties(&self) -> impl Iterator<Item = &Variable<'r>> + Clone {
        self.arguments.iter().filter(|argument| !argument.constraint.is_a("TypeConstraint"))
    }

    /// Its native trait or interface with this C++ name.
    pub(crate) fn find_trait(&self, name: &str) -> Option<TraitName<'r>> {
        self.traits.iter().filter_map(|&it| TraitName::of(it)).find(|it| it.name == name)
    }

    pub(crate) fn has_trait(&self, name: &str) -> bool {
        self.find_trait(name).is_some()
    }

    /// The first thing that `find` finds in the C++ that the record adds to the op's class.
    pub(crate) fn find_in_code<T>(&self, find: impl Fn(&'r str) -> Option<T>) -> Option<T> {
        ["extraClassDeclaration", "extraClassDefinition"].iter().find_map(|field| find(self.record.string(field)?))
    }

    fn sizing(&self, recorded: &str, equal: &str) -> Sizing {
        match (self.has_trait(recorded), self.has_trait(equal)) {
            (true, _) => Sizing::Recorded,
            (_, true) => Sizing::Equal,
            _ => Sizing::AsNeeded,
        }
    }
}

/// Whether an attribute is only present or absent.
pub(crate) fn is_flag(constraint: Record<'_>) -> bool {
    let may_be_absent = is_set(constraint, "isOptional") || text(constraint, "defaultValue") == Some("false");
    text(constraint, "storageType").map(plain_path) == Some("UnitAttr") && may_be_absent
}

/// The ops that other ops end their regions with. Each is filled in once all ops of the dialect are defined.
type Terminators = FxHashMap<String, Arc<OnceLock<OpName>>>;

/// A property that the syntax spells before a `:`.
struct BeforeColon {
    slot: usize,
    /// Whether the syntax leaves out the name of its attribute.
    is_short: bool,
}

/// The state of defining one op.
struct OpDefiner<'d, 'r> {
    dialect: &'d mut Definer<'r>,
    op: &'d OpRecord<'r>,
    description: OpDescription,
    gaps: Gaps,
    /// Why the op's syntax cannot be read, even if it compiles.
    obstacle: Option<String>,
}

impl<'r> Definer<'r> {
    pub(crate) fn define_ops(&mut self, registry: &mut Registry) -> Result<(), LoadError> {
        let mut terminators = Terminators::default();
        for &record in &self.catalog.ops {
            let op = OpRecord::new(record)?;
            let description = OpDescription::new(&op.name);
            let definer = OpDefiner { dialect: self, op: &op, description, gaps: Gaps::of(&op.name), obstacle: None };
            registry.op_named(definer.define(&mut terminators)?);
        }
        for name in registry.ops() {
            if let Some(slot) = terminators.get(name.as_str()) {
                slot.get_or_init(|| name);
            }
        }
        Ok(())
    }
}

impl<'r> OpDefiner<'_, 'r> {
    fn define(mut self, terminators: &mut Terminators) -> Result<OpName, LoadError> {
        let (op, record) = (self.op, self.op.record);
        let format = Format::new(record.string("assemblyFormat").unwrap_or_default());
        self.description.document(documentation(record));
        self.add_fields(&format);

        let all_hooks = self.dialect.hooks;
        let own = all_hooks.of_op(&op.name, &self.description);
        let lacks_syntax = is_set(record, "hasCustomAssemblyFormat")
            && record.string("assemblyFormat").is_none()
            && own.is_none_or(|hooks| hooks.syntax.is_none());
        let shared = all_hooks.of_interface(|name| lacks_syntax && op.has_trait(name), &self.description);
        let hooks: Vec<&OpHooks> = shared.into_iter().chain(own).collect();

        self.add_traits(terminators);
        self.add_effects();
        self.add_result_names();
        for edit in hooks.iter().flat_map(|hooks| &hooks.edits) {
            edit(&mut self.description);
        }
        let has_verifier = is_set(record, "hasVerifier") || is_set(record, "hasRegionVerifier");
        if has_verifier && !hooks.iter().any(|hooks| hooks.has_verifier) {
            self.gaps.add(GapKind::Verifier, "its verifier is written in C++");
        }
        self.add_syntax(&hooks);

        self.dialect.loaded.gaps.append(&mut self.gaps.found);
        self.description.try_finish().map_err(|why| LoadError::at(record, why))
    }

    fn add_fields(&mut self, format: &Format) {
        let op = self.op;
        let operands = op.sizing("AttrSizedOperandSegments", "SameVariadicOperandSize");
        self.description.sizing(operands, op.sizing("AttrSizedResultSegments", "SameVariadicResultSize"));
        if self.dialect.catalog.dialect.bit("usePropertiesForAttributes") == Some(false) {
            self.description.properties_as_attributes();
        }
        for argument in &op.arguments {
            if argument.constraint.is_a("TypeConstraint") {
                let types = self.types_of(argument, format);
                self.description.add_operand(&argument.name, argument.arity(), types);
            } else {
                self.add_property(argument, format);
            }
        }
        for result in &op.results {
            let types = self.types_of(result, format);
            self.description.add_result(&result.name, result.arity(), types);
        }
        for (position, region) in op.regions.iter().enumerate() {
            self.add_region(region, position);
        }
        for successor in &op.successors {
            self.description.successor(&successor.name, successor.arity());
        }
        for field in op.arguments.iter().chain(&op.results) {
            if let Some(doc) = field.documentation() {
                self.description.document_field(&field.name, doc.to_owned());
            }
        }
    }

    fn types_of(&mut self, field: &Variable<'r>, format: &Format) -> TypeSet {
        let checked = self.dialect.type_set(base_type(field.constraint));
        self.gaps.add_unknown(&checked.unknown);
        let spelled = format!("type(${})", field.name);
        let is_short = format.contains(&spelled) && !format.contains(&format!("qualified({spelled})"));
        let class = text(field.constraint, "cppType").filter(|_| is_short);
        class
            .and_then(|class| self.dialect.implied_name(class))
            .map_or(checked.set, |name| checked.set.implying_name(&name))
    }

    fn add_property(&mut self, field: &Variable<'r>, format: &Format) {
        let Variable { name, constraint, .. } = field;
        if constraint.is_a("Property") {
            if !self.dialect.add_native(&mut self.description, name, *constraint, &mut self.gaps)
                && format.spells_directly(name)
            {
                self.obstacle = Some(format!("the syntax of the property `{name}` is written in C++"));
            }
            return;
        }
        if is_flag(*constraint) {
            self.description.flag(name);
            return;
        }
        let checked = self.dialect.attribute_set(*constraint);
        self.gaps.add_unknown(&checked.unknown);
        let presence = self.dialect.presence(name, *constraint, checked.set, &mut self.gaps);
        let set =
            self.dialect.spell_attribute(checked.set, *constraint, format.contains(&format!("qualified(${name})")));
        self.description.add_property(name, presence, set);
    }

    fn add_region(&mut self, field: &Variable<'r>, position: usize) {
        let expression = self.dialect.expression(&condition(field.constraint));
        self.gaps.add_unknown(&expression.unknown);
        let allowed = [0, 1, 2, 3].map(|blocks| expression.allows(&Value::Region(blocks)));
        let shape = match allowed {
            [false, true, false, false] => RegionShape::OneBlock,
            [true, true, false, false] => RegionShape::AtMostOneBlock,
            _ if self.op.has_trait("SingleBlock") => RegionShape::AtMostOneBlock,
            _ => RegionShape::AnyBlocks,
        };
        self.description.region(&field.name, field.arity(), shape);
        if shape != RegionShape::OneBlock && !expression.is_constant() {
            let count = if field.arity() == Arity::One { 1 } else { usize::MAX };
            let message = format!("needs `{}` to be a {}", field.name, summary(field.constraint));
            self.description.constraint(move |op| {
                let mut regions = op.regions().skip(position).take(count);
                ensure_holds(
                    op,
                    regions.all(|region| expression.allows(&Value::Region(region.blocks().count()))),
                    &message,
                )
            });
        }
    }

    fn add_syntax(&mut self, hooks: &[&OpHooks]) {
        let record = self.op.record;
        let hook = hooks.iter().find_map(|hooks| hooks.syntax.as_ref());
        let syntax = match hook {
            Some(SyntaxHook::String(text)) => Some(text.as_str()),
            Some(SyntaxHook::Functions(_)) => None,
            None => record.string("assemblyFormat"),
        };
        let format = Format::new(syntax.unwrap_or_default());
        self.add_type_rules(&format);
        let outcome = match (syntax, hook) {
            (Some(text), _) => self.add_syntax_string(text),
            (_, Some(SyntaxHook::Functions(apply))) => {
                apply(&mut self.description);
                Ok(())
            }
            _ if is_set(record, "hasCustomAssemblyFormat") => Err("no hook supplies its parser and printer".to_owned()),
            _ => return,
        };
        if let Err(cause) = outcome {
            self.description.missing_syntax(&cause);
            self.gaps.add(GapKind::Syntax, cause);
            return;
        }
        let test = hooks.iter().find_map(|hooks| hooks.custom_if.clone());
        let before_colons = self.properties_before_colons(&format);
        self.description.custom_if(move |op| {
            let takes_type =
                |it: &BeforeColon| op.property_at(it.slot).is_some_and(|value| would_take_type(value, it.is_short));
            op.fits_syntax() && !before_colons.iter().any(takes_type) && test.as_ref().is_none_or(|test| test(op))
        });
    }

    fn properties_before_colons(&self, format: &Format) -> Vec<BeforeColon> {
        let mut found = Vec::new();
        for (slot, Variable { name, constraint, .. }) in self.op.properties().enumerate() {
            if format.spells_directly(name) && format.has_colon_after(name) {
                let class =
                    text(*constraint, "storageType").filter(|_| !format.contains(&format!("qualified(${name})")));
                found.push(BeforeColon {
                    slot,
                    is_short: class.and_then(|class| self.dialect.implied_name(class)).is_some(),
                });
            }
        }
        found
    }

    /// `text` with the type of each operand in place of `type(operands)`, if that means the same. The core infers no type
    /// from such a list.
    fn with_each_operand_type(&self, text: &str) -> String {
        let are_single = self.op.operands().all(|field| field.arity() == Arity::One);
        if !are_single || self.op.operands().next().is_none() || text.contains("custom<") {
            return text.to_owned();
        }
        let each: Vec<String> = self.op.operands().map(|field| format!("type(${})", field.name)).collect();
        text.replace("qualified(type(operands))", "type(operands)").replace("type(operands)", &each.join(" `,` "))
    }

    /// Gives the op the syntax `text`, or says why it cannot have it.
    fn add_syntax_string(&mut self, text: &str) -> Result<(), String> {
        if let Some(obstacle) = self.obstacle.take() {
            return Err(obstacle);
        }
        for name in Format::new(text).directives() {
            let found = self.dialect.hooks.directives_for(name, self.dialect.catalog.name, &self.op.name);
            if found.is_empty() {
                return Err(format!("no hook supplies the directive `{name}`"));
            }
            for directive in found {
                self.description.directive(name, directive);
            }
        }
        let text = self.with_each_operand_type(text);
        self.description.try_lenient_syntax_string(&text).map_err(|why| match why.split_once(" cannot be inferred") {
            Some((what, _)) => format!("no hook supplies the inference of {what}"),
            None => why,
        })
    }
}

/// The verdict of a rule that `message` states.
fn ensure_holds(op: Op<'_>, holds: bool, message: &str) -> Verdict {
    ensure!(op, holds, "{message}");
    Ok(())
}
