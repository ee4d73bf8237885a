//! The machines that code can be made for.

use std::fmt;
use std::str::FromStr;

use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use target_lexicon::{Aarch64Architecture, BinaryFormat, PointerWidth, Triple};

/// The instruction sets that are supported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Architecture {
    X86_64,
    AArch64,
}

/// A machine to compile for: x86-64 or AArch64, on a system that uses ELF, such as Linux.
///
/// It is parsed from a target triple. By default, the code runs on every processor of the architecture.
///
/// ```
/// use isogloss_machine::Target;
///
/// let recent = "x86_64-linux-gnu".parse::<Target>()?.with_cpu("x86-64-v3")?;
/// assert_eq!(recent.to_string(), "x86_64-unknown-linux-gnu");
/// assert!("wasm32-unknown-unknown".parse::<Target>().is_err());
/// # Ok::<(), isogloss_machine::TargetError>(())
/// ```
#[derive(Clone)]
pub struct Target {
    architecture: Architecture,
    triple: Triple,
    cpu: Option<String>,
}

/// Why code cannot be made for a target or a processor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TargetError(String);

impl fmt::Display for TargetError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for TargetError {}

/// How much Cranelift may rearrange a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Freedom {
    /// It optimises.
    Optimize,
    /// It only selects instructions and allocates registers.
    AsWritten,
}

impl Target {
    /// The architecture and the system that this program runs on.
    pub fn host() -> Result<Self, TargetError> {
        Self::for_triple(Triple::host())
    }

    /// Lets the code use the instructions of a processor. `native` is the one that this program runs on. For x86-64
    /// there are also levels such as `x86-64-v3`, and models such as `haswell` or `znver4`.
    pub fn with_cpu(mut self, name: &str) -> Result<Self, TargetError> {
        self.cpu = Some(name.to_owned());
        self.isa_builder()?;
        Ok(self)
    }

    fn isa_builder(&self) -> Result<isa::Builder, TargetError> {
        let mut builder = isa::lookup(self.triple.clone()).expect("Cranelift has both architectures");
        match self.cpu.as_deref() {
            None => {}
            Some("native") if self.triple.architecture != Triple::host().architecture => {
                return Err(TargetError(format!("the processor of this machine does not run code for {self}")));
            }
            Some("native") => {
                cranelift_native::infer_native_flags(&mut builder).map_err(|why| TargetError(why.into()))?
            }
            Some(name) => {
                let is_known = builder.iter().any(|it| it.name == name && it.kind == settings::SettingKind::Preset);
                if !is_known || builder.enable(name).is_err() {
                    return Err(TargetError(format!("{name:?} is no known processor for {self}")));
                }
            }
        }
        Ok(builder)
    }

    fn for_triple(triple: Triple) -> Result<Self, TargetError> {
        let unsupported =
            || TargetError(format!("code is made only for x86-64 and AArch64 with ELF, not for {triple}"));
        let architecture = match triple.architecture {
            target_lexicon::Architecture::X86_64 => Architecture::X86_64,
            target_lexicon::Architecture::Aarch64(Aarch64Architecture::Aarch64) => Architecture::AArch64,
            _ => return Err(unsupported()),
        };
        let is_system_v = triple.default_calling_convention() == Ok(target_lexicon::CallingConvention::SystemV);
        if triple.binary_format != BinaryFormat::Elf || triple.pointer_width() != Ok(PointerWidth::U64) || !is_system_v
        {
            return Err(unsupported());
        }
        Ok(Self { architecture, triple, cpu: None })
    }

    pub(crate) fn architecture(&self) -> Architecture {
        self.architecture
    }

    /// Cranelift's code generator for this target.
    pub(crate) fn isa(&self, freedom: Freedom) -> OwnedTargetIsa {
        let chosen = [
            ("opt_level", if freedom == Freedom::Optimize { "speed" } else { "none" }),
            ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
            ("is_pic", "true"),
            ("use_colocated_libcalls", "true"),
            ("tls_model", "elf_gd"),
            // This gives a third register for results, as LLVM has.
            ("enable_llvm_abi_extensions", "true"),
            // Arguments on the stack are read through the frame pointer.
            ("preserve_frame_pointers", "true"),
            // A large frame must not step over the guard page of a thread's stack.
            ("enable_probestack", "true"),
            ("probestack_strategy", "inline"),
        ];
        let mut flags = settings::builder();
        for (name, value) in chosen {
            flags.set(name, value).expect("Cranelift has this setting");
        }
        let builder = self.isa_builder().expect("the processor was checked when it was named");
        builder.finish(settings::Flags::new(flags)).expect("the settings suit both architectures")
    }
}

impl FromStr for Target {
    type Err = TargetError;

    fn from_str(text: &str) -> Result<Self, TargetError> {
        let triple = text.parse().map_err(|why| TargetError(format!("{text:?} is no target triple: {why}")))?;
        Self::for_triple(triple)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.triple.fmt(f)
    }
}

impl fmt::Debug for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Target({self})")
    }
}
