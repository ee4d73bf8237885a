//! One op for each thing that an op can declare.

use isogloss::func::ops::Return;
use isogloss::lifetime::{self, Access, Declaration, Lifetime, Ownership, Rules};
use isogloss::traits::Terminator;
use isogloss::{Block, Op, Registry, Text, Value, dialect, op, type_def};

#[type_def("res.t")]
pub(crate) struct Resource;

macro_rules! ops {
    ($($view:ident $name:tt $syntax:tt {$($fields:tt)*} |$op:pat_param, $this:ident| $declare:expr;)*) => {
        #[dialect("res", types(Resource), ops(Halt, $($view),*), register = register)]
        pub(crate) struct Resources;
        $(
            #[op($name, interfaces(Lifetime), syntax = $syntax)]
            pub(crate) struct $view { $($fields)* }

            impl<'a> Lifetime<'a> for $view<'a> {
                fn declare(&self, $this: &mut Declaration<'a>) {
                    let $op = *self;
                    let _ = $declare;
                }
            }
        )*
    };
}

ops! {
    // These three mark the ownership of a block argument.
    Owned "res.owned" "$x attr-dict" { x: Operand<Resource> } |op, this| this.ignore(op.x());
    Borrowed "res.borrowed" "$x attr-dict" { x: Operand<Resource> } |op, this| this.ignore(op.x());
    Lent "res.lent" "$x attr-dict" { x: Operand<Resource> } |op, this| this.ignore(op.x());

    Make "res.make" "attr-dict" { y: Output<Resource> } |op, this| this.define(op.y(), Ownership::Owned);
    Null "res.null" "attr-dict" { y: Output<Resource> } |_, this| this;
    Weak "res.weak" "attr-dict" { y: Output<Resource> } |op, this| this.define(op.y(), Ownership::Unowned);
    Read "res.read" "$x attr-dict" { x: Operand<Resource> } |_, this| this;
    Bits "res.bits" "$x attr-dict" { x: Operand<Resource> } |op, this| this.require_trivial(op.x());
    Destroy "res.drop" "$x attr-dict" { x: Operand<Resource> } |op, this| this.consume(op.x());
    Send "res.send" "$x `,` $to attr-dict" { x: Operand<Resource>, to: Operand<Resource> }
        |op, this| this.consume(op.x()).hold(op.to());
    Borrow "res.borrow" "$x attr-dict" { x: Operand<Resource>, y: Output<Resource> } |op, this| this.borrow(op.y(), op.x());
    End "res.end" "$x attr-dict" { x: Operand<Resource> } |op, this| this.end_borrow(op.x());
    Rename "res.rename" "$x attr-dict" { x: Operand<Resource>, y: Output<Resource> }
        |op, this| this.rename(op.y(), op.x());
    Inside "res.inside" "$x attr-dict" { x: Operand<Resource>, y: Output<Resource> }
        |op, this| this.project(op.y(), op.x());
    Pack "res.pack" "$xs attr-dict" { xs: Vec<Operand<Resource>>, y: Output<Resource> }
        |op, this| this.forward(op.xs(), [op.y()]);

    Lock "res.lock" "attr-dict" { y: Output<Resource> } |op, this| this.open(op.y());
    Unlock "res.unlock" "$x attr-dict" { x: Operand<Resource> } |op, this| this.close(op.x());
    Slot "res.slot" "attr-dict" { y: Output<Resource> } |op, this| this.push(op.y()).confine(op.y()).memory(op.y());
    Free "res.free" "$x attr-dict" { x: Operand<Resource> } |op, this| this.pop(op.x()).access(op.x(), Access::Vacate);
    First "res.first" "$x attr-dict" { x: Operand<Resource>, y: Output<Resource> } |op, this| this.part(op.y(), op.x(), 0);
    Second "res.second" "$x attr-dict" { x: Operand<Resource>, y: Output<Resource> }
        |op, this| this.part(op.y(), op.x(), 1);
    Fill "res.fill" "$x attr-dict" { x: Operand<Resource> } |op, this| this.access(op.x(), Access::Initialize);
    Peek "res.peek" "$x attr-dict" { x: Operand<Resource> } |op, this| this.access(op.x(), Access::Read);
    Look "res.view" "$x attr-dict" { x: Operand<Resource>, y: Output<Resource> } |op, this| this.view(op.y(), op.x());
    Clear "res.clear" "$x attr-dict" { x: Operand<Resource> } |op, this| this.access(op.x(), Access::Destroy);
}

#[op("res.halt", traits(Terminator), interfaces(Lifetime), syntax = "attr-dict")]
pub(crate) struct Halt {}

impl<'a> Lifetime<'a> for Halt<'a> {
    fn declare(&self, this: &mut Declaration<'a>) {
        this.halt();
    }
}

fn register(registry: &mut Registry) {
    registry.verify_body(|function, _| lifetime::verify(function, &Language));
}

struct Language;

impl<'a> Rules<'a> for Language {
    fn declare_arguments(&self, block: Block<'a>, this: &mut Declaration<'a>) {
        for (argument, user) in
            block.arguments().flat_map(|argument| argument.users().map(move |user| (argument, user)))
        {
            match user.name().as_str() {
                "res.owned" => this.define(argument, Ownership::Owned),
                "res.borrowed" => this.define(argument, Ownership::Borrowed),
                "res.lent" => this.define(argument, Ownership::Guaranteed),
                _ => continue,
            };
        }
    }

    fn declare_other(&self, op: Op<'a>, this: &mut Declaration<'a>) -> bool {
        op.cast::<Return>().map(|_| op.operands().for_each(|value| _ = this.consume(value))).is_some()
    }

    /// A slot has two parts, and they have none.
    fn contents_of(&self, address: Value<'a>) -> Vec<Ownership> {
        vec![Ownership::Owned; if address.defined_by::<Slot>().is_some() { 2 } else { 1 }]
    }

    fn name_of(&self, value: Value<'a>) -> Option<String> {
        Some(format!("'{}'", value.defining_op()?.attribute("name")?.get::<Text>()?.as_str()?))
    }
}
