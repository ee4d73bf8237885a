//! One run of the tool, from the input to the output.
//!
//! The input is one *piece*, unless `--split-input-file` cuts it into several. Each piece is read, verified,
//! transformed and printed on its own. An invalid piece prints nothing and makes the run fail, but the later pieces
//! still run.

use std::io::{self, BufWriter, Read, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use isogloss_ir::{Context, Diagnostic, Diagnostics, Format, Ir, ParseOptions, Reading, Renderer, Source, WriteError};
use isogloss_passes::{PassRegistry, Pipeline, interpreter};
use isogloss_verifier::verify;

use super::dump::{Dumper, write_statistics};
use super::flags::{Flags, Scope};
use super::formats::{self, Formats};
use super::output::OutputFile;
use super::reproducer::{Reproducer, Settings};
use super::timing::Timer;
use super::{Status, expectations, file_error, round_trip};

const STANDARD_STREAM: &str = "-";

/// What remains to be printed for a piece, once its diagnostics have been reported.
enum Pending<'a> {
    /// The piece is invalid, or a format's writer has written it to the output already.
    Nothing,
    /// The piece as MLIR text.
    Text(&'a Ir),
    /// What the interpreter or a format's writer has made of the piece.
    Bytes(Vec<u8>),
}

pub(super) struct Session<'a> {
    pub(super) context: Context,
    pub(super) flags: &'a Flags,
    pub(super) formats: Formats,
    pub(super) pipeline: Pipeline,
    pub(super) passes: &'a PassRegistry,
    /// The reproducer of a piece whose passes have failed, until its errors are reported.
    pub(super) reproducer: Option<Arc<Reproducer>>,
    pub(super) errors: &'a mut (dyn Write + Send),
    pub(super) color: bool,
    pub(super) owns_process: bool,
    pub(super) timer: Timer,
}

