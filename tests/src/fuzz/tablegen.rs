//! What is done with one input of the TableGen reader, and what must hold of it.

use isogloss_tablegen::Evaluator;

use super::exercise::{Fault, Outcome, fault, plain_words};

/// The text must evaluate to records that can be printed, or give a located error.
pub(super) fn exercise(text: &[u8]) -> Result<Outcome, Fault> {
    let (mut evaluator, mut outcome) = (Evaluator::new(), Outcome::default());
    if let Err(error) = evaluator.read_text("input.td", text) {
        outcome.note(plain_words(error.message()));
        let is_located = error.location().is_some() || error.message().contains("UTF-16");
        return if is_located { Ok(outcome) } else { Err(fault("a refusal has no location", error)) };
    }
    outcome.is_valid = true;
    let records = evaluator.records();
    // A loop can make a million defs that are much alike.
    for record in records.classes().chain(records.defs()).take(1000) {
        if !record.to_string().starts_with(record.name()) || record.location().line == 0 {
            return Err(fault("a record has lost its name or place", record));
        }
    }
    outcome.note((records.classes().len(), records.defs().len()));
    Ok(outcome)
}
