//! Seeded property tests of the core.

use std::collections::{HashMap, HashSet};

use isogloss::affine::{AffineExpr, AffineMap, AffineOperator};
use isogloss::attributes::{Array, DenseArray, DenseElements};
use isogloss::types::{
    Dimension, FunctionType, IntegerType, MemRefType, Signedness, TensorType, TupleType, VectorType,
};
use isogloss::{
    Attribute, BitInt, Block, BlockId, BlockPoint, Dictionary, DominatorTree, Float, InsertPoint, Ir, Location,
    Mapping, Op, OpName, OpState, ParseOptions, PrintOptions, Region, Source, SymbolRef, Text, Type, ValueId, verify,
};
use isogloss_tests::{context, read};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() }
}

fn scalar_type() -> impl Strategy<Value = Type> {
    let floats = "f4E2M1FN f6E2M3FN f6E3M2FN f8E3M4 f8E4M3 f8E4M3FN f8E4M3FNUZ f8E4M3B11FNUZ f8E5M2 f8E5M2FNUZ \
                  f8E8M0FNU bf16 f16 tf32 f32 f64 f80 f128 index";
    let named: Vec<Type> = floats.split(' ').map(|name| Type::parse(&context(), name).unwrap()).collect();
    let signedness = select(vec![Signedness::Signless, Signedness::Signed, Signedness::Unsigned]);
    prop_oneof![
        select(named),
        (0..200u32, signedness).prop_map(|(width, sign)| Type::new(IntegerType::new(width, sign)))
    ]
}

fn any_type() -> impl Strategy<Value = Type> {
    let size = prop_oneof![Just(Dimension::Dynamic), (0..9u64).prop_map(Dimension::Fixed)];
    let shaped = (scalar_type(), vec(size, 0..3), 0..4).prop_map(|(element, shape, kind)| match kind {
        0 => element,
        1 => Type::new(TensorType::ranked(shape, element)),
        2 => Type::new(MemRefType::ranked(shape, element).with_memory_space(Attribute::from(3))),
        _ => Type::new(VectorType::new([Dimension::Scalable(2)], element)),
    });
    shaped.prop_recursive(3, 12, 3, |inner| {
        let function = (vec(inner.clone(), 0..3), vec(inner.clone(), 0..3));
        prop_oneof![
            vec(inner, 0..3).prop_map(|elements| Type::new(TupleType::new(elements))),
            function.prop_map(|(inputs, results)| Type::new(FunctionType::new(inputs, results))),
        ]
    })
}

fn scalar(ty: Type, bytes: &[u8]) -> Attribute {
    let bits = BitInt::from_le_bytes(ty.bit_width().unwrap(), bytes);
    match ty.float_format() {
        Some(format) => Float::from_bits(format, bits.to_u128().unwrap()).into(),
        None => Attribute::from_bits(ty, bits),
    }
}

fn affine_map() -> impl Strategy<Value = Attribute> {
    use AffineOperator::{CeilDiv, FloorDiv, Mod, Mul};
    let leaf = prop_oneof![
        (0..2usize).prop_map(AffineExpr::dimension),
        Just(AffineExpr::symbol(0)),
        (-9..9i64).prop_map_into()
    ];
    let expression = leaf.prop_recursive(3, 8, 2, |inner| {
        let scaled = (inner.clone(), select(vec![Mul, Mod, FloorDiv, CeilDiv]), 1..9i64);
        prop_oneof![
            (inner.clone(), inner).prop_map(|(a, b)| a + b),
            scaled.prop_map(|(a, operator, b)| a.apply(operator, b))
        ]
    });
    // MLIR's text drops the parentheses of `a + (b + c)`, so a map may read back regrouped before it settles.
    let reread = |map: &Attribute| Attribute::parse(&context(), &map.to_string()).ok().filter(|again| again != map);
    let settle = move |map: AffineMap| std::iter::successors(Some(Attribute::new(map)), reread).take(5).last().unwrap();
    vec(expression, 0..3).prop_map(move |results| settle(AffineMap::new(2, 1, results)))
}

