//! The ways in which a run can go wrong, and who is to blame.

use std::fmt;

use language::text::counted;
use language::{Span, Value};

use super::program::{InstanceId, Place, Program};

/// What kind of violation ends a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Kind {
    /// A blocked event occurred, or an `Assert` or invariant failed.
    Safety,
    /// No event is enabled, although a guarantee requests one.
    Deadlock,
    /// A guarantee rests at a `must` for ever.
    Liveness,
    /// The system can react for ever without giving the environment a turn.
    Divergence,
    /// Something in the spec could not be evaluated.
    Error,
    /// The environment did what it was assumed not to do. This is no defect.
    Assumption,
    /// A log has an event that the spec does not allow there. No run of a spec ends so.
    NotEnabled,
}

impl Kind {
    /// Of the faults in one step, only those of the earliest kind count.
    pub(crate) const BY_PRECEDENCE: [Self; 3] = [Self::Assumption, Self::Safety, Self::Error];

    /// Those that a run of a spec can end in.
    #[doc(hidden)]
    pub const ALL: [Self; 6] =
        [Self::Safety, Self::Deadlock, Self::Liveness, Self::Divergence, Self::Error, Self::Assumption];

    #[doc(hidden)]
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().chain([Self::NotEnabled]).find(|kind| kind.name() == name)
    }

    #[doc(hidden)]
    pub fn is_defect(self) -> bool {
        self != Self::Assumption
    }

    /// For "the run ended in ...".
    #[doc(hidden)]
    pub fn noun(self) -> &'static str {
        match self {
            Self::Safety => "a safety violation",
            Self::Deadlock => "a deadlock",
            Self::Liveness => "a liveness violation",
            Self::Divergence => "a divergence",
            Self::Error => "an error",
            Self::Assumption => "a broken assumption",
            Self::NotEnabled => "an event that is not enabled",
        }
    }

    #[doc(hidden)]
    pub fn name(self) -> &'static str {
        match self {
            Self::Safety => "safety",
            Self::Deadlock => "deadlock",
            Self::Liveness => "liveness",
            Self::Divergence => "divergence",
            Self::Error => "error",
            Self::Assumption => "assumption",
            Self::NotEnabled => "not-enabled",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}

/// The end of a run that does not end normally.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Ending {
    pub kind: Kind,
    /// At most one for each instance, in the instances' order.
    pub culprits: Vec<Culprit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Culprit {
    /// Absent for an error in an event's effect.
    pub instance: Option<InstanceId>,
    pub fault: Fault,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fault {
    pub cause: Cause,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    Blocked,
    OutOfOrder,
    Assert,
    Invariant,
    AtRest,
    RequestStuck,
    MustOpen,
    MustAtDeadEnd,
    OutOfType {
        value: Value,
        low: Value,
        high: Value,
    },
    Overflow,
    DivisionByZero,
    BadIndex {
        index: Value,
        count: u64,
    },
    BadEntry {
        index: Value,
        count: usize,
    },
    BadElement {
        index: Value,
        count: usize,
    },
    EmptyQueue,
    Overfull {
        given: usize,
        room: usize,
    },
    WrongLength {
        given: usize,
        length: usize,
    },
    TooManyMembers {
        given: usize,
        room: usize,
    },
    BadSlice {
        from: Value,
        to: Value,
        count: Value,
    },
    NoSuchKey,
    WrongKeys,
    NoMembers,
    NoObject,
    TwoValues,
    NegativeSize(Value),
    TooManyValues,
    TooManyCopies(usize),
    TooManyCalls,
    AttributeOfNone,
    Spinning,
    LostTrigger,
    /// An assertion or an exception of a program. Its host has the message.
    InThread {
        message: usize,
        is_violation: bool,
    },
    /// No fault: a move of a program's thread that can be made only together with the others.
    Joint,
}

impl Cause {
    pub fn at(self, span: Span) -> Fault {
        Fault { cause: self, span }
    }

    pub fn is_block(self) -> bool {
        matches!(self, Self::Blocked | Self::OutOfOrder)
    }

    pub fn is_violation(self) -> bool {
        self.is_block()
            || matches!(self, Self::Assert | Self::Invariant | Self::AtRest | Self::InThread { is_violation: true, .. })
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Blocked => out.write_str("it forbids this event"),
            Self::OutOfOrder => out.write_str("it is strict, and this event is out of order"),
            Self::Assert => out.write_str("an Assert is false"),
            Self::Invariant => out.write_str("its invariant is false"),
            Self::AtRest => out.write_str("its condition is false once the system has nothing more to do"),
            Self::RequestStuck => out.write_str("everything that it requests is blocked"),
            Self::MustOpen => out.write_str("it never leaves a must"),
            Self::MustAtDeadEnd => out.write_str("no event can come any more, so it never leaves a must"),
            Self::OutOfType { value, low, high } => write!(out, "the value {value} is outside its type, {low}..{high}"),
            Self::Overflow => out.write_str("the result does not fit in 64 bits"),
            Self::DivisionByZero => out.write_str("division by zero"),
            Self::BadIndex { index, count } => write!(out, "there is no index {index} among {count} objects"),
            Self::BadEntry { index, count } => write!(out, "there is no index {index} in a table of {count}"),
            Self::BadElement { index, count } => {
                write!(out, "there is no index {index} among {}", counted(*count, "element"))
            }
            Self::EmptyQueue => out.write_str("an empty queue has no front to `pop`"),
            Self::Overfull { given, room } => {
                write!(out, "the queue has room for {}, not {given}", counted(*room, "value"))
            }
            Self::WrongLength { given, length } => {
                write!(out, "the array has {}, not {given}", counted(*length, "element"))
            }
            Self::TooManyMembers { given, room } => {
                write!(out, "the set has room for {}, not {given}", counted(*room, "member"))
            }
            Self::BadSlice { from, to, count } => {
                write!(out, "there is no slice from {from} to {to} of {}", counted(*count as usize, "element"))
            }
            Self::NoSuchKey => out.write_str("the map has no such key"),
            Self::WrongKeys => out.write_str("the map has other keys than its type"),
            Self::NoMembers => out.write_str("there is no least or greatest of nothing"),
            Self::NoObject => out.write_str("a field, a key or a set's member cannot be `none`"),
            Self::TwoValues => out.write_str("a `for` writes two different values to one place"),
            Self::NegativeSize(size) => write!(out, "the size is {size}, below zero"),
            Self::TooManyValues => out.write_str("its keys or elements can have over 2^63 values"),
            Self::TooManyCopies(room) => {
                write!(out, "more than {room} of its copies are live; raise `copies`, or bound what starts them")
            }
            Self::TooManyCalls => out.write_str("a definition uses itself more than 64 calls deep"),
            Self::AttributeOfNone => out.write_str("`none` has no attributes"),
            Self::InThread { .. } | Self::Joint => out.write_str("the thread fails"),
            Self::Spinning => out.write_str("over 10,000 loop rounds in one step"),
            Self::LostTrigger => {
                out.write_str("a trigger came while it was active; set `retrigger` to Ignore, Restart or Copy")
            }
        }
    }
}

