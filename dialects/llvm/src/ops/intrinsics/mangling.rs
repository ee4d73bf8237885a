//! The full name of an intrinsic in LLVM IR, which ends in the types that it is overloaded on.

use std::fmt::Write;

use isogloss_ir::types::Dimension;
use isogloss_ir::{FloatFormat, Type};

use super::Definition;
use super::signature::Overload;
use crate::types::{ArrayType, PointerType, PpcFp128Type, StructType, lanes, member_at, scalar};

/// How deep an aggregate in a name may nest.
const DEPTH_LIMIT: usize = 32;
/// How long a name may grow. Nested structs can double its length at each level.
const LENGTH_LIMIT: usize = 4096;
/// Most names grow by no more than this.
const USUAL_SUFFIX_LENGTH: usize = 16;

impl Definition {
    /// The name for a call with arguments of these types and this result. It is `None` if one has no spelling here.
    pub(crate) fn mangled_name(&self, arguments: &[Type], result: Option<Type>) -> Option<String> {
        let mut name = String::with_capacity(self.llvm_name.len() + USUAL_SUFFIX_LENGTH);
        name.push_str(&self.llvm_name);
        for &overload in self.signature.overloads {
            let ty = match overload {
                Overload::Returned => result?,
                Overload::Field(index) => member_at(result?, index as u64)?,
                Overload::Passed(position) => *arguments.get(position)?,
            };
            name.push('.');
            mangle(ty, 0, &mut name)?;
        }
        Some(name)
    }
}

fn mangle(ty: Type, depth: usize, name: &mut String) -> Option<()> {
    if depth > DEPTH_LIMIT || name.len() > LENGTH_LIMIT {
        return None;
    }
    if let Some(width) = ty.integer_width() {
        write!(name, "i{width}").ok()
    } else if let Some(pointer) = ty.get::<PointerType>() {
        write!(name, "p{}", pointer.address_space()).ok()
    } else if let Some(format) = ty.float_format() {
        write!(name, "{}f{}", if format == FloatFormat::BF16 { "b" } else { "" }, format.width()).ok()
    } else if ty.is::<PpcFp128Type>() {
        write!(name, "ppcf128").ok()
    } else if let Some(lanes) = lanes(ty) {
        write!(name, "{}v{}", if matches!(lanes, Dimension::Scalable(_)) { "nx" } else { "" }, lanes.size()?).ok()?;
        mangle(scalar(ty), depth + 1, name)
    } else if let Some(array) = ty.get::<ArrayType>() {
        write!(name, "a{}", array.length()).ok()?;
        mangle(array.element(), depth + 1, name)
    } else {
        let structure = ty.get::<StructType>()?;
        if let Some(own_name) = structure.name() {
            return write!(name, "s_{}s", own_name.as_str().filter(|own_name| !own_name.contains('\0'))?).ok();
        }
        name.push_str("sl_");
        for field in structure.fields() {
            mangle(field, depth + 1, name)?;
        }
        write!(name, "s").ok()
    }
}
