//! The expected verdicts and runs are those that BPjs 0.12.4 gives.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use checker::check::{Method, check};
use checker::engine::{Config, HostError, Outcome, Program, Selection};
use checker::explore::{Exploration, Limits};
use language::Spec;

const HELPERS: &str = "function E(name, data) { return data === undefined ? bp.Event(name) : bp.Event(name, data); } \
    function R(name, data) { return bp.sync({request: E(name, data)}); } function W(name) { return bp.sync({waitFor: E(name)}); } \
    function T(name, body) { bp.registerBThread(name, body); }\n";

fn searched(text: &str, config: &Config) -> Result<(Arc<Program>, Option<Exploration>), String> {
    let read = Spec::parse("program.js", &format!("{HELPERS}{text}")).unwrap();
    let told = |problems: language::Diagnostics| {
        let problem = problems.iter().next().unwrap();
        format!("line {}: {}", problem.place.map_or(0, |it| it.line - 1), problem.message)
    };
    let program = Arc::new(crate::compile(&read, config).map_err(told)?);
    let (program, checked) =
        program.with_room(|it| check(it.clone(), &Limits::default(), &Method::default())).map_err(told)?;
    Ok((program, checked.ok().and_then(Result::ok).map(|it| it.exploration)))
}

fn explored(text: &str, config: &Config) -> Exploration {
    let exploration = searched(text, config).unwrap_or_else(|it| panic!("{it}\n{text}")).1.unwrap();
    assert!(exploration.is_complete(), "{text}");
    exploration
}

/// Each run that cannot go on, or has so many events, with how it ends.
fn runs(exploration: &Exploration, longest: usize) -> BTreeSet<String> {
    let (graph, mut runs, mut open) = (&exploration.graph, BTreeSet::new(), vec![(0, Vec::new())]);
    if let Some(ending) = &graph.failed_start {
        return [format!("!{}", ending.kind)].into();
    }
    while let Some((state, run)) = open.pop() {
        if graph.edges(state).len() == 0 || run.len() == longest {
            runs.insert(
                Vec::from_iter(run.into_iter().chain(graph.dead_end(state).map(|it| format!("!{}", it.kind))))
                    .join(" "),
            );
            continue;
        }
        for edge in graph.edges(state) {
            let run = [run.clone(), vec![graph.program.event_name(edge.event)]].concat();
            match edge.target {
                checker::explore::Target::Ending(at) => {
                    _ = runs.insert(format!("{} !{}", run.join(" "), graph.ending(at).kind))
                }
                target => open.push((target.state().unwrap(), run)),
            }
        }
    }
    runs
}

#[track_caller]
fn assert_runs_with(config: &Config, text: &str, expected: &str) {
    assert_eq!(Vec::from_iter(runs(&explored(text, config), 8)).join(" | "), expected, "{text}");
}

#[track_caller]
fn assert_runs(text: &str, expected: &str) {
    assert_runs_with(&Config::new(), text, expected);
}

