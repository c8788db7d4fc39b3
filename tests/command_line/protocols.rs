//! Records, maps, sets and copies, through the subcommands.

use super::*;

fn example(name: &str) -> String {
    std::fs::read_to_string(format!("{}/specs/{name}.ron", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn the_known_models_have_their_known_sizes() {
    for (spec, size, states) in [
        ("commit-messages", "N=3", 288),
        ("commit-messages", "N=5", 8832),
        ("allocator", "CLIENTS=3", 400),
        ("paxos", "BALLOTS=2", 3921),
    ] {
        for engine in ["explicit", "symbolic"] {
            let (code, answer) =
                playout_json(&["check", &format!("specs/{spec}.ron"), "--set", size, "--engine", engine]);
            assert_eq!((code, &answer["states"]), (0, &json!(states)), "{spec} by {engine}");
        }
    }
}

/// A manager that never gives up by itself would do as well, so only the author can choose.
#[test]
fn a_coordinator_that_commits_early_is_among_the_first_repairs() {
    let folder = Folder::with(&[("broken.ron", &example("commit-messages").replace("heard) == N", "heard) < N"))]);
    assert!(
        folder.run("explain broken.ron").out.contains("In Decides, change `len(s.heard) < N` to `len(s.heard) >= N`")
    );
    assert!(folder.run("repair broken.ron --right Manager").out.contains("\n1. In Decides"));
}

/// A proposer that is more wary would do as well, and keeps more of the faulty spec's runs.
#[test]
fn an_acceptor_that_breaks_its_promise_is_the_second_suspect() {
    let broken = example("paxos").replace(" and v.ballot >= a.promised", "");
    let folder = Folder::with(&[("sound.ron", &example("paxos")), ("broken.ron", &broken)]);
    assert_eq!(folder.run("check sound.ron").code, 0);
    let said = folder.run("explain broken.ron").out;
    assert!(
        said.lines().skip_while(|it| *it != "Suspects:").take(3).any(|it| it.contains("Accepts: repair")),
        "{said}"
    );
}

#[test]
fn each_classic_fault_is_named() {
    for (spec, right, wrong, cause) in [
        ("allocator", " and subset(some, free)", "", "Grants"),
        ("commit-messages", " when len(s.heard) == N", "", "Decides"),
        ("ring-election", "id > n.id", "id != n.id", "Forwards"),
        ("raft", " and isUpToDate(m, s)", "", "the definition mayVote"),
    ] {
        let folder =
            Folder::with(&[("sound.ron", &example(spec)), ("broken.ron", &example(spec).replace(right, wrong))]);
        assert_eq!(folder.run("check sound.ron").code, 0, "{spec}");
        let said = folder.run("explain broken.ron").out;
        assert!(said.contains(&format!("The likely cause is {cause}.")), "{said}");
    }
}

const DESK: &str = r#"Spec(
    clock: Clock(event: "tick"),
    records: {"Call": {"floor": "0..1", "for": "set(0..1)"}},
    classes: {"Desk": {"last": "Call", "calls": "map(0..1, bool)"}},
    objects: {"desk": Object(class: "Desk")},
    events: {"call(c: Call)": Environment(effect: ["desk.last = c", "desk.calls[c.floor] = true"]), "tick": Environment(), "answer(f: 0..1)": Environment()},
    scenarios: [
        Monitor(name: "InTime", vars: "c: Call", trigger: "call(?c)", retrigger: Copy, copies: 16,
            body: [Sync(wait_for: "answer(c.floor)", within: Deadline(count: 1))]),
        Monitor(name: "Calm", enabled: false, is: "always_at_rest(desk.last.floor == 0)"),
    ],
)"#;

#[test]
fn a_log_is_judged_copy_by_copy() {
    let log = "trace,event\na,\"call(Call(0, [1, 0]))\"\na,tick\na,\"call(Call(1,[]))\"\na,answer(0)\na,tick\na,tick\n";
    let folder =
        Folder::with(&[("desk.ron", DESK), ("log.csv", log), ("short.csv", log.strip_suffix("a,tick\n").unwrap())]);
    assert!(folder.run("replay desk.ron log.csv").out.contains("false at event 6"));
    assert_eq!(folder.run("replay desk.ron short.csv").code, 0);
    assert_eq!(folder.run("replay desk.ron short.csv --enable Calm").code, 1);
    let watched = folder.run("replay desk.ron short.csv --enable Calm --watch-only");
    assert!(
        watched.code == 3 && format!("{}{}", watched.out, watched.error).contains("Calm was not judged"),
        "{}",
        watched.out
    );
}

#[test]
fn causes_follow_the_copy_that_is_violated() {
    let script = r#"Test(name: "T", enabled: true, block: "*", body: [Request("call(Call(1, []))"), Request("tick"), Request("call(Call(0, []))"), Request("tick")]),"#;
    let folder = Folder::with(&[("desk.ron", &DESK.replace("scenarios: [", &format!("scenarios: [{script}")))]);
    let said = folder.run("explain desk.ron").out;
    assert!(said.contains("InTime, in its copy from step 1, with c = Call(1, [])"), "{said}");
}

#[test]
fn itf_has_records_sets_and_maps() {
    let folder = Folder::with(&[("desk.ron", DESK)]);
    assert_eq!(folder.run("tests desk.ron --disable InTime --cover events --out t.itf.json").code, 0);
    let trace: Value = serde_json::from_str(&folder.read("t-1.itf.json")).unwrap();
    let number = |it: &str| json!({"#bigint": it});
    let start = json!({"last": {"floor": number("0"), "for": {"#set": []}}, "calls": {"#map": [[number("0"), false], [number("1"), false]]}});
    assert_eq!(trace["states"][0]["desk"], start);
}
