//! One operation, in generic or custom form.

use smallvec::SmallVec;

use super::aliases::Placement;
use super::{Printer, RegionStyle};
use crate::definitions::define::custom_form::CustomForm;
use crate::ir::Op;
use crate::support::Identifier;
use crate::values::{Attribute, Part};

impl Printer<'_> {
    /// Prints `op` from its results to its location, with no line break around it.
    #[inline]
    pub(super) fn operation(&mut self, op: Op<'_>) {
        self.operation_with(op, true);
    }

    /// Prints an op in a region of the current op within the line, and without names for its results. Only a
    /// terminator that is left out may use those, as [`Parser::wrapping_region`](crate::Parser::wrapping_region) reads it.
    pub fn wrapped_op(&mut self, op: Op<'_>) -> &mut Self {
        let outer_dialect = std::mem::replace(&mut self.default_dialect, self.inner_dialect);
        self.operation_with(op, false);
        self.default_dialect = outer_dialect;
        self
    }

    fn operation_with(&mut self, op: Op<'_>, names_results: bool) {
        let info = op.name().0;
        let custom = info.description.custom.as_ref().filter(|_| self.file.is_custom(op));
        if self.alias_candidates.is_some() && self.collect_aliases_directly(op, custom.is_some()) {
            return;
        }
        if names_results {
            self.result_names(op);
        }
        let inner_dialect = if custom.is_some() { info.description.default_dialect } else { "" };
        let outer = std::mem::replace(&mut self.inner_dialect, inner_dialect);
        if let Some(custom) = custom {
            let short = info.short.filter(|&(dialect, _)| dialect == self.default_dialect);
            self.text(short.map_or(op.name().as_str(), |(_, short)| short));
            match custom {
                CustomForm::Syntax(compiled) => self.by_syntax(op, info.description.program(compiled)),
                CustomForm::Hooks { print, .. } => print(op, self),
            }
        } else {
            self.generic(op);
        }
        self.inner_dialect = outer;
        if self.file.options.debug_info && self.alias_candidates.is_none() {
            self.soft_break().print(op.location());
        }
    }

    fn generic(&mut self, op: Op<'_>) {
        self.text(&op.name().0.quoted).text("(").group(|p| p.list(op.operands())).text(")");
        if op.successors().len() > 0 {
            self.text("[").group(|p| p.list(op.successors())).text("]");
        }
        let merges_properties = op.name().0.description.has_properties_as_attributes;
        if !op.name().is_registered() {
            if let Some(properties) = op.property_at(0) {
                self.soft_break().text("<").print(properties).text(">");
            }
        } else if op.name().property_slots() > 0 && !merges_properties && op.properties().next().is_some() {
            self.soft_break().text("<").dictionary(op.properties()).text(">");
        }
        if op.has_regions() {
            self.text(" (");
            for (position, region) in op.regions().enumerate() {
                self.text(if position == 0 { "" } else { ", " }).region(region, RegionStyle::GENERIC);
            }
            self.text(")");
        }
        if merges_properties && op.properties().next().is_some() {
            self.soft_break().dictionary(by_name(op.properties().chain(op.discardable_attributes().iter())));
        } else if !op.discardable_attributes().is_empty() {
            self.soft_break().dictionary(op.discardable_attributes().iter());
        }
        self.soft_break().text(": ").functional_type(op.operand_types(), op.result_types());
    }

    /// Prints ` {...}` with the properties and attributes of `op`, if any are left: not those that have their default,
    /// and not those in `elided`.
    #[inline]
    pub fn attributes(&mut self, op: Op<'_>, elided: &[&str]) -> &mut Self {
        self.attributes_after("", op, elided)
    }

    /// Prints ` attributes {...}`. See [`attributes`](Self::attributes).
    pub fn attributes_with_keyword(&mut self, op: Op<'_>, elided: &[&str]) -> &mut Self {
        self.attributes_after("attributes ", op, elided)
    }

    /// Most ops have no attributes, so that test is inlined and the rest is not.
    #[inline]
    fn attributes_after(&mut self, keyword: &str, op: Op<'_>, elided: &[&str]) -> &mut Self {
        if op.data().properties.len == 0 && op.discardable_attributes().is_empty() {
            self
        } else {
            self.some_attributes(keyword, op, elided)
        }
    }

    fn some_attributes(&mut self, keyword: &str, op: Op<'_>, elided: &[&str]) -> &mut Self {
        let is_shown = |(name, _): &(Identifier, &Attribute)| !elided.contains(&name.as_str());
        let mut shown = op.explicit_properties().chain(op.discardable_attributes().iter()).filter(is_shown).peekable();
        if shown.peek().is_some() {
            self.soft_break().text(keyword).dictionary(by_name(shown));
        }
        self
    }

    /// The dry run's shortcut: records the candidates for aliases in `op`, in MLIR's order, without printing it.
    ///
    /// Returns false if the op must be printed after all, because only its custom form determines that order.
    fn collect_aliases_directly(&mut self, op: Op<'_>, is_custom: bool) -> bool {
        let Some(candidates) = &mut self.alias_candidates else { return false };
        if self.file.options.debug_info {
            candidates.visit(Part::Location(op.location()), Placement::AfterOps);
        }
        let mut types = op.operand_types().chain(op.result_types()).map(Part::Type);
        let needs_state = |part: Part<'_>| part.footprint().needs_state;
        let attributes_need_state = op.attribute_values().map(Part::Attribute).any(needs_state);
        if is_custom {
            let may_have_candidates = op.has_regions() || attributes_need_state || types.any(needs_state);
            return !may_have_candidates;
        }

        // For the generic form MLIR visits the regions, then the types, and then the attributes by name.
        for region in op.regions() {
            self.region(region, RegionStyle::GENERIC);
        }
        let Some(candidates) = &mut self.alias_candidates else { return false };
        for ty in types {
            candidates.visit(ty, Placement::BeforeOps);
        }
        if attributes_need_state {
            for (_, value) in by_name(op.properties().chain(op.discardable_attributes().iter())) {
                candidates.visit(Part::Attribute(value), Placement::BeforeOps);
            }
            // This adds what has no name, such as the properties of an unregistered op if they are not a dictionary.
            for value in op.attribute_values() {
                candidates.visit(Part::Attribute(value), Placement::BeforeOps);
            }
        }
        true
    }
}

/// `entries`, sorted by name.
fn by_name<'a>(
    entries: impl Iterator<Item = (Identifier, &'a Attribute)>,
) -> SmallVec<[(Identifier, &'a Attribute); 8]> {
    let mut entries: SmallVec<_> = entries.collect();
    entries.sort_by_key(|&(name, _)| name);
    entries
}
