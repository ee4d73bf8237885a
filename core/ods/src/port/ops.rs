//! The declarations of ops, and of the constraints that they name.

use isogloss_ir::define::Arity;
use isogloss_syntax::Names as SyntaxNames;
use isogloss_syntax::op::{self as syntax, Kind, Shape, Source};
use isogloss_tablegen::Record;

use super::names::{Names, camel_case, snake_case};
use super::{Item, Porter, documentation_or, one_line};
use crate::cpp::{last_segment, plain_path};
use crate::native::is_unit_property;
use crate::op::effects::Declared;
use crate::op::{OpRecord, core_trait, exactly_same_types, has_no_rule, is_flag};
use crate::records::{Format, TraitName, Variable, base_attribute, base_type, condition, is_set, summary, text};

/// The constraints of ODS that the core has, each with whether it allows only one type.
const CONSTRAINTS: [(&str, &str, bool); 18] = [
    ("AnyType", "constraints::AnyType", false),
    ("AnyInteger", "constraints::AnyInteger", false),
    ("AnySignlessInteger", "constraints::SignlessInteger", false),
    ("AnySignlessIntegerOrIndex", "constraints::SignlessIntegerOrIndex", false),
    ("AnyFloat", "constraints::AnyFloat", false),
    ("FunctionType", "constraints::AnyFunction", false),
    ("AnyVectorOfAnyRank", "constraints::AnyVector", false),
    ("AnyTensor", "constraints::AnyTensor", false),
    ("AnyRankedTensor", "constraints::RankedTensor", false),
    ("AnyRankedOrUnrankedMemRef", "constraints::AnyMemRef", false),
    ("I1", "constraints::I1", true),
    ("I8", "constraints::I8", true),
    ("I16", "constraints::I16", true),
    ("I32", "constraints::I32", true),
    ("I64", "constraints::I64", true),
    ("F32", "constraints::F32", true),
    ("F64", "constraints::F64", true),
    ("Index", "constraints::Index", true),
];

/// The attribute constraints of ODS for which the core has a type of property.
const PROPERTIES: [(&str, &str); 17] = [
    ("AnyAttr", "Attribute"),
    ("BoolAttr", "bool"),
    ("I32Attr", "i32"),
    ("I64Attr", "i64"),
    ("StrAttr", "Text"),
    ("SymbolNameAttr", "define::SymbolName"),
    ("SymbolRefAttr", "SymbolRef"),
    ("FlatSymbolRefAttr", "define::FlatSymbol"),
    ("TypeAttr", "Type"),
    ("ArrayAttr", "attributes::Array"),
    ("DictionaryAttr", "Dictionary"),
    ("DictArrayAttr", "define::DictionaryList"),
    ("AffineMapAttr", "affine::AffineMap"),
    ("TypedAttrInterface", "define::TypedConstant"),
    ("DenseBoolArrayAttr", "Vec<bool>"),
    ("DenseI32ArrayAttr", "Vec<i32>"),
    ("DenseI64ArrayAttr", "Vec<i64>"),
];

/// One field of a ported op.
struct Field<'v> {
    name: &'v str,
    rust_name: String,
    doc: Option<&'v str>,
    kind: Kind,
    arity: Arity,
    /// Its Rust type, without the `Option` or `Vec` of its arity.
    ty: String,
    default: Option<String>,
    /// Whether its constraint allows only one type.
    is_exact: bool,
}

impl<'r> Porter<'r> {
    pub(super) fn declare_op(&mut self, op: &OpRecord<'r>) {
        let name = self.ops[&op.name].clone();
        self.list("ops", &name);
        let mut item = Item::default();
        let fields = self.fields(op, &mut item);
        let mut options = vec![format!("{:?}", op.name)];
        let same_types = self.add_traits(op, &fields, &mut options, &mut item);
        match op.record.string("assemblyFormat").map(one_line) {
            Some(format) => match check_syntax(&fields, same_types, &format) {
                Ok(()) => {
                    self.note_short_types(op, &format, &mut item);
                    options.push(format!("syntax = {format:?}"));
                }
                Err(why) => item.todo(format!("add `syntax = {format:?}`; for now {why}")),
            },
            None if is_set(op.record, "hasCustomAssemblyFormat") => {
                item.todo("write `parse` and `print`, which are in C++")
            }
            None => {}
        }
        let in_cpp = [
            ("hasVerifier", "`verify`"),
            ("hasRegionVerifier", "`verify_regions`"),
            ("hasFolder", "the interface `Fold`"),
            ("hasCanonicalizer", "the patterns for `--canonicalize`"),
            ("hasCanonicalizeMethod", "the patterns for `--canonicalize`"),
        ];
        for (_, what) in in_cpp.into_iter().filter(|(field, _)| is_set(op.record, field)) {
            item.todo(format!("write {what} after the C++"));
        }

        item.document("", &documentation_or(op.record, &op.name));
        item.attribute(&self.import("op"), &options);
        item.line(format!("pub struct {name} {{{}", if fields.is_empty() { "}" } else { "" }));
        for field in &fields {
            write_field(field, &mut item);
        }
        if !fields.is_empty() {
            item.line("}");
        }
        self.items.push(item);
    }

