//! Matches the operands that are in brackets: addresses in memory and in tensor memory, and textures with their
//! coordinates.

use super::{Fit, Leaf, OperandCursor, Role};
use crate::attributes::{Argument, StateSpace, Target};
use crate::isa::pattern::{Handle, Pattern};
use crate::types::Scalar;

impl OperandCursor<'_, '_> {
    /// Checks that a `scalar` is wide enough for an address in `space`, or for a generic address if that is `None`.
    pub(super) fn check_address_width(&self, space: Option<StateSpace>, scalar: Scalar) -> Fit {
        let is_wide =
            matches!(space, None | Some(StateSpace::Global)) && self.target.and_then(Target::address_size) == Some(64);
        if is_wide && scalar.width() == 32 && !self.op.facts().takes_short_address {
            Err("an address of 32 bits, but the module's have 64".into())
        } else {
            Ok(())
        }
    }

    /// Matches `[a]` or `a[i]` as an address in `space`, or as a generic address if that is `None`.
    pub(super) fn address(&mut self, space: Option<StateSpace>, argument: &Argument) -> Fit {
        if space.is_none() && self.target.is_some_and(|target| target.architecture().number() < 20) {
            return Err("a generic address, which needs `.target sm_20` or later".into());
        }
        match argument {
            Argument::Address(parts) if parts.len() == 1 => self.address_base(space, &parts[0]),
            Argument::Element(..) => self.address_base(space, argument),
            _ => Err("no address in brackets".into()),
        }
    }

    /// Matches what stands between the brackets of an address.
    fn address_base(&mut self, space: Option<StateSpace>, argument: &Argument) -> Fit {
        use StateSpace::*;
        match self.base(argument)? {
            Leaf::Register(held) if Scalar::U8.takes_wider(held) && held.width() <= 64 => {
                self.check_address_width(space, held)
            }
            Leaf::Integer(_) if space == Some(Local) => Ok(()),
            Leaf::Integer(_) => Err("a constant address, which only `.local` has".into()),
            Leaf::Unknown => Ok(()),
            leaf @ Leaf::Variable(declaration, role) => {
                let is_store = self.op.arguments().writes() == 0;
                let name = declaration.name();
                match (space, declaration.space(), role) {
                    (None, Global | Local | Shared, _) => Ok(()),
                    (None, ..) => leaf.instead_of("one that has a generic address"),
                    (Some(space), actual, _) if space != actual => {
                        leaf.instead_of(format_args!("an address in `.{space}`"))
                    }
                    (_, Param, Role::Input) if self.op.opcode().name() == "st" => {
                        Err(format!("the parameter `{name}`, which cannot be written"))
                    }
                    (_, Param, Role::Output) if !is_store => {
                        Err(format!("the return value `{name}`, which cannot be read"))
                    }
                    (_, Param, Role::InBody) if self.op.guard().is_some() => {
                        Err(format!("`{name}`, which belongs to a call and allows no guard"))
                    }
                    _ => Ok(()),
                }
            }
            leaf => leaf.instead_of("an address"),
        }
    }

    pub(super) fn tensor_address(&mut self, takes_any: bool, argument: &Argument) -> Fit {
        let Argument::Address(parts) = argument else { return Err("no address in brackets".into()) };
        let [address] = &parts[..] else { return Err("the wrong number of items in its brackets".into()) };
        match self.base(address)? {
            Leaf::Register(held) if Scalar::U32.takes(held) || takes_any && Scalar::U64.takes(held) => Ok(()),
            Leaf::Integer(_) if takes_any => Ok(()),
            leaf => leaf.instead_of("an address of 32 bits in tensor memory"),
        }
    }

    /// Matches `[handle, items...]`, as in the operands of texture and tensor instructions.
    pub(super) fn bracketed(&mut self, handle: Handle, items: &[Pattern], argument: &Argument) -> Fit {
        let Argument::Address(parts) = argument else { return Err("no address in brackets".into()) };
        let items: Vec<&Pattern> = items.iter().filter(|item| item.applies(self.modifiers)).collect();
        // The items are matched from the end, since a texture may be followed by a sampler.
        let (handles, rest) = parts.split_at(parts.len().saturating_sub(items.len()));
        let kinds: &[Scalar] = match (handle, handles) {
            (Handle::Fabric, []) if rest.len() == items.len() => &[],
            (Handle::TensorMap, [map]) => self.address_base(None, map).map(|()| &[])?,
            (Handle::Surface, [_]) => &[Scalar::Surfref],
            (Handle::Texture, [_] | [_, _]) => &[Scalar::Texref, Scalar::Samplerref],
            _ => return Err("the wrong number of items in its brackets".into()),
        };
        for (handle, &kind) in handles.iter().zip(kinds) {
            match self.leaf(handle)? {
                Leaf::Variable(variable, _) if variable.element() == kind || variable.space() == StateSpace::Tex => {}
                Leaf::Variable(variable, _) if items.is_empty() && kinds.contains(&variable.element()) => {}
                Leaf::Register(held) if Scalar::U64.takes(held) => {}
                Leaf::Unknown => {}
                leaf => return leaf.instead_of(format_args!("a `.{kind}`, or a handle of 64 bits")),
            }
        }
        for (item, part) in items.into_iter().zip(rest) {
            self.check(item, part)?;
        }
        Ok(())
    }
}
