//! The syntax tree as `sil`. Names and types are checked on the way, and moves are left to the verifier.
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

/// What each body can name.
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

    // All is declared before any body is emitted, so the order in the file does not matter.
    let deallocators: Vec<_> = program.classes.iter().map(|it| globals.class(b, it)).collect::<Emitted<_>>()?;
    let entries: Vec<_> = program.functions.iter().map(|it| globals.function(b, it)).collect::<Emitted<_>>()?;
    match program.functions.iter().find(|function| function.name.text == "main") {
        Some(main) if main.parameters.is_empty() && main.result.is_none() => {}
        Some(main) => return Err(main.name.error("'main' must take and return nothing")),
        None => return Err(program.end.error("the program has no function 'main'")),
    }
    Func::set_linkage(b, globals.callees["main"].op, None);

    for (class, entry) in program.classes.iter().zip(deallocators) {
        deallocator(Body::new(&globals, b.fork(InsertPoint::End(entry)), Ty::Nothing), class)?;
    }
    for (function, entry) in program.functions.iter().zip(entries) {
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

    fn callee(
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

    fn function(&mut self, b: &mut Builder<'_>, function: &Function<'a>) -> Emitted<BlockId> {
        let result = function.result.map_or(Ok(Ty::Nothing), |name| self.ty(name))?;
        self.callee(b, function.name, &function.parameters, result)
    }

    /// Declares a class with its constructor, and returns the entry block of its deallocator.
    fn class(&mut self, b: &mut Builder<'_>, class: &Class<'a>) -> Emitted<BlockId> {
        let name = class.name.text;
        let entry = self.callee(b, class.name, &class.fields, Ty::Class(name))?;
        let names = class.fields.iter().map(|field| field.name.text);
        let fields: Vec<_> = names.zip(self.callees[name].parameters.clone()).collect();
        constructor(&mut b.fork(InsertPoint::End(entry)), name, &fields);

        let empty = Declaration::new(DeclarationKind::Class, name);
        Declare::build(b, fields.iter().fold(empty, |class, &(field, ty)| class.with_field(field, ty.sil())));
        let signature = FunctionType::thin([Convention::Owned.of(named(name))], []);
        let (deallocator, entry) = self.define(b, &format!("{name}.deinit"), signature);
        Table::for_class(b, name, deallocator);
        Ok(entry)
    }
}

fn arguments(b: &Builder<'_>) -> Vec<ValueId> {
    b.block(b.current_block()).arguments().ids()
}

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

/// The fields move out of the object and become the variables of its `deinit`, so that cannot bring it back to life.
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
