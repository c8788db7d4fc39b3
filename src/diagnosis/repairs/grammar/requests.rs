//! New scenarios that request an event: after another, or whenever a condition holds.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use checker::budget::Checked;
use language::{Fragment, Side, StatementKind};
use rustc_hash::FxBuildHasher;

use super::Form;
use super::draft::{Draft, Seen, in_time, likeliest, ticks, wait_for, within, word_for};
use super::evidence::Evidence;
use super::moments::Moments;
use super::role_terms::RoleTerms;
use crate::lexicon::{Clock, Lexicon, Term};
use crate::new_scenario::{MUST, body, call, for_ever, record};

/// For each list of roles.
const MOST_MOMENTS: usize = 1_200;
const MOST_REQUESTS: usize = 2_000;
const MOST_PAIRED: usize = 30;
const MOST_TICKS: usize = 8;
const LONGEST_PROMISE: usize = 4;

/// When to request. Conditions are positions in `RoleTerms::conditions`.
#[derive(Clone, Copy)]
enum When<'a> {
    After(&'a Term),
    AfterIf(&'a Term, usize),
    AfterOnce(&'a Term, usize),
    AfterBoth(&'a Term, &'a Term),
    AfterTicks(&'a Term, usize, &'a Clock<'a>),
    Whenever(usize, Option<usize>),
}

/// How to request.
#[derive(Clone, Copy)]
enum RequestKind<'a> {
    Plain,
    First,
    /// The environment promises it, perhaps within some ticks, and perhaps only until another event.
    Must(Option<(usize, &'a Clock<'a>)>, Option<&'a Term>),
}

pub(super) fn drafts(evidence: &Evidence<'_>, lexicon: &Lexicon<'_>, words: &RoleTerms<'_>) -> Vec<Draft> {
    let (program, &RoleTerms { roles, timeline, .. }) = (lexicon.program, words);
    let (failing, good) = (0..evidence.failing.len(), evidence.failing.len()..evidence.runs().count());
    let live: BTreeSet<usize> = evidence.graph.coverage.occurred.iter().map(|&it| program.signature_of(it)).collect();
    let mut requests = lexicon.requests(roles);
    // To let the environment do more is a repair only where it could not do that thing at all.
    requests.retain(|it| it.side == Side::System || !live.contains(&it.signatures[0]));

    let (mut moments, in_a_state) = (Vec::new(), timeline.in_states(|_| true));
    for when in When::all(words).into_iter().checked() {
        let times = when.times(words) & &in_a_state;
        if failing.clone().all(|run| timeline.meet_in(run, &times, &times)) {
            let (form, more, _) = when.measure(words);
            let effect = FxBuildHasher.hash_one((&times, form == Form::RequestWhenever));
            moments.push(Seen { size: form.size() + more, harm: 0.0, effect, item: (when, times) });
        }
    }
    // The moments at which the system does not answer with such an event anyway.
    let unanswered = |request: &Term| {
        let is_other = |&event: &_| program.signature_of(event) != request.signatures[0];
        timeline.when(|run, time| evidence.reaction(run, time).iter().all(is_other))
    };
    let (unanswered, mut found) = (Vec::from_iter(requests.iter().checked().map(unanswered)), Vec::new());
    for (_, (when, times)) in likeliest(moments, MOST_MOMENTS).checked() {
        let (form, more, own_roles) = when.measure(words);
        for (request, unanswered) in requests.iter().zip(&unanswered) {
            let is_news = |run: &usize| timeline.meet_in(*run, &times, unanswered);
            if words.are_all(own_roles | request.roles) && failing.clone().all(|run| is_news(&run)) {
                let more = more + request.size + u32::from(own_roles != request.roles);
                // An event that never occurs was declared for a rule like this.
                let size = form.size() + more + 2 * u32::from(live.contains(&request.signatures[0]));
                let harm = good.clone().filter(is_news).count() as f64 / good.len().max(1) as f64 / 2.0;
                found.push(Seen { size, harm, effect: found.len() as u64, item: (when, request, (form, more)) });
            }
        }
    }
    let has_priorities = lexicon.spec().scenarios.iter().flat_map(|it| &it.statements).any(|statement| {
        matches!(&statement.kind, StatementKind::Sync(sync) if sync.cases.iter().any(|it| it.priority.is_some()))
    });
    let mut drafts = Vec::new();
    for (turn, (_, (when, request, size))) in (0..).zip(likeliest(found, MOST_REQUESTS)) {
        let is_standing = size.0 == Form::RequestWhenever;
        let mut kinds = Vec::from_iter((request.side == Side::System || is_standing).then_some(RequestKind::Plain));
        if request.side == Side::System {
            kinds.extend((has_priorities && is_standing).then_some(RequestKind::First));
        } else {
            let is_plain = size.1 == 0 && (is_standing || size.0 == Form::RequestAfter);
            let counts = words
                .clock
                .filter(|_| is_plain)
                .into_iter()
                .flat_map(|it| (0..=LONGEST_PROMISE).rev().map(move |count| (count, it)));
            let ends = if let When::After(from) = when { words.undoing(lexicon.spec(), from) } else { Vec::new() };
            for deadline in [None].into_iter().chain(counts.map(Some)) {
                kinds.extend(
                    [None]
                        .into_iter()
                        .chain(ends.iter().copied().map(Some))
                        .map(|end| RequestKind::Must(deadline, end)),
                );
            }
        }
        drafts.extend(kinds.into_iter().map(|it| Draft { turn, ..when.draft(lexicon, words, (request, it), size) }));
    }
    drafts
}

impl<'a> When<'a> {
    fn all(words: &RoleTerms<'a>) -> Vec<Self> {
        let (conditions, mut all) = (0..words.conditions.len(), Vec::new());
        for from in words.terms {
            all.push(Self::After(from));
            all.extend(conditions.clone().flat_map(|it| [Self::AfterOnce(from, it), Self::AfterIf(from, it)]));
            all.extend(words.terms.iter().filter(|it| !it.overlaps(from)).map(|next| Self::AfterBoth(from, next)));
            if let Some(clock) = words.clock.filter(|it| !it.tick.overlaps(from)) {
                all.extend((2..=MOST_TICKS).map(|count| Self::AfterTicks(from, count, clock)));
            }
        }
        for first in conditions {
            all.push(Self::Whenever(first, None));
            all.extend((0..first).filter(|_| first < MOST_PAIRED).map(|it| Self::Whenever(it, Some(first))));
        }
        all
    }

    /// Its form, the size of its phrases, and the roles that set it off.
    fn measure(self, words: &RoleTerms<'_>) -> (Form, u32, u8) {
        let size = |condition: usize| words.conditions[condition].size;
        match self {
            Self::After(from) => (Form::RequestAfter, from.size, from.roles),
            Self::AfterIf(from, it) => (Form::RequestIf, from.size + size(it), from.roles),
            Self::AfterOnce(from, it) => (Form::RequestOnce, from.size + size(it), from.roles),
            Self::AfterBoth(from, next) => (Form::RequestAfterBoth, from.size + next.size, from.roles),
            Self::AfterTicks(from, ..) => (Form::RequestAfterTicks, from.size, from.roles),
            Self::Whenever(first, None) => (Form::RequestWhenever, size(first), words.roles_in(first)),
            Self::Whenever(first, Some(it)) => {
                (Form::RequestWhenever, 1 + size(first) + size(it), words.roles_in(first) | words.roles_in(it))
            }
        }
    }

    /// The moments at which a request would begin, for any actor.
    fn times(self, words: &RoleTerms<'_>) -> Moments {
        let timeline = words.timeline;
        let of_actor = |actor: usize| {
            let (holds, came) = (|it: usize| &words.truth[it][actor], |term| timeline.after(words.before(term, actor)));
            match self {
                Self::After(from) => came(from),
                Self::AfterIf(from, it) => came(from) & &timeline.after(holds(it)),
                Self::AfterOnce(from, it) => timeline.stretches(&came(from), holds(it)) & holds(it),
                Self::AfterBoth(from, next) => timeline.stretches(&came(from), &came(next)) & &came(next),
                Self::AfterTicks(from, count, clock) => {
                    let last = words.intervals(from, clock.tick, actor).nth(count - 1);
                    timeline.after(&last.unwrap_or_else(|| timeline.none())) & &came(clock.tick)
                }
                Self::Whenever(first, second) => {
                    let now = holds(first).clone() & holds(second.unwrap_or(first));
                    !timeline.after(&now) & &now
                }
            }
        };
        words.actors().fold(timeline.none(), |all, actor| all | &of_actor(actor))
    }

    fn draft(
        self,
        lexicon: &Lexicon<'_>,
        words: &RoleTerms<'_>,
        (request, kind): (&Term, RequestKind<'_>),
        size: (Form, u32),
    ) -> Draft {
        // An event that is declared for the environment is more often promised than only allowed.
        let size =
            (size.0, size.1 + u32::from(matches!((kind, request.side), (RequestKind::Plain, Side::Environment))));
        let ask = |term: &Term, until: Option<String>| {
            let mut fields = vec![("request", term.fragment())];
            match kind {
                RequestKind::Plain => return call("Request", term.fragment()),
                RequestKind::First => fields.push(("priority", Fragment::Integer(1))),
                RequestKind::Must(deadline, end) => {
                    fields.extend(end.map(|it| ("wait_for", it.fragment())));
                    fields.extend(until.map(|it| ("until", Fragment::String(it))).into_iter().chain([MUST]));
                    fields.extend(deadline.map(|(count, clock)| ("within", within(count, clock))));
                }
            }
            record("Sync", fields)
        };
        let action = match kind {
            RequestKind::Plain if request.side == Side::Environment => format!("{} may come", request.quoted()),
            RequestKind::Plain => format!("request {}", request.quoted()),
            RequestKind::First => format!("request {} first", request.quoted()),
            RequestKind::Must(deadline, end) => {
                let time = deadline.map_or("in the end".to_owned(), |(count, clock)| in_time(count, clock));
                let end = end.map(|it| format!(", unless {} comes first", it.quoted())).unwrap_or_default();
                format!("{} comes {time}{end}", request.quoted())
            }
        };
        let text = |condition: usize| &words.conditions[condition].text;
        let (from, trigger, wait, middle) = match self {
            Self::After(from) => (from, from.fragment(), None, String::new()),
            Self::AfterIf(from, it) => (from, from.when(text(it)).fragment(), None, format!(" if `{}`,", text(it))),
            Self::AfterOnce(from, it) => (
                from,
                from.fragment(),
                Some(record("Sync", [("until", Fragment::string(text(it)))])),
                format!(" once `{}`,", text(it)),
            ),
            Self::AfterBoth(from, next) => {
                (from, from.fragment(), Some(wait_for(next)), format!(" and then {},", next.quoted()))
            }
            Self::AfterTicks(from, count, clock) => {
                (from, from.fragment(), Some(ticks(count, clock)), format!(" and {} more,", clock.duration(count)))
            }
            Self::Whenever(first, second) => {
                let both = |it: usize| {
                    format!("{} and {}", words.conditions[first].conjunct(), words.conditions[it].conjunct())
                };
                let condition = second.map_or(text(first).clone(), both);
                let name = format!("{}When{}", request.word, word_for(lexicon.spec(), text(first)));
                let fields = vec![match kind {
                    RequestKind::Must(..) => {
                        let wait = record("Sync", [("until", Fragment::string(&condition))]);
                        for_ever([wait, ask(request, Some(format!("not ({condition})")))])
                    }
                    _ => for_ever([ask(&request.when(&condition), None)]),
                }];
                return Draft::new(
                    request.side,
                    words.roles,
                    name,
                    format!("whenever `{condition}`, {action}"),
                    fields,
                    size,
                );
            }
        };
        let fields = vec![("trigger", trigger), body(wait.into_iter().chain([ask(request, None)]))];
        let (name, sentence) =
            (format!("{}After{}", request.word, from.word), format!("after {},{middle} {action}", from.quoted()));
        Draft::new(request.side, words.roles, name, sentence, fields, size)
    }
}
