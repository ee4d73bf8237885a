//! MLIR's bytecode.
//!
//! The files under `by_mlir` were written by `mlir-opt` 22.1 from the two samples here, with
//! `--allow-unregistered-dialect --emit-bytecode --emit-bytecode-version=N`, and the sample on its standard input.

mod dialects;
mod malformed;
mod tool;

use isogloss::bytecode::{LATEST_VERSION, WriteOptions};
use isogloss::{Context, Ir, ParseOptions, PrintOptions, Source, bytecode, verify};
use isogloss_tests::{compare, context, files_under, in_repository, read};

const SAMPLE: &str = include_str!("sample.mlir");
const PROPERTIES: &str = include_str!("properties.mlir");

/// The text that shows everything.
fn exact(ir: &Ir) -> String {
    PrintOptions::new().generic(true).debug_info(true).to_string(ir.root())
}

#[track_caller]
fn encode(ir: &Ir, version: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    WriteOptions::new().version(version).write_to(ir.root(), &mut bytes).expect("the IR can be written");
    bytes
}

fn try_decode(context: &Context, bytes: &[u8]) -> Result<Ir, String> {
    bytecode::read(context, &Source::new("in.mlirbc", bytes))
        .map(isogloss::Reading::into_ir)
        .map_err(|errors| errors.to_string())
}

#[track_caller]
fn decode(bytes: &[u8]) -> Ir {
    let ir = try_decode(&context(), bytes).unwrap_or_else(|errors| panic!("{errors}"));
    verify(ir.root()).expect("the IR is valid");
    ir
}

#[track_caller]
fn assert_same(wanted: &Ir, found: &Ir) {
    compare(&exact(wanted), &exact(found)).unwrap_or_else(|why| panic!("{why}"));
}

fn by_mlir(name: &str, version: u64) -> Vec<u8> {
    std::fs::read(in_repository(&format!("tests/tests/bytecode/by_mlir/{name}.{version}.mlirbc")))
        .expect("the file reads")
}

/// For each value, the positions in a walk of the ops that use it, in the order of its use list.
fn use_lists(ir: &Ir) -> Vec<Vec<(usize, usize)>> {
    let ops: Vec<_> = ir.root().walk().collect();
    let blocks = ops.iter().flat_map(|op| op.regions()).flat_map(|region| region.blocks());
    let values = ops.iter().flat_map(|op| op.results()).chain(blocks.flat_map(|block| block.arguments()));
    let place = |user| ops.iter().position(|&op| op == user).expect("the user is in the IR");
    values.map(|value| value.uses().map(|it| (place(it.op()), it.position())).collect()).collect()
}

#[test]
fn each_version_that_mlir_wrote_reads_as_its_text() {
    for (name, text, first_version) in [("sample", SAMPLE, 0), ("properties", PROPERTIES, 5)] {
        let wanted = ParseOptions::new().parse(&context(), &Source::new("<stdin>", text)).unwrap().into_ir();
        for version in first_version..=LATEST_VERSION {
            assert_same(&wanted, &decode(&by_mlir(name, version)));
        }
    }
}

#[test]
fn each_version_reads_back() {
    for (text, first_version) in [(SAMPLE, 0), (PROPERTIES, 5)] {
        let ir = read(text);
        for version in first_version..=LATEST_VERSION {
            let copy = decode(&encode(&ir, version));
            assert_same(&ir, &copy);
            copy.root().check_links().expect("the lists are consistent");
        }
    }
}

#[test]
fn each_valid_test_file_reads_back() {
    let context = context();
    let mut count = 0;
    for path in files_under(&in_repository("tests/mlir")) {
        let text = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into_owned();
        let extension = path.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
        for piece in text.split("// -----") {
            let source = Source::new("piece", piece);
            let reading = match context.formats().find(|format| format.can_read() && format.has_extension(extension)) {
                Some(format) => format.read(&context, &source),
                None => ParseOptions::new().parse(&context, &source),
            };
            let Some(ir) = reading.ok().map(isogloss::Reading::into_ir).filter(|ir| verify(ir.root()).is_ok()) else {
                continue;
            };
            let bytes = bytecode::write(ir.root()).unwrap_or_else(|why| panic!("{}: {why}", path.display()));
            let copy = try_decode(&context, &bytes).unwrap_or_else(|why| panic!("{}: {why}", path.display()));
            // Bytecode has no aliases, so the body of an unknown attribute gets what its aliases stand for. The reader of text
            // regroups affine sums.
            let wanted = exact(&ir);
            if !piece.lines().any(|line| line.starts_with(['#', '!'])) || !wanted.contains("t.") {
                compare(&wanted, &exact(&copy)).unwrap_or_else(|why| panic!("{}: {why}", path.display()));
                count += 1;
            }
        }
    }
    assert!(count > 100, "only {count} pieces were valid");
}

