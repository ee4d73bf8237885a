//! The protocol: the life of a session, its open files, and which function answers which request.
//!
//! Messages are built as JSON values. The crate `lsp-types` would add types for all of the protocol, and take longer to
//! build than the rest of the server with its other dependencies, for the dozen messages that are used here.

use std::collections::BTreeMap;
use std::io::{self, Write};

use isogloss_ir::Context;
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value as Json, json};

use super::analysis::{Analysis, Cursor};
use super::document::{Document, Encoding};
use super::{completion, hover, navigation};
use crate::LoadDialects;

/// The kind of synchronisation in which an edit carries only what has changed.
const INCREMENTAL_SYNC: u8 = 2;
/// The type of a logged message that is an error.
const ERROR_MESSAGE: u8 = 1;

/// Why a request has no result.
struct Refusal(ErrorCode, String);

fn invalid(what: &str) -> Refusal {
    Refusal(ErrorCode::InvalidParams, format!("the parameters lack {what}"))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Starting,
    Running,
    ShutDown,
}

struct OpenFile {
    document: Document,
    version: Json,
    /// `None` from an edit until it is next needed.
    analysis: Option<Analysis>,
    has_published: bool,
}

impl OpenFile {
    fn analysed(&mut self, context: &Context) -> (&Document, &Analysis) {
        (&self.document, self.analysis.get_or_insert_with(|| Analysis::new(context, &self.document)))
    }
}

pub(super) struct Server<'a> {
    context: Context,
    load_dialects: LoadDialects<'a>,
    output: &'a mut dyn Write,
    phase: Phase,
    encoding: Encoding,
    /// Whether the editor takes the symbols of a file as a tree.
    nests_symbols: bool,
    /// By their URIs.
    files: BTreeMap<String, OpenFile>,
}

impl<'a> Server<'a> {
    pub(super) fn new(context: Context, load_dialects: LoadDialects<'a>, output: &'a mut dyn Write) -> Self {
        Self {
            context,
            load_dialects,
            output,
            phase: Phase::Starting,
            encoding: Encoding::Utf16,
            nests_symbols: false,
            files: BTreeMap::new(),
        }
    }

    pub(super) fn is_shut_down(&self) -> bool {
        self.phase == Phase::ShutDown
    }

    fn tell(&mut self, method: &str, params: Json) -> io::Result<()> {
        Message::from(Notification { method: method.to_owned(), params }).write(&mut self.output)
    }

    /// Sends the diagnostics of each file that has changed since they were last sent.
    pub(super) fn publish_diagnostics(&mut self) -> io::Result<()> {
        let mut reports = Vec::new();
        let mut failures = Vec::new();
        for (uri, file) in self.files.iter_mut().filter(|(_, file)| !file.has_published) {
            failures.extend((self.load_dialects)(&mut self.context, file.document.text().as_bytes()).err());
            let (document, analysis) = file.analysed(&self.context);
            let diagnostics = analysis.diagnostics(document);
            reports.push(json!({ "uri": uri, "version": file.version, "diagnostics": diagnostics }));
            file.has_published = true;
        }
        for why in failures {
            self.tell("window/logMessage", json!({ "type": ERROR_MESSAGE, "message": why.to_string() }))?;
        }
        reports.into_iter().try_for_each(|report| self.tell("textDocument/publishDiagnostics", report))
    }

    pub(super) fn answer(&mut self, request: Request) -> io::Result<()> {
        // The request needs the analysis anyway, and a stream of requests must not hold the diagnostics back.
        self.publish_diagnostics()?;
        let response = match self.result_of(&request.method, &request.params) {
            Ok(result) => Response { id: request.id, response_result: Ok(result) },
            Err(Refusal(code, message)) => Response::new_err(request.id, code as i32, message),
        };
        Message::from(response).write(&mut self.output)
    }

