//! Opening, saving and watching specs, logs and workspaces.

use std::path::{Path, PathBuf};

use notify::Watcher;

use crate::app::App;
use crate::app::examples::{EXAMPLES, TEMPLATE};
use crate::app::message::{Departure, Message, Settlement, Tab};
use crate::app::model::{Document, Logbook, Model, Origin, Study};
use crate::app::recovery::{self, Recovery, SECONDS_BETWEEN_COPIES};
use crate::formats::log::LogFormat;
use crate::formats::workspace::{self, Workspace};
use crate::spec::Diagnostics;

const MOST_RECENT: usize = 10;

impl App {
    pub(super) fn leave(&mut self, context: &egui::Context, departure: Departure) {
        match departure {
            // A log joins the spec, and replaces nothing.
            Departure::File(path) if LogFormat::of(&path).is_some() => self.open_log(path),
            _ if self.model.document.is_dirty() || self.model.has_unsaved_work() => {
                self.model.departure = Some(departure)
            }
            _ => self.depart(context, departure),
        }
    }

    pub(super) fn settle(&mut self, context: &egui::Context, settlement: Settlement) {
        match settlement {
            Settlement::Save if self.model.document.is_dirty() => self.save_spec(context),
            Settlement::Save => self.save_workspace(context),
            Settlement::Discard => self.model.departure.take().map_or((), |departure| self.depart(context, departure)),
            Settlement::Stay => self.model.departure = None,
        }
    }

    fn depart(&mut self, context: &egui::Context, departure: Departure) {
        let opened = match &departure {
            Departure::File(path) if path.extension().is_some_and(|it| it == workspace::EXTENSION) => load(path),
            Departure::File(path) => Document::open(path).map(Model::new),
            Departure::Recovered(copy) => load(copy).map(|model| Model { workspace: None, ..model }),
            Departure::Example(number) => {
                Ok(Model::new(Document::unfiled(EXAMPLES[*number].file, EXAMPLES[*number].text)))
            }
            Departure::New => Ok(Model::new(Document::unfiled("untitled.ron", TEMPLATE))),
            Departure::Quit => {
                self.is_closing = true;
                return context.send_viewport_cmd(egui::ViewportCommand::Close);
            }
        };
        let mut old = match opened {
            Ok(model) => std::mem::replace(&mut self.model, model),
            Err(problem) => return self.model.problem = Some(problem.headline()),
        };
        let model = &mut self.model;
        (model.driving, model.limits, model.desk) = (old.driving, old.limits.clone(), std::mem::take(&mut old.desk));
        model.desk.path_request = None;
        old.tabs.into_iter().for_each(|tab| model.show(tab));
        // People open the log first as often as the spec.
        if !model.pending.is_due && old.log.is_some() {
            model.log = old.log.take();
            model.study.origin = if old.study.origin.is_log() { Origin::Log } else { Origin::Failing };
        }
        (self.derived, self.panels) = Default::default();
        self.watch();
        match departure {
            Departure::File(path) => self.remember(&path),
            Departure::New => self.model.show(Tab::Source),
            Departure::Example(number) => {
                self.model.notice = EXAMPLES[number]
                    .text
                    .lines()
                    .find_map(|line| line.strip_prefix("// ").filter(|it| it.starts_with("Try:")))
                    .map(str::to_owned)
            }
            Departure::Recovered(copy) => {
                // The old copy goes only once this window has one of its own.
                let work = self.model.workspace();
                let kept = self.recovery.as_mut().map_or(Ok(()), |it| it.keep(Some(work)));
                self.report(kept.and_then(|()| recovery::discard(&copy)));
                self.model.desk.recoverable = None;
            }
            Departure::Quit => {}
        }
    }

    fn open_log(&mut self, path: PathBuf) {
        self.remember(&path);
        self.model.log = Some(Logbook::new(path, Default::default()));
        self.model.study = Study { origin: Origin::Log, ..Study::default() };
        self.model.selection.clear();
        self.model.show(Tab::Log);
    }

    fn remember(&mut self, path: &Path) {
        let (Ok(path), recent) = (path.canonicalize(), &mut self.model.desk.recent) else { return };
        recent.retain(|other| *other != path);
        recent.insert(0, path);
        recent.truncate(MOST_RECENT);
    }

    pub(super) fn save_spec(&mut self, context: &egui::Context) {
        match self.model.document.path.clone() {
            Some(path) => self.save_spec_to(context, &path),
            None => self.save_spec_as(),
        }
    }

    pub(super) fn save_spec_as(&self) {
        self.dialogs
            .save(&self.workers, &self.model.document.name, |workers, path| workers.send(Message::SaveAs(path)));
    }

    pub(super) fn save_spec_to(&mut self, context: &egui::Context, path: &Path) {
        self.model.problem = self.model.document.save_to(path).err().map(|problem| problem.headline());
        if self.model.problem.is_none() {
            self.watch();
            self.after_saving(context, path);
        }
    }

