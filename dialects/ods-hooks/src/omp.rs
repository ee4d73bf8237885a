//! The clauses of OpenMP.

use isogloss_ir::attributes::DenseArray;
use isogloss_ir::define::ArgumentKind::{self, Operands, Property, Regions, Types};
use isogloss_ir::define::Directive;
use isogloss_ir::{
    Argument, Attribute, DirectiveArguments, DirectiveFields, Parsed, Parser, Printer, RegionStyle, ValueName,
};
use isogloss_ods::Hooks;

use crate::syntax::{
    Typed, array, directive, elements, enum_attribute, integers, keyword_of, print_each_typed, type_at,
};

const DIALECT: &str = "omp";

/// The ops that have `custom<ClauseAttr>`, by the attribute whose keyword it stands for.
const KEYWORD_CLAUSES: [(&str, &[&str]); 4] = [
    ("omp.memoryorderkind", &["atomic.capture", "atomic.read", "atomic.update", "atomic.write"]),
    ("omp.cancellationconstructtype", &["cancel", "cancellation_point"]),
    ("omp.bindkind", &["loop"]),
    ("omp.procbindkind", &["parallel"]),
];

/// The directives for a region, each with the clauses that declare arguments of it.
const REGIONS: [(&str, &[Clause]); 7] = [
    ("PrivateRegion", &[PRIVATE]),
    ("PrivateReductionRegion", &[PRIVATE, REDUCTION]),
    ("InReductionPrivateRegion", &[IN_REDUCTION, PRIVATE]),
    ("InReductionPrivateReductionRegion", &[IN_REDUCTION, PRIVATE, REDUCTION]),
    ("TaskReductionRegion", &[Clause { keyword: "task_reduction", ..IN_REDUCTION }]),
    ("UseDeviceAddrUseDevicePtrRegion", &[Clause::plain("use_device_addr"), Clause::plain("use_device_ptr")]),
    (
        "TargetOpRegion",
        &[
            Clause::plain("has_device_addr"),
            Clause::plain("host_eval"),
            IN_REDUCTION,
            Clause::plain("map_entries"),
            Clause { parts: &[Part::Symbols, Part::Barrier, Part::MapIndices], ..PRIVATE },
        ],
    ),
];

pub(crate) fn register(hooks: &mut Hooks) {
    for (attribute, ops) in KEYWORD_CLAUSES {
        for op in ops {
            hooks.directive(&format!("omp.{op}"), "ClauseAttr", keyword(attribute));
        }
    }
    for (name, clauses) in REGIONS {
        hooks.directive(DIALECT, name, region_with(clauses));
    }
    let mut add = |name: &str, directive: Directive| _ = hooks.directive(DIALECT, name, directive);
    let hint = directive(&[Property], parse_hint, print_hint);
    add(
        "SynchronizationHint",
        hint.only_if(|fields| {
            fields.property(0).and_then(Attribute::as_i64).is_none_or(|bits| bits >> HINTS.len() == 0)
        }),
    );
    let allocations = directive(&[Operands, Types, Operands, Types], parse_allocations, print_allocations);
    add("AllocateAndAllocator", allocations.only_if(|fields| fields.values(0).len() == fields.values(2).len()));
    let order = directive(&[Property, Property], parse_order, print_order);
    add("OrderClause", order.only_if(|fields| fields.property(0).is_some() || fields.property(1).is_none()));
    add("AlignedClause", tagged(None));
    add("Copyprivate", tagged(None));
    add("DependVarList", tagged(Some("omp.clause_task_depend")));
    let linear = directive(&[Operands, Types, Operands], parse_linear, print_linear);
    add("LinearClause", linear.only_if(|fields| fields.values(0).len() == fields.values(2).len()));
    add("GrainsizeClause", granularity("omp.grainsizetype"));
    add("NumTasksClause", granularity("omp.numtaskstype"));
    let schedule = directive(&[Property, Property, Property, Operands, Types], parse_schedule, print_schedule);
    add("ScheduleClause", schedule.only_if(can_print_schedule));

    add(
        "LoopNest",
        directive(&[Operands, Operands, Operands, Types, Property, Regions], parse_loop_nest, print_loop_nest)
            .only_if(can_print_loop_nest),
    );
    let bounds = ["loop_lower_bounds", "loop_upper_bounds", "loop_steps"];
    hooks
        .op("omp.loop_nest")
        .needing(&bounds)
        .describe(move |op| _ = op.assume_same_type(&bounds))
        .syntax_string("custom<LoopNest>($loop_lower_bounds, $loop_upper_bounds, $loop_steps, type($loop_lower_bounds), $loop_inclusive, $region) attr-dict")
        // These two have clauses that this syntax lacks.
        .custom_if(|op| op.attribute("collapse_num_loops").or(op.attribute("tile_sizes")).is_none());
}

