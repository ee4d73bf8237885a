//! `.nv_intermediate_source_section`: the text of the intermediate code from which the PTX was made.

use isogloss_ir::{Parsed, Scanner, Text};

use super::Reader;
use super::lexer::token_at;
use super::module::ModuleState;
use crate::ops::IntermediateSource;
use crate::spelling::ends_source;

/// Reads what follows the directive, and makes an op of each block of code.
pub(super) fn read(r: &mut Reader<'_>, unit: &mut ModuleState<'_>) -> Parsed<()> {
    r.expect("{")?;
    while !r.eat("}") {
        let start = r.token.start;
        for token in [".code_block", "{", ".ir_name", ":"] {
            r.expect(token)?;
        }
        let language = r.string()?;
        r.expect(".sourceFileName")?;
        r.expect(":")?;
        let file: i64 = r.integer()?;
        let text = r.source_text()?;
        r.expect("}")?;
        IntermediateSource::build(&mut unit.builder(r, start), language, file, text);
    }
    Ok(())
}

impl Reader<'_> {
    /// Reads the lines between `.source_begin` and `.source_end`, which are not made of tokens.
    fn source_text(&mut self) -> Parsed<Text> {
        if !self.is_at(".source_begin") {
            return Err(self.expected("`.source_begin`"));
        }
        let file = self.source.bytes();
        // The lexer is bypassed here, and restarted after the text.
        let mut lines = file[self.token.end()..].split_inclusive(|&byte| byte == b'\n');
        let rest_of_line = lines.next().unwrap_or_default();
        if !rest_of_line.trim_ascii().is_empty() {
            return Err(self.error("`.source_begin` must end its line"));
        }
        let mut offset = self.token.end() + rest_of_line.len();
        let mut kept = Vec::new();
        for line in lines {
            offset += line.len();
            if ends_source(line) {
                self.token = token_at(file, offset);
                return Ok(kept.join(&b'\n').as_slice().into());
            }
            let line = line.strip_suffix(b"\n").unwrap_or(line);
            kept.push(line.strip_suffix(b"\r").unwrap_or(line));
        }
        Err(self.error("`.source_begin` has no line with just `.source_end` after it"))
    }
}
