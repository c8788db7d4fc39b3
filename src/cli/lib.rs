//! The command line. It reads files and prints reports, and has no analysis of its own.

mod bounds;
mod check;
mod drive;
mod explain;
mod fmt;
mod groups;
mod inject;
mod installing;
mod limits;
mod log_flags;
mod lsp;
mod overview;
mod query;
mod replay;
mod run;
mod setting;
mod state;
mod suite;
mod sweep;
mod synthesize;
mod task;
mod trace_report;
mod traces;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use crate::setting::Setting;
use clap::{Args, Parser, Subcommand};
use service::engine::{Config, Program};
use service::spec::{Diagnostics, Spec};
use service::{Answer, Error};

use task::{Status, Task, carry_out, report_error};

const EXAMPLES: &str = "\
Examples:
  playout                                   Open the window on the Car-to-X example
  playout my-spec.ron                       Open the window on a spec
  playout check my-spec.ron --set N=5       Find every violation
  playout synthesize my-spec.ron            Say whether any controller can meet it
  playout state my-spec.ron --after hot     Show what is on offer after an event
  playout run my-spec.ron --strategy smart  Play out, looking ahead
  playout explain my-spec.ron               Say where the cause of a defect lies
  playout repair my-spec.ron                Propose checked edits
  playout replay my-spec.ron run.seq        Judge a log
  playout drive my-spec.ron -- ./program    Test a running program
  playout query run.seq '{a(?x)} .* {b(x)}' Find a pattern in a log

Exit codes: 0 proved, or the report is whole; 1 something does not hold; 2 bad or ambiguous input; 3 no verdict, or a
limit cut the report short.";

/// A debugger for scenario specifications. With no subcommand it opens the window.
#[derive(Parser)]
#[command(name = "playout", version, args_conflicts_with_subcommands = true, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// The spec, program or workspace to open in the window, or a log, or both
    #[arg(value_name = "FILE", num_args = ..=2)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    setting: Setting,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Analysis(Box<Analysis>),
    /// Lay spec files out in the one standard way, keeping their comments
    Fmt(fmt::Format),
    /// Serve an editor, by the Language Server Protocol on standard input and output
    Lsp {
        /// It speaks no other way, but some editors say so
        #[arg(long)]
        stdio: bool,
    },
    /// Print the script by which a shell completes subcommands and flags
    Completions { shell: clap_complete::Shell },
    /// Write a man page for playout, and one for each subcommand
    Man { folder: PathBuf },
}

#[derive(Subcommand)]
enum Analysis {
    /// Explore every state, and group the violations
    Check(check::Check),
    /// Say whether any controller can meet the spec, and write one or name what conflicts
    Synthesize(synthesize::Synthesize),
    /// Check the spec for each value of some constants
    Sweep(sweep::Sweep),
    /// Find the least and greatest value of an expression, or the worst case of each deadline
    Bounds(bounds::Bounds),
    /// Show the enabled events and active scenarios after some events
    State(state::ShowState),
    /// Count, filter, intersect and plot the runs that end in a defect, or the traces of a log
    Traces(Box<traces::Traces>),
    /// Play the spec out
    Run(run::Run),
    /// Judge the traces of a log by a spec
    Replay(replay::Replay),
    /// Test a running program against the spec, over JSON Lines
    Drive(drive::Drive),
    /// Write tests for an implementation, which together cover the spec
    Tests(suite::Tests),
    /// List a log's variants by frequency, and which event follows which
    Overview(overview::Overview),
    /// Print the matches of a regular expression over events in a log
    Query(query::Search),
    /// Say where the cause of a group of violations lies
    Explain(explain::Explain),
    /// Propose checked edits that remove a group of violations; writes no file
    Repair(explain::Repair),
    /// Show what no run uses, and whether each requirement can fail at all
    Coverage(explain::Coverage),
    /// Put faults into sound specs, and report how often explain and repair find them
    Inject(inject::Inject),
}

/// What every subcommand that reads a spec takes.
#[derive(Args)]
struct Input {
    /// The spec, or a BPjs or Provengo program in a .js file
    spec: PathBuf,
    #[command(flatten)]
    options: Options,
}

#[derive(Args)]
struct Options {
    #[command(flatten)]
    setting: Setting,
    /// Switch off a scenario, or one instance such as 'NoCollision(carA1, carB1)'
    #[arg(long, value_name = "NAME")]
    disable: Vec<String>,
    /// Switch on a scenario or one instance; --disable wins
    #[arg(long, value_name = "NAME")]
    enable: Vec<String>,
    /// Add a scenario, written as in a spec, or a program's thread
    #[arg(long, value_name = "SCENARIO")]
    add: Vec<String>,
    /// Print one JSON object in place of the report
    #[arg(long)]
    json: bool,
}

impl Input {
    fn files(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.spec].into_iter().chain(&self.options.setting.load)
    }

    fn ask<T: Default>(
        &self,
        question: impl FnMut(Arc<Program>) -> Result<Answer<T>, Error>,
    ) -> Result<Answer<T>, Error> {
        service::ask(&self.options.program(&self.spec)?, question)
    }
}

impl Options {
    fn program(&self, path: &Path) -> Result<Arc<Program>, Diagnostics> {
        service::compile(Arc::new(Spec::read(path)?), &self.config())
    }

    fn config(&self) -> Config {
        let config = self.enable.iter().fold(self.setting.config(), |config, name| config.enable(name));
        let config = self.disable.iter().fold(config, |config, name| config.disable(name));
        self.add.iter().fold(config, |config, scenario| config.with_scenario(scenario))
    }
}

impl Analysis {
    fn carry_out(&self) -> Status {
        match self {
            Self::Check(task) => carry_out(task),
            Self::Synthesize(task) => carry_out(task),
            Self::Sweep(task) => carry_out(task),
            Self::Bounds(task) => carry_out(task),
            Self::State(task) => carry_out(task),
            Self::Traces(task) => carry_out(&**task),
            Self::Run(task) => carry_out(task),
            Self::Replay(task) => carry_out(task),
            Self::Drive(task) => carry_out(task),
            Self::Tests(task) => carry_out(task),
            Self::Overview(task) => carry_out(task),
            Self::Query(task) => carry_out(task),
            Self::Explain(task) => carry_out(task),
            Self::Repair(task) => carry_out(task),
            Self::Coverage(task) => carry_out(task),
            Self::Inject(task) => carry_out(task),
        }
    }
}

/// Does what the process's arguments say.
pub fn run(open_window: fn(Vec<PathBuf>, Config) -> Result<(), String>) -> ExitCode {
    let arguments = Arguments::parse();
    let status = match &arguments.command {
        Some(Command::Analysis(analysis)) => analysis.carry_out(),
        Some(Command::Fmt(format)) => format.carry_out().unwrap_or_else(|error| report_error(&error)),
        Some(Command::Lsp { .. }) => lsp::serve().map_or_else(|error| report_error(&error), |()| Status::Done),
        Some(Command::Completions { shell }) => {
            installing::print_completions(*shell).unwrap_or_else(|error| report_error(&error))
        }
        Some(Command::Man { folder }) => {
            installing::write_man_pages(folder).unwrap_or_else(|error| report_error(&error))
        }
        None => open_window(arguments.files, arguments.setting.config())
            .map_or_else(|cause| report_error(&Error::input(cause)), |()| Status::Done),
    };
    ExitCode::from(status as u8)
}
