//! Repairs for a JavaScript program: new threads that block each step after which every run fails, and no other.
//!
//! What is left to find is a thread that knows when. Best are a few that wait for one event and block until another.
//! Failing that, one follows the run through a table.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use checker::budget::{self, Checked};
use checker::engine::{EventId, Host, Program};
use checker::explore::{Edge, Exploration, Limits, StateId};
use checker::game::{Machine, MachineNode};
use indexmap::IndexSet;
use language::text::{counted, listed};
use language::{Side, Span};
use rustc_hash::FxHashMap;

use super::{Repair, RepairBudget, RepairKind, Repairs};
use crate::defect::{Defect, Passability};
use crate::subject::Subject;
use crate::trial::Baseline;

const MOST_WINDOWS: usize = 4;
const MOST_STATES_OF_A_TABLE: usize = 5_000;
const MOST_ROWS: usize = 200;

/// The states from which a run can still pass, with the steps that keep it so and the events that do not.
struct Frontier {
    good: Vec<Vec<(EventId, usize)>>,
    bad: Vec<BTreeSet<EventId>>,
}

/// One event, or all of one name.
#[derive(Clone)]
struct Term {
    events: BTreeSet<EventId>,
    name: String,
    source: String,
}

/// It is open from the start or from `from`, and up to and including `until`.
#[derive(Clone, Copy)]
struct Window<'a> {
    is_open_at_first: bool,
    from: Option<&'a Term>,
    until: Option<&'a Term>,
}

pub(super) fn repairs(defect: &Defect, host: &dyn Host, repair_budget: RepairBudget) -> Repairs {
    let mut repairs = Repairs {
        has_run_out: false,
        is_complete: defect.graph().cut.is_none(),
        ..Repairs::untried(&defect.exploration)
    };
    let search = || {
        budget::announce("Looking for a thread that blocks");
        let Some(frontier) = Frontier::of(defect) else { return };
        let terms = terms(defect.program(), host, &frontier);
        let (windows, is_whole) = frontier.windows(&terms, repair_budget.states);
        repairs.has_run_out = !is_whole;
        let drafts = [windows.and_then(|it| window_threads(defect.program(), host, &it)), frontier.table_thread(host)];
        for (description, code) in drafts.into_iter().flatten() {
            if repairs.found.is_empty() {
                repairs.tried += 1;
                repairs.found.extend(checked(defect, host, description, &code));
            }
        }
    };
    let is_stopped = budget::attempt(search).is_err();
    repairs.has_run_out = is_stopped || repairs.has_run_out && repairs.found.is_empty();
    Repairs { is_complete: repairs.is_complete && !repairs.has_run_out, all: repairs.found.clone(), ..repairs }
}

/// A window with the events that it blocks.
type Block<'a> = (Window<'a>, BTreeSet<EventId>);

impl Frontier {
    fn of(defect: &Defect) -> Option<Self> {
        let mut states = IndexSet::<StateId>::from_iter((defect.passability(0) == Passability::CanPass).then_some(0));
        let mut frontier = Self { good: Vec::new(), bad: Vec::new() };
        while let Some(&state) = states.get_index(frontier.good.len()) {
            let (bad, good): (Vec<Edge>, Vec<Edge>) =
                defect.graph().edges(state).partition(|&it| defect.passability_after(it) == Passability::Fails);
            frontier.good.push(
                good.iter().filter_map(|it| Some((it.event, states.insert_full(it.target.state()?).0))).collect(),
            );
            frontier.bad.push(bad.iter().map(|it| it.event).collect());
        }
        frontier.bad.iter().any(|it| !it.is_empty()).then_some(frontier)
    }

