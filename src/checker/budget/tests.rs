use super::*;

fn spin() -> u8 {
    loop {
        checkpoint();
        std::thread::yield_now();
    }
}

#[test]
fn each_limit_stops_endless_work() {
    assert_eq!(Budget::new(Some(Duration::from_millis(5)), None).run(spin), Err(Stop::Time));
    let budget = Budget::default();
    budget.cancel();
    assert_eq!(budget.run(spin), Err(Stop::Cancelled));
    let hoard = || (0..4_000).checked().map(|_| vec![1_u8; 1 << 20]).collect::<Vec<_>>().len();
    assert_eq!(Budget::new(None, Some(20 << 20)).run(hoard), Err(Stop::Memory));
    assert_eq!(stopped(), None);
}

#[test]
fn a_stop_reaches_other_threads_and_narrower_budgets() {
    let outer = Budget::default();
    let work = || join(spin, || (outer.cancel(), spin()));
    assert_eq!(outer.narrowed(Some(Duration::from_secs(1000)), None).run(work), Err(Stop::Cancelled));
}

#[test]
fn a_phase_that_runs_out_of_its_share_leaves_time_for_the_next() {
    let phases = || (with_share_of_time(0.0, spin), stopped(), attempt(checkpoint));
    assert_eq!(Budget::new(Some(Duration::from_secs(1000)), None).run(phases), Ok((Err(Stop::Time), None, Ok(()))));
}

#[test]
fn exempt_work_is_not_stopped_and_a_panic_is_no_stop() {
    let budget = Budget::new(Some(Duration::ZERO), None);
    assert_eq!(budget.run(|| (attempt(checkpoint), exempt(|| attempt(checkpoint)))), Ok((Err(Stop::Time), Ok(()))));
    assert!(catch_unwind(|| attempt(|| resume_unwind(Box::new("a bug")))).is_err());
}

#[test]
fn a_job_is_charged_for_its_own_memory_on_any_thread_and_for_no_other() {
    let hoard = |mebibytes| Vec::from_iter((0..mebibytes).checked().map(|_| vec![1_u8; 1 << 20]));
    let job = || Budget::for_one_job(None, 20 << 20);
    assert_eq!(job().run(|| join(|| hoard(4_000).len(), || hoard(4_000).len())), Err(Stop::Memory));
    let beside_a_larger_one = || {
        let others = std::thread::spawn(move || hoard(100)).join().unwrap();
        // Long enough for the budget to be looked at many times.
        (0..50).checked().for_each(|_| std::thread::sleep(Duration::from_millis(2)));
        others.len()
    };
    assert_eq!(job().run(beside_a_larger_one), Ok(100));
}
