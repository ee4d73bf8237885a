//! The rules for the head of a kernel or a device function.

use isogloss_ir::{Op, Verdict, bail, ensure, separated};

use super::variables::{check_features, check_linkage};
use super::{check_at, check_need, check_pragmas, is_since};
use crate::attributes::{Directive, Linkage, Preserved, Signature, StateSpace, Target};
use crate::isa::Need;
use crate::ops::{Func, target_of};
use crate::spelling::check_name;

pub(crate) fn check_function(function: Func<'_>) -> Verdict {
    let op = *function;
    let signature = function.signature();
    let linkage = function.linkage();
    let target = target_of(op);
    check_at(op, check_name(function.sym_name()))?;
    ensure!(op, linkage != Some(Linkage::Common), "cannot be `.common`");
    check_linkage(op, linkage)?;
    if let Some(strings) = function.pragmas() {
        check_pragmas(op, strings)?;
    }
    if let Some(halves) = function.unified() {
        ensure!(op, halves.len() == 2, "needs two numbers in `unified`");
        check_need(op, target, "`.unified`", "8.0/90")?;
    }
    for declaration in signature.parameters().chain(signature.returns()) {
        check_features(op, declaration)?;
    }
    if function.kernel() {
        check_kernel(function, target)?;
    } else {
        check_device_function(function, target)?;
    }
    for (directive, _) in function.directives().into_iter().flat_map(|directives| directives.iter()) {
        let is_misplaced = directive == Directive::Language && function.body().is_empty();
        ensure!(op, !is_misplaced, "has `.language`, so it needs a body");
        if let Some(why_unsupported) = target.and_then(|target| why_directive_unsupported(directive, target)) {
            bail!(op, "is invalid: {why_unsupported}");
        }
    }

    let Some(entry) = function.body().entry() else { return Ok(()) };
    ensure!(op, linkage != Some(Linkage::Extern), "is `.extern`, so it cannot have a body");
    let found = entry.arguments().types();
    let declared = signature.argument_types();
    let agree = found.clone().eq(declared.clone());
    ensure!(op, agree, "has the entry arguments ({}), but its signature needs {declared}", separated(found, ", "));
    signature
        .parameters()
        .chain(signature.returns())
        .try_for_each(|declaration| check_at(op, check_name(declaration.name())))
}

fn check_kernel(kernel: Func<'_>, target: Option<&Target>) -> Verdict {
    let signature = kernel.signature();
    ensure!(
        kernel,
        signature.returns().len() == 0 && !signature.is_noreturn(),
        "is a kernel, so it says nothing of returning"
    );
    ensure!(kernel, signature.preserved() == Preserved::default(), "is a kernel, so it preserves no registers");
    let mut bytes = 0u64;
    for parameter in signature.parameters() {
        let name = parameter.name();
        ensure!(kernel, parameter.space() == StateSpace::Param, "is a kernel, so `{name}` must be in `.param`");
        let Some(size) = parameter.byte_size() else { bail!(kernel, "is a kernel, so `{name}` needs a size") };
        bytes = bytes.saturating_add(size);
    }
    // The limits on the bytes of a kernel's parameters, before PTX 8.1 and since.
    const OLD_LIMIT: u64 = 4352;
    const LIMIT: u64 = 32764;
    ensure!(kernel, bytes <= LIMIT, "has {bytes} bytes of parameters, past the limit of {LIMIT}");
    if bytes > OLD_LIMIT {
        check_need(*kernel, target, &format!("more than {OLD_LIMIT} bytes of parameters"), "8.1/70")?;
    }
    let has = |directive| kernel.directives().is_some_and(|directives| directives.get(directive).is_some());
    let has_sizes = has(Directive::RequiredThreads) && has(Directive::RequiredBlocksPerCluster);
    ensure!(
        kernel,
        has_sizes || !has(Directive::BlocksAreClusters),
        "has `.blocksareclusters`, so it needs `.reqntid` and `.reqnctapercluster`"
    );
    Ok(())
}

fn check_device_function(function: Func<'_>, target: Option<&Target>) -> Verdict {
    let signature = function.signature();
    if let Some(directives) = function.directives() {
        let is_language = directives.iter().all(|(directive, _)| directive == Directive::Language);
        ensure!(function, is_language, "has directives that only a kernel can");
        ensure!(function, directives.iter().len() <= 1, "is a device function, so it has `.language` only once");
    }
    check_preserved(*function, signature)?;
    if signature.is_noreturn() {
        check_need(*function, target, "`.noreturn`", "6.4/30")?;
    }
    for declaration in signature.parameters().chain(signature.returns()) {
        ensure!(function, declaration.pointer().is_none(), "has `.ptr`, which only a kernel's parameter can");
        if declaration.space() == StateSpace::Param {
            check_need(*function, target, "`.param` in a device function", "2.0/20")?;
        }
    }
    if signature.parameters().any(|parameter| parameter.byte_size().is_none()) {
        check_need(*function, target, "a parameter without a size", "6.0/30")?;
    }
    let mut sized =
        signature.parameters().take(signature.parameters().len().saturating_sub(1)).chain(signature.returns());
    ensure!(
        function,
        sized.all(|declaration| declaration.byte_size().is_some()),
        "may leave out the size of its last parameter only"
    );
    Ok(())
}

/// Checks `.abi_preserve` and `.abi_preserve_control` in the signature of a device function or of an indirect call.
pub(super) fn check_preserved(op: Op<'_>, signature: &Signature) -> Verdict {
    let Preserved { data, control } = signature.preserved();
    if data.or(control).is_none() {
        return Ok(());
    }
    check_need(op, target_of(op), "a count of preserved registers", "9.0/80")
}

/// Why `target` does not support `directive`. `None` if it does.
pub(crate) fn why_directive_unsupported(directive: Directive, target: &Target) -> Option<String> {
    let need = match directive {
        Directive::MaxBlocksPerSm if is_since(Some(target), 2, 1) => {
            return Some(format!("`.{directive}` is gone since PTX 2.1"));
        }
        Directive::MaxThreads | Directive::MaxRegisters | Directive::MaxBlocksPerSm => "1.3",
        Directive::MinBlocksPerSm => "2.0",
        Directive::RequiredThreads => "2.1",
        Directive::BlocksAreClusters => "9.0/90",
        Directive::MinMemoryPerBlock => "9.4/80",
        Directive::Language => "9.2",
        Directive::ExplicitCluster | Directive::RequiredBlocksPerCluster | Directive::MaxClusterRank => "7.8/90",
    };
    Need::of(need).unmet(target).map(|need| format!("`.{directive}` needs {need}"))
}
