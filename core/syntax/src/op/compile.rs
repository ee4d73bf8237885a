//! Turning the elements of an op's syntax into a program, and checking that they spell all of the op, once.

use super::{
    Anchors, Argument, Arity, Branch, DirectiveCall, Inference, Item, Kind, Piece, Program, Read, Shape,
    SpelledProperty,
};
use crate::element::{self, Element, first_visible};
use crate::layout::Layout;
use crate::{Mistake, fail, fail_at};

pub(super) type OpLayout = Layout<Item, Anchors>;

/// The program of the syntax `text` for an op with these fields.
pub fn compile(shape: &Shape<'_>, text: &str) -> Result<Program, Mistake> {
    let mut compiler =
        Compiler { shape, spelled: Vec::new(), within: Vec::new(), properties: Vec::new(), directives: Vec::new() };
    let mut layout = Layout::for_op();
    let read = compiler.elements(&element::parse(text)?, &mut layout)?;
    let inferences = compiler.check_complete()?;
    let Compiler { spelled, properties, directives, .. } = compiler;
    Ok(Program { read, print: layout.finish(), directives, inferences, properties, spelled })
}

pub(super) struct Compiler<'a> {
    pub(super) shape: &'a Shape<'a>,
    spelled: Vec<Piece>,
    /// The parts of optional groups that the current element stands in, the innermost last.
    pub(super) within: Vec<Branch>,
    properties: Vec<SpelledProperty>,
    directives: Vec<DirectiveCall>,
}

