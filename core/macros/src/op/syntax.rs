//! An op's syntax string. It is compiled here to find its mistakes, and again at run time to be interpreted.

use isogloss_syntax::op::{Argument, Arity, DirectiveCall, Kind, Piece, Source, compile};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::LitStr;

use super::declaration::Declaration;
use crate::common::{core_crate, directive_functions, local, syntax_error};
use crate::options::Options;

/// What the rest of the macro needs to know of the syntax.
#[derive(Default)]
pub(super) struct Syntax {
    /// The calls on an `OpDescription` that set it.
    pub(super) calls: Vec<TokenStream>,
    /// The fields whose type it leaves out, so that their constraints must allow one type.
    pub(super) exact: Vec<usize>,
    /// Whether it has a mistake, so that `exact` is a guess.
    pub(super) is_faulty: bool,
}

pub(super) fn check(op: &Declaration, options: &mut Options) -> Syntax {
    let Some(text) = &op.syntax else { return Syntax::default() };
    let compiled = compile(&op.shape(), &text.value());
    let compiled = compiled.map_err(|mistake| syntax_error(text, mistake, |at| &op.fields[at].ident));
    let Some(program) = options.recover_if_first(compiled) else {
        return Syntax { calls: Vec::new(), exact: guess_exact(op, &text.value()), is_faulty: true };
    };
    let mut calls = vec![quote!(syntax_string(#text))];
    calls.extend(program.directives.iter().map(|call| directive(op, text, call)));
    let mut exact = Vec::new();
    for inference in &program.inferences {
        if inference.source == Source::Exact {
            exact.push(inference.field);
        }
    }
    Syntax { calls, exact, is_faulty: false }
}

/// The types that a syntax with a mistake was probably meant to leave out. With them the builder takes the arguments
/// that its callers pass, and the one mistake gives one error.
fn guess_exact(op: &Declaration, text: &str) -> Vec<usize> {
    let is_left_out = |&at: &usize| !text.contains(&format!("${}", op.fields[at].name)) && !text.contains("results");
    (0..op.fields.len()).filter(is_left_out).collect()
}

/// The call that binds `custom<Name>` to the shared directive `Name`, or else to the user's `parse_name` and
/// `print_name`.
fn directive(op: &Declaration, text: &LitStr, call: &DirectiveCall) -> TokenStream {
    let (ir, view) = (core_crate(), &op.item.ident);
    let name = &call.name;
    if let Some(shared) = op.directives.iter().find(|path| path.segments.last().is_some_and(|last| last.ident == name))
    {
        return quote!(directive(#name, <#shared as #ir::define::SharedDirective>::directive()));
    }
    let [p, arguments, printed] = ["p", "arguments", "op"].map(local);
    // `parse_name` takes the `ref` arguments, and returns a tuple of the others, which are then stored.
    let mut given = Vec::new();
    let mut read = Vec::new();
    let mut stores = Vec::new();
    for (position, &Argument { piece, is_reference }) in call.arguments.iter().enumerate() {
        if is_reference {
            given.push(reference(op, piece, position));
        } else {
            let value = local(&format!("read_{position}"));
            stores.push(store(op, piece, position, &quote!(#value)));
            read.push(value);
        }
    }
    let [reader, writer] = directive_functions(name, text);
    let reading = quote_spanned!(text.span()=> #reader(#p, #(#given),*)?);
    let printing = quote_spanned!(text.span()=> #writer(#printed, #p));
    quote! {
        directive(#name, #ir::define::Directive::new(
            |#p, #arguments| {
                #[allow(unused_parens, clippy::let_unit_value)]
                let (#(#read),*) = #reading;
                #(#stores)*
                Ok(())
            },
            |#printed, #p| {
                let #printed = #view { op: #printed };
                #printing;
            },
        ))
    }
}

/// The kind of thing that a piece holds, which decides how a directive receives or returns it.
enum Element {
    Operand,
    Type,
    Successor,
    Region,
    Property,
}

fn element_of(op: &Declaration, piece: Piece) -> Element {
    match piece {
        Piece::Types(_) | Piece::AllTypes(_) => Element::Type,
        Piece::Operands | Piece::Attributes => Element::Operand,
        Piece::Field(at) => match op.fields[at].kind {
            Kind::Operand | Kind::Output => Element::Operand,
            Kind::Successor => Element::Successor,
            Kind::Region => Element::Region,
            Kind::Property | Kind::Flag => Element::Property,
        },
    }
}

fn arity_of(op: &Declaration, piece: Piece) -> Arity {
    piece.field().map_or(Arity::Many, |at| op.fields[at].arity)
}

/// The expression that gives `parse_name` the argument at `position`, which is a `ref`.
fn reference(op: &Declaration, piece: Piece, position: usize) -> TokenStream {
    let (arguments, arity) = (local("arguments"), arity_of(op, piece));
    let list = match (element_of(op, piece), arity) {
        (Element::Property, _) => return quote!(#arguments.property(#position)),
        (Element::Type, Arity::Lists) => quote!(&#arguments.type_lists(#position)),
        (Element::Type, _) => quote!(#arguments.types(#position)),
        (Element::Successor, _) => quote!(#arguments.successors(#position)),
        (_, Arity::Lists) => quote!(&#arguments.operand_lists(#position)),
        _ => quote!(#arguments.operands(#position)),
    };
    if arity == Arity::One { quote!(#list[0]) } else { list }
}

/// The statement that stores `value`, which `parse_name` returned for the argument at `position`.
fn store(op: &Declaration, piece: Piece, position: usize, value: &TokenStream) -> TokenStream {
    let (ir, arguments, arity) = (core_crate(), local("arguments"), arity_of(op, piece));
    let (item, set, set_lists) = match element_of(op, piece) {
        Element::Property => return quote!(#arguments.set_property(#position, #value.into());),
        Element::Region if arity == Arity::One => {
            return quote!(#arguments.set_regions(#position, vec![#value.into()]););
        }
        Element::Region => return quote!(#arguments.set_regions(#position, #value.into());),
        Element::Operand => (quote!(#ir::ValueName<'_>), quote!(set_operands), quote!(set_operand_lists)),
        Element::Type => (quote!(#ir::Type), quote!(set_types), quote!(set_type_lists)),
        Element::Successor => (quote!(#ir::BlockId), quote!(set_successors), quote!()),
    };
    let (holder, set) = match arity {
        Arity::One | Arity::Optional => (quote!(::core::option::Option<#item>), set),
        Arity::Many => (quote!(#ir::ShortList<#item>), set),
        Arity::Lists => (quote!(::std::vec::Vec<::std::vec::Vec<#item>>), set_lists),
    };
    quote! {
        let #value: #holder = #value.into();
        #arguments.#set(#position, #value.as_slice());
    }
}
