//! The names that an op suggests for its results.

use super::{OpDefiner, OpRecord};
use crate::cpp::{getter_name, method};

/// A name for the first value of a group of results.
struct Suggestion {
    group: usize,
    name: String,
}

impl OpRecord<'_> {
    /// The suggestion of one statement such as `setNameFn(getResult(), "sum")`.
    fn suggestion(&self, statement: &str) -> Option<Suggestion> {
        let (_, arguments) = statement.trim().strip_suffix("\")")?.split_once('(')?;
        let (value, name) = arguments.split_once(',')?;
        let getter = value.trim().strip_suffix("()")?;
        let only = (getter == "getResult" && self.results.len() == 1).then_some(0);
        let group = only.or_else(|| self.results.iter().position(|result| getter_name(&result.name) == getter))?;
        Some(Suggestion { group, name: name.trim().strip_prefix('"')?.to_owned() })
    }

    fn suggestions(&self) -> Vec<Suggestion> {
        if self.has_trait("OpAsmOpInterface") {
            let body = self.find_in_code(|code| Some(method(code, "getAsmResultNames")?.body)).unwrap_or_default();
            let statements = body.split(';').filter(|statement| !statement.trim().is_empty());
            return statements.map(|statement| self.suggestion(statement)).collect::<Option<_>>().unwrap_or_default();
        }
        // MLIR names the results of an op that has several after its record.
        let named = self.results.iter().enumerate().filter(|(_, result)| result.is_named && self.results.len() > 1);
        named.map(|(group, result)| Suggestion { group, name: result.name.clone() }).collect()
    }
}

impl OpDefiner<'_, '_> {
    pub(super) fn add_result_names(&mut self) {
        let suggestions = self.op.suggestions();
        if suggestions.is_empty() {
            return;
        }
        self.description.result_names(move |op, names| {
            for Suggestion { group, name } in &suggestions {
                if let Some(first) = op.result_group(*group).next() {
                    names.suggest(first, name);
                }
            }
        });
    }
}
