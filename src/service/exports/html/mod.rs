//! The findings as one page that needs nothing else. It has no script: a run is stepped with radio buttons.

mod figures;
mod player;

use std::io::{self, Write};

use checker::engine::Program;
use checker::explore::{Exploration, Totals};
use diagnosis::warnings;
use diagnosis::{Explanation, Finding, Passage};
use html_escape::encode_text as text;
use language::text::{counted, listed};
use language::{FileId, ScenarioKind};
use traces::sets::Trace;

const STYLE: &str = include_str!("report.css");

/// `summaries` are of the first groups. The rest are only listed, with an example.
pub fn write_report(
    out: &mut dyn Write,
    exploration: &Exploration,
    explanation: Option<&Explanation>,
    summaries: &[Passage],
) -> io::Result<()> {
    let program = exploration.program();
    let spec = &program.spec;
    let title = text(if spec.name.is_empty() { spec.source.short_name(FileId::MAIN) } else { &spec.name });
    writeln!(
        out,
        "<!DOCTYPE html>\n<html lang=\"en\"><meta charset=\"utf-8\"><title>{title}</title><style>{STYLE}{}</style>\n<h1>{title}</h1>",
        player::style()
    )?;
    let Totals { states, transitions } = exploration.size();
    let size = format!("{}, {}.", counted(states, "state"), counted(transitions, "transition"));
    writeln!(out, "<p><b>{}</b> {size}</p>", text(&exploration.verdict()))?;
    let config = &program.config;
    let changes = [
        ("Constants set", config.constants.iter().map(|(name, value)| format!("{name} = {value}")).collect::<Vec<_>>()),
        ("Switched on", config.enabled.iter().cloned().collect()),
        ("Switched off", config.disabled.iter().cloned().collect()),
        ("Accepted, so that runs go on", config.accepted.iter().map(ToString::to_string).collect()),
    ];
    for (what, names) in changes.iter().filter(|(_, names)| !names.is_empty()) {
        writeln!(out, "<p>{what}: {}.</p>", text(&names.join("; ")))?;
    }
    write_requirements(out, exploration)?;
    if !exploration.groups.is_empty() {
        writeln!(out, "<h2>Violations</h2>")?;
    }
    for (at, (group, summary)) in exploration.groups.iter().zip(summaries).enumerate() {
        writeln!(
            out,
            "<h3>{}</h3><p class=\"weak\">Traces: {}. One of the shortest is shown.</p>",
            text(&group.key.title(program)),
            group.traces
        )?;
        let (run, player) = (Trace::example_of(group), format!("g{at}"));
        for finding in &summary.findings {
            let step = finding.step.filter(|&it| player::shows(&run, it));
            write_finding(out, program, finding, step.map(|it| format!("{player}s{it}")))?;
        }
        player::write(out, program, &run, &player)?;
    }
    for group in exploration.groups.iter().skip(summaries.len()) {
        let events =
            |events| program.event_names(events).iter().map(|it| format!("<li>{}", text(it))).collect::<String>();
        writeln!(out, "<details><summary>{} (traces: {})</summary>", text(&group.key.title(program)), group.traces)?;
        let cycle = if group.cycle.is_empty() {
            String::new()
        } else {
            format!("<p>And then, for ever:</p><ul>{}</ul>", events(&group.cycle))
        };
        writeln!(
            out,
            "<ol>{}</ol>{cycle}<p>{}</p></details>",
            events(&group.example),
            text(&group.reasons(program).join(". "))
        )?;
    }
    for (at, warning) in warnings(exploration).into_iter().enumerate() {
        write!(out, "{}", if at == 0 { "<h2>Warnings</h2>\n" } else { "" })?;
        write_finding(out, program, &Finding { span: warning.span, ..Finding::new(warning.message) }, None)?;
    }
    if let Some(explanation) = explanation {
        writeln!(out, "<h2>Explanation</h2><p>Of {}.</p>", text(&listed(&explanation.titles, "and")))?;
        if let Some(caveat) = explanation.phases.caveat() {
            writeln!(out, "<p class=\"key\">{}</p>", text(&caveat))?;
        }
        let repeats = |it: &&Passage| summaries.contains(it);
        for passage in explanation.passages.iter().filter(|it| !repeats(it)) {
            let state = if explanation.summary() == Some(passage) { " open" } else { "" };
            let title = if passage.title.is_empty() { "More" } else { &passage.title };
            writeln!(out, "<details{state}><summary>{}</summary>", text(title))?;
            passage.findings.iter().try_for_each(|finding| write_finding(out, program, finding, None))?;
            writeln!(out, "</details>")?;
        }
        for repair in explanation.repairs.found.iter().take(3) {
            writeln!(
                out,
                "<h3>Repair</h3><p>{} {}</p><pre>{}</pre>",
                with_code(&repair.labelled()),
                text(&repair.figures()),
                text(&repair.diff_naming(spec, |file| spec.source.short_name(file.id)))
            )?;
        }
    }
    let mut anchors = 1..;
    for file in spec.source.files() {
        write!(out, "<h2>{}</h2>\n<pre>", text(spec.source.short_name(file.id)))?;
        for ((number, line), anchor) in (1..).zip(file.text.split('\n')).zip(&mut anchors) {
            writeln!(out, "<span id=\"L{anchor}\"><i>{number:>4}</i>  {}</span>", text(line))?;
        }
        writeln!(out, "</pre>")?;
    }
    writeln!(out, "</html>")
}

