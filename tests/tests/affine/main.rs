//! The algebra of affine maps, and the passes on programs of `affine`, `index`, `math` and parallel loops.

mod algebra;
mod generator;
mod loops;
mod passes;
