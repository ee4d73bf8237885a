//! Building `sil` from the syntax tree. Names and types are checked on the way. Moves are left to the verifier.
//!
//! Each variable is a stack slot. Each expression gives an owned value, which whatever uses it must consume.

mod expressions;
mod statements;
mod types;

use std::collections::{HashMap, HashSet};

use isogloss::sil::attributes::{Declaration, DeclarationKind, Linkage, LoadKind, StoreKind};
use isogloss::sil::ops::{
    AllocRef, BeginBorrow, DeallocRef, Declare, EndBorrow, Enum, Func, Load, RefElementAddr, Return, Scope, Store,
    Table,
};
use isogloss::sil::types::{Convention, FunctionType, address, named};

use isogloss::{BlockId, Builder, Diagnostic, InsertPoint, Ir, OpId, ValueId};

use self::statements::Body;
use self::types::Ty;
use crate::ast::{Binding, Class, Function, Program};
use crate::lexer::Token;

type Emitted<T = ()> = Result<T, Diagnostic>;

/// A function, or the constructor of a class.
struct Callee<'a> {
    op: OpId,
    parameters: Vec<Ty<'a>>,
    result: Ty<'a>,
}

/// The classes and functions, which every body can refer to.
#[derive(Default)]
struct Globals<'a> {
    classes: HashMap<&'a str, &'a Class<'a>>,
    callees: HashMap<&'a str, Callee<'a>>,
    scope_count: i64,
}

pub(crate) fn program<'a>(ir: &mut Ir, program: &'a Program<'a>) -> Emitted {
    let b = &mut ir.builder_at_end();
    let mut globals = Globals::default();
    globals.classes.extend(program.classes.iter().map(|class| (class.name.text, class)));
    let print = Func::declare(b, "tally_print", FunctionType::thin([Ty::Int.slot()], []));
    globals.callees.insert("print", Callee { op: print, parameters: vec![Ty::Int], result: Ty::Nothing });

    // Everything is declared before any body is emitted, so the order in the file does not matter.
    let mut deallocator_entries = Vec::new();
    for class in &program.classes {
        deallocator_entries.push(globals.declare_class(b, class)?);
    }
    let mut function_entries = Vec::new();
    for function in &program.functions {
        function_entries.push(globals.declare_function(b, function)?);
    }
    match program.functions.iter().find(|function| function.name.text == "main") {
        Some(main) if main.parameters.is_empty() && main.result.is_none() => {}
        Some(main) => return Err(main.name.error("'main' must take and return nothing")),
        None => return Err(program.end.error("the program has no function 'main'")),
    }
    // `main` is called from outside, so it is the one function that is not private.
    Func::set_linkage(b, globals.callees["main"].op, None);

    for (class, entry) in program.classes.iter().zip(deallocator_entries) {
        deallocator(Body::new(&globals, b.fork(InsertPoint::End(entry)), Ty::Nothing), class)?;
    }
    for (function, entry) in program.functions.iter().zip(function_entries) {
        let Callee { parameters, result, .. } = &globals.callees[function.name.text];
        let mut body = Body::new(&globals, b.fork(InsertPoint::End(entry)), *result);
        for ((parameter, &ty), value) in function.parameters.iter().zip(parameters).zip(arguments(&body.b)) {
            body.declare(parameter.name, ty, value);
        }
        body.finish(&function.body)?;
    }
    Ok(())
}