impl Session<'_> {
    pub(super) fn run(mut self, input: &mut dyn Read, output: &mut (dyn Write + Send)) -> io::Result<Status> {
        let source = read_source(&self.flags.input, input)?;
        self.formats.recognize(&self.context, self.flags, &source);
        self.flags.dialects.offered()?.load_for(&mut self.context, source.bytes())?;
        let path = &self.flags.output;
        let status = if path.as_os_str() == STANDARD_STREAM {
            self.run_pieces(&source, output, false)?
        } else {
            self.run_into_file(&source, path).map_err(|why| file_error("write", path, &why))?
        };
        if self.flags.mlir_timing {
            // A report that cannot be written must not change the verdict.
            let _ = self.timer.report(self.errors);
        }
        Ok(status)
    }

    fn run_into_file(&mut self, source: &Source, path: &Path) -> io::Result<Status> {
        let mut file = OutputFile::create(path, self.owns_process)?;
        let is_staged = file.is_staged();
        let status = self.run_pieces(source, file.file(), is_staged)?;
        if status == Status::Success {
            file.commit()?;
        }
        Ok(status)
    }

    /// Handles each piece of `source`. An `output` that `is_staged` is thrown away if the run fails.
    fn run_pieces(&mut self, source: &Source, output: &mut (dyn Write + Send), is_staged: bool) -> io::Result<Status> {
        let marker = self.flags.split_input_file.as_deref().filter(|_| !self.formats.has_binary_input());
        let pieces = source.split(marker.unwrap_or_default());
        let is_whole = pieces.len() == 1;
        if let Some(format) = self.formats.output.filter(|format| format.is_binary() && !is_whole) {
            let message =
                format_args!("the input has {} pieces, but a file of {} holds one", pieces.len(), format.summary());
            self.report(source, &Diagnostic::error(source.position(pieces[0].end).into(), message).into());
            return Ok(Status::Failure);
        }
        // A writer may fail after it has written a part. That does no harm only if the whole output is then thrown
        // away. A program that is run prints as it goes.
        let may_stream = (is_staged || self.flags.run.is_some()) && is_whole && self.flags.verify_diagnostics.is_none();
        let mut status = Status::Success;
        for (position, range) in pieces.into_iter().enumerate() {
            let mut found = Diagnostics::new();
            let ir = self.process(source, range.clone(), &mut found);
            let pending = match &ir {
                Some(ir) => self.prepare_output(ir, may_stream.then_some(&mut *output), &mut found)?,
                None => Pending::Nothing,
            };
            if let Some(scope) = self.flags.verify_diagnostics {
                found = self.compare_with_expectations(source, range, &found, scope);
            }
            self.report(source, &found);
            if let Some(reproducer) = self.reproducer.take() {
                reproducer.save(self.errors);
            }
            if found.has_errors() {
                status = Status::Failure;
            }
            match self.print(pending, position > 0, output) {
                // The reader has gone, but the rest of the input still decides the exit code.
                Err(why) if why.kind() == io::ErrorKind::BrokenPipe => {}
                written => written?,
            }
            if self.owns_process && is_whole {
                // The process is about to end, and freeing a large IR takes time.
                std::mem::forget(ir);
            }
        }
        Ok(status)
    }

    fn parse_options(&self, range: Range<usize>) -> ParseOptions {
        ParseOptions::new().range(range).implicit_module(!self.flags.no_implicit_module)
    }

    /// The errors of `--verify-diagnostics` for a piece, in which the tool has `found` some diagnostics.
    fn compare_with_expectations(
        &self,
        source: &Source,
        range: Range<usize>,
        found: &Diagnostics,
        scope: Scope,
    ) -> Diagnostics {
        let mismatches = expectations::compare(source, range.clone(), found, scope);
        // A test that is written for a reader which stops at a syntax error, as MLIR's does, says nothing of the rest.
        if !mismatches.is_empty()
            && self.formats.input.is_none()
            && let Err(first) = self.parse_options(range.clone()).recover(false).parse(&self.context, source)
            && expectations::compare(source, range, &first, scope).is_empty()
        {
            return Diagnostics::new();
        }
        mismatches
    }

    /// Reads one piece, and verifies as much as could be read.
    fn read(&mut self, source: &Source, range: Range<usize>, found: &mut Diagnostics) -> Option<Ir> {
        let options = self.parse_options(range);
        let (ir, diagnostics) = self.timer.time("Parser", || match self.formats.input {
            Some(format) => match formats::read(format, &self.context, source, !self.flags.no_implicit_module)
                .map(Reading::into_parts)
            {
                Ok((ir, warnings)) => (Some(ir), warnings),
                Err(errors) => (None, errors),
            },
            None => {
                let read = options.parse_partly(&self.context, source);
                (read.ir, read.diagnostics)
            }
        });
        if ir.as_ref().is_none_or(Ir::is_partial)
            && let Some(error) = self.formats.wrong_format_error(&self.context, source)
        {
            found.push(error);
            return None;
        }
        found.extend(diagnostics);
        let ir = ir?;
        found.record(self.timer.time("Verifier", || verify(ir.root())));
        if ir.is_partial() {
            found.sort_by_position();
        }
        Some(ir)
    }

    /// The IR of one piece after the passes, if it is valid.
    fn process(&mut self, source: &Source, range: Range<usize>, found: &mut Diagnostics) -> Option<Ir> {
        let mut ir = self.read(source, range, found)?;
        if !found.has_errors() {
            self.transform_or_reproduce(&mut ir, found);
        }
        if self.flags.verify_roundtrip && !found.has_errors() {
            found.record(self.timer.time("Round trip", || round_trip::check(&ir, &self.flags.print_options())));
            if let Some(format) = self.formats.output.filter(|format| format.is_binary() && format.can_read()) {
                found.record(self.timer.time("Round trip", || round_trip::check_binary(&ir, format, self.flags)));
            }
        }
        (!found.has_errors()).then_some(ir)
    }

    /// Runs the interpreter or a format's writer on `ir`, if the flags ask for one. Either can fail, so this must
    /// happen before the diagnostics are reported. If there is a `stream`, a writer writes straight to it.
    fn prepare_output<'i>(
        &mut self,
        ir: &'i Ir,
        stream: Option<&mut (dyn Write + Send)>,
        found: &mut Diagnostics,
    ) -> io::Result<Pending<'i>> {
        let bytes = if let Some(function) = &self.flags.run {
            // What a program has printed is shown even if it then fails.
            let mut printed = Vec::new();
            let output: &mut dyn Write = match stream {
                Some(stream) => stream,
                None => &mut printed,
            };
            found.record(self.timer.time("Interpreter", || interpreter::run_to(ir.root(), function, output)));
            Ok(printed)
        } else if let Some(outcome) = self.make_machine_code(ir) {
            outcome
        } else if let Some(format) = self.formats.output {
            if let Some(stream) = stream {
                self.stream_format(format, ir, stream, found)?;
                return Ok(Pending::Nothing);
            }
            self.timer.time("Output", || formats::write(format, self.flags, ir.root()))
        } else {
            return Ok(Pending::Text(ir));
        };
        match bytes {
            Ok(bytes) => Ok(Pending::Bytes(bytes)),
            Err(errors) => {
                found.extend(errors);
                Ok(Pending::Nothing)
            }
        }
    }

    /// The results of the JIT or an object file, if the flags ask for either.
    #[cfg(feature = "machine")]
    fn make_machine_code(&mut self, ir: &Ir) -> Option<Result<Vec<u8>, Diagnostics>> {
        let job = self.flags.machine.job(self.formats.output)?;
        Some(self.timer.time("Machine code", || job.run(ir.root())))
    }

    #[cfg(not(feature = "machine"))]
    fn make_machine_code(&mut self, _: &Ir) -> Option<Result<Vec<u8>, Diagnostics>> {
        None
    }

    fn stream_format(
        &mut self,
        format: &Format,
        ir: &Ir,
        stream: &mut (dyn Write + Send),
        found: &mut Diagnostics,
    ) -> io::Result<()> {
        let mut buffered = BufWriter::new(stream);
        match self.timer.time("Output", || formats::write_to(format, self.flags, ir.root(), &mut buffered)) {
            Ok(()) => buffered.flush(),
            Err(WriteError::Refused(errors)) => {
                found.extend(errors);
                Ok(())
            }
            Err(WriteError::Io(why)) => Err(why),
        }
    }

    /// The pipeline for `ir`, which under `--run-reproducer` comes from `ir` itself, and its settings.
    fn choose_pipeline(&self, ir: &mut Ir) -> Result<(Pipeline, Settings), Diagnostic> {
        let flags = &self.flags.passes;
        if !flags.run_reproducer {
            let settings = Settings {
                pipeline: flags.pipeline_text(ir.root().name()),
                disable_threading: self.flags.mlir_disable_threading,
                verify_each: flags.verifies_each(),
            };
            return Ok((self.pipeline.clone(), settings));
        }
        let settings = Settings::take(ir)?;
        if settings.disable_threading {
            ir.set_threading(false);
        }
        match self.passes.parse_pipeline(&self.context, &settings.pipeline) {
            Ok(pipeline) => Ok((pipeline.verify_each(settings.verify_each), settings)),
            Err(why) => Err(Diagnostic::error(ir.root().location().clone(), format_args!("in this reproducer, {why}"))),
        }
    }

    /// Runs the passes. If they fail and the flags ask for it, it leaves a reproducer to be saved.
    fn transform_or_reproduce(&mut self, ir: &mut Ir, found: &mut Diagnostics) {
        let (pipeline, settings) = match self.choose_pipeline(ir) {
            Ok(chosen) => chosen,
            Err(error) => return found.push(error),
        };
        let verifies_each = settings.verify_each;
        let Some(path) = &self.flags.passes.mlir_pass_pipeline_crash_reproducer else {
            return self.transform(&pipeline, verifies_each, ir, found);
        };
        let reproducer = Reproducer::new(path, ir, settings);
        reproducer.saving_on_panic(self.owns_process, || self.transform(&pipeline, verifies_each, ir, found));
        self.reproducer = found.has_errors().then_some(reproducer);
    }

    /// Runs `pipeline`, and shows what the flags ask to see of it.
    fn transform(&mut self, pipeline: &Pipeline, verifies_each: bool, ir: &mut Ir, found: &mut Diagnostics) {
        let flags = &self.flags.passes;
        let mut dumper = Dumper { flags, options: self.flags.print_options(), errors: self.errors };
        let report = pipeline.run_observed(ir, &mut dumper);
        found.extend(report.diagnostics().iter().cloned());
        for stage in report.stages() {
            self.timer.add(stage.pass(), stage.time());
            self.timer.add("Verifier", stage.verifier_time());
            // If standard error cannot be written, there is nowhere to report that.
            let _ = self.errors.write_all(stage.printed().as_bytes());
        }
        // Printers, writers and the interpreter all assume valid IR, so it is verified at least once after the passes.
        if !verifies_each && !found.has_errors() && report.stages().any(|stage| stage.changed()) {
            found.record(self.timer.time("Verifier", || verify(ir.root())));
        }
        if flags.mlir_pass_statistics {
            let _ = write_statistics(&report, self.errors);
        }
    }

    fn print(
        &mut self,
        pending: Pending<'_>,
        follows_another: bool,
        output: &mut (dyn Write + Send),
    ) -> io::Result<()> {
        if follows_another {
            writeln!(output, "{}", self.flags.output_split_marker)?;
        }
        match pending {
            Pending::Nothing => {}
            Pending::Bytes(bytes) => output.write_all(&bytes)?,
            Pending::Text(ir) => {
                let options = self.flags.print_options().assume_verified(true);
                self.timer.time("Output", || options.write(ir.root(), output))?;
                // mlir-opt ends its output with an empty line.
                if !self.flags.mlir_print_local_scope {
                    writeln!(output)?;
                }
            }
        }
        output.flush()
    }

    fn report(&mut self, source: &Source, found: &Diagnostics) {
        // Locations in binary input are those of an earlier text, even if that had the same name.
        let renderer = Renderer::new().color(self.color);
        let renderer = if self.formats.has_binary_input() { renderer } else { renderer.source(source) };
        let mut errors = BufWriter::new(&mut *self.errors);
        // With standard error gone, the exit code is all that can be said.
        let _ = found.iter().try_for_each(|diagnostic| errors.write_all(renderer.render(diagnostic).as_bytes()));
    }
}

pub(crate) fn read_source(path: &Path, standard_input: &mut dyn Read) -> io::Result<Source> {
    if path.as_os_str() == STANDARD_STREAM {
        let mut bytes = Vec::new();
        standard_input.read_to_end(&mut bytes)?;
        return Ok(Source::new("<stdin>", bytes));
    }
    let bytes = std::fs::read(path).map_err(|why| file_error("read", path, &why))?;
    Ok(Source::new(&path.to_string_lossy(), bytes))
}
