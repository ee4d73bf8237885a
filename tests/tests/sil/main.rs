//! The types of the `sil` dialect, the rules of its ops, and the reader of Swift's text.

mod building;
mod depth;
mod later;
mod reader;
mod rules;
mod untyped;

use isogloss::opt::Status;
use isogloss_tests::run;

/// What the tool prints for Swift's `text`, or else its errors.
fn read(text: &str) -> Result<String, String> {
    let run = run(&["--from=sil", "--verify-roundtrip"], text);
    if run.status == Status::Success { Ok(run.output) } else { Err(run.errors) }
}

/// `text` with the first, and then with the second, choice of each `{{first|second}}`.
fn twins(text: &str) -> [String; 2] {
    let choose = |second: bool| {
        let mut parts = text.split("{{");
        let start = parts.next().unwrap_or_default().to_owned();
        parts.fold(start, |whole, part| {
            let (choices, rest) = part.split_once("}}").unwrap();
            let (good, bad) = choices.split_once('|').unwrap();
            whole + if second { bad } else { good } + rest
        })
    };
    [choose(false), choose(true)]
}

/// Checks that the first twin of each text is accepted, and that the second gets an error with the message.
#[track_caller]
fn check_twins<'m>(cases: impl IntoIterator<Item = (String, &'m str)>) {
    let mut faults = Vec::new();
    for (text, message) in cases {
        let [good, bad] = twins(&text);
        faults.extend(read(&good).err().map(|errors| format!("the near miss of `{message}` is refused: {errors}")));
        match read(&bad) {
            Err(errors) if errors.lines().any(|line| line.contains(": error: ") && line.contains(message)) => {}
            other => faults.push(format!("expected `{message}`, not: {}", other.err().unwrap_or("success".into()))),
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
