//! The parser and printer of the syntax string of a type or attribute.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{LitStr, Result};

use super::Parameter;
use crate::common::{fail, local, unwrap_type};
use crate::spacing::Output;
use crate::syntax::{self, Element};

/// The statements that read the parameters and make the value, and those that print it.
pub(super) fn write(syntax: &LitStr, parameters: &[Parameter]) -> Result<(TokenStream, TokenStream)> {
    let elements = syntax::parse(syntax)?;
    if !is_bracketed(&elements) {
        return syntax::fail(syntax, "all of a type or attribute must stand between `<` and `>`");
    }
    let (mut body, mut out) = (Body { syntax, parameters, seen: Vec::new() }, Output::for_payload());
    let parse = body.elements(&elements, false, &mut out)?;
    let mut declarations = TokenStream::new();
    for parameter @ Parameter { ident, ty, .. } in parameters {
        let default = parameter.default_value();
        declarations.extend(match body.seen.iter().find(|(seen, _)| seen.ident == *ident) {
            Some((_, true)) => quote!(let mut #ident: #ty = #default;),
            Some((_, false)) => quote!(let #ident: #ty;),
            None => return fail(ident, format!("the parameter `{ident}` is missing from the syntax")),
        });
    }
    let names = parameters.iter().map(|parameter| &parameter.ident);
    Ok((quote!(#declarations #parse Ok(Self { #(#names),* })), out.take()))
}

fn is_bracketed(elements: &[Element]) -> bool {
    match elements {
        [] => true,
        [Element::Literal(first), .., Element::Literal(last)] => first == "<" && last == ">",
        [Element::Optional { then, otherwise, .. }] => is_bracketed(then) && is_bracketed(otherwise),
        _ => false,
    }
}

impl Parameter {
    /// The value that it has where the text leaves it out.
    fn default_value(&self) -> TokenStream {
        let ty = &self.ty;
        match &self.default {
            Some(value) => quote!(::core::convert::identity::<#ty>(#value)),
            None => quote_spanned!(ty.span()=> <#ty as ::core::default::Default>::default()),
        }
    }

    /// Whether the value being printed has something else than that.
    fn is_present(&self) -> TokenStream {
        let (ident, default) = (&self.ident, self.default_value());
        quote!(self.#ident != #default)
    }

    /// Whether `struct` may leave it out.
    fn is_optional(&self) -> bool {
        self.default.is_some() || unwrap_type(&self.ty, "Option").is_some()
    }
}

struct Body<'a> {
    syntax: &'a LitStr,
    parameters: &'a [Parameter],
    /// Each parameter that the syntax has named, and whether the text may leave it out.
    seen: Vec<(&'a Parameter, bool)>,
}

impl<'a> Body<'a> {
    /// The parameters that `element` names.
    fn named(&self, element: &Element) -> Result<Vec<&'a Parameter>> {
        match element {
            Element::Variable(name) => {
                match self.parameters.iter().find(|it| it.ident.unraw() == name || it.name == *name) {
                    Some(parameter) => Ok(vec![parameter]),
                    None => syntax::fail(self.syntax, format!("`${name}` is no parameter")),
                }
            }
            Element::Word(word) if word == "params" => Ok(self.parameters.iter().collect()),
            Element::Directive(word, _) | Element::Word(word) if word != "struct" => {
                syntax::fail(self.syntax, format!("`{word}` is a directive of ops"))
            }
            Element::Directive(_, arguments) | Element::Custom(_, arguments) => {
                Ok(arguments.iter().map(|argument| self.named(argument)).collect::<Result<Vec<_>>>()?.concat())
            }
            _ => syntax::fail(self.syntax, "expected a parameter, such as `$name`"),
        }
    }

    /// Notes that `element` spells the parameters that it names, and returns them.
    fn bind(&mut self, element: &Element, is_optional: bool) -> Result<Vec<&'a Parameter>> {
        let named = self.named(element)?;
        for &parameter in &named {
            if self.seen.iter().any(|(seen, _)| seen.ident == parameter.ident) {
                return fail(&parameter.ident, format!("the syntax spells `{}` twice", parameter.ident));
            }
            self.seen.push((parameter, is_optional));
        }
        Ok(named)
    }

    /// Appends the printer of `elements` to `out`, and returns their parser.
    fn elements(&mut self, elements: &[Element], is_optional: bool, out: &mut Output) -> Result<TokenStream> {
        let p = local("p");
        let mut parse = TokenStream::new();
        for element in elements {
            match element {
                Element::Literal(literal) => {
                    parse.extend(quote!(#p.expect(#literal)?;));
                    out.literal(literal);
                }
                Element::Space(space) => out.whitespace(*space),
                Element::Word(word) if word == "params" => {
                    let each = self.parameters.iter().map(|it| Element::Variable(it.name.clone()));
                    parse.extend(self.elements(&syntax::with_commas(each), is_optional, out)?);
                }
                Element::Custom(name, _) => {
                    let fields = self.bind(element, is_optional)?.into_iter().map(|it| &it.ident);
                    let [reader, writer] = syntax::custom_functions(name, self.syntax);
                    parse.extend(quote!(#[allow(unused_parens)] { (#(#fields),*) = #reader(#p)?; }));
                    out.value(quote!(#writer(self, #p);));
                }
                Element::Directive(..) => parse.extend(keyed(&self.bind(element, is_optional)?, out)),
                Element::Optional { then, otherwise, anchor } => {
                    parse.extend(self.optional(then, otherwise, anchor, out)?)
                }
                _ => {
                    for parameter in self.bind(element, is_optional)? {
                        let (ident, methods) = (&parameter.ident, parameter.methods());
                        parse.extend(quote!(#ident = #methods::parse(#p)?;));
                        out.value(quote!(#methods::print(&self.#ident, #p);));
                    }
                }
            }
        }
        Ok(parse)
    }

    fn optional(
        &mut self,
        then: &[Element],
        otherwise: &[Element],
        anchor: &Element,
        out: &mut Output,
    ) -> Result<TokenStream> {
        let p = local("p");
        let starts = match then.iter().find(|first| !matches!(first, Element::Space(_))) {
            Some(Element::Literal(literal)) => quote!(#p.is_at(#literal)),
            Some(first @ Element::Variable(_)) => {
                let methods = self.named(first)?[0].methods();
                quote!(#methods::starts(#p))
            }
            _ => return syntax::fail(self.syntax, "an optional group starts with a literal or a parameter"),
        };
        // No attribute dictionary can take what a group leaves out, so any parameter in it brings it out.
        self.named(anchor)?;
        let tests = self.all_named(then).into_iter().map(Parameter::is_present);
        let [then, otherwise] = out.choice(&quote!(false #(|| #tests)*), |out, is_main| {
            self.elements(if is_main { then } else { otherwise }, true, out)
        })?;
        Ok(quote!(if #starts { #then } else { #otherwise }))
    }

    /// The parameters that `elements` name, at any depth.
    fn all_named(&self, elements: &[Element]) -> Vec<&'a Parameter> {
        let named = |element: &Element| match element {
            Element::Optional { then, otherwise, .. } => [self.all_named(then), self.all_named(otherwise)].concat(),
            _ => self.named(element).unwrap_or_default(),
        };
        elements.iter().flat_map(named).collect()
    }
}

/// `struct(..)`: pairs of `name = value` in any order. Appends their printer to `out`, and returns their parser.
fn keyed(parameters: &[&Parameter], out: &mut Output) -> TokenStream {
    let (p, start, is_first) = (local("p"), local("start"), local("is_first"));
    let (mut slots, mut branches, mut stores, mut prints) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (position, parameter) in parameters.iter().enumerate() {
        let (Parameter { ident, name, .. }, methods) = (parameter, parameter.methods());
        let slot = local(&format!("given_{position}"));
        let (twice, missing) = (format!("`{name}` is given twice"), format!("the parameter `{name}` is missing"));
        branches.push(quote! {
            if #p.is_at(#name) {
                if #slot.is_some() { return Err(#p.error(#twice)); }
                #p.expect(#name)?;
                #p.expect("=")?;
                #slot = Some(#methods::parse(#p)?);
            }
        });
        let (absent, is_shown) = match parameter.is_optional() {
            true => (parameter.default_value(), parameter.is_present()),
            false => (quote!(return Err(#p.error_at(#start, #missing))), quote!(true)),
        };
        stores.push(quote!(#ident = match #slot { Some(value) => value, None => #absent };));
        prints.push(quote! {
            if #is_shown {
                if !::core::mem::take(&mut #is_first) { #p.text(",").soft_break(); }
                #methods::print(&self.#ident, #p.text(#name).text(" = "));
            }
        });
        slots.push(slot);
    }
    out.value(quote!({ let mut #is_first = true; #(#prints)* }));
    let names: Vec<_> = parameters.iter().map(|parameter| parameter.name.as_str()).collect();
    let unknown = format!("expected one of `{}`", names.join("`, `"));
    quote!({
        let #start = #p.offset();
        #(let mut #slots = None;)*
        if ![">", ")", "]", "}"].iter().any(|close| #p.is_at(close)) {
            loop {
                #(#branches else)* { return Err(#p.error(#unknown)); }
                if !#p.eat(",") { break; }
            }
        }
        #(#stores)*
    })
}
