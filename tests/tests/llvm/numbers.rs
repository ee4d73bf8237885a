//! The bits of the numbers that are read and written.

use crate::{assert_refused, output, rewritten};

#[test]
fn each_spelling_of_a_float_has_its_bits() {
    for (ty, given, written) in [
        ("half", "0x7FF4000000000000", "0xH7D00"),
        ("bfloat", "0xFFF4000000000000", "0xRFFA0"),
        ("float", "0x7FF4000020000000", "0x7FF4000020000000"),
        ("fp128", "0xL3FFF000000000000", "0xL3FFF0000000000000000000000000000"),
        ("x86_fp80", "0xK3FFF8", "0xK3FFF0000000000000008"),
        ("double", "1.0e999", "0x7FF0000000000000"),
        // The spellings of LLVM 23 become those that every version reads.
        ("float", "1.000000e-01", "0x3FB99999A0000000"),
        ("half", "1.0e-7", "0xH0002"),
        ("fp128", "0.1", "0xL999999999999999A3FFB999999999999"),
        ("x86_fp80", "0.1", "0xK3FFBCCCCCCCCCCCCCCCD"),
        ("ppc_fp128", "0.1", "0xM3FB999999999999ABC5999999999999A"),
        ("ppc_fp128", "-inf", "0xMFFF00000000000000000000000000000"),
        ("ppc_fp128", "f0x3C000000000000003FF0000000000000", "0xM3FF00000000000003C00000000000000"),
        ("float", "f0x3FC00000", "1.5"),
        ("float", "-0x1.8p+1", "-3.0"),
        ("half", "-inf", "0xHFC00"),
        ("half", "+qnan", "0xH7E00"),
        ("half", "-nan(0x5)", "0xHFE05"),
        ("half", "+snan(0x5)", "0xH7C05"),
        ("half", "+snan(0x0)", "0xH7D00"),
        ("x86_fp80", "+snan(0x5)", "0xK7FFF8000000000000005"),
    ] {
        let text = format!("@g = global {ty} {given}");
        assert_eq!(rewritten(&text), format!("@g = global {ty} {written}\n"));
        assert_eq!(output(&["--emit=llvm"], &output(&["--from=llvm"], &text)), rewritten(&text));
    }
}

#[test]
fn a_float_that_its_type_cannot_hold_is_refused() {
    for constant in [
        "half 0x7FF4000000000001",
        "float 0x3FB999999999999A",
        "half 1.0e10",
        "half 1.0e-10",
        "float f0x3F80",
        "half 0xH10000",
        "float +nan(1)",
        "float inf",
        "float 1",
        "ptr +inf",
    ] {
        assert_refused(&["--from=llvm"], &format!("@g = global {constant}"), 1, "expected a");
    }
}

#[test]
fn a_constant_is_widened_as_its_own_type_says() {
    for (value, ty, written) in [
        ("200 : ui8", "i32", "i32 200"),
        ("200 : i8", "i32", "i32 -56"),
        ("-56 : si8", "i32", "i32 -56"),
        ("true", "i8", "i8 1"),
        ("0xFFFFFFFFFFFFFFFF : ui64", "i128", "i128 18446744073709551615"),
        ("0x10000000000000005 : i128", "i8", "i8 5"),
        ("dense<[200, 1]> : vector<2xui8>", "vector<2xi16>", "<i16 200, i16 1>"),
        ("dense<200> : vector<2xui8>", "vector<2xi16>", "splat (i16 200)"),
        ("dense<200> : tensor<2xui8>", "!llvm.array<2 x i16>", "[i16 200, i16 200]"),
        ("[200 : ui8, 200 : i8]", "!llvm.struct<(i16, i16)>", "{ i16 200, i16 -56 }"),
    ] {
        let found = output(&["--emit=llvm"], &format!("llvm.mlir.global external @g({value}) : {ty}"));
        assert!(found.trim_end().ends_with(written), "{found}");
    }
}
