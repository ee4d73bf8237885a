//! Prints the defs of TableGen files as JSON, in the layout of `llvm-tblgen --dump-json`.
//!
//! Usage: `dump_json [-I DIR]... [-D MACRO]... [--quiet] FILE...`

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use isogloss_tablegen::{Evaluator, Record, Records, Value};

fn main() -> ExitCode {
    let mut evaluator = Evaluator::new();
    let mut files = Vec::new();
    let mut is_quiet = false;
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "-I" => _ = evaluator.add_include_dir(arguments.next().unwrap_or_default()),
            "-D" => _ = evaluator.define_macro(&arguments.next().unwrap_or_default()),
            "--quiet" => is_quiet = true,
            _ => files.push(argument),
        }
    }
    if let Err(error) = files.iter().try_for_each(|file| evaluator.read_file(file)) {
        eprintln!("{error}");
        return ExitCode::FAILURE;
    }
    for note in evaluator.records().dumps() {
        eprintln!("{}: note: {}", note.location, note.message);
    }
    if !is_quiet && let Err(error) = write_records(&mut BufWriter::new(io::stdout().lock()), evaluator.records()) {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn write_records(out: &mut impl Write, records: &Records) -> io::Result<()> {
    write!(out, "{{\"!tablegen_json_version\":1")?;
    for def in records.defs() {
        write!(out, ",\n{}:", quoted(def.name()))?;
        write_def(out, def)?;
    }
    writeln!(out, "}}")?;
    out.flush()
}

fn write_def(out: &mut impl Write, def: Record<'_>) -> io::Result<()> {
    let superclasses = array(def.superclasses().map(|class| quoted(class.name())));
    let open_fields = array(def.fields().filter(|field| field.may_stay_unresolved()).map(|field| quoted(field.name())));
    write!(out, "{{\"!name\":{},\"!anonymous\":{}", quoted(def.name()), def.is_anonymous())?;
    write!(out, ",\"!superclasses\":{superclasses},\"!fields\":{open_fields}")?;
    for field in def.fields() {
        write!(out, ",{}:{}", quoted(field.name()), json(field.value()))?;
    }
    write!(out, "}}")
}

fn json(value: Value<'_>) -> String {
    let object = |fields: String| format!("{{{fields},\"printable\":{}}}", quoted(&value.to_string()));
    match value {
        Value::Unset => "null".to_owned(),
        Value::Bit(_) | Value::Int(_) => value.to_string(),
        Value::String(text) => quoted(text),
        Value::Bits(list) | Value::List(list) => array(list.iter().map(json)),
        Value::Def(def) => object(format!("\"kind\":\"def\",\"def\":{}", quoted(def.name()))),
        Value::Dag(dag) => {
            let arguments = dag.arguments().map(|argument| {
                format!("[{},{}]", json(argument.value), argument.name.map_or("null".to_owned(), quoted))
            });
            let name = dag.name().map(|name| format!(",\"name\":{}", quoted(name))).unwrap_or_default();
            object(format!(
                "\"kind\":\"dag\",\"operator\":{}{name},\"args\":{}",
                json(dag.operator()),
                array(arguments)
            ))
        }
        Value::Unresolved(_) => object("\"kind\":\"complex\"".to_owned()),
    }
}

fn array(elements: impl Iterator<Item = String>) -> String {
    format!("[{}]", elements.collect::<Vec<_>>().join(","))
}

fn quoted(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 2);
    quoted.push('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            '\n' => quoted.push_str("\\n"),
            '\0'..' ' => quoted.push_str(&format!("\\u{:04x}", character as u32)),
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}