    /// The fewest that were found to block every bad step. Also says whether all were tried.
    fn windows<'a>(&self, terms: &'a [Term], steps: usize) -> (Option<Vec<Block<'a>>>, bool) {
        let choices = || [None].into_iter().chain(terms.iter().map(Some));
        let pairs = choices().flat_map(|from| choices().map(move |until| (from, until)));
        let all = pairs
            .flat_map(|(from, until)| [false, true].map(|is_open_at_first| Window { is_open_at_first, from, until }));
        let mut all = Vec::from_iter(all.filter(|it| {
            if it.is_open_at_first { it.from.is_none() || it.until.is_some() } else { it.from.is_some() }
        }));
        all.sort_by_key(|it| {
            usize::from(it.from.is_some())
                + usize::from(it.until.is_some())
                + usize::from(it.is_open_at_first && it.from.is_some())
        });
        let affordable = steps / self.good.iter().map(|it| it.len() + 1).sum::<usize>();
        let reaches = Vec::from_iter(
            all.iter().take(affordable).checked().map(|&it| (it, self.blocked_by(it))).filter(|(_, it)| !it.is_empty()),
        );
        let mut open = BTreeSet::from_iter(
            self.bad.iter().enumerate().flat_map(|(state, all)| all.iter().map(move |&it| (state, it))),
        );
        let mut chosen = Vec::new();
        while !open.is_empty() && chosen.len() < MOST_WINDOWS {
            let best =
                reaches.iter().rev().max_by_key(|(_, steps)| steps.iter().filter(|it| open.contains(it)).count());
            let Some((window, steps)) = best else { break };
            chosen.push((*window, steps.iter().filter(|it| open.remove(it)).map(|&(_, event)| event).collect()));
        }
        (open.is_empty().then_some(chosen), affordable >= all.len())
    }

    /// The bad steps that it is always open for, of the events for whose good steps it never is.
    fn blocked_by(&self, window: Window<'_>) -> Vec<(usize, EventId)> {
        let has = |term: Option<&Term>, event| term.is_some_and(|it| it.events.contains(&event));
        let (mut seen, mut needed) = (vec![[false; 2]; self.good.len()], BTreeSet::new());
        let mut queue = VecDeque::from([(0, window.is_open_at_first)]);
        while let Some((state, is_open)) = queue.pop_front() {
            if !std::mem::replace(&mut seen[state][usize::from(is_open)], true) {
                for &(event, target) in &self.good[state] {
                    needed.extend(is_open.then_some(event));
                    queue
                        .push_back((target, if is_open { !has(window.until, event) } else { has(window.from, event) }));
                }
            }
        }
        let always_open = (0..seen.len()).filter(|&state| seen[state] == [false, true]);
        always_open.flat_map(|state| self.bad[state].difference(&needed).map(move |&event| (state, event))).collect()
    }

    fn table_thread(&self, host: &dyn Host) -> Option<(String, String)> {
        (self.good.len() <= MOST_STATES_OF_A_TABLE).then_some(())?;
        let mut blocks = IndexSet::new();
        let node = |(good, bad): (&Vec<_>, _)| MachineNode {
            pick: Some(EventId(blocks.insert_full(bad).0 as u32)),
            next: good.iter().copied().collect(),
        };
        let machine = Machine { nodes: self.good.iter().zip(&self.bad).map(node).collect() }.merged();
        let row = |(at, node): (usize, &MachineNode)| {
            let moves = node.next.iter().filter(|&(_, &target)| target != at);
            let moves: Option<Vec<_>> =
                moves.map(|(&event, target)| Some(format!("[{}, {target}]", host.event_source(event)?))).collect();
            Some(format!(
                "    {{block: {}, next: [{}]}},\n",
                array(host, blocks[node.pick?.index()])?,
                moves?.join(", ")
            ))
        };
        let rows: String = machine
            .nodes
            .iter()
            .enumerate()
            .map(row)
            .collect::<Option<_>>()
            .filter(|_| machine.nodes.len() <= MOST_ROWS)?;
        let body = format!(
            "  let rows = [\n{rows}  ];\n  let row = rows[0];\n  while (true) {{\n    \
             let event = bp.sync({{waitFor: row.next.map(it => it[0]), block: row.block}});\n    \
             row = rows[row.next.find(it => it[0].contains(event))[1]];\n  }}\n"
        );
        let rows = counted(machine.nodes.len(), "row");
        let description = format!(
            "Add a thread that follows the run through a table of {rows}, and blocks each event after which every run fails."
        );
        Some((description, thread("keep a way to pass", &body)))
    }
}

