//! What the function ops of all dialects share: the syntax of a signature and a body, and their checks.
//!
//! Such an op keeps the attributes of each argument in `arg_attrs`, those of each result in `res_attrs`, and its body in
//! its first region.

use smallvec::SmallVec;

use crate::diagnostics::{Parsed, Verdict};
use crate::ir::{Op, OpState};
use crate::support::{ShortList, counted, separated};
use crate::text::{Argument, Parser, Printer, RegionStyle};
use crate::values::affine::AffineMap;
use crate::values::attributes::Array;
use crate::values::types::Types;
use crate::values::{Attribute, Dictionary, Type};
use crate::{bail, ensure};

/// The property that holds a dictionary for each argument.
pub const ARGUMENT_ATTRIBUTES: &str = "arg_attrs";
/// The property that holds a dictionary for each result.
pub const RESULT_ATTRIBUTES: &str = "res_attrs";

/// An argument or result of a signature.
type Entry = (Type, Dictionary);
type Entries = SmallVec<[Entry; 8]>;

fn parse_entry(p: &mut Parser<'_>) -> Parsed<Entry> {
    Ok((p.ty()?, if p.is_at("{") { p.dictionary()? } else { Dictionary::new() }))
}

/// A signature as it was read: `(%x: i32 {a.hint}, ...) -> i64`.
#[derive(Debug)]
pub struct Signature<'s> {
    arguments: Vec<Argument<'s>>,
    inputs: ShortList<Type>,
    results: ShortList<Type>,
    is_variadic: bool,
}

impl<'s> Signature<'s> {
    /// Reads one, and puts the attributes of its arguments and results into `state`.
    pub fn parse(p: &mut Parser<'s>, state: &mut OpState, allows_variadic: bool) -> Parsed<Self> {
        let mut arguments = Vec::new();
        let mut inputs = Entries::new();
        let mut are_named = None;
        let mut is_variadic = false;
        p.delimited::<(), ()>("(", ")", |p| {
            if is_variadic {
                return Err(p.error("no argument can follow `...`"));
            } else if allows_variadic && p.eat("...") {
                is_variadic = true;
            } else if *are_named.get_or_insert(p.is_at("%")) {
                let name = p.value_name()?;
                p.expect(":")?;
                let entry = parse_entry(p)?;
                arguments.push(p.with_location(Argument::new(name, entry.0))?);
                inputs.push(entry);
            } else {
                inputs.push(parse_entry(p)?);
                p.is_at("loc").then(|| p.location()).transpose()?;
            }
            Ok(())
        })?;
        let mut results = Entries::new();
        if p.eat("->") {
            if p.is_at("(") {
                p.delimited::<(), ()>("(", ")", |p| parse_entry(p).map(|entry| results.push(entry)))?;
            } else {
                results.push((p.ty()?, Dictionary::new()));
            }
        }
        let types = |entries: &[Entry]| entries.iter().map(|entry| entry.0).collect();
        let signature = Self { arguments, inputs: types(&inputs), results: types(&results), is_variadic };
        for (name, entries) in [(ARGUMENT_ATTRIBUTES, inputs), (RESULT_ATTRIBUTES, results)] {
            if entries.iter().any(|(_, attributes)| !attributes.is_empty()) {
                let lists: Result<Array, _> = entries.into_iter().map(|(_, list)| Attribute::try_new(list)).collect();
                state.set_attribute(name, lists.and_then(Attribute::try_new).map_err(|why| p.op_error(why))?);
            }
        }
        Ok(signature)
    }

    /// The types of the arguments.
    pub fn inputs(&self) -> Types<'_> {
        Types::new(&self.inputs)
    }

    /// The arguments of the body. There are none if the signature does not name them.
    pub fn arguments(&self) -> &[Argument<'s>] {
        &self.arguments
    }

    /// The types of the results.
    pub fn results(&self) -> Types<'_> {
        Types::new(&self.results)
    }

    /// Whether the arguments end in `...`.
    pub fn is_variadic(&self) -> bool {
        self.is_variadic
    }

    /// Reads the body with these arguments, or adds an empty region if none follows.
    pub fn parse_body(&self, p: &mut Parser<'s>, state: &mut OpState) -> Parsed<()> {
        if !p.is_at("{") || p.is_at("{-#") {
            state.add_empty_regions(1);
        } else if self.arguments.is_empty() && p.is_at_empty_region() {
            return Err(p.error("the body of a function cannot be empty; a declaration has no braces"));
        } else {
            state.add_regions([p.region(&self.arguments)?]);
        }
        Ok(())
    }
}

