//! Checks that each type in a function is legal where it is used.
//!
//! There are two steps. [`analyze`] walks a type and checks what does not depend on the op: the type of a value is
//! lowered, no address is nested in another type, and each generic parameter is in scope. It also collects the
//! [`Dependencies`] of the type, which are the parts that only exist at run time. Its result is cached, so a type is
//! walked once however often the function uses it.
//!
//! [`Checker`] then checks those dependencies at each op. An opened archetype is the dynamic type inside one
//! existential value, so the op that opens it must dominate each use. Dynamic `Self` is read from the function's last
//! parameter, so that must be an instance of a class or a metatype.
//!
//! Swift gives an instruction a hidden "type-dependent operand" for each such dependency. Here they follow from the
//! types, so they can never be missing or stale.

use std::rc::Rc;

use isogloss_ir::define::PropertyValue;
use isogloss_ir::{
    Attribute, Block, Diagnostics, Dominance, Identifier, Op, Part, Type, Verdict, bail, counted, ensure,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Typing;
use crate::attributes::{Variable, has_early_rules};
use crate::ops::{Func, opened_by};
use crate::types::{
    self, AddressType, BoxType, DynamicSelfType, ExistentialType, FunctionType, MetatypeType, OpenedType, OptionalType,
    ParameterType, strip_wrappers,
};

pub(super) fn verify(function: Func<'_>, typing: &Typing) -> Verdict {
    let mut checker = Checker {
        function,
        typing,
        has_early_rules: has_early_rules(*function),
        openers: FxHashMap::default(),
        analyzed: FxHashMap::default(),
        dominance: Dominance::new(),
    };
    let of_signature = checker.dependencies(*function, function.function_type(), true)?;
    ensure!(function, of_signature.opened.is_empty(), "has an opened archetype in its own type");

    let mut errors = Diagnostics::new();
    checker.find_openers(&mut errors);
    for block in function.body().blocks() {
        errors.record(checker.check_arguments(block));
        for op in block.ops() {
            errors.record(checker.check_op(op));
        }
    }
    errors.into_verdict()
}

/// The parts of a type that are known only at run time.
#[derive(Default)]
struct Dependencies {
    opened: Vec<OpenedArchetype>,
    has_dynamic_self: bool,
}

struct OpenedArchetype {
    id: Identifier,
    ty: Type,
}

/// A type, with what its position demands of it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Occurrence {
    ty: Type,
    /// Whether it is the type of a value, and not a formal type such as a generic argument.
    must_be_lowered: bool,
    generic_parameters_in_scope: usize,
}

/// Checks `root` and all types inside it, and returns its dependencies or why it is illegal.
fn analyze(root: Occurrence, has_early_rules: bool) -> Result<Dependencies, String> {
    let mut dependencies = Dependencies::default();
    let mut pending = vec![root];
    // Types share their parts, so without this set the walk could take exponential time.
    let mut seen = FxHashSet::default();
    while let Some(occurrence) = pending.pop() {
        if !seen.insert(occurrence) {
            continue;
        }
        check_outermost(occurrence, has_early_rules)?;
        let ty = occurrence.ty;
        if let Some(opened) = ty.get::<OpenedType>() {
            // Its origin is not walked. That of a pack element is in terms of the signature that its opening op gives.
            dependencies.opened.push(OpenedArchetype { id: opened.id(), ty });
        } else if let Some(function) = ty.get::<FunctionType>() {
            push_function_parts(function, occurrence.generic_parameters_in_scope, &mut pending);
        } else {
            dependencies.has_dynamic_self |= ty.is::<DynamicSelfType>();
            let must_be_lowered = occurrence.must_be_lowered && types::has_lowered_parts(ty);
            for part in types::parts(ty) {
                if part.is::<AddressType>() {
                    let container = if ty.is::<BoxType>() { "a box" } else { "another type" };
                    return Err(format!("the address '{part}' stands inside {container}"));
                }
                pending.push(Occurrence { ty: part, must_be_lowered, ..occurrence });
            }
        }
    }
    Ok(dependencies)
}

/// Checks a type without looking at the types inside it.
fn check_outermost(occurrence: Occurrence, has_early_rules: bool) -> Result<(), String> {
    let Occurrence { ty, must_be_lowered, generic_parameters_in_scope } = occurrence;
    if let Some(parameter) = ty.get::<ParameterType>() {
        if parameter.index() as usize >= generic_parameters_in_scope {
            let count = counted(generic_parameters_in_scope, "generic parameter");
            return Err(format!("the generic parameter #{} is out of scope: there is {count}", parameter.index()));
        }
    } else if let Some(metatype) = ty.get::<MetatypeType>() {
        if must_be_lowered && metatype.representation().is_none() {
            return Err(format!("the metatype '{ty}' has no representation"));
        }
    } else if let Some(optional) = ty.get::<OptionalType>() {
        if has_early_rules && optional.is_unwrapped() {
            return Err(format!("the optional '{ty}' is implicitly unwrapped"));
        }
    } else if let Some(function) = ty.get::<FunctionType>() {
        if must_be_lowered && !function.is_lowered() {
            return Err(format!("the function type '{ty}' is not lowered"));
        }
        if let Err(why) = function.without_pattern() {
            return Err(format!("its pattern cannot be filled in: {why}"));
        }
    }
    Ok(())
}

