//! The places in the source that `.loc` lines give for ops.

use isogloss_ir::{Location, Op, OpId};
use rustc_hash::FxHashMap;

use crate::ops::{File, Loc, Module};

/// How many levels of inlining are followed.
const INLINING_LIMIT: usize = 8;

/// A file's number, a line and a column.
type Position = [i64; 3];

/// For one module.
pub(super) struct SourceLines<'a> {
    files: FxHashMap<i64, File<'a>>,
    /// The `.loc` that holds for each op that has one.
    of_ops: FxHashMap<OpId, Loc<'a>>,
    /// For the `.loc` of inlined code, that of the call.
    callers: FxHashMap<OpId, Loc<'a>>,
}

fn position(loc: Loc<'_>) -> Position {
    [loc.file(), loc.line(), loc.column()]
}

fn inlined_at(loc: Loc<'_>) -> Option<Position> {
    loc.inlined_at()?.integers().collect::<Vec<_>>().try_into().ok()
}

impl<'a> SourceLines<'a> {
    pub(super) fn new(module: Module<'a>) -> Self {
        let files = module.children().filter_map(Op::cast::<File>).map(|file| (file.number(), file)).collect();
        let (mut of_ops, mut callers) = (FxHashMap::default(), FxHashMap::default());
        for function in module.children() {
            let (mut current, mut latest) = (None, FxHashMap::default());
            for op in function.children() {
                if let Some(loc) = op.cast::<Loc>() {
                    callers.extend(inlined_at(loc).and_then(|call| Some((loc.id(), *latest.get(&call)?))));
                    latest.insert(position(loc), loc);
                    // Line 0 is for code that belongs to no line.
                    current = Some(loc).filter(|loc| loc.line() > 0);
                } else {
                    of_ops.extend(current.map(|loc| (op.id(), loc)));
                }
            }
        }
        Self { files, of_ops, callers }
    }

    fn location(&self, [file, line, column]: Position) -> Option<Location> {
        let path = self.files.get(&file)?.path().to_string();
        Some(Location::file(path.as_str(), line.try_into().ok()?, column.max(1).try_into().ok()?))
    }

    /// The place of `op`, and then those of the calls that it was inlined at, from the inside out.
    pub(super) fn of(&self, op: OpId) -> impl Iterator<Item = Location> {
        let own = self.of_ops.get(&op).copied();
        let chain = std::iter::successors(own, |loc| self.callers.get(&loc.id()).copied()).take(INLINING_LIMIT);
        own.map(position).into_iter().chain(chain.map_while(inlined_at)).map_while(|position| self.location(position))
    }
}
