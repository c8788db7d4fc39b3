//! The flags that limit a subcommand, and the thread that shows its progress and holds it to them.

use std::io::{IsTerminal, Write};
use std::num::NonZeroUsize;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use clap::Args;
use service::Error;
use service::budget::{Budget, Stop};
use service::explore::Limits;

/// How long stopped work may take to hand in a partial result, beside a tenth of the time that it ran.
const GRACE: Duration = Duration::from_millis(700);
/// Between two lines of progress, where there is no terminal.
const PROGRESS_INTERVAL: Duration = Duration::from_secs(10);
/// Quicker work has only its report.
const FIRST_FINDING: Duration = Duration::from_secs(2);
const MOST_FINDINGS: usize = 20;

#[derive(Args)]
#[command(next_help_heading = "Limits")]
pub(crate) struct BudgetFlags {
    /// Take at most this long, in all
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    max_time: Option<Duration>,
    /// Take at most this much memory, in all; half of it may hold the state graph [default: 6144]
    #[arg(long, value_name = "MIB")]
    max_memory: Option<NonZeroUsize>,
    /// Use this many threads; the result is the same [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

#[derive(Args)]
#[command(next_help_heading = "Limits")]
pub(crate) struct SearchOptions {
    /// Store at most this many states [default: 100000000]
    #[arg(long, value_name = "N")]
    max_states: Option<NonZeroUsize>,
    /// Store only states within this many events of the start
    #[arg(long, value_name = "N")]
    max_depth: Option<usize>,
    #[command(flatten)]
    pub budget: BudgetFlags,
}

pub(crate) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds =
        text.parse().ok().filter(|&it: &f64| it >= 0.0).ok_or("write a number of seconds, such as 10 or 0.5")?;
    Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

impl SearchOptions {
    pub fn limits(&self) -> Limits {
        let usual = self.budget.limits();
        Limits { states: self.max_states.map_or(usual.states, NonZeroUsize::get), depth: self.max_depth, ..usual }
    }

    pub fn is_bounded(&self) -> bool {
        self.max_states.is_some() || self.max_depth.is_some()
    }
}

impl BudgetFlags {
    fn limits(&self) -> Limits {
        let usual = Limits::default();
        let memory = self.max_memory.map_or(usual.memory, |mebibytes| mebibytes.get().saturating_mul(1 << 20));
        Limits { time: self.max_time, memory, ..usual }
    }

    /// Does all of a subcommand's work. If that does not answer to a stop, as when it waits for input, `abandon` has
    /// to end the process.
    pub fn supervise<T: Send>(
        &self,
        work: impl FnOnce() -> Result<T, Error> + Send,
        abandon: impl FnOnce(Stop) + Send,
    ) -> Result<T, Error> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from));
        let pool = pool.stack_size(8 << 20).build();
        let pool = pool.map_err(|error| Error::input(format!("cannot start the threads: {error}")))?;
        let (budget, (running, finished)) = (self.limits().budget(), channel::<()>());
        let budget = &budget;
        std::thread::scope(|scope| {
            scope.spawn(move || {
                let is_running = || finished.recv_timeout(Duration::from_millis(100)) == Err(RecvTimeoutError::Timeout);
                show_progress(budget, is_running).map(abandon)
            });
            let _running = running;
            pool.install(|| budget.run(work))?
        })
    }
}

/// Shows the progress and the first findings, until the work ends or is overdue.
fn show_progress(budget: &Budget, is_running: impl Fn() -> bool) -> Option<Stop> {
    let (began, mut due) = (Instant::now(), None);
    let spinner = std::io::stderr().is_terminal().then(indicatif::ProgressBar::new_spinner);
    let mut is_overdue = false;
    let (mut told, mut last_activity, mut last_line) = (0, String::new(), began);
    let tell = |line: String| match &spinner {
        Some(spinner) => spinner.println(line),
        None => _ = writeln!(std::io::stderr(), "{line}"),
    };
    while !is_overdue && is_running() {
        if began.elapsed() > FIRST_FINDING && told < MOST_FINDINGS {
            for finding in budget.progress().findings().into_iter().take(MOST_FINDINGS).skip(told) {
                tell(format!("Found: {finding}"));
                told += 1;
            }
        }
        if spinner.is_none() && last_line.elapsed() > PROGRESS_INTERVAL && budget.progress().activity() != last_activity
        {
            (last_activity, last_line) = (budget.progress().activity(), Instant::now());
            tell(format!("{} s: {last_activity}", began.elapsed().as_secs()));
        }
        if let Some(spinner) = spinner.as_ref().filter(|_| began.elapsed() > Duration::from_millis(300)) {
            spinner.set_message(budget.progress().activity());
            spinner.tick();
        }
        is_overdue = budget.stop().is_some()
            && Instant::now() > *due.get_or_insert_with(|| Instant::now() + GRACE + began.elapsed() / 10);
    }
    spinner.inspect(|spinner| spinner.finish_and_clear());
    budget.stop().filter(|_| is_overdue)
}