fn any_attribute() -> impl Strategy<Value = Attribute> {
    let bytes = || vec(any::<u8>(), 0..26);
    let dense = (scalar_type(), prop_oneof![vec(bytes(), 0..4), vec(bytes(), 101)]).prop_map(|(element, values)| {
        let ty = Type::new(TensorType::ranked([values.len() as u64, 1], element));
        Attribute::new(DenseElements::new(ty, values.iter().map(|bytes| scalar(element, bytes))).unwrap())
    });
    let leaf = prop_oneof![
        4 => (scalar_type(), bytes()).prop_map(|(ty, bytes)| scalar(ty, &bytes)),
        2 => dense,
        1 => any_type().prop_map_into(),
        1 => affine_map(),
        1 => bytes().prop_map(|bytes| Text::from(bytes).into()),
        1 => (bytes(), bytes()).prop_map(|(outer, inner)| SymbolRef::new(outer).then(inner).into()),
        1 => vec(any::<i64>(), 0..4).prop_map(|values| DenseArray::from_iter(values).into()),
        1 => (bytes(), any::<u32>()).prop_map(|(name, line)| Location::named(name, Location::file("é\"", line, 1)).unwrap().into()),
    ];
    leaf.prop_recursive(3, 12, 4, |inner| {
        let entries = vec((select(vec!["a", "b.c", "odd key", "0"]), inner.clone()), 0..4);
        prop_oneof![
            vec(inner, 0..4).prop_map(|elements| Attribute::new(Array::from_iter(elements))),
            entries.prop_map(|entries| Attribute::new(Dictionary::from_iter(entries))),
        ]
    })
}

/// A region whose block `n` has the successors `edges[n]`, none of them the entry.
fn graph(edges: &[Vec<Index>]) -> Ir {
    let block = |(number, targets): (usize, &Vec<Index>)| {
        let labels: Vec<_> = targets.iter().map(|target| format!("^b{}", 1 + target.index(edges.len() - 1))).collect();
        let successors = if labels.is_empty() { String::new() } else { format!("[{}]", labels.join(", ")) };
        format!("^b{number}: \"t.end\"(){successors} : () -> ()\n")
    };
    read(&format!("\"t.graph\"() ({{{}}}) : () -> ()", edges.iter().enumerate().map(block).collect::<String>()))
}

/// The blocks that can be reached from `start` without entering `avoided`.
fn reached<'a>(start: Block<'a>, avoided: Option<Block<'a>>) -> HashSet<Block<'a>> {
    let (mut seen, mut pending) = (HashSet::new(), vec![start]);
    while let Some(block) = pending.pop() {
        if Some(block) != avoided && seen.insert(block) {
            pending.extend(block.successors());
        }
    }
    seen
}

const START: &str = r#"
func.func @f(%a: i32, %c: i1) -> i32 {
  %0 = scf.if %c -> i32 {
    %1 = arith.addi %a, %a : i32
    scf.yield %1 : i32
  } else {
    scf.yield %a : i32
  }
  cf.cond_br %c, ^b(%0 : i32), ^c
^b(%x: i32):
  return %x : i32
^c:
  %2 = call @f(%a, %c) : (i32, i1) -> i32
  cf.switch %2 : i32, [default: ^c, 1: ^b(%2 : i32)]
}
module { "t.a"() ({ %0 = "t.b"(%0) : (i1) -> i1 }) : () -> () }"#;

