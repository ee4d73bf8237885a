//! What the names in the C++ of one dialect refer to.
//!
//! A name is looked up as C++ would, from the dialect's namespace outwards. It may be a record of the dialect or of one
//! that it includes, a hook, or a part of MLIR that the evaluator knows.

use std::sync::Arc;

use isogloss_ir::attributes::OpaqueAttribute;
use isogloss_ir::define::{AttributeName, ParametricAttribute, ParametricType, TypeName};
use isogloss_ir::types::OpaqueType;
use isogloss_ir::{Attribute, Context, Type, separated};
use isogloss_tablegen::Record;

use crate::catalog::Named;
use crate::cpp::{
    self, Class, ClassTest, Expression, Function, Scope, Value, classes, constructors, methods, plain_path,
};
use crate::dialect::Definer;
use crate::enums::Enumeration;
use crate::hooks::ClassHook;
use crate::records::{in_namespace, ir_name, sigil, text};
use crate::{LoadedDialect, attribute_name, type_name};

impl Definer<'_> {
    pub(crate) fn expression(&self, code: &str) -> Expression {
        cpp::parse(code, self)
    }

    /// The value of an expression that has no subject.
    pub(crate) fn constant_value(&self, code: &str) -> Value {
        self.expression(code).evaluate(&Value::Unknown)
    }

    /// The loaded dialect of the type or attribute `name`, which has no sigil.
    fn dialect_of(&self, name: &str) -> Option<&LoadedDialect> {
        let (namespace, _) = name.split_once('.')?;
        if namespace == self.catalog.name { Some(&self.loaded) } else { LoadedDialect::of(self.context, namespace) }
    }

    /// Whether the type or attribute `name`, which has a sigil, is carried as text.
    pub(crate) fn is_carried(&self, name: &str) -> bool {
        let (sigil, name) = name.split_at(1);
        match self.dialect_of(name) {
            Some(dialect) if sigil == "!" => !dialect.types.contains_key(name),
            Some(dialect) => !dialect.attributes.contains_key(name),
            None => name.split_once('.').is_none_or(|(namespace, _)| self.context.dialect(namespace).is_none()),
        }
    }

    /// The class of the types or attributes called `name`, which has a sigil.
    fn class_named(&self, name: &str) -> Class {
        let wanted = name[1..].to_owned();
        let test: ClassTest = match name.starts_with('!') {
            true => Arc::new(move |value| Some(type_name(value.as_type()?).is_some_and(|name| name == wanted))),
            false => {
                Arc::new(move |value| Some(attribute_name(value.as_attribute()?).is_some_and(|name| name == wanted)))
            }
        };
        Class { test, is_decided: true, is_opaque: self.is_carried(name) && !self.hooks.with_methods.contains(name) }
    }

    pub(crate) fn class_hook(&self, path: &str) -> Option<&ClassHook> {
        self.catalog.candidates(path).iter().find_map(|candidate| self.hooks.classes.get(candidate))
    }

    /// The class of an interface. C++ can attach an interface to any type from outside, so one that does not declare it
    /// may still have it, unless a hook says otherwise.
    fn interface(&self, name: String, hook: Option<&ClassHook>) -> Class {
        let others = hook.map(|hook| match hook {
            ClassHook::Test(test) => test.clone(),
            ClassHook::Named(name) => self.class_named(name).test,
        });
        let is_decided = others.is_some();
        let test = move |value: &Value| {
            let ty = value.as_type();
            let attribute = value.as_attribute();
            let declares = ty.and_then(Type::get::<ParametricType>).is_some_and(|it| it.name().has_trait(&name))
                || attribute
                    .and_then(Attribute::get::<ParametricAttribute>)
                    .is_some_and(|it| it.name().has_trait(&name));
            let is_opaque =
                ty.is_some_and(Type::is::<OpaqueType>) || attribute.is_some_and(Attribute::is::<OpaqueAttribute>);
            match &others {
                _ if declares => Some(true),
                Some(test) => test(value).filter(|&has_it| has_it || !is_opaque),
                None => None,
            }
        };
        Class { test: Arc::new(test), is_decided, is_opaque: false }
    }

    /// The static method `get` of the class `path`.
    fn constructor(&self, path: &str) -> Option<Function> {
        let (name, record) = match (self.catalog.find(path), self.class_hook(path)) {
            (Some(Named::Payload(record)), _) => (format!("{}{}", sigil(record), ir_name(record)?), Some(record)),
            (Some(Named::IntegerAttribute(record)), _) => {
                let ty = Enumeration::new(record).integer_type();
                return Some(Arc::new(move |it| {
                    it.first().and_then(|value| constructors::scalar(ty, value)).map(Value::Attribute).into()
                }));
            }
            (_, Some(ClassHook::Named(name))) => (name.clone(), None),
            _ => return None,
        };
        let dialect = self.dialect_of(&name[1..]);
        if let Some(kind) = dialect.and_then(|it| it.type_named(&name[1..])).filter(|_| name.starts_with('!')) {
            return Some(Arc::new(move |arguments| make_type(kind, arguments).into()));
        }
        if let Some(kind) = dialect.and_then(|it| it.attribute_named(&name[1..])).filter(|_| name.starts_with('#')) {
            return Some(Arc::new(move |arguments| make_attribute(kind, arguments).into()));
        }
        let foreign = Foreign::new(self.context, name, record);
        Some(Arc::new(move |arguments| foreign.make(arguments).into()))
    }
}

