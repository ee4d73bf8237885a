//! LLVM's intrinsics, whether an op of their own stands for them or a call names them.
//!
//! The two differ in one way: an op has the immediate arguments as properties, where a call has constant operands after the
//! others. Nothing has verified the types of a call, so each is checked here.

use cranelift_codegen::ir::{self, InstBuilder, types};
use isogloss_ir::{Op, Text, Value, Values};
use isogloss_llvm::types::member_at;

use super::Translator;
use super::memory::Size;
use super::values::constant_bits;
use crate::emit::Sign::{Signed, Unsigned};
use crate::emit::{Emitter, IntegerOp, Parts, Sign};
use crate::shape::{Leaf, Scalar};
use crate::target::Architecture;
use crate::unsupported::{Fallible, Unsupported, refuse};

/// One call of an intrinsic.
#[derive(Clone)]
pub(super) struct Call<'a> {
    pub(super) op: Op<'a>,
    pub(super) arguments: Values<'a>,
}

impl<'a> Call<'a> {
    /// The first `N` arguments.
    pub(super) fn first<const N: usize>(&self) -> Fallible<[Value<'a>; N]> {
        let first: Vec<Value<'a>> = self.arguments.clone().take(N).collect();
        first.try_into().map_err(|_| Unsupported::new(format_args!("the intrinsic needs {N} arguments")))
    }

    /// The first `N` arguments, which must have one type.
    pub(super) fn alike<const N: usize>(&self) -> Fallible<[Value<'a>; N]> {
        let arguments: [Value<'a>; N] = self.first()?;
        if arguments.iter().any(|argument| argument.ty() != arguments[0].ty()) {
            refuse!("the arguments of the intrinsic must have one type");
        }
        Ok(arguments)
    }

    pub(super) fn result(&self) -> Fallible<Value<'a>> {
        self.op.results().next().ok_or_else(|| Unsupported::new("the intrinsic must have a result"))
    }

    /// The immediate argument that an op has as the property `name`, and a call at `position`.
    pub(super) fn immediate(&self, name: &str, position: usize) -> Fallible<u64> {
        let in_property = self.op.attribute(name).and_then(|value| value.as_integer()?.to_u64());
        let immediate = in_property.or_else(|| constant_bits(self.arguments.get(position)?).map(|bits| bits as u64));
        immediate
            .ok_or_else(|| Unsupported::new(format_args!("argument {position} of the intrinsic must be a constant")))
    }
}

/// Whether a word in the name of an intrinsic spells a type, as `i32` and `v4f32` do, and `interleave2` does not.
fn is_type_suffix(word: &str) -> bool {
    const KINDS: [&str; 9] = ["i", "b", "f", "bf", "ppcf", "p", "v", "nxv", "a"];
    let is_literal_struct = word.starts_with("sl_");
    is_literal_struct
        || word.find(|letter: char| letter.is_ascii_digit()).is_some_and(|at| KINDS.contains(&&word[..at]))
}

/// Two results for each lane, from the lanes of the arguments.
pub(super) type PairOfLanes<'c, 't> = &'c dyn Fn(&mut Emitter<'t>, &[ir::Value]) -> Fallible<(ir::Value, ir::Value)>;

impl<'t, 'a> Translator<'t, 'a> {
    /// Translates a call of `name`, which ends with the types that the intrinsic is overloaded on.
    pub(super) fn intrinsic_by_name(&mut self, op: Op<'a>, name: &Text, arguments: Values<'a>) -> Fallible<()> {
        let full = String::from_utf8_lossy(name.as_bytes());
        let mut name = &*full;
        while let Some((start, last)) = name.rsplit_once('.')
            && is_type_suffix(last)
        {
            name = start;
        }
        self.intrinsic(op, name, arguments)
    }

    pub(super) fn intrinsic(&mut self, op: Op<'a>, llvm_name: &str, arguments: Values<'a>) -> Fallible<()> {
        let (name, call) = (llvm_name.trim_start_matches("llvm."), Call { op, arguments });
        let translated = self
            .hint(name, &call)
            .or_else(|| self.memory_intrinsic(name, &call))
            .or_else(|| self.integer_intrinsic(name, &call))
            .or_else(|| self.float_intrinsic(name, &call))
            .or_else(|| self.vector_intrinsic(name, &call));
        translated.unwrap_or_else(|| refuse!("the intrinsic {llvm_name:?} is not supported"))
    }

