// RUN: --emit=ptx
// IR that no reader makes: it needs copies, split edges, new names and declarations ahead of their uses.
ptx.module <"8.0", sm_80, address_size 64> {
  ptx.func kernel @k <(param u32 "table")> {
  ^entry(%parameter: !ptx.variable):
    %thread = ptx.special tid.x : i32
    %n = ptx.ld<param.u32>([%parameter]) : (!ptx.variable) -> i32
    %address = ptx.mov<u64>(@table) : () -> i64
    %is_low = ptx.setp<lt.u32>(%thread, %n) : (i32, i32) -> i1
    %least = ptx.mov<u32>(%thread) if %is_low else(%n) : (i32) -> i32
    ptx.bra implicit ^loop(%least, %n : i32, i32)
  ^loop(%a: i32, %b: i32):
    ptx.brx %a : i32 [^loop(%b, %a : i32, i32), ^last]
  ^first:
    ptx.st<param.b32>([%slot], %a) : (!ptx.variable, i32) -> ()
    ptx.call @take(%slot : !ptx.variable)
    ptx.cond_bra %is_low, ^loop(%n, %a : i32, i32), ^end
  ^last:
    %slot = ptx.variable <param b32 "table">
    ptx.bra ^first
  ^end:
    ptx.st<global.u32>([%address], %b) : (i64, i32) -> ()
    ptx.ret implicit
  }
  ptx.global @table <global u64 "table"[2]> = <[@take, @other]>
  ptx.global @other <global u32 "other">
  ptx.func @take <(param b32 "x")> {
  ^entry(%x: !ptx.variable):
    ptx.ret
  }
  ptx.func @second <(reg b8 "a", reg b8 "b") -> (reg b8 "x")> {
  ^entry(%a: i8, %b: i8):
    ptx.ret %b : i8
  }
  ptx.section ".debug_info" <b64 "$erased">
}
