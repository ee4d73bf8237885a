// RUN: --cse --canonicalize
// A load is merged across a retain and an allocation, but not across a release. No check is merged across a retain.
func.func @effects(%x: !arc.ref, %p: !arc.address) -> (i64, i64, i64, i1, i1, !arc.ref) {
  %first = arc.load %p : i64
  arc.retain %x : !arc.ref
  %object = arc.alloc 1
  %unused = arc.slot 1
  %second = arc.load %p : i64
  arc.release %x : !arc.ref
  %third = arc.load %p : i64
  %before = arc.is_unique %x : !arc.ref
  arc.retain %x : !arc.ref
  %after = arc.is_unique %x : !arc.ref
  arc.fix_lifetime %x : !arc.ref
  return %first, %second, %third, %before, %after, %object : i64, i64, i64, i1, i1, !arc.ref
}