impl Compiler<'_> {
    fn name(&self, at: usize) -> &str {
        self.shape.fields[at].names.in_rust
    }

    pub(super) fn is_flag(&self, piece: Piece) -> bool {
        matches!(piece, Piece::Field(at) if self.shape.fields[at].kind == Kind::Flag)
    }

    pub(super) fn bare_flag<T>(&self, at: usize) -> Result<T, Mistake> {
        let name = self.name(at);
        fail_at(at, format!("a flag is spelled by a keyword in a group of its own: (`{name}` ${name}^)?"))
    }

    /// The position of the field of `kind`, if there is just one.
    fn only(&self, kind: Kind) -> Option<usize> {
        let mut positions = self.shape.positions(kind);
        positions.next().filter(|_| positions.next().is_none())
    }

    /// What `element` names.
    pub(super) fn piece(&self, element: &Element) -> Result<Piece, Mistake> {
        match element {
            Element::Variable(name) => match self.shape.fields.iter().position(|field| field.names.contains(name)) {
                Some(at) => Ok(Piece::Field(at)),
                None => fail(format!("`${name}` is no field of the op")),
            },
            Element::Word(word) if word == "operands" => {
                Ok(self.only(Kind::Operand).map_or(Piece::Operands, Piece::Field))
            }
            Element::Directive(name, arguments) if name == "type" && arguments.len() == 1 => {
                self.types_of(&arguments[0])
            }
            Element::Word(word) | Element::Directive(word, _) if word != "type" => {
                fail(format!("`{word}` cannot stand here"))
            }
            _ => fail("expected a field such as `$name`, or `type(..)` of one"),
        }
    }

    /// What `type(element)` names.
    fn types_of(&self, element: &Element) -> Result<Piece, Mistake> {
        if matches!(element, Element::Word(word) if word == "results") {
            return Ok(self.only(Kind::Output).map_or(Piece::AllTypes(Kind::Output), Piece::Types));
        }
        match self.piece(element)? {
            Piece::Field(at) if self.shape.fields[at].kind.is_value() => Ok(Piece::Types(at)),
            Piece::Operands => Ok(Piece::AllTypes(Kind::Operand)),
            _ => fail("`type` takes an operand, a result, `operands` or `results`"),
        }
    }

    /// Notes that the syntax spells `piece` here.
    fn spell(&mut self, piece: Piece) -> Result<(), Mistake> {
        let is_in_group = !self.within.is_empty();
        if let Some(at) = piece.field() {
            let (field, name) = (&self.shape.fields[at], self.name(at));
            if self.spelled.contains(&piece) {
                return fail_at(at, format!("the syntax spells `{name}` or its type twice"));
            } else if is_in_group && !field.is_optional() {
                return fail_at(at, format!("`{name}` is required, so it cannot stand in an optional group"));
            } else if field.kind == Kind::Output && piece == Piece::Field(at) {
                let message = format!("a result is named before the op, so the syntax can only spell `type(${name})`");
                return fail_at(at, message);
            } else if field.kind.is_property() {
                self.properties.push(SpelledProperty { field: at, within: self.within.clone() });
            }
        } else if is_in_group || self.spelled.contains(&piece) {
            return fail("`attr-dict`, `operands` and `results` stand once, and outside of optional groups");
        }
        self.spelled.push(piece);
        Ok(())
    }

    /// Appends the printer of `elements` to `layout`, and returns their reader.
    pub(super) fn elements(&mut self, elements: &[Element], layout: &mut OpLayout) -> Result<Vec<Read>, Mistake> {
        let mut steps = Vec::new();
        for (position, element) in elements.iter().enumerate() {
            if let Some(next) = first_visible(&elements[position + 1..]) {
                self.check_neighbours(element, next)?;
            }
            match element {
                Element::Literal(literal) => {
                    layout.literal(literal);
                    steps.push(Read::Literal(literal.clone()));
                }
                Element::Space(space) => layout.whitespace(*space),
                Element::Word(word) if word.starts_with("attr-dict") => {
                    self.spell(Piece::Attributes)?;
                    let item = Item::Attributes { has_keyword: word != "attr-dict" };
                    layout.value_with_own_space(item);
                    steps.push(Read::Item(item));
                }
                Element::Word(word) if word == "operands" && self.has_fixed_operands() => {
                    let names = self.shape.positions(Kind::Operand).map(|at| self.shape.fields[at].names.in_text);
                    let each = element::with_commas(names.map(|name| Element::Variable(name.to_owned())));
                    steps.extend(self.elements(&each, layout)?);
                }
                Element::Optional { then, otherwise, anchor } => {
                    steps.push(self.optional(then, otherwise, anchor, layout)?)
                }
                Element::Clauses(clauses) => steps.push(self.clauses(clauses, layout)?),
                _ => match self.item(element)? {
                    Item::Piece(piece @ Piece::Field(at)) if self.is_flag(piece) => steps.push(self.flag(at)?),
                    item => {
                        layout.value(item);
                        steps.push(Read::Item(item));
                    }
                },
            }
        }
        Ok(steps)
    }

    fn item(&mut self, element: &Element) -> Result<Item, Mistake> {
        match element {
            Element::Directive(name, sides) if name == "functional-type" => self.functional_type(sides),
            Element::Custom(name, arguments) => self.directive(name, arguments),
            _ => {
                let piece = self.piece(element)?;
                self.spell(piece)?;
                Ok(Item::Piece(piece))
            }
        }
    }

    /// The group around a flag is all that spells it, so the flag alone must decide whether that is printed.
    fn flag(&self, at: usize) -> Result<Read, Mistake> {
        match self.within.last() {
            Some(branch) if branch.is_main && branch.anchors == [Piece::Field(at)] => Ok(Read::Flag(at)),
            _ => self.bare_flag(at),
        }
    }

    fn has_fixed_operands(&self) -> bool {
        let mut operands = self.shape.positions(Kind::Operand).peekable();
        operands.peek().is_some() && operands.all(|at| self.shape.fields[at].arity == Arity::One)
    }

    /// Fails if the reader of `element` would take the start of `next` for its own.
    fn check_neighbours(&self, element: &Element, next: &Element) -> Result<(), Mistake> {
        let field_of = |element| Some(&self.shape.fields[self.piece(element).ok()?.field()?]);
        if matches!(element, Element::Word(word) if word == "attr-dict")
            && let Some(region) = field_of(next).filter(|field| field.kind == Kind::Region)
        {
            let name = region.names.in_text;
            let remedy = "use `attr-dict-with-keyword`, or put it first";
            return fail(format!("the region `{name}` would be read as attributes; {remedy}"));
        }
        if matches!(next, Element::Literal(literal) if literal == ",")
            && let Some(list) = field_of(element).filter(|field| matches!(field.arity, Arity::Many | Arity::Lists))
        {
            let name = list.names.in_text;
            return fail(format!("the list `{name}` would take the `,` after it for its own; put it in brackets"));
        }
        Ok(())
    }

    fn functional_type(&mut self, sides: &[Element]) -> Result<Item, Mistake> {
        let [inputs, results] = sides else { return fail("`functional-type` takes the inputs and the results") };
        let pieces = [self.types_of(inputs)?, self.types_of(results)?];
        for piece in pieces {
            self.spell(piece)?;
            if piece.field().is_some_and(|at| self.shape.fields[at].arity == Arity::Lists) {
                return fail("lists of operands cannot stand in `functional-type`");
            }
        }
        Ok(Item::FunctionalType(pieces))
    }

    fn directive(&mut self, name: &str, elements: &[Element]) -> Result<Item, Mistake> {
        let mut arguments = Vec::new();
        for element in elements {
            arguments.push(match element {
                Element::Directive(word, inner) if word == "ref" && inner.len() == 1 => {
                    Argument { piece: self.reference(&inner[0])?, is_reference: true }
                }
                _ => {
                    let piece = self.piece(element)?;
                    self.spell(piece)?;
                    Argument { piece, is_reference: false }
                }
            });
        }
        self.directives.push(DirectiveCall { name: name.to_owned(), arguments });
        Ok(Item::Directive(self.directives.len() - 1))
    }

    /// What `ref(element)` names.
    fn reference(&self, element: &Element) -> Result<Piece, Mistake> {
        let piece = self.piece(element)?;
        match piece.field() {
            None => fail("`ref` takes one field or its type"),
            Some(_) if !self.spelled.contains(&piece) => fail("`ref` takes what the syntax has spelled before"),
            Some(at) if self.shape.fields[at].kind == Kind::Region => fail("`ref` cannot take a region"),
            Some(_) => Ok(piece),
        }
    }

    /// Fails unless the syntax says enough to make the op, and returns how the remaining types follow.
    fn check_complete(&self) -> Result<Vec<Inference>, Mistake> {
        let (fields, spells) = (&self.shape.fields, |piece| self.spelled.contains(&piece));
        if !spells(Piece::Attributes) {
            return fail("`attr-dict` is missing, for the attributes that it does not spell");
        }
        if spells(Piece::Operands) && !spells(Piece::AllTypes(Kind::Operand)) {
            return fail("`operands` of varying number need `type(operands)`");
        }
        let is_in_list_of_all = |at: usize| spells(Piece::AllTypes(fields[at].kind));
        let known = (0..fields.len()).map(|at| !fields[at].kind.is_value() || spells(Piece::Types(at))).collect();
        let mut inferences = self.shape.infer_types(known, |at| !is_in_list_of_all(at));
        inferences.retain(|inference| !is_in_list_of_all(inference.field));

        for (at, field) in fields.iter().enumerate() {
            let (name, is_among_operands) = (self.name(at), field.kind == Kind::Operand && spells(Piece::Operands));
            let must_be_spelled = matches!(field.kind, Kind::Operand | Kind::Region | Kind::Successor);
            if must_be_spelled && !spells(Piece::Field(at)) && !is_among_operands {
                return fail_at(at, format!("the {} `{name}` is missing from the syntax", field.kind.noun()));
            }
            if is_among_operands && spells(Piece::Field(at)) || spells(Piece::Types(at)) && is_in_list_of_all(at) {
                return fail_at(at, format!("the syntax spells `{name}` or its type twice"));
            }
            let is_inferred = inferences.iter().any(|inference| inference.field == at);
            if field.kind.is_value() && !spells(Piece::Types(at)) && !is_in_list_of_all(at) && !is_inferred {
                let message = format!("the type of `{name}` cannot be inferred; add `type(${name})` to the syntax");
                return fail_at(at, message);
            }
        }
        Ok(inferences)
    }
}
