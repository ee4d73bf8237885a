//! The declarations of enumerations, types and attributes.

use isogloss_syntax::Names as SyntaxNames;
use isogloss_syntax::payload;
use isogloss_tablegen::Record;

use super::names::{Names, camel_case, snake_case};
use super::{Item, Porter, documentation_or, one_line};
use crate::catalog::Named;
use crate::cpp::{last_segment, plain_path};
use crate::enums::Enumeration;
use crate::parameters::{LIST_TEMPLATES, template_argument};
use crate::payload::Parameter;
use crate::records::{Format, TraitName, ir_name, is_set, sigil, text, traits};

/// One field of a ported type or attribute.
struct Field<'r> {
    parameter: Parameter<'r>,
    rust_name: String,
    ty: String,
    /// The attribute that gives its default, if it has one and is no `Option`.
    default: Option<String>,
}

/// The cases of the `EnumInfo` in `record` that have values of their own, each with the name of its variant.
fn variants(cases: &Enumeration) -> Vec<(String, &crate::enums::Case)> {
    let mut names = Names::default();
    let is_first = |&(position, case): &(usize, &crate::enums::Case)| {
        cases.cases[..position].iter().all(|it| it.value != case.value)
    };
    cases
        .cases
        .iter()
        .enumerate()
        .filter(is_first)
        .map(|(_, case)| (names.fresh(&camel_case(&case.symbol)), case))
        .collect()
}

impl<'r> Porter<'r> {
    pub(super) fn declare_payloads(&mut self) {
        let catalog = self.catalog;
        // Any may be a parameter of another, so all are named first.
        for &record in &catalog.payloads {
            let name = self.names.fresh(&camel_case(text(record, "cppClassName").unwrap_or(record.name())));
            self.declared.insert(record, name);
        }
        for &record in &catalog.payloads {
            match record.def("enum") {
                Some(cases) => self.declare_enumeration(record, cases),
                None => self.declare_payload(record),
            }
        }
    }

    /// The Rust type of the enumeration `cases` where it is held as an integer. It is declared on first use.
    pub(super) fn integer_enumeration(&mut self, cases: Record<'r>) -> Option<String> {
        let enumeration = Enumeration::new(cases);
        if !matches!(enumeration.width, 32 | 64) || enumeration.cases.is_empty() {
            return None;
        }
        if !self.declared.contains_key(&cases) {
            let name = self.names.fresh(&camel_case(text(cases, "className")?));
            self.declared.insert(cases, name);
            self.declare_enumeration(cases, cases);
        }
        self.declared.get(&cases).cloned()
    }

    /// The Rust expression for the C++ `value` of the enumeration `cases`, whose Rust type is `ty`.
    pub(super) fn case_of(cases: Record<'_>, ty: &str, value: &str) -> Option<String> {
        let enumeration = Enumeration::new(cases);
        let symbol = Some(last_segment(value)).filter(|_| !value.contains('|'))?;
        let (variant, _) = variants(&enumeration).into_iter().find(|(_, case)| case.symbol == symbol)?;
        // The macro for flags makes a constant of each variant.
        let name = if enumeration.separator.is_some() { snake_case(&variant).to_uppercase() } else { variant };
        Some(format!("{ty}::{name}"))
    }

