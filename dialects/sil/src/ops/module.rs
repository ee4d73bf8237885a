//! The ops at the top level of a module: functions, globals, declarations of types, scopes and tables.

use isogloss_ir::constraints::AnyType;
use isogloss_ir::define::{FlatSymbol, SymbolName};
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::traits::{HasParent, IsolatedFromAbove, NoRegionArguments, NoTerminator, Symbol, Terminator};
use isogloss_ir::{
    BlockId, BlockPoint, Builder, Diagnostics, InsertPoint, Ir, Op, OpId, SymbolRef, Text, Type, Verdict, bail, ensure,
    op,
};

use super::check::{expect_type, expect_types};
use crate::Typing;
use crate::attributes::{Declaration, Linkage, SCOPE, TableKind};
use crate::types::{AddressType, FunctionType, Slot};

/// A function, or with an empty body the declaration of one.
///
/// Its entry block takes the indirect results, an indirect error, and then the parameters.
///
/// ```mlir
/// sil.func ossa @first : !sil.function<thin (i64, i64) -> (i64)> {
/// ^bb0(%a: i64, %b: i64):
///   sil.return %a : i64
/// }
/// ```
#[op(
    "sil.func",
    traits(IsolatedFromAbove, Symbol),
    syntax = "(`ossa` $ossa^)? ($linkage^)? $sym_name `:` $function_type attr-dict-with-keyword ($body^)?",
    verify = verify_func
)]
pub struct Func {
    sym_name: Property<SymbolName>,
    function_type: Property<Type>,
    /// Whether its body is in ownership SSA.
    ossa: Flag,
    linkage: Option<Property<Linkage>>,
    body: Region,
}

impl Func<'_> {
    /// Makes a function in ownership SSA with an empty entry block, and returns both.
    ///
    /// # Panics
    /// If `signature` breaks a rule of function types.
    #[track_caller]
    pub fn define(builder: &mut Builder<'_>, name: impl Into<Text>, signature: FunctionType) -> (OpId, BlockId) {
        let plain = signature.without_pattern().expect("the pattern can be filled in");
        let arguments: Vec<_> = plain.arguments().map(Slot::value_type).collect();
        let function = Func::builder(name, Type::new(signature)).ossa(true).build(builder).id();
        let body = builder.op(function).region(0).id();
        (function, builder.create_block(BlockPoint::End(body), arguments))
    }

    /// Makes a function without a body.
    ///
    /// # Panics
    /// If `signature` breaks a rule of function types.
    #[track_caller]
    pub fn declare(builder: &mut Builder<'_>, name: impl Into<Text>, signature: FunctionType) -> OpId {
        Func::build(builder, name, Type::new(signature))
    }

    #[track_caller]
    pub(super) fn name_and_type(ir: &Ir, function: OpId) -> (SymbolRef, Type) {
        let function = ir.op(function).cast::<Func>().expect("the op is a 'sil.func'");
        (function.sym_name().into(), function.function_type())
    }

    /// The payload of its type.
    pub fn signature(self) -> &'static FunctionType {
        self.function_type().get().expect("a valid function has a function type")
    }
}

fn verify_func(function: Func<'_>) -> Verdict {
    let ty = function.function_type();
    let Some(signature) = ty.get::<FunctionType>().filter(|it| it.is_lowered()) else {
        bail!(function, "needs a lowered function type, not '{ty}'")
    };
    ensure!(function, !signature.representation().is_thick(), "has no context, so its type cannot be '{ty}'");
    let plain = signature.without_pattern().map_err(|why| function.error(why))?;
    let Some(entry) = function.body().entry() else { return Ok(()) };
    expect_types(*function, "entry argument", entry.arguments().types(), plain.arguments().map(Slot::value_type))
}

/// Looks up `symbol`, which `op` refers to, and checks that it is an `O`. The result is `None` if the symbol cannot be
/// resolved from here, or if the op that it names is invalid, which that op's verifier reports.
pub(super) fn referent<'a, O: isogloss_ir::OpDef<'a>>(
    op: Op<'a>,
    symbol: &SymbolRef,
    tables: &SymbolTables<'a>,
) -> Result<Option<O>, Diagnostics> {
    let Some(found) = tables.require(op, symbol)? else { return Ok(None) };
    if !found.is::<O>() {
        let error =
            op.error(format_args!("refers to {symbol}, which is a '{}' and not a '{}'", found.name(), O::op_name()));
        return Err(error.with_note(found.location().clone(), "defined here").into());
    }
    Ok(found.cast_checked())
}

/// A global variable. Its initializer, if it has one, ends in a `sil.initial_value`.
#[op(
    "sil.global",
    traits(IsolatedFromAbove, Symbol, NoRegionArguments),
    syntax = "(`let` $is_constant^)? ($linkage^)? $sym_name `:` $value_type attr-dict-with-keyword
              ($initializer^)?",
    verify = verify_global
)]
pub struct Global {
    sym_name: Property<SymbolName>,
    value_type: Property<Type>,
    is_constant: Flag,
    linkage: Option<Property<Linkage>>,
    initializer: Region<AtMostOneBlock>,
}

