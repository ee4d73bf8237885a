//! Having Cranelift compile a function, and taking from its output what the image needs.

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::{ExternalName, LibCall, types};
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::isa::unwind::{UnwindInfo, UnwindInfoKind, systemv};
use cranelift_codegen::{Context, FinalizedMachExceptionHandler, FinalizedMachReloc, FinalizedRelocTarget};
use isogloss_ir::layout::DataLayout;
use isogloss_ir::{Attribute, Diagnostic, Op};
use isogloss_llvm::attributes::TARGET_TRIPLE;

use crate::image::{RelocationKind, SymbolId};
use crate::shape::Shapes;
use crate::stubs::CallStub;
use crate::target::{Architecture, Freedom, Target};
use crate::unsupported::{Fallible, Unsupported, refuse};

/// Where the code will be linked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Destination {
    File,
    /// Into this process, where it has no thread-local storage of the system's loader.
    Process,
}

/// What the compilation of all functions of a module shares.
pub(crate) struct Backend {
    pub(crate) architecture: Architecture,
    pub(crate) destination: Destination,
    pub(crate) data_layout: DataLayout,
    /// Whether one instruction can pick bytes from vectors.
    pub(crate) has_byte_shuffle: bool,
    pub(crate) optimizing: OwnedTargetIsa,
    as_written: OwnedTargetIsa,
}

impl Backend {
    pub(crate) fn new(module: Op<'_>, target: &Target, destination: Destination) -> Result<Self, Diagnostic> {
        let data_layout = DataLayout::of(module)?.or_natural();
        check_module(module, target, &data_layout).map_err(|why| why.at(module))?;
        let optimizing = target.isa(Freedom::Optimize);
        Ok(Self {
            architecture: target.architecture(),
            destination,
            data_layout,
            has_byte_shuffle: target.architecture() == Architecture::AArch64 || optimizing.has_x86_pshufb_lowering(),
            optimizing,
            as_written: target.isa(Freedom::AsWritten),
        })
    }
}

fn check_module(module: Op<'_>, target: &Target, data_layout: &DataLayout) -> Fallible<()> {
    // A front end passes structs by the rules of its target, so its IR is right for no other.
    if let Some(stated) = module.attribute(TARGET_TRIPLE).and_then(Attribute::as_text).filter(|it| !it.is_empty()) {
        let stated = String::from_utf8_lossy(stated.as_bytes());
        if stated.parse().ok().is_none_or(|stated: Target| stated.architecture() != target.architecture()) {
            refuse!("it is for the target {stated:?}, and not for {target}");
        }
    }
    if data_layout.is_big_endian || data_layout.pointer(0).bits() != 64 {
        refuse!("its data layout is not little-endian with pointers of 64 bits");
    }
    Ok(())
}

/// What code refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Reference {
    Symbol(SymbolId),
    /// A symbol of the C library or of the compiler's runtime library, which the module need not declare.
    Library(&'static str),
    Stub(CallStub),
}

pub(crate) struct CodeRelocation {
    pub(crate) offset: u32,
    pub(crate) kind: RelocationKind,
    pub(crate) target: Reference,
    pub(crate) addend: i64,
}

/// The start of a run of instructions that come from one op.
pub(crate) struct Span {
    pub(crate) start: u32,
    /// The number that the translator gave the op.
    pub(crate) origin: usize,
}

pub(crate) struct CallSite {
    pub(crate) return_offset: u32,
    pub(crate) handler: Option<Handler>,
}

/// Where a call goes on if it throws.
pub(crate) struct Handler {
    pub(crate) offset: u32,
    /// The number that the translator gave the landing pad.
    pub(crate) pad: usize,
}

/// The machine code of one function.
pub(crate) struct Code {
    pub(crate) bytes: Vec<u8>,
    pub(crate) alignment: u64,
    pub(crate) relocations: Vec<CodeRelocation>,
    pub(crate) frame: Option<systemv::UnwindInfo>,
    pub(crate) spans: Vec<Span>,
    pub(crate) calls: Vec<CallSite>,
}

/// What one thread keeps from one function to the next, so that it allocates and computes less.
pub(crate) struct Workspace {
    pub(crate) context: Context,
    pub(crate) shapes: Shapes,
}

impl Workspace {
    pub(crate) fn new(backend: &Backend) -> Self {
        Self { context: Context::new(), shapes: Shapes::new(&backend.data_layout) }
    }

