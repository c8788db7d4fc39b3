//! What a strict statement prevents, worked out once. A long one would otherwise list all its events at each step.

use language::StatementId;
use rustc_hash::FxHashMap;

use super::evaluate::Evaluator;
use super::matching::Reading;
use super::offers::Offer;
use super::program::{InstanceId, Program};
use super::view::{Bits, words_of};
use super::wiring::Wiring;

/// It has nothing for a statement whose events depend on the state, or are violations and not prevented.
#[derive(Default)]
pub(super) struct Strictness(FxHashMap<(InstanceId, StatementId), Option<Vec<Bits>>>);

impl Strictness {
    /// The strict statements around an instance whose events it knows.
    pub fn known(
        &mut self,
        program: &Program,
        wiring: &Wiring,
        state: &[u64],
        instance: InstanceId,
    ) -> Vec<StatementId> {
        let out_of_order = &program.outline(instance).out_of_order;
        if program.host.is_some() || program.has_copies(instance) || out_of_order.is_empty() {
            return Vec::new();
        }
        let prevented = |id| {
            let (mut evaluator, mut events) = (Evaluator::of_instance(program, state, instance), Vec::new());
            for pattern in &out_of_order[&id] {
                let mut asked = pattern.terms.iter().filter_map(|it| Reading::Loose.asked_by(it));
                asked.all(|it| evaluator.in_every_state(it).is_some()).then_some(())?;
                _ = evaluator.each_match(pattern, Reading::Loose, |event| events.push(event));
            }
            let is_prevented = events.iter().all(|&it| program.scenario(instance).kind.is_on(program.side(it)));
            is_prevented.then(|| words_of(events.into_iter().filter_map(|it| wiring.number(it)).collect()).collect())
        };
        let strict = program.enclosing(state, instance).filter(|id| out_of_order.contains_key(id));
        strict.filter(|&id| self.0.entry((instance, id)).or_insert_with(|| prevented(id)).is_some()).collect()
    }

    /// What those prevent, given the instance's other offers.
    pub fn prevented(
        &self,
        wiring: &Wiring,
        (instance, known): (InstanceId, &[StatementId]),
        offers: &[Offer],
    ) -> Vec<Bits> {
        let mut prevented =
            Vec::from_iter(known.iter().flat_map(|&id| self.0[&(instance, id)].iter().flatten().copied()));
        for number in offers.iter().filter(|it| it.sync_kind.is_in_order()).filter_map(|it| wiring.number(it.event)) {
            prevented.iter_mut().filter(|it| it.word == number / 64).for_each(|it| it.bits &= !(1 << (number % 64)));
        }
        prevented
    }
}