    /// Declares `record`, which is an `EnumAttr` that holds `cases`, or else is `cases` itself.
    fn declare_enumeration(&mut self, record: Record<'r>, cases: Record<'r>) {
        let (name, enumeration) = (self.declared[&record].clone(), Enumeration::new(cases));
        let mut item = Item::default();
        let mut options = vec![format!("i{}", enumeration.width)];
        if let Some(attribute) = ir_name(record).filter(|_| record != cases) {
            options = vec![format!("{attribute:?}")];
            self.list("enums", &name);
            let format = record.string("assemblyFormat").unwrap_or_default();
            if !Format::new(format).starts_with("`<`$value`>`") {
                item.todo(format!(
                    "this is spelled `#{attribute}<keyword>`, but TableGen gives it the syntax {format:?}"
                ));
            }
        }
        item.document("", text(cases, "summary").unwrap_or(&name));
        let mut declared = variants(&enumeration);
        let none = crate::enums::Case { keyword: "none".into(), symbol: String::new(), value: 0 };
        if let Some(separator) = &enumeration.separator {
            options.push(format!("separator = {separator:?}"));
            options.extend((record == cases).then(|| "quoted".to_owned()));
            if enumeration.keyword_of(0).is_none() {
                declared.insert(0, ("NoFlags".into(), &none));
            }
        }
        item.attribute(&self.import(if enumeration.separator.is_some() { "flags" } else { "enumeration" }), &options);
        item.line(format!("pub enum {name} {{"));
        for (variant, case) in declared {
            item.line(format!("    /// `{}`", case.keyword.escape_debug()));
            if snake_case(&variant) != case.keyword || variant.contains(|letter: char| letter.is_ascii_digit()) {
                item.line(format!("    #[keyword = {:?}]", case.keyword));
            }
            item.line(format!("    {variant} = {},", case.value));
        }
        item.line("}");
        self.items.push(item);
    }

    fn declare_payload(&mut self, record: Record<'r>) {
        let (name, in_ir) = (self.declared[&record].clone(), ir_name(record).unwrap_or_default());
        let is_type = sigil(record) == '!';
        self.list(if is_type { "types" } else { "attributes" }, &name);
        let mut item = Item::default();
        let mut names = Names::default();
        let mut fields = Vec::new();
        for parameter in Parameter::all(record) {
            fields.push(self.field(parameter, names.fresh(&snake_case(parameter.name)), &mut item));
        }
        let mut options = vec![format!("{in_ir:?}")];
        match record.string("assemblyFormat").map(one_line) {
            Some(format) => match check_syntax(&fields, &format) {
                Ok(()) => options.push(format!("syntax = {format:?}")),
                Err(why) => item.todo(format!("write `parse` and `print` for the syntax {format:?}: {why}")),
            },
            None if is_set(record, "hasCustomAssemblyFormat") => {
                item.todo("write `parse` and `print`, which are in C++")
            }
            None => {}
        }
        if is_set(record, "genVerifyDecl") {
            item.todo("write `verify`, which is in C++");
        }
        for declared in traits(record).into_iter().filter_map(TraitName::of) {
            match declared.name {
                "MemRefElementTypeInterface" | "VectorElementTypeInterface"
                    if options.iter().any(|it| it == "element") => {}
                "MemRefElementTypeInterface" | "VectorElementTypeInterface" => options.push("element".into()),
                other => item.todo(format!("port the trait or interface `{other}`")),
            }
        }

        item.document("", &documentation_or(record, &in_ir));
        item.attribute(&self.import(if is_type { "type_def" } else { "attr_def" }), &options);
        item.line(format!("pub struct {name} {{{}", if fields.is_empty() { "}" } else { "" }));
        for field in &fields {
            if field.rust_name != field.parameter.name {
                item.line(format!("    #[name = {:?}]", field.parameter.name));
            }
            if let Some(default) = &field.default {
                item.line(format!("    {default}"));
            }
            item.line(format!("    {}: {},", field.rust_name, field.ty));
        }
        if !fields.is_empty() {
            item.line("}");
        }
        self.items.push(item);
    }

