//! The syntax string of a type or attribute. It is compiled here to find its mistakes, and again at run time to be
//! interpreted. The code that is written here only reads or prints the one field that the interpreter asks for.

use isogloss_syntax::Names;
use isogloss_syntax::payload::{self, Program};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{LitStr, Result};

use super::Parameter;
use crate::common::{core_crate, directive_functions, local, syntax_error, unwrap_type};

/// The bodies of the methods of `Mnemonic`.
pub(super) struct Hooks {
    pub(super) parse: TokenStream,
    pub(super) print: TokenStream,
    /// The items of the type's own `impl` that they need.
    pub(super) support: TokenStream,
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

    /// The parameter as the compiler of syntax strings takes it.
    fn described(&self) -> payload::Parameter<'_> {
        let is_optional = self.default.is_some() || unwrap_type(&self.ty, "Option").is_some();
        payload::Parameter { names: Names { in_text: &self.name, in_rust: &self.rust_name }, is_optional }
    }
}

/// The syntax of a declaration that states none.
pub(super) fn default_text(parameters: &[Parameter]) -> String {
    payload::default_syntax(&parameters.iter().map(Parameter::described).collect::<Vec<_>>())
}

pub(super) fn write(text: &LitStr, parameters: &[Parameter]) -> Result<Hooks> {
    let described: Vec<_> = parameters.iter().map(Parameter::described).collect();
    let program = payload::compile(&described, &text.value());
    let program = program.map_err(|mistake| syntax_error(text, mistake, |at| &parameters[at].ident))?;
    if program.read.is_empty() && program.print.is_empty() {
        return Ok(Hooks { parse: quote!(Ok(Self {})), print: quote!(), support: quote!() });
    }
    let ir = core_crate();
    let rows = described.iter().map(|&payload::Parameter { names: Names { in_text, in_rust }, is_optional }| {
        quote!((#in_text, #in_rust, #is_optional))
    });
    let support = quote! {
        fn __syntax() -> &'static #ir::__private::PayloadSyntax {
            static SYNTAX: ::std::sync::OnceLock<#ir::__private::PayloadSyntax> = ::std::sync::OnceLock::new();
            SYNTAX.get_or_init(|| #ir::__private::PayloadSyntax::declared(&[#(#rows),*], #text))
        }
    };
    Ok(Hooks { parse: reader(text, parameters, &program), print: printer(text, parameters, &program), support })
}

/// The body of `parse_body`. It has an `Option` variable, a *slot*, for each parameter. The interpreter is given two
/// closures: one says whether a parameter starts at the next token, and the other reads a parameter or a directive into
/// its slots. At the end, an empty slot gets its default value.
fn reader(text: &LitStr, parameters: &[Parameter], program: &Program) -> TokenStream {
    let ir = core_crate();
    let [p, request] = ["p", "request"].map(local);
    let slot = |at: usize| local(&format!("parameter_{at}"));
    let mut slots = Vec::new();
    // The match arms of the two closures.
    let mut starts = Vec::new();
    let mut reads = Vec::new();
    let mut fields = Vec::new();
    for (at, parameter @ Parameter { ident, ty, .. }) in parameters.iter().enumerate() {
        let (slot, methods) = (slot(at), parameter.methods());
        slots.push(quote!(let mut #slot: ::core::option::Option<#ty> = None;));
        // A field that only a directive reads need have no syntax of its own.
        if !is_in_directive(program, at) {
            starts.push(quote!(#at => #methods::starts(#p),));
            reads.push(quote!(#ir::__private::Request::Parameter(#at) => #slot = Some(#methods::parse(#p)?),));
        }
        let absent = if program.may_be_absent[at] {
            parameter.default_value()
        } else {
            quote!(unreachable!("the syntax always reads it"))
        };
        fields.push(quote!(#ident: match #slot { Some(value) => value, None => #absent }));
    }
    for (number, call) in program.directives.iter().enumerate() {
        let [function, _] = directive_functions(&call.name, text);
        let values: Vec<_> = call.parameters.iter().map(|at| local(&format!("read_{at}"))).collect();
        let slots = call.parameters.iter().map(|&at| slot(at));
        reads.push(quote! {
            #ir::__private::Request::Directive(#number) => {
                #[allow(unused_parens)]
                let (#(#values),*) = #function(#p)?;
                #(#slots = Some(#values);)*
            }
        });
    }
    quote! {
        #(#slots)*
        Self::__syntax().read(#p, &|#p, #request| match #request { #(#starts)* _ => false }, &mut |#p, #request| {
            match #request { #(#reads)* _ => {} }
            Ok(())
        })?;
        Ok(Self { #(#fields),* })
    }
}

/// The body of `print_body`. The interpreter is given two closures: one says whether a parameter differs from its
/// default, which decides on optional groups, and the other prints a parameter or a directive.
fn printer(text: &LitStr, parameters: &[Parameter], program: &Program) -> TokenStream {
    let ir = core_crate();
    let [p, request] = ["p", "request"].map(local);
    // The match arms of the two closures.
    let mut differences = Vec::new();
    let mut prints = Vec::new();
    for (at, parameter @ Parameter { ident, .. }) in parameters.iter().enumerate() {
        let (methods, default) = (parameter.methods(), parameter.default_value());
        if program.may_be_absent[at] {
            differences.push(quote!(#at => self.#ident != #default,));
        }
        if !is_in_directive(program, at) {
            prints.push(quote!(#ir::__private::Request::Parameter(#at) => #methods::print(&self.#ident, #p),));
        }
    }
    for (number, call) in program.directives.iter().enumerate() {
        let [_, function] = directive_functions(&call.name, text);
        prints.push(quote!(#ir::__private::Request::Directive(#number) => { #function(self, #p); }));
    }
    quote! {
        Self::__syntax().print(
            #p,
            &|#request| match #request { #(#differences)* _ => true },
            &|#p, #request| match #request { #(#prints)* _ => {} },
        )
    }
}

fn is_in_directive(program: &Program, parameter: usize) -> bool {
    program.directives.iter().any(|call| call.parameters.contains(&parameter))
}
