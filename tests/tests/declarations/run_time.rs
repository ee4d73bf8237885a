//! A dialect that is put together from strings while the program runs, with no macro and no Rust type of its own.

use std::collections::HashMap;

use isogloss::define::{
    Arity, AttributeSet, DefinitionError, Directive, FieldKind, OpDescription, ParametricDescription, ParametricType,
    Presence, RegionShape, Trait, TypeSet,
};
use isogloss::{Attribute, Context, Invalid, Ir, OpName, PrintOptions, Registry, Type, ensure, traits};

/// One definition on each line: its kind and name, its fields, and its syntax.
const DEFINITIONS: &str = "
type mail.stamp | |
type mail.box | element:type depth:number=1 | `<` $element (`,` $depth^)? `>`
attribute mail.route | hops:number weight:number=0 | `<` struct(params) `>`
op mail.open | result:box:mail.box property:route:mail.route | `via` $route attr-dict `:` type($box)
op mail.stamp | result:stamp:mail.stamp flag:urgent | (`urgent` $urgent^)? attr-dict
op mail.send | operand:box:mail.box operand:letters*:any operand:stamp?:mail.stamp \
 | $box `[` $letters `]` (`with` $stamp^)? attr-dict `:` type($box) `,` type($letters)
op mail.take | operand:box:mail.box result:letter:any element:letter:box | $box attr-dict `:` type($box)
op mail.join | operand:a:integer operand:b:integer result:sum:integer same:a:b:sum trait:Pure \
 | $a `,` $b attr-dict `:` type($sum)
op mail.repeat | property:times:number region:body trait:HasOps | custom<Times>($times) $body attr-dict
op mail.done | trait:Terminator | attr-dict
";

/// What the definitions can refer to by name. It grows as they are read.
struct Names {
    types: HashMap<String, TypeSet>,
    attributes: HashMap<String, AttributeSet>,
    traits: HashMap<String, Trait>,
}

impl Names {
    fn new() -> Self {
        let has_ops = Trait::new("HasOps").verify_regions(|op| {
            ensure!(op, op.children().count() > 1, "needs an op besides its terminator");
            Ok(())
        });
        let types = [
            ("any", TypeSet::new("any type", |_| true)),
            ("integer", TypeSet::new("an integer", |ty| ty.integer_width().is_some())),
        ];
        let attributes = [("type", AttributeSet::of::<Type>()), ("number", AttributeSet::of::<i64>())];
        let traits = [
            ("Pure", Trait::of::<traits::Pure>()),
            ("Terminator", Trait::of::<traits::Terminator>()),
            ("HasOps", has_ops),
        ];
        Self { types: by_name(types), attributes: by_name(attributes), traits: by_name(traits) }
    }
}