/// Reads a keyword of the `EnumAttr` called `name`.
fn read_case(p: &mut Parser<'_>, name: &str) -> Parsed<Attribute> {
    p.identifier().and_then(|keyword| enum_attribute(p, name, keyword))
}

fn print_case(fields: DirectiveFields<'_>, p: &mut Printer<'_>, case: &Attribute) {
    p.text(keyword_of(fields.op(), case).unwrap_or_default());
}

/// Prints the keyword of the property at `position`, if it is there, between `before` and `after`.
fn print_case_at(fields: DirectiveFields<'_>, p: &mut Printer<'_>, position: usize, [before, after]: [&str; 2]) {
    if let Some(case) = fields.property(position) {
        print_case(fields, p.text(before), case);
        p.text(after);
    }
}

fn keyword(attribute: &'static str) -> Directive {
    directive(
        &[Property],
        move |p, arguments| read_case(p, attribute).map(|case| arguments.set_property(0, Some(case))),
        |fields, p| print_case_at(fields, p, 0, ["", ""]),
    )
}

/// The hints, from the lowest bit.
const HINTS: [&str; 4] = ["uncontended", "contended", "nonspeculative", "speculative"];

fn parse_hint<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let mut bits = 0_i64;
    if !p.eat("none") {
        p.separated::<(), ()>(|p| {
            bits |= 1 << HINTS.iter().position(|hint| p.eat(hint)).ok_or_else(|| p.expected("a hint"))?;
            Ok(())
        })?;
    }
    arguments.set_property(0, Some(bits.into()));
    Ok(())
}

fn print_hint(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    let bits = fields.property(0).and_then(Attribute::as_i64).unwrap_or(0);
    let hints = HINTS.into_iter().enumerate().filter(|(bit, _)| bits >> bit & 1 == 1);
    p.text(if bits == 0 { "none" } else { "" }).list_with(hints, |p, (_, hint)| p.text(hint));
}

/// Reads `%allocator : type -> %variable : type, ...`.
fn parse_allocations<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let (mut variables, mut allocators) = (Typed::default(), Typed::default());
    p.separated::<(), ()>(|p| {
        allocators.read_one(p)?;
        p.expect("->")?;
        variables.read_one(p)
    })?;
    variables.store(arguments, 0);
    allocators.store(arguments, 2);
    Ok(())
}

fn print_allocations(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    p.list_with(0..fields.values(0).len(), |p, at| {
        print_each_typed(p, fields.values(2).slice(at..=at)).text(" -> ");
        print_each_typed(p, fields.values(0).slice(at..=at))
    });
}

/// Reads `concurrent` or `modifier:concurrent`.
fn parse_order<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    if p.look_ahead(|p| p.identifier().is_ok() && p.is_at(":")) {
        arguments.set_property(1, Some(read_case(p, "omp.order_mod")?));
        p.expect(":")?;
    }
    arguments.set_property(0, Some(read_case(p, "omp.orderkind")?));
    Ok(())
}

fn print_order(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    print_case_at(fields, p, 1, ["", ":"]);
    print_case_at(fields, p, 0, ["", ""]);
}

/// A directive for operands that each have an attribute, which is their *tag*. If the tags are cases of an
/// `enumeration`, an entry is `keyword -> %a : type`. Otherwise it is `%a -> @symbol : type` or `%a : type -> number`.
fn tagged(enumeration: Option<&'static str>) -> Directive {
    let list = directive(
        &[Operands, Types, Property],
        move |p, arguments| {
            let mut operands = Typed::default();
            let tags: Vec<Attribute> = p.separated(|p| {
                let mut tag = None;
                if let Some(name) = enumeration {
                    tag = Some(read_case(p, name)?);
                    p.expect("->")?;
                }
                operands.names.push(p.value_name()?);
                if tag.is_none() && p.eat("->") {
                    tag = Some(p.attribute()?);
                }
                p.expect(":")?;
                operands.types.push(p.ty()?);
                tag.map_or_else(|| p.expect("->").and_then(|()| p.attribute()), Ok)
            })?;
            operands.store(arguments, 0);
            arguments.set_property(2, Some(array(p, tags)?));
            Ok(())
        },
        move |fields, p| {
            p.list_with(fields.values(0).zip(elements(fields.property(2))), |p, (value, tag)| {
                if enumeration.is_some() {
                    print_case(fields, p, tag);
                    p.text(" -> ").print(value).text(" : ").print(value.ty())
                } else if tag.as_i64().is_some() {
                    p.print(value).text(" : ").print(value.ty()).text(" -> ").print(tag)
                } else {
                    p.print(value).text(" -> ").print(tag).text(" : ").print(value.ty())
                }
            });
        },
    );
    list.only_if(|fields| has_one_for_each(fields.property(2), fields.values(0).len()))
}

