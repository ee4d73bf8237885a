#ifndef TOY_BASE
#define TOY_BASE

include "Schema.td"

def Toy_Dialect : Dialect {
  let name = "toy";
  let summary = "A dialect that has a little of everything.";
  let cppNamespace = "::toy";
}

class Toy_Op<string mnemonic, list<Trait> traits = []> : Op<Toy_Dialect, mnemonic, traits>;

def Toy_Token : TypeDef<Toy_Dialect, "Token", "token">;

def Toy_Cell : TypeDef<Toy_Dialect, "Cell", "cell"> {
  let parameters = (ins "::mlir::Type":$content, DefaultValuedParameter<"unsigned", "1">:$depth);
  let assemblyFormat = "`<` $content (`,` $depth^)? `>`";
}

def Toy_Blob : TypeDef<Toy_Dialect, "Blob", "blob"> {
  let parameters = (ins "Bytes":$bytes);
  let hasCustomAssemblyFormat = 1;
}

def Toy_Test : EnumAttrInfo<"Test", [EnumCase<"Less", 0, "lt">, EnumCase<"Equal", 1, "eq">, EnumCase<"Near", 2, "1ulp">]>;

def Toy_Flags : BitEnum<"Flags", [EnumCase<"None", 0, "none">, EnumCase<"Fast", 1, "fast">, EnumCase<"Exact", 2, "exact">]>;
def Toy_FlagsAttr : EnumAttr<Toy_Dialect, Toy_Flags, "flags">;

def Toy_Axis : EnumInfo<"Axis", [EnumCase<"X", 0, "x">, EnumCase<"Y", 1, "y">]>;
def Toy_AxisAttr : EnumAttr<Toy_Dialect, Toy_Axis, "axis"> { let assemblyFormat = "$value"; }

def Toy_WindowAttr : AttrDef<Toy_Dialect, "Window", "window"> {
  let parameters = (ins "::llvm::ArrayRef<int64_t>":$sizes, OptionalParameter<"::mlir::StringAttr">:$label,
                        DefaultValuedParameter<"bool", "false">:$isPadded);
  let assemblyFormat = "`<` struct(params) `>`";
}

#endif
