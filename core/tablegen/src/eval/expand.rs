//! Expands loops and multiclasses.
//!
//! The body of a `foreach`, an `if` or a multiclass is parsed once, into entries. An expansion copies the entries and substitutes
//! in the copies. An `if` is a loop over a list with one element or none.

use super::substitute::Substitution;
use crate::Evaluator;
use crate::error::Result;
use crate::store::{Check, ExprId, Kind, Operator, Parameter, Position, RecordId, Symbol};

pub(crate) enum Entry {
    Def(RecordId),
    Check(Check),
    Loop(Loop),
}

pub(crate) struct Loop {
    pub(crate) variable: Option<Symbol>,
    pub(crate) list: ExprId,
    pub(crate) body: Vec<Entry>,
    pub(crate) position: Position,
}

pub(crate) struct Multiclass {
    pub(crate) parameters: Vec<Parameter>,
    /// The variable that `NAME` stands for.
    pub(crate) name_variable: Symbol,
    pub(crate) body: Vec<Entry>,
}

/// Drops nested loops one after another, since they may nest too deeply for the stack of whoever drops the evaluator.
impl Drop for Loop {
    fn drop(&mut self) {
        while let Some(entry) = self.body.pop() {
            if let Entry::Loop(mut inner) = entry {
                self.body.append(&mut inner.body);
            }
        }
    }
}

struct Expansion {
    /// The values of template arguments and loop variables, with the innermost last.
    bindings: Vec<(Symbol, ExprId)>,
    /// Whether nothing more will be substituted, so that every loop must run now.
    is_final: bool,
}

impl Evaluator {
    /// Runs a loop at the top level, finishing each def as it is made.
    pub(crate) fn run_loop(&mut self, repeated: &Loop) -> Result<()> {
        self.expand_loop(repeated, &mut Expansion { bindings: Vec::new(), is_final: true }, None)
    }

    /// Adds a loop to the body of a multiclass. It is unrolled if its list is already known.
    pub(crate) fn unroll_loop(&mut self, repeated: &Loop, output: &mut Vec<Entry>) -> Result<()> {
        self.expand_loop(repeated, &mut Expansion { bindings: Vec::new(), is_final: false }, Some(output))
    }

    pub(crate) fn expand_multiclass(
        &mut self,
        multiclass: &Multiclass,
        name: ExprId,
        arguments: &[ExprId],
        is_final: bool,
        output: &mut Vec<Entry>,
    ) -> Result<()> {
        let variables = multiclass.parameters.iter().map(|parameter| parameter.variable);
        let mut bindings: Vec<_> = variables.zip(self.match_arguments(&multiclass.parameters, arguments)).collect();
        bindings.push((multiclass.name_variable, name));
        self.expand(&multiclass.body, &mut Expansion { bindings, is_final }, Some(output))
    }

    fn substitution_for(&mut self, expansion: &Expansion, record: Option<RecordId>) -> Result<Substitution> {
        self.spend(1 + expansion.bindings.len())?;
        let mut substitution = Substitution::new(record);
        for &(variable, value) in &expansion.bindings {
            substitution.bind(variable, value);
        }
        Ok(substitution)
    }

    /// Adds copies of `entries` to `output` or, if there is none, carries them out.
    fn expand(
        &mut self,
        entries: &[Entry],
        expansion: &mut Expansion,
        mut output: Option<&mut Vec<Entry>>,
    ) -> Result<()> {
        self.enter()?;
        for entry in entries {
            match entry {
                Entry::Loop(repeated) => self.expand_loop(repeated, expansion, output.as_deref_mut())?,
                Entry::Check(check) => {
                    let mut substitution = self.substitution_for(expansion, None)?;
                    let check = self.substitute_check(*check, &mut substitution)?;
                    self.spend(12)?;
                    match &mut output {
                        Some(output) => output.push(Entry::Check(check)),
                        None => self.run_check(check)?,
                    }
                }
                Entry::Def(original) => {
                    let copy = self.add_record(self.records.data(*original).clone())?;
                    self.position = self.records.data(copy).position;
                    let mut substitution = self.substitution_for(expansion, Some(copy))?;
                    self.substitute_record(copy, &mut substitution)?;
                    match &mut output {
                        Some(output) => output.push(Entry::Def(copy)),
                        None => self.finish_def(copy)?,
                    }
                }
            }
        }
        self.leave();
        Ok(())
    }

    fn expand_loop(
        &mut self,
        repeated: &Loop,
        expansion: &mut Expansion,
        mut output: Option<&mut Vec<Entry>>,
    ) -> Result<()> {
        self.position = repeated.position;
        let mut substitution = self.substitution_for(expansion, None)?;
        let mut list = self.substitute(repeated.list, &mut substitution)?;
        // A condition such as `!exists` waits for the end of a def, but here it decides which defs there are.
        if expansion.is_final
            && self.kind(list) == Kind::Operator(Operator::If)
            && let &[condition, then, otherwise] = self.operands(list)
        {
            let condition = self.substitute(condition, &mut substitution.into_final())?;
            match self.records.int(condition) {
                Some(truth) => list = if truth != 0 { then } else { otherwise },
                None => {
                    return self.fail(format!("the condition {} cannot be evaluated", self.records.quote(condition)));
                }
            }
        }
        let Some(elements) = self.operands_of(Kind::List, list)? else {
            let Some(output) = output.filter(|_| !expansion.is_final) else {
                return self.fail(format!("{} does not evaluate to a list", self.records.quote(list)));
            };
            self.spend(12)?;
            let mut copy = Loop { variable: repeated.variable, list, body: Vec::new(), position: repeated.position };
            self.expand(&repeated.body, expansion, Some(&mut copy.body))?;
            output.push(Entry::Loop(copy));
            return Ok(());
        };
        let outer_count = expansion.bindings.len();
        for element in elements {
            expansion.bindings.extend(repeated.variable.map(|variable| (variable, element)));
            self.expand(&repeated.body, expansion, output.as_deref_mut())?;
            expansion.bindings.truncate(outer_count);
        }
        Ok(())
    }
}