#[test]
fn an_alias_in_an_unknown_body_is_spelled_out() {
    let ir = read("!word = i16\n#one = 1 : i8\n\"t.op\"() {a = #t.pair<#one, !word>} : () -> ()");
    assert!(decode(&encode(&ir, LATEST_VERSION)).to_string().contains("#t.pair<1 : i8, i16>"));
}

#[test]
fn attributes_that_are_stored_as_text_keep_what_they_share() {
    let ir = read(
        r#"#domain = #llvm.alias_scope_domain<id = distinct[0]<>>
        "t.op"() {a = #llvm.alias_scope<id = distinct[1]<>, domain = #domain>, b = #llvm.alias_scope<id = distinct[2]<>, domain = #domain>,
                  c = distinct[7]<>, d = #t.wrapped<distinct[7]<>>, e = #t.wrapped<dense_resource<blob> : tensor<1xi8>>} : () -> ()
        {-# dialect_resources: { builtin: { blob: "0x0100000007" } } #-}"#,
    );
    assert_same(&ir, &decode(&encode(&ir, LATEST_VERSION)));
}

#[test]
fn resources_are_kept_and_aligned() {
    let ir = read(
        r#""t.op"() {a = dense_resource<first> : tensor<1xi8>, b = dense_resource<second> : tensor<4xi8>, c = dense_resource<absent> : tensor<1xi8>} : () -> ()
        {-# dialect_resources: { builtin: { first: "0x0100000007", second: "0x00010000DEADBEEF" }, t: { key: "text" } },
            external_resources: { tool: { flag: true, text: "words", blob: "0x08000000CAFEF00D" } } #-}"#,
    );
    let bytes = encode(&ir, LATEST_VERSION);
    let offset_of = |data: u32| bytes.windows(4).position(|window| window == data.to_be_bytes()).unwrap();
    assert_eq!((offset_of(0xDEAD_BEEF) % 256, offset_of(0xCAFE_F00D) % 8), (0, 0));
    assert_same(&ir, &decode(&bytes));
}

#[test]
fn the_order_of_uses_is_kept_from_version_3_on() {
    let mut ir = read(SAMPLE);
    // Setting an operand anew moves its use to the front of the list.
    let ops: Vec<_> =
        ir.root().walk().filter(|op| !op.operands().is_empty()).map(|op| (op.id(), op.operands().ids())).collect();
    for (op, operands) in ops.into_iter().step_by(2).rev() {
        ir.set_operands(op, &operands);
    }
    assert_eq!(use_lists(&decode(&encode(&ir, 3))), use_lists(&ir));
    assert_ne!(use_lists(&decode(&encode(&ir, 2))), use_lists(&ir));
}

#[test]
fn the_bytes_and_the_ir_do_not_depend_on_threads() {
    let function = |index| {
        let body: String = (0..60)
            .map(|step| format!("%{} = \"t.step\"(%{step}) {{n = {}}} : (i8) -> i8\n", step + 1, index + step))
            .collect();
        format!("module @m{index} {{ func.func @f(%0: i8) {{\n{body} return }} }}\n")
    };
    let text: String = (0..300).map(function).collect();
    let [parallel, serial] = [true, false].map(|threading| Ir::parse(&context().threading(threading), &text).unwrap());
    let bytes = encode(&parallel, LATEST_VERSION);
    assert!(bytes == encode(&serial, LATEST_VERSION));
    assert_same(&serial, &decode(&bytes));
    assert_same(&serial, &try_decode(&context().threading(false), &bytes).unwrap());
}

#[test]
fn ir_at_the_nesting_limit_reads_back() {
    let depth = isogloss::NESTING_LIMIT - 1;
    let regions = |open: &str, close: &str| format!("module {{{}{}}}", open.repeat(depth), close.repeat(depth));
    let attribute = format!("\"t.op\"() {{a = {}{}}} : () -> ()", "[".repeat(depth - 1), "]".repeat(depth - 1));
    for text in [regions("\"t.op\"() ({", "}) : () -> ()"), regions("module {", "}"), attribute] {
        let ir = read(&text);
        for version in [0, LATEST_VERSION] {
            let bytes = encode(&ir, version);
            assert!(encode(&decode(&bytes), version) == bytes);
        }
    }
}

#[test]
fn an_op_within_the_ir_can_be_written_unless_it_uses_outer_values() {
    let ir = read(SAMPLE);
    let find = |name: &str| ir.root().walk().find(|op| op.name() == name).unwrap();
    let copy = decode(&bytecode::write(find("t.graph")).unwrap());
    assert_eq!(copy.root().children().map(|op| op.name().as_str()).collect::<Vec<_>>(), ["t.graph"]);
    assert!(bytecode::write(find("scf.if")).unwrap_err().to_string().contains("from outside"));
}
