//! The little assembly that needs no assembler: text without an instruction, and the constraints of its operands.
//!
//! Programs use such text to keep a compiler from moving accesses or from knowing a value, to align a loop, or to have the
//! linker take in a symbol.

use isogloss_ir::attributes::Array;
use isogloss_ir::{Attribute, Dictionary, Op};
use isogloss_llvm::attributes::{ASM_LINE, MODULE_ASM};

use crate::unsupported::{Fallible, refuse};

/// The directives that only pad code, which changes nothing but its speed.
const ALIGNMENTS: [&str; 3] = [".p2align", ".balign", ".align"];

/// The statements of `text`, without its comments.
fn statements(text: &str) -> Vec<&str> {
    let mut statements = Vec::new();
    for line in text.lines() {
        let mut code = line.trim();
        while let Some((_, rest)) = code.strip_prefix("/*").and_then(|comment| comment.split_once("*/")) {
            code = rest.trim_start();
        }
        // On AArch64, `#` is a comment only at the start of a line.
        if code.starts_with('#') || code.starts_with("//") {
            continue;
        }
        statements.extend(code.split(';').map(str::trim).filter(|statement| !statement.is_empty()));
    }
    statements
}

/// Whether the assembly `text` in a function does nothing when it runs.
pub(crate) fn does_nothing(text: &[u8]) -> bool {
    let is_alignment = |statement: &str| ALIGNMENTS.contains(&statement.split_whitespace().next().unwrap_or_default());
    statements(&String::from_utf8_lossy(text)).into_iter().all(is_alignment)
}

/// The symbols that the assembly of `module` names with `.globl`, as GCC's `<iostream>` does. It may hold nothing else.
pub(crate) fn global_names(module: Op<'_>) -> Fallible<Vec<String>> {
    let mut names = Vec::new();
    let Some(lines) = module.attribute(MODULE_ASM) else { return Ok(names) };
    let Some(lines) = lines.get::<Array>() else { refuse!("its assembly is no list of lines") };
    for line in lines.iter() {
        let line = line.get::<Dictionary>().and_then(|entries| entries.get(ASM_LINE)).unwrap_or(line);
        let Some(text) = Attribute::as_text(line) else { refuse!("a line of its assembly is no string") };
        for statement in statements(&String::from_utf8_lossy(text.as_bytes())) {
            let is_plain = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            match statement.split_whitespace().collect::<Vec<_>>()[..] {
                [".globl" | ".global", name] if is_plain(name) => names.push(name.to_owned()),
                _ => refuse!("module-level inline assembly is not supported"),
            }
        }
    }
    Ok(names)
}

/// An output of assembly in a function.
pub(crate) struct Output {
    /// For an output in memory, the position of the operand that is its address. Any other is part of the op's result.
    pub(crate) address: Option<usize>,
    /// The position of the operand that starts in the same place, so that it is the output if nothing changes it.
    pub(crate) tied_input: Option<usize>,
    /// Whether it is in a register that the constraint names.
    pub(crate) is_named_register: bool,
}

/// The outputs in a list of LLVM's `constraints`, such as `=r,=*m,0,~{memory}`.
pub(crate) fn outputs(constraints: &[u8]) -> Vec<Output> {
    let mut outputs: Vec<Output> = Vec::new();
    // The inputs and the addresses of outputs are the op's operands, in order.
    let mut next_operand = 0;
    for constraint in String::from_utf8_lossy(constraints).split(',') {
        if constraint.is_empty() || constraint.starts_with('~') {
            continue;
        }
        if constraint.starts_with('=') {
            let address = constraint.contains('*').then_some(next_operand);
            next_operand += usize::from(address.is_some());
            outputs.push(Output { address, tied_input: None, is_named_register: constraint.contains('{') });
            continue;
        }
        // Of several alternatives, a compiler may choose any.
        let tied = constraint.split('|').find_map(|alternative| alternative.parse::<usize>().ok());
        if let Some(output) = tied.and_then(|number| outputs.get_mut(number)) {
            output.tied_input = Some(next_operand);
        }
        next_operand += 1;
    }
    outputs
}
