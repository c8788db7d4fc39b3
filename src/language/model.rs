//! A checked spec: every name is an index, and every expression has a known type.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::load::Paths;
use crate::source::{Source, Span};
use crate::syntax::{BinaryOp, Quantifier, UnaryOp};
use crate::tree::Tree;
use crate::types::{Container, Type};

/// Every value is an integer: 0 and 1 for booleans, the position of an enum value, the number of an object,
/// and the number that the engine gives a record or a collection.
pub type Value = i64;
pub const NONE: Value = -1;

/// A scenario specification that has been read and type-checked.
#[derive(Clone, Debug, Default)]
pub struct Spec {
    pub source: Arc<Source>,
    /// One for each file of the source.
    pub trees: Arc<[Tree]>,
    pub paths: Paths,
    /// The text of the temporary scenarios.
    pub added: Vec<String>,
    pub name: String,
    pub doc: String,
    pub globals: IndexMap<String, Global>,
    pub constants: Vec<Constant>,
    pub enums: Vec<Enum>,
    pub classes: Vec<Class>,
    pub records: Vec<Record>,
    pub objects: Vec<ObjectDeclaration>,
    pub tables: Vec<Table>,
    pub definitions: Vec<Definition>,
    pub signatures: Vec<Signature>,
    pub signatures_by_name: FxHashMap<String, Vec<usize>>,
    pub scenarios: Vec<Scenario>,
    pub timing: Timing,
    pub fair: bool,
    pub clock: Option<Clock>,
    pub view: Vec<crate::figure::Figure>,
    pub quantifier_nests: Vec<QuantifierNest>,
    /// What each `Assert` with a message says, by the place of its condition.
    pub messages: BTreeMap<Span, String>,
    /// Of what a rename in an included file may have left behind.
    pub warnings: Vec<crate::Diagnostic>,
    /// Present for a JavaScript program, of which the rest is only an outline: where it can sync.
    pub syncs: Option<Vec<Span>>,
}

