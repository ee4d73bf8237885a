//! Visiting nested ops by their links, with no recursion and no stack.

use crate::ir::Op;

/// An iterator over an op and all that is nested in it, each op before its regions.
///
/// ```
/// use isogloss_ir::{Context, Ir};
///
/// let text = r#""t.outer"() ({ "t.inner"() : () -> () }) : () -> ()"#;
/// let ir = Ir::parse(&Context::new().allow_unregistered(true), text)?;
/// assert!(ir.root().walk().map(|op| op.name()).eq(["builtin.module", "t.outer", "t.inner"]));
///
/// let mut walk = ir.root().walk();
/// assert_eq!(walk.nth(1).unwrap().name(), "t.outer");
/// walk.skip_regions();
/// assert_eq!(walk.next(), None);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Walk<'a> {
    root: Op<'a>,
    step: Step<'a>,
}

/// Where the walk goes next.
#[derive(Clone, Copy, Debug)]
enum Step<'a> {
    /// To the root.
    Start,
    /// Into the regions of this op, which was returned last.
    Into(Op<'a>),
    /// Past this op, which was returned last, and all that is nested in it.
    Over(Op<'a>),
}

impl Walk<'_> {
    /// Leaves out what is nested in the op that was returned last.
    pub fn skip_regions(&mut self) {
        if let Step::Into(op) = self.step {
            self.step = Step::Over(op);
        }
    }
}

impl<'a> Iterator for Walk<'a> {
    type Item = Op<'a>;

    /// Most steps go to the next op of a block. Only that case is inlined.
    #[inline(always)]
    fn next(&mut self) -> Option<Op<'a>> {
        let next = match self.step {
            Step::Into(op)
                if !op.has_regions()
                    && op != self.root
                    && let Some(next) = op.next() =>
            {
                next
            }
            step => step.leads_to(self.root)?,
        };
        self.step = Step::Into(next);
        Some(next)
    }
}

impl<'a> Step<'a> {
    fn leads_to(self, root: Op<'a>) -> Option<Op<'a>> {
        match self {
            Step::Start => Some(root),
            Step::Into(op) => first_child(op).or_else(|| following(op, root)),
            Step::Over(op) => following(op, root),
        }
    }
}

#[inline]
fn first_child(op: Op<'_>) -> Option<Op<'_>> {
    if op.has_regions() { op.regions().find_map(|region| region.ops().next()) } else { None }
}

/// The next op with the same parent: in the same block, in a later block, or in a later region.
#[inline]
fn next_sibling(op: Op<'_>) -> Option<Op<'_>> {
    op.next().or_else(|| first_op_after_block_of(op))
}

fn first_op_after_block_of(op: Op<'_>) -> Option<Op<'_>> {
    let mut block = op.block()?;
    while let Some(next) = block.next() {
        if let Some(first) = next.first_op() {
            return Some(first);
        }
        block = next;
    }
    let region = op.parent_region()?;
    let parent = region.parent();
    (region.position() + 1..parent.regions().len()).find_map(|later| parent.region(later).ops().next())
}

/// The op that a walk of `root` meets after all that is nested in `op`.
#[inline]
fn following<'a>(mut op: Op<'a>, root: Op<'a>) -> Option<Op<'a>> {
    while op != root {
        match next_sibling(op) {
            Some(sibling) => return Some(sibling),
            None => op = op.parent()?,
        }
    }
    None
}

/// The op at which a post-order walk of `op` starts.
fn innermost_first(mut op: Op<'_>) -> Op<'_> {
    while let Some(child) = first_child(op) {
        op = child;
    }
    op
}

impl<'a> Op<'a> {
    /// This op and all that is nested in it, in the order of the text.
    ///
    /// To edit on the way, collect the ids first; [`Ir::try_op`](crate::Ir::try_op) tells which are still there.
    pub fn walk(self) -> Walk<'a> {
        Walk { root: self, step: Step::Start }
    }

    /// This op and all that is nested in it, each op after its regions.
    pub fn walk_post_order(self) -> impl Iterator<Item = Op<'a>> + Clone {
        std::iter::successors(Some(innermost_first(self)), move |&op| {
            if op == self { None } else { next_sibling(op).map(innermost_first).or_else(|| op.parent()) }
        })
    }
}
