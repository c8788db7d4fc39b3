//! New scenarios that request an event: after another, or whenever a condition holds.

use std::collections::BTreeSet;
use std::hash::Hasher;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHasher;

use super::draft::{Draft, cheapest, ticks, wait_for, word_for};
use super::evidence::{Evidence, Run};
use crate::budget::Checked;
use crate::explain::lexicon::{Clock, Condition, Lexicon, Local, Term, combinations, mentions};
use crate::explain::new_scenario::{MUST, body, call, for_ever, record};
use crate::spec::{Fragment, Side, StatementKind};

/// For each cast.
const MOST_OCCASIONS: usize = 1_200;
const MOST_REACTIONS: usize = 2_000;
const MOST_CONDITIONS: usize = 70;
const MOST_PAIRED: usize = 30;
const MOST_TICKS: usize = 8;

/// When to request. Conditions are positions in `Reactor::conditions`.
#[derive(Clone, Copy)]
enum Occasion<'a> {
    After(&'a Term),
    AfterIf(&'a Term, usize),
    AfterOnce(&'a Term, usize),
    AfterBoth(&'a Term, &'a Term),
    AfterTicks(&'a Term, usize, &'a Clock<'a>),
    Whenever(usize, Option<usize>),
}

struct Reactor<'a> {
    lexicon: &'a Lexicon<'a>,
    roles: &'a [Local],
    actors: usize,
    conditions: Vec<Condition>,
    /// For each condition, run and actor: the times at which it holds.
    truth: Vec<Vec<Vec<FixedBitSet>>>,
}

/// `awaited` are the signatures of the events that failing runs wait for in vain.
pub(super) fn drafts(
    evidence: &Evidence<'_>,
    lexicon: &Lexicon<'_>,
    (roles, terms, clock): (&[Local], &[Term], Option<&Clock<'_>>),
    awaited: &BTreeSet<usize>,
) -> Vec<Draft> {
    let (program, reactor) = (lexicon.program, Reactor::new(evidence, lexicon, roles));
    let live: BTreeSet<usize> = evidence.graph.coverage.occurred.iter().map(|&it| program.signature_of(it)).collect();
    let requests = lexicon.requests(roles);
    // To let the environment do more is a repair only where it could not do that thing at all.
    let requests: Vec<&Term> =
        requests.iter().filter(|it| it.side == Side::System || !live.contains(&it.signatures[0])).collect();

    let mut occasions = Vec::new();
    for (occasion, cost) in reactor.occasions(terms, clock).into_iter().checked() {
        let times = |(number, run): (usize, &Run)| reactor.times(occasion, number, run);
        let in_failing = evidence.failing.iter().enumerate().map(times).take_while(|times| !times.is_empty());
        let mut all: Vec<Vec<usize>> = in_failing.collect();
        if all.len() == evidence.failing.len() {
            all.extend(evidence.runs().enumerate().skip(all.len()).map(times));
            let mut fingerprint = FxHasher::default();
            std::hash::Hash::hash(&(&all, matches!(occasion, Occasion::Whenever(..))), &mut fingerprint);
            occasions.push((cost, fingerprint.finish(), (occasion, all)));
        }
    }
    let (mut reactions, usual) =
        (Vec::new(), Vec::from_iter(requests.iter().map(|it| reactor.usual_conditions(evidence, it))));
    for (cost, (occasion, times)) in cheapest(occasions, MOST_OCCASIONS).checked() {
        for (&request, usual) in requests
            .iter()
            .zip(&usual)
            .filter(|(it, _)| roles.is_empty() || it.is_personal || reactor.is_personal(occasion))
        {
            let id = request.signatures[0];
            let is_news =
                |run: &Run, time: usize| evidence.reaction(run, time).iter().all(|&it| program.signature_of(it) != id);
            let news = |(run, times): (&Run, &Vec<usize>)| times.iter().filter(|&&time| is_news(run, time)).count();
            let (failing, good) = times.split_at(evidence.failing.len());
            if !evidence.failing.iter().zip(failing).all(|it| news(it) > 0) {
                continue;
            }
            let need = if !live.contains(&id) {
                0.0
            } else if awaited.contains(&id) {
                0.1
            } else {
                0.25
            };
            let is_usual = match occasion {
                Occasion::AfterOnce(_, it) | Occasion::AfterIf(_, it) | Occasion::Whenever(it, None) => {
                    usual.contains(it)
                }
                Occasion::Whenever(first, Some(second)) => usual.contains(first) && usual.contains(second),
                _ => false,
            };
            let need = need - if is_usual { 0.2 } else { 0.0 };
            let is_mixed = !(roles.is_empty() || request.is_personal && reactor.is_personal(occasion));
            let cost = 1.7 + cost + request.cost + need + if is_mixed { 0.3 } else { 0.0 };
            let upsets =
                evidence.good.iter().zip(good).filter(|&it| news(it) > 0).count() as f64 / good.len().max(1) as f64;
            reactions.push((cost + 0.2 * upsets + need, reactions.len() as u64, (occasion, request, cost)));
        }
    }
    let has_priorities = lexicon.spec().scenarios.iter().flat_map(|it| &it.statements).any(|statement| {
        matches!(&statement.kind, StatementKind::Sync(sync) if sync.cases.iter().any(|it| it.priority.is_some()))
    });
    let mut drafts = Vec::new();
    for (_, (occasion, request, cost)) in cheapest(reactions, MOST_REACTIONS) {
        drafts.push(reactor.draft(occasion, request, false, cost));
        if has_priorities && request.side == Side::System && matches!(occasion, Occasion::Whenever(..)) {
            drafts.push(reactor.draft(occasion, request, true, cost + 0.15));
        }
    }
    drafts
}

impl<'a> Reactor<'a> {
    fn new(evidence: &Evidence<'_>, lexicon: &'a Lexicon<'a>, roles: &'a [Local]) -> Self {
        let (actors, mut conditions) = (combinations(roles, usize::MAX), lexicon.conditions(roles));
        conditions.truncate(MOST_CONDITIONS);
        let times = |condition: &Condition, run: &Run, values: &[_]| {
            let holds = |&time: &usize| {
                condition.holds(lexicon.program, evidence.graph.state(run.states[time]), values) == Some(true)
            };
            (0..run.states.len()).filter(holds).collect()
        };
        let of_condition = |it| {
            evidence.runs().checked().map(|run| actors.iter().map(|values| times(it, run, values)).collect()).collect()
        };
        Self { lexicon, roles, actors: actors.len(), truth: conditions.iter().map(of_condition).collect(), conditions }
    }

    /// Those that hold whenever the evidence has the event, and otherwise often do not.
    fn usual_conditions(&self, evidence: &Evidence<'_>, request: &Term) -> FixedBitSet {
        let mut occurrences = Vec::new();
        for (number, run) in evidence.runs().enumerate() {
            for (time, &event) in run.events.iter().enumerate() {
                occurrences.extend(
                    (0..self.actors).filter(|&it| request.surely_has(it, event)).map(|actor| (number, actor, time)),
                );
            }
        }
        let times: usize = evidence.runs().map(|run| run.states.len() * self.actors).sum();
        let is_usual = |&condition: &usize| {
            let truth = &self.truth[condition];
            let held: usize = truth.iter().flatten().map(|it| it.count_ones(..)).sum();
            occurrences.iter().all(|&(number, actor, time)| truth[number][actor].contains(time)) && held * 5 < times * 4
        };
        (0..self.conditions.len()).filter(|_| !occurrences.is_empty()).filter(is_usual).collect()
    }

    fn occasions<'t>(&self, terms: &'t [Term], clock: Option<&'t Clock<'t>>) -> Vec<(Occasion<'t>, f64)> {
        let (conditions, mut all) = (|| self.conditions.iter().map(|it| it.cost).enumerate(), Vec::new());
        for from in terms {
            let mut own = vec![(Occasion::After(from), 0.0)];
            for (condition, cost) in conditions() {
                own.extend([
                    (Occasion::AfterOnce(from, condition), 0.25 + cost),
                    (Occasion::AfterIf(from, condition), 0.25 + cost),
                ]);
            }
            own.extend(
                terms
                    .iter()
                    .filter(|it| !it.overlaps(from))
                    .map(|next| (Occasion::AfterBoth(from, next), 0.35 + next.cost)),
            );
            if let Some(clock) = clock.filter(|it| !it.tick.overlaps(from)) {
                own.extend(
                    (2..=MOST_TICKS).map(|count| (Occasion::AfterTicks(from, count, clock), 0.4 + 0.01 * count as f64)),
                );
            }
            all.extend(own.into_iter().map(|(occasion, cost)| (occasion, cost + from.cost)));
        }
        for (first, cost) in conditions() {
            all.push((Occasion::Whenever(first, None), 0.1 + cost));
            let earlier = conditions().take(first).filter(|_| first < MOST_PAIRED);
            all.extend(earlier.map(|(second, more)| (Occasion::Whenever(second, Some(first)), 0.4 + cost + more)));
        }
        all
    }

    /// The times, as numbers of events taken, at which a request would begin.
    fn times(&self, occasion: Occasion<'_>, number: usize, run: &Run) -> Vec<usize> {
        let mut times = Vec::new();
        for actor in 0..self.actors {
            let holds = |condition: usize, time: usize| self.truth[condition][number][actor].contains(time);
            let (mut seen, mut held) = (None, false);
            for time in 0..run.states.len() {
                let came = |term: &Term| time > 0 && term.has(actor, run.events[time - 1]);
                let is_due = match occasion {
                    Occasion::After(from) => came(from),
                    Occasion::AfterIf(from, condition) => came(from) && holds(condition, time - 1),
                    Occasion::AfterOnce(from, condition) => {
                        seen = seen.or(came(from).then_some(0));
                        seen.is_some() && holds(condition, time)
                    }
                    Occasion::AfterBoth(from, next) | Occasion::AfterTicks(from, _, &Clock { tick: next, .. }) => {
                        seen = seen.map(|count| count + usize::from(came(next))).or(came(from).then_some(0));
                        seen == Some(if let Occasion::AfterTicks(_, count, _) = occasion { count } else { 1 })
                    }
                    Occasion::Whenever(first, second) => {
                        let now = holds(first, time) && second.is_none_or(|it| holds(it, time));
                        !std::mem::replace(&mut held, now) && now
                    }
                };
                if is_due {
                    times.push(time);
                    seen = None;
                }
            }
        }
        times
    }

    fn is_personal(&self, occasion: Occasion<'_>) -> bool {
        match occasion {
            Occasion::After(from)
            | Occasion::AfterIf(from, _)
            | Occasion::AfterOnce(from, _)
            | Occasion::AfterBoth(from, _)
            | Occasion::AfterTicks(from, ..) => from.is_personal,
            Occasion::Whenever(first, second) => second
                .into_iter()
                .chain([first])
                .any(|it| self.roles.iter().any(|role| mentions(&self.conditions[it].text, &role.name))),
        }
    }

    fn draft(&self, occasion: Occasion<'_>, request: &Term, is_urgent: bool, cost: f64) -> Draft {
        let ask = |term: &Term| match request.side {
            Side::Environment if !matches!(occasion, Occasion::Whenever(..)) => {
                record("Sync", [("request", term.fragment()), MUST])
            }
            _ if is_urgent => record("Sync", [("request", term.fragment()), ("priority", Fragment::Integer(1))]),
            _ => call("Request", term.fragment()),
        };
        let deed = match (request.side, occasion) {
            (Side::System, _) => format!("request {}{}", request.quoted(), if is_urgent { " first" } else { "" }),
            (Side::Environment, Occasion::Whenever(..)) => format!("{} may come", request.quoted()),
            (Side::Environment, _) => format!("{} comes in the end", request.quoted()),
        };
        let text = |condition: usize| &self.conditions[condition].text;
        let (from, trigger, wait, middle) = match occasion {
            Occasion::After(from) => (from, from.fragment(), None, String::new()),
            Occasion::AfterIf(from, it) => (from, from.when(text(it)).fragment(), None, format!(" if `{}`,", text(it))),
            Occasion::AfterOnce(from, it) => (
                from,
                from.fragment(),
                Some(record("Sync", [("until", Fragment::string(text(it)))])),
                format!(" once `{}`,", text(it)),
            ),
            Occasion::AfterBoth(from, next) => {
                (from, from.fragment(), Some(wait_for(next)), format!(" and then {},", next.quoted()))
            }
            Occasion::AfterTicks(from, count, clock) => {
                (from, from.fragment(), Some(ticks(count, clock)), format!(" and {} more,", clock.duration(count)))
            }
            Occasion::Whenever(first, second) => {
                let both =
                    |it: usize| format!("{} and {}", self.conditions[first].conjunct(), self.conditions[it].conjunct());
                let condition = second.map_or(text(first).clone(), both);
                let name = format!("{}When{}", request.word, word_for(self.lexicon.spec(), text(first)));
                let fields = vec![for_ever([ask(&request.when(&condition))])];
                return Draft::new(
                    request.side,
                    self.roles,
                    name,
                    format!("whenever `{condition}`, {deed}"),
                    fields,
                    cost,
                );
            }
        };
        let fields = vec![("trigger", trigger), body(wait.into_iter().chain([ask(request)]))];
        let (name, sentence) =
            (format!("{}After{}", request.word, from.word), format!("after {},{middle} {deed}", from.quoted()));
        Draft::new(request.side, self.roles, name, sentence, fields, cost)
    }
}
