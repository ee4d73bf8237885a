// RUN: --verify-diagnostics

func.func private @take(i64)

// expected-note@+1 {{the stored value is defined here}}
func.func @f(%inner: !gc.ptr<derived>, %raw: !gc.ptr<untracked>, %i: i64) {
  // expected-error@+1 {{breaks the rule `stored-value`: the stored value is a derived pointer, which the collector cannot follow in memory; store the tracked pointer that it came from}}
  gc.store %inner, %raw : !gc.ptr<derived>, !gc.ptr<untracked>
  // expected-error@+1 {{which has other lanes}}
  %0 = gc.cast %raw : !gc.ptr<untracked> to vector<2x!gc.ptr<tracked>>
  // expected-error@+1 {{must stay in the space of its base}}
  %1 = gc.offset %inner[%i] : (!gc.ptr<derived>, i64) -> !gc.ptr<tracked>, i8
  // expected-error@+1 {{needs either a callee or a pointer to code}}
  gc.call () : () -> ()
  gc.call @take(%i) : (i64) -> ()
  // expected-error@+1 {{where the function takes (i64)}}
  gc.call @take(%raw) : (!gc.ptr<untracked>) -> ()
  // expected-error@+1 {{where the function returns ()}}
  gc.return %i : i64
}
