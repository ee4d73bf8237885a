//! Native properties: the arguments of an op that MLIR stores as C++ values, and not as attributes.
//!
//! Each has an attribute that stands for it in the generic form. That attribute is what an op holds here.

use isogloss_ir::attributes::{Array, DenseArray};
use isogloss_ir::define::{AttributeSet, NativeEncoding, OpDescription, Presence};
use isogloss_ir::{Attribute, Text, Type};
use isogloss_tablegen::Record;

use crate::cpp::constructors::scalar;
use crate::cpp::{Value, plain_path};
use crate::dialect::Definer;
use crate::enums::Enumeration;
use crate::parameters::{integer_range, integers, lists, template_argument};
use crate::records::{condition, is_set, summary, text};
use crate::report::{GapKind, Gaps};

/// How deep properties may wrap each other.
const DEPTH_LIMIT: usize = 16;

struct Native {
    set: AttributeSet,
    encoding: NativeEncoding,
}

/// Whether a native property is only set or not.
pub(crate) fn is_unit_property(property: Record<'_>) -> bool {
    property.is_a("_cls_UnitProp") || property.name() == "UnitProp"
}

fn empty_array() -> Attribute {
    Attribute::new(Array::from_iter::<[Attribute; 0]>([]))
}

/// `set`, spelled between `open` and `close`, and after `keyword` unless that is empty.
fn enclosed(set: AttributeSet, keyword: &str, open: &'static str, close: &'static str) -> AttributeSet {
    let keyword = isogloss_ir::Identifier::new(keyword).as_str();
    set.spelled(
        move |p| p.is_at(if keyword.is_empty() { open } else { keyword }),
        move |p| {
            if !keyword.is_empty() {
                p.expect(keyword)?;
            }
            p.enclosed(open, close, |p| set.read(p))
        },
        move |value, p| {
            set.write(value, p.text(keyword).text(open));
            p.text(close);
        },
    )
}

/// Arrays of at most one `inner`. The empty one is spelled `none`.
fn optional(inner: AttributeSet) -> AttributeSet {
    let accepts = move |it: &Attribute| {
        it.get::<Array>().is_some_and(|it| it.len() <= 1 && it.iter().all(|it| inner.contains(it)))
    };
    AttributeSet::new(&format!("an array that is empty or holds {}", inner.summary()), accepts).spelled(
        move |p| p.is_at("none") || inner.is_next(p),
        move |p| match p.eat("none") {
            true => Ok(empty_array()),
            false => p.checked(|p| Ok(Attribute::try_new(Array::from_iter([inner.read(p)?])))),
        },
        move |value, p| match value.get::<Array>().and_then(|array| array.get(0)) {
            Some(only) => inner.write(only, p),
            None => _ = p.text("none"),
        },
    )
}

impl<'r> Definer<'r> {
    /// Adds the native property `name` to an op. It returns whether a syntax can spell it.
    pub(crate) fn add_native(&self, op: &mut OpDescription, name: &str, property: Record<'r>, gaps: &mut Gaps) -> bool {
        if is_unit_property(property) {
            let set = AttributeSet::new("a flag", |it| it.is_unit() || it.as_bool().is_some());
            op.add_flag(name, Some(false.into()), set).native_property(name, NativeEncoding::Flag);
            return true;
        }
        let Some(Native { set, encoding }) = self.native(property, 0, gaps) else {
            let cpp_type = plain_path(text(property, "storageType").unwrap_or_default());
            gaps.add(GapKind::Constraint, format!("a property of type `{cpp_type}`"));
            op.add_property(name, Presence::Optional, AttributeSet::of::<Attribute>());
            op.native_property(name, NativeEncoding::Unknown);
            return false;
        };
        let presence = match text(property, "defaultValue") {
            None => Presence::Required,
            Some(code) if let Some(value) = attribute_for(&encoding, &self.constant_value(code)) => {
                Presence::Default(value)
            }
            Some(code) => {
                gaps.add(GapKind::Default, format!("`{name}` is `{code}`"));
                Presence::Optional
            }
        };
        op.add_property(name, presence, set).native_property(name, encoding);
        true
    }

