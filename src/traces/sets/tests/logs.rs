use super::*;
use crate::testing::log_of;

#[test]
fn a_log_gives_the_answers_of_the_set_that_it_was_written_from() {
    use FilterKind::*;
    let filters = [
        With.with("put(1); e"),
        Without.with("a"),
        InOrder.with("a; *"),
        Sequence.with("*; put"),
        Length.with("2..3"),
        Hide.with("put"),
        Only.with("a; e; * -> *.*"),
        Involving.with("u[0]"),
        Matches.with("{put(?n)} .* {put(n)} | {e}$"),
    ];
    for_each_case(|case| {
        let texts: Vec<String> =
            case.failing.iter().map(|run| case.model.program.event_names(&run.events()).join(";")).collect();
        let log = TraceSet::of_log(&log_of(&texts), None);
        let answers = |set: &TraceSet| {
            let names = |events: &[EventId]| BTreeSet::from_iter(set.alphabet.event_names(events));
            let shown: Vec<_> =
                traces(set).iter().map(|it| set.alphabet.event_names(&Vec::from_iter(it.shown_events()))).collect();
            let common: BTreeMap<_, _> =
                set.common().unwrap().iter().map(|it| (names(&[it.event]), names(&it.after))).collect();
            let bars = [Measure::Events(1), Measure::Events(2), Measure::Lengths].map(|measure| {
                let figures = |bar: &Bar| {
                    (
                        set.bar_label(measure, bar),
                        (
                            bar.occurrences.clone(),
                            set.traces_with_each(measure, std::slice::from_ref(bar)).unwrap().remove(0),
                        ),
                    )
                };
                set.histogram(measure).unwrap().iter().map(figures).collect::<BTreeMap<_, _>>()
            });
            let classes: BTreeMap<_, _> = set
                .complements(1000)
                .unwrap()
                .0
                .iter()
                .map(|it| (names(&it.events), (it.count.clone(), it.example.is_some())))
                .collect();
            (shown, common, bars, classes, set.prefix_tree().forks.iter().map(|it| it.traces).sum::<usize>() > 0)
        };
        for filter in filters.iter().filter(|_| case.failing.len() < 60) {
            let [mine, theirs] = [&log, &case.set].map(|set| set.apply(filter).unwrap());
            assert_eq!(answers(&mine), answers(&theirs), "{filter} in {}", case.text);
            let rest = [(&log, &mine), (&case.set, &theirs)]
                .map(|(all, some)| all.combine(SetOperation::Difference, some).unwrap().count());
            assert_eq!(rest[0], rest[1]);
            assert_eq!(mine.combine(SetOperation::Union, &log).unwrap().count(), log.count());
        }
    });
}

#[test]
fn a_prefix_tree_merges_chains_and_counts_traces() {
    let set = TraceSet::of_log(&log_of(&["a; b; c", "a; i; b; d; e", "a; b; d; e", "a; b", "f"]), None);
    let fork = |it: &prefix_tree::Fork| {
        format!("{:?} {} {}", it.parent, set.alphabet.event_names(&it.events).concat(), it.traces)
    };
    let forks: Vec<String> = set.prefix_tree().forks.iter().map(fork).collect();
    assert_eq!(forks, ["None  5", "Some(0) ab 4", "Some(1) de 2", "Some(0) f 1", "Some(1) c 1"]);
}
