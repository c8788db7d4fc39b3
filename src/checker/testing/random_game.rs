//! Random specs in which endless runs decide: a small maze, with promises and duties that are met by walking in it.

use fastrand::Rng;

pub fn random_game(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let rooms = random.usize(2..7);
    let (mut tables, mut events, mut requests) = (Vec::new(), Vec::new(), [Vec::new(), Vec::new()]);
    for (number, name) in ["a", "b", "c", "x", "y", "z"].into_iter().enumerate() {
        let exits: Vec<usize> = (0..rooms).map(|_| random.usize(..rooms)).collect();
        let open: Vec<bool> = (0..rooms).map(|_| random.u8(..10) < [3, 7][number / 3]).collect();
        tables.push(format!(r#""TO_{name}": {exits:?}, "OPEN_{name}": {open:?}"#));
        let owner = ["System(", "Environment(spontaneous: false, "][number / 3];
        events.push(format!(r#""{name}": {owner}effect: "maze.room = TO_{name}[maze.room]")"#));
        requests[number / 3].push(format!("{name} when OPEN_{name}[maze.room]"));
    }
    let mut scenarios = vec![
        format!(r#"Assumption(name: "World", body: [Loop([Request({:?})])])"#, requests[1]),
        format!(r#"Rule(name: "Moves", body: [Loop([Request({:?})])])"#, requests[0]),
    ];
    for number in 0..random.usize(2..6) {
        let kind = if number % 2 == 0 { "Requirement" } else { "Assumption" };
        let mut event = |first| ["a", "b", "c", "x", "y", "z"][random.usize(first..6)];
        let (trigger, awaited) = (event(0), event(number % 2 * 3));
        let room = random.usize(..rooms);
        let must = match random.u8(..3) {
            0 => format!(r#"Sync(until: "maze.room == {room}", must: true)"#),
            _ => format!(r#"Sync(wait_for: "{awaited}", must: true)"#),
        };
        let body = match random.u8(..8) {
            0..3 if must.contains("wait_for") => format!("body: [Loop([{must}])]"),
            3 => format!(r#"trigger: "{trigger}", retrigger: Restart, body: [WaitFor("*"), {must}]"#),
            4 => format!(r#"trigger: "{trigger}", retrigger: Ignore, body: [{must}, Assert("maze.room != 1")]"#),
            _ => format!(r#"trigger: "{trigger}", retrigger: Ignore, body: [{must}]"#),
        };
        scenarios.push(format!(r#"{kind}(name: "S{number}", {body})"#));
    }
    format!(
        r#"Spec(timing: {}, fair: {}, tables: {{{}}},
    classes: {{"Maze": {{"room": "0..{}"}}}}, objects: {{"maze": Object(class: "Maze")}},
    events: {{{}}},
    scenarios: [{}])"#,
        if random.bool() { "SystemFirst" } else { "Interleaved" },
        random.bool(),
        tables.join(", "),
        rooms - 1,
        events.join(", "),
        scenarios.join(",\n        "),
    )
}
