//! The first rows of the log's file, and which of its columns holds what.

use egui::{RichText, Ui};
use service::logs::{DateOrder, LogOptions, Preview, TimeUnit, Trust};
use service::text::counted;

use crate::message::{LogView, Message};
use crate::model::OpenLog;
use crate::panels::PanelContext;
use crate::theme::{self, Sign, icon};
use crate::widgets;

const ROLES: [&str; 3] = ["Event", "Trace", "Time"];
const ENCODINGS: [&str; 9] =
    ["windows-1252", "windows-1250", "windows-1251", "iso-8859-15", "utf-16le", "shift_jis", "gbk", "big5", "euc-kr"];
const LONGEST_CELL: usize = 36;

#[derive(Default)]
pub(super) struct Columns {
    /// The log and the format that `typed` began from.
    known: Option<(u64, Option<String>)>,
    typed: String,
}

impl Columns {
    pub fn show(&mut self, ui: &mut Ui, cx: PanelContext<'_>, open_log: &OpenLog) {
        let present = open_log.reading.clone().unwrap_or_default();
        let (mut reading, preview) = (present.clone(), open_log.preview.answer().and_then(Option::as_ref));
        if widgets::has_changed(&mut self.known, (open_log.number, present.time_format.clone())) {
            self.typed = present.time_format.clone().unwrap_or_default();
        }
        if let Some(preview) = preview {
            ui.horizontal_wrapped(|ui| roles(ui, preview, &mut reading));
        }
        ui.horizontal_wrapped(|ui| {
            let encodings: Vec<_> =
                [(None, "Unicode")].into_iter().chain(ENCODINGS.map(|it| (Some(it.to_owned()), it))).collect();
            ui.label("Encoding");
            widgets::choice(ui, "Encoding of the file", &mut reading.encoding, &encodings);
            if preview.is_some() {
                ui.label("Date format");
                if widgets::input(ui, "Format of the dates", "such as %d/%m/%Y %H:%M", &mut self.typed, 170.0) {
                    reading.time_format = Some(self.typed.trim().to_owned()).filter(|it| !it.is_empty());
                }
                ui.checkbox(&mut reading.sort_by_time, "Sort by time");
            }
            ui.checkbox(&mut reading.newest_first, "Newest first");
            reading.keep.retain(|(name, value)| {
                let sign = Sign { icon: icon::X, word: "Remove", colour: cx.palette.accent };
                !widgets::chip(ui, sign, &format!("Only rows with {name} = {value}"), false).clicked()
            });
        });
        ui.horizontal_wrapped(|ui| settlements(ui, open_log, preview, &mut reading));
        if let Some(log) = super::status(ui, cx, open_log) {
            ui.horizontal(|ui| {
                if ui.button("Use these columns").clicked() {
                    let is_one_trace = preview.is_some_and(|it| it.roles(&present)[1].is_none());
                    let trace_column = if is_one_trace { Some(String::new()) } else { present.trace_column.clone() };
                    cx.send(Message::ReadLogWith(LogOptions { trace_column, ..present.clone() }));
                    cx.send(Message::ShowLog(LogView::Verdicts));
                }
                let size =
                    format!("{} with {}", counted(log.trace_count(), "trace"), counted(log.event_count(), "event"));
                let example = log.labels().next().map(|it| format!(", such as {}", widgets::pretty(it)));
                ui.add(egui::Label::new(size + &example.unwrap_or_default()).truncate());
            });
        }
        match preview {
            Some(preview) => table(ui, cx, preview, &mut reading),
            None if open_log.preview.answer().is_some() => widgets::hint(ui, "A SEQ file has no columns to pick."),
            None => {}
        }
        cx.offer(reading, &present, Message::ReadLogWith);
    }
}

fn roles(ui: &mut Ui, preview: &Preview, reading: &mut LogOptions) {
    let (found, usual) = (preview.roles(reading), preview.roles(&LogOptions::default()));
    let fields = [&mut reading.event_column, &mut reading.trace_column, &mut reading.time_column];
    for (role, field) in fields.into_iter().enumerate() {
        let columns = preview.names.iter().enumerate().map(|(at, name)| (Some(at), name.as_str()));
        let none = (role > 0 || found[role].is_none()).then_some((None, ["Pick one", "All one trace", "None"][role]));
        let mut chosen = found[role];
        ui.label(ROLES[role]);
        widgets::choice(
            ui,
            &format!("{} column", ROLES[role]),
            &mut chosen,
            &Vec::from_iter(none.into_iter().chain(columns)),
        );
        if chosen != found[role] {
            let name = chosen.map(|at| preview.names[at].clone()).unwrap_or_default();
            *field = Some(name).filter(|_| chosen.is_none() || chosen != usual[role]);
        }
    }
    widgets::options_menu(ui, "Arguments", "Append columns to the event as its arguments", |ui| {
        egui::ScrollArea::vertical().show(ui, |ui| {
            for name in &preview.names {
                let checkbox = ui.checkbox(&mut reading.arguments.contains(name), name);
                if checkbox.clicked() {
                    toggle(&mut reading.arguments, name.clone());
                }
            }
        });
    });
}

