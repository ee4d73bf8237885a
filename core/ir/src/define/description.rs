//! The definition of one kind of op, as data.

use std::any::TypeId;

use super::name::InterfaceEntry;
use super::{ImplementedBy, OpTrait, PropertyValue, TypeConstraint, short_type_name};
use crate::symbols::SymbolTables;
use crate::{Attribute, Identifier, Op, OpName, OpState, Parsed, Parser, Printer, ResultNames, Type, Verdict};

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

pub(crate) struct Field<R> {
    pub(crate) name: &'static str,
    pub(crate) arity: Arity,
    pub(crate) rule: R,
}

pub(crate) struct TypeRule {
    pub(crate) accepts: fn(Type) -> bool,
    pub(crate) summary: fn() -> String,
}

pub(crate) struct PropertyField {
    pub(crate) name: Identifier,
    pub(crate) required: bool,
    pub(crate) default: Option<Attribute>,
    pub(crate) accepts: fn(&Attribute) -> bool,
    pub(crate) summary: fn() -> String,
}

pub(crate) type Check = fn(Op<'_>) -> Verdict;
pub(crate) type SymbolCheck = for<'a> fn(Op<'a>, &SymbolTables<'a>) -> Verdict;
pub(crate) type ParseHook = fn(&mut Parser<'_>, &mut OpState) -> Parsed<()>;
pub(crate) type PrintHook = fn(Op<'_>, &mut Printer<'_>);
pub(crate) type NamesHook = fn(Op<'_>, &mut ResultNames<'_>);

/// All that defines a kind of op. [`finish`](Self::finish) turns it into an [`OpName`].
///
/// An op is checked in this order, each step only if those before it passed: its fields, its
/// [constraints](Self::constraint), its traits, its interfaces, and its own [verifier](Self::verify).
pub struct OpDescription {
    pub(crate) name: Identifier,
    pub(crate) doc: &'static str,
    pub(crate) field_docs: Vec<(&'static str, &'static str)>,
    pub(crate) syntax: &'static str,
    pub(crate) operands: Vec<Field<TypeRule>>,
    pub(crate) results: Vec<Field<TypeRule>>,
    pub(crate) successors: Vec<Field<()>>,
    pub(crate) regions: Vec<Field<RegionShape>>,
    pub(crate) properties: Vec<PropertyField>,
    pub(crate) traits: Vec<(TypeId, String)>,
    pub(crate) interfaces: Vec<InterfaceEntry>,
    pub(crate) constraints: Vec<Check>,
    pub(crate) trait_checks: Vec<Check>,
    pub(crate) trait_region_checks: Vec<Check>,
    pub(crate) verify: Option<Check>,
    pub(crate) verify_regions: Option<Check>,
    pub(crate) verify_symbols: Option<SymbolCheck>,
    pub(crate) custom: Option<(ParseHook, PrintHook)>,
    pub(crate) names: Option<NamesHook>,
    pub(crate) implicit_terminator: Option<fn() -> OpName>,
    pub(crate) default_dialect: &'static str,
}

impl std::fmt::Debug for OpDescription {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("OpDescription").field("name", &self.name).finish_non_exhaustive()
    }
}

fn typed<C: TypeConstraint>(name: &'static str, arity: Arity) -> Field<TypeRule> {
    Field { name, arity, rule: TypeRule { accepts: C::accepts, summary: C::summary } }
}

impl OpDescription {
    /// An op called `name`, such as `arith.addi`, with no fields.
    pub fn new(name: &str) -> Self {
        Self {
            name: Identifier::new(name),
            doc: "",
            field_docs: Vec::new(),
            syntax: "",
            operands: Vec::new(),
            results: Vec::new(),
            successors: Vec::new(),
            regions: Vec::new(),
            properties: Vec::new(),
            traits: Vec::new(),
            interfaces: Vec::new(),
            constraints: Vec::new(),
            trait_checks: Vec::new(),
            trait_region_checks: Vec::new(),
            verify: None,
            verify_regions: None,
            verify_symbols: None,
            custom: None,
            names: None,
            implicit_terminator: None,
            default_dialect: "",
        }
    }

    /// Sets the Markdown and the syntax string of its reference page.
    pub fn document(&mut self, doc: &'static str, syntax: &'static str) -> &mut Self {
        (self.doc, self.syntax) = (doc, syntax);
        self
    }

    /// Sets what its reference page says of a field.
    pub fn document_field(&mut self, name: &'static str, doc: &'static str) -> &mut Self {
        self.field_docs.push((name, doc));
        self
    }

    /// Adds a group of operands. With several groups of varying size, the op gets the property `operandSegmentSizes`.
    pub fn operand<C: TypeConstraint>(&mut self, name: &'static str, arity: Arity) -> &mut Self {
        self.operands.push(typed::<C>(name, arity));
        self
    }

    /// Adds a group of results. With several groups of varying size, the op gets the property `resultSegmentSizes`.
    pub fn result<C: TypeConstraint>(&mut self, name: &'static str, arity: Arity) -> &mut Self {
        self.results.push(typed::<C>(name, arity));
        self
    }

    /// Adds a group of successors. Only the last may vary in size.
    pub fn successor(&mut self, name: &'static str, arity: Arity) -> &mut Self {
        self.successors.push(Field { name, arity, rule: () });
        self
    }

    /// Adds a group of regions. Only the last may vary in size.
    pub fn region(&mut self, name: &'static str, arity: Arity, shape: RegionShape) -> &mut Self {
        self.regions.push(Field { name, arity, rule: shape });
        self
    }

    /// Adds a property that every op of this kind has. Properties take slots in the order in which they are added.
    pub fn property<P: PropertyValue>(&mut self, name: &str) -> &mut Self {
        self.add_property::<P>(name, true, None)
    }

    /// Adds a property that may be absent.
    pub fn optional_property<P: PropertyValue>(&mut self, name: &str) -> &mut Self {
        self.add_property::<P>(name, false, None)
    }

    /// Adds a property that is `default` unless it is set.
    pub fn default_property<P: PropertyValue>(&mut self, name: &str, default: P::Owned) -> &mut Self {
        self.add_property::<P>(name, false, Some(P::write(default)))
    }

    fn add_property<P: PropertyValue>(&mut self, name: &str, required: bool, default: Option<Attribute>) -> &mut Self {
        let accepts = |value: &Attribute| P::read(value).is_some();
        self.properties.push(PropertyField { name: name.into(), required, default, accepts, summary: P::summary });
        self
    }

    /// Adds a check that relates fields to each other, and that [`Op::check_declared`] includes.
    pub fn constraint(&mut self, check: fn(Op<'_>) -> Verdict) -> &mut Self {
        self.constraints.push(check);
        self
    }

    /// Adds a trait.
    pub fn with_trait<T: OpTrait>(&mut self) -> &mut Self {
        self.traits.push((TypeId::of::<T>(), short_type_name::<T>()));
        self.trait_checks.push(T::verify);
        self.trait_region_checks.push(T::verify_regions);
        self
    }

    /// Adds an interface, with the methods of the view `O`.
    pub fn interface<I: ImplementedBy<O> + ?Sized, O>(&mut self) -> &mut Self {
        self.interfaces.push(InterfaceEntry::new::<I, O>());
        self
    }

    /// Sets the op's own verifier.
    pub fn verify(&mut self, check: fn(Op<'_>) -> Verdict) -> &mut Self {
        self.verify = Some(check);
        self
    }

    /// Sets the check that runs once the op, and the ops directly in its regions, are known to be valid.
    pub fn verify_regions(&mut self, check: fn(Op<'_>) -> Verdict) -> &mut Self {
        self.verify_regions = Some(check);
        self
    }

    /// Sets the check of the symbols that the op refers to.
    pub fn verify_symbols(&mut self, check: for<'a> fn(Op<'a>, &SymbolTables<'a>) -> Verdict) -> &mut Self {
        self.verify_symbols = Some(check);
        self
    }

    /// Sets how all that follows the op's name is read and printed. `print` is given valid ops only.
    pub fn syntax(
        &mut self,
        parse: fn(&mut Parser<'_>, &mut OpState) -> Parsed<()>,
        print: fn(Op<'_>, &mut Printer<'_>),
    ) -> &mut Self {
        self.custom = Some((parse, print));
        self
    }

    /// Sets how the op suggests names for its results. `names` is given valid ops only.
    pub fn result_names(&mut self, names: fn(Op<'_>, &mut ResultNames<'_>)) -> &mut Self {
        self.names = Some(names);
        self
    }

    /// Says that each region has at most one block, which ends in an op called `name()`. The custom form may leave
    /// that op out where it has no operands.
    pub fn implicit_terminator(&mut self, name: fn() -> OpName) -> &mut Self {
        self.implicit_terminator = Some(name);
        self
    }

    /// Lets ops directly in its regions leave out the prefix of `dialect` in the custom form.
    pub fn default_dialect(&mut self, dialect: &'static str) -> &mut Self {
        self.default_dialect = dialect;
        self
    }

    /// Makes the definition, which lives as long as the process. Call it once for each kind of op.
    pub fn finish(self) -> OpName {
        OpName::define(self, true)
    }
}
