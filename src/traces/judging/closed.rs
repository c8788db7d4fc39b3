//! Follows a trace through a program that has all its objects. Each step is worked out once.

use std::rc::Rc;
use std::sync::Arc;

use checker::engine::{
    Enabledness, EventId, Failure, InstanceId, Kind, Margin, Movement, Obligation, Outcome, Place, Program, Since,
    Sources, State, Stay, Step, Who, Witness,
};
use language::StatementId;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

const MOST_REMEMBERED: usize = 200_000;

#[derive(Default)]
pub(super) struct ClosedRun {
    state: State,
    stays: Arc<[(InstanceId, Stay)]>,
    since: SmallVec<[Since; 2]>,
}

/// All that one event does in one state.
struct Transition {
    after: State,
    refusal: Option<Failure>,
    failures: Vec<Failure>,
    margins: Vec<Margin>,
    stays: Arc<[(InstanceId, Stay)]>,
    /// For each of those.
    sources: Vec<Sources>,
    /// The earlier stays that are over.
    left: Vec<usize>,
}

pub(super) struct Closed {
    program: Arc<Program>,
    /// For the clock's events between the rows, if they do anything.
    pub in_real_time: Option<Program>,
    is_watch_only: bool,
    /// With no event, for the start. With `true`, for an event between the rows.
    known: FxHashMap<(State, Option<EventId>, bool), Rc<Transition>>,
    /// The deadlines that some trace came to, by scenario.
    pub reached: std::collections::BTreeSet<(usize, StatementId)>,
}

impl Closed {
    pub fn new(program: &Arc<Program>, is_watch_only: bool) -> Result<Self, language::Diagnostics> {
        let (known, reached) = Default::default();
        Ok(Self { program: program.clone(), in_real_time: program.in_real_time()?, is_watch_only, known, reached })
    }

    /// Says whether that changed anything. An event between the rows that is not enabled does not occur.
    pub fn take(
        &mut self,
        run: &mut ClosedRun,
        (event, is_tick): (Option<EventId>, bool),
        now: Since,
        witness: &mut impl Witness,
    ) -> Option<bool> {
        if self.known.len() > MOST_REMEMBERED {
            self.known.clear();
        }
        let key = (run.state.clone(), event, is_tick);
        let transition = self.known.get(&key).cloned().unwrap_or_else(|| {
            let found = Rc::new(self.transition(run, event, is_tick));
            self.known.entry(key).or_insert(found).clone()
        });
        if is_tick && transition.refusal.is_some() {
            return None;
        }
        transition.refusal.iter().chain(&transition.failures).for_each(|it| witness.fail(it.clone()));
        transition.margins.iter().for_each(|&it| witness.margin(it));
        for (&(instance, ref stay), since) in transition.left.iter().map(|&at| (&run.stays[at], run.since[at])) {
            witness.left(stay, since, &|| self.who(instance));
        }
        let has_changed =
            run.state != transition.after || transition.left.iter().any(|&it| run.stays[it].1.limit.is_some());
        run.since = transition.sources.iter().map(|it| now.carried(it, &run.since)).collect();
        run.state.clone_from(&transition.after);
        run.stays.clone_from(&transition.stays);
        Some(has_changed)
    }

    fn who(&self, instance: InstanceId) -> Who {
        Who { name: self.program.instances[instance].name.clone(), ids: Vec::new() }
    }