    fn result_of(&mut self, method: &str, params: &Json) -> Result<Json, Refusal> {
        match (self.phase, method) {
            (Phase::Starting, "initialize") => return Ok(self.initialize(&params["capabilities"])),
            (Phase::Starting, _) => {
                return Err(Refusal(ErrorCode::ServerNotInitialized, "`initialize` must come first".into()));
            }
            (Phase::ShutDown, _) => return Err(Refusal(ErrorCode::InvalidRequest, "the server is shut down".into())),
            (Phase::Running, _) => {}
        }
        let failed = |why| Refusal(ErrorCode::RequestFailed, why);
        match method {
            "shutdown" => {
                self.phase = Phase::ShutDown;
                Ok(Json::Null)
            }
            "textDocument/definition" => Ok(navigation::definition(&self.cursor(params)?)),
            "textDocument/references" => {
                let includes_definition = params["context"]["includeDeclaration"] != false;
                Ok(navigation::references(&self.cursor(params)?, includes_definition))
            }
            "textDocument/documentHighlight" => Ok(navigation::highlights(&self.cursor(params)?)),
            "textDocument/prepareRename" => Ok(navigation::prepare_rename(&self.cursor(params)?)),
            "textDocument/rename" => {
                let name = params["newName"].as_str().ok_or_else(|| invalid("a new name"))?;
                navigation::rename(&self.cursor(params)?, name).map_err(failed)
            }
            "textDocument/hover" => Ok(hover::hover(&self.cursor(params)?)),
            "textDocument/completion" => Ok(completion::complete(&self.cursor(params)?)),
            "textDocument/documentSymbol" => {
                let nests = self.nests_symbols;
                let (document, analysis) = self.analysed(params)?;
                Ok(navigation::symbols(document, analysis, nests))
            }
            _ => Err(Refusal(ErrorCode::MethodNotFound, format!("there is no method {method:?}"))),
        }
    }

    fn initialize(&mut self, capabilities: &Json) -> Json {
        self.phase = Phase::Running;
        self.nests_symbols =
            capabilities["textDocument"]["documentSymbol"]["hierarchicalDocumentSymbolSupport"] == true;
        let offered = capabilities["general"]["positionEncodings"].as_array().into_iter().flatten();
        self.encoding = offered.filter_map(Json::as_str).find_map(Encoding::named).unwrap_or(Encoding::Utf16);
        let can_prepare = capabilities["textDocument"]["rename"]["prepareSupport"] == true;
        json!({
            "serverInfo": { "name": "isogloss-lsp", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "positionEncoding": self.encoding.name(),
                "textDocumentSync": { "openClose": true, "change": INCREMENTAL_SYNC },
                "definitionProvider": true,
                "referencesProvider": true,
                "documentHighlightProvider": true,
                "renameProvider": if can_prepare { json!({ "prepareProvider": true }) } else { json!(true) },
                "documentSymbolProvider": true,
                "hoverProvider": true,
                "completionProvider": { "triggerCharacters": [".", "%", "@", "^", "#", "!"] },
            },
        })
    }

    fn analysed(&mut self, params: &Json) -> Result<(&Document, &Analysis), Refusal> {
        let file = params["textDocument"]["uri"].as_str().and_then(|uri| self.files.get_mut(uri));
        Ok(file.ok_or_else(|| invalid("the URI of an open file"))?.analysed(&self.context))
    }

    fn cursor(&mut self, params: &Json) -> Result<Cursor<'_>, Refusal> {
        let (document, analysis) = self.analysed(params)?;
        let offset = document.offset(&params["position"]).ok_or_else(|| invalid("a position"))?;
        Ok(analysis.cursor(document, offset))
    }

    pub(super) fn take_note(&mut self, Notification { method, params }: Notification) -> io::Result<()> {
        let uri = params["textDocument"]["uri"].as_str().unwrap_or_default();
        let outcome = match method.as_str() {
            _ if self.phase != Phase::Running => Some(()),
            "textDocument/didOpen" => self.open(uri, &params["textDocument"]),
            "textDocument/didChange" => self.change(uri, &params),
            "textDocument/didClose" => {
                self.files.remove(uri);
                return self.tell("textDocument/publishDiagnostics", json!({ "uri": uri, "diagnostics": [] }));
            }
            _ => Some(()),
        };
        if outcome.is_some() {
            return Ok(());
        }
        // A notification has no answer that could carry an error.
        let message = format!("{method} for {uri:?} is malformed, or the file is not open");
        self.tell("window/logMessage", json!({ "type": ERROR_MESSAGE, "message": message }))
    }

    fn open(&mut self, uri: &str, item: &Json) -> Option<()> {
        let document = Document::new(uri, item["text"].as_str()?, self.encoding);
        let file = OpenFile { document, version: item["version"].clone(), analysis: None, has_published: false };
        self.files.insert(uri.to_owned(), file);
        Some(())
    }

    fn change(&mut self, uri: &str, params: &Json) -> Option<()> {
        let file = self.files.get_mut(uri)?;
        file.version = params["textDocument"]["version"].clone();
        file.analysis = None;
        file.has_published = false;
        params["contentChanges"].as_array()?.iter().try_for_each(|change| file.document.apply(change))
    }
}
