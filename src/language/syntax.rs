//! What the strings in a spec say, before any name is resolved.

use crate::source::Span;
use crate::types::Container;

/// The subtree of one string.
#[derive(Debug)]
pub(crate) enum Phrase {
    /// A name, or text for people.
    Plain,
    Expression(Expr),
    Pattern(Pattern),
    Type(Type),
    Signature(Signature),
    /// With a variable's initial value.
    Declaration((Declaration, Option<Expr>)),
    Assignment(Assignment),
    /// The arguments of a template.
    Application(Vec<Argument>),
}

impl Phrase {
    /// Every expression in it, those inside others included.
    pub fn expressions(&self) -> Vec<&Expr> {
        let mut all: Vec<&Expr> = match self {
            Self::Plain => Vec::new(),
            Self::Expression(expr) => vec![expr],
            Self::Pattern(pattern) => pattern.expressions().collect(),
            Self::Application(arguments) => arguments.iter().flat_map(Argument::expressions).collect(),
            Self::Type(of) => of.bounds(),
            Self::Signature(signature) => signature.parameters.iter().flat_map(|it| it.of.bounds()).collect(),
            Self::Declaration((declaration, initial)) => declaration.of.bounds().into_iter().chain(initial).collect(),
            Self::Assignment(it) => {
                it.loops.iter().flat_map(Binder::expressions).chain([&it.target, &it.value]).collect()
            }
        };
        let mut next = 0;
        while let Some(&expr) = all.get(next) {
            match &expr.form {
                Form::Integer(_) | Form::Boolean(_) | Form::None | Form::Name(_) => {}
                Form::Attribute(operand, _) | Form::Unary(_, operand) => all.push(operand),
                Form::Element(objects, index) => all.extend([&**objects, index]),
                Form::Binary(_, operands) | Form::Let(_, operands) => all.extend(operands.iter()),
                Form::If(operands) => all.extend(operands.iter()),
                Form::Quantified(_, over, body) => all.extend(over.expressions().into_iter().chain([&**body])),
                Form::Call(_, arguments) | Form::List(arguments) => all.extend(arguments),
            }
            next += 1;
        }
        all
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) struct Expr {
    pub form: Form,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum Form {
    Integer(i64),
    Boolean(bool),
    None,
    Name(Name),
    Attribute(Box<Expr>, Name),
    Element(Box<Expr>, Box<Expr>),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<[Expr; 2]>),
    If(Box<[Expr; 3]>),
    Quantified(Quantifier, Box<Binder>, Box<Expr>),
    /// The name, and then its value and the body.
    Let(Name, Box<[Expr; 2]>),
    Call(Name, Vec<Expr>),
    List(Vec<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Not,
    Negate,
    Abs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Min,
    Max,
}

impl BinaryOp {
    /// Nothing, on overflow or division by zero.
    pub fn apply(self, left: i64, right: i64) -> Option<i64> {
        match self {
            // The left side has not decided these.
            Self::Or | Self::And => Some(right),
            Self::Equal => Some(i64::from(left == right)),
            Self::NotEqual => Some(i64::from(left != right)),
            Self::Less => Some(i64::from(left < right)),
            Self::LessOrEqual => Some(i64::from(left <= right)),
            Self::Greater => Some(i64::from(left > right)),
            Self::GreaterOrEqual => Some(i64::from(left >= right)),
            Self::Add => left.checked_add(right),
            Self::Subtract => left.checked_sub(right),
            Self::Multiply => left.checked_mul(right),
            Self::Divide | Self::Remainder if right == 0 => None,
            Self::Divide => left.checked_div_euclid(right),
            Self::Remainder => Some(left.wrapping_rem_euclid(right)),
            Self::Min => Some(left.min(right)),
            Self::Max => Some(left.max(right)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    Forall,
    Exists,
    Count,
    Sum,
    Least,
    Greatest,
    Select,
    Collect,
    Map,
}

/// A name, and what it runs over.
#[derive(Debug)]
pub(crate) enum Binder {
    Type(Declaration),
    Members(Name, Expr),
}

impl Binder {
    fn expressions(&self) -> Vec<&Expr> {
        match self {
            Self::Type(declaration) => declaration.of.bounds(),
            Self::Members(_, collection) => vec![collection],
        }
    }
}

#[derive(Debug)]
pub(crate) struct Assignment {
    /// Outermost first.
    pub loops: Vec<Binder>,
    pub target: Expr,
    pub value: Expr,
}

#[derive(Debug)]
pub(crate) enum Type {
    Named(Name),
    Range(Expr, Expr),
    Collection(Box<Collection>),
    /// Could not be read, which has been reported.
    Broken,
}

impl Type {
    fn bounds(&self) -> Vec<&Expr> {
        match self {
            Self::Range(low, high) => vec![low, high],
            Self::Collection(it) => it.key.iter().chain([&it.element]).flat_map(Self::bounds).chain(&it.size).collect(),
            Self::Named(_) | Self::Broken => Vec::new(),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Collection {
    /// A map has a `key`, whose type is not known yet.
    pub container: Container,
    pub key: Option<Type>,
    pub element: Type,
    pub size: Option<Expr>,
    pub span: Span,
}

/// What a template's parameter takes.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Sort {
    Pattern,
    Expression,
}

#[derive(Debug)]
pub(crate) enum Argument {
    Patterns(Vec<Pattern>),
    Expression(Expr),
}

/// `name: type`
#[derive(Debug)]
pub(crate) struct Declaration {
    pub name: Name,
    pub of: Type,
}

#[derive(Debug)]
pub(crate) struct Signature {
    /// The classes of sender and receiver.
    pub route: Option<[Name; 2]>,
    pub name: Name,
    pub parameters: Vec<Declaration>,
}

#[derive(Debug)]
pub(crate) struct Pattern {
    /// Sender and receiver.
    pub route: Option<[Term; 2]>,
    /// Where the route's sender and receiver are written.
    pub parties: Option<[Span; 2]>,
    /// Absent for `*`.
    pub name: Option<Name>,
    pub arguments: Option<Vec<Term>>,
    /// All that comes before the guard's `when`.
    pub events: Span,
    pub guard: Option<Expr>,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum Term {
    Any,
    Bind(Name),
    Value(Expr),
}

impl Pattern {
    fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let terms = self.route.iter().flatten().chain(self.arguments.iter().flatten());
        terms.filter_map(|term| if let Term::Value(it) = term { Some(it) } else { None }).chain(&self.guard)
    }
}

impl Argument {
    fn expressions(&self) -> Vec<&Expr> {
        match self {
            Self::Patterns(patterns) => patterns.iter().flat_map(Pattern::expressions).collect(),
            Self::Expression(expr) => vec![expr],
        }
    }
}
