//! The parameters of types and attributes: which attributes hold a value of a C++ type, and how it is spelled.

use isogloss_ir::affine::AffineMap;
use isogloss_ir::attributes::Array;
use isogloss_ir::define::AttributeSet;
use isogloss_ir::{Attribute, FloatFormat, Parsed, Parser, Printer, Text, Type};
use isogloss_tablegen::Record;

use crate::catalog::Named;
use crate::cpp::{Absent, Scope, Value, plain_path};
use crate::dialect::Definer;
use crate::enums::Enumeration;
use crate::records::{is_set, sigil, text};

/// How the values of one C++ type are held.
#[derive(Clone)]
pub(crate) struct Representation {
    pub(crate) set: AttributeSet,
    /// What the default constructor of the type makes.
    pub(crate) zero: Attribute,
}

impl Representation {
    /// That of a type whose default is null.
    pub(crate) fn nullable(set: AttributeSet) -> Self {
        Self { set, zero: Attribute::new(Absent) }
    }
}

/// `T` if `cpp_type` is one of the `templates` applied to `T`.
pub(crate) fn template_argument<'c>(cpp_type: &'c str, templates: &[&str]) -> Option<&'c str> {
    let (template, rest) = plain_path(cpp_type).split_once('<')?;
    let inside = rest.strip_suffix('>').filter(|_| templates.contains(&template.trim()))?;
    // `SmallVector<T, 4>`
    Some(
        inside
            .rsplit_once(',')
            .filter(|(_, count)| count.trim().parse::<u32>().is_ok())
            .map_or(inside, |(element, _)| element),
    )
}

pub(crate) const LIST_TEMPLATES: [&str; 3] = ["ArrayRef", "SmallVector", "vector"];

/// The least and the greatest value of the C++ integer type `name`.
pub(crate) fn integer_range(name: &str) -> Option<(i128, i128)> {
    let (width, is_signed) = match name {
        "int" => (32, true),
        "unsigned" | "unsigned int" => (32, false),
        "long" => (64, true),
        "size_t" => (64, false),
        _ => (
            name.trim_start_matches('u').strip_prefix("int")?.strip_suffix("_t")?.parse().ok()?,
            !name.starts_with('u'),
        ),
    };
    let count = 1_i128 << Some(width).filter(|width: &u32| (1..=64).contains(width))?;
    Some(if is_signed { (-count / 2, count / 2 - 1) } else { (0, count - 1) })
}

/// Integers in a range, each held in the bits of an attribute of type `ty`.
pub(crate) fn integers(name: &str, (least, greatest): (i128, i128), ty: Type) -> AttributeSet {
    let name = name.to_owned();
    AttributeSet::new("an integer", move |it| it.ty() == Some(ty) && it.as_i64().is_some()).spelled(
        |p| p.is_at_number(),
        move |p| {
            let (start, number) = (p.offset(), p.integer::<i128>()?);
            if !(least..=greatest).contains(&number) {
                return Err(p.error_at(start, format_args!("{number} does not fit the type {name}")));
            }
            Ok(Attribute::integer(ty, number as i64))
        },
        move |attribute, p| match attribute.as_integer().and_then(|bits| bits.to_u64()) {
            Some(unsigned) if least == 0 => _ = p.print(unsigned),
            _ => _ = p.attribute_without_type(attribute),
        },
    )
}

/// Arrays of `element`, spelled with commas and without brackets.
pub(crate) fn lists(element: AttributeSet) -> AttributeSet {
    let accepts =
        move |it: &Attribute| it.get::<Array>().is_some_and(|array| array.iter().all(|it| element.contains(it)));
    let read = move |p: &mut Parser<'_>| {
        let mut items = Vec::new();
        let mut has_more = element.is_next(p);
        while has_more {
            items.push(element.read(p)?);
            // A comma may also end the list and start whatever follows it.
            has_more = !p.is_at_next_member() && p.look_ahead(|p| p.eat(",") && element.is_next(p)) && p.eat(",");
        }
        Ok(Attribute::try_new(Array::from_iter(items)))
    };
    AttributeSet::new(&format!("a list in which each item is {}", element.summary()), accepts).spelled(
        move |p| element.is_next(p),
        move |p| p.checked(read),
        move |attribute, p| {
            p.list_with(attribute.get::<Array>().into_iter().flat_map(Array::iter), |p, item| {
                element.write(item, p);
                p
            });
        },
    )
}

/// `set` and null, which is spelled as nothing.
pub(crate) fn or_absent(set: AttributeSet) -> AttributeSet {
    AttributeSet::new(&set.summary(), move |it| it.is::<Absent>() || set.contains(it)).spelled(
        move |p| set.is_next(p),
        move |p| if p.is_at(">") || p.is_at(",") || p.is_at("]") { Ok(Attribute::new(Absent)) } else { set.read(p) },
        move |attribute, p| {
            if !attribute.is::<Absent>() {
                set.write(attribute, p);
            }
        },
    )
}

fn read_bool(p: &mut Parser<'_>) -> Parsed<Attribute> {
    if p.is_at_number() { p.attribute_of(Type::i1()) } else { p.boolean().map(Attribute::from) }
}

fn print_bare_map(attribute: &Attribute, p: &mut Printer<'_>) {
    let text = attribute.to_string();
    p.text(text.strip_prefix("affine_map<").and_then(|rest| rest.strip_suffix('>')).unwrap_or(&text));
}