    fn fields<'v>(&mut self, op: &'v OpRecord<'r>, item: &mut Item) -> Vec<Field<'v>> {
        let mut names = Names::default();
        let mut field = |variable: &'v Variable<'r>, kind, ty: &str| Field {
            name: &variable.name,
            rust_name: names.fresh(&snake_case(&variable.name)),
            doc: variable.documentation(),
            kind,
            arity: variable.arity(),
            ty: ty.to_owned(),
            default: None,
            is_exact: false,
        };
        // The macro adds the property that holds the lengths of lists.
        let holds_lengths =
            |name: &str| op.operands().any(|it| matches!(it.arity(), Arity::Lists(lengths) if lengths == name));
        let mut fields = Vec::new();
        for argument in op.arguments.iter().filter(|argument| !holds_lengths(&argument.name)) {
            fields.push(match argument.constraint {
                constraint if constraint.is_a("TypeConstraint") => {
                    self.typed(field(argument, Kind::Operand, "Operand"), constraint)
                }
                constraint if is_flag(constraint) || is_unit_property(constraint) => {
                    field(argument, Kind::Flag, "Flag")
                }
                constraint => self.property(field(argument, Kind::Property, ""), constraint, item),
            });
        }
        for result in &op.results {
            fields.push(self.typed(field(result, Kind::Output, "Output"), result.constraint));
        }
        for region in &op.regions {
            let blocks = region.constraint.int("blocks");
            let ty = match blocks {
                Some(1) => "Region<OneBlock>",
                _ if op.has_trait("SingleBlock") => "Region<AtMostOneBlock>",
                _ => "Region",
            };
            if blocks != Some(1) && condition(region.constraint) != "(true)" {
                item.todo(format!("check that `{}` is a {}", region.name, summary(region.constraint)));
            }
            fields.push(field(region, Kind::Region, ty));
        }
        fields.extend(op.successors.iter().map(|successor| field(successor, Kind::Successor, "Successor")));
        fields
    }

    /// `field`, which is an operand or result, with its constraint.
    fn typed<'v>(&mut self, field: Field<'v>, constraint: Record<'r>) -> Field<'v> {
        let constraint = base_type(constraint);
        let (name, is_exact) = match CONSTRAINTS.iter().find(|(known, ..)| *known == constraint.name()) {
            Some(&(_, path, is_exact)) => (self.import(path), is_exact),
            None => {
                let own = self.own_payload(constraint);
                let has_no_parameters =
                    own.is_some_and(|it| it.dag("parameters").is_none_or(|it| it.arguments().len() == 0));
                (self.constraint(own.unwrap_or(constraint)), has_no_parameters)
            }
        };
        Field { ty: format!("{}<{name}>", field.ty), is_exact, ..field }
    }

