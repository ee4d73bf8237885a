//! Attributes that hold other attributes, and share them.

use isogloss::define::{Attr, CommaList};
use isogloss::{Attribute, Context, Invalid, Ir, PrintOptions, Replacer, attr_def, dialect, flags};

#[dialect("graph", attributes(Leaf, Vertex))]
struct Graph;

#[attr_def("graph.leaf")]
struct Leaf {
    weight: u32,
}

#[flags(i32, verbatim, quoted, separator = "|")]
enum Marks {
    None = 0,
    Red = 1,
    IsRoot = 2,
}

#[attr_def("graph.vertex", alias, camel_case, syntax = "`<` struct(params) `>`")]
struct Vertex {
    #[default]
    next_vertices: CommaList<Attr<Vertex>>,
    leaf: Option<Attr<Leaf>>,
    #[default]
    marks: Marks,
}

fn context() -> Context {
    Context::new().with::<Graph>().unwrap().allow_unregistered(true)
}

fn reprinted(text: &str) -> Result<String, String> {
    Attribute::parse(&context(), text).map(|read| read.to_string()).map_err(|error| error.message().to_owned())
}

#[test]
fn a_list_without_brackets_ends_at_the_next_name() {
    let text = r#"#graph.vertex<nextVertices = <>, <marks = Red>, leaf = <3>, marks = "Red|IsRoot">"#;
    assert_eq!(reprinted(text).as_deref(), Ok(text));
    assert!(reprinted("#graph.vertex<nextVertices = <>,>").is_err());
}

#[test]
fn quoted_flags_may_have_spaces_and_any_order() {
    let printed = reprinted(r#"#graph.vertex<marks = "IsRoot | Red">"#);
    assert_eq!(printed.as_deref(), Ok(r#"#graph.vertex<marks = "Red|IsRoot">"#));
    assert!(reprinted(r#"#graph.vertex<marks = "Red|Blue">"#).is_err());
}

#[test]
fn a_parameter_takes_only_its_own_kind() {
    assert_eq!(reprinted("#graph.vertex<leaf = #graph.leaf<1>>").as_deref(), Ok("#graph.vertex<leaf = <1>>"));
    assert!(reprinted("#graph.vertex<leaf = #graph.vertex<>>").unwrap_err().contains("expected a #graph.leaf"));

    struct Constant(Attribute);
    impl Replacer for Constant {
        fn attribute(&mut self, _: &Attribute) -> Result<Attribute, Invalid> {
            Ok(self.0.clone())
        }
    }
    let vertex = Attribute::parse(&context(), "#graph.vertex<leaf = <1>>").unwrap();
    let replaced = vertex.replace_parts(&mut Constant(Attribute::new(Leaf::new(2)))).unwrap();
    assert_eq!(replaced.to_string(), "#graph.vertex<leaf = <2>>");
    assert!(vertex.replace_parts(&mut Constant(Attribute::UNIT)).is_err());
}

#[test]
fn a_graph_that_stands_for_a_huge_tree_is_read_compared_and_printed() {
    let mut text = String::new();
    for name in ["a", "b"] {
        text += &format!("#{name}0 = #graph.vertex<>\n");
        for level in 1..=500 {
            text += &format!("#{name}{level} = #graph.vertex<nextVertices = #{name}{0}, #{name}{0}>\n", level - 1);
        }
    }
    let ir = Ir::parse(&context(), &(text + r#""t.op"() {a = #a500, b = #b500} : () -> ()"#)).unwrap();
    let op = ir.root().children().next().unwrap();
    assert!(op.attribute("a") == op.attribute("b"));
    assert_eq!(op.attribute("a").unwrap().to_string(), "#vertex<...>");
    for options in [PrintOptions::new(), PrintOptions::new().local_scope(true)] {
        let printed = options.to_string(ir.root());
        assert!(printed.len() < 100_000);
        let again = Ir::parse(&context(), &printed).unwrap();
        assert!(again.root().children().next().unwrap().attribute("a") == op.attribute("a"));
    }
}
