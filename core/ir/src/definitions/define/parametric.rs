//! Types and attributes that are defined while the program runs. Their parameters are attributes.

use std::fmt;
use std::hash::{Hash, Hasher};

use isogloss_syntax::payload::{Parameter, default_syntax};
use isogloss_syntax::{Names, Rules};

use super::payload_syntax::{PayloadSyntax, Request};
use super::rules::keep;
use super::{AttributeSet, DefinitionError, TypeSet};
use crate::diagnostics::Parsed;
use crate::support::{Identifier, counted};
use crate::values::{AttrDef, Attribute, Invalid, NewParts, Part, Payload, PayloadInterface, Type, TypeDef};
use crate::{Parser, Printer};

type Rule = &'static (dyn Fn(&[Attribute]) -> Result<(), Invalid> + Send + Sync);
type DirectiveReader = &'static (dyn Fn(&mut Parser<'_>) -> Parsed<Vec<Attribute>> + Send + Sync);
type DirectivePrinter = &'static (dyn Fn(&[Attribute], &mut Printer<'_>) + Send + Sync);

#[derive(Clone, Copy)]
struct Directive {
    name: Identifier,
    parse: DirectiveReader,
    print: DirectivePrinter,
}

struct ParameterField {
    name: Identifier,
    values: AttributeSet,
    default: Option<Attribute>,
}

/// All that defines a kind of type or attribute that has no Rust type of its own.
///
/// ```
/// use isogloss_ir::define::{AttributeSet, ParametricDescription, ParametricType};
/// use isogloss_ir::{Context, Registry, Type};
///
/// let mut queue = ParametricDescription::new("demo.queue");
/// queue.parameter("element", AttributeSet::of::<Type>());
/// queue.default_parameter("depth", AttributeSet::of::<i64>(), 1_i64.into());
/// queue.syntax_string("`<` $element (`,` $depth^)? `>`");
/// let queue = queue.finish_type()?;
///
/// let mut dialect = Registry::new("demo");
/// dialect.type_named(queue);
/// let mut context = Context::new();
/// context.add_dialect(dialect)?;
///
/// let ty = Type::parse(&context, "!demo.queue<i8, 4>")?;
/// assert_eq!(ty, queue.make(vec![Type::i8().into(), 4_i64.into()])?);
/// assert_eq!(ty.get::<ParametricType>().unwrap().parameter("depth").unwrap().as_i64(), Some(4));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct ParametricDescription {
    name: Identifier,
    doc: String,
    parameters: Vec<ParameterField>,
    syntax: Option<String>,
    rules: Rules,
    directives: Vec<Directive>,
    verify: Option<Rule>,
    alias: Option<Identifier>,
    is_element: bool,
    interfaces: Vec<PayloadInterface>,
    traits: Vec<Identifier>,
    is_recursive: bool,
    is_typed: bool,
}

