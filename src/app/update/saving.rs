//! Saving the spec and the workspace.

use std::path::{Path, PathBuf};

use crate::app::App;
use crate::app::model::{Document, Purpose};
use crate::formats::workspace;
use crate::spec::Diagnostics;

impl App {
    /// Saves every file of the spec that has edits.
    pub(super) fn save_spec(&mut self) {
        let model = &mut self.model;
        model.attempt += u64::from(model.broken.is_some());
        let has_others = model.included.iter().any(Document::is_unsaved);
        let unsaved = model.included.iter_mut().filter(|it| it.is_unsaved());
        let failures: Vec<_> = unsaved.filter_map(|it| it.save_to(&it.path.clone()?).err()).collect();
        match model.document.path.clone() {
            _ if has_others && !model.document.is_unsaved() => {
                model.problem = None;
                model.departure.take().into_iter().for_each(|departure| self.leave(departure));
            }
            Some(path) => self.save_spec_to(&path),
            None => self.save_spec_as(),
        }
        self.model.problem = failures.first().map(Diagnostics::headline).or(self.model.problem.take());
    }

    pub(super) fn save_spec_as(&mut self) {
        self.ask_for_path(Purpose::SaveSpec, self.model.document.name.clone());
    }

    pub(super) fn save_spec_to(&mut self, path: &Path) {
        self.model.problem = self.model.document.save_to(path).err().map(|problem| problem.headline());
        if self.model.problem.is_none() {
            self.watch();
            self.after_saving(path);
        }
    }

    pub(super) fn save_workspace(&mut self) {
        match self.model.workspace.as_ref().map(|(path, _)| path.clone()) {
            Some(path) => self.save_workspace_to(&path),
            None => self.save_workspace_as(),
        }
    }

    pub(super) fn save_workspace_as(&mut self) {
        let name = format!("{}.{}", self.model.document.stem(), workspace::EXTENSION);
        self.ask_for_path(Purpose::SaveWorkspace, name);
    }

    pub(super) fn save_workspace_to(&mut self, path: &Path) {
        let workspace = self.model.workspace();
        self.model.problem = workspace.write(path).err().map(|problem| problem.headline());
        if self.model.problem.is_none() {
            self.model.notice = Some(format!("Wrote {}.", path.display()));
            self.model.workspace = Some((path.to_owned(), workspace));
            self.after_saving(path);
        }
    }

    fn after_saving(&mut self, path: &Path) {
        self.remember(path);
        if let Some(departure) = self.model.departure.take() {
            self.leave(departure);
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