/// The parameters for a call of `get` with these `arguments`. Those at the end may be left to their defaults.
fn parameters(
    arguments: &[Value],
    count: usize,
    default: impl Fn(usize) -> Option<&'static Attribute>,
) -> Option<Vec<Attribute>> {
    let given = arguments.iter().map(Value::to_parameter);
    given.chain((arguments.len()..count).map(|position| default(position).cloned())).collect()
}

fn make_type(kind: TypeName, arguments: &[Value]) -> Option<Value> {
    kind.make(parameters(arguments, kind.parameters().len(), |at| kind.default_at(at))?).ok().map(Value::Type)
}

fn make_attribute(kind: AttributeName, arguments: &[Value]) -> Option<Value> {
    let made = kind.make(parameters(arguments, kind.parameters().len(), |at| kind.default_at(at))?);
    // Empty braces stand for an empty list, but also for the case 0 of an enumeration.
    let is_zero = matches!(arguments, [Value::List(items)] if items.is_empty());
    made.or_else(|why| if is_zero { kind.make(vec![0_i64.into()]) } else { Err(why) }).ok().map(Value::Attribute)
}

/// A type or attribute that is bundled, or carried as text. It is made by reading its text, which can be told if it has
/// no parameters, or only numbers, or one enumeration.
struct Foreign {
    context: Context,
    /// The name with its sigil.
    name: String,
    enumeration: Option<Arc<Enumeration>>,
    /// Whether the keyword of an enumeration follows the name without brackets.
    is_bare: bool,
}

impl Foreign {
    fn new(context: &Context, name: String, record: Option<Record<'_>>) -> Self {
        Self {
            context: context.clone().allow_unregistered(true),
            name,
            enumeration: record.and_then(|record| record.def("enum")).map(Enumeration::new),
            is_bare: record.and_then(|record| text(record, "assemblyFormat")) == Some("$value"),
        }
    }

    fn make(&self, arguments: &[Value]) -> Option<Value> {
        let name = &self.name;
        let numbers: Vec<i128> = arguments.iter().map(Value::as_integer).collect::<Option<_>>()?;
        let text = match (&self.enumeration, numbers.as_slice()) {
            (_, []) => name.clone(),
            (Some(cases), &[value]) if self.is_bare => {
                format!("{} {}>", name.replacen('.', "<", 1), cases.spelling(value as u64))
            }
            (Some(cases), &[value]) => format!("{name}<{}>", cases.spelling(value as u64)),
            _ => format!("{name}<{}>", separated(numbers, ", ")),
        };
        match name.starts_with('!') {
            true => Type::parse(&self.context, &text).ok().map(Value::Type),
            false => Attribute::parse(&self.context, &text).ok().map(Value::Attribute),
        }
    }
}

