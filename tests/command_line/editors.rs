//! `fmt` and `lsp`.

use std::io::BufReader;
use std::process::{Command, Stdio};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use super::playout;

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
    let expected = format!("Spec( /*🚗*/\n    {},\n)\n", spec("go").replace(", scenarios", ",\n    scenarios"));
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
    assert!(playout(&["check", &main]).out.contains(&format!("(line 2 of {plant})")));
    assert!(playout(&["explain", &main]).out.contains("plant.ron"));
    let (_, answer) = super::playout_json(&["repair", &main]);
    let repairs = answer["repairs"].as_array().unwrap();
    assert!(!repairs.is_empty() && repairs.iter().all(|it| it["spec"].as_str().unwrap().contains("include")));
}
