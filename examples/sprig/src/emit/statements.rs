//! Blocks and statements.

use isogloss::arith::attributes::CmpIPredicate;
use isogloss::arith::ops::{AddI, CmpI};
use isogloss::cf::ops::{Br, CondBr};
use isogloss::gc::ops::{Load, Store};
use isogloss::{BlockId, Type, ValueId};

use super::{Emitted, Emitter, Ty, Typed};
use crate::ast::{Arm, Block, Expr, ExprKind, Statement, StatementKind};
use crate::dialect::ops::{Set, SetElement};

/// Whether control can reach the end of a statement.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flow {
    FallsThrough,
    Leaves,
}

/// Where `continue` and `break` go.
#[derive(Clone, Copy)]
pub(super) struct Loop {
    pub(super) header: BlockId,
    pub(super) exit: BlockId,
}

impl<'a> Emitter<'a, '_> {
    pub(super) fn block(&mut self, block: &'a Block<'a>) -> Emitted<Flow> {
        let outer = self.body().variable_count();
        let mut flow = Flow::FallsThrough;
        for statement in &block.statements {
            if flow == Flow::Leaves {
                return Err(statement.start.error("this is never reached"));
            }
            flow = self.statement(statement)?;
        }
        self.body().forget_variables(outer);
        Ok(flow)
    }

    /// Emits `block`, and then goes to `next` unless it leaves.
    fn block_then(&mut self, block: &'a Block<'a>, next: BlockId) -> Emitted<Flow> {
        let flow = self.block(block)?;
        if flow == Flow::FallsThrough {
            Br::build(self.at(block.end), next, &[]);
        }
        Ok(flow)
    }

    fn statement(&mut self, statement: &'a Statement<'a>) -> Emitted<Flow> {
        let start = statement.start;
        self.at(start);
        match &statement.kind {
            StatementKind::Var { name, ty: None, value } => {
                let value = self.expression(value, None)?;
                self.declare(*name, value);
            }
            StatementKind::Var { name, ty: Some(ty), value } => {
                let ty = self.ty(ty)?;
                let value = self.expect(value, &ty)?;
                self.declare(*name, Typed { value, ty });
            }
            StatementKind::Assign { target, value } => self.assign(target, value)?,
            StatementKind::Evaluate(value) => {
                let ExprKind::Call { callee, arguments } = &*value.kind else {
                    return Err(start.error("only a call or an assignment can stand by itself"));
                };
                self.call(callee, arguments)?;
            }
            StatementKind::Return(value) => {
                self.emit_return(start, value.as_ref())?;
                return Ok(Flow::Leaves);
            }
            StatementKind::Break | StatementKind::Continue => {
                let Some(&Loop { header, exit }) = self.body().loops.last() else {
                    return Err(start.error(format_args!("{start} is not in a loop")));
                };
                Br::build(&mut self.b, if let StatementKind::Break = statement.kind { exit } else { header }, &[]);
                return Ok(Flow::Leaves);
            }
            StatementKind::If { arms, otherwise } => return self.emit_if(arms, otherwise.as_ref()),
            StatementKind::While(Arm { condition, body }) => {
                let header = self.start_loop();
                let condition = self.expect(condition, &Ty::Bool)?;
                let exit = self.enter_if(condition);
                self.loop_body(body, Loop { header, exit })?;
            }
            StatementKind::For { name, from, to, body } => {
                let (from, to) = (self.expect(from, &Ty::Int)?, self.expect(to, &Ty::Int)?);
                let (value, targets) = self.start_counting(from, to);
                // Each iteration has a variable of its own, which a closure can capture.
                let outer = self.body().variable_count();
                self.declare(*name, Typed { value, ty: Ty::Int });
                self.loop_body(body, targets)?;
                self.body().forget_variables(outer);
            }
        }
        Ok(Flow::FallsThrough)
    }

    /// Goes on in a new block if `condition` holds, and returns the empty block that runs otherwise.
    fn enter_if(&mut self, condition: ValueId) -> BlockId {
        let otherwise = self.new_block(&[]);
        let then = self.new_block(&[]);
        CondBr::build(&mut self.b, condition, then, &[], otherwise, &[]);
        self.enter(then);
        otherwise
    }

    fn emit_if(&mut self, arms: &'a [Arm<'a>], otherwise: Option<&'a Block<'a>>) -> Emitted<Flow> {
        let join = self.new_block(&[]);
        let mut flows = Vec::new();
        for arm in arms {
            let condition = self.expect(&arm.condition, &Ty::Bool)?;
            let next = self.enter_if(condition);
            flows.push(self.block_then(&arm.body, join)?);
            self.enter(next);
        }
        if let Some(block) = otherwise {
            flows.push(self.block_then(block, join)?);
            if !flows.contains(&Flow::FallsThrough) {
                self.b.erase_blocks(&[join]).expect("nothing branches there");
                return Ok(Flow::Leaves);
            }
        } else {
            Br::build(&mut self.b, join, &[]);
        }
        self.enter(join);
        Ok(Flow::FallsThrough)
    }

    /// Goes on in the header of a new loop, and returns that.
    fn start_loop(&mut self) -> BlockId {
        let header = self.new_block(&[]);
        Br::build(&mut self.b, header, &[]);
        self.enter(header);
        header
    }

    /// Goes on in the body of a loop that counts from `from` up to, but not including, `to`. It returns the count.
    pub(super) fn start_counting(&mut self, from: ValueId, to: ValueId) -> (ValueId, Loop) {
        let counter = self.new_slot(from);
        let header = self.start_loop();
        let count = Load::build(&mut self.b, counter, Type::i64());
        let goes_on = CmpI::build(&mut self.b, CmpIPredicate::Slt, count, to);
        let exit = self.enter_if(goes_on);
        let one = self.integer(1);
        let next = AddI::build(&mut self.b, count, one);
        Store::build(&mut self.b, next, counter);
        (count, Loop { header, exit })
    }

    fn loop_body(&mut self, block: &'a Block<'a>, targets: Loop) -> Emitted {
        self.body().loops.push(targets);
        self.block_then(block, targets.header)?;
        self.body().loops.pop();
        self.enter(targets.exit);
        Ok(())
    }

    fn assign(&mut self, target: &'a Expr<'a>, value: &'a Expr<'a>) -> Emitted {
        let token = target.token;
        match &*target.kind {
            ExprKind::Name => {
                let Some(variable) = self.body().variable(token.text) else {
                    return Err(token.error(format_args!("there is no variable {token}")));
                };
                let value = self.expect(value, &variable.ty)?;
                self.at(token);
                self.write(&variable, value);
            }
            ExprKind::Field(record) => {
                let field = self.field(record, token)?;
                let value = self.expect(value, &field.ty)?;
                Set::build(self.at(token), field.object, field.offset, value);
            }
            ExprKind::Index { slice, index } => {
                let (slice, index) = self.element(token, slice, index)?;
                let value = self.expect(value, &slice.element)?;
                SetElement::build(self.at(token), slice.value, index, value);
            }
            _ => return Err(token.error("only a variable, a field or an element can be assigned")),
        }
        Ok(())
    }
}
