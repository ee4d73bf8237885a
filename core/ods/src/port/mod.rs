use crate::{catalog::Catalog, LoadError};
pub(crate) fn write_dialect(_: &Catalog<'_>, _: &isogloss_ir::Context) -> Result<String, LoadError> { todo!() }
