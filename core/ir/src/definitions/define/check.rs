//! Checking one op against its definition. The printer needs this too, so it is here and not in the verifier.

use super::description::Field;
use super::groups::{Groups, listed_sizes, segments};
use super::{Arity, RegionShape, Sizing};
use crate::definitions::symbols::SymbolTables;
use crate::diagnostics::Verdict;
use crate::ir::properties::StoredProperty;
use crate::ir::store::NONE;
use crate::ir::{Op, Value, Values};
use crate::support::counted;
use crate::{bail, ensure};

impl<'a> Op<'a> {
    /// Checks what the declaration states: the number and types of its parts, and its properties. If this passes, the
    /// accessors of its typed view cannot panic.
    pub fn check_declared(self) -> Verdict {
        let description = &self.name().0.description;
        if self.name().is_registered() && !self.passes_fast_check() {
            self.check_fields()?;
        }
        description.constraints.iter().try_for_each(|check| check(self))
    }

    /// Checks the op alone: its declaration, then its traits, its interfaces and its own verifier.
    pub fn check(self) -> Verdict {
        self.check_declared()?;
        let description = &self.name().0.description;
        for check in description.traits.iter().filter_map(|it| it.verify) {
            check(self)?;
        }
        for check in self.name().interfaces().filter_map(|interface| interface.verify) {
            check(self)?;
        }
        description.verify.map_or(Ok(()), |check| check(self))
    }

    /// As much of [`check`](Self::check) as makes sense while the regions of a new op are still empty.
    pub(crate) fn check_before_regions_are_filled(self) -> Verdict {
        if !self.has_regions() {
            return self.check();
        }
        self.check_fields_but_region_shapes()?;
        self.name().0.description.constraints.iter().try_for_each(|check| check(self))
    }

    /// Runs the checks that may rely on the op and its [children](Self::children) having passed [`check`](Self::check).
    pub fn check_regions(self) -> Verdict {
        let description = &self.name().0.description;
        if let Some(terminator) = description.implicit_terminator.map(|name| name()) {
            for last in self.regions().filter_map(|region| region.entry()?.last_op()) {
                if last.name() != terminator {
                    let error = self.error(format_args!("must end its regions with '{terminator}'"));
                    return Err(error.with_note(last.location().clone(), format!("this is '{}'", last.name())).into());
                }
            }
        }
        description.traits.iter().try_for_each(|it| (it.verify_regions)(self))?;
        description.verify_regions.map_or(Ok(()), |check| check(self))?;
        self.name().interfaces().try_for_each(|interface| (interface.verify_regions)(self))
    }

    /// Checks the symbols that the op, which has passed [`check`](Self::check), refers to.
    #[inline]
    pub fn check_symbols(self, tables: &SymbolTables<'a>) -> Verdict {
        self.name().0.description.verify_symbols.map_or(Ok(()), |check| check(self, tables))
    }

    /// The fast path for the common op, which has one value for each field and neither successors nor regions. If this
    /// returns false, the op may still be valid, and the full check decides.
    #[inline]
    fn passes_fast_check(self) -> bool {
        let (info, data) = (self.name().0, self.data());
        let (operands, results) = (&info.description.operands, &info.description.results);
        info.is_plain
            && data.extra == NONE
            && (data.operands.len as usize, data.results.len as usize) == (operands.len(), results.len())
            && self.operand_types().zip(operands).all(|(ty, field)| field.rule.contains(ty))
            && self.result_types().zip(results).all(|(ty, field)| field.rule.contains(ty))
            && ((data.properties.len == 0 && info.required_slots.is_empty()) || self.check_properties().is_ok())
    }

    fn check_fields(self) -> Verdict {
        self.check_fields_but_region_shapes()?;
        if self.has_regions() { self.check_region_shapes() } else { Ok(()) }
    }

    #[inline]
    fn check_fields_but_region_shapes(self) -> Verdict {
        let description = &self.name().0.description;
        self.check_properties()?;
        self.check_values(Groups::operands(self), self.operands())?;
        self.check_values(Groups::results(self), self.results())?;
        self.check_count(&description.successors, self.successors().len(), "successor")?;
        self.check_count(&description.regions, self.regions().len(), "region")
    }

    fn check_properties(self) -> Verdict {
        let info = self.name().0;
        for &slot in &info.required_slots {
            ensure!(
                self,
                self.is_property_set(slot),
                "lacks the property `{}`",
                info.description.properties[slot].name
            );
        }
        for StoredProperty { slot, value } in self.stored_properties() {
            let property = &info.description.properties[*slot as usize];
            let (name, values) = (property.name, &property.values);
            ensure!(self, values.contains(value), "needs `{name}` to be {}, not {value}", values.summary());
        }
        Ok(())
    }

