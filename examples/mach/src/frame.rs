//! The frame of a function: the bytes between its stack pointer at entry and the one now.

use isogloss::func::ops::{Func, Return};
use isogloss::passes::analysis::{Dataflow, Lattice};
use isogloss::symbols::SymbolTables;
use isogloss::{Diagnostics, Op, Region, Verdict, bail, ensure, interface};

use crate::ops::{AdjustSp, Call, Pop, Push, StoreArg};
use crate::types::bytes_of;

/// An op that moves the stack pointer, or relies on where it is.
#[interface]
pub trait UsesStack<'a> {
    /// How many bytes it adds to the frame.
    fn growth(&self) -> i64 {
        0
    }

    /// Checks that it can run with a frame of `size` bytes.
    fn check_frame(&self, size: i64) -> Verdict {
        check_room(self.op(), -self.growth(), size)
    }
}

/// Checks that a frame of `size` bytes holds the `bytes` that `op` relies on.
fn check_room(op: Op<'_>, bytes: i64, size: i64) -> Verdict {
    ensure!(op, bytes <= size, "needs {bytes} bytes of the frame, which has {size}");
    Ok(())
}

impl<'a> UsesStack<'a> for Push<'a> {
    fn growth(&self) -> i64 {
        bytes_of(self.value())
    }
}

impl<'a> UsesStack<'a> for Pop<'a> {
    fn growth(&self) -> i64 {
        -bytes_of(self.value())
    }
}

impl<'a> UsesStack<'a> for AdjustSp<'a> {
    fn growth(&self) -> i64 {
        -i64::from(self.bytes())
    }
}

impl<'a> UsesStack<'a> for StoreArg<'a> {
    fn check_frame(&self, size: i64) -> Verdict {
        check_room(**self, i64::from(self.offset()) + bytes_of(self.value()), size)
    }
}

impl<'a> UsesStack<'a> for Call<'a> {
    fn check_frame(&self, size: i64) -> Verdict {
        check_room(**self, self.stack().into(), size)
    }
}

impl<'a> UsesStack<'a> for Return<'a> {
    fn check_frame(&self, size: i64) -> Verdict {
        ensure!(self, size == 0, "leaves {size} bytes on the stack");
        Ok(())
    }
}

/// What is known of the size of the frame at one point.
#[derive(Clone, Copy)]
struct Frame {
    /// The size on some path that leads here.
    size: i64,
    /// A different size on another path, if there is one.
    conflict: Option<i64>,
}

impl Lattice for Frame {
    fn join(&mut self, other: &Self) -> bool {
        // Two sizes are enough for an error. If all were kept, the solver would never end on a loop that pushes.
        if self.conflict.is_some() {
            return false;
        }
        self.conflict = if other.size == self.size { other.conflict } else { Some(other.size) };
        self.conflict.is_some()
    }
}

struct FrameSizes;

impl Dataflow for FrameSizes {
    type State = Frame;

    fn boundary(&self, _body: Region<'_>) -> Frame {
        Frame { size: 0, conflict: None }
    }

    fn transfer(&self, op: Op<'_>, frame: &mut Frame) {
        let growth = op.cast().map_or(0, UsesStackOp::growth);
        frame.size += growth;
        if let Some(conflict) = &mut frame.conflict {
            *conflict += growth;
        }
    }
}

/// The most bytes that the frame of `function` ever has.
///
/// It is an error if two paths reach an op with different frames, or if an op cannot run with the frame that it has.
pub fn largest_frame(function: Func<'_>) -> Result<i64, Diagnostics> {
    let solution = FrameSizes.solve(*function);
    let mut frames = Vec::new();
    for block in function.body().blocks() {
        solution.visit(block, |op, frame| frames.push((op, *frame)));
    }
    for &(op, Frame { size, conflict }) in &frames {
        if let Some(conflict) = conflict {
            let (less, more) = (size.min(conflict), size.max(conflict));
            bail!(op, "is reached with a frame of {less} bytes on one path, and of {more} on another");
        }
        if let Some(op) = op.cast::<UsesStackOp>() {
            op.check_frame(size)?;
        }
    }
    Ok(frames.iter().map(|(_, frame)| frame.size).max().unwrap_or(0))
}

pub(crate) fn verify_frame(body: Op<'_>, _: &SymbolTables<'_>) -> Verdict {
    if let Some(function) = body.cast::<Func>() {
        largest_frame(function)?;
    }
    Ok(())
}
