//! Saving the spec and the workspace.

use std::path::{Path, PathBuf};

use service::exports::is_same_file;
use service::spec::Diagnostics;

use crate::message::OpenRequest;
use crate::model::{About, Document, Purpose, WorkspaceFile};
use crate::{App, workspace};

impl App {
    /// Saves every file of the spec that has edits.
    pub(super) fn save_spec(&mut self) {
        let model = &mut self.model;
        model.attempt += u64::from(model.broken.is_some());
        let has_others = model.included.iter().any(Document::is_unsaved);
        for document in model.included.iter_mut().filter(|it| it.is_unsaved()) {
            let failure = document.path.clone().and_then(|path| document.save_to(&path).err());
            model.problems.note(About::Document(document.number), failure.as_ref().map(Diagnostics::headline));
        }
        match model.document.path.clone() {
            _ if has_others && !model.document.is_unsaved() => {
                model.open_request.take().into_iter().for_each(|open_request| self.leave(open_request));
            }
            Some(path) => self.save_spec_to(&path),
            None => self.save_spec_as(),
        }
    }

    pub(super) fn save_spec_as(&mut self) {
        self.ask_for_path(Purpose::SaveSpec, self.model.document.name.clone());
    }

    pub(super) fn save_spec_to(&mut self, path: &Path) {
        let failure = self.model.document.save_to(path).err().map(|problem| problem.headline());
        if self.model.problems.note(About::Document(self.model.document.number), failure) {
            self.watch();
            self.after_saving(path);
        }
    }

    pub(super) fn save_workspace(&mut self) {
        match self.model.workspace.as_ref().map(|file| file.path.clone()) {
            Some(path) => self.save_workspace_to(&path),
            None => self.save_workspace_as(),
        }
    }

    pub(super) fn save_workspace_as(&mut self) {
        let name = format!("{}.{}", self.model.document.stem(), workspace::EXTENSION);
        self.ask_for_path(Purpose::SaveWorkspace, name);
    }

    pub(super) fn save_workspace_to(&mut self, path: &Path) {
        match self.model.workspace.as_mut().filter(|file| is_same_file(&file.path, path) && file.has_changed()) {
            Some(file) => file.has_clash = true,
            None => self.write_workspace(path),
        }
    }

    pub(super) fn resolve_workspace(&mut self, keeps_mine: bool) {
        let Some(path) = self.model.workspace.as_ref().map(|file| file.path.clone()) else { return };
        if keeps_mine {
            self.write_workspace(&path);
        } else if self.model.documents().any(Document::is_unsaved) {
            self.leave(OpenRequest::File(path));
        } else {
            self.depart(OpenRequest::File(path));
        }
    }

    fn write_workspace(&mut self, path: &Path) {
        let workspace = self.model.workspace();
        if self.model.problems.note(About::Workspace, workspace.write(path).err().map(|it| it.headline())) {
            self.model.notice = Some(format!("Wrote {}.", path.display()));
            self.model.workspace = Some(WorkspaceFile::new(path, workspace));
            self.after_saving(path);
        }
    }

    fn after_saving(&mut self, path: &Path) {
        self.remember(path);
        if let Some(open_request) = self.model.open_request.take() {
            self.leave(open_request);
        }
    }
}

/// The ending is what tells a workspace from a spec, so it is added where it is missing.
pub(super) fn with_workspace_ending(path: PathBuf) -> Result<PathBuf, Diagnostics> {
    if workspace::has_ending(&path) {
        return Ok(path);
    }
    let file = path.with_added_extension(workspace::EXTENSION);
    if file.exists() {
        return Err(Diagnostics::plain(format!("{} exists; choose it by its full name to replace it", file.display())));
    }
    Ok(file)
}