impl ParametricDescription {
    /// A type or attribute called `name`, with its dialect and without a sigil: `demo.queue`. It has no parameters yet.
    pub fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            doc: String::new(),
            parameters: Vec::new(),
            syntax: None,
            rules: Rules::Strict,
            directives: Vec::new(),
            verify: None,
            alias: None,
            is_element: false,
            interfaces: Vec::new(),
            traits: Vec::new(),
            is_recursive: false,
            is_typed: false,
        }
    }

    /// Sets the Markdown of its reference page.
    pub fn document(&mut self, doc: &str) -> &mut Self {
        self.doc = doc.to_owned();
        self
    }

    /// Adds a parameter that the text must give.
    pub fn parameter(&mut self, name: &str, values: AttributeSet) -> &mut Self {
        self.parameters.push(ParameterField { name: name.into(), values, default: None });
        self
    }

    /// Adds a parameter that may stand in an optional group, or be left out of `struct(..)`.
    pub fn default_parameter(&mut self, name: &str, values: AttributeSet, default: Attribute) -> &mut Self {
        self.parameters.push(ParameterField { name: name.into(), values, default: Some(default) });
        self
    }

    /// Sets what follows its name, from `<` to `>`. By default that is the parameters with commas.
    pub fn syntax_string(&mut self, text: &str) -> &mut Self {
        self.syntax = Some(text.to_owned());
        self
    }

    /// [`syntax_string`](Self::syntax_string) for a string that was written for MLIR. It need not start with `<` and
    /// end with `>`; the whole then reads `#dialect<name text>`.
    pub fn lenient_syntax_string(&mut self, text: &str) -> &mut Self {
        self.rules = Rules::Lenient;
        self.syntax_string(text)
    }

    /// Says what `custom<name>(..)` stands for in the syntax string. `parse` returns the parameters that the
    /// parentheses name, and `print` is given them.
    pub fn directive(
        &mut self,
        name: &str,
        parse: impl Fn(&mut Parser<'_>) -> Parsed<Vec<Attribute>> + Send + Sync + 'static,
        print: impl Fn(&[Attribute], &mut Printer<'_>) + Send + Sync + 'static,
    ) -> &mut Self {
        self.directives.push(Directive { name: name.into(), parse: keep(parse), print: keep(print) });
        self
    }

    /// Sets the check of all parameters together. It runs once each is known to be in its set.
    pub fn verify(&mut self, check: impl Fn(&[Attribute]) -> Result<(), Invalid> + Send + Sync + 'static) -> &mut Self {
        self.verify = Some(keep(check));
        self
    }

    /// Has the printer define an alias that starts with `stem` for each value, at the top of the file.
    pub fn alias(&mut self, stem: &str) -> &mut Self {
        self.alias = Some(stem.into());
        self
    }

    /// Lets vectors and memrefs hold it, if it is a type.
    pub fn element(&mut self) -> &mut Self {
        self.is_element = true;
        self
    }

    /// Gives it an interface, which is [adapted](PayloadInterface::adapted) from [`ParametricType`] or
    /// [`ParametricAttribute`].
    pub fn interface(&mut self, interface: PayloadInterface) -> &mut Self {
        self.interfaces.push(interface);
        self
    }

    /// States a fact about it that has no methods, by a name that [`TypeName::has_trait`] can be asked for.
    pub fn add_trait(&mut self, name: &str) -> &mut Self {
        self.traits.push(name.into());
        self
    }

    /// Lets a type [hold itself](Type::unfold). Its first parameter is its name, and the others are its body. They need
    /// defaults, and the type in which all have their default is the reference.
    pub fn recursive(&mut self) -> &mut Self {
        self.is_recursive = true;
        self
    }

    /// Lets an attribute be followed by `: type`, as a typed constant is. That is then its [type](Attribute::ty).
    pub fn typed(&mut self) -> &mut Self {
        self.is_typed = true;
        self
    }

    /// Makes the definition of a type, which lives as long as the process.
    pub fn finish_type(self) -> Result<TypeName, DefinitionError> {
        self.finish().map(TypeName)
    }

    /// Makes the definition of an attribute, which lives as long as the process.
    pub fn finish_attribute(self) -> Result<AttributeName, DefinitionError> {
        self.finish().map(AttributeName)
    }

    fn finish(self) -> Result<DefinitionRef, DefinitionError> {
        let refuse = |why: fmt::Arguments<'_>| DefinitionError::new(self.name, why);
        let mut parameters: Vec<Parameter<'static>> = Vec::new();
        for ParameterField { name, values, default } in &self.parameters {
            if parameters.iter().any(|earlier| earlier.names.in_text == name.as_str()) {
                return Err(refuse(format_args!("two parameters are called `{name}`")));
            } else if default.as_ref().is_some_and(|default| !values.contains(default)) {
                return Err(refuse(format_args!("the default of `{name}` must be {}", values.summary())));
            }
            let names = Names { in_text: name.as_str(), in_rust: name.as_str() };
            parameters.push(Parameter { names, is_optional: default.is_some() });
        }
        for (position, interface) in self.interfaces.iter().enumerate() {
            if self.interfaces[..position].iter().any(|earlier| earlier.is_same(interface)) {
                return Err(refuse(format_args!("it is given `{}` twice", interface.interface_name)));
            }
        }
        let has_body = self.parameters.len() > 1 && self.parameters[1..].iter().all(|field| field.default.is_some());
        if self.is_recursive && !has_body {
            return Err(refuse(format_args!("a recursive type needs a name, and then parameters that have defaults")));
        }
        let text = self.syntax.clone().unwrap_or_else(|| default_syntax(&parameters));
        let syntax = PayloadSyntax::new(parameters, &text, self.rules)
            .map_err(|mistake| refuse(format_args!("in its syntax: {}", mistake.message)))?;
        for (parameter, &may_be_absent) in self.parameters.iter().zip(&syntax.program.may_be_absent) {
            if may_be_absent && parameter.default.is_none() {
                return Err(refuse(format_args!(
                    "`{}` stands in an optional group, so it needs a default",
                    parameter.name
                )));
            }
        }
        let mut directives = Vec::new();
        for call in &syntax.program.directives {
            let found = self.directives.iter().find(|directive| directive.name.as_str() == call.name);
            directives.push(*found.ok_or_else(|| refuse(format_args!("there is no directive `{}`", call.name)))?);
        }
        Ok(DefinitionRef(keep(Definition { description: self, text, syntax, directives })))
    }
}

impl fmt::Debug for ParametricDescription {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ParametricDescription").field("name", &self.name).finish_non_exhaustive()
    }
}