fn terms(program: &Program, host: &dyn Host, frontier: &Frontier) -> Vec<Term> {
    let events = BTreeSet::from_iter(frontier.good.iter().flatten().map(|&(event, _)| event));
    let mut by_name: BTreeMap<&str, BTreeSet<EventId>> = BTreeMap::new();
    events.iter().for_each(|&it| _ = by_name.entry(&program.signature(it).name).or_default().insert(it));
    let families = by_name.into_iter().filter(|(_, it)| it.len() > 1).map(|(name, events)| Term {
        events,
        name: format!("any {name}"),
        source: format!("bp.EventSet({name:?}, e => e.name == {name:?})"),
    });
    let single = |&event: &EventId| {
        Some(Term { events: [event].into(), name: program.event_name(event), source: host.event_source(event)? })
    };
    families.chain(events.iter().filter_map(single)).collect()
}

fn window_threads(
    program: &Program,
    host: &dyn Host,
    windows: &[(Window<'_>, BTreeSet<EventId>)],
) -> Option<(String, String)> {
    let (mut sentences, mut code) = (Vec::new(), String::new());
    for (Window { is_open_at_first, from, until }, blocked) in windows {
        let until_source = until.map(|it| format!("waitFor: {}, ", it.source)).unwrap_or_default();
        let hold = format!("bp.sync({{{until_source}block: {}}});", array(host, blocked)?);
        let wait = from.map(|it| format!("bp.sync({{waitFor: {}}});", it.source));
        let lines = if *is_open_at_first { [Some(hold), wait] } else { [wait, Some(hold)] };
        let body = match from.and(*until) {
            Some(_) => format!(
                "  while (true) {{\n{}  }}\n",
                String::from_iter(lines.iter().flatten().map(|it| format!("    {it}\n")))
            ),
            None => lines.iter().flatten().map(|it| format!("  {it}\n")).collect(),
        };
        let when = match (is_open_at_first, from) {
            (true, Some(from)) => format!(" at the start or after {}", from.name),
            (false, Some(from)) => format!(" after {}", from.name),
            (_, None) => String::new(),
        };
        let what = listed(blocked.iter().map(|&it| program.event_name(it)), "or");
        sentences.push(format!("no {what}{when}{}", until.map(|it| format!(" until {}", it.name)).unwrap_or_default()));
        code += &thread(sentences.last()?, &body);
    }
    let threads = if windows.len() == 1 { "a thread that blocks" } else { "threads that block" };
    Some((format!("Add {threads}: {}.", sentences.join("; ")), code))
}

fn array(host: &dyn Host, events: &BTreeSet<EventId>) -> Option<String> {
    let all: Vec<String> = events.iter().map(|&it| host.event_source(it)).collect::<Option<_>>()?;
    Some(if let [only] = &all[..] { only.clone() } else { format!("[{}]", all.join(", ")) })
}

fn thread(name: &str, body: &str) -> String {
    format!("\nbp.registerBThread({name:?}, function () {{\n{body}}});\n")
}

/// Blocking one event can let another through that it had outranked, so the program is run with the new threads.
fn checked(defect: &Defect, host: &dyn Host, description: String, code: &str) -> Option<Repair> {
    let old = defect.program();
    let text = format!("{}\n{code}", old.spec.file_text().trim_end());
    let limits = Limits { states: Baseline::new(defect).room(), ..Limits::default() };
    let (program, changed) =
        Arc::new(host.revised(old, &text).ok()?).with_room(|it| Exploration::of(it.clone(), &limits)).ok()?;
    let changed = changed.ok().filter(|it| it.is_complete() && it.vacuity().is_none())?;
    let before =
        FxHashMap::from_iter(defect.exploration.groups.iter().map(|it| (it.key.name(old), defect.has(&it.key))));
    changed.groups.iter().all(|it| before.get(&it.key.name(&program)) == Some(&false)).then_some(())?;
    let end = old.spec.file_text().trim_end().len();
    Some(Repair {
        kind: RepairKind::NewRule,
        description,
        text,
        constants: Vec::new(),
        behaviour_kept: 1.0,
        other_defects: changed.groups.len(),
        uncovered: Vec::new(),
        places: vec![(Subject::Missing(Side::System), Span { start: end, end, ..Span::default() })],
        score: Default::default(),
        runs: 0,
        program,
        loses_only_failures: true,
        objections: Vec::new(),
        caused: Vec::new(),
        series: None,
        is_partial: false,
        mends_a_slip: false,
    })
}
