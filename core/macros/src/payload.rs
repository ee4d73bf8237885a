//! `#[type_def]` and `#[attr_def]`

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Expr, Fields, Ident, ItemStruct, LitStr, Result, Type};

use crate::common::{Options, core_crate, doc_text, fail, local, snake_case, split_type, unwrap_type};
use crate::spacing::Output;
use crate::syntax::{self, Element};

pub(crate) fn write_type(mut options: Options, item: ItemStruct) -> Result<TokenStream> {
    let (name, is_element) = (options.qualified_name()?, options.flag("element")?);
    let (ir, ident, common) = (core_crate(), &item.ident, write_common(options, &item, &name, "!")?);
    let summary = format!("a !{}", name.value());
    let exact = item.fields.is_empty().then(|| {
        quote! {
            impl #ir::define::ExactType for #ident {
                #[inline]
                fn ty() -> #ir::Type {
                    static TYPE: ::std::sync::OnceLock<#ir::Type> = ::std::sync::OnceLock::new();
                    *TYPE.get_or_init(|| #ir::Type::new(#ident {}))
                }
            }
        }
    });
    Ok(quote! {
        #common

        impl #ir::TypeDef for #ident {
            fn can_be_element(&self) -> bool {
                #is_element
            }
        }

        impl #ir::define::TypeConstraint for #ident {
            fn summary() -> ::std::string::String {
                #summary.into()
            }

            #[inline]
            fn accepts(ty: #ir::Type) -> bool {
                ty.is::<Self>()
            }
        }

        #exact
    })
}

