// RUN: --verify-diagnostics --split-input-file
// Each rule of the dlti dialect accepts one module here, and rejects the next.

module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "big">} {}

// -----

// expected-error@+1 {{must be "big" or "little"}}
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "middle">} {}

// -----

module attributes {dlti.dl_spec = #dlti.dl_spec<"other.speed" = 1>} {}

// -----

// expected-error@+1 {{no such key}}
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.speed" = 1>} {}

// -----

module attributes {dlti.dl_spec = #dlti.dl_spec<index = 16>} {}

// -----

// expected-error@+1 {{a number of bits}}
module attributes {dlti.dl_spec = #dlti.dl_spec<index = "wide">} {}

// -----

module attributes {dlti.dl_spec = #dlti.dl_spec<i32 = dense<[32]> : vector<1xi64>>} {}

// -----

// expected-error@+1 {{a vector of i64}}
module attributes {dlti.dl_spec = #dlti.dl_spec<i32 = dense<[32]> : vector<1xi32>>} {}

// -----

module attributes {dlti.dl_spec = #dlti.dl_spec<f32 = dense<[32, 64]> : vector<2xi64>>} {}

// -----

// expected-error@+1 {{at least as large}}
module attributes {dlti.dl_spec = #dlti.dl_spec<f32 = dense<[64, 32]> : vector<2xi64>>} {}

// -----

module attributes {t.spec = #dlti.dl_spec<vector<2xi32> = 1>} {}

// -----

// expected-error@+1 {{whose layout cannot be stated}}
module attributes {dlti.dl_spec = #dlti.dl_spec<vector<2xi32> = dense<[64]> : vector<1xi64>>} {}

// -----

module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr = dense<[32, 32, 32]> : vector<3xi64>>} {}

// -----

// expected-error@+1 {{two alignments}}
module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr = dense<[32, 32]> : vector<2xi64>>} {}

// -----

module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.struct<()> = dense<[32]> : vector<1xi64>>} {}

// -----

// expected-error@+1 {{only the empty struct}}
module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.struct<(i8)> = dense<[32]> : vector<1xi64>>} {}

// -----

module attributes {dlti.dl_spec = #dlti.dl_spec<"a" = 1, "b" = 2>} {}

// -----

// expected-error@+1 {{given twice}}
module attributes {dlti.dl_spec = #dlti.dl_spec<"a" = 1, "a" = 2>} {}

// -----

module attributes {dlti.dl_spec = #dlti.dl_spec<>} {}

// -----

// expected-error@+1 {{cannot be empty}}
module attributes {dlti.dl_spec = #dlti.dl_spec<"" = 1>} {}

// -----

module attributes {t.entry = #dlti.dl_entry<i1, 2>} {}

// -----

// expected-error@+1 {{no type or string}}
module attributes {t.entry = #dlti.dl_entry<1, 2>} {}

// -----

module attributes {t.map = #dlti.map<>} {}

// -----

// expected-error@+1 {{at least one entry}}
module attributes {t.device = #dlti.target_device_spec<>} {}

// -----

module attributes {t.device = #dlti.target_device_spec<"i8" = 1>} {}

// -----

// expected-error@+1 {{must be a string}}
module attributes {t.device = #dlti.target_device_spec<i8 = 1>} {}

// -----

module attributes {t.system = #dlti.target_system_spec<"CPU" = #dlti.target_device_spec<"a" = 1>>} {}

// -----

// expected-error@+1 {{needs a `#dlti.target_device_spec`}}
module attributes {t.system = #dlti.target_system_spec<"CPU" = 1>} {}

// -----

module attributes {dlti.map = #dlti.map<>} {}

// -----

// expected-error@+1 {{does not know}}
module attributes {dlti.other = 1} {}

// -----

module attributes {dlti.map = #dlti.map<"a" = 1>} {}

// -----

// expected-error@+1 {{needs an `#dlti.map`}}
module attributes {dlti.map = 1} {}

// -----

module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "big">} {
  module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "big">} {}
  // expected-error@+1 {{another value}}
  module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "little">} {}
}
