//! Answers questions about types: whether one is trivial or a reference, what its fields are, what it derives from.
//!
//! A named type carries only its name and its generic arguments. The rest is in the `sil.declare` ops of the module,
//! and what is known of a generic parameter is in the signature of the function. [`Typing`] puts the two together.
//!
//! The verifier asks such questions at nearly every op, so a module's declarations are indexed once, in
//! [`Declarations`], and all that would take a walk over them is worked out then: see [`summary`] and [`hierarchy`].
//!
//! Imported types are not declared, so many answers have three values: yes, no, and unknown. A rule reports an error
//! only on a definite answer.

mod declarations;
mod hierarchy;
mod summary;

use std::sync::Arc;

use declarations::{Declarations, Declared};
pub(crate) use hierarchy::Descent;
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::traits::SymbolTable;
use isogloss_ir::{Attribute, Identifier, Op, OpId, Type};
use summary::Emptiness;

use crate::attributes::{Declaration, DeclarationKind, Member};
use crate::ops::Func;
use crate::types::{
    self, BoxType, BuiltinType, ExistentialType, FunctionType, Generics, NamedType, OpenedType, OptionalType,
    ParameterType, Relation, is_wildcard, make, member_root, oversized, strip_wrappers, unknown,
};

/// Whether values of a type can be copied and dropped as plain bits, so that they have no ownership.
///
/// The cases are ordered so that an aggregate has the greatest triviality of its parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Triviality {
    /// The values have no ownership.
    Trivial,
    /// The answer depends on a type that is not declared.
    Unknown,
    /// The values must be copied and destroyed explicitly.
    Nontrivial,
}

/// The error for a name that is not a field or case of a type whose members are all known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct NoSuchMember;

/// Whether `builtin` is one of the builtin types that are counted references.
fn is_builtin_reference(builtin: &BuiltinType) -> bool {
    matches!(builtin.name().as_str(), "NativeObject" | "BridgeObject" | "UnknownObject" | "AnyObject" | "ImplicitActor")
}

/// Answers questions about types, given the module and the function around some op.
///
/// If the answer depends on a type that is not declared, it is `None`, or [`Triviality::Unknown`].
///
/// ```
/// use isogloss_ir::symbols::SymbolTables;
/// use isogloss_ir::{Context, Ir};
/// use isogloss_sil::{SilDialect, Triviality, Typing, types};
///
/// let text = "sil.declare struct Point members [x: f64]  sil.declare class Node";
/// let ir = Ir::parse(&Context::new().with::<SilDialect>()?, text)?;
/// let typing = Typing::at(ir.root(), &SymbolTables::new());
/// assert_eq!(typing.triviality(types::named("Point")), Triviality::Trivial);
/// assert_eq!(typing.triviality(types::optional(types::named("Node"))), Triviality::Nontrivial);
/// assert_eq!(typing.triviality(types::named("Imported")), Triviality::Unknown);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Typing {
    declarations: Arc<Declarations>,
    /// The generic signature of the function.
    generics: &'static Generics,
}

static NO_GENERICS: Generics = Generics::new(0);

