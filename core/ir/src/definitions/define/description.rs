//! The definition of one kind of op, as data.
//!
//! Each declared op calls these methods once. The generic ones are not inlined, so that a dialect compiles each once for all
//! its ops, and a description is only a list of calls.

use std::any::Any;
use std::borrow::Cow;
use std::fmt;

use isogloss_syntax::Rules;
use isogloss_syntax::op::Kind;

use super::custom_form::CustomForm;
use super::name::InterfaceEntry;
use super::rules::{Check, keep};
use super::typing::InferredTypes;
use super::{AttributeSet, Directive, ImplementedBy, PropertyValue, Trait, TypeConstraint, TypeSet, Unit};
use crate::ResultNames;
use crate::definitions::OpName;
use crate::definitions::symbols::SymbolTables;
use crate::diagnostics::Verdict;
use crate::ir::{Op, OpTrait};
use crate::support::Identifier;
use crate::values::{Attribute, Type};

/// How many operands, results, successors or regions a field of an op stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Arity {
    /// Exactly one.
    One,
    /// One or none.
    Optional,
    /// Any number.
    Many,
    /// Any number of lists of operands, whose lengths are in the `array<i32>` property of this name.
    Lists(&'static str),
}

/// How many blocks a region may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RegionShape {
    /// Any number.
    AnyBlocks,
    /// One or none.
    AtMostOneBlock,
    /// Exactly one.
    OneBlock,
}

/// How the sizes of an op's groups of operands, or of results, are known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sizing {
    /// A property records them if several groups vary in size.
    #[default]
    AsNeeded,
    /// A property always records them.
    Recorded,
    /// All groups that vary have the same size.
    Equal,
}

impl Sizing {
    /// Whether a property records the sizes of these groups.
    pub(super) fn is_recorded(self, fields: &[Field<TypeSet>]) -> bool {
        match self {
            Self::AsNeeded => fields.iter().filter(|field| field.arity != Arity::One).count() > 1,
            Self::Recorded => true,
            Self::Equal => false,
        }
    }
}

/// Whether an op must have a property.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Presence {
    /// It must.
    Required,
    /// It need not.
    Optional,
    /// Unless it is set, it has this value.
    Default(Attribute),
}

/// The C++ value in which MLIR keeps a *native* property, which is one that it does not keep as an attribute. Here the
/// property holds the attribute that stands for that value in the generic form. Only bytecode shows the difference.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NativeEncoding {
    /// A `bool` that is held as `unit` or `false`.
    Flag,
    /// A `bool`.
    Bool,
    /// An integer or a case of an enumeration, which is held as an integer of this type.
    Integer(Type),
    /// A string.
    Text,
    /// A `std::optional`, which is held as an array of one element or none.
    Optional(Box<NativeEncoding>),
    /// A vector, which is held as an array.
    Array(Box<NativeEncoding>),
    /// A vector of integers, which is held as a dense array of this type.
    DenseArray(Type),
    /// A value whose encoding is written in C++.
    Unknown,
}

/// Why a description defines no op, type or attribute.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DefinitionError(String);

impl DefinitionError {
    #[inline(never)]
    pub(super) fn new(name: Identifier, why: fmt::Arguments<'_>) -> Self {
        Self(format!("'{name}' cannot be defined: {why}"))
    }
}

impl fmt::Display for DefinitionError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for DefinitionError {}

/// A group of operands, results, successors or regions.
pub(crate) struct Field<R> {
    pub(crate) name: &'static str,
    pub(crate) arity: Arity,
    /// What each member must satisfy: a set of types, or the shape of a region.
    pub(crate) rule: R,
}

pub(crate) struct PropertyField {
    pub(crate) name: Identifier,
    pub(crate) required: bool,
    pub(crate) default: Option<Attribute>,
    pub(crate) values: AttributeSet,
}

/// Where a field is: in the description's list for its kind, at this index.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FieldId {
    pub(crate) kind: Kind,
    pub(crate) index: usize,
}

type SymbolCheck = &'static (dyn for<'a> Fn(Op<'a>, &SymbolTables<'a>) -> Verdict + Send + Sync);
pub(crate) type NamesHook = &'static (dyn Fn(Op<'_>, &mut ResultNames<'_>) + Send + Sync);

