//! What is done with one input, and what must hold of it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use isogloss::attributes::TypedText;
use isogloss::passes::{PassRegistry, Pipeline};
use isogloss::{
    Context, Diagnostic, Diagnostics, Format, Ir, Op, ParseOptions, PrintOptions, Renderer, Source, verify,
};

use regex::Regex;

use super::Input;
use crate::random::Random;

/// A broken promise, short of a panic or a hang.
#[derive(Debug)]
pub struct Fault {
    /// Which promise.
    pub kind: String,
    /// The diagnostics or text that show it.
    pub evidence: String,
}

pub(super) fn fault(kind: impl ToString, evidence: impl ToString) -> Fault {
    Fault { kind: kind.to_string(), evidence: evidence.to_string() }
}

#[derive(Default)]
pub(super) struct Outcome {
    pub(super) is_valid: bool,
    /// A hash of each thing that the input made happen.
    pub(super) features: Vec<u64>,
}

impl Outcome {
    pub(super) fn note(&mut self, feature: impl Hash) {
        let mut hasher = DefaultHasher::new();
        feature.hash(&mut hasher);
        self.features.push(hasher.finish());
    }

    fn note_all<'a>(&mut self, diagnostics: impl Iterator<Item = &'a Diagnostic>, source: &Source) {
        for diagnostic in diagnostics.take(8) {
            Renderer::new().source(source).render(diagnostic);
            self.note(kind_of(diagnostic));
        }
    }
}

/// The words of a message that do not come from the input, as far as that can be told.
pub(super) fn plain_words(message: &str) -> String {
    let outside_quotes = message.split(['\'', '`', '"']).step_by(2);
    let is_word = |word: &&str| word.bytes().all(|byte| byte.is_ascii_lowercase());
    outside_quotes.flat_map(str::split_whitespace).filter(is_word).take(8).collect::<Vec<_>>().join(" ")
}

fn kind_of(diagnostic: &Diagnostic) -> String {
    // An error about bytecode first says where it is, and then what is wrong.
    let message = diagnostic.message();
    plain_words(
        message.split_once(": ").filter(|_| message.starts_with("cannot read")).map_or(message, |(_, cause)| cause),
    )
}

fn first_kind(errors: &Diagnostics) -> String {
    errors.iter().next().map(kind_of).unwrap_or_default()
}

/// Generic text without what MLIR's custom forms do not keep: lists of empty attributes, an absent default, and the
/// shape of a switch's case values.
fn without_habits(text: &str) -> String {
    static HABITS: LazyLock<Regex> = LazyLock::new(|| {
        let property = r"((arg|res)_attrs = \[(\{\}(, )?)*\]|unnamed_addr = 0 : i64)";
        let shape = r"(?<kept>case_values = dense<[^>]*> : )(tensor|vector)<(\d+x)*";
        Regex::new(&format!(", {property}|{property}(, )?|{shape}")).expect("the pattern is valid")
    });
    HABITS.replace_all(text, "$kept").into_owned()
}

/// As in MLIR, the type of an `llvm.return` is checked only once its function is an `llvm.func`.
fn is_unjudged_return(op: Op<'_>) -> bool {
    op.name() == "llvm.return" && op.ancestors().any(|ancestor| ancestor.name() == "func.func")
}

/// A reader and all behind it.
pub(super) struct Subject {
    context: Context,
    passes: PassRegistry,
    /// `None` for MLIR text.
    format: Option<&'static Format>,
    /// Whether the reader is that of TableGen, which gives no IR.
    is_tablegen: bool,
}

impl Subject {
    pub(super) fn new(reader: &str) -> Option<Self> {
        let context = crate::context().threading(false);
        let format = context.formats().find(|format| format.name() == reader);
        let passes = PassRegistry::linked().expect("the bundled passes load");
        let is_tablegen = reader == "tablegen";
        (format.is_some() || reader == "mlir" || is_tablegen).then_some(Self { context, passes, format, is_tablegen })
    }

    pub(super) fn is_binary(&self) -> bool {
        self.format.is_some_and(Format::is_binary)
    }

    /// The pass and options that a flag names.
    pub(super) fn pass_of(&self, flag: &str) -> Option<(String, String)> {
        let (name, options) = flag.split_once('=').unwrap_or((flag, ""));
        self.passes.get(name.trim_start_matches('-')).map(|pass| (pass.name().into(), options.into()))
    }

    pub(super) fn random_pass(&self, random: &mut Random) -> String {
        random.pick(&self.passes.iter().collect::<Vec<_>>()).name().into()
    }

    fn read(&self, format: Option<&Format>, source: &Source) -> Result<Ir, Diagnostics> {
        let reading = match format {
            Some(format) => format.read(&self.context, source),
            None => ParseOptions::new().parse(&self.context, source),
        };
        reading.map(isogloss::Reading::into_ir)
    }

    fn read_valid(&self, format: Option<&Format>, text: impl Into<Vec<u8>>) -> Result<Ir, Diagnostics> {
        let ir = self.read(format, &Source::new("again", text))?;
        verify(ir.root()).map(|()| ir)
    }

    pub(super) fn accepts(&self, text: &[u8]) -> bool {
        if self.is_tablegen {
            return super::tablegen::exercise(text).is_ok_and(|outcome| outcome.is_valid);
        }
        self.read_valid(self.format, text).is_ok()
    }

