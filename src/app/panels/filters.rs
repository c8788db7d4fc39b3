//! Which traces are studied: their source, their filters with the count after each, and how exact the result is.

use egui::{Align, DragValue, RichText, Ui};
use service::sets::{Alphabet, Bound, FilterKind};

use super::context::PanelContext;
use crate::message::Message;
use crate::model::{Session, Studied, Study, TraceSource};
use crate::theme::{self, icon};
use crate::widgets::{self, paint_text};
use crate::{focus, job_status};

const MOST_SUGGESTIONS: usize = 6;

#[derive(Default)]
pub(super) struct Filters {
    /// The filter being typed.
    draft: Option<(FilterKind, String)>,
    between: [String; 2],
}

impl Filters {
    pub fn show(&mut self, ui: &mut Ui, cx: PanelContext<'_>, session: &Session) {
        let mut study = cx.model.study.clone();
        let studied = session.studied.answer();
        ui.horizontal(|ui| {
            self.source(ui, cx, &mut study);
            ui.with_layout(egui::Layout::right_to_left(Align::Center), |ui| {
                if widgets::icon_button(ui, &format!("{} Filter", icon::FUNNEL), "Add a filter").clicked() {
                    self.draft = self.draft.take().xor(Some((FilterKind::With, String::new())));
                    self.draft.iter().for_each(|_| widgets::focus_input(ui, "Filter text"));
                }
                if let Some(studied) = studied.filter(|_| !study.filters.is_empty()) {
                    widgets::caption(ui, widgets::brief(&studied.unfiltered));
                }
            });
        });
        self.source_details(ui, &mut study);
        egui::ScrollArea::vertical()
            .id_salt("filters")
            .max_height(4.5 * theme::ROW)
            .min_scrolled_height(0.0)
            .show(ui, focus::followed(|ui| filter_rows(ui, cx, session, &mut study)));
        let alphabet = studied.map_or_else(|| Alphabet::Spec(session.program.clone()), |it| it.set.alphabet.clone());
        self.draft(ui, &alphabet, &mut study);
        let awaited = match study.source {
            TraceSource::Named(_) | TraceSource::Combined(..) => "the workspace's sets",
            _ if study.source.is_log() => "the log",
            _ => "the search",
        };
        match job_status::show(ui, &session.studied) {
            Some(studied) => summary(ui, cx, studied, &mut study),
            None if session.studied.is_asked() => {}
            None if study.source.is_log() && cx.model.log.iter().any(|it| it.contents.error().is_some()) => {
                ui.weak("The log could not be read. Its view says why.");
            }
            None => _ = ui.horizontal(|ui| ui.weak(format!("Waiting for {awaited}…"))),
        }
        cx.offer(study, &cx.model.study, Message::Study);
    }

    fn source(&mut self, ui: &mut Ui, cx: PanelContext<'_>, study: &mut Study) {
        let failing = match cx.model.selection.len() {
            0 => "All failing runs".to_owned(),
            1 => "The selected group".to_owned(),
            count => format!("{count} selected groups"),
        };
        let kept = |fresh: TraceSource| {
            if std::mem::discriminant(&fresh) == std::mem::discriminant(&study.source) {
                study.source.clone()
            } else {
                fresh
            }
        };
        let [from, to] = self.between.clone();
        let mut options = vec![
            (TraceSource::Failing, failing.as_str()),
            (TraceSource::Passing, "Runs that end normally"),
            (kept(TraceSource::Between { from, to }), "Runs between states"),
            (kept(TraceSource::Random { runs: 1000, steps: 200, seed: 0 }), "Random runs"),
        ];
        if cx.model.log.is_some() {
            options
                .extend([(TraceSource::Log, "The log"), (TraceSource::LogReplayed, "The log, replayed in the spec")]);
            if let Some(name) = study.source.log_group() {
                options.push((TraceSource::LogGroup(name.clone()), "A group in the log"));
                options.push((TraceSource::LogGroupReplayed(name.clone()), "That group, replayed in the spec"));
            }
        }
        options.extend(cx.model.sets.iter().map(|set| (TraceSource::Named(set.name.clone()), set.name.as_str())));
        options.extend(
            matches!(study.source, TraceSource::Combined(..)).then(|| (study.source.clone(), "Two sets combined")),
        );
        widgets::choice(ui, "Which traces", &mut study.source, &options);
        if !cx.model.selection.is_empty() && widgets::icon_button(ui, icon::X, "Select no group").clicked() {
            cx.model
                .selection
                .iter()
                .for_each(|selector| cx.send(Message::SelectGroup { selector: selector.clone(), adds: true }));
        }
    }

    fn source_details(&mut self, ui: &mut Ui, study: &mut Study) {
        match &mut study.source {
            TraceSource::Between { from, to } => {
                let is_entered =
                    widgets::input(
                        ui,
                        "From",
                        "From: a condition, #12, or blank for the start",
                        &mut self.between[0],
                        f32::INFINITY,
                    ) | widgets::input(ui, "To", "To: a condition, or #12", &mut self.between[1], f32::INFINITY);
                if is_entered {
                    [*from, *to] = self.between.clone();
                }
            }
            TraceSource::Random { runs, steps, seed } => {
                _ = ui.horizontal(|ui| {
                    ui.add(DragValue::new(runs).range(1..=1_000_000).update_while_editing(false).suffix(" runs"));
                    ui.add(DragValue::new(steps).range(1..=100_000).update_while_editing(false).suffix(" steps"));
                    ui.add(DragValue::new(seed).speed(0.1).prefix("seed "));
                })
            }
            _ => {}
        }
    }

