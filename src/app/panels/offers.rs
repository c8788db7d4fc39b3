//! What each active instance requests, waits for and blocks, in three columns.

use egui::{Align, Rect, RichText, Sense, Ui, vec2};
use indexmap::IndexSet;
use rustc_hash::FxHashSet;
use service::engine::{EventId, InstanceId, Offer, Program, Situation, SyncKind};
use service::text::counted;

use super::PanelContext;
use crate::message::Message;
use crate::model::{Hover, Session, Stamp};
use crate::theme::{self, ROW, Sign, icon};
use crate::widgets::{self, paint_text};

/// A pattern with more events than this is one chip, which opens.
const MOST_CHIPS: usize = 3;
const MOST_LISTED: usize = 30;
/// In a narrower view, an instance's name takes a line of its own.
const WIDTH_WITH_NAMES: f32 = 800.0;
type Column = (SyncKind, fn(SyncKind) -> bool);
const COLUMNS: [Column; 3] = [
    (SyncKind::Request { priority: 0 }, SyncKind::requests),
    (SyncKind::Wait, SyncKind::waits),
    (SyncKind::Block, SyncKind::blocks),
];

#[derive(Default)]
pub(super) struct Offers {
    filter: String,
    shows_quiet: bool,
    /// The instances that are folded away.
    quiet: usize,
    laid_out: Option<(Stamp, bool, bool, String, bool)>,
    /// Lines are made only as far as the list has been scrolled, since there may be thousands of instances.
    lines: Vec<Line>,
    waiting: std::vec::IntoIter<InstanceId>,
    last_line_seen: usize,
}

struct Line {
    instance: InstanceId,
    is_first: bool,
    /// Its variables and the like.
    notes: String,
    cells: [Option<Item>; 3],
}

/// An instance, or one of its copies.
struct Shown<'a> {
    instance: InstanceId,
    state: &'a [u64],
    offers: Vec<&'a Offer>,
    number: Option<String>,
}

struct Item {
    sign: Sign,
    text: String,
    events: Vec<EventId>,
}

impl Offers {
    pub fn show(&mut self, ui: &mut Ui, cx: PanelContext<'_>, session: &Session, situation: &Situation) {
        let when = if session.timeline.state().is_none() { ", before the last event" } else { "" };
        widgets::title(ui, &format!("{}{when}", counted(session.moment.active.len(), "active instance")), |ui| {
            widgets::input(ui, "Filter the instances", "Filter", &mut self.filter, 70.0);
            if self.quiet > 0 {
                let toggle =
                    ui.toggle_value(&mut self.shows_quiet, RichText::new(format!("{} quiet", self.quiet)).small());
                toggle.on_hover_text("Instances that offer nothing now");
            }
        });
        let (program, is_wide) = (&session.program, ui.available_width() >= WIDTH_WITH_NAMES);
        let subject = (session.moment.stamp, is_wide, ui.visuals().dark_mode, self.filter.clone(), self.shows_quiet);
        if widgets::has_changed(&mut self.laid_out, subject) {
            (self.lines, self.waiting) = (Vec::new(), self.in_order(session, situation).into_iter());
        }
        let heading = ui.allocate_space(vec2(ui.available_width(), ROW - 6.0)).1;
        for (mut place, (sync_kind, _)) in columns(heading, is_wide).into_iter().zip(COLUMNS) {
            let sign = cx.palette.sync_kind(sync_kind);
            paint_text(ui, &mut place, Align::Min, &widgets::chip_text(sign, sign.word), theme::small(), sign.colour);
        }
        let mut lay_out = |known: &mut Vec<Line>, last: usize| {
            while let Some(instance) = (known.len() <= last).then(|| self.waiting.next()).flatten() {
                let copies = Vec::from_iter(program.copies(&situation.state, instance));
                for (at, state) in copies.iter().enumerate() {
                    let offers = Vec::from_iter(situation.offers[instance].iter().filter(|it| it.copy as usize == at));
                    let number = program.has_copies(instance).then(|| format!("copy {} of {}", at + 1, copies.len()));
                    known.extend(lines(cx, program, situation, &Shown { instance, state, offers, number }, is_wide));
                }
            }
            known.len() + self.waiting.len()
        };
        let screenful = (ui.available_height() / ROW) as usize + 1;
        let count = lay_out(&mut self.lines, self.last_line_seen.max(screenful) + 1);
        widgets::rows(ui, "instances", count, None, |ui, at| {
            self.last_line_seen = at;
            if lay_out(&mut self.lines, at) != count {
                ui.ctx().request_repaint();
            }
            line(ui, cx, session, situation, &self.lines[at], is_wide);
        });
    }