    fn native(&self, property: Record<'r>, depth: usize, gaps: &mut Gaps) -> Option<Native> {
        let mut inner =
            |field: &str| self.native(property.def(field).filter(|_| depth < DEPTH_LIMIT)?, depth + 1, gaps);
        let storage = plain_path(text(property, "storageType")?);
        if property.is_a("DefaultValuedProp") {
            return inner("baseProperty");
        }
        if property.is_a("ConfinedProp") {
            let Native { set, encoding } = inner("baseProperty")?;
            if matches!(encoding, NativeEncoding::Optional(_)) {
                gaps.add(GapKind::Constraint, format!("`{}`", summary(property)));
                return Some(Native { set, encoding });
            }
            let expression = self.expression(&condition(property));
            gaps.add_unknown(&expression.unknown);
            let set = set.only(summary(property), move |it| expression.allows(&Value::Attribute(it.clone())));
            return Some(Native { set, encoding });
        }
        if property.is_a("OptionalProp") {
            let Native { set, encoding } = inner("baseProperty").or_else(|| wrapped(storage, &["optional"]))?;
            let has_default = property.def("baseProperty").is_some_and(|base| text(base, "defaultValue").is_some());
            let set = optional(if has_default { enclosed(set, "some", "<", ">") } else { set });
            return Some(Native { set, encoding: NativeEncoding::Optional(Box::new(encoding)) });
        }
        if property.is_a("IntArrayProp") {
            let NativeEncoding::Integer(ty) = wrapped(storage, &["SmallVector"])?.encoding else { return None };
            let set = AttributeSet::new(summary(property), move |it| {
                it.get::<DenseArray>().is_some_and(|it| it.element() == ty)
            });
            let set = self.spell_by_class(set, &format!("DenseI{}ArrayAttr", ty.integer_width()?));
            return Some(Native { set, encoding: NativeEncoding::DenseArray(ty) });
        }
        if property.is_a("ArrayProp") {
            let Native { set, encoding } = wrapped(storage, &["SmallVector"])?;
            return Some(Native {
                set: enclosed(lists(set), "", "[", "]"),
                encoding: NativeEncoding::Array(Box::new(encoding)),
            });
        }
        if let Some(record) = property.def("enum").filter(|_| !is_set(property, "storeInCustomAttribute")) {
            let cases = Enumeration::new(record);
            let set = cases.as_integers(cases.integer_type(), is_set(record, "printBitEnumQuoted"));
            let set = text(property, "mnemonic").map_or(set, |keyword| enclosed(set, keyword, "<", ">"));
            return Some(Native { set, encoding: NativeEncoding::Integer(cases.integer_type()) });
        }
        // A bare `Property<"int">` has its own conversions in C++.
        plain(storage).filter(|_| property.superclasses().any(|class| class.name().ends_with("Prop")))
    }
}

/// The property for `T`, where `storage` is one of `templates` applied to a [plain] type `T`. The records of such
/// properties do not always keep the property that they wrap.
fn wrapped(storage: &str, templates: &[&str]) -> Option<Native> {
    plain(plain_path(template_argument(storage, templates)?))
}

/// The property for a C++ `bool`, string or integer.
fn plain(cpp_type: &str) -> Option<Native> {
    match cpp_type {
        "bool" => Some(Native { set: AttributeSet::of::<bool>(), encoding: NativeEncoding::Bool }),
        "string" => Some(Native { set: AttributeSet::of::<Text>(), encoding: NativeEncoding::Text }),
        _ => {
            let range = integer_range(cpp_type)?;
            let ty = Type::integer((range.1 - range.0 + 1).ilog2());
            Some(Native { set: integers(cpp_type, range, ty), encoding: NativeEncoding::Integer(ty) })
        }
    }
}

/// The attribute that stands for the C++ `value` of a property.
fn attribute_for(encoding: &NativeEncoding, value: &Value) -> Option<Attribute> {
    match (encoding, value) {
        (&NativeEncoding::Integer(ty), _) => scalar(ty, value),
        (NativeEncoding::Bool, Value::Bool(_)) | (NativeEncoding::Text, Value::Text(_)) => value.to_parameter(),
        (NativeEncoding::Optional(_), Value::Null) => Some(empty_array()),
        (NativeEncoding::Array(_), Value::List(items)) if items.is_empty() => Some(empty_array()),
        (&NativeEncoding::DenseArray(ty), Value::List(items)) => {
            DenseArray::new(ty, items.iter().map(|item| scalar(ty, item)).collect::<Option<Vec<_>>>()?)
                .ok()
                .map(Into::into)
        }
        _ => None,
    }
}
