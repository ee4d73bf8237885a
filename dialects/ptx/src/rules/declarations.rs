//! Where variables may be declared, what they may start as, and the heads of functions.

use isogloss_ir::attributes::Array;
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::{Op, SymbolRef, Verdict, bail, ensure, separated};

use super::{check_need, obey};
use crate::attributes::{
    Constant, Declaration, Directive, Initializer, Linkage, Preserved, Signature, StateSpace, Target, TargetOption,
};
use crate::isa::Need;
use crate::ops::{Func, Global, Variable, target_of};
use crate::spelling::{check_name, check_string};
use crate::types::{Class, Scalar};

/// Whether `target` is of version `major.minor` or later.
fn is_since(target: Option<&Target>, major: u8, minor: u8) -> bool {
    target.is_some_and(|target| (target.version().major(), target.version().minor()) >= (major, minor))
}

fn check_features(op: Op<'_>, declaration: &Declaration) -> Verdict {
    let target = target_of(op);
    let features = [
        (declaration.element() == Scalar::B128, "`.b128`", "8.3/70"),
        (declaration.element().class() == Class::Opaque, "a texture, sampler or surface", "1.5"),
        (declaration.is_managed(), "`.managed`", "4.0/30"),
        (declaration.unified().is_some(), "`.unified`", "8.0/90"),
        (declaration.pointer().is_some(), "`.ptr`", "2.2"),
    ];
    features.into_iter().filter(|it| it.0).try_for_each(|(_, what, need)| check_need(op, target, what, need))?;
    let is_unified = target.is_some_and(|target| !target.has(TargetOption::TexmodeIndependent));
    ensure!(
        op,
        !is_unified || declaration.element() != Scalar::Samplerref,
        "has a sampler, which needs `texmode_independent`"
    );
    ensure!(
        op,
        declaration.space() != StateSpace::Tex || !is_since(target, 1, 5),
        "is in `.tex`, which is gone since PTX 1.5"
    );
    ensure!(op, declaration.bank().is_none() || !is_since(target, 2, 2), "names a bank, which none can since PTX 2.2");
    Ok(())
}

pub(crate) fn check_global<'a>(global: Global<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let (declaration, linkage) = (global.declaration(), global.linkage());
    let space = declaration.space();
    ensure!(global, declaration.name() == global.sym_name(), "must have the name of its declaration");
    let is_old_local = space == StateSpace::Local && !is_since(target_of(*global), 3, 0);
    let may_stand = is_old_local || !matches!(space, StateSpace::Reg | StateSpace::Param | StateSpace::Local);
    ensure!(global, may_stand, "is in `.{space}`, so it must be declared in a function");
    ensure!(
        global,
        linkage != Some(Linkage::Common) || space == StateSpace::Global,
        "is `.common`, so it must be in `.global`"
    );
    check_linkage(*global, linkage)?;
    let is_extern = linkage == Some(Linkage::Extern);
    ensure!(global, !is_extern || global.initializer().is_none(), "is `.extern`, so it cannot have an initial value");
    check_storage(*global, declaration, global.initializer(), is_extern, tables)
}

fn check_linkage(op: Op<'_>, linkage: Option<Linkage>) -> Verdict {
    match linkage {
        Some(Linkage::Weak) => check_need(op, target_of(op), "`.weak`", "3.1"),
        Some(Linkage::Common) => check_need(op, target_of(op), "`.common`", "5.0/20"),
        _ => Ok(()),
    }
}

pub(crate) fn check_variable<'a>(variable: Variable<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let declaration = variable.declaration();
    ensure!(variable, declaration.space() != StateSpace::Reg, "cannot declare a register, which is a value");
    let is_opaque = declaration.element().class() == Class::Opaque || declaration.space() == StateSpace::Tex;
    ensure!(variable, !is_opaque, "declares a texture, sampler or surface, which only a module or a kernel's head can");
    check_storage(*variable, declaration, variable.initializer(), false, tables)
}