    /// Those that are violated come first, and then those that have just moved or block a request.
    fn in_order(&mut self, session: &Session, situation: &Situation) -> Vec<InstanceId> {
        let (program, moment) = (&session.program, &session.moment);
        let is_quiet = |&it: &InstanceId| {
            let is_waiting = program.rests(&situation.state, it).any(|(_, sync)| sync.must || sync.until.is_some());
            !is_waiting
                && !moment.blames(it)
                && situation.offers[it].iter().all(|offer| offer.sync_kind == SyncKind::Trigger)
        };
        self.quiet = moment.active.iter().filter(|it| is_quiet(it)).count();
        let is_wanted = |it: &InstanceId| {
            (self.shows_quiet || !is_quiet(it)) && widgets::has_words(&program.instances[*it].name, &self.filter)
        };
        let mut shown = Vec::from_iter(moment.active.iter().copied().filter(is_wanted));
        let requested = FxHashSet::from_iter(
            situation.offers.iter().flatten().filter(|it| it.sync_kind.requests()).map(|it| it.event),
        );
        let moved = FxHashSet::from_iter(moment.changes.iter().filter_map(|it| it.instance));
        let is_in_the_way = |id: InstanceId| {
            situation.offers[id].iter().any(|it| requested.contains(&it.event) && program.prevents(id, it))
        };
        shown.sort_by_cached_key(|&it| (!moment.blames(it), !(moved.contains(&it) || is_in_the_way(it))));
        // A scenario's instances stay together, where the most important of them stands.
        let scenarios: IndexSet<usize> = shown.iter().map(|&it| program.instances[it].scenario).collect();
        shown.sort_by_key(|&it| scenarios.get_index_of(&program.instances[it].scenario));
        shown
    }
}

fn columns(row: Rect, is_wide: bool) -> [Rect; 3] {
    let left = row.left() + if is_wide { row.width() * 0.3 } else { 0.0 };
    let width = (row.right() - 6.0 - left) / 3.0;
    [0.0, 1.0, 2.0].map(|at| Rect::from_x_y_ranges(left + at * width..=left + (at + 1.0) * width - 3.0, row.y_range()))
}

fn line(ui: &mut Ui, cx: PanelContext<'_>, session: &Session, situation: &Situation, line: &Line, is_wide: bool) {
    let (program, palette, instance) = (&session.program, cx.palette, line.instance);
    let (rect, is_blamed) = (ui.allocate_space(vec2(ui.available_width(), ROW)).1, session.moment.blames(instance));
    if is_blamed || cx.is_instance_lit(program, instance) {
        ui.painter().rect_filled(
            rect,
            0.0,
            if is_blamed { palette.wash(palette.violated, 0.09) } else { palette.raised },
        );
    }
    let places = columns(rect, is_wide);
    if line.is_first {
        ui.painter().hline(rect.x_range(), rect.top(), egui::Stroke::new(1.0, palette.border));
        let (name, mut place) = (
            &program.instances[instance].name,
            rect.with_max_x(if is_wide { places[0].left() } else { rect.right() } - 6.0),
        );
        let response = ui.interact(place, ui.id().with(("instance", instance, &line.notes)), Sense::click());
        widgets::describe(&response, egui::WidgetType::Button, format!("Active: {name} {}", line.notes).trim_end());
        paint_text(
            ui,
            &mut place,
            Align::Min,
            name,
            theme::body(),
            if is_blamed { palette.violated } else { palette.text },
        );
        if place.width() > 24.0 {
            paint_text(ui, &mut place, Align::Min, &line.notes, theme::small(), palette.weak);
        }
        cx.link(&response, Hover::Instance(instance));
        let about = |ui: &mut Ui| {
            let (kind, place) =
                (program.scenario(instance).kind.keyword(), program.whereabouts(&situation.state, instance));
            ui.label(format!("{kind} {name}, at {place}\n{}", line.notes).trim_end());
        };
        cx.on_click(&response.on_hover_ui(about), || {
            Message::ShowScenario(program.instances[instance].scenario, Some(instance))
        });
    }
    for (at, item) in line.cells.iter().enumerate().filter_map(|(at, it)| Some((at, it.as_ref()?))) {
        // A long name runs on into empty columns.
        let free = line.cells[at + 1..].iter().take_while(|it| it.is_none()).count();
        let place = places[at].union(places[at + free]);
        let layout = egui::Layout::left_to_right(Align::Center);
        cell(&mut ui.new_child(egui::UiBuilder::new().max_rect(place).id_salt(at).layout(layout)), cx, program, item);
    }
}