/// A finished description with its compiled syntax.
struct Definition {
    description: ParametricDescription,
    /// The syntax string, which is the default one if the description has none.
    text: String,
    syntax: PayloadSyntax,
    /// What each call of a directive in the syntax runs.
    directives: Vec<Directive>,
}

/// A reference that is compared by address, so that two definitions with the same name make different types.
#[derive(Clone, Copy)]
struct DefinitionRef(&'static Definition);

impl PartialEq for DefinitionRef {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for DefinitionRef {}

impl Hash for DefinitionRef {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.description.name.hash(state);
    }
}

impl fmt::Debug for DefinitionRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.description.name.as_str().fmt(f)
    }
}

impl Definition {
    /// Reads what follows the name. A parameter that nothing gives is missing from the result, which is then invalid.
    fn read(&self, p: &mut Parser<'_>) -> Parsed<Vec<Attribute>> {
        let fields = &self.description.parameters;
        let mut values: Vec<Option<Attribute>> = fields.iter().map(|field| field.default.clone()).collect();
        self.syntax.read(p, &|p, at| (fields[at].values.starts)(p), &mut |p, request| {
            match request {
                Request::Parameter(at) => values[at] = Some((fields[at].values.parse)(p)?),
                Request::Directive(number) => {
                    let named = &self.syntax.program.directives[number].parameters;
                    for (&at, value) in named.iter().zip((self.directives[number].parse)(p)?) {
                        values[at] = Some(value);
                    }
                }
            }
            Ok(())
        })?;
        Ok(values.into_iter().flatten().collect())
    }

    fn print(&self, values: &[Attribute], p: &mut Printer<'_>) {
        let fields = &self.description.parameters;
        let differs_from_default = |at: usize| fields[at].default.as_ref() != Some(&values[at]);
        self.syntax.print(p, &differs_from_default, &|p, request| match request {
            Request::Parameter(at) => (fields[at].values.print)(&values[at], p),
            Request::Directive(number) => {
                let named = self.syntax.program.directives[number].parameters.iter();
                (self.directives[number].print)(&named.map(|&at| values[at].clone()).collect::<Vec<_>>(), p);
            }
        });
    }

    fn check(&self, values: &[Attribute]) -> Result<(), Invalid> {
        let ParametricDescription { name, parameters, verify, .. } = &self.description;
        let wanted = parameters.len();
        Invalid::unless(values.len() == wanted, || {
            format!("'{name}' has {}, not {}", counted(wanted, "parameter"), values.len())
        })?;
        for (field, value) in parameters.iter().zip(values) {
            Invalid::unless(field.values.contains(value), || {
                format!("`{}` of '{name}' must be {}, not {value}", field.name, field.values.summary())
            })?;
        }
        verify.map_or(Ok(()), |verify| verify(values))
    }
}

