//! Types and attributes from `TypeDef` and `AttrDef` records.
//!
//! One whose syntax is not understood gets no definition. It is carried as text, which keeps it whole and lets
//! constraints still tell its kind.

use isogloss_ir::define::{AttributeSet, ParametricDescription};
use isogloss_ir::{Attribute, Registry};
use isogloss_tablegen::{DagArgument, Record};

use crate::PayloadHooks;
use crate::cpp::{Absent, Value, plain_path};
use crate::dialect::Definer;
use crate::enums::Enumeration;
use crate::parameters::{Representation, or_absent};
use crate::records::{
    Format, TraitName, condition, documentation, in_namespace, ir_name, is_set, sigil, summary, text, traits,
};
use crate::report::{GapKind, Gaps};

/// One entry of `parameters`.
#[derive(Clone, Copy)]
pub(crate) struct Parameter<'r> {
    pub(crate) name: &'r str,
    pub(crate) cpp_type: &'r str,
    /// `None` if it is only a string that names a C++ type.
    pub(crate) record: Option<Record<'r>>,
}

impl<'r> Parameter<'r> {
    pub(crate) fn all(payload: Record<'r>) -> Vec<Self> {
        let parameter = |argument: DagArgument<'r>| {
            let record = argument.value.as_def();
            let cpp_type = record.and_then(|it| text(it, "cppType").or_else(|| text(it, "storageType")));
            let cpp_type = cpp_type.or(argument.value.as_str()).unwrap_or_default();
            Self { name: argument.name.unwrap_or_default(), cpp_type, record }
        };
        payload.dag("parameters").into_iter().flat_map(|dag| dag.arguments()).map(parameter).collect()
    }

    /// Whether it is the type of its attribute.
    fn is_own_type(self) -> bool {
        self.record.is_some_and(|record| record.is_a("AttributeSelfTypeParameter"))
    }

    pub(crate) fn default(self) -> Option<&'r str> {
        text(self.record?, "defaultValue")
    }
}

impl<'r> Definer<'r> {
    pub(crate) fn define_payloads(&mut self, registry: &mut Registry) {
        // A default value may be another attribute of the dialect, which must be defined first.
        let makes_attribute = |it: Parameter<'_>| it.default().is_some_and(|default| default.contains("::get("));
        let mut records = self.catalog.payloads.clone();
        records.sort_by_key(|&record| Parameter::all(record).into_iter().any(makes_attribute));
        for record in records {
            let Some(name) = ir_name(record) else { continue };
            let subject = format!("{}{name}", sigil(record));
            let mut gaps = Gaps::of(&subject);
            if let Err(cause) = self.define_payload(record, &subject, registry, &mut gaps) {
                gaps = Gaps::of(&subject);
                gaps.add(GapKind::Syntax, cause);
                self.loaded.carried.insert(subject);
            }
            self.loaded.gaps.extend(gaps.found);
        }
    }

