//! A BPjs or Provengo program as something that the checker can run.
//!
//! `rewrite` makes the source show its state, and the `runners` play one thread at a time in QuickJS. `threads` keeps
//! what each has done in tables, and `world` puts their moves together. The checker gets a spec with the `outline` of
//! the program, and asks its `host` for offers and moves as it needs them.

mod host;
mod options;
mod outline;
mod protocol;
mod rewrite;
mod runner;
mod runners;
mod scouting;
mod sharing;
#[cfg(test)]
mod tests;
mod threads;
mod words;
mod world;

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use checker::engine::{Config, EventId, HostError, Program};
use language::{Diagnostics, Span, Spec, read_text};
use serde_json::Value;

use self::host::{Knowledge, Threaded, lock};
use self::options::Options;
use self::protocol::EventText;
use self::rewrite::Code;
use self::runner::Setup;
use self::scouting::{Effort, scout};
use self::threads::Threads;
use self::world::{Slot, Tables};

/// Of the names of threads, for each of which the scouts also try what happens without it.
const MOST_SWITCHES_FORESEEN: usize = 40;

/// `read` is a program as [`Spec::load`] gives it. The files to load that it lacks are read from the disk.
pub fn compile(read: &Spec, config: &Config) -> Result<Program, Diagnostics> {
    let file = |path: &PathBuf| {
        let name = path.display().to_string();
        let known = read.source.files().iter().find(|it| it.name == name).map(|it| Ok(it.text.to_string()));
        Ok((name, known.unwrap_or_else(|| read_text(path))?))
    };
    let loaded = config.hosting.loaded.iter().map(file).collect::<Result<Vec<_>, Diagnostics>>()?;
    let with = |library| Spec::of_program(&read.source.name, read.file_text(), &loaded, &read.added, library);
    let mistake = |spec: &Spec, problem| Diagnostics::new(spec.source.clone(), vec![problem]);
    let plain = with(None);
    let is_provengo =
        rewrite::lacks_any(&plain.source, &["bthread", "Constraints"]).map_err(|it| mistake(&plain, it))?;
    let blank = Arc::new(if is_provengo { with(Some(include_str!("js/provengo.js"))) } else { plain });
    let code = Code::of(&blank.source).map_err(|it| mistake(&blank, it))?;
    let (mut threads, top) = match Threads::start(blank.source.clone(), Setup { code, globals: globals(config) }) {
        Ok(started) => started,
        Err(host_error) => return stuck(&blank, config, host_error),
    };
    let event = |name: &String| threads.words.event(EventText(name.clone(), None, None, None), Span::default());
    let options =
        Options { external: config.hosting.external.iter().map(event).collect(), hosting: config.hosting.clone() };
    let knowledge =
        Knowledge { tables: Tables::new(threads, top), footholds: Vec::new(), rounds: 0, has_doubtful_block: false };
    fit(Arc::new(Mutex::new(knowledge)), &blank, options, config)
}

/// As pairs in JSON. A value that is not JSON is a string.
fn globals(config: &Config) -> String {
    let given = config
        .hosting
        .globals
        .iter()
        .map(|(name, text)| (name, serde_json::from_str(text).unwrap_or_else(|_| Value::from(&**text))));
    let numbers = config.constants.iter().map(|(name, &number)| (name, Value::from(number)));
    serde_json::to_string(&Vec::from_iter(given.chain(numbers))).unwrap_or_default()
}

/// With room for all that is known of the program, and for what some more scouting finds.
fn fit(
    shared: Arc<Mutex<Knowledge>>,
    blank: &Arc<Spec>,
    options: Options,
    config: &Config,
) -> Result<Program, Diagnostics> {
    let mut knowledge = lock(&shared);
    match scout_ahead(&mut knowledge, &options, config) {
        Err(refusal @ HostError::Refused(_)) => return stuck(blank, config, refusal),
        // The checker finds the defects that come before a limit, and then the limit.
        Err(_) | Ok(()) => checker::budget::checkpoint(),
    }
    let (spec, outline) = outline::outline(blank, &knowledge.tables, &options, &config.constants);
    let mut event_ids = vec![EventId(0); outline.events.len()];
    (0..).zip(&outline.events).for_each(|(id, &event)| event_ids[event] = EventId(id));
    let (is_wary, blank) = (knowledge.has_doubtful_block, blank.clone());
    let contested = knowledge.tables.contested.clone();
    drop(knowledge);
    let host = Threaded { knowledge: shared, blank, options, outline, event_ids, is_wary, contested };
    Program::hosted(Arc::new(spec), config, Some(Arc::new(host)))
}

fn scout_ahead(knowledge: &mut Knowledge, options: &Options, config: &Config) -> Result<(), HostError> {
    let Knowledge { tables, footholds, rounds, .. } = knowledge;
    *rounds += 1;
    let is_off = |name: &String| config.disabled.contains(name);
    let off = Vec::from_iter(tables.threads.words.names.keys().map(is_off));
    let is_on = |(name, _): Slot| off.get(name) != Some(&true);
    let effort = Effort { patience: 50 << (*rounds).min(7), most_news: 100 << (2 * *rounds).min(10) };
    scout(tables, options, &is_on, std::mem::take(footholds), effort)?;
    for switched in
        (0..off.len().min(MOST_SWITCHES_FORESEEN)).filter(|_| config.hosting.foresees_switches && *rounds == 1)
    {
        let effort = Effort { patience: 30, most_news: 30 };
        // What goes wrong only with that switch is told when it is tried.
        let _ = scout(tables, options, &|slot| is_on(slot) != (slot.0 == switched), Vec::new(), effort);
    }
    Ok(())
}

/// A refusal is bad input, while a limit leaves a program that has no verdict.
fn stuck(blank: &Arc<Spec>, config: &Config, host_error: HostError) -> Result<Program, Diagnostics> {
    if let HostError::Refused(problem) = host_error {
        return Err(Diagnostics::new(blank.source.clone(), vec![problem]));
    }
    Ok(Program::compile(blank.clone(), &Config { is_lenient: true, ..config.clone() })?.stuck_at(host_error))
}
