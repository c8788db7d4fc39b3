//! `playout lsp`: the language service, over the Language Server Protocol on standard input and output.

mod diagnostics;
mod documents;
mod project;
mod requests;

use lsp_server::{Connection, ErrorCode, Message, Notification, Response};
use lsp_types::{self as lsp, OneOf, Url};
use serde::Deserialize;
use serde_json::Value;
use service::Error;
use service::spec::plain_text;

use documents::{Documents, path_of};
use project::Project;

#[derive(Default)]
struct Server {
    documents: Documents,
    project: Project,
}

pub(crate) fn serve() -> Result<(), Error> {
    let (connection, threads) = Connection::stdio();
    let failed = |error: &dyn std::error::Error| Error::input(format!("the editor's messages broke off: {error}"));
    converse(&connection).map_err(|error| failed(&*error))?;
    drop(connection);
    threads.join().map_err(|error| failed(&error))
}

fn capabilities() -> lsp::ServerCapabilities {
    let changes = lsp::TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(lsp::TextDocumentSyncKind::FULL),
        save: Some(true.into()),
        ..Default::default()
    };
    lsp::ServerCapabilities {
        text_document_sync: Some(changes.into()),
        completion_provider: Some(lsp::CompletionOptions {
            trigger_characters: Some(vec![".".into()]),
            ..Default::default()
        }),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        rename_provider: Some(OneOf::Left(true)),
        document_symbol_provider: Some(OneOf::Left(true)),
        document_formatting_provider: Some(OneOf::Left(true)),
        ..Default::default()
    }
}

fn converse(connection: &Connection) -> Result<(), Box<dyn std::error::Error>> {
    let (start, mut server) = (connection.initialize(serde_json::to_value(capabilities())?)?, Server::default());
    let folders = start["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
    let folders = folders.chain([&start["rootUri"]]).filter_map(|uri| Url::deserialize(uri).ok()?.to_file_path().ok());
    server.project.folders = folders.collect();
    server.project.folders.dedup();
    for message in &connection.receiver {
        match message {
            Message::Request(request) if connection.handle_shutdown(&request)? => break,
            Message::Request(request) => {
                let response = match server.answer(&request.method, &request.params) {
                    Some(Ok(result)) => Response::new_ok(request.id, result),
                    Some(Err(why)) => Response::new_err(request.id, ErrorCode::RequestFailed as i32, why),
                    None => Response::new_err(request.id, ErrorCode::MethodNotFound as i32, request.method),
                };
                connection.sender.send(response.into())?;
            }
            Message::Notification(news) if news.method == "exit" => break,
            Message::Notification(news) => {
                let Some(changed) = server.take_in(&news.method, &news.params) else { continue };
                // Any open file may be in a spec with the one that changed.
                for uri in server.documents.0.keys().filter(|uri| **uri != changed).chain([&changed]) {
                    let found = lsp::PublishDiagnosticsParams::new(uri.clone(), server.diagnostics(uri), None);
                    connection
                        .sender
                        .send(Notification::new("textDocument/publishDiagnostics".into(), found).into())?;
                }
            }
            Message::Response(_) => {}
        }
    }
    Ok(())
}

impl Server {
    /// Gives the file that a notification is about.
    fn take_in(&mut self, method: &str, news: &Value) -> Option<Url> {
        let uri = Url::deserialize(&news["textDocument"]["uri"]).ok()?;
        let text = match method {
            "textDocument/didChange" => news["contentChanges"].as_array()?.last()?["text"].as_str(),
            _ => news["textDocument"]["text"].as_str(),
        };
        self.documents.0.extend(text.map(|text| (uri.clone(), plain_text(text))));
        self.documents.0.retain(|open, _| method != "textDocument/didClose" || *open != uri);
        match method {
            "textDocument/didChange" => self.project.look_at(&path_of(&uri), &self.documents),
            _ => self.project.search(&self.documents),
        }
        Some(uri)
    }
}
