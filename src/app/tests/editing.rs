use std::fs;
use std::time::{Duration, Instant};

use language::testing::example;

use super::*;
use crate::message::{Message, OpenRequest};

/// Waits for something that another thread or program brings about.
#[track_caller]
pub(super) fn eventually(mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(20));
    }
}

impl Window {
    #[track_caller]
    pub(super) fn wait_for(&mut self, text: &str) -> &mut Self {
        eventually(|| self.settle().texts().iter().any(|it| it.starts_with(text)));
        self
    }

    pub(super) fn shortcut(&mut self, key: Key) -> &mut Self {
        self.0.key_press_modifiers(Modifiers::COMMAND, key);
        self.settle()
    }
}

pub(super) fn on_file(text: &str) -> (Window, std::path::PathBuf, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("spec.ron");
    fs::write(&file, text).unwrap();
    (Window::with(Some(&file), [1600.0, 1400.0]), file, folder)
}

#[test]
fn a_broken_spec_shows_its_mistakes_until_it_is_mended() {
    let (mut window, _, _folder) = on_file(&example("hot-cold").replace("WaitFor(\"hot\")", "WaitFor(\"hott\")"));
    window.shows("11:66 unknown event `hott` did you mean `hot`?");
    window.fill("Spec text", &example("hot-cold")).click("Save").shows("19 states, 1 group");
}

#[test]
fn another_editor_s_change_keeps_switches_and_replays_the_run() {
    let text = example("hot-cold");
    let (mut window, file, _folder) = on_file(&text);
    window.click("NeverHotTwice").click("Take hot").click("Take hot").click("Take hot");
    fs::write(&file, text.replace("\"N\": 3", "\"N\": 2")).unwrap();
    window.wait_for("9 states");
    window
        .shows("9 states, 0 groups")
        .shows("The run replays for 2 of its 3 steps and stops before hot: nobody requests it.");
    fs::write(&file, "Spec(").unwrap();
    window.wait_for("The last good spec is still running").shows("9 states, 0 groups");
}

#[test]
fn no_edit_is_lost() {
    let text = example("hot-cold");
    let (mut window, file, _folder) = on_file(&format!("\u{feff}{}", text.replace('\n', "\r\n")));
    let (mine, theirs) = (format!("// mine\n{text}"), format!("\u{feff}// theirs\r\n{}", text.replace('\n', "\r\n")));
    window
        .click("Source tab")
        .fill("Spec text", &mine)
        .click("Examples")
        .click("Coffee machine")
        .shows("spec.ron has unsaved edits.");
    fs::write(&file, &theirs).unwrap();
    window.click("Save them").shows("Another program changed spec.ron").shows("19 states");
    assert_eq!(fs::read_to_string(&file).unwrap(), theirs);
    window.click("Keep my text").click("Save them").shows("20 states");
    assert_eq!(fs::read_to_string(&file).unwrap(), theirs.replace("theirs", "mine"));
}

#[test]
fn files_open_by_dialog_and_by_drop() {
    #[derive(Debug)]
    struct Dropped;
    impl egui::DroppedFile for Dropped {
        fn path(&self) -> &Path {
            Path::new("specs/level-crossing.ron")
        }
        fn bytes(&self) -> Result<Vec<u8>, String> {
            Err("the window reads the path".to_owned())
        }
    }
    let mut window = Window::new();
    window.dialogs_answer(Some(Some("no-such.ron".into())));
    window.command("open").shows("cannot read no-such.ron").shows("312 states");
    window.0.input_mut().dropped_files.push(std::sync::Arc::new(Dropped));
    window.settle().shows("29 states, 0 groups");
}

#[test]
fn a_file_that_has_become_unreadable_is_not_overwritten() {
    let (mut window, file, _folder) = on_file(&example("hot-cold"));
    fs::write(&file, b"// caf\xe9").unwrap();
    window.click("Source tab").fill("Spec text", "// mine").click("Save").shows("is not UTF-8");
    assert_eq!(fs::read(&file).unwrap(), b"// caf\xe9");
}

#[test]
fn undo_never_brings_back_what_was_typed_for_another_spec() {
    let (mut window, _, folder) = on_file(&example("hot-cold"));
    let second = folder.path().join("second.ron");
    fs::write(&second, example("philosophers")).unwrap();
    let rest_in = |window: &mut Window, field: &str| {
        window.node(field).focus();
        window.0.run_steps(30);
    };
    rest_in(window.click("Source tab"), "Spec text");
    rest_in(window.command("what if").fill("Temporary scenario", "for the first"), "Temporary scenario");
    window.open(&second);
    for field in ["Spec text", "Temporary scenario"] {
        rest_in(&mut window, field);
        window.shortcut(Key::Z).lacks("for the first");
    }
    window.shortcut(Key::S);
    assert_eq!(fs::read_to_string(&second).unwrap(), example("philosophers"));

    // Within one spec, undo goes on working across a save.
    rest_in(&mut window, "Spec text");
    window.fill("Spec text", &example("elevator")).shortcut(Key::S).shortcut(Key::Z).shortcut(Key::S);
    assert_eq!(fs::read_to_string(&second).unwrap(), example("philosophers"));
}

#[test]
fn an_edit_that_arrives_late_stays_out_of_the_next_spec() {
    let mut window = Window::new();
    let app = window.app();
    app.outbox.send(Message::Leave(OpenRequest::New));
    app.outbox.send(Message::Edit { document: app.model.document.number, text: "for the first".to_owned() });
    assert!(!window.settle().app().model.document.is_dirty());
}

#[test]
fn a_deleted_spec_is_noticed_and_its_text_is_not_lost() {
    let (mut window, file, _folder) = on_file(&example("hot-cold"));
    fs::remove_file(&file).unwrap();
    window.app().outbox.send(Message::Leave(OpenRequest::Quit));
    window.settle().shows("spec.ron has been deleted or moved").click("Save them").lacks("deleted");
    assert_eq!(fs::read_to_string(&file).unwrap(), example("hot-cold"));
    assert!(window.app().is_closing);
}

#[test]
fn a_spec_is_followed_through_every_kind_of_loss() {
    let (mut window, file, folder) = on_file(&example("hot-cold"));
    fs::remove_dir_all(&folder).unwrap();
    window.wait_for("spec.ron has been deleted or moved").click("Save it again").shows("there is no folder");
    fs::create_dir(&folder).unwrap();
    fs::write(&file, example("level-crossing")).unwrap();
    window.wait_for("29 states").lacks("deleted");
    fs::write(&file, b"// caf\xe9").unwrap();
    window.wait_for("cannot read");
    fs::write(&file, "").unwrap();
    window.wait_for("spec.ron has been emptied").click("Save it again").lacks("emptied");
    assert_eq!(fs::read_to_string(&file).unwrap(), example("level-crossing"));
}

#[test]
fn a_read_only_spec_is_not_replaced() {
    let (mut window, file, _folder) = on_file(&example("hot-cold"));
    let mut permissions = file.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&file, permissions).unwrap();
    window
        .click("Source tab")
        .fill("Spec text", "// mine")
        .click("Save")
        .shows("it is read-only")
        .shows("Unsaved edits");
    assert_eq!(fs::read_to_string(&file).unwrap(), example("hot-cold"));
}
