//! What `playout traces` prints.

use service::questions::traces::{Bar, Found};
use service::text::{counted, grouped, listed};

pub(crate) fn lines(found: &Found) -> Vec<String> {
    let [count, violations] = [&found.count, &found.violations].map(|count| count.as_deref().unwrap_or("0"));
    let extent = Vec::from_iter(found.exactness.into_iter().chain(found.caveats.iter().map(String::as_str))).join("; ");
    let mut lines = vec![format!("{}, {} ({extent}).", counted(count, "trace"), counted(violations, "violation"))];
    lines.extend(found.groups.first().map(|_| format!("From {}.", listed(&found.groups, "and"))));
    let mut section = |title: &str, rows: &mut dyn Iterator<Item = String>| {
        let mut rows = rows.map(|row| format!("  {row}")).peekable();
        lines.extend(rows.peek().map(|_| format!("\n{title}:")));
        lines.extend(rows);
    };
    for cycles in &found.cycles {
        let parts = cycles.sections.iter().filter(|(_, items)| !items.is_empty());
        section(&cycles.title, &mut parts.map(|(title, items)| format!("{title}: {}", items.join("; "))));
    }
    let properties = found.properties.iter().flatten();
    let properties =
        properties.map(|it| it.contrast.iter().fold(it.text.clone(), |text, more| format!("{text} {more}")));
    let more = (found.properties_cut == Some(true)).then(|| "There may be more.".to_owned());
    section("What holds in every trace", &mut properties.chain(more));
    section("In every trace", &mut found.common.iter().cloned());
    let width = found.histogram.iter().map(|bar| grouped(&bar.occurrences).len()).max().unwrap_or(0);
    let bar = |bar: &Bar| {
        let traces = bar.traces.as_ref().map(|it| format!("  (in {})", counted(it, "trace"))).unwrap_or_default();
        format!("{:>width$}  {}{traces}", grouped(&bar.occurrences), bar.label)
    };
    section("Histogram", &mut found.histogram.iter().map(bar));
    if let Some((classes, total)) = found.classes.as_ref().zip(found.class_count) {
        let mut rows = classes.iter().map(|it| format!("{}: {}", counted(&it.count, "trace"), it.events.join("; ")));
        section(&format!("Classes, {} of {}", classes.len(), grouped(total)), &mut rows);
    }
    let row = |row: &[Option<String>; 2]| row.each_ref().map(|name| name.as_deref().unwrap_or("-")).join("  |  ");
    section("Side by side", &mut found.aligned.iter().map(row));
    for trace in &found.traces {
        let cycle =
            (trace.cycle_length > 0).then(|| format!(", of which the last {} repeat for ever", trace.cycle_length));
        let title = format!("A trace of {}{}", counted(trace.length, "event"), cycle.unwrap_or_default());
        section(&title, &mut trace.events.iter().cloned());
    }
    lines
}
