use checker::engine::Config;
use checker::testing::{configured, explore};
use diagnosis::group_summaries;
use diagnosis::{Explanation, RepairBudget};
use language::testing::example;

fn report(text: &str, config: &Config) -> String {
    let (exploration, repair_budget) = (explore(&configured(text, config)), RepairBudget::of(1_000_000));
    let explanation = Explanation::of(&exploration, &[], repair_budget);
    let (summaries, mut out) = (group_summaries(&exploration, explanation.as_ref(), repair_budget), Vec::new());
    crate::exports::html::write_report(&mut out, &exploration, explanation.as_ref(), &summaries).unwrap();
    String::from_utf8(out).unwrap()
}

#[test]
fn the_report_keeps_text_as_text() {
    let text = example("hot-cold").replace("Hot and cold", "<script>&").replace("AddHot", "<b>Hot");
    let text = text.replacen("scenarios:", r#"view: [Label(label: "</svg><img>")], scenarios:"#, 1);
    let page = report(&text, &Config::new().set("N", 2));
    assert!(["<script", "<b>Hot", "<img", "http"].iter().all(|it| !page.contains(it)));
    for expected in [
        "&lt;script&gt;&amp;",
        "deadlock of &lt;b&gt;Hot",
        "&lt;/svg&gt;&lt;img&gt;</text>",
        "N = 2",
        "<summary>Suspects",
        "href=\"#L9\"",
        "id=\"L9\"",
    ] {
        assert!(page.contains(expected), "{expected} in {page}");
    }
}

#[test]
fn each_group_has_its_summary_and_its_run_step_by_step() {
    let page = report(&example("car-to-x"), &Config::new().disable("DriverObeysStopSignal"));
    let groups: Vec<&str> = page.split("<h2>Explanation").next().unwrap().split("<h3>").skip(1).collect();
    assert_eq!(groups.len(), 3);
    for group in groups {
        assert!(group.contains("The decisive step is") && group.contains("The run ends in a safety violation."));
        assert_eq!(group.matches("type=\"radio\"").count(), group.matches("<svg role=\"img\"").count());
        assert_eq!(group.matches("class=\"involved\"").count(), 2);
    }
}
