//! What the declarations of a module, and the generic parameters of a function, say of a type.

mod hierarchy;
mod summary;

use std::sync::{Arc, Mutex, PoisonError};

pub(crate) use hierarchy::Descent;
use hierarchy::Hierarchy;
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::traits::SymbolTable;
use isogloss_ir::{Attribute, Identifier, Op, OpId, Type};
use rustc_hash::FxHashMap;
use summary::{Emptiness, Summaries};

use crate::attributes::{Declaration, DeclarationKind, Member};
use crate::ops::{Declare, Func};
use crate::types::{
    BoxType, BuiltinType, ExistentialType, FunctionType, Generics, MemberType, NamedType, OpenedType, OptionalType,
    ParameterType, Relation, Requirement, bare, is_open, make, oversized, substitute, unknown,
};

/// Whether values of a type can be copied and dropped with no more ado, so that they have no ownership.
///
/// The order is that of combining: a whole is the greatest of its parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Triviality {
    /// They can.
    Trivial,
    /// It depends on a type that is not declared.
    Unknown,
    /// They cannot.
    Nontrivial,
}

/// Why a type has no member of some name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct NoSuchMember;

#[derive(Debug)]
struct Entry {
    op: OpId,
    declaration: Declaration,
    members: FxHashMap<&'static [u8], (usize, Member)>,
}

/// A type of more bytes than this takes longer to substitute than to look up.
const LONG_TYPE: usize = 1024;

/// The `sil.declare` ops of a module.
#[derive(Debug, Default)]
pub(crate) struct Declarations {
    entries: FxHashMap<Identifier, Entry>,
    trivialities: Summaries<Triviality>,
    emptiness: Summaries<Emptiness>,
    hierarchy: Hierarchy,
    /// For each protocol, whether only classes conform to it.
    class_bounds: FxHashMap<Identifier, Option<bool>>,
    /// What long types became for the generic arguments of a named type, so that each op need not work it out again.
    long_types: Mutex<FxHashMap<(Type, &'static NamedType), Type>>,
}

impl Declarations {
    pub(crate) fn of(module: Op<'_>) -> Self {
        let (mut it, mut names) = (Self::default(), Vec::new());
        for op in module.children().filter_map(Op::cast_checked::<Declare>) {
            let declaration = op.declaration();
            names.push(declaration.name());
            it.entries.entry(declaration.name()).or_insert_with(|| {
                let members =
                    declaration.members().enumerate().map(|it| (it.1.name().as_str().as_bytes(), it)).collect();
                Entry { op: op.id(), declaration: declaration.clone(), members }
            });
        }
        it.trivialities = Summaries::of(&it, &names);
        it.emptiness = Summaries::of(&it, &names);
        it.find_class_bounds(&names);
        it.hierarchy = Hierarchy::of(&it, &names);
        it
    }

    fn entry(&self, ty: Type) -> Option<(&Entry, &'static NamedType)> {
        let named: &NamedType = bare(ty).get()?;
        let entry = self.entries.get(&named.name())?;
        (entry.declaration.parameter_count() == named.arguments().len()).then_some((entry, named))
    }

    /// `ty`, which stands in the declaration of `named`, with the generic arguments of that.
    fn bound(&self, ty: Type, named: &'static NamedType) -> Type {
        let bind = || substitute(ty, &named.arguments().copied().collect::<Vec<_>>()).unwrap_or_else(|_| oversized());
        if ty.expanded_size() <= LONG_TYPE {
            return bind();
        }
        *self.long_types.lock().unwrap_or_else(PoisonError::into_inner).entry((ty, named)).or_insert_with(bind)
    }

    /// Finds for each protocol whether only classes conform to it, after those that it refines.
    fn find_class_bounds(&mut self, names: &[Identifier]) {
        // A protocol is on the stack twice: to push what it refines, and then, with `true`, to be decided.
        let mut pending: Vec<(Identifier, bool)> = names.iter().rev().map(|&name| (name, false)).collect();
        while let Some((name, is_ready)) = pending.pop() {
            let Some(Entry { declaration, .. }) = self.entries.get(&name) else { continue };
            if is_ready {
                let bound = self.is_class_bound(declaration.supertypes());
                let is_told = bound == Some(true) || declaration.contents().is_none();
                self.class_bounds.insert(name, bound.filter(|_| is_told));
            } else if declaration.kind() == DeclarationKind::Protocol && !self.class_bounds.contains_key(&name) {
                // This is what a protocol that refines itself sees of itself.
                self.class_bounds.insert(name, None);
                pending.push((name, true));
                let refined = declaration.supertypes().filter_map(|ty| ty.get().map(NamedType::name));
                pending.extend(refined.map(|name| (name, false)));
            }
        }
    }

    /// What `declaration` derives from, in terms of its own generic parameters, if it is a class.
    fn superclass_in(&self, declaration: &Declaration) -> Option<Type> {
        let first = declaration.supertypes().next().filter(|_| declaration.kind() == DeclarationKind::Class)?;
        let is_protocol = first.get().is_some_and(|it: &NamedType| self.class_bounds.contains_key(&it.name()));
        (!is_protocol).then_some(first)
    }

