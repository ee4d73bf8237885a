//! `--verify-roundtrip`: checking that IR is the same after it is printed and read again.

use isogloss_ir::{Context, Diagnostic, Diagnostics, Format, Ir, ParseOptions, PrintOptions, Source, Verdict};
use isogloss_verifier::verify;

use super::flags::Flags;
use super::formats;

/// Checks that `ir`, which is valid, reads back the same from both its generic and its custom form.
pub(super) fn check(ir: &Ir, options: &PrintOptions) -> Verdict {
    for (form, is_generic) in [("generic", true), ("custom", false)] {
        let error = |why: &str| Diagnostic::error(ir.root().location().clone(), format_args!("the {form} form {why}"));

        let text = print(ir, options.clone().generic(is_generic).debug_info(true).local_scope(false));
        let copy = match parse_and_verify(ir.context(), text) {
            Ok(copy) => copy,
            Err(causes) => {
                let mut error = error("cannot be read back");
                for cause in causes {
                    error = error.with_note(cause.location().clone(), cause.message());
                }
                return Err(error.into());
            }
        };

        // The two are compared by their generic form, which shows everything. The custom form leaves out implicit
        // terminators and the locations of some arguments, so only the generic form has to keep locations.
        let exact = PrintOptions::new().generic(true).debug_info(is_generic);
        if print(ir, exact.clone()) != print(&copy, exact) {
            return Err(error("reads back as other IR").into());
        }
    }
    Ok(())
}

/// Checks that `ir`, which is valid, reads back the same from the binary `format`.
pub(super) fn check_binary(ir: &Ir, format: &Format, flags: &Flags) -> Verdict {
    let source = Source::new("<round trip>", formats::write(format, flags, ir.root())?);
    let copy = formats::read(format, ir.context(), &source, false)?.into_ir();
    let exact = PrintOptions::new().generic(true).debug_info(true);
    if print(ir, exact.clone()) != print(&copy, exact) {
        let message = format_args!("the {} reads back as other IR", format.summary());
        return Err(Diagnostic::error(ir.root().location().clone(), message).into());
    }
    Ok(())
}

fn print(ir: &Ir, options: PrintOptions) -> String {
    options.assume_verified(true).to_string(ir.root())
}

fn parse_and_verify(context: &Context, text: String) -> Result<Ir, Diagnostics> {
    let source = Source::new("<round trip>", text);
    let ir = ParseOptions::new().implicit_module(false).parse(context, &source)?.into_ir();
    verify(ir.root())?;
    Ok(ir)
}
