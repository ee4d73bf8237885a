//! The calls that MLIR has another op for: those of intrinsics, and of inline assembly.
//!
//! A call becomes such an op only if the writer will give the same call back. Otherwise it stays an `llvm.call`, as does
//! one of an intrinsic with the name or the arguments that it had in an older LLVM. The declaration stays in either case.

use isogloss_ir::attributes::Array;
use isogloss_ir::define::{Enumeration, FieldKind};
use isogloss_ir::signature::{ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES};
use isogloss_ir::{Attribute, Dictionary, OpDef, OpName, OpState, Type, ValueId};

use super::body::BodyReader;
use super::call::ParsedCall;
use super::set_flag;
use crate::attributes::{
    AsmDialect, CALL_ARGUMENT_ATTRIBUTES, CALL_RESULT_ATTRIBUTES, ExceptionBehavior, FastMathFlags, Metadata,
    MetadataSpelling, RoundingMode, TAIL_CALL, TailCall,
};
use crate::ops::{self, Argument, Definition, Effects, Extra, Intrinsic, constant_of};
use crate::types::void;

/// Whether the operands or the results of an op called `name` may have these types.
fn types_fit(name: OpName, operands: &[Type], result: Type) -> bool {
    let mut operands = operands.iter();
    let mut has_result = false;
    for field in name.description().fields() {
        let fits = match field.kind() {
            FieldKind::Operand(types) => operands.next().is_none_or(|&ty| types.contains(ty)),
            FieldKind::Result(types) => {
                has_result = true;
                types.contains(result)
            }
            _ => true,
        };
        if !fits {
            return false;
        }
    }
    has_result == (result != void())
}

/// Whether `attributes` make a call undefined for some values, so that it must not be run where it was not.
fn may_be_violated(attributes: &Dictionary) -> bool {
    ["llvm.noundef", "llvm.dereferenceable", "llvm.dereferenceable_or_null"]
        .iter()
        .any(|name| attributes.get(name).is_some())
}

/// Sets the attributes of the arguments or of the result: as the property `own` if the op has it, and else as `stand_in`.
fn set_value_attributes(state: &mut OpState, own: &str, stand_in: &str, lists: Vec<Dictionary>) -> Option<()> {
    if lists.iter().any(|list| !list.is_empty()) {
        let lists: Array = lists.into_iter().map(Attribute::try_new).collect::<Result<_, _>>().ok()?;
        let name = if state.name().property_slot(own).is_some() { own } else { stand_in };
        state.set_attribute(name, Attribute::try_new(lists).ok()?);
    }
    Some(())
}

impl BodyReader<'_, '_> {
    /// The op for `call`, which calls the function `callee` with that function's type, if MLIR has one.
    pub(super) fn intrinsic(&mut self, call: &ParsedCall<'_>, callee: &str) -> Option<OpState> {
        let name = Intrinsic::op_for_callee(callee)?;
        let definition: &Definition = name.data()?;
        let signature = definition.signature;
        let types: Vec<Type> = call.arguments.iter().map(|&value| self.ir.value(value).ty()).collect();
        let is_speculated = signature.effects == Effects::Pure;
        let fits = types.len() == signature.arguments.len()
            && definition.mangled_name(&types, Some(call.result))? == callee
            && (call.attributes.is_some() || !signature.is_constrained())
            && (call.bundles.is_empty() || signature.extras.contains(&Extra::Bundles))
            && (call.fastmath() == FastMathFlags::NONE || signature.extras.contains(&Extra::FastMath))
            && !(is_speculated
                && call.argument_attributes.iter().chain([&call.result_attributes]).any(may_be_violated));
        if !fits {
            return None;
        }

        let mut state = self.start_plain_call(name, call)?;
        let mut operand_types = Vec::new();
        let mut operand_attributes = Vec::new();
        for (position, (&argument, &value)) in signature.arguments.iter().zip(&call.arguments).enumerate() {
            let mut attributes = call.argument_attributes[position].clone();
            if let Some(property) = argument.property() {
                let value = self.immediate(argument, value).filter(|_| attributes.is_empty())?;
                state.set_property(property, value);
                continue;
            }
            if signature.extras.contains(&Extra::Alignment(position)) {
                state.set_property("alignment", i32::try_from(attributes.remove("llvm.align")?.as_i64()?).ok()?);
            }
            state.add_operand(value);
            operand_types.push(types[position]);
            operand_attributes.push(attributes);
        }
        if !types_fit(name, &operand_types, call.result) {
            return None;
        }
        set_value_attributes(&mut state, ARGUMENT_ATTRIBUTES, CALL_ARGUMENT_ATTRIBUTES, operand_attributes)?;
        if signature.extras.contains(&Extra::Bundles) {
            call.add_bundles(&mut state, 1);
        }
        if signature.extras.contains(&Extra::FastMath) {
            state.set_property("fastmathFlags", call.fastmath());
        }
        if call.tail != TailCall::None {
            state.set_attribute(TAIL_CALL, call.tail);
        }
        let immediates = signature.arguments.iter().zip(&call.arguments).filter(|(it, _)| it.property().is_some());
        self.maybe_unused.extend(immediates.map(|(_, &value)| value));
        Some(state)
    }