    /// The intrinsics that only inform an optimiser, and traps.
    fn hint(&mut self, name: &str, call: &Call<'a>) -> Option<Fallible<()>> {
        Some(match name {
            "lifetime.start"
            | "lifetime.end"
            | "assume"
            | "invariant.end"
            | "prefetch"
            | "donothing"
            | "sideeffect"
            | "var.annotation"
            | "experimental.noalias.scope.decl"
            | "fake.use"
            | "pseudoprobe"
            | "x86.sse2.pause"
            | "dbg.declare"
            | "dbg.value"
            | "dbg.assign"
            | "dbg.label" => Ok(()),
            "expect"
            | "expect.with.probability"
            | "ssa.copy"
            | "annotation"
            | "ptr.annotation"
            | "arithmetic.fence"
            | "launder.invariant.group"
            | "strip.invariant.group"
            | "threadlocal.address"
            | "canonicalize" => call.first().and_then(|[value]| self.copy(value, call.result()?)),
            "is.constant" | "invariant.start" => self.set_constant(call, 0),
            // The size is not known. That is 0 if the least possible is asked for, and else all ones.
            "objectsize" => {
                call.immediate("min", 1).and_then(|min| self.set_constant(call, if min == 0 { u128::MAX } else { 0 }))
            }
            "eh.typeid.for" => call.first().and_then(|[ty]| self.selector_for(ty, call.result()?)),
            "debugtrap" => {
                self.emit.ins().debugtrap();
                Ok(())
            }
            "trap" | "ubsantrap" => {
                // Here a trap ends its block, so the ops after it get one that nothing leads to.
                self.emit.trap();
                let unreachable = self.emit.new_block();
                self.emit.enter(unreachable);
                Ok(())
            }
            _ => return None,
        })
    }

    fn set_constant(&mut self, call: &Call<'a>, bits: u128) -> Fallible<()> {
        let scalar = self.scalar_of(call.result()?)?;
        let constant = self.emit.constant(scalar.part(), crate::data::truncated(bits, scalar.width()));
        self.set_scalar(call.result()?, constant)
    }

    fn memory_intrinsic(&mut self, name: &str, call: &Call<'a>) -> Option<Fallible<()>> {
        Some(match name {
            "memcpy" | "memmove" | "memset" | "memcpy.inline" | "memset.inline" => self.bulk_memory(name, call),
            "load.relative" => call.first().and_then(|arguments| self.load_relative(arguments, call.result()?)),
            "ptrmask" => self.mask_pointer(call),
            "stacksave" => {
                let saved = self.save_stack();
                call.result().and_then(|result| self.set_scalar(result, saved))
            }
            "stackrestore" => call.first().and_then(|[saved]| self.restore_stack(saved)),
            "frameaddress" | "returnaddress" => self.frame_address(name, call),
            "va_start" => call.first().and_then(|[list]| {
                let list = self.get_pointer(list)?;
                self.emit.start_list(&self.entry, list)
            }),
            "va_copy" => call.first().and_then(|[to, from]| {
                let (to, from) = (self.get_pointer(to)?, self.get_pointer(from)?);
                self.emit.copy_list(to, from);
                Ok(())
            }),
            "va_end" => Ok(()),
            "clear_cache" => call.first().and_then(|range| self.clear_cache(range)),
            _ => return None,
        })
    }

    fn bulk_memory(&mut self, name: &str, call: &Call<'a>) -> Fallible<()> {
        let is_volatile = call.immediate("isVolatile", 3)? != 0;
        let [to, source] = call.first()?;
        let size = match call.arguments.get(2) {
            Some(size) => self.size_of_run(size)?,
            None => Size::Known(call.immediate("len", 2)?),
        };
        match name {
            "memset" | "memset.inline" => self.fill_bytes(to, source, size, is_volatile),
            "memmove" => self.copy_bytes("memmove", [to, source], size, is_volatile),
            _ => self.copy_bytes("memcpy", [to, source], size, is_volatile),
        }
    }

