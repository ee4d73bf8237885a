// Each op of the builtin dialect.
module @outer attributes {sym_visibility = "private", t.flag} {
  module {
  }
  %0:2 = unrealized_conversion_cast to i1, i8
  %1 = unrealized_conversion_cast %0#1, %0#0 : i8, i1 to f32 {t.why}
}

