//! Lists of sizes and indices, of which some may be operands.

use isogloss_ir::attributes::DenseArray;
use isogloss_ir::define::ArgumentKind::{self, Constant, Operands, Property, Types};
use isogloss_ir::define::Directive;
use isogloss_ir::{Attribute, DirectiveArguments, DirectiveFields, Parsed, Parser, Printer};
use isogloss_ods::Hooks;
use isogloss_shaped::{DYNAMIC, IndexList, IndexListSyntax};

use crate::syntax::{dense_i64, directive, integers};

pub(crate) fn register(hooks: &mut Hooks) {
    for (syntax, delimiter) in [(IndexListSyntax::SQUARE, "Square"), (IndexListSyntax::PARENTHESES, "Paren")] {
        let list = syntax.directive().taking(move |kinds| delimiter_of(kinds) == Some(delimiter));
        hooks.shared_directive("DynamicIndexList", list.only_if(is_complete_list));
    }
    let optional = directive(&[Operands, Property], parse_optional, print_optional);
    let can_print = |fields: DirectiveFields<'_>| {
        fields.property(1).map_or(fields.values(0).is_empty(), |_| is_complete_list(fields))
    };
    hooks.shared_directive("OptionalDynamicIndexList", optional.only_if(can_print));
    hooks.shared_directive("PackedOrDynamicIndexList", packed(&[Operands, Operands, Property], 1));
    hooks.shared_directive("PackedOrDynamicIndexList", packed(&[Operands, Types, Operands, Types, Property], 2));

    let dimensions = directive(
        &[Property],
        |p, arguments| read_dimensions(p).map(|sizes| arguments.set_property(0, Some(dense_i64(sizes)))),
        |fields, p| print_dimensions(p, &integers(fields.property(0))),
    );
    let has_sizes =
        |fields: DirectiveFields<'_>| integers(fields.property(0)).iter().all(|&size| size >= 0 || size == DYNAMIC);
    hooks.shared_directive("DimensionList", dimensions.only_if(has_sizes));
    hooks.directive("amdgpu", "MNKDimensionList", directive(&[Property, Property, Property], parse_mnk, print_mnk));
}

/// The delimiter that a call of `DynamicIndexList` with these arguments asks for, if they fit that directive.
fn delimiter_of<'k>(kinds: &[ArgumentKind<'k>]) -> Option<&'k str> {
    let [Operands, Property, further @ ..] = kinds else { return None };
    let mut delimiter = "Square";
    for kind in further {
        match kind {
            Property | Types | Constant("{}" | "nullptr") => {}
            Constant(text) => delimiter = text.rsplit("::").next()?,
            _ => return None,
        }
    }
    Some(delimiter)
}

/// Whether the static list at `statics` has a gap for each operand at `operands`.
fn is_complete(fields: DirectiveFields<'_>, operands: usize, statics: usize) -> bool {
    let list = fields.property(statics).and_then(Attribute::get::<DenseArray>);
    list.is_some_and(|list| list.integers().filter(|&index| index == DYNAMIC).count() == fields.values(operands).len())
}

fn is_complete_list(fields: DirectiveFields<'_>) -> bool {
    // The reader makes one flag for each index.
    let has_flags = |position| {
        fields.is_type(position) || integers(fields.property(position)).len() == integers(fields.property(1)).len()
    };
    is_complete(fields, 0, 1) && (2..fields.count()).all(has_flags)
}

fn parse_optional<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    if p.is_at("[") {
        let list = IndexListSyntax::SQUARE.parse(p)?;
        arguments.set_operands(0, &list.values);
        arguments.set_property(1, Some(list.static_attribute()));
    }
    Ok(())
}

fn print_optional(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    if let Some(statics) = fields.property(1).and_then(Attribute::get) {
        IndexListSyntax::SQUARE.print(p, &IndexList::new(statics, fields.values(0)));
    }
}

/// Either `*(%handle)`, one operand that stands for the whole list, or an index list whose operands are the argument at
/// `operands`. If that is 2, each operand has its type after it.
fn packed(kinds: &'static [ArgumentKind<'static>], operands: usize) -> Directive {
    let (has_types, statics) = (operands == 2, kinds.len() - 1);
    let syntax = if has_types { IndexListSyntax::SQUARE.with_types() } else { IndexListSyntax::SQUARE };
    let list = directive(
        kinds,
        move |p, arguments| {
            if !p.eat("*") {
                let list = syntax.parse(p)?;
                arguments.set_operands(operands, &list.values);
                arguments.set_property(statics, Some(list.static_attribute()));
                if has_types {
                    arguments.set_types(operands + 1, &list.types);
                }
                return Ok(());
            }
            arguments.set_property(statics, Some(dense_i64([])));
            p.enclosed("(", ")", |p| {
                arguments.set_operands(0, &[p.value_name()?]);
                if has_types {
                    p.expect(":")?;
                    arguments.set_types(1, &[p.ty()?]);
                }
                Ok(())
            })
        },
        move |fields, p| match (fields.values(0).next(), fields.property(statics).and_then(Attribute::get)) {
            (Some(handle), _) if has_types => _ = p.text("*(").print(handle).text(" : ").print(handle.ty()).text(")"),
            (Some(handle), _) => _ = p.text("*(").print(handle).text(")"),
            (None, Some(list)) => syntax.print(p, &IndexList::new(list, fields.values(operands))),
            (None, None) => {}
        },
    );
    list.only_if(move |fields| match fields.property(statics) {
        None => false,
        list => is_complete(fields, operands, statics) && (fields.values(0).is_empty() || integers(list).is_empty()),
    })
}

/// Reads `4x?x2`, or `[]` for no dimensions.
fn read_dimensions(p: &mut Parser<'_>) -> Parsed<Vec<i64>> {
    let mut sizes = Vec::new();
    if p.eat("[") {
        return p.expect("]").map(|()| sizes);
    }
    loop {
        let start = p.offset();
        sizes.push(match p.eat("?") {
            true => DYNAMIC,
            false => p.size()?.try_into().map_err(|_| p.error_at(start, "this size does not fit 63 bits"))?,
        });
        if !p.next_identifier().starts_with('x') {
            return Ok(sizes);
        }
        p.times()?;
    }
}

pub(crate) fn print_dimensions(p: &mut Printer<'_>, sizes: &[i64]) {
    if sizes.is_empty() {
        p.text("[]");
    }
    for (position, &size) in sizes.iter().enumerate() {
        p.text(if position > 0 { "x" } else { "" });
        _ = if size == DYNAMIC { p.text("?") } else { p.print(size) };
    }
}

fn parse_mnk<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let start = p.offset();
    let sizes: Option<Vec<i32>> = read_dimensions(p)?.into_iter().map(|size| size.try_into().ok()).collect();
    let sizes = sizes
        .filter(|sizes| sizes.len() == 3)
        .ok_or_else(|| p.error_at(start, "expected three sizes, as in `16x16x4`"))?;
    for (position, size) in sizes.into_iter().enumerate() {
        arguments.set_property(position, Some(size.into()));
    }
    Ok(())
}

fn print_mnk(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    print_dimensions(p, &(0..3).filter_map(|position| fields.property(position)?.as_i64()).collect::<Vec<_>>());
}
