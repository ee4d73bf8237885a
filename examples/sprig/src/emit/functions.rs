//! Functions, their variables, closures and calls.
//!
//! A closure is an object that holds the address of its code, and then a copy of each variable that it captures. A variable
//! that is both captured and assigned lives in a *cell*, an object of one field, and it is the pointer to that which is copied.

use std::collections::HashMap;
use std::rc::Rc;

use isogloss::cf::ops::Br;
use isogloss::func::ops::{Call, CallIndirect, Constant, Func, Return};
use isogloss::gc::ops::{Alloca, Load, Null, Store};
use isogloss::gc::types::Space;
use isogloss::symbols::Visibility;
use isogloss::{BlockId, InsertPoint, OpId, Text, Type, ValueId};

use super::statements::{Flow, Loop};
use super::{Emitted, Emitter, MAIN, Signature, Ty, Typed, symbol_of};
use crate::ast::{Expr, ExprKind, Function, Names};
use crate::checks::Fault;
use crate::dialect::layout::{HEADER_BYTES, Layout};
use crate::dialect::ops::{Get, Length, Print, Set, StackHasRoom};
use crate::lexer::Token;

/// A function that is being emitted.
pub(super) struct Body<'a> {
    names: &'a Names<'a>,
    pub(super) result: Option<Ty<'a>>,
    /// It holds the stack slots, and gets its terminator last.
    entry: BlockId,
    has_calls: bool,
    /// The variables in scope by name. The last of a list shadows the others.
    variables: HashMap<&'a str, Vec<Variable<'a>>>,
    /// Their names, in the order of declaration.
    declared: Vec<&'a str>,
    pub(super) loops: Vec<Loop>,
}

#[derive(Clone)]
pub(super) struct Variable<'a> {
    name: &'a str,
    pub(super) ty: Ty<'a>,
    slot: ValueId,
    /// Whether the slot holds a pointer to a cell, and not the value itself.
    has_cell: bool,
}

impl Variable<'_> {
    fn slot_type(&self) -> Type {
        if self.has_cell { Space::Tracked.pointer() } else { self.ty.in_ir() }
    }
}

impl<'a> Body<'a> {
    pub(super) fn variable(&self, name: &str) -> Option<Variable<'a>> {
        self.variables.get(name)?.last().cloned()
    }

    pub(super) fn variable_count(&self) -> usize {
        self.declared.len()
    }

    /// Ends the scope of all variables but the first `kept`.
    pub(super) fn forget_variables(&mut self, kept: usize) {
        for name in self.declared.drain(kept..) {
            self.variables.entry(name).or_default().pop();
        }
    }
}

