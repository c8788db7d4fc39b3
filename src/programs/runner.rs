//! One JavaScript engine. It has a thread of its own, on whose stack a b-thread can wait at a `bp.sync`.
//!
//! It is given nothing but the language itself: no file, network, clock or process.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Duration;

use checker::budget;
use rquickjs::context::EvalOptions;
use rquickjs::{Context, Ctx, Function, Runtime, Value};

use crate::protocol::{Command, End, Place, Report};
use crate::rewrite::Code;

const SCRIPTS: [&str; 6] = [
    include_str!("js/state.js"),
    include_str!("js/values.js"),
    include_str!("js/java.js"),
    include_str!("js/bpjs.js"),
    include_str!("js/rhino.js"),
    include_str!("js/threads.js"),
];
/// The program may take these names for its own.
const BUILT_INS: &str = "const { Array, Boolean, Error, JSON, Map, Math, Number, Object, RegExp, Set, String, Symbol, TypeError } = globalThis;";
const MOST_MEMORY: usize = 512 << 20;
const MOST_STACK: usize = 12 << 20;
/// The engine asks whether to go on after each 10,000 calls and jumps. This many take a few seconds.
const FUEL: u64 = 20_000;

pub(crate) struct Runner {
    commands: Sender<String>,
    reports: Receiver<Report>,
    fuel: Arc<AtomicU64>,
}

/// A program, and the JSON of the globals that its host would have set.
pub(crate) struct Setup {
    pub code: Code,
    pub globals: String,
}

impl Runner {
    /// Also gives what running the top level has done.
    pub fn start(setup: &Arc<Setup>) -> (Self, Report) {
        let ((commands, orders), (answers, reports)) = (channel(), channel());
        let runner = Self { commands, reports, fuel: Arc::new(AtomicU64::new(FUEL)) };
        let (setup, fuel) = (setup.clone(), runner.fuel.clone());
        // If there is no thread to be had, the closed channel says so.
        let _ = std::thread::Builder::new().stack_size(2 * MOST_STACK).spawn(move || {
            let place = serve(setup, fuel.clone(), orders, answers.clone()).err().flatten();
            let cause = if fuel.load(Ordering::Relaxed) == 0 {
                "runs on without coming to a sync"
            } else {
                "takes too much memory"
            };
            let _ = answers.send(Report { end: End::Exhausted(cause.to_owned(), place), ..Report::default() });
        });
        let report = runner.receive();
        (runner, report)
    }

    /// If this thread's work has to stop meanwhile, the report says where the engine was.
    pub fn ask(&self, command: &Command<'_>) -> Report {
        // A long replay is no endless loop.
        self.fuel.store(FUEL + command.inputs.as_ref().map_or(0, Vec::len) as u64, Ordering::Relaxed);
        let _ = self.commands.send(serde_json::to_string(command).unwrap_or_default());
        self.receive()
    }

    fn receive(&self) -> Report {
        loop {
            match self.reports.recv_timeout(Duration::from_millis(50)) {
                Ok(report) => return report,
                Err(RecvTimeoutError::Timeout) if budget::stopped().is_some() => self.fuel.store(0, Ordering::Relaxed),
                Err(RecvTimeoutError::Timeout) => {}
                Err(_) => return Report { end: End::Exhausted("cannot be run".to_owned(), None), ..Report::default() },
            }
        }
    }
}

/// Fails with the place at which the engine was interrupted.
fn serve(
    setup: Arc<Setup>,
    fuel: Arc<AtomicU64>,
    orders: Receiver<String>,
    answers: Sender<Report>,
) -> Result<(), Option<Place>> {
    let runtime = Runtime::new().map_err(|_| None)?;
    runtime.set_memory_limit(MOST_MEMORY);
    runtime.set_max_stack_size(MOST_STACK);
    let burn = move || fuel.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1)).is_err();
    runtime.set_interrupt_handler(Some(Box::new(burn)));
    let ask = move |text: String| {
        let unreadable = |cause| End::Exhausted(format!("has a text that is not Unicode ({cause})"), None);
        let report =
            serde_json::from_str(&text).unwrap_or_else(|it| Report { end: unreadable(it), ..Report::default() });
        answers.send(report).ok().and_then(|()| orders.recv().ok()).unwrap_or_else(|| "{}".to_owned())
    };
    Context::full(&runtime).map_err(|_| None)?.with(|context| {
        let Setup { code, globals } = &*setup;
        let script = format!(
            "(function (ask, load, isFloat, hostGlobals, javaNames, firstUserSite, isProvengo) {{ 'use strict'; {BUILT_INS} {} }})",
            SCRIPTS.concat()
        );
        let files = setup.clone();
        let load = move |context: Ctx<'_>| {
            files
                .code
                .files
                .iter()
                .try_for_each(|(name, text)| context.eval_with_options::<(), _>(text.as_str(), named(name)))
        };
        let run = || {
            let main: Function<'_> = context.eval_with_options(script, named("runtime"))?;
            let [ask, load] = [Function::new(context.clone(), ask)?, Function::new(context.clone(), load)?];
            let globals = context.json_parse(globals.as_str())?;
            let is_float = Function::new(context.clone(), |it: Value<'_>| it.is_float())?;
            let (names, site) = (code.java_names(), code.first_user_site);
            main.call::<_, ()>((ask, load, is_float, globals, names, site, site > 0))
        };
        run().map_err(|_| first_place(&context.catch().into_exception()?.stack()?))
    })
}

fn named(name: &str) -> EvalOptions {
    let mut options = EvalOptions::default();
    (options.strict, options.filename) = (false, Some(name.to_owned()));
    options
}

/// In a stack trace, where the user's files are `file0`, `file1` and so on.
fn first_place(stack: &str) -> Option<Place> {
    stack.split("file").skip(1).find_map(|rest| {
        let mut numbers = rest.split([':', ')', '\n']).map(str::parse);
        Some(Place::Line { file: numbers.next()?.ok()?, line: numbers.next()?.ok()? })
    })
}