/// The attributes of the argument or result of `op` at `position`, unless there are none. `side` is
/// [`ARGUMENT_ATTRIBUTES`] or [`RESULT_ATTRIBUTES`].
pub fn attributes_at<'a>(op: Op<'a>, side: &str, position: usize) -> Option<&'a Dictionary> {
    op.attribute(side)?.get::<Array>()?.get(position)?.get().filter(|list: &&Dictionary| !list.is_empty())
}

fn print_entry<'p, 'a>(p: &'p mut Printer<'a>, ty: Type, attributes: Option<&Dictionary>) -> &'p mut Printer<'a> {
    match attributes {
        Some(attributes) => p.print(ty).text(" ").dictionary(attributes.iter()),
        None => p.print(ty),
    }
}

impl Printer<'_> {
    /// Prints the signature of `function`, its attributes apart from those in `elided`, and its body.
    pub fn function(
        &mut self,
        function: Op<'_>,
        inputs: Types<'_>,
        results: Types<'_>,
        is_variadic: bool,
        elided: &[&str],
    ) {
        self.function_with(function, inputs, results, is_variadic, elided, |_| {});
    }

    /// Does what [`function`](Self::function) does, and has `print_clauses` print after the signature.
    pub fn function_with(
        &mut self,
        function: Op<'_>,
        inputs: Types<'_>,
        results: Types<'_>,
        is_variadic: bool,
        elided: &[&str],
        print_clauses: impl FnOnce(&mut Self),
    ) {
        let (body, entry) = (function.region(0), function.region(0).entry());
        self.in_region(body, |p| {
            let inputs = inputs.enumerate().map(Some).chain(is_variadic.then_some(None));
            p.text("(").group(|p| {
                p.list_with(inputs, |p, input| {
                    let Some((position, ty)) = input else { return p.text("...") };
                    let attributes = attributes_at(function, ARGUMENT_ATTRIBUTES, position);
                    match entry.map(|entry| entry.argument(position)) {
                        Some(argument) => {
                            // MLIR defines no alias for a map that stands only among the attributes of a body's arguments.
                            let is_plain =
                                |value: &Attribute| value.is::<AffineMap>() || !value.footprint().needs_state;
                            let attributes = attributes
                                .filter(|list| !p.is_dry_run() || !list.iter().all(|(_, value)| is_plain(value)));
                            print_entry(p.print(argument).text(": "), ty, attributes).argument_location(argument)
                        }
                        None => print_entry(p, ty, attributes),
                    }
                })
            });
            p.text(")");
            let entries = results.clone().enumerate();
            let entries = entries.map(|(position, ty)| (ty, attributes_at(function, RESULT_ATTRIBUTES, position)));
            if entries.clone().any(|(_, attributes)| attributes.is_some()) {
                p.soft_break().text("-> (");
                p.list_with(entries, |p, (ty, attributes)| print_entry(p, ty, attributes)).text(")");
            } else if !results.is_empty() {
                p.soft_break().text("-> ").result_types(results);
            }
            print_clauses(p);
            p.attributes_with_keyword(function, elided);
            if entry.is_some() {
                p.text(" ").region(body, RegionStyle::new().hide_arguments());
            }
        });
    }
}

/// Checks that the entry block of `function`, and the attributes of its arguments and results, fit these types.
pub fn check_function(function: Op<'_>, inputs: Types<'_>, results: Types<'_>) -> Verdict {
    let sides = [("argument", ARGUMENT_ATTRIBUTES, inputs.len()), ("result", RESULT_ATTRIBUTES, results.len())];
    for (noun, side, wanted) in sides {
        let Some(lists) = function.attribute(side).and_then(Attribute::get::<Array>) else { continue };
        ensure!(function, lists.len() == wanted, "has {}, but attributes for {}", counted(wanted, noun), lists.len());
        let mut names = lists.iter().filter_map(|list| list.get()).flat_map(Dictionary::iter).map(|(name, _)| name);
        if let Some(name) = names.find(|name| name.namespace().is_none()) {
            bail!(function, "has the {noun} attribute `{name}`, which lacks a dialect's prefix");
        }
    }
    let Some(taken) = function.region(0).entry().map(|entry| entry.arguments().types()) else { return Ok(()) };
    let fits = taken.clone().eq(inputs.clone());
    ensure!(function, fits, "takes {inputs}, but its entry block takes ({})", separated(taken, ", "));
    Ok(())
}
