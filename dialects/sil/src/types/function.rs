//! Function types, with the conventions by which they pass values.

use std::borrow::Cow;

use isogloss_ir::types::Types;
use isogloss_ir::{Identifier, Invalid, Type, counted, enumeration};

use super::substitute::substitute;
use super::{AddressType, Generics, TupleType, address, make};

/// The most requirements of one function type. Each query about a generic parameter scans them all.
const REQUIREMENT_LIMIT: usize = 1024;

/// How a value is passed to a function or back.
#[enumeration(i32)]
#[non_exhaustive]
pub enum Convention {
    /// Directly, with no ownership: a trivial value, or one that the receiver must copy before it is used.
    Unowned,
    /// Directly, and the receiver must consume it.
    Owned,
    /// Directly, and it is borrowed for the call. A result is borrowed from `self`.
    Guaranteed,
    /// By address, and the receiver must consume it.
    In,
    /// By address, and it is borrowed for the call.
    InGuaranteed,
    /// By an address that is initialized before and after, and that nothing else reaches meanwhile. As a result,
    /// it is such an address into `self`.
    Inout,
    /// Like `inout`, but other code may access the memory during the call.
    InoutAliasable,
    /// A result or error, by an address that the caller gives and the callee initializes.
    Out,
    /// A result that points into `self`.
    UnownedInnerPointer,
    /// A result that is in Objective-C's autorelease pool.
    Autoreleased,
    /// A pack of addresses, each as for `in`.
    PackOwned,
    /// A pack of addresses, each as for `in_guaranteed`.
    PackGuaranteed,
    /// A pack of addresses, each as for `inout`.
    PackInout,
    /// A pack of addresses, each as for `out`.
    PackOut,
    /// By address, as C++ passes a value: the receiver may change it, and the caller destroys it.
    InCxx,
    /// A result that is the address of a value, which is borrowed from `self`.
    GuaranteedAddress,
}

impl Convention {
    /// A slot that passes a `ty` in this way.
    pub fn of(self, ty: Type) -> Slot {
        Slot { convention: self, ty, attributes: Vec::new() }
    }

    /// Whether it passes an address.
    pub fn is_indirect(self) -> bool {
        !matches!(self, Self::Unowned | Self::Owned | Self::Guaranteed | Self::UnownedInnerPointer | Self::Autoreleased)
    }

    /// Whether it is that of a result or error for which the caller passes an address.
    pub(crate) fn is_out(self) -> bool {
        matches!(self, Self::Out | Self::PackOut)
    }

    fn is_for_results_only(self) -> bool {
        self.is_out() || matches!(self, Self::UnownedInnerPointer | Self::Autoreleased | Self::GuaranteedAddress)
    }
}

/// A parameter, result, error or yield of a [`FunctionType`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    pub(super) convention: Convention,
    pub(super) ty: Type,
    pub(super) attributes: Vec<Identifier>,
}

impl Slot {
    /// Adds an attribute that is kept but not checked, such as `sil_isolated`.
    #[must_use]
    pub fn with_attribute(mut self, word: Identifier) -> Self {
        self.attributes.push(word);
        self
    }

    /// How it is passed.
    pub fn convention(&self) -> Convention {
        self.convention
    }

    /// The type of what is passed, which is no address.
    pub fn ty(&self) -> Type {
        self.ty
    }

    /// The type of the operand or argument that passes it.
    pub fn value_type(&self) -> Type {
        if self.convention.is_indirect() { address(self.ty) } else { self.ty }
    }

    /// The attributes that are kept but not checked.
    pub fn attributes(&self) -> impl ExactSizeIterator<Item = Identifier> {
        self.attributes.iter().copied()
    }
}

