// RUN: --gc-place-roots=moving --allow-unregistered-dialect --split-input-file --verify-diagnostics

func.func @unknown_region(%object: !gc.ptr<tracked>) {
  // expected-error @below {{holds a safepoint, but roots are placed only among branches}}
  "other.region"() ({
    // expected-note @below {{the collector may run here}}
    gc.safepoint
    "other.end"() : () -> ()
  }) : () -> ()
  return
}

// -----

// expected-note @below {{the pointer comes from here}}
func.func @parameter(%inner: !gc.ptr<derived>) {
  %before = gc.load %inner : !gc.ptr<derived> -> i64
  gc.safepoint
  // expected-error @below {{uses a parameter that points into an object after a safepoint}}
  %after = gc.load %inner : !gc.ptr<derived> -> i64
  return
}

// -----

func.func private @leaf(!gc.ptr<derived>) attributes {gc.leaf}
func.func private @unknown(!gc.ptr<derived>)

func.func @argument(%object: !gc.ptr<tracked>) {
  %inner = gc.field %object[8] : !gc.ptr<tracked>
  call @leaf(%inner) : (!gc.ptr<derived>) -> ()
  // expected-error @below {{passes a pointer into an object to code that may collect}}
  call @unknown(%inner) : (!gc.ptr<derived>) -> ()
  return
}

// -----

// expected-error @below {{in which the collected pointers cannot be followed}}
func.func @scalable(%lanes: vector<[2]x!gc.ptr<tracked>>) {
  gc.safepoint
  return
}

// -----

// expected-error @below {{has its roots placed, but not for a moving collector}}
func.func @placed() attributes {gc.roots = "marking"} {
  return
}
