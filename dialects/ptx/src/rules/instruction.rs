//! Checks an instruction against the forms of its opcode.

use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::{Diagnostics, SymbolRef, Verdict, counted, ensure, separated};

use super::operand::Operands;
use crate::attributes::Argument;
use crate::isa::Facts;
use crate::isa::pattern::{Pattern, Presence};
use crate::ops::{Instruction, target_of};

/// Why operands do not fit a form. The one that got furthest is the one to report.
struct Misfit {
    progress: usize,
    why: String,
}

pub(crate) fn check_instruction<'a>(op: Instruction<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let (opcode, modifiers, target) = (op.opcode(), op.modifiers(), target_of(*op));
    let refuse = |why| {
        Diagnostics::from(isogloss_ir::Diagnostic::error(
            op.location().clone(),
            format_args!("`{opcode}{modifiers}` {why}"),
        ))
    };
    let mut symbols = Vec::new();
    op.arguments().iter().for_each(|it| {
        it.walk(&mut |part| {
            if let Argument::Symbol(name) = part {
                symbols.push(name)
            }
        })
    });
    symbols.into_iter().try_for_each(|name| tables.require(*op, &SymbolRef::new(name)).map(drop))?;

    let (mut best, mut counts) = (None::<Misfit>, Vec::new());
    let mut consider = |misfit: Misfit| {
        if best.as_ref().is_none_or(|best| misfit.progress > best.progress) {
            best = Some(misfit);
        }
    };
    for form in opcode.forms_with(modifiers) {
        let patterns: Vec<&Pattern> = form.operands.iter().filter(|pattern| pattern.applies(modifiers)).collect();
        let optional = patterns.iter().filter(|pattern| matches!(pattern.presence, Presence::Optional)).count();
        let (arguments, allowed) = (op.arguments().as_slice(), patterns.len() - optional..=patterns.len());
        if !allowed.contains(&arguments.len()) {
            counts.extend(allowed);
            continue;
        }
        if let Err(misfit) = fit(&patterns, arguments, 0, Operands::new(op, target, tables)) {
            consider(misfit);
            continue;
        }
        match target.and_then(|target| form.lack(modifiers, target)) {
            Some(why) => consider(Misfit { progress: usize::MAX, why }),
            None => return check_hidden_operands(op, &form.facts),
        }
    }
    counts.sort_unstable();
    counts.dedup();
    Err(refuse(match (best, counts.split_last()) {
        (Some(misfit), _) => misfit.why,
        (None, Some((&most, fewer))) => {
            let (fewer, given) =
                (separated(fewer.iter().map(|count| format!("{count} or ")), ""), op.arguments().iter().len());
            format!("takes {fewer}{}, not {given}", counted(most, "operand"))
        }
        (None, None) => opcode.explain(modifiers),
    }))
}

/// Matches the arguments from `position` on. There are at most as many as patterns, and enough for those that must stand.
fn fit(
    patterns: &[&Pattern],
    arguments: &[Argument],
    position: usize,
    mut operands: Operands<'_, '_>,
) -> Result<(), Misfit> {
    let ([pattern, later @ ..], Some(argument)) = (patterns, arguments.get(position)) else { return Ok(()) };
    let (left, is_optional) = (arguments.len() - position, |it: &Pattern| matches!(it.presence, Presence::Optional));
    let skipped =
        (is_optional(pattern) && left <= later.len()).then(|| fit(later, arguments, position, operands.clone()));
    let must_skip = is_optional(pattern) && left <= later.iter().filter(|it| !is_optional(it)).count();
    match skipped {
        Some(outcome) if must_skip || outcome.is_ok() => return outcome,
        _ => {}
    }
    // A vector where one was wanted is nearer the mark than a vector where none was.
    let progress = 2 * position + usize::from(Operands::has_shape(pattern, argument));
    let misfit = |why| Misfit { progress, why: format!("has as operand {} {why}", position + 1) };
    operands.check(pattern, argument).map_err(misfit)?;
    fit(later, arguments, position + 1, operands)
}

fn check_hidden_operands(op: Instruction<'_>, facts: &Facts) -> Verdict {
    let reads_carry = facts.reads_carry;
    let updates = facts.updates || facts.may_update && !op.kept().is_empty();
    let must = |holds| if holds { "must" } else { "cannot" };
    let (writes_carry, keeps) = (op.modifiers().has("cc"), updates || op.guard().is_some());
    ensure!(op, op.carry_in().is_some() == reads_carry, "{} read a carry", must(reads_carry));
    ensure!(op, op.carry_out().is_some() == writes_carry, "{} give a carry", must(writes_carry));
    let is_even = op.results().is_empty() || op.kept().is_empty() != keeps;
    ensure!(op, is_even, "{} keep the old values of its results", must(keeps));
    Ok(())
}
