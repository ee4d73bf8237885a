//! The documentation stays true: its Rust snippets are tested, its quotations are current, and its links lead somewhere.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use isogloss_tests::{files_under, in_repository};
use regex::Regex;

/// The pages that quote an example crate, each with that crate. The snippets of all other pages are doctests.
const QUOTING_PAGES: [(&str, &str); 9] = [
    ("docs/guide/02-first-dialect.md", "examples/modint"),
    ("docs/guide/03-folds-and-patterns.md", "examples/modint"),
    ("docs/guide/04-passes.md", "examples/modint"),
    ("docs/guide/05-lowering.md", "examples/modint"),
    ("docs/guide/06-running.md", "examples/modint"),
    ("docs/guide/07-testing.md", "examples/modint"),
    ("docs/guide/08-machine-dialect.md", "examples/mach"),
    ("docs/guide/09-compiler.md", "examples/tally"),
    ("docs/guide/10-collector.md", "examples/sprig"),
];

fn read(path: impl AsRef<Path>) -> String {
    let path = path.as_ref();
    std::fs::read_to_string(path).unwrap_or_else(|why| panic!("{}: {why}", path.display()))
}

/// The paths of all pages, relative to the repository.
fn pages() -> Vec<String> {
    let mut pages = vec!["README.md".to_owned(), "CHANGELOG.md".to_owned()];
    for path in files_under(&in_repository("docs")) {
        if path.extension().is_some_and(|extension| extension == "md") {
            pages.push(path.strip_prefix(in_repository("")).unwrap().to_str().unwrap().replace('\\', "/"));
        }
    }
    pages
}

/// A fenced block of code.
#[derive(Default)]
struct Snippet {
    /// The prose between the previous snippet and this one.
    introduction: String,
    /// What follows the opening fence, such as `rust,no_run`.
    language: String,
    code: String,
}

impl Snippet {
    fn is_rust(&self) -> bool {
        self.language.split(',').next() == Some("rust")
    }
}

struct Page {
    snippets: Vec<Snippet>,
    /// All lines outside the snippets.
    prose: String,
}

impl Page {
    fn read(path: &Path) -> Self {
        let mut page = Self { snippets: Vec::new(), prose: String::new() };
        let mut snippet = Snippet::default();
        let mut is_in_code = false;
        for line in read(path).split_inclusive('\n') {
            if let Some(language) = line.strip_prefix("```") {
                if is_in_code {
                    page.snippets.push(std::mem::take(&mut snippet));
                } else {
                    snippet.language = language.trim().to_owned();
                }
                is_in_code = !is_in_code;
            } else if is_in_code {
                snippet.code.push_str(line);
            } else {
                snippet.introduction.push_str(line);
                page.prose.push_str(line);
            }
        }
        assert!(!is_in_code, "{} ends inside a block of code", path.display());
        page
    }

    /// The anchors that GitHub gives to the headings.
    fn anchors(&self) -> Vec<String> {
        let mut anchors = Vec::new();
        for heading in self.prose.lines().filter(|line| line.starts_with('#')) {
            let title = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
            anchors.push(title.chars().filter(|&c| c.is_alphanumeric() || c == '-' || c == '_').collect());
        }
        anchors
    }
}

#[test]
fn each_rust_snippet_is_tested_and_shows_its_imports() {
    let doctested = read(in_repository("tests/src/manual.rs"));
    for name in pages() {
        // The generated pages repeat doc comments, which the doctests of their own crates cover.
        if name.starts_with("docs/dialects/") || QUOTING_PAGES.iter().any(|(page, _)| *page == name) {
            continue;
        }
        for snippet in Page::read(&in_repository(&name)).snippets.iter().filter(|snippet| snippet.is_rust()) {
            let code = &snippet.code;
            assert!(doctested.contains(&format!("\"../../{name}\"")), "add {name} to tests/src/manual.rs");
            assert!(!snippet.language.contains("ignore"), "{name} has a snippet that is not compiled:\n{code}");
            assert!(!code.lines().any(|line| line.starts_with("# use ")), "{name} hides an import:\n{code}");
        }
    }
}

/// Splits Rust code into the paths that its unindented `use` declarations import, and the remaining lines.
fn split_imports(code: &str) -> (BTreeSet<String>, String) {
    let declaration = Regex::new(r"(?m)^use ([^;{]+)(?:\{([^;]*)\})?;\n").unwrap();
    let mut paths = BTreeSet::new();
    for found in declaration.captures_iter(code) {
        let prefix = &found[1];
        let Some(list) = found.get(2) else {
            paths.insert(prefix.to_owned());
            continue;
        };
        for name in list.as_str().split(',').map(str::trim).filter(|name| !name.is_empty()) {
            let path = format!("{prefix}{name}");
            paths.insert(path.trim_end_matches("::self").to_owned());
        }
    }
    (paths, declaration.replace_all(code, "").into_owned())
}