/// A type and an attribute differ only in their sigil and their handle.
macro_rules! parametric {
    ($name:ident, $payload:ident, $handle:ident, $noun:literal, $sigil:literal) => {
        #[doc = concat!("A kind of ", $noun, " that a [`ParametricDescription`] defines.")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name(DefinitionRef);

        impl $name {
            fn definition(self) -> &'static Definition {
                self.0.0
            }

            /// The name, with its dialect and without a sigil.
            pub fn as_str(self) -> &'static str {
                self.definition().description.name.as_str()
            }

            /// Whether it was given the [trait](ParametricDescription::add_trait) `name`.
            pub fn has_trait(self, name: &str) -> bool {
                self.definition().description.traits.iter().any(|known| known.as_str() == name)
            }

            /// Its Markdown.
            pub fn documentation(self) -> &'static str {
                &self.definition().description.doc
            }

            /// Its syntax string.
            pub fn syntax_text(self) -> &'static str {
                &self.definition().text
            }

            /// The name of each parameter, with what it may hold.
            pub fn parameters(self) -> impl ExactSizeIterator<Item = (&'static str, AttributeSet)> {
                self.definition().description.parameters.iter().map(|field| (field.name.as_str(), field.values))
            }

            /// What the parameter at `position` holds unless it is given.
            pub fn default_at(self, position: usize) -> Option<&'static Attribute> {
                self.definition().description.parameters.get(position)?.default.as_ref()
            }

            #[doc = concat!("The ", $noun, " with these parameters, of which none is left out.")]
            pub fn make(self, parameters: Vec<Attribute>) -> Result<$handle, Invalid> {
                $handle::try_new($payload { name: self, parameters, ty: None })
            }

            /// Reads what follows the name.
            pub fn parse_body(self, p: &mut Parser<'_>) -> Parsed<$handle> {
                p.checked(|p| self.definition().read(p).map(|parameters| self.make(parameters)))
            }
        }

        #[doc = concat!("The payload of each ", $noun, " that a [`", stringify!($name), "`] makes.")]
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub struct $payload {
            name: $name,
            parameters: Vec<Attribute>,
            /// The type that follows a [typed](ParametricDescription::typed) attribute, as an attribute.
            ty: Option<Attribute>,
        }

        impl $payload {
            /// Its kind.
            pub fn name(&self) -> $name {
                self.name
            }

            /// Its parameters, in the order of the description.
            pub fn parameters(&self) -> &[Attribute] {
                &self.parameters
            }

            /// Prints what follows its name.
            pub fn print_body(&self, p: &mut Printer<'_>) {
                self.name.definition().print(&self.parameters, p);
            }

            /// The parameter called `name`.
            pub fn parameter(&self, name: &str) -> Option<&Attribute> {
                self.name.parameters().position(|(known, _)| known == name).map(|at| &self.parameters[at])
            }
        }

        impl Payload for $payload {
            fn print(&self, p: &mut Printer<'_>) {
                p.dialect_symbol($sigil, self.name.as_str(), |p| self.print_body(p));
                if let Some(ty) = &self.ty {
                    p.text(" : ").print(ty);
                }
            }

            fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>)) {
                for parameter in self.parameters.iter().chain(&self.ty) {
                    visit(Part::Attribute(parameter));
                }
            }

            fn replace_parts(&self, new: &mut NewParts) -> Option<Self> {
                let mut copy = self.clone();
                for parameter in copy.parameters.iter_mut().chain(&mut copy.ty) {
                    new.attribute(parameter);
                }
                Some(copy)
            }

            fn interfaces_of_value(&self) -> &'static [PayloadInterface] {
                &self.name.definition().description.interfaces
            }

            fn verify(&self) -> Result<(), Invalid> {
                self.name.definition().check(&self.parameters)
            }

            fn alias(&self) -> Option<&str> {
                self.name.definition().description.alias.map(|stem| stem.as_str())
            }

            fn text_size(&self) -> usize {
                self.name.as_str().len()
            }
        }
    };
}

parametric!(TypeName, ParametricType, Type, "type", "!");
parametric!(AttributeName, ParametricAttribute, Attribute, "attribute", "#");

impl TypeDef for ParametricType {
    fn can_be_element(&self) -> bool {
        self.name.definition().description.is_element
    }

    fn by_name(&self) -> Option<Self> {
        let description = &self.name.definition().description;
        let name = self.parameters.first().filter(|_| description.is_recursive)?;
        let defaults = description.parameters[1..].iter().filter_map(|field| field.default.clone());
        Some(Self { name: self.name, parameters: std::iter::once(name.clone()).chain(defaults).collect(), ty: None })
    }
}

impl ParametricAttribute {
    /// The same attribute with the type `ty`. Its kind must be [typed](AttributeName::is_typed).
    pub(crate) fn with_type(&self, ty: Type) -> Self {
        Self { ty: Some(ty.into()), ..self.clone() }
    }
}

impl AttrDef for ParametricAttribute {
    fn ty(&self) -> Option<Type> {
        self.ty.as_ref()?.as_type()
    }

    fn dialect(&self) -> Option<&str> {
        Some(self.name.as_str().split_once('.')?.0)
    }
}

impl TypeName {
    /// All types of this kind, as a constraint. Without parameters there is one, which an op's syntax need not spell.
    pub fn constraint(self) -> TypeSet {
        match self.make(Vec::new()) {
            Ok(only) => TypeSet::exactly(only),
            Err(_) => {
                let is_one = move |ty: Type| ty.get::<ParametricType>().is_some_and(|found| found.name == self);
                TypeSet::new(&format!("a !{}", self.as_str()), is_one)
            }
        }
    }
}

impl AttributeName {
    /// Whether an attribute of this kind [may be followed by its type](ParametricDescription::typed).
    pub fn is_typed(self) -> bool {
        self.definition().description.is_typed
    }

    /// All attributes of this kind, as a constraint.
    pub fn constraint(self) -> AttributeSet {
        let is_one =
            move |value: &Attribute| value.get::<ParametricAttribute>().is_some_and(|found| found.name == self);
        AttributeSet::new(&format!("a #{}", self.as_str()), is_one)
    }
}
