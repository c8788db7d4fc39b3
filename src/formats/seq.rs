//! SEQ, CADP's trace format: one quoted event a line, and `[]` between traces.

use std::io::{self, Write};

use crate::engine::{Kind, Program};
use crate::explore::play::{End, Run};

pub(crate) fn write_runs(out: &mut dyn Write, program: &Program, runs: &[Run]) -> io::Result<()> {
    for (at, run) in runs.iter().enumerate() {
        if at > 0 {
            writeln!(out, "[]")?;
        }
        for &event in &run.events {
            writeln!(out, "\"{}\"", program.event_name(event))?;
        }
        if matches!(&run.end, End::Violation(ending) if ending.kind == Kind::Deadlock) {
            writeln!(out, "<deadlock>")?;
        }
    }
    Ok(())
}