/// All that defines a kind of op. [`op`](macro@crate::op) fills one in from a declaration, and any program can do so
/// while it runs. [`try_finish`](Self::try_finish) turns it into an [`OpName`].
///
/// An op is checked in this order, each step only if those before it passed: its fields, its
/// [constraints](Self::constraint), its traits, its interfaces, and its own [verifier](Self::verify).
///
/// ```
/// use isogloss_ir::define::{Arity, OpDescription, TypeSet};
/// use isogloss_ir::{Context, Ir, Registry, Type};
///
/// let mut negate = OpDescription::new("demo.negate");
/// negate.add_operand("input", Arity::One, TypeSet::new("a float", |ty| ty == Type::f32() || ty == Type::f64()));
/// negate.add_result("output", Arity::One, TypeSet::new("any type", |_| true));
/// negate.same_type(&["input", "output"]).syntax_string("$input attr-dict `:` type($input)");
///
/// let mut dialect = Registry::new("demo");
/// dialect.op_named(negate.try_finish()?);
/// let mut context = Context::new().allow_unregistered(true);
/// context.add_dialect(dialect)?;
///
/// let ir = Ir::parse(&context, r#"%x = "t.input"() : () -> f32  %y = demo.negate %x : f32"#)?;
/// assert!(ir.to_string().contains("%1 = demo.negate %0 : f32"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct OpDescription {
    pub(crate) name: Identifier,
    pub(super) doc: Cow<'static, str>,
    pub(super) field_docs: Vec<(Identifier, Cow<'static, str>)>,
    pub(super) syntax: Cow<'static, str>,
    pub(super) syntax_rules: Rules,
    /// Why it cannot be read in custom form, if it has none.
    pub(crate) missing_syntax: Option<String>,
    pub(super) operand_sizing: Sizing,
    pub(super) result_sizing: Sizing,
    /// Whether `{}` in the custom form is a region of one empty block.
    pub(crate) has_implicit_blocks: bool,
    /// Whether the generic form has its properties among its attributes.
    pub(crate) has_properties_as_attributes: bool,
    pub(super) native_properties: Vec<(Identifier, NativeEncoding)>,
    /// All fields, in the order in which they were added.
    pub(crate) fields: Vec<FieldId>,
    /// For each field that has another name in Rust: its name in the text, and its name in Rust.
    pub(super) rust_names: Vec<(&'static str, &'static str)>,
    pub(crate) operands: Vec<Field<TypeSet>>,
    pub(crate) results: Vec<Field<TypeSet>>,
    pub(crate) successors: Vec<Field<()>>,
    pub(crate) regions: Vec<Field<RegionShape>>,
    pub(crate) properties: Vec<PropertyField>,
    /// The sets of fields that have one type, as positions in `fields`.
    pub(super) same_types: Vec<Vec<usize>>,
    pub(crate) inferred: Vec<InferredTypes>,
    pub(super) traits: Vec<Trait>,
    pub(super) interfaces: Vec<InterfaceEntry>,
    pub(super) constraints: Vec<Check>,
    pub(super) verify: Option<Check>,
    pub(crate) verify_regions: Option<Check>,
    pub(super) verify_symbols: Option<SymbolCheck>,
    pub(crate) custom: Option<CustomForm>,
    pub(super) directives: Vec<(Identifier, Directive)>,
    pub(crate) names: Option<NamesHook>,
    pub(crate) custom_if: Option<&'static (dyn Fn(Op<'_>) -> bool + Send + Sync)>,
    pub(crate) implicit_terminator: Option<&'static (dyn Fn() -> OpName + Send + Sync)>,
    pub(crate) default_dialect: &'static str,
    /// The values that were given to [`with_data`](Self::with_data).
    pub(super) data: Vec<Box<dyn Any + Send + Sync>>,
    /// The first mistake. The methods that fill in the description chain and cannot fail, so it is kept until the end.
    pub(super) mistake: Option<DefinitionError>,
}

impl fmt::Debug for OpDescription {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OpDescription").field("name", &self.name).finish_non_exhaustive()
    }
}

/// Appends a field to `list`, and returns its index there.
fn push_field<R>(list: &mut Vec<Field<R>>, name: &str, arity: Arity, rule: R) -> usize {
    list.push(Field { name: Identifier::new(name).as_str(), arity, rule });
    list.len() - 1
}

