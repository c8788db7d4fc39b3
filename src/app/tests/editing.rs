use std::fs;

use super::*;
use crate::app::message::Message;
use crate::testing::example;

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
    for _ in 0..500 {
        if window.settle().session().program.constants == [2] {
            break;
        }
    }
    window
        .shows("9 states, 0 groups")
        .shows("The run replays for 2 of its 3 steps and stops before hot: nobody requests it.");
    fs::write(&file, "Spec(").unwrap();
    window.0.state().workers.send(Message::FileChanged);
    window.settle().shows("The last good spec is still running").shows("9 states, 0 groups");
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
    window.0.state_mut().dialogs.answer = Some(Some("no-such.ron".into()));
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
