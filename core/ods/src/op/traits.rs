//! What the traits and interfaces of an op mean here.

use isogloss_ir::define::Trait;
use isogloss_ir::{OpName, OpTrait, separated, traits};
use isogloss_tablegen::Record;

use super::scope::OpScope;
use super::{OpDefiner, OpRecord, Terminators, ensure_holds, shapes, typing};
use crate::cpp::{self, returned_expression};
use crate::records::{TraitName, condition, is_set, summary, text};
use crate::report::GapKind;

/// The native traits that check nothing, or that are handled together with the op's fields or effects.
const WITHOUT_RULES: [&str; 22] = [
    "AffineScope",
    "AlwaysSpeculatableImplTrait",
    "AttrSizedOperandSegments",
    "AttrSizedResultSegments",
    "AutomaticAllocationScope",
    "ConstantLike",
    "FirstAttrDerivedResultType",
    "HasRecursiveMemoryEffects",
    "InferShapedTypeOpAdaptor",
    "InferTypeOpAdaptor",
    "IsIdempotent",
    "IsInvolution",
    "MemRefsNormalizable",
    "MemoryEffectOpInterface",
    "RecursivelySpeculatableImplTrait",
    "SameVariadicOperandSize",
    "SameVariadicResultSize",
    "Scalarizable",
    "SingleBlock",
    "SingleBlockImplicitTerminator",
    "Tensorizable",
    "Vectorizable",
];

/// The trait of the core that means what MLIR's trait or interface `name` does. Its name here is that of its Rust type.
pub(crate) fn core_trait(name: &str) -> Option<Trait> {
    Some(match name {
        "IsTerminator" => Trait::of::<traits::Terminator>(),
        "IsIsolatedFromAbove" => Trait::of::<traits::IsolatedFromAbove>(),
        "IsCommutative" => Trait::of::<traits::Commutative>(),
        "NoTerminator" => Trait::of::<traits::NoTerminator>(),
        "NoRegionArguments" => Trait::of::<traits::NoRegionArguments>(),
        "HasOnlyGraphRegion" => Trait::of::<traits::GraphRegions>(),
        "ReturnLike" => Trait::of::<traits::ReturnLike>(),
        "SymbolTable" => Trait::of::<traits::SymbolTable>(),
        "SymbolOpInterface" => Trait::of::<traits::Symbol>(),
        _ => return None,
    })
}

/// Whether MLIR's trait `name` has no checks of its own.
pub(crate) fn has_no_rule(name: &str) -> bool {
    WITHOUT_RULES.contains(&name)
}

impl OpRecord<'_> {
    /// Whether it is a symbol whose C++ may keep it even if it is private and unused.
    pub(super) fn is_pinned_symbol(&self) -> bool {
        let is_overridden = |method: &str| {
            let mut declared = self.traits.iter().filter_map(|it| it.list("alwaysOverriddenMethods"));
            declared.any(|methods| methods.strings().any(|name| name == method))
                || self.find_in_code(|code| code.contains(&format!(" {method}(")).then_some(())).is_some()
        };
        let is_discardable =
            self.find_in_code(|code| returned_expression(code, "canDiscardOnUseEmpty")) == Some("true");
        self.has_trait("SymbolOpInterface")
            && ((is_overridden("canDiscardOnUseEmpty") && !is_discardable) || is_overridden("getVisibility"))
    }

    /// The dialect whose prefix the ops in its regions may leave out.
    pub(crate) fn default_dialect(&self) -> Option<&str> {
        let returned = self.find_in_code(|code| returned_expression(code, "getDefaultDialect"))?;
        returned.strip_prefix('"')?.strip_suffix('"').filter(|_| self.has_trait("OpAsmOpInterface"))
    }
}

