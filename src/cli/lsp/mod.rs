//! `playout lsp`: the language service, over the Language Server Protocol on standard input and output.

mod documents;
mod requests;

use std::collections::BTreeSet;
use std::sync::Arc;

use lsp_server::{Connection, ErrorCode, Message, Notification, Response};
use serde_json::{Value, json};

use crate::budget::Budget;
use crate::engine::Config;
use crate::error::Error;
use crate::service;
use crate::spec::{Diagnostic, FileId, Source, Spec};
use documents::{Documents, location, range};

/// Filling in the constants runs the spec's own expressions, which may take any time.
const PATIENCE: std::time::Duration = std::time::Duration::from_secs(2);

pub(super) fn serve() -> Result<(), Error> {
    let (connection, threads) = Connection::stdio();
    let failed = |error: &dyn std::error::Error| Error::input(format!("the editor's messages broke off: {error}"));
    converse(&connection).map_err(|error| failed(&*error))?;
    drop(connection);
    threads.join().map_err(|error| failed(&error))
}

fn converse(connection: &Connection) -> Result<(), Box<dyn std::error::Error>> {
    connection.initialize(json!({
        "textDocumentSync": {"openClose": true, "change": 1, "save": true},
        "completionProvider": {"triggerCharacters": ["."]},
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "renameProvider": true,
        "documentSymbolProvider": true,
        "documentFormattingProvider": true,
    }))?;
    let (mut documents, mut stale) = (Documents::default(), BTreeSet::new());
    for message in &connection.receiver {
        match message {
            Message::Request(request) if connection.handle_shutdown(&request)? => break,
            Message::Request(request) => {
                let response = match requests::answer(&documents, &request.method, &request.params) {
                    Some(Ok(result)) => Response::new_ok(request.id, result),
                    Some(Err(why)) => Response::new_err(request.id, ErrorCode::RequestFailed as i32, why),
                    None => Response::new_err(request.id, ErrorCode::MethodNotFound as i32, request.method),
                };
                connection.sender.send(response.into())?;
            }
            Message::Notification(news) if news.method == "exit" => break,
            Message::Notification(news) => {
                // Any open file may include the one that changed.
                if let Some(uri) = documents.take_in(&news.method, &news.params) {
                    stale.extend(documents.uris().cloned().chain([uri]));
                }
            }
            Message::Response(_) => {}
        }
        for uri in std::mem::take(&mut stale) {
            let found = json!({"uri": uri, "diagnostics": diagnostics(&documents, &uri)});
            connection.sender.send(Notification::new("textDocument/publishDiagnostics".to_owned(), found).into())?;
        }
    }
    Ok(())
}

fn diagnostics(documents: &Documents, uri: &str) -> Vec<Value> {
    let Some((name, text)) = documents.get(uri) else { return Vec::new() };
    let checked = Spec::load(&name, text, documents, &[]).and_then(|spec| {
        let compile = || service::compile(Arc::new(spec), &Config::new()).map(drop);
        Budget::new(Some(PATIENCE), None).run(compile).unwrap_or(Ok(()))
    });
    let Err(problems) = checked else { return Vec::new() };
    problems.items.iter().map(|problem| diagnostic(&problems.source, uri, problem)).collect()
}

/// A mistake in another file is shown at the start of this one, with a link.
fn diagnostic(source: &Source, uri: &str, problem: &Diagnostic) -> Value {
    let (here, elsewhere) = match problem.span {
        Some(span) if span.file != FileId::MAIN => (None, Some((span, "it is here"))),
        span => (span, None),
    };
    let line = elsewhere.map(|(span, _)| format!("line {}: ", source.line_name(span))).unwrap_or_default();
    let related = elsewhere.into_iter().chain(problem.other.as_deref().copied());
    let related =
        related.filter_map(|(span, label)| Some(json!({"location": location(source, uri, span)?, "message": label})));
    json!({
        "range": range(source, here.unwrap_or_default()),
        "severity": 1,
        "source": "playout",
        "message": format!("{line}{}", problem.headline()),
        "relatedInformation": Vec::from_iter(related),
    })
}
