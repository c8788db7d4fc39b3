//! New assumptions that the environment does something: within some ticks, or in the end.

use checker::budget::Checked;
use language::{Side, Spec};

use super::draft::Draft;
use super::evidence::{Evidence, Run};
use super::role_terms::RoleTerms;
use crate::lexicon::Term;
use crate::new_scenario::{MUST, body, for_ever, record};

const MOST_TICKS: usize = 16;

pub(super) fn drafts(evidence: &Evidence<'_>, role_terms: &RoleTerms<'_>) -> Vec<Draft> {
    let &RoleTerms { roles, terms, clock, .. } = role_terms;
    let (graph, mut drafts) = (evidence.graph, Vec::new());
    let actors = role_terms.actors();
    let in_every_run = |holds: &dyn Fn(&Run, usize) -> bool| {
        evidence.failing.iter().all(|run| actors.clone().any(|it| holds(run, it)))
    };
    let occurs =
        |term: &Term| graph.coverage.occurred.iter().any(|&event| actors.clone().any(|actor| term.has(actor, event)));
    for due in terms.iter().filter(|it| it.side == Side::Environment && occurs(it)).checked() {
        let draft = |name, sentence, fields, cost| Draft::new(Side::Environment, roles, name, sentence, fields, cost);
        let promise = || record("Sync", [("wait_for", due.fragment()), MUST]);
        let is_shunned =
            |run: &Run, actor| run.cycle > 0 && run.events.iter().rev().take(run.cycle).all(|&it| !due.has(actor, it));
        if (roles.is_empty() || due.is_personal) && in_every_run(&is_shunned) {
            let sentence = format!("{} keeps coming, as long as it can", due.quoted());
            // That time passes is so obvious that authors forget to say it.
            let cost = if clock.is_some_and(|it| it.tick.overlaps(due)) { 0.0 } else { 1.9 + due.cost };
            drafts.push(draft(format!("{}KeepsComing", due.word), sentence, vec![for_ever([promise()])], cost));
        }
        for from in
            terms.iter().filter(|it| !it.overlaps(due) && (roles.is_empty() || it.is_personal && due.is_personal))
        {
            let cost = 1.7 + from.cost + due.cost + oddness(evidence, from, due, actors.len());
            let is_left_open = |run: &Run, actor| {
                let last = run.events.iter().rfind(|&&it| from.has(actor, it) || due.has(actor, it));
                is_shunned(run, actor) && last.is_some_and(|&it| from.has(actor, it))
            };
            if in_every_run(&is_left_open) {
                let sentence = format!("after {}, {} comes in the end", from.quoted(), due.quoted());
                let fields = vec![("trigger", from.fragment()), body([promise()])];
                let name = format!("{}Follows{}", due.word, from.word);
                drafts.push(draft(name, sentence, fields, cost).in_short("responds", &[from, due]));
            }
            let Some(clock) = clock.filter(|it| !it.tick.overlaps(due) && !it.tick.overlaps(from)) else { continue };
            let longest =
                |run| actors.clone().map(|actor| longest_wait(run, actor, [from, due, clock.tick])).max().unwrap_or(0);
            let too_long = evidence.failing.iter().map(longest).min().unwrap_or(0).min(MOST_TICKS + 1);
            // A promise lapses when what gave rise to it is undone.
            let undoing = terms.iter().filter(|it| {
                !it.overlaps(from)
                    && !it.overlaps(due)
                    && it.is_personal == from.is_personal
                    && undoes(&graph.program.spec, it, from)
            });
            // Of two that come to the same, the first is kept.
            let ends: Vec<Term> =
                [due.clone()].into_iter().chain(undoing.take(2).map(|it| due.clone().or(it))).collect();
            for (count, end) in (0..too_long).rev().flat_map(|count| ends.iter().map(move |end| (count, end))) {
                let time = if count == 0 {
                    "before the next tick".to_owned()
                } else {
                    format!("within {}", clock.duration(count))
                };
                let deadline = record("Deadline", [("count", clock.count(count)), ("of", clock.tick.fragment())]);
                let wait = record("Sync", [("wait_for", end.fragment()), ("within", deadline)]);
                let fields = vec![("trigger", from.fragment()), body([wait])];
                let sentence = format!("after {}, {} comes {time}", from.quoted(), end.quoted());
                let cost = cost + 0.1 + 0.01 * (too_long - count) as f64 + if count == 0 { 0.2 } else { 0.0 };
                let series_member = Some((format!("{} by {}", from.quoted(), due.quoted()), count as i64));
                drafts
                    .push(Draft { series_member, ..draft(format!("{}ComesInTime", due.word), sentence, fields, cost) });
            }
        }
    }
    drafts
}

/// Whether events of one side set the same attribute.
fn undoes(spec: &Spec, second: &Term, first: &Term) -> bool {
    let targets =
        |term: &Term| spec.signatures[term.signatures[0]].effect.iter().map(|it| (it.object.of, it.attribute));
    second.side == first.side
        && second.signatures.len() == 1
        && targets(second).any(|it| targets(first).any(|other| other == it))
}

/// The most ticks that pass between one event and the next of another.
fn longest_wait(run: &Run, actor: usize, [from, due, clock]: [&Term; 3]) -> usize {
    let (mut waited, mut longest) = (None, 0);
    for &event in &run.events {
        waited = match waited {
            _ if due.has(actor, event) => None,
            None => from.has(actor, event).then_some(0),
            Some(count) => Some(count + usize::from(clock.has(actor, event))),
        };
        longest = longest.max(waited.unwrap_or(0));
    }
    let cycle = &run.events[run.events.len() - run.cycle..];
    let is_for_ever =
        waited.is_some() && cycle.iter().any(|&it| clock.has(actor, it)) && !cycle.iter().any(|&it| due.has(actor, it));
    if is_for_ever { usize::MAX } else { longest }
}

/// A promise is likeliest where the second event answers the first: they take turns, and nothing comes between them.
fn oddness(evidence: &Evidence<'_>, from: &Term, due: &Term, actors: usize) -> f64 {
    let (mut out_of_turn, mut all, mut gaps, mut answers) = (0, 0, 0, 0);
    for (run, actor) in evidence.runs().flat_map(|run| (0..actors).map(move |actor| (run, actor))) {
        let mut since = None;
        for (step, &event) in
            run.events.iter().enumerate().filter(|(_, it)| from.has(actor, **it) || due.has(actor, **it))
        {
            let opens = from.has(actor, event);
            (out_of_turn, all) = (out_of_turn + usize::from(opens == since.is_some()), all + 1);
            if let Some(since) = since.filter(|_| !opens) {
                (gaps, answers) = (gaps + step - since, answers + 1);
            }
            since = opens.then_some(step);
        }
    }
    0.6 * out_of_turn as f64 / all.max(1) as f64 + 0.01 * (gaps as f64 / answers.max(1) as f64).min(10.0)
}
