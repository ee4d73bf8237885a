//! What is known of accesses to memory: which of them cannot alias, and which do not depend on each other.

use isogloss_ir::attributes::Distinct;
use isogloss_ir::define::{Attr, Parameter};
use isogloss_ir::{Attribute, Invalid, NewParts, Parsed, Parser, Part, Printer, Registry, Text, attr_def};

use super::class::attribute_class;

/// A set of alias scopes that make claims about each other.
#[attr_def("llvm.alias_scope_domain", alias, syntax = "`<` struct(params) `>`")]
pub struct AliasScopeDomain {
    /// Its identity: a distinct attribute, or a string that is the same in all modules.
    pub id: Attribute,
    /// A name for people.
    pub description: Option<Text>,
}

/// A set of accesses: those that list it in `alias_scopes`.
///
/// An access cannot alias another if, in some domain, its `noalias_scopes` include all the scopes of the other.
#[attr_def("llvm.alias_scope", alias, syntax = "`<` struct(params) `>`", verify = verify_scope)]
pub struct AliasScope {
    /// Its identity: a distinct attribute, or a string that is the same in all modules.
    pub id: Attribute,
    /// The domain that it belongs to.
    pub domain: Attr<AliasScopeDomain>,
    /// A name for people.
    pub description: Option<Text>,
}

fn verify_scope(scope: &AliasScope) -> Result<(), Invalid> {
    Invalid::unless(scope.id.is::<Distinct>() || scope.id.as_text().is_some(), || {
        format!("an alias scope needs a distinct attribute or a string as its `id`, not {}", scope.id)
    })
}

/// A set of accesses: those that list it in `access_groups`. A loop annotation can call them parallel.
#[attr_def("llvm.access_group", alias, syntax = "`<` struct(params) `>`")]
pub struct AccessGroup {
    /// Its identity.
    pub id: Attr<Distinct>,
}

/// The root of a tree of types, for type-based alias analysis. Types under different roots may alias.
#[attr_def("llvm.tbaa_root", alias, syntax = "(`<` struct(params)^ `>`)?")]
pub struct TbaaRoot {
    /// The name of the tree.
    pub id: Option<Text>,
}

/// A type, for type-based alias analysis.
#[attr_def("llvm.tbaa_type_desc", alias, syntax = "`<` struct(params) `>`")]
pub struct TbaaType {
    /// Its name.
    pub id: Text,
    /// The fields of a struct. A scalar has one member, at offset 0: its parent in the tree.
    pub members: TbaaMembers,
}

attribute_class! {
    /// A type or a root, for type-based alias analysis.
    TbaaNode, "a TBAA type or root": TbaaRoot, TbaaType,
}

/// A member of a TBAA type.
#[attr_def("llvm.tbaa_member")]
pub struct TbaaMember {
    /// Its type.
    pub ty: TbaaNode,
    /// Where it starts, in bytes.
    pub offset: i64,
}

/// The members of a [`TbaaType`], in braces.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TbaaMembers(pub Vec<Attr<TbaaMember>>);

impl Parameter for TbaaMembers {
    fn parse(p: &mut Parser<'_>) -> Parsed<Self> {
        p.delimited("{", "}", Attr::parse).map(Self)
    }

    fn print(&self, p: &mut Printer<'_>) {
        p.text("{").list_with(&self.0, |p, member| {
            member.print(p);
            p
        });
        p.text("}");
    }

    fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>)) {
        self.0.visit_parts(visit);
    }

    fn replace_parts(&mut self, new: &mut NewParts) {
        self.0.replace_parts(new);
    }
}

/// The type of an access, which lists it in `tbaa`.
#[attr_def("llvm.tbaa_tag", alias, syntax = "`<` struct(params) `>`")]
pub struct TbaaTag {
    /// The type of the whole object.
    pub base_type: Attr<TbaaType>,
    /// The type of the part that is accessed.
    pub access_type: Attr<TbaaType>,
    /// Where that part starts, in bytes.
    pub offset: i64,
    /// Whether the object never changes.
    #[default]
    pub constant: bool,
}

/// A tag that relaxes the memory model for the op that has it in `llvm.mmra`.
#[attr_def("llvm.mmra_tag", alias, syntax = "`<` $prefix `` `:` `` $suffix `>`")]
pub struct MmraTag {
    /// The kind of tag.
    pub prefix: Text,
    /// Its value.
    pub suffix: Text,
}

pub(super) fn register(registry: &mut Registry) {
    macro_rules! each {
        ($($attribute:ident)*) => { $(registry.attribute::<$attribute>();)* };
    }
    each!(AccessGroup AliasScope AliasScopeDomain MmraTag TbaaMember TbaaRoot TbaaTag TbaaType);
}
