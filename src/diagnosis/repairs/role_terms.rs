//! The words for new scenarios that are general over the same roles, and where the evidence has their events.

use std::ops::Range;

use checker::budget::Checked;

use super::moments::{Moments, Timeline};
use crate::lexicon::{Clock, Local, Term};

pub(super) struct RoleTerms<'a> {
    pub roles: &'a [Local],
    pub terms: &'a [Term],
    pub clock: Option<&'a Clock<'a>>,
    pub timeline: &'a Timeline<'a>,
    pub starts: Moments,
    /// For each term and actor.
    occurrences: Vec<Vec<Moments>>,
}

impl<'a> RoleTerms<'a> {
    pub fn new(
        timeline: &'a Timeline<'a>,
        roles: &'a [Local],
        terms: &'a [Term],
        clock: Option<&'a Clock<'a>>,
    ) -> Self {
        let role_terms = Self { roles, terms, clock, timeline, starts: timeline.starts(), occurrences: Vec::new() };
        let of_term =
            |term: &Term| role_terms.actors().map(|actor| timeline.before(|it| term.has(actor, it))).collect();
        Self { occurrences: terms.iter().checked().map(of_term).collect(), ..role_terms }
    }

    /// The positions of the role's values.
    pub fn actors(&self) -> Range<usize> {
        0..self.roles.first().map_or(1, |role| role.values.len())
    }

    pub fn position(&self, term: &Term) -> usize {
        self.terms.element_offset(term).expect("a role_terms is asked only about its own terms")
    }

    /// For each actor, the moments at which an event of the term comes next.
    pub fn before_each(&self, term: &Term) -> &[Moments] {
        &self.occurrences[self.position(term)]
    }

    pub fn before(&self, term: &Term, actor: usize) -> &Moments {
        &self.before_each(term)[actor]
    }

    /// The moments that are no tick later than some `from`, then those that are one tick later, and so on.
    pub fn intervals(&self, from: &Term, tick: &Term, actor: usize) -> impl Iterator<Item = Moments> {
        let (timeline, ticks) = (self.timeline, self.before(tick, actor));
        let following = move |moments: &Moments| timeline.stretches(&timeline.after(moments), ticks);
        std::iter::successors(Some(following(self.before(from, actor))), move |last| {
            Some(following(&(last.clone() & ticks)))
        })
    }
}
