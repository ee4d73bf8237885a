//! How an op is read and printed in its custom form: by two hooks, or by the program of a syntax string.
//!
//! The crate `isogloss-syntax` compiles the string. This module binds the program to the op's description, and the reader
//! and the printer each have one interpreter for all such programs.

use std::sync::OnceLock;

use isogloss_syntax::op::{self as syntax, Kind, Piece, Program, Shape, Source};
use isogloss_syntax::{Mistake, Names};

use super::description::{FieldId, OpDescription};
use super::print_plan::PrintPlan;
use super::read_plan::ReadPlan;
use super::rules::keep;
use super::{Arity, DefinitionError};
use crate::diagnostics::Parsed;
use crate::ir::{Op, OpState};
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
        Self { parse: keep(parse), print: keep(print) }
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
        if let Some(CustomForm::Syntax(compiled)) = &self.custom {
            let syntax = self.compile()?;
            compiled.get_or_init(|| syntax);
        }
        Ok(())
    }

    #[cold]
    fn compile(&self) -> Result<Box<OpSyntax>, DefinitionError> {
        let refuse = |why: &str| DefinitionError::new(self.name, format_args!("in its syntax: {why}"));
        let shape = self.shape();
        let program = syntax::compile(&shape, &self.syntax).map_err(|Mistake { message, .. }| refuse(&message))?;
        let mut directives = Vec::new();
        for (number, call) in program.directives.iter().enumerate() {
            let earlier_calls = program.directives[..number].iter().filter(|earlier| earlier.name == call.name).count();
            let found =
                self.directives.iter().filter(|(name, _)| name.as_str() == call.name).take(earlier_calls + 1).last();
            directives.push(found.ok_or_else(|| refuse(&format!("there is no directive `{}`", call.name)))?.1);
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
            });
        }
        for inference in &program.inferences {
            if let Source::Same(other) = inference.source
                && fields[other].kind.is_value()
            {
                fields[inference.field].types_at = fields[other].types_at;
            }
        }

        let lists_operands = program.spells(Piece::Operands);
        let lists_result_types = program.spells(Piece::AllTypes(Kind::Output));
        let counts_operands = shape.is_segmented(Kind::Operand) && !lists_operands;
        let counts_results = shape.is_segmented(Kind::Output) && !lists_result_types;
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
