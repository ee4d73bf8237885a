//! The head of a function.

use isogloss_ir::define::Enumeration;
use isogloss_ir::{Parsed, Scanner, Text};

use super::declaration::Marks;
use super::module::{Meaning, Symbol, Unit};
use super::{Kind, Reader, Token, body, lower};
use crate::attributes::{
    Declaration, Directive, Directives, Linkage, Preserved, Signature, StateSpace, language_number,
};
use crate::ops::{Forward, Func};
use crate::rules::directive_lack;

/// The parameters and return values as they are written.
pub(super) struct Formals<'s> {
    pub(super) parameters: Vec<(Token<'s>, Declaration)>,
    pub(super) returns: Vec<(Token<'s>, Declaration)>,
}

/// A register that is a vector is passed as its elements.
fn elements((_, declaration): &(Token<'_>, Declaration)) -> Vec<Declaration> {
    let Some(length) = declaration.vector().filter(|_| declaration.space() == StateSpace::Reg) else {
        return vec![declaration.clone()];
    };
    let name = |at| if declaration.name() == "_" { "_".to_owned() } else { format!("{}${at}", declaration.name()) };
    (0..length).map(|at| Declaration::new(StateSpace::Reg, declaration.element(), name(at))).collect()
}

impl<'s> Reader<'s> {
    /// Reads a list in parentheses, if one is next.
    pub(super) fn formals(&mut self) -> Parsed<Vec<(Token<'s>, Declaration)>> {
        if self.eat("(") { self.list(")", Self::parameter) } else { Ok(Vec::new()) }
    }

    /// Makes the signature, with the `.noreturn` and the counts of preserved registers that may be next.
    pub(super) fn signature(&mut self, offset: usize, formals: &Formals<'_>) -> Parsed<Signature> {
        let mut names = rustc_hash::FxHashMap::default();
        for (name, _) in formals.returns.iter().chain(&formals.parameters).filter(|(name, _)| name.text() != "_") {
            if let Some(first) = names.insert(name.text(), name.start) {
                return Err(self.redefined(*name, first));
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
        let (offset, name) = (self.token.start, self.string()?);
        let number = name.as_str().and_then(language_number);
        number.ok_or_else(|| self.error_at(offset, format_args!("{name:?} is no language that PTX knows")))
    }
}

/// Reads a function from its `.func` or `.entry` on.
pub(super) fn read(
    r: &mut Reader<'_>,
    unit: &mut Unit<'_>,
    linkage: Option<Linkage>,
    start: usize,
    may_have_body: bool,
) -> Parsed<()> {
    let (is_kernel, mut marks) = (r.bump().dotted() == "entry", Marks::default());
    if r.eat(".attribute") {
        r.marks(&mut marks)?;
    }
    if marks.is_managed {
        return Err(r.error_at(start, "a function cannot be `.managed`"));
    }
    let returns = if is_kernel { Vec::new() } else { r.formals()? };
    let name = r.name()?;
    let formals = Formals { parameters: r.formals()?, returns };
    let signature = r.signature(name.start, &formals)?;
    let (mut directives, mut pragmas) = (None::<Directives>, Vec::new());
    loop {
        let offset = r.token.start;
        if let Some(directive) = r.keyword(Directive::from_keyword) {
            // The verifier would point at the start of a head that may be many lines long.
            directive_lack(directive, &unit.target).into_iter().for_each(|lack| r.report(offset, lack));
            let numbers = match directive {
                Directive::Language => r.separated(Reader::language)?,
                _ if directive.arity() == 0 => Vec::new(),
                _ => r.separated(Reader::integer)?,
            };
            directives = Some(r.checked(offset, directives.unwrap_or_default().with(directive, numbers))?);
            r.spend(directives.iter().flat_map(Directives::iter).map(|(_, numbers)| numbers.len().max(1)).sum(), 0)?;
        } else if r.eat(".pragma") {
            pragmas.extend(r.pragma()?);
        } else {
            break;
        }
    }
    let has_body = may_have_body && r.is_at("{");
    // Early versions have no semicolon here.
    let may_end = !is_kernel && matches!(r.token.kind, Kind::Dotted | Kind::End) && !r.is_at(".param");
    if !has_body && !r.eat(";") && !may_end {
        return Err(r.expected("`{` or `;`"));
    }

    let earlier = unit.symbols.get(name.text());
    if let Some(earlier) = earlier {
        let agree = matches!(&earlier.meaning, Meaning::Function { signature: first, is_kernel: was_kernel } if first.is_like(&signature) && *was_kernel == is_kernel);
        let may_repeat = !has_body || earlier.linkage != Some(Linkage::Extern);
        if earlier.is_defined {
            return Err(r.redefined(name, earlier.offset));
        }
        if !agree || !may_repeat || earlier.linkage.is_none() && linkage.is_some() {
            let error =
                r.error_at(name.start, format_args!("`{}` does not agree with its earlier declaration", name.text()));
            return Err(error.with_note(r.location_at(earlier.offset), "declared here"));
        }
        if !has_body {
            return Ok(());
        }
    }
    let (linkage, earlier) = (linkage.or(earlier.and_then(|it| it.linkage)), earlier.and_then(|it| it.op));
    let meaning = Meaning::Function { signature: signature.clone(), is_kernel };
    let symbol = Symbol { offset: name.start, meaning, linkage, is_defined: has_body, op: None };
    unit.symbols.insert(name.text().to_owned(), symbol);
    if let Some(earlier) = earlier {
        let location = unit.ir.op(earlier).location().clone();
        Forward::build(unit.ir.builder_before(earlier).at(location), name.text());
        unit.ir.erase_op(earlier).expect("a function has no results");
    }
    let body = has_body.then(|| body::read(r, unit, &formals, is_kernel)).transpose()?;

    let visibility: Option<Text> = unit.hidden(linkage).filter(|_| !(is_kernel && has_body));
    let pragmas = (!pragmas.is_empty()).then(|| pragmas.into_iter().collect());
    let unified = marks.unified.map(|(high, low)| vec![high as i64, low as i64]);
    let builder = &mut unit.builder(r, start);
    let op = Func::builder(name.text(), signature)
        .kernel(is_kernel)
        .linkage(linkage)
        .directives(directives)
        .pragmas(pragmas)
        .unified(unified)
        .sym_visibility(visibility)
        .build(builder)
        .id();
    unit.symbols.get_mut(name.text()).into_iter().for_each(|symbol| symbol.op = Some(op));
    body.filter(|body| !body.is_broken).map_or(Ok(()), |body| lower::lower(r, unit, op, body))
}
