//! The interpreter of the syntax strings of types and attributes.
//!
//! It knows the order of the parameters and the text around them. The parameters themselves are Rust fields in one case and
//! attributes in another, so it asks its caller to read or print each.

use isogloss_syntax::payload::{self, Anchors, Item, Parameter, Program, Read, Start};
use isogloss_syntax::{Mistake, Names, Print, Rules};
use smallvec::SmallVec;

use crate::diagnostics::Parsed;
use crate::{Parser, Printer};

/// What the interpreter asks its caller to read or print.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    /// The parameter at this position.
    Parameter(usize),
    /// The custom directive with this number, counted in the order of the syntax.
    Directive(usize),
}

/// The compiled syntax of a type or attribute.
#[derive(Debug)]
pub struct PayloadSyntax {
    pub(super) program: Program,
    parameters: Vec<Parameter<'static>>,
}

/// How the caller reads parameters.
struct Reading<'r, 's> {
    starts: &'r dyn Fn(&Parser<'s>, usize) -> bool,
    read: &'r mut dyn FnMut(&mut Parser<'s>, Request) -> Parsed<()>,
}

/// How the caller prints them.
struct Printing<'r> {
    differs_from_default: &'r dyn Fn(usize) -> bool,
    print: &'r dyn Fn(&mut Printer<'_>, Request),
}

impl PayloadSyntax {
    pub(super) fn new(parameters: Vec<Parameter<'static>>, text: &str, rules: Rules) -> Result<Self, Mistake> {
        Ok(Self { program: payload::compile_with(&parameters, text, rules)?, parameters })
    }

    /// The syntax of a declaration, which the macro has checked. Each parameter is given as its name in text, its name in
    /// Rust, and whether `struct(..)` may leave it out.
    pub fn declared(parameters: &[(&'static str, &'static str, bool)], text: &str) -> Self {
        let parameter = |&(in_text, in_rust, is_optional)| Parameter { names: Names { in_text, in_rust }, is_optional };
        Self::new(parameters.iter().map(parameter).collect(), text, Rules::Strict)
            .expect("the macro has checked the syntax")
    }

    /// Reads what follows the name. `starts` tells whether a parameter is next in the text.
    pub fn read<'s>(
        &self,
        p: &mut Parser<'s>,
        starts: &dyn Fn(&Parser<'s>, usize) -> bool,
        read: &mut dyn FnMut(&mut Parser<'s>, Request) -> Parsed<()>,
    ) -> Parsed<()> {
        self.read_steps(p, &self.program.read, &mut Reading { starts, read })
    }

    fn read_steps<'s>(&self, p: &mut Parser<'s>, steps: &[Read], reading: &mut Reading<'_, 's>) -> Parsed<()> {
        for step in steps {
            match step {
                Read::Literal(literal) => p.expect(literal)?,
                Read::Item(Item::Parameter(at)) => (reading.read)(p, Request::Parameter(*at))?,
                Read::Item(Item::Directive(number)) => (reading.read)(p, Request::Directive(*number))?,
                Read::Item(Item::Struct(members)) => self.read_struct(p, members, reading)?,
                Read::Choice { start, then, otherwise } => {
                    let is_there = match start {
                        Start::Literal(literal) => p.is_at(literal),
                        Start::Parameter(at) => (reading.starts)(p, *at),
                        Start::Member(members) => members.iter().any(|&at| p.is_at(self.name(at))),
                    };
                    self.read_steps(p, if is_there { then } else { otherwise }, reading)?;
                }
            }
        }
        Ok(())
    }

    fn name(&self, at: usize) -> &'static str {
        self.parameters[at].names.in_text
    }

    fn read_struct<'s>(&self, p: &mut Parser<'s>, members: &[usize], reading: &mut Reading<'_, 's>) -> Parsed<()> {
        let start = p.offset();
        let mut given = SmallVec::<[usize; 8]>::new();
        let mut has_more = ![">", ")", "]", "}"].iter().any(|close| p.is_at(close));
        while has_more {
            let Some(&at) = members.iter().find(|&&at| p.is_at(self.name(at))) else {
                let names: Vec<&str> = members.iter().map(|&at| self.name(at)).collect();
                return Err(p.error(format_args!("expected one of `{}`", names.join("`, `"))));
            };
            if given.contains(&at) {
                return Err(p.error(format_args!("`{}` is given twice", self.name(at))));
            }
            given.push(at);
            p.expect(self.name(at))?;
            p.expect("=")?;
            (reading.read)(p, Request::Parameter(at))?;
            has_more = p.eat(",");
        }
        match members.iter().find(|&&at| !self.parameters[at].is_optional && !given.contains(&at)) {
            Some(&at) => Err(p.error_at(start, format_args!("the parameter `{}` is missing", self.name(at)))),
            None => Ok(()),
        }
    }

    /// Prints what follows the name. `differs_from_default` is asked only about parameters that the text may leave out.
    pub fn print(
        &self,
        p: &mut Printer<'_>,
        differs_from_default: &dyn Fn(usize) -> bool,
        print: &dyn Fn(&mut Printer<'_>, Request),
    ) {
        self.print_steps(p, &self.program.print, &Printing { differs_from_default, print });
    }

    fn print_steps(&self, p: &mut Printer<'_>, steps: &[Print<Item, Anchors>], printing: &Printing<'_>) {
        for step in steps {
            match step {
                Print::Text(text) => _ = p.text(text),
                Print::SoftBreak => _ = p.soft_break(),
                Print::Newline => _ = p.newline(),
                Print::Value(Item::Parameter(at)) => (printing.print)(p, Request::Parameter(*at)),
                Print::Value(Item::Directive(number)) => (printing.print)(p, Request::Directive(*number)),
                Print::Value(Item::Struct(members)) => {
                    let is_shown =
                        |&&at: &&usize| !self.parameters[at].is_optional || (printing.differs_from_default)(at);
                    p.list_with(members.iter().filter(is_shown), |p, &at| {
                        (printing.print)(p.text(self.name(at)).text(" = "), Request::Parameter(at));
                        p
                    });
                }
                Print::Choice { condition, then, otherwise } => {
                    let is_shown = condition.iter().any(|&at| (printing.differs_from_default)(at));
                    self.print_steps(p, if is_shown { then } else { otherwise }, printing);
                }
            }
        }
    }
}