impl<'r> Definer<'r> {
    /// The representation of a parameter with this C++ type and record, unless it is not understood.
    pub(crate) fn parameter(
        &self,
        cpp_type: &str,
        record: Option<Record<'r>>,
        is_qualified: bool,
    ) -> Option<Representation> {
        let parser = record.and_then(|record| text(record, "parser"));
        let Some(parser) = parser else { return self.representation(cpp_type, is_qualified) };
        if let Some(Named::Enumeration(cases)) = self.catalog.find(cpp_type) {
            return Some(Representation {
                set: Enumeration::new(cases).as_integers(Type::i64(), false),
                zero: 0_i64.into(),
            });
        }
        let set = *self.hooks.parameters.get(crate::cpp::last_segment(parser.split('(').next()?).trim())?;
        let zero = self.representation(cpp_type, false).map(|plain| plain.zero).filter(|zero| set.contains(zero));
        Some(zero.map_or_else(|| Representation::nullable(set), |zero| Representation { set, zero }))
    }

    fn representation(&self, cpp_type: &str, is_qualified: bool) -> Option<Representation> {
        let with_zero = |set, zero: Attribute| Some(Representation { set, zero });
        if let Some(&set) = self.catalog.candidates(cpp_type).iter().find_map(|path| self.hooks.parameters.get(path)) {
            return Some(Representation::nullable(set));
        }
        // Nothing has lists of lists, and refusing them bounds the recursion.
        let is_simple = |inner: &&str| !inner.contains('<');
        if let Some(element) = template_argument(cpp_type, &LIST_TEMPLATES).filter(is_simple) {
            return with_zero(
                lists(self.representation(element, is_qualified)?.set),
                Attribute::new(Array::from_iter::<[Attribute; 0]>([])),
            );
        }
        if let Some(inner) = template_argument(cpp_type, &["optional"]).filter(is_simple) {
            return Some(Representation::nullable(or_absent(self.representation(inner, is_qualified)?.set)));
        }
        match (plain_path(cpp_type), self.catalog.find(cpp_type)) {
            (name, _) if let Some(range) = integer_range(name) => {
                with_zero(integers(name, range, Type::i64()), 0_i64.into())
            }
            ("bool", _) => {
                let starts = |p: &Parser<'_>| p.is_at("true") || p.is_at("false") || p.is_at_number();
                with_zero(AttributeSet::of::<bool>().spelled(starts, read_bool, |it, p| _ = p.print(it)), false.into())
            }
            ("float" | "double" | "APFloat", _) => {
                let set = AttributeSet::of::<isogloss_ir::Float>().spelled(
                    |p| p.is_at_number(),
                    |p| p.float(FloatFormat::F64).map(Attribute::from),
                    |it, p| _ = p.attribute_without_type(it),
                );
                with_zero(set, isogloss_ir::Float::from(0.0_f64).into())
            }
            ("StringRef" | "string", _) => with_zero(AttributeSet::of::<Text>(), "".into()),
            ("AffineMap", _) => Some(Representation::nullable(AttributeSet::of::<AffineMap>().spelled(
                |p| p.is_at("("),
                |p| p.checked(|p| p.bare_affine_map().map(Attribute::try_new)),
                print_bare_map,
            ))),
            (_, Some(Named::Enumeration(cases))) => with_zero(
                Enumeration::new(cases).as_integers(Type::i64(), is_set(cases, "printBitEnumQuoted")),
                0_i64.into(),
            ),
            _ => self.handle(cpp_type, is_qualified).map(Representation::nullable),
        }
    }

    /// The set for a C++ class of types or attributes.
    fn handle(&self, class: &str, is_qualified: bool) -> Option<AttributeSet> {
        let name = plain_path(class);
        let is_type = match self.catalog.find(class) {
            Some(Named::Payload(record)) => sigil(record) == '!',
            Some(Named::Interface(record)) => record.is_a("TypeInterface"),
            _ if self.catalog.is_base_of_types(class) => true,
            // MLIR may leave out the name of such an attribute, and no record tells what that is.
            None if name.ends_with("Attr") && !is_qualified && self.class(class).is_none() => return None,
            _ if name.ends_with("Attr") || name.ends_with("Attribute") || name.ends_with("AttrInterface") => false,
            // An enumeration that has no record may have a name that ends in `Type` too.
            _ if name.ends_with("TypeInterface") || (name.ends_with("Type") && self.class(class).is_some()) => true,
            _ => return None,
        };
        let test = self.class(class).map(|class| class.test);
        let is_instance = move |it: &Attribute| {
            (!is_type || it.as_type().is_some())
                && test.as_ref().is_none_or(|test| test(&Value::Attribute(it.clone())) != Some(false))
        };
        let summary = format!("an instance of {name}");
        if !is_type {
            let set = AttributeSet::new(&summary, is_instance);
            return Some(if is_qualified { set } else { self.spell_by_class(set, class) });
        }
        let set = AttributeSet::of::<Type>().only(&summary, is_instance);
        let Some(implied) = self.implied_name(class).filter(|_| !is_qualified) else { return Some(set) };
        let (starts, printed) = (self.body_start_test(class), implied.clone());
        Some(set.spelled(
            move |p| p.is_at("!") || starts(p),
            move |p| p.type_without_name(&implied).map(Attribute::from),
            move |it, p| _ = p.without_name(it, &printed),
        ))
    }
}
