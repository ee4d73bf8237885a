//! The state of the machine, and the methods by which ops read their operands and find their callees.

use std::any::{Any, TypeId};
use std::fmt;
use std::io::{self, Write};

use isogloss_ir::interfaces::{BranchOp, CallOp, CallableOp, Callee};
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::{AsOp, BitInt, Float, Op, SymbolRef, Text, Value, ValueId, Verdict};
use rustc_hash::FxHashMap;

use super::execute::{CALL_DEPTH_LIMIT, Frame, STACK_VALUE_LIMIT};
use super::host::External;
use super::step::Data;
use super::{Datum, Function, Object, Outcome, Step, Trap, TrapKind};

/// Runs verified IR. A host [calls](Self::call) functions on it, and ops read their operands from it.
///
/// ```
/// # use isogloss_ir::define::SymbolName;
/// # use isogloss_ir::interfaces::Callable;
/// # use isogloss_ir::traits::{IsolatedFromAbove, NoTerminator, Symbol};
/// # use isogloss_ir::types::{FunctionType, Types};
/// # #[isogloss_ir::op("demo.function", traits(IsolatedFromAbove, NoTerminator, Symbol), interfaces(Callable),
/// #     syntax = "$sym_name $ty $body attr-dict")]
/// # pub struct Function { sym_name: Property<SymbolName>, ty: Property<FunctionType>, body: Region }
/// # impl<'a> Callable<'a> for Function<'a> {
/// #     fn callable_region(&self) -> Option<isogloss_ir::Region<'a>> { Some(self.body()).filter(|it| !it.is_empty()) }
/// #     fn parameter_types(&self) -> Types<'a> { self.ty().inputs() }
/// #     fn return_types(&self) -> Types<'a> { self.ty().results() }
/// # }
/// # #[isogloss_ir::dialect("demo", ops(Function))]
/// # pub struct Demo;
/// use isogloss_ir::{Context, Ir};
/// use isogloss_passes::interpreter::{Machine, TrapKind};
///
/// let ir = Ir::parse(&Context::new().with::<Demo>()?, r#"demo.function @echo (i32) -> i32 {}"#)?;
/// let mut machine = Machine::new(ir.root()).with_step_limit(1_000);
/// machine.supply("echo", |_, arguments| Ok(arguments.to_vec()));
/// assert_eq!(machine.call("echo", [7.into()])?, [7.into()]);
/// assert_eq!(machine.call("echo", []).unwrap_err().kind(), TrapKind::Mismatch);
/// machine.finish()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Machine<'a> {
    pub(super) root: Op<'a>,
    pub(super) tables: SymbolTables<'a>,
    /// The regions that are running, outermost first.
    pub(super) frames: Vec<Frame<'a>>,
    /// The values of the innermost call.
    pub(super) scope: Scope,
    /// The values of the calls that wait for it, outermost first.
    pub(super) callers: Vec<Scope>,
    /// How many values `callers` holds in all.
    pub(super) held_values: usize,
    pub(super) calls_made: u64,
    pub(super) steps: u64,
    pub(super) step_limit: u64,
    pub(super) depth_limit: usize,
    pub(super) stack_limit: usize,
    /// The functions that the host supplies. An entry is `None` while its function runs.
    pub(super) externals: FxHashMap<Text, Option<External<'a>>>,
    /// The dialects' states, in the order of their first use.
    pub(super) states: Vec<(TypeId, Box<dyn State>)>,
    /// Where the program prints to.
    pub(super) output: Box<dyn Write + 'a>,
}

/// The values of one call.
#[derive(Default)]
pub(super) struct Scope {
    /// Calls are numbered in the order in which they start.
    pub(super) number: u64,
    pub(super) values: FxHashMap<ValueId, Datum>,
}

/// What a dialect keeps in a [`Machine`] besides values, such as a heap. See [`Machine::state`].
pub trait State: Any {
    /// Checks the state once the program has ended, as a heap reports its leaks.
    fn finish(&mut self) -> Verdict {
        Ok(())
    }
}

/// One call of a function. It can tell whether a stack slot has outlived its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Activation(u64);

impl<'a> Machine<'a> {
    /// A machine for the functions in `root`, with no limit on steps.
    pub fn new(root: Op<'a>) -> Self {
        Self {
            root,
            tables: SymbolTables::new(),
            frames: Vec::new(),
            scope: Scope::default(),
            callers: Vec::new(),
            held_values: 0,
            calls_made: 0,
            steps: 0,
            step_limit: u64::MAX,
            depth_limit: CALL_DEPTH_LIMIT,
            stack_limit: STACK_VALUE_LIMIT,
            externals: FxHashMap::default(),
            states: Vec::new(),
            output: Box::new(io::stdout()),
        }
    }

    /// What `value` holds, which may be poison.
    pub fn get(&self, value: Value<'a>) -> Result<Datum, Trap> {
        self.datum_of(value).cloned()
    }

    fn datum_of(&self, value: Value<'a>) -> Result<&Datum, Trap> {
        let missing = || Trap::undefined("uses a value that has not been computed");
        self.scope.values.get(&value.id()).ok_or_else(|| missing().with_note(value.location().clone(), "defined here"))
    }

