//! Building a kernel, and what the ops say of themselves.

use isogloss::ptx::attributes::{Argument, Comparison, Declaration, Rounding, Signature, StateSpace, Target};
use isogloss::ptx::isa::{Architecture, Barrier, NameError, SpecialRegister, UniformityRule, Version};
use isogloss::ptx::ops::{Call, Draft, Func, Global, Instruction, Module, Ret, Special, Variable};
use isogloss::ptx::types::Scalar;
use isogloss::{InsertPoint, Ir, Op, Source};
use isogloss_tests::context;

use crate::{HEAD, in_kernel, read};

#[test]
fn a_built_kernel_is_the_one_that_its_text_gives() -> Result<(), NameError> {
    let mut ir = Ir::new(&context());
    let b = &mut ir.builder_at_end();
    let target =
        Target::new(Version::named("8.8").unwrap(), Architecture::named("sm_80").unwrap()).with_address_size(64);
    let (_, module) = Module::define(b, target);
    let parameter = |name| Declaration::new(StateSpace::Param, Scalar::B64, name);
    Global::define(b.move_to(InsertPoint::End(module)), Declaration::new(StateSpace::Global, Scalar::F32, "g"), None);
    Func::declare(b, "log", Signature::new([parameter("x")], []));
    let (_, entry) = Func::define_kernel(b, "k", Signature::new([parameter("out")], []));
    let out = b.move_to(InsertPoint::End(entry)).block(entry).argument(0).id();
    let pointer = Draft::named("ld.param.u64")?.result(Scalar::B64).address(out, 0).build_value(b);
    let lane = Special::read(b, SpecialRegister::named("laneid").unwrap());
    let lane = Draft::named("mov.u32")?.result(Scalar::B32).value(lane).build_value(b);
    let is_first = Draft::named("setp.eq.u32")?.result(Scalar::Pred).value(lane).integer(0).build_value(b);
    let moved =
        Draft::named("mov.u64")?.result(Scalar::B64).symbol("g").guard(is_first, false).keep([pointer]).build_value(b);
    Draft::named("st.v2.b32")?.address(moved, 8).values(&[lane, lane]).build(b);
    let argument = Variable::build(b, parameter("a"));
    Draft::named("st.param.f64")?.address(argument, 0).f64(0.5).build(b);
    Call::direct(b, "log", &[argument], &[], &[]);
    Ret::build(b, &[]);
    isogloss::verify(ir.root()).unwrap();

    let text = ".global .f32 g; .extern .func log(.param .b64 x); .visible .entry k(.param .b64 out) {
        .reg .b64 d; .reg .b32 r; .reg .pred p;
        ld.param.u64 d, [out]; mov.u32 r, %laneid; setp.eq.u32 p, r, 0; @!p mov.u64 d, g; st.v2.b32 [d+8], {r, r};
        { .param .b64 a; st.param.f64 [a], 0.5; call log, (a); } ret; }";
    assert_eq!(ir.to_string().trim(), read(&format!("{HEAD} {text}")).unwrap().trim());
    assert_eq!(Draft::named("ld.far").unwrap_err(), NameError::Modifier("far".into()));
    Ok(())
}

/// Asks `question` of the only instruction of `statement`.
fn ask<T>(statement: &str, question: impl FnOnce(Instruction<'_>) -> T) -> T {
    let ir = isogloss::ptx::read(&context(), &Source::new("a.ptx", in_kernel(statement))).unwrap().into_ir();
    question(ir.root().walk().find_map(Op::cast).unwrap())
}

#[test]
fn instructions_know_their_facts() {
    let facts = |statement| ask(statement, |it| (it.uniformity(), it.barrier(), it.thread_count().cloned()));
    assert_eq!(facts("add.u32 r, r, 1;"), (UniformityRule::Operands, None, None));
    assert_eq!(facts("ld.u32 r, [d];"), (UniformityRule::Memory, None, None));
    assert_eq!(facts("bar.warp.sync -1;"), (UniformityRule::Never, None, None));
    assert_eq!(facts("bar.red.popc.u32 r, 0, p;"), (UniformityRule::Always, Some(Barrier::Reduce), None));
    let counted = (UniformityRule::Never, Some(Barrier::Reduce), Some(Argument::Integer(64)));
    assert_eq!(facts("bar.red.popc.u32 r, 0, 64, p;"), counted);
    assert!(ask("trap;", |it| it.ends_thread()));
    assert_eq!(ask("cvt.rzi.s32.f32 r, f;", |it| it.modifiers().rounding()), Some(Rounding::ZeroInteger));
    assert_eq!(ask("setp.ltu.f32 p, f, f;", |it| it.modifiers().comparison()), Some(Comparison::Ltu));
}

#[test]
fn constant_expressions_follow_the_rules_of_their_types() {
    let cases = [("-7 / 2", -3), ("-1 >> 63", -1), ("(.u64)-1 >> 63", 1), ("-1 < 1U", 0), ("7 % 4 + 010 * 0b10", 19)];
    let more = [("1 | 2 ^ 3 & 1", 3), ("!5 || 1.5 >= 1.0", 1), ("0 ? 1 : WARP_SZ << 1", 64), ("~0", -1)];
    for (text, value) in cases.into_iter().chain(more) {
        let found = ask(&format!("mov.u64 d, {text};"), |it| it.arguments().iter().last().cloned());
        assert_eq!(found, Some(Argument::Integer(value)), "{text}");
    }
}
