//! What `playout traces` prints.

use crate::explain::scenario_for;
use crate::spec::ScenarioKind;
use num_bigint::BigUint;
use serde_json::{Map, Value, json};

use crate::budget::Checked;
use crate::text::{counted, grouped};
use crate::traces::{Bar, Class, CycleFacts, Measure, Properties, Property, Trace, TraceSet};

pub(super) struct Findings {
    pub set: TraceSet,
    pub measure: Measure,
    pub common: Vec<String>,
    pub bars: Vec<(Bar, Option<BigUint>)>,
    pub classes: Option<(Vec<Class>, usize)>,
    pub cycles: Vec<CycleFacts>,
    pub properties: Option<Properties>,
    pub listed: Vec<Trace>,
    pub aligned: Vec<[Option<String>; 2]>,
}

impl Findings {
    fn names(&self, trace: &Trace) -> Vec<String> {
        trace.shown_events().map(|event| self.set.alphabet.event_name(event)).collect()
    }

    pub fn label(&self, bar: &Bar) -> String {
        self.set.bar_label(self.measure, bar)
    }

    pub fn to_json(&self) -> Value {
        let (set, alphabet) = (&self.set, &self.set.alphabet);
        let bar = |(bar, traces): &(Bar, Option<BigUint>)| {
            let mut entry = Map::from_iter([("events".to_owned(), alphabet.event_names(&bar.events).into())]);
            entry.extend(set.bar_subject(self.measure, bar).map(|subject| ("of".to_owned(), subject.into())));
            entry.insert("occurrences".to_owned(), bar.occurrences.to_string().into());
            entry.extend(traces.iter().map(|traces| ("traces".to_owned(), traces.to_string().into())));
            entry
        };
        let mut answer = json!({
            "count": set.count().exact().map(ToString::to_string),
            "violations": set.violations().exact().map(ToString::to_string),
            "exactness": set.exactness(),
            "max_length": set.length_bound(),
            "caveats": set.caveats.iter().map(ToString::to_string).collect::<Vec<_>>(),
            "common": self.common,
            "histogram": self.bars.iter().checked().map(bar).collect::<Vec<_>>(),
            "traces": self.listed.iter().map(|trace| json!({"events": self.names(trace), "cycle_length": trace.cycle})).collect::<Vec<_>>(),
        });
        if let Some((classes, total)) = &self.classes {
            let class = |class: &Class| json!({"events": alphabet.event_names(&class.events), "count": class.count.to_string()});
            answer["classes"] = classes.iter().map(class).collect();
            answer["class_count"] = (*total).into();
        }
        if !self.cycles.is_empty() {
            let facts = |it: &CycleFacts| {
                let (instance, line) = it.starved.clone().unzip();
                let fixed: Map<_, _> = it.fixed.iter().map(|[name, value]| (name.clone(), json!(value))).collect();
                json!({"starved": instance, "line": line, "states": it.states, "fixed": fixed,
                    "always": alphabet.event_names(&it.always), "never": alphabet.event_names(&it.never)})
            };
            answer["cycles"] = self.cycles.iter().map(facts).collect();
        }
        if let Some(properties) = &self.properties {
            let property = |it: &Property| {
                let program = alphabet.program().ok();
                let monitor = program.and_then(|program| {
                    Some(scenario_for(program, it)?.text(&program.spec, ScenarioKind::Monitor, ""))
                });
                json!({"text": it.describe(), "broken": it.is_broken, "telling": it.is_telling(), "monitor": monitor})
            };
            answer["properties"] = properties.list.iter().map(property).collect();
            answer["properties_cut"] = properties.is_cut.into();
        }
        if !self.aligned.is_empty() {
            answer["aligned"] = json!(self.aligned);
        }
        answer
    }

    pub fn to_text(&self) -> Vec<String> {
        let set = &self.set;
        let [count, violations] =
            [set.count(), set.violations()].map(|count| count.exact().cloned().unwrap_or_default());
        let caveats: String = set.caveats.iter().map(|caveat| format!("; {caveat}")).collect();
        let mut lines = vec![format!(
            "{}, {} ({}{caveats}).",
            counted(count, "trace"),
            counted(violations, "violation"),
            set.exactness()
        )];
        let mut section = |title: String, rows: Vec<String>| {
            if !rows.is_empty() {
                lines.push(format!("\n{title}:"));
                lines.extend(rows.into_iter().map(|row| format!("  {row}")));
            }
        };
        for (facts, program) in self.cycles.iter().zip(set.alphabet.program().into_iter().cycle()) {
            let parts = facts.sections(program).into_iter().filter(|(_, items)| !items.is_empty());
            section(facts.title(), parts.map(|(title, items)| format!("{title}: {}", items.join("; "))).collect());
        }
        if let Some(Properties { list, is_cut }) = &self.properties {
            let line =
                |it: &Property| [it.describe()].into_iter().chain(it.describe_contrast()).collect::<Vec<_>>().join(" ");
            section(
                "What holds in every trace".to_owned(),
                list.iter().map(line).chain(is_cut.then(|| "There may be more.".to_owned())).collect(),
            );
        }
        section("In every trace".to_owned(), self.common.clone());
        let width = self.bars.iter().map(|(bar, _)| grouped(&bar.occurrences).len()).max().unwrap_or(0);
        let bar = |(bar, traces): &(Bar, Option<BigUint>)| {
            let traces =
                traces.as_ref().map(|traces| format!("  (in {})", counted(traces, "trace"))).unwrap_or_default();
            format!("{:>width$}  {}{traces}", grouped(&bar.occurrences), self.label(bar))
        };
        section("Histogram".to_owned(), self.bars.iter().checked().map(bar).collect());
        if let Some((classes, total)) = &self.classes {
            let class = |class: &Class| {
                format!("{}: {}", counted(&class.count, "trace"), set.alphabet.event_names(&class.events).join("; "))
            };
            section(format!("Classes, {} of {}", classes.len(), grouped(total)), classes.iter().map(class).collect());
        }
        let row = |row: &[Option<String>; 2]| row.each_ref().map(|name| name.as_deref().unwrap_or("-")).join("  |  ");
        section("Side by side".to_owned(), self.aligned.iter().map(row).collect());
        for trace in &self.listed {
            let cycle = if trace.cycle > 0 {
                format!(", of which the last {} repeat for ever", trace.cycle)
            } else {
                String::new()
            };
            section(format!("A trace of {}{cycle}", counted(trace.events.len(), "event")), self.names(trace));
        }
        lines
    }
}
