//! How an op is read and printed in its custom form: by two hooks, or by the program of a syntax string.
//!
//! The crate `isogloss-syntax` compiles the string. This module binds the program to the op's description, and the reader
//! and the printer each have one interpreter for all such programs.

use std::sync::OnceLock;

use isogloss_syntax::op::{self as syntax, Kind, Piece, Program, Shape, Source};
use isogloss_syntax::{Mistake, Names, Rules};

use super::description::{FieldId, OpDescription};
use super::print_plan::PrintPlan;
use super::read_plan::ReadPlan;
use super::rules::keep;
use super::{Arity, DefinitionError};
use crate::diagnostics::Parsed;
use crate::ir::{Op, OpState};
use crate::support::Identifier;
use crate::{DirectiveArguments, DirectiveFields, Parser, Printer};

pub(crate) type PrintHook = &'static (dyn Fn(Op<'_>, &mut Printer<'_>) + Send + Sync);
type ParseHook = &'static (dyn Fn(&mut Parser<'_>, &mut OpState) -> Parsed<()> + Send + Sync);
type DirectiveHook =
    &'static (dyn for<'s> Fn(&mut Parser<'s>, &mut DirectiveArguments<'_, 's>) -> Parsed<()> + Send + Sync);

type DirectivePrintHook = &'static (dyn Fn(DirectiveFields<'_>, &mut Printer<'_>) + Send + Sync);

pub(crate) enum CustomForm {
    Hooks {
        parse: ParseHook,
        print: PrintHook,
    },
    /// The description's syntax string. That of a declaration is compiled when it is first needed, as a run uses few ops.
    Syntax(OnceLock<Box<OpSyntax>>),
}

/// What `custom<Name>(..)` stands for in an op's syntax string. One directive can serve any number of ops.
#[derive(Clone, Copy)]
pub struct Directive {
    pub(crate) parse: DirectiveHook,
    pub(crate) print: DirectivePrintHook,
    pub(crate) starts: &'static (dyn Fn(&Parser<'_>) -> bool + Send + Sync),
    takes: &'static (dyn Fn(&[ArgumentKind<'_>]) -> bool + Send + Sync),
    pub(crate) can_print: &'static (dyn Fn(DirectiveFields<'_>) -> bool + Send + Sync),
}

/// What an argument of a custom directive is, whether or not it stands in `ref(..)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ArgumentKind<'a> {
    /// A field of operands, or `operands`.
    Operands,
    /// A field of lists of operands.
    OperandLists,
    /// A `type(..)`.
    Types,
    /// A property or flag.
    Property,
    /// A field of regions.
    Regions,
    /// A field of successors.
    Successors,
    /// `attr-dict`
    Attributes,
    /// A string. Strings are listed last, and have no position among the arguments.
    Constant(&'a str),
}

/// The kinds of the arguments of `call`.
fn argument_kinds<'c>(call: &'c syntax::DirectiveCall, shape: &Shape<'_>) -> Vec<ArgumentKind<'c>> {
    let kind_of = |argument: &syntax::Argument| match argument.piece {
        Piece::Types(_) | Piece::AllTypes(_) => ArgumentKind::Types,
        Piece::Operands => ArgumentKind::Operands,
        Piece::Attributes => ArgumentKind::Attributes,
        Piece::Field(at) => match shape.fields[at].kind {
            Kind::Operand if shape.fields[at].arity == syntax::Arity::Lists => ArgumentKind::OperandLists,
            Kind::Operand | Kind::Output => ArgumentKind::Operands,
            Kind::Property | Kind::Flag => ArgumentKind::Property,
            Kind::Region => ArgumentKind::Regions,
            Kind::Successor => ArgumentKind::Successors,
        },
    };
    call.arguments.iter().map(kind_of).chain(call.constants.iter().map(|text| ArgumentKind::Constant(text))).collect()
}

