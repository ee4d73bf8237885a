//! The reader of LLVM IR text.
//!
//! It is a recursive-descent parser that builds ops as it goes, with no syntax tree in between. LLVM IR may use any name
//! before its definition, so the file is read in three phases:
//!
//! 1. The [`prescan`] finds the name of each top-level definition, and where its text is.
//! 2. The [top level](module) is read in order. Named types and attribute groups are read when they are first used, by
//!    seeking to their text. The body of a function is skipped by matching its braces.
//! 3. The [bodies](body) are read. A body needs only the tables of the first two phases, so long ones are read in
//!    parallel. Their errors are reported in the order of the text, whatever the number of threads.
//!
//! At the end, metadata is [raised](crate::metadata::raise) to MLIR's attributes where those can hold it.
//!
//! The reader also checks LLVM's own [`rules`], which the verifier does not know. Time is linear in the size of the text.
//! Where a short text stands for something large, such as a use of a type alias, that size is charged to an
//! [`Allowance`], so that a small file cannot exhaust memory.

mod attributes;
mod body;
mod call;
mod constant;
mod debug_values;
mod float;
mod function;
mod function_attributes;
mod global;
mod instruction;
mod intrinsic;
mod lexer;
mod materialize;
mod metadata;
mod module;
mod phi;
mod prescan;
mod reader;
mod startup;
mod summary;
mod types;
mod use_list_order;

use isogloss_ir::{
    Allowance, Attribute, Context, Diagnostics, Ir, Op, OpId, OpState, Parsed, Reading, Scanner, Source, Verdict,
};
use rustc_hash::FxHashSet;

use self::body::{PendingBody, read_body};
use self::prescan::Definitions;
use self::reader::Reader;
use self::summary::Summary;
use crate::{ops, rules};

/// A body of up to this many bytes is read in less time than it takes to hand it to another thread.
const SHORT_BODY: usize = 400;

/// Reads LLVM IR text, of any version from 17 to 23, into a module of the `llvm` dialect.
///
/// The module is not yet verified. Each op is located at its line.
///
/// ```
/// # use isogloss_ir::{Context, Source};
/// let context = Context::new().with::<isogloss_llvm::LlvmDialect>()?;
/// let ir = isogloss_llvm::read(&context, &Source::new("a.ll", "\n@count = global i8 0"))?.into_ir();
/// assert_eq!(ir.root().children().next().unwrap().location().position().unwrap().line(), 2);
///
/// let errors = isogloss_llvm::read(&context, &Source::new("b.ll", "@first = global ptr @second")).unwrap_err();
/// assert!(errors.to_string().contains("`@second` is not defined"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read(context: &Context, source: &Source) -> Result<Reading, Diagnostics> {
    let allowance = Allowance::of(source);
    let outcome = read_module(context, source, &allowance, SHORT_BODY);
    if !allowance.is_overspent() {
        return outcome;
    }
    // All threads draw on one allowance, so which function exhausted it was a matter of timing. Read the file again on
    // one thread, to report the same error in every run.
    read_module(context, source, &Allowance::of(source), usize::MAX)
}

/// Runs the three phases. The bodies of more than `parallel_above` bytes are read in parallel.
fn read_module(
    context: &Context,
    source: &Source,
    allowance: &Allowance,
    parallel_above: usize,
) -> Result<Reading, Diagnostics> {
    let definitions = Definitions::scan(source)?;
    let mut reader = Reader::new(context, source, &definitions, allowance, 0);
    let mut ir = Ir::new(context);
    ir.set_location(ir.root().id(), reader.location_at(0));

    let mut summary = Summary::default();
    let bodies = reader.top_level(&mut ir, &mut summary)?;
    read_bodies(&reader, &mut ir, &bodies, parallel_above)?;

    // The rules of a symbol depend on whether it has a body, so they are checked last.
    let errors: Diagnostics = ir.root().children().filter_map(|op| check_rule(op, rules::check_symbol).err()).collect();
    errors.into_verdict()?;
    startup::raise_startup_lists(&mut ir);
    crate::metadata::raise(&mut ir);
    summary.finish(source, &mut ir)?;
    Ok(Reading::new(ir, Diagnostics::new()))
}

/// Reads `bodies`, and declares the intrinsics that they call without a declaration. Each body reports its first error.
fn read_bodies<'s>(reader: &Reader<'s>, ir: &mut Ir, bodies: &[PendingBody<'s>], parallel_above: usize) -> Verdict {
    let is_long = |body: &PendingBody<'_>| body.text.len() > parallel_above;
    let long_bodies: Vec<&PendingBody<'s>> = bodies.iter().filter(|body| is_long(body)).collect();
    let long_functions: Vec<OpId> = long_bodies.iter().map(|body| body.function).collect();
    let long_outcomes = ir.edit_isolated(&long_functions, |position, ir| {
        // Each task gets an `Ir` of its own, whose root is the function.
        let function = ir.root().id();
        read_body(reader, long_bodies[position], ir, function)
    });

    // The short bodies are read here, while the outcomes of all are gathered in the order of the text.
    let mut long_outcomes = long_outcomes.into_iter();
    let mut errors = Diagnostics::new();
    let mut declared = FxHashSet::default();
    for body in bodies {
        let outcome = if is_long(body) {
            long_outcomes.next().expect("each long body has an outcome")
        } else {
            read_body(reader, body, ir, body.function)
        };
        match outcome {
            Ok(intrinsics) => {
                for intrinsic in intrinsics {
                    if declared.insert(intrinsic.name.clone()) {
                        let mut builder = ir.builder_at_end();
                        ops::Func::declare(builder.at(intrinsic.location), intrinsic.name, intrinsic.signature);
                    }
                }
            }
            Err(error) => errors.push(error),
        }
        if reader.allowance.is_overspent() {
            // The bodies that follow would only repeat this error.
            return Err(errors);
        }
    }
    errors.into_verdict()
}

/// Checks `op` by one of LLVM's own rules, and returns the first error.
///
/// An op that does not even fit its declaration passes, because the verifier will report that more basic fault.
fn check_rule(op: Op<'_>, rule: fn(Op<'_>) -> Verdict) -> Parsed<()> {
    if let Err(errors) = rule(op)
        && op.check_declared().is_ok()
        && let Some(first) = errors.into_iter().next()
    {
        return Err(first);
    }
    Ok(())
}

/// Sets `property` if there is a value for it.
fn set_optional(state: &mut OpState, property: &str, value: Option<impl Into<Attribute>>) {
    if let Some(value) = value {
        state.set_property(property, value);
    }
}

/// Sets the unit property `property` if `is_set`.
fn set_flag(state: &mut OpState, property: &str, is_set: bool) {
    if is_set {
        state.set_property(property, Attribute::UNIT);
    }
}
