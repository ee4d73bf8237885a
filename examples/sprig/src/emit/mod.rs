//! Building IR from the syntax tree. Names and types are checked on the way.
//!
//! The emitter knows nothing of roots or barriers. It keeps each variable in a stack slot, and holds references in plain values
//! across calls and allocations.

mod arrays;
mod expressions;
mod functions;
mod statements;
mod types;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use isogloss::arith::ops::Constant;
use isogloss::cf::ops::CondBr;
use isogloss::{BlockId, BlockPoint, Builder, Diagnostic, InsertPoint, Ir, Type, ValueId};

use self::functions::Body;
use self::types::{Signature, Ty};
use crate::ast::{Binding, File, Function, Record, WrittenType};
use crate::checks::{Check, Fault};
use crate::dialect::layout::Layout;
use crate::dialect::ops::{Fail, New};
use crate::lexer::Token;

/// The symbol of the function `main`.
pub(crate) const MAIN: &str = "fn.main";
const BUILT_IN_NAMES: [&str; 4] = ["bool", "int", "len", "print"];

type Emitted<T = ()> = Result<T, Diagnostic>;

/// The value of an expression.
#[derive(Clone)]
struct Typed<'a> {
    value: ValueId,
    ty: Ty<'a>,
}

#[derive(Default)]
struct RecordInfo<'a> {
    field_types: Vec<Ty<'a>>,
    offsets: Vec<i64>,
    positions: HashMap<&'a str, usize>,
}

struct Emitter<'a, 'ir> {
    b: Builder<'ir>,
    module_body: BlockId,
    records: HashMap<&'a str, Rc<RecordInfo<'a>>>,
    functions: HashMap<&'a str, Rc<Signature<'a>>>,
    closure_count: usize,
    checks: Vec<Check>,
    /// The function that is being emitted comes last, after those that enclose it.
    bodies: Vec<Body<'a>>,
}

/// Builds the functions of `file`, and returns its run-time checks.
pub(crate) fn file<'a>(ir: &mut Ir, file: &'a File<'a>) -> Emitted<Vec<Check>> {
    let b = ir.builder_at_end();
    let module_body = b.current_block();
    let (records, functions, checks, bodies) = Default::default();
    let mut emitter = Emitter { b, module_body, records, functions, closure_count: 0, checks, bodies };

    // Everything is declared before it is defined, so the order in the file does not matter.
    for record in &file.records {
        emitter.check_is_new(record.name)?;
        emitter.records.insert(record.name.text, Rc::default());
    }
    for record in &file.records {
        emitter.define_record(record)?;
    }
    for function in &file.functions {
        emitter.check_is_new(function.name)?;
        emitter.functions.insert(function.name.text, emitter.signature(function)?);
    }
    match file.functions.iter().find(|function| function.name.text == "main") {
        Some(main) if main.parameters.is_empty() && main.result.is_none() => {}
        Some(main) => return Err(main.name.error("'main' must take and return nothing")),
        None => return Err(file.end.error("the program has no function 'main'")),
    }
    for function in &file.functions {
        emitter.function(&symbol_of(function.name.text), function, &[])?;
    }
    Ok(emitter.checks)
}

/// The prefix keeps the program's names apart from those of the runtime and the C library.
fn symbol_of(function: &str) -> String {
    format!("fn.{function}")
}

impl<'a, 'ir> Emitter<'a, 'ir> {
    fn check_is_new(&self, name: Token<'_>) -> Emitted {
        let text = name.text;
        if BUILT_IN_NAMES.contains(&text) || self.records.contains_key(text) || self.functions.contains_key(text) {
            return Err(name.error(format_args!("{name} is already defined")));
        }
        Ok(())
    }

    fn ty(&self, written: &WrittenType<'a>) -> Emitted<Ty<'a>> {
        match written {
            WrittenType::Named(name) => match name.text {
                "int" => Ok(Ty::Int),
                "bool" => Ok(Ty::Bool),
                record if self.records.contains_key(record) => Ok(Ty::Record(record)),
                _ => Err(name.error(format_args!("there is no type {name}"))),
            },
            WrittenType::Slice(element) => Ok(Ty::Slice(Rc::new(self.ty(element)?))),
            WrittenType::Function { parameters, result } => {
                let parameters = parameters.iter().map(|it| self.ty(it)).collect::<Emitted<_>>()?;
                let result = result.as_ref().map(|it| self.ty(it)).transpose()?;
                Ok(Ty::Function(Rc::new(Signature { parameters, result })))
            }
        }
    }

    /// The types of fields or parameters, whose names must differ.
    fn types_of(&self, bindings: &[Binding<'a>]) -> Emitted<Vec<Ty<'a>>> {
        let mut seen = HashSet::new();
        if let Some(again) = bindings.iter().find(|it| !seen.insert(it.name.text)) {
            return Err(again.name.error(format_args!("{} is already defined", again.name)));
        }
        bindings.iter().map(|it| self.ty(&it.ty)).collect()
    }

    fn signature(&self, function: &Function<'a>) -> Emitted<Rc<Signature<'a>>> {
        let parameters = self.types_of(&function.parameters)?;
        let result = function.result.as_ref().map(|it| self.ty(it)).transpose()?;
        Ok(Rc::new(Signature { parameters, result }))
    }

    fn define_record(&mut self, record: &Record<'a>) -> Emitted {
        let field_types = self.types_of(&record.fields)?;
        let offsets = Layout::of(&field_types.iter().map(Ty::in_ir).collect::<Vec<_>>()).offsets;
        let positions = record.fields.iter().map(|field| field.name.text).zip(0..).collect();
        self.records.insert(record.name.text, Rc::new(RecordInfo { field_types, offsets, positions }));
        Ok(())
    }

    /// The builder, for ops that stand for `token`.
    fn at(&mut self, token: Token<'_>) -> &mut Builder<'ir> {
        self.b.at(token.location())
    }

    fn integer(&mut self, value: i64) -> ValueId {
        Constant::integer(&mut self.b, Type::i64(), value)
    }

    /// Makes an empty block after the current one.
    fn new_block(&mut self, arguments: &[Type]) -> BlockId {
        let point = BlockPoint::After(self.b.current_block());
        self.b.create_block(point, arguments.iter().copied())
    }

    fn enter(&mut self, block: BlockId) {
        self.b.move_to(InsertPoint::End(block));
    }

    /// Lists a run-time check at the builder's location, and returns its position.
    fn add_check(&mut self, fault: Fault) -> i64 {
        self.checks.push(Check { fault, location: self.b.location().clone() });
        self.checks.len() as i64 - 1
    }

    /// Ends the program unless `condition` holds. Since that is a plain branch, the optimiser drops a check that is repeated.
    fn check(&mut self, condition: ValueId, fault: Fault, details: &[ValueId]) {
        let check = self.add_check(fault);
        let passed = self.new_block(&[]);
        let body = self.b.block(passed).region().expect("the block is in a function").id();
        let failed = self.b.create_block(BlockPoint::End(body), []);
        CondBr::build(&mut self.b, condition, passed, &[], failed, &[]);
        self.enter(failed);
        Fail::build(&mut self.b, details, check);
        self.enter(passed);
    }

    fn new_object(&mut self, fields: &[ValueId]) -> ValueId {
        let check = self.add_check(Fault::OutOfMemory);
        New::build(&mut self.b, fields, check)
    }
}
