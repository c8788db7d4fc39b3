//! Leaving one document for another, once its unsaved work is settled, and following its file.

use std::path::{Path, PathBuf};

use service::Workers;
use service::exports::is_same_file;
use service::logs::{LogFormat, ReplayOptions};
use service::spec::Diagnostics;

use crate::App;
use crate::message::{LogView, Message, OpenRequest, Tab, UnsavedChoice};
use crate::model::{Document, Layout, Model, OpenLog, Study, TraceSource, WorkspaceFile};
use crate::watch::Watch;
use crate::workspace::{self, Workspace};

const MOST_RECENT: usize = 10;

impl App {
    pub(crate) fn leave(&mut self, open_request: OpenRequest) {
        match open_request {
            // A log joins the spec, and replaces nothing.
            OpenRequest::File(path) if LogFormat::of(&path).is_some() => self.open_log(path),
            _ => {
                // Work counts as saved only if its file is there at this moment.
                self.reload();
                self.model.workspace.take_if(|file| !file.path.exists());
                if self.model.would_lose_work() {
                    self.model.open_request = Some(open_request);
                } else {
                    self.depart(open_request);
                }
            }
        }
    }

    pub(super) fn settle(&mut self, unsaved_choice: UnsavedChoice) {
        match unsaved_choice {
            UnsavedChoice::Save if self.model.documents().any(Document::is_unsaved) => self.save_spec(),
            UnsavedChoice::Save => self.save_workspace(),
            UnsavedChoice::Discard => {
                self.model.open_request.take().map_or((), |open_request| self.depart(open_request))
            }
            UnsavedChoice::Stay => self.model.open_request = None,
        }
    }

    pub(super) fn depart(&mut self, open_request: OpenRequest) {
        let (bundle, workers) = (self.model.bundle, &self.workers);
        let new = |document| Model::new(bundle, document, workers);
        let opened = match &open_request {
            OpenRequest::File(path) if workspace::has_ending(path) => load(bundle, path, workers),
            OpenRequest::File(path) => Document::open(path).map(new),
            OpenRequest::Recovered(copy) => load(bundle, copy, workers).map(|model| Model { workspace: None, ..model }),
            OpenRequest::Example(number) => {
                Ok(new(Document::unfiled(bundle.examples[*number].file, bundle.examples[*number].text)))
            }
            OpenRequest::New => Ok(new(Document::unfiled("untitled.ron", bundle.template))),
            OpenRequest::Drafted { name, text } => {
                let mut document = Document::unfiled(name, "");
                document.resume("", text);
                Ok(new(document))
            }
            OpenRequest::Quit => return self.is_closing = true,
        };
        match opened {
            Ok(model) => self.replace_model(model),
            Err(problem) => return self.model.problems.refuse(problem.headline()),
        }
        match open_request {
            OpenRequest::File(path) => self.remember(&path),
            OpenRequest::New => self.model.show(Tab::Source),
            OpenRequest::Drafted { .. } => {
                // What always follows was judged on whole traces.
                let options = ReplayOptions { complete: true, ..ReplayOptions::default() };
                self.model.log.iter_mut().for_each(|log| (log.options, log.view) = (options, LogView::Verdicts));
                self.model.show(Tab::Source);
            }
            OpenRequest::Example(number) => {
                self.model.notice = self.model.bundle.examples[number]
                    .text
                    .lines()
                    .find_map(|line| line.strip_prefix("// ").filter(|it| it.starts_with("Try:")))
                    .map(str::to_owned)
            }
            OpenRequest::Recovered(copy) => self.adopt_copy(&copy),
            OpenRequest::Quit => {}
        }
    }

    fn replace_model(&mut self, model: Model) {
        let mut old = std::mem::replace(&mut self.model, model);
        let model = &mut self.model;
        (model.driving, model.limits, model.history) =
            (old.driving, old.limits.clone(), std::mem::take(&mut old.history));
        model.layout = model.pending.layout.take().map_or_else(|| old.layout.clone(), |it| Layout::of(&it));
        // People open the log first as often as the spec.
        if !model.pending.is_due && old.log.is_some() {
            model.log = old.log.take().map(|log| OpenLog { stepped: None, ..log });
            model.study.source = if old.study.source.is_log() { TraceSource::Log } else { TraceSource::Failing };
        }
        (model.exports, model.problems) = (old.exports, old.problems.of_the_window());
        self.derived = Default::default();
        self.watch();
    }

    fn open_log(&mut self, path: PathBuf) {
        self.remember(&path);
        // To read a file again is not to pick its columns again.
        let same = self.model.log.take().filter(|log| is_same_file(&log.path, &path));
        self.model.log = Some(same.map_or_else(|| OpenLog::new(path), |log| OpenLog::of_source(&log.source())));
        self.model.study = Study { source: TraceSource::Log, ..Study::default() };
        self.model.selection.clear();
        self.model.show(Tab::Log);
    }

    pub(super) fn remember(&mut self, path: &Path) {
        let (Ok(path), recent) = (path.canonicalize(), &mut self.model.history.recent) else { return };
        recent.retain(|other| *other != path);
        recent.insert(0, path);
        recent.truncate(MOST_RECENT);
    }

    pub(super) fn reload(&mut self) {
        let changed: Vec<_> =
            self.model.documents_mut().filter_map(|it| it.reload().then(|| it.name.clone())).collect();
        if let Some(name) = changed.first() {
            self.model.notice = Some(format!("{name} changed on disk, and was reloaded."));
        }
    }

    pub(super) fn watch(&mut self) {
        let watch = |path| {
            let outbox = self.outbox.clone();
            Watch::start(path, move || outbox.send(Message::FileChanged))
        };
        self.watches = self.model.documents().filter_map(|document| document.path.clone()).map(watch).collect();
    }
}

fn load(bundle: &'static crate::Bundle, path: &Path, workers: &Workers) -> Result<Model, Diagnostics> {
    let workspace = Workspace::read(path)?;
    let refusal =
        |problem: Diagnostics| Diagnostics::plain(format!("{} was not opened: {}", path.display(), problem.headline()));
    let model = Model::from_workspace(bundle, &workspace, workers).map_err(refusal)?;
    Ok(Model { workspace: Some(WorkspaceFile::new(path, model.workspace())), ..model })
}
