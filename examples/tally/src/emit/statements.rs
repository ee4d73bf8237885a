//! Variables, blocks and statements.

use std::collections::HashMap;

use isogloss::sil::attributes::{StoreKind, Variable};
use isogloss::sil::ops::{AllocStack, Br, CondBr, DeallocStack, DestroyAddr, Return, Store, Tuple};
use isogloss::{BlockId, BlockPoint, Builder, InsertPoint, ValueId};

use super::{Emitted, Globals, Ty};
use crate::ast::{Block, Expr, Kind, Statement};
use crate::lexer::Token;

#[derive(Clone, Copy)]
pub(super) struct Local<'a> {
    pub(super) ty: Ty<'a>,
    pub(super) slot: ValueId,
}

/// Whether control can reach the end of a statement.
#[derive(Clone, Copy, PartialEq)]
enum Flow {
    FallsThrough,
    Returns,
}

/// A function that is being emitted.
pub(super) struct Body<'a, 'ir> {
    pub(super) globals: &'a Globals<'a>,
    pub(super) b: Builder<'ir>,
    result: Ty<'a>,
    /// The variables that are alive, the oldest first.
    stack: Vec<(&'a str, Local<'a>)>,
    /// The same variables by name. The last of a list shadows the others.
    by_name: HashMap<&'a str, Vec<Local<'a>>>,
}

impl<'a, 'ir> Body<'a, 'ir> {
    pub(super) fn new(globals: &'a Globals<'a>, b: Builder<'ir>, result: Ty<'a>) -> Self {
        Self { globals, b, result, stack: Vec::new(), by_name: HashMap::new() }
    }