    /// Whether only classes meet all of `constraints`.
    fn is_class_bound(&self, constraints: impl Iterator<Item = Type>) -> Option<bool> {
        let of_one = |ty: Type| match ty.get::<NamedType>()?.name() {
            name if matches!(name.as_str(), "AnyObject" | "_Class" | "_NativeClass") => Some(true),
            name if name.as_str().starts_with('~') => Some(false),
            name => match self.entries.get(&name)?.declaration.kind() {
                DeclarationKind::Class => Some(true),
                _ => *self.class_bounds.get(&name)?,
            },
        };
        let answers: Vec<_> = constraints.map(of_one).collect();
        if answers.contains(&Some(true)) { Some(true) } else { (!answers.contains(&None)).then_some(false) }
    }
}

fn is_object(builtin: &BuiltinType) -> bool {
    matches!(builtin.name().as_str(), "NativeObject" | "BridgeObject" | "UnknownObject" | "AnyObject" | "ImplicitActor")
}

/// Answers questions about types, as they are meant at some op.
///
/// What depends on a type that is not declared has the answer `None`, or [`Triviality::Unknown`].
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
    generics: &'static Generics,
}

static NO_GENERICS: Generics = Generics::new(0);

impl Typing {
    /// The types at `op`, which may be a module or a function too. `tables` keeps the index of the module.
    pub fn at<'a>(op: Op<'a>, tables: &SymbolTables<'a>) -> Self {
        let mut around = std::iter::once(op).chain(op.ancestors());
        let function = around.clone().find(|op| op.is::<Func>());
        let ty = function.and_then(|it| it.attribute("function_type")).and_then(Attribute::as_type);
        let module = around.find(|op| op.has_trait::<SymbolTable>());
        Self {
            declarations: module.map_or_else(Arc::default, |it| tables.index(it, || Declarations::of(it))),
            generics: ty.and_then(Type::get).map_or(&NO_GENERICS, FunctionType::generics),
        }
    }

    /// The declaration of the named type `ty`.
    pub fn declaration(&self, ty: Type) -> Option<&Declaration> {
        self.declarations.entry(ty).map(|(entry, _)| &entry.declaration)
    }

    /// The first op that declares `name`.
    pub(crate) fn declarer(&self, name: Identifier) -> Option<OpId> {
        self.declarations.entries.get(&name).map(|entry| entry.op)
    }

    fn constraints(&self, subject: Type, relation: Relation) -> impl Iterator<Item = Type> + Clone {
        let all = self.generics.requirements();
        all.filter(move |it| it.subject() == subject && it.relation() == relation).map(|it| it.constraint())
    }

    /// Whether values of `ty` have no ownership.
    pub fn triviality(&self, ty: Type) -> Triviality {
        self.declarations.trivialities.evaluate(&self.declarations, ty, |generic| {
            let root = std::iter::successors(Some(generic), |ty| ty.get().map(MemberType::base)).last();
            // An associated type, and what equals one, may get its conformances from any requirement.
            let is_linked = root != Some(generic) || self.generics.requirements().any(|it| it.constraint() == generic);
            // Any protocol may refine `BitwiseCopyable`, which makes a parameter trivial.
            let is_plain = |it: Requirement| match (it.relation(), it.subject() == generic) {
                (Relation::Conforms, true) if self.is_class_bound([it.constraint()]) == Some(true) => true,
                (Relation::Conforms, is_own) => !(is_own || is_linked) || !self.may_be_bitwise(it.constraint()),
                (Relation::Equals, is_own) => !is_own,
            };
            match root.is_some_and(Type::is::<ParameterType>) && self.generics.requirements().all(is_plain) {
                true => Triviality::Nontrivial,
                false => Triviality::Unknown,
            }
        })
    }

    /// Whether `ty` may hold nothing, so that memory of that type needs no initialising.
    pub(crate) fn may_be_empty(&self, ty: Type) -> bool {
        let of_generic = |generic: Type| {
            let root = std::iter::successors(Some(generic), |ty| ty.get().map(MemberType::base)).last();
            // Generic code initialises each value. An associated type of a concrete type may be `()`.
            if root.is_some_and(Type::is::<NamedType>) { Emptiness::MayBeEmpty } else { Emptiness::Filled }
        };
        self.declarations.emptiness.evaluate(&self.declarations, ty, of_generic) == Emptiness::MayBeEmpty
    }

    fn may_be_bitwise(&self, constraint: Type) -> bool {
        let Some(name) = constraint.get().map(NamedType::name) else { return true };
        let is_root = |entry: &Entry| entry.declaration.supertypes().is_empty();
        !name.as_str().starts_with('~') && !self.declarations.entries.get(&name).is_some_and(is_root)
    }

    pub(crate) fn is_class_bound(&self, constraints: impl IntoIterator<Item = Type>) -> Option<bool> {
        self.declarations.is_class_bound(constraints.into_iter())
    }

    /// Whether `ty` is a struct, enum or class of the kind `kind`. An optional is an enum.
    pub fn is_kind(&self, ty: Type, kind: DeclarationKind) -> Option<bool> {
        match bare(ty) {
            ty if ty.is::<NamedType>() => self.declaration(ty).map(|it| it.kind() == kind),
            ty if is_open(ty) => None,
            ty => Some(kind == DeclarationKind::Enum && ty.is::<OptionalType>()),
        }
    }

    /// Whether a value of `ty` is an instance of some class: `ty` is a class, or an archetype or existential that
    /// only classes can be.
    pub fn is_instance(&self, ty: Type) -> Option<bool> {
        let ty = bare(ty);
        if let Some(existential) = ty.get::<ExistentialType>() {
            self.is_class_bound(existential.constraints().copied())
        } else if let Some(opened) = ty.get::<OpenedType>() {
            self.is_class_bound(opened.origin().get::<ExistentialType>()?.constraints().copied())
        } else if ty.is::<ParameterType>() {
            let is_free = self.generics.requirements().all(|it| it.relation() == Relation::Conforms);
            self.is_class_bound(self.constraints(ty, Relation::Conforms)).filter(|&is_bound| is_bound || is_free)
        } else {
            self.is_kind(ty, DeclarationKind::Class)
        }
    }

    /// Whether a value of `ty` is one strong, counted reference: an instance, a box, a closure or a builtin object.
    pub fn is_reference(&self, ty: Type) -> Option<bool> {
        let ty = bare(ty);
        let is_error = |it: &ExistentialType| it.constraints().eq([&crate::types::named("Error")]);
        if ty.is::<BoxType>() || ty.get().is_some_and(is_object) || ty.get().is_some_and(is_error) {
            Some(true)
        } else if ty.is::<FunctionType>() {
            Some(self.triviality(ty) == Triviality::Nontrivial)
        } else {
            self.is_instance(ty)
        }
    }

    /// Whether `ty` is known to have no values, as an enum without cases.
    pub fn is_uninhabited(&self, ty: Type) -> bool {
        let is_empty = |it: &Declaration| it.contents().is_none() && it.members().len() == 0;
        self.declaration(ty).is_some_and(|it| it.kind() == DeclarationKind::Enum && is_empty(it))
    }

    /// The superclass of the class `ty`, with the generic arguments that `ty` gives it.
    pub fn superclass(&self, ty: Type) -> Option<Type> {
        let (entry, named) = self.declarations.entry(ty)?;
        Some(self.declarations.bound(self.declarations.superclass_in(&entry.declaration)?, named))
    }

    /// Whether the class `ty` is, or derives from, the class that `ancestor` names.
    pub(crate) fn descent(&self, ty: Type, ancestor: Type) -> Descent {
        let Some((_, class)) = self.declarations.entry(ty).filter(|_| !is_open(bare(ancestor))) else {
            return Descent::Unknown;
        };
        self.declarations.hierarchy.descent(class.name(), bare(ancestor).get().map(NamedType::name))
    }

    /// The type of the stored field, or of the payload of the case, `name` of `ty`, with the generic arguments of
    /// `ty`. That of an indirect case is a box.
    pub fn member_type(&self, ty: Type, name: impl AsRef<[u8]>) -> Option<Type> {
        self.member(ty, name.as_ref()).ok().flatten()
    }

    /// The types of all stored fields of the struct or class `ty`, if they are known.
    pub fn field_types(&self, ty: Type) -> Option<Vec<Type>> {
        let (Entry { declaration, .. }, named) = self.declarations.entry(ty)?;
        let is_known = declaration.contents().is_none() && declaration.kind() != DeclarationKind::Enum;
        is_known.then(|| {
            declaration.members().filter_map(Member::ty).map(|ty| self.declarations.bound(ty, named)).collect()
        })
    }

    /// The position of the member `name` among those that `ty` declares.
    pub(crate) fn member_position(&self, ty: Type, name: impl AsRef<[u8]>) -> Option<usize> {
        let (entry, _) = self.declarations.entry(ty).filter(|(entry, _)| entry.declaration.contents().is_none())?;
        entry.members.get(name.as_ref()).map(|&(position, _)| position)
    }

    /// As [`member_type`](Self::member_type); `Ok(None)` for a case without a payload.
    pub(crate) fn member(&self, ty: Type, name: &[u8]) -> Result<Option<Type>, NoSuchMember> {
        if let Some(optional) = bare(ty).get::<OptionalType>() {
            let is_case = name == b"some" || name == b"none";
            return if is_case { Ok(Some(optional.wrapped()).filter(|_| name == b"some")) } else { Err(NoSuchMember) };
        }
        let known = self.declarations.entry(ty).filter(|(entry, _)| entry.declaration.contents().is_none());
        let Some((entry, named)) = known else { return Ok(Some(unknown())) };
        let (_, member) = entry.members.get(name).ok_or(NoSuchMember)?;
        let boxed = |ty| make(BoxType::new(ty, false)).unwrap_or_else(|_| oversized());
        Ok(member
            .ty()
            .map(|ty| self.declarations.bound(ty, named))
            .map(|ty| if member.is_indirect() { boxed(ty) } else { ty }))
    }
}
