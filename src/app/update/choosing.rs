//! Asking for a path, and using the answer for what it was asked for.

use std::path::{Path, PathBuf};

use service::exports::{Output, check_outputs};
use service::spec::Diagnostics;

use super::saving::with_workspace_ending;
use crate::App;
use crate::message::OpenRequest;
use crate::model::{About, Model, PathRequest, Purpose};

impl App {
    pub(super) fn ask_for_path(&mut self, purpose: Purpose, name: String) {
        let spec = self.model.document.path.as_deref().unwrap_or(Path::new(&self.model.document.name));
        let folder = std::path::absolute(spec).ok().and_then(|spec| Some(spec.parent()?.to_owned()));
        self.model.path_request = Some(PathRequest::new(purpose, folder.unwrap_or_default(), name));
    }

    pub(super) fn ask_for_typed_path(&mut self) {
        self.ask_for_path(Purpose::Open, String::new());
        self.model.path_request.iter_mut().for_each(|request| request.awaits_dialog = false);
    }

    /// A dialog gives no path both when it is cancelled and when it fails, so the request then waits for a typed one.
    pub(super) fn path_chosen(&mut self, number: u64, path: Option<PathBuf>) {
        let Some(mut request) = self.model.path_request.take_if(|request| request.number == number) else {
            if let Some(path) = path {
                let cause = "that dialog belongs to a spec or a command that you have since left";
                self.model.problems.refuse(format!("Nothing was done with {}: {cause}.", path.display()));
            }
            return;
        };
        request.awaits_dialog = false;
        match path.map(|path| usable_path(&self.model, &request, path)) {
            Some(Ok(path)) => {
                self.model.problems.note(About::Request, None);
                match request.purpose {
                    Purpose::Open | Purpose::OpenLog => self.leave(OpenRequest::File(path)),
                    Purpose::SaveSpec => self.save_spec_to(&path),
                    Purpose::SaveWorkspace => self.save_workspace_to(&path),
                    Purpose::Export(write) => self.export_to(path, write),
                    Purpose::Tests(cover) => self.export_tests(path, cover),
                }
            }
            Some(Err(problem)) => {
                self.model.problems.note(About::Request, Some(problem.headline()));
                self.model.path_request = Some(request);
            }
            None => self.model.path_request = Some(request),
        }
    }
}

/// Of the files that are open, a spec or a workspace may replace only its own, and an export none.
fn usable_path(model: &Model, request: &PathRequest, path: PathBuf) -> Result<PathBuf, Diagnostics> {
    let spec = model.document.path.clone();
    let workspace = model.workspace.as_ref().map(|file| file.path.clone());
    let (path, protected) = match request.purpose {
        Purpose::Open | Purpose::OpenLog => return Ok(path),
        Purpose::SaveSpec => (path, [None, workspace]),
        Purpose::SaveWorkspace => (with_workspace_ending(path)?, [spec, None]),
        Purpose::Export(_) | Purpose::Tests(_) => (path, [spec, workspace]),
    };
    let included = model.included.iter().map(|document| document.path.clone());
    check_outputs([&path], protected.into_iter().chain(included).flatten().chain(logs_in_use(model)))?;
    let suggested = Path::new(&request.name).extension().unwrap_or_default().to_string_lossy();
    match request.purpose {
        Purpose::Export(_) => Output(&[&suggested]).check(&path)?,
        Purpose::Tests(_) => Output::SUITE.check(&path)?,
        _ => {}
    }
    Ok(path)
}

/// The open log, and those that named sets are made from.
fn logs_in_use(model: &Model) -> Vec<PathBuf> {
    let workspace = model.without_runs();
    let sets = workspace.named_sets.into_iter().map(|(_, set)| set).chain(workspace.operands);
    workspace.log.into_iter().chain(sets.filter_map(|set| set.log)).map(|log| log.file).collect()
}
