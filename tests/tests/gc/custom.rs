//! Placing roots among the ops and types of another dialect.

use isogloss::constraints::{AnyType, I1};
use isogloss::gc::attributes::Collector;
use isogloss::gc::passes::{PlaceRoots, add_splitting_patterns};
use isogloss::gc::roots::{PointerRole, Role, check_roots};
use isogloss::gc::types::Space;
use isogloss::passes::Pipeline;
use isogloss::passes::conversion::{Conversion, Lowering};
use isogloss::traits::Pure;
use isogloss::{Ir, Registry, Type, dialect, op, type_def};
use isogloss_tests::{read, run};

use crate::output;

#[dialect("lang", ops(Pick, Mystery), types(Slice), register = register)]
pub(crate) struct Language;

#[type_def("lang.slice")]
pub(crate) struct Slice;

#[op("lang.pick", traits(Pure), interfaces(PointerRole))]
pub(crate) struct Pick {
    condition: Operand<I1>,
    first: Operand<AnyType>,
    second: Operand<AnyType>,
    result: Output<AnyType>,
}

impl<'a> PointerRole<'a> for Pick<'a> {
    fn role(&self) -> Role<'a> {
        Role::Select
    }
}

#[op("lang.mystery", traits(Pure))]
pub(crate) struct Mystery {
    input: Operand<AnyType>,
    result: Output<AnyType>,
}

fn split_slices(conversion: Conversion<'_>) -> Conversion<'_> {
    conversion.with_type(|_: &Slice, _| Ok(vec![Space::Tracked.pointer(), Type::i64()]))
}

fn register(registry: &mut Registry) {
    registry.provide(Lowering::new().with_patterns(split_slices));
}

fn reads_after_safepoint(op: &str) -> String {
    format!(
        "func.func @f(%c: i1, %a: !gc.ptr<tracked>, %b: !gc.ptr<tracked>) -> i64 {{
          %x = gc.field %a[8] : !gc.ptr<tracked>
          %y = gc.field %b[16] : !gc.ptr<tracked>
          %z = {op} -> !gc.ptr<derived>
          gc.safepoint
          %n = gc.load %z : !gc.ptr<derived> -> i64
          return %n : i64
        }}"
    )
}

#[test]
fn a_select_of_another_dialect_gets_a_twin_for_the_bases() {
    let text = reads_after_safepoint(r#""lang.pick"(%c, %x, %y) : (i1, !gc.ptr<derived>, !gc.ptr<derived>)"#);
    let placed = output(&["--gc-place-roots=moving", "--gc-check-roots"], &text);
    assert!(placed.contains(r#""lang.pick"(%arg0, %arg1, %arg2)"#) && placed.contains("gc.frame 1"), "{placed}");
}

#[test]
fn a_derived_pointer_from_nowhere_is_refused() {
    let errors = run(&["--gc-place-roots"], reads_after_safepoint(r#""lang.mystery"(%x) : (!gc.ptr<derived>)"#)).errors;
    assert!(errors.starts_with("<stdin>:4:") && errors.contains("whose object cannot be told"), "{errors}");
}

const COPIES_SLICE: &str = "
    func.func private @work()
    func.func @copy(%from: !gc.ptr<tracked>, %to: !gc.ptr<untracked>) {
      %slice = gc.load %from : !gc.ptr<tracked> -> !lang.slice
      call @work() : () -> ()
      gc.store %slice, %to : !lang.slice, !gc.ptr<untracked>
      return
    }";

#[test]
fn a_type_that_hides_a_pointer_must_be_split_first() {
    for flag in ["--gc-place-roots", "--lower-to-llvm"] {
        let errors = run(&[flag], COPIES_SLICE).errors;
        assert!(errors.contains("error") && errors.contains("cannot be followed"), "{flag}: {errors}");
    }
    let mut ir: Ir = read(COPIES_SLICE);
    let module = ir.root().id();
    add_splitting_patterns(split_slices(Conversion::new())).retype_others().apply(&mut ir, module).unwrap();
    let report = Pipeline::new().with(PlaceRoots::default().moving(true)).run(&mut ir).unwrap();
    assert_eq!(report.count(PlaceRoots::SLOTS), 1);
    check_roots(ir.root(), Collector::Moving).unwrap();
}

#[test]
fn a_slice_is_loaded_and_stored_as_a_struct() {
    let text = COPIES_SLICE.replace("call @work() : () -> ()", "");
    let written = output(&["--lower-to-llvm", "--emit=llvm"], &text);
    assert!(
        written.contains("load { ptr addrspace(10), i64 }") && written.contains("store { ptr addrspace(10), i64 }")
    );
}
