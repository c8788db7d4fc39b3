//! Invariants that have to hold only at rest, which is where the system has no candidate.

use std::sync::Arc;

use indexmap::IndexSet;
use language::Side;

use super::ending::{Cause, Culprit, Fault};
use super::evaluate::{Evaluator, Reads};
use super::expansion::Expansion;
use super::memo::Memo;
use super::program::{InstanceId, Program, Status};
use super::stepper::Stepper;

impl Program {
    /// Who is violated by a step into this state.
    pub(super) fn culprits_at_rest(&self, state: &[u64]) -> Vec<Culprit> {
        let culprit =
            |&it: &InstanceId| Some(Culprit { instance: Some(it), fault: self.fault_at_rest(state, it, None)? });
        let culprits = Vec::from_iter(self.judged_at_rest.iter().filter_map(culprit));
        if !culprits.is_empty() && self.is_at_rest(state) { culprits } else { Vec::new() }
    }

    /// A state in which a pattern cannot be evaluated is not.
    fn is_at_rest(&self, state: &[u64]) -> bool {
        let offers: Result<Vec<_>, _> = (0..self.instances.len()).map(|it| self.offers(state, it, None)).collect();
        offers.is_ok_and(|offers| self.contenders(&offers).keys().all(|&event| self.side(event) != Side::System))
    }

    pub(super) fn fault_at_rest(&self, state: &[u64], instance: InstanceId, reads: Option<&Reads>) -> Option<Fault> {
        let invariant =
            self.scenario(instance).invariant.as_ref().filter(|_| self.status(state, instance) == Status::Active)?;
        let faults = self.copies(state, instance).filter_map(|copy| {
            let holds = Evaluator::of_instance(self, &copy, instance).noting(reads).holds(invariant);
            holds.map_or_else(Some, |holds| (!holds).then_some(Cause::AtRest.at(invariant.span)))
        });
        faults.min_by_key(|fault| !fault.cause.is_violation())
    }
}

/// The same for the `Stepper`, which remembers the answers.
#[derive(Default)]
pub(super) struct RestWatch {
    memos: Vec<Memo>,
    faults: IndexSet<Option<Fault>>,
    /// It looks at successors, so that the first keeps its views of the states that it expands.
    scout: Option<Box<Stepper>>,
    pub size: usize,
}

impl RestWatch {
    #[inline(never)]
    pub fn blame(&mut self, program: &Arc<Program>, expansion: &mut Expansion) {
        self.memos.resize_with(program.judged_at_rest.len(), Memo::default);
        let mut ended = Vec::from_iter(expansion.culprits.iter().map(|&(edge, _)| edge));
        ended.sort_unstable();
        let successors = expansion.successors.chunks_exact(program.state_width()).enumerate();
        for (edge, state) in successors.filter(|(edge, _)| ended.binary_search(edge).is_err()) {
            let first = expansion.culprits.len();
            for (memo, &instance) in self.memos.iter_mut().zip(&program.judged_at_rest) {
                let known = memo.get(state).unwrap_or_else(|| {
                    let reads = Reads::new(program.instances[instance].mask.clone());
                    let found = self.faults.insert_full(program.fault_at_rest(state, instance, Some(&reads))).0;
                    memo.insert(state, found, &reads.into_inner());
                    self.size += 1;
                    found
                });
                expansion
                    .culprits
                    .extend(self.faults[known].map(|fault| (edge, Culprit { instance: Some(instance), fault })));
            }
            if expansion.culprits.len() > first {
                let scout = self.scout.get_or_insert_with(|| Box::new(Stepper::new(program.clone())));
                let is_at_rest = match &scout.look(state).events[..] {
                    [] => program.is_at_rest(state),
                    enabled => enabled.iter().all(|&event| program.side(event) != Side::System),
                };
                if !is_at_rest {
                    expansion.culprits.truncate(first);
                }
            }
        }
    }
}