fn verify_global(global: Global<'_>) -> Verdict {
    ensure!(global, !global.value_type().is::<AddressType>(), "cannot hold an address");
    let Some(block) = global.initializer().entry() else { return Ok(()) };
    let Some(value) = block.last_op().and_then(Op::cast_checked::<InitialValue>).map(InitialValue::value) else {
        bail!(global, "needs its initializer to end in a value")
    };
    expect_type(*global, "its initial value", value.ty(), global.value_type())
}

/// Ends the initializer of a global with its value.
#[op("sil.initial_value", traits(Terminator, HasParent<Global>), syntax = "$value attr-dict `:` type($value)")]
pub struct InitialValue {
    value: Operand<AnyType>,
}

/// Declares a struct, enum, class or protocol.
///
/// ```mlir
/// sil.declare class Leaf<1> : [!sil.named<Node>] members [value: !sil.parameter<0>]
/// sil.declare enum Tree members [empty, node: indirect !sil.named<Tree>]
/// sil.declare struct File noncopyable members [descriptor: i32]
/// sil.declare struct Int opaque trivial
/// ```
#[op("sil.declare", syntax = "$declaration attr-dict", verify_symbols = verify_declare)]
pub struct Declare {
    declaration: Property<Declaration>,
}

fn verify_declare<'a>(op: Declare<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let name = op.declaration().name();
    let is_in_module = op.parent().is_none_or(|parent| parent.has_trait::<isogloss_ir::traits::SymbolTable>());
    ensure!(op, is_in_module, "must stand directly in a module");
    let Some(first) = Typing::at(*op, tables).declaring_op(name) else { return Ok(()) };
    if first == op.id() {
        return Ok(());
    }
    let error = op.error(format_args!("declares `{name}` again"));
    Err(error.with_note(op.ir().op(first).location().clone(), "first declared here").into())
}

/// A lexical scope, for debug information. It lies in another scope, or directly in a function.
#[op("sil.scope", syntax = "$number attr-dict", verify = verify_scope)]
pub struct Scope {
    /// What instructions and other scopes call it.
    number: Property<i64>,
    parent_scope: Option<Property<i64>>,
    /// It need not be in the module any more, if it was inlined.
    function: Option<Property<FlatSymbol>>,
    /// The scope of the call that was inlined.
    inlined_at: Option<Property<i64>>,
}

impl Scope<'_> {
    /// Makes the scope `number` of `function`, which each instruction there is in unless it names another.
    ///
    /// # Panics
    /// Unless `function` is a [`Func`].
    #[track_caller]
    pub fn for_function(builder: &mut Builder<'_>, number: i64, function: OpId) -> OpId {
        let (name, _) = Func::name_and_type(builder, function);
        builder.set_attribute(function, SCOPE, number);
        Self::builder(number).function(name).build(builder).id()
    }
}

fn verify_scope(scope: Scope<'_>) -> Verdict {
    let has_one = scope.parent_scope().is_some() != scope.function().is_some();
    ensure!(scope, has_one, "needs exactly one of `parent_scope` and `function`");
    Ok(())
}

/// A vtable, a witness table or the like.
///
/// ```mlir
/// sil.table <vtable> "Node" {
///   sil.entry "Node.deinit!deallocator" @free_node
/// }
/// ```
#[op(
    "sil.table",
    traits(NoTerminator, NoRegionArguments),
    syntax = "$kind $subject attr-dict-with-keyword $entries",
    verify = verify_table
)]
pub struct Table {
    kind: Property<TableKind>,
    /// The class, or the conformance.
    subject: Property<Text>,
    entries: Region<AtMostOneBlock>,
}

/// How the key of the entry for a deallocator ends.
pub(crate) const DEALLOCATOR: &str = "deinit!deallocator";

impl Table<'_> {
    /// Makes a vtable for `class` with one entry: the function that takes an owned instance with no other references,
    /// destroys its fields, and frees it with `dealloc_ref`.
    ///
    /// # Panics
    /// Unless `deallocator` is a [`Func`].
    #[track_caller]
    pub fn for_class(builder: &mut Builder<'_>, class: &str, deallocator: OpId) -> OpId {
        let (name, _) = Func::name_and_type(builder, deallocator);
        let table = Self::build(builder, TableKind::Vtable, class);
        let entries = builder.op(table).region(0).id();
        let end = InsertPoint::End(builder.create_block(BlockPoint::End(entries), []));
        Entry::builder(format!("{class}.{DEALLOCATOR}")).function(name).build(&mut builder.fork(end));
        table
    }
}

fn verify_table(table: Table<'_>) -> Verdict {
    ensure!(table, table.children().all(Op::is::<Entry>), "can hold nothing but 'sil.entry'");
    Ok(())
}

/// One line of a table.
#[op("sil.entry", traits(HasParent<Table>), syntax = "$key ($function^)? attr-dict", verify_symbols = verify_entry)]
pub struct Entry {
    /// The method, or for another kind of entry its first word.
    key: Property<Text>,
    function: Option<Property<FlatSymbol>>,
    /// The rest of the line in Swift's text.
    detail: Option<Property<Text>>,
}

fn verify_entry<'a>(entry: Entry<'a>, tables: &SymbolTables<'a>) -> Verdict {
    if let Some(symbol) = entry.function() {
        referent::<Func>(*entry, symbol, tables)?;
    }
    Ok(())
}

/// Swift's text for something at the top level of a file that is carried as it is, such as an import.
#[op("sil.source", syntax = "$text attr-dict")]
pub struct Source {
    text: Property<Text>,
}
