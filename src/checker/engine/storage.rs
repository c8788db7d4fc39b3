//! The room that attributes and variables take in a state, and what is in it at the start.

use language::{Container, Declared, Diagnostic, Domain, NONE, Span, Value};

use super::cells::{Cell, Content};
use super::ending::Cause;
use super::evaluate::Evaluator;
use super::layout::{Field, Interval, Packer, State};
use super::program::Program;

const MOST_FIELDS: u64 = 10_000;

/// The layout of one attribute or variable, as if it were alone in a state.
pub(super) struct Blueprint {
    name: String,
    cell: Cell,
    words: usize,
    pub fields: u64,
}

impl Blueprint {
    pub fn of(program: &Program, declared: &Declared) -> Result<Self, Diagnostic> {
        let mut planner = Planner { program, declared, packer: Packer::default(), fields: 0 };
        let cell = planner.cell(&declared.domain)?;
        Ok(Self { name: declared.name.clone(), cell, words: planner.packer.words(), fields: planner.fields })
    }

    /// Its words, with this initial value.
    pub fn holding(&self, content: &Content, span: Span) -> Result<State, Diagnostic> {
        let (mut alone, name) = (State::from_elem(0, self.words), &self.name);
        match self.cell.write(&mut alone, content) {
            Ok(()) => Ok(alone),
            Err(Cause::OutOfType { value, low, high }) => Err(Diagnostic::at(
                span,
                format!("the initial value {value} of `{name}` is outside its type, {low}..{high}"),
            )),
            Err(other) => Err(Diagnostic::at(span, format!("this initial value does not fit `{name}`: {other}"))),
        }
    }

    /// Lays it out for good. `place` is given what each field can hold, and what it holds at first.
    pub fn build(&self, initial: Option<State>, mut place: impl FnMut(Interval, Value) -> Field) -> Cell {
        let first = |field: &Field| initial.as_ref().map_or(field.range.low, |alone| field.get(alone));
        self.cell.mapped(&mut |field| place(field.range, first(field)))
    }
}

struct Planner<'a> {
    program: &'a Program,
    declared: &'a Declared,
    packer: Packer,
    fields: u64,
}

impl Planner<'_> {
    fn cell(&mut self, domain: &Domain) -> Result<Cell, Diagnostic> {
        let Domain::Collection(collection) = domain else {
            let range = self.storable(domain)?;
            return Ok(Cell::One(self.fields(range, 1)?[0]));
        };
        let mut evaluator = Evaluator::new(self.program, &self.program.blank);
        let size = collection.size.as_ref().map_or(Ok(0), |size| evaluator.value(size))?;
        let count = u64::try_from(size).map_err(|_| self.mistake(&format!("has the size {size}, below zero")))?;
        Ok(match collection.container {
            Container::Set => {
                let members = evaluator.interval(&collection.element)?;
                // Room is taken even by what is empty, or an array of them would have no limit.
                self.take(u64::from(members.size() == 0))?;
                Cell::Set(members.low, self.fields(Interval { low: 0, high: 1 }, members.size())?.into())
            }
            Container::Queue => {
                let range = self.storable(&collection.element)?;
                let length = self.packer.field(Interval { low: 0, high: size });
                self.take(u64::from(count == 0))?;
                Cell::Queue([vec![length], self.fields(range, count)?].concat().into())
            }
            Container::Array | Container::List => {
                self.take(u64::from(count == 0))?;
                Cell::Array((0..count).map(|_| self.cell(&collection.element)).collect::<Result<_, _>>()?)
            }
        })
    }

    fn fields(&mut self, range: Interval, count: u64) -> Result<Vec<Field>, Diagnostic> {
        self.take(count)?;
        Ok((0..count).map(|_| self.packer.field(range)).collect())
    }

    fn take(&mut self, count: u64) -> Result<(), Diagnostic> {
        self.fields = self.fields.saturating_add(count);
        if self.fields > MOST_FIELDS {
            return Err(self.mistake(&format!("has room for too many values: the limit is {MOST_FIELDS}")));
        }
        Ok(())
    }

    /// The lowest value is the default.
    fn storable(&self, domain: &Domain) -> Result<Interval, Diagnostic> {
        let range = Evaluator::new(self.program, &self.program.blank).interval(domain)?;
        match domain {
            Domain::Class(_) => Ok(Interval { low: NONE, high: range.high }),
            _ if range.size() == 0 => Err(self.mistake("has no values")),
            _ => Ok(range),
        }
    }

    fn mistake(&self, what: &str) -> Diagnostic {
        Diagnostic::at(self.declared.span, format!("the type of `{}` {what}", self.declared.name))
    }
}
