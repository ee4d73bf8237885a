//! The sets of attributes that `Attr` records describe, and how an `assemblyFormat` spells them.

use isogloss_ir::attributes::{DenseArray, OpaqueAttribute};
use isogloss_ir::define::{AttributeSet, ParametricAttribute, Presence, PropertyValue, SymbolName};
use isogloss_ir::{Attribute, Parsed, Parser, Type};
use isogloss_tablegen::Record;

use crate::cpp::classes::dense_array_element;
use crate::cpp::{Value, plain_path};
use crate::dialect::{Checked, Definer};
use crate::enums::Enumeration;
use crate::records::{Format, base_attribute, condition, is_set, summary, text};
use crate::report::{GapKind, Gaps};

impl<'r> Definer<'r> {
    /// The attributes of `constraint`, spelled in full.
    pub(crate) fn attribute_set(&mut self, constraint: Record<'r>) -> Checked<AttributeSet> {
        if let Some(known) = self.attribute_sets.get(&constraint) {
            return known.clone();
        }
        let expression = self.expression(&condition(constraint));
        let unknown = expression.unknown.as_slice().into();
        let words = if text(constraint, "summary").is_some() { constraint } else { base_attribute(constraint) };
        let set = AttributeSet::new(summary(words), move |it| expression.allows(&Value::Attribute(it.clone())));
        self.attribute_sets.insert(constraint, Checked { set, unknown });
        self.attribute_sets[&constraint].clone()
    }

    /// Whether an op must have the attribute, and its default.
    ///
    /// MLIR stores the default of a `DefaultValuedAttr` in each op. It does not store that of a
    /// `DefaultValuedOptionalAttr`, whose absence therefore shows in the generic form. So that one is only optional here.
    pub(crate) fn presence(&self, name: &str, constraint: Record<'r>, set: AttributeSet, gaps: &mut Gaps) -> Presence {
        let default = text(constraint, "defaultValue");
        if is_set(constraint, "isOptional") || (default.is_some() && text(constraint, "constBuilderCall").is_none()) {
            return Presence::Optional;
        }
        let Some(default) = default else { return Presence::Required };
        match self.default_attribute(constraint) {
            Some(value) if set.contains(&value) => Presence::Default(value),
            _ => {
                gaps.add(GapKind::Default, format!("`{name}` is `{default}`"));
                Presence::Optional
            }
        }
    }

    pub(crate) fn default_attribute(&self, constraint: Record<'r>) -> Option<Attribute> {
        let call = text(constraint, "constBuilderCall")?.replace("$0", text(constraint, "defaultValue")?);
        self.constant_value(&call).as_attribute().cloned()
    }

    /// `set`, which holds the attributes of `constraint`, spelled as `$name` spells them in an op's `assemblyFormat`.
    pub(crate) fn spell_attribute(
        &self,
        set: AttributeSet,
        constraint: Record<'r>,
        is_qualified: bool,
    ) -> AttributeSet {
        let base = base_attribute(constraint);
        if base.is_a("EnumAttrInfo") && text(base, "constBuilderCall").is_some() {
            let cases = Enumeration::new(base);
            return cases.spell(set, cases.integer_type(), true);
        }
        if base.name() == "SymbolNameAttr" {
            return set.spelled(SymbolName::starts, SymbolName::parse, SymbolName::print);
        }
        let class = text(constraint, "storageType").unwrap_or_default();
        let builder = constraint.def("valueType").and_then(|ty| text(ty, "builderCall"));
        match builder.and_then(|call| self.constant_value(call).as_type()) {
            Some(ty) => set.spelled(
                start_test(class),
                move |p| read_without_type(p, ty),
                |it, p| _ = p.attribute_without_type(it),
            ),
            None if is_qualified => in_full(set, class),
            None => self.spell_by_class(set, class),
        }
    }