impl Directive {
    /// `parse` reads the text, and sets each argument that is no `ref`. `print` is given valid ops only.
    pub fn new(
        parse: impl for<'s> Fn(&mut Parser<'s>, &mut DirectiveArguments<'_, 's>) -> Parsed<()> + Send + Sync + 'static,
        print: impl Fn(Op<'_>, &mut Printer<'_>) + Send + Sync + 'static,
    ) -> Self {
        Self::by_arguments(parse, move |fields, p| print(fields.op(), p))
    }

    /// The same for a directive that knows nothing of its op, and so prints from the fields that are its arguments.
    pub fn by_arguments(
        parse: impl for<'s> Fn(&mut Parser<'s>, &mut DirectiveArguments<'_, 's>) -> Parsed<()> + Send + Sync + 'static,
        print: impl Fn(DirectiveFields<'_>, &mut Printer<'_>) + Send + Sync + 'static,
    ) -> Self {
        Self { parse: keep(parse), print: keep(print), starts: &|_| true, takes: &|_| true, can_print: &|_| true }
    }

    /// The same directive, for only the calls whose arguments `takes` accepts. Several directives that take different
    /// arguments can share a name.
    #[must_use]
    pub fn taking(self, takes: impl Fn(&[ArgumentKind<'_>]) -> bool + Send + Sync + 'static) -> Self {
        Self { takes: keep(takes), ..self }
    }

    /// The same directive, with a test of whether its text is next. It is asked where the directive starts an optional
    /// group.
    #[must_use]
    pub fn starting(self, starts: impl Fn(&Parser<'_>) -> bool + Send + Sync + 'static) -> Self {
        Self { starts: keep(starts), ..self }
    }

    /// The same directive, with a test of whether its text can express these fields. [`Op::fits_syntax`] asks it.
    #[must_use]
    pub fn only_if(self, can_print: impl Fn(DirectiveFields<'_>) -> bool + Send + Sync + 'static) -> Self {
        Self { can_print: keep(can_print), ..self }
    }
}

/// A directive that any declared op can use by its name. With the option `directives(Name)` of [`op`](macro@crate::op),
/// `custom<Name>(..)` stands for the directive of the type `Name`.
pub trait SharedDirective {
    /// The directive.
    fn directive() -> Directive;
}

impl std::fmt::Debug for Directive {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Directive").finish_non_exhaustive()
    }
}

/// What the interpreters need to know of a field.
pub(crate) struct SyntaxField {
    pub(crate) kind: Kind,
    pub(crate) arity: syntax::Arity,
    /// Its position among the fields of its kind. For a property that is its slot.
    pub(crate) index: usize,
    pub(crate) is_optional: bool,
    /// Whether it and all fields of its kind before it are single, so that `index` is also its position in the op.
    pub(crate) is_fixed: bool,
    /// Where its type comes from, if the syntax leaves that out.
    pub(crate) source: Option<Source>,
    /// The field under which the reader keeps its types: another one, if it has the type of that operand or result.
    pub(crate) types_at: usize,
    /// The kind of type that `type(..)` of it spells without the name.
    pub(crate) implied_name: Option<Identifier>,
}

/// A program, bound to the description of its op.
pub(crate) struct OpSyntax {
    pub(crate) program: Program,
    pub(crate) fields: Vec<SyntaxField>,
    pub(crate) reading: ReadPlan,
    pub(crate) printing: PrintPlan,
    /// What each call of a directive in the program runs.
    pub(crate) directives: Vec<Directive>,
    /// Whether the operands, their types, and the types of the results are each spelled as one list.
    pub(crate) lists_operands: bool,
    pub(crate) lists_operand_types: bool,
    pub(crate) lists_result_types: bool,
    /// Whether the reader counts the operands of each group, and the results of each, for the property that holds that.
    pub(crate) counts_operands: bool,
    pub(crate) counts_results: bool,
    /// The properties that hold such counts, which the attribute dictionary leaves out.
    pub(crate) counted: Vec<&'static str>,
}

impl OpDescription {
    /// Sets the custom form to a syntax string. It may name the fields and the [directives](Self::directive), which can also
    /// be added afterwards.
    #[inline(never)]
    pub fn syntax_string(&mut self, text: impl Into<std::borrow::Cow<'static, str>>) -> &mut Self {
        self.syntax = text.into();
        self.custom = Some(CustomForm::Syntax(OnceLock::new()));
        self
    }

    /// Sets the custom form to a syntax string that was written for MLIR, and so need not keep the rules against
    /// ambiguity. The fields and directives must have been added. If there is a mistake, this returns it, and the op has
    /// no custom form.
    pub fn try_lenient_syntax_string(&mut self, text: &str) -> Result<(), String> {
        self.syntax = text.to_owned().into();
        self.syntax_rules = Rules::Lenient;
        self.custom = None;
        self.custom = Some(CustomForm::Syntax(self.compile()?.into()));
        Ok(())
    }

    /// Says why the op has no custom form. Text that tries one gets `why` in its error.
    pub fn missing_syntax(&mut self, why: &str) -> &mut Self {
        self.missing_syntax = Some(why.to_owned());
        self
    }

    /// Says what `custom<name>(..)` stands for in the syntax string. If one name is given several directives, the places
    /// where it stands take them in order.
    pub fn directive(&mut self, name: &str, directive: Directive) -> &mut Self {
        self.directives.push((name.into(), directive));
        self
    }

    /// Sets the custom form to two functions, which read and print all that follows the op's name. `print` is given valid ops
    /// only.
    pub fn syntax(
        &mut self,
        parse: impl Fn(&mut Parser<'_>, &mut OpState) -> Parsed<()> + Send + Sync + 'static,
        print: impl Fn(Op<'_>, &mut Printer<'_>) + Send + Sync + 'static,
    ) -> &mut Self {
        self.custom = Some(CustomForm::Hooks { parse: keep(parse), print: keep(print) });
        self
    }

    /// The program in `compiled`, which belongs to this description.
    #[inline]
    pub(crate) fn program<'a>(&self, compiled: &'a OnceLock<Box<OpSyntax>>) -> &'a OpSyntax {
        compiled.get_or_init(|| self.compile().expect("the macro has checked the syntax"))
    }

    /// Compiles the syntax string now, if there is one.
    pub(super) fn check_syntax(&self) -> Result<(), DefinitionError> {
        if let Some(CustomForm::Syntax(compiled)) = &self.custom
            && compiled.get().is_none()
        {
            let syntax =
                self.compile().map_err(|why| DefinitionError::new(self.name, format_args!("in its syntax: {why}")))?;
            compiled.get_or_init(|| syntax);
        }
        Ok(())
    }

    #[cold]
    fn compile(&self) -> Result<Box<OpSyntax>, String> {
        let shape = self.shape();
        let program =
            syntax::compile_with(&shape, &self.syntax, self.syntax_rules).map_err(|Mistake { message, .. }| message)?;
        let mut directives = Vec::new();
        for (number, call) in program.directives.iter().enumerate() {
            let earlier_calls = program.directives[..number].iter().filter(|earlier| earlier.name == call.name).count();
            let kinds = argument_kinds(call, &shape);
            let mut named = self.directives.iter().filter(|(name, _)| name.as_str() == call.name).peekable();
            let qualifier = if named.peek().is_some() { " that takes these arguments" } else { "" };
            let found = named.filter(|(_, directive)| (directive.takes)(&kinds)).take(earlier_calls + 1).last();
            directives.push(found.ok_or_else(|| format!("there is no directive `{}`{qualifier}", call.name))?.1);
        }

        let mut fields = Vec::new();
        for (at, (id, field)) in self.fields.iter().zip(&shape.fields).enumerate() {
            let mut up_to_here = shape.fields[..=at].iter().filter(|other| other.kind == field.kind);
            fields.push(SyntaxField {
                kind: field.kind,
                arity: field.arity,
                index: id.index,
                is_optional: field.is_optional(),
                is_fixed: up_to_here.all(|other| other.arity == syntax::Arity::One),
                source: program.inferences.iter().find(|it| it.field == at).map(|inference| inference.source),
                types_at: at,
                implied_name: self
                    .types_of(*id)
                    .and_then(|types| types.implied_name)
                    .filter(|_| field.arity == syntax::Arity::One),
            });
        }
        for inference in &program.inferences {
            if let Source::Same(other) = inference.source
                && fields[other].kind.is_value()
                && [syntax::Arity::One, fields[inference.field].arity].contains(&fields[other].arity)
            {
                fields[inference.field].types_at = fields[other].types_at;
            }
        }

        let lists_operands = program.spells(Piece::Operands);
        let lists_result_types = program.spells(Piece::AllTypes(Kind::Output));
        let counts_operands = self.operand_sizing.is_recorded(&self.operands) && !lists_operands;
        let counts_results = self.result_sizing.is_recorded(&self.results) && !lists_result_types;
        let mut counted = Vec::new();
        counted.extend(counts_operands.then_some("operandSegmentSizes"));
        counted.extend(counts_results.then_some("resultSegmentSizes"));
        for operand in &self.operands {
            if let Arity::Lists(lengths) = operand.arity {
                counted.push(lengths);
            }
        }
        Ok(Box::new(OpSyntax {
            reading: ReadPlan::new(&program, &fields, counts_operands || counts_results),
            printing: PrintPlan::new(&program, &fields),
            lists_operands,
            lists_operand_types: program.spells(Piece::AllTypes(Kind::Operand)),
            lists_result_types,
            counts_operands,
            counts_results,
            counted,
            program,
            fields,
            directives,
        }))
    }

    /// The fields as the compiler of syntax strings takes them.
    fn shape(&self) -> Shape<'static> {
        let fields: Vec<_> = self.fields.iter().enumerate().map(|(at, &id)| self.shape_of(at, id)).collect();
        let mut same_types = self.same_types.clone();
        if self.traits.iter().any(|it| it.name() == "SameType") {
            same_types.push((0..fields.len()).filter(|&at| fields[at].kind.is_value()).collect());
        }
        Shape { fields, same_types }
    }

    fn shape_of(&self, position: usize, id: FieldId) -> syntax::Field<'static> {
        let in_text = self.name_of(id);
        let in_rust =
            self.rust_names.iter().find(|(name, _)| *name == in_text).map_or(in_text, |&(_, in_rust)| in_rust);
        syntax::Field {
            names: Names { in_text, in_rust },
            kind: id.kind,
            arity: match self.arity_of(id) {
                Arity::One => syntax::Arity::One,
                Arity::Optional => syntax::Arity::Optional,
                Arity::Many => syntax::Arity::Many,
                Arity::Lists(_) => syntax::Arity::Lists,
            },
            has_default: id.kind == Kind::Property && self.properties[id.index].default.is_some(),
            inferred_from: self.inferred.iter().find(|it| it.field == position).map(|it| it.inputs.clone()),
            may_be_exact: self.types_of(id).is_some_and(|types| types.is_exact()),
        }
    }
}

impl Op<'_> {
    /// Whether the syntax string of this valid op can express it: the types that the string leaves out are those that
    /// the reader [assumes](OpDescription::assume_types), and each directive that is printed [can print](Directive::only_if) its fields.
    /// It is meant for [`OpDescription::custom_if`].
    pub fn fits_syntax(self) -> bool {
        let description = self.name().description();
        let Some(CustomForm::Syntax(compiled)) = &description.custom else { return true };
        let syntax = description.program(compiled);
        syntax.program.inferences.iter().all(|&inference| description.is_inferred_right(self, inference))
            && (syntax.directives.is_empty() || DirectiveFields::can_all_print(self, syntax, &syntax.program.print))
    }
}
