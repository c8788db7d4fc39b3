//! All that is proposed for a defect.

use std::collections::BTreeSet;

use checker::budget;
use language::{Purpose, Scenario, Side};
use rayon::prelude::*;

use super::draft::Draft;
use super::evidence::Evidence;
use super::moments::Timeline;
use super::proposal::{Proposal, Readers};
use super::role_terms::RoleTerms;
use super::{RepairKind, clauses, constants, interlocks, promises, reactions};
use crate::defect::Defect;
use crate::lexicon::Lexicon;
use crate::repairs::mutation::{self, Size};
use crate::subject::Subject;
use crate::suspects::Suspects;

type Maker<'a> = Box<dyn Fn() -> Vec<Proposal> + Send + Sync + 'a>;

pub(super) fn constants(defect: &Defect, suspects: &Suspects) -> Vec<Vec<Proposal>> {
    let program = defect.program();
    likeliest_first(vec![constants::proposals(program, &Readers::of_spec(&program.spec))], suspects)
}

/// The rest, which take longer to think of. Also says whether every word of the spec was considered.
pub(super) fn others(defect: &Defect, evidence: &Evidence<'_>, suspects: &Suspects) -> (Vec<Vec<Proposal>>, bool) {
    let (program, spec) = (defect.program(), &defect.program().spec);
    let (readers, (lexicon, has_all_events)) = (Readers::of_spec(spec), evidence.lexicon());
    let scores = suspects.scores();
    let suspicion = |subject: Subject| scores.get(&subject).copied().unwrap_or(0.0);
    let slips = mutation::edits(spec, |scenario| program.is_on(scenario));
    let (small, large): (Vec<_>, Vec<_>) =
        slips.list.into_iter().map(|it| Proposal::of_slip(&readers, it)).partition(|it| it.size <= Size::Phrase);
    let mut families = vec![small, large];
    if !evidence.failing.is_empty() {
        families.extend(inventions(evidence, &lexicon, || clauses::proposals(&lexicon, &readers, suspicion)));
    }
    (likeliest_first(families, suspects), has_all_events && !slips.is_vocabulary_cut)
}

fn likeliest_first(mut families: Vec<Vec<Proposal>>, suspects: &Suspects) -> Vec<Vec<Proposal>> {
    let scores = suspects.scores();
    let rank = |it: &Proposal| {
        let suspicion = scores.get(&it.subject).copied().unwrap_or(0.0);
        it.cost - 0.5 * suspicion + if it.kind == RepairKind::Weakening { 0.3 } else { 0.0 }
    };
    families.iter_mut().for_each(|family| family.sort_by(|a, b| rank(a).total_cmp(&rank(b))));
    families
}

/// Added conditions; then rules that block, assumptions that block, promises, and requests.
fn inventions(
    evidence: &Evidence<'_>,
    lexicon: &Lexicon<'_>,
    clauses: impl Fn() -> Vec<Proposal> + Send + Sync,
) -> Vec<Vec<Proposal>> {
    let (spec, all_role_terms, awaited) = (lexicon.spec(), lexicon.role_lists(), &awaited(evidence));
    let terms: Vec<_> = all_role_terms.iter().map(|roles| lexicon.terms(roles)).collect();
    let clocks: Vec<_> = terms.iter().map(|terms| lexicon.clock(terms)).collect();
    let timeline = Timeline::of(evidence.runs());
    let worded = all_role_terms.iter().zip(&terms).zip(&clocks);
    let all_role_terms: Vec<_> =
        worded.map(|((roles, terms), clock)| RoleTerms::new(&timeline, roles, terms, clock.as_ref())).collect();
    let proposed = |drafts: Vec<Draft>| drafts.into_iter().filter_map(|it| it.proposal(spec)).collect();
    let mut makers: Vec<(usize, Maker<'_>)> = vec![(0, Box::new(clauses))];
    for role_terms in &all_role_terms {
        makers.push((1, Box::new(move || proposed(interlocks::windows(evidence, role_terms)))));
        makers.push((3, Box::new(move || proposed(promises::drafts(evidence, role_terms)))));
        makers.push((4, Box::new(move || proposed(reactions::drafts(evidence, lexicon, role_terms, awaited)))));
    }
    for &id in &lexicon.signatures {
        makers.push((1, Box::new(move || proposed(interlocks::guards(evidence, lexicon, id)))));
    }
    let budget = budget::current();
    let made: Vec<_> = makers.par_iter().with_max_len(1).map(|(family, make)| (*family, budget.enter(make))).collect();
    let mut families: Vec<Vec<Proposal>> = (0..5).map(|_| Vec::new()).collect();
    for (family, proposal) in made.into_iter().flat_map(|(family, all)| all.into_iter().map(move |it| (family, it))) {
        let assumes = family == 1 && proposal.subject == Subject::Missing(Side::Environment);
        families[family + usize::from(assumes)].push(proposal);
    }
    families
}

/// The signatures of the events that some scenario is waiting for when a failing run ends, and of those
/// that would start a scenario which requests one of them.
fn awaited(evidence: &Evidence<'_>) -> BTreeSet<usize> {
    let (graph, program) = (evidence.graph, &evidence.graph.program);
    let mut awaited = BTreeSet::new();
    for state in evidence.failing.iter().take(8).filter_map(|run| run.states.last()).map(|&it| graph.state(it)) {
        for instance in program.active_instances(state) {
            let enclosing: Vec<_> = program.enclosing(state, instance).collect();
            let usages =
                program.scenario(instance).patterns().into_iter().filter(|it| enclosing.contains(&it.statement));
            let waits = usages.filter(|it| matches!(it.purpose, Purpose::Wait | Purpose::Interrupt));
            awaited.extend(waits.flat_map(|it| &it.pattern.signatures));
        }
    }
    for _ in 0..2 {
        let helps = |it: &&Scenario| {
            it.patterns()
                .iter()
                .any(|it| it.purpose == Purpose::Request && it.pattern.signatures.iter().any(|it| awaited.contains(it)))
        };
        let triggers = program.spec.scenarios.iter().filter(helps).flat_map(|it| it.trigger.iter().flatten());
        awaited.extend(triggers.flat_map(|it| it.signatures.clone()).collect::<Vec<_>>());
    }
    awaited
}
