//! Writing what is on show to files, off the frame.

use std::io::{self, Write};
use std::path::PathBuf;

use crate::app::message::{Message, Writer};
use crate::app::model::Purpose;
use crate::app::{App, panels};
use crate::explain::{Allowance, Explanation};
use crate::explore::Graph;
use crate::formats::log::{Export, LogFormat};
use crate::formats::{html, write_file};

impl App {
    pub(super) fn export(&mut self, ending: &str, write: Writer) {
        self.ask_for_path(Purpose::Export(write), format!("{}{ending}", self.model.document.stem()));
    }

    pub(super) fn export_to(&self, path: PathBuf, write: Writer) {
        self.workers.spawn(move |workers| {
            workers.send(match write_file(&path, write) {
                Ok(()) => Message::Notice(format!("Wrote {}.", path.display())),
                Err(problem) => Message::Problem(problem.headline()),
            });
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
        let (selection, workers) = (self.model.selection.clone(), self.workers.clone());
        let write = move |out: &mut dyn Write| {
            workers.send(Message::Notice("Working out the findings…".to_owned()));

            let explanation = Explanation::of(&exploration, &selection, Allowance::default());
            html::write_report(out, &exploration, explanation.as_ref())
        };
        self.export("-findings.html", Box::new(write));
    }

    pub(super) fn export_chart(&mut self, context: &egui::Context) {
        let Some(session) = &self.model.session else { return };
        self.export("-sequence.svg", panels::sequence::svg(context, session));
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
