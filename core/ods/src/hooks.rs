//! What MLIR writes by hand in C++, supplied by name from Rust.

use std::sync::Arc;

use isogloss_ir::define::{AttributeSet, Directive, Input, OpDescription};
use isogloss_ir::{Attribute, Op, OpState, Parsed, Parser, Printer, Registry, ResultNames, ShortList, Type, Verdict};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::cpp::{ClassTest, Function, Value, plain_path};

type Apply = Arc<dyn Fn(&mut OpDescription) + Send + Sync>;
type ReadParameters = Arc<dyn Fn(&mut Parser<'_>) -> Parsed<Vec<Attribute>> + Send + Sync>;
type PrintParameters = Arc<dyn Fn(&[Attribute], &mut Printer<'_>) + Send + Sync>;

/// The parts of dialects that their `.td` files leave to C++, by the names that those files use.
///
/// ```
/// use isogloss_ir::define::{ArgumentKind, Directive};
/// use isogloss_ir::ensure;
/// use isogloss_ods::Hooks;
///
/// fn register(hooks: &mut Hooks) {
///     // `custom<Percent>($share)` in any op of the dialect `toy`.
///     let percent = Directive::by_arguments(
///         |p, arguments| {
///             arguments.set_property(0, Some(p.integer::<i64>()?.into()));
///             p.expect("percent")
///         },
///         |fields, p| _ = p.list_with(fields.property(0), |p, share| p.attribute_without_type(share)).text(" percent"),
///     );
///     hooks.directive("toy", "Percent", percent.taking(|kinds| kinds == [ArgumentKind::Property]));
///
///     hooks.op("toy.print").verifier(|op| {
///         ensure!(op, !op.operands().is_empty(), "has nothing to print");
///         Ok(())
///     });
/// }
///
/// isogloss_ods::link_hooks!(register);
/// ```
#[derive(Clone, Default)]
pub struct Hooks {
    /// By name, each with the dialect or op that it is for. That is empty for all dialects.
    directives: FxHashMap<String, Vec<(String, Directive)>>,
    ops: FxHashMap<String, OpHooks>,
    /// Each with the name of the interface that it is for.
    interfaces: Vec<(String, OpHooks)>,
    pub(crate) payloads: FxHashMap<String, PayloadHooks>,
    pub(crate) dialects: FxHashMap<String, DialectHook>,
    pub(crate) parameters: FxHashMap<String, AttributeSet>,
    pub(crate) classes: FxHashMap<String, ClassHook>,
    /// The named classes that a syntax spells without their names.
    pub(crate) short_classes: FxHashSet<String>,
    /// The types and attributes whose methods the hooks supply.
    pub(crate) with_methods: FxHashSet<String>,
    pub(crate) functions: FxHashMap<String, Function>,
    /// The functions that are defined by a C++ expression.
    pub(crate) definitions: FxHashMap<String, String>,
    pub(crate) methods: FxHashMap<String, Function>,
}

type DialectHook = Arc<dyn Fn(&mut Registry) + Send + Sync>;

#[derive(Clone)]
pub(crate) enum ClassHook {
    Test(ClassTest),
    /// The types or attributes of this name, which has a sigil.
    Named(String),
}

impl std::fmt::Debug for Hooks {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Hooks").finish_non_exhaustive()
    }
}

/// An entry in the program's list of hooks.
#[derive(Debug)]
pub struct LinkedHooks(pub fn(&mut Hooks));

inventory::collect!(LinkedHooks);

/// Makes [`Hooks::linked`] call a function that takes a `&mut Hooks`.
#[macro_export]
macro_rules! link_hooks {
    ($register:path) => {
        $crate::__private::inventory::submit! { $crate::__private::LinkedHooks($register) }
    };
}

impl Hooks {
    /// No hooks.
    pub fn new() -> Self {
        Self::default()
    }

    /// All hooks that are [linked](link_hooks) into the program.
    pub fn linked() -> Self {
        // The closures of a directive are never freed, so they are made once.
        static LINKED: std::sync::LazyLock<Hooks> = std::sync::LazyLock::new(|| {
            let mut hooks = Hooks::new();
            for LinkedHooks(register) in inventory::iter::<LinkedHooks> {
                register(&mut hooks);
            }
            hooks
        });
        LINKED.clone()
    }

    /// Supplies `custom<name>(..)` for the ops of the dialect `scope`, or for the one op of that name. Give it
    /// [`Directive::taking`], so that it is not used for another directive of that name.
    pub fn directive(&mut self, scope: &str, name: &str, directive: Directive) -> &mut Self {
        self.directives.entry(name.to_owned()).or_default().push((scope.to_owned(), directive));
        self
    }

    /// Supplies `custom<name>(..)` for all dialects that have no [directive](Self::directive) of that name.
    pub fn shared_directive(&mut self, name: &str, directive: Directive) -> &mut Self {
        self.directive("", name, directive)
    }

    /// The hooks of the op `name`, such as `gpu.func`.
    pub fn op(&mut self, name: &str) -> &mut OpHooks {
        self.ops.entry(name.to_owned()).or_default()
    }

    /// Lets `register` add to the dialect `name` once its ops are defined, for example a service such as its bytecode encodings.
    pub fn dialect(&mut self, name: &str, register: impl Fn(&mut Registry) + Send + Sync + 'static) -> &mut Self {
        self.dialects.insert(name.to_owned(), Arc::new(register));
        self
    }

    /// New hooks for each op that has the interface of this C++ name, whose syntax is written by hand, and that has no
    /// syntax from [hooks of its own](Self::op).
    pub fn ops_with_interface(&mut self, interface: &str) -> &mut OpHooks {
        &mut self.interfaces.push_mut((interface.to_owned(), OpHooks::default())).1
    }

    /// The hooks of the type or attribute `name`, which has a sigil: `!pdl.range`.
    pub fn payload(&mut self, name: &str) -> &mut PayloadHooks {
        self.payloads.entry(name.to_owned()).or_default()
    }

    /// Supplies the values and the syntax of the parameters of types and attributes that have the C++ type `name`, or
    /// whose `parser` calls the function `name`.
    pub fn parameter(&mut self, name: &str, values: AttributeSet) -> &mut Self {
        self.parameters.insert(plain_path(name).to_owned(), values);
        self
    }

    /// Says which types or attributes are instances of the C++ class `path`. For an interface, `test` is asked only about
    /// those that do not declare it in their records. `None` means that it cannot be told.
    pub fn class(&mut self, path: &str, test: impl Fn(&Value) -> Option<bool> + Send + Sync + 'static) -> &mut Self {
        self.classes.insert(plain_path(path).to_owned(), ClassHook::Test(Arc::new(test)));
        self
    }

    /// Says that the C++ class `path`, which has no record, is that of the type or attribute `name`: `!gpu.async.token`.
    pub fn class_named(&mut self, path: &str, name: &str) -> &mut Self {
        self.classes.insert(plain_path(path).to_owned(), ClassHook::Named(name.to_owned()));
        self
    }

    /// [`class_named`](Self::class_named) for a class that has a record in a file that others do not include. Where a
    /// syntax knows that a type or attribute is of such a class, it leaves out the name.
    pub fn short_class_named(&mut self, path: &str, name: &str) -> &mut Self {
        self.short_classes.insert(plain_path(path).to_owned());
        self.class_named(path, name)
    }

    /// Says that hooks supply the [methods](Self::method) of the type or attribute `name`, which has a sigil and is carried
    /// as text. Without this, a constraint that calls any of its methods counts as not fully checked.
    pub fn has_methods_for(&mut self, name: &str) -> &mut Self {
        self.with_methods.insert(name.to_owned());
        self
    }

    /// Supplies the C++ function or static method `path` for constraints and the inference of types. It gets the
    /// arguments other than a context, none of which is unknown. `None` means that the result cannot be told.
    pub fn function(
        &mut self,
        path: &str,
        body: impl Fn(&[Value]) -> Option<Value> + Send + Sync + 'static,
    ) -> &mut Self {
        self.functions.insert(plain_path(path).to_owned(), Arc::new(move |arguments| body(arguments).into()));
        self
    }

    /// Supplies a C++ function of one argument as a C++ expression, in which `$_self` is that argument. This suits a
    /// function that makes the dialect's own types. The expression cannot call another function that is defined so.
    pub fn define_function(&mut self, path: &str, expression: &str) -> &mut Self {
        self.definitions.insert(plain_path(path).to_owned(), expression.to_owned());
        self
    }

    /// Supplies the C++ method `name` as [`function`](Self::function) does. The receiver is the first argument, and may be
    /// of any class.
    pub fn method(
        &mut self,
        name: &str,
        body: impl Fn(&[Value]) -> Option<Value> + Send + Sync + 'static,
    ) -> &mut Self {
        self.methods.insert(name.to_owned(), Arc::new(move |arguments| body(arguments).into()));
        self
    }

    /// The directives called `name` for the op `op` of `dialect`. Those with the narrowest scope hide the others.
    pub(crate) fn directives_for(&self, name: &str, dialect: &str, op: &str) -> Vec<Directive> {
        let all = self.directives.get(name).map_or(&[][..], Vec::as_slice);
        let scope = [op, dialect, ""].into_iter().find(|scope| all.iter().any(|(known, _)| known == scope));
        all.iter().filter(|(known, _)| Some(known.as_str()) == scope).map(|(_, directive)| *directive).collect()
    }

    /// The hooks of the op `name`, if they fit its `description`.
    pub(crate) fn of_op(&self, name: &str, description: &OpDescription) -> Option<&OpHooks> {
        self.ops.get(name).filter(|hooks| hooks.fit(description))
    }

    /// The first hooks for an interface that an op has, and that fit its `description`.
    pub(crate) fn of_interface(&self, has: impl Fn(&str) -> bool, description: &OpDescription) -> Option<&OpHooks> {
        self.interfaces.iter().find(|(name, hooks)| has(name) && hooks.fit(description)).map(|(_, hooks)| hooks)
    }
}

/// A custom form that takes the place of one in C++.
#[derive(Clone)]
pub(crate) enum SyntaxHook {
    String(String),
    Functions(Apply),
}

type DescriptionTest = Arc<dyn Fn(&OpDescription) -> bool + Send + Sync>;
type OpTest = Arc<dyn Fn(Op<'_>) -> bool + Send + Sync>;

/// The hooks of one kind of op.
#[derive(Clone, Default)]
pub struct OpHooks {
    conditions: Vec<DescriptionTest>,
    pub(crate) syntax: Option<SyntaxHook>,
    pub(crate) custom_if: Option<OpTest>,
    pub(crate) has_verifier: bool,
    /// What the other hooks do to the description.
    pub(crate) edits: Vec<Apply>,
}

impl std::fmt::Debug for OpHooks {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("OpHooks").finish_non_exhaustive()
    }
}

impl OpHooks {
    fn fit(&self, description: &OpDescription) -> bool {
        self.conditions.iter().all(|holds| holds(description))
    }

    /// Uses these hooks only if the op's fields, which are all that its description has so far, pass `test`.
    pub fn only_if(&mut self, test: impl Fn(&OpDescription) -> bool + Send + Sync + 'static) -> &mut Self {
        self.conditions.push(Arc::new(test));
        self
    }

    /// Uses these hooks only if the op has fields with all these names. Another version of its dialect may not.
    pub fn needing(&mut self, names: &[&str]) -> &mut Self {
        let names: Vec<String> = names.iter().map(|&name| name.to_owned()).collect();
        self.only_if(move |op| names.iter().all(|name| op.fields().any(|field| field.name() == name)))
    }

    /// Supplies the custom form as an `assemblyFormat`, which may call [directives](Hooks::directive).
    pub fn syntax_string(&mut self, text: &str) -> &mut Self {
        self.syntax = Some(SyntaxHook::String(text.to_owned()));
        self
    }

    /// Supplies the custom form as a parser and a printer. See [`OpDescription::syntax`].
    pub fn syntax(
        &mut self,
        parse: impl Fn(&mut Parser<'_>, &mut OpState) -> Parsed<()> + Clone + Send + Sync + 'static,
        print: impl Fn(Op<'_>, &mut Printer<'_>) + Clone + Send + Sync + 'static,
    ) -> &mut Self {
        self.syntax = Some(SyntaxHook::Functions(Arc::new(move |op| _ = op.syntax(parse.clone(), print.clone()))));
        self
    }

    /// Has an op printed in generic form unless it passes `test`. A printer may be given an op that only the C++
    /// verifier would reject, and this keeps such an op whole.
    pub fn custom_if(&mut self, test: impl Fn(Op<'_>) -> bool + Send + Sync + 'static) -> &mut Self {
        self.custom_if = Some(Arc::new(test));
        self
    }

    /// Supplies the verifier that the record announces by `hasVerifier`.
    pub fn verifier(&mut self, check: impl Fn(Op<'_>) -> Verdict + Clone + Send + Sync + 'static) -> &mut Self {
        self.has_verifier = true;
        self.describe(move |op| _ = op.verify(check.clone()))
    }

    /// Supplies the types of `field` where the syntax leaves them out, as `inferReturnTypes` does in C++. See
    /// [`OpDescription::assume_types`].
    pub fn inference(
        &mut self,
        field: &'static str,
        inputs: &'static [&'static str],
        infer: impl Fn(&[Input<'_>]) -> Option<ShortList<Type>> + Clone + Send + Sync + 'static,
    ) -> &mut Self {
        self.needing(&[field]).needing(inputs).describe(move |op| _ = op.assume_types(field, inputs, infer.clone()))
    }

    /// Supplies the names of the results. See [`OpDescription::result_names`].
    pub fn result_names(
        &mut self,
        names: impl Fn(Op<'_>, &mut ResultNames<'_>) + Clone + Send + Sync + 'static,
    ) -> &mut Self {
        self.describe(move |op| _ = op.result_names(names.clone()))
    }

    /// Lets `edit` add anything else to the description, such as a trait or an interface. It runs after all but the
    /// syntax has been taken from the record.
    pub fn describe(&mut self, edit: impl Fn(&mut OpDescription) + Send + Sync + 'static) -> &mut Self {
        self.edits.push(Arc::new(edit));
        self
    }
}

#[derive(Clone)]
pub(crate) struct ParameterDirective {
    pub(crate) name: String,
    pub(crate) parse: ReadParameters,
    pub(crate) print: PrintParameters,
}

/// The hooks of one kind of type or attribute.
///
/// Each parameter is held as an attribute: an integer or a case of an enumeration as an `i64`, a list as an array, and
/// a null as the [default](isogloss_ir::define::TypeName::default_at) of its parameter.
#[derive(Clone, Default)]
pub struct PayloadHooks {
    pub(crate) syntax: Option<String>,
    pub(crate) directives: Vec<ParameterDirective>,
    pub(crate) defaults: Vec<(String, Attribute)>,
}

impl std::fmt::Debug for PayloadHooks {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("PayloadHooks").finish_non_exhaustive()
    }
}

impl PayloadHooks {
    /// Supplies what follows the name as an `assemblyFormat`.
    pub fn syntax_string(&mut self, text: &str) -> &mut Self {
        self.syntax = Some(text.to_owned());
        self
    }

    /// Supplies `custom<name>(..)`. `parse` returns the parameters that the parentheses name, and `print` is given them.
    pub fn directive(
        &mut self,
        name: &str,
        parse: impl Fn(&mut Parser<'_>) -> Parsed<Vec<Attribute>> + Send + Sync + 'static,
        print: impl Fn(&[Attribute], &mut Printer<'_>) + Send + Sync + 'static,
    ) -> &mut Self {
        self.directives.push(ParameterDirective {
            name: name.to_owned(),
            parse: Arc::new(parse),
            print: Arc::new(print),
        });
        self
    }

    /// Gives a parameter the value that it has where the syntax leaves it out.
    pub fn default_value(&mut self, parameter: &str, value: Attribute) -> &mut Self {
        self.defaults.push((parameter.to_owned(), value));
        self
    }
}
