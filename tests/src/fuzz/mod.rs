//! Fuzzing each reader, with the verifier, the printer, the passes and the writers behind it.
//!
//! Inputs are edits of sample files. An input is kept as a further sample when it draws a kind of diagnostic, or makes
//! a pair of neighbouring ops, that none has before. That steers the search without instrumenting the code.

mod exercise;
mod mutate;
mod tablegen;

use std::collections::HashSet;
use std::path::Path;

pub use exercise::Fault;
use exercise::Subject;

use crate::random::Random;
use crate::{files_under, in_repository, run_flags, without_comments};

/// The name of each reader, and the ending of its files.
pub const READERS: [(&str, &str); 6] =
    [("mlir", "mlir"), ("bytecode", "mlirbc"), ("tablegen", "td"), ("llvm", "ll"), ("sil", "sil"), ("ptx", "ptx")];

/// Larger samples would take most of the time.
const LARGEST_SAMPLE: usize = 48 << 10;

/// A text to read, and the passes to run on it if it is valid.
#[derive(Clone, Debug)]
pub struct Input {
    /// The text.
    pub text: Vec<u8>,
    /// The name and the options of each pass.
    pub passes: Vec<(String, String)>,
}

/// The search for faults behind one reader.
pub struct Fuzzer {
    subject: Subject,
    extension: &'static str,
    random: Random,
    /// Those that the reader and the verifier accept, whose edits reach furthest.
    valid: Vec<Input>,
    invalid: Vec<Input>,
    seen: HashSet<u64>,
}

impl Fuzzer {
    /// A fuzzer whose samples are the project's test files; `None` if there is no such reader.
    pub fn new(reader: &str, seed: u64) -> Option<Self> {
        let &(_, extension) = READERS.iter().find(|(name, _)| *name == reader)?;
        let (subject, random) = (Subject::new(reader)?, Random::new(seed));
        let mut fuzzer = Self { subject, extension, random, valid: vec![], invalid: vec![], seen: HashSet::new() };
        for folder in ["tests/mlir", "tests/tests/bytecode", "core/tablegen/tests"] {
            fuzzer.add_samples(&in_repository(folder));
        }
        Some(fuzzer)
    }

    /// Adds each piece of each file under `folder` that is for this reader. For MLIR that is also the IR of the files
    /// of other formats, and for bytecode the IR of all files.
    pub fn add_samples(&mut self, folder: &Path) {
        for path in files_under(folder) {
            let Some(extension) = path.extension().and_then(|extension| extension.to_str()) else { continue };
            let bytes = std::fs::read(&path).expect("the sample reads");
            if extension == "mlirbc" {
                if extension == self.extension {
                    let is_valid = self.subject.accepts(&bytes);
                    self.keep(Input { text: bytes, passes: Vec::new() }, is_valid);
                }
                continue;
            }
            let contents = String::from_utf8_lossy(&bytes).into_owned();
            let passes: Vec<_> = run_flags(&contents).iter().filter_map(|flag| self.subject.pass_of(flag)).collect();
            for piece in contents.split("// -----").filter(|piece| piece.len() <= LARGEST_SAMPLE) {
                let text = match extension == self.extension {
                    true => Some(without_comments(piece).into_bytes()),
                    false => self.subject.translate(extension, piece),
                };
                if let Some(text) = text.filter(|text| text.len() <= LARGEST_SAMPLE && !text.trim_ascii().is_empty()) {
                    let is_valid = self.subject.accepts(&text);
                    self.keep(Input { text, passes: passes.clone() }, is_valid);
                }
            }
        }
    }

    fn keep(&mut self, input: Input, is_valid: bool) {
        if is_valid { &mut self.valid } else { &mut self.invalid }.push(input);
    }

    /// How many samples it has.
    pub fn samples(&self) -> usize {
        self.valid.len() + self.invalid.len()
    }

    /// Makes the next input.
    pub fn next_input(&mut self) -> Input {
        let random = &mut self.random;
        let pool = if self.invalid.is_empty() || !random.one_in(4) { &self.valid } else { &self.invalid };
        // The smaller of two, since small inputs run faster.
        let mut input = std::cmp::min_by_key(random.pick(pool), random.pick(pool), |input| input.text.len()).clone();
        for _ in 0..*random.pick(&[1, 1, 1, 2, 2, 3, 6]) {
            let donor = &random.pick(&self.valid).text;
            let mutate = if self.subject.is_binary() { mutate::mutate_bytes } else { mutate::mutate };
            mutate(&mut input.text, donor, random);
        }
        if random.one_in(3) {
            input.passes.truncate(random.below(3));
            input.passes.push((self.subject.random_pass(random), String::new()));
        }
        input
    }

    /// Runs `input`, learns from it, and returns whether it was valid. A panic is the caller's to catch.
    pub fn run(&mut self, input: &Input) -> Result<bool, Fault> {
        let outcome = self.subject.exercise(input)?;
        let known = self.seen.len();
        self.seen.extend(outcome.features);
        if self.seen.len() > known && input.text.len() <= LARGEST_SAMPLE {
            self.keep(input.clone(), outcome.is_valid);
        }
        Ok(outcome.is_valid)
    }
}
