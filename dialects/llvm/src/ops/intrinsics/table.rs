//! The intrinsics that have an op of their own, by family.

use super::checks::{check_bundles, check_gather, check_interleave, check_reduction, check_same_lane_type};
use super::checks::{check_scatter, check_sincos, check_subvector};
use super::signature::Argument::{
    self, Exceptions, Immediate, ImmediateLength, PassThrough, Probability, Rounding, Value,
};
use super::signature::Effects::{Copies, MayBeUndefined, Reads, Writes};
use super::signature::Extra::{self, AccessMetadata, Alignment, Bundles, FastMath, NonTemporal, ValueAttributes};
use super::signature::Overload::{self, Field, Passed, Returned};
use super::signature::Types::{
    Any, Anything, Bits, Float, FloatVector, Floats, Integer, IntegerVector, Integers, Mask, PlainPointer, Pointer,
    PointerVector, Pointers, Token, Vector,
};
use super::signature::{Family, Signature};

const fn family(names: &'static str, doc: &'static str, signature: Signature) -> Family {
    Family { names, doc, signature }
}

const fn takes(arguments: &'static [Argument]) -> Signature {
    Signature::takes(arguments)
}

/// A pure intrinsic that is named by the type of its first argument.
const fn computes(arguments: &'static [Argument]) -> Signature {
    takes(arguments).gives(Any).named_by(FIRST).pure()
}

/// The same with the syntax of a call.
const fn function(arguments: &'static [Argument]) -> Signature {
    computes(arguments).syntax("`(` operands `)` attr-dict `:` functional-type(operands, results)")
}

/// An intrinsic that sets or copies a run of bytes.
const fn bulk(arguments: &'static [Argument], overloads: &'static [Overload]) -> Signature {
    takes(arguments).named_by(overloads).with(&[AccessMetadata, ValueAttributes])
}

/// A pure intrinsic on the enabled lanes of vectors, which is named by the type of its result.
const fn predicated(arguments: &'static [Argument]) -> Signature {
    computes(arguments).named_by(&[Returned])
}

const FIRST: &[Overload] = &[Passed(0)];
const CAST: &[Overload] = &[Returned, Passed(0)];
const FAST: &[Extra] = &[FastMath];
const UNARY: &[&[&str]] = &[&["in", "res"]];
const BINARY: &[&[&str]] = &[&["a", "b", "res"]];
const TERNARY: &[&[&str]] = &[&["a", "b", "c", "res"]];
const LISTED: &str = "operands attr-dict `:` functional-type(operands, results)";
const ONLY_POINTER: &str = "$ptr attr-dict `:` type($ptr)";
const ONLY_RESULT: &str = "attr-dict `:` type($res)";

const PTR: Argument = Value("ptr", Pointer);
const DST: Argument = Value("dst", Pointer);
const SRC: Argument = Value("src", Pointer);
const HANDLE: Argument = Value("handle", Pointer);
const STRIDE: Argument = Value("stride", Integer);
const MASK: Argument = Value("mask", Mask);
/// The explicit vector length: lanes from it on are disabled.
const EVL: Argument = Value("evl", Bits(32));
const VOLATILE: Argument = Immediate("isVolatile", 1);
const ROWS: Argument = Immediate("rows", 32);
const COLUMNS: Argument = Immediate("columns", 32);
const NOTE: Argument = Value("annotation", Pointer);
const FILE: Argument = Value("fileName", Pointer);
const LINE: Argument = Value("line", Bits(32));