    #[inline]
    fn check_count<R>(self, fields: &[Field<R>], found: usize, noun: &str) -> Verdict {
        let least = fields.iter().filter(|field| field.arity == Arity::One).count();
        if found == least {
            return Ok(());
        }
        let wanted = counted_bounds(fields, least, found, noun);
        wanted.map_or(Ok(()), |wanted| bail!(self, "must have {wanted}, not {found}"))
    }

    #[inline]
    fn check_values(self, groups: Groups, values: Values<'_>) -> Verdict {
        match groups.sizes {
            Some(slot) => self.check_sizes(slot, groups.total, groups.noun, Some(groups))?,
            None => self.check_count(groups.fields, groups.total, groups.noun)?,
        }
        if groups.sizing == Sizing::Equal
            && let Some(last) = groups.fields.len().checked_sub(1)
        {
            let total = counted(groups.total, groups.noun);
            ensure!(self, groups.equal_range(last).end == groups.total, "cannot divide {total} into lists of one size");
        }
        let one_each = groups.total == groups.fields.len();
        let mut listed = groups.sizes.map(|slot| segments(self, slot));
        for (group, field) in groups.fields.iter().enumerate() {
            let members = values.slice(match &mut listed {
                Some(ranges) => ranges.next().unwrap_or_default(),
                None if one_each => group..group + 1,
                None => groups.range(self, group),
            });
            if let Arity::Lists(name) = field.arity {
                let Some(slot) = self.name().property_slot(name) else { bail!(self, "declares no `{name}`") };
                self.check_sizes(slot, members.len(), groups.noun, None)?;
            }
            if let Some(ty) = members.map(Value::ty).find(|&ty| !field.rule.contains(ty)) {
                bail!(self, "needs its {} `{}` to be {}, not '{ty}'", groups.noun, field.name, field.rule.summary());
            }
        }
        Ok(())
    }

    /// Checks a property that divides `total` values: among `groups`, or else into any number of lists.
    fn check_sizes(self, slot: usize, total: usize, noun: &str, groups: Option<Groups>) -> Verdict {
        let name = self.name().0.description.properties[slot].name;
        let sizes = listed_sizes(self, slot);
        ensure!(self, sizes.clone().all(|size| size >= 0), "has a negative size in `{name}`");
        if let Some(Groups { fields, .. }) = groups {
            let found = sizes.len();
            ensure!(self, found == fields.len(), "needs {} in `{name}`, not {found}", counted(fields.len(), "size"));
            for (field, size) in fields.iter().zip(sizes.clone()) {
                let fits = match field.arity {
                    Arity::One => size == 1,
                    Arity::Optional => size <= 1,
                    Arity::Many | Arity::Lists(_) => true,
                };
                ensure!(self, fits, "cannot have {} for `{}`", counted(size as usize, noun), field.name);
            }
        }
        let sum: i64 = sizes.map(i64::from).sum();
        ensure!(self, sum == total as i64, "has {}, but `{name}` counts {sum}", counted(total, noun));
        Ok(())
    }

    fn check_region_shapes(self) -> Verdict {
        let description = &self.name().0.description;
        // The last field may stand for any number of regions.
        let fields = description.regions.iter().chain(description.regions.last().into_iter().cycle());
        for (region, field) in self.regions().zip(fields) {
            let (name, is_single) = (field.name, region.single_block().is_some());
            match (field.rule, description.implicit_terminator) {
                (RegionShape::OneBlock, _) => {
                    ensure!(self, is_single, "needs exactly one block in its region `{name}`")
                }
                (RegionShape::AtMostOneBlock, _) | (_, Some(_)) => {
                    ensure!(self, is_single || region.is_empty(), "allows at most one block in its region `{name}`");
                }
                (RegionShape::AnyBlocks, None) => {}
            }
        }
        Ok(())
    }
}

/// The number of items that `fields` allow, in words, or `None` if `found` is allowed. `least` of the fields are
/// required.
fn counted_bounds<R>(fields: &[Field<R>], least: usize, found: usize, noun: &str) -> Option<String> {
    let unbounded = fields.iter().any(|field| matches!(field.arity, Arity::Many | Arity::Lists(_)));
    if found < least {
        let qualifier = if least == fields.len() { "" } else { "at least " };
        Some(format!("{qualifier}{}", counted(least, noun)))
    } else if found > fields.len() && !unbounded {
        let qualifier = if least == fields.len() { "" } else { "at most " };
        Some(format!("{qualifier}{}", counted(fields.len(), noun)))
    } else {
        None
    }
}
