//! `vector.print`

use isogloss_ir::interfaces::{Effect, EffectKind, MemoryEffects};
use isogloss_ir::types::Signedness;
use isogloss_ir::{Text, Verdict, ensure, op};

use crate::attributes::Punctuation;
use crate::types::Printable;

/// Writes a number or a vector to standard output, and then the punctuation. Or else it writes a string as it is, up to its
/// first zero byte and with no new line.
///
/// A vector is written as `( 1, 2 )`, and a float as by C's `%g`. An `index`, an unsigned integer and a single bit are
/// unsigned, and any other integer is signed.
///
/// ```mlir
/// vector.print str "sum: "
/// vector.print %sum : f32 punctuation <comma>
/// vector.print %v : vector<4xf32>
/// ```
#[op(
    "vector.print",
    interfaces(MemoryEffects),
    syntax = "($source^ `:` type($source))? oilist(`str` $string | `punctuation` $punctuation) attr-dict",
    verify = verify_print
)]
pub struct Print {
    source: Option<Operand<Printable>>,
    #[default(Punctuation::Newline)]
    punctuation: Property<Punctuation>,
    #[name = "stringLiteral"]
    string: Option<Property<Text>>,
}

impl<'a> Print<'a> {
    /// What it writes after its operand, or in place of one.
    pub fn closing_text(self) -> &'a [u8] {
        match self.string() {
            Some(string) => string.as_bytes().split(|&byte| byte == 0).next().unwrap_or_default(),
            None => self.punctuation().text().as_bytes(),
        }
    }

    /// Whether it writes the integers of its operand as unsigned.
    pub fn is_unsigned(self) -> bool {
        self.source().map(|source| source.ty().element_or_self()).is_some_and(|ty| {
            ty.is_index() || ty.integer_width() == Some(1) || ty.signedness() == Some(Signedness::Unsigned)
        })
    }
}

impl<'a> MemoryEffects<'a> for Print<'a> {
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        visit(Effect::anywhere(EffectKind::Write));
    }
}

fn verify_print(op: Print<'_>) -> Verdict {
    let has_more = op.source().is_some() || op.punctuation() != Punctuation::Newline;
    ensure!(op, op.string().is_none() || !has_more, "prints a string, so it can have no operand or punctuation");
    Ok(())
}