/// One edit, on ids that are sound but otherwise arbitrary. It may be refused.
fn edit(ir: &mut Ir, kind: u8, [first, second, third]: [Index; 3]) {
    let ops: Vec<_> = ir.root().walk().skip(1).collect();
    if ops.is_empty() {
        return;
    }
    let (op, other) = (*first.get(&ops), *second.get(&ops));
    let body = |op: Op<'_>| {
        let mut regions = std::iter::successors(op.parent_region(), |region| region.parent().parent_region());
        regions.find(|region| region.parent().has_trait::<isogloss::traits::IsolatedFromAbove>()).map(Region::id)
    };
    let near: Vec<_> = ops.iter().filter(|&&other| body(other) == body(op)).collect();
    let blocks: Vec<BlockId> = near.iter().map(|op| op.block().unwrap().id()).collect();
    let values: Vec<ValueId> =
        near.iter().flat_map(|op| op.results().chain(op.block().unwrap().arguments())).map(Into::into).collect();
    let pick = |index: Index| (!values.is_empty()).then(|| *index.get(&values));
    let (block, regions) = (*third.get(&blocks), [op, other].map(|op| op.parent_region().unwrap().id()));
    let (has_operand, has_successor, other_name) = (!op.operands().is_empty(), op.successors().len() > 0, other.name());
    let (op, other) = (op.id(), other.id());
    match (kind, pick(second), pick(third)) {
        (0, ..) => _ = ir.erase_op(op),
        (1, ..) => _ = ir.move_op(op, InsertPoint::After(other)),
        (2, ..) => _ = ir.clone_op(op, InsertPoint::Before(other), &mut Mapping::new()),
        (3, ..) => _ = ir.split_block(op),
        (4, ..) => _ = ir.erase_blocks(&[block]),
        (5, ..) => _ = ir.move_block(block, BlockPoint::Start(regions[1])),
        (6, ..) => _ = ir.move_blocks(regions[0], BlockPoint::End(regions[1])),
        (7, ..) => _ = ir.move_ops(block, InsertPoint::Before(other)),
        (8, ..) => _ = ir.insert_argument(block, 0, Type::i32(), Location::UNKNOWN),
        (9, ..) => _ = ir.erase_arguments(block, |argument| !argument.is_used()),
        (10, ..) if has_successor => ir.set_successor(op, 0, block),
        (10, ..) => ir.set_successors(op, &[block]),
        (11, ..) => {
            ir.set_attribute(op, *third.get(&["sym_name", "function_type", "operandSegmentSizes", "callee"]), 1)
        }
        (12, Some(value), _) if has_operand => ir.set_operand(op, 0, value),
        (13, Some(a), Some(b)) => ir.set_operands(op, &[a, b, a][..third.index(4)]),
        (14, Some(old), Some(new)) => ir.replace_all_uses(old, new),
        (15, Some(value), _) => _ = ir.replace_op(op, &[value]),
        (16, Some(value), _) => ir.set_type(value, Type::f32()),
        (_, operand, _) => {
            let mut state =
                OpState::new(if kind.is_multiple_of(2) { other_name } else { OpName::unregistered("t.new") });
            state.add_operands(operand).add_result(Type::i32()).add_empty_regions(third.index(2));
            ir.create_op(InsertPoint::Before(op), state);
        }
    }
}

/// The use lists hold just the operands and successors of the ops.
fn assert_sound_uses(ir: &Ir) {
    let (mut uses, mut edges) = (HashMap::<_, HashSet<_>>::new(), HashMap::<_, HashSet<_>>::new());
    for op in ir.root().walk() {
        op.check_links().unwrap();
        op.operands().enumerate().for_each(|(at, value)| _ = uses.entry(value).or_default().insert((op, at)));
        op.successors().enumerate().for_each(|(at, block)| _ = edges.entry(block).or_default().insert((op, at)));
    }
    for block in ir.root().walk().flat_map(Op::regions).flat_map(Region::blocks) {
        let listed: HashSet<_> = block.incoming().map(|edge| (edge.op(), edge.position())).collect();
        assert_eq!(listed, edges.remove(&block).unwrap_or_default());
        for value in block.arguments().chain(block.ops().flat_map(Op::results)) {
            let listed: HashSet<_> = value.uses().map(|used| (used.op(), used.position())).collect();
            assert_eq!(listed, uses.remove(&value).unwrap_or_default());
        }
    }
    assert!(uses.is_empty() && edges.is_empty(), "something that is used is no longer in the IR");
}

