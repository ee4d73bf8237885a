//! One operation, in generic or custom form.

use smallvec::SmallVec;

use super::{Printer, RegionStyle};
use crate::definitions::define::custom_form::CustomForm;
use crate::ir::Op;
use crate::support::Identifier;
use crate::values::{Attribute, Part};

impl Printer<'_> {
    /// Prints `op` from its results to its location, with no line break around it.
    pub(super) fn operation(&mut self, op: Op<'_>) {
        let info = op.name().0;
        let custom = info.description.custom.as_ref().filter(|_| self.file.is_custom(op));
        if self.sightings.is_some() && self.collect_without_printing(op, custom.is_some()) {
            return;
        }
        self.result_names(op);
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
        if self.file.options.debug_info && self.sightings.is_none() {
            self.soft_break().print(op.location());
        }
    }

    fn generic(&mut self, op: Op<'_>) {
        self.text(&op.name().0.quoted).text("(").group(|p| p.list(op.operands())).text(")");
        if op.successors().len() > 0 {
            self.text("[").group(|p| p.list(op.successors())).text("]");
        }
        if !op.name().is_registered() {
            if let Some(properties) = op.property_at(0) {
                self.soft_break().text("<").print(properties).text(">");
            }
        } else if op.name().property_slots() > 0 && op.properties().next().is_some() {
            self.soft_break().text("<").dictionary(op.properties()).text(">");
        }
        if op.has_regions() {
            self.text(" (");
            for (position, region) in op.regions().enumerate() {
                self.text(if position == 0 { "" } else { ", " }).region(region, RegionStyle::GENERIC);
            }
            self.text(")");
        }
        if !op.discardable_attributes().is_empty() {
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

    /// Notes what `op` needs aliases for, in MLIR's order, and returns false if only its print hook knows that order.
    fn collect_without_printing(&mut self, op: Op<'_>, is_custom: bool) -> bool {
        let Some(sightings) = &mut self.sightings else { return false };
        if self.file.options.debug_info {
            sightings.visit(Part::Location(op.location()), true);
        }
        let types = op.operand_types().chain(op.result_types()).map(Part::Type);
        let attributes = op.attribute_values();
        let needs_state = |part: Part<'_>| part.footprint().needs_state;
        let has_attributes = attributes.clone().map(Part::Attribute).any(needs_state);
        if is_custom {
            return !(op.has_regions() || has_attributes || types.clone().any(needs_state));
        }
        op.regions().for_each(|region| _ = self.region(region, RegionStyle::GENERIC));
        let Some(sightings) = &mut self.sightings else { return false };
        types.for_each(|ty| sightings.visit(ty, false));
        if has_attributes {
            let named = by_name(op.properties().chain(op.discardable_attributes().iter()));
            named
                .into_iter()
                .map(|(_, value)| value)
                .chain(attributes)
                .for_each(|a| sightings.visit(Part::Attribute(a), false));
        }
        true
    }
}

fn by_name<'a>(
    entries: impl Iterator<Item = (Identifier, &'a Attribute)>,
) -> SmallVec<[(Identifier, &'a Attribute); 8]> {
    let mut entries: SmallVec<_> = entries.collect();
    entries.sort_by_key(|&(name, _)| name);
    entries
}