/// Adds the types inside `function` to `pending`. `outer_parameters` generic parameters are in scope around it.
fn push_function_parts(function: &FunctionType, outer_parameters: usize, pending: &mut Vec<Occurrence>) {
    // The parameters of a generic function type hide those around it.
    let own_parameters = function.generics().count();
    let mut in_scope = if own_parameters > 0 { own_parameters } else { outer_parameters };
    if let Some((pattern_generics, arguments)) = function.pattern() {
        for ty in arguments {
            pending.push(Occurrence { ty, must_be_lowered: false, generic_parameters_in_scope: in_scope });
        }
        // The parameters and results are in terms of the pattern's own generic parameters.
        in_scope = pattern_generics.count();
    }
    let must_be_lowered = function.is_lowered();
    for slot in function.slots() {
        pending.push(Occurrence { ty: slot.ty(), must_be_lowered, generic_parameters_in_scope: in_scope });
    }
}

/// How a type is used at the op to which an error about it is attached.
#[derive(Clone, Copy, PartialEq)]
enum Usage {
    /// It is the type of a value that the op makes.
    Value,
    /// It is a formal type in one of the op's properties.
    Formal,
    /// It is the type of an argument of the block that the op starts.
    BlockArgument,
}

struct Checker<'t, 'a> {
    function: Func<'a>,
    typing: &'t Typing,
    has_early_rules: bool,
    /// The op that opens each archetype.
    openers: FxHashMap<Identifier, Op<'a>>,
    /// The results of [`analyze`] for the types that are legal.
    analyzed: FxHashMap<Occurrence, Rc<Dependencies>>,
    dominance: Dominance,
}

impl<'a> Checker<'_, 'a> {
    /// Fills `openers`, and reports each archetype that is opened twice.
    fn find_openers(&mut self, errors: &mut Diagnostics) {
        for op in self.function.body().ops() {
            let Some(id) = opened_by(op) else { continue };
            let first = *self.openers.entry(id).or_insert(op);
            if first != op {
                let error = op.error(format_args!("opens the archetype \"{id}\" again"));
                errors.push(error.with_note(first.location().clone(), "it is first opened here"));
            }
        }
    }

    /// The dependencies of `ty`, or an error at `op` if the type is illegal.
    fn dependencies(&mut self, op: Op<'a>, ty: Type, must_be_lowered: bool) -> Result<Rc<Dependencies>, Diagnostics> {
        let generic_parameters_in_scope = self.function.signature().generics().count();
        let occurrence = Occurrence { ty, must_be_lowered, generic_parameters_in_scope };
        if let Some(known) = self.analyzed.get(&occurrence) {
            return Ok(known.clone());
        }
        let dependencies = match analyze(occurrence, self.has_early_rules) {
            Ok(dependencies) => Rc::new(dependencies),
            Err(why) => bail!(op, "has an illegal type: {why}"),
        };
        self.analyzed.insert(occurrence, dependencies.clone());
        Ok(dependencies)
    }

    fn check_arguments(&mut self, block: Block<'a>) -> Verdict {
        let Some(first_op) = block.first_op() else { return Ok(()) };
        for argument in block.arguments() {
            self.check_type(first_op, argument.ty(), Usage::BlockArgument)?;
        }
        Ok(())
    }

    /// Checks the types of the results and properties of `op`. Its operands need no check, because each has the type of
    /// a result or argument that dominates it.
    fn check_op(&mut self, op: Op<'a>) -> Verdict {
        for ty in op.result_types() {
            self.check_type(op, ty, Usage::Value)?;
        }
        for ty in op.attribute("tail_types").and_then(Vec::<Type>::read).unwrap_or_default() {
            self.check_type(op, ty, Usage::Value)?;
        }
        let mut pending: Vec<Attribute> = Vec::new();
        for (_, property) in op.properties() {
            // A variable of an inlined function keeps the type that it had there, which need not be legal here.
            if !property.is::<Variable>() {
                pending.push(property.clone());
            }
        }
        while let Some(attribute) = pending.pop() {
            if let Some(ty) = attribute.as_type() {
                self.check_type(op, ty, Usage::Formal)?;
            }
            attribute.visit_parts(|part| {
                if let Part::Attribute(inner) = part {
                    pending.push(inner.clone());
                }
            });
        }
        Ok(())
    }

    fn check_type(&mut self, op: Op<'a>, ty: Type, usage: Usage) -> Verdict {
        let dependencies = self.dependencies(op, ty, usage != Usage::Formal)?;
        let is_argument = usage == Usage::BlockArgument;
        let uses = if is_argument { "starts a block with an argument that uses" } else { "uses" };
        if dependencies.has_dynamic_self {
            let is_function_argument = is_argument && op.block().is_some_and(|block| block.is_entry());
            ensure!(
                op,
                is_function_argument || self.has_self_parameter(),
                "{uses} dynamic `Self`, but the last parameter of its function is no instance or metatype to take that \
                 from"
            );
        }
        for &OpenedArchetype { id, ty: archetype } in &dependencies.opened {
            let Some(&opener) = self.openers.get(&id) else {
                bail!(op, "{uses} '{archetype}', which nothing in its function opens")
            };
            // An op may use the archetype that it opens, but the arguments of its block come before it.
            let dominates = if opener == op { !is_argument } else { self.dominance.properly_dominates(opener, op) };
            if !dominates {
                let error = op.error(format_args!("{uses} '{archetype}' where its opening does not dominate"));
                return Err(error.with_note(opener.location().clone(), "it is opened here").into());
            }
        }
        Ok(())
    }

    /// Whether the function's last parameter may tell the class of `self` at run time.
    fn has_self_parameter(&self) -> bool {
        let Some(last) = self.function.signature().parameters().next_back() else { return false };
        if last.convention().is_indirect() {
            return false;
        }
        let ty = strip_wrappers(last.ty());
        let instance = strip_wrappers(ty.get().map_or(ty, MetatypeType::instance));
        !instance.is::<ExistentialType>() && self.typing.is_instance(instance) != Some(false)
    }
}
