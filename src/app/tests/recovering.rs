use std::fs;

use eframe::App as _;
use language::testing::example;

use super::editing::{eventually, on_file};
use super::*;
use crate::message::Message;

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

#[test]
fn every_copy_is_offered_with_its_name_and_time() {
    let folder = tempfile::tempdir().unwrap();
    let mut windows = [Window::on("Hot and cold"), Window::new()].map(|window| with_copies_in(&folder, window));
    for window in &mut windows {
        window.click("Source tab").fill("Spec text", "Spec(half").0.state_mut().on_exit();
    }
    drop(windows);
    let mut window = with_copies_in(&folder, Window::new());
    let year = jiff::Timestamp::now().to_zoned_datetime(jiff::tz::TimeZone::system()).year();
    window
        .shows("work on hot-cold.ron, from")
        .shows("work on car-to-x-defects.ron, from")
        .shows(&format!("{year} at "));
    assert_eq!(window.click("Throw it away").app().model.history.recoverable.len(), 1);
    window.click("Recover it").lacks("left unsaved work");
}

#[test]
fn a_copy_that_could_not_be_written_is_tried_again_with_no_further_edit() {
    let folder = tempfile::tempdir().unwrap();
    let copies = folder.path().join("copies");
    fs::write(&copies, "in the way").unwrap();
    let mut window = with_copies_in(&copies, Window::new());
    window.command("new").fill("Spec text", "Spec(half typed");
    let mut is_warned = || window.settle().texts().iter().any(|it| it.contains("will not survive a crash"));
    eventually(&mut is_warned);
    fs::remove_file(&copies).unwrap();
    eventually(|| !is_warned());
    assert!(fs::read_to_string(copies.join("window-1.playout")).unwrap().contains("half typed"));
}
