//! Writing what is on show to files, off the frame.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use service::diagnosis::group_summaries;
use service::diagnosis::{Explanation, RepairBudget};
use service::explore::Graph;
use service::exports::log::Export;
use service::exports::{html, write_file};
use service::logs::LogFormat;
use service::play::{Cover, Suite};
use service::questions::SHARE_OF_A_GRAPH;
use service::{Error, budget};

use crate::App;
use crate::message::Writer;
use crate::model::{About, Purpose, file_name};

impl App {
    pub(super) fn export(&mut self, ending: &str, write: Writer) {
        self.ask_for_path(Purpose::Export(write), format!("{}{ending}", self.model.document.stem()));
    }

    pub(super) fn export_to(&mut self, path: PathBuf, write: Writer) {
        let file = path.clone();
        let task = self.workers.start(&self.model.limits, move || {
            write_file(&file, |out| write(&mut Stoppable(out)))?;
            Ok(format!("Wrote {}.", file.display()))
        });
        self.model.exports.push((path, task));
    }

    pub(super) fn ask_where_tests_go(&mut self, cover: Cover) {
        if self.model.session.is_some() {
            self.ask_for_path(Purpose::Tests(cover), format!("{}-tests.jsonl", self.model.document.stem()));
        }
    }

    pub(super) fn export_tests(&mut self, path: PathBuf, cover: Cover) {
        let Some(session) = &self.model.session else { return };
        let (program, limits, file) = (session.program.clone(), self.model.limits.clone(), path.clone());
        // A graph that a hunt has picked is no basis for tests.
        let known = session.exploration().filter(|it| it.graph.cut.is_none()).cloned();
        let task = self.workers.start(&self.model.limits, move || {
            let search = || service::explore(program, &limits, SHARE_OF_A_GRAPH);
            let suite = Arc::new(Suite::of(&known.map_or_else(search, Ok)?, cover));
            let files = service::save_suite(&suite, &file, false)?;
            let written = match &files[..] {
                [] => "No file was written.".to_owned(),
                [only] => format!("Wrote {}.", only.display()),
                [first, .., last] => format!("Wrote {} up to {}.", first.display(), file_name(last)),
            };
            let shortfall = suite.outcome().reason().map(|reason| format!("Incomplete: {reason}."));
            Ok([suite.describe(cover), written].into_iter().chain(shortfall).collect::<Vec<_>>().join(" "))
        });
        self.model.exports.push((path, task));
    }

    pub(super) fn finish_exports(&mut self) {
        let model = &mut self.model;
        model.exports.retain(|(path, task)| {
            let Some(outcome) = task.outcome() else { return true };
            let failure = outcome.as_ref().err().map(|error| match error {
                Error::Stopped(stop) => format!("{} was not written: {stop}.", path.display()),
                other => other.headline(),
            });
            model.problems.note(About::Export(path.clone()), failure);
            model.notice = outcome.ok().or(model.notice.take());
            false
        });
    }

    pub(super) fn export_run(&mut self, format: LogFormat) {
        let Some(session) = &self.model.session else { return };
        let export = Export::of_runs(&session.program, vec![session.timeline.branch().trace()]);
        self.export(
            &format!(".{}", format.extension()),
            Box::new(move |out| export.write(out, format, format != LogFormat::Seq)),
        );
    }

    /// With the explanation of the selected groups, or of every defect.
    pub(super) fn export_report(&mut self) {
        let Some(exploration) = self.model.session.as_ref().and_then(|session| session.exploration()).cloned() else {
            return self.model.notice = Some("The search is not done yet.".to_owned());
        };
        let selection = self.model.selection.clone();
        let write = move |out: &mut dyn Write| {
            let explanation = Explanation::of(&exploration, &selection, RepairBudget::default());
            let summaries = group_summaries(&exploration, explanation.as_ref(), RepairBudget::default());
            html::write_report(out, &exploration, explanation.as_ref(), &summaries)
        };
        self.export("-findings.html", Box::new(write));
    }

    pub(super) fn export_graph(&mut self, extension: &str, write: fn(&mut dyn Write, &Graph) -> io::Result<()>) {
        match self.model.session.as_ref().and_then(|session| session.exploration()).cloned() {
            Some(exploration) => {
                self.export(&format!(".{extension}"), Box::new(move |out| write(out, &exploration.graph)))
            }
            None => self.model.notice = Some("There is no state graph yet.".to_owned()),
        }
    }
}

/// Lets any export be cancelled, at its next write.
struct Stoppable<'a>(&'a mut dyn Write);

impl Write for Stoppable<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        budget::checkpoint();
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
