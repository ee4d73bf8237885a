// RUN: --gc-remove-barriers

func.func @f(%c: i1, %size: i64, %old: !gc.ptr<tracked>, %child: !gc.ptr<tracked>) {
  %null = gc.null : !gc.ptr<tracked>
  %new = gc.alloc %size : i64
  gc.write_barrier %new : !gc.ptr<tracked> stores %child : !gc.ptr<tracked> {fresh}
  gc.write_barrier %old : !gc.ptr<tracked> stores %null, %old : !gc.ptr<tracked>, !gc.ptr<tracked> {harmless}
  gc.write_barrier %old : !gc.ptr<tracked> stores %child : !gc.ptr<tracked> {stays}
  cf.cond_br %c, ^again, ^join
^again:
  gc.write_barrier %old : !gc.ptr<tracked> stores %child : !gc.ptr<tracked> {repeated}
  gc.write_barrier %old : !gc.ptr<tracked> stores %new : !gc.ptr<tracked> {stays}
  scf.if %c {
    gc.safepoint
  }
  cf.br ^join
^join:
  gc.write_barrier %new : !gc.ptr<tracked> stores %child : !gc.ptr<tracked> {stays}
  gc.write_barrier %old : !gc.ptr<tracked> stores %child : !gc.ptr<tracked> {stays}
  return
}
