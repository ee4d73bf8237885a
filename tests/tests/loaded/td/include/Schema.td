// As much of ODS as the tests need: the classes and fields that the loader reads. The tests then run without MLIR.

#ifndef SCHEMA
#define SCHEMA

def ins; def outs; def region; def successor;

class Dialect {
  string name; string summary = ""; string description = ""; string cppNamespace = name;
  bit useDefaultTypePrinterParser = 1; bit useDefaultAttributePrinterParser = 1; bit usePropertiesForAttributes = 1;
}

// Predicates

class Pred;
class CPred<code text> : Pred { code predExpr = "(" # text # ")"; }
class Combiner;
def PredCombinerAnd : Combiner; def PredCombinerOr : Combiner; def PredCombinerNot : Combiner;
def PredCombinerSubstLeaves : Combiner; def PredCombinerConcat : Combiner;
class Combined<Combiner how, list<Pred> parts> : Pred { Combiner kind = how; list<Pred> children = parts; }
class And<list<Pred> parts> : Combined<PredCombinerAnd, parts>;
class Or<list<Pred> parts> : Combined<PredCombinerOr, parts>;
class Neg<Pred part> : Combined<PredCombinerNot, [part]>;
class SubstLeaves<string old, string new, Pred part> : Combined<PredCombinerSubstLeaves, [part]> {
  string pattern = old; string replacement = new;
}
class Concat<string before, Pred part, string after> : Combined<PredCombinerConcat, [part]> {
  string prefix = before; string suffix = after;
}
class Is<string cppClass> : CPred<"::llvm::isa<" # cppClass # ">($_self)">;
class Constraint<Pred test, string words> { Pred predicate = test; string summary = words; }

// Types

class TypeConstraint<Pred test, string words> : Constraint<test, words> { string cppType = "::mlir::Type"; string builderCall = ""; }
class Variadic<TypeConstraint base> : TypeConstraint<base.predicate, base.summary> { TypeConstraint baseType = base; }
class Optional<TypeConstraint base> : TypeConstraint<base.predicate, base.summary> { TypeConstraint baseType = base; }
class Signless<int width> : TypeConstraint<CPred<"$_self.isSignlessInteger(" # width # ")">, "i" # width> {
  let builderCall = "$_builder.getIntegerType(" # width # ")";
}
def I1 : Signless<1>; def I32 : Signless<32>; def I64 : Signless<64>;
def AnyType : TypeConstraint<CPred<"true">, "any type">;
def AnyFloat : TypeConstraint<Is<"::mlir::FloatType">, "a float">;
def AnyTensor : TypeConstraint<Is<"::mlir::TensorType">, "a tensor">;
class TensorOf<TypeConstraint element> : TypeConstraint<
  And<[AnyTensor.predicate,
       Concat<"[](::mlir::Type e) { return ", SubstLeaves<"$_self", "e", element.predicate>,
              "; }(::llvm::cast<::mlir::ShapedType>($_self).getElementType())">]>,
  "a tensor of " # element.summary>;

// Attributes

class Attr<Pred test, string words, string storage> : Constraint<test, words> {
  string storageType = storage; string constBuilderCall = ""; string defaultValue = "";
  TypeConstraint valueType = ?; bit isOptional = 0; Attr baseAttr = ?;
}
class Wrapped<Attr base> : Attr<base.predicate, base.summary, base.storageType> {
  let constBuilderCall = base.constBuilderCall; let valueType = base.valueType; let baseAttr = base;
}
class OptionalAttr<Attr base> : Wrapped<base> { let isOptional = 1; }
class DefaultValuedAttr<Attr base, string value> : Wrapped<base> { let defaultValue = value; }
class ConfinedAttr<Attr base, code test, string words> : Wrapped<base> {
  let predicate = And<[base.predicate, CPred<test>]>; let summary = words;
}
class IntegerAttr<Signless type> : Attr<
    And<[Is<"::mlir::IntegerAttr">, SubstLeaves<"$_self", "::llvm::cast<::mlir::IntegerAttr>($_self).getType()", type.predicate>]>,
    "an integer of type " # type.summary, "::mlir::IntegerAttr"> {
  let valueType = type; let constBuilderCall = "$_builder.getIntegerAttr(" # type.builderCall # ", $0)";
}
def I32Attr : IntegerAttr<I32>; def I64Attr : IntegerAttr<I64>;
def UnitAttr : Attr<Is<"::mlir::UnitAttr">, "a flag", "::mlir::UnitAttr"> { let isOptional = 1; }
def StrAttr : Attr<Is<"::mlir::StringAttr">, "a string", "::mlir::StringAttr">;
def SymbolNameAttr : Attr<StrAttr.predicate, "a string", "::mlir::StringAttr">;
def TypeAttr : Attr<Is<"::mlir::TypeAttr">, "a type", "::mlir::TypeAttr">;
def ArrayAttr : Attr<Is<"::mlir::ArrayAttr">, "an array", "::mlir::ArrayAttr">;
def FlatSymbolRefAttr : Attr<Is<"::mlir::FlatSymbolRefAttr">, "a symbol", "::mlir::FlatSymbolRefAttr">;
def DenseI64ArrayAttr : Attr<Is<"::mlir::DenseI64ArrayAttr">, "a dense array of i64", "::mlir::DenseI64ArrayAttr">;