impl Culprit {
    /// An instance that rests at a `must` for ever.
    pub fn starved(program: &Program, must: Place) -> Self {
        Self { instance: Some(must.instance), fault: Cause::MustOpen.at(program.statement(must).span) }
    }

    pub fn scenario(&self, program: &Program) -> Option<usize> {
        self.instance.map(|instance| program.instances[instance].scenario)
    }

    pub fn name<'a>(&self, program: &'a Program) -> &'a str {
        self.instance.map_or("The event's effect", |instance| &program.instances[instance].name)
    }

    pub fn describe(&self, program: &Program) -> String {
        format!("{}: {} (line {})", self.name(program), self.reason(program), program.line_name(self.span(program)))
    }

    pub fn span(&self, program: &Program) -> Span {
        program.shown_at(self.instance, self.fault.span)
    }

    /// The cause, in the author's words if an `Assert` has any.
    pub fn reason(&self, program: &Program) -> String {
        let Fault { cause, span } = self.fault;
        match cause {
            Cause::Assert if let Some(message) = program.spec.messages.get(&span) => message.clone(),
            Cause::InThread { message, .. } if let Some(host) = &program.host => Some(host.message(message))
                .filter(|it| !it.is_empty())
                .unwrap_or_else(|| "an assertion fails".to_owned()),
            Cause::MustOpen if program.host.is_some() => "it stays hot for ever".to_owned(),
            Cause::MustAtDeadEnd if program.host.is_some() => "it is hot, and no event can come any more".to_owned(),
            Cause::Blocked if self.instance.is_some_and(|it| program.scenario(it).is_deadline_at(span)) => {
                "this event comes after its deadline has run out".to_owned()
            }
            Cause::OutOfType { .. }
            | Cause::BadElement { .. }
            | Cause::EmptyQueue
            | Cause::Overfull { .. }
            | Cause::TooManyMembers { .. }
            | Cause::BadSlice { .. }
            | Cause::NoSuchKey
            | Cause::WrongKeys
            | Cause::NoMembers
            | Cause::NoObject
            | Cause::TwoValues
            | Cause::WrongLength { .. } => {
                format!("{cause}, in `{}`", program.spec.source.quote(span))
            }
            _ => cause.to_string(),
        }
    }
}
