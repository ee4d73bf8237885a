//! Conversions that split values, and lowering a dialect from outside the project.

#[allow(unreachable_pub)]
mod dialect;
mod lowering;
mod programs;
mod splitting;

use isogloss::Ir;
use isogloss::passes::conversion::Conversion;

/// The text of `ir` after `conversion`, or the errors.
fn convert(conversion: &Conversion<'_>, ir: &mut Ir) -> Result<String, String> {
    let root = ir.root().id();
    conversion.apply(ir, root).map_err(|errors| errors.to_string())?;
    isogloss::verify(ir.root()).unwrap();
    Ok(ir.to_string())
}

#[track_caller]
fn assert_has(text: &str, wanted: &[&str]) {
    for wanted in wanted {
        assert!(text.contains(wanted), "{wanted}\nis not in\n{text}");
    }
}