fn assert_reads_back(ir: &Ir) {
    let exact = PrintOptions::new().generic(true);
    for options in [exact.clone().debug_info(true), PrintOptions::new(), PrintOptions::new().line_width(Some(20))] {
        let text = options.to_string(ir.root());
        let again = ParseOptions::new()
            .parse(ir.context(), &Source::new("-", &*text))
            .unwrap_or_else(|why| panic!("{why}\n{text}"));
        assert_eq!(exact.to_string(again.into_ir().root()), exact.to_string(ir.root()));
    }
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn an_attribute_reads_back_as_itself(attribute in any_attribute()) {
        prop_assert_eq!(Attribute::parse(&context(), &attribute.to_string()).unwrap(), attribute.clone());
        let mut ir = Ir::new(&context());
        ir.set_attribute(ir.root().id(), "t.a", attribute.clone());
        let again = read(&ir.to_string());
        prop_assert_eq!(again.root().attribute("t.a"), Some(&attribute));
    }

    #[test]
    fn narrowing_a_float_agrees_with_the_hardware(bits in any::<u64>(), scale in -160..140) {
        let value = f64::from_bits(bits >> 12 | 1023 << 52) * 2f64.powi(scale);
        prop_assert_eq!(Float::from_f64(Float::from(0f32).format(), value), Float::from(value as f32));
    }

    #[test]
    fn dominators_are_those_of_the_definition(edges in vec(vec(any::<Index>(), 0..4), 2..12)) {
        let ir = graph(&edges);
        let region = ir.root().children().next().unwrap().region(0);
        let (entry, tree, post_tree) = (region.entry().unwrap(), DominatorTree::new(region), DominatorTree::post(region));
        let can_leave = |from, avoided| reached(from, avoided).iter().any(|block| block.successors().len() == 0);
        let all_can_leave = region.blocks().all(|block| can_leave(block, None));
        for (a, b) in region.blocks().flat_map(|a| region.blocks().map(move |b| (a, b))) {
            prop_assert_eq!(tree.dominates(a.id(), b.id()), !reached(entry, Some(a)).contains(&b));
            prop_assert_eq!(tree.parent(b.id()) == Some(a.id()), tree.children(a.id()).any(|child| child == b.id()));
            if all_can_leave {
                prop_assert_eq!(post_tree.dominates(a.id(), b.id()), !can_leave(b, Some(a)));
            }
        }
    }

    #[test]
    fn random_edits_leave_sound_lists_and_ir_that_prints(edits in vec((0..19u8, any::<[Index; 3]>()), 1..10)) {
        let mut ir = read(START);
        for (kind, choices) in edits {
            edit(&mut ir, kind, choices);
            assert_sound_uses(&ir);
            if verify(ir.root()).is_ok() {
                assert_reads_back(&ir);
            }
        }
        prop_assert!(ir.to_string().ends_with('\n'));
    }

    #[test]
    fn damaged_text_gets_a_located_error_or_reads_back(cuts in vec(any::<(Index, Index, u8)>(), 1..4)) {
        let mut text = format!("{START}\n{}", include_str!("../mlir/core/attributes.mlir")).into_bytes();
        for (to, from, length) in cuts {
            let (to, from) = (to.index(text.len() - 4), from.index(text.len() - 4));
            let piece = text[from..][..usize::from(length % 4)].to_vec();
            text.splice(to..to + usize::from(length / 4 % 4), piece);
        }
        let reading = ParseOptions::new().parse(&context(), &Source::new("-", text));
        match reading.map(isogloss::Reading::into_ir).and_then(|ir| verify(ir.root()).map(|()| ir)) {
            Ok(ir) => assert_reads_back(&ir),
            Err(errors) => prop_assert!(errors.iter().all(|error| error.location().position().is_some())),
        }
    }
}
