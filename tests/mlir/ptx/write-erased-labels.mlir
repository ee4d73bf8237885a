// RUN: --emit=ptx
// The section names labels that are gone. New labels and registers keep clear of those names.
ptx.module <"8.0", sm_80, address_size 64> {
  ptx.func kernel @k <()> {
    ptx.bra ^loop
  ^loop:
    %thread = ptx.special tid.x : i32
    %is_low = ptx.setp<lt.u32>(%thread, %thread) : (i32, i32) -> i1
    ptx.cond_bra %is_low, ^loop, ^end
  ^end:
    ptx.ret
  }
  ptx.section ".debug_info" <b64 "$L0", b64 "%p0">
}