/// What a name in the shared name space stands for.
#[derive(Clone, Copy, Debug)]
pub enum Global {
    Constant(usize),
    Enum(usize),
    EnumValue(usize, Value),
    Class(usize),
    Record(usize),
    Object(usize),
    Table(usize),
    Definition(usize),
    /// Declared with a mistake that has been reported already.
    Broken,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Timing {
    #[default]
    SystemFirst,
    Interleaved,
}

/// The event that is time.
#[derive(Clone, Debug)]
pub struct Clock {
    pub event: Pattern,
    pub every: Option<Duration>,
}

impl Clock {
    pub fn nanoseconds(&self) -> Option<i64> {
        self.every.map(|it| it.as_nanos().try_into().unwrap_or(i64::MAX))
    }
}

#[derive(Clone, Debug)]
pub struct Constant {
    pub name: String,
    pub value: Value,
    /// Where that value is written.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Table {
    pub entries: Arc<[Expr]>,
    pub of: Type,
}

/// A named expression.
#[derive(Clone, Debug)]
pub struct Definition {
    pub formula: Arc<Formula>,
    /// The quantifiers in it, whose sizes multiply with those around each use.
    pub nests: Vec<Vec<Domain>>,
}

#[derive(Debug)]
pub struct Formula {
    /// The body's only locals, apart from what it binds itself.
    pub parameters: Vec<Declared>,
    pub body: Expr,
    /// Its parts, with the definitions that it uses written out.
    pub size: usize,
    pub is_recursive: bool,
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub name: String,
    pub values: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Class {
    pub name: String,
    pub attributes: Vec<Declared>,
}

#[derive(Clone, Debug)]
pub struct Record {
    pub name: String,
    pub fields: Vec<Declared>,
    /// Whether it holds no queue or map, so that a name can run over its values.
    pub is_listable: bool,
}

/// An attribute, field, parameter, role or variable.
#[derive(Clone, Debug)]
pub struct Declared {
    pub name: String,
    pub domain: Domain,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct ObjectDeclaration {
    pub name: String,
    pub class: usize,
    pub count: Option<Expr>,
    /// Whether a log has as many as it names.
    pub is_open: bool,
    /// Attributes and their initial values, which see `index` as local 0.
    pub init: Vec<(usize, Expr)>,
    pub span: Span,
}

/// A type as written, with the bounds of a range.
#[derive(Clone, Debug)]
pub enum Domain {
    Bool,
    Range(Box<[Expr; 2]>),
    Enum(usize),
    Class(usize),
    Record(usize),
    Collection(Box<CollectionDomain>),
    Broken,
}

#[derive(Clone, Debug)]
pub struct CollectionDomain {
    pub container: Container,
    pub element: Domain,
    /// An array's length, or the most that a queue or a set holds.
    pub size: Option<Expr>,
    /// Only a map has one.
    pub key: Option<Domain>,
    pub span: Span,
}

impl Domain {
    pub fn value_type(&self) -> Type {
        match *self {
            Domain::Bool => Type::Bool,
            Domain::Range(_) => Type::Integer,
            Domain::Enum(id) => Type::Enum(id),
            Domain::Class(id) => Type::Class(id),
            Domain::Record(id) => Type::Record(id),
            Domain::Collection(ref it) => it.element.value_type().inside(it.container).unwrap_or(Type::Broken),
            Domain::Broken => Type::Broken,
        }
    }
}

/// Quantifiers inside one another, whose sizes multiply.
#[derive(Clone, Debug)]
pub struct QuantifierNest {
    pub domains: Vec<Domain>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub of: Type,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Literal(Value),
    Constant(usize),
    /// A role, parameter or bound name, by its position among those in scope.
    Local(usize),
    Variable(usize),
    /// An object of a declaration, by its index if the declaration has a `count`.
    Object(usize, Option<Box<Expr>>),
    Attribute(Box<Expr>, usize),
    Index(Box<Expr>),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<[Expr; 2]>),
    If(Box<[Expr; 3]>),
    Quantified(Quantifier, Domain, Box<Expr>),
    /// A table's entries, and an index.
    Entry(Arc<[Expr]>, Box<Expr>),
    Call(Arc<Formula>, Vec<Expr>),
    /// A definition's use of itself. It goes by number, so that whoever follows calls comes to an end.
    Recursion(usize, Vec<Expr>),
    /// A whole table, as a list.
    Table(Arc<[Expr]>),
    Collection(Operation, Vec<Expr>),
    /// A collection, and the body, which sees each member in turn as a further local.
    OverMembers(Quantifier, Box<[Expr; 2]>),
    /// A value, and the body, which sees that as a further local.
    Let(Box<[Expr; 2]>),
    Record(usize, Vec<Expr>),
    Field(Box<Expr>, usize),
}

/// The first operand is the collection, except in a `List`, whose operands are its elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    List,
    Element,
    Length,
    Contains,
    Push,
    Pop,
    Insert,
    Remove,
    Union,
    Intersect,
    Minus,
    Subset,
    Slice,
    Concat,
}

impl Expr {
    pub fn operands(&self) -> &[Expr] {
        match &self.kind {
            ExprKind::Literal(_) | ExprKind::Constant(_) | ExprKind::Local(_) | ExprKind::Variable(_) => &[],
            ExprKind::Object(_, None) | ExprKind::Table(_) => &[],
            ExprKind::Object(_, Some(inner))
            | ExprKind::Attribute(inner, _)
            | ExprKind::Field(inner, _)
            | ExprKind::Index(inner)
            | ExprKind::Unary(_, inner)
            | ExprKind::Entry(_, inner)
            | ExprKind::Quantified(_, _, inner) => std::slice::from_ref(inner),
            ExprKind::Call(_, arguments)
            | ExprKind::Recursion(_, arguments)
            | ExprKind::Collection(_, arguments)
            | ExprKind::Record(_, arguments) => arguments,
            ExprKind::Binary(_, operands) | ExprKind::OverMembers(_, operands) | ExprKind::Let(operands) => {
                &operands[..]
            }
            ExprKind::If(operands) => &operands[..],
        }
    }

    pub fn contains(&self, wanted: &impl Fn(&ExprKind) -> bool) -> bool {
        wanted(&self.kind)
            || self.operands().iter().any(|operand| operand.contains(wanted))
            || matches!(&self.kind, ExprKind::Call(formula, _) if formula.body.contains(wanted))
    }

