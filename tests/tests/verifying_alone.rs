//! Verifying changes nothing in the process. This is a program of its own, since other tests load every linked dialect.

use isogloss::builtin::Module;
use isogloss::traits::{IsolatedFromAbove, NoTerminator};
use isogloss::{Context, Ir, Registry, bail, dialect, interface, op};

#[interface]
trait Marked<'a> {}

impl<'a> Marked<'a> for Module<'a> {}

#[op("unloaded.unit", traits(IsolatedFromAbove, NoTerminator))]
struct Unit;

#[dialect("unloaded", ops(Unit), register = register)]
struct Unloaded;

fn register(registry: &mut Registry) {
    registry.attach::<dyn Marked, Module>().verify_body(|op, _| bail!(op, "was checked"));
}

#[test]
fn the_check_of_a_dialect_that_is_not_loaded_runs_but_its_interfaces_are_not_attached() {
    let mut ir = Ir::new(&Context::new());
    Unit::build(&mut ir.builder_at_end());
    assert!(isogloss::verify(ir.root()).unwrap_err().to_string().contains("was checked"));
    assert!(!ir.root().is::<MarkedOp>());

    Context::new().with::<Unloaded>().unwrap();
    assert!(ir.root().is::<MarkedOp>());
}
