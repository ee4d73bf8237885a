//! How many references to each object a region holds, at least.
//!
//! It gains one by a retain, an allocation, or a call that returns one. It loses one by a release, and wherever the object
//! is stored or passed to code that may keep it.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::flow::{Edge, Fate, Flow, Passed, Step, Var, returned};
use crate::interfaces::Influence;
use crate::passes::queries::is_null;

/// How many balances are carried from one block to another, besides those of parameters.
const CARRY_LIMIT: usize = 32;
/// How many times over the region may be walked before nothing is carried at all.
const PASS_LIMIT: usize = 16;

/// Sorted by variable. One that is missing has no known balance.
type Carried = Vec<(Var, i32)>;

/// The balances at one place in a block.
pub(super) struct Ledger {
    values: Vec<Option<i32>>,
    known: Vec<Var>,
    /// Those that may be below zero. Swift stores an object first and retains it afterwards.
    debtors: Vec<Var>,
    /// Those that at some place gave away a reference which the region had not gained.
    overdrawn: Vec<bool>,
    /// How many of the first variables are parameters.
    pub(super) parameters: usize,
}

impl Ledger {
    pub(super) fn new(flow: &Flow<'_>) -> Self {
        let count = flow.variables.len();
        let parameters = flow.variables.iter().take_while(|variable| variable.parameter.is_some()).count();
        Self {
            values: vec![None; count],
            known: Vec::new(),
            debtors: Vec::new(),
            overdrawn: vec![false; count],
            parameters,
        }
    }

    pub(super) fn get(&self, var: Var) -> Option<i32> {
        self.values[var]
    }

    fn set(&mut self, var: Var, balance: i32) {
        if self.values[var].replace(balance).is_none() {
            self.known.push(var);
        }
        self.debtors.extend((balance < 0).then_some(var));
    }

    fn add(&mut self, var: Var, change: i32) {
        self.values[var].into_iter().for_each(|balance| self.set(var, balance.saturating_add(change)));
    }

    pub(super) fn start(&mut self, carried: &[(Var, i32)]) {
        self.apply(Step::Forget(None));
        carried.iter().for_each(|&(var, balance)| self.set(var, balance));
    }

    /// A debt that is still open when other code runs was paid by a reference that came with the value.
    fn settle(&mut self) {
        for var in self.debtors.drain(..) {
            if let Some(balance @ ..0) = &mut self.values[var] {
                (*balance, self.overdrawn[var]) = (0, true);
            }
        }
    }

    pub(super) fn apply(&mut self, step: Step) {
        match step {
            Step::Define(var, balance) => self.set(var, balance),
            Step::Retain(var, _) => self.add(var, 1),
            Step::Release(var, _) => {
                self.add(var, -1);
                // Parameters may be one object, so this may give up a reference that was gained under another's name.
                if var < self.parameters && self.get(var).is_none_or(|balance| balance < 0) {
                    for other in 0..self.parameters {
                        if self.get(other).is_some_and(|balance| balance > 0) {
                            self.add(other, -1);
                        }
                    }
                }
                self.settle();
            }
            Step::Adjust(var, change) => self.add(var, change),
            Step::Forget(Some(var)) => self.values[var] = None,
            Step::Forget(None) => self.known.drain(..).for_each(|var| self.values[var] = None),
            Step::Run(Influence::None) => {}
            Step::Run(_) => self.settle(),
        }
    }
}

pub(super) struct Balances {
    /// At the start of each block.
    entries: Vec<Option<Carried>>,
    pub(super) borrowed: u16,
    pub(super) returns_owned: bool,
}

/// Keeps the parameters, and the latest others.
fn trim(flow: &Flow<'_>, mut carried: Carried) -> Carried {
    carried.sort_unstable();
    carried.dedup();
    let parameters = carried.partition_point(|&(var, _)| flow.variables[var].parameter.is_some());
    carried.drain(parameters..carried.len().saturating_sub(CARRY_LIMIT).max(parameters));
    carried
}

