//! That each type of a function is legal where it stands.
//!
//! Swift gives an instruction a hidden operand for each opened archetype in its types, and one for dynamic `Self`. Here
//! those operands follow from the types, so that they cannot be missing or stale.

use std::rc::Rc;

use isogloss_ir::define::PropertyValue;
use isogloss_ir::{Attribute, Diagnostics, Dominance, Identifier, Op, Part, Type, Verdict, bail, counted, ensure};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Typing;
use crate::attributes::{Variable, has_early_rules};
use crate::ops::{Func, opened_by};
use crate::types::{
    self, AddressType, BoxType, DynamicSelfType, ExistentialType, FunctionType, MetatypeType, OpenedType, OptionalType,
    ParameterType, Slot, bare,
};

/// What a legal type needs of its surroundings.
#[derive(Default)]
struct Needs {
    opened: Vec<(Identifier, Type)>,
    has_dynamic_self: bool,
}

/// Where a type stands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place {
    is_lowered: bool,
    /// How many generic parameters are in scope.
    parameters: usize,
}

fn needs(ty: Type, place: Place, is_early: bool) -> Result<Needs, String> {
    let (mut needs, mut pending, mut seen) = (Needs::default(), vec![(ty, place)], FxHashSet::default());
    while let Some((ty, place)) = pending.pop() {
        if !seen.insert((ty, place)) {
            continue;
        }
        let mut inner = Place { is_lowered: false, ..place };
        if let Some(parameter) = ty.get::<ParameterType>().filter(|it| it.index() as usize >= place.parameters) {
            let count = counted(place.parameters, "generic parameter");
            return Err(format!("the generic parameter #{} is out of scope: there is {count}", parameter.index()));
        } else if let Some(opened) = ty.get::<OpenedType>() {
            needs.opened.push((opened.id(), ty));
            // What a pack element comes from is in terms of the signature that its opening op gives.
            continue;
        } else if ty.get().is_some_and(|it: &MetatypeType| place.is_lowered && it.representation().is_none()) {
            return Err(format!("the metatype '{ty}' has no representation"));
        } else if ty.get().is_some_and(|it: &OptionalType| is_early && it.is_unwrapped()) {
            return Err(format!("the optional '{ty}' is implicitly unwrapped"));
        } else if let Some(function) = ty.get::<FunctionType>() {
            if place.is_lowered && !function.is_lowered() {
                return Err(format!("the function type '{ty}' is not lowered"));
            }
            function.without_pattern().map_err(|why| format!("its pattern cannot be filled in: {why}"))?;
            inner.parameters = Some(function.generics().count()).filter(|&it| it > 0).unwrap_or(place.parameters);
            let mut slots = Place { is_lowered: function.is_lowered(), ..inner };
            if let Some((generics, arguments)) = function.pattern() {
                pending.extend(arguments.map(|argument| (argument, inner)));
                slots.parameters = generics.count();
            }
            pending.extend(function.slots().map(Slot::ty).map(|ty| (ty, slots)));
            continue;
        }
        needs.has_dynamic_self |= ty.is::<DynamicSelfType>();
        inner.is_lowered = place.is_lowered && types::holds_values(ty);
        for part in types::parts(ty) {
            if part.is::<AddressType>() {
                return Err(format!(
                    "the address '{part}' stands inside {}",
                    if ty.is::<BoxType>() { "a box" } else { "another type" }
                ));
            }
            pending.push((part, inner));
        }
    }
    Ok(needs)
}

struct Checker<'a> {
    function: Func<'a>,
    typing: Typing,
    is_early: bool,
    openers: FxHashMap<Identifier, Op<'a>>,
    known: FxHashMap<(Type, bool), Rc<Needs>>,
    dominance: Dominance,
}

