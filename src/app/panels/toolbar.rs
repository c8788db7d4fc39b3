//! The menus, the buttons that move the run, and who plays each side.

use egui::{Align, DragValue, Layout, Ui};
use service::play::{Horizon, Strategy};
use service::spec::Side;

use super::context::PanelContext;
use crate::commands::{COMMANDS, Command, Entry};
use crate::message::{Message, OpenRequest};
use crate::model::{Driving, Opponent};
use crate::theme::icon;
use crate::widgets::{self, choice};

pub(super) fn show(ui: &mut Ui, cx: PanelContext<'_>) {
    ui.horizontal(|ui| {
        ui.allocate_ui(egui::vec2(262.0, ui.available_height()), |ui| egui::MenuBar::new().ui(ui, |ui| menus(ui, cx)));
        ui.separator();
        let Some(session) = &cx.model.session else { return };
        for command in [Command::Restart, Command::Back, Command::Step, Command::Superstep] {
            let entry = command.entry();
            let is_roomy = ui.max_rect().width() > 1380.0 || command == Command::Step;
            cx.command_button(
                ui,
                command,
                &if is_roomy { format!("{} {}", entry.icon, entry.title) } else { entry.icon.to_owned() },
            );
        }
        let is_playing = session.driver.playing.is_some() || session.driver.busy.is_some();
        cx.command_button(ui, Command::Play, if is_playing { icon::PAUSE } else { icon::PLAY });
        cx.command_button(ui, Command::RunToViolation, icon::FAST_FORWARD);
        let mut driving = cx.model.driving;
        let speed = (driving.speed * 0.03).max(0.05);
        ui.add(DragValue::new(&mut driving.speed).range(0.5..=1000.0).speed(speed).max_decimals(1).suffix(" /s"))
            .on_hover_text("Events a second, for Play");
        ui.separator();
        players(ui, cx, &mut driving);
        cx.offer(driving, &cx.model.driving, Message::Drive);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            cx.on_click(&widgets::icon_button(ui, icon::COMMAND, "Command palette (Ctrl+K)"), || {
                Message::Command(Command::Palette)
            });
        });
    });
}

fn menus(ui: &mut Ui, cx: PanelContext<'_>) {
    ui.spacing_mut().button_padding.x = 6.0;
    ui.spacing_mut().item_spacing.x = 0.0;
    for menu in ["File", "Edit", "Run", "View", "Help"] {
        ui.menu_button(menu, |ui| {
            for entry in COMMANDS.iter().filter(|entry| entry.menu == menu) {
                match entry.command {
                    Command::Save => {
                        _ = ui
                            .menu_button(format!("{}  Open recent", icon::CLOCK_COUNTER_CLOCKWISE), |ui| recent(ui, cx))
                    }
                    Command::Quit => {
                        let exports = COMMANDS.iter().filter(|entry| entry.menu == "Export");
                        ui.menu_button(format!("{}  Export", icon::EXPORT), |ui| {
                            exports.for_each(|it| command(ui, cx, it))
                        });
                    }
                    _ => {}
                }
                if matches!(entry.command, Command::Save | Command::Quit) {
                    ui.separator();
                }
                command(ui, cx, entry);
            }
        });
    }
    ui.menu_button("Examples", |ui| {
        for (number, example) in cx.model.bundle.examples.iter().enumerate() {
            item(ui, cx, egui::Button::new(example.title), Message::Leave(OpenRequest::Example(number)));
        }
    });
}

fn command(ui: &mut Ui, cx: PanelContext<'_>, entry: &Entry) {
    let button = egui::Button::new(format!("{}  {}", entry.icon, entry.title)).shortcut_text(entry.shortcut_text(ui));
    item(ui, cx, button, Message::Command(entry.command));
}

fn recent(ui: &mut Ui, cx: PanelContext<'_>) {
    if cx.model.history.recent.is_empty() {
        ui.weak("No file yet");
    }
    for path in &cx.model.history.recent {
        item(ui, cx, egui::Button::new(path.display().to_string()), Message::Leave(OpenRequest::File(path.clone())));
    }
}

/// egui closes a menu by itself only for the mouse.
fn item(ui: &mut Ui, cx: PanelContext<'_>, button: egui::Button<'_>, message: Message) {
    if ui.add(button).clicked() {
        cx.send(message);
        ui.close();
    }
}

fn players(ui: &mut Ui, cx: PanelContext<'_>, driving: &mut Driving) {
    let side = |ui: &mut Ui, side| {
        let sign = cx.palette.side(side);
        ui.colored_label(
            sign.colour,
            if ui.max_rect().width() > 1200.0 { widgets::chip_text(sign, sign.word) } else { sign.icon.to_owned() },
        );
    };
    side(ui, Side::System);
    let depth = if let Some(Strategy::Smart(Horizon::Depth(depth))) = driving.system { depth } else { 4 };
    let strategies = [
        (None, "You"),
        (Some(Strategy::First), "First"),
        (Some(Strategy::Random), "Random"),
        (Some(Strategy::Smart(Horizon::Depth(depth))), "Smart, depth"),
        (Some(Strategy::Smart(Horizon::Superstep)), "Smart, superstep"),
        (Some(Strategy::Smart(Horizon::All)), "Smart, whole graph"),
    ];
    choice(ui, "Who plays the system", &mut driving.system, &strategies);
    if let Some(Strategy::Smart(Horizon::Depth(depth))) = &mut driving.system {
        ui.add(DragValue::new(depth).range(1..=Horizon::DEEPEST).speed(0.1))
            .on_hover_text("How many events smart play-out looks ahead");
    }
    ui.add_space(6.0);
    side(ui, Side::Environment);
    let before = driving.environment;
    let opponents =
        [(Opponent::User, "You"), (Opponent::Random, "Random"), (Opponent::CounterPlay, "Counter play-out")];
    choice(ui, "Who plays the environment", &mut driving.environment, &opponents);
    if driving.environment == Opponent::CounterPlay && before != Opponent::CounterPlay {
        driving.system = None;
    }
    if driving.environment == Opponent::Random || driving.system == Some(Strategy::Random) {
        ui.add(DragValue::new(&mut driving.seed).prefix("seed ").speed(0.1))
            .on_hover_text("The same seed gives the same choices");
    }
}
