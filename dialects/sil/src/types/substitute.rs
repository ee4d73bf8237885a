//! Substitutes generic arguments for generic parameters.
//!
//! A type is rebuilt from the bottom up, in time linear in its size. Two things make that more than a plain
//! replacement. The arguments are formal types, but a parameter may stand where a lowered type must, so the walk tracks
//! the [`Level`] of each position. And a generic function type binds parameters of its own, so the walk does not enter
//! one.

use isogloss_ir::{Invalid, Type, with_stack};

use super::{
    AddressType, BoxType, DynamicSelfType, Element, ExistentialType, ExpansionType, FunctionType, MemberType,
    MetatypeRepresentation, MetatypeType, MoveOnlyType, NamedType, OpaqueResultType, OptionalType, PackType,
    ParameterType, StorageType, TupleType, make, unknown,
};

/// The lowered type `ty` with the formal `arguments` for its generic parameters. A parameter without an argument stays.
///
/// A metatype that lands in the position of a value becomes thick. A function stays formal there, since its lowering
/// depends on the generic context; [`may_equal`](super::may_equal) matches it with any lowered function.
pub fn substitute(ty: Type, arguments: &[Type]) -> Result<Type, Invalid> {
    Substitution::new(arguments).apply(ty, Level::Lowered, 0)
}

/// Which kind of type a position holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Level {
    /// The type of a value.
    Lowered,
    /// A Swift type, such as a generic argument.
    Formal,
}

#[derive(Clone, Copy)]
pub(crate) struct Substitution<'s> {
    arguments: &'s [Type],
}

impl<'s> Substitution<'s> {
    pub(crate) fn new(arguments: &'s [Type]) -> Self {
        Self { arguments }
    }

    /// Substitutes into `ty`. `depth` is how deeply the caller has recursed, by which the stack is grown in time.
    pub(crate) fn apply(self, ty: Type, level: Level, depth: usize) -> Result<Type, Invalid> {
        if self.arguments.is_empty() {
            return Ok(ty);
        }
        let Some(parameter) = ty.get::<ParameterType>() else {
            return PartMapper { map: &|part, level, depth| self.apply(part, level, depth), depth }.rebuild(ty, level);
        };
        match self.arguments.get(parameter.index() as usize) {
            None => Ok(ty),
            // Which element of a pack is meant depends on the expansion around it, which is not modelled.
            Some(pack) if pack.is::<PackType>() => Ok(unknown()),
            Some(&argument) if level == Level::Lowered => lower_metatypes(argument, depth),
            Some(&argument) => Ok(argument),
        }
    }
}

/// Makes the formal type `ty` thick if it is a metatype, and likewise the elements of a tuple or optional.
fn lower_metatypes(ty: Type, depth: usize) -> Result<Type, Invalid> {
    if let Some(metatype) = ty.get::<MetatypeType>()
        && metatype.representation().is_none()
    {
        make(MetatypeType::new(metatype.instance(), Some(MetatypeRepresentation::Thick), metatype.is_existential()))
    } else if ty.is::<TupleType>() || ty.is::<OptionalType>() {
        PartMapper { map: &|part, _, depth| lower_metatypes(part, depth), depth }.rebuild(ty, Level::Lowered)
    } else {
        Ok(ty)
    }
}

/// Rebuilds a type with a function applied to each of its direct parts.
struct PartMapper<'m> {
    /// Takes a part, its level and its depth.
    map: &'m (dyn Fn(Type, Level, usize) -> Result<Type, Invalid> + Sync),
    depth: usize,
}

impl PartMapper<'_> {
    fn part(&self, part: Type, level: Level) -> Result<Type, Invalid> {
        let depth = self.depth + 1;
        with_stack(depth, || (self.map)(part, level, depth))
    }

    fn list<'t>(&self, parts: impl Iterator<Item = &'t Type>, level: Level) -> Result<Vec<Type>, Invalid> {
        parts.map(|&part| self.part(part, level)).collect()
    }

    /// Rebuilds `ty`, which stands at `level`. A part that holds a value has that level too, and any other is formal.
    fn rebuild(&self, ty: Type, level: Level) -> Result<Type, Invalid> {
        if let Some(named) = ty.get::<NamedType>() {
            if named.arguments().is_empty() {
                return Ok(ty);
            }
            make(NamedType::new(named.name(), self.list(named.arguments(), Level::Formal)?))
        } else if let Some(address) = ty.get::<AddressType>() {
            make(AddressType::new(self.part(address.pointee(), level)?))
        } else if let Some(optional) = ty.get::<OptionalType>() {
            make(OptionalType::new(self.part(optional.wrapped(), level)?, optional.is_unwrapped()))
        } else if let Some(tuple) = ty.get::<TupleType>() {
            let mut elements = Vec::with_capacity(tuple.elements().len());
            for element in tuple.elements() {
                elements.push(Element::new(element.label(), self.part(element.ty(), level)?));
            }
            make(TupleType::new(elements))
        } else if let Some(metatype) = ty.get::<MetatypeType>() {
            let instance = self.part(metatype.instance(), Level::Formal)?;
            make(MetatypeType::new(instance, metatype.representation().copied(), metatype.is_existential()))
        } else if let Some(member) = ty.get::<MemberType>() {
            make(MemberType::new(self.part(member.base(), Level::Formal)?, member.name()))
        } else if let Some(function) = ty.get::<FunctionType>() {
            // In a generic function type, a parameter refers to that function's own signature.
            if function.generics.count() > 0 { Ok(ty) } else { self.rebuild_function(function.clone()) }
        } else if let Some(storage) = ty.get::<StorageType>() {
            make(StorageType::new(*storage.strength(), self.part(storage.referent(), level)?))
        } else if let Some(boxed) = ty.get::<BoxType>() {
            make(BoxType::new(self.part(boxed.field(), Level::Lowered)?, boxed.is_constant()))
        } else if let Some(existential) = ty.get::<ExistentialType>() {
            make(ExistentialType::new(self.list(existential.constraints(), Level::Formal)?))
        } else if let Some(dynamic_self) = ty.get::<DynamicSelfType>() {
            make(DynamicSelfType::new(self.part(dynamic_self.class(), Level::Formal)?))
        } else if let Some(move_only) = ty.get::<MoveOnlyType>() {
            make(MoveOnlyType::new(self.part(move_only.wrapped(), level)?))
        } else if let Some(pack) = ty.get::<PackType>() {
            make(PackType::new(self.list(pack.elements(), level)?))
        } else if let Some(expansion) = ty.get::<ExpansionType>() {
            make(ExpansionType::new(self.part(expansion.pattern(), level)?))
        } else if let Some(opaque) = ty.get::<OpaqueResultType>() {
            make(OpaqueResultType::new(
                opaque.function(),
                opaque.index(),
                self.list(opaque.arguments(), Level::Formal)?,
            ))
        } else {
            Ok(ty)
        }
    }

    fn rebuild_function(&self, mut function: FunctionType) -> Result<Type, Invalid> {
        if let Some((_, arguments)) = &mut function.pattern {
            // The slots are in terms of the pattern's parameters, so only its arguments can name the outer ones.
            *arguments = self.list(arguments.iter(), Level::Formal)?;
        } else {
            let level = if function.is_lowered() { Level::Lowered } else { Level::Formal };
            for slot in function.slots_mut() {
                slot.ty = self.part(slot.ty, level)?;
            }
        }
        make(function)
    }
}