pub(crate) fn write_attribute(mut options: Options, item: ItemStruct) -> Result<TokenStream> {
    let (ir, name) = (core_crate(), options.qualified_name()?);
    let typed = options
        .value::<Ident>("ty")?
        .map(|field| quote!(fn ty(&self) -> ::core::option::Option<#ir::Type> { self.#field.into() }));
    let (ident, common) = (&item.ident, write_common(options, &item, &name, "#")?);
    let summary = format!("a #{}", name.value());
    Ok(quote! {
        #common

        impl #ir::AttrDef for #ident { #typed }

        impl #ir::define::PropertyValue for #ident {
            type Owned = Self;
            type Ref<'a> = &'a Self;

            fn summary() -> ::std::string::String {
                #summary.into()
            }

            #[inline]
            fn read(attribute: &#ir::Attribute) -> ::core::option::Option<&Self> {
                attribute.get()
            }

            fn write(value: Self) -> #ir::Attribute {
                value.into()
            }

            fn starts(p: &#ir::Parser<'_>) -> bool {
                p.is_at("<") || p.is_at("#")
            }

            fn parse(p: &mut #ir::Parser<'_>) -> #ir::Parsed<#ir::Attribute> {
                p.mnemonic_or::<Self, _>(#ir::Attribute::try_new, #ir::Parser::attribute)
            }

            fn print(attribute: &#ir::Attribute, p: &mut #ir::Printer<'_>) {
                match attribute.get::<Self>() {
                    Some(payload) => p.mnemonic_body(attribute, payload),
                    None => _ = p.print(attribute),
                }
            }
        }
    })
}

fn is_copy(ty: &Type) -> bool {
    const PLAIN: [&str; 9] = ["u8", "u16", "u32", "u64", "i32", "i64", "bool", "Type", "Identifier"];
    split_type(unwrap_type(ty, "Option").unwrap_or(ty)).is_some_and(|(name, _)| PLAIN.iter().any(|plain| name == plain))
}

fn accessor(field: &syn::Field) -> TokenStream {
    let (name, ty) = (&field.ident, &field.ty);
    let doc = Some(doc_text(&field.attrs)).filter(|doc| !doc.is_empty());
    let doc = doc.unwrap_or_else(|| format!("The parameter `{}`.", quote!(#name)));
    let (output, body) = match (unwrap_type(ty, "Vec"), unwrap_type(ty, "Option")) {
        _ if is_copy(ty) => (quote!(#ty), quote!(self.#name)),
        (Some(element), _) => {
            (quote!(impl ExactSizeIterator<Item = &#element> + DoubleEndedIterator + Clone), quote!(self.#name.iter()))
        }
        (_, Some(inner)) => (quote!(::core::option::Option<&#inner>), quote!(self.#name.as_ref())),
        _ => (quote!(&#ty), quote!(&self.#name)),
    };
    quote!(#[doc = #doc] pub fn #name(&self) -> #output { #body })
}

fn write_common(mut options: Options, item: &ItemStruct, name: &LitStr, sigil: &str) -> Result<TokenStream> {
    if matches!(item.fields, Fields::Unnamed(_)) || !item.generics.params.is_empty() {
        return fail(&item.ident, "expected a struct with named fields or none, and without generics");
    }
    let (ir, ident, doc, p) = (core_crate(), &item.ident, doc_text(&item.attrs), local("p"));
    let names: Vec<&Ident> = item.fields.iter().flat_map(|field| &field.ident).collect();
    let types: Vec<&Type> = item.fields.iter().map(|field| &field.ty).collect();
    let syntax = options.value::<LitStr>("syntax")?;
    let (parse, print, text) = match options.hooks(syntax.as_ref())? {
        Some((parse, print)) => (quote!(#parse(#p)), quote!(#print(self, #p);), String::new()),
        None => {
            let listed = names.iter().map(|name| format!("${name}")).collect::<Vec<_>>().join(" `,` ");
            let default = if names.is_empty() { String::new() } else { format!("`<` {listed} `>`") };
            let syntax = syntax.unwrap_or_else(|| LitStr::new(&default, name.span()));
            let (parse, print) = Body { syntax: &syntax, names: &names, seen: Vec::new() }.write(&types)?;
            (parse, print, syntax.value())
        }
    };
    let verify = options.value::<Expr>("verify")?;
    let verify =
        verify.map(|check| quote!(fn verify(&self) -> ::core::result::Result<(), #ir::Invalid> { #check(self) }));
    let alias = options
        .value::<LitStr>("alias")?
        .map(|stem| quote!(fn alias(&self) -> ::core::option::Option<&str> { Some(#stem) }));
    options.finish()?;
    let accessors = item.fields.iter().map(accessor);
    let constructor = (!names.is_empty()).then(|| {
        quote! {
            /// The value with these parameters. They are checked when it becomes a type or attribute.
            #[allow(clippy::too_many_arguments)]
            pub fn new(#(#names: #types),*) -> Self {
                Self { #(#names),* }
            }
        }
    });
    Ok(quote! {
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        #item

        #[allow(dead_code)]
        impl #ident {
            #constructor
            #(#accessors)*
        }

        #[allow(unused_variables)]
        impl #ir::Payload for #ident {
            fn print(&self, p: &mut #ir::Printer<'_>) {
                p.mnemonic(#sigil, self);
            }

            fn visit_parts(&self, visit: &mut dyn FnMut(#ir::Part<'_>)) {
                #(#ir::define::Parameter::visit_parts(&self.#names, visit);)*
            }

            fn text_size(&self) -> usize {
                #name.len() #(+ #ir::define::Parameter::text_size(&self.#names))*
            }

            #verify
            #alias
        }

        #[allow(unused_variables, unused_assignments, unused_mut)]
        impl #ir::define::Mnemonic for #ident {
            const NAME: &'static str = #name;
            const DOC: &'static str = #doc;
            const SYNTAX: &'static str = #text;

            fn parse_body(#p: &mut #ir::Parser<'_>) -> #ir::Parsed<Self> {
                #parse
            }

            fn print_body(&self, #p: &mut #ir::Printer<'_>) {
                #print
            }
        }
    })
}

/// Writes the parser and printer of a syntax string.
struct Body<'a> {
    syntax: &'a LitStr,
    names: &'a [&'a Ident],
    /// Each field that the syntax has named, and whether that was in an optional group.
    seen: Vec<(&'a Ident, bool)>,
}

fn first_literal(elements: &[Element]) -> Option<&str> {
    match elements.first()? {
        Element::Literal(literal) => Some(literal),
        Element::Optional { then, .. } => first_literal(then),
        _ => Some(""),
    }
}

impl<'a> Body<'a> {
    fn write(mut self, types: &[&Type]) -> Result<(TokenStream, TokenStream)> {
        let elements = syntax::parse(self.syntax)?;
        if first_literal(&elements).is_some_and(|first| first != "<") {
            return fail(self.syntax, "the syntax of a type or attribute stands between `<` and `>`");
        }
        let mut out = Output::new();
        let parse = self.elements(&elements, types, false, &mut out)?;
        let mut declarations = TokenStream::new();
        for (name, ty) in self.names.iter().zip(types) {
            declarations.extend(match self.seen.iter().find(|(seen, _)| seen == name) {
                Some((_, true)) => quote!(let mut #name: #ty = ::core::default::Default::default();),
                Some((_, false)) => quote!(let #name: #ty;),
                None => return fail(name, format!("the parameter `{name}` is missing from the syntax")),
            });
        }
        let names = self.names;
        Ok((quote!(#declarations #parse Ok(Self { #(#names),* })), out.take()))
    }

    fn position(&self, element: &Element) -> Result<usize> {
        let Element::Variable(name) = element else {
            return fail(self.syntax, "expected a parameter, such as `$name`");
        };
        let position = self.names.iter().position(|known| *known == name);
        position.map_or_else(|| fail(self.syntax, format!("the syntax names `${name}`, which is no field")), Ok)
    }

    fn bind(&mut self, element: &Element, is_optional: bool) -> Result<&'a Ident> {
        let name = self.names[self.position(element)?];
        if self.seen.iter().any(|(seen, _)| *seen == name) {
            return fail(name, format!("the syntax names `${name}` twice"));
        }
        self.seen.push((name, is_optional));
        Ok(name)
    }

    /// Appends the printer of `elements` to `out`, and returns their parser.
    fn elements(
        &mut self,
        elements: &[Element],
        types: &[&Type],
        is_optional: bool,
        out: &mut Output,
    ) -> Result<TokenStream> {
        let (ir, p) = (core_crate(), local("p"));
        let mut parse = TokenStream::new();
        for element in elements {
            match element {
                Element::Literal(literal) => {
                    parse.extend(quote!(#p.expect(#literal)?;));
                    out.literal(literal);
                }
                Element::Space(space) => out.whitespace(*space),
                Element::Word(word) if word == "params" => {
                    let pair = |name: &&Ident| [Element::Literal(",".into()), Element::Variable(name.to_string())];
                    let all: Vec<_> = self.names.iter().flat_map(pair).skip(1).collect();
                    parse.extend(self.elements(&all, types, is_optional, out)?);
                }
                Element::Custom(name, arguments) => {
                    let fields =
                        arguments.iter().map(|field| self.bind(field, is_optional)).collect::<Result<Vec<_>>>()?;
                    let [reader, writer] = ["parse", "print"]
                        .map(|verb| format_ident!("{verb}_{}", snake_case(name), span = self.syntax.span()));
                    parse.extend(quote!(#[allow(unused_parens)] { (#(#fields),*) = #reader(#p)?; }));
                    out.value(quote!(#writer(self, #p);));
                }
                Element::Optional { then, otherwise, anchor } => {
                    let (name, ty) = self.position(anchor).map(|at| (self.names[at], types[at]))?;
                    let starts = match then.iter().find(|first| !matches!(first, Element::Space(_))) {
                        Some(Element::Literal(literal)) => quote!(#p.is_at(#literal)),
                        first => {
                            let ty = types[self.position(first.unwrap_or(anchor))?];
                            quote!(<#ty as #ir::define::Parameter>::starts(#p))
                        }
                    };
                    let mut branches = Vec::new();
                    out.choice(quote!(self.#name != <#ty as ::core::default::Default>::default()), |out, is_main| {
                        self.elements(if is_main { then } else { otherwise }, types, true, out)
                            .map(|code| branches.push(code))
                    })?;
                    parse.extend(quote!(if #starts #({ #branches })else*));
                }
                variable => {
                    let name = self.bind(variable, is_optional)?;
                    parse.extend(quote!(#name = #ir::define::Parameter::parse(#p)?;));
                    out.value(quote!(#ir::define::Parameter::print(&self.#name, #p);));
                }
            }
        }
        Ok(parse)
    }
}
