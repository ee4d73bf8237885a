//! Tests of the passes of `modint` through the API.

use std::error::Error;

use isogloss::passes::Canonicalize;
use isogloss::passes::interpreter::Machine;
use isogloss::prelude::*;
use modint::expand::ExpandPow;
use modint::lower::ConvertModIntToArith;

const POLY: &str = include_str!("../programs/poly.mlir");

#[test]
fn the_passes_keep_the_meaning_of_a_program() -> Result<(), Box<dyn Error>> {
    let context = Context::with_linked_dialects()?;
    let original = Ir::parse(&context, POLY)?;
    verify(original.root())?;

    let mut lowered = Ir::parse(&context, POLY)?;
    let pipeline =
        Pipeline::new().with(Canonicalize::default()).with(ExpandPow::default()).with(ConvertModIntToArith::default());
    let report = pipeline.run(&mut lowered)?;
    assert_eq!(report.count(ExpandPow::EXPANDED), 1);
    assert!(!lowered.to_string().contains("modint"));

    for n in 0..30_i64 {
        let expected = (n.pow(6) + 12) % 11;
        for ir in [&original, &lowered] {
            let results = Machine::new(ir.root()).call("poly", [n.into()])?;
            assert_eq!(results, [expected.into()], "for {n}");
        }
    }
    Ok(())
}