/// Whether `list` has `count` elements, and is absent if that is none.
fn has_one_for_each(list: Option<&Attribute>, count: usize) -> bool {
    let length = list.map(|list| list.get().map_or_else(|| elements(Some(list)).len(), DenseArray::len));
    length == Some(count).filter(|&count| count > 0)
}

/// Reads `%variable = %step : type, ...`.
fn parse_linear<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let mut steps = Typed::default();
    let variables: Vec<ValueName<'s>> = p.separated(|p| {
        let variable = p.value_name()?;
        p.expect("=")?;
        steps.read_one(p).map(|()| variable)
    })?;
    arguments.set_operands(0, &variables);
    arguments.set_types(1, &steps.types);
    arguments.set_operands(2, &steps.names);
    Ok(())
}

fn print_linear(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    p.list_with(fields.values(0).zip(fields.values(2)), |p, (variable, step)| {
        p.print(variable).text(" = ").print(step).text(" : ").print(variable.ty())
    });
}

/// A directive for `strict, %size: type`, whose keyword is optional and of the attribute `modifier`.
fn granularity(modifier: &'static str) -> Directive {
    let clause = directive(
        &[Property, Operands, Types],
        move |p, arguments| {
            if !p.is_at("%") {
                arguments.set_property(0, Some(read_case(p, modifier)?));
                p.expect(",")?;
            }
            let mut size = Typed::default();
            size.read_one(p).map(|()| size.store(arguments, 1))
        },
        |fields, p| {
            print_case_at(fields, p, 0, ["", ", "]);
            p.list(fields.values(1)).text(": ").list(type_at(fields, 1));
        },
    );
    clause.only_if(|fields| fields.property(0).is_none() || !fields.values(1).is_empty())
}

/// Reads `kind = %chunk : type, modifier, simd`, of which all but the kind is optional.
fn parse_schedule<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    arguments.set_property(0, Some(read_case(p, "omp.schedulekind")?));
    if p.eat("=") {
        let mut chunk = Typed::default();
        chunk.read_one(p)?;
        chunk.store(arguments, 3);
    }
    if !p.eat(",") {
        return Ok(());
    }
    let is_only_simd = p.eat("simd");
    let modifier =
        if is_only_simd { enum_attribute(p, "omp.sched_mod", "none")? } else { read_case(p, "omp.sched_mod")? };
    arguments.set_property(1, Some(modifier));
    if is_only_simd || (p.eat(",") && p.expect("simd").map(|()| true)?) {
        arguments.set_property(2, Some(Attribute::UNIT));
    }
    Ok(())
}

fn can_print_schedule(fields: DirectiveFields<'_>) -> bool {
    let has = |position| fields.property(position).is_some();
    (has(0) || (!has(1) && fields.values(3).is_empty())) && (has(1) || !has(2))
}

fn print_schedule(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    print_case_at(fields, p, 0, ["", ""]);
    if !fields.values(3).is_empty() {
        print_each_typed(p.text(" = "), fields.values(3));
    }
    print_case_at(fields, p, 1, [", ", ""]);
    p.text(if fields.property(2).is_some() { ", simd" } else { "" });
}

/// Reads `(%i) : type = (%lower) to (%upper) inclusive step (%step) { .. }`.
fn parse_loop_nest<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let counters: Vec<ValueName<'s>> = p.delimited("(", ")", Parser::value_name)?;
    p.expect(":")?;
    let ty = p.ty()?;
    for (position, word) in ["=", "to", "step"].into_iter().enumerate() {
        if word == "step" && p.eat("inclusive") {
            arguments.set_property(4, Some(Attribute::UNIT));
        }
        p.expect(word)?;
        arguments.set_operands(position, &p.delimited::<_, Vec<_>>("(", ")", Parser::value_name)?);
    }
    arguments.set_types(3, &vec![ty; counters.len()]);
    let counters: Vec<Argument<'s>> = counters.into_iter().map(|name| Argument::new(name, ty)).collect();
    arguments.set_regions(5, vec![p.region(&counters)?]);
    Ok(())
}

