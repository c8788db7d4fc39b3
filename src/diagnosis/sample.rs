//! The failing and passing runs that figures about a defect are taken from.

use checker::explore::{Distances, Resistance, StateId};
use language::text::counted;
use traces::sets::{Bound, Collection, Selector, Trace, TraceSet};

use crate::defect::{Defect, Passability};

/// Of the failing runs, and of the passing ones.
const MOST_RUNS: usize = 100;
/// For each of the two kinds, as [`Defect::cost_of_replaying`] counts it.
const MOST_REPLAYED: usize = 1_000_000;
/// A uniform sample takes many passes over the graph. Above this many states, random walks take its place.
const MOST_STATES_FOR_UNIFORM: usize = 20_000;
/// How much longer than a shortest run a random walk to a goal may be.
const DETOUR: usize = 8;

#[derive(Default)]
pub(crate) struct Sample {
    pub failing: Vec<Trace>,
    pub passing: Vec<Trace>,
    /// Whether those are all the runs that there are.
    is_exhaustive: bool,
    /// Whether the passing runs only could still pass, since none was found to end normally.
    has_stand_ins: bool,
    /// Whether the runs are so long that there are fewer than usual.
    is_thinned: bool,
}

impl Sample {
    /// Only a shortest run into the first group.
    pub fn least(defect: &Defect) -> Self {
        Self { failing: defect.examples[..1].to_vec(), ..Self::default() }
    }

    pub fn draw(defect: &Defect, selectors: &[Selector]) -> Self {
        let wanted = (MOST_REPLAYED / defect.cost_of_replaying(&defect.examples[0])).clamp(1, MOST_RUNS);
        let (mut failing, has_all_failing) = uniform(defect, &Collection::Violating(selectors.to_vec()), wanted)
            .unwrap_or_else(|| (failing_walks(defect, wanted), false));
        let (mut passing, has_all_passing) =
            uniform(defect, &Collection::Passing, wanted).unwrap_or_else(|| (passing_walks(defect, wanted), false));
        let examples = defect.examples.iter().take(wanted);
        let missed: Vec<Trace> = examples.filter(|run| !failing.contains(run)).cloned().collect();
        failing.extend(missed);
        let has_stand_ins = passing.is_empty();
        if has_stand_ins {
            let length = failing.iter().map(|run| run.events.len()).max().unwrap_or(0);
            passing = harmless_walks(defect, wanted, length);
        }
        let is_cut_down = cut_down(defect, &mut failing) | cut_down(defect, &mut passing);
        let is_exhaustive =
            has_all_failing && has_all_passing && !is_cut_down && (!has_stand_ins || passing.is_empty());
        Self { failing, passing, is_exhaustive, has_stand_ins, is_thinned: is_cut_down || wanted < MOST_RUNS }
    }

    pub fn describe(&self) -> String {
        let (failing, passing) = (self.failing.len(), self.passing.len());
        let whence = if self.is_exhaustive { "all" } else { "a sample of" };
        let runs = match (passing, self.has_stand_ins) {
            (0, _) if failing == 1 && self.is_exhaustive => {
                return "From the only failing run. None passes.".to_owned();
            }
            (0, _) => format!("{}. No passing run was found", counted(failing, "failing run")),
            (_, true) => format!("{}, and {passing} that could still pass", counted(failing, "failing run")),
            (_, false) => format!("{failing} failing and {passing} passing runs"),
        };
        let thinned =
            if self.is_thinned && !self.is_exhaustive { " The runs are long, so few were replayed." } else { "" };
        format!("From {whence} {runs}.{thinned}")
    }
}

/// Keeps the first run, and as many more as are quick to replay. Says whether any went.
fn cut_down(defect: &Defect, runs: &mut Vec<Trace>) -> bool {
    let (count, mut spent) = (runs.len(), 0);
    runs.retain(|run| {
        let has_room = spent < 2 * MOST_REPLAYED;
        spent += defect.cost_of_replaying(run);
        has_room
    });
    runs.len() < count
}

/// Also says whether they are all. Nothing, if the set is too large to work out.
fn uniform(defect: &Defect, collection: &Collection, wanted: usize) -> Option<(Vec<Trace>, bool)> {
    if defect.graph().state_count() > MOST_STATES_FOR_UNIFORM {
        return None;
    }
    let set = TraceSet::collect(&defect.exploration, collection).ok()?.bounded(Bound::Length(None)).ok()?;
    let (runs, are_all) = set.sample(wanted, usize::MAX);
    Some((runs, are_all && set.caveats.is_empty()))
}

fn failing_walks(defect: &Defect, wanted: usize) -> Vec<Trace> {
    walks_to(defect, &defect.to_exit, wanted, |state| defect.exits[&state].clone())
}

fn passing_walks(defect: &Defect, wanted: usize) -> Vec<Trace> {
    let graph = defect.graph();
    let ends = graph.state_ids().filter(|&state| graph.ends_normally(state)).map(|state| (state, None));
    let to_end = defect.exploration.predecessors().distances(graph, Resistance::None, ends);
    walks_to(defect, &to_end, wanted, |_| Trace::default())
}

/// Different random runs to where the distance is 0, each with the `tail` of the state that it comes to.
fn walks_to(defect: &Defect, goal: &Distances, wanted: usize, tail: impl Fn(StateId) -> Trace) -> Vec<Trace> {
    let Some(shortest) = goal.get(0) else { return Vec::new() };
    let (mut random, mut runs) = (fastrand::Rng::with_seed(0), Vec::new());
    for _ in 0..wanted {
        let (mut state, mut events) = (0, Vec::new());
        while goal.get(state) != Some(0) {
            let left = shortest as usize + DETOUR - events.len();
            let ways = defect.graph().edges(state).filter_map(|edge| Some((edge.event, edge.target.state()?)));
            let ways: Vec<_> = ways.filter(|&(_, it)| goal.get(it).is_some_and(|far| (far as usize) < left)).collect();
            let (event, target) = ways[random.usize(..ways.len())];
            events.push(event);
            state = target;
        }
        let tail = tail(state);
        let run = Trace::of([events, tail.events].concat(), tail.cycle);
        runs.extend((!runs.contains(&run)).then_some(run));
    }
    runs
}

/// Where no run ends normally, these stand in: random runs as long as the failing ones, that could still pass.
fn harmless_walks(defect: &Defect, wanted: usize, length: usize) -> Vec<Trace> {
    let (graph, mut random) = (defect.graph(), fastrand::Rng::with_seed(0));
    let mut walk = || {
        let (mut state, mut events) = (0, Vec::new());
        while events.len() < length {
            let ways = graph.edges(state).filter_map(|edge| Some((edge.event, edge.target.state()?)));
            let ways: Vec<_> = ways.filter(|&(_, target)| defect.passability(target) == Passability::CanPass).collect();
            let Some((event, target)) = random.choice(ways) else { break };
            events.push(event);
            state = target;
        }
        Trace::of(events, 0)
    };
    (0..wanted).map(|_| walk()).filter(|run| !run.events.is_empty()).collect()
}
