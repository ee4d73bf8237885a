//! What a dialect tells the checker.

use isogloss_ir::{Block, Op, Value, interface};

/// What the holder of a value may do with it, and must.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Ownership {
    /// It owns nothing, as a number does. It may be consumed any number of times.
    None,
    /// It is consumed exactly once on each path that leaves the function, and is not used afterwards.
    Owned,
    /// It starts a borrow, which is ended exactly once on each such path. It is not consumed, or used after the end.
    Borrowed,
    /// Something else keeps it alive: the caller, or the values that it depends on. It is not consumed.
    Guaranteed,
    /// Nothing keeps it alive. It may only be read.
    Unowned,
    /// It may be any of the others, so no use of it is an error.
    Unknown,
}

/// What an op does to the memory at an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Access {
    /// Nothing. It only keeps the address from counting as escaped.
    Mention,
    /// It needs a value there, and leaves it as it is.
    Read,
    /// It needs a value there, and may leave another.
    Modify,
    /// It moves the value out.
    Take,
    /// It destroys the value. Parts that own nothing need not be initialised.
    Destroy,
    /// It puts a value where there is nothing to destroy.
    Initialize,
    /// It destroys the value, and puts another there.
    Assign,
    /// From here on the memory holds a value that owns nothing, such as the empty case of an enumeration.
    HoldTrivial,
    /// It needs there to be nothing to destroy, and leaves the memory uninitialised, as freeing it does.
    Vacate,
}

/// An op that says how it uses its operands and what its results own.
///
/// An op without this interface may do anything to its operands, and its results are [`Ownership::Unknown`].
#[interface]
pub trait Lifetime<'a> {
    /// States all that the op does, beyond reading its operands and giving results that own nothing.
    fn declare(&self, this: &mut Declaration<'a>);
}

/// What the checker needs to know of a dialect, beyond its ops.
pub trait Rules<'a> {
    /// Declares the arguments of `block`. One that is left out is [`Ownership::Unknown`], unless the terminator that
    /// leads there defines it.
    fn declare_arguments(&self, _block: Block<'a>, _this: &mut Declaration<'a>) {}

    /// Declares an op that lacks the interface [`Lifetime`], such as one of another crate, and returns whether it did.
    fn declare_other(&self, _op: Op<'a>, _this: &mut Declaration<'a>) -> bool {
        false
    }

    /// What the memory at `address` owns while it is initialised: one entry for each of its
    /// [parts](Declaration::part), or one for the whole. A part that is [`Ownership::Owned`] must be destroyed, and one
    /// that is [`Ownership::Unknown`] need not even be initialised.
    fn contents_of(&self, _address: Value<'a>) -> Vec<Ownership> {
        vec![Ownership::Owned]
    }

    /// What to call `value` in a message, such as `'total'` or `the lock`.
    fn name_of(&self, _value: Value<'a>) -> Option<String> {
        None
    }
}

/// How an op uses a value. Each stands for the method of [`Declaration`] of the same name, unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Usage {
    Ignore,
    Hold,
    /// [`Declaration::require_trivial`]
    Trivial,
    /// [`Declaration::require_borrowed`]
    Guaranteed,
    Consume,
    EndBorrow,
    /// [`Declaration::may_end`]
    Unknown,
    Close,
    Pop,
}