    /// Its parts, with the definitions that it uses written out.
    pub fn size(&self) -> usize {
        let called = if let ExprKind::Call(formula, _) = &self.kind { formula.size } else { 0 };
        1 + called + self.operands().iter().map(Expr::size).sum::<usize>()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Side {
    System,
    Environment,
}

#[derive(Clone, Debug)]
pub struct Signature {
    pub name: String,
    /// The classes of a message's sender and receiver.
    pub route: Option<[usize; 2]>,
    pub parameters: Vec<Declared>,
    pub side: Side,
    pub spontaneous: bool,
    /// Its locals are the sender and receiver, if any, and then the parameters.
    pub effect: Vec<Assignment>,
    pub name_span: Span,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Assignment {
    /// The `for`s around it, outermost first. Each gives a further local.
    pub loops: Vec<Over>,
    pub object: Expr,
    pub attribute: usize,
    /// The indices, keys and positions of fields that lead to the part that is assigned.
    pub indices: Vec<Expr>,
    pub value: Expr,
    pub span: Span,
}

/// What the name of a `for` runs over.
#[derive(Clone, Debug)]
pub enum Over {
    Type(Domain),
    Members(Expr),
}

/// An assignment to a variable.
#[derive(Clone, Debug)]
pub struct Update {
    pub loops: Vec<Over>,
    pub variable: usize,
    pub indices: Vec<Expr>,
    pub value: Expr,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Pattern {
    /// Those whose events can match.
    pub signatures: Vec<usize>,
    /// What is asked of the sender, receiver and arguments. A `*` asks nothing, and is not listed.
    pub terms: Vec<(Position, Term)>,
    /// Sees the bound names as further locals, in the order of `terms`.
    pub guard: Option<Expr>,
    pub span: Span,
    /// Where a message's sender and receiver are written.
    pub parties: Option<[Span; 2]>,
    /// Where the event's name is written. Absent for `*`.
    pub name: Option<Span>,
    /// All of `span` but the guard and its `when`.
    pub events: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    Sender,
    Receiver,
    Argument(usize),
}

#[derive(Clone, Debug)]
pub enum Term {
    Value(Expr),
    Bind { variable: Option<usize>, span: Span },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ScenarioKind {
    Assumption,
    Rule,
    Requirement,
    Monitor,
    Test,
}

impl ScenarioKind {
    pub const ALL: [Self; 5] = [Self::Assumption, Self::Rule, Self::Requirement, Self::Monitor, Self::Test];

    pub fn keyword(self) -> &'static str {
        match self {
            Self::Assumption => "Assumption",
            Self::Rule => "Rule",
            Self::Requirement => "Requirement",
            Self::Monitor => "Monitor",
            Self::Test => "Test",
        }
    }

    pub fn is_guarantee(self) -> bool {
        self != Self::Assumption
    }

    /// Whether it may request that side's events, and its blocks prevent them.
    pub fn is_on(self, side: Side) -> bool {
        match self {
            Self::Assumption => side == Side::Environment,
            Self::Rule | Self::Requirement => side == Side::System,
            Self::Monitor => false,
            Self::Test => true,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Retrigger {
    Ignore,
    Restart,
    Copy,
}

#[derive(Clone, Debug)]
pub struct Scenario {
    pub name: String,
    pub doc: String,
    pub kind: ScenarioKind,
    pub enabled: bool,
    /// The first locals of all its expressions.
    pub roles: Vec<Declared>,
    pub filter: Option<Expr>,
    pub variables: Vec<(Declared, Option<Expr>)>,
    pub trigger: Option<Vec<Pattern>>,
    /// Absent where a lost trigger is an error.
    pub retrigger: Option<Retrigger>,
    pub is_retrigger_written: bool,
    /// The most that can be active at once, under `Retrigger::Copy`.
    pub copies: Option<Expr>,
    pub invariant: Option<Expr>,
    /// Whether the invariant has to hold only where the system has no candidate.
    pub at_rest: bool,
    /// In written order, each before those inside it. The first is the `Within` around the whole body.
    pub statements: Vec<Statement>,
    /// One for the body, and one for each branch of each `Parallel`.
    pub thread_count: usize,
    /// The keyword of the record that says what it does: its own, or its template's.
    pub behaviour: Span,
    /// Its keyword.
    pub span: Span,
}

pub type StatementId = usize;
pub type Block = Vec<StatementId>;

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub thread: usize,
    /// Itself and the statements inside it.
    pub extent: Range<StatementId>,
    /// Its keyword.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    Sync(Sync),
    If { condition: Expr, then: Block, otherwise: Block },
    Loop { condition: Option<Expr>, body: Block },
    Repeat { times: Expr, body: Block },
    Break,
    Exit,
    Set(Vec<Update>),
    Assert(Expr),
    Parallel(Vec<Branch>),
    Within(Within),
}

/// `Alt`, or with a single case `Sync`, `Request` and `WaitFor`.
#[derive(Clone, Debug, Default)]
pub struct Sync {
    pub cases: Vec<Case>,
    pub block: Vec<Pattern>,
    pub until: Option<Expr>,
    pub must: bool,
    /// `Finish`: while an instance rests here nothing is enabled, and the run has ended normally.
    pub ends_run: bool,
    pub deadline: Option<Deadline>,
}

#[derive(Clone, Debug)]
pub struct Deadline {
    pub count: Expr,
    pub of: Vec<Pattern>,
}

#[derive(Clone, Debug)]
pub struct Case {
    pub request: Vec<Pattern>,
    pub wait_for: Vec<Pattern>,
    pub priority: Option<Expr>,
    pub then: Block,
}

impl Case {
    /// Its patterns in the order in which they are tried.
    pub fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.request.iter().chain(&self.wait_for)
    }
}

#[derive(Clone, Debug)]
pub struct Branch {
    pub thread: usize,
    pub body: Block,
}

#[derive(Clone, Debug)]
pub struct Within {
    pub block: Vec<Pattern>,
    pub interrupt: Vec<Pattern>,
    pub strict: bool,
    pub body: Block,
}
