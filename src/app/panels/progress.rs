//! Strips under the toolbar for the long work that belongs to no one panel.

use egui::Ui;
use service::{Control, Job};

use super::context::PanelContext;
use crate::model::file_name;
use crate::{job_status, widgets};

pub(super) fn banners(ui: &mut Ui, cx: PanelContext<'_>) {
    let model = cx.model;
    // A mistake in the spec has a banner of its own.
    if model.compilation.error().is_none() || model.compilation.stop().is_some() {
        let is_replacing = model.session.is_some();
        let title = if is_replacing { "All below is still from before your last change." } else { "Opening the spec." };
        job(ui, cx, title, &model.compilation);
    }
    job(ui, cx, "Working out the workspace's sets and configurations.", &model.pending.rebuilding);
    for (path, export) in &model.exports {
        task(ui, cx, &format!("Writing {}.", file_name(path)), export.control());
    }
    let Some(session) = &model.session else { return };
    job(ui, cx, "Finding the line of play.", &session.line);
    if let Some(play) = &session.driver.busy {
        task(ui, cx, "Playing.", play.control());
    }
}

fn job<T>(ui: &mut Ui, cx: PanelContext<'_>, title: &str, job: &Job<T>) {
    if job_status::needs_attention(ui, job) {
        banner(ui, cx, title, |ui| _ = job_status::show(ui, job));
    }
}

fn task(ui: &mut Ui, cx: PanelContext<'_>, title: &str, control: &Control) {
    if job_status::is_noticeable(ui, control) {
        banner(ui, cx, title, |ui| job_status::progress(ui, control));
    }
}

fn banner(ui: &mut Ui, cx: PanelContext<'_>, title: &str, status: impl FnOnce(&mut Ui)) {
    widgets::banner(ui, cx.palette.accent, |ui| {
        ui.horizontal(|ui| {
            ui.label(title);
            status(ui);
        });
    });
}