fn can_print_loop_nest(fields: DirectiveFields<'_>) -> bool {
    let bounds = fields.values(0).types();
    let has_counters = |entry: isogloss_ir::Block<'_>| entry.arguments().types().eq(bounds.clone());
    bounds.len() > 0
        && bounds.clone().all(|ty| Some(ty) == type_at(fields, 0))
        && fields.regions(5).all(|body| body.entry().is_some_and(has_counters))
}

fn print_loop_nest(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    for body in fields.regions(5) {
        p.text("(")
            .list(body.entry().into_iter().flat_map(|entry| entry.arguments()))
            .text(") : ")
            .list(type_at(fields, 0));
        p.text(" = (").list(fields.values(0)).text(") to (").list(fields.values(1));
        p.text(if fields.property(4).is_some() { ") inclusive step (" } else { ") step (" }).list(fields.values(2));
        p.text(") ").region(body, RegionStyle::new().hide_arguments());
    }
}

/// A property that belongs to a [`Clause`].
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    /// For each operand, whether it is marked `byref`.
    ByReference,
    /// For each operand, the `@symbol` before it.
    Symbols,
    /// The flag `private_barrier` after the clause.
    Barrier,
    /// For each operand, its `[map_idx=0]`, or -1.
    MapIndices,
}

/// A clause that declares an argument of the op's region for each of its operands: `private(@p %a -> %b : type)`. The
/// directive takes its modifier if it has one, then its operands and their types, and then its `parts`.
#[derive(Clone, Copy)]
struct Clause {
    keyword: &'static str,
    has_modifier: bool,
    parts: &'static [Part],
}

const PRIVATE: Clause = Clause { keyword: "private", has_modifier: false, parts: &[Part::Symbols, Part::Barrier] };
const IN_REDUCTION: Clause =
    Clause { keyword: "in_reduction", has_modifier: false, parts: &[Part::ByReference, Part::Symbols] };
const REDUCTION: Clause = Clause { keyword: "reduction", has_modifier: true, ..IN_REDUCTION };

/// Each of `clauses` with the position of its operands among the arguments of their directive, which start with the region.
fn with_positions(clauses: &[Clause]) -> impl Iterator<Item = (Clause, usize)> {
    clauses.iter().scan(1, |next, &clause| {
        let operands = *next + usize::from(clause.has_modifier);
        *next = operands + 2 + clause.parts.len();
        Some((clause, operands))
    })
}

impl Clause {
    const fn plain(keyword: &'static str) -> Self {
        Self { keyword, has_modifier: false, parts: &[] }
    }