#[test]
fn a_thread_is_told_by_all_that_it_can_still_use() {
    let pick = r#"function pick() { return bp.sync({request: [E("0"), E("1")]}).name; }"#;
    for body in [
        r#"var a = pick(); R("x"); R(a + "!");"#,
        r#"R(pick() + (R("x"), "!"));"#,
        r#"var o = {a: [pick()]}; R("x"); R(o.a[0] + "!");"#,
        r#"var f = (a => () => a)(pick()); R("x"); R(f() + "!");"#,
        r#"var a = pick(); { let a = "x"; R(a); } R(a + "!");"#,
        r#"for (var it of ["x", pick() + "!"]) R(it);"#,
        r#"var o = {x: 1}; o[pick() + "!"] = 1; for (var key in o) R(key);"#,
        r#"var o = {a: pick(), go() { R("x"); R(this.a + "!"); }}; o.go();"#,
        r#"(function () { R("x"); R(arguments[0] + "!"); })(pick());"#,
        r#"bp.thread.data = pick(); R("x"); R(bp.thread.data + "!");"#,
        r#"own = pick(); R("x"); R(own + "!");"#,
        r#"LIST.push(pick()); R("x"); R(LIST + "!");"#,
        r#"var s = new Set([pick()]); R("x"); R(Array.from(s) + "!");"#,
        r#"try { throw pick(); } catch (a) { R("x"); R(a + "!"); }"#,
        r#"var a = pick(); function later() { return a; } R("x"); R(later() + "!");"#,
        r#"var a = pick(); for (var i = 0; i < 2; i++) { R(i ? a + "!" : "x"); }"#,
        r#"var a = pick(); R("x"); if (false) a = 2; R(a + "!");"#,
    ] {
        assert_runs(&format!(r#"var LIST = []; {pick} T("t", function () {{ {body} }});"#), "0 x 0! | 1 x 1!");
    }
}

#[test]
fn a_variable_that_is_not_read_again_makes_no_states() {
    let text =
        r#"T("t", function () { while (true) { var e = bp.sync({request: [E("a"), E("b")]}); bp.log.info(e); } });"#;
    assert_eq!(explored(text, &Config::new()).graph.state_count(), 1);
}

#[test]
fn scopes_and_values_are_rhinos() {
    for (body, expected) in [
        (r#"for (var i = 0; i < 2; i++) { const c = i; R("c" + c); }"#, "c0 c0"),
        (r#"{ const c = 1; } R("c" + c);"#, "c1"),
        (r#"var f = []; for (let i = 0; i < 2; i++) f.push(() => i); R("f" + f[0]());"#, "f2"),
        (r#"var f = []; for (var i = 0; i < 2; i++) { let j = i; f.push(() => j); } R("f" + f[0]());"#, "f0"),
        (r#"var a = E("a"), e = bp.sync({request: a}); R("" + (e == E("a")) + e.equals(a));"#, "a falsetrue"),
        (r#"R(typeof bp.sync({request: bp.Event("a", undefined)}).data);"#, r#"a("undefined") string"#),
        (r#"R("a", {y: [1, "z"], x: null});"#, r#"a({"x":null,"y":[1,"z"]})"#),
        (r#"try { bp.ASSERT(false, "caught"); } catch (e) {} R("a"); bp.ASSERT(1, "no boolean");"#, "a !error"),
        (r#"R("a"); bp.sync({request: E("b"), block: bp.EventSet("s", e => e.data.x)});"#, "a !error"),
        (r#"R("" + R("a", 1).getDataField().get() + E("b").getDataField().isPresent());"#, "a(1) 1false"),
        (r#"R("" + bp.fork());"#, "1 undefined | undefined 1"),
    ] {
        assert_runs(&format!(r#"T("t", function () {{ {body} }});"#), expected);
    }
}

#[test]
fn threads_meet_in_the_store_and_the_queue() {
    let readers = r#"bp.store.put("n", 0); T("w", function () { R("a"); bp.store.put("n", 1); R("b"); });
        T("r", function () { W("a"); var early = bp.store.get("n"); W("b"); R("" + early + bp.store.get("n")); });"#;
    assert_runs(readers, "a b 01");
    assert_runs(r#"[1, 2].forEach(n => T("t", function () { R("a"); bp.store.put("n", n); }));"#, "a !safety");
    assert_runs(
        r#"T("t", function () { bp.store.put("l", []); R("a"); bp.store.get("l").push(1); R("b"); R("n" + bp.store.get("l")); });"#,
        "a b n1",
    );
    let handler = r#"T("t", function () { bp.setInterruptHandler(e => bp.enqueueExternalEvent(E("bye"))); bp.sync({interrupt: E("a")}); R("no"); });
        T("u", function () { R("a"); R("b"); W("bye"); });"#;
    assert_runs(handler, "a b bye");
    assert_runs(r#"T("t", function () { bp.enqueueExternalEvent(E("x")); bp.sync({block: E("x")}); });"#, "");
    assert_runs(r#"T("t", function () { R("a"); bp.enqueueExternalEvent(E("late")); });"#, "a late");
}

#[test]
fn the_host_ranks_requests_and_sends_events() {
    let text = r#"T("low", function () { bp.sync({request: E("a")}, -5); }); T("plain", function () { R(NAME); }); T("high", function () { bp.sync({request: E("c")}, N); });"#;
    let config = Config::new().global("NAME", "b").global("N", "2");
    assert_runs_with(&config.clone().selection(Selection::SyncPriority), text, "c a b");
    assert_runs_with(
        &config.selection(Selection::BthreadPriority).priority("plain", 1).priority("low", -2),
        text,
        "b c a",
    );
    let door = r#"T("t", function () { R("a"); W("bell"); bp.sync({request: E("b"), block: E("bell")}); bp.sync({block: bp.all}); });"#;
    assert_runs_with(&Config::new().external("bell"), door, "a bell b");
}

#[test]
fn a_thread_owes_for_as_long_as_it_is_hot() {
    let kinds = |text: &str| Vec::from_iter(explored(text, &Config::new()).groups.iter().map(|it| it.key.kind.name()));
    let hot = |second: bool| {
        format!(
            r#"T("t", function () {{ while (true) {{ bp.hot(true).sync({{request: E("a")}}); bp.hot({second}).sync({{request: E("b")}}); }} }});"#
        )
    };
    assert_eq!((kinds(&hot(true)), kinds(&hot(false))), (vec!["liveness"], vec![]));
    assert_runs(r#"T("t", function () { R("a"); bp.hot(true).sync({waitFor: E("b")}); });"#, "a !liveness");
}

#[test]
fn threads_that_are_started_later_can_be_switched_off_and_do_not_pile_up() {
    let text = r#"T("t", function () { for (var i = 0; i < 2; i++) { var e = R("go", i); T("kid", function () { R("of", e.data); }); } });"#;
    assert_runs(text, "go(0) go(1) of(0) of(1) | go(0) go(1) of(1) of(0) | go(0) of(0) go(1) of(1)");
    assert_runs_with(&Config::new().disable("kid"), text, "go(0) go(1)");
    let endless =
        r#"T("t", function () { while (true) { R("go"); T("kid", function () { W("go"); W("never"); }); } });"#;
    assert!(explored(endless, &Config::new()).graph.state_count() < 10);
}

#[test]
fn what_cannot_be_run_faithfully_is_refused_with_its_line() {
    for (text, expected) in [
        (
            "var n = 0; T('r', function () { W('a'); R('n' + n); });\nT('w', function () { R('a'); n++; });",
            "line 2: playout cannot run this: one thread changes `n`",
        ),
        (
            "var o = {l: []}; T('r', function () { W('a'); R('n' + o.l); });\nT('w', function () { R('a'); o.l.push(1); });",
            "line 2: playout cannot run this: one thread changes `o`",
        ),
        (
            "['a', 'b'].forEach(it => T(it, function () {\nfor (i = 0; i < 2; i++) R(it); }));",
            "line 2: playout cannot run this: one thread changes `i`",
        ),
        (
            "T('t', function () { while (true) {\nvar e = R('a'); T('kid', function () { W('a'); R(e.name + '!'); }); } });",
            "line 2: playout cannot run this: one thread changes `e`",
        ),
        (
            "T('t', function () { R('a');\nR('' + java.lang.Math.PI); });",
            "line 2: playout cannot run this: `java` needs",
        ),
        (
            "importPackage(Packages.a.b); T('t', function () { R('a');\nR(new Move()); });",
            "line 2: playout cannot run this: `Move` needs",
        ),
        ("T('t', function () {\nR('' + Math.random()); });", "line 2: playout cannot run this: `Math.random`"),
        (
            "T('t', function () { ['a'].forEach(it =>\nbp.sync({request: E(it)})); });",
            "line 2: playout cannot run this: BPjs cannot sync inside",
        ),
        (
            "T('t', function () { var n = 0; bp.sync({request: E('a'), waitFor:\nbp.EventSet('s', e => n++ > 0)}); });",
            "playout cannot run this: a predicate changes",
        ),
        (
            "T('t', function () { bp.sync({request: [bp.Event('a', {f: Math.min}), bp.Event('a', {f: Math.max})]}); });",
            "BPjs does not tell the events a({\"f\":function min}) and",
        ),
        (
            "T('t', function () { bp.sync({request: bp.Event('a', {x: null}), block: bp.Event('a', {x: undefined})}); });",
            "BPjs does not tell the events",
        ),
        (
            "var A = E('a'); T('r', function () { R('a'); }); T('t', function () { bp.sync({block: bp.EventSet('s', e => e == A)}); });",
            "the event a is made more than once",
        ),
        (
            "var L = [E('a')]; T('r', function () { R('a'); }); T('t', function () { L.indexOf(bp.sync({waitFor: L})); });",
            "the event a is made more than once",
        ),
        ("T('t', function () { R('' + 'a b'.localeCompare('ab')); });", "`localeCompare` goes by"),
        ("T('t', function () { let a = 1; while (a) {\nlet a; } });", "line 2: playout cannot run a `let` with no"),
        ("T('t', function () { try { null.a; } catch (e) { R(e.message); } });", "whose text would be Rhino's"),
        ("T('t', function () { for (var key in E('a')) R(key); });", "the names of Java's methods"),
        ("T('t', function () { var l = [E('a')]; l.indexOf(bp.sync({request: l})); });", "its verifier a copy"),
        ("T('t', function () { var a = E('a'); R('' + (bp.sync({request: a}) == a)); });", "its verifier a copy"),
        (
            "var A = E('a'), S = new Set([A]); T('t', function () { S.has(bp.sync({request: A})); });",
            "seldom finds an event",
        ),
        ("T('t', function () { R(JSON.stringify({b: 1, '-1': 1})); });", "puts negative keys first"),
        ("/(a)/.test('a');\nRegExp.$1;", "line 2: playout cannot run `RegExp.$1`"),
        ("if (true) {\ng(); function g() {} }", "line 2: playout cannot run a function that is used before"),
        ("T('t', () =>\nR('a'));", "line 2: playout cannot run a sync inside an arrow function"),
        ("\nfor each (var a in []) {}", "line 2: playout cannot run Rhino's `for each`"),
        ("\nT('t', function () {", "line 2: Expected `}`"),
        ("\nvar a = N;", "line 2: the program fails before its threads start: ReferenceError"),
    ] {
        let refusal = searched(text, &Config::new()).err().unwrap_or_default();
        assert!(refusal.contains(expected), "{text}\n{refusal}");
    }
    assert_runs("importPackage(java.util); T('t', function () { R('a' + new Set([1]).size); });", "a1");
    // Neither thread looks at what the other has left there.
    assert_runs("['a', 'b'].forEach(it => T(it, function () { e = R(it); bp.log.info(e); }));", "a b | b a");
}

#[test]
fn data_is_compared_as_bpjs_does_or_refused() {
    let program = |first: &str, second: &str| {
        let thread = |part: &str, value: &str| {
            format!(
                "T('{part}', function () {{ var a = [5, 6], at = a.indexOf(6), e = R('go', 1), n; {value};
                    bp.sync({{{part}: bp.Event('a', {{n: n}})}}); }});"
            )
        };
        thread("request", first) + &thread("block", second)
    };
    let doubles = "n = 1.0; n = 0.5 * 2; n = at + 0; n = +at; n = at, n *= 1; n = a.indexOf(5), n++; n = Number(at); \
        n = Math.max(at, 0); n = Math.floor(1.5); n = [at].length; n = parseFloat('1.0'); n = {k: at}, n = --n.k + 1; \
        n = at | 0; n = a.findIndex(it => it == 6); new Map([[at, 0]]).forEach((_, key) => n = key)";
    let longs = "n = at; n = e.data; n = at++; n = [at].slice()[0]; a.forEach((_, i) => n = i); a.reduce((_, __, i) => n = i); \
        bp.store.put('k', 1), n = bp.store.get('k'); n = R('b', {k: at}).data.k; bp.thread.data = 1, n = bp.thread.data";
    let integers = "n = 'x'.length; n = 'ab'.indexOf('b'); n = JSON.parse('[1]')[0]; n = new Set([0]).size; n = /b/.exec('ab').index";
    for (values, is_equal_to) in [(doubles, [true, false]), (longs, [false, true]), (integers, [false, false])] {
        for value in values.split("; ") {
            for (other, is_equal) in ["n = 1", "n = e.data"].into_iter().zip(is_equal_to) {
                // With both an index and a length of 1 in one thread, the class is not known.
                let text = program(value, other);
                let text = if values == integers {
                    text.replacen("at = a.indexOf(6), e = R('go', 1)", "e = R('later')", 1)
                } else {
                    text
                };
                let exploration = explored(&text, &Config::new());
                let warnings = &exploration.program().spec.warnings;
                assert_eq!(
                    (exploration.has_defect(), warnings.is_empty()),
                    (is_equal, is_equal),
                    "{value} and {other}"
                );
            }
        }
    }
    assert_runs(&program("n = 0", "n = -0"), "go(1) a({\"n\":0})");
    for (first, second) in [("n = []", "n = {}"), ("n = new Set([1])", "n = new Set([2])"), ("n = 'x'.length", "n = 1")]
    {
        assert!(searched(&program(first, second), &Config::new()).is_err(), "{first} and {second}");
    }
    let both = "T('t', function () { R('a', {n: 0}); R('a', {n: [1].indexOf(1)}); });";
    assert_runs(both, "a({\"n\":0}) a({\"n\":0L})");
    let indexed = "var l = [5, 6].map((_, i) => E('a', {n: [i]})); T('t', function () { bp.sync({request: l}); });";
    let program = searched(indexed, &Config::new()).unwrap().0;
    let source = program.host.as_ref().unwrap().event_source(program.events().next().unwrap()).unwrap();
    assert_runs(&format!("{indexed} T('b', function () {{ bp.sync({{block: {source}}}); }});"), "a({\"n\":[1]})");
    let writers = |second: &str| {
        format!(
            "T('t', function () {{ R('a', 1); bp.store.put('k', {{n: 1}}); }});
            T('u', function () {{ var e = R('a', 1); bp.store.put('k', {{n: {second}}}); }});"
        )
    };
    assert_runs(&writers("e.data + 0"), "a(1)");
    assert!(searched(&writers("e.data"), &Config::new()).err().unwrap().contains("by their Java classes"));
}

#[test]
fn sets_with_one_name_and_text_are_one() {
    let no = "function no(n) { return bp.EventSet('no', function (e) { return e.name == n; }); } T('r', function () { bp.sync({request: [E('x'), E('y')]}); });";
    assert_runs(&format!("{no} T('b', function () {{ bp.sync({{block: [no('x'), no('y')]}}); }});"), "y");
    assert_runs(
        &format!(
            "{no} T('b', function () {{ bp.sync({{block: no('x'), waitFor: E('y')}}); bp.sync({{block: no('y')}}); }});"
        ),
        "y",
    );
    let both = format!("{no} ['x', 'y'].forEach(n => T(n, function () {{ bp.sync({{block: no(n)}}); }}));");
    assert!(searched(&both, &Config::new()).err().unwrap().contains("heeds only one"));
    assert_runs(&both.replace("function (e) {", "e => {"), "!deadlock");
    assert_runs(&both.replace("'no'", "'no ' + n"), "!deadlock");
}

#[test]
fn what_rhino_cannot_read_is_refused() {
    let texts = "[...a]; f(...a); ({...a}); (function (...a) {}); (function (a = 1) {}); var {b = 1} = a; ((a,) => 1); \
        ({[a]: 1}); a?.b; a ?? 1; a ||= 1; try {} catch {}; (async function () {}); /a/s; /(?<a>b)/; '\\u{61}'; \
        for (const b of a) {}; { const b = 1 } { const b = 2 }";
    for text in texts.split("; ") {
        let refusal = searched(&format!("function f(a) {{\n{text} }}"), &Config::new()).err().unwrap_or_default();
        assert!(refusal.starts_with("line 2") && refusal.ends_with("BPjs cannot read either"), "{text}: {refusal}");
    }
    assert_runs("const a = 1; T('t', function () { const a = 2, {b} = {b: 2 ** a}; R(`a${b}`,); });", "a4");
}

#[test]
fn it_has_rhinos_gaps_and_orders() {
    for (body, runs) in [
        ("for (var i = 0; i < 2; i++) { let w; if (i == 0) w = 'x'; R('' + w); }", "x x"),
        ("for (var i = 0; i < 2; i++) { let w; if (i == 0) w = 'x'; R('' + [w].map(it => '' + it)); }", "x undefined"),
        ("R('a'); [1].flatMap(it => it);", "a !error"),
        ("R('a'); bp.store.count = 1;", "a !error"),
        ("R('a'); E('b').owner = 1;", "a !error"),
        ("var o = {b: 1, 1: 2, '-1': 3}; for (var key in o) R(key); R(Object.values(o).join(''));", "-1 1 b 321"),
        ("R(['B', 'b', 'a1', 'a_'].sort((a, b) => a.localeCompare(b)).join(''));", "a_a1bB"),
        ("R('' + E('a', 1) + JSON.stringify(E('b')));", "[BEvent name:a data:1]\"[BEvent name:b]\""),
        (
            "R('' + E('a', {l: [1, 'y', [0].indexOf(0), null, 1e7]}));",
            "[BEvent name:a data:{l:[0:1.0 | 1:\"y\" | 2:0 | 3:<null> | 4:1.0E7]}]",
        ),
        ("R('' + bp.EventSet('s', e => true).negate() + bp.all);", "not([JsEventSet: s]){all}"),
        ("R('' + [E('a') instanceof Object, [] instanceof Object]);", "false,true"),
        ("try { throw new Error('own'); } catch (e) { R(e.message); }", "own"),
        ("try { null.a; } catch (e) { bp.log.warn('' + e); R('a'); }", "a"),
        ("R(`${{valueOf: () => 1, toString: () => 's'}}`);", "1"),
        ("var a = 1, b = '1'; R('' + [a == b, a === b, a != b, a !== b]);", "true,false,false,true"),
    ] {
        assert_runs(&format!("T('t', function () {{ {body} }});"), runs);
    }
}

#[test]
fn a_hot_thread_that_hands_over_to_a_hot_namesake_stays_hot() {
    let text = "T('r', function () { while (true) R('a'); });
        (function go() { T('h', function () { bp.hot(true).sync({waitFor: E('a')}); go(); }); })();";
    assert_eq!(explored(text, &Config::new()).groups[0].key.kind, checker::engine::Kind::Liveness);
}

#[test]
fn a_program_may_name_its_globals_after_the_languages() {
    let text =
        "var Map = ['a'], Error = E('b'); T('t', function () { R(Map[0]); R(Error.name); bp.ASSERT(false, 'x'); });";
    assert_runs(text, "a b !safety");
}

#[test]
fn a_program_reaches_nothing_outside() {
    let names = "std os require process fetch XMLHttpRequest print console performance scriptArgs";
    let text =
        format!(r#"T("t", function () {{ R("found " + "{names}".split(" ").filter(it => it in globalThis)); }});"#);
    assert_runs(&text, "found ");
}

#[test]
fn a_thread_that_never_rests_or_never_repeats_ends_at_a_limit_with_its_line() {
    let limit_of = |text: &str| {
        let (program, exploration) = searched(text, &Config::new()).unwrap();
        let Some(HostError::Limit(limit)) = program.host_error() else { panic!("no limit in {text}") };
        assert!(exploration.as_ref().is_none_or(|it| !it.is_complete()));
        let groups = exploration.map_or(0, |it| it.groups.len());
        format!("{}, line {}, {groups} groups", limit.message, program.line(limit.span.unwrap()) - 1)
    };
    for endless in ["while (true) {}", "for (var i = 0; ; ) i = -i;"] {
        let limit = limit_of(&format!("T('t', function () {{ R('a');\n{endless} }});"));
        assert_eq!(limit, "the thread `t` runs on without coming to a sync, line 2, 0 groups");
    }
    assert_eq!(
        limit_of("T('t', function () { var l = [];\nwhile (true) l.push('x'.repeat(1e7) + l.length); });"),
        "the thread `t` takes too much memory, line 2, 0 groups"
    );
    assert_eq!(
        limit_of("function f() {\nreturn f() + 1; } T('t', f);"),
        "the thread `t` calls itself too deeply, line 2, 0 groups"
    );
    let counter = "T('t', function () { for (var i = 0; ; i++) { var e =\nbp.sync({request: i == 700 ? [E('n', i), E('stop')] : E('n', i)}); if (e.name == 'stop') return bp.ASSERT(i != 700, 'x'); } });";
    assert_eq!(limit_of(counter), "the program has over 4,096 different events, line 2, 1 groups");
}

#[test]
fn provengo_is_a_dialect() {
    let text = r#"bthread("t", function () {
          let size = select("size").from("S", "L");
          interrupt(choiceEvent("quit"), function () { choose("quit", "stay"); if (maybe("tip")) Ctrl.doMark(size); });
        });
        Constraints.after(selectEvent("size", "S")).block(any(/stay/)).forever();
        Constraints.require(any("Choice: quit")).until(maybeEvent("tip").yes);"#;
    let expected = "Select size: L Choice: quit | Select size: L Choice: stay Maybe tip: no !liveness | \
        Select size: L Choice: stay Maybe tip: yes Ctrl.doMark: L | Select size: S Choice: quit";
    assert_runs(text, expected);
}

/// A row of a thread's table: what it requests, waits for and blocks, and for each event the next row and a write.
type Row = ([u8; 3], [(usize, Option<u8>); 3]);

/// The runs of threads that are given as tables, worked out with no JavaScript and no memory of states.
fn naive_runs(tables: &[Vec<Row>], rows: &[usize], store: u8, run: &mut Vec<String>, runs: &mut BTreeSet<String>) {
    let present = || tables.iter().zip(rows).filter_map(|(table, &row)| table.get(row));
    let [requested, _, blocked] = [0, 1, 2].map(|set| present().fold(0, |all, row| all | row.0[set]));
    if requested & !blocked == 0 || run.len() == 5 {
        let is_stuck = requested != 0 && requested & !blocked == 0;
        runs.insert(Vec::from_iter(run.iter().cloned().chain(is_stuck.then(|| "!deadlock".to_owned()))).join(" "));
        return;
    }
    for event in (0..3).filter(|event| (requested & !blocked) >> event & 1 == 1) {
        let mut writes = BTreeSet::new();
        let next = |(table, &row): (&Vec<Row>, &usize)| match table.get(row) {
            Some((sets, moves)) if (sets[0] | sets[1]) >> event & 1 == 1 => {
                writes.extend(moves[event].1);
                moves[event].0 + usize::from(store)
            }
            _ => row,
        };
        let rows = Vec::from_iter(tables.iter().zip(rows).map(next));
        run.push(format!("e{event}"));
        match writes.len() {
            2 => _ = runs.insert(format!("{} !safety", run.join(" "))),
            _ => naive_runs(tables, &rows, writes.first().copied().unwrap_or(store), run, runs),
        }
        run.pop();
    }
}

#[test]
fn random_programs_have_the_runs_of_their_tables_by_every_way_of_stepping() {
    let mut endings = BTreeMap::new();
    for seed in 0..150 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut row = |_| -> Row {
            let sets = [random.u8(..8), random.u8(..8), random.u8(..8) & random.u8(..8) & random.u8(..8)];
            (sets, [(); 3].map(|()| (random.usize(..3), (random.u8(..4) == 0).then(|| random.u8(..2)))))
        };
        let tables = Vec::from_iter((0..3).map(|_| Vec::from_iter((0..3).map(&mut row))));
        let text = format!(
            r#"bp.store.put("s", 0); var ALL = [E("e0"), E("e1"), E("e2")];
            {}.forEach((table, n) => T("t" + n % 2, function () {{
              for (let row = table[0]; row; ) {{
                let has = (set, e) => (row[0][set] >> Number(e.name[1]) & 1) == 1;
                let e = bp.sync({{request: ALL.filter(e => has(0, e)), waitFor: bp.EventSet("w", e => has(1, e)), block: ALL.filter(e => has(2, e))}});
                let move = row[1][Number(e.name[1])];
                row = table[move[0] + bp.store.get("s")];
                if (move[1] !== null) bp.store.put("s", move[1]);
              }}
            }}));"#,
            serde_json::to_string(&tables).unwrap()
        );
        let (exploration, mut expected) = (explored(&text, &Config::new()), BTreeSet::new());
        naive_runs(&tables, &[0; 3], 0, &mut Vec::new(), &mut expected);
        assert_eq!(runs(&exploration, 5), expected, "{text}");
        let (graph, program) = (&exploration.graph, exploration.program());
        for state in graph.state_ids() {
            let situation = program.situation(graph.state(state));
            assert_eq!(situation.enabled, Vec::from_iter(graph.edges(state).map(|it| it.event)), "{text}");
            for edge in graph.edges(state) {
                let after = if let Outcome::State(it) = program.step(&situation, edge.event).outcome {
                    graph.find(&it)
                } else {
                    None
                };
                assert_eq!(after, edge.target.state(), "{text}");
            }
        }
        *endings.entry(exploration.groups.first().map(|it| it.key.kind)).or_insert(0) += 1;
    }
    assert!(endings.len() == 3 && endings.values().all(|&it| it > 5), "{endings:?}");
}
