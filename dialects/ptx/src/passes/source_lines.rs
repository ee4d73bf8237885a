//! Maps ops back to the CUDA source, by the `.loc` directives of the PTX.
//!
//! A `.loc` holds for all ops up to the next one. In inlined code it also names the position of the call, and the
//! latest `.loc` at that position is the call's own. Following those links gives the whole stack of inlined calls.

use isogloss_ir::{Location, Op, OpId};
use rustc_hash::FxHashMap;

use crate::ops::{File, Loc, Module};

/// A place in a source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Position {
    /// The number of a `.file`.
    file: i64,
    line: i64,
    column: i64,
}

impl Position {
    fn of(loc: Loc<'_>) -> Self {
        Self { file: loc.file(), line: loc.line(), column: loc.column() }
    }

    fn inlined_at(loc: Loc<'_>) -> Option<Self> {
        let [file, line, column] = loc.inlined_at()?.integers().collect::<Vec<_>>().try_into().ok()?;
        Some(Self { file, line, column })
    }
}

/// What the copies of one op in the source have in common.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Origin {
    /// The place of the op, and those of the calls that tell it from others.
    places: Vec<Position>,
    /// The place of the branch around it, where that stands in for calls that are not known.
    branch: Option<Position>,
}

/// The source positions of the ops of one module.
pub(super) struct SourceLines<'a> {
    files: FxHashMap<i64, File<'a>>,
    /// The `.loc` that holds for each op that has one.
    of_ops: FxHashMap<OpId, Loc<'a>>,
    /// For the `.loc` of inlined code, that of the call.
    callers: FxHashMap<OpId, Loc<'a>>,
    /// Where each function starts.
    starts: FxHashMap<OpId, Position>,
}

impl<'a> SourceLines<'a> {
    pub(super) fn new(module: Module<'a>) -> Self {
        let files = module.children().filter_map(Op::cast::<File>).map(|file| (file.number(), file)).collect();
        let mut lines =
            Self { files, of_ops: FxHashMap::default(), callers: FxHashMap::default(), starts: FxHashMap::default() };
        for function in module.children() {
            let mut current = None;
            // The latest `.loc` at each position.
            let mut latest = FxHashMap::default();
            for op in function.children() {
                let Some(loc) = op.cast::<Loc>() else {
                    if let Some(current) = current {
                        lines.of_ops.insert(op.id(), current);
                    }
                    continue;
                };
                if let Some(&caller) = Position::inlined_at(loc).and_then(|call| latest.get(&call)) {
                    lines.callers.insert(loc.id(), caller);
                }
                lines.starts.entry(function.id()).or_insert(Position::of(loc));
                latest.insert(Position::of(loc), loc);
                // Line 0 is for code that belongs to no line.
                current = Some(loc).filter(|loc| loc.line() > 0);
            }
        }
        lines
    }

    /// The place of `op`, and then those of the calls that it was inlined at, from the inside out.
    fn positions(&self, op: OpId) -> impl Iterator<Item = Position> {
        let own = self.of_ops.get(&op).copied();
        let chain = std::iter::successors(own, |loc| self.callers.get(&loc.id()).copied());
        own.map(Position::of).into_iter().chain(chain.map_while(Position::inlined_at))
    }

    /// The [positions](Self::positions) of `op` as locations, up to the first whose file is not known.
    pub(super) fn of(&self, op: OpId) -> impl Iterator<Item = Location> {
        self.positions(op).map_while(|Position { file, line, column }| {
            let path = self.files.get(&file)?.path().to_string();
            Some(Location::file(path.as_str(), line.try_into().ok()?, column.max(1).try_into().ok()?))
        })
    }

    /// The origin of `op`, which `branch` makes some threads skip; `None` if it has no line.
    ///
    /// The calls between the branch and the op belong to the origin. Otherwise all uses of a wrapper, such as the
    /// `sync` of cooperative groups, would be one. The calls around both do not: they only make copies of the same
    /// mistake.
    pub(super) fn origin(&self, op: Op<'a>, branch: Option<Op<'a>>) -> Option<Origin> {
        let mut places: Vec<Position> = self.positions(op.id()).collect();
        let own = *places.first()?;
        let branch = branch.filter(|branch| branch.parent() == op.parent());
        let branch_places: Vec<Position> = branch.into_iter().flat_map(|branch| self.positions(branch.id())).collect();

        // Some compilers do not say where code was inlined. It then shows only by lying outside of its function.
        let start = self.starts.get(&op.parent()?.id())?;
        let is_from_unknown_call = places.len() == 1 && (own.file != start.file || own.line < start.line);

        // Drop the outermost calls, as far as the op and the branch share them.
        let calls_of_both = places[1..].iter().rev().zip(branch_places.iter().skip(1).rev());
        let common = calls_of_both.take_while(|(first, second)| first == second).count();
        places.truncate(places.len() - common);
        Some(Origin { places, branch: branch_places.first().copied().filter(|_| is_from_unknown_call) })
    }
}