    /// What each of `values` holds, which may be poison.
    pub fn all<I: IntoIterator<Item = Value<'a>>>(
        &self,
        values: I,
    ) -> Result<impl ExactSizeIterator<Item = Datum> + DoubleEndedIterator + use<I>, Trap> {
        values.into_iter().map(|value| self.get(value)).collect::<Result<Data, _>>().map(Data::into_iter)
    }

    /// Applies `pick` to `datum`. It traps if that is poison, or if `pick` returns `None`. For that error, `wanted`
    /// says what was expected, such as `an integer`.
    pub fn inspect<'d, T>(
        &self,
        datum: &'d Datum,
        wanted: &str,
        pick: impl FnOnce(&'d Datum) -> Option<T>,
    ) -> Result<T, Trap> {
        if let &Datum::Poison(source) = datum {
            return Err(Trap::poison(source, self.root.ir().try_op(source)));
        }
        pick(datum).ok_or_else(|| Trap::unsupported(format_args!("runs only on {wanted}, not on {}", datum.describe())))
    }

    /// The integer in `value`.
    pub fn integer(&self, value: Value<'a>) -> Result<BitInt, Trap> {
        self.inspect(self.datum_of(value)?, "an integer", Datum::as_integer).cloned()
    }

    /// The signed value of the integer in `value`.
    pub fn i64(&self, value: Value<'a>) -> Result<i64, Trap> {
        self.inspect(self.datum_of(value)?, "an integer that fits 64 bits", Datum::as_i64)
    }

    /// Whether the integer in `value` is not zero.
    pub fn boolean(&self, value: Value<'a>) -> Result<bool, Trap> {
        Ok(!self.integer(value)?.is_zero())
    }

    /// The float in `value`.
    pub fn float(&self, value: Value<'a>) -> Result<Float, Trap> {
        self.inspect(self.datum_of(value)?, "a float", Datum::as_float)
    }

    /// The dialect's own `T` in `value`.
    pub fn object<T: Object>(&self, value: Value<'a>) -> Result<&T, Trap> {
        self.inspect(self.datum_of(value)?, "a value of its own dialect", Datum::as_object)
    }

    /// The function that `callee` refers to, as seen from the op `user`.
    pub fn callee(&self, user: impl AsOp<'a>, callee: Callee<'a>) -> Result<Function, Trap> {
        match callee {
            Callee::Symbol(symbol) => self.function(user, symbol),
            Callee::Value(value) => self.inspect(self.datum_of(value)?, "a function", Datum::as_function).cloned(),
            _ => Err(Trap::unsupported("has a kind of callee that cannot be called here")),
        }
    }

    /// The op that `symbol` refers to, such as a global, as seen from the op `user`.
    pub fn symbol(&self, user: impl AsOp<'a>, symbol: &SymbolRef) -> Option<Op<'a>> {
        self.tables.resolve(user.op(), symbol)
    }

    /// The function that `symbol` refers to, as seen from the op `user`.
    pub fn function(&self, user: impl AsOp<'a>, symbol: &SymbolRef) -> Result<Function, Trap> {
        let found = self.symbol(user, symbol).filter(|op| op.is::<CallableOp>());
        let missing = || Trap::new(TrapKind::Mismatch, format_args!("refers to {symbol}, which is not a function"));
        found.map(Function::new).ok_or_else(missing)
    }

    /// The step by which a [`Branch`](isogloss_ir::interfaces::Branch) goes to its successor at `position`.
    pub fn branch(&self, op: impl AsOp<'a>, position: usize) -> Outcome<'a> {
        let op = op.op();
        let forwarded = op.cast::<BranchOp>().into_iter().flat_map(|branch| branch.forwarded(position));
        Ok(Step::branch(op.successor(position), self.all(forwarded)?))
    }

    /// The step by which a [`Call`](isogloss_ir::interfaces::Call) calls its target.
    pub fn invoke(&self, op: impl AsOp<'a>) -> Outcome<'a> {
        let call = op.op().cast::<CallOp>().ok_or_else(|| Trap::new(TrapKind::Mismatch, "is not a call"))?;
        Ok(Step::call(self.callee(call, call.target())?, self.all(call.call_arguments())?))
    }

    /// The machine's `S`, which is made when first asked for and lasts over all calls.
    pub fn state<S: State + Default>(&mut self) -> &mut S {
        let position = self.states.iter().position(|(kind, _)| *kind == TypeId::of::<S>()).unwrap_or_else(|| {
            self.states.push((TypeId::of::<S>(), Box::new(S::default())));
            self.states.len() - 1
        });
        let state: &mut dyn Any = &mut *self.states[position].1;
        state.downcast_mut().expect("a state is stored with its type")
    }

    /// Writes `text` to the program's [output](Self::with_output).
    pub fn print(&mut self, text: &[u8]) -> Result<(), Trap> {
        self.output.write_all(text).map_err(|why| Trap::aborted(format_args!("cannot write its output: {why}")))
    }

    /// The call that is running.
    pub fn activation(&self) -> Activation {
        Activation(self.scope.number)
    }

    /// Whether that call has yet to return.
    pub fn is_active(&self, call: Activation) -> bool {
        // A callee starts after its caller, so the stack is sorted by number.
        call == self.activation() || self.callers.binary_search_by_key(&call.0, |scope| scope.number).is_ok()
    }
}

impl fmt::Debug for Machine<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Machine")
            .field("steps", &self.steps)
            .field("depth", &self.callers.len())
            .finish_non_exhaustive()
    }
}