    pub(super) fn save_workspace(&mut self, context: &egui::Context) {
        match self.model.workspace.as_ref().map(|(path, _)| path.clone()) {
            Some(path) => self.save_workspace_to(context, &path),
            None => self.save_workspace_as(),
        }
    }

    pub(super) fn save_workspace_as(&self) {
        let name = format!("{}.{}", self.model.document.name.trim_end_matches(".ron"), workspace::EXTENSION);
        self.dialogs.save(&self.workers, &name, |workers, path| workers.send(Message::SaveWorkspaceAs(path)));
    }

    /// The ending is what tells a workspace from a spec, so it is added where it is missing.
    pub(super) fn save_workspace_to(&mut self, context: &egui::Context, path: &Path) {
        let has_ending = path.extension().is_some_and(|it| it == workspace::EXTENSION);
        let file = if has_ending { path.to_owned() } else { path.with_added_extension(workspace::EXTENSION) };
        let workspace = self.model.workspace();
        let is_taken = !has_ending && file.exists();
        let written = if is_taken {
            Err(Diagnostics::plain(format!("{} exists; choose it by its full name to replace it", file.display())))
        } else {
            workspace.write(&file)
        };
        self.model.problem = written.err().map(|problem| problem.headline());
        if self.model.problem.is_none() {
            self.model.notice = Some(format!("Wrote {}.", file.display()));
            self.model.workspace = Some((file.clone(), workspace));
            self.after_saving(context, &file);
        }
    }

    fn after_saving(&mut self, context: &egui::Context, path: &Path) {
        self.remember(path);
        self.model.departure.take().into_iter().for_each(|departure| self.leave(context, departure));
    }

    pub(in crate::app) fn start_recovery(&mut self, folder: &Path) {
        match Recovery::start(folder) {
            Ok((recovery, abandoned)) => (self.recovery, self.model.desk.recoverable) = (Some(recovery), abandoned),
            Err(error) => self.model.problem = Some(format!("Unsaved work will not survive a crash: {error}")),
        }
    }

    pub(super) fn recover(&mut self, context: &egui::Context, wanted: bool) {
        match self.model.desk.recoverable.clone() {
            Some(copy) if wanted => self.leave(context, Departure::Recovered(copy)),
            copy => {
                self.model.desk.recoverable = None;
                self.report(copy.map_or(Ok(()), |copy| recovery::discard(&copy)));
            }
        }
    }

    /// A frame that comes too soon for a copy asks for a later one, in case it is the last before the window idles.
    pub(in crate::app) fn keep_copy(&mut self, context: &egui::Context) {
        let (Some(recovery), now) = (&mut self.recovery, context.input(|input| input.time)) else { return };
        if now < recovery.last_look + SECONDS_BETWEEN_COPIES && !self.is_closing {
            return context
                .request_repaint_after_secs((recovery.last_look + SECONDS_BETWEEN_COPIES - now + 0.1) as f32);
        }
        recovery.last_look = now;
        let is_unsaved = !self.is_closing && (self.model.document.is_dirty() || self.model.has_unsaved_work());
        let kept = recovery.keep(is_unsaved.then(|| self.model.workspace()));
        self.report(kept);
    }

    fn report(&mut self, outcome: Result<(), Diagnostics>) {
        self.model.problem = outcome.err().map(|problem| problem.headline()).or(self.model.problem.take());
    }

    pub(super) fn reload(&mut self) {
        if self.model.document.reload() {
            self.model.notice = Some(format!("{} changed on disk, and was reloaded.", self.model.document.name));
        }
    }

    /// Watches the folder and not the file, because editors save by replacing it.
    fn watch(&mut self) {
        self.watcher = None;
        let Some(path) = self.model.document.path.as_ref().and_then(|path| path.canonicalize().ok()) else { return };
        let (workers, name) = (self.workers.clone(), path.file_name().map(ToOwned::to_owned));
        let on_event = move |event: notify::Result<notify::Event>| {
            if event.is_ok_and(|event| {
                !event.kind.is_access() && event.paths.iter().any(|it| it.file_name() == name.as_deref())
            }) {
                workers.send(Message::FileChanged);
            }
        };
        let watching = notify::recommended_watcher(on_event).and_then(|mut watcher| {
            watcher.watch(path.parent().unwrap_or(&path), notify::RecursiveMode::NonRecursive).map(|()| watcher)
        });
        match watching {
            Ok(watcher) => self.watcher = Some(watcher),
            Err(error) => self.model.problem = Some(format!("Changes by other programs will not be noticed: {error}")),
        }
    }
}

fn load(path: &Path) -> Result<Model, Diagnostics> {
    let workspace = Workspace::read(path)?;
    let refusal =
        |problem: Diagnostics| Diagnostics::plain(format!("{} was not opened: {}", path.display(), problem.headline()));
    let model = Model::from_workspace(&workspace).map_err(refusal)?;
    Ok(Model { workspace: Some((path.to_owned(), model.workspace())), ..model })
}