fn cell(ui: &mut Ui, cx: PanelContext<'_>, program: &Program, Item { sign, text, events }: &Item) {
    let chip = widgets::chip(ui, *sign, text, events.iter().any(|&it| cx.is_lit(it)));
    if let &[event] = &events[..] {
        let whole = format!("{} {}", sign.word, widgets::event_text(program, event));
        widgets::describe(&chip, egui::WidgetType::Button, &whole);
        cx.link(&chip, Hover::Event(event));
        return cx.on_click(&chip.on_hover_text(format!("{whole}\nClick to ask why it is or is not enabled.")), || {
            Message::Ask(event)
        });
    }
    egui::Popup::menu(&chip.on_hover_text(text)).show(|ui| {
        ui.set_min_width(320.0);
        events.iter().take(MOST_LISTED).for_each(|&it| cx.event_chip(ui, program, it, *sign));
        if events.len() > MOST_LISTED {
            widgets::caption(ui, format!("and {} more", events.len() - MOST_LISTED));
        }
    });
}

fn lines(
    cx: PanelContext<'_>,
    program: &Program,
    situation: &Situation,
    shown: &Shown<'_>,
    is_wide: bool,
) -> Vec<Line> {
    let mut columns = COLUMNS.map(|column| items(cx, program, situation, shown, column).into_iter());
    let (instance, notes) = (shown.instance, notes(program, shown));
    let mut lines = vec![Line { instance, is_first: true, notes, cells: [None, None, None] }];
    while columns.iter().any(|it| it.len() > 0) {
        let cells = columns.each_mut().map(Iterator::next);
        match &mut lines[..] {
            [first] if is_wide && first.cells.iter().all(Option::is_none) => first.cells = cells,
            _ => lines.push(Line { instance, is_first: false, notes: String::new(), cells }),
        }
    }
    lines
}

fn items(
    cx: PanelContext<'_>,
    program: &Program,
    situation: &Situation,
    &Shown { instance, state, ref offers, .. }: &Shown<'_>,
    (sync_kind, test): (SyncKind, fn(SyncKind) -> bool),
) -> Vec<Item> {
    // The heading has the icon.
    let (sign, mut seen, mut items) =
        (Sign { icon: "", ..cx.palette.sync_kind(sync_kind) }, FxHashSet::default(), Vec::new());
    let offers = Vec::from_iter(offers.iter().filter(|it| test(it.sync_kind) && seen.insert(it.event)));
    // A request that cannot be granted now must not look like one that can.
    let sign_of = |events: &[EventId]| match sync_kind.requests()
        && !events.iter().any(|it| situation.contenders.contains_key(it))
    {
        true => Sign { icon: icon::HAND_PALM, colour: cx.palette.weak, ..sign },
        false => sign,
    };
    for of_pattern in offers.chunk_by(|a, b| a.span == b.span) {
        let events = Vec::from_iter(of_pattern.iter().map(|it| it.event));
        if events.len() <= MOST_CHIPS {
            let item = |event| Item {
                sign: sign_of(&[event]),
                text: widgets::short_event_text(program, event),
                events: vec![event],
            };
            items.extend(events.into_iter().map(item));
            continue;
        }
        let span = of_pattern[0].span;
        let written = program.scenario(instance).patterns().into_iter().find(|it| it.pattern.span == span);
        let pattern = widgets::pretty(&program.spec.source.quote(written.map_or(span, |it| it.pattern.events)));
        items.push(Item {
            sign: sign_of(&events),
            text: format!("{pattern}: {}", counted(events.len(), "event")),
            events,
        });
    }
    let untils = program
        .rests(state, instance)
        .filter_map(|(_, sync)| sync.until.as_ref())
        .filter(|_| sync_kind == SyncKind::Wait);
    items.extend(untils.map(|it| Item {
        sign,
        text: format!("until {}", program.spec.source.quote(it.span)),
        events: Vec::new(),
    }));
    items
}

/// A program's variables are in Objects.
fn notes(program: &Program, &Shown { instance, state, ref number, .. }: &Shown<'_>) -> String {
    let is_program = program.spec.is_program();
    let must =
        program.rests(state, instance).any(|(_, sync)| sync.must).then_some(if is_program { "hot" } else { "must" });
    let deadlines = program.rests(state, instance).filter_map(|(place, _)| program.deadline_left(state, place));
    let variables = program.variables(state, instance).into_iter().filter(|_| !is_program);
    let mut notes = Vec::from_iter(number.clone().into_iter().chain(must.map(|word| format!("{} {word}", icon::FLAG))));
    notes.extend(deadlines.map(|left| format!("deadline: {left} left")));
    notes.extend(variables.map(|(name, value)| format!("{name} = {value}")));
    notes.extend(program.rounds_left(state, instance).into_iter().map(|(_, rounds)| counted(rounds, "more round")));
    notes.join(", ")
}
