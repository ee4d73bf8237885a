//! Putting types in the place of generic parameters.

use isogloss_ir::{Invalid, Type, with_stack};

use super::{
    AddressType, BoxType, DynamicSelfType, Element, ExistentialType, ExpansionType, FunctionType, MemberType,
    MetatypeRepresentation, MetatypeType, MoveOnlyType, NamedType, OpaqueResultType, OptionalType, PackType,
    ParameterType, StorageType, TupleType, make, unknown,
};

/// The lowered type `ty` with the formal `arguments` for its generic parameters. Those that have none stay.
///
/// A metatype that comes to stand where a value does becomes thick. A function stays formal there, since how it is
/// lowered depends on who abstracts over it; [`may_equal`](super::may_equal) matches it with each lowered function.
pub fn substitute(ty: Type, arguments: &[Type]) -> Result<Type, Invalid> {
    Substitution::new(arguments).apply(ty, true, 0)
}

#[derive(Clone, Copy)]
pub(crate) struct Substitution<'s> {
    arguments: &'s [Type],
}

impl<'s> Substitution<'s> {
    pub(crate) fn new(arguments: &'s [Type]) -> Self {
        Self { arguments }
    }

    pub(crate) fn apply(self, ty: Type, is_lowered: bool, depth: usize) -> Result<Type, Invalid> {
        if self.arguments.is_empty() {
            return Ok(ty);
        }
        let Some(parameter) = ty.get::<ParameterType>() else {
            return rebuilt(ty, is_lowered, depth, &|part, is_lowered, depth| self.apply(part, is_lowered, depth));
        };
        match self.arguments.get(parameter.index() as usize) {
            // Which element of a pack is meant depends on the expansion around it.
            Some(pack) if pack.is::<PackType>() => Ok(unknown()),
            Some(&argument) if is_lowered => with_thick_metatypes(argument, true, depth),
            argument => Ok(argument.copied().unwrap_or(ty)),
        }
    }
}

fn with_thick_metatypes(ty: Type, is_lowered: bool, depth: usize) -> Result<Type, Invalid> {
    match ty.get::<MetatypeType>() {
        Some(it) if is_lowered && it.representation().is_none() => {
            make(MetatypeType::new(it.instance(), Some(MetatypeRepresentation::Thick), it.is_existential()))
        }
        _ if ty.is::<TupleType>() || ty.is::<OptionalType>() => rebuilt(ty, is_lowered, depth, &with_thick_metatypes),
        _ => Ok(ty),
    }
}

type Change<'c> = &'c (dyn Fn(Type, bool, usize) -> Result<Type, Invalid> + Sync);

/// `ty` with `change` made to each part that is in the scope of the same generic parameters.
fn rebuilt(ty: Type, is_lowered: bool, depth: usize, change: Change<'_>) -> Result<Type, Invalid> {
    let at = |part: Type, is_lowered: bool| with_stack(depth + 1, || change(part, is_lowered, depth + 1));
    let (alike, formal) = (|part| at(part, is_lowered), |part| at(part, false));
    let all_formal = |parts: &mut dyn Iterator<Item = &Type>| parts.map(|&it| formal(it)).collect::<Result<_, _>>();
    if let Some(it) = ty.get::<NamedType>() {
        if it.arguments().len() == 0 {
            Ok(ty)
        } else {
            make(NamedType::new(it.name(), all_formal(&mut it.arguments())?))
        }
    } else if let Some(it) = ty.get::<AddressType>() {
        make(AddressType::new(alike(it.pointee())?))
    } else if let Some(it) = ty.get::<OptionalType>() {
        make(OptionalType::new(alike(it.wrapped())?, it.is_unwrapped()))
    } else if let Some(it) = ty.get::<TupleType>() {
        let elements = it.elements().map(|element| Ok(Element::new(element.label(), alike(element.ty())?)));
        make(TupleType::new(elements.collect::<Result<_, Invalid>>()?))
    } else if let Some(it) = ty.get::<MetatypeType>() {
        make(MetatypeType::new(formal(it.instance())?, it.representation().copied(), it.is_existential()))
    } else if let Some(it) = ty.get::<MemberType>() {
        make(MemberType::new(formal(it.base())?, it.name()))
    } else if let Some(it) = ty.get::<FunctionType>().filter(|it| it.generics.count() == 0) {
        let mut function = it.clone();
        match &mut function.pattern {
            Some((_, arguments)) => *arguments = all_formal(&mut arguments.iter())?,
            None => function.slots_mut().try_for_each(|slot| at(slot.ty, it.is_lowered()).map(|ty| slot.ty = ty))?,
        }
        make(function)
    } else if let Some(it) = ty.get::<StorageType>() {
        make(StorageType::new(*it.strength(), alike(it.referent())?))
    } else if let Some(it) = ty.get::<BoxType>() {
        make(BoxType::new(at(it.field(), true)?, it.is_constant()))
    } else if let Some(it) = ty.get::<ExistentialType>() {
        make(ExistentialType::new(all_formal(&mut it.constraints())?))
    } else if let Some(it) = ty.get::<DynamicSelfType>() {
        make(DynamicSelfType::new(formal(it.class())?))
    } else if let Some(it) = ty.get::<MoveOnlyType>() {
        make(MoveOnlyType::new(alike(it.wrapped())?))
    } else if let Some(it) = ty.get::<PackType>() {
        make(PackType::new(it.elements().map(|&element| alike(element)).collect::<Result<_, _>>()?))
    } else if let Some(it) = ty.get::<ExpansionType>() {
        make(ExpansionType::new(alike(it.pattern())?))
    } else if let Some(it) = ty.get::<OpaqueResultType>() {
        make(OpaqueResultType::new(it.function(), it.index(), all_formal(&mut it.arguments())?))
    } else {
        Ok(ty)
    }
}
