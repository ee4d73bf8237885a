//! Parses the head of a function, checks it against earlier declarations, and makes its op.
//!
//! A function may be declared several times before its definition. The module keeps one `ptx.func` for it, at the
//! definition, and a `ptx.forward` where it was first declared.

use isogloss_ir::define::Enumeration;
use isogloss_ir::{Attribute, Parsed, Scanner, Text};

use super::declaration::{Formal, VariableAttributes};
use super::module::{ModuleState, Symbol, SymbolKind};
use super::{Kind, Reader, Token, body, lower};
use crate::attributes::{
    Declaration, Directive, Directives, Linkage, Preserved, Signature, StateSpace, Target, language_number,
};
use crate::ops::{Forward, Func};
use crate::rules::why_directive_unsupported;

/// The parameters and return values as they are written.
pub(super) struct Formals<'s> {
    pub(super) parameters: Vec<Formal<'s>>,
    pub(super) returns: Vec<Formal<'s>>,
}

/// The declarations that a parameter has in the signature. A vector register is split into its elements.
fn elements(Formal { declaration, .. }: &Formal<'_>) -> Vec<Declaration> {
    let Some(length) = declaration.vector().filter(|_| declaration.space() == StateSpace::Reg) else {
        return vec![declaration.clone()];
    };
    let name = |at| if declaration.name() == "_" { "_".to_owned() } else { format!("{}${at}", declaration.name()) };
    (0..length).map(|at| Declaration::new(StateSpace::Reg, declaration.element(), name(at))).collect()
}

impl<'s> Reader<'s> {
    /// Reads a list in parentheses, if one is next.
    pub(super) fn formals(&mut self) -> Parsed<Vec<Formal<'s>>> {
        if self.eat("(") { self.list(")", Self::parameter) } else { Ok(Vec::new()) }
    }

    /// Makes the signature, with the `.noreturn` and the counts of preserved registers that may be next.
    pub(super) fn signature(&mut self, offset: usize, formals: &Formals<'_>) -> Parsed<Signature> {
        let mut names = rustc_hash::FxHashMap::default();
        let all = formals.returns.iter().chain(&formals.parameters).map(|formal| formal.name);
        for name in all.filter(|name| name.text() != "_") {
            if let Some(first) = names.insert(name.text(), name.start) {
                return Err(self.redefined(name, first));
            }
        }
        let signature =
            Signature::new(formals.parameters.iter().flat_map(elements), formals.returns.iter().flat_map(elements));
        let signature = signature.with_noreturn(self.eat(".noreturn")).with_preserved(self.preserved()?);
        self.checked(offset, signature)
    }

    fn preserved(&mut self) -> Parsed<Preserved> {
        let mut preserved = Preserved::default();
        loop {
            let count = match self.token.dotted() {
                "abi_preserve" => &mut preserved.data,
                "abi_preserve_control" => &mut preserved.control,
                _ => return Ok(preserved),
            };
            if count.is_some() {
                return Err(self.error(format_args!("`{}` is given twice", self.token.text())));
            }
            self.bump();
            *count = Some(self.integer()?);
        }
    }

    /// Reads the name or number of a language, and gives the number.
    fn language(&mut self) -> Parsed<u32> {
        if self.token.kind != Kind::String {
            return self.integer();
        }
        let offset = self.token.start;
        let name = self.string()?;
        let number = name.as_str().and_then(language_number);
        number.ok_or_else(|| self.error_at(offset, format_args!("{name:?} is no language that PTX knows")))
    }
}

/// All that stands before a function's body or semicolon.
struct Head<'s> {
    name: Token<'s>,
    is_kernel: bool,
    unified: Option<(u64, u64)>,
    formals: Formals<'s>,
    signature: Signature,
    directives: Option<Directives>,
    pragmas: Vec<Attribute>,
}

