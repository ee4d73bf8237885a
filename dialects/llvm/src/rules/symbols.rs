//! The rules of functions, globals, aliases and ifuncs.

use isogloss_ir::attributes::{Array, DenseElements};
use isogloss_ir::types::Dimension;
use isogloss_ir::{Attribute, Op, SymbolRef, Verdict, ensure};

use super::{alignment, is_abstract};
use crate::attributes::{DllStorage, Linkage, Visibility};
use crate::ops::{Alias, Func, Global, IFunc};
use crate::spelling::keyword;
use crate::types::{FunctionType, lanes};

/// Checks an op of a module's top level.
pub(crate) fn symbol(op: Op<'_>) -> Verdict {
    if let Some(view) = op.cast::<Func>() {
        function(view).and_then(|()| linking(op, view.linkage(), view.linker_visibility(), view.dll_storage()))
    } else if let Some(view) = op.cast::<Global>() {
        global(view).and_then(|()| linking(op, view.linkage(), view.linker_visibility(), view.dll_storage()))
    } else if let Some(view) = op.cast::<Alias>() {
        linking(op, view.linkage(), view.linker_visibility(), view.dll_storage())
    } else {
        op.cast().map_or(Ok(()), |view: IFunc<'_>| linking(op, view.linkage(), view.linker_visibility(), None))
    }
}

pub(crate) fn is_declaration(symbol: Op<'_>) -> bool {
    let is_bare = |global: Global<'_>| global.value().is_none() && global.initializer().is_empty();
    let is_outside = || matches!(keyword(symbol, "linkage"), Some(Linkage::External | Linkage::ExternWeak));
    (symbol.cast().is_some_and(is_bare) && is_outside()) || symbol.cast().is_some_and(|f: Func<'_>| f.body().is_empty())
}

fn linking(op: Op<'_>, linkage: Linkage, seen: Visibility, storage: Option<DllStorage>) -> Verdict {
    let (is_local, is_declared) = (linkage.is_local(), is_declaration(op));
    let is_plain = seen == Visibility::Default && storage.is_none();
    ensure!(op, !is_local || is_plain, "is local, so it can have no visibility or DLL storage");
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

/// Whether a constant may be all zeros. LLVM may fold an expression to zero.
fn may_be_zero(value: Attribute) -> bool {
    let mut pending = vec![value];
    while let Some(value) = pending.pop() {
        if let Some(members) = value.get::<Array>() {
            pending.extend(members.iter().cloned());
        } else if let Some(dense) = value.get::<DenseElements>() {
            match dense.splat_value() {
                Some(each) => pending.push(each),
                None => pending.extend(dense.scalars()),
            }
        } else if value.is::<SymbolRef>()
            || value.as_integer().is_some_and(|bits| !bits.is_zero())
            || value.as_float().is_some_and(|number| number.bits() != 0)
            || value.as_text().is_some_and(|text| text.as_bytes().iter().any(|&byte| byte != 0))
        {
            return false;
        }
    }
    true
}

fn global(global: Global<'_>) -> Verdict {
    let ty = global.global_type();
    let is_unsized = is_abstract(ty) || ty.is::<FunctionType>() || matches!(lanes(ty), Some(Dimension::Scalable(_)));
    ensure!(global, !is_unsized, "needs a type with a fixed size, not '{ty}'");
    if global.linkage() == Linkage::Common {
        let fits =
            !global.is_constant() && global.comdat().is_none() && global.initial_value().is_some_and(may_be_zero);
        ensure!(global, fits, "is `common`, so it must be a variable that starts as zero and is in no comdat");
    }
    alignment(*global, global.alignment())
}

fn function(function: Func<'_>) -> Verdict {
    let (signature, is_defined) = (function.signature(), !function.body().is_empty());
    if function.sym_name().as_bytes().starts_with(b"llvm.") {
        ensure!(function, !is_defined, "is an intrinsic, so it cannot have a body");
    } else {
        let is_plain = !signature.inputs().chain(signature.results()).any(is_abstract);
        ensure!(function, is_plain, "is no intrinsic, so it cannot take or return a token, a label or metadata");
    }
    let has_personality = function.personality().is_some() || function.personality_value().is_some();
    ensure!(function, is_defined || !has_personality, "is a declaration, so it cannot have a personality");
    ensure!(function, function.linkage() != Linkage::Appending, "cannot have the linkage `appending`");
    alignment(*function, function.alignment())?;
    alignment(*function, function.preferred_alignment())
}
