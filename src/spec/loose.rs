//! Conditions over values that have no declared types, such as those in a log. They read as a spec's expressions do.

use super::diagnostics::Diagnostic;
use super::literal::Text;
use super::parser::{self, Parser};
use super::syntax::{BinaryOp, Expr, Form, UnaryOp};

#[derive(Clone, Debug)]
pub(crate) enum Loose {
    Number(i64),
    /// A word that names no captured value stands for itself.
    Word(String),
    Captured(usize),
    Unary(UnaryOp, Box<Loose>),
    Binary(BinaryOp, Box<[Loose; 2]>),
}

#[derive(Clone, Copy, PartialEq)]
enum Found<'a> {
    Number(i64),
    Word(&'a str),
}

impl Loose {
    pub fn parse(text: &str, captures: &[String]) -> Result<Self, Diagnostic> {
        let written = Text::verbatim(text);
        Self::of(&parser::parse(&written, Parser::expression)?, text, captures, false)
    }

    fn of(expr: &Expr, text: &str, captures: &[String], takes_words: bool) -> Result<Self, Diagnostic> {
        let word = text[expr.span.range()].trim_matches(['(', ')', ' ']);
        Ok(match &expr.form {
            Form::Integer(number) => Self::Number(*number),
            Form::Name(name) if word.starts_with('`') && takes_words => Self::Word(name.text.clone()),
            Form::Boolean(_) => Self::Word(word.to_owned()),
            Form::Unary(operator, operand) => {
                Self::Unary(*operator, Box::new(Self::of(operand, text, captures, false)?))
            }
            Form::Binary(operator, operands) => {
                let side = |at: usize| {
                    Self::of(&operands[at], text, captures, matches!(operator, BinaryOp::Equal | BinaryOp::NotEqual))
                };
                Self::Binary(*operator, Box::new([side(0)?, side(1)?]))
            }
            Form::If(_) | Form::Quantified(..) | Form::OverMembers(..) | Form::Call(..) | Form::List(_) => {
                return Err(Diagnostic::at(expr.span, "this cannot be used on the values of labels"));
            }
            _ => match captures.iter().position(|name| name == word) {
                Some(slot) => Self::Captured(slot),
                None if takes_words => Self::Word(word.to_owned()),
                None => {
                    let help = super::did_you_mean(word, captures.iter().map(String::as_str));
                    let help = help.unwrap_or_else(|| format!("capture it first, with `?{word}`"));
                    return Err(Diagnostic::at(expr.span, format!("`{word}` is not a captured value")).help(help));
                }
            },
        })
    }

    /// A condition that cannot be worked out, such as one that orders words, does not hold.
    pub fn holds(&self, captured: &[Option<&str>]) -> bool {
        self.number(captured) == Some(1)
    }

    pub fn uses_captures(&self) -> bool {
        match self {
            Self::Unary(_, operand) => operand.uses_captures(),
            Self::Binary(_, sides) => sides.iter().any(Self::uses_captures),
            other => matches!(other, Self::Captured(_)),
        }
    }

    pub fn number(&self, captured: &[Option<&str>]) -> Option<i64> {
        match self.value(captured)? {
            Found::Number(number) => Some(number),
            Found::Word(word) => word.to_ascii_lowercase().parse::<bool>().ok().map(i64::from),
        }
    }

    fn value<'a>(&'a self, captured: &[Option<&'a str>]) -> Option<Found<'a>> {
        Some(Found::Number(match self {
            Self::Number(number) => *number,
            Self::Word(word) => return Some(Found::Word(word)),
            Self::Captured(slot) => {
                return captured[*slot].map(|text| text.parse().map_or(Found::Word(text), Found::Number));
            }
            Self::Unary(UnaryOp::Not, operand) => i64::from(operand.number(captured)? == 0),
            Self::Unary(UnaryOp::Negate, operand) => operand.number(captured)?.checked_neg()?,
            Self::Unary(UnaryOp::Abs, operand) => operand.number(captured)?.checked_abs()?,
            Self::Binary(operator @ (BinaryOp::Equal | BinaryOp::NotEqual), sides) => {
                i64::from((sides[0].value(captured)? == sides[1].value(captured)?) == (*operator == BinaryOp::Equal))
            }
            Self::Binary(BinaryOp::Or, sides) => i64::from(sides.iter().any(|side| side.holds(captured))),
            Self::Binary(BinaryOp::And, sides) => i64::from(sides.iter().all(|side| side.holds(captured))),
            Self::Binary(operator, sides) => operator.apply(sides[0].number(captured)?, sides[1].number(captured)?)?,
        }))
    }
}