fn check_storage<'a>(
    op: Op<'a>,
    declaration: &Declaration,
    initializer: Option<&Initializer>,
    is_extern: bool,
    tables: &SymbolTables<'a>,
) -> Verdict {
    obey(op, check_name(declaration.name()))?;
    check_features(op, declaration)?;
    ensure!(op, declaration.pointer().is_none(), "has `.ptr`, which only a kernel's parameter can");
    let Some(initializer) = initializer else {
        let is_sized = declaration.dimensions().all(|size| size.is_some_and(|size| size > 0));
        ensure!(
            op,
            is_sized || is_extern,
            "is an array without a size, so it must be `.extern` or have an initial value"
        );
        return Ok(());
    };
    let space = declaration.space();
    ensure!(
        op,
        matches!(space, StateSpace::Global | StateSpace::Const),
        "is in `.{space}`, so it cannot have an initial value"
    );
    Start { op, declaration, tables }.check(initializer.value(), 0)
}

/// Checks an initial value.
struct Start<'a, 'r> {
    op: Op<'a>,
    declaration: &'r Declaration,
    tables: &'r SymbolTables<'a>,
}

impl Start<'_, '_> {
    fn check(&self, value: &Constant, depth: usize) -> Verdict {
        let (op, declaration, element) = (self.op, self.declaration, self.declaration.element());
        let vector = declaration.vector().filter(|_| depth == declaration.dimensions().len());
        match (declaration.dimensions().nth(depth), vector, value) {
            (None, None, Constant::List(fields)) if element.class() == Class::Opaque => {
                let is_field = |it: &Constant| matches!(it, Constant::Field(_, value) if matches!(**value, Constant::Name(_, 0) | Constant::Integer(_)));
                ensure!(op, fields.iter().all(is_field), "needs `name = value` for each property");
                Ok(())
            }
            (None, None, _) => self.check_scalar(value, element),
            (size, length, Constant::List(items)) => {
                let (count, most) =
                    (items.len() as u64, size.flatten().filter(|&size| size > 0).or(length.map(u64::from)));
                let fits = most.is_none_or(|most| count == most || count < most && length.is_none());
                ensure!(op, fits, "has {count} initial values where it has room for {}", most.unwrap_or(0));
                items.iter().try_for_each(|item| self.check(item, depth + 1))
            }
            _ => bail!(op, "is an array or vector, so it needs its initial values in braces"),
        }
    }

    fn check_scalar(&self, value: &Constant, element: Scalar) -> Verdict {
        let is_integer = matches!(element.class(), Class::Bits | Class::Integer);
        let fits = match value {
            Constant::Integer(_) => is_integer,
            Constant::F32(_) | Constant::F64(_) => {
                matches!(element, Scalar::F32 | Scalar::F64) || element.class() == Class::Bits
            }
            Constant::Symbol(..) | Constant::Generic(..) => is_integer && element.width() >= 32,
            Constant::Name(name, _) => is_integer && self.op.is::<Variable>() && check_name(name).is_ok(),
            Constant::Masked(_, inner) if is_integer && !matches!(**inner, Constant::Masked(..)) => {
                check_need(self.op, target_of(self.op), "a mask", "7.1")?;
                return self.check_scalar(inner, Scalar::U64);
            }
            _ => false,
        };
        ensure!(self.op, fits, "cannot start as `{value}`, as its elements are `.{element}`");
        let (Constant::Symbol(name, _) | Constant::Generic(name, _)) = value else { return Ok(()) };
        let Some(found) = self.tables.require(self.op, &SymbolRef::new(name))? else { return Ok(()) };
        let space = found.cast_checked::<Global>().map(|global| global.declaration().space());
        let is_function = found.is::<Func>() && matches!(value, Constant::Symbol(..));
        let is_fixed = is_function || matches!(space, Some(StateSpace::Global | StateSpace::Const));
        ensure!(
            self.op,
            is_fixed,
            "starts as `{value}`, but only a function, or what is in `.global` or `.const`, has an address then"
        );
        Ok(())
    }
}

