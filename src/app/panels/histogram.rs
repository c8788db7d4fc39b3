//! Histograms of the studied set or of the present run.

use std::sync::Arc;

use egui::{Align, Rect, Sense, Ui, vec2};
use egui_plot::{BarChart, Plot};
use num_bigint::BigUint;

use super::Shell;
use crate::app::message::Message;
use crate::app::model::{Hover, Session, Stamp};
use crate::app::theme::{self, icon};
use crate::app::widgets::{self, paint_text};
use crate::app::worker::{Job, Same};
use crate::engine::{EventId, Program};
use crate::explore::Exploration;
use crate::formats::csv;
use crate::spec::Diagnostics;
use crate::text::{counted, grouped};
use crate::traces::{Bar, Bound, Collection, Filter, Measure, TraceSet, Weight};

#[derive(Clone, PartialEq)]
struct Options {
    measure: Measure,
    weight: Weight,
    by_name: bool,
    top: usize,
    search: String,
    beside_passing: bool,
}

#[derive(Clone, PartialEq)]
enum Subject {
    Set(Same<TraceSet>),
    Run(Same<Program>, Arc<[EventId]>),
}

/// The passing runs are put through the same transforms, and not the filters.
type Question = (Subject, Options, Option<(Same<Exploration>, Vec<Filter>, Bound)>);

pub(super) struct Histogram {
    of_run: bool,
    options: Options,
    run: Option<(Stamp, Arc<[EventId]>)>,
    chart: Job<Question, Result<Chart, Diagnostics>>,
}

struct Chart {
    columns: Vec<Column>,
    total: usize,
    /// The traces in the set and, if they are shown, in the passing runs, with how exact those are.
    sizes: Vec<BigUint>,
    passing_exactness: &'static str,
}

#[derive(Clone)]
struct Column {
    label: String,
    short: String,
    chip: Filter,
    event: Option<EventId>,
    /// Occurrences and traces: for the set, and then for the passing runs if they are shown.
    counts: Vec<[BigUint; 2]>,
}

impl Default for Histogram {
    fn default() -> Self {
        let options = Options {
            measure: Measure::Events(1),
            weight: Weight::Occurrences,
            by_name: false,
            top: 30,
            search: String::new(),
            beside_passing: false,
        };
        Self { of_run: false, options, run: None, chart: Job::default() }
    }
}

impl Histogram {
    pub fn show(&mut self, ui: &mut Ui, shell: Shell<'_>, session: &Session) {
        self.controls(ui, shell);
        let subject = if self.of_run {
            let stamp = session.moment.stamp;
            self.run.take_if(|(known, _)| *known != stamp);
            let (_, events) = self
                .run
                .get_or_insert_with(|| (stamp, session.timeline.branch().events[..session.timeline.cursor].into()));
            Subject::Run(Same::of(&session.program), events.clone())
        } else {
            let Some(studied) = session.studied_set() else { return };
            Subject::Set(Same::of(&studied.set))
        };
        let study = &shell.model.study;
        let transforms = study
            .chips
            .iter()
            .filter(|(chip, is_on)| *is_on && chip.kind.is_transform() && !self.of_run)
            .map(|(chip, _)| chip.clone());
        let passing = session
            .exploration()
            .filter(|_| self.options.beside_passing)
            .map(|it| (Same::of(it), transforms.collect(), study.bound));
        self.chart.ask(shell.workers, (subject, self.options.clone(), passing), chart);
        match self.chart.latest() {
            Some(Err(problem)) => widgets::problem(ui, &problem.headline()),
            Some(Ok(chart)) if chart.columns.is_empty() => widgets::hint(
                ui,
                if self.of_run { "Nothing to count yet. Take a step." } else { "Nothing to count in these traces." },
            ),
            Some(Ok(chart)) => {
                // What answers an earlier question is dimmed until the new answer is there.
                ui.multiply_opacity(if self.chart.current().is_some() { 1.0 } else { 0.45 });
                super::scrolled(ui, "histogram", |ui| plot(ui, shell, chart, self.options.weight, !self.of_run));
            }
            None => {}
        }
    }

