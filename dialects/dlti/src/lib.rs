//! MLIR's `dlti` dialect for isogloss: attributes that state a data layout, and other facts about the target.
//!
//! It has no ops. A `dlti.dl_spec` on a module changes the [`DataLayout`](isogloss_ir::layout::DataLayout) in it:
//!
//! ```
//! use isogloss_ir::layout::DataLayout;
//! use isogloss_ir::{Context, Ir};
//!
//! let text = r#"module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32, "dlti.endianness" = "big">} {}"#;
//! let ir = Ir::parse(&Context::new().with::<isogloss_dlti::DltiDialect>()?, text)?;
//! let layout = DataLayout::of(ir.root())?;
//! assert_eq!((layout.index_bits, layout.is_big_endian), (32, true));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

pub mod attributes;
pub mod layout;

use isogloss_ir::traits::SymbolTable;
use isogloss_ir::{Attribute, Identifier, Op, Registry, Verdict, bail, ensure};

use self::attributes::{DataLayoutSpec, Map, SystemSpec};

/// Attributes that state the sizes and alignments of types, and other facts about the target.
#[isogloss_ir::dialect(
    "dlti",
    attributes(
        attributes::DataLayoutSpec, attributes::DeviceSpec, attributes::Entry, attributes::FunctionPointerAlignment,
        attributes::Map, attributes::SystemSpec
    ),
    register = register
)]
pub struct DltiDialect;

/// The attribute of a module that holds its [`DataLayoutSpec`].
pub const DATA_LAYOUT: &str = "dlti.dl_spec";
/// The attribute of a module that holds its [`SystemSpec`].
pub const SYSTEM: &str = "dlti.target_system_spec";
/// The attribute of any op that holds a [`Map`].
pub const MAP: &str = "dlti.map";

fn register(registry: &mut Registry) {
    registry.provide(layout::SOURCE).verify_attribute(verify_attribute);
}

fn verify_attribute(op: Op<'_>, name: Identifier, value: &Attribute) -> Verdict {
    let fits = match name.as_str() {
        DATA_LAYOUT => value.is::<DataLayoutSpec>(),
        SYSTEM => value.is::<SystemSpec>(),
        MAP => value.is::<Map>(),
        _ => bail!(op, "has the attribute `{name}`, which the dlti dialect does not know"),
    };
    ensure!(op, fits, "needs an `#{name}` as its `{name}`");
    // As in MLIR, only a module's layout must make sense.
    match value.get() {
        Some(spec) if name.as_str() == DATA_LAYOUT && op.has_trait::<SymbolTable>() => layout::verify(op, spec),
        _ => Ok(()),
    }
}
