// RUN: --convert-index-to-llvm
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32>} {
  func.func @f(%x: index, %n: i64) -> (i1, i64) {
    %width = index.sizeof
    %narrow = index.casts %n : i64 to index
    %0 = index.ceildivu %x, %width
    %1 = index.maxs %0, %narrow
    %2 = index.shrs %1, %width
    %3 = index.cmp ule(%2, %x)
    %4 = index.castu %2 : index to i64
    return %3, %4 : i1, i64
  }
}