impl<'a> Globals<'a> {
    fn ty(&self, name: Token<'a>) -> Emitted<Ty<'a>> {
        match name.text {
            "int" => Ok(Ty::Int),
            "bool" => Ok(Ty::Bool),
            class if self.classes.contains_key(class) => Ok(Ty::Class(class)),
            _ => Err(name.error(format_args!("there is no type {name}"))),
        }
    }

    /// Makes a private function, and returns it with its entry block.
    fn define(&mut self, b: &mut Builder<'_>, name: &str, signature: FunctionType) -> (OpId, BlockId) {
        // The prefix keeps the program's names apart from those of the C library.
        let (function, entry) = Func::define(b, format!("tally_{name}"), signature);
        Func::set_linkage(b, function, Some(Linkage::Private));
        self.scope_count += 1;
        Scope::for_function(b, self.scope_count, function);
        (function, entry)
    }

    /// Declares a function or constructor with the parameters in `list`, and returns its entry block.
    fn declare_callee(
        &mut self,
        b: &mut Builder<'_>,
        name: Token<'a>,
        list: &[Binding<'a>],
        result: Ty<'a>,
    ) -> Emitted<BlockId> {
        if self.callees.contains_key(name.text) || matches!(name.text, "int" | "bool") {
            return Err(name.error(format_args!("{name} is already defined")));
        }
        let mut seen = HashSet::new();
        if let Some(again) = list.iter().find(|it| !seen.insert(it.name.text)) {
            return Err(again.name.error(format_args!("{} is already defined", again.name)));
        }
        let parameters: Vec<_> = list.iter().map(|it| self.ty(it.ty)).collect::<Emitted<_>>()?;
        let results = (result != Ty::Nothing).then(|| result.slot());
        let signature = FunctionType::thin(parameters.iter().map(|ty| ty.slot()), results);
        let (op, entry) = self.define(b.at(name.location()), name.text, signature);
        self.callees.insert(name.text, Callee { op, parameters, result });
        Ok(entry)
    }

    fn declare_function(&mut self, b: &mut Builder<'_>, function: &Function<'a>) -> Emitted<BlockId> {
        let result = match function.result {
            Some(name) => self.ty(name)?,
            None => Ty::Nothing,
        };
        self.declare_callee(b, function.name, &function.parameters, result)
    }

    /// Declares a class with its constructor, and returns the entry block of its deallocator.
    fn declare_class(&mut self, b: &mut Builder<'_>, class: &Class<'a>) -> Emitted<BlockId> {
        let name = class.name.text;
        let entry = self.declare_callee(b, class.name, &class.fields, Ty::Class(name))?;
        let names = class.fields.iter().map(|field| field.name.text);
        let fields: Vec<_> = names.zip(self.callees[name].parameters.clone()).collect();
        constructor(&mut b.fork(InsertPoint::End(entry)), name, &fields);

        let mut declaration = Declaration::new(DeclarationKind::Class, name);
        for &(field, ty) in &fields {
            declaration = declaration.with_field(field, ty.sil());
        }
        Declare::build(b, declaration);

        let signature = FunctionType::thin([Convention::Owned.of(named(name))], []);
        let (deallocator, entry) = self.define(b, &format!("{name}.deinit"), signature);
        Table::for_class(b, name, deallocator);
        Ok(entry)
    }
}

/// The arguments of the block that `b` inserts into.
fn arguments(b: &Builder<'_>) -> Vec<ValueId> {
    b.block(b.current_block()).arguments().ids()
}

/// Emits the body of a constructor, which allocates an object and stores its arguments in the fields.
fn constructor(b: &mut Builder<'_>, class: &str, fields: &[(&str, Ty<'_>)]) {
    let object = AllocRef::build(b, &[], named(class));
    let borrowed = BeginBorrow::build(b, object);
    for (&(name, ty), value) in fields.iter().zip(arguments(b)) {
        let field = RefElementAddr::build(b, borrowed, name, address(ty.sil()));
        Store::builder(value, field).store_kind(ty.store(StoreKind::Init)).build(b);
    }
    EndBorrow::build(b, borrowed);
    let reference = Enum::build(b, "some", Some(object), Ty::Class(class).sil());
    Return::build(b, reference);
}

/// Emits the function that runs when the last reference to an object is dropped.
///
/// The fields are moved into variables and the object is freed before the `deinit` block runs. So that block has no way
/// to make a new reference to the object.
fn deallocator<'a>(mut body: Body<'a, '_>, class: &'a Class<'a>) -> Emitted {
    let object = arguments(&body.b)[0];
    let borrowed = BeginBorrow::build(body.at(class.name), object);
    for (field, &ty) in class.fields.iter().zip(&body.globals.callees[class.name.text].parameters) {
        let place = RefElementAddr::build(body.at(field.name), borrowed, field.name.text, address(ty.sil()));
        let value = Load::builder(place).load_kind(ty.load(LoadKind::Take)).build(&mut body.b).result();
        body.declare(field.name, ty, value);
    }
    EndBorrow::build(body.at(class.name), borrowed);
    DeallocRef::build(&mut body.b, object);
    body.finish(&class.deinit)
}
