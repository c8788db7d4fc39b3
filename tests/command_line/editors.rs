//! `fmt` and `lsp`.

use std::io::BufReader;
use std::process::{Command, Stdio};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use super::{Folder, playout};

#[test]
fn fmt_writes_only_when_asked_and_when_all_files_can_be_read() {
    let folder = tempfile::tempdir().unwrap();
    let [untidy, broken] = ["untidy.ron", "broken.ron"].map(|name| folder.path().join(name).display().to_string());
    std::fs::write(&untidy, "Spec( fair:true )").unwrap();
    std::fs::write(&broken, "Spec(fair: true").unwrap();
    assert_eq!([playout(&["fmt", "--check", &untidy]).code, playout(&["fmt", &untidy, &broken]).code], [1, 2]);
    assert_eq!(std::fs::read_to_string(&untidy).unwrap(), "Spec( fair:true )");
    assert_eq!([playout(&["fmt", &untidy]).code, playout(&["fmt", "--check", &untidy]).code], [0, 0]);
    assert_eq!(std::fs::read_to_string(&untidy).unwrap(), "Spec(fair: true)\n");
}

#[test]
fn an_editor_is_served_across_files() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().canonicalize().unwrap();
    std::fs::write(path.join("a plant.ron"), r#"Spec(events: {"start": System()})"#).unwrap();
    let [main, plant] = ["main.ron", "a%20plant.ron"].map(|name| format!("file://{}/{name}", path.display()));
    let text =
        |event| format!("Spec(include: \"a plant.ron\",\r\n/*🚗*/scenarios: [Rule(name: \"R\", block: \"{event}\")])");
    let at = json!({"textDocument": {"uri": main}, "position": {"line": 1, "character": 43}, "newName": "go"});
    let ask =
        |id: i32, method: &str, details: &Value| Message::from(Request::new(id.into(), method.to_owned(), details));
    let tell = |method: &str, news: Value| Message::from(Notification::new(method.to_owned(), news));
    let script = [
        ask(0, "initialize", &json!({"capabilities": {}})),
        tell("initialized", json!({})),
        tell("textDocument/didOpen", json!({"textDocument": {"uri": main, "text": text("strat")}})),
        ask(1, "textDocument/completion", &at),
        tell(
            "textDocument/didChange",
            json!({"textDocument": {"uri": main}, "contentChanges": [{"text": text("start")}]}),
        ),
        ask(2, "textDocument/definition", &at),
        ask(3, "textDocument/rename", &at),
        ask(4, "textDocument/foldingRange", &at),
        ask(5, "shutdown", &Value::Null),
        tell("exit", Value::Null),
    ];
    let mut command = Command::new(env!("CARGO_BIN_EXE_playout"));
    let mut server = command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    script.iter().for_each(|message| message.write(server.stdin.as_mut().unwrap()).unwrap());
    let mut out = BufReader::new(server.stdout.take().unwrap());
    let said: Vec<Value> = std::iter::from_fn(|| Message::read(&mut out).unwrap()).map(|it| json!(it)).collect();
    assert!(server.wait().unwrap().success());

    let mistake = &said[1]["params"]["diagnostics"][0];
    assert_eq!(mistake["message"], "unknown event `strat`: did you mean `start`?");
    assert_eq!(mistake["range"]["start"], json!({"line": 1, "character": 42}));
    assert_eq!((&said[2]["result"][0]["label"], &said[3]["params"]["diagnostics"]), (&json!("start"), &json!([])));
    assert_eq!(
        (&said[4]["result"]["uri"], &said[4]["result"]["range"]["end"]["character"]),
        (&json!(plant), &json!(20))
    );
    assert!([main, plant].iter().all(|uri| said[5]["result"]["changes"][uri][0]["newText"] == "go"));
    assert_eq!(said[6]["error"]["code"], -32601);
}