class Property<string storage> { string storageType = storage; string defaultValue = ""; }
class IntProp<string storage> : Property<storage>;
class OptionalProp<Property base> : Property<"std::optional<" # base.storageType # ">"> {
  Property baseProperty = base; let defaultValue = "std::nullopt";
}
def UnitProp : Property<"bool">;

// Traits

class Trait;
class TraitList<list<Trait> parts> : Trait { list<Trait> traits = parts; }
class Native<string cppName> : Trait { string trait = cppName; }
class InterfaceTrait<string cppName> : Native<cppName # "::Trait">;
class PredTrait<string words, Pred test> : Trait { string summary = words; Pred predicate = test; }
class AllTypesMatch<list<string> names> : PredTrait<"the types match", CPred<"true">> { list<string> values = names; }
class TypesMatchWith<string words, string from, string to, string how> : PredTrait<words,
    CPred<"std::equal_to<>()(" # !subst("$_self", "$" # from # ".getType()", how) # ", $" # to # ".getType())">> {
  string lhs = from; string rhs = to; string transformer = how;
}
class SideEffect<string kind> { string baseEffectName = "::mlir::MemoryEffects::Effect"; string effect = kind; }
def MemRead : SideEffect<"Read">; def MemWrite : SideEffect<"Write">; def MemAlloc : SideEffect<"Allocate">;
class SideEffectsTraitBase<list<SideEffect> listed> : InterfaceTrait<"MemoryEffectOpInterface"> { list<SideEffect> effects = listed; }
def EffectsInCpp : InterfaceTrait<"MemoryEffectOpInterface">;
def Pure : TraitList<[Native<"AlwaysSpeculatableImplTrait">, SideEffectsTraitBase<[]>]>;
def Terminator : Native<"IsTerminator">;
def Symbol : InterfaceTrait<"SymbolOpInterface">;
class SingleBlockImplicitTerminator<string op> : TraitList<[Native<"SingleBlock">, Native<"SingleBlockImplicitTerminator<" # op # ">::Impl">]>;
class HasParent<string op> : Native<"HasParent<" # op # ">::Impl">;

// Definitions

class OpVariable<Constraint what, string words, list<SideEffect> does> {
  Constraint constraint = what; string summary = words; list<SideEffect> decorators = does;
}
def AnyRegion : Constraint<CPred<"true">, "region">;
class SizedRegion<int count> : Constraint<CPred<"::llvm::hasNItems($_self, " # count # ")">, "region of " # count # " blocks"> { int blocks = count; }

class Op<Dialect dialect, string mnemonic, list<Trait> declared = []> {
  Dialect opDialect = dialect; string opName = mnemonic; string cppNamespace = dialect.cppNamespace;
  string summary = ""; string description = ""; list<Trait> traits = declared;
  dag arguments = (ins); dag results = (outs); dag regions = (region); dag successors = (successor);
  string assemblyFormat = ?; bit hasCustomAssemblyFormat = 0; bit hasVerifier = 0; code extraClassDeclaration = ?;
}

class AttrOrTypeDef<Dialect owner, string cppName, string word> {
  Dialect dialect = owner; string cppClassName = cppName; string mnemonic = word; string cppNamespace = owner.cppNamespace;
  dag parameters = (ins); string assemblyFormat = ?; bit hasCustomAssemblyFormat = 0;
}
class TypeDef<Dialect owner, string stem, string word>
    : TypeConstraint<Is<owner.cppNamespace # "::" # stem # "Type">, "a " # word>, AttrOrTypeDef<owner, stem # "Type", word> {
  let cppType = owner.cppNamespace # "::" # stem # "Type";
  let builderCall = !if(!empty(parameters), "$_builder.getType<" # cppType # ">()", "");
}
class AttrDef<Dialect owner, string stem, string word>
    : Attr<Is<owner.cppNamespace # "::" # stem # "Attr">, "a " # word, owner.cppNamespace # "::" # stem # "Attr">,
      AttrOrTypeDef<owner, stem # "Attr", word> {
  string cppType = storageType;
}
class DefaultValuedParameter<string type, string value> { string cppType = type; string defaultValue = value; }
class OptionalParameter<string type> : DefaultValuedParameter<type, type # "()">;

class EnumCase<string cppName, int number, string word> { string symbol = cppName; int value = number; string str = word; }
class EnumInfo<string cppName, list<EnumCase> cases> {
  string className = cppName; string cppNamespace = "::toy"; list<EnumCase> enumerants = cases; int bitwidth = 32;
}
class BitEnum<string cppName, list<EnumCase> cases> : EnumInfo<cppName, cases> { string separator = "|"; }
class EnumAttrInfo<string cppName, list<EnumCase> cases>
    : EnumInfo<cppName, cases>, Attr<Is<"::toy::" # cppName # "Attr">, "a " # cppName, "::toy::" # cppName # "Attr"> {
  bit genSpecializedAttr = 1; string specializedAttrClassName = cppName # "Attr";
  let constBuilderCall = storageType # "::get($_builder.getContext(), $0)";
}
class EnumAttr<Dialect owner, EnumInfo cases, string word> : AttrDef<owner, cases.className, word> {
  EnumInfo enum = cases;
  let parameters = !dag(ins, ["::toy::" # cases.className], ["value"]);
  let constBuilderCall = storageType # "::get($_builder.getContext(), $0)";
  let assemblyFormat = "`<` $value `>`";
}

#endif