    /// The property for the constant argument `value`.
    fn immediate(&self, argument: Argument, value: ValueId) -> Option<Attribute> {
        let value = self.ir.value(value);
        let word = || match value.defined_by::<ops::MetadataValue>()?.contents().fields().next()?.value() {
            Metadata::String(text) => text.as_str(),
            _ => None,
        };
        let integer =
            || constant_of(value).filter(|constant| constant.as_integer().is_some() && value.ty().is_integer());
        match argument {
            Argument::Immediate(_, width) => integer().filter(|_| value.ty() == Type::integer(width)),
            Argument::ImmediateLength => integer(),
            Argument::Probability => constant_of(value).filter(|constant| constant.ty() == Some(Type::f64())),
            Argument::Rounding => RoundingMode::from_metadata(word()?).map(Enumeration::to_attribute),
            Argument::Exceptions => ExceptionBehavior::from_metadata(word()?).map(Enumeration::to_attribute),
            Argument::Value(..) | Argument::PassThrough => None,
        }
    }

    /// The `llvm.inline_asm` for `call`, whose callee is `code`, if that is assembly which does not unwind.
    pub(super) fn inline_assembly(&mut self, call: &ParsedCall<'_>, code: ValueId) -> Option<OpState> {
        let assembly = ops::assembly(self.ir.value(code))?;
        let has_flag = |keyword| assembly.flags().any(|flag| flag.as_str() == keyword);
        let are_known =
            assembly.flags().all(|flag| matches!(flag.as_str(), "sideeffect" | "alignstack" | "inteldialect"));
        if !are_known || !call.bundles.is_empty() || call.fastmath() != FastMathFlags::NONE {
            return None;
        }
        let mut state = self.start_plain_call(ops::InlineAsm::op_name(), call)?;
        for (property, text) in ["asm_string", "constraints"].into_iter().zip(assembly.operands()) {
            state.set_property(property, text.value().clone());
        }
        set_flag(&mut state, "has_side_effects", has_flag("sideeffect"));
        set_flag(&mut state, "is_align_stack", has_flag("alignstack"));
        if has_flag("inteldialect") {
            state.set_property("asm_dialect", AsmDialect::Intel);
        }
        state.set_property("tail_call_kind", call.tail).add_operands(call.arguments.iter().copied());

        // MLIR has a place only for the type that an indirect operand points to.
        let mut others = call.argument_attributes.clone();
        let element_type = |list: &mut Dictionary| list.remove("llvm.elementtype").map(|ty| ("elementtype", ty));
        let element_types = others.iter_mut().map(|list| Dictionary::from_iter(element_type(list))).collect();
        set_value_attributes(&mut state, "operand_attrs", "operand_attrs", element_types)?;
        set_value_attributes(&mut state, ARGUMENT_ATTRIBUTES, CALL_ARGUMENT_ATTRIBUTES, others)?;
        self.maybe_unused.push(code);
        Some(state)
    }

    /// Starts an op called `name` with the result and the attributes of `call`, unless it cannot hold them.
    fn start_plain_call(&self, name: OpName, call: &ParsedCall<'_>) -> Option<OpState> {
        if !call.is_plain() || call.attributes.as_ref().is_some_and(|group| !group.fits(name)) {
            return None;
        }
        let mut state = self.reader.state_at(name, self.start);
        if let Some(group) = &call.attributes {
            group.apply(&mut state);
        }
        state.add_results(Some(call.result).filter(|&ty| ty != void()));
        set_value_attributes(
            &mut state,
            RESULT_ATTRIBUTES,
            CALL_RESULT_ATTRIBUTES,
            vec![call.result_attributes.clone()],
        )?;
        Some(state)
    }
}
