use std::fs;

use eframe::App as _;

use super::editing::{eventually, on_file};
use super::*;
use crate::app::message::Message;
use crate::testing::example;

fn with_copies_in(folder: impl AsRef<Path>, mut window: Window) -> Window {
    window.0.state_mut().app.start_recovery(folder.as_ref());
    window.settle();
    window
}

fn recovered_text(folder: impl AsRef<Path>) -> String {
    with_copies_in(folder, Window::new()).click("Recover it").app().model.document.edited.to_string()
}

#[test]
fn the_copy_is_written_although_no_frame_follows_the_edit() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = with_copies_in(&folder, Window::new());
    window.command("new").fill("Spec text", "Spec(half").fill("Spec text", "Spec(half typed");
    eventually(|| fs::read_to_string(folder.path().join("window-1.playout")).is_ok_and(|it| it.contains("half typed")));
    with_copies_in(&folder, Window::new()).lacks("left unsaved work");
    drop(window);
    assert_eq!(recovered_text(&folder), "Spec(half typed");
}

#[test]
fn an_exit_that_asks_nothing_keeps_the_last_key_and_one_that_asks_keeps_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = with_copies_in(&folder, Window::new());
    let app = window.app();
    app.outbox.send(Message::Edit { document: app.model.document.number, text: "Spec(last key".to_owned() });
    window.0.state_mut().on_exit();
    drop(window);

    let mut window = with_copies_in(&folder, Window::new());
    assert_eq!(&*window.click("Recover it").app().model.document.edited, "Spec(last key");
    window.command("quit").click("Discard them").0.state_mut().on_exit();
    drop(window);
    with_copies_in(&folder, Window::new()).lacks("left unsaved work");
}

#[test]
fn the_text_of_a_deleted_spec_is_recovered() {
    let (copies, (window, _, folder)) = (tempfile::tempdir().unwrap(), on_file(&example("hot-cold")));
    let mut window = with_copies_in(&copies, window);
    drop(folder);
    window.0.state_mut().on_exit();
    drop(window);
    assert_eq!(recovered_text(&copies), example("hot-cold"));
}

#[test]
fn the_close_button_asks_about_unsaved_work() {
    let mut window = Window::new();
    window.command("new").fill("Spec text", "Spec(half typed");
    window.0.input_mut().viewports.entry(egui::ViewportId::ROOT).or_default().events.push(egui::ViewportEvent::Close);
    window.0.step();
    assert!(
        window.0.output().viewport_output[&egui::ViewportId::ROOT]
            .commands
            .contains(&egui::ViewportCommand::CancelClose)
    );
    window.settle().shows("untitled.ron has unsaved edits");
}