fn write_requirements(out: &mut dyn Write, exploration: &Exploration) -> io::Result<()> {
    let (program, is_cut) = (exploration.program(), !exploration.is_complete());
    let is_judge = |kind| matches!(kind, ScenarioKind::Requirement | ScenarioKind::Monitor);
    let has_docs = program.spec.scenarios.iter().any(|it| is_judge(it.kind) && !it.doc.is_empty());
    let third = if has_docs { "<th>What it says" } else { "" };
    writeln!(out, "<h2>Requirements</h2><table><tr><th>Name<th>Verdict{third}")?;
    for (id, scenario) in program.spec.scenarios.iter().enumerate().filter(|(_, it)| is_judge(it.kind)) {
        let groups = exploration.groups.iter().filter(|it| it.key.scenario == Some(id)).count();
        let verdict = match groups {
            _ if program.roster[id].is_empty() && scenario.enabled => "has no instances".to_owned(),
            _ if !program.is_on(id) => "switched off".to_owned(),
            1.. => format!("<b class=\"key\">violated</b>, in {}", counted(groups, "group")),
            0 if is_cut => "not violated in the part explored".to_owned(),
            0 if exploration.vacuity().is_some() => "not judged: the spec has no run".to_owned(),
            0 if !exploration.graph.coverage.entered.contains(&(id, 0)) => {
                if exploration.graph.cut.is_some() { "never violated" } else { "never triggered" }.to_owned()
            }
            0 if exploration.has_defect() => "not violated before another defect ends the run".to_owned(),
            0 => "holds".to_owned(),
        };
        writeln!(
            out,
            "<tr><td><a href=\"#L{}\">{}</a><td>{verdict}<td>{}",
            program.line(scenario.span),
            text(&scenario.name),
            text(&scenario.doc)
        )?;
    }
    writeln!(out, "</table>")
}

/// `button` is the id of the radio button of its step.
fn write_finding(out: &mut dyn Write, program: &Program, finding: &Finding, button: Option<String>) -> io::Result<()> {
    let step = match (finding.step, button) {
        (Some(step), Some(button)) => format!(" <label class=\"link\" for=\"{button}\">step {step}</label>"),
        (Some(step), None) => format!(" <small>step&nbsp;{step}</small>"),
        (None, _) => String::new(),
    };
    let link = |span| format!(" <a href=\"#L{}\">line {}</a>", program.line(span), text(&program.line_name(span)));
    let line = finding.span.map(link).unwrap_or_default();
    let class = if finding.is_key { " class=\"key\"" } else { "" };
    writeln!(
        out,
        "<p{class} style=\"margin-left: {}em\">{}{step}{line}</p>",
        1.5 * finding.depth as f32,
        with_code(&finding.text)
    )
}

/// What stands between backticks is code.
fn with_code(sentence: &str) -> String {
    let piece = |(at, piece): (usize, &str)| match at % 2 {
        0 => text(piece).into_owned(),
        _ => format!("<code>{}</code>", text(piece)),
    };
    sentence.split('`').enumerate().map(piece).collect()
}