pub(crate) fn check_pragmas(op: Op<'_>, strings: &Array) -> Verdict {
    ensure!(op, !strings.is_empty(), "has a pragma without a string");
    strings.iter().try_for_each(|string| match string.as_text() {
        Some(text) => obey(op, check_string(text)).and_then(|()| check_pragma_need(op, text.as_str().unwrap_or(""))),
        None => bail!(op, "has the pragma {string}, which is no string"),
    })
}

fn check_pragma_need(op: Op<'_>, text: &str) -> Verdict {
    let (name, target) = (text.split(' ').next().unwrap_or_default(), target_of(op));
    let need = match name {
        "used_bytes_mask" => "8.3",
        "enable_smem_spilling" => "8.7",
        // An assembler from before PTX 9.0 does not know it, and passes over it.
        "mma_throughput" if is_since(target, 9, 0) => "9.3",
        _ => return Ok(()),
    };
    check_need(op, target, &format!("the pragma `{name}`"), need)
}

/// Checks `.abi_preserve` and `.abi_preserve_control` in the signature of a device function or of an indirect call.
pub(super) fn check_preserved(op: Op<'_>, signature: &Signature) -> Verdict {
    let Preserved { data, control } = signature.preserved();
    if data.or(control).is_none() {
        return Ok(());
    }
    check_need(op, target_of(op), "a count of preserved registers", "9.0/80")
}

pub(crate) fn check_function(function: Func<'_>) -> Verdict {
    let (op, signature, linkage, target) = (*function, function.signature(), function.linkage(), target_of(*function));
    obey(op, check_name(function.sym_name()))?;
    ensure!(op, linkage != Some(Linkage::Common), "cannot be `.common`");
    check_linkage(op, linkage)?;
    function.pragmas().map_or(Ok(()), |strings| check_pragmas(op, strings))?;
    if let Some(halves) = function.unified() {
        ensure!(op, halves.len() == 2, "needs two numbers in `unified`");
        check_need(op, target, "`.unified`", "8.0/90")?;
    }
    signature.parameters().chain(signature.returns()).try_for_each(|declaration| check_features(op, declaration))?;
    if function.kernel() { check_kernel(function, target) } else { check_device_function(function, target) }?;
    for (directive, _) in function.directives().into_iter().flat_map(|directives| directives.iter()) {
        let is_misplaced = directive == Directive::Language && function.body().is_empty();
        ensure!(op, !is_misplaced, "has `.language`, so it needs a body");
        if let Some(lack) = target.and_then(|target| directive_lack(directive, target)) {
            bail!(op, "is invalid: {lack}");
        }
    }

    let Some(entry) = function.body().entry() else { return Ok(()) };
    ensure!(op, linkage != Some(Linkage::Extern), "is `.extern`, so it cannot have a body");
    let (found, declared) = (entry.arguments().types(), signature.argument_types());
    let agree = found.clone().eq(declared.clone());
    ensure!(op, agree, "has the entry arguments ({}), but its signature needs {declared}", separated(found, ", "));
    signature.parameters().chain(signature.returns()).try_for_each(|it| obey(op, check_name(it.name())))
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
    const SMALL: u64 = 4352;
    const LARGE: u64 = 32764;
    ensure!(kernel, bytes <= LARGE, "has {bytes} bytes of parameters, past the limit of {LARGE}");
    if bytes > SMALL {
        check_need(*kernel, target, &format!("more than {SMALL} bytes of parameters"), "8.1/70")?;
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

/// Why `target` does not have `directive`.
pub(crate) fn directive_lack(directive: Directive, target: &Target) -> Option<String> {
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
    if signature.parameters().any(|it| it.byte_size().is_none()) {
        check_need(*function, target, "a parameter without a size", "6.0/30")?;
    }
    let mut sized =
        signature.parameters().take(signature.parameters().len().saturating_sub(1)).chain(signature.returns());
    ensure!(function, sized.all(|it| it.byte_size().is_some()), "may leave out the size of its last parameter only");
    Ok(())
}
