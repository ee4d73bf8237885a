//! `#llvm.loop_annotation`, and the `!llvm.loop` nodes that it stands for.
//!
//! Such a node holds itself, up to two locations, and options: tuples that start with a name. Each attribute shows its
//! hints to a [`Visitor`], with the names of their options, and that one list serves both directions.

use isogloss_ir::define::{AnyInteger, Attr, PropertyValue};
use isogloss_ir::{AttrDef, Attribute, Location, Op, Type};
use rustc_hash::FxHashMap;

use super::export::{Exporter, expected};
use super::import::{Importer, Role};
use super::{Exported, as_constant, as_string, constant, is_kind};
use crate::attributes::{
    Distribute, Field, Interleave, LOOP_ID, Licm, LoopAnnotation, Metadata, Peeled, Pipeline, Unroll, UnrollAndJam,
    Unswitch, Vectorize,
};

/// How an option says a boolean. Each string is the name of an option, after its `llvm.`.
#[derive(Clone, Copy)]
enum Spelling {
    /// It is there, without a value, if the hint is true.
    Present(&'static str),
    /// It is the first of two options without a value if the hint is true, and otherwise the second.
    Either(&'static str, &'static str),
    /// It has an integer of this width.
    Number(&'static str, u32),
    /// It has the opposite `i1`.
    Negated(&'static str),
}

use Spelling::{Either, Negated, Number, Present};

const PARALLEL_ACCESSES: &str = "loop.parallel_accesses";

/// Reads or sets each hint of an annotation.
trait Visitor {
    fn flag(&mut self, spelling: Spelling, hint: &mut Option<bool>);

    fn count(&mut self, name: &str, hint: &mut Option<Attr<AnyInteger>>);

    fn followup(&mut self, name: &str, hint: &mut Option<Attr<LoopAnnotation>>);
}

/// Runs `visit` on the hints in `group`, which is left out if none is set.
fn group<G>(group: &mut Option<Attr<G>>, visit: impl FnOnce(&mut G))
where
    G: AttrDef + PropertyValue<Owned = G> + Default + Clone,
{
    let mut hints: G = group.as_deref().cloned().unwrap_or_default();
    visit(&mut hints);
    *group = if hints == G::default() { None } else { Attr::try_new(hints).ok() };
}

fn visit_hints(annotation: &mut LoopAnnotation, v: &mut dyn Visitor) {
    v.flag(Present("loop.disable_nonforced"), &mut annotation.disable_nonforced);
    v.flag(Present("loop.mustprogress"), &mut annotation.must_progress);
    v.flag(Number("loop.isvectorized", 32), &mut annotation.is_vectorized);
    group(&mut annotation.vectorize, |hints: &mut Vectorize| {
        v.flag(Negated("loop.vectorize.enable"), &mut hints.disable);
        v.flag(Number("loop.vectorize.predicate.enable", 1), &mut hints.predicate_enable);
        v.flag(Number("loop.vectorize.scalable.enable", 1), &mut hints.scalable_enable);
        v.count("loop.vectorize.width", &mut hints.width);
        v.followup("loop.vectorize.followup_vectorized", &mut hints.followup_vectorized);
        v.followup("loop.vectorize.followup_epilogue", &mut hints.followup_epilogue);
        v.followup("loop.vectorize.followup_all", &mut hints.followup_all);
    });
    let mut count = annotation.interleave.as_ref().map(|hints| hints.count.clone());
    v.count("loop.interleave.count", &mut count);
    annotation.interleave = count.map(|count| Attr::new(Interleave::new(count)));
    group(&mut annotation.unroll, |hints: &mut Unroll| {
        v.flag(Either("loop.unroll.disable", "loop.unroll.enable"), &mut hints.disable);
        v.count("loop.unroll.count", &mut hints.count);
        v.flag(Number("loop.unroll.runtime.disable", 1), &mut hints.runtime_disable);
        v.flag(Present("loop.unroll.full"), &mut hints.full);
        v.followup("loop.unroll.followup_unrolled", &mut hints.followup_unrolled);
        v.followup("loop.unroll.followup_remainder", &mut hints.followup_remainder);
        v.followup("loop.unroll.followup_all", &mut hints.followup_all);
    });
    group(&mut annotation.unroll_and_jam, |hints: &mut UnrollAndJam| {
        v.flag(Either("loop.unroll_and_jam.disable", "loop.unroll_and_jam.enable"), &mut hints.disable);
        v.count("loop.unroll_and_jam.count", &mut hints.count);
        v.followup("loop.unroll_and_jam.followup_outer", &mut hints.followup_outer);
        v.followup("loop.unroll_and_jam.followup_inner", &mut hints.followup_inner);
        v.followup("loop.unroll_and_jam.followup_remainder_outer", &mut hints.followup_remainder_outer);
        v.followup("loop.unroll_and_jam.followup_remainder_inner", &mut hints.followup_remainder_inner);
        v.followup("loop.unroll_and_jam.followup_all", &mut hints.followup_all);
    });
    group(&mut annotation.licm, |hints: &mut Licm| {
        v.flag(Present("licm.disable"), &mut hints.disable);
        v.flag(Present("loop.licm_versioning.disable"), &mut hints.versioning_disable);
    });
    group(&mut annotation.distribute, |hints: &mut Distribute| {
        v.flag(Negated("loop.distribute.enable"), &mut hints.disable);
        v.followup("loop.distribute.followup_coincident", &mut hints.followup_coincident);
        v.followup("loop.distribute.followup_sequential", &mut hints.followup_sequential);
        v.followup("loop.distribute.followup_fallback", &mut hints.followup_fallback);
        v.followup("loop.distribute.followup_all", &mut hints.followup_all);
    });
    group(&mut annotation.pipeline, |hints: &mut Pipeline| {
        v.flag(Number("loop.pipeline.disable", 1), &mut hints.disable);
        v.count("loop.pipeline.initiationinterval", &mut hints.initiationinterval);
    });
    group(&mut annotation.peeled, |hints: &mut Peeled| v.count("loop.peeled.count", &mut hints.count));
    group(&mut annotation.unswitch, |hints: &mut Unswitch| {
        v.flag(Present("loop.unswitch.partial.disable"), &mut hints.partial_disable);
    });
}

/// What the exporter knows of loops so far.
#[derive(Default)]
pub(super) struct LoopExports {
    /// The node for each annotation, value of `llvm.loop_id`, and subprogram that the annotation's locations are in.
    /// Equal annotations share a node, since LLVM wants the same one on all back edges of a loop.
    nodes: FxHashMap<(Attribute, Option<i64>, Option<Metadata>), Metadata>,
}

/// The visitor that makes options.
struct Options<'e, 'a> {
    to: &'e mut Exporter<'a>,
    elements: Vec<Metadata>,
    /// The first error.
    outcome: Exported<()>,
}

impl Options<'_, '_> {
    fn add(&mut self, name: &str, values: impl IntoIterator<Item = Metadata>) {
        let option = self.to.tuple([Metadata::String(format!("llvm.{name}").into())].into_iter().chain(values));
        self.elements.push(option);
    }

    fn add_checked(&mut self, name: &str, value: Exported) {
        match value {
            Ok(value) => self.add(name, [value]),
            Err(why) if self.outcome.is_ok() => self.outcome = Err(why),
            Err(_) => {}
        }
    }
}

impl Visitor for Options<'_, '_> {
    fn flag(&mut self, spelling: Spelling, hint: &mut Option<bool>) {
        match (spelling, *hint) {
            (_, None) | (Present(_), Some(false)) => {}
            (Present(name) | Either(name, _), Some(true)) | (Either(_, name), Some(false)) => self.add(name, []),
            (Number(name, width), Some(holds)) => self.add(name, [constant(width, holds.into())]),
            (Negated(name), Some(holds)) => self.add(name, [constant(1, (!holds).into())]),
        }
    }

    fn count(&mut self, name: &str, hint: &mut Option<Attr<AnyInteger>>) {
        let Some(count) = hint.as_ref().map(Attr::attribute) else { return };
        let number = count.as_bool().map(i64::from).or(count.as_i64()).filter(|&number| i32::try_from(number).is_ok());
        let exported = number.map(|number| constant(32, number));
        self.add_checked(
            name,
            exported.ok_or_else(|| expected("a count that fits 32 bits in a loop annotation", count)),
        );
    }

    fn followup(&mut self, name: &str, hint: &mut Option<Attr<LoopAnnotation>>) {
        let Some(annotation) = hint.as_ref().filter(|_| self.outcome.is_ok()) else { return };
        let exported = self.to.nested(|to| to.loop_node(annotation.attribute(), None));
        self.add_checked(name, exported);
    }
}

impl Exporter<'_> {
    /// The `!llvm.loop` of `branch`.
    pub(super) fn loop_of(&mut self, branch: Op<'_>, annotation: &Attribute) -> Exported {
        self.loop_node(annotation, branch.attribute(LOOP_ID).and_then(Attribute::as_i64))
    }

    pub(super) fn loop_node(&mut self, attribute: &Attribute, loop_id: Option<i64>) -> Exported {
        let annotation: &LoopAnnotation = attribute.get().ok_or_else(|| expected("a loop annotation", attribute))?;
        let places = annotation.start_loc.iter().chain(&annotation.end_loc);
        let function = self.locations.function.clone().filter(|_| places.clone().next().is_some());
        let key = (attribute.clone(), loop_id, function.clone());
        if let Some(known) = self.loops.nodes.get(&key) {
            return Ok(known.clone());
        }
        let mut elements = Vec::new();
        for place in places {
            elements.extend(self.location_in(place, function.clone())?);
        }
        let mut options = Options { to: self, elements, outcome: Ok(()) };
        visit_hints(&mut annotation.clone(), &mut options);
        if !annotation.parallel_accesses.is_empty() {
            let groups = annotation.parallel_accesses.iter().map(|group| options.to.access_group(group.attribute()));
            let groups: Vec<Metadata> = groups.collect::<Exported<_>>()?;
            options.add(PARALLEL_ACCESSES, groups);
        }
        let Options { elements, outcome, .. } = options;
        outcome?;
        let node = self.self_referring(elements);
        self.loops.nodes.insert(key, node.clone());
        Ok(node)
    }

    /// A copy of the node of a loop whose locations have `site` as their outermost call.
    pub(super) fn inlined_loop(&mut self, node: &Metadata, site: &Metadata) -> Exported {
        let key = (node.clone(), site.clone());
        if let Some(copy) = self.locations.inlined.get(&key) {
            return Ok(copy.clone());
        }
        let Some(original) = self.node(node) else { return Ok(node.clone()) };
        let mut elements: Vec<Metadata> = original.fields().skip(1).map(|field| field.value().clone()).collect();
        for element in &mut elements {
            if self.node(element).is_some_and(|node| is_kind(node, "DILocation")) {
                *element = self.inlined_location(element, site)?;
            }
        }
        let copy = self.self_referring(elements);
        self.locations.inlined.insert(key, copy.clone());
        Ok(copy)
    }
}

/// The visitor that sets hints from options.
struct Hints<'i, 'a> {
    from: &'i mut Importer<'a>,
    /// What follows the name of each option, by that name without its `llvm.`.
    options: FxHashMap<&'a [u8], Vec<&'a Metadata>>,
}

impl<'a> Hints<'_, 'a> {
    fn has(&self, name: &str) -> bool {
        self.options.contains_key(name.as_bytes())
    }

    fn value(&self, name: &str) -> Option<&'a Metadata> {
        self.options.get(name.as_bytes())?.first().copied()
    }

