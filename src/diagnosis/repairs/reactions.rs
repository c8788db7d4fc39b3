//! New scenarios that request an event: after another, or whenever a condition holds.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use checker::budget::Checked;
use fixedbitset::FixedBitSet;
use language::{Fragment, Side, StatementKind};
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::draft::{Draft, cheapest, ticks, wait_for, word_for};
use super::evidence::Evidence;
use super::moments::Moments;
use super::role_terms::RoleTerms;
use crate::lexicon::{Clock, Condition, Lexicon, Term, combinations, mentions};
use crate::new_scenario::{MUST, body, call, for_ever, record};

/// For each list of roles.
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
    role_terms: &'a RoleTerms<'a>,
    conditions: Vec<Condition>,
    /// For each condition and actor.
    truth: Vec<Vec<Moments>>,
    /// All but those after a run has ended.
    in_a_state: Moments,
}

/// `awaited` are the signatures of the events that failing runs wait for in vain.
pub(super) fn drafts(
    evidence: &Evidence<'_>,
    lexicon: &Lexicon<'_>,
    role_terms: &RoleTerms<'_>,
    awaited: &BTreeSet<usize>,
) -> Vec<Draft> {
    let (program, reactor) = (lexicon.program, Reactor::new(evidence, lexicon, role_terms));
    let &RoleTerms { roles, terms, clock, timeline, .. } = role_terms;
    let (failing, good) = (0..evidence.failing.len(), evidence.failing.len()..evidence.runs().count());
    let live: BTreeSet<usize> = evidence.graph.coverage.occurred.iter().map(|&it| program.signature_of(it)).collect();
    let requests = lexicon.requests(roles);
    // To let the environment do more is a repair only where it could not do that thing at all.
    let requests: Vec<&Term> =
        requests.iter().filter(|it| it.side == Side::System || !live.contains(&it.signatures[0])).collect();

    let mut occasions = Vec::new();
    for (occasion, cost) in reactor.occasions(terms, clock).into_iter().checked() {
        let times = reactor.times(occasion);
        if failing.clone().all(|run| timeline.meet_in(run, &times, &times)) {
            let fingerprint = FxBuildHasher.hash_one((&times, matches!(occasion, Occasion::Whenever(..))));
            occasions.push((cost, fingerprint, (occasion, times)));
        }
    }
    // The moments at which the system does not answer with such an event anyway.
    let unanswered = |request: &&Term| {
        let is_other = |&event: &_| program.signature_of(event) != request.signatures[0];
        timeline.when(|run, time| evidence.reaction(run, time).iter().all(is_other))
    };
    let unanswered: Vec<Moments> = requests.iter().checked().map(unanswered).collect();
    let (mut reactions, usual) = (Vec::new(), Vec::from_iter(requests.iter().map(|it| reactor.usual_conditions(it))));
    for (cost, (occasion, times)) in cheapest(occasions, MOST_OCCASIONS).checked() {
        let is_personal = reactor.is_personal(occasion);
        for ((&request, usual), unanswered) in requests.iter().zip(&usual).zip(&unanswered) {
            let (id, is_news) = (request.signatures[0], |run: &usize| timeline.meet_in(*run, &times, unanswered));
            if !(roles.is_empty() || request.is_personal || is_personal) || !failing.clone().all(|run| is_news(&run)) {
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
            let is_mixed = !(roles.is_empty() || request.is_personal && is_personal);
            let cost = 1.7 + cost + request.cost + need + if is_mixed { 0.3 } else { 0.0 };
            let upsets = good.clone().filter(is_news).count() as f64 / good.len().max(1) as f64;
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
    fn new(evidence: &Evidence<'_>, lexicon: &'a Lexicon<'a>, role_terms: &'a RoleTerms<'a>) -> Self {
        let (actors, mut conditions) =
            (combinations(role_terms.roles, usize::MAX), lexicon.conditions(role_terms.roles));
        conditions.truncate(MOST_CONDITIONS);
        let times = |condition: &Condition, values: &[_]| {
            role_terms
                .timeline
                .in_states(|state| condition.holds(lexicon.program, evidence.graph.state(state), values) == Some(true))
        };
        let budget = checker::budget::current();
        let of_condition = |it| budget.enter(|| actors.iter().checked().map(|values| times(it, values)).collect());
        let (truth, in_a_state) =
            (conditions.par_iter().map(of_condition).collect(), role_terms.timeline.in_states(|_| true));
        Self { lexicon, role_terms, conditions, truth, in_a_state }
    }

    /// Those that hold whenever the evidence has the event, and otherwise often do not.
    fn usual_conditions(&self, request: &Term) -> FixedBitSet {
        let (role_terms, timeline) = (self.role_terms, self.role_terms.timeline);
        let occurrences: Vec<Moments> =
            role_terms.actors().map(|actor| timeline.before(|it| request.surely_has(actor, it))).collect();
        let count = |all: &[Moments]| all.iter().map(|it| timeline.count_from(0, it)).sum::<usize>();
        let (occurs, times) = (count(&occurrences) > 0, timeline.count_from(0, &self.in_a_state) * occurrences.len());
        let is_usual = |&condition: &usize| {
            let truth = &self.truth[condition];
            occurs
                && occurrences.iter().zip(truth).all(|(it, truth)| it.is_within(truth))
                && count(truth) * 5 < times * 4
        };
        (0..self.conditions.len()).filter(is_usual).collect()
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

    /// The moments at which a request would begin, for any actor.
    fn times(&self, occasion: Occasion<'_>) -> Moments {
        let (role_terms, timeline) = (self.role_terms, self.role_terms.timeline);
        let mut times = timeline.none();
        for actor in role_terms.actors() {
            let (holds, came) =
                (|it: usize| &self.truth[it][actor], |term| timeline.after(role_terms.before(term, actor)));
            let due = match occasion {
                Occasion::After(from) => came(from),
                Occasion::AfterIf(from, it) => came(from) & &timeline.after(holds(it)),
                Occasion::AfterOnce(from, it) => timeline.stretches(&came(from), holds(it)) & holds(it),
                Occasion::AfterBoth(from, next) => timeline.stretches(&came(from), &came(next)) & &came(next),
                Occasion::AfterTicks(from, count, clock) => {
                    let last =
                        role_terms.intervals(from, clock.tick, actor).nth(count - 1).unwrap_or_else(|| timeline.none());
                    timeline.after(&last) & &came(clock.tick)
                }
                Occasion::Whenever(first, second) => {
                    let now = holds(first).clone() & holds(second.unwrap_or(first));
                    !timeline.after(&now) & &now
                }
            };
            times.add_common(&due, &self.in_a_state);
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
                .any(|it| self.role_terms.roles.iter().any(|role| mentions(&self.conditions[it].text, &role.name))),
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
                    self.role_terms.roles,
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
        Draft::new(request.side, self.role_terms.roles, name, sentence, fields, cost)
    }
}
