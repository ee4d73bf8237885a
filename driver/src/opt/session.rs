//! One run: read, verify, transform and print each piece of the input.

use std::io::{self, BufWriter, Read, Write};
use std::ops::Range;

use isogloss_ir::{
    Context, Diagnostic, Diagnostics, Ir, ParseOptions, PrintOptions, Reading, Renderer, Source, Verdict, WriteError,
};
use isogloss_passes::{Pipeline, interpreter};
use isogloss_verifier::verify;

use super::flags::Flags;
use super::formats::Formats;
use super::output::OutputFile;
use super::passes::{Dumper, write_statistics};
use super::timing::Timer;
use super::{Status, about, expectations};

const STANDARD_STREAM: &str = "-";

/// What is printed for a valid piece of the input.
enum Product {
    Ir(Ir),
    /// A format's writer has written it to the output already.
    Written(#[expect(dead_code)] Ir),
    /// With the IR that it was made from, which need not be freed at the end of a run.
    Bytes(Vec<u8>, #[expect(dead_code)] Ir),
}

pub(super) struct Session<'a> {
    pub(super) context: Context,
    pub(super) flags: &'a Flags,
    pub(super) formats: Formats,
    pub(super) pipeline: Pipeline,
    pub(super) errors: &'a mut (dyn Write + Send),
    pub(super) color: bool,
    pub(super) is_last: bool,
    pub(super) timer: Timer,
}

impl Session<'_> {
    pub(super) fn run(mut self, input: &mut dyn Read, output: &mut (dyn Write + Send)) -> io::Result<Status> {
        let Flags { input: from, output: to, .. } = self.flags;
        let source = if from.as_os_str() == STANDARD_STREAM {
            let mut bytes = Vec::new();
            input.read_to_end(&mut bytes)?;
            Source::new("<stdin>", bytes)
        } else {
            Source::new(&from.to_string_lossy(), std::fs::read(from).map_err(|why| about("read", from, &why))?)
        };
        let status = if to.as_os_str() == STANDARD_STREAM {
            self.pieces(&source, output, false)?
        } else {
            let mut write = || {
                let mut file = OutputFile::create(to, self.is_last)?;
                let is_staged = matches!(file, OutputFile::Staged(..));
                let status = self.pieces(&source, file.file(), is_staged)?;
                if status == Status::Success { file.commit().map(|()| status) } else { Ok(status) }
            };
            write().map_err(|why| about("write", to, &why))?
        };
        if self.flags.mlir_timing {
            // A report that cannot be written must not change the verdict.
            let _ = self.timer.report(self.errors);
        }
        Ok(status)
    }

    /// Handles each piece of `source`. An `output` that `is_staged` is thrown away if the run fails.
    fn pieces(&mut self, source: &Source, output: &mut (dyn Write + Send), is_staged: bool) -> io::Result<Status> {
        let pieces = source.split(self.flags.split_input_file.as_deref().unwrap_or_default());
        let is_whole = pieces.len() == 1;
        // A writer may fail after it has written a part. That does no harm only if the whole output is then thrown away.
        let may_stream = is_staged && is_whole && self.flags.verify_diagnostics.is_none();
        let mut status = Status::Success;
        for (position, range) in pieces.into_iter().enumerate() {
            let mut found = Diagnostics::new();
            let product = match self.process(source, range.clone(), &mut found) {
                Some(ir) => self.produce(ir, may_stream.then_some(&mut *output), &mut found)?,
                None => None,
            };
            if let Some(scope) = self.flags.verify_diagnostics {
                found = expectations::compare(source, range, &found, scope);
            }
            self.report(source, &found);
            if found.has_errors() {
                status = Status::Failure;
            }
            match self.print(product.as_ref(), position > 0, output) {
                // The reader has gone, but the rest of the input still decides the exit code.
                Err(why) if why.kind() == io::ErrorKind::BrokenPipe => {}
                written => written?,
            }
            if self.is_last && is_whole {
                std::mem::forget(product);
            }
        }
        Ok(status)
    }

    /// The IR of one piece after the passes, if it is valid.
    fn process(&mut self, source: &Source, range: Range<usize>, found: &mut Diagnostics) -> Option<Ir> {
        let options = ParseOptions::new().range(range).implicit_module(!self.flags.no_implicit_module);
        let reading = self.timer.time("Parser", || match self.formats.input {
            Some(format) => format.read(&self.context, source),
            None => options.parse(&self.context, source),
        });
        let (mut ir, warnings) = match reading {
            Ok(reading) => reading.into_parts(),
            Err(errors) => {
                found.extend(self.formats.mistaken_input(&self.context, source).map_or(errors, Diagnostics::from));
                return None;
            }
        };
        found.extend(warnings);
        found.record(self.timer.time("Verifier", || verify(ir.root())));
        if !found.has_errors() {
            self.transform(&mut ir, found);
        }
        if self.flags.verify_roundtrip && !found.has_errors() {
            found.record(self.timer.time("Round trip", || round_trip(&ir, self.flags.print_options())));
        }
        (!found.has_errors()).then_some(ir)
    }

