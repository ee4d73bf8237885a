//! The messages. They name no op, so that the user of a language can read them against its source.

use isogloss_ir::cfg::NodeIndex;
use isogloss_ir::{Diagnostic, Diagnostics, Location, Op, Value, Verdict};

use crate::body::Body;
use crate::dataflow::{Action, Kind, Outcome, Problem, Resource, Step, Violation};
use crate::declaration::Usage;
use crate::ends::Ends;
use crate::trace::{Trace, trace};
use crate::{Ownership, Rules};

/// How many errors of a function get the name of their value and a path. Each may cost a search of the function.
const SEARCHES: usize = 64;
/// The searches for the paths of a region stop once they have cost as much as this many walks over it...
const WALKS_FOR_SEARCHES: usize = 2;
/// ...and this many steps more, so that a region of ordinary size has each error explained.
const STEPS_FOR_SEARCHES: usize = 50_000;

pub(crate) struct Report<'r, 'a> {
    rules: &'r dyn Rules<'a>,
    errors: Vec<Diagnostic>,
}

fn adjective(ownership: Ownership) -> &'static str {
    match ownership {
        Ownership::None => "without ownership",
        Ownership::Owned => "owned",
        Ownership::Borrowed => "borrowed",
        Ownership::Guaranteed => "guaranteed",
        Ownership::Unowned => "unowned",
        Ownership::Unknown => "of unknown ownership",
    }
}

fn error_at(op: Option<Op<'_>>, value: Value<'_>, message: String) -> Diagnostic {
    Diagnostic::error(op.map_or(value.location(), Op::location).clone(), message)
}

impl Kind {
    fn noun(self) -> &'static str {
        match self {
            Self::Owned => "the value",
            Self::Borrow => "the borrow",
            Self::Scope => "the scope",
            Self::Stack => "the stack allocation",
            Self::Memory | Self::View => "the memory",
        }
    }

    fn ended(self) -> &'static str {
        match self {
            Self::Owned => "consumed",
            Self::Borrow | Self::Scope => "ended",
            Self::Stack => "freed",
            Self::Memory => "destroyed",
            Self::View => "changed",
        }
    }

    fn origin(self) -> &'static str {
        match self {
            Self::Owned | Self::Memory => "it is defined here",
            Self::Borrow | Self::Scope => "it begins here",
            Self::Stack => "it is allocated here",
            Self::View => "it is borrowed here",
        }
    }
}

impl<'r, 'a> Report<'r, 'a> {
    pub(crate) fn new(rules: &'r dyn Rules<'a>) -> Self {
        Self { rules, errors: Vec::new() }
    }

    /// The errors, in the order of their positions.
    pub(crate) fn finish(mut self) -> Verdict {
        self.errors.sort_by_key(|error| error.location().position().map(|at| (at.line(), at.column())));
        Diagnostics::from_iter(self.errors).into_verdict()
    }

    pub(crate) fn may_search(&self) -> bool {
        self.errors.len() < SEARCHES
    }

    /// A dialect may search the uses of a value for its name, so that is limited too.
    fn given_name(&self, value: Value<'a>) -> Option<String> {
        self.may_search().then(|| self.rules.name_of(value)).flatten()
    }

    pub(crate) fn name(&self, value: Value<'a>, otherwise: &str) -> String {
        self.given_name(value).unwrap_or_else(|| otherwise.to_owned())
    }

    /// A use that does not suit the ownership of its value.
    pub(crate) fn misuse(&mut self, op: Option<Op<'a>>, value: Value<'a>, ownership: Ownership, usage: Usage) {
        let (name, is) = (self.name(value, "the value"), adjective(ownership));
        let message = match usage {
            Usage::Consume => format!("{name} is {is}, so it cannot be consumed"),
            Usage::Guaranteed => format!("{name} is {is}, and must be borrowed for this use"),
            Usage::Hold => format!("{name} is {is}, and must be copied for this use"),
            Usage::EndBorrow => format!("{name} is {is} and begins no borrow, so there is none to end"),
            _ => format!("{name} is {is}, but this use takes only a value without ownership"),
        };
        self.errors.push(error_at(op, value, message).with_note(value.location().clone(), "it is defined here"));
    }