    fn transition(&mut self, run: &ClosedRun, event: Option<EventId>, is_tick: bool) -> Transition {
        let program = self.in_real_time.as_ref().filter(|_| is_tick).unwrap_or(&self.program);
        let (mut refusal, mut margins) = (None, Vec::new());
        let Step { outcome, mut after, movements } = event.map_or_else(
            || program.start(),
            |event| {
                let situation = program.situation(&run.state);
                let enabledness =
                    if self.is_watch_only { Enabledness::Enabled } else { program.enabledness(&situation, event) };
                refusal = (enabledness != Enabledness::Enabled).then(|| {
                    let reason =
                        format!("{} is not enabled: {}", program.event_name(event), program.why_not(&situation, event));
                    Failure { event: Some(event), ..Failure::new(Kind::NotEnabled, reason) }
                });
                margins = program.margins(&run.state, event, enabledness == Enabledness::NotRequested);
                program.step(&situation, event)
            },
        );
        for &(instance, ref moved) in &movements {
            let has_deadline =
                |&&it: &&StatementId| program.sync(Place::at(instance, it)).is_some_and(|it| it.1.deadline.is_some());
            self.reached.extend(
                moved.entered.iter().filter(has_deadline).map(|&it| (program.instances[instance].scenario, it)),
            );
        }
        let mut failures = Vec::new();
        if let Outcome::Ended(ending) = &outcome {
            failures.extend(ending.culprits.iter().map(|it| Failure::of(program, ending.kind, it, event)));
            ending.culprits.iter().flat_map(|culprit| culprit.instance).for_each(|it| program.reset(&mut after, it));
        }
        let is_cut = failures.iter().any(|it| it.kind == Kind::Assumption || it.instance.is_none());
        // With nobody to drive it, a spec is always at a dead end.
        let is_whole = !self.is_watch_only && refusal.is_none() && failures.is_empty();
        let dead_end = (!is_cut).then(|| program.situation(&after).dead_end).flatten();
        if let Some(ending) = dead_end.filter(|it| it.kind == Kind::Error || is_whole) {
            failures.extend(ending.culprits.iter().map(|it| Failure::of(program, ending.kind, it, None)));
        }

        let (mut stays, mut sources, still) = (Vec::new(), Vec::<Sources>::new(), Movement::default());
        let is_open = !is_cut && !program.is_finished(&after);
        for instance in (0..program.instances.len()).filter(|_| is_open) {
            let first = run.stays.partition_point(|it| it.0 < instance);
            let earlier = Vec::from_iter(run.stays[first..].iter().take_while(|it| it.0 == instance).map(|it| it.1));
            for stay in self.program.stays(&after, instance) {
                let movement = movements.iter().find(|it| it.0 == instance).map_or(&still, |it| &it.1);
                sources.push(stay.sources(&earlier, movement).into_iter().map(|it| first + it).collect());
                stays.push((instance, stay));
            }
        }
        let left = (0..run.stays.len()).filter(|at| sources.iter().all(|it| !it.contains(at))).collect();
        Transition { after, refusal, failures, margins, stays: stays.into(), sources, left }
    }

    pub fn expire(&self, run: &mut ClosedRun, witness: &mut impl Witness) {
        let due = run.next_due();
        for ((instance, stay), since) in
            run.stays.iter().zip(&mut run.since).filter(|(it, since)| since.due(&it.1) == due)
        {
            witness.late(stay, *since, self.who(*instance));
            since.is_late = true;
        }
    }

    /// The stays, and `with_requests` the first request of each guarantee.
    pub fn each_obligation(
        &self,
        run: &ClosedRun,
        with_requests: bool,
        mut visit: impl FnMut(usize, Obligation<'_>, &dyn Fn() -> Who),
    ) {
        let program = &self.program;
        if with_requests && !program.is_finished(&run.state) {
            for (instance, offers) in program.situation(&run.state).offers.iter().enumerate() {
                let first =
                    offers.iter().find(|it| it.sync_kind.requests() && program.scenario(instance).kind.is_guarantee());
                first.into_iter().for_each(|offer| {
                    let line = program.line_name(program.shown_at(instance, offer.span));
                    let obligation = Obligation::Request(program.event_name(offer.event), &line);
                    visit(program.instances[instance].scenario, obligation, &|| self.who(instance));
                });
            }
        }
        for ((instance, stay), since) in run.stays.iter().zip(&run.since) {
            visit(stay.scenario, Obligation::Stay(stay, *since), &|| self.who(*instance));
        }
    }
}

impl ClosedRun {
    pub fn next_due(&self) -> Option<i64> {
        self.stays.iter().zip(&self.since).filter_map(|((_, stay), since)| since.due(stay)).min()
    }
}
