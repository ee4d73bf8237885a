//! TBAA, alias scopes, access groups and the tags of the memory model, in both directions.

use isogloss_ir::attributes::{Array, Distinct};
use isogloss_ir::define::Attr;
use isogloss_ir::{AttrDef, Attribute, ShortList, Text};

use super::export::{Exporter, expected};
use super::import::{Importer, Role};
use super::{Exported, as_constant, as_string, constant};
use crate::attributes::{
    AccessGroup, AliasScope, AliasScopeDomain, Metadata, MmraTag, Node, TbaaMember, TbaaMembers, TbaaNode, TbaaRoot,
    TbaaTag, TbaaType,
};

fn string(text: &Text) -> Metadata {
    Metadata::String(text.clone())
}

fn payload<'v, T: AttrDef>(value: &'v Attribute, wanted: &str) -> Exported<&'v T> {
    value.get().ok_or_else(|| expected(wanted, value))
}

/// The elements of `value` if it is an array, and otherwise itself.
fn one_or_many(value: &Attribute) -> ShortList<&Attribute> {
    value.get::<Array>().map_or_else(|| [value].into_iter().collect(), |array| array.iter().collect())
}

fn array(elements: impl IntoIterator<Item = Option<Attribute>>) -> Option<Attribute> {
    Attribute::try_new(elements.into_iter().collect::<Option<Array>>()?).ok()
}

impl Exporter<'_> {
    pub(super) fn tbaa(&mut self, tags: &Attribute) -> Exported<Option<Metadata>> {
        let tag = match one_or_many(tags)[..] {
            [] => return Ok(None),
            [only] => only,
            _ => {
                // Without a tag an access may alias any other, so this is safe.
                self.omit("the TBAA tags of an access that has several, since LLVM IR allows one");
                return Ok(None);
            }
        };
        let exported = self.once(tag, |to| {
            let tag: &TbaaTag = payload(tag, "a TBAA tag")?;
            let base = to.tbaa_node(tag.base_type.attribute())?;
            let access = to.tbaa_node(tag.access_type.attribute())?;
            let is_constant = tag.constant.then(|| constant(64, 1));
            Ok(to.tuple([base, access, constant(64, tag.offset)].into_iter().chain(is_constant)))
        });
        exported.map(Some)
    }

    fn tbaa_node(&mut self, node: &Attribute) -> Exported {
        self.once(node, |to| match node.get() {
            Some(TbaaRoot { id: Some(name) }) => Ok(to.tuple([string(name)])),
            Some(TbaaRoot { id: None }) => Ok(to.self_referring([])),
            None => {
                let ty: &TbaaType = payload(node, "a TBAA type")?;
                let mut elements = vec![string(&ty.id)];
                for member in &ty.members.0 {
                    elements.extend([to.tbaa_node(&member.ty)?, constant(64, member.offset)]);
                }
                Ok(to.tuple(elements))
            }
        })
    }

    /// The list of `scopes`, which is an array or one scope.
    pub(crate) fn scope_list(&mut self, scopes: &Attribute) -> Exported<Option<Metadata>> {
        let mut elements = Vec::new();
        for scope in one_or_many(scopes) {
            elements.push(self.once(scope, |to| {
                let AliasScope { id, domain, description } = payload(scope, "an alias scope")?;
                let domain =
                    to.once(domain.attribute(), |to| Ok(to.identified(&domain.id, None, &domain.description)))?;
                Ok(to.identified(id, Some(domain), description))
            })?);
        }
        Ok((!elements.is_empty()).then(|| self.tuple(elements)))
    }

    /// A scope or a domain. It starts with its name, or else with itself.
    fn identified(&mut self, id: &Attribute, domain: Option<Metadata>, description: &Option<Text>) -> Metadata {
        let rest = domain.into_iter().chain(description.as_ref().map(string));
        match id.as_text() {
            Some(name) => self.tuple([string(name)].into_iter().chain(rest)),
            None => self.self_referring(rest),
        }
    }

    pub(super) fn access_group(&mut self, group: &Attribute) -> Exported {
        self.once(group, |to| {
            payload::<AccessGroup>(group, "an access group")?;
            let id = to.reserve();
            Ok(to.define(id, Node::new(true, None, Vec::new())))
        })
    }

    pub(super) fn access_groups(&mut self, groups: &Attribute) -> Exported<Option<Metadata>> {
        self.alone_or_listed(groups, Self::access_group)
    }

    pub(super) fn mmra(&mut self, tags: &Attribute) -> Exported<Option<Metadata>> {
        self.alone_or_listed(tags, |to, tag| {
            let MmraTag { prefix, suffix } = payload(tag, "an `#llvm.mmra_tag`")?;
            Ok(to.tuple([string(prefix), string(suffix)]))
        })
    }

    /// One node stands for itself, and several are put into a tuple.
    fn alone_or_listed(
        &mut self,
        values: &Attribute,
        export: impl Fn(&mut Self, &Attribute) -> Exported,
    ) -> Exported<Option<Metadata>> {
        let mut nodes: Vec<Metadata> =
            one_or_many(values).into_iter().map(|value| export(self, value)).collect::<Exported<_>>()?;
        Ok(if nodes.len() > 1 { Some(self.tuple(nodes)) } else { nodes.pop() })
    }
}