fn by_name<T>(entries: impl IntoIterator<Item = (&'static str, T)>) -> HashMap<String, T> {
    entries.into_iter().map(|(name, entry)| (name.to_owned(), entry)).collect()
}

/// `3 times`
fn times() -> Directive {
    Directive::new(
        |p, arguments| {
            arguments.set_property(0, Some(p.integer::<i64>()?.into()));
            p.expect("times")
        },
        |op, p| {
            let count = op.property_at(0).and_then(Attribute::as_i64).expect("the op is valid");
            p.text(&format!("{count} times"));
        },
    )
}

fn define_op(name: &str, fields: &str, syntax: &str, names: &Names) -> Result<OpName, DefinitionError> {
    let mut op = OpDescription::new(name);
    for field in fields.split_whitespace() {
        let words: Vec<&str> = field.split(':').collect();
        let name = words[1].trim_end_matches(['*', '?']);
        let arity = match words[1].chars().last() {
            Some('*') => Arity::Many,
            Some('?') => Arity::Optional,
            _ => Arity::One,
        };
        match words[0] {
            "operand" => op.add_operand(name, arity, names.types[words[2]]),
            "result" => op.add_result(name, arity, names.types[words[2]]),
            "property" => op.add_property(name, Presence::Required, names.attributes[words[2]]),
            "flag" => op.flag(name),
            "region" => op.region(name, arity, RegionShape::OneBlock),
            "trait" => op.add_trait(names.traits[name]),
            "same" => op.same_type(&words[1..]),
            "element" => op.infer(name, &words[2..], |inputs| {
                let element = inputs[0].ty()?.get::<ParametricType>()?.parameter("element")?.as_type()?;
                Some(std::iter::once(element).collect())
            }),
            other => panic!("`{other}` is no kind of field"),
        };
    }
    op.syntax_string(syntax.to_owned()).directive("Times", times());
    op.try_finish()
}

fn describe_parametric(name: &str, parameters: &str, syntax: &str, names: &Names) -> ParametricDescription {
    let mut description = ParametricDescription::new(name);
    for parameter in parameters.split_whitespace() {
        match parameter.split([':', '=']).collect::<Vec<_>>()[..] {
            [name, values] => description.parameter(name, names.attributes[values]),
            [name, values, default] => {
                description.default_parameter(name, names.attributes[values], default.parse::<i64>().unwrap().into())
            }
            _ => panic!("`{parameter}` is no parameter"),
        };
    }
    description.syntax_string(syntax).verify(|parameters| {
        let is_negative = |value: &Attribute| value.as_i64().is_some_and(|number| number < 0);
        Invalid::unless(!parameters.iter().any(is_negative), || "a number must not be negative")
    });
    description
}

fn define(definitions: &str) -> Result<Context, DefinitionError> {
    let (mut dialect, mut names) = (Registry::new("mail"), Names::new());
    for line in definitions.lines().filter(|line| !line.is_empty()) {
        let [head, fields, syntax] = line.split('|').map(str::trim).collect::<Vec<_>>()[..] else { panic!("{line}") };
        let (kind, name) = head.split_once(' ').expect("a kind and a name");
        match kind {
            "op" => _ = dialect.op_named(define_op(name, fields, syntax, &names)?),
            "type" => {
                let defined = describe_parametric(name, fields, syntax, &names).finish_type()?;
                names.types.insert(name.to_owned(), defined.constraint());
                dialect.type_named(defined);
            }
            _ => {
                let defined = describe_parametric(name, fields, syntax, &names).finish_attribute()?;
                names.attributes.insert(name.to_owned(), defined.constraint());
                dialect.attribute_named(defined);
            }
        }
    }
    let mut context = Context::new();
    context.add_dialect(dialect).expect("its names are its own");
    Ok(context)
}

const PROGRAM: &str = "\
module {
  %0 = mail.open via #mail.route<hops = 2, weight = 5> : !mail.box<i32, 4>
  %1 = mail.open via #mail.route<hops = 1> {note} : !mail.box<f32>
  %2 = mail.stamp urgent
  %3 = mail.take %0 : !mail.box<i32, 4>
  %4 = mail.take %1 : !mail.box<f32>
  mail.repeat 3 times {
    %5 = mail.join %3, %3 : i32
    mail.send %0[%5, %4] with %2 : !mail.box<i32, 4>, i32, f32
    mail.send %1[%4] : !mail.box<f32>, f32
    mail.done
  }
}";

#[test]
fn a_dialect_from_strings_is_read_verified_and_printed() {
    let context = define(DEFINITIONS).unwrap();
    let ir = Ir::parse(&context, PROGRAM).unwrap();
    isogloss::verify(ir.root()).unwrap();
    assert_eq!(ir.to_string().trim_end(), PROGRAM);

    let generic = PrintOptions::new().generic(true).to_string(ir.root());
    assert!(generic.contains("<{operandSegmentSizes = array<i32: 1, 2, 1>}>"), "{generic}");
    assert!(generic.contains("\"mail.take\"(%1) : (!mail.box<f32>) -> f32"), "{generic}");
    assert_eq!(Ir::parse(&context, generic.as_str()).unwrap().to_string().trim_end(), PROGRAM);
}