impl<'r> OpDefiner<'_, 'r> {
    pub(super) fn add_traits(&mut self, terminators: &mut Terminators) {
        let op = self.op;
        for &declared in &op.traits {
            match TraitName::of(declared) {
                Some(name) => self.add_native_trait(declared, name),
                None if declared.is_a("PredTrait") => self.add_predicate(declared),
                None => {}
            }
        }
        if op.has_trait("SingleBlock") {
            self.description.implicit_blocks();
        }
        if let Some(declared) = op.find_trait("SingleBlockImplicitTerminator") {
            self.add_terminator(declared.parameters, terminators);
        }
        if op.has_trait("RegionKindInterface") && !op.has_trait("HasOnlyGraphRegion") {
            let kind = op.find_in_code(|code| returned_expression(code, "getRegionKind"));
            if kind.is_none_or(|kind| cpp::plain_path(kind) != "RegionKind::SSACFG") {
                self.description.with_trait::<traits::UnknownRegionKinds>();
                self.gaps.add(GapKind::Verifier, "dominance, since the kinds of its regions are given in C++");
            }
        }
        // The core takes the value of a constant from this property, and MLIR from the op's fold.
        let mut properties = op.properties();
        let holds_value =
            properties.next().is_some_and(|it| it.name == "value" && !is_set(it.constraint, "isOptional"));
        if op.has_trait("ConstantLike") && holds_value && op.arguments.len() == 1 && op.results.len() == 1 {
            self.description.with_trait::<traits::ConstantLike>();
        }
        if let Some(dialect) = op.default_dialect() {
            self.description.default_dialect(dialect);
        }
    }

    fn add_native_trait(&mut self, declared: Record<'r>, TraitName { name, parameters }: TraitName<'r>) {
        if name == "SymbolOpInterface" && self.op.is_pinned_symbol() {
            // It is checked as a symbol, but lacks the trait by which passes would remove it.
            self.description.add_trait(Trait::new(name).verify(traits::Symbol::verify));
            return;
        }
        if let Some(known) = core_trait(name).or_else(|| shapes::shape_trait(name)) {
            self.description.add_trait(known);
            return;
        }
        if name == "HasParent" {
            return self.add_parents(parameters);
        }
        // The core infers types from a trait that has the name of its own `SameType`.
        self.description.add_trait(Trait::new(if name == "SameType" { "SameTypeTrait" } else { name }));
        if !declared.is_a("InterfaceTrait") && !has_no_rule(name) {
            self.gaps.add(GapKind::Verifier, format!("the trait `{name}`"));
        } else if text(declared, "verify").is_some() || name == "SymbolUserOpInterface" {
            self.gaps.add(GapKind::Verifier, format!("the interface `{name}`"));
        }
    }

    fn add_parents(&mut self, classes: &str) {
        let names = classes.split(',').map(|class| self.dialect.catalog.op_name(class, self.op.record));
        let Some(names) = names.collect::<Option<Vec<String>>>() else {
            return self.gaps.add(GapKind::Verifier, format!("the trait `HasParent<{classes}>`"));
        };
        let message = format!("must stand directly in '{}'", separated(&names, "' or '"));
        self.description.add_trait(Trait::new("HasParent").verify(move |op| {
            // A detached op may yet be put in the right place.
            let fits = op.parent().is_none_or(|parent| names.iter().any(|name| parent.name() == name.as_str()));
            ensure_holds(op, fits, &message)
        }));
    }

    fn add_terminator(&mut self, class: &str, terminators: &mut Terminators) {
        let Some(name) = self.dialect.catalog.op_name(class, self.op.record) else {
            self.obstacle = Some(format!("no record describes its implicit terminator `{class}`"));
            return self.gaps.add(GapKind::Verifier, format!("the trait `SingleBlockImplicitTerminator<{class}>`"));
        };
        let slot = terminators.entry(name.clone()).or_default().clone();
        if let Some(known) = self.dialect.context.op_name(&name) {
            slot.get_or_init(|| known);
        }
        self.description.implicit_terminator(move || *slot.get_or_init(|| OpName::unregistered(name.as_str())));
    }

    fn add_predicate(&mut self, declared: Record<'r>) {
        if let Some(names) = typing::exactly_same_types(self.op, declared) {
            self.description.same_type(&names);
            return;
        }
        let expression = cpp::parse(&condition(declared), &OpScope { dialect: self.dialect, op: self.op });
        self.gaps.add_unknown(&expression.unknown);
        if !expression.is_constant() {
            let message = format!("breaks the rule: {}", summary(declared));
            self.description.constraint(move |op| ensure_holds(op, expression.allows_op(op), &message));
        }
    }
}