    fn draft(&mut self, ui: &mut Ui, alphabet: &Alphabet, study: &mut Study) {
        let Some((kind, text)) = &mut self.draft else { return };
        let mut is_entered = false;
        ui.horizontal(|ui| {
            widgets::choice(
                ui,
                "Kind of filter",
                kind,
                &FilterKind::TABLE.each_ref().map(|info| (info.kind, info.title)),
            );
            is_entered = widgets::input(ui, "Filter text", &kind.info().operand.to_lowercase(), text, f32::INFINITY);
        });
        widgets::caption(ui, format!("{}. Enter adds it.", kind.info().help));
        let operand = kind.info().operand;
        let (done, last) = text
            .rsplit_once(';')
            .map_or((String::new(), text.clone()), |(done, last)| (format!("{done}; "), last.to_owned()));
        let program = alphabet.program().into_iter();
        let names: Box<dyn Iterator<Item = String>> =
            match operand.split("; ").nth(usize::from(!done.is_empty())).unwrap_or(operand) {
                "PATTERN" => {
                    let declared = program.flat_map(|it| &it.spec.signatures).map(|it| it.name.clone());
                    Box::new(declared.chain(alphabet.events().take(5000).map(|it| alphabet.event_name(it))))
                }
                "OBJECT" => Box::new(alphabet.object_names().into_iter().map(str::to_owned)),
                "NAME" => Box::new(program.flat_map(|it| it.switch_names()).map(str::to_owned)),
                _ => Box::new(std::iter::empty()),
            };
        ui.horizontal_wrapped(|ui| {
            for name in names.filter(|name| widgets::has_words(&widgets::pretty(name), &last)).take(MOST_SUGGESTIONS) {
                if widgets::chip(ui, widgets::plain_sign(ui.visuals().hyperlink_color), &widgets::pretty(&name), false)
                    .clicked()
                {
                    (is_entered, *text) = (!operand.contains(';'), format!("{done}{name}"));
                }
            }
        });
        if is_entered && !text.trim().is_empty() {
            *study = study.with(kind.with(text.trim()));
            self.draft = None;
        }
    }
}

fn filter_rows(ui: &mut Ui, cx: PanelContext<'_>, session: &Session, study: &mut Study) {
    ui.spacing_mut().item_spacing.y = 2.0;
    let mut removed = None;
    let mut counts = session.studied.answer().into_iter().flat_map(|studied| &studied.remaining);
    for (at, (filter, is_on)) in study.filters.iter_mut().enumerate() {
        let remaining = if *is_on { counts.next() } else { None };
        let text = widgets::pretty(&filter.to_string());
        let count = remaining.and_then(|it| it.as_ref().ok());
        let state = count.map_or(if *is_on { "on" } else { "off" }.to_owned(), ToString::to_string);
        let (response, mut rect) = widgets::row(ui, &format!("{text}: {state}"), *is_on, true);
        *is_on ^= widgets::row_checkbox(ui, &mut rect, &text, *is_on, false).clicked();
        removed =
            removed.or(widgets::row_button(ui, &mut rect, icon::X, &format!("Remove {text}")).clicked().then_some(at));
        paint_text(
            ui,
            &mut rect,
            Align::Max,
            &count.map(widgets::brief).unwrap_or_default(),
            theme::small(),
            cx.palette.text,
        );
        paint_text(
            ui,
            &mut rect,
            Align::Min,
            &text,
            theme::small(),
            if *is_on { cx.palette.text } else { cx.palette.weak },
        );
        response.on_hover_text(text);
        if let Some(Err(problem)) = remaining {
            widgets::problem(ui, &format!("Not applied: {}", problem.headline()));
        }
    }
    removed.map(|at| study.filters.remove(at));
}

fn summary(ui: &mut Ui, cx: PanelContext<'_>, studied: &Studied, study: &mut Study) {
    let set = &studied.set;
    ui.horizontal_wrapped(|ui| {
        let [traces, violations] = [&studied.count, &studied.violations].map(widgets::brief);
        let noun = if traces == "1" { "trace" } else { "traces" };
        ui.label(RichText::new(format!("{traces} {noun}")).font(theme::strong()))
            .on_hover_text(studied.count.to_string());
        if violations != "0" {
            widgets::caption(
                ui,
                format!("{violations} {}", if violations == "1" { "violation" } else { "violations" }),
            )
            .on_hover_text(studied.violations.to_string());
        }
        let colour = if set.caveats.is_empty() { cx.palette.weak } else { cx.palette.blocked };
        ui.label(RichText::new(widgets::exactness(set)).small().color(colour));
    });
    if !studied.was_infinite {
        return;
    }
    ui.horizontal(|ui| {
        let by_length = if let Bound::Length(_) = study.bound { study.bound } else { Bound::Length(None) };
        let by_path =
            if let Bound::SimplePaths { .. } = study.bound { study.bound } else { Bound::SimplePaths { cap: 10_000 } };
        widgets::choice(
            ui,
            "What to take of an infinite set",
            &mut study.bound,
            &[(by_length, "All up to a length"), (by_path, "Simple paths, up to")],
        );
        match &mut study.bound {
            Bound::SimplePaths { cap } => {
                _ = ui.add(DragValue::new(cap).range(1..=1_000_000).speed(20).update_while_editing(false))
            }
            Bound::Length(chosen) => {
                let mut length = chosen.or(set.length_bound()).unwrap_or(0);
                if ui
                    .add(DragValue::new(&mut length).range(0..=10_000).speed(0.1).update_while_editing(false))
                    .changed()
                {
                    *chosen = Some(length);
                }
            }
        }
    });
}