    fn controls(&mut self, ui: &mut Ui, shell: Shell<'_>) {
        let options = &mut self.options;
        ui.horizontal(|ui| {
            let measures = [
                (Measure::Events(1), "Events"),
                (Measure::Events(2), "Pairs"),
                (Measure::Events(3), "Triples"),
                (Measure::ObjectEvents(2), "Pairs by object"),
                (Measure::ObjectEvents(3), "Triples by object"),
                (Measure::Lengths, "Lengths"),
                (Measure::Active, "Active scenarios"),
                (Measure::NotChosen, "Not chosen"),
                (Measure::NeverGranted, "Never granted"),
            ];
            widgets::choice(ui, "What to count", &mut options.measure, &measures);
            widgets::choice(ui, "Where to count", &mut self.of_run, &[(false, "in the set"), (true, "in this run")]);
            ui.with_layout(egui::Layout::right_to_left(Align::Center), |ui| {
                widgets::options_menu(ui, icon::DOTS_THREE, "Histogram options", |ui| {
                    ui.radio_value(&mut options.weight, Weight::Occurrences, "Count occurrences");
                    ui.radio_value(&mut options.weight, Weight::Traces, "Count traces");
                    ui.checkbox(&mut options.beside_passing, "Beside the passing runs");
                    ui.checkbox(&mut options.by_name, "Sort by name");
                    ui.add(egui::DragValue::new(&mut options.top).range(1..=1000).prefix("Top "));
                    if let Some(Ok(chart)) = self.chart.current() {
                        shell.on_click(&ui.button("Export as CSV…"), || export(chart));
                    }
                });
                widgets::input(ui, "Search the bars", "Search", &mut options.search, ui.available_width());
            });
        });
    }
}

fn chart((subject, options, passing): Question) -> Result<Chart, Diagnostics> {
    let set = match subject {
        Subject::Set(set) => (*set.0).clone(),
        Subject::Run(program, events) => TraceSet::single(&program.0, &events),
    };
    let measure = options.measure;
    let label = |bar: &Bar| widgets::pretty(&set.bar_label(measure, bar));
    let mut bars = set.histogram(measure)?;
    let passing = passing.filter(|(exploration, ..)| set.alphabet.is_that_of(exploration.0.program())).map(
        |(exploration, transforms, bound)| {
            let runs = TraceSet::collect(&exploration.0, &Collection::Passing)?.bounded(bound)?;
            let runs = transforms.iter().fold(runs, |runs, chip| runs.apply(chip).unwrap_or(runs));
            runs.histogram(measure).map(|bars| (runs, bars))
        },
    );
    let passing = passing.transpose()?;
    let is_like = |a: &Bar, b: &Bar| (a.subject, &a.events) == (b.subject, &b.events);
    let only_passing = passing
        .iter()
        .flat_map(|(_, theirs)| theirs)
        .filter(|theirs| !bars.iter().any(|bar| is_like(bar, theirs)))
        .take(options.top);
    bars.extend(only_passing.map(|bar| Bar { occurrences: BigUint::ZERO, ..bar.clone() }).collect::<Vec<_>>());
    bars.retain(|bar| widgets::has_words(&label(bar), &options.search));
    let total = bars.len();
    let column = |(bar, traces): (Bar, BigUint)| {
        let mut counts = vec![[bar.occurrences.clone(), traces]];
        if let Some((runs, theirs)) = &passing {
            counts.push([
                theirs.iter().find(|it| is_like(it, &bar)).map(|it| it.occurrences.clone()).unwrap_or_default(),
                runs.traces_with_each(measure, std::slice::from_ref(&bar))?.remove(0),
            ]);
        }
        let subject = set.bar_subject(measure, &bar);
        let name = |&event: &EventId| {
            let own = set.alphabet.program().ok().filter(|_| subject.is_some()).map(|it| it.event_label(event));
            own.unwrap_or_else(|| widgets::short_label_text(&set.alphabet, event))
        };
        let short = match &bar.events[..] {
            [] | [_] => label(&bar),
            events => format!(
                "{}{}",
                subject.as_ref().map(|it| format!("{it}: ")).unwrap_or_default(),
                events.iter().map(name).collect::<Vec<_>>().join(" › ")
            ),
        };
        Ok(Column {
            label: label(&bar),
            short,
            chip: set.filter_for(measure, &bar),
            event: bar.events.first().copied().filter(|_| bar.events.len() == 1 && set.logged().is_none()),
            counts,
        })
    };
    let mut columns: Vec<Column> = set
        .top_bars(measure, bars, options.weight, options.top)?
        .into_iter()
        .map(column)
        .collect::<Result<_, Diagnostics>>()?;
    if options.by_name && measure != Measure::Lengths {
        columns.sort_by(|a, b| a.label.cmp(&b.label));
    }
    let sizes = [&set]
        .into_iter()
        .chain(passing.iter().map(|(runs, _)| runs))
        .map(|it| it.count().exact().cloned().unwrap_or_default())
        .collect();
    Ok(Chart { columns, total, sizes, passing_exactness: passing.map_or("", |(runs, _)| runs.exactness()) })
}