/// Whether `code` needs the import of `path`, as far as its text can tell. A glob import may always be needed.
fn needs_import(code: &str, path: &str) -> bool {
    let name = path.rsplit([':', ' ']).next().unwrap();
    if name == "*" {
        return true;
    }
    // `interfaces(..)` is an option of `#[op]`, and no use of the module of that name.
    let code = code.replace("interfaces(", "(");
    // A name in lower case may also be a variable, so it counts only as a macro, a function or a module.
    let pattern = if name.starts_with(char::is_lowercase) {
        format!(r"#\[{name}\b|[^\w.:]{name}(!|\(|::)")
    } else {
        format!(r"[^\w:]{name}\b")
    };
    let without_comments = Regex::new("//.*").unwrap().replace_all(&code, "");
    Regex::new(&pattern).unwrap().is_match(&format!(" {without_comments}"))
}

/// Checks that a Rust snippet is an excerpt of `file`, and that it shows those imports of the file that it needs.
fn check_excerpt(page: &str, snippet: &str, file: &Path) {
    let (shown_imports, excerpt) = split_imports(snippet);
    let (file_imports, file_code) = split_imports(&read(file));
    let problem = format!("{page} quotes {}, but", file.display());

    let is_quoted = if file.ends_with("modint/src/lib.rs") {
        // The chapters add lines to this file one by one, so each may show only some of them.
        let mut file_lines = file_code.lines();
        excerpt.lines().all(|line| file_lines.any(|file_line| file_line == line))
    } else {
        file_code.contains(excerpt.trim_start_matches('\n'))
    };
    assert!(is_quoted, "{problem} this is not in that file:\n{excerpt}");

    for path in &shown_imports {
        assert!(file_imports.contains(path), "{problem} that file does not import {path}");
    }
    for path in file_imports.difference(&shown_imports) {
        // The declaration of a module needs no imports, not even the prelude.
        let is_needed = !excerpt.starts_with("pub mod ") && needs_import(&excerpt, path);
        assert!(!is_needed, "{problem} this excerpt lacks `use {path};`:\n{excerpt}");
    }
}

/// The snippets of a page that quote a crate, each with the file that the prose named last before it.
fn quotations(page: &str, example: &str) -> Vec<(Snippet, PathBuf)> {
    let mut quotations = Vec::new();
    let mut file = None;
    for snippet in Page::read(&in_repository(page)).snippets {
        for in_backticks in snippet.introduction.split('`').skip(1).step_by(2) {
            let path = in_repository(example).join(in_backticks);
            if path.is_file() {
                file = Some(path);
            }
        }
        // The tests of the example crate itself run the `console` blocks.
        if !matches!(snippet.language.as_str(), "console" | "sh" | "text") {
            let file = file.clone().unwrap_or_else(|| panic!("{page} names no file before:\n{}", snippet.code));
            quotations.push((snippet, file));
        }
    }
    quotations
}

#[test]
fn each_quotation_is_in_the_file_that_is_named_before_it() {
    for (page, example) in QUOTING_PAGES {
        let quotations = quotations(page, example);
        assert!(!quotations.is_empty(), "{page} quotes nothing");
        for (snippet, file) in quotations {
            let code = &snippet.code;
            if snippet.is_rust() {
                check_excerpt(page, code, &file);
            } else {
                assert!(read(&file).contains(code), "{page} quotes {}, which lacks:\n{code}", file.display());
            }
        }
    }
}

/// A reader who copies the snippets must end up with the whole crate.
#[test]
fn the_guide_shows_each_file_of_its_first_dialect_in_full() {
    let mut shown = BTreeSet::new();
    for (page, example) in QUOTING_PAGES {
        shown.extend(quotations(page, example).into_iter().map(|(snippet, _)| snippet.code));
    }
    for folder in ["examples/modint/src", "examples/modint/programs"] {
        for file in files_under(&in_repository(folder)) {
            assert!(shown.contains(&read(&file)), "no chapter shows all of {}", file.display());
        }
    }
}

#[test]
fn each_relative_link_leads_to_a_file_and_a_heading() {
    let link = Regex::new(r"\]\(([^)\s]+)\)").unwrap();
    let inline_code = Regex::new(r"``.+?``|`[^`]+`").unwrap();
    let mut broken = Vec::new();
    for name in pages() {
        let path = in_repository(&name);
        let prose = Page::read(&path).prose;
        for found in link.captures_iter(&inline_code.replace_all(&prose, "code")) {
            let target = &found[1];
            if target.contains("://") {
                continue;
            }
            let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
            let file = if file.is_empty() { path.clone() } else { path.parent().unwrap().join(file) };
            let resolves =
                file.exists() && (anchor.is_empty() || Page::read(&file).anchors().iter().any(|it| it == anchor));
            if !resolves {
                broken.push(format!("{name}: {target}"));
            }
        }
    }
    assert!(broken.is_empty(), "these links lead nowhere:\n{}", broken.join("\n"));
}

#[test]
fn the_index_links_to_each_page() {
    let index = read(in_repository("docs/README.md"));
    for name in pages() {
        let Some(name) = name.strip_prefix("docs/") else { continue };
        if name != "README.md" && !name.starts_with("dialects/") {
            assert!(index.contains(&format!("]({name})")), "docs/README.md does not link to {name}");
        }
    }
}
