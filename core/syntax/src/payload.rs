//! The syntax of a type or attribute: everything that follows its name.
//!
//! This is a simpler form of the compiler for [ops](crate::op). Every parameter must be spelled exactly once, since
//! there is no attribute dictionary and nothing to infer. A parameter that the text leaves out gets its default value.

use crate::element::{self, Element, first_visible};
use crate::layout::Layout;
use crate::{Mistake, Names, Print, Rules, fail, fail_at};

/// One parameter of a type or attribute. Everything else refers to it by its position among them.
#[derive(Clone, Copy, Debug)]
pub struct Parameter<'a> {
    /// What it is called.
    pub names: Names<'a>,
    /// Whether `struct(..)` may leave it out.
    pub is_optional: bool,
}

/// An element that is both read and printed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Item {
    /// The parameter at this position.
    Parameter(usize),
    /// `struct(..)`: these parameters as `name = value`, in any order.
    Struct(Vec<usize>),
    /// The [custom directive](Program::directives) with this number.
    Directive(usize),
}

/// One step of a reader.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Read {
    /// This keyword or punctuation must be next.
    Literal(String),
    /// This item must be next.
    Item(Item),
    /// An optional group.
    Choice {
        /// How the group starts.
        start: Start,
        /// What is read if that is next.
        then: Vec<Read>,
        /// What is read if it is not.
        otherwise: Vec<Read>,
    },
}

/// What shows that an optional group is there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Start {
    /// This keyword or punctuation.
    Literal(String),
    /// The first token of the parameter at this position.
    Parameter(usize),
    /// The name of one of these members of a `struct(..)`.
    Member(Vec<usize>),
}

/// The parameters that decide whether an optional group is printed. It is if any of them differs from its default.
pub type Anchors = Vec<usize>;

/// `custom<Name>(parameters)`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DirectiveCall {
    /// What stands between the angle brackets.
    pub name: String,
    /// The positions of the parameters that it reads.
    pub parameters: Vec<usize>,
}

/// A compiled syntax string.
#[derive(Clone, Debug)]
pub struct Program {
    /// The reader.
    pub read: Vec<Read>,
    /// The printer.
    pub print: Vec<Print<Item, Anchors>>,
    /// The calls of custom directives.
    pub directives: Vec<DirectiveCall>,
    /// For each parameter, whether the text may leave it out, so that it needs a default.
    pub may_be_absent: Vec<bool>,
}

/// The syntax of a type or attribute that states none: its parameters with commas.
pub fn default_syntax(parameters: &[Parameter<'_>]) -> String {
    let variables: Vec<String> = parameters.iter().map(|parameter| format!("${}", parameter.names.in_rust)).collect();
    if variables.is_empty() { String::new() } else { format!("`<` {} `>`", variables.join(" `,` ")) }
}

/// Compiles the syntax string `text` for a type or attribute with these parameters.
pub fn compile(parameters: &[Parameter<'_>], text: &str) -> Result<Program, Mistake> {
    compile_with(parameters, text, Rules::Strict)
}

/// [`compile`] by these `rules`. By the lenient ones, the text need not stand between `<` and `>`.
pub fn compile_with(parameters: &[Parameter<'_>], text: &str, rules: Rules) -> Result<Program, Mistake> {
    let elements = element::parse(text)?;
    if rules == Rules::Strict && !is_bracketed(&elements) {
        return fail("all of a type or attribute must stand between `<` and `>`");
    }
    let mut compiler = Compiler { parameters, spelled: vec![None; parameters.len()], directives: Vec::new() };
    let mut layout = Layout::for_payload();
    let read = compiler.elements(&elements, Presence::Always, &mut layout)?;
    let mut may_be_absent = Vec::new();
    for (at, presence) in compiler.spelled.into_iter().enumerate() {
        let Some(presence) = presence else {
            return fail_at(at, format!("the parameter `{}` is missing from the syntax", parameters[at].names.in_rust));
        };
        may_be_absent.push(presence == Presence::Optional);
    }
    Ok(Program { read, print: layout.finish(), directives: compiler.directives, may_be_absent })
}

/// Whether `elements` are empty or stand between `<` and `>`. They must, because a reader that does not know the
/// dialect finds the end of a type or attribute by its angle brackets.
fn is_bracketed(elements: &[Element]) -> bool {
    match elements {
        [] => true,
        [Element::Literal(first), .., Element::Literal(last)] => first == "<" && last == ">",
        [Element::Optional { then, otherwise, .. }] => is_bracketed(then) && is_bracketed(otherwise),
        _ => false,
    }
}

/// Whether the text always shows a parameter.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Presence {
    Always,
    Optional,
}

struct Compiler<'a> {
    parameters: &'a [Parameter<'a>],
    /// For each parameter, how the syntax has spelled it so far.
    spelled: Vec<Option<Presence>>,
    directives: Vec<DirectiveCall>,
}