#[test]
fn its_rules_are_checked() {
    let context = define(DEFINITIONS).unwrap();
    let join = "mail.join %3, %3 : i32";
    let faults = [
        (join, "mail.join %3, %3 : i32 mail.join %4, %4 : f32", "needs its operand `a` to be an integer"),
        (
            join,
            "\"mail.join\"(%3, %3) : (i32, i32) -> i32\n \"mail.join\"(%3, %3) : (i32, i32) -> i64",
            "needs one type",
        ),
        (join, "\"mail.take\"(%1) : (!mail.box<f32>) -> i32", "needs `letter` to have the types (f32), not (i32)"),
        ("mail.take %1 : !mail.box<f32>", "mail.take %3 : i32", "the type of `letter` cannot follow"),
        ("via #mail.route<hops = 1>", "via 1", "to be a #mail.route"),
        ("<hops = 1>", "<weight = 1>", "the parameter `hops` is missing"),
        ("<hops = 1>", "<hops = -1>", "a number must not be negative"),
        ("3 times {", "3 {", "expected"),
        ("mail.done", "mail.done mail.done", "last"),
        ("mail.repeat", "mail.repeat 1 times { mail.done } mail.repeat", "needs an op besides its terminator"),
    ];
    for (right, wrong, wanted) in faults {
        let text = PROGRAM.replace(right, wrong);
        let errors = Ir::parse(&context, text.as_str()).and_then(|ir| isogloss::verify(ir.root())).expect_err(wrong);
        assert!(errors.to_string().contains(wanted), "{wrong}: {errors}");
    }
}

#[test]
fn a_mistake_in_a_definition_is_an_error() {
    let mistakes = [
        ("op mail.x | operand:a:any | attr-dict", "the operand `a` is missing from the syntax"),
        ("op mail.x | operand:a:any | $a attr-dict", "the type of `a` cannot be inferred"),
        ("op mail.x | flag:a flag:a | attr-dict", "two fields are called `a`"),
        ("op mail.x | flag:a | $b attr-dict", "`$b`"),
        ("op mail.x | flag:a | custom<Other>($a) attr-dict", "there is no directive `Other`"),
        ("op mail.x | region:a* region:b | $a $b attr-dict", "only the last region"),
        ("op mail.x | result:a:any same:a:b | attr-dict", "no operand, result or property called `b`"),
        ("op mail.x | result:a:any element:a:a | attr-dict", "`a` cannot be inferred"),
        ("type mail.x | a:type | $a", "between `<` and `>`"),
        ("type mail.x | a:type a:type | `<` params `>`", "two parameters are called `a`"),
        ("type mail.x | a:type=1 | `<` $a `>`", "the default of `a` must be"),
        ("type mail.x | a:type | (`<` $a^ `>`)?", "needs a default"),
    ];
    for (definition, wanted) in mistakes {
        let why = define(definition).expect_err(definition).to_string();
        assert!(why.starts_with("'mail.x' cannot be defined: ") && why.contains(wanted), "{definition}: {why}");
    }
}

#[test]
fn a_description_can_be_inspected() {
    let context = define(DEFINITIONS).unwrap();
    let find = |name| context.dialect("mail").unwrap().ops().find(|op| op.as_str() == name).unwrap().description();
    let mut operands = Vec::new();
    for field in find("mail.send").fields() {
        if let FieldKind::Operand(types) = field.kind() {
            operands.push(format!("{} {:?} {}", field.name(), field.arity(), types.summary()));
        }
    }
    assert_eq!(operands, ["box One a !mail.box", "letters Many any type", "stamp Optional '!mail.stamp'"]);
    assert_eq!(find("mail.join").traits().map(Trait::name).collect::<Vec<_>>(), ["Pure"]);
    assert_eq!(find("mail.done").syntax_text(), "attr-dict");
}