    fn number(&self, name: &str) -> Option<i64> {
        as_constant(self.value(name)?)
    }
}

impl Visitor for Hints<'_, '_> {
    fn flag(&mut self, spelling: Spelling, hint: &mut Option<bool>) {
        *hint = match spelling {
            Present(name) => self.has(name).then_some(true),
            Either(if_true, if_false) => (self.has(if_true) || self.has(if_false)).then(|| self.has(if_true)),
            Number(name, _) => self.number(name).map(|number| number != 0),
            Negated(name) => self.number(name).map(|number| number == 0),
        };
    }

    fn count(&mut self, name: &str, hint: &mut Option<Attr<AnyInteger>>) {
        let count = self.number(name).filter(|&count| i32::try_from(count).is_ok());
        *hint = count.and_then(|count| Attr::cast(&Attribute::integer(Type::i32(), count)));
    }

    fn followup(&mut self, name: &str, hint: &mut Option<Attr<LoopAnnotation>>) {
        *hint = self.value(name).and_then(|node| Attr::cast(&self.from.loop_annotation(node)?));
    }
}

impl<'a> Importer<'a> {
    pub(super) fn loop_annotation(&mut self, value: &Metadata) -> Option<Attribute> {
        self.once(Role::Loop, value, |from, _, node| {
            let mut places: Vec<Attr<Location>> = Vec::new();
            let mut options = FxHashMap::default();
            for element in node.fields().skip(1).map(Field::value) {
                if is_kind(from.table.node(element)?, "DILocation") {
                    places.push(Attr::cast(&from.location(element)?)?);
                } else {
                    let option: Vec<&'a Metadata> = from.elements(element)?;
                    let name = as_string(option.first()?)?.as_bytes().strip_prefix(b"llvm.")?;
                    options.insert(name, option[1..].to_vec());
                }
            }
            let groups = options.remove(PARALLEL_ACCESSES.as_bytes()).unwrap_or_default();
            let mut annotation = LoopAnnotation {
                start_loc: places.first().cloned(),
                end_loc: places.get(1).cloned(),
                parallel_accesses: groups.into_iter().map(|group| from.access_group(group)).collect::<Option<_>>()?,
                ..LoopAnnotation::default()
            };
            visit_hints(&mut annotation, &mut Hints { from, options });
            Attribute::try_new(annotation).ok()
        })
    }
}