impl Importer<'_> {
    pub(super) fn tbaa(&mut self, tag: &Metadata) -> Option<Attribute> {
        let [base, access, offset, ref is_constant @ ..] = self.elements(tag)?[..] else { return None };
        let (base, access) = (Attr::cast(&self.tbaa_node(base)?)?, Attr::cast(&self.tbaa_node(access)?)?);
        array([Attribute::try_new(TbaaTag::new(base, access, as_constant(offset)?, !is_constant.is_empty())).ok()])
    }

    fn tbaa_node(&mut self, value: &Metadata) -> Option<Attribute> {
        self.once(Role::TbaaNode, value, |from, _, _| {
            let elements = from.elements(value)?;
            let (name, rest) = elements.split_first()?;
            if rest.is_empty() {
                return Attribute::try_new(TbaaRoot::new(as_string(name).cloned())).ok();
            }
            let mut members = Vec::new();
            for pair in rest.chunks(2) {
                let ty = TbaaNode::cast(&from.tbaa_node(pair[0])?)?;
                members.push(Attr::try_new(TbaaMember::new(ty, as_constant(pair.get(1)?)?)).ok()?);
            }
            Attribute::try_new(TbaaType::new(as_string(name)?.clone(), TbaaMembers(members))).ok()
        })
    }

    pub(super) fn scope_list(&mut self, list: &Metadata) -> Option<Attribute> {
        array(self.elements(list)?.into_iter().map(|scope| self.alias_scope(scope)))
    }

    fn alias_scope(&mut self, scope: &Metadata) -> Option<Attribute> {
        self.once(Role::Scope, scope, |from, id, _| {
            let [name, domain, ref description @ ..] = from.elements(scope)?[..] else { return None };
            let domain = from.once(Role::Domain, domain, |from, id, _| {
                let [name, ref description @ ..] = from.elements(domain)?[..] else { return None };
                Attribute::try_new(AliasScopeDomain::new(from.name_or_identity(name, id), first_string(description)))
                    .ok()
            })?;
            let id = from.name_or_identity(name, id);
            Attribute::try_new(AliasScope::new(id, Attr::cast(&domain)?, first_string(description))).ok()
        })
    }

    fn name_or_identity(&mut self, name: &Metadata, id: u32) -> Attribute {
        as_string(name).map_or_else(|| self.identity(id).into(), |name| name.clone().into())
    }

    pub(super) fn access_group(&mut self, group: &Metadata) -> Option<Attr<AccessGroup>> {
        let &Metadata::Id(id) = group else { return None };
        let identity: Attr<Distinct> = self.identity(id);
        Some(Attr::new(AccessGroup::new(identity)))
    }

    pub(super) fn access_groups(&mut self, value: &Metadata) -> Option<Attribute> {
        let listed = self.elements(value)?;
        let groups = if listed.is_empty() { vec![value] } else { listed };
        array(groups.into_iter().map(|group| self.access_group(group).map(Into::into)))
    }

    pub(super) fn mmra(&mut self, value: &Metadata) -> Option<Attribute> {
        self.mmra_tag(value).or_else(|| array(self.elements(value)?.into_iter().map(|tag| self.mmra_tag(tag))))
    }

    fn mmra_tag(&mut self, tag: &Metadata) -> Option<Attribute> {
        let [prefix, suffix] = self.elements(tag)?[..] else { return None };
        Some(Attribute::new(MmraTag::new(as_string(prefix)?.clone(), as_string(suffix)?.clone())))
    }
}

fn first_string(values: &[&Metadata]) -> Option<Text> {
    as_string(values.first()?).cloned()
}
