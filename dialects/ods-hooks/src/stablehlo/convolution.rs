//! The dimensions and the window of a convolution.

use isogloss_ir::attributes::{DenseArray, DenseElements};
use isogloss_ir::define::ArgumentKind::Property;
use isogloss_ir::define::ParametricAttribute;
use isogloss_ir::types::TensorType;
use isogloss_ir::{Attribute, DirectiveArguments, DirectiveFields, Parsed, Parser, Printer, Type};
use isogloss_ods::Hooks;

use super::DIALECT;
use crate::syntax::{array, dense_i64, directive, integers, make_attribute, print_integers, read_integers};

pub(super) fn register(hooks: &mut Hooks) {
    hooks.payload("#stablehlo.conv").syntax_string("`<` custom<Layouts>(params) `>`").directive(
        "Layouts",
        parse_layouts,
        print_layouts,
    );
    let layouts = directive(
        &[Property],
        |p, arguments| {
            let parameters = parse_layouts(p)?;
            make_attribute(p, "stablehlo.conv", parameters).map(|layouts| arguments.set_property(0, Some(layouts)))
        },
        |fields, p| {
            print_layouts(fields.property(0).and_then(Attribute::get).map_or(&[], ParametricAttribute::parameters), p)
        },
    );
    hooks.directive(DIALECT, "ConvolutionDimensions", layouts);
    hooks.directive(
        DIALECT,
        "WindowAttributes",
        directive(&[Property; 5], parse_window, print_window).only_if(has_pairs_for_padding),
    );
}

/// For the input, the kernel and the output: what stands before its layout, and the letters of its two dimensions that are
/// not spatial. Each has three parameters: the positions of those two, and the positions of the spatial dimensions.
const LAYOUTS: [(&str, [&str; 2]); 3] = [("", ["b", "f"]), ("x", ["i", "o"]), ("->", ["b", "f"])];

/// Reads `[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]`.
fn parse_layouts(p: &mut Parser<'_>) -> Parsed<Vec<Attribute>> {
    let mut parameters = Vec::new();
    for (separator, letters) in LAYOUTS {
        if !separator.is_empty() {
            p.expect(separator)?;
        }
        // Each dimension gets a role: 0 and 1 for the letters, and from 2 on for the spatial ones.
        let start = p.offset();
        let roles: Vec<Option<usize>> =
            p.delimited("[", "]", |p| match letters.iter().position(|letter| p.eat(letter)) {
                None if p.eat("?") => Ok(None),
                None => p.integer::<u16>().map(|number| Some(usize::from(number) + 2)),
                letter => Ok(letter),
            })?;
        let mut positions: Vec<Option<Attribute>> = vec![None; roles.iter().flatten().count().max(2)];
        for (position, role) in roles.into_iter().enumerate() {
            if let Some(slot) = role.and_then(|role| positions.get_mut(role)) {
                *slot = Some((position as i64).into());
            }
        }
        let Some(mut positions) = positions.into_iter().collect::<Option<Vec<_>>>() else {
            let [first, second] = letters;
            return Err(
                p.error_at(start, format_args!("expected `{first}`, `{second}` and the numbers from 0 on, each once"))
            );
        };
        let spatial = array(p, positions.split_off(2))?;
        parameters.extend(positions.into_iter().chain([spatial]));
    }
    Ok(parameters)
}

fn print_layouts(parameters: &[Attribute], p: &mut Printer<'_>) {
    for ((separator, letters), layout) in LAYOUTS.into_iter().zip(parameters.chunks_exact(3)) {
        let lettered = layout[..2].iter().filter_map(Attribute::as_i64).zip(letters.map(str::to_owned));
        let spatial = integers(Some(&layout[2])).into_iter().zip((0..).map(|number: usize| number.to_string()));
        let labels: std::collections::BTreeMap<i64, String> = lettered.chain(spatial).collect();
        let positions = 0..=labels.keys().next_back().copied().unwrap_or(0);
        p.text(separator)
            .text("[")
            .list_with(positions, |p, position| p.text(labels.get(&position).map_or("?", String::as_str)))
            .text("]");
    }
}

/// The entries of a window, in the order of the directive's arguments.
const WINDOW: [&str; 5] = ["stride", "pad", "lhs_dilate", "rhs_dilate", "reverse"];

fn parse_window<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    while !p.is_at("}") {
        let position =
            (0..WINDOW.len()).find(|&position| arguments.property(position).is_none() && p.eat(WINDOW[position]));
        let position =
            position.ok_or_else(|| p.expected(format_args!("one of `{}`, each at most once", WINDOW.join("`, `"))))?;
        p.expect("=")?;
        let value =
            match WINDOW[position] {
                "pad" => read_padding(p)?,
                "reverse" => {
                    let flags: Vec<bool> = p.delimited("[", "]", |p| {
                        if p.is_at_number() { Ok(p.integer::<u8>()? != 0) } else { p.boolean() }
                    })?;
                    DenseArray::from_iter(flags).into()
                }
                _ => dense_i64(read_integers(p)?),
            };
        arguments.set_property(position, Some(value));
        if !p.eat(",") {
            break;
        }
    }
    Ok(())
}

/// Reads `[[low, high], ...]`.
fn read_padding(p: &mut Parser<'_>) -> Parsed<Attribute> {
    p.checked(|p| {
        let pairs: Vec<Vec<i64>> = p.delimited("[", "]", |p| {
            let (start, pair) = (p.offset(), read_integers(p)?);
            if pair.len() == 2 { Ok(pair) } else { Err(p.error_at(start, "expected two numbers")) }
        })?;
        let ty = Type::new(TensorType::ranked([pairs.len() as u64, 2], Type::i64()));
        Ok(DenseElements::new(ty, pairs.into_iter().flatten().map(Attribute::from)).and_then(Attribute::try_new))
    })
}

fn has_pairs_for_padding(fields: DirectiveFields<'_>) -> bool {
    // A splat may stand for more elements than anyone wants to see.
    const MOST_PAIRS: u64 = 1 << 10;
    let are_pairs = |padding: &DenseElements| {
        let count = padding.len() / 2;
        count <= MOST_PAIRS && padding.ty() == Type::new(TensorType::ranked([count, 2], Type::i64()))
    };
    fields.property(1).is_none_or(|padding| padding.get().is_some_and(are_pairs))
}

fn print_window(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    let entries =
        WINDOW.into_iter().enumerate().filter_map(|(position, name)| Some((name, fields.property(position)?)));
    p.list_with(entries, |p, (name, value)| {
        p.text(name).text(" = ");
        if let Some(padding) = value.get::<DenseElements>() {
            let numbers: Vec<i64> = padding.scalars().filter_map(|number| number.as_i64()).collect();
            p.text("[")
                .list_with(numbers.chunks(2), |p, pair| p.text("[").list(pair.iter().copied()).text("]"))
                .text("]")
        } else if name == "reverse" {
            p.text("[").list(integers(Some(value)).into_iter().map(|flag| flag != 0)).text("]")
        } else {
            print_integers(p, Some(value))
        }
    });
}
