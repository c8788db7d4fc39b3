//! Finds a command, a file, an enabled event, a group or a switch by typing.

use egui::{Align, Align2, Key, Modifiers, Ui, vec2};
use service::sets::Selector;

use super::context::PanelContext;
use crate::commands::COMMANDS;
use crate::message::{LogView, Message, OpenRequest, Part, TraceView};
use crate::model::Session;
use crate::{theme, widgets};

const MOST_SHOWN: usize = 14;

/// A title, what stands at its right, and what choosing it does.
type Item = (String, String, Message);

#[derive(Default)]
pub(crate) struct CommandPalette {
    is_open: bool,
    typed: String,
    position: usize,
}

impl CommandPalette {
    pub fn toggle(&mut self) {
        *self = Self { is_open: !self.is_open, ..Self::default() };
    }

    pub(super) fn show(&mut self, ui: &mut Ui, cx: PanelContext<'_>) {
        if !self.is_open {
            return;
        }
        let keys = [Key::Escape, Key::Enter, Key::ArrowUp, Key::ArrowDown];
        let [escape, enter, up, down] = keys.map(|key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key)));
        let area = egui::Area::new("palette".into())
            .order(egui::Order::Foreground)
            .anchor(Align2::CENTER_TOP, vec2(0.0, 70.0));
        let mut is_done = escape;
        let shown = area.show(ui.ctx(), |ui| {
            egui::Frame::popup(ui.style()).inner_margin(theme::GAP).show(ui, |ui| {
                ui.set_width(680.0);
                let field = ui.add(
                    egui::TextEdit::singleline(&mut self.typed)
                        .hint_text("Type a command, an event, a group or a scenario")
                        .desired_width(f32::INFINITY),
                );
                field.request_focus();
                let found = self.found(ui, cx);
                let moved = if field.changed() {
                    0
                } else {
                    (self.position + usize::from(down)).saturating_sub(usize::from(up))
                };
                self.position = moved.min(found.len().saturating_sub(1));
                if found.is_empty() {
                    widgets::hint(ui, "Nothing has those words in it.");
                }
                for (at, (title, shortcut, message)) in found.into_iter().enumerate() {
                    let (response, mut rect) = widgets::row(ui, &title, at == self.position, false);
                    widgets::paint_text(ui, &mut rect, Align::Max, &shortcut, theme::small(), cx.palette.weak);
                    widgets::paint_text(ui, &mut rect, Align::Min, &title, theme::body(), cx.palette.text);
                    if response.clicked() || enter && at == self.position {
                        cx.send(message);
                        is_done = true;
                    }
                }
            });
        });
        self.is_open = !is_done && !shown.response.clicked_elsewhere();
    }

    fn found(&self, ui: &Ui, cx: PanelContext<'_>) -> Vec<Item> {
        let commands =
            COMMANDS.iter().map(|it| (it.title.to_owned(), it.shortcut_text(ui), Message::Command(it.command)));
        let examples = cx.model.bundle.examples.iter().enumerate().map(|(at, it)| {
            (format!("Example: {}", it.title), String::new(), Message::Leave(OpenRequest::Example(at)))
        });
        let recent = cx.model.history.recent.iter().map(|it| {
            (format!("Recent: {}", it.display()), String::new(), Message::Leave(OpenRequest::File(it.clone())))
        });
        let parts = Part::ALL.map(|(part, name, help)| {
            (format!("{name}: {}", help.to_lowercase()), "Cause".to_owned(), Message::Explain(part))
        });
        let views = LogView::ALL.map(|(view, name, help)| {
            (format!("{name}: {}", help.to_lowercase()), "Log".to_owned(), Message::ShowLog(view))
        });
        let traces = TraceView::ALL.map(|(view, name, help)| {
            (format!("{name}: {}", help.to_lowercase()), "Traces".to_owned(), Message::ShowTraces(view))
        });
        commands
            .chain(parts)
            .chain(traces)
            .chain(views.into_iter().filter(|_| cx.model.log.is_some()))
            .chain(cx.model.session.iter().flat_map(|it| events(it).chain(groups(it)).chain(switches(cx, it))))
            .chain(recent)
            .chain(examples)
            .filter(|(title, ..)| widgets::has_words(title, &self.typed))
            .take(MOST_SHOWN)
            .collect()
    }
}

fn events(session: &Session) -> impl Iterator<Item = Item> {
    let enabled = session.moment.situation.iter().filter(|_| !session.moment.is_over).flat_map(|it| &it.enabled);
    enabled.map(|&event| {
        (format!("Take {}", widgets::event_text(&session.program, event)), String::new(), Message::Take(event))
    })
}

fn groups(session: &Session) -> impl Iterator<Item = Item> {
    session.exploration().into_iter().flat_map(|it| &it.groups).map(|group| {
        let title = format!("Group: {}", widgets::pretty(&group.key.title(&session.program)));
        let selector = Selector::of_group(group.key, &session.program);
        (title, widgets::brief(&group.traces), Message::SelectGroup { selector, adds: false })
    })
}

fn switches(cx: PanelContext<'_>, session: &Session) -> impl Iterator<Item = Item> {
    let (program, config) = (&session.program, &cx.model.config);
    program.roster.iter().enumerate().map(move |(id, roster)| {
        let is_on = roster.iter().all(|switch| switch.on);
        let config = config.switched(program, id, !is_on);
        let title = format!("Switch {} {}", if is_on { "off" } else { "on" }, program.spec.scenarios[id].name);
        (title, String::new(), Message::Configure(config))
    })
}
