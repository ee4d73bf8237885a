//! The language server, driven as an editor would.

use std::io::Cursor;

use isogloss_tests::context;
use isogloss_tests::random::Random;
use serde_json::{Value as Json, json};

const URI: &str = "file:///a.mlir";

const SAMPLE: &str = r#"!word = i64
module @library {
  func.func private @twice(i1)
}
func.func @twice(%value: !word) -> i64 {
  "t.note"() {text = "𝛑 %value @twice", to = @library::@twice} : () -> () %sum = arith.addi %value, %value : i64 loc("a.c":1:1)
  cf.br ^exit
^exit:
  return %sum : i64
}
"func.func"() <{sym_name = "main", function_type = (i64) -> ()}> ({
^entry(%value: i64):
  %pair:2 = "t.pair"() {user = @main} : () -> (i8, !word)
  %y = func.call @twice(%pair#1) : (i64) -> i64
  func.return
}) : () -> ()
"#;

/// Opens `text`, sends `messages`, and returns all that the server says after `initialize`.
fn session(capabilities: Json, text: &str, messages: Vec<Json>) -> Vec<Json> {
    let opening = [
        json!({"id": 0, "method": "initialize", "params": {"capabilities": capabilities}}),
        json!({"method": "textDocument/didOpen", "params": {"textDocument": {"uri": URI, "version": 1, "text": text}}}),
    ];
    let closing = [json!({"id": 2, "method": "shutdown"}), json!({"method": "exit"})];
    let framed = opening.into_iter().chain(messages).chain(closing).map(|message| message.to_string());
    let input: String = framed.map(|body| format!("Content-Length: {}\r\n\r\n{body}", body.len())).collect();
    let mut output = Vec::new();
    isogloss::lsp::run(context(), Cursor::new(input), &mut output).unwrap();
    let output = String::from_utf8(output).unwrap();
    let bodies = output.split("Content-Length: ").skip(2).map(|message| message.split_once("\r\n\r\n").unwrap().1);
    bodies.map(|body| serde_json::from_str(body).unwrap()).collect()
}

fn position(text: &str, offset: usize) -> Json {
    let before = text[..offset].replace("\r\n", "\n").replace('\r', "\n");
    json!({"line": before.matches('\n').count(), "character": before.rsplit('\n').next().unwrap().encode_utf16().count()})
}

fn offset(text: &str, wanted: &Json) -> usize {
    (0..=text.len()).find(|&at| text.is_char_boundary(at) && position(text, at) == *wanted).unwrap()
}

/// The answer to a request at the `|` of `place`, which is a piece of `text`.
fn ask(text: &str, method: &str, place: &str, mut params: Json) -> Json {
    let at = text.find(&place.replace('|', "")).unwrap() + place.find('|').unwrap();
    params["textDocument"] = json!({"uri": URI});
    params["position"] = position(text, at);
    let request = json!({"id": 1, "method": format!("textDocument/{method}"), "params": params});
    session(json!({}), text, vec![request]).into_iter().find(|message| message["id"] == 1).unwrap()
}

/// The text from the start of `range` to the end of its line.
fn text_from<'t>(text: &'t str, range: &Json) -> &'t str {
    text[offset(text, &range["start"])..].lines().next().unwrap()
}

fn last_diagnostics(messages: &[Json]) -> &Json {
    &messages.iter().rfind(|message| message["method"] == "textDocument/publishDiagnostics").unwrap()["params"]["diagnostics"]
}

#[test]
fn diagnostics_have_the_right_columns_in_each_encoding() {
    assert_eq!(*last_diagnostics(&session(json!({}), SAMPLE, vec![])), json!([]));
    let text = "\u{feff}// é\r\n\"t.a\"() {s = \"𝛑\"} : () -> () func.return loc(\"b.c\":7:7)\n// -----\nmodule ? {}";
    for (encoding, column) in [("utf-8", 32), ("utf-16", 30), ("utf-32", 29)] {
        let messages = session(json!({"general": {"positionEncodings": [encoding]}}), text, vec![]);
        let ranges: Vec<_> =
            last_diagnostics(&messages).as_array().unwrap().iter().map(|found| found["range"].clone()).collect();
        let range = |line, start, length| json!({"start": {"line": line, "character": start}, "end": {"line": line, "character": start + length}});
        assert_eq!(ranges, [range(1, column, "func.return".len()), range(3, 7, 1)]);
    }
}