    /// Two sources of one forwarding whose ownerships do not combine.
    pub(crate) fn mixed(&mut self, op: Option<Op<'a>>, sources: [(Value<'a>, Ownership); 2]) {
        let [first, second] = sources.map(|(_, ownership)| adjective(ownership));
        let mut error = error_at(op, sources[0].0, format!("{first} and {second} values cannot be combined into one"));
        for (value, ownership) in sources {
            let note = format!("{} is {}", self.name(value, "this value"), adjective(ownership));
            error = error.with_note(value.location().clone(), note);
        }
        self.errors.push(error);
    }

    /// A block argument that is given the wrong ownership. `value` is `None` if the terminator itself makes it.
    pub(crate) fn mismatch(
        &mut self,
        op: Option<Op<'a>>,
        value: Option<Value<'a>>,
        given: Ownership,
        argument: Value<'a>,
        taken: Ownership,
    ) {
        let name = value.and_then(|value| self.given_name(value)).unwrap_or_else(|| "the value".to_owned());
        let message = format!("{name} is {}, but goes to an argument that is {}", adjective(given), adjective(taken));
        let error = error_at(op, argument, message).with_note(argument.location().clone(), "the argument");
        self.errors.push(match value {
            Some(value) => error.with_note(value.location().clone(), "the value is defined here"),
            None => error,
        });
    }

    pub(crate) fn add_with_path(&mut self, error: Diagnostic, body: &Body<'a>, path: &[NodeIndex], start: Location) {
        if path.len() < 2 {
            return self.errors.push(error);
        }
        let blocks: Vec<_> = path.iter().map(|&node| body.nodes[node].block).collect();
        let path = isogloss_verifier::describe_path(body.region, &blocks);
        self.errors.push(error.with_note(start, format_args!("from here, by the path {path}")));
    }

    /// Reports all that the dataflow analysis found, in time linear in the size of the region.
    pub(crate) fn violations(&mut self, body: &Body<'a>, problem: &mut Problem<'a>, outcome: &Outcome) {
        if outcome.violations.is_empty() {
            return;
        }
        let ends = Ends::find(problem, &outcome.violations);
        let mut budget = WALKS_FOR_SEARCHES * problem.size() + STEPS_FOR_SEARCHES;
        for &violation in &outcome.violations {
            let found =
                if self.may_search() && budget > 0 { trace(body, problem, violation) } else { Trace::default() };
            // To describe a path takes the numbers of all blocks.
            let description_cost = if found.path.len() > 1 { body.nodes.len() } else { 0 };
            budget = budget.saturating_sub(found.cost + description_cost);
            self.violation(body, problem, &ends, violation, found);
        }
        if outcome.is_cut_short
            && let Some(last) = self.errors.pop()
        {
            let location = last.location().clone();
            let note = "the check of this function's loops stopped early, so there may be further errors";
            self.errors.push(last.with_note(location, note));
        }
    }

    fn violation(
        &mut self,
        body: &Body<'a>,
        problem: &Problem<'a>,
        ends: &Ends<'a>,
        violation: Violation,
        found: Trace,
    ) {
        let (step, resource) = (problem.steps[violation.step], problem.resources[violation.resource]);
        let Trace { cause, path, .. } = found;
        let cause = cause.map(|cause| problem.steps[cause]);
        let subject = match (resource.kind, self.given_name(resource.value)) {
            (Kind::Borrow, Some(name)) => format!("the borrow of {name}"),
            (kind, name) => name.unwrap_or_else(|| kind.noun().to_owned()),
        };
        let error = match (step.action, resource.kind) {
            (Action::Use | Action::UseToEnd, Kind::Memory) => {
                uninitialised(&subject, resource, step, cause, path.len() > 1)
            }
            (Action::Use | Action::UseToEnd, _) => {
                let ends_it = ends.is_ending_use(step);
                let is_again = path.len() > 1 && cause.is_some_and(|cause| cause.op == step.op);
                use_after_end(&subject, resource, step, cause, ends_it, is_again)
            }
            (_, Kind::Memory) => undestroyed(&subject, resource, step, cause),
            _ => leak(&subject, resource, step, ends.of(violation.resource)),
        };
        let start = cause.map_or_else(|| resource.value.location().clone(), |cause| cause.location());
        self.add_with_path(error, body, &path, start);
    }
}