    fn kinds(self) -> impl Iterator<Item = ArgumentKind<'static>> {
        self.has_modifier
            .then_some(Property)
            .into_iter()
            .chain([Operands, Types])
            .chain(self.parts.iter().map(|_| Property))
    }

    /// The position of `part` among the arguments, if the operands are at `operands`.
    fn position(self, part: Part, operands: usize) -> Option<usize> {
        Some(operands + 2 + self.parts.iter().position(|&known| known == part)?)
    }

    /// Reads what follows the keyword, and returns the arguments that it declares.
    fn parse<'s>(
        self,
        p: &mut Parser<'s>,
        arguments: &mut DirectiveArguments<'_, 's>,
        at: usize,
    ) -> Parsed<Vec<Argument<'s>>> {
        let has = |part| self.parts.contains(&part);
        p.expect("(")?;
        if self.has_modifier && p.eat("mod") {
            p.expect(":")?;
            arguments.set_property(at - 1, Some(read_case(p, "omp.reduction_modifier")?));
            p.expect(",")?;
        }
        let (mut by_reference, mut symbols, mut indices, mut operands) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let names: Vec<ValueName<'s>> = p.separated(|p| {
            by_reference.push(has(Part::ByReference) && p.eat("byref"));
            symbols.extend(has(Part::Symbols).then(|| p.symbol_ref().map(Attribute::from)).transpose()?);
            operands.push(p.value_name()?);
            p.expect("->")?;
            let name = p.value_name()?;
            let read_index =
                |p: &mut Parser<'s>| p.expect("map_idx").and_then(|()| p.expect("=")).and_then(|()| p.integer::<i64>());
            indices.push(if has(Part::MapIndices) && p.is_at("[") { p.enclosed("[", "]", read_index)? } else { -1 });
            Ok(name)
        })?;
        p.expect(":")?;
        let types = p.type_list()?;
        p.expect(")")?;
        arguments.set_operands(at, &operands);
        arguments.set_types(at + 1, &types);
        for (offset, part) in self.parts.iter().enumerate() {
            let value = match part {
                Part::ByReference => Some(DenseArray::from_iter(by_reference.iter().copied()).into()),
                Part::Symbols => Some(array(p, symbols.iter().cloned())?),
                Part::Barrier => p.eat("private_barrier").then_some(Attribute::UNIT),
                Part::MapIndices => indices
                    .iter()
                    .any(|&index| index != -1)
                    .then(|| DenseArray::from_iter(indices.iter().copied()).into()),
            };
            arguments.set_property(at + 2 + offset, value);
        }
        Ok(names.into_iter().zip(types).map(|(name, ty)| Argument::new(name, ty)).collect())
    }

    fn can_print(self, fields: DirectiveFields<'_>, at: usize) -> bool {
        let count = fields.values(at).len();
        let fits = |(offset, part): (usize, &Part)| match (part, fields.property(at + 2 + offset)) {
            (Part::Barrier, flag) => flag.is_none() || count > 0,
            (Part::MapIndices, None) => true,
            (Part::MapIndices, list) => {
                has_one_for_each(list, count) && integers(list).iter().any(|&index| index != -1)
            }
            (_, list) => has_one_for_each(list, count),
        };
        self.parts.iter().enumerate().all(fits)
            && (count > 0 || !self.has_modifier || fields.property(at - 1).is_none())
    }

    fn print(self, fields: DirectiveFields<'_>, p: &mut Printer<'_>, at: usize, declared: isogloss_ir::Values<'_>) {
        let property = |part| self.position(part, at).and_then(|position| fields.property(position));
        let (by_reference, indices) = (integers(property(Part::ByReference)), integers(property(Part::MapIndices)));
        let symbols = elements(property(Part::Symbols));
        p.text(self.keyword).text("(");
        if self.has_modifier {
            print_case_at(fields, p, at - 1, ["mod: ", ", "]);
        }
        p.list_with(fields.values(at).zip(declared).enumerate(), |p, (position, (operand, argument))| {
            p.text(if by_reference.get(position).is_some_and(|&flag| flag != 0) { "byref " } else { "" });
            if let Some(&symbol) = symbols.get(position) {
                p.print(symbol).text(" ");
            }
            p.print(operand).text(" -> ").print(argument);
            match indices.get(position) {
                Some(-1) | None => p,
                Some(&index) => p.text(" [map_idx=").print(index).text("]"),
            }
        });
        p.text(" : ").list(fields.values(at).types()).text(") ");
        p.text(if property(Part::Barrier).is_some() { "private_barrier " } else { "" });
    }
}

/// The directive for a region whose arguments these `clauses` declare.
fn region_with(clauses: &'static [Clause]) -> Directive {
    let region = Directive::by_arguments(
        move |p, arguments| {
            let mut declared = Vec::new();
            for (clause, at) in with_positions(clauses) {
                if p.eat(clause.keyword) {
                    declared.extend(clause.parse(p, arguments, at)?);
                }
            }
            arguments.set_regions(0, vec![p.region(&declared)?]);
            Ok(())
        },
        move |fields, p| {
            for body in fields.regions(0) {
                let mut start = 0;
                for (clause, at) in with_positions(clauses) {
                    let end = start + fields.values(at).len();
                    if let Some(entry) = body.entry().filter(|_| end > start) {
                        clause.print(fields, p, at, entry.arguments().slice(start..end));
                    }
                    start = end;
                }
                p.region(body, RegionStyle::new().hide_arguments());
            }
        },
    );
    let wanted: Vec<_> = [Regions].into_iter().chain(clauses.iter().flat_map(|clause| clause.kinds())).collect();
    region.taking(move |kinds| kinds == wanted.as_slice()).only_if(move |fields| {
        let operands = with_positions(clauses).flat_map(|(_, at)| fields.values(at).types());
        let arguments = fields.regions(0).filter_map(|body| body.entry()).flat_map(|entry| entry.arguments().types());
        arguments.eq(operands) && with_positions(clauses).all(|(clause, at)| clause.can_print(fields, at))
    })
}