    /// The type or attribute of this dialect that `constraint` is. Another file may have its own copy of the record.
    fn own_payload(&self, constraint: Record<'r>) -> Option<Record<'r>> {
        self.catalog
            .payloads
            .iter()
            .copied()
            .find(|payload| payload.name() == constraint.name() && constraint.is_a("AttrOrTypeDef"))
    }

    /// The Rust type for a type constraint. One that is not declared yet is declared as a stub.
    fn constraint(&mut self, constraint: Record<'r>) -> String {
        if let Some(name) = self.declared.get(&constraint) {
            return name.clone();
        }
        let words = summary(constraint);
        let short: Vec<&str> = words.split_whitespace().take(6).collect();
        let wanted =
            if constraint.is_anonymous() { camel_case(&short.join(" ")) } else { camel_case(constraint.name()) };
        let name = self.names.fresh(&wanted);
        let mut item = Item::default();
        item.todo(format!(
            "this allows any type; write the test `{}`",
            condition(constraint).replace("::mlir::", "").replace("::llvm::", "")
        ));
        item.line(format!("{}! {{", self.import("type_constraint")));
        item.document("    ", words);
        item.line(format!("    pub {name} = {words:?}, |_| true;\n}}"));
        self.items.push(item);
        self.declared.insert(constraint, name.clone());
        name
    }

    /// `field`, which is a property, with its type and default.
    fn property<'v>(&mut self, mut field: Field<'v>, constraint: Record<'r>, item: &mut Item) -> Field<'v> {
        let base = base_attribute(constraint);
        let known = PROPERTIES.iter().find(|(known, _)| *known == base.name()).map(|&(_, path)| path);
        let native = text(constraint, "storageType").map(plain_path).filter(|_| constraint.is_a("Property"));
        let ported = match (known, self.own_payload(base)) {
            _ if let Some(cpp_type) = native => {
                item.todo(format!("`{}` is a C++ `{cpp_type}` in MLIR, which shows in its bytecode", field.name));
                Some(
                    self.parameter_type(cpp_type)
                        .filter(|ty| ["bool", "i32", "i64", "Text"].contains(&ty.as_str()))
                        .unwrap_or_else(|| self.import("Attribute")),
                )
            }
            (Some(path), _) if path.starts_with("Vec<") || ["bool", "i32", "i64"].contains(&path) => {
                Some(path.to_owned())
            }
            (Some(path), _) => Some(self.import(path)),
            (_, Some(own)) => self.declared.get(&own).cloned(),
            _ if base.is_a("EnumAttrInfo") => self.integer_enumeration(base),
            _ => None,
        };
        if ported.is_none() {
            item.todo(format!(
                "`{}` allows any attribute; give it the type and the spelling of: {}",
                field.name,
                summary(constraint)
            ));
        } else if condition(constraint) != condition(base) {
            item.todo(format!("check that `{}` is: {}", field.name, summary(constraint)));
        }
        let ty = ported.unwrap_or_else(|| self.import("Attribute"));
        let is_optional = is_set(constraint, "isOptional");
        if let Some(code) = text(constraint, "defaultValue") {
            let cases =
                base.def("enum").or(Some(base).filter(|base| base.is_a("EnumAttrInfo"))).filter(|_| ty != "Attribute");
            let value = cases.map_or_else(|| self.literal(&ty, "", code), |cases| Self::case_of(cases, &ty, code));
            // MLIR's generic form does not show the default of an optional attribute.
            field.default = value.filter(|_| !is_optional);
            if field.default.is_none() {
                item.todo(format!("if `{}` is absent, it stands for `{}`", field.name, plain_path(code)));
                field.arity = Arity::Optional;
            }
        }
        if is_optional {
            field.arity = Arity::Optional;
        }
        Field { ty: format!("Property<{ty}>"), ..field }
    }

    /// Adds the options for the traits of `op`, and returns the sets of fields that have one type.
    fn add_traits(
        &mut self,
        op: &OpRecord<'r>,
        fields: &[Field<'_>],
        options: &mut Vec<String>,
        item: &mut Item,
    ) -> Vec<Vec<usize>> {
        let mut traits: Vec<String> = Vec::new();
        let mut same_types = Vec::new();
        let position = |name: &&str| fields.iter().position(|field| field.name == *name);
        let of_kinds =
            |kinds: &[Kind]| (0..fields.len()).filter(|&at| kinds.contains(&fields[at].kind)).collect::<Vec<_>>();
        for &declared in &op.traits {
            let native = TraitName::of(declared);
            match native.map(|it| it.name) {
                Some(name) if let Some(known) = core_trait(name) => traits.push(known.name().to_owned()),
                Some("SameOperandsAndResultType") => same_types.push(of_kinds(&[Kind::Operand, Kind::Output])),
                Some("SameTypeOperands") => same_types.push(of_kinds(&[Kind::Operand])),
                Some("SameVariadicOperandSize") => options.push("equal_sizes".into()),
                Some("HasParent") if let Some(parents) = native.and_then(|it| self.own_ops(it.parameters, op)) => {
                    traits.push(format!("HasParent<{parents}>"));
                }
                Some("SingleBlockImplicitTerminator") => match native.and_then(|it| self.own_ops(it.parameters, op)) {
                    Some(terminator) if !op.regions.is_empty() => {
                        options.push(format!("terminator = {}", terminator.replace("<'static>", "")))
                    }
                    _ => item
                        .todo(format!("set `terminator` to `{}`", last_segment(native.map_or("", |it| it.parameters)))),
                },
                Some("ConditionallySpeculatable" | "OpAsmOpInterface") => {}
                Some(name) if has_no_rule(name) && !["ConstantLike", "SameVariadicResultSize"].contains(&name) => {}
                Some(name) => item.todo(format!("port the trait or interface `{name}`")),
                None => match exactly_same_types(op, declared).and_then(|names| names.iter().map(position).collect()) {
                    Some(positions) => same_types.push(positions),
                    None => item.todo(format!("check, or give by `#[infer]`: {}", summary(declared))),
                },
            }
        }
        let is_recursive = op.has_trait("HasRecursiveMemoryEffects");
        match op.effects() {
            Declared::Nothing => traits.extend(is_recursive.then(|| "RecursiveEffects".to_owned())),
            Declared::Listed(effects) if effects.is_empty() => traits.push(String::from(match () {
                () if is_recursive => "RecursiveEffects",
                () if op.has_trait("AlwaysSpeculatableImplTrait") => "Pure",
                () => "NoEffects",
            })),
            _ => item.todo("implement `MemoryEffects`; until then, passes assume any effect"),
        }
        if !op.successors.is_empty() && !op.has_trait("IsTerminator") {
            traits.push("Terminator".into());
        }
        let varying = op.operands().filter(|operand| operand.arity() != Arity::One).count();
        if op.has_trait("AttrSizedOperandSegments") && varying < 2 {
            item.todo("MLIR gives this op the property `operandSegmentSizes`, which it does not get here");
        }

        if !traits.is_empty() {
            traits.sort();
            traits.dedup();
            let module = self.import("traits");
            let paths: Vec<String> = traits.iter().map(|name| format!("{module}::{name}")).collect();
            options.insert(1, format!("traits({})", paths.join(", ")));
        }
        same_types.retain(|set| set.len() > 1);
        for set in &same_types {
            options.push(format!(
                "same_type({})",
                set.iter().map(|&at| fields[at].rust_name.as_str()).collect::<Vec<_>>().join(", ")
            ));
        }
        options.extend(op.default_dialect().map(|dialect| format!("default_dialect = {dialect:?}")));
        same_types
    }

    /// The Rust type, or tuple of types, for the C++ `classes`, if all are ops of this dialect.
    fn own_ops(&self, classes: &str, user: &OpRecord<'r>) -> Option<String> {
        const LONGEST_TUPLE: usize = 6;
        let name = |class| Some(format!("{}<'static>", self.ops.get(&self.catalog.op_name(class, user.record)?)?));
        match classes.split(',').map(name).collect::<Option<Vec<String>>>()?.as_slice() {
            [only] => Some(only.clone()),
            several => (several.len() <= LONGEST_TUPLE).then(|| format!("({})", several.join(", "))),
        }
    }

    /// Notes the types that MLIR spells without their names, since a declared op spells all types in full.
    fn note_short_types(&self, op: &OpRecord<'r>, format: &str, item: &mut Item) {
        let format = Format::new(format);
        for field in op.operands().chain(&op.results).filter(|field| field.arity() == Arity::One) {
            let payload = text(field.constraint, "cppType").and_then(|class| self.catalog.payload(class));
            let has_syntax =
                payload.is_some_and(|it| text(it, "assemblyFormat").is_some() || is_set(it, "hasCustomAssemblyFormat"));
            let spelled = format!("type(${})", field.name);
            if has_syntax && format.contains(&spelled) && !format.contains(&format!("qualified({spelled})")) {
                item.todo(format!(
                    "MLIR spells the type of `{}` without its name, which takes a custom directive here",
                    field.name
                ));
            }
        }
    }
}

fn write_field(field: &Field<'_>, item: &mut Item) {
    let Field { name, rust_name, ty, .. } = field;
    if let Some(doc) = field.doc {
        item.document("    ", doc);
    }
    if rust_name != name {
        item.line(format!("    #[name = {name:?}]"));
    }
    if let Some(default) = &field.default {
        item.line(format!("    #[default({default})]"));
    }
    item.line(match field.arity {
        Arity::Optional => format!("    {rust_name}: Option<{ty}>,"),
        Arity::Many => format!("    {rust_name}: Vec<{ty}>,"),
        Arity::Lists(lengths) => format!("    #[sizes = {lengths:?}]\n    {rust_name}: Vec<Vec<{ty}>>,"),
        _ => format!("    {rust_name}: {ty},"),
    });
}

/// Why the macro would not accept `format` for these fields, if it would not.
fn check_syntax(fields: &[Field<'_>], same_types: Vec<Vec<usize>>, format: &str) -> Result<(), String> {
    let mut shape = Shape { fields: Vec::new(), same_types };
    for field in fields {
        shape.fields.push(syntax::Field {
            names: SyntaxNames { in_text: field.name, in_rust: &field.rust_name },
            kind: field.kind,
            arity: match field.arity {
                Arity::Optional => syntax::Arity::Optional,
                Arity::Many => syntax::Arity::Many,
                Arity::Lists(_) => syntax::Arity::Lists,
                _ => syntax::Arity::One,
            },
            has_default: field.default.is_some(),
            inferred_from: None,
            // The macro cannot look into a constraint either, and has the Rust compiler check its guess.
            may_be_exact: true,
        });
    }
    let program = syntax::compile(&shape, format).map_err(|mistake| mistake.message)?;
    if let Some(call) = program.directives.first() {
        return Err(format!("the directive `{}` is missing", call.name));
    }
    match program.inferences.iter().find(|it| it.source == Source::Exact && !fields[it.field].is_exact) {
        Some(guess) => Err(format!("the type of `{}` needs an `#[infer]`", fields[guess.field].name)),
        None => Ok(()),
    }
}