fn export(chart: &Chart) -> Message {
    let rows: Vec<_> =
        chart.columns.iter().map(|column| (column.label.replace('→', "->"), column.counts.concat())).collect();
    let header =
        &["what", "occurrences", "traces", "passing occurrences", "passing traces"][..1 + 2 * chart.sizes.len()];
    Message::Export("-histogram.csv".to_owned(), Box::new(move |out| csv::write_counts(out, header, &rows)))
}

/// A fraction that is good to draw with, however large its terms.
fn ratio(part: &BigUint, whole: &BigUint) -> f64 {
    let millionths = if *whole == BigUint::ZERO { BigUint::ZERO } else { part * 1_000_000_u32 / whole };
    u64::try_from(millionths).map_or(f64::MAX, |millionths| millionths as f64 / 1e6)
}

/// Each bar lies under its label. Beside the passing runs, lengths are per trace, so that sets of two sizes compare.
fn plot(ui: &mut Ui, shell: Shell<'_>, chart: &Chart, weight: Weight, can_filter: bool) {
    let (palette, columns, series) = (shell.palette, &chart.columns, chart.sizes.len());
    let colours = if series == 2 { [palette.violated, palette.requested] } else { [palette.accent; 2] };
    if series == 2 {
        ui.horizontal_wrapped(|ui| {
            ui.label(egui::RichText::new("■ upper: this set").small().color(colours[0]));
            let passing =
                format!("■ lower: {} passing, {}", widgets::brief_number(&chart.sizes[1]), chart.passing_exactness);
            ui.label(egui::RichText::new(passing).small().color(colours[1]));
            widgets::caption(ui, "drawn per trace");
        });
    }
    let value = |column: &Column, side: usize| ratio(&column.counts[side][weight as usize], &chart.sizes[side]);
    let longest = columns.iter().flat_map(|column| (0..series).map(|side| value(column, side))).fold(1e-6, f64::max);
    let pitch = 21.0 + 6.0 * series as f64;
    let height = pitch * columns.len() as f64;
    let plot = Plot::new("histogram")
        .height(height as f32)
        .min_size(vec2(1.0, 1.0))
        .show_axes(false)
        .show_grid(false)
        .show_background(false)
        .show_x(false)
        .show_y(false);
    let plot = plot
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_double_click_reset(false)
        .sense(Sense::hover());
    let shown = plot.show(ui, |plot| {
        plot.set_plot_bounds(egui_plot::PlotBounds::from_min_max([0.0, -height], [longest, 0.0]));
        for (side, &colour) in colours.iter().enumerate().take(series) {
            let bar = |(at, column): (usize, &Column)| {
                let is_lit = column.event.is_some_and(|event| shell.is_lit(event));
                let fill = if is_lit { palette.text } else { palette.wash(colour, 0.8) };
                egui_plot::Bar::new(-(at as f64 * pitch + 20.5 + 6.0 * side as f64), value(column, side))
                    .width(5.0)
                    .fill(fill)
                    .stroke(egui::Stroke::NONE)
            };
            plot.bar_chart(
                BarChart::new("", columns.iter().enumerate().map(bar).collect()).horizontal().allow_hover(false),
            );
        }
    });
    let frame = shown.response.rect;
    for (at, column) in columns.iter().enumerate() {
        let rect =
            Rect::from_min_size(frame.min + vec2(0.0, at as f32 * pitch as f32), vec2(frame.width(), pitch as f32));
        let figures = |[occurrences, traces]: &[BigUint; 2]| {
            format!("{} in {}", counted(occurrences, "time"), counted(traces, "trace"))
        };
        let exact =
            format!("{}: {}", column.label, column.counts.iter().map(figures).collect::<Vec<_>>().join("; passing: "));
        let response = ui.interact(rect, ui.id().with(("bar", at)), Sense::click());
        widgets::describe(&response, egui::WidgetType::Button, &exact);
        if ui.is_rect_visible(rect) {
            let mut line = rect.with_max_y(rect.top() + 18.0).with_max_x(rect.right() - 6.0);
            let counts: Vec<String> =
                column.counts.iter().map(|counts| widgets::brief_number(&counts[weight as usize])).collect();
            paint_text(ui, &mut line, Align::Max, &counts.join(" | "), theme::small(), palette.text);
            paint_text(
                ui,
                &mut line,
                Align::Min,
                &column.short,
                theme::small(),
                if response.hovered() { palette.accent } else { palette.text },
            );
        }
        column.event.into_iter().for_each(|event| shell.link(&response, Hover::Event(event)));
        if can_filter {
            shell.on_click(&response, || Message::Study(shell.model.study.with(column.chip.clone())));
        }
        response.on_hover_text(if can_filter { format!("{exact}\nClick to keep only these traces.") } else { exact });
    }
    if chart.total > columns.len() {
        widgets::caption(ui, format!("The top {} of {}", columns.len(), grouped(chart.total)));
    }
}
