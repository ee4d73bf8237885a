//! The builders of an op.

use isogloss_syntax::op::{Arity, Inference, Kind, Source};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::declaration::{Declaration, Field};
use super::inference::{self, type_variable};
use super::view::{parameter_type, property_bounds, stored};
use crate::common::{core_crate, local};

/// `build`, and `build_with` if the op has optional properties. `exact` lists the fields that its syntax shows to
/// have a constraint of one type.
pub(super) fn write(op: &Declaration, exact: &[usize]) -> TokenStream {
    let is_extra = |field: &Field| field.is_property() && field.is_optional();
    let with_extras = op.fields.iter().any(is_extra).then(|| function(op, exact, true));
    let plain = function(op, exact, false);
    quote!(#plain #with_extras)
}

/// The statements that record the sizes of the groups of `kind`, given an expression for each.
fn record_sizes(op: &Declaration, kind: Kind, size: impl Fn(&Field) -> TokenStream) -> TokenStream {
    let (state, method) = (local("state"), format_ident!("set_{}_sizes", kind.noun()));
    let sizes = op.of_kind(kind).map(size);
    if op.is_segmented(kind) { quote!(#state.#method(&[#(#sizes),*]);) } else { TokenStream::new() }
}

/// The statement that records the lengths of `lists`, the value of `field`.
fn record_lists(field: &Field, lists: &TokenStream) -> TokenStream {
    let (state, group) = (local("state"), field.index);
    quote!(#state.set_list_sizes(#group, #lists.iter().map(|list| list.len()));)
}

/// The parameter of `field` as a slice.
fn as_slice(field: &Field) -> TokenStream {
    let name = &field.ident;
    match field.arity {
        Arity::One => quote!([#name]),
        Arity::Optional => quote!(#name.as_slice()),
        Arity::Many => quote!(#name),
        Arity::Lists => quote!(#name.concat()),
    }
}

/// How the types of results follow. Where none does, the builder takes one more type, and the rest may follow from that.
fn plan(op: &Declaration, exact: &[usize]) -> Vec<Inference> {
    let shape = op.shape();
    let mut given: Vec<bool> = op.fields.iter().map(|field| field.kind != Kind::Output).collect();
    loop {
        let steps = shape.infer_types(given.clone(), |at| exact.contains(&at));
        let open = (0..given.len()).filter(|&at| !given[at] && steps.iter().all(|step| step.field != at));
        match open.min_by_key(|&at| op.fields[at].infer.is_some()) {
            Some(at) => given[at] = true,
            None => return steps,
        }
    }
}

fn function(op: &Declaration, exact: &[usize], with_extras: bool) -> TokenStream {
    let (ir, state, builder) = (core_crate(), local("state"), local("builder"));
    let steps = plan(op, exact);
    let (mut parameters, mut body) = (Vec::new(), TokenStream::new());
    for (at, field) in op.fields.iter().enumerate() {
        let (name, index, items, types) = (&field.ident, field.index, as_slice(field), type_variable(field));
        let is_omitted = match field.kind {
            Kind::Output => steps.iter().any(|step| step.field == at),
            Kind::Region => field.arity == Arity::One,
            _ => field.is_property() && field.is_optional() && !with_extras,
        };
        if !is_omitted {
            let ty = parameter_type(field);
            parameters.push(quote!(#name: #ty));
        }
        body.extend(match field.kind {
            Kind::Region if is_omitted => quote!(#state.add_empty_regions(1);),
            _ if is_omitted => continue,
            Kind::Region => quote!(#state.add_empty_regions(#name);),
            Kind::Successor => quote!(#state.add_successors(#items.iter().copied());),
            Kind::Output if field.arity == Arity::One => quote!(let #types = Some(#name);),
            Kind::Output => quote!(let #types = #items;),
            Kind::Property | Kind::Flag => {
                let stored = stored(field);
                quote!(#state.set_property_at(#index, #stored);)
            }
            Kind::Operand => {
                let is_read = |&Inference { field: other, source }: &Inference| match source {
                    Source::Same(peer) => peer == at,
                    source => source == Source::Inferred && op.inputs(&op.fields[other]).contains(&at),
                };
                let read = steps.iter().any(is_read).then(|| quote!(let #types = Some(#builder.value(#name).ty());));
                let lists = (field.arity == Arity::Lists).then(|| record_lists(field, &quote!(#name)));
                quote!(#state.add_operands(#items.iter().copied()); #read #lists)
            }
        });
    }
    for &Inference { field: at, source } in &steps {
        let field = &op.fields[at];
        let (types, step) = (type_variable(field), inference::write_step(op, field, source));
        let why = format!("the type of `{}` of '{}' cannot follow from what it was given", field.name, op.name.value());
        let wrap = (field.arity == Arity::One).then(|| quote!(Some));
        body.extend(quote!(let #types = #wrap(#step.expect(#why));));
    }
    for types in op.of_kind(Kind::Output).map(type_variable) {
        body.extend(quote!(#state.add_results(#types.iter().copied());));
    }
    body.extend(record_sizes(op, Kind::Operand, |field| {
        let items = as_slice(field);
        quote!(#items.len())
    }));
    body.extend(record_sizes(op, Kind::Output, |field| {
        let types = type_variable(field);
        quote!(#types.iter().len())
    }));

    let has_one_result = op.of_kind(Kind::Output).map(|field| field.arity).eq([Arity::One]);
    let gives_value = has_one_result && op.of_kind(Kind::Region).next().is_none();
    let (output, outcome, returns) = match gives_value {
        true => (quote!(#ir::ValueId), quote!(#builder.op(#state).result(0).id()), "its result"),
        false => (quote!(#ir::OpId), quote!(#state), "it"),
    };
    let (name, extras) =
        if with_extras { ("build_with", ", with its optional properties too,") } else { ("build", "") };
    let regions = if op.of_kind(Kind::Region).next().is_some() { " Its regions are empty." } else { "" };
    let doc = format!(
        "Makes a `{}`{extras} at the builder's insertion point, and returns {returns}.{regions}",
        op.name.value()
    );
    let (name, bounds) = (format_ident!("{name}"), property_bounds(&op.fields));
    quote! {
        #[doc = #doc]
        #[track_caller]
        #[allow(unused_mut, clippy::too_many_arguments)]
        pub fn #name(#builder: &mut #ir::Builder<'_>, #(#parameters),*) -> #output #bounds {
            let mut #state = #ir::OpState::new(<Self as #ir::OpDef>::op_name());
            #body
            let #state = #builder.insert(#state);
            #outcome
        }
    }
}