impl Compiler<'_> {
    /// The parameters that `element` names.
    fn named(&self, element: &Element) -> Result<Vec<usize>, Mistake> {
        match element {
            Element::Variable(name) => match self.parameters.iter().position(|it| it.names.contains(name)) {
                Some(at) => Ok(vec![at]),
                None => fail(format!("`${name}` is no parameter")),
            },
            Element::Constant(_) => Ok(Vec::new()),
            Element::Word(word) if word == "params" => Ok((0..self.parameters.len()).collect()),
            Element::Directive(word, _) | Element::Word(word) if word != "struct" => {
                fail(format!("`{word}` is a directive of ops"))
            }
            Element::Directive(_, arguments) | Element::Custom(_, arguments) => {
                let mut named = Vec::new();
                for argument in arguments {
                    named.extend(self.named(argument)?);
                }
                Ok(named)
            }
            _ => fail("expected a parameter, such as `$name`"),
        }
    }

    /// The parameters that `elements` name, at any depth.
    fn all_named(&self, elements: &[Element]) -> Vec<usize> {
        let mut named = Vec::new();
        for element in elements {
            if let Element::Optional { then, otherwise, .. } = element {
                named.extend(self.all_named(then));
                named.extend(self.all_named(otherwise));
            } else {
                named.extend(self.named(element).unwrap_or_default());
            }
        }
        named
    }

    /// Notes that `element` spells the parameters that it names, and returns them.
    fn spell(&mut self, element: &Element, presence: Presence) -> Result<Vec<usize>, Mistake> {
        let named = self.named(element)?;
        for &at in &named {
            let is_left_out_of_struct = matches!(element, Element::Directive(..)) && self.parameters[at].is_optional;
            let presence = if is_left_out_of_struct { Presence::Optional } else { presence };
            if self.spelled[at].replace(presence).is_some() {
                return fail_at(at, format!("the syntax spells `{}` twice", self.parameters[at].names.in_rust));
            }
        }
        Ok(named)
    }

    /// Appends the printer of `elements` to `layout`, and returns their reader.
    fn elements(
        &mut self,
        elements: &[Element],
        presence: Presence,
        layout: &mut Layout<Item, Anchors>,
    ) -> Result<Vec<Read>, Mistake> {
        let mut steps = Vec::new();
        for element in elements {
            match element {
                Element::Literal(literal) => {
                    layout.literal(literal);
                    steps.push(Read::Literal(literal.clone()));
                }
                Element::Space(space) => layout.whitespace(*space),
                Element::Word(word) if word == "params" => {
                    let each = self.parameters.iter().map(|it| Element::Variable(it.names.in_text.to_owned()));
                    steps.extend(self.elements(&element::with_commas(each), presence, layout)?);
                }
                Element::Optional { then, otherwise, anchor, is_inverted } => {
                    steps.push(self.optional(then, otherwise, anchor, *is_inverted, layout)?)
                }
                _ => {
                    let item = self.item(element, presence)?;
                    layout.value(item.clone());
                    steps.push(Read::Item(item));
                }
            }
        }
        Ok(steps)
    }

    fn item(&mut self, element: &Element, presence: Presence) -> Result<Item, Mistake> {
        let parameters = self.spell(element, presence)?;
        Ok(match element {
            Element::Custom(name, _) => {
                self.directives.push(DirectiveCall { name: name.clone(), parameters });
                Item::Directive(self.directives.len() - 1)
            }
            Element::Directive(..) => Item::Struct(parameters),
            Element::Constant(_) => return fail("a string can only be an argument of a custom directive"),
            _ => Item::Parameter(parameters[0]),
        })
    }

    fn optional(
        &mut self,
        then: &[Element],
        otherwise: &[Element],
        anchor: &Element,
        is_inverted: bool,
        layout: &mut Layout<Item, Anchors>,
    ) -> Result<Read, Mistake> {
        let start = match first_visible(then) {
            Some(Element::Literal(literal)) => Start::Literal(literal.clone()),
            Some(first @ Element::Variable(_)) => Start::Parameter(self.named(first)?[0]),
            Some(first @ Element::Directive(..)) => Start::Member(self.named(first)?),
            _ => return fail("an optional group starts with a literal or a parameter"),
        };
        // The anchor is only checked. No attribute dictionary can hold what a group leaves out, so every parameter in
        // the group is an anchor.
        self.named(anchor)?;
        let (main, other) = if is_inverted { (otherwise, then) } else { (then, otherwise) };
        let [main, other] = layout.choice(self.all_named(main), |layout, is_main| {
            self.elements(if is_main { main } else { other }, Presence::Optional, layout)
        })?;
        let (then, otherwise) = if is_inverted { (other, main) } else { (main, other) };
        Ok(Read::Choice { start, then, otherwise })
    }
}
