//! The parts of an op's syntax that may be absent: optional groups and the clauses of `oilist`.
//!
//! The reader and the printer decide differently whether a group is there. The reader looks at the next token, so a
//! group needs a recognisable [`Start`]. The printer looks at the op, and prints the group if the op has any of its
//! [`Anchors`].

use super::compile::{Compiler, OpLayout};
use super::{Anchors, Branch, Clause, Piece, Read, Start};
use crate::element::{Element, first_visible};
use crate::{Mistake, fail};

impl Compiler<'_> {
    /// The pieces that `elements` spell.
    fn pieces_in(&self, elements: &[Element]) -> Vec<Piece> {
        let mut pieces = Vec::new();
        for element in elements {
            match element {
                Element::Custom(_, inner) | Element::Optional { then: inner, .. } => {
                    pieces.extend(self.pieces_in(inner))
                }
                _ => pieces.extend(self.piece(element)),
            }
        }
        pieces
    }

    /// Compiles a group that prints `then` if the op has any of `anchors`, and `otherwise` if not. It returns the
    /// readers of those two parts.
    fn choice(
        &mut self,
        anchors: &Anchors,
        then: &[Element],
        otherwise: &[Element],
        layout: &mut OpLayout,
    ) -> Result<[Vec<Read>; 2], Mistake> {
        layout.choice(anchors.clone(), |layout, is_main| {
            self.within.push(Branch { anchors: anchors.clone(), is_main });
            let steps = self.elements(if is_main { then } else { otherwise }, layout);
            self.within.pop();
            steps
        })
    }

    pub(super) fn optional(
        &mut self,
        then: &[Element],
        otherwise: &[Element],
        anchor: &Element,
        is_inverted: bool,
        layout: &mut OpLayout,
    ) -> Result<Read, Mistake> {
        let start = match first_visible(then) {
            Some(Element::Literal(literal)) => Start::Literal(literal.clone()),
            // The directive is compiled next, and so gets this number.
            Some(Element::Custom(..)) if !self.is_strict && !is_inverted => Start::Directive(self.directives.len()),
            Some(first @ (Element::Variable(_) | Element::Directive(..) | Element::Word(_))) => match self
                .piece(first)?
            {
                piece @ Piece::Field(position) if self.is_flag(piece) => return self.misplaced_flag_error(position),
                piece => Start::Piece(piece),
            },
            _ => return fail("an optional group starts with a literal, a field or a type"),
        };
        if is_inverted {
            let anchors = self.anchors(anchor, otherwise)?;
            let [otherwise, then] = self.choice(&anchors, otherwise, then, layout)?;
            return Ok(Read::Choice { start, then, otherwise });
        }
        let anchors = self.anchors(anchor, then)?;
        let [then, otherwise] = self.choice(&anchors, then, otherwise, layout)?;
        Ok(Read::Choice { start, then, otherwise })
    }

    /// The anchors of the group of these `elements`, in which `marked` has the `^`.
    fn anchors(&self, marked: &Element, elements: &[Element]) -> Result<Anchors, Mistake> {
        let mut anchors = match marked {
            Element::Custom(_, arguments) => self.pieces_in(arguments),
            Element::Directive(name, sides) if name == "functional-type" => {
                sides.iter().map(|side| self.types_of(side)).collect::<Result<_, _>>()?
            }
            Element::Variable(_) | Element::Directive(..) | Element::Word(_) => vec![self.piece(marked)?],
            _ => Vec::new(),
        };
        let Some(&first) = anchors.first() else {
            return fail("`^` must follow a field, a type, or a custom directive that spells one");
        };
        if self.is_flag(first) {
            return Ok(anchors);
        }
        // If the group is not printed, its properties go to `attr-dict`. Its operands, results and regions would be
        // lost, so they are anchors too.
        for piece in self.pieces_in(elements) {
            let is_new = anchors.iter().all(|anchor| anchor.field() != piece.field());
            let field = piece.field().map(|position| &self.shape.fields[position]);
            if is_new && field.is_some_and(|field| !field.kind.is_property() && field.is_optional()) {
                anchors.push(piece);
            }
        }
        Ok(anchors)
    }

    pub(super) fn clauses(&mut self, clauses: &[Vec<Element>], layout: &mut OpLayout) -> Result<Read, Mistake> {
        let mut compiled = Vec::new();
        for clause in clauses {
            let anchors = self.pieces_in(clause);
            let keyword = match clause.first() {
                Some(Element::Literal(keyword)) if !anchors.is_empty() => keyword,
                _ => return fail("each clause of `oilist` starts with a keyword, and spells a field"),
            };
            let [steps, _] = self.choice(&anchors, clause, &[], layout)?;
            compiled.push(Clause { keyword: keyword.clone(), steps });
        }
        Ok(Read::Clauses(compiled))
    }
}