#[test]
fn edits_give_the_same_diagnostics_as_opening_their_result() {
    for seed in 0..20 {
        let mut random = Random::new(seed);
        let mut text = SAMPLE.to_owned();
        let mut edits = Vec::new();
        for _ in 0..10 {
            let is_place = |&at: &usize| {
                text.is_char_boundary(at) && !(text[..at].ends_with('\r') && text[at..].starts_with('\n'))
            };
            let places: Vec<_> = (0..=text.len()).filter(is_place).collect();
            let first = random.below(places.len());
            let (start, end) = (places[first], places[(first + random.below(20)).min(places.len() - 1)]);
            let new = *random.pick(&["", "\n", "\r\n", "\r", "𝛑", "é\n?", "}", "%"]);
            let change = json!({"range": {"start": position(&text, start), "end": position(&text, end)}, "text": new});
            edits.push(json!({"method": "textDocument/didChange", "params": {"textDocument": {"uri": URI}, "contentChanges": [change]}}));
            text.replace_range(start..end, new);
        }
        // No request may panic, wherever it points in broken text.
        for method in ["definition", "references", "hover", "completion", "rename", "documentSymbol"].repeat(10) {
            let place = position(&text, text.floor_char_boundary(random.below(text.len())));
            let params = json!({"textDocument": {"uri": URI}, "position": place, "newName": "new"});
            edits.push(json!({"id": 1, "method": format!("textDocument/{method}"), "params": params}));
        }
        assert_eq!(
            last_diagnostics(&session(json!({}), SAMPLE, edits)),
            last_diagnostics(&session(json!({}), &text, vec![])),
            "seed {seed}"
        );
    }
}

#[test]
fn each_kind_of_name_leads_to_its_definition() {
    for (place, wanted) in [
        ("return %s|um", "%sum = arith.addi"),
        ("addi %value|,", "%value: !word"),
        ("%pair#|1", "%pair:2"),
        ("br |^exit", "^exit:"),
        ("call @t|wice", "@twice(%value"),
        ("::@t|wice", "@twice(i1)"),
        ("@lib|rary::", "@library {"),
        ("user = @m|ain", "\"main\""),
        ("i8, !w|ord", "!word = i64"),
    ] {
        let found = ask(SAMPLE, "definition", place, json!({}));
        assert!(text_from(SAMPLE, &found["result"]["range"]).starts_with(wanted), "{place}: {found}");
    }
    assert_eq!(ask(SAMPLE, "definition", "𝛑 %v|alue", json!({}))["result"], Json::Null);
}

#[test]
fn names_are_found_in_and_around_broken_ops() {
    let text = "func.func @f(%x i64) {\n  %y = arith.addi %x ?\n  \"t.a\"(%y) {f = @f} : (i8) -> ()\n}";
    for (place, wanted) in [("(|%y)", "%y = "), ("|%x ?", "%x i64"), ("= |@f", "@f(")] {
        assert!(
            text_from(text, &ask(text, "definition", place, json!({}))["result"]["range"]).starts_with(wanted),
            "{place}"
        );
    }
}

#[test]
fn references_keep_to_their_scope() {
    let count = |place, with_definition| {
        let found = ask(SAMPLE, "references", place, json!({"context": {"includeDeclaration": with_definition}}));
        found["result"].as_array().unwrap().len()
    };
    assert_eq!([count("(|%value: !", false), count("(|%value: !", true), count("entry(|%value", false)], [2, 3, 0]);
    assert_eq!([count("|@twice(%value", false), count("|@twice(i1", false), count("|!word =", false)], [1, 1, 2]);
}