impl<'a> Emitter<'a, '_> {
    pub(super) fn body(&mut self) -> &mut Body<'a> {
        self.bodies.last_mut().expect("code is emitted in a function")
    }

    /// Makes a stack slot, and stores `value` in it.
    pub(super) fn new_slot(&mut self, value: ValueId) -> ValueId {
        let (entry, ty) = (self.body().entry, self.b.value(value).ty());
        let slot = Alloca::build(&mut self.b.fork(InsertPoint::End(entry)), ty);
        Store::build(&mut self.b, value, slot);
        slot
    }

    fn bind(&mut self, variable: Variable<'a>) {
        let body = self.body();
        body.declared.push(variable.name);
        body.variables.entry(variable.name).or_default().push(variable);
    }

    pub(super) fn declare(&mut self, name: Token<'a>, Typed { value, ty }: Typed<'a>) {
        let names = self.body().names;
        let has_cell = names.assigned.contains(name.text) && names.used_in_closures.contains(name.text);
        self.at(name);
        let content = if has_cell { self.new_object(&[value]) } else { value };
        let slot = self.new_slot(content);
        self.bind(Variable { name: name.text, ty, slot, has_cell });
    }

    fn read_slot(&mut self, variable: &Variable<'a>) -> ValueId {
        Load::build(&mut self.b, variable.slot, variable.slot_type())
    }

    pub(super) fn write(&mut self, variable: &Variable<'a>, value: ValueId) {
        if variable.has_cell {
            let cell = self.read_slot(variable);
            Set::build(&mut self.b, cell, HEADER_BYTES, value);
        } else {
            Store::build(&mut self.b, value, variable.slot);
        }
    }

    /// The value of a variable, or of a function at the top of the file.
    pub(super) fn name(&mut self, name: Token<'a>) -> Emitted<Typed<'a>> {
        if let Some(variable) = self.body().variable(name.text) {
            let mut value = self.read_slot(&variable);
            if variable.has_cell {
                value = Get::build(&mut self.b, value, HEADER_BYTES, variable.ty.in_ir());
            }
            return Ok(Typed { value, ty: variable.ty });
        }
        match self.functions.get(name.text) {
            Some(signature) => Ok(self.new_closure(&symbol_of(name.text), signature.clone(), &[])),
            None => Err(name.error(format_args!("there is no variable or function {name}"))),
        }
    }

    /// Defines `function` at the end of the module. Its closure holds the `captured` variables.
    pub(super) fn function(&mut self, symbol: &str, function: &'a Function<'a>, captured: &[Variable<'a>]) -> Emitted {
        let signature = self.signature(function)?;
        self.enter(self.module_body);
        let (op, entry) = Func::define(self.at(function.name), symbol, signature.in_ir());
        if symbol != MAIN {
            Func::set_sym_visibility(&mut self.b, op, Some(Text::from(Visibility::Private.keyword())));
        }
        let (variables, declared, loops) = Default::default();
        let result = signature.result.clone();
        self.bodies.push(Body { names: &function.names, result, entry, has_calls: false, variables, declared, loops });
        self.enter(entry);
        let start = self.new_block(&[]);
        self.enter(start);

        let arguments = self.b.block(entry).arguments().ids();
        self.unpack_closure(arguments[0], &signature, captured);
        for ((parameter, ty), &value) in function.parameters.iter().zip(&signature.parameters).zip(&arguments[1..]) {
            self.declare(parameter.name, Typed { value, ty: ty.clone() });
        }
        if self.block(&function.body)? == Flow::FallsThrough {
            self.emit_return(function.body.end, None)?;
        }

        self.enter(entry);
        self.at(function.name);
        if self.body().has_calls {
            let has_room = StackHasRoom::build(&mut self.b);
            self.check(has_room, Fault::StackOverflow, &[]);
        }
        Br::build(&mut self.b, start, &[]);
        self.bodies.pop();
        Ok(())
    }

    pub(super) fn emit_return(&mut self, token: Token<'_>, value: Option<&'a Expr<'a>>) -> Emitted {
        let values = match (value, self.body().result.clone()) {
            (None, None) => Vec::new(),
            (Some(value), Some(ty)) => vec![self.expect(value, &ty)?],
            (None, Some(ty)) => return Err(token.error(format_args!("the function must return {ty} here"))),
            (Some(value), None) => return Err(value.token.error("the function returns nothing")),
        };
        Return::build(self.at(token), &values);
        Ok(())
    }

    pub(super) fn closure(&mut self, function: &'a Function<'a>) -> Emitted<Typed<'a>> {
        let captured: Vec<_> = function.names.used.iter().filter_map(|name| self.body().variable(name)).collect();
        self.closure_count += 1;
        let symbol = format!("closure.{}", self.closure_count);
        let current = self.b.current_block();
        self.function(&symbol, function, &captured)?;
        self.enter(current);
        self.at(function.name);
        Ok(self.new_closure(&symbol, self.signature(function)?, &captured))
    }

    fn new_closure(&mut self, symbol: &str, signature: Rc<Signature<'a>>, captured: &[Variable<'a>]) -> Typed<'a> {
        let mut fields = vec![Constant::build(&mut self.b, symbol, Type::new(signature.in_ir()))];
        fields.extend(captured.iter().map(|variable| self.read_slot(variable)));
        Typed { value: self.new_object(&fields), ty: Ty::Function(signature) }
    }

    /// Gives each captured variable a slot in the function of the closure.
    fn unpack_closure(&mut self, closure: ValueId, signature: &Signature<'a>, captured: &[Variable<'a>]) {
        let mut fields = vec![Type::new(signature.in_ir())];
        fields.extend(captured.iter().map(Variable::slot_type));
        for (variable, &offset) in captured.iter().zip(&Layout::of(&fields).offsets[1..]) {
            let content = Get::build(&mut self.b, closure, offset, variable.slot_type());
            let slot = self.new_slot(content);
            self.bind(Variable { slot, ..variable.clone() });
        }
    }

    /// Emits a call, and returns its value if it has one.
    pub(super) fn call(&mut self, callee: &'a Expr<'a>, arguments: &'a [Expr<'a>]) -> Emitted<Option<Typed<'a>>> {
        let token = callee.token;
        if matches!(*callee.kind, ExprKind::Name) && self.body().variable(token.text).is_none() {
            return self.call_by_name(token, arguments);
        }
        let closure = self.expression(callee, None)?;
        let Ty::Function(signature) = &closure.ty else {
            return Err(token.error(format_args!("expected a function, but this is {}", closure.ty)));
        };
        let mut values = vec![closure.value];
        values.extend(self.arguments(token, arguments, &signature.parameters)?);
        self.check_not_nil(closure.value);
        let code = Get::build(&mut self.b, closure.value, HEADER_BYTES, Type::new(signature.in_ir()));
        let call = CallIndirect::build(&mut self.b, code, &values);
        Ok(self.finish_call(call, signature))
    }

    /// A call of a built-in function, of the constructor of a record, or of a function at the top of the file.
    fn call_by_name(&mut self, name: Token<'a>, arguments: &'a [Expr<'a>]) -> Emitted<Option<Typed<'a>>> {
        if name.text == "print" {
            let number = self.arguments(name, arguments, &[Ty::Int])?[0];
            Print::build(&mut self.b, number);
            Ok(None)
        } else if name.text == "len" {
            check_count(name, arguments, 1)?;
            let slice = self.slice(&arguments[0])?.value;
            Ok(Some(Typed { value: Length::build(self.at(name), slice), ty: Ty::Int }))
        } else if let Some(record) = self.records.get(name.text).cloned() {
            let fields = self.arguments(name, arguments, &record.field_types)?;
            Ok(Some(Typed { value: self.new_object(&fields), ty: Ty::Record(name.text) }))
        } else if let Some(signature) = self.functions.get(name.text).cloned() {
            let mut values = vec![Null::build(&mut self.b, Space::Tracked.pointer())];
            values.extend(self.arguments(name, arguments, &signature.parameters)?);
            let results: Vec<Type> = signature.result.iter().map(Ty::in_ir).collect();
            let call = Call::build(&mut self.b, symbol_of(name.text).as_str(), &values, &results);
            Ok(self.finish_call(call, &signature))
        } else {
            Err(name.error(format_args!("there is no function or record {name}")))
        }
    }

    /// Emits the arguments of a call, and leaves the builder at the location of its `callee`.
    fn arguments(&mut self, callee: Token<'_>, arguments: &'a [Expr<'a>], types: &[Ty<'a>]) -> Emitted<Vec<ValueId>> {
        check_count(callee, arguments, types.len())?;
        let mut values = Vec::new();
        for (argument, ty) in arguments.iter().zip(types) {
            values.push(self.expect(argument, ty)?);
        }
        self.at(callee);
        Ok(values)
    }

    fn finish_call(&mut self, call: OpId, signature: &Signature<'a>) -> Option<Typed<'a>> {
        self.body().has_calls = true;
        let ty = signature.result.clone()?;
        Some(Typed { value: self.b.op(call).result(0).id(), ty })
    }
}

fn check_count(callee: Token<'_>, arguments: &[Expr<'_>], wanted: usize) -> Emitted {
    if arguments.len() != wanted {
        let noun = if wanted == 1 { "argument" } else { "arguments" };
        return Err(callee.error(format_args!("expected {wanted} {noun}, but found {}", arguments.len())));
    }
    Ok(())
}
