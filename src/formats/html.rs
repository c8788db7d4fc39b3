//! The findings as one page that needs nothing else: no script, font or picture.

use std::io::{self, Write};

use html_escape::encode_text as text;

use crate::engine::Program;
use crate::explain::{Explanation, Finding, warnings};
use crate::explore::Exploration;
use crate::spec::ScenarioKind;
use crate::text::{counted, listed};

const STYLE: &str = "
:root { color-scheme: light dark; --rule: #8884; --key: light-dark(#c4301f, #ff7266); --link: light-dark(#3f56d0, #8fa6ff) }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h2 { border-bottom: 1px solid var(--rule); margin-top: 2rem } h3 { margin-bottom: .2rem } p { margin: .2rem 0 }
a { color: var(--link); font-size: 85%; white-space: nowrap } .key { color: var(--key) } th, td { text-align: left; padding-right: 1.5rem } summary { cursor: pointer }
pre { overflow-x: auto; padding: .6rem; border: 1px solid var(--rule); border-radius: 4px; font-size: 13px }
pre i { opacity: .5; font-style: normal; user-select: none } :target { background: #fc04 }";

pub(crate) fn write_report(
    out: &mut dyn Write,
    exploration: &Exploration,
    explanation: Option<&Explanation>,
) -> io::Result<()> {
    let (graph, program) = (&exploration.graph, exploration.program());
    let spec = &program.spec;
    let title = text(if spec.name.is_empty() { &spec.source.name } else { &spec.name });
    writeln!(
        out,
        "<!DOCTYPE html>\n<html lang=\"en\"><meta charset=\"utf-8\"><title>{title}</title><style>{STYLE}</style>\n<h1>{title}</h1>"
    )?;
    let size =
        format!("{}, {}.", counted(graph.state_count(), "state"), counted(graph.transition_count(), "transition"));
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
    for group in &exploration.groups {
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
        write_finding(out, program, &Finding { span: warning.span, ..Finding::new(warning.message) })?;
    }
    if let Some(explanation) = explanation {
        writeln!(out, "<h2>Explanation</h2><p>Of {}.</p>", text(&listed(&explanation.titles, "and")))?;
        if let Some(caveat) = explanation.phases.caveat() {
            writeln!(out, "<p class=\"key\">{}</p>", text(&caveat))?;
        }
        for passage in &explanation.passages {
            write!(
                out,
                "{}",
                if passage.title.is_empty() { String::new() } else { format!("<h3>{}</h3>\n", text(&passage.title)) }
            )?;
            passage.findings.iter().try_for_each(|finding| write_finding(out, program, finding))?;
        }
        for repair in explanation.repairs.found.iter().take(3) {
            writeln!(
                out,
                "<h3>Repair</h3><p>{} {}</p><pre>{}</pre>",
                text(&repair.labelled()),
                repair.figures(),
                text(&repair.diff(spec))
            )?;
        }
    }
    write!(out, "<h2>{}</h2>\n<pre>", text(&spec.source.name))?;
    for (number, line) in (1..).zip(spec.source.files().iter().flat_map(|file| file.text.split('\n'))) {
        writeln!(out, "<span id=\"L{number}\"><i>{number:>4}</i>  {}</span>", text(line))?;
    }
    writeln!(out, "</pre></html>")
}

fn write_requirements(out: &mut dyn Write, exploration: &Exploration) -> io::Result<()> {
    let (program, is_cut) = (exploration.program(), exploration.graph.cut.is_some());
    let is_judge = |kind| matches!(kind, ScenarioKind::Requirement | ScenarioKind::Monitor);
    writeln!(out, "<h2>Requirements</h2><table><tr><th>Name<th>Verdict<th>What it says")?;
    for (id, scenario) in program.spec.scenarios.iter().enumerate().filter(|(_, it)| is_judge(it.kind)) {
        let groups = exploration.groups.iter().filter(|it| it.key.scenario == Some(id)).count();
        let verdict = match groups {
            _ if !program.is_on(id) => "switched off".to_owned(),
            1.. => format!("<b class=\"key\">violated</b>, in {}", counted(groups, "group")),
            0 if is_cut => "not violated in the part explored".to_owned(),
            0 if !exploration.graph.coverage.entered.contains(&(id, 0)) => "never triggered".to_owned(),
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

fn write_finding(out: &mut dyn Write, program: &Program, finding: &Finding) -> io::Result<()> {
    let step = finding.step.map(|step| format!(" <small>step&nbsp;{step}</small>")).unwrap_or_default();
    let line =
        finding.span.map(|span| format!(" <a href=\"#L{0}\">line {0}</a>", program.line(span))).unwrap_or_default();
    let class = if finding.is_key { " class=\"key\"" } else { "" };
    writeln!(
        out,
        "<p{class} style=\"margin-left: {}em\">{}{step}{line}</p>",
        1.5 * finding.depth as f32,
        text(&finding.text)
    )
}