    fn field(&mut self, parameter: Parameter<'r>, rust_name: String, item: &mut Item) -> Field<'r> {
        let Parameter { name, cpp_type, record } = parameter;
        let element = template_argument(cpp_type, &LIST_TEMPLATES);
        let inner = element.or(template_argument(cpp_type, &["optional"]));
        let mut ty = self.parameter_type(inner.unwrap_or(cpp_type)).unwrap_or_else(|| {
            item.todo(format!("give `{rust_name}` a type that stands for `{}`", plain_path(cpp_type)));
            self.import(if cpp_type.trim_end_matches('>').ends_with("Type") { "Type" } else { "Attribute" })
        });
        if record.is_some_and(|record| !record.is_a("EnumParameter") && text(record, "parser").is_some()) {
            item.todo(format!("`{name}` has a parser of its own in C++"));
        }
        if record.is_some_and(|record| record.is_a("Constraint")) {
            item.todo(format!("check the constraint of `{name}` in `verify`"));
        }
        let default = match parameter.default() {
            None => None,
            Some(_) if element.is_some() => Some("#[default]".to_owned()),
            Some(code) => self
                .literal(&ty, cpp_type, code)
                .filter(|_| inner.is_none())
                .map(|value| format!("#[default({value})]")),
        };
        if element.is_some() {
            ty = format!("{}<{ty}>", self.import("define::CommaList"));
        } else if inner.is_some() || (parameter.default().is_some() && default.is_none()) {
            ty = format!("Option<{ty}>");
            if let Some(code) = parameter.default().filter(|_| !record.is_some_and(|it| it.is_a("OptionalParameter"))) {
                item.todo(format!("the default of `{name}` is `{code}`"));
            }
        }
        Field { parameter, rust_name, ty, default }
    }

    /// The Rust expression for the C++ constant `code`, if the Rust type `ty` has a literal for it.
    pub(super) fn literal(&self, ty: &str, cpp_type: &str, code: &str) -> Option<String> {
        match (ty, self.catalog.find(cpp_type)) {
            ("bool", _) => ["true", "false"].contains(&code).then(|| code.to_owned()),
            ("i32" | "i64", _) => code.parse::<i32>().ok().map(|number| number.to_string()),
            ("u8" | "u16" | "u32" | "u64", _) => code.parse::<u8>().ok().map(|number| number.to_string()),
            ("Text", _) => Some(format!(
                "Text::from({:?})",
                code.strip_prefix('"')?.strip_suffix('"').filter(|it| !it.contains('\\'))?
            )),
            (_, Some(Named::Enumeration(cases))) => Self::case_of(cases, ty, code),
            _ => None,
        }
    }

    pub(super) fn parameter_type(&mut self, cpp_type: &str) -> Option<String> {
        Some(match (plain_path(cpp_type), self.catalog.find(cpp_type)) {
            ("int" | "int32_t", _) => "i32".into(),
            ("int64_t", _) => "i64".into(),
            ("uint8_t", _) => "u8".into(),
            ("uint16_t", _) => "u16".into(),
            ("unsigned" | "uint32_t", _) => "u32".into(),
            ("uint64_t" | "size_t", _) => "u64".into(),
            ("bool", _) => "bool".into(),
            ("StringRef" | "string" | "StringAttr", _) => self.import("Text"),
            ("SymbolRefAttr", _) => self.import("SymbolRef"),
            ("Type", _) => self.import("Type"),
            ("Attribute", _) => self.import("Attribute"),
            (_, Some(Named::Enumeration(cases))) => self.integer_enumeration(cases)?,
            (_, Some(Named::Payload(record))) if sigil(record) == '#' => {
                let name = self.declared.get(&record)?.clone();
                format!("{}<{name}>", self.import("define::Attr"))
            }
            _ => return None,
        })
    }
}

/// Why the macros would not accept `format` for these fields, if they would not.
fn check_syntax(fields: &[Field<'_>], format: &str) -> Result<(), String> {
    let is_optional = |field: &Field<'_>| field.default.is_some() || field.ty.starts_with("Option<");
    let mut parameters = Vec::new();
    for field in fields {
        let names = SyntaxNames { in_text: field.parameter.name, in_rust: &field.rust_name };
        parameters.push(payload::Parameter { names, is_optional: is_optional(field) });
    }
    let program = payload::compile(&parameters, format).map_err(|mistake| mistake.message)?;
    if let Some(call) = program.directives.first() {
        return Err(format!("it needs the directive `{}`", call.name));
    }
    match fields
        .iter()
        .zip(&program.may_be_absent)
        .find(|&(field, &may_be_absent)| may_be_absent && !is_optional(field))
    {
        Some((field, _)) => Err(format!("`{}` needs a default", field.rust_name)),
        None => Ok(()),
    }
}