    /// Lets the code that a program has written between two addresses be run. On x86-64 that needs nothing.
    fn clear_cache(&mut self, [start, end]: [Value<'a>; 2]) -> Fallible<()> {
        if self.emit.architecture() == Architecture::X86_64 {
            return Ok(());
        }
        let range = [self.get_pointer(start)?, self.get_pointer(end)?];
        self.emit.call_library_for_effect("__clear_cache", &range.map(|address| (Scalar::POINTER, address)))
    }

    fn mask_pointer(&mut self, call: &Call<'a>) -> Fallible<()> {
        let [pointer, mask] = call.first()?;
        if (self.width_of(pointer)?, self.width_of(mask)?) != (64, 64) {
            refuse!("the mask of a pointer must have 64 bits");
        }
        self.lanewise([pointer, mask], call.result()?, |emit, [pointer, mask]| Ok(emit.ins().band(pointer, mask)))
    }

    fn frame_address(&mut self, name: &str, call: &Call<'a>) -> Fallible<()> {
        if call.immediate("level", 0)? != 0 {
            refuse!("only the frame of the function itself can be asked for");
        }
        let address = match name {
            "frameaddress" => self.emit.ins().get_frame_pointer(types::I64),
            _ => self.emit.ins().get_return_address(types::I64),
        };
        self.set_scalar(call.result()?, address)
    }

    /// Translates an intrinsic whose first `N` arguments are integers of one type. `compute` also gets their width.
    fn on_integers<const N: usize>(
        &mut self,
        call: &Call<'a>,
        compute: impl Fn(&mut Emitter<'t>, u32, [ir::Value; N]) -> Fallible<ir::Value>,
    ) -> Fallible<()> {
        let arguments: [Value<'a>; N] = call.alike()?;
        let width = self.width_of(arguments[0])?;
        self.lanewise(arguments, call.result()?, |emit, lanes| compute(emit, width, lanes))
    }

    fn integer_intrinsic(&mut self, name: &str, call: &Call<'a>) -> Option<Fallible<()>> {
        // The names that have a sign start with its letter.
        let sign = if name.starts_with('s') { Signed } else { Unsigned };
        Some(match name {
            "abs" => self.on_integers(call, |emit, width, [value]| Ok(emit.magnitude(width, value))),
            "smin" | "umin" => {
                self.on_integers(call, |emit, width, [lhs, rhs]| Ok(emit.minimum(sign, width, lhs, rhs)))
            }
            "smax" | "umax" => {
                self.on_integers(call, |emit, width, [lhs, rhs]| Ok(emit.maximum(sign, width, lhs, rhs)))
            }
            "ctpop" => self.on_integers(call, |emit, _, [value]| Ok(emit.ins().popcnt(value))),
            "ctlz" => self.on_integers(call, |emit, width, [value]| Ok(emit.leading_zeros(width, value))),
            "cttz" => self.on_integers(call, |emit, width, [value]| Ok(emit.trailing_zeros(width, value))),
            "bswap" => self.on_integers(call, |emit, width, [value]| emit.swap_bytes(width, value)),
            "bitreverse" => self.on_integers(call, |emit, width, [value]| Ok(emit.reverse_bits(width, value))),
            "fshl" | "fshr" => {
                self.on_integers(call, |emit, width, lanes| emit.funnel_shift(name == "fshl", width, lanes))
            }
            "scmp" | "ucmp" => call.result().and_then(|result| self.width_of(result)).and_then(|result_width| {
                self.on_integers(call, |emit, width, [lhs, rhs]| Ok(emit.order(sign, width, lhs, rhs, result_width)))
            }),
            "sadd.sat" | "uadd.sat" => self.saturating(call, IntegerOp::Add, sign),
            "ssub.sat" | "usub.sat" => self.saturating(call, IntegerOp::Sub, sign),
            "sshl.sat" | "ushl.sat" => self.saturating(call, IntegerOp::ShiftLeft, sign),
            "sadd.with.overflow" | "uadd.with.overflow" => self.with_overflow(call, IntegerOp::Add, sign),
            "ssub.with.overflow" | "usub.with.overflow" => self.with_overflow(call, IntegerOp::Sub, sign),
            "smul.with.overflow" | "umul.with.overflow" => self.with_overflow(call, IntegerOp::Mul, sign),
            _ => return None,
        })
    }

    fn saturating(&mut self, call: &Call<'a>, op: IntegerOp, sign: Sign) -> Fallible<()> {
        self.on_integers(call, |emit, width, [lhs, rhs]| emit.saturating(op, sign, width, lhs, rhs))
    }

    fn with_overflow(&mut self, call: &Call<'a>, op: IntegerOp, sign: Sign) -> Fallible<()> {
        let arguments: [Value<'a>; 2] = call.alike()?;
        let width = self.width_of(arguments[0])?;
        self.pairwise(&arguments, call.result()?, &|emit, lanes| {
            emit.with_overflow(op, sign, width, lanes[0], lanes[1])
        })
    }

    /// The two fields of the struct `result`.
    pub(super) fn fields_of(&self, result: Value<'a>) -> Fallible<[Leaf; 2]> {
        let (Some(first), Some(second)) = (member_at(result.ty(), 0), member_at(result.ty(), 1)) else {
            refuse!("the result of the intrinsic must be a struct of two values")
        };
        Ok([self.emit.shapes.leaf(first)?, self.emit.shapes.leaf(second)?])
    }

    /// Defines `result`, a struct of two scalars or two vectors, lane by lane.
    pub(super) fn pairwise(
        &mut self,
        arguments: &[Value<'a>],
        result: Value<'a>,
        compute: PairOfLanes<'_, 't>,
    ) -> Fallible<()> {
        let [first_leaf, second_leaf] = self.fields_of(result)?;
        let count = first_leaf.lane_count();
        let by_argument: Vec<Parts> = arguments.iter().map(|&it| self.get_lanes(it, count)).collect::<Fallible<_>>()?;
        let (mut firsts, mut seconds) = (Parts::new(), Parts::new());
        for index in 0..count {
            let lanes: Parts = by_argument.iter().map(|lanes| lanes[index]).collect();
            let (first, second) = compute(&mut self.emit, &lanes)?;
            firsts.push(first);
            seconds.push(second);
        }
        let mut parts = self.checked_join(first_leaf, &firsts)?;
        parts.extend(self.checked_join(second_leaf, &seconds)?);
        self.set(result, parts)
    }
}
