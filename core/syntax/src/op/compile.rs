//! Turning the elements of an op's syntax into a program.

use super::{
    Anchors, Argument, Arity, Branch, DirectiveCall, Item, Kind, Piece, Program, Read, Shape, SpelledProperty,
    completeness,
};
use crate::element::{self, Element, first_visible};
use crate::layout::Layout;
use crate::{Mistake, Rules, fail, fail_at};

pub(super) type OpLayout = Layout<Item, Anchors>;

/// Compiles the syntax string `text` for an op with these fields.
pub fn compile(shape: &Shape<'_>, text: &str) -> Result<Program, Mistake> {
    compile_with(shape, text, Rules::Strict)
}

/// [`compile`] by these `rules`.
pub fn compile_with(shape: &Shape<'_>, text: &str, rules: Rules) -> Result<Program, Mistake> {
    let mut compiler = Compiler {
        shape,
        is_strict: rules == Rules::Strict,
        spelled: Vec::new(),
        within: Vec::new(),
        properties: Vec::new(),
        directives: Vec::new(),
        has_property_dictionary: false,
    };
    let mut layout = Layout::for_op();
    let read = compiler.elements(&element::parse(text)?, &mut layout)?;
    let inferences = completeness::check(shape, &compiler.spelled, rules)?;
    let Compiler { spelled, properties, directives, has_property_dictionary, .. } = compiler;
    Ok(Program { read, print: layout.finish(), directives, inferences, properties, spelled, has_property_dictionary })
}

pub(super) struct Compiler<'a> {
    pub(super) shape: &'a Shape<'a>,
    pub(super) is_strict: bool,
    /// The pieces that the elements so far have spelled.
    spelled: Vec<Piece>,
    /// The parts of optional groups that the current element stands in, the innermost last.
    pub(super) within: Vec<Branch>,
    properties: Vec<SpelledProperty>,
    pub(super) directives: Vec<DirectiveCall>,
    has_property_dictionary: bool,
}

