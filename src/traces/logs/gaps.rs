//! What a replay left unjudged, so that finding no violation is no pass.

use std::collections::{BTreeMap, BTreeSet};

use checker::engine::{EventId, Place, Program};
use language::text::{counted, listed};

use super::label::Label;
use super::replay::Judgement;

#[derive(Default)]
pub(super) struct Gaps {
    /// The signatures of the log's events.
    seen: BTreeSet<usize>,
    /// For the first event of a name, the first label with that name which was skipped.
    misfits: BTreeMap<EventId, String>,
    /// For each deadline that some trace came to, the signatures that it counts.
    clocks: BTreeSet<BTreeSet<usize>>,
}

/// The first event of the spec that has the label's name, whatever its case, its arguments, its parties and any stray
/// marks around it.
pub fn namesake(program: &Program, label: &str) -> Option<EventId> {
    let (spec, name) =
        (&program.spec, Label::parse(label).name.trim_matches(|it: char| !it.is_alphanumeric() && it != '_'));
    let in_any_case = || spec.signatures.iter().position(|it| it.name.eq_ignore_ascii_case(name));
    match spec.signatures_by_name.get(name) {
        Some(signatures) => signatures.iter().find_map(|&it| program.first_event(it)),
        None => program.first_event(in_any_case()?),
    }
}

impl Gaps {
    pub fn note_label(&mut self, program: &Program, label: &str, event: Option<EventId>) {
        match event {
            Some(event) => _ = self.seen.insert(program.signature_of(event)),
            None if let Some(other) = namesake(program, label) => {
                self.misfits.entry(other).or_insert_with(|| label.to_owned());
            }
            None => {}
        }
    }

    pub fn note_entered(&mut self, program: &Program, places: impl Iterator<Item = Place>) {
        let deadlines = places.filter_map(|place| program.sync(place)?.1.deadline.as_ref());
        self.clocks.extend(deadlines.map(|it| it.of.iter().flat_map(|it| it.signatures.clone()).collect()));
    }

    /// Each in a sentence, the gravest first.
    pub fn reasons(&self, program: &Program, traces: &[Judgement], is_watch_only: bool) -> Vec<String> {
        let mut reasons = Vec::from_iter(nothing_judged(traces).map(str::to_owned));
        if is_watch_only && program.instances.is_empty() {
            reasons
                .push("no requirement or monitor is on, and nothing else judges a log that is only watched".to_owned());
        }
        reasons.extend(self.misfits.iter().map(|(&event, label)| {
            format!("`{label}` was skipped, although the spec has events like `{}`", program.event_name(event))
        }));
        reasons.extend(self.clocks.iter().filter(|clock| clock.is_disjoint(&self.seen)).map(|clock| {
            let names = BTreeSet::from_iter(clock.iter().map(|&it| format!("`{}`", program.spec.signatures[it].name)));
            let names = listed(names, "or");
            format!("the log has no {names}, so a deadline that counts it cannot run out; times do not count as events")
        }));
        let count = |test: fn(&Judgement) -> bool| Some(traces.iter().filter(|it| test(it)).count()).filter(|&n| n > 0);
        reasons.extend(count(Judgement::has_broken_an_assumption).map(|count| {
            format!("{} broke an assumption, and nothing after that was judged", counted(count, "trace"))
        }));
        reasons.extend(count(|it| it.is_endless).map(|count| {
            format!("in {} a cycle was played once, and not judged as an endless run", counted(count, "trace"))
        }));
        reasons
    }
}

/// Why the verdicts say nothing at all about the system, if they do not.
pub fn nothing_judged(traces: &[Judgement]) -> Option<&'static str> {
    let cause = if traces.is_empty() {
        "the log holds no trace, so nothing was judged"
    } else if traces.iter().all(|it| it.length == 0) {
        "the log holds no event, so nothing was judged"
    } else {
        "every event of the log is hidden or was skipped as undeclared, so nothing was judged; \
         in a table, --event-column picks the column of the events"
    };
    traces.iter().all(|it| it.judged == 0).then_some(cause)
}
