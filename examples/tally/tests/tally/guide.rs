//! The guide shows this crate as it is.

use crate::{repository, tool};

/// Each fenced block of the guide: the text before it, its language, and its lines.
fn blocks(guide: &str) -> Vec<(&str, &str, &str)> {
    let pieces: Vec<_> = guide.split("```").collect();
    let pairs = pieces.chunks_exact(2);
    pairs.filter_map(|pair| pair[1].split_once('\n').map(|(language, code)| (pair[0], language, code))).collect()
}

#[test]
fn each_excerpt_and_each_output_is_real() {
    let guide = std::fs::read_to_string(repository().join("docs/guide/09-compiler.md")).unwrap();
    let (mut file, mut count) = (String::new(), 0);
    for (before, language, code) in blocks(&guide) {
        let named = before.split('`').skip(1).step_by(2).map(|name| repository().join("examples/tally").join(name));
        if let Some(path) = named.filter(|path| path.is_file()).last() {
            file = std::fs::read_to_string(path).unwrap();
        }
        if let Some((command, shown)) =
            code.strip_prefix("$ cargo run -qp tally -- ").and_then(|it| it.split_once('\n'))
        {
            let run = tool(&command.split(' ').collect::<Vec<_>>());
            let printed = String::from_utf8([run.stdout, run.stderr].concat()).unwrap();
            let is_shown = if shown.contains("...\n") {
                shown.split("...\n").all(|it| printed.contains(it))
            } else {
                shown == printed
            };
            assert!(is_shown, "{command} prints:\n{printed}");
            count += 1;
        } else {
            assert!(matches!(language, "sh" | "text") || file.contains(code), "this is not in the crate:\n{code}");
        }
    }
    assert!(count > 0);
}