#[test]
fn a_renamed_file_is_still_valid() {
    for (place, name, wanted, count) in [
        ("addi |%value", "input", "%input", 3),
        ("|%pair#1", "%both", "%both", 2),
        ("|^exit:", "done", "^done", 2),
        ("call |@twice", "two times", "@\"two times\"", 2),
        ("user = |@main", "@start", "start", 2),
        ("|!word =", "long", "!long", 3),
    ] {
        let answer = ask(SAMPLE, "rename", place, json!({"newName": name}));
        let mut text = SAMPLE.to_owned();
        for edit in answer["result"]["changes"][URI].as_array().unwrap().iter().rev() {
            let range = offset(SAMPLE, &edit["range"]["start"])..offset(SAMPLE, &edit["range"]["end"]);
            text.replace_range(range, edit["newText"].as_str().unwrap());
        }
        assert_eq!(text.matches(wanted).count(), count, "{text}");
        isogloss_tests::read(&text);
    }
}

#[test]
fn a_rename_that_would_break_the_file_is_refused() {
    for (place, name) in [
        ("addi |%value", "sum"),
        ("addi |%value", "a b"),
        ("call |@twice", "main"),
        ("|!word =", "a.b"),
        ("arith.|addi", "x"),
    ] {
        assert!(ask(SAMPLE, "rename", place, json!({"newName": name}))["error"]["message"].is_string(), "{place}");
    }
    assert!(
        ask(SAMPLE, "rename", "addi |%value", json!({"newName": "y"}))["result"].is_object(),
        "`%y` is of another function"
    );
}

#[test]
fn hover_shows_the_type_and_the_documentation() {
    let hover =
        |place| ask(SAMPLE, "hover", place, json!({}))["result"]["contents"]["value"].as_str().unwrap().to_owned();
    let documentation = context().op_name("arith.addi").unwrap().description().documentation();
    assert!(hover("return |%sum").contains("%sum : i64") && hover("return |%sum").contains(documentation));
    assert!(hover("arith.|addi").contains("(i64, i64) -> (i64)") && hover("arith.|addi").contains(documentation));
    assert!(hover("|%pair#1").contains("%pair#1 : i64") && hover("|%pair:2").contains("i8, i64"));
    assert!(hover("  |return").contains("func.return"));
}

#[test]
fn completion_offers_what_fits_the_place() {
    let text = "func.func @f(%x: i8) {\n  %a = arith.mu\n  ret\n  call @\n  \"t.a\"(%\n  %late = \"t.b\"() : () -> i1 // arith.\n}";
    let labels = |place| -> Vec<String> {
        let answer = ask(text, "completion", place, json!({}));
        answer["result"]["items"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|item| item["label"].as_str().unwrap().to_owned())
            .collect()
    };
    assert!(
        labels("arith.mu|").contains(&"arith.muli".into())
            && labels("arith.mu|").iter().all(|label| label.starts_with("arith."))
    );
    assert!(labels("ret|").contains(&"return".into()) && labels("ret|").contains(&"func.return".into()));
    assert_eq!(labels("call @|"), ["@f"]);
    assert!(labels("\"(%|").contains(&"%x".into()) && !labels("\"(%|").contains(&"%late".into()));
    assert!(labels("// arith.|").is_empty());
}

#[test]
fn symbols_are_a_tree_or_a_list_as_the_editor_asks() {
    let symbols = |nests: bool| {
        let capabilities = json!({"textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": nests}}});
        let request =
            json!({"id": 1, "method": "textDocument/documentSymbol", "params": {"textDocument": {"uri": URI}}});
        session(capabilities, SAMPLE, vec![request]).into_iter().find(|message| message["id"] == 1).unwrap()["result"]
            .take()
    };
    let names = |list: &Json| {
        list.as_array().unwrap().iter().map(|symbol| symbol["name"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(names(&symbols(false)), ["library", "twice", "twice", "main"]);
    assert_eq!(names(&symbols(true)), ["library", "twice", "main"]);
    assert_eq!(names(&symbols(true)[0]["children"]), ["twice"]);
}

#[test]
fn wrong_requests_get_errors_and_the_session_goes_on() {
    let requests =
        vec![json!({"id": 1, "method": "no/such"}), json!({"id": 1, "method": "textDocument/hover", "params": {}})];
    let answers = session(json!({}), "", requests);
    let codes: Vec<_> =
        answers.iter().filter(|message| message["id"] == 1).map(|message| message["error"]["code"].clone()).collect();
    assert_eq!(codes, [-32601, -32602]);
}