/// A use after the end. If `ends_it`, the op of the use also ends the resource. If `is_again`, that same op ended it in
/// an earlier round of a loop.
fn use_after_end(
    subject: &str,
    resource: Resource<'_>,
    step: Step<'_>,
    cause: Option<Step<'_>>,
    ends_it: bool,
    is_again: bool,
) -> Diagnostic {
    let ended = resource.kind.ended();
    // The value that is used, if that only depends on the one that has ended.
    let through = step.value.filter(|&value| value != resource.value);
    let is_same_op = !is_again && cause.is_some_and(|cause| cause.op == step.op);
    let message = match through {
        _ if resource.kind == Kind::View => format!("{subject} is still borrowed here, after it was changed"),
        _ if is_same_op && step.action == Action::Use => {
            format!("{subject} is {ended} by an operation that still needs it")
        }
        None if ends_it => format!("{subject} is {ended} twice"),
        None => format!("{subject} is used after it was {ended}"),
        Some(_) => format!("{subject} is used after it was {ended}, through a value that depends on it"),
    };
    let mut error = Diagnostic::error(step.location(), message);
    if let Some(cause) = cause.filter(|_| !is_same_op) {
        let when = if is_again { ", in an earlier round of the loop" } else { "" };
        error = error.with_note(cause.location(), format_args!("it is {ended} here{when}"));
    }
    error = error.with_note(resource.value.location().clone(), resource.kind.origin());
    if let Some(value) = through {
        error = error.with_note(value.location().clone(), "this depends on it");
    }
    error
}

fn leak(subject: &str, resource: Resource<'_>, step: Step<'_>, ends: &[Step<'_>]) -> Diagnostic {
    let ended = resource.kind.ended();
    let how = if ends.is_empty() { format!("never {ended}") } else { format!("not {ended} on every path") };
    let error = Diagnostic::error(resource.value.location().clone(), format_args!("{subject} is {how}"));
    let place = if step.action == Action::Leave { "the function is left here" } else { "the loop comes back here" };
    let mut error = error.with_note(step.location(), format_args!("{place} while it is alive"));
    for end in ends {
        error = error.with_note(end.location(), format_args!("on another path it is {ended} here"));
    }
    error
}

fn uninitialised(
    subject: &str,
    resource: Resource<'_>,
    step: Step<'_>,
    cause: Option<Step<'_>>,
    is_on_path: bool,
) -> Diagnostic {
    let error = |what| Diagnostic::error(step.location(), format_args!("{subject} {what}"));
    let error = match cause.filter(|cause| cause.op.is_some() && cause.op != resource.value.defining_op()) {
        Some(cause) if step.action == Action::UseToEnd => {
            error("is destroyed when it no longer holds a value").with_note(cause.location(), "the value goes here")
        }
        Some(cause) if step.op.is_some_and(|op| op.next().is_some()) => {
            let when = if cause.op == step.op && is_on_path { ", in an earlier round of the loop" } else { "" };
            let error = error("is used after its value was consumed");
            error.with_note(cause.location(), format_args!("it is consumed here{when}"))
        }
        Some(cause) => {
            error("must hold a value here, but no longer does").with_note(cause.location(), "the value goes here")
        }
        None => error("must hold a value here, but is not initialised"),
    };
    error.with_note(resource.value.location().clone(), resource.kind.origin())
}

fn undestroyed(subject: &str, resource: Resource<'_>, step: Step<'_>, cause: Option<Step<'_>>) -> Diagnostic {
    let what = match step.action {
        Action::Restart => "is initialised while it still holds a value",
        _ => "still holds a value here, which is not destroyed",
    };
    let mut error = Diagnostic::error(step.location(), format_args!("{subject} {what}"));
    if let Some(cause) = cause {
        error = error.with_note(cause.location(), "it gets that value here");
    }
    error.with_note(resource.value.location().clone(), resource.kind.origin())
}