impl OpDescription {
    /// An op called `name`, such as `arith.addi`, with no fields.
    pub fn new(name: &str) -> Self {
        Self {
            name: Identifier::new(name),
            doc: Cow::default(),
            field_docs: Vec::new(),
            syntax: Cow::default(),
            syntax_rules: Rules::Strict,
            missing_syntax: None,
            operand_sizing: Sizing::AsNeeded,
            result_sizing: Sizing::AsNeeded,
            has_implicit_blocks: false,
            has_properties_as_attributes: false,
            native_properties: Vec::new(),
            fields: Vec::new(),
            rust_names: Vec::new(),
            operands: Vec::new(),
            results: Vec::new(),
            successors: Vec::new(),
            regions: Vec::new(),
            properties: Vec::new(),
            same_types: Vec::new(),
            inferred: Vec::new(),
            traits: Vec::new(),
            interfaces: Vec::new(),
            constraints: Vec::new(),
            verify: None,
            verify_regions: None,
            verify_symbols: None,
            custom: None,
            directives: Vec::new(),
            names: None,
            custom_if: None,
            implicit_terminator: None,
            default_dialect: "",
            data: Vec::new(),
            mistake: None,
        }
    }

    /// Sets the Markdown of its reference page.
    #[inline(never)]
    pub fn document(&mut self, doc: impl Into<Cow<'static, str>>) -> &mut Self {
        self.doc = doc.into();
        self
    }

    /// Sets what its reference page says of a field.
    #[inline(never)]
    pub fn document_field(&mut self, name: &str, doc: impl Into<Cow<'static, str>>) -> &mut Self {
        self.field_docs.push((name.into(), doc.into()));
        self
    }

    /// Lets the syntax string call the field `name` by its name in Rust too.
    #[doc(hidden)]
    pub fn rust_name(&mut self, name: &'static str, in_rust: &'static str) -> &mut Self {
        self.rust_names.push((name, in_rust));
        self
    }

    fn add_field(&mut self, kind: Kind, index: usize) -> &mut Self {
        self.fields.push(FieldId { kind, index });
        self
    }

    /// Adds a group of operands. With several groups of varying size, the op gets the property `operandSegmentSizes`.
    pub fn add_operand(&mut self, name: &str, arity: Arity, types: TypeSet) -> &mut Self {
        let index = push_field(&mut self.operands, name, arity, types);
        self.add_field(Kind::Operand, index)
    }

    /// Adds a group of results. With several groups of varying size, the op gets the property `resultSegmentSizes`.
    pub fn add_result(&mut self, name: &str, arity: Arity, types: TypeSet) -> &mut Self {
        let index = push_field(&mut self.results, name, arity, types);
        self.add_field(Kind::Output, index)
    }

    /// Sets how the sizes of its groups of operands and of results are known.
    pub fn sizing(&mut self, operands: Sizing, results: Sizing) -> &mut Self {
        self.operand_sizing = operands;
        self.result_sizing = results;
        self
    }

    /// Lets `{}` in the custom form stand for a region of one empty block, also where the op allows one with none.
    pub fn implicit_blocks(&mut self) -> &mut Self {
        self.has_implicit_blocks = true;
        self
    }

    /// Adds a property. Properties take slots in the order in which they are added.
    pub fn add_property(&mut self, name: &str, presence: Presence, values: AttributeSet) -> &mut Self {
        let required = presence == Presence::Required;
        let default = if let Presence::Default(default) = presence { Some(default) } else { None };
        self.properties.push(PropertyField { name: name.into(), required, default, values });
        self.add_field(Kind::Property, self.properties.len() - 1)
    }

    /// Adds a property that is only present or absent, and that a syntax string spells by an optional keyword.
    pub fn flag(&mut self, name: &str) -> &mut Self {
        self.add_flag(name, None, AttributeSet::of::<Unit>())
    }

    /// Adds a [flag](Self::flag) that holds `default` while it is not set, and may hold any of `values`.
    pub fn add_flag(&mut self, name: &str, default: Option<Attribute>, values: AttributeSet) -> &mut Self {
        self.properties.push(PropertyField { name: name.into(), required: false, default, values });
        self.add_field(Kind::Flag, self.properties.len() - 1)
    }

    /// Says that MLIR keeps the property `name` as a C++ value.
    pub fn native_property(&mut self, name: &str, encoding: NativeEncoding) -> &mut Self {
        self.native_properties.push((name.into(), encoding));
        self
    }

    /// Has the generic form show its properties among its attributes, as it does for a dialect of MLIR that has not moved
    /// to properties.
    pub fn properties_as_attributes(&mut self) -> &mut Self {
        self.has_properties_as_attributes = true;
        self
    }

    /// Adds a group of successors. Only the last may vary in size.
    pub fn successor(&mut self, name: &str, arity: Arity) -> &mut Self {
        let index = push_field(&mut self.successors, name, arity, ());
        self.add_field(Kind::Successor, index)
    }