/// The balances at the far end of `edge`. An argument gets a reference if its value has one to give.
fn cross(flow: &Flow<'_>, ledger: &Ledger, leaving: &[(Var, i32)], edge: &Edge) -> Carried {
    let (mut given, mut carried) = (FxHashMap::<Var, i32>::default(), Vec::new());
    for &passed in &edge.passed {
        match passed {
            Passed::Null { to } => carried.push((to, 1)),
            Passed::Object { from, to } => {
                let given = given.entry(from).or_default();
                *given += 1;
                carried.extend(to.map(|to| (to, ledger.get(from).is_some_and(|balance| balance >= *given).into())));
            }
        }
    }
    let stays = |var: Var| flow.is_live(var, edge.target) || flow.variables[var].parameter.is_some();
    let left = |&(var, balance): &(Var, i32)| (var, balance.saturating_sub(given.get(&var).copied().unwrap_or(0)));
    carried.extend(leaving.iter().filter(|&&(var, _)| stays(var)).map(left));
    trim(flow, carried)
}

/// Lowers `entry` to `arriving`, and returns whether it changed. A debt that grows in a loop is dropped, as it need not stop.
fn meet(entry: &mut Carried, arriving: &Carried, is_back_edge: bool) -> bool {
    let mut has_changed = false;
    entry.retain_mut(|(var, balance)| {
        let found = arriving.binary_search_by_key(var, |&(var, _)| var).ok().map(|at| arriving[at].1);
        if found.is_some_and(|found| found >= *balance) {
            return true;
        }
        has_changed = true;
        let lowered = if is_back_edge { found.filter(|&found| found >= 0).map(|_| 0) } else { found };
        lowered.map(|lowered| *balance = lowered).is_some()
    });
    has_changed
}

impl Balances {
    pub(super) fn new(flow: &Flow<'_>) -> Self {
        let parameters =
            || flow.variables.iter().enumerate().map_while(|(var, variable)| Some((var, variable.parameter?)));
        let mut entries = vec![None; flow.nodes.len()];
        entries[0] = Some(parameters().map(|(var, _)| (var, 0)).collect());
        let mut balances = Self { entries, borrowed: u16::MAX, returns_owned: true };
        let (mut ledger, mut pending) = (Ledger::new(flow), BTreeSet::from([0]));
        let mut budget = PASS_LIMIT * (flow.events.len() + flow.edges.len() + flow.nodes.len());
        while let Some(block) = pending.pop_first() {
            let node = &flow.nodes[block];
            let Some(left) = budget.checked_sub(node.events.len() + node.edges.len() + 1) else {
                return Self { entries: vec![None; flow.nodes.len()], borrowed: 0, returns_owned: false };
            };
            budget = left;
            ledger.start(balances.at_start(block));
            flow.events[node.events.clone()].iter().for_each(|event| ledger.apply(event.step));
            if node.edges.is_empty() && node.fate == Fate::Open {
                let is_kept = |var| ledger.get(var).is_some_and(|balance| balance >= 0);
                parameters().filter(|&(var, _)| !is_kept(var)).for_each(|(_, at)| balances.borrowed &= !(1 << at));
                let is_owned = |value| is_null(value) || flow.var(value).is_some_and(is_kept);
                balances.returns_owned &= returned(node.block).is_some_and(is_owned);
            }
            let is_wanted = |var: Var| flow.variables[var].parameter.is_some() || flow.is_live_after(var, block);
            let leaving =
                ledger.known.iter().filter(|&&var| is_wanted(var)).filter_map(|&var| Some((var, ledger.get(var)?)));
            let leaving = trim(flow, leaving.collect());
            for edge in &flow.edges[node.edges.clone()] {
                let arriving = cross(flow, &ledger, &leaving, edge);
                let has_changed = match &mut balances.entries[edge.target] {
                    Some(entry) => meet(entry, &arriving, edge.target <= block),
                    unvisited => unvisited.replace(arriving).is_none(),
                };
                pending.extend(has_changed.then_some(edge.target));
            }
        }
        parameters().filter(|&(var, _)| ledger.overdrawn[var]).for_each(|(_, at)| balances.borrowed &= !(1 << at));
        balances
    }

    pub(super) fn at_start(&self, block: usize) -> &[(Var, i32)] {
        self.entries[block].as_deref().unwrap_or_default()
    }
}