/// What few logs need is on show only where a message asks for it, or where it is set.
fn settlements(ui: &mut Ui, open_log: &OpenLog, preview: Option<&Preview>, reading: &mut LogOptions) {
    let errors = open_log.contents.error().into_iter().chain(open_log.verdicts.error()).map(|it| it.headline());
    let messages = String::from_iter(errors.chain(open_log.log().into_iter().flat_map(|it| it.remarks.all_warnings())));
    let is_due = |flag: &str, is_set: bool| is_set || messages.contains(flag);
    if is_due("--date-column", reading.date_column.is_some()) {
        let names = preview.into_iter().flat_map(|it| &it.names).map(|name| (Some(name.clone()), name.as_str()));
        let options = [(None, "As usual"), (Some(String::new()), "None")].into_iter().chain(names);
        ui.label("Date");
        widgets::choice(ui, "Date column", &mut reading.date_column, &Vec::from_iter(options));
    }
    if is_due("--date-order", reading.date_order.is_some()) {
        let [dmy, mdy, ymd] = [DateOrder::Dmy, DateOrder::Mdy, DateOrder::Ymd].map(Some);
        let options = [(None, "Not given"), (dmy, "Day first"), (mdy, "Month first"), (ymd, "Year first")];
        ui.label("Order of dates");
        widgets::choice(ui, "Order of the dates", &mut reading.date_order, &options);
    }
    if is_due("--time-unit", reading.time_unit.is_some()) {
        let options = [
            (None, "Not given"),
            (Some(TimeUnit::Days), "Days"),
            (Some(TimeUnit::Seconds), "Seconds"),
            (Some(TimeUnit::Milliseconds), "Milliseconds"),
            (Some(TimeUnit::Microseconds), "Microseconds"),
            (Some(TimeUnit::Nanoseconds), "Nanoseconds"),
        ];
        ui.label("Unit");
        widgets::choice(ui, "Unit of the times", &mut reading.time_unit, &options);
    }
    if is_due("--hidden", reading.hidden.is_some()) {
        ui.radio_value(&mut reading.hidden, Some(String::new()), "i is an event");
        ui.radio_value(&mut reading.hidden, Some("i".to_owned()), "i is hidden");
    }
    for (what, name) in [(Trust::Order, "order"), (Trust::Ids, "ids"), (Trust::Quotes, "quotes")] {
        let mut is_trusted = reading.trust.contains(&what);
        if is_due(&format!("--trust {name}"), is_trusted)
            && ui.checkbox(&mut is_trusted, format!("Trust the {name}")).clicked()
        {
            toggle(&mut reading.trust, what);
        }
    }
}

fn table(ui: &mut Ui, cx: PanelContext<'_>, preview: &Preview, reading: &mut LogOptions) {
    let (found, palette) = (preview.roles(reading), cx.palette);
    let uses = |(at, name): (usize, &String)| {
        let roles = ROLES.into_iter().zip(found).filter(|(_, it)| *it == Some(at)).map(|(role, _)| role);
        Vec::from_iter(roles.chain(reading.arguments.contains(name).then_some("Argument"))).join(", ")
    };
    let uses: Vec<String> = preview.names.iter().enumerate().map(uses).collect();
    widgets::caption(
        ui,
        format!("The first {}. Click a value to read only the rows that have it.", counted(preview.rows.len(), "row")),
    );
    let grid = egui::Grid::new("preview").striped(true).spacing([14.0, 1.0]).min_row_height(17.0);
    egui::ScrollArea::both().id_salt("preview").auto_shrink(false).show(ui, |ui| {
        grid.show(ui, |ui| {
            for role in &uses {
                let (text, colour) =
                    if role.is_empty() { ("not used", palette.weak) } else { (&**role, palette.accent) };
                ui.label(RichText::new(text).small().color(colour));
            }
            ui.end_row();
            preview.names.iter().for_each(|name| _ = ui.label(RichText::new(name).font(theme::strong())));
            ui.end_row();
            for row in &preview.rows {
                let value_of =
                    |name| preview.names.iter().zip(row).find(|(it, _)| *it == name).map_or("", |(_, it)| it);
                let is_kept = reading
                    .keep
                    .iter()
                    .all(|(name, _)| reading.keep.contains(&(name.clone(), value_of(name).to_owned())));
                for ((value, name), role) in row.iter().zip(&preview.names).zip(&uses) {
                    let colour = if is_kept && !role.is_empty() { palette.text } else { palette.weak };
                    let text: String =
                        value.chars().take(LONGEST_CELL).map(|it| if it.is_control() { ' ' } else { it }).collect();
                    let text = RichText::new(text).small().color(colour);
                    let label = egui::Label::new(if is_kept { text } else { text.strikethrough() });
                    if ui.add(label.extend().sense(egui::Sense::click())).clicked() {
                        toggle(&mut reading.keep, (name.clone(), value.clone()));
                    }
                }
                ui.end_row();
            }
        });
    });
}

fn toggle<T: PartialEq>(items: &mut Vec<T>, item: T) {
    match items.iter().position(|it| *it == item) {
        Some(at) => _ = items.remove(at),
        None => items.push(item),
    }
}