/// One statement of a [`Declaration`], whose methods say what each means.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Fact<'a> {
    Define(Value<'a>, Ownership),
    Use(Value<'a>, Usage),
    Depend {
        value: Value<'a>,
        base: Value<'a>,
    },
    /// `result` is `value` under another name.
    Rename {
        result: Value<'a>,
        value: Value<'a>,
    },
    /// The start of one forwarding, whose sources and then targets follow.
    Forward,
    ForwardFrom(Value<'a>),
    ForwardTo(Value<'a>),
    /// A branch passes `value` to `argument`, on the edge to its successor at this position.
    Pass {
        value: Value<'a>,
        argument: Value<'a>,
        successor: usize,
    },
    Open(Value<'a>),
    Push(Value<'a>),
    Confine(Value<'a>),
    Memory(Value<'a>),
    View {
        value: Value<'a>,
        address: Value<'a>,
    },
    /// With no index, `address` is all of `base`.
    Part {
        address: Value<'a>,
        base: Value<'a>,
        index: Option<usize>,
    },
    Access {
        address: Value<'a>,
        access: Access,
        successor: Option<usize>,
    },
    Halt,
}

/// What one op, or the start of one block, does to lifetimes. See the [crate's example](crate).
///
/// An op reads its operands first, then ends lifetimes, and then starts those of its results. The operands that a
/// [`Branch`](isogloss_ir::interfaces::Branch) passes on need no declaration: each is used as the ownership of its
/// argument demands.
#[derive(Debug)]
pub struct Declaration<'a> {
    pub(crate) facts: Vec<Fact<'a>>,
}

impl<'a> Declaration<'a> {
    fn state(&mut self, fact: Fact<'a>) -> &mut Self {
        self.facts.push(fact);
        self
    }

    /// Gives the ownership of a result, of an argument of the block, or of one that a terminator makes.
    ///
    /// A guaranteed block argument that is passed a borrow takes that borrow over, and must end it.
    pub fn define(&mut self, value: Value<'a>, ownership: Ownership) -> &mut Self {
        self.state(Fact::Define(value, ownership))
    }

    /// `value` may be used only while `base` may.
    pub fn depend(&mut self, value: Value<'a>, base: Value<'a>) -> &mut Self {
        self.state(Fact::Depend { value, base })
    }

    /// `result` starts a borrow of `lender`.
    pub fn borrow(&mut self, result: Value<'a>, lender: Value<'a>) -> &mut Self {
        self.hold(lender).define(result, Ownership::Borrowed).depend(result, lender)
    }

    /// `result` is a part of `base` or an address into it, so `base` must be borrowed or guaranteed while it is used.
    pub fn project(&mut self, result: Value<'a>, base: Value<'a>) -> &mut Self {
        self.require_borrowed(base).depend(result, base)
    }

    /// `result` is `value` under another name: whatever a later op does to the one, such as ending its borrow or
    /// passing it to a block, it does to the other.
    pub fn rename(&mut self, result: Value<'a>, value: Value<'a>) -> &mut Self {
        self.state(Fact::Rename { result, value })
    }

    /// `targets` take over the ownership of `sources`, as an aggregate or a cast does.
    ///
    /// Owned sources are consumed and give owned targets. Borrowed or guaranteed ones give guaranteed targets that
    /// depend on them. The two do not mix. A terminator's targets may be arguments of its successors.
    pub fn forward(
        &mut self,
        sources: impl IntoIterator<Item = Value<'a>>,
        targets: impl IntoIterator<Item = Value<'a>>,
    ) -> &mut Self {
        self.facts.push(Fact::Forward);
        self.facts.extend(sources.into_iter().map(Fact::ForwardFrom));
        self.facts.extend(targets.into_iter().map(Fact::ForwardTo));
        self
    }

    /// The op ends the life of `value`, which must be owned or own nothing.
    pub fn consume(&mut self, value: Value<'a>) -> &mut Self {
        self.state(Fact::Use(value, Usage::Consume))
    }

    /// The op ends the borrow that `value` started.
    pub fn end_borrow(&mut self, value: Value<'a>) -> &mut Self {
        self.state(Fact::Use(value, Usage::EndBorrow))
    }

    /// The op needs `value` until it is done, as a call does, so it cannot also consume it. It may not be unowned.
    pub fn hold(&mut self, value: Value<'a>) -> &mut Self {
        self.state(Fact::Use(value, Usage::Hold))
    }

    /// `value` must own nothing.
    pub fn require_trivial(&mut self, value: Value<'a>) -> &mut Self {
        self.state(Fact::Use(value, Usage::Trivial))
    }

    /// `value` must be borrowed or guaranteed, or own nothing.
    pub fn require_borrowed(&mut self, value: Value<'a>) -> &mut Self {
        self.state(Fact::Use(value, Usage::Guaranteed))
    }

    /// The op does not read the operand `value`, which so may be dead.
    pub fn ignore(&mut self, value: Value<'a>) -> &mut Self {
        self.state(Fact::Use(value, Usage::Ignore))
    }

    /// The op may or may not consume, end, close or pop `value`.
    pub fn may_end(&mut self, value: Value<'a>) -> &mut Self {
        self.state(Fact::Use(value, Usage::Unknown))
    }

    /// Control never gets past this terminator, so what is still alive does not leak.
    ///
    /// Any other declared terminator without successors leaves the function.
    pub fn halt(&mut self) -> &mut Self {
        self.state(Fact::Halt)
    }

    /// `result` opens a scope, such as that of a lock, which is closed exactly once on each path that leaves the
    /// function. That is apart from its ownership.
    pub fn open(&mut self, result: Value<'a>) -> &mut Self {
        self.state(Fact::Open(result))
    }

    /// The op closes the scope that `value` opened.
    pub fn close(&mut self, value: Value<'a>) -> &mut Self {
        self.state(Fact::Use(value, Usage::Close))
    }

    /// `result` is allocated on the stack. It is popped on each path that leaves the function, after all later ones.
    pub fn push(&mut self, result: Value<'a>) -> &mut Self {
        self.state(Fact::Push(result))
    }

    /// The op frees the stack allocation `value`.
    pub fn pop(&mut self, value: Value<'a>) -> &mut Self {
        self.state(Fact::Use(value, Usage::Pop))
    }

    /// `result`, which the op has opened or pushed, may not be used once it is closed or popped. Nor may a value that
    /// depends on it.
    pub fn confine(&mut self, result: Value<'a>) -> &mut Self {
        self.state(Fact::Confine(result))
    }

    /// `address` points to memory of its own, which is not initialised yet. It must hold nothing to destroy when the
    /// function is left.
    ///
    /// The memory is checked only if each op that has the address, or that of a part, as an operand declares an access
    /// to it or a part of it. Otherwise it has escaped.
    pub fn memory(&mut self, address: Value<'a>) -> &mut Self {
        self.state(Fact::Memory(address))
    }

    /// `address` points to the part at `index` of the memory at `base`. See [`Rules::contents_of`].
    pub fn part(&mut self, address: Value<'a>, base: Value<'a>, index: usize) -> &mut Self {
        self.state(Fact::Part { address, base, index: Some(index) }).depend(address, base)
    }

    /// `address` points to the same memory as `base`.
    pub fn alias(&mut self, address: Value<'a>, base: Value<'a>) -> &mut Self {
        self.state(Fact::Part { address, base, index: None }).depend(address, base)
    }

    /// `result` stands for what is at `address` without being a copy, so it may not be used once that is changed.
    ///
    /// A change is seen if it goes through `address`, or through one that is tied to it by parts and aliases.
    pub fn view(&mut self, result: Value<'a>, address: Value<'a>) -> &mut Self {
        self.state(Fact::View { value: result, address }).depend(result, address).access(address, Access::Read)
    }

    /// The op accesses the memory at `address`, which need not be an operand. Accesses happen in the order given.
    pub fn access(&mut self, address: Value<'a>, access: Access) -> &mut Self {
        self.state(Fact::Access { address, access, successor: None })
    }

    /// The terminator accesses the memory at `address` on its way to the successor at `successor`.
    pub fn access_towards(&mut self, successor: usize, address: Value<'a>, access: Access) -> &mut Self {
        self.state(Fact::Access { address, access, successor: Some(successor) })
    }
}
