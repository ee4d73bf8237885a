//! Debug records for the variables that a front end has named in locations.
//!
//! Lowering gives the location of one op to all that it becomes. So of the ops with one mark, a stack slot is the
//! variable if there is any. If not, the variable is the result of the last of each run of such ops.

use isogloss_ir::define::Attr;
use isogloss_ir::{
    Attribute, Block, InsertPoint, Invalid, Ir, Location, LocationKind, Op, OpId, Replacer, Type, ValueId, with_stack,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::attributes::debug::{
    AnyType, BasicType, DerivedType, Encoding, Flags, LocalScope, LocalVariable, Tag, Variable,
};
use crate::ops;
use crate::types::{PointerType, is_value_type};

/// A place where a variable gets its slot or a value.
struct Site {
    point: InsertPoint,
    operand: ValueId,
    /// The type of the value, or of what the slot holds.
    ty: Type,
    is_slot: bool,
    location: Location,
}

/// The fused location with the variable that `location` names. For inlined code it is in the innermost callee.
fn mark_in(mut location: &Location) -> Option<(&Variable, &Location)> {
    loop {
        location = match location.kind() {
            LocationKind::CallSite { callee, .. } => callee,
            LocationKind::Named { child, .. } => child,
            LocationKind::Fused { metadata } => match metadata.and_then(Attribute::get) {
                Some(variable) => return Some((variable, location)),
                // Where several were merged, it is not known which of them the result belongs to.
                None => location.fused_parts().next().filter(|_| location.fused_parts().len() == 1)?,
            },
            _ => return None,
        };
    }
}

/// Adds a record for each variable that is named in `function`, whose locations have scopes, and removes the marks.
pub(super) fn add_records(ir: &mut Ir, function: OpId) -> Result<(), Invalid> {
    let blocks: Vec<Block<'_>> = ir.op(function).region(0).blocks().collect();
    let sites = find_sites(&blocks);
    if sites.is_empty() {
        return Ok(());
    }
    let ops: Vec<OpId> = blocks.iter().flat_map(|block| block.ops()).map(Op::id).collect();
    let arguments: Vec<ValueId> = blocks.iter().flat_map(|block| block.arguments().ids()).collect();
    let mut unmarked = Unmarked::default();
    // Records go to the start of a block, or directly after an op, so the last is made first.
    for site in sites.into_iter().rev() {
        let Some(variable) = describe(&site)? else { continue };
        let mut builder = ir.builder(site.point);
        builder.at(unmarked.location(&site.location)?);
        if site.is_slot {
            ops::DbgDeclare::build(&mut builder, site.operand, variable);
        } else {
            ops::DbgValue::build(&mut builder, site.operand, variable);
        }
    }
    for op in ops {
        let location = unmarked.location(ir.op(op).location())?;
        ir.set_location(op, location);
    }
    for argument in arguments {
        let location = unmarked.location(ir.value(argument).location())?;
        ir.set_argument_location(argument, location);
    }
    Ok(())
}

fn find_sites(blocks: &[Block<'_>]) -> Vec<Site> {
    let mut sites = Vec::new();
    let mut in_slots = FxHashSet::default();
    for slot in blocks.iter().flat_map(|block| block.ops()).filter_map(Op::cast::<ops::Alloca>) {
        let location = slot.location();
        if mark_in(location).is_some() && in_slots.insert(location) {
            let (point, operand) = (InsertPoint::After(slot.id()), slot.result().id());
            sites.push(Site { point, operand, ty: slot.elem_type(), is_slot: true, location: location.clone() });
        }
    }
    for block in blocks {
        // A pad must be the first instruction of its block.
        let pad = block.ops().next().filter(|first| first.is::<ops::LandingPad>());
        let start = pad.map_or(InsertPoint::Start(block.id()), |pad| InsertPoint::After(pad.id()));
        let mut values: Vec<_> = block.arguments().map(|argument| (start, argument)).collect();
        for op in block.ops().filter(|op| op.results().len() == 1) {
            let mut rest_of_run =
                std::iter::successors(op.next(), |op| op.next()).take_while(|it| it.location() == op.location());
            if op.successors().len() == 0 && !rest_of_run.any(|later| later.results().len() == 1) {
                values.push((InsertPoint::After(op.id()), op.result(0)));
            }
        }
        for (point, value) in values {
            let (location, ty) = (value.location(), value.ty());
            if mark_in(location).is_some() && !in_slots.contains(location) && is_value_type(ty) {
                sites.push(Site { point, operand: value.id(), ty, is_slot: false, location: location.clone() });
            }
        }
    }
    sites
}

/// The variable at `site`. `None` if it is declared at no position, and so in no scope.
fn describe(site: &Site) -> Result<Option<Attr<LocalVariable>>, Invalid> {
    let Some((variable, marked)) = mark_in(&site.location) else { return Ok(None) };
    let scope =
        super::find_fused(marked, LocalScope::cast).or_else(|| super::find_fused(&site.location, LocalScope::cast));
    let (Some(scope), Some(position)) = (scope, marked.position()) else { return Ok(None) };
    let described = LocalVariable {
        name: Some(variable.name.clone()),
        file: scope.file().cloned(),
        line: position.line(),
        arg: variable.arg,
        align_in_bits: 0,
        ty: Some(variable.ty.clone().unwrap_or_else(|| source_type(site.ty))),
        flags: Flags::ZERO,
        scope: scope.into(),
    };
    Attr::try_new(described).map(Some)
}

/// The type that a debugger shows for a variable that states none.
fn source_type(ty: Type) -> AnyType {
    if ty.is::<PointerType>() {
        // Without a size it has that of an address.
        return Attr::new(DerivedType { tag: Tag::POINTER_TYPE, ..DerivedType::default() }).into();
    }
    let name = ty.to_string().into();
    let Some(width) = ty.bit_width() else {
        return Attr::new(BasicType::new(Tag::UNSPECIFIED_TYPE, name, 0, Encoding::default())).into();
    };
    let encoding = match ty {
        _ if ty.is_float() => Encoding::FLOAT,
        _ if ty.is_bool() => Encoding::BOOLEAN,
        _ => Encoding::SIGNED,
    };
    Attr::new(BasicType::new(Tag::BASE_TYPE, name, u64::from(width).next_multiple_of(8), encoding)).into()
}

/// Takes the marks of variables out of locations.
#[derive(Default)]
struct Unmarked {
    known: FxHashMap<Location, Location>,
    depth: usize,
}

impl Replacer for Unmarked {
    fn location(&mut self, location: &Location) -> Result<Location, Invalid> {
        if let Some(known) = self.known.get(location) {
            return Ok(known.clone());
        }
        self.depth += 1;
        let inner = with_stack(self.depth, || location.replace_parts(self));
        self.depth -= 1;
        let mut unmarked = inner?;
        if matches!(unmarked.kind(), LocationKind::Fused { metadata: Some(mark) } if mark.is::<Variable>()) {
            unmarked = Location::fused(unmarked.fused_parts().cloned(), None)?;
        }
        self.known.insert(location.clone(), unmarked.clone());
        Ok(unmarked)
    }
}
