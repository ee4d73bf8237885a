//! Rules of the verifier and of the writer, beside those in `tests/mlir/llvm/invalid.mlir`.
//!
//! In each text, `«wrong|right»` stands for what the rule rejects and a near miss that it accepts.

use crate::{errors, output};

#[track_caller]
fn check(flags: &[&str], around: &str, cases: &[(&str, &str)]) {
    for &(case, words) in cases {
        let side = |right: bool| {
            let pick = |(at, piece): (usize, &str)| match piece.split_once('|').filter(|_| at % 2 == 1) {
                Some(pair) => if right { pair.1 } else { pair.0 }.to_owned(),
                None => piece.to_owned(),
            };
            around.replace("HERE", &case.split(['«', '»']).enumerate().map(pick).collect::<String>())
        };
        let found = errors(flags, &side(false));
        assert!(found.iter().any(|(_, message)| message.contains(words)), "{case}\n{found:?}");
        assert_eq!(errors(flags, &side(true)), [], "{case}");
        output(flags, &side(true));
    }
}

#[test]
fn types_and_attributes() {
    check(
        &[],
        "module attributes {t.x = HERE} {}",
        &[
            ("!llvm.array<1 x «void|ptr»>", "an aggregate cannot hold"),
            ("!llvm.struct<(i8, «label|ptr»)>", "an aggregate cannot hold"),
            ("!llvm.func<«metadata|void» ()>", "cannot return"),
            ("!llvm.func<void («void|metadata»)>", "cannot take"),
            ("!llvm.byte<«0|1»>", "from 1 to"),
            ("#llvm.attrs<«[]|{}»>", "holds a dictionary"),
            (r#"#llvm.md<(+"«1 2|1-2»")>"#, "no word of metadata"),
            ("#llvm.md<(«#llvm.zero|#llvm.md<()>»)>", "no node of metadata"),
        ],
    );
}

#[test]
fn instructions() {
    let around = "llvm.comdat @table {}
        llvm.func @f(%p: !llvm.ptr, %i: i32, %v: vector<2xi32>, %s: vector<[2]xi32>, %q: vector<2x!llvm.ptr>, %w: vector<3xi32>) {
          HERE
          llvm.return
        }";
    check(
        &[],
        around,
        &[
            ("llvm.mlir.constant([«1|1, 2»]) : !llvm.array<2 x i64>", "has a value that is no"),
            ("llvm.mlir.constant(1.0 : «f64|f32») : f32", "has a value that is no"),
            ("llvm.mlir.addressof «@table|@f» : !llvm.ptr", "has no address"),
            ("llvm.mlir.addressof «@g|@f» : !llvm.ptr", "@g"),
            ("llvm.call «@g|%p»() : «|!llvm.ptr,» () -> ()", "@g"),
            ("llvm.zext %i : i32 to «i32|i33»", "wider"),
            ("llvm.shufflevector %s, %s [«1|0», 0] : vector<[2]xi32>", "only lane 0"),
            ("llvm.store %i, %p atomic «acq_rel|release» {alignment = 4} : i32, !llvm.ptr", "`acq_rel`"),
            ("llvm.load %p atomic «acq_rel|seq_cst» {alignment = 4} : !llvm.ptr -> i32", "`acq_rel`"),
            ("llvm.cmpxchg %p, %i, %i «unordered|monotonic» acquire : !llvm.ptr, i32", "`unordered`"),
            ("llvm.cmpxchg %p, %i, %i acquire «unordered|monotonic» : !llvm.ptr, i32", "`unordered`"),
            ("llvm.atomicrmw «fmax|max» %p, %i acquire : !llvm.ptr, i32", "cannot apply `fmax`"),
            ("llvm.atomicrmw xchg %p, «%s|%v» acquire : !llvm.ptr, vector<«[2]|2»xi32>", "cannot apply `xchg`"),
            (
                r#""llvm.getelementptr"(%p) <{elem_type = i8, noWrapFlags = «5|7» : i32, rawConstantIndices = array<i32: 0>}> : (!llvm.ptr) -> !llvm.ptr"#,
                "noWrapFlags",
            ),
            ("llvm.getelementptr %p[«-2147483648|-2147483647»] : (!llvm.ptr) -> !llvm.ptr, i8", "places for 1"),
            (
                "llvm.call %p(%i) vararg(!llvm.func<void (i32«|, ...»)>) : !llvm.ptr, (i32) -> ()",
                "a variadic function type",
            ),
            ("llvm.call %p(%i) vararg(!llvm.func<void («i8|i32», ...)>) : !llvm.ptr, (i32) -> ()", "passes (i32)"),
            (
                r#""llvm.call"(%p, %i) <{op_bundle_sizes = array<i32: 1>, operandSegmentSizes = array<i32: 1, 1>«|, op_bundle_tags = ["a"]»}> : (!llvm.ptr, i32) -> ()"#,
                "as the tag",
            ),
            (
                r#""llvm.call"(%p) <{op_bundle_sizes = array<i32: 0>, operandSegmentSizes = array<i32: 1, 0>, op_bundle_tags = [«1|"a"»]}> : (!llvm.ptr) -> ()"#,
                "as the tag",
            ),
            (
                r#""llvm.call_intrinsic"() <{intrin = "llvm.trap", op_bundle_sizes = array<i32«|: 0»>, operandSegmentSizes = array<i32: 0, 0>, op_bundle_tags = ["a"]}> : () -> ()"#,
                "as the tag",
            ),
            (
                r#""llvm.call_intrinsic"() <{intrin = "«|llvm.»trap", op_bundle_sizes = array<i32>, operandSegmentSizes = array<i32: 0, 0>}> : () -> ()"#,
                "starts with `llvm.`",
            ),
            ("llvm.mlir.metadata <(#llvm.md<DIArgList(%«1|0»)>)>(%i : i32)", "has no operand %1"),
        ],
    );
}

#[test]
fn branches() {
    let around = r#"llvm.func @f(%p: !llvm.ptr, %i: i8, %c: i1) attributes {personality = @f} {
          %asm = llvm.mlir.constant(#llvm.expr<asm [none = "", none = ""]>) : !llvm.ptr
          %none = llvm.mlir.none : !llvm.token
          HERE
        ^end:
          llvm.return
        }"#;
    let switch = |properties: &str| {
        format!(
            r#""llvm.switch"(%i)[^end, ^end] <{{operandSegmentSizes = array<i32: 1, 0, 0>, {properties}}}> : (i8) -> ()"#
        )
    };
    let jump = |code: &str, targets: &str, segments: &str| {
        let sizes = "op_bundle_sizes = array<i32>, operandSegmentSizes = array<i32: 1, 0, 0>";
        format!(
            r#""llvm.callbr"({code}){targets} <{{{sizes}, target_segments = array<i32{segments}>}}> : (!llvm.ptr) -> ()"#
        )
    };
    let unwinding = |weights: &str, pad: &str| {
        let sizes = "op_bundle_sizes = array<i32>, operandSegmentSizes = array<i32: 1, 0, 0, 0>";
        format!(
            r#""llvm.invoke"(%p)[^end, ^pad] <{{{sizes}, branch_weights = array<i32: {weights}>}}> : (!llvm.ptr) -> () ^pad: {pad}"#
        )
    };
    let cleanup = |targets: &str, segments: &str| {
        let pad = r#""llvm.cleanuppad"(%none) : (!llvm.token) -> !llvm.token"#;
        let end = format!(
            r#""llvm.cleanupret"(%a){targets} <{{target_segments = array<i32: {segments}>}}> : (!llvm.token) -> ()"#
        );
        unwinding("1", &format!("%a = {pad} {end} ^next: %b = {pad} llvm.unreachable"))
    };
    let catch = r#"%s = "llvm.catchswitch"(%none)[^catch] <{target_segments = array<i32«|: 0»>}> : (!llvm.token) -> !llvm.token
        ^catch: "llvm.catchpad"(%s) : (!llvm.token) -> !llvm.token llvm.unreachable"#;
    check(
        &[],
        around,
        &[
            ("llvm.cond_br %c weights([1«|, 2»]), ^end, ^end", "but 1 weight"),
            (
                &switch("case_operand_segments = array<i32: 0>, case_values = dense<1> : vector<«2|1»xi8>"),
                "for each of its 1 case",
            ),
            (
                &switch("case_operand_segments = array<i32: 0>, case_values = dense<1> : vector<1x«i9|i8»>"),
                "of the type 'i8'",
            ),
            (
                &switch("case_operand_segments = array<i32: 0«, 0|»>, case_values = dense<1> : vector<1xi8>"),
                "for each of its 1 case",
            ),
            (
                &switch(
                    "case_operand_segments = array<i32: 0>, case_values = dense<1> : vector<1xi8>, branch_weights = array<i32: 1«|, 1»>",
                ),
                "but 1 weight",
            ),
            (
                r#""llvm.indirectbr"(%p)[^end] <{indbr_operand_segments = array<i32: 0«, 0|»>}> : (!llvm.ptr) -> ()"#,
                "operands for 2",
            ),
            (&jump("%asm", "«|[^end]»", "«|: 0»"), "needs a target"),
            (&jump("%asm", "[^end]", ": 0«, 0|»"), "operands for 2"),
            (&jump("«%p|%asm»", "[^end]", ": 0"), "only inline assembly"),
            (&unwinding("1, 2«, 3|»", r#""llvm.landingpad"() <{cleanup}> : () -> i8 llvm.return"#), "but 3 weights"),
            (&unwinding("1", r#""llvm.landingpad"(«%p|%asm») : (!llvm.ptr) -> i8 llvm.return"#), "constant clauses"),
            (&cleanup("[^next«, ^next|»]", "0«, 0|»"), "at most one target"),
            (&cleanup("[^next]", "0«, 0|»"), "operands for 2"),
            (&unwinding("1", catch), "operands for 0"),
        ],
    );
}

#[test]
fn ops_in_nested_regions_answer_to_their_function() {
    let nested = |op: &str| format!("{{ scf.execute_region {{ {op} }}  llvm.unreachable }}");
    let returning = nested("llvm.return %x : i8");
    let landing = nested(r#"%pad = "llvm.landingpad"() <{cleanup}> : () -> i8  scf.yield"#);
    check(
        &[],
        "llvm.func @f(%x: i8) HERE",
        &[
            (&format!("-> «i16|i8» {returning}"), "but @f returns 'i16'"),
            (&format!("«|attributes {{personality = @f}}» {landing}"), "a personality"),
        ],
    );
}

#[test]
fn funclets() {
    const PAD: &str = "%s = catchswitch within none [label %h] unwind to caller  h: %c = catchpad within %s []";
    let around = "define void @f() personality ptr @f { invoke void @f() to label %end unwind label %pad  end: ret void  pad: HERE }";
    let catching = |rest: &str| format!("{PAD} {rest}");
    check(
        &["--from=llvm"],
        around,
        &[
            (
                "%s = catchswitch within none [«|label %h»] unwind to caller  h: catchpad within %s [] unreachable",
                "needs a handler",
            ),
            (
                "%s = catchswitch within none [label %h] unwind to caller  h: «|catchpad within %s []» unreachable",
                "start with a catchpad",
            ),
            (
                "%s = catchswitch within none [label %h] unwind label %u  h: catchpad within %s [] unreachable  u: «landingpad i8 cleanup|cleanuppad within none []» unreachable",
                "a catchswitch or cleanuppad",
            ),
            (
                "%s = catchswitch within «undef|none» [label %h] unwind to caller  h: catchpad within %s [] unreachable",
                "or `none`",
            ),
            (
                "%s = catchswitch within none [label %h] unwind to caller  h: catchpad within «none|%s» [] unreachable",
                "within a catchswitch",
            ),
            (&catching("catchret from «%s|%c» to label %end"), "from a catchpad"),
            (&catching("catchret from %c to label «%h|%end»"), "only unwinding"),
            (
                &catching(
                    "invoke void @f() to label %end unwind label %u  u: cleanuppad within «%s|%c» [] unreachable",
                ),
                "or `none`",
            ),
            (&catching("«cleanupret from %c unwind to caller|unreachable»"), "from a cleanuppad"),
            ("%c = cleanuppad within none [] «cleanuppad within %c []|» unreachable", "must start a block"),
            (
                "%c = cleanuppad within none [] cleanupret from %c unwind «label %end|to caller»",
                "a catchswitch or cleanuppad",
            ),
            ("%c = cleanuppad within none [] br label «%pad|%end»", "only unwinding"),
        ],
    );
    check(
        &["--from=llvm"],
        "define void @f() HERE }",
        &[
            ("«|personality ptr @f» { resume i8 0", "a personality"),
            ("«|personality ptr @f» { unreachable  cleanuppad within none [] unreachable", "a personality"),
            ("personality ptr @f { «|unreachable» cleanuppad within none [] unreachable", "not the first"),
        ],
    );
}

#[test]
fn symbols() {
    let body = "{ %0 = llvm.mlir.zero : i8  llvm.return %0 : i8 }";
    let alias = "\"llvm.mlir.alias\"() <{alias_type = i8, sym_name = \"a\", linkage = #llvm.linkage<«common|weak»>}> ({
        %0 = llvm.mlir.addressof @f : !llvm.ptr  llvm.return %0 : !llvm.ptr }) : () -> ()";
    let ifunc = |properties: &str| {
        format!(
            r#""llvm.mlir.ifunc"() <{{sym_name = "i", i_func_type = i8, resolver_type = !llvm.ptr, {properties}}}> : () -> ()"#
        )
    };
    check(
        &[],
        "llvm.comdat @table { llvm.comdat_selector @key any }
         llvm.func @f() -> !llvm.ptr { %0 = llvm.mlir.zero : !llvm.ptr  llvm.return %0 : !llvm.ptr }  HERE",
        &[
            (
                r#""llvm.func"() <{sym_name = "g", function_type = «() -> ()|!llvm.func<void ()>»}> ({}) : () -> ()"#,
                "as its type",
            ),
            ("llvm.func «common|linkonce» @g() { llvm.return }", "has a body"),
            ("llvm.func @g() comdat(@table«|::@key») { llvm.return }", "as its comdat"),
            ("llvm.mlir.global @g(0 : i8) comdat(@table::«@other|@key») : i8", "@other"),
            ("llvm.mlir.global @g() : «!llvm.void|i8»", "cannot hold"),
            ("llvm.mlir.global appending @g() : «i8|!llvm.array<0 x i8>»", "must be an array"),
            (&format!("llvm.mlir.global @g(«0 : i8|») : i8 {body}"), "both a value and a region"),
            (&format!("llvm.mlir.global @g() : «i16|i8» {body}"), "to return a 'i16'"),
            (alias, "the linkage `common`"),
            (&ifunc("resolver = @f, linkage = #llvm.linkage<«extern_weak|weak»>"), "the linkage `extern_weak`"),
            (&ifunc("resolver = «@g|@f», linkage = #llvm.linkage<weak>"), "@g"),
            ("llvm.metadata «4294967296|4294967295» = <()>", "needs an id"),
            ("llvm.metadata 0 = <(«%0|!0»)>", "has no operand %0"),
            ("llvm.named_metadata \"n\" = <(«%0|»)>", "has no operand %0"),
        ],
    );
}

const WRITING: [&str; 2] = ["--from=llvm", "--emit=llvm"];

#[test]
fn symbols_that_llvm_would_refuse_are_not_written() {
    check(
        &WRITING,
        "$c = comdat any\ndeclare void @declared()\ndefine void @defined() { a: br label %b  b: ret void }\nHERE",
        &[
            ("@g = «private|weak» hidden global i8 0", "is local"),
            ("@g = «internal|weak» dllexport global i8 0", "is local"),
            ("@g = «|available_externally» dllimport global i8 0", "defined elsewhere"),
            ("@g = external «dso_local|» dllimport global i8", "defined elsewhere"),
            ("@g = «external|» global i8 «|0», comdat($c)", "in a comdat"),
            ("@g = external global «token|i8»", "a fixed size"),
            ("@g = external global <«vscale x|» 1 x i8>", "a fixed size"),
            ("@g = external global i«8388609|8388608»", "does not have"),
            ("@g = common global i8 «1|0»", "is `common`"),
            ("@g = common «constant|global» ptr null", "is `common`"),
            ("@g = global i8 0, align «8589934592|4294967296»", "limit"),
            ("@g = addrspace(1) global ptr «|addrspace(1)» @g", "in address space 1"),
            ("@g = global ptr blockaddress(«@declared|@defined», %b)", "a function with a body"),
            ("@g = global ptr blockaddress(@defined, «%a|%b»)", "not the first block"),
            ("@a = alias i8, ptr «@declared|@defined»", "to a definition"),
            ("@a = alias i8, ptr @b\n@b = alias i8, ptr «@a|@defined»", "a cycle"),
            ("define ptr @pick() { ret ptr null }\n@i = ifunc void (), ptr «@declared|@pick»", "as its resolver"),
            ("define void @«llvm.|»f() { ret void }", "cannot have a body"),
            ("declare token @«|llvm.»f()", "is no intrinsic"),
            ("declare void @f() «personality|prefix» ptr null", "cannot have a personality"),
        ],
    );
    check(
        &["--emit=llvm"],
        "HERE",
        &[
            ("llvm.mlir.global «extern_weak|weak» @g(0 : i8) : i8", "cannot have a value"),
            (
                "llvm.func @f(%s: !llvm.array<1 x i8>) { llvm.extractvalue %s[«|0»] : !llvm.array<1 x i8> llvm.return }",
                "one index",
            ),
            (
                "llvm.func @f() { llvm.return ^a: llvm.blocktag <id = 0> llvm.return ^b: llvm.blocktag <id = «0|1»> llvm.return }",
                "another tag",
            ),
        ],
    );
}

#[test]
fn instructions_that_llvm_would_refuse_are_not_written() {
    let invoking = |rest: &str| format!("%x = invoke i8 %p() to label %a unwind label %b  {rest}");
    check(
        &WRITING,
        "define void @f(ptr %p, i1 %c) personality ptr @f { HERE ret void }",
        &[
            ("load atomic «i4|i8», ptr %p acquire, align 1", "power of 2"),
            ("store atomic «i24|i32» 0, ptr %p release, align 4", "power of 2"),
            ("cmpxchg ptr %p, «i1 0, i1|i8 0, i8» 1 acquire acquire", "power of 2"),
            ("atomicrmw add ptr %p, «i1|i8» 1 acquire", "power of 2"),
            ("call nnan «{ float, i8 }|{ float, float }» %p()", "gives no float"),
            ("select fast i1 %c, «i8 undef, i8|[1 x half] undef, [1 x half]» undef", "gives no float"),
            ("br label %a  a: phi nnan «i8|half» [ undef, %0 ]", "gives no float"),
            ("select i1 %c, «token none, token none|ptr null, ptr null»", "cannot choose"),
            ("br label %a  a: phi «token|ptr» [ undef, %0 ]", "no phi can give"),
            ("bitcast «token|half» undef to i16", "cannot cast a token"),
            ("bitcast ptr %p to <«2|1» x ptr>", "another size"),
            (r#"call void «%p(ptr|» asm "", ""«)|()»"#, "can only be called"),
            (&invoking("a: «br label %b|ret void»  b: landingpad i8 cleanup"), "only the unwinding"),
            (&invoking("a: ret void  b: landingpad i8 cleanup «landingpad i8 cleanup|»"), "must start a block"),
            (&invoking("a: ret void  b: %y = landingpad i8 cleanup  freeze i8 «%x|%y»"), "may not have returned"),
            (
                &invoking(
                    "b: landingpad i8 cleanup  «br label %a|ret void»  a: freeze i8 %x  br i1 %c, label %a, label %d  d:",
                ),
                "may not have returned",
            ),
        ],
    );
}

#[test]
fn what_only_mlir_allows_is_verified_but_neither_read_nor_written() {
    let around = "define void @f(ptr %p, i32 %i, <2 x i32> %v, <2 x i1> %c) { HERE ret void }\n%opaque = type opaque";
    check(
        &["--from=llvm"],
        around,
        &[
            ("trunc i32 %i to «i32|i31»", "narrower than 'i32'"),
            ("fptrunc float 1.0 to «double|half»", "narrower than 'f32'"),
            ("fpext float 1.0 to «half|double»", "wider than 'f32'"),
            ("sitofp <2 x i32> %v to «float|<2 x float>»", "other lanes"),
            ("bitcast <2 x i32> %v to «i32|i64»", "another size"),
            ("select <2 x i1> %c, «i32 %i, i32 %i|<2 x i32> %v, <2 x i32> %v»", "other lanes"),
            ("shufflevector <2 x i32> %v, <2 x i32> %v, <1 x i32> <i32 «4|3»>", "picks lane 4"),
            ("alloca «%opaque|{}»", "has no size"),
            ("getelementptr «%opaque|{}», ptr %p, i32 1", "has no size"),
            ("alloca i8, align «6|8»", "no power of 2"),
            ("load i8, ptr %p, align «3|4»", "no power of 2"),
            ("store i8 0, ptr %p, align «-4|4»", "no power of 2"),
            ("cmpxchg ptr %p, i8 0, i8 1 acquire acquire, align «3|4»", "no power of 2"),
            ("atomicrmw add ptr %p, i8 1 acquire, align «3|4»", "no power of 2"),
            ("switch i32 %i, label %a [ i32 7, label %a  i32 «7|8», label %a ]  a:", "two cases for 7"),
        ],
    );
    check(
        &["--from=llvm"],
        "HERE",
        &[
            ("define «appending|weak» void @f() { ret void }", "`appending`"),
            ("define «extern_weak|weak» void @f() { ret void }", "or a body"),
            ("declare void @f() align «3|2»", "no power of 2"),
            ("@g = global i8 0, align «3|2»", "no power of 2"),
            ("@g = external global «void ()|ptr»", "a fixed size"),
        ],
    );
    let around = "llvm.func @f(%p: !llvm.ptr, %v: vector<2xi32>) { HERE llvm.return }";
    check(
        &["--emit=llvm"],
        around,
        &[
            (
                "llvm.getelementptr %p[%v] : (!llvm.ptr, vector<2xi32>) -> «!llvm.ptr|vector<2x!llvm.ptr>», i8",
                "cannot give",
            ),
            ("llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr«<1>|», i8", "cannot give"),
            ("llvm.shufflevector %v, %v [«-2|-1»] : vector<2xi32>", "picks lane -2"),
            (
                r#""llvm.shufflevector"(%v, %v) <{mask = array<i32: 0>}> : (vector<2xi32>, vector<2xi32>) -> vector<«2|1»xi32>"#,
                "not the type of the lanes",
            ),
        ],
    );
    output(&[], &around.replace("HERE", "llvm.bitcast %v : vector<2xi32> to i8"));
}
