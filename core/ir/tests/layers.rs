//! The layers of this crate import each other in one direction only.

use std::fs;
use std::path::{Path, PathBuf};

/// From the bottom up.
const LAYERS: [&str; 6] = ["support", "values", "diagnostics", "ir", "definitions", "text"];

/// What a lower layer may take from the crate's root: the names that its public signatures hold, and macros.
const ROOT_NAMES: [&str; 8] =
    ["Context", "DirectiveArguments", "DirectiveFields", "OpName", "Parser", "Print", "Printer", "ResultNames"];
const MACROS: [&str; 6] = ["bail", "dialect", "ensure", "index_type", "interface", "op"];

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(rust_files(&path));
        } else {
            files.push(path);
        }
    }
    files
}

/// The first segment of each path that starts at `crate`, outside of comments and the output of macros.
fn imported_names(source: &str) -> Vec<String> {
    let code: Vec<&str> = source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let code = code.join("\n").replace("$crate::", "");
    let mut names = Vec::new();
    for path in code.split("crate::").skip(1) {
        let list = match path.strip_prefix('{') {
            Some(rest) => rest.split('}').next().unwrap(),
            None => path.split([',', '\n']).next().unwrap(),
        };
        for item in list.split(',') {
            let name: String = item.trim().chars().take_while(|&c| c.is_alphanumeric() || c == '_').collect();
            if !name.is_empty() {
                names.push(name);
            }
        }
    }
    names
}

#[test]
fn no_layer_imports_a_higher_one() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for (level, layer) in LAYERS.iter().enumerate() {
        for file in rust_files(&source.join(layer)) {
            for name in imported_names(&fs::read_to_string(&file).unwrap()) {
                let name = name.as_str();
                let is_allowed =
                    LAYERS[..=level].contains(&name) || ROOT_NAMES.contains(&name) || MACROS.contains(&name);
                assert!(is_allowed, "{} imports `crate::{name}`", file.display());
            }
        }
    }
}

#[test]
fn imports_are_found_in_lists_and_paths() {
    let source = "use crate::{Ir, text::parse};\n// crate::hidden\nlet x = crate::values::f($crate::Type);";
    assert_eq!(imported_names(source), ["Ir", "text", "values"]);
}