    /// What to print for `ir`, unless that fails. If there is a `stream`, the writer of a format writes straight to it.
    fn produce(
        &mut self,
        ir: Ir,
        stream: Option<&mut (dyn Write + Send)>,
        found: &mut Diagnostics,
    ) -> io::Result<Option<Product>> {
        let outcome = match (&self.flags.run, self.formats.output, stream) {
            (Some(name), ..) => {
                let text = self.timer.time("Interpreter", || interpreter::run(ir.root(), name));
                text.map(|text| Product::Bytes(text.into(), ir))
            }
            (None, Some(format), Some(stream)) => {
                let mut buffered = BufWriter::new(stream);
                match self.timer.time("Output", || format.write_to(ir.root(), &mut buffered)) {
                    Ok(()) => buffered.flush().map(|()| Ok(Product::Written(ir)))?,
                    Err(WriteError::Refused(errors)) => Err(errors),
                    Err(WriteError::Io(why)) => return Err(why),
                }
            }
            (None, Some(format), None) => {
                self.timer.time("Output", || format.write(ir.root())).map(|bytes| Product::Bytes(bytes, ir))
            }
            (None, None, _) => Ok(Product::Ir(ir)),
        };
        Ok(outcome.map_err(|errors| found.extend(errors)).ok())
    }

    fn transform(&mut self, ir: &mut Ir, found: &mut Diagnostics) {
        let flags = &self.flags.passes;
        let mut dumper = Dumper { flags, options: self.flags.print_options(), errors: self.errors };
        let report = self.pipeline.run_observed(ir, &mut dumper);
        found.extend(report.diagnostics().iter().cloned());
        for stage in report.stages() {
            self.timer.add(stage.pass(), stage.time());
            self.timer.add("Verifier", stage.verifier_time());
            // With standard error gone, there is nobody to tell.
            let _ = self.errors.write_all(stage.printed().as_bytes());
        }
        // What follows takes the IR to be valid.
        if !flags.verifies_each() && !found.has_errors() && report.stages().any(|stage| stage.changed()) {
            found.record(self.timer.time("Verifier", || verify(ir.root())));
        }
        if flags.mlir_pass_statistics {
            let _ = write_statistics(&report, self.errors);
        }
    }

    fn print(
        &mut self,
        product: Option<&Product>,
        follows_another: bool,
        output: &mut (dyn Write + Send),
    ) -> io::Result<()> {
        if follows_another {
            writeln!(output, "{}", self.flags.output_split_marker)?;
        }
        if let Some(Product::Bytes(bytes, _)) = product {
            output.write_all(bytes)?;
        } else if let Some(Product::Ir(ir)) = product {
            let options = self.flags.print_options().assume_verified(true);
            self.timer.time("Output", || options.write(ir.root(), output))?;
            if !self.flags.mlir_print_local_scope {
                writeln!(output)?;
            }
        }
        output.flush()
    }

    fn report(&mut self, source: &Source, found: &Diagnostics) {
        let renderer = Renderer::new().source(source).color(self.color);
        let mut errors = BufWriter::new(&mut *self.errors);
        // With standard error gone, the exit code is all that can be said.
        let _ = found.iter().try_for_each(|diagnostic| errors.write_all(renderer.render(diagnostic).as_bytes()));
    }
}

/// Checks that `ir` reads back the same from each form of its text.
fn round_trip(ir: &Ir, options: PrintOptions) -> Verdict {
    let text_of = |ir: &Ir, options: &PrintOptions| options.clone().assume_verified(true).to_string(ir.root());
    // The custom form leaves out implicit terminators and the locations of some arguments, so only the generic form
    // is held to keeping locations.
    for (form, is_generic) in [("generic", true), ("custom", false)] {
        let text = text_of(ir, &options.clone().generic(is_generic).debug_info(true).local_scope(false));
        let source = Source::new("<round trip>", text);
        let failure =
            |why: &str| Diagnostic::error(ir.root().location().clone(), format_args!("the {form} form {why}"));
        let again = ParseOptions::new().implicit_module(false).parse(ir.context(), &source);
        let again =
            again.map(Reading::into_ir).and_then(|again| verify(again.root()).map(|()| again)).map_err(|errors| {
                let add = |failure: Diagnostic, error: Diagnostic| {
                    failure.with_note(error.location().clone(), error.message())
                };
                errors.into_iter().fold(failure("cannot be read back"), add)
            })?;
        let exact = PrintOptions::new().generic(true).debug_info(is_generic);
        if text_of(ir, &exact) != text_of(&again, &exact) {
            return Err(failure("reads back as other IR").into());
        }
    }
    Ok(())
}
