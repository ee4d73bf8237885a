//! Calling conventions, which LLVM IR and MLIR name a little differently.

use isogloss_ir::{Parsed, Parser, Printer, attr_def};

/// A calling convention: `#llvm.cconv<fastcc>`, or by its number, `#llvm.cconv<cc_37>`.
#[attr_def("llvm.cconv", parse = parse_convention, print = print_convention)]
pub struct CallingConvention {
    /// Its number in LLVM.
    number: u32,
}

#[rustfmt::skip]
const LLVM_NAMES: &[(u32, &str)] = &[
    (0, "ccc"), (8, "fastcc"), (9, "coldcc"), (10, "ghccc"), (12, "webkit_jscc"), (13, "anyregcc"),
    (14, "preserve_mostcc"), (15, "preserve_allcc"), (16, "swiftcc"), (17, "cxx_fast_tlscc"), (18, "tailcc"),
    (19, "cfguard_checkcc"), (20, "swifttailcc"), (21, "preserve_nonecc"), (64, "x86_stdcallcc"),
    (65, "x86_fastcallcc"), (66, "arm_apcscc"), (67, "arm_aapcscc"), (68, "arm_aapcs_vfpcc"), (69, "msp430_intrcc"),
    (70, "x86_thiscallcc"), (71, "ptx_kernel"), (72, "ptx_device"), (75, "spir_func"), (76, "spir_kernel"),
    (77, "intel_ocl_bicc"), (78, "x86_64_sysvcc"), (79, "win64cc"), (80, "x86_vectorcallcc"), (81, "hhvmcc"),
    (82, "hhvm_ccc"), (83, "x86_intrcc"), (84, "avr_intrcc"), (85, "avr_signalcc"), (87, "amdgpu_vs"),
    (88, "amdgpu_gs"), (89, "amdgpu_ps"), (90, "amdgpu_cs"), (91, "amdgpu_kernel"), (92, "x86_regcallcc"),
    (93, "amdgpu_hs"), (95, "amdgpu_ls"), (96, "amdgpu_es"), (97, "aarch64_vector_pcs"),
    (98, "aarch64_sve_vector_pcs"), (100, "amdgpu_gfx"), (102, "aarch64_sme_preservemost_from_x0"),
    (103, "aarch64_sme_preservemost_from_x2"), (104, "amdgpu_cs_chain"), (105, "amdgpu_cs_chain_preserve"),
    (106, "m68k_rtdcc"), (107, "graalcc"), (110, "riscv_vector_cc"), (111, "aarch64_sme_preservemost_from_x1"),
    (124, "amdgpu_gfx_whole_wave"), (125, "cheriot_compartmentcallcc"), (126, "cheriot_compartmentcalleecc"),
    (127, "cheriot_librarycallcc"),
];

/// The names of MLIR that are not those of LLVM.
#[rustfmt::skip]
const MLIR_NAMES: &[(u32, &str)] = &[
    (10, "cc_10"), (71, "ptx_kernelcc"), (72, "ptx_devicecc"), (75, "spir_funccc"), (76, "spir_kernelcc"),
    (86, "avr_builtincc"), (87, "amdgpu_vscc"), (88, "amdgpu_gscc"), (90, "amdgpu_cscc"), (91, "amdgpu_kernelcc"),
    (93, "amdgpu_hscc"), (94, "msp430_builtincc"), (95, "amdgpu_lscc"), (96, "amdgpu_escc"),
    (97, "aarch64_vectorcallcc"), (98, "aarch64_sve_vectorcallcc"), (99, "wasm_emscripten_invokecc"),
    (100, "amdgpu_gfxcc"), (101, "m68k_intrcc"),
];

impl CallingConvention {
    /// The convention of C, which is the default.
    pub const C: Self = Self { number: 0 };

    /// Its name in LLVM IR, such as `fastcc`, if it has one.
    pub fn llvm_word(&self) -> Option<&'static str> {
        LLVM_NAMES.iter().find(|(number, _)| *number == self.number).map(|&(_, name)| name)
    }

    /// What a word of LLVM IR stands for: a name, or `cc` with a number.
    pub(crate) fn from_keyword(word: &str) -> Option<Self> {
        let named = || LLVM_NAMES.iter().find(|(_, name)| *name == word).map(|&(number, _)| number);
        word.strip_prefix("cc").and_then(|digits| digits.parse().ok()).or_else(named).map(Self::new)
    }

    /// Reads the name in MLIR text, if one is next.
    pub(crate) fn parse_name(p: &mut Parser<'_>) -> Parsed<Option<Self>> {
        let word = p.next_identifier();
        let named = MLIR_NAMES.iter().chain(LLVM_NAMES).find(|(_, name)| *name == word).map(|&(number, _)| number);
        let number = named.or_else(|| word.strip_prefix("cc_")?.parse().ok());
        number.map(|number| p.identifier().map(|_| Self::new(number))).transpose()
    }

    pub(crate) fn print_name(&self, p: &mut Printer<'_>) {
        match MLIR_NAMES.iter().chain(LLVM_NAMES).find(|(number, _)| *number == self.number) {
            Some((_, name)) => p.text(name),
            None => p.text("cc_").print(self.number),
        };
    }
}

fn parse_convention(p: &mut Parser<'_>) -> Parsed<CallingConvention> {
    p.enclosed("<", ">", |p| CallingConvention::parse_name(p)?.ok_or_else(|| p.expected("a calling convention")))
}

fn print_convention(convention: &CallingConvention, p: &mut Printer<'_>) {
    convention.print_name(p.text("<"));
    p.text(">");
}
