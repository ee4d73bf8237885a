//! What an op asks the machine to do next, and what it is told when a region or a callee has ended.

use isogloss_ir::{Block, Op, Region};
use smallvec::SmallVec;

use super::{Datum, Function};

pub(super) type Data = SmallVec<[Datum; 2]>;

/// What the machine does next for an op.
#[derive(Clone, Debug)]
#[must_use]
pub struct Step<'a> {
    pub(super) action: Action<'a>,
    pub(super) values: Data,
    pub(super) memo: Option<Datum>,
}

#[derive(Clone, Debug)]
pub(super) enum Action<'a> {
    Finish,
    Branch(Block<'a>),
    Leave,
    Enter(Region<'a>),
    Call(Function),
}

impl<'a> Step<'a> {
    fn new(action: Action<'a>, values: impl IntoIterator<Item = Datum>) -> Self {
        Self { action, values: values.into_iter().collect(), memo: None }
    }

    /// Ends an op that has no results.
    pub fn done() -> Self {
        Self::results([])
    }

    /// Ends an op that has one result.
    pub fn result(value: impl Into<Datum>) -> Self {
        Self::results([value.into()])
    }

    /// Ends an op, with a value for each result.
    pub fn results(values: impl IntoIterator<Item = Datum>) -> Self {
        Self::new(Action::Finish, values)
    }

    /// Goes to a block of the same region. [`Machine::branch`](super::Machine::branch) finds the arguments itself.
    pub fn branch(block: Block<'a>, arguments: impl IntoIterator<Item = Datum>) -> Self {
        Self::new(Action::Branch(block), arguments)
    }

    /// Leaves the region, and hands `values` to the op that entered or called it.
    pub fn leave(values: impl IntoIterator<Item = Datum>) -> Self {
        Self::new(Action::Leave, values)
    }

    /// Runs a region of the op, then resumes the op. An empty region ends at once, with no values.
    pub fn enter(region: Region<'a>, arguments: impl IntoIterator<Item = Datum>) -> Self {
        Self::new(Action::Enter(region), arguments)
    }

    /// Calls a function, then resumes the op. [`Machine::callee`](super::Machine::callee) finds the function.
    pub fn call(function: Function, arguments: impl IntoIterator<Item = Datum>) -> Self {
        Self::new(Action::Call(function), arguments)
    }

    /// Keeps `memo` while the region or the function runs, for [`Exit::memo`].
    pub fn with_memo(self, memo: impl Into<Datum>) -> Self {
        Self { memo: Some(memo.into()), ..self }
    }
}

/// How a region or a function ended.
#[derive(Clone, Debug)]
pub struct Exit<'a> {
    pub(super) region: Option<Region<'a>>,
    pub(super) terminator: Option<Op<'a>>,
    pub(super) values: Data,
    pub(super) memo: Option<Datum>,
}

impl<'a> Exit<'a> {
    /// The region that ran; `None` for an external function.
    ///
    /// The values of a region that was entered can still be read from the machine, as a loop reads its counter.
    pub fn region(&self) -> Option<Region<'a>> {
        self.region
    }

    /// The op that left it, if any did.
    pub fn terminator(&self) -> Option<Op<'a>> {
        self.terminator
    }

    /// What [`Step::with_memo`] kept.
    pub fn memo(&self) -> Option<&Datum> {
        self.memo.as_ref()
    }

    /// The values that came back.
    pub fn into_values(self) -> impl ExactSizeIterator<Item = Datum> + DoubleEndedIterator + use<> {
        self.values.into_iter()
    }
}