/// What a value of a [`FunctionType`] is, and how it is called.
#[enumeration(i32)]
#[non_exhaustive]
pub enum Representation {
    /// The address of code.
    Thin,
    /// The address of code whose last parameter is `self`.
    Method,
    /// The address of a method that meets a requirement of a protocol.
    WitnessMethod,
    /// The address of code whose last parameter is the context of a closure.
    Closure,
    /// The address of a C function.
    C,
    /// The address of a C++ method.
    CxxMethod,
    /// The address of an Objective-C method.
    ObjcMethod,
    /// The getter of a key path.
    KeypathAccessorGetter,
    /// The setter of a key path.
    KeypathAccessorSetter,
    /// The comparison of a key path's indices.
    KeypathAccessorEquals,
    /// The hash of a key path's indices.
    KeypathAccessorHash,
    /// An Objective-C block.
    Block,
    /// Code with a context, which a call borrows.
    CalleeGuaranteed,
    /// Code with a context, which a call consumes.
    CalleeOwned,
    /// Code with a context, which a call neither borrows nor consumes.
    CalleeUnowned,
    /// A function type as in source. It is not lowered, so no value has it.
    Formal,
}

impl Representation {
    /// Whether it is code with a context.
    pub fn is_thick(self) -> bool {
        matches!(self, Self::CalleeGuaranteed | Self::CalleeOwned | Self::CalleeUnowned)
    }
}

/// How often a coroutine yields.
#[enumeration(i32)]
#[non_exhaustive]
pub enum Coroutine {
    /// Once.
    YieldOnce,
    /// Any number of times.
    YieldMany,
    /// Once, and it allocates its own frame, which the caller frees with a `dealloc_stack`.
    #[keyword = "yield_once_2"]
    YieldOnce2,
}

/// The type of a function. See the [module](super) for an example.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType {
    pub(super) representation: Representation,
    pub(super) is_async: bool,
    pub(super) is_noescape: bool,
    pub(super) coroutine: Option<Coroutine>,
    pub(super) attributes: Vec<Identifier>,
    pub(super) generics: Generics,
    pub(super) pattern: Option<(Generics, Vec<Type>)>,
    pub(super) parameters: Vec<Slot>,
    pub(super) results: Vec<Slot>,
    pub(super) yields: Vec<Slot>,
    pub(super) error: Option<Slot>,
}

impl FunctionType {
    /// A function that is not generic and does not throw.
    pub fn new(
        representation: Representation,
        parameters: impl IntoIterator<Item = Slot>,
        results: impl IntoIterator<Item = Slot>,
    ) -> Self {
        Self {
            representation,
            is_async: false,
            is_noescape: false,
            coroutine: None,
            attributes: Vec::new(),
            generics: Generics::default(),
            pattern: None,
            parameters: parameters.into_iter().collect(),
            results: results.into_iter().collect(),
            yields: Vec::new(),
            error: None,
        }
    }

