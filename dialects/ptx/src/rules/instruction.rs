//! Checks an instruction against the forms of its opcode.
//!
//! The instruction is valid if some form has its modifiers, matches its operands, and is supported by the module's
//! target. Optional operands are matched by backtracking, which is cheap because a form has few. If no form fits, the
//! error comes from the one that matched furthest, as that is most likely the one that was meant.

use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::{Diagnostic, SymbolRef, Verdict, counted, ensure, separated};

use super::operand::OperandCursor;
use crate::attributes::Argument;
use crate::isa::Facts;
use crate::isa::pattern::{Pattern, Presence};
use crate::ops::{Instruction, target_of};

/// Why an instruction does not fit one form.
struct Mismatch {
    /// How far the match got. The misfit with the most progress is reported.
    progress: usize,
    why: String,
}

pub(crate) fn check_instruction<'a>(op: Instruction<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let opcode = op.opcode();
    let modifiers = op.modifiers();
    let target = target_of(*op);
    require_symbols(op, tables)?;

    let mut best: Option<Mismatch> = None;
    // The numbers of operands that the forms take, for the error if none takes as many as there are.
    let mut counts = Vec::new();
    let mut consider = |mismatch: Mismatch| {
        if best.as_ref().is_none_or(|best| mismatch.progress > best.progress) {
            best = Some(mismatch);
        }
    };
    for form in opcode.forms_with(modifiers) {
        let patterns: Vec<&Pattern> = form.operands.iter().filter(|pattern| pattern.applies(modifiers)).collect();
        let optional = patterns.iter().filter(|pattern| matches!(pattern.presence, Presence::Optional)).count();
        let arguments = op.arguments().as_slice();
        let allowed = patterns.len() - optional..=patterns.len();
        if !allowed.contains(&arguments.len()) {
            counts.extend(allowed);
            continue;
        }
        if let Err(mismatch) = fit(&patterns, arguments, 0, OperandCursor::new(op, target, tables)) {
            consider(mismatch);
            continue;
        }
        match target.and_then(|target| form.why_unsupported(modifiers, target)) {
            // The operands fit, so this is surely the form that was meant.
            Some(why) => consider(Mismatch { progress: usize::MAX, why }),
            None => return check_hidden_operands(op, &form.facts),
        }
    }
    counts.sort_unstable();
    counts.dedup();
    let why = match (best, counts.split_last()) {
        (Some(mismatch), _) => mismatch.why,
        (None, Some((&most, fewer))) => {
            let fewer = separated(fewer.iter().map(|count| format!("{count} or ")), "");
            let given = op.arguments().iter().len();
            format!("takes {fewer}{}, not {given}", counted(most, "operand"))
        }
        (None, None) => opcode.explain(modifiers),
    };
    Err(Diagnostic::error(op.location().clone(), format_args!("`{opcode}{modifiers}` {why}")).into())
}

/// Checks that each symbol in the operands of `op` is defined.
fn require_symbols<'a>(op: Instruction<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let mut symbols = Vec::new();
    for argument in op.arguments().iter() {
        argument.walk(&mut |part| {
            if let Argument::Symbol(name) = part {
                symbols.push(name);
            }
        });
    }
    for name in symbols {
        tables.require(*op, &SymbolRef::new(name))?;
    }
    Ok(())
}

/// Matches `patterns` against the arguments from `position` on. The caller ensures that there are no more arguments
/// than patterns, and enough for the patterns that are not optional.
fn fit(
    patterns: &[&Pattern],
    arguments: &[Argument],
    position: usize,
    mut operands: OperandCursor<'_, '_>,
) -> Result<(), Mismatch> {
    let [pattern, later @ ..] = patterns else { return Ok(()) };
    let Some(argument) = arguments.get(position) else { return Ok(()) };
    let is_optional = |pattern: &Pattern| matches!(pattern.presence, Presence::Optional);
    let remaining = arguments.len() - position;
    // Try leaving an optional operand out first, if the later patterns can take all the remaining arguments.
    if is_optional(pattern) && remaining <= later.len() {
        let outcome = fit(later, arguments, position, operands.clone());
        let must_skip = remaining <= later.iter().filter(|later| !is_optional(later)).count();
        if must_skip || outcome.is_ok() {
            return outcome;
        }
    }
    // Of two forms that fail at the same operand, prefer one that agrees on whether it is a vector.
    let progress = 2 * position + usize::from(OperandCursor::has_shape(pattern, argument));
    let mismatch = |why| Mismatch { progress, why: format!("has as operand {} {why}", position + 1) };
    operands.check(pattern, argument).map_err(mismatch)?;
    fit(later, arguments, position + 1, operands)
}

/// Checks the values that PTX's text does not show: the carry flag, and the old values of the destinations.
fn check_hidden_operands(op: Instruction<'_>, facts: &Facts) -> Verdict {
    let reads_carry = facts.reads_carry;
    let updates = facts.updates || facts.may_update && !op.kept().is_empty();
    let must = |holds| if holds { "must" } else { "cannot" };
    let writes_carry = op.modifiers().has("cc");
    let keeps = updates || op.guard().is_some();
    ensure!(op, op.carry_in().is_some() == reads_carry, "{} read a carry", must(reads_carry));
    ensure!(op, op.carry_out().is_some() == writes_carry, "{} give a carry", must(writes_carry));
    let keeps_as_needed = op.results().is_empty() || op.kept().is_empty() != keeps;
    ensure!(op, keeps_as_needed, "{} keep the old values of its results", must(keeps));
    Ok(())
}
