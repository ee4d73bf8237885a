//! The mark by which a front end names a variable, before there are any scopes.

use isogloss_ir::{Attribute, Invalid, Location, Text, attr_def};

use super::AnyType;

/// Names a variable of the source, in a location that is fused with it. MLIR has no such attribute.
///
/// The location is that of the op, in any dialect, that makes the variable's stack slot or its value, or that of a block
/// argument. Once that is lowered to the `llvm` dialect, `--add-debug-info` replaces the mark by a debug record.
#[attr_def("llvm.variable", syntax = "`<` struct(params) `>`")]
pub struct Variable {
    /// Its name.
    pub name: Text,
    /// Its type. Without one, an integer is shown as signed, and a pointer as `void *`.
    #[name = "type"]
    pub ty: Option<AnyType>,
    /// For a parameter, its position, counted from 1.
    #[default]
    pub arg: u32,
}

impl Variable {
    /// A variable that is no parameter, and whose type follows from the IR.
    pub fn named(name: impl Into<Text>) -> Self {
        Self::new(name.into(), None, 0)
    }

    /// The location that says that this variable is declared at `location`. Fails past the nesting limit.
    ///
    /// ```
    /// use isogloss_ir::Location;
    /// use isogloss_llvm::attributes::debug::Variable;
    ///
    /// let location = Variable::named("sum").at(Location::file("a.src", 3, 5))?;
    /// assert_eq!(location.to_string(), r#"loc(fused<#llvm.variable<name = "sum">>["a.src":3:5])"#);
    /// # Ok::<(), isogloss_ir::Invalid>(())
    /// ```
    pub fn at(self, location: Location) -> Result<Location, Invalid> {
        Location::fused([location], Some(Attribute::try_new(self)?))
    }
}