    /// The IR of a file with this ending as an input, if this is the reader of MLIR text or of bytecode.
    pub(super) fn translate(&self, extension: &str, text: &str) -> Option<Vec<u8>> {
        let format = self.context.formats().find(|format| format.has_extension(extension));
        if self.is_tablegen || (format.is_none() && extension != "mlir") {
            return None;
        }
        let source = Source::new("sample", text);
        match self.format {
            None => Some(self.read(format, &source).ok()?.to_string().into_bytes()),
            Some(own) if own.is_binary() => own.write(self.read_valid(format, text).ok()?.root()).ok(),
            Some(_) => None,
        }
    }

    pub(super) fn exercise(&self, input: &Input) -> Result<Outcome, Fault> {
        if self.is_tablegen {
            return super::tablegen::exercise(&input.text);
        }
        let (source, mut outcome) = (Source::new("input", input.text.clone()), Outcome::default());
        let mut ir = match self.read(self.format, &source) {
            Ok(ir) => ir,
            Err(errors) => {
                outcome.note_all(errors.iter(), &source);
                // What could be read must not make the verifier panic.
                if self.format.is_none()
                    && let Some(partial) = ParseOptions::new().outline(true).parse_partly(&self.context, &source).ir
                {
                    outcome.note_all(verify(partial.root()).err().unwrap_or_default().iter(), &source);
                }
                let is_located = errors.has_errors() && errors.iter().all(|error| !error.location().is_unknown());
                return if is_located { Ok(outcome) } else { Err(fault("a refusal has no located error", errors)) };
            }
        };
        if let Err(errors) = verify(ir.root()) {
            outcome.note_all(errors.iter(), &source);
            // Invalid IR must print too.
            ir.to_string();
            return Ok(outcome);
        }
        outcome.is_valid = true;
        ir.root().walk().filter(|op| op.name().is_registered()).for_each(|op| {
            let definers = op.operands().take(2).map(|value| value.defining_op().map(|op| op.name()));
            definers.flatten().filter(|name| name.is_registered()).for_each(|name| outcome.note((op.name(), name)));
        });
        self.check_text(&ir)?;
        self.check_writers(&ir, self.format, &source, &mut outcome)?;
        self.check_passes(&mut ir, input, &source, &mut outcome)?;
        Ok(outcome)
    }

    /// Each form of the text must read back as valid IR that prints the same.
    fn check_text(&self, ir: &Ir) -> Result<(), Fault> {
        let generic = PrintOptions::new().assume_verified(true).generic(true);
        let wanted = generic.to_string(ir.root());
        // MLIR's own text regroups affine sums, and cannot spell one affine constant.
        if wanted.contains("affine_") {
            return Ok(());
        }
        let custom = PrintOptions::new().assume_verified(true).debug_info(true).to_string(ir.root());
        // MLIR's custom forms do not keep the type of a string property.
        let has_typed_string = ir.root().walk().any(|op| op.properties().any(|(_, value)| value.is::<TypedText>()));
        for (form, text) in [("generic", &wanted), ("custom", &custom)] {
            let refused = |errors| fault(format_args!("the {form} form is refused: {}", first_kind(&errors)), errors);
            let found = generic.to_string(self.read_valid(None, text.as_str()).map_err(refused)?.root());
            if has_typed_string && form == "custom" {
                continue;
            }
            crate::compare(&without_habits(&wanted), &without_habits(&found))
                .map_err(|why| fault(format_args!("the {form} form reads as other IR"), why))?;
        }
        Ok(())
    }

    /// Each writer must write or refuse, and what it writes of IR that was `read_from` its own format must read back.
    fn check_writers(
        &self,
        ir: &Ir,
        read_from: Option<&Format>,
        source: &Source,
        outcome: &mut Outcome,
    ) -> Result<(), Fault> {
        for format in self.context.formats().filter(|format| format.can_write()) {
            match format.write(ir.root()) {
                Err(errors) => outcome.note_all(errors.iter(), source),
                Ok(text) if read_from.is_some_and(|own| own.name() == format.name()) => {
                    let refused =
                        |errors| fault(format_args!("what was written is refused: {}", first_kind(&errors)), errors);
                    self.read_valid(read_from, text).map_err(refused)?;
                }
                Ok(_) => {}
            }
        }
        Ok(())
    }

    /// Each pass must report an error or leave valid IR.
    fn check_passes(&self, ir: &mut Ir, input: &Input, source: &Source, outcome: &mut Outcome) -> Result<(), Fault> {
        let revision = ir.revision();
        for (name, options) in &input.passes {
            let pass = self.passes.get(name).expect("inputs name known passes");
            let Ok(pipeline) = pass.add_to(Pipeline::new(), options) else { continue };
            let has_unjudged_return = ir.root().walk().any(is_unjudged_return);
            if let Err(errors) = pipeline.verify_each(false).run(ir) {
                outcome.note_all(errors.iter(), source);
                return Ok(());
            }
            match verify(ir.root()) {
                Ok(()) => {}
                // That pass is there to have the verifier judge what it raises.
                Err(_) if name == "convert-llvm-to-gc" => return Ok(()),
                Err(_) if name == "convert-to-llvm" && has_unjudged_return => return Ok(()),
                Err(errors) => {
                    return Err(fault(format_args!("--{name} leaves invalid IR: {}", first_kind(&errors)), errors));
                }
            }
        }
        if ir.revision() == revision { Ok(()) } else { self.check_writers(ir, None, source, outcome) }
    }
}