    /// `set`, spelled as MLIR spells an attribute that is known to be of the C++ class `class`.
    pub(crate) fn spell_by_class(&self, set: AttributeSet, class: &str) -> AttributeSet {
        if let Some(element) = dense_array_element(plain_path(class)) {
            return set.spelled(
                |p| p.is_at("["),
                move |p| if p.is_at("[") { read_dense_array(p, element) } else { p.attribute() },
                |attribute, p| match attribute.get::<DenseArray>() {
                    Some(array) => {
                        _ = p.text("[").list_with(array.iter(), |p, it| p.attribute_without_type(&it)).text("]")
                    }
                    None => _ = p.print(attribute),
                },
            );
        }
        let Some(name) = self.implied_name(class) else { return in_full(set, class) };
        let starts = self.body_start_test(class);
        let printed_name = name.clone();
        set.spelled(
            move |p| p.is_at("#") || starts(p),
            move |p| p.attribute_without_name(&name),
            // The short form has no place for a type.
            move |attribute, p| match has_type(attribute) {
                true => _ = p.print(attribute),
                false => _ = p.without_name(attribute, &printed_name),
            },
        )
    }

    /// The test of whether the body of a type or attribute of the C++ class `class` is next.
    pub(crate) fn body_start_test(&self, class: &str) -> Box<dyn Fn(&Parser<'_>) -> bool + Send + Sync> {
        let record = self.catalog.payload(class);
        let Some(format) = record.and_then(|record| text(record, "assemblyFormat")) else {
            return Box::new(|p| p.is_at("<") || p.is_at("("));
        };
        if let Some(cases) = record.and_then(|it| it.def("enum")).filter(|_| Format::new(format).starts_with("$")) {
            let keywords = Enumeration::new(cases).as_integers(Type::i64(), false);
            return Box::new(move |p| keywords.is_next(p));
        }
        let first =
            format.trim_start_matches(|c: char| c == '(' || c.is_whitespace()).trim_start_matches("``").trim_start();
        match first.strip_prefix('`').and_then(|rest| rest.split_once('`')).map(|(literal, _)| literal.to_owned()) {
            Some(literal) if !literal.trim().is_empty() => Box::new(move |p| p.is_at(&literal)),
            _ => Box::new(|p| ![">", ")", "]", "}", ",", ":", "{"].iter().any(|end| p.is_at(end))),
        }
    }
}

/// Whether a type follows `attribute` in the text. One that is carried has the type `none` if not.
fn has_type(attribute: &Attribute) -> bool {
    attribute.ty().is_some_and(|ty| ty != Type::none())
}

/// Whether the reader would take a `: type` that follows `attribute` in the text for its own. `is_short` says that the
/// syntax leaves out the name of the attribute where it can.
pub(crate) fn would_take_type(attribute: &Attribute, is_short: bool) -> bool {
    if has_type(attribute) {
        return false;
    }
    if attribute.is::<OpaqueAttribute>() {
        // Only `#dialect.name<body>` has a short form.
        let text = attribute.to_string();
        return !is_short || !text.split_once('<').is_some_and(|(name, _)| name.contains('.'));
    }
    !is_short && attribute.get::<ParametricAttribute>().is_some_and(|loaded| loaded.name().is_typed())
}

fn in_full(set: AttributeSet, class: &str) -> AttributeSet {
    set.spelled(start_test(class), |p| p.attribute(), |attribute, p| _ = p.print(attribute))
}

/// The test of whether an attribute of the C++ class `class` is next, or an alias.
fn start_test(class: &str) -> fn(&Parser<'_>) -> bool {
    match plain_path(class) {
        "StringAttr" => |p| p.is_at("\"") || p.is_at("#"),
        "SymbolRefAttr" | "FlatSymbolRefAttr" => |p| p.is_at("@") || p.is_at("#"),
        "ArrayAttr" => |p| p.is_at("[") || p.is_at("#"),
        "DictionaryAttr" => |p| p.is_at("{") || p.is_at("#"),
        "IntegerAttr" | "FloatAttr" | "BoolAttr" => {
            |p| p.is_at_number() || p.is_at("true") || p.is_at("false") || p.is_at("#")
        }
        _ => |p| p.is_at_attribute(),
    }
}

/// Reads an attribute that has the type `ty` if it is a number or a string.
fn read_without_type(p: &mut Parser<'_>, ty: Type) -> Parsed<Attribute> {
    let is_number = p.is_at_number() && (ty.bit_width().is_some() || ty.is_index());
    if is_number || p.is_at("\"") { p.attribute_of(ty) } else { p.attribute() }
}

/// Reads `[1, 2]`.
fn read_dense_array(p: &mut Parser<'_>, element: Type) -> Parsed<Attribute> {
    p.checked(|p| {
        let scalars: Vec<Attribute> = p.delimited("[", "]", |p| read_without_type(p, element))?;
        Ok(DenseArray::new(element, scalars).map(Attribute::from))
    })
}