    /// Defines the type or attribute `subject`, or says why it must be carried as text.
    fn define_payload(
        &mut self,
        record: Record<'r>,
        subject: &str,
        registry: &mut Registry,
        gaps: &mut Gaps,
    ) -> Result<(), String> {
        let name = &subject[1..];
        let no_hooks = PayloadHooks::default();
        let hooks = self.hooks.payloads.get(subject).unwrap_or(&no_hooks);
        let syntax = match (&hooks.syntax, record.string("assemblyFormat")) {
            (Some(text), _) => text,
            (None, _) if is_set(record, "hasCustomAssemblyFormat") => return Err("its syntax is written in C++".into()),
            (None, text) => text.unwrap_or_default(),
        };
        let format = Format::new(syntax);
        let mut description = ParametricDescription::new(name);
        description.document(&documentation(record)).lenient_syntax_string(syntax);
        // The type of a constant follows it, and is no part of its own syntax.
        let (own_types, parameters): (Vec<_>, Vec<_>) =
            Parameter::all(record).into_iter().partition(|it| it.is_own_type());
        if !own_types.is_empty() || has_trait(record, "TypedAttr") {
            description.typed();
        }
        for parameter in parameters {
            self.add_parameter(&mut description, parameter, &format, hooks, gaps)?;
        }
        for called in format.directives() {
            let hook = hooks.directives.iter().find(|directive| directive.name == called);
            let hook = hook.ok_or_else(|| format!("no hook supplies the directive `{called}`"))?;
            let (parse, print) = (hook.parse.clone(), hook.print.clone());
            description.directive(called, move |p| parse(p), move |values, p| print(values, p));
        }
        add_traits(&mut description, record, gaps);

        if subject.starts_with('!') {
            let kind = description.finish_type().map_err(|why| why.to_string())?;
            registry.type_named(kind);
            self.loaded.types.insert(name.to_owned(), kind);
        } else {
            let kind = description.finish_attribute().map_err(|why| why.to_string())?;
            registry.attribute_named(kind);
            self.loaded.attributes.insert(name.to_owned(), kind);
            self.loaded.enumerations.extend(record.def("enum").map(|cases| (name.to_owned(), Enumeration::new(cases))));
        }
        Ok(())
    }

    fn add_parameter(
        &self,
        description: &mut ParametricDescription,
        parameter: Parameter<'r>,
        format: &Format,
        hooks: &PayloadHooks,
        gaps: &mut Gaps,
    ) -> Result<(), String> {
        let Parameter { name, cpp_type, record } = parameter;
        let is_spelled = format.spells_directly(name) || format.contains("params");
        let Representation { mut set, zero } =
            match self.parameter(cpp_type, record, format.contains(&format!("qualified(${name})"))) {
                Some(known) => known,
                None if is_spelled => {
                    return Err(format!("no hook supplies a parameter of type `{}`", plain_path(cpp_type)));
                }
                None => Representation::nullable(AttributeSet::of::<Attribute>()),
            };
        if let Some(constraint) = record.filter(|record| record.is_a("Constraint")) {
            let expression = self.expression(&condition(constraint));
            gaps.add_unknown(&expression.unknown);
            set = set.only(summary(constraint), move |it| expression.allows(&Value::Attribute(it.clone())));
        }
        let default = match (hooks.defaults.iter().find(|(known, _)| known == name), parameter.default()) {
            (Some((_, value)), _) => value.clone(),
            (None, Some(_)) if record.is_some_and(|record| record.is_a("OptionalParameter")) => zero,
            // A default that cannot be evaluated is still left out of the text, as a null is.
            (None, Some(code)) => self.constant_value(code).to_parameter().unwrap_or_else(|| Attribute::new(Absent)),
            (None, None) => {
                description.parameter(name, set);
                return Ok(());
            }
        };
        match set.contains(&default) && !default.is::<Absent>() {
            true => description.default_parameter(name, set, default),
            false => description.default_parameter(name, or_absent(set), Attribute::new(Absent)),
        };
        Ok(())
    }
}

fn has_trait(payload: Record<'_>, name: &str) -> bool {
    traits(payload).into_iter().filter_map(TraitName::of).any(|found| found.name == name)
}

fn add_traits(description: &mut ParametricDescription, record: Record<'_>, gaps: &mut Gaps) {
    // Whether vectors and memrefs may hold a type is an interface, which C++ can attach from outside.
    description.element();
    if is_set(record, "genMnemonicAlias") {
        description.alias(text(record, "mnemonic").unwrap_or_default());
    }
    if is_set(record, "genVerifyDecl") {
        gaps.add(GapKind::Verifier, "its verifier is written in C++");
    }
    for declared in traits(record) {
        match TraitName::of(declared) {
            Some(TraitName { name, .. }) if declared.is_a("Interface") => {
                _ = description.add_trait(&in_namespace(declared, name))
            }
            Some(TraitName { name, .. }) => _ = description.add_trait(name),
            None => gaps.add(GapKind::Verifier, format!("the trait that {}", summary(declared))),
        }
    }
}