    /// Compiles the function that an emitter has built here. `references` is what that returned.
    pub(crate) fn compile(&mut self, backend: &Backend, freedom: Freedom, references: &[Reference]) -> Fallible<Code> {
        // Cranelift's optimiser makes instructions of 128 bits that its back ends then lack, such as `umax.i128`.
        let graph = &self.context.func.dfg;
        let has_wide_integer = graph.values().any(|value| graph.value_type(value) == types::I128);
        let isa =
            if freedom == Freedom::Optimize && !has_wide_integer { &*backend.optimizing } else { &*backend.as_written };
        let failed = |why| Unsupported::new(format_args!("the code generator failed: {why:?}"));
        let compiled = self.context.compile(isa, &mut ControlPlane::default()).map_err(|error| failed(error.inner))?;
        let frame = match compiled.create_unwind_info_of_kind(isa, UnwindInfoKind::SystemV).map_err(failed)? {
            Some(UnwindInfo::SystemV(frame)) => Some(frame),
            _ => None,
        };
        let buffer = &compiled.buffer;
        let mut code = Code {
            bytes: buffer.data().to_vec(),
            alignment: buffer.alignment.max(isa.function_alignment().preferred).into(),
            relocations: Vec::with_capacity(buffer.relocs().len()),
            frame,
            spans: Vec::new(),
            calls: Vec::new(),
        };
        for relocation in buffer.relocs() {
            code.relocations.push(convert_relocation(relocation, references)?);
        }
        for span in buffer.get_srclocs_sorted().iter().filter(|span| !span.loc.is_default()) {
            code.spans.push(Span { start: span.start, origin: span.loc.bits() as usize });
        }
        for site in buffer.call_sites() {
            let handler = match site.exception_handlers.first() {
                Some(&FinalizedMachExceptionHandler::Tag(pad, offset)) => Some(Handler { offset, pad: pad.index() }),
                _ => None,
            };
            code.calls.push(CallSite { return_offset: site.ret_addr, handler });
        }
        Ok(code)
    }
}

fn convert_relocation(relocation: &FinalizedMachReloc, references: &[Reference]) -> Fallible<CodeRelocation> {
    let kind = match relocation.kind {
        Reloc::X86CallPCRel4 | Reloc::X86CallPLTRel4 => RelocationKind::Relative32ToCode,
        Reloc::X86GOTPCRel4 => RelocationKind::X86GotLoad,
        Reloc::ElfX86_64TlsGd => RelocationKind::X86ThreadLocal,
        Reloc::Arm64Call => RelocationKind::AArch64Call,
        Reloc::Aarch64AdrGotPage21 => RelocationKind::AArch64GotPage,
        Reloc::Aarch64Ld64GotLo12Nc => RelocationKind::AArch64GotOffset,
        Reloc::Aarch64TlsDescAdrPage21 => RelocationKind::AArch64DescriptorPage,
        Reloc::Aarch64TlsDescLd64Lo12 => RelocationKind::AArch64DescriptorLoad,
        Reloc::Aarch64TlsDescAddLo12 => RelocationKind::AArch64DescriptorOffset,
        Reloc::Aarch64TlsDescCall => RelocationKind::AArch64DescriptorCall,
        other => refuse!("the code generator made a relocation of the unknown kind {other}"),
    };
    let target = match relocation.target {
        FinalizedRelocTarget::ExternalName(ExternalName::User(name)) => references[name.index()],
        FinalizedRelocTarget::ExternalName(ExternalName::LibCall(call)) => Reference::Library(library_name(call)?),
        ref other => refuse!("the code generator refers to the unknown symbol {other:?}"),
    };
    Ok(CodeRelocation { offset: relocation.offset, kind, target, addend: relocation.addend })
}

/// The function that Cranelift calls where the processor lacks an instruction.
fn library_name(call: LibCall) -> Fallible<&'static str> {
    Ok(match call {
        LibCall::CeilF32 => "ceilf",
        LibCall::CeilF64 => "ceil",
        LibCall::FloorF32 => "floorf",
        LibCall::FloorF64 => "floor",
        LibCall::TruncF32 => "truncf",
        LibCall::TruncF64 => "trunc",
        LibCall::NearestF32 => "nearbyintf",
        LibCall::NearestF64 => "nearbyint",
        LibCall::FmaF32 => "fmaf",
        LibCall::FmaF64 => "fma",
        LibCall::ElfTlsGetAddr => "__tls_get_addr",
        other => refuse!("the code generator needs the unknown function {other}"),
    })
}