    /// The builder, for ops that stand for `token`. The errors of the verifier and the interpreter point there.
    pub(super) fn at(&mut self, token: Token<'_>) -> &mut Builder<'ir> {
        self.b.at(token.location())
    }

    /// Makes `N` empty blocks after the current one.
    pub(super) fn new_blocks<const N: usize>(&mut self) -> [BlockId; N] {
        let mut last = self.b.current_block();
        [(); N].map(|()| {
            last = self.b.create_block(BlockPoint::After(last), []);
            last
        })
    }

    pub(super) fn enter(&mut self, block: BlockId) {
        self.b.move_to(InsertPoint::End(block));
    }

    /// Makes a variable that starts out with `value`.
    pub(super) fn declare(&mut self, name: Token<'a>, ty: Ty<'a>, value: ValueId) {
        let slot = AllocStack::for_variable(self.at(name), Variable::named(name.text).with_mutable(true), ty.sil());
        Store::builder(value, slot).store_kind(ty.store(StoreKind::Init)).build(&mut self.b);
        self.stack.push((name.text, Local { ty, slot }));
        self.by_name.entry(name.text).or_default().push(Local { ty, slot });
    }

    pub(super) fn local(&self, name: Token<'_>) -> Emitted<Local<'a>> {
        let found = self.by_name.get(name.text).and_then(|locals| locals.last().copied());
        found.ok_or_else(|| name.error(format_args!("there is no variable {name}")))
    }

    /// Destroys what a variable holds, unless that was moved out.
    fn clear(&mut self, local: Local<'_>) {
        if local.ty.is_class() {
            DestroyAddr::builder(local.slot).if_initialized(true).build(&mut self.b);
        }
    }

    /// Emits the end of all variables but the first `kept`, the youngest first. They stay in `stack`, because after a
    /// `return` other paths still need them.
    fn destroy_locals(&mut self, kept: usize) {
        for position in (kept..self.stack.len()).rev() {
            let (_, local) = self.stack[position];
            self.clear(local);
            DeallocStack::build(&mut self.b, local.slot);
        }
    }

    /// Emits the outermost block.
    pub(super) fn finish(mut self, block: &Block<'a>) -> Emitted {
        if self.block(block)? == Flow::FallsThrough {
            self.emit_return(block.end, None)?;
        }
        Ok(())
    }

    fn emit_return(&mut self, token: Token<'_>, value: Option<&Expr<'a>>) -> Emitted {
        let value = match value {
            Some(value) => self.expect(value, self.result)?,
            None if self.result == Ty::Nothing => Tuple::of(self.at(token), &[]),
            None => return Err(token.error(format_args!("the function must return {} here", self.result))),
        };
        self.at(token);
        self.destroy_locals(0);
        Return::build(&mut self.b, value);
        Ok(())
    }

    fn block(&mut self, block: &Block<'a>) -> Emitted<Flow> {
        let outer = self.stack.len();
        let mut flow = Flow::FallsThrough;
        for &(token, ref statement) in &block.statements {
            if flow == Flow::Returns {
                return Err(token.error("this is never reached"));
            }
            flow = self.statement(token, statement)?;
        }
        if flow == Flow::FallsThrough {
            self.at(block.end);
            self.destroy_locals(outer);
        }
        for (name, _) in self.stack.drain(outer..) {
            self.by_name.entry(name).or_default().pop();
        }
        Ok(flow)
    }

    /// Emits `block` from `start`, and then goes to `next` unless it returns.
    fn arm(&mut self, start: BlockId, block: &Block<'a>, next: BlockId) -> Emitted<Flow> {
        self.enter(start);
        let flow = self.block(block)?;
        if flow == Flow::FallsThrough {
            Br::build(&mut self.b, next, &[]);
        }
        Ok(flow)
    }

    fn statement(&mut self, token: Token<'a>, statement: &Statement<'a>) -> Emitted<Flow> {
        match *statement {
            Statement::Var { name, ty: Some(ty), value } => {
                let ty = self.globals.ty(ty)?;
                let value = self.expect(value, ty)?;
                self.declare(name, ty, value);
            }
            Statement::Var { name, ty: None, value } => match self.expression(value)? {
                (_, Ty::Nothing) => return Err(value.token.error("this gives no value")),
                (value, ty) => self.declare(name, ty, value),
            },
            Statement::Assign { target, value } => self.assign(target, value)?,
            Statement::Evaluate(value) => {
                let (value, ty) = self.expression(value)?;
                self.discard(value, ty);
            }
            Statement::Return(value) => {
                self.emit_return(token, value)?;
                return Ok(Flow::Returns);
            }
            Statement::If { condition, ref then, ref otherwise } => {
                return self.emit_if(token, condition, then, otherwise);
            }
            Statement::While { condition, ref body } => self.emit_while(token, condition, body)?,
        }
        Ok(Flow::FallsThrough)
    }

    fn emit_if(
        &mut self,
        token: Token<'a>,
        condition: &Expr<'a>,
        then: &Block<'a>,
        otherwise: &Block<'a>,
    ) -> Emitted<Flow> {
        let condition = self.expect(condition, Ty::Bool)?;
        let [then_start, else_start, join] = self.new_blocks();
        CondBr::build(self.at(token), condition, then_start, &[], else_start, &[]);
        let then_flow = self.arm(then_start, then, join)?;
        let else_flow = self.arm(else_start, otherwise, join)?;
        if then_flow == Flow::Returns && else_flow == Flow::Returns {
            self.b.erase_blocks(&[join]).expect("nothing branches there");
            return Ok(Flow::Returns);
        }
        self.enter(join);
        Ok(Flow::FallsThrough)
    }

    fn emit_while(&mut self, token: Token<'a>, condition: &Expr<'a>, body: &Block<'a>) -> Emitted {
        let [header, body_start, exit] = self.new_blocks();
        Br::build(self.at(token), header, &[]);
        self.enter(header);
        let condition = self.expect(condition, Ty::Bool)?;
        CondBr::build(self.at(token), condition, body_start, &[], exit, &[]);
        self.arm(body_start, body, header)?;
        self.enter(exit);
        Ok(())
    }

    fn assign(&mut self, target: &Expr<'a>, value: &Expr<'a>) -> Emitted {
        match target.kind {
            Kind::Variable => {
                let local = self.local(target.token)?;
                // The new value is computed before the old one is destroyed, since it may read the variable.
                let value = self.expect(value, local.ty)?;
                self.at(target.token);
                self.clear(local);
                Store::builder(value, local.slot).store_kind(local.ty.store(StoreKind::Init)).build(&mut self.b);
            }
            Kind::Field(object) => {
                let field = self.field(object, target.token)?;
                let value = self.expect(value, field.ty)?;
                let kind = field.ty.store(StoreKind::Assign);
                self.access(field, |b, address| Store::builder(value, address).store_kind(kind).build(b).id());
            }
            _ => return Err(target.token.error("only a variable or a field can be assigned")),
        }
        Ok(())
    }
}
