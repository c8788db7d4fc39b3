use super::*;
use crate::testing::random_spec;

const TEXT: &str = r#"Spec(
    constants: {"N": /* size */ 3},
    definitions: {"big(n: 0..9)": "n > N"},
    events: {"a": System(), "b(n: 0..9)": System()},
    scenarios: [
        Rule(name: "R", strict: Some(true), vars: "x: 0..9", trigger: "a", body: [
            // First.
            Request(/* why */ "b(2 *\tx)"), // Asks.
            Sync(priority: 1 /* high */, must: true),
            Loop([ ]) // Last.
        ]),
    ],
)"#;

fn spec() -> Spec {
    Spec::parse("", TEXT).unwrap()
}

fn span(written: &str) -> Span {
    let start = TEXT.find(written).unwrap();
    Span::within(TEXT, &TEXT[start..start + written.len()])
}

/// The edit must change `old` to `new`, and leave a valid spec.
#[track_caller]
fn check(edit: Edit, old: &str, new: &str) {
    let text = edit.apply(&spec());
    assert_eq!(text, TEXT.replacen(old, new, 1));
    Spec::parse("", &text).unwrap();
}

#[test]
fn items_come_and_go_and_comments_stay_with_theirs() {
    let spec = spec();
    let [request, sync, last] = ["Request", "Sync", "Loop"].map(|keyword| spec.record_at(span(keyword)));
    let exit = Fragment::Word("Exit");
    check(request.insert_before(&exit), "// First.", "Exit,\n            // First.");
    check(request.insert_after(&exit), "// Asks.", "// Asks.\n            Exit,");
    check(sync.insert_before(&exit), "Sync", "Exit,\n            Sync");
    check(last.insert_after(&exit), " // Last.", ", // Last.\n            Exit");
    check(last.operand(0).unwrap().push(&exit), "[ ]", "[Exit]");
    check(sync.remove(), "            Sync(priority: 1 /* high */, must: true),\n", "");
    check(request.remove(), r#"Request(/* why */ "b(2 *\tx)"), "#, "");
    let (first, second) = (sync.written(), last.written());
    check(
        spec.swap(sync.span(), last.span()),
        &format!("{first},\n            {second}"),
        &format!("{second},\n            {first}"),
    );
}

#[test]
fn fields_are_set_and_removed() {
    let spec = spec();
    let [rule, request, sync] = ["Rule", "Request", "Sync"].map(|keyword| spec.record_at(span(keyword)));
    check(rule.set_field("doc", &Fragment::string(r#"a "b" \"#)), ", body", r#", doc: "a \"b\" \\", body"#);
    check(rule.set_field("strict", &Fragment::Word("false")), "Some(true)", "false");
    check(rule.field("strict").unwrap().remove(), "strict: Some(true), ", "");
    check(
        rule.field("trigger").unwrap().add_beside(&Fragment::string("b")),
        "trigger: \"a\"",
        "trigger: [\"a\", \"b\"]",
    );
    check(sync.field("priority").unwrap().remove(), "priority: 1 /* high */,", " /* high */");
    check(sync.field("must").unwrap().remove(), ", must: true", "");
    let widened = request.widen("Sync", "request", &("must", Fragment::Word("true"))).unwrap();
    check(widened, request.written(), r#"Sync(/* why */ request: "b(2 *\tx)", must: true)"#);
}

#[test]
fn expressions_get_the_brackets_and_quotes_that_they_need() {
    let spec = spec();
    let (product, x, priority) = (span(r"2 *\tx"), span(r"\tx").part(2..3), span("1 /*").part(0..1));
    check(spec.replace_expression(x, "x + 1"), r"\tx", r"\t(x + 1)");
    check(spec.replace_expression(product, &format!("{} + 1", spec.words(product))), r"2 *\tx", "2 *\tx + 1");
    check(spec.replace_expression(priority, "-1"), "priority: 1", "priority: -1");
    check(spec.replace_expression(priority, "N"), "priority: 1", "priority: \"N\"");
}

#[test]
fn declarations_change_and_scenarios_are_added() {
    let spec = spec();
    check(spec.set_constant("N", -4).unwrap(), "*/ 3", "*/ -4");
    assert_eq!(spec.set_constant("big", 1), None);
    let monitor = Fragment::Record("Monitor", vec![("name", Fragment::string("M"))]);
    check(spec.add_scenario(&monitor).unwrap(), "]),\n    ]", "]),\n        Monitor(name: \"M\"),\n    ]");
}

#[test]
fn an_edit_knows_its_file() {
    let spec = Spec::parse_with("", TEXT, &["Rule(name: \"T\", block: \"a\")".to_owned()]).unwrap();
    let edit = spec.record_at(spec.scenarios[1].span).field("block").unwrap().remove();
    assert_eq!(edit.apply(&spec), "Rule(name: \"T\")");
}

#[test]
fn removing_or_copying_any_statement_leaves_the_others() {
    let mut tried = 0;
    for spec in (0..40).map(|seed| Spec::parse("", &random_spec(seed)).unwrap()) {
        for (id, scenario) in spec.scenarios.iter().enumerate().filter(|(_, it)| it.behaviour == it.span) {
            let count = |edit: Edit| Spec::parse("", &edit.apply(&spec)).unwrap().scenarios[id].statements.len();
            for statement in scenario.statements.iter().filter(|it| it.span != scenario.span) {
                let (node, all, size) =
                    (spec.record_at(statement.span), scenario.statements.len(), statement.extent.len());
                assert_eq!(count(node.remove()), all - size);
                assert_eq!(count(node.insert_before(&Fragment::copy(node))), all + size);
                assert_eq!(count(node.insert_after(&Fragment::copy(node))), all + size);
                tried += 1;
            }
        }
    }
    assert!(tried > 100, "{tried}");
}
