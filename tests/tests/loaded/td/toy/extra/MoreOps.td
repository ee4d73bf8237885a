// More ops of `toy`, in a file that no other includes, and made by a multiclass.

include "toy/ToyBase.td"

multiclass Fence<string scope> {
  def Op : Toy_Op<"fence." # scope> {
    let arguments = (ins OptionalProp<IntProp<"int64_t">>:$delay, UnitProp:$strong, IntProp<"int32_t">:$level);
    let assemblyFormat = "(`strong` $strong^)? (`delay` $delay^)? prop-dict attr-dict";
  }
}

defm Toy_LocalFence : Fence<"local">;