#[rustfmt::skip]
pub(super) static FAMILIES: &[Family] = &[
    // Floats.
    family("acos asin atan ceil cos cosh exp exp10 exp2 fabs floor log log10 log2 nearbyint rint round roundeven sin \
            sinh sqrt tan tanh trunc", "A function of one float",
        function(&[Value("in", Floats)]).same(UNARY).with(FAST)),
    family("atan2 copysign maximum maxnum minimum minnum pow", "A function of two floats",
        function(&[Value("a", Floats), Value("b", Floats)]).same(BINARY).with(FAST)),
    family("fma fmuladd", "A product of two floats plus a third",
        function(&[Value("a", Floats), Value("b", Floats), Value("c", Floats)]).same(TERNARY).with(FAST)),
    family("ldexp powi", "A function of a float and an integer exponent",
        function(&[Value("val", Floats), Value("power", Integer)]).named_by(&[Passed(0), Passed(1)]).with(FAST)),
    family("frexp", "The fraction and the exponent of a float, as a struct",
        function(&[Value("val", Floats)]).named_by(&[Field(0), Field(1)]).with(FAST)),
    family("sincos", "The sine and the cosine, as a struct",
        function(&[Value("val", Floats)]).with(FAST).verify(check_sincos)),
    family("llrint lrint lround", "A float, rounded to an integer", function(&[Value("val", Floats)]).named_by(CAST)),
    family("llround", "A float, rounded to an integer", function(&[Value("val", Float)]).named_by(CAST)),
    family("is.fpclass", "Whether a float is in one of the classes that a mask picks",
        computes(&[Value("in", Floats), Immediate("bit", 32)])),
    family("experimental.constrained.fptrunc experimental.constrained.sitofp experimental.constrained.uitofp",
        "A conversion that may round in another mode, and raise exceptions",
        takes(&[Value("arg_0", Any), Rounding, Exceptions]).gives(Any).named_by(CAST)
            .syntax("$arg_0 $roundingmode $fpExceptionBehavior attr-dict `:` type($arg_0) `to` type($res)")),
    family("experimental.constrained.fpext", "A conversion that may raise exceptions",
        takes(&[Value("arg_0", Any), Exceptions]).gives(Any).named_by(CAST)
            .syntax("$arg_0 $fpExceptionBehavior attr-dict `:` type($arg_0) `to` type($res)")),

    // Integers.
    family("bitreverse bswap ctpop", "A function of the bits of an integer",
        function(&[Value("in", Integers)]).same(UNARY)),
    family("ctlz cttz", "How many zeros an integer has at one end",
        computes(&[Value("in", Integers), Immediate("is_zero_poison", 1)]).same(UNARY)),
    family("abs", "The magnitude of a signed integer",
        computes(&[Value("in", Integers), Immediate("is_int_min_poison", 1)])),
    family("smax smin umax umin", "The greater or the lesser of two integers",
        function(&[Value("a", Integers), Value("b", Integers)]).same(BINARY)),
    family("sadd.sat sshl.sat ssub.sat uadd.sat ushl.sat usub.sat", "Arithmetic that stops at the ends of the type",
        function(&[Value("a", Integers), Value("b", Integers)]).same(BINARY)),
    family("fshl fshr", "One half of two joined integers after a shift",
        function(&[Value("a", Integers), Value("b", Integers), Value("c", Integers)]).same(TERNARY)),
    family("scmp ucmp", "-1, 0 or 1, by the order of two integers",
        function(&[Value("a", Integers), Value("b", Integers)]).gives(Integers).named_by(CAST).same(&[&["a", "b"]])),
    family("sadd.with.overflow smul.with.overflow ssub.with.overflow uadd.with.overflow umul.with.overflow \
            usub.with.overflow", "A struct of the wrapped result and whether it wrapped",
        computes(&[Value("lhs", Integers), Value("rhs", Integers)]).verify(check_same_lane_type)),

    // Memory.
    family("memcpy memmove", "Copies bytes",
        bulk(&[DST, SRC, Value("len", Integer), VOLATILE], &[Passed(0), Passed(1), Passed(2)]).effects(Copies)),
    family("memcpy.inline", "Copies bytes, and never by a call",
        bulk(&[DST, SRC, ImmediateLength, VOLATILE], &[Passed(0), Passed(1), Passed(2)]).effects(Copies)),
    family("memset", "Fills bytes",
        bulk(&[DST, Value("val", Bits(8)), Value("len", Integer), VOLATILE], &[Passed(0), Passed(2)]).effects(Writes(0))),
    family("memset.inline", "Fills bytes, and never by a call",
        bulk(&[DST, Value("val", Bits(8)), ImmediateLength, VOLATILE], &[Passed(0), Passed(2)]).effects(Writes(0))),
    family("lifetime.end lifetime.start", "Marks where a stack slot is in use, outside of which its bytes are undefined",
        takes(&[PTR]).named_by(FIRST).effects(Writes(0)).syntax(ONLY_POINTER)),
    family("invariant.start", "Promises that some bytes do not change from here on",
        takes(&[Immediate("size", 64), PTR]).gives(PlainPointer).named_by(&[Passed(1)])
            .syntax("$size `,` $ptr attr-dict `:` type($ptr)")),
    family("invariant.end", "Ends the promise of an `invariant.start`",
        takes(&[Value("start", PlainPointer), Immediate("size", 64), PTR]).named_by(&[Passed(2)])
            .syntax("$start `,` $size `,` $ptr attr-dict `:` type($ptr)")),
    family("launder.invariant.group strip.invariant.group", "The same address, apart from its invariant group",
        takes(&[PTR]).gives(Pointer).named_by(FIRST).same(&[&["ptr", "res"]]).syntax(ONLY_POINTER)),
    family("ptrmask", "A pointer with some bits of its address cleared",
        computes(&[Value("ptr", Pointers), Value("mask", Integers)]).gives(Pointers).named_by(&[Passed(0), Passed(1)])
            .same(&[&["ptr", "res"]]).syntax(LISTED)),
    family("prefetch", "Asks for memory to be brought into the cache",
        takes(&[Value("addr", Pointer), Immediate("rw", 32), Immediate("hint", 32), Immediate("cache", 32)]).named_by(FIRST)),
    family("threadlocal.address", "The address of this thread's copy of a global", computes(&[Value("global", Pointer)])),
    family("stacksave", "The state of the stack", takes(&[]).gives(Any).named_by(&[Returned]).syntax(ONLY_RESULT)),
    family("stackrestore", "Frees the stack slots since a `stacksave`", takes(&[PTR]).named_by(FIRST).syntax(ONLY_POINTER)),
    family("vaend vastart", "Starts or ends the reading of variadic arguments",
        takes(&[Value("arg_list", Pointer)]).named_by(FIRST).syntax("$arg_list attr-dict `:` type($arg_list)")),
    family("vacopy", "Copies a list of variadic arguments",
        takes(&[Value("dest_list", Pointer), Value("src_list", Pointer)]).named_by(FIRST)
            .syntax("$src_list `to` $dest_list attr-dict `:` type(operands)")),

    // Hints, traps and exceptions.
    family("assume", "Promises that a condition holds, and so does what its bundles state",
        takes(&[Value("cond", Bits(1))]).with(&[Bundles]).verify(check_bundles)),
    family("expect", "Its first operand, which is likely to equal the second",
        computes(&[Value("val", Integer), Value("expected", Integer)]).same(&[&["val", "expected", "res"]])
            .syntax("$val `,` $expected attr-dict `:` type($val)")),
    family("expect.with.probability", "Its first operand, which equals the second with some probability",
        computes(&[Value("val", Integer), Value("expected", Integer), Probability]).same(&[&["val", "expected", "res"]])
            .syntax("$val `,` $expected `,` $prob attr-dict `:` type($val)")),
    family("is.constant", "Whether the compiler knows a value", computes(&[Value("val", Any)]).gives(Bits(1))),
    family("ssa.copy", "Its operand",
        computes(&[Value("operand", Anything)]).same(&[&["operand", "res"]]).syntax("$operand attr-dict `:` type($operand)")),
    family("annotation", "An integer, marked with a string",
        takes(&[Value("integer", Integer), NOTE, FILE, LINE]).gives(Integer).named_by(&[Returned, Passed(2)])
            .same(&[&["integer", "res"], &["annotation", "fileName"]])),
    family("ptr.annotation", "A pointer, marked with a string",
        takes(&[PTR, NOTE, FILE, LINE, Value("attr", Pointer)]).gives(Pointer).named_by(&[Returned, Passed(2)])
            .same(&[&["ptr", "res"], &["annotation", "fileName", "attr"]])),
    family("var.annotation", "Marks a variable with a string",
        takes(&[Value("val", Pointer), NOTE, FILE, LINE, Value("attr", Pointer)]).named_by(&[Passed(0), Passed(1)])
            .same(&[&["annotation", "fileName", "attr"]])),
    family("debugtrap trap", "Stops the program", takes(&[]).syntax("attr-dict")),
    family("ubsantrap", "Stops the program, with the kind of check that failed", takes(&[Immediate("failureKind", 8)])),
    family("eh.typeid.for", "The number that a landing pad gives for a type",
        computes(&[Value("type_info", Pointer)]).effects(MayBeUndefined).syntax(LISTED)),

    // Coroutines.
    family("coro.id", "The token that stands for a coroutine",
        takes(&[Value("align", Bits(32)), Value("promise", Pointer), Value("coroaddr", Pointer), Value("fnaddrs", Pointer)])
            .gives(Any).syntax(LISTED)),
    family("coro.begin", "Sets up the frame of a coroutine",
        takes(&[Value("token", Token), Value("mem", Pointer)]).gives(Any).syntax(LISTED)),
    family("coro.align coro.size", "A measure of the frame of a coroutine",
        takes(&[]).gives(Any).named_by(&[Returned]).syntax(ONLY_RESULT)),
    family("coro.save", "Makes a coroutine ready to be resumed", takes(&[HANDLE]).gives(Any).syntax(LISTED)),
    family("coro.suspend", "Suspends a coroutine",
        takes(&[Value("save", Token), Value("final", Bits(1))]).gives(Any).syntax("$save `,` $final attr-dict `:` type($res)")),
    family("coro.end", "Marks where a coroutine ends",
        takes(&[HANDLE, Value("unwind", Bits(1)), Value("retvals", Token)]).gives(Any).syntax(LISTED)),
    family("coro.free", "The memory of a frame, if that must be freed",
        takes(&[Value("id", Token), HANDLE]).gives(Any).syntax(LISTED)),
    family("coro.resume", "Resumes a coroutine", takes(&[HANDLE]).syntax("$handle attr-dict `:` type($handle)")),
    family("coro.promise", "The promise of a coroutine, or the coroutine of a promise",
        takes(&[HANDLE, Value("align", Bits(32)), Value("from", Bits(1))]).gives(Pointer).syntax(LISTED)),

    // Vectors.
    family("vector.reduce.add vector.reduce.and vector.reduce.mul vector.reduce.or vector.reduce.smax \
            vector.reduce.smin vector.reduce.umax vector.reduce.umin vector.reduce.xor", "Combines all lanes",
        computes(&[Value("in", IntegerVector)]).verify(check_reduction)),
    family("vector.reduce.fmax vector.reduce.fmaximum vector.reduce.fmin vector.reduce.fminimum", "Combines all lanes",
        function(&[Value("in", FloatVector)]).with(FAST).verify(check_reduction)),
    family("vector.reduce.fadd vector.reduce.fmul", "Combines a start value with all lanes, in order",
        computes(&[Value("start_value", Float), Value("input", FloatVector)]).named_by(&[Passed(1)]).with(FAST)
            .verify(check_reduction)),
    family("vector.extract", "A run of the lanes of a vector",
        computes(&[Value("srcvec", Vector), Immediate("pos", 64)]).gives(Vector).named_by(CAST).verify(check_subvector)
            .syntax("$srcvec `[` $pos `]` attr-dict `:` type($res) `from` type($srcvec)")),
    family("vector.insert", "A vector with a run of its lanes replaced",
        computes(&[Value("dstvec", Vector), Value("srcvec", Vector), Immediate("pos", 64)]).gives(Vector)
            .named_by(&[Returned, Passed(1)]).same(&[&["dstvec", "res"]]).verify(check_subvector)
            .syntax("$srcvec `,` $dstvec `[` $pos `]` attr-dict `:` type($srcvec) `into` type($res)")),
    family("vector.interleave2", "The lanes of two vectors in turn",
        predicated(&[Value("vec1", Vector), Value("vec2", Vector)]).same(&[&["vec1", "vec2"]]).verify(check_interleave)),
    family("vector.deinterleave2", "A struct of the even lanes and the odd ones", computes(&[Value("vec", Vector)])),
    family("vscale", "The factor in the length of each scalable vector", predicated(&[])),
    family("stepvector", "The vector 0, 1, 2 and so on", predicated(&[]).gives(IntegerVector).syntax(ONLY_RESULT)),
    family("get.active.lane.mask", "The lanes whose number, added to a base, is below a bound",
        computes(&[Value("base", Integer), Value("n", Integer)]).named_by(CAST)
            .syntax("$base `,` $n attr-dict `:` type($base) `,` type($n) `to` type($res)")),
    family("masked.load", "Reads the lanes that a mask picks",
        takes(&[Value("data", Pointer), MASK, PassThrough]).gives(Vector).named_by(CAST).effects(Reads(0))
            .with(&[Alignment(0), NonTemporal]).syntax(LISTED)),
    family("masked.store", "Writes the lanes that a mask picks",
        takes(&[Value("value", Vector), Value("data", Pointer), MASK]).named_by(&[Passed(0), Passed(1)])
            .effects(Writes(1)).with(&[Alignment(1)])
            .syntax("$value `,` $data `,` $mask attr-dict `:` type($value) `,` type($mask) `into` type($data)")),
    family("masked.gather", "Reads each lane that a mask picks from an address of its own",
        takes(&[Value("ptrs", PointerVector), MASK, PassThrough]).gives(Vector).named_by(CAST).effects(Reads(0))
            .with(&[Alignment(0)]).syntax(LISTED).verify(check_gather)),
    family("masked.scatter", "Writes each lane that a mask picks to an address of its own",
        takes(&[Value("value", Vector), Value("ptrs", PointerVector), MASK]).named_by(&[Passed(0), Passed(1)])
            .effects(Writes(1)).with(&[Alignment(1)]).verify(check_scatter)
            .syntax("$value `,` $ptrs `,` $mask attr-dict `:` type($value) `,` type($mask) `into` type($ptrs)")),
    family("masked.expandload", "Reads adjacent values into the lanes that a mask picks",
        takes(&[PTR, MASK, Value("passthru", Vector)]).gives(Any).named_by(&[Returned]).effects(Reads(0))
            .with(&[ValueAttributes])),
    family("masked.compressstore", "Writes the lanes that a mask picks next to each other",
        takes(&[Value("value", Vector), PTR, MASK]).named_by(FIRST).effects(Writes(1)).with(&[ValueAttributes])),

    // Matrices, which are vectors that hold one column after the other.
    family("matrix.column.major.load", "Reads a matrix",
        takes(&[Value("data", Pointer), STRIDE, VOLATILE, ROWS, COLUMNS]).gives(Vector)
            .named_by(&[Returned, Passed(1)]).effects(Reads(0))
            .syntax("$data `,` `<` `stride` `=` $stride `>` attr-dict `:` type($res) `from` type($data) \
                     `stride` type($stride)")),
    family("matrix.column.major.store", "Writes a matrix",
        takes(&[Value("matrix", Vector), Value("data", Pointer), STRIDE, VOLATILE, ROWS, COLUMNS])
            .named_by(&[Passed(0), Passed(2)]).effects(Writes(1))
            .syntax("$matrix `,` $data `,` `<` `stride` `=` $stride `>` attr-dict `:` type($matrix) `to` type($data) \
                     `stride` type($stride)")),
    family("matrix.multiply", "The product of two matrices",
        computes(&[Value("lhs", Vector), Value("rhs", Vector), Immediate("lhs_rows", 32), Immediate("lhs_columns", 32),
                   Immediate("rhs_columns", 32)]).gives(Vector).named_by(&[Returned, Passed(0), Passed(1)])
            .syntax("$lhs `,` $rhs attr-dict `:` `(` type($lhs) `,` type($rhs) `)` `->` type($res)")),
    family("matrix.transpose", "A matrix with its rows as columns",
        predicated(&[Value("matrix", Vector), ROWS, COLUMNS]).gives(Vector)
            .syntax("$matrix attr-dict `:` type($matrix) `into` type($res)")),

    // Vector predication: a mask and a length say which lanes are enabled.
    family("vp.add vp.and vp.ashr vp.lshr vp.mul vp.or vp.shl vp.smax vp.smin vp.sub vp.umax vp.umin vp.xor",
        "Integer arithmetic on the enabled lanes",
        predicated(&[Value("lhs", IntegerVector), Value("rhs", IntegerVector), MASK, EVL])),
    family("vp.sdiv vp.srem vp.udiv vp.urem", "Integer division on the enabled lanes",
        predicated(&[Value("lhs", IntegerVector), Value("rhs", IntegerVector), MASK, EVL]).effects(MayBeUndefined)),
    family("vp.fadd vp.fdiv vp.fmul vp.frem vp.fsub", "Float arithmetic on the enabled lanes",
        predicated(&[Value("lhs", FloatVector), Value("rhs", FloatVector), MASK, EVL])),
    family("vp.fneg", "The enabled lanes with the other sign", predicated(&[Value("op", FloatVector), MASK, EVL])),
    family("vp.fma vp.fmuladd", "A product plus a third float, on the enabled lanes",
        predicated(&[Value("op1", FloatVector), Value("op2", FloatVector), Value("op3", FloatVector), MASK, EVL])),
    family("vp.reduce.add vp.reduce.and vp.reduce.mul vp.reduce.or vp.reduce.smax vp.reduce.smin vp.reduce.umax \
            vp.reduce.umin vp.reduce.xor", "Combines a start value with the enabled lanes",
        computes(&[Value("start_value", Integer), Value("val", IntegerVector), MASK, EVL]).named_by(&[Passed(1)])),
    family("vp.reduce.fadd vp.reduce.fmax vp.reduce.fmin vp.reduce.fmul", "Combines a start value with the enabled lanes",
        computes(&[Value("start_value", Float), Value("val", FloatVector), MASK, EVL]).named_by(&[Passed(1)])),
    family("vp.merge vp.select", "Lane by lane one of two vectors, up to a length",
        computes(&[Value("cond", Mask), Value("true_val", Vector), Value("false_val", Vector), EVL]).named_by(&[Passed(1)])),
    family("vp.inttoptr vp.sext vp.sitofp vp.trunc vp.uitofp vp.zext", "Converts the enabled lanes",
        computes(&[Value("src", IntegerVector), MASK, EVL]).named_by(CAST)),
    family("vp.fpext vp.fptosi vp.fptoui vp.fptrunc", "Converts the enabled lanes",
        computes(&[Value("src", FloatVector), MASK, EVL]).named_by(CAST)),
    family("vp.ptrtoint", "Converts the enabled lanes", computes(&[Value("src", PointerVector), MASK, EVL]).named_by(CAST)),
    family("vp.load", "Reads the enabled lanes", takes(&[PTR, MASK, EVL]).gives(Any).named_by(CAST).effects(Reads(0))),
    family("vp.store", "Writes the enabled lanes",
        takes(&[Value("val", Vector), PTR, MASK, EVL]).named_by(&[Passed(0), Passed(1)]).effects(Writes(1))),
    family("experimental.vp.strided.load", "Reads the enabled lanes, which lie a stride apart",
        takes(&[PTR, STRIDE, MASK, EVL]).gives(Any).named_by(&[Returned, Passed(0), Passed(1)]).effects(Reads(0))),
    family("experimental.vp.strided.store", "Writes the enabled lanes a stride apart",
        takes(&[Value("val", Vector), PTR, STRIDE, MASK, EVL]).named_by(&[Passed(0), Passed(1), Passed(2)])
            .effects(Writes(1))),
];