    /// Like [`new`](Self::new), for a function that is [thin](Representation::Thin).
    ///
    /// ```
    /// use isogloss_sil::types::{Convention, FunctionType, named};
    ///
    /// let node = named("Node");
    /// let share = FunctionType::thin([Convention::Guaranteed.of(node)], [Convention::Owned.of(node)]);
    /// assert_eq!((share.parameters().len(), share.return_type()), (1, node));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn thin(parameters: impl IntoIterator<Item = Slot>, results: impl IntoIterator<Item = Slot>) -> Self {
        Self::new(Representation::Thin, parameters, results)
    }

    /// Sets the representation.
    #[must_use]
    pub fn with_representation(self, representation: Representation) -> Self {
        Self { representation, ..self }
    }

    /// Sets the error result, so that the function may throw.
    #[must_use]
    pub fn with_error(self, error: Slot) -> Self {
        Self { error: Some(error), ..self }
    }

    /// Makes it a coroutine that yields `yields`.
    #[must_use]
    pub fn with_yields(self, coroutine: Coroutine, yields: impl IntoIterator<Item = Slot>) -> Self {
        Self { coroutine: Some(coroutine), yields: yields.into_iter().collect(), ..self }
    }

    /// Sets the generic parameters, which each call binds.
    #[must_use]
    pub fn with_generics(self, generics: Generics) -> Self {
        Self { generics, ..self }
    }

    /// Sets the pattern, which is Swift's `@substituted`: the slots are in terms of the parameters of `generics`, and
    /// those stand for `arguments`.
    #[must_use]
    pub fn with_pattern(self, generics: Generics, arguments: impl IntoIterator<Item = Type>) -> Self {
        Self { pattern: Some((generics, arguments.into_iter().collect())), ..self }
    }

    /// Sets whether it is asynchronous.
    #[must_use]
    pub fn with_async(self, is_async: bool) -> Self {
        Self { is_async, ..self }
    }

    /// Sets whether it is a closure that may not outlive the function that makes it.
    #[must_use]
    pub fn with_noescape(self, is_noescape: bool) -> Self {
        Self { is_noescape, ..self }
    }

    /// Adds an attribute that is kept but not checked, such as `Sendable`.
    #[must_use]
    pub fn with_attribute(mut self, word: Identifier) -> Self {
        self.attributes.push(word);
        self
    }

    /// What a value of this type is, and how it is called.
    pub fn representation(&self) -> Representation {
        self.representation
    }

    /// Whether a value can have this type.
    pub fn is_lowered(&self) -> bool {
        self.representation != Representation::Formal
    }

    /// Whether it is asynchronous.
    pub fn is_async(&self) -> bool {
        self.is_async
    }

    /// Whether it is a closure that may not outlive the function that makes it.
    pub fn is_noescape(&self) -> bool {
        self.is_noescape
    }

    /// How often it yields, if it is a coroutine.
    pub fn coroutine(&self) -> Option<Coroutine> {
        self.coroutine
    }

    /// The attributes that are kept but not checked.
    pub fn attributes(&self) -> impl ExactSizeIterator<Item = Identifier> {
        self.attributes.iter().copied()
    }

    /// The generic parameters that each call binds.
    pub fn generics(&self) -> &Generics {
        &self.generics
    }

    /// The parameters that its slots are in terms of, and what they stand for.
    pub fn pattern(&self) -> Option<(&Generics, Types<'_>)> {
        self.pattern.as_ref().map(|(generics, arguments)| (generics, Types::new(arguments)))
    }

    /// The parameters.
    pub fn parameters(&self) -> impl ExactSizeIterator<Item = &Slot> + DoubleEndedIterator + Clone {
        self.parameters.iter()
    }

    /// The results, direct and indirect.
    pub fn results(&self) -> impl ExactSizeIterator<Item = &Slot> + DoubleEndedIterator + Clone {
        self.results.iter()
    }

    /// What it yields.
    pub fn yields(&self) -> impl ExactSizeIterator<Item = &Slot> + DoubleEndedIterator + Clone {
        self.yields.iter()
    }

    /// What it may throw.
    pub fn error(&self) -> Option<&Slot> {
        self.error.as_ref()
    }

    /// What a call passes, in order: the indirect results, an indirect error, and the parameters.
    pub fn arguments(&self) -> impl DoubleEndedIterator<Item = &Slot> + Clone {
        self.results.iter().chain(&self.error).filter(|slot| slot.convention.is_out()).chain(&self.parameters)
    }

    /// How many results are written through an argument. An indirect error does not count.
    pub(crate) fn indirect_result_count(&self) -> usize {
        self.results.iter().filter(|slot| slot.convention.is_out()).count()
    }

    /// The results that are returned, and not written through an argument.
    pub fn direct_results(&self) -> impl DoubleEndedIterator<Item = &Slot> + Clone {
        self.results.iter().filter(|slot| !slot.convention.is_out())
    }

    /// The type of the value that it returns: its one direct result, or else a tuple of them.
    pub fn return_type(&self) -> Type {
        let mut types = self.direct_results().map(Slot::value_type);
        match (types.next(), types.next()) {
            (Some(only), None) => only,
            _ => Type::new(TupleType::of(self.direct_results().map(Slot::ty))),
        }
    }

    /// The parameters, results, yields and error.
    pub(crate) fn slots(&self) -> impl Iterator<Item = &Slot> + Clone {
        self.parameters.iter().chain(&self.results).chain(&self.yields).chain(&self.error)
    }

    pub(super) fn slots_mut(&mut self) -> impl Iterator<Item = &mut Slot> {
        self.parameters.iter_mut().chain(&mut self.results).chain(&mut self.yields).chain(&mut self.error)
    }

    /// Substitutes `arguments` into the type of each slot.
    fn with_bound_slots(mut self, arguments: &[Type]) -> Result<Self, Invalid> {
        for slot in self.slots_mut() {
            slot.ty = substitute(slot.ty, arguments)?;
        }
        // The whole may be too large although no slot is.
        make(self.clone())?;
        Ok(self)
    }

    /// Fills in its [pattern](Self::pattern). That gives the types that the body of such a function sees.
    pub fn without_pattern(&self) -> Result<Cow<'_, Self>, Invalid> {
        let Some((_, arguments)) = &self.pattern else { return Ok(Cow::Borrowed(self)) };
        Self { pattern: None, ..self.clone() }.with_bound_slots(arguments).map(Cow::Owned)
    }

    /// Fills in its pattern, and substitutes `arguments` for its generic parameters. That gives the types that a call
    /// sees.
    pub fn instantiate(&self, arguments: &[Type]) -> Result<Cow<'_, Self>, Invalid> {
        let (wanted, given) = (self.generics.count(), arguments.len());
        let why = || format!("the function has {}, but is given {given}", counted(wanted, "generic parameter"));
        Invalid::unless(wanted == given, why)?;
        let plain = self.without_pattern()?;
        if wanted == 0 {
            return Ok(plain);
        }
        Self { generics: Generics::default(), ..plain.into_owned() }.with_bound_slots(arguments).map(Cow::Owned)
    }

    /// The type of the closure that remains when the last `count` parameters are bound. `None` if there are fewer.
    pub(crate) fn with_fewer_parameters(mut self, count: usize) -> Option<Self> {
        self.parameters.truncate(self.parameters.len().checked_sub(count)?);
        // A closure is not a method, so it cannot return a pointer into `self` or an autoreleased object.
        for slot in &mut self.results {
            slot.convention = match slot.convention {
                Convention::UnownedInnerPointer => Convention::Unowned,
                Convention::Autoreleased => Convention::Owned,
                other => other,
            };
        }
        self.attributes.retain(|word| !word.as_str().starts_with("witness_method"));
        Some(self)
    }

    /// Checks the rules that every function type must keep.
    pub(super) fn check(&self) -> Result<(), Invalid> {
        let has_address = self.slots().any(|slot| slot.ty.is::<AddressType>());
        Invalid::unless(!has_address, || "a function takes and gives addresses by conventions, not by types")?;
        self.check_conventions()?;
        Invalid::unless(self.coroutine.is_some() || self.yields.is_empty(), || "only a coroutine can yield")?;

        let of_pattern = self.pattern.as_ref().map_or(0, |(generics, _)| generics.requirements().len());
        Invalid::unless(self.generics.requirements().len() + of_pattern <= REQUIREMENT_LIMIT, || {
            format!("this type goes past the limit of {REQUIREMENT_LIMIT} generic requirements")
        })?;
        let is_bound = self.pattern.as_ref().is_none_or(|(generics, arguments)| generics.count() == arguments.len());
        Invalid::unless(is_bound, || "a pattern needs one type for each of its generic parameters")
    }

    fn check_conventions(&self) -> Result<(), Invalid> {
        for slot in self.parameters.iter().chain(&self.yields) {
            if slot.convention.is_for_results_only() {
                return Err(Invalid::rule(format_args!("only a result can be passed as `{}`", slot.convention)));
            }
        }
        // A result may also be borrowed from `self`, which an error may not.
        let is_borrowed = |slot: &Slot| matches!(slot.convention, Convention::Guaranteed | Convention::Inout);
        for slot in self.results.iter().filter(|slot| !is_borrowed(slot)).chain(&self.error) {
            let is_direct = matches!(slot.convention, Convention::Unowned | Convention::Owned);
            if !is_direct && !slot.convention.is_for_results_only() {
                return Err(Invalid::rule(format_args!("a result cannot be passed as `{}`", slot.convention)));
            }
        }
        Ok(())
    }
}