impl Typing {
    /// The types at `op`, which may itself be a module or a function. `tables` caches the index of the module.
    pub fn at<'a>(op: Op<'a>, tables: &SymbolTables<'a>) -> Self {
        let enclosing = || std::iter::once(op).chain(op.ancestors());
        let declarations = match enclosing().find(|op| op.has_trait::<SymbolTable>()) {
            Some(module) => tables.index(module, || Declarations::of(module)),
            None => Arc::default(),
        };
        // The function may be invalid, so its typed accessors, which would panic then, are not used.
        let function = enclosing().find(|op| op.is::<Func>());
        let function_type = function.and_then(|it| it.attribute("function_type")).and_then(Attribute::as_type);
        let generics = function_type.and_then(Type::get).map_or(&NO_GENERICS, FunctionType::generics);
        Self { declarations, generics }
    }

    /// The declaration of the named type `ty`.
    pub fn declaration(&self, ty: Type) -> Option<&Declaration> {
        Some(&self.declarations.lookup(ty)?.entry.declaration)
    }

    /// The first op that declares `name`.
    pub(crate) fn declaring_op(&self, name: Identifier) -> Option<OpId> {
        Some(self.declarations.get(name)?.op)
    }

    /// Whether values of `ty` have no ownership.
    pub fn triviality(&self, ty: Type) -> Triviality {
        let declarations = &self.declarations;
        declarations.trivialities.evaluate(declarations, ty, |generic| self.triviality_of_generic(generic))
    }

    /// The triviality of a generic parameter or an associated type.
    ///
    /// Generic code must copy and destroy such a value, unless the requirements make it trivial. They can do that by
    /// equating it with another type, or through a protocol that refines `BitwiseCopyable`. If any of them might, the
    /// answer is unknown.
    fn triviality_of_generic(&self, generic: Type) -> Triviality {
        let root = member_root(generic);
        if !root.is::<ParameterType>() {
            return Triviality::Unknown;
        }
        // An associated type, and a parameter that some other type equals, can inherit a conformance from a requirement
        // on another subject.
        let may_inherit = root != generic || self.generics.requirements().any(|it| it.constraint() == generic);
        for requirement in self.generics.requirements() {
            let is_subject = requirement.subject() == generic;
            let constraint = requirement.constraint();
            let may_make_trivial = match requirement.relation() {
                Relation::Equals => is_subject,
                Relation::Conforms if is_subject => {
                    self.is_class_bound([constraint]) != Some(true) && self.may_imply_bitwise_copyable(constraint)
                }
                Relation::Conforms => may_inherit && self.may_imply_bitwise_copyable(constraint),
            };
            if may_make_trivial {
                return Triviality::Unknown;
            }
        }
        Triviality::Nontrivial
    }

    /// Whether `constraint` may refine `BitwiseCopyable`. It cannot if it is declared and refines nothing, or if it
    /// lifts a constraint, as `~Copyable` does.
    fn may_imply_bitwise_copyable(&self, constraint: Type) -> bool {
        let Some(name) = constraint.get().map(NamedType::name) else { return true };
        let refines_nothing = self.declarations.get(name).is_some_and(|it| it.declaration.supertypes().is_empty());
        !name.as_str().starts_with('~') && !refines_nothing
    }

    /// Whether `ty` may hold no data, so that memory of that type need not be initialised.
    pub(crate) fn may_be_empty(&self, ty: Type) -> bool {
        let of_generic = |generic: Type| {
            // Generic code initialises each value, but an associated type of a concrete type may be `()`.
            if member_root(generic).is::<NamedType>() { Emptiness::MayBeEmpty } else { Emptiness::HoldsData }
        };
        self.declarations.emptiness.evaluate(&self.declarations, ty, of_generic) == Emptiness::MayBeEmpty
    }

    /// Whether only classes can meet all of `constraints`.
    pub(crate) fn is_class_bound(&self, constraints: impl IntoIterator<Item = Type>) -> Option<bool> {
        self.declarations.is_class_bound(constraints)
    }

    /// Whether `ty` is a struct, enum or class of the kind `kind`. An optional is an enum.
    pub fn is_kind(&self, ty: Type, kind: DeclarationKind) -> Option<bool> {
        let ty = strip_wrappers(ty);
        if ty.is::<NamedType>() {
            Some(self.declaration(ty)?.kind() == kind)
        } else if is_wildcard(ty) {
            None
        } else {
            Some(kind == DeclarationKind::Enum && ty.is::<OptionalType>())
        }
    }

    /// Whether a value of `ty` is an instance of some class: `ty` is a class, or an archetype or existential that
    /// only classes can be.
    pub fn is_instance(&self, ty: Type) -> Option<bool> {
        let ty = strip_wrappers(ty);
        if let Some(existential) = ty.get::<ExistentialType>() {
            self.is_class_bound(existential.constraints().copied())
        } else if let Some(opened) = ty.get::<OpenedType>() {
            self.is_class_bound(opened.origin().get::<ExistentialType>()?.constraints().copied())
        } else if ty.is::<ParameterType>() {
            self.is_class_bound_parameter(ty)
        } else {
            self.is_kind(ty, DeclarationKind::Class)
        }
    }

    /// Whether the function's requirements allow only classes for its generic `parameter`.
    fn is_class_bound_parameter(&self, parameter: Type) -> Option<bool> {
        let requirements = self.generics.requirements();
        let conformances =
            requirements.clone().filter(|it| it.subject() == parameter && it.relation() == Relation::Conforms);
        if self.is_class_bound(conformances.map(|it| it.constraint()))? {
            return Some(true);
        }
        // Same-type requirements are not followed, and one of them could still make it a class.
        let has_same_type_requirement = requirements.clone().any(|it| it.relation() == Relation::Equals);
        if has_same_type_requirement { None } else { Some(false) }
    }

    /// Whether a value of `ty` is one strong, counted reference: an instance, a box, a closure or a builtin object.
    pub fn is_reference(&self, ty: Type) -> Option<bool> {
        let ty = strip_wrappers(ty);
        // `any Error` is a reference to a box, unlike other existentials.
        let is_error = |it: &ExistentialType| it.constraints().eq([&types::named("Error")]);
        if ty.is::<BoxType>() || ty.get().is_some_and(is_builtin_reference) || ty.get().is_some_and(is_error) {
            Some(true)
        } else if ty.is::<FunctionType>() {
            Some(self.triviality(ty) == Triviality::Nontrivial)
        } else {
            self.is_instance(ty)
        }
    }

    /// Whether `ty` is known to have no values, because it is an enum without cases.
    pub fn is_uninhabited(&self, ty: Type) -> bool {
        let Some(declared) = self.lookup_with_members(ty) else { return false };
        let declaration = &declared.entry.declaration;
        declaration.kind() == DeclarationKind::Enum && declaration.members().len() == 0
    }

    /// The superclass of the class `ty`, with the generic arguments that `ty` gives it.
    pub fn superclass(&self, ty: Type) -> Option<Type> {
        let Declared { entry, named } = self.declarations.lookup(ty)?;
        let superclass = self.declarations.superclass_of(&entry.declaration)?;
        Some(self.declarations.instantiate(superclass, named))
    }

    /// Whether the class `ty` is, or derives from, the class that `ancestor` names.
    pub(crate) fn descent(&self, ty: Type, ancestor: Type) -> Descent {
        let ancestor = strip_wrappers(ancestor);
        match self.declarations.lookup(ty) {
            Some(class) if !is_wildcard(ancestor) => {
                self.declarations.hierarchy.descent(class.named.name(), ancestor.get().map(NamedType::name))
            }
            _ => Descent::Unknown,
        }
    }

    /// The type of the stored field `name` of `ty`, or of the payload of its case `name`, with the generic arguments of
    /// `ty` substituted. The payload of an indirect case is a box.
    pub fn member_type(&self, ty: Type, name: impl AsRef<[u8]>) -> Option<Type> {
        self.member(ty, name.as_ref()).ok().flatten()
    }

    /// The types of all stored fields of the struct or class `ty`, if they are known.
    pub fn field_types(&self, ty: Type) -> Option<Vec<Type>> {
        let Declared { entry, named } = self.lookup_with_members(ty)?;
        if entry.declaration.kind() == DeclarationKind::Enum {
            return None;
        }
        let fields = entry.declaration.members().filter_map(Member::ty);
        Some(fields.map(|field| self.declarations.instantiate(field, named)).collect())
    }

    /// The position of the member `name` among those that `ty` declares.
    pub(crate) fn member_position(&self, ty: Type, name: impl AsRef<[u8]>) -> Option<usize> {
        Some(self.lookup_with_members(ty)?.entry.members.get(name.as_ref())?.position)
    }

    /// Like [`member_type`](Self::member_type), but it tells a case without a payload, which gives `Ok(None)`, from a
    /// member that does not exist. If the members of `ty` are not known, any name gives an unknown type.
    pub(crate) fn member(&self, ty: Type, name: &[u8]) -> Result<Option<Type>, NoSuchMember> {
        if let Some(optional) = strip_wrappers(ty).get::<OptionalType>() {
            return match name {
                b"some" => Ok(Some(optional.wrapped())),
                b"none" => Ok(None),
                _ => Err(NoSuchMember),
            };
        }
        let Some(Declared { entry, named }) = self.lookup_with_members(ty) else { return Ok(Some(unknown())) };
        let member = entry.members.get(name).ok_or(NoSuchMember)?.member;
        let Some(declared_type) = member.ty() else { return Ok(None) };
        let mut member_type = self.declarations.instantiate(declared_type, named);
        if member.is_indirect() {
            member_type = make(BoxType::new(member_type, false)).unwrap_or_else(|_| oversized());
        }
        Ok(Some(member_type))
    }

    /// Looks up the declaration of `ty`, unless that is opaque and so lists no members.
    fn lookup_with_members(&self, ty: Type) -> Option<Declared<'_>> {
        self.declarations.lookup(ty).filter(|declared| declared.entry.declaration.contents().is_none())
    }
}