pub(super) fn verify(function: Func<'_>, typing: &Typing) -> Verdict {
    let (is_early, dominance) = (has_early_rules(*function), Dominance::new());
    let mut checker = Checker {
        function,
        typing: typing.clone(),
        is_early,
        openers: FxHashMap::default(),
        known: FxHashMap::default(),
        dominance,
    };
    let own = checker.needs(*function, function.function_type(), true)?;
    ensure!(function, own.opened.is_empty(), "has an opened archetype in its own type");
    let mut errors = Diagnostics::new();
    for op in function.body().ops() {
        let Some(id) = opened_by(op) else { continue };
        let first = *checker.openers.entry(id).or_insert(op);
        if first != op {
            let error = op.error(format_args!("opens the archetype \"{id}\" again"));
            errors.push(error.with_note(first.location().clone(), "it is first opened here"));
        }
    }
    for block in function.body().blocks() {
        let Some(first) = block.first_op() else { continue };
        errors.record(block.arguments().try_for_each(|argument| checker.check(first, argument.ty(), true, true)));
        block.ops().for_each(|op| errors.record(checker.check_op(op)));
    }
    errors.into_verdict()
}

impl<'a> Checker<'a> {
    fn needs(&mut self, op: Op<'a>, ty: Type, is_lowered: bool) -> Result<Rc<Needs>, Diagnostics> {
        if let Some(known) = self.known.get(&(ty, is_lowered)) {
            return Ok(known.clone());
        }
        let place = Place { is_lowered, parameters: self.function.signature().generics().count() };
        let found =
            needs(ty, place, self.is_early).map_err(|why| op.error(format_args!("has an illegal type: {why}")))?;
        Ok(self.known.entry((ty, is_lowered)).or_insert(Rc::new(found)).clone())
    }

    /// The operands need no check: each has the type of a result or argument that dominates it.
    fn check_op(&mut self, op: Op<'a>) -> Verdict {
        op.result_types().try_for_each(|ty| self.check(op, ty, true, false))?;
        for ty in op.attribute("tail_types").and_then(Vec::<Type>::read).unwrap_or_default() {
            self.check(op, ty, true, false)?;
        }
        // A variable of an inlined function keeps the type that it had there.
        let mut pending: Vec<Attribute> =
            op.properties().map(|(_, it)| it).filter(|it| !it.is::<Variable>()).cloned().collect();
        while let Some(attribute) = pending.pop() {
            attribute.as_type().map_or(Ok(()), |ty| self.check(op, ty, false, false))?;
            attribute.visit_parts(|part| {
                if let Part::Attribute(inner) = part {
                    pending.push(inner.clone());
                }
            });
        }
        Ok(())
    }

    /// Checks a type of `op`, or with `is_argument` one of an argument of the block that `op` starts.
    fn check(&mut self, op: Op<'a>, ty: Type, is_lowered: bool, is_argument: bool) -> Verdict {
        let needs = self.needs(op, ty, is_lowered)?;
        let does = if is_argument { "starts a block with an argument that uses" } else { "uses" };
        ensure!(
            op,
            !needs.has_dynamic_self || self.has_self() || (is_argument && op.block().is_some_and(|it| it.is_entry())),
            "{does} dynamic `Self`, but the last parameter of its function is no instance or metatype to take that from"
        );
        for &(id, opened) in &needs.opened {
            let Some(&opener) = self.openers.get(&id) else {
                bail!(op, "{does} '{opened}', which nothing in its function opens")
            };
            let is_open = if opener == op { !is_argument } else { self.dominance.properly_dominates(opener, op) };
            if !is_open {
                let error = op.error(format_args!("{does} '{opened}' where its opening does not dominate"));
                return Err(error.with_note(opener.location().clone(), "it is opened here").into());
            }
        }
        Ok(())
    }

    /// Whether the function can know the class of `self` at run time.
    fn has_self(&self) -> bool {
        let last = self.function.signature().parameters().next_back().filter(|it| !it.convention().is_indirect());
        last.map(|slot| bare(slot.ty())).is_some_and(|ty| {
            let instance = bare(ty.get().map_or(ty, MetatypeType::instance));
            !instance.is::<ExistentialType>() && self.typing.is_instance(instance) != Some(false)
        })
    }
}