impl Compiler<'_> {
    fn name(&self, position: usize) -> &str {
        self.shape.fields[position].names.in_rust
    }

    pub(super) fn is_flag(&self, piece: Piece) -> bool {
        matches!(piece, Piece::Field(position) if self.shape.fields[position].kind == Kind::Flag)
    }

    pub(super) fn misplaced_flag_error<T>(&self, position: usize) -> Result<T, Mistake> {
        let name = self.name(position);
        fail_at(position, format!("a flag is spelled by a keyword in a group of its own: (`{name}` ${name}^)?"))
    }

    /// The position of the field of `kind`, if there is just one.
    fn only_field(&self, kind: Kind) -> Option<usize> {
        let mut positions = self.shape.positions(kind);
        positions.next().filter(|_| positions.next().is_none())
    }

    /// The piece that `element` refers to. If the op has only one field of operands, `operands` means that field.
    pub(super) fn piece(&self, element: &Element) -> Result<Piece, Mistake> {
        match element {
            Element::Variable(name) => match self.shape.fields.iter().position(|field| field.names.contains(name)) {
                Some(position) => Ok(Piece::Field(position)),
                None => fail(format!("`${name}` is no field of the op")),
            },
            Element::Word(word) if word == "operands" => {
                Ok(self.only_field(Kind::Operand).map_or(Piece::Operands, Piece::Field))
            }
            Element::Word(word)
                if word == "regions"
                    && let Some(only) = self.only_field(Kind::Region) =>
            {
                Ok(Piece::Field(only))
            }
            Element::Word(word)
                if word == "successors"
                    && let Some(only) = self.only_field(Kind::Successor) =>
            {
                Ok(Piece::Field(only))
            }
            Element::Word(word) if word == "attr-dict" && !self.is_strict => Ok(Piece::Attributes),
            Element::Directive(name, arguments) if name == "type" && arguments.len() == 1 => {
                self.types_of(&arguments[0])
            }
            Element::Word(word) | Element::Directive(word, _) if word != "type" => {
                fail(format!("`{word}` cannot stand here"))
            }
            _ => fail("expected a field such as `$name`, or `type(..)` of one"),
        }
    }

    /// The piece that `type(element)` refers to.
    pub(super) fn types_of(&self, element: &Element) -> Result<Piece, Mistake> {
        if matches!(element, Element::Word(word) if word == "results") {
            return Ok(self.only_field(Kind::Output).map_or(Piece::AllTypes(Kind::Output), Piece::Types));
        }
        match self.piece(element)? {
            Piece::Field(position) if self.shape.fields[position].kind.is_value() => Ok(Piece::Types(position)),
            Piece::Operands => Ok(Piece::AllTypes(Kind::Operand)),
            _ => fail("`type` takes an operand, a result, `operands` or `results`"),
        }
    }

    /// Notes that the syntax spells `piece` here, and fails if it may not.
    fn spell(&mut self, piece: Piece) -> Result<(), Mistake> {
        let is_in_group = !self.within.is_empty();
        let is_repeated = self.spelled.contains(&piece);
        self.spelled.push(piece);
        let Some(position) = piece.field() else {
            if (is_in_group && self.is_strict) || is_repeated {
                return fail("`attr-dict`, `operands` and `results` stand once, and outside of optional groups");
            }
            return Ok(());
        };

        let field = &self.shape.fields[position];
        let name = self.name(position);
        if is_repeated {
            return fail_at(position, format!("the syntax spells `{name}` or its type twice"));
        }
        if is_in_group && self.is_strict && !field.is_optional() {
            return fail_at(position, format!("`{name}` is required, so it cannot stand in an optional group"));
        }
        if field.kind == Kind::Output && piece == Piece::Field(position) {
            let message = format!("a result is named before the op, so the syntax can only spell `type(${name})`");
            return fail_at(position, message);
        }
        if field.kind.is_property() {
            self.properties.push(SpelledProperty { field: position, within: self.within.clone() });
        }
        Ok(())
    }

    /// Appends the printer of `elements` to `layout`, and returns their reader.
    pub(super) fn elements(&mut self, elements: &[Element], layout: &mut OpLayout) -> Result<Vec<Read>, Mistake> {
        let mut steps = Vec::new();
        for (position, element) in elements.iter().enumerate() {
            if let Some(next) = first_visible(&elements[position + 1..]).filter(|_| self.is_strict) {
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
                Element::Word(word) if word == "prop-dict" => {
                    self.has_property_dictionary = true;
                    layout.value_with_own_space(Item::Properties);
                    steps.push(Read::Item(Item::Properties));
                }
                // With a fixed number of operands, `operands` is short for `$a, $b, ...`.
                Element::Word(word) if word == "operands" && self.has_fixed_operands() => {
                    steps.extend(self.each_field(Kind::Operand, layout)?);
                }
                Element::Word(word) if word == "regions" => steps.extend(self.each_field(Kind::Region, layout)?),
                Element::Word(word) if word == "successors" => steps.extend(self.each_field(Kind::Successor, layout)?),
                Element::Optional { then, otherwise, anchor, is_inverted } => {
                    steps.push(self.optional(then, otherwise, anchor, *is_inverted, layout)?)
                }
                Element::Clauses(clauses) => steps.push(self.clauses(clauses, layout)?),
                _ => match self.item(element)? {
                    Item::Piece(piece @ Piece::Field(position))
                        if self.is_flag(piece) && self.is_only_anchor(piece) =>
                    {
                        steps.push(Read::Flag(position))
                    }
                    Item::Piece(piece @ Piece::Field(position)) if self.is_flag(piece) && self.is_strict => {
                        return self.misplaced_flag_error(position);
                    }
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

    /// Compiles all fields of one kind, with commas between them.
    fn each_field(&mut self, kind: Kind, layout: &mut OpLayout) -> Result<Vec<Read>, Mistake> {
        let names = self.shape.positions(kind).map(|position| self.shape.fields[position].names.in_text);
        let each = element::with_commas(names.map(|name| Element::Variable(name.to_owned())));
        self.elements(&each, layout)
    }

    /// Whether `piece` alone decides that the innermost group is printed. A flag there needs no text of its own: it is
    /// set if the group is present. Anywhere else, MLIR spells a flag `unit`.
    fn is_only_anchor(&self, piece: Piece) -> bool {
        self.within.last().is_some_and(|branch| branch.is_main && branch.anchors == [piece])
    }

    fn has_fixed_operands(&self) -> bool {
        let mut operands = self.shape.positions(Kind::Operand).peekable();
        operands.peek().is_some() && operands.all(|position| self.shape.fields[position].arity == Arity::One)
    }

    /// Fails if the syntax is ambiguous here, because the reader of `element` would consume the start of `next`.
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
            if piece.field().is_some_and(|position| self.shape.fields[position].arity == Arity::Lists) {
                return fail("lists of operands cannot stand in `functional-type`");
            }
        }
        Ok(Item::FunctionalType(pieces))
    }

    fn directive(&mut self, name: &str, elements: &[Element]) -> Result<Item, Mistake> {
        let mut arguments = Vec::new();
        let mut constants = Vec::new();
        for element in elements {
            let argument = match element {
                Element::Constant(text) if !self.is_strict => {
                    constants.push(text.clone());
                    continue;
                }
                Element::Directive(word, inner) if word == "ref" && inner.len() == 1 => {
                    Argument { piece: self.reference(&inner[0])?, is_reference: true }
                }
                _ => {
                    let piece = self.piece(element)?;
                    self.spell(piece)?;
                    Argument { piece, is_reference: false }
                }
            };
            arguments.push(argument);
        }
        self.directives.push(DirectiveCall { name: name.to_owned(), arguments, constants });
        Ok(Item::Directive(self.directives.len() - 1))
    }

    /// The piece that `ref(element)` refers to.
    fn reference(&self, element: &Element) -> Result<Piece, Mistake> {
        let piece = self.piece(element)?;
        match piece.field() {
            _ if !self.is_strict => Ok(piece),
            None => fail("`ref` takes one field or its type"),
            Some(_) if !self.spelled.contains(&piece) => fail("`ref` takes what the syntax has spelled before"),
            Some(position) if self.shape.fields[position].kind == Kind::Region => fail("`ref` cannot take a region"),
            Some(_) => Ok(piece),
        }
    }
}
