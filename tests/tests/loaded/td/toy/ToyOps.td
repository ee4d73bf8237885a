include "toy/ToyBase.td"

def Toy_ConstantOp : Toy_Op<"constant", [Pure, Native<"ConstantLike">, InterfaceTrait<"OpAsmOpInterface">]> {
  let summary = "A number.";
  let description = [{
    For example:

    ```
    %number = toy.constant 1
    ```
  }];
  let arguments = (ins I32Attr:$value);
  let results = (outs I32:$result);
  let assemblyFormat = "$value attr-dict";
  let extraClassDeclaration = [{ void getAsmResultNames(Namer setName) { setName(getResult(), "number"); } }];
}

def Toy_AddOp : Toy_Op<"add", [Pure, Native<"SameOperandsAndResultType">]> {
  let arguments = (ins AnyType:$lhs, AnyType:$rhs, DefaultValuedAttr<Toy_FlagsAttr, "::toy::Flags::None">:$flags);
  let results = (outs AnyType:$sum);
  let assemblyFormat = "operands (`with` $flags^)? attr-dict `:` type($sum)";
}

def Toy_CompareOp : Toy_Op<"compare", [Pure, AllTypesMatch<["lhs", "rhs"]>]> {
  let arguments = (ins Toy_Test:$test, AnyFloat:$lhs, AnyFloat:$rhs);
  let results = (outs I1:$holds);
  let assemblyFormat = "$test $lhs `,` $rhs attr-dict `:` type($lhs)";
}

def Toy_NewOp : Toy_Op<"new"> {
  let results = (outs OpVariable<Toy_Cell, "The new cell.", [MemAlloc]>:$cell);
  let assemblyFormat = "attr-dict `:` qualified(type($cell))";
}

class HoldsContent<string name> : TypesMatchWith<"the value is the cell's content", "cell", name, "::llvm::cast<CellType>($_self).getContent()">;

def Toy_GetOp : Toy_Op<"get", [HoldsContent<"value">]> {
  let arguments = (ins OpVariable<Toy_Cell, "", [MemRead]>:$cell);
  let results = (outs AnyType:$value);
  let assemblyFormat = "$cell attr-dict `:` type($cell)";
}

def Toy_SetOp : Toy_Op<"set", [HoldsContent<"value">]> {
  let arguments = (ins OpVariable<Toy_Cell, "", [MemWrite]>:$cell, AnyType:$value, UnitAttr:$isVolatile);
  let assemblyFormat = "(`volatile` $isVolatile^)? $cell `,` $value attr-dict `:` type($cell)";
}

def Toy_PoolOp : Toy_Op<"pool", [Native<"AttrSizedOperandSegments">]> {
  let arguments = (ins Variadic<TensorOf<AnyFloat>>:$inputs, Optional<Toy_Token>:$after, Toy_AxisAttr:$axis,
                       OptionalAttr<Toy_WindowAttr>:$window,
                       DefaultValuedAttr<ConfinedAttr<I64Attr, "$_self.getValue().isPowerOf2()", "a power of two">, "1">:$stride);
  let results = (outs AnyTensor:$pooled, Toy_Token:$done);
  let assemblyFormat = [{
    $axis `(` $inputs `)` oilist(`after` $after | `window` $window | `stride` $stride) attr-dict
    `:` functional-type($inputs, $pooled)
  }];
}

def Toy_ZipOp : Toy_Op<"zip", [Native<"SameVariadicOperandSize">, AllTypesMatch<["left", "zipped"]>]> {
  let arguments = (ins Variadic<AnyType>:$left, Variadic<I1>:$masks);
  let results = (outs Variadic<AnyType>:$zipped);
  let assemblyFormat = "`[` $left `]` `by` ` ` `[` $masks `]` attr-dict `:` type($left)";
}

def Toy_ScopeOp : Toy_Op<"scope", [SingleBlockImplicitTerminator<"EndOp">, InterfaceTrait<"OpAsmOpInterface">]> {
  let regions = (region AnyRegion:$body);
  let assemblyFormat = "regions attr-dict";
  let extraClassDeclaration = [{ static StringRef getDefaultDialect() { return "toy"; } }];
}

def Toy_EndOp : Toy_Op<"end", [Terminator, HasParent<"ScopeOp">]> { let assemblyFormat = "attr-dict"; }

def Toy_GlobalOp : Toy_Op<"global", [Symbol]> {
  let arguments = (ins SymbolNameAttr:$sym_name, OptionalAttr<FlatSymbolRefAttr>:$alias);
  let assemblyFormat = "$sym_name (`is` `fresh`):(`=` $alias^)? attr-dict";
}

def Toy_FuncOp : Toy_Op<"func", [Symbol, InterfaceTrait<"FunctionOpInterface">, Native<"IsIsolatedFromAbove">]> {
  let arguments = (ins SymbolNameAttr:$sym_name, TypeAttr:$function_type, OptionalAttr<ArrayAttr>:$arg_attrs, OptionalAttr<ArrayAttr>:$res_attrs);
  let regions = (region AnyRegion:$body);
  let hasCustomAssemblyFormat = 1;
}

def Toy_SliceOp : Toy_Op<"slice"> {
  let arguments = (ins Variadic<I64>:$indices, DenseI64ArrayAttr:$statics);
  let assemblyFormat = "custom<DynamicIndexList>($indices, $statics) attr-dict";
}

// Much of this op is in C++.
def Toy_ShareOp : Toy_Op<"share", [EffectsInCpp]> {
  let arguments = (ins I64Attr:$share, TypeConstraint<And<[Neg<AnyFloat.predicate>, CPred<"isShareable($_self)">]>, "shareable">:$value);
  let results = (outs I1:$granted);
  let assemblyFormat = "custom<Percent>($share) `of` $value attr-dict `:` type($value)";
  let hasVerifier = 1;
}
