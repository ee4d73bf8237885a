//! Parameters that hold any one of several kinds of attribute.

/// Declares a handle for an attribute whose payload is one of `$member`. It always prints in full or by its alias.
macro_rules! attribute_class {
    ($(#[$attribute:meta])* $class:ident, $summary:literal: $($member:ty),* $(,)?) => {
        $(#[$attribute])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub struct $class(isogloss_ir::Attribute);

        impl $class {
            /// `attribute`, if it is of one of the kinds.
            pub fn cast(attribute: &isogloss_ir::Attribute) -> Option<Self> {
                ($(attribute.is::<$member>())||*).then(|| Self(attribute.clone()))
            }
        }

        impl std::ops::Deref for $class {
            type Target = isogloss_ir::Attribute;

            fn deref(&self) -> &isogloss_ir::Attribute {
                &self.0
            }
        }

        impl From<$class> for isogloss_ir::Attribute {
            fn from(member: $class) -> Self {
                member.0
            }
        }

        $(impl From<isogloss_ir::define::Attr<$member>> for $class {
            fn from(member: isogloss_ir::define::Attr<$member>) -> Self {
                Self(member.into())
            }
        })*

        impl isogloss_ir::define::Parameter for $class {
            fn parse(p: &mut isogloss_ir::Parser<'_>) -> isogloss_ir::Parsed<Self> {
                let (start, found) = (p.offset(), p.attribute()?);
                Self::cast(&found).ok_or_else(|| p.error_at(start, format_args!("expected {}, not {found}", $summary)))
            }

            fn print(&self, p: &mut isogloss_ir::Printer<'_>) {
                p.print(&self.0);
            }

            fn visit_parts(&self, visit: &mut dyn FnMut(isogloss_ir::Part<'_>)) {
                visit(isogloss_ir::Part::Attribute(&self.0));
            }

            fn replace_parts(&mut self, new: &mut isogloss_ir::NewParts) {
                new.attribute_if(&mut self.0, |replacement| Self::cast(replacement).is_some());
            }
        }
    };
}

pub(super) use attribute_class;