    /// Adds a group of regions. Only the last may vary in size.
    pub fn region(&mut self, name: &str, arity: Arity, shape: RegionShape) -> &mut Self {
        let index = push_field(&mut self.regions, name, arity, shape);
        self.add_field(Kind::Region, index)
    }

    /// Adds a trait.
    pub fn add_trait(&mut self, added: Trait) -> &mut Self {
        self.traits.push(added);
        self
    }

    /// [Adds operands](Self::add_operand) that meet the constraint `C`.
    #[inline(never)]
    pub fn operand<C: TypeConstraint + 'static>(&mut self, name: &str, arity: Arity) -> &mut Self {
        self.add_operand(name, arity, TypeSet::of::<C>())
    }

    /// [Adds results](Self::add_result) that meet the constraint `C`.
    #[inline(never)]
    pub fn result<C: TypeConstraint + 'static>(&mut self, name: &str, arity: Arity) -> &mut Self {
        self.add_result(name, arity, TypeSet::of::<C>())
    }

    /// [Adds a property](Self::add_property) of type `P` that every op of this kind has.
    #[inline(never)]
    pub fn property<P: PropertyValue + 'static>(&mut self, name: &str) -> &mut Self {
        self.add_property(name, Presence::Required, AttributeSet::of::<P>())
    }

    /// [Adds a property](Self::add_property) of type `P` that may be absent.
    #[inline(never)]
    pub fn optional_property<P: PropertyValue + 'static>(&mut self, name: &str) -> &mut Self {
        self.add_property(name, Presence::Optional, AttributeSet::of::<P>())
    }

    /// [Adds a property](Self::add_property) of type `P` that is `default` unless it is set.
    #[inline(never)]
    pub fn default_property<P: PropertyValue + 'static>(&mut self, name: &str, default: P::Owned) -> &mut Self {
        self.add_property(name, Presence::Default(P::write(default)), AttributeSet::of::<P>())
    }

    /// [Adds the trait](Self::add_trait) `T`.
    #[inline(never)]
    pub fn with_trait<T: OpTrait>(&mut self) -> &mut Self {
        self.add_trait(Trait::of::<T>())
    }

    /// Adds an interface, with the methods of the view `O`.
    pub fn interface<I: ImplementedBy<O> + ?Sized, O>(&mut self) -> &mut Self {
        self.add_interface(InterfaceEntry::new::<I, O>())
    }

    #[inline(never)]
    fn add_interface(&mut self, entry: InterfaceEntry) -> &mut Self {
        self.interfaces.push(entry);
        self
    }

    /// Adds a check that relates fields to each other, and that [`Op::check_declared`] includes.
    pub fn constraint(&mut self, check: impl Fn(Op<'_>) -> Verdict + Send + Sync + 'static) -> &mut Self {
        self.constraints.push(keep(check));
        self
    }

    /// Sets the op's own verifier.
    pub fn verify(&mut self, check: impl Fn(Op<'_>) -> Verdict + Send + Sync + 'static) -> &mut Self {
        self.verify = Some(keep(check));
        self
    }

    /// Sets the check that runs once the op, and the ops directly in its regions, are known to be valid.
    pub fn verify_regions(&mut self, check: impl Fn(Op<'_>) -> Verdict + Send + Sync + 'static) -> &mut Self {
        self.verify_regions = Some(keep(check));
        self
    }

    /// Sets the check of the symbols that the op refers to.
    pub fn verify_symbols(
        &mut self,
        check: impl for<'a> Fn(Op<'a>, &SymbolTables<'a>) -> Verdict + Send + Sync + 'static,
    ) -> &mut Self {
        self.verify_symbols = Some(keep(check));
        self
    }

    /// Sets how the op suggests names for its results, and for the entry arguments of its regions. `names` is given
    /// valid ops only.
    pub fn result_names(&mut self, names: impl Fn(Op<'_>, &mut ResultNames<'_>) + Send + Sync + 'static) -> &mut Self {
        self.names = Some(keep(names));
        self
    }

    /// Sets the test of whether the custom form can express a valid op in full. An op that fails it is printed in
    /// generic form.
    pub fn custom_if(&mut self, test: impl Fn(Op<'_>) -> bool + Send + Sync + 'static) -> &mut Self {
        self.custom_if = Some(keep(test));
        self
    }

    /// Says that each region has at most one block, which ends in an op called `name()`. The custom form may leave
    /// that op out where it has no operands.
    pub fn implicit_terminator(&mut self, name: impl Fn() -> OpName + Send + Sync + 'static) -> &mut Self {
        self.implicit_terminator = Some(keep(name));
        self
    }

    /// Lets ops directly in its regions leave out the prefix of `dialect` in the custom form.
    pub fn default_dialect(&mut self, dialect: &str) -> &mut Self {
        self.default_dialect = Identifier::new(dialect).as_str();
        self
    }

    /// Keeps a value of the dialect's own with the definition, such as the row of a table that the op was made from.
    /// [`OpName::data`] gives it back.
    pub fn with_data<T: Send + Sync + 'static>(&mut self, data: T) -> &mut Self {
        self.data.push(Box::new(data));
        self
    }

    /// Makes the definition, which lives as long as the process. Call it once for each kind of op.
    pub fn try_finish(mut self) -> Result<OpName, DefinitionError> {
        self.check_fields();
        if let Some(mistake) = self.mistake.take() {
            return Err(mistake);
        }
        self.add_segment_sizes();
        self.check_syntax()?;
        Ok(OpName::define(self, true))
    }

    /// [`try_finish`](Self::try_finish), for a description that is written out in the program.
    ///
    /// # Panics
    /// If it has a mistake.
    #[track_caller]
    pub fn finish(self) -> OpName {
        self.try_finish().unwrap_or_else(|mistake| panic!("{mistake}"))
    }

    /// The same for a declaration, which the macro has checked.
    #[doc(hidden)]
    #[inline(never)]
    pub fn finish_declared(mut self) -> OpName {
        self.add_segment_sizes();
        OpName::define(self, true)
    }

    fn add_segment_sizes(&mut self) {
        if self.operand_sizing == Sizing::Recorded {
            // As in MLIR, an op with no operands need not say so.
            self.default_property::<Vec<i32>>("operandSegmentSizes", vec![0; self.operands.len()]);
        } else if self.operand_sizing.is_recorded(&self.operands) {
            self.property::<Vec<i32>>("operandSegmentSizes");
        }
        if self.result_sizing.is_recorded(&self.results) {
            self.property::<Vec<i32>>("resultSegmentSizes");
        }
    }

    /// Notes a mistake in the fields, of the kinds that the macro finds in a declaration.
    fn check_fields(&mut self) {
        for (position, id) in self.fields.clone().into_iter().enumerate() {
            let (name, noun) = (self.name_of(id), id.kind.noun());
            let is_followed = self.fields[position + 1..].iter().any(|later| later.kind == id.kind);
            if self.fields[..position].iter().any(|&earlier| self.name_of(earlier) == name) {
                self.refuse(format_args!("two fields are called `{name}`"));
            }
            match (id.kind, self.arity_of(id)) {
                (Kind::Operand, Arity::Lists(lengths))
                    if !self.properties.iter().any(|it| it.name.as_str() == lengths) =>
                {
                    self.refuse(format_args!("it lacks the property `{lengths}`, for the lengths of `{name}`"));
                }
                (Kind::Output | Kind::Region | Kind::Successor, Arity::Lists(_)) => {
                    self.refuse(format_args!("only operands can be lists, and `{name}` is a {noun}"));
                }
                (Kind::Region | Kind::Successor, Arity::Optional | Arity::Many) if is_followed => {
                    self.refuse(format_args!("only the last {noun} can vary in number, and `{name}` is not the last"));
                }
                _ => {}
            }
        }
    }

    pub(crate) fn name_of(&self, FieldId { kind, index }: FieldId) -> &'static str {
        match kind {
            Kind::Operand => self.operands[index].name,
            Kind::Output => self.results[index].name,
            Kind::Successor => self.successors[index].name,
            Kind::Region => self.regions[index].name,
            Kind::Property | Kind::Flag => self.properties[index].name.as_str(),
        }
    }

    /// A property with a default always has a value, and a flag is always true or false, so they count as one.
    pub(super) fn arity_of(&self, FieldId { kind, index }: FieldId) -> Arity {
        match kind {
            Kind::Operand => self.operands[index].arity,
            Kind::Output => self.results[index].arity,
            Kind::Successor => self.successors[index].arity,
            Kind::Region => self.regions[index].arity,
            Kind::Property if !self.properties[index].required && self.properties[index].default.is_none() => {
                Arity::Optional
            }
            Kind::Property | Kind::Flag => Arity::One,
        }
    }

    /// The constraint of an operand or result.
    pub(crate) fn types_of(&self, FieldId { kind, index }: FieldId) -> Option<&TypeSet> {
        match kind {
            Kind::Operand => Some(&self.operands[index].rule),
            Kind::Output => Some(&self.results[index].rule),
            _ => None,
        }
    }
}