/// Reads the head of the function that starts at the offset `start`, from its `.func` or `.entry` on.
fn read_head<'s>(r: &mut Reader<'s>, target: &Target, start: usize) -> Parsed<Head<'s>> {
    let is_kernel = r.bump().dotted() == "entry";
    let mut attributes = VariableAttributes::default();
    if r.eat(".attribute") {
        r.attributes(&mut attributes)?;
    }
    if attributes.is_managed {
        return Err(r.error_at(start, "a function cannot be `.managed`"));
    }
    let returns = if is_kernel { Vec::new() } else { r.formals()? };
    let name = r.name()?;
    let formals = Formals { parameters: r.formals()?, returns };
    let signature = r.signature(name.start, &formals)?;
    let mut directives: Option<Directives> = None;
    let mut pragmas = Vec::new();
    loop {
        let offset = r.token.start;
        if let Some(directive) = r.keyword(Directive::from_keyword) {
            // The verifier checks this too, but would point at the start of a head that may be many lines long.
            if let Some(why_unsupported) = why_directive_unsupported(directive, target) {
                r.report(offset, why_unsupported);
            }
            let numbers = match directive {
                Directive::Language => r.separated(Reader::language)?,
                _ if directive.arity() == 0 => Vec::new(),
                _ => r.separated(Reader::integer)?,
            };
            let so_far = r.checked(offset, directives.unwrap_or_default().with(directive, numbers))?;
            // Each check goes over all directives so far, so that work is charged to the allowance.
            r.charge(so_far.iter().map(|(_, numbers)| numbers.len().max(1)).sum(), 0)?;
            directives = Some(so_far);
        } else if r.eat(".pragma") {
            pragmas.extend(r.pragma()?);
        } else {
            return Ok(Head { name, is_kernel, unified: attributes.unified, formals, signature, directives, pragmas });
        }
    }
}

/// Checks that a function may be declared or defined again after `earlier`.
fn check_redeclaration(
    r: &Reader<'_>,
    earlier: &Symbol,
    head: &Head<'_>,
    linkage: Option<Linkage>,
    has_body: bool,
) -> Parsed<()> {
    if earlier.is_defined {
        return Err(r.redefined(head.name, earlier.offset));
    }
    let is_same_function = match &earlier.kind {
        SymbolKind::Function { signature, is_kernel } => {
            signature.is_like(&head.signature) && *is_kernel == head.is_kernel
        }
        SymbolKind::Variable(_) => false,
    };
    let defines_extern = has_body && earlier.linkage == Some(Linkage::Extern);
    let adds_linkage = earlier.linkage.is_none() && linkage.is_some();
    if !is_same_function || defines_extern || adds_linkage {
        let name = head.name;
        let error =
            r.error_at(name.start, format_args!("`{}` does not agree with its earlier declaration", name.text()));
        return Err(error.with_note(r.location_at(earlier.offset), "declared here"));
    }
    Ok(())
}

/// Reads a function from its `.func` or `.entry` on, and adds it to the module. `start` is the offset of its linkage,
/// if it has one.
pub(super) fn read(
    r: &mut Reader<'_>,
    unit: &mut ModuleState<'_>,
    mut linkage: Option<Linkage>,
    start: usize,
    may_have_body: bool,
) -> Parsed<()> {
    let head = read_head(r, &unit.target, start)?;
    let has_body = may_have_body && r.is_at("{");
    // Early versions have no semicolon after a declaration.
    let may_end = !head.is_kernel && matches!(r.token.kind, Kind::Dotted | Kind::End) && !r.is_at(".param");
    if !has_body && !r.eat(";") && !may_end {
        return Err(r.expected("`{` or `;`"));
    }

    let name = head.name.text();
    if let Some(earlier) = unit.symbols.get(name) {
        check_redeclaration(r, earlier, &head, linkage, has_body)?;
        if !has_body {
            return Ok(());
        }
        linkage = linkage.or(earlier.linkage);
        if let Some(declaration) = earlier.op {
            let location = unit.ir.op(declaration).location().clone();
            Forward::build(unit.ir.builder_before(declaration).at(location), name);
            unit.ir.erase_op(declaration).expect("a function has no results");
        }
    }
    // The symbol comes before the body, which may call it. The op comes after, so that it follows the functions that
    // the body declares.
    let kind = SymbolKind::Function { signature: head.signature.clone(), is_kernel: head.is_kernel };
    unit.symbols
        .insert(name.to_owned(), Symbol { offset: head.name.start, kind, linkage, is_defined: has_body, op: None });
    let body = if has_body { Some(body::read(r, unit, &head.formals, head.is_kernel)?) } else { None };

    // The host can launch any kernel, whatever its linkage.
    let visibility: Option<Text> = if head.is_kernel && has_body { None } else { unit.visibility(linkage) };
    let pragmas = (!head.pragmas.is_empty()).then(|| head.pragmas.into_iter().collect());
    let op = Func::builder(name, head.signature)
        .kernel(head.is_kernel)
        .linkage(linkage)
        .directives(head.directives)
        .pragmas(pragmas)
        .unified(head.unified.map(|(high, low)| vec![high as i64, low as i64]))
        .sym_visibility(visibility)
        .build(&mut unit.builder(r, start))
        .id();
    if let Some(symbol) = unit.symbols.get_mut(name) {
        symbol.op = Some(op);
    }
    match body {
        Some(body) if !body.has_errors => lower::lower(r, unit, op, body),
        _ => Ok(()),
    }
}
