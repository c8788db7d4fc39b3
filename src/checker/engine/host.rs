//! Behaviour that comes from outside a spec's statements: the threads of a JavaScript program.
//!
//! Such a program has a spec too, which only outlines it. Selection, searches and analyses are the same for both.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use language::{Diagnostic, Diagnostics, StatementId, Value};

use super::config::Config;
use super::dependencies::Attribute;
use super::ending::Culprit;
use super::evaluate::Reads;
use super::events::EventId;
use super::layout::{State, widen};
use super::moves::Movement;
use super::offers::Offer;
use super::program::{InstanceId, Program};
use crate::budget::{self, Stop};

/// Where a method cannot answer, it calls [`Program::set_back`].
pub trait Host: Send + Sync + std::panic::RefUnwindSafe {
    /// They depend on nothing but the instance's own bits.
    fn offers(&self, program: &Program, state: &[u64], instance: InstanceId) -> Vec<Offer>;
    /// Moves one instance, and notes the attributes that it reads. It writes none that another uses at this event.
    /// Nothing, if the move has to be part of a `step`.
    fn advance(
        &self,
        program: &Program,
        instance: InstanceId,
        event: EventId,
        state: &mut [u64],
        reads: Option<&Reads>,
    ) -> Option<Movement>;
    /// Moves all instances. With no event, this is the start.
    fn step(&self, program: &Program, event: Option<EventId>, before: &[u64]) -> JointStep;
    fn variables(&self, program: &Program, state: &[u64], instance: InstanceId) -> Vec<(String, String)>;
    /// The lines that a step logs.
    fn log(&self, program: &Program, event: Option<EventId>, before: &[u64]) -> Vec<(Option<InstanceId>, String)>;
    /// Of a [`Cause::InThread`](super::Cause::InThread).
    fn message(&self, number: usize) -> String;
    /// An expression of the program's language for the event, if there is one.
    fn event_source(&self, event: EventId) -> Option<String>;
    /// The same program, with room for what it has outgrown.
    fn regrown(&self, program: &Program) -> Result<Program, Diagnostics>;
    /// With another text for the main file.
    fn revised(&self, program: &Program, text: &str) -> Result<Program, Diagnostics>;
}

impl fmt::Debug for dyn Host {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Host")
    }
}

pub struct JointStep {
    pub after: State,
    pub movements: Vec<(InstanceId, Movement)>,
    pub culprits: Vec<Culprit>,
}

/// Why a program could not be run further.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HostError {
    /// It has an event, a thread or a value that its states have no room for. [`Program::regrown`] has.
    Outgrown,
    /// What was found so far holds.
    Limit(Diagnostic),
    /// It cannot be run faithfully, so nothing that was found holds.
    Refused(Diagnostic),
}

/// What a BPjs program's Java host would give it. Its numbers are among the constants.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Hosting {
    /// Each is JSON, or else a string.
    pub globals: BTreeMap<String, String>,
    /// The paths of the files that run before the main one.
    pub loaded: Vec<std::path::PathBuf>,
    pub selection: Selection,
    /// By the names of threads.
    pub priorities: BTreeMap<String, i32>,
    pub external: Vec<String>,
    /// Whether to make room for what happens with one thread switched, which the analyses of a defect try.
    #[serde(skip)]
    pub foresees_switches: bool,
}

/// Which of a BPjs program's requests can be granted, of those that are not blocked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, clap::ValueEnum, serde::Serialize, serde::Deserialize)]
pub enum Selection {
    /// Any
    #[default]
    Simple,
    /// Those whose bp.sync has the highest number
    SyncPriority,
    /// Those of the threads with the highest --priority
    BthreadPriority,
}

impl Program {
    /// The same, with other switches. Events keep their numbers.
    pub fn with(&self, config: &Config) -> Result<Self, Diagnostics> {
        Self::hosted(self.spec.clone(), config, self.host.clone())
    }

    /// The first that any work on it has met.
    pub fn host_error(&self) -> Option<&HostError> {
        self.host_error.get()
    }

    /// In words, with the line.
    pub fn limit_reached(&self) -> Option<String> {
        let HostError::Limit(Diagnostic { message, span, .. }) = self.host_error()? else { return None };
        Some(span.map_or_else(|| message.clone(), |span| format!("{message} (line {})", self.line_name(span))))
    }

    /// Stops the work that is asking.
    pub fn set_back(&self, host_error: HostError) -> ! {
        let stop = budget::stopped();
        if stop != Some(Stop::Cancelled) {
            self.host_error.get_or_init(|| host_error);
        }
        std::panic::resume_unwind(Box::new(stop.unwrap_or(Stop::Program)))
    }

    /// One that cannot even start.
    pub fn stuck_at(self, host_error: HostError) -> Self {
        Self { host_error: host_error.into(), ..self }
    }

    /// Stops the work, if what it has found will be of no use.
    pub(crate) fn stop_unless_sound(&self) {
        if let Some(host_error @ (HostError::Outgrown | HostError::Refused(_))) = self.host_error() {
            self.set_back(host_error.clone());
        }
    }

    /// One with more room, if it has outgrown this.
    pub fn regrown(&self) -> Result<Option<Arc<Self>>, Diagnostics> {
        match (self.host_error(), &self.host) {
            (Some(HostError::Refused(problem)), _) => {
                Err(Diagnostics::new(self.spec.source.clone(), vec![problem.clone()]))
            }
            (Some(HostError::Outgrown), Some(host)) => Ok(Some(Arc::new(host.regrown(self)?))),
            _ => Ok(None),
        }
    }

    /// Does some work, and again with more room for as long as the program outgrows what it had. Also gives the
    /// program with which the work was done last.
    pub fn with_room<T>(
        self: &Arc<Self>,
        mut work: impl FnMut(&Arc<Self>) -> T,
    ) -> Result<(Arc<Self>, Result<T, Stop>), Diagnostics> {
        let mut program = self.clone();
        loop {
            let result = budget::attempt(|| work(&program));
            match budget::attempt(|| program.regrown()).unwrap_or(Ok(None))? {
                Some(larger) => program = larger,
                None => return Ok((program, result)),
            }
        }
    }

    /// Has an instance rest at these statements, and at no others.
    pub fn put_at(&self, state: &mut [u64], instance: InstanceId, statements: impl IntoIterator<Item = StatementId>) {
        let threads = &self.instances[instance].threads;
        threads.iter().for_each(|it| it.set(state, 0));
        for statement in statements {
            let thread = self.scenario(instance).statements[statement].thread;
            threads[thread]
                .set(state, self.outline(instance).stops[thread].partition_point(|&it| it <= statement) as Value);
        }
    }

    pub fn note_read(&self, (object, attribute): Attribute, reads: Option<&Reads>) {
        if let Some(reads) = reads {
            self.objects[object].attributes[attribute]
                .each_field(&mut |it| _ = widen(&mut reads.borrow_mut(), it.word, it.bits));
        }
    }
}