impl Scope for Definer<'_> {
    fn class(&self, path: &str) -> Option<Class> {
        let hook = self.class_hook(path);
        let builtin = || classes::builtin(plain_path(path).trim_start_matches("OpTrait::"));
        match (self.catalog.find(path), hook) {
            (Some(Named::Payload(record)), _) if let Some(name) = ir_name(record) => {
                Some(self.class_named(&format!("{}{name}", sigil(record))))
            }
            (Some(Named::IntegerAttribute(record)), _) => {
                let cases = Enumeration::new(record);
                let ty = cases.integer_type();
                let test = move |value: &Value| {
                    value.as_attribute().map(|it| it.ty() == Some(ty) && cases.value_in(it).is_some())
                };
                Some(Class { test: Arc::new(test), is_decided: true, is_opaque: false })
            }
            (Some(Named::Interface(record)), _) => {
                let name = in_namespace(record, text(record, "cppInterfaceName")?);
                Some(classes::builtin(&name).unwrap_or_else(|| self.interface(name, hook)))
            }
            (_, Some(ClassHook::Named(name))) => Some(self.class_named(name)),
            (_, Some(hook)) => Some(self.interface(plain_path(path).to_owned(), Some(hook))),
            _ => builtin(),
        }
    }

    fn function(&self, path: &str) -> Option<Function> {
        let hook = self.catalog.candidates(path).iter().find_map(|candidate| self.hooks.functions.get(candidate));
        if let Some(hook) = hook {
            return Some(hook.clone());
        }
        let definition =
            self.catalog.candidates(path).iter().find_map(|candidate| self.hooks.definitions.get(candidate));
        if let Some(code) = definition.filter(|_| !self.is_in_definition.replace(true)) {
            let body = self.expression(code);
            self.is_in_definition.set(false);
            let is_understood = body.unknown.is_empty();
            let function: Function =
                Arc::new(move |it| it.first().map_or(Value::Unknown, |argument| body.evaluate(argument)));
            return is_understood.then_some(function);
        }
        match (self.catalog.find(path), path.strip_suffix("::get")) {
            // A conversion of a number.
            (Some(Named::Enumeration(_)), _) => Some(Arc::new(|it| it.first().cloned().unwrap_or(Value::Integer(0)))),
            (_, Some(class)) if let Some(constructor) = self.constructor(class) => Some(constructor),
            _ => methods::free_function(plain_path(path)),
        }
    }

    fn method(&self, name: &str) -> Option<Function> {
        let hook = self.hooks.methods.get(name).cloned();
        let builtin = methods::method(name);
        let getter = self.catalog.getters.contains(name).then(|| name.to_owned());
        if hook.is_none() && getter.is_none() {
            return builtin;
        }
        Some(Arc::new(move |arguments| {
            if let (Some(getter), [receiver]) = (&getter, arguments)
                && let Some(parameter) = methods::parameter(receiver, getter)
            {
                return parameter;
            }
            let mut results = hook.iter().chain(&builtin).map(|method| method(arguments));
            results.find(|result| !matches!(result, Value::Unknown)).unwrap_or(Value::Unknown)
        }))
    }

    fn constant(&self, path: &str) -> Option<Value> {
        let Some((Named::Enumeration(record), symbol)) =
            path.rsplit_once("::").and_then(|(outer, symbol)| Some((self.catalog.find(outer)?, symbol)))
        else {
            return constructors::constant(plain_path(path));
        };
        // C++ names cannot start with a digit, so MLIR puts an underscore before such a case.
        let is_named = |known: &str| known == symbol || symbol.strip_prefix('_') == Some(known);
        Enumeration::new(record)
            .cases
            .iter()
            .find(|case| is_named(&case.symbol))
            .map(|case| Value::Integer(case.value.into()))
    }
}
