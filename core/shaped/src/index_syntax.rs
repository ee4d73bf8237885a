//! The text of a list of mixed indices, for syntax strings and for custom forms that are written by hand.

use isogloss_ir::attributes::DenseArray;
use isogloss_ir::define::{Directive, SharedDirective};
use isogloss_ir::{
    Attribute, DirectiveArguments, DirectiveFields, Parsed, Parser, Printer, ShortList, Type, ValueName,
};

use crate::{DYNAMIC, IndexList, MixedIndex};

/// The directive `custom<DynamicIndexList>($operands, $statics)`, which stands for a list such as `[%i, 4]`.
///
/// Further arguments may follow, in any order:
///
/// | Argument | Effect |
/// |---|---|
/// | A property that is a dense array of `i1` | An index may be scalable, as in `[2, [4]]`. The array says which are. |
/// | `type($operands)` | Each operand is followed by its type, as in `[%i : i32, 4]`. |
#[derive(Debug)]
pub enum DynamicIndexList {}

impl SharedDirective for DynamicIndexList {
    fn directive() -> Directive {
        IndexListSyntax::SQUARE.directive()
    }
}

/// [`DynamicIndexList`] in parentheses: `(%i, 4)`.
#[derive(Debug)]
pub enum ParenthesizedIndexList {}

impl SharedDirective for ParenthesizedIndexList {
    fn directive() -> Directive {
        IndexListSyntax::PARENTHESES.directive()
    }
}

/// How a list of mixed indices is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IndexListSyntax {
    open: &'static str,
    close: &'static str,
    has_types: bool,
    allows_scalable: bool,
}

/// A list of mixed indices that has been read.
#[derive(Default)]
#[non_exhaustive]
pub struct ParsedIndexList<'s> {
    /// The static list.
    pub statics: ShortList<i64>,
    /// The operands.
    pub values: ShortList<ValueName<'s>>,
    /// The types of the operands, if the syntax has them.
    pub types: ShortList<Type>,
    /// For each index, whether it is scalable.
    pub scalable: ShortList<bool>,
}

impl ParsedIndexList<'_> {
    /// The static list, as a property holds it.
    pub fn static_attribute(&self) -> Attribute {
        DenseArray::from_iter(self.statics.iter().copied()).into()
    }
}

impl IndexListSyntax {
    /// `[%i, 4]`
    pub const SQUARE: Self = Self::between("[", "]");
    /// `(%i, 4)`
    pub const PARENTHESES: Self = Self::between("(", ")");

    /// A list between these two tokens.
    pub const fn between(open: &'static str, close: &'static str) -> Self {
        Self { open, close, has_types: false, allows_scalable: false }
    }

    /// Each operand is followed by its type: `[%i : i32, 4]`.
    #[must_use]
    pub const fn with_types(self) -> Self {
        Self { has_types: true, ..self }
    }

    /// An index may be scalable: `[2, [4]]`.
    #[must_use]
    pub const fn with_scalable(self) -> Self {
        Self { allows_scalable: true, ..self }
    }

    /// Reads a list.
    pub fn parse<'s>(self, p: &mut Parser<'s>) -> Parsed<ParsedIndexList<'s>> {
        let mut list = ParsedIndexList::default();
        p.delimited::<(), ()>(self.open, self.close, |p| {
            let is_scalable = self.allows_scalable && p.eat("[");
            list.scalable.push(is_scalable);
            self.parse_index(p, &mut list)?;
            if is_scalable { p.expect("]") } else { Ok(()) }
        })?;
        Ok(list)
    }

    fn parse_index<'s>(self, p: &mut Parser<'s>, list: &mut ParsedIndexList<'s>) -> Parsed<()> {
        if p.is_at("%") {
            list.values.push(p.value_name()?);
            list.statics.push(DYNAMIC);
            if self.has_types {
                p.expect(":")?;
                list.types.push(p.ty()?);
            }
        } else if p.is_at_number() {
            list.statics.push(p.integer()?);
        } else {
            return Err(p.expected("a value or an integer"));
        }
        Ok(())
    }

    /// Prints a list in which no index is scalable.
    pub fn print(self, p: &mut Printer<'_>, list: &IndexList<'_>) {
        self.print_scalable(p, list, []);
    }

    /// Prints a list. `scalable` says which indices are, and may end early.
    pub fn print_scalable(self, p: &mut Printer<'_>, list: &IndexList<'_>, scalable: impl IntoIterator<Item = bool>) {
        let flags = scalable.into_iter().chain(std::iter::repeat(false));
        p.text(self.open).list_with(list.iter().zip(flags), |p, (index, is_scalable)| {
            if is_scalable {
                p.text("[");
            }
            p.print(index);
            if let (true, MixedIndex::Value(value)) = (self.has_types, index) {
                p.text(" : ").print(value.ty());
            }
            if is_scalable { p.text("]") } else { p }
        });
        p.text(self.close);
    }

    /// The directive with these delimiters, for [`OpDescription::directive`](isogloss_ir::define::OpDescription::directive).
    /// It takes the arguments of [`DynamicIndexList`].
    pub fn directive(self) -> Directive {
        Directive::by_arguments(
            move |p, arguments| self.parse_arguments(p, arguments),
            move |fields, p| self.print_arguments(fields, p),
        )
    }

    fn parse_arguments<'s>(mut self, p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
        let further = 2..arguments.count();
        let types_at = further.clone().find(|&position| arguments.is_type(position));
        let flags_at = further.clone().find(|&position| !arguments.is_type(position));
        self.has_types = types_at.is_some();
        self.allows_scalable = flags_at.is_some();
        let list = self.parse(p)?;
        arguments.set_operands(0, &list.values);
        arguments.set_property(1, Some(list.static_attribute()));
        if let Some(position) = types_at {
            arguments.set_types(position, &list.types);
        }
        if let Some(position) = flags_at {
            arguments.set_property(position, Some(DenseArray::from_iter(list.scalable.iter().copied()).into()));
        }
        Ok(())
    }

    fn print_arguments(mut self, fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
        let array_at = |position| fields.property(position)?.get::<DenseArray>();
        let Some(statics) = array_at(1) else {
            p.text(self.open).text(self.close);
            return;
        };
        self.has_types = (2..fields.count()).any(|position| fields.is_type(position));
        let flags = (2..fields.count()).find_map(array_at).into_iter().flat_map(DenseArray::integers);
        self.print_scalable(p, &IndexList::new(statics, fields.values(0)), flags.map(|flag| flag != 0));
    }
}
