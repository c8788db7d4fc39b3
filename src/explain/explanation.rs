//! All the analyses of one defect, as one text.

use super::defect::Defect;
use super::finding::{Finding, Passage};
use super::isolate::Isolation;
use super::repair::{Allowance, Repairs};
use super::slice::Slice;
use super::suspects::{Suspect, Suspects};
use crate::engine::Program;
use crate::text::listed;
use crate::traces::{Trace, align};

pub(crate) struct Explanation {
    pub suspects: Suspects,
    pub repairs: Repairs,
    pub isolation: Isolation,
    pub passages: Vec<Passage>,
}

impl Defect {
    pub fn explain(&self, budget: Allowance) -> Explanation {
        let (program, run) = (self.program(), &self.examples[0]);
        let suspects = self.suspects();
        let repairs = self.repairs(&suspects, budget);
        let (suspects, isolation) = (suspects.with_repairs(self, &repairs), self.isolate());
        let suspect = |it: &Suspect| {
            let parts = Suspect::SIGNALS.iter().zip(it.parts()).map(|((name, _), part)| format!("{name} {part:.2}"));
            Finding::new(format!(
                "{:.2}  {}: {}",
                it.score(),
                program.spec.scenarios[it.scenario].name,
                listed(parts, "and")
            ))
            .at(it.span)
        };
        let ranking = suspects.ranking.iter().map(suspect).chain([Finding::new(self.basis())]);
        let best =
            repairs.found.iter().take(3).map(|it| Finding::new(it.labelled())).chain([Finding::new(repairs.extent())]);
        let mut passages = vec![Passage::new("Suspects", None, ranking), Passage::new("The best repairs", None, best)];
        passages.extend(Slice::account(program, run, &self.keys).1);
        passages.extend(self.turning_points(run));
        passages.extend(self.nearest_passing(run).map(|passing| differences(program, run, &passing)));
        passages.extend(self.shared_causes());
        passages.push(suspects.diagnosed(program));
        let toggles = isolation.toggles.iter().map(|it| Finding::new(it.describe(program)));
        passages.push(Passage::new(
            "Isolated",
            None,
            [Finding::new(isolation.describe(program))].into_iter().chain(toggles),
        ));
        passages.extend(self.patterns());
        passages.retain(|passage| !passage.findings.is_empty());
        Explanation { suspects, repairs, isolation, passages }
    }
}

fn differences(program: &Program, failing: &Trace, passing: &Trace) -> Passage {
    let row = |row: [_; 2]| match row.map(|event: Option<_>| event.map(|it| program.event_name(it))) {
        [Some(both), Some(_)] => format!("  {both}"),
        [Some(failing), None] => format!("- {failing}"),
        [_, passing] => format!("+ {}", passing.unwrap_or_default()),
    };
    let rows = align(&failing.events, &passing.events).into_iter().map(row).map(Finding::new);
    Passage::new("The nearest passing run (+) beside the failing one (-)", Some(passing), rows)
}
