//! The parse and print hooks around an op's syntax: checking that it spells enough, and making the op from that.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{LitStr, Result};

use super::build::{record_lists, record_sizes};
use super::declaration::{Arity, Declaration, Field, Kind};
use super::format::{Format, Piece, variable};
use super::inference::{self, Source, type_variable};
use crate::common::{core_crate, fail, local};
use crate::spacing::Output;
use crate::syntax;

pub(super) struct Hooks {
    /// The functions `__parse` and `__print`.
    pub(super) code: TokenStream,
    /// The fields whose constraint must allow one type.
    pub(super) exact: Vec<usize>,
}

pub(super) fn write(op: &Declaration, syntax: &LitStr) -> Result<Hooks> {
    let (ir, p, state, view) = (core_crate(), local("p"), local("state"), local("op"));
    let mut format = Format::new(op, syntax);
    let mut out = Output::for_op();
    let read = format.elements(&syntax::parse(syntax)?, &mut out)?;
    let steps = check(&format)?;

    let declarations = format.spelled.iter().filter_map(|&piece| declare(&format, piece));
    let inferences = steps.iter().map(|&(at, source)| {
        let field = &op.fields[at];
        let (types, step) = (type_variable(field), inference::write_step(op, field, source));
        let why = format!("the type of `{}` cannot follow from the rest of this '{}'", field.name, op.name.value());
        quote!(let Some(#types) = #step else { return Err(#p.op_error(#why)) }; let #types = Some(#types);)
    });
    let assembly = assemble(&format, &steps);

    let mut elided = format.elided.clone();
    elided.extend(op.fields.iter().filter_map(|field| field.sizes.as_ref().map(LitStr::to_token_stream)));
    elided.extend(counted_kinds(&format).map(|kind| format!("{}SegmentSizes", kind.noun()).to_token_stream()));
    let (print, names, ident) = (out.take(), local("elided"), &op.item.ident);
    let code = quote! {
        #[allow(unused_assignments, unused_mut, unused_variables, clippy::all)]
        fn __parse(#p: &mut #ir::Parser<'_>, #state: &mut #ir::OpState) -> #ir::Parsed<()> {
            #(#declarations)*
            #read
            #(#inferences)*
            #assembly
            Ok(())
        }

        #[allow(unused_parens, clippy::all)]
        fn __print(#view: #ir::Op<'_>, #p: &mut #ir::Printer<'_>) {
            let #view = #ident { op: #view };
            let #names: &[&str] = &[#(#elided),*];
            #print
        }
    };
    Ok(Hooks { code, exact: steps.iter().filter(|(_, source)| *source == Source::Exact).map(|&(at, _)| at).collect() })
}

/// Hooks in place of those of a syntax with a mistake. They guess at the types that it was meant to leave out, so that
/// the builder takes the arguments that its callers pass.
pub(super) fn stand_in(op: &Declaration, syntax: &LitStr) -> Hooks {
    let (ir, text) = (core_crate(), syntax.value());
    let is_left_out = |&at: &usize| !text.contains(&format!("${}", op.fields[at].name)) && !text.contains("results");
    let code = quote! {
        fn __parse(_: &mut #ir::Parser<'_>, _: &mut #ir::OpState) -> #ir::Parsed<()> { Ok(()) }
        fn __print(_: #ir::Op<'_>, _: &mut #ir::Printer<'_>) {}
    };
    Hooks { code, exact: (0..op.fields.len()).filter(is_left_out).collect() }
}

/// The kinds of values whose groups the parser can count, because it does not read them as one list.
fn counted_kinds(format: &Format<'_>) -> impl Iterator<Item = Kind> {
    let kinds = [(Kind::Operand, Piece::Operands), (Kind::Output, Piece::AllTypes(Kind::Output))].into_iter();
    kinds.filter(|(kind, whole)| format.op.is_segmented(*kind) && !format.spelled.contains(whole)).map(|(kind, _)| kind)
}

/// Fails unless the syntax says enough to make the op, and returns how the remaining types follow.
fn check(format: &Format<'_>) -> Result<Vec<(usize, Source)>> {
    let (op, has) = (format.op, |piece| format.spelled.contains(&piece));
    if !has(Piece::Attributes) {
        return format.fail("`attr-dict` is missing, for the attributes that it does not spell");
    }
    if has(Piece::Operands) && !has(Piece::AllTypes(Kind::Operand)) {
        return format.fail("`operands` of varying number need `type(operands)`");
    }
    let known = op.fields.iter().enumerate().map(|(at, field)| !field.is_value() || has(Piece::Types(at))).collect();
    let mut steps = inference::plan(op, known, |at| !has(Piece::AllTypes(op.fields[at].kind)));
    steps.retain(|&(at, _)| !has(Piece::AllTypes(op.fields[at].kind)));
    for (at, Field { ident, kind, .. }) in op.fields.iter().enumerate() {
        let is_named = has(Piece::Field(at)) || (*kind == Kind::Operand && has(Piece::Operands));
        if !is_named && matches!(kind, Kind::Operand | Kind::Region | Kind::Successor) {
            return fail(ident, format!("the {} `{ident}` is missing from the syntax", kind.noun()));
        }
        let is_named_twice = *kind == Kind::Operand && has(Piece::Operands) && has(Piece::Field(at));
        if is_named_twice || (has(Piece::Types(at)) && has(Piece::AllTypes(*kind))) {
            return fail(ident, format!("the syntax spells `{ident}` or its type twice"));
        }
        let is_typed =
            has(Piece::Types(at)) || has(Piece::AllTypes(*kind)) || steps.iter().any(|&(step, _)| step == at);
        if op.fields[at].is_value() && !is_typed {
            return fail(
                ident,
                format!("the type of `{ident}` cannot be inferred; add `type(${ident})` to the syntax"),
            );
        }
    }
    Ok(steps)
}

/// The variable that holds `piece` while the text is read.
fn declare(format: &Format<'_>, piece: Piece) -> Option<TokenStream> {
    let (ir, name) = (core_crate(), format.target(piece));
    let (item, arity) = match piece {
        Piece::Attributes => return None,
        Piece::Operands => (quote!(#ir::ValueName<'_>), Arity::Many),
        Piece::AllTypes(_) => (quote!(#ir::Type), Arity::Many),
        Piece::Types(at) => (quote!(#ir::Type), format.op.fields[at].arity),
        Piece::Field(at) => match &format.op.fields[at] {
            Field { kind: Kind::Operand, arity, .. } => (quote!(#ir::ValueName<'_>), *arity),
            Field { kind: Kind::Successor, arity, .. } => (quote!(#ir::BlockId), *arity),
            Field { kind: Kind::Region, arity: Arity::One, .. } => {
                return Some(quote!(let mut #name = #ir::RegionDraft::default();));
            }
            Field { kind: Kind::Region, .. } => {
                return Some(quote!(let mut #name = ::std::vec::Vec::<#ir::RegionDraft>::new();));
            }
            _ => return None,
        },
    };
    let holder = match arity {
        Arity::One | Arity::Optional => quote!(::core::option::Option<#item>),
        Arity::Many => quote!(#ir::ShortList<#item>),
        Arity::Lists => quote!(::std::vec::Vec<::std::vec::Vec<#item>>),
    };
    Some(quote!(let mut #name: #holder = ::core::default::Default::default();))
}

/// The statements that put what was read into the state.
fn assemble(format: &Format<'_>, steps: &[(usize, Source)]) -> TokenStream {
    let (ir, op, p, state) = (core_crate(), format.op, local("p"), local("state"));
    let has = |piece| format.spelled.contains(&piece);
    let flat = |holder: syn::Ident, field: &Field| match field.arity {
        Arity::Lists => quote!(#holder.concat().as_slice()),
        _ => quote!(#holder.as_slice()),
    };
    let mut code = TokenStream::new();
    for (at, field) in op.fields.iter().enumerate() {
        let (holder, types) = (variable(field), type_variable(field));
        let source = steps.iter().find(|&&(step, _)| step == at).map(|&(_, source)| source);
        let (names, type_list) = match source {
            Some(Source::Inferred) if field.arity != Arity::One => {
                (flat(holder.clone(), field), quote!(#types.as_deref().unwrap_or_default()))
            }
            _ => (flat(holder.clone(), field), flat(types.clone(), field)),
        };
        if field.arity == Arity::Lists && has(Piece::Field(at)) {
            code.extend(record_lists(field, &quote!(#holder)));
        }
        code.extend(match (field.kind, source) {
            (Kind::Property | Kind::Flag, _) => continue,
            (kind, _) if has(Piece::AllTypes(kind)) => continue,
            (Kind::Region, _) if field.arity == Arity::One => quote!(#state.add_regions([#holder]);),
            (Kind::Region, _) => quote!(#state.add_regions(#holder);),
            (Kind::Successor, _) => quote!(#state.add_successors(#names.iter().copied());),
            (Kind::Output, _) => {
                quote!(let #holder = #type_list.len(); #state.add_results(#type_list.iter().copied());)
            }
            (Kind::Operand, Some(Source::Same(_) | Source::Exact)) => {
                quote!(if let Some(ty) = #types { #p.add_operands_of(#state, #names, ty)?; })
            }
            (Kind::Operand, _) => quote!(#p.add_operands(#state, #names, #type_list)?;),
        });
    }
    let [operand_types, result_types] = [Kind::Operand, Kind::Output].map(|kind| format.target(Piece::AllTypes(kind)));
    if has(Piece::AllTypes(Kind::Operand)) {
        let groups = op.of_kind(Kind::Operand).map(|field| flat(variable(field), field));
        let all = format.target(Piece::Operands);
        let names = if has(Piece::Operands) {
            quote!(#all)
        } else {
            quote!(::core::iter::empty()#(.chain(#groups))*.copied().collect::<#ir::ShortList<#ir::ValueName<'_>>>())
        };
        code.extend(quote!(#p.add_operands(#state, &#names, &#operand_types)?;));
    }
    if has(Piece::AllTypes(Kind::Output)) {
        code.extend(quote!(#state.add_results(#result_types.iter().copied());));
    }
    code.extend(counted_kinds(format).map(|kind| {
        record_sizes(op, kind, |field| {
            let (holder, names) = (variable(field), flat(variable(field), field));
            if kind == Kind::Output { quote!(#holder) } else { quote!(#names.len()) }
        })
    }));
    code
}