/// Opens the files, asks at the first `word` of the first, and gives that file's last diagnostics and the reply.
fn ask_at(folder: &std::path::Path, open: &[&str], word: &str, method: &str) -> (Value, Value) {
    let uri = |name: &str| format!("file:{}", folder.join(name).display());
    let text = |name: &str| std::fs::read_to_string(folder.join(name)).unwrap();
    let position = json!({"line": 0, "character": text(open[0]).find(word).unwrap() + 1});
    let at = json!({"textDocument": {"uri": uri(open[0])}, "position": position, "newName": "renamed"});
    let tell = |method: &str, news: Value| Message::from(Notification::new(method.to_owned(), news));
    let ask =
        |id: i32, method: &str, details: Value| Message::from(Request::new(id.into(), method.to_owned(), details));
    let mut script =
        vec![ask(0, "initialize", json!({"capabilities": {}, "rootUri": uri("")})), tell("initialized", json!({}))];
    let opened = open.iter().rev().map(|name| json!({"textDocument": {"uri": uri(name), "text": text(name)}}));
    script.extend(opened.map(|it| tell("textDocument/didOpen", it)));
    script.extend([
        ask(1, &format!("textDocument/{method}"), at),
        ask(2, "shutdown", Value::Null),
        tell("exit", Value::Null),
    ]);
    let mut command = Command::new(env!("CARGO_BIN_EXE_playout"));
    let mut server = command.args(["lsp", "--stdio"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    script.iter().for_each(|message| message.write(server.stdin.as_mut().unwrap()).unwrap());
    let mut out = BufReader::new(server.stdout.take().unwrap());
    let said: Vec<Value> = std::iter::from_fn(|| Message::read(&mut out).unwrap()).map(|it| json!(it)).collect();
    assert!(server.wait().unwrap().success());
    let reply = said.iter().position(|it| it["id"] == 1).unwrap();
    (said[reply - 1]["params"]["diagnostics"].clone(), said[reply].clone())
}

#[test]
#[cfg(unix)]
fn a_file_is_understood_and_renamed_in_every_spec_that_includes_it() {
    let folder = Folder::with(&[
        ("events.ron", r#"Spec(events: {"pay": Environment(), "ship": System()})"#),
        ("rules.ron", r#"Spec(scenarios: [Rule(name: "Ships", trigger: "pay", body: [Request("ship")])])"#),
        (
            "shop.ron",
            r#"Spec(include: ["events.ron", "rules.ron"], scenarios: [Monitor(name: "M", is: "precedes(pay, ship)")])"#,
        ),
        ("stall.ron", r#"Spec(include: "rules.ron", events: {"pay": Environment(), "ship": System()})"#),
        ("other.ron", r#"Spec(events: {"pay": Environment()})"#),
    ]);
    let elsewhere = tempfile::tempdir().unwrap();
    let link = elsewhere.path().join("link");
    std::os::unix::fs::symlink(&folder.0, &link).unwrap();
    let (mistakes, reply) = ask_at(&link, &["rules.ron"], "pay", "completion");
    assert_eq!((mistakes, &reply["result"][1]["label"]), (json!([]), &json!("ship")));

    let (_, reply) = ask_at(&link, &["events.ron", "shop.ron"], "pay", "rename");
    let mut edited = Vec::from_iter(reply["result"]["changes"].as_object().unwrap().iter().map(|(uri, edits)| {
        (uri.rsplit('/').next().unwrap(), uri.contains("/link/"), edits.as_array().unwrap().len())
    }));
    edited.sort();
    assert_eq!(
        edited,
        [("events.ron", true, 1), ("rules.ron", false, 1), ("shop.ron", true, 1), ("stall.ron", false, 1)]
    );

    folder.write("stall.ron", r#"Spec(include: "rules.ron", events: {"pay": Environment()})"#);
    let (mistakes, reply) = ask_at(&link, &["rules.ron"], "pay", "rename");
    assert_eq!(mistakes[0]["message"], "unknown event `ship`");
    assert!(reply["error"]["message"].as_str().unwrap().starts_with("mend this first"), "{reply}");
}

#[test]
fn fmt_keeps_a_comment_with_its_item() {
    let folder = Folder::with(&[(
        "a.ron",
        r#"Spec(include: [/* 1 */ "a" /* 2 */, /* 3 */ "b", "c", /* 4 */
        /* 5 */ "d"])"#,
    )]);
    folder.expect("fmt a.ron", 0, "Formatted");
    let lines = Vec::from_iter(folder.read("a.ron").lines().map(|it| it.trim().to_owned())).join("|");
    assert!(lines.contains(r#"|/* 1 */|"a", /* 2 */|/* 3 */|"b",|"c", /* 4 */|/* 5 */|"d",|"#), "{lines}");
    folder.expect("fmt a.ron --check", 0, "in order");
}

#[test]
#[cfg(unix)]
#[ignore = "needs Neovim 0.11 or later"]
fn neovim_renames_and_formats_with_the_manual_s_lines() {
    let folder = tempfile::tempdir().unwrap();
    let lines = include_str!("../../docs/editors.md").split("```lua\n").nth(1).unwrap().split("```").next().unwrap();
    std::fs::write(folder.path().join("init.lua"), lines).unwrap();
    let spec = |event| format!(r#"events: {{"{event}": System()}}, scenarios: [Rule(name: "R", block: "{event}")]"#);
    std::fs::write(folder.path().join("a.ron"), format!("Spec( /*🚗*/ {} )", spec("start"))).unwrap();
    let steps = [
        "lua vim.wait(60000, function() return #vim.lsp.get_clients({bufnr = 0}) > 0 end)",
        "call search('block: \"st', 'e')",
        "lua vim.lsp.buf.rename('go'); vim.wait(60000, function() return vim.bo.modified end)",
        "lua vim.lsp.buf.format({timeout_ms = 60000})",
        "wq",
    ];
    let programs = std::path::Path::new(env!("CARGO_BIN_EXE_playout")).parent().unwrap();
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let mut neovim = Command::new("nvim");
    neovim.args(["--headless", "--clean", "-u", "init.lua", "a.ron"]).args(steps.iter().flat_map(|step| ["-c", step]));
    let output = neovim.env("PATH", path).env("HOME", folder.path()).current_dir(&folder).output().unwrap();
    let written = std::fs::read_to_string(folder.path().join("a.ron")).unwrap();
    let expected = format!("Spec(\n    /*🚗*/\n    {},\n)\n", spec("go").replace(", scenarios", ",\n    scenarios"));
    assert_eq!(written, expected, "{output:?}");
}

#[test]
fn an_included_file_is_never_replaced_and_is_named_in_reports() {
    let folder = tempfile::tempdir().unwrap();
    let [main, plant] = ["main.ron", "plant.ron"].map(|name| folder.path().join(name).display().to_string());
    std::fs::write(&main, r#"Spec(include: "plant.ron", constants: {"N": 2})"#).unwrap();
    let scenarios =
        r#"Rule(name: "R", body: [Repeat(times: "N", body: [Request("a")])]), Monitor(name: "M", is: "at_most(1, a)")"#;
    std::fs::write(
        &plant,
        format!("Spec(constants: {{\"N\": 0}}, events: {{\"a\": System()}},\nscenarios: [{scenarios}])"),
    )
    .unwrap();
    assert!(playout(&["check", &main, "--dot", &plant]).error.contains("would replace the input"));
    assert!(playout(&["check", &main]).out.contains("(line 2 of plant.ron)"));
    assert!(playout(&["explain", &main]).out.contains("plant.ron"));
    let (_, answer) = super::playout_json(&["repair", &main]);
    let repairs = answer["repairs"].as_array().unwrap();
    assert!(!repairs.is_empty() && repairs.iter().all(|it| it["files"][0]["file"].as_str().unwrap().ends_with(".ron")));
}
