//! The rules of functions, globals, aliases and ifuncs.

use isogloss_ir::types::Dimension;
use isogloss_ir::{Op, Verdict, ensure};

use super::check_alignment;
use crate::attributes::{DllStorage, Linkage, Visibility};
use crate::ops::{Alias, Func, Global, IFunc, may_be_zero};
use crate::spelling::enum_property;
use crate::types::{FunctionType, is_abstract, lanes};

/// Checks an op of a module's top level.
pub(crate) fn check_symbol(op: Op<'_>) -> Verdict {
    if let Some(function) = op.cast::<Func>() {
        check_function(function)?;
        check_linking(op, function.linkage(), function.linker_visibility(), function.dll_storage())
    } else if let Some(global) = op.cast::<Global>() {
        check_global(global)?;
        check_linking(op, global.linkage(), global.linker_visibility(), global.dll_storage())
    } else if let Some(alias) = op.cast::<Alias>() {
        check_linking(op, alias.linkage(), alias.linker_visibility(), alias.dll_storage())
    } else if let Some(ifunc) = op.cast::<IFunc>() {
        check_linking(op, ifunc.linkage(), ifunc.linker_visibility(), None)
    } else {
        Ok(())
    }
}

/// Whether `symbol` is a function or global that another module defines.
pub(crate) fn is_declaration(symbol: Op<'_>) -> bool {
    if let Some(global) = symbol.cast::<Global>() {
        // With any other linkage, a global without a value is defined as `undef`.
        let is_external = matches!(enum_property(symbol, "linkage"), Some(Linkage::External | Linkage::ExternWeak));
        return is_external && global.value().is_none() && global.initializer().is_empty();
    }
    symbol.cast::<Func>().is_some_and(|function| function.body().is_empty())
}

/// Checks that the linkage of `op` fits its visibility, its DLL storage, its comdat, and whether it is defined.
fn check_linking(op: Op<'_>, linkage: Linkage, visibility: Visibility, storage: Option<DllStorage>) -> Verdict {
    let is_declared = is_declaration(op);
    let is_plain = visibility == Visibility::Default && storage.is_none();
    ensure!(op, !linkage.is_local() || is_plain, "is local, so it can have no visibility or DLL storage");
    if storage == Some(DllStorage::Import) {
        let is_elsewhere = is_declared || linkage == Linkage::AvailableExternally;
        ensure!(
            op,
            is_elsewhere && op.attribute("dso_local").is_none(),
            "is `dllimport`, so it must be defined elsewhere"
        );
    }
    ensure!(op, !is_declared || op.attribute("comdat").is_none(), "is a declaration, so it cannot be in a comdat");
    ensure!(op, is_declared || linkage != Linkage::ExternWeak, "is `extern_weak`, so it cannot have a value or a body");
    Ok(())
}

fn check_global(global: Global<'_>) -> Verdict {
    let ty = global.global_type();
    let is_unsized = is_abstract(ty) || ty.is::<FunctionType>() || matches!(lanes(ty), Some(Dimension::Scalable(_)));
    ensure!(global, !is_unsized, "needs a type with a fixed size, not '{ty}'");
    if global.linkage() == Linkage::Common {
        let is_zero = global.initial_value().is_some_and(may_be_zero);
        let fits = !global.is_constant() && global.comdat().is_none() && is_zero;
        ensure!(global, fits, "is `common`, so it must be a variable that starts as zero and is in no comdat");
    }
    check_alignment(*global, global.alignment())
}

fn check_function(function: Func<'_>) -> Verdict {
    let signature = function.signature();
    let is_defined = !function.body().is_empty();
    if function.sym_name().as_bytes().starts_with(b"llvm.") {
        ensure!(function, !is_defined, "is an intrinsic, so it cannot have a body");
    } else {
        let is_plain = !signature.inputs().chain(signature.results()).any(is_abstract);
        ensure!(function, is_plain, "is no intrinsic, so it cannot take or return a token, a label or metadata");
    }
    let has_personality = function.personality().is_some() || function.personality_value().is_some();
    ensure!(function, is_defined || !has_personality, "is a declaration, so it cannot have a personality");
    ensure!(function, function.linkage() != Linkage::Appending, "cannot have the linkage `appending`");
    check_alignment(*function, function.alignment())?;
    check_alignment(*function, function.preferred_alignment())
}
