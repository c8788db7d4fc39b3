//! Regular expressions over event patterns. They compile to an automaton with one position for each pattern, which is
//! run on all paths at once, so nothing ever backtracks.

use std::sync::Arc;

use language::{Diagnostic, Diagnostics, Source, Span};

use super::label::{Label, masked};
use super::pattern::{Captures, LabelPattern};

const MOST_POSITIONS: usize = 200;
const MOST_NESTING: usize = 50;

#[derive(Debug)]
pub struct Query {
    /// Of the captured values.
    pub names: Vec<String>,
    pub(super) positions: Vec<Position>,
    pub(super) first: Vec<usize>,
    /// Whether a match has to begin with the trace, and to end with it.
    pub(super) is_anchored: [bool; 2],
}

#[derive(Debug)]
pub(super) struct Position {
    /// Absent for `.`.
    pub pattern: Option<LabelPattern>,
    pub is_negated: bool,
    pub next: Vec<usize>,
    pub is_last: bool,
}

/// How far the partial matches in a trace have got: the position that each tries next, with its captures.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Attempts<'a> {
    open: Vec<(usize, Captures<'a>)>,
    pub has_matched: bool,
}

impl Query {
    /// A text with no braces and no operators is one pattern.
    pub fn parse(text: &str) -> Result<Self, Diagnostics> {
        let query = Self { names: Vec::new(), positions: Vec::new(), first: Vec::new(), is_anchored: [false; 2] };
        let mut reader = Reader { whole: text, rest: text.trim(), query };
        let read =
            reader.all().map_err(|problem| Diagnostics::new(Arc::new(Source::new("query", text)), vec![problem]));
        read.map(|()| reader.query)
    }

    pub(super) fn no_captures<'a>(&self) -> Captures<'a> {
        Captures::from_elem(None, self.names.len())
    }

    pub fn start<'a>(&self) -> Attempts<'a> {
        Attempts {
            open: self.first.iter().map(|&position| (position, self.no_captures())).collect(),
            has_matched: false,
        }
    }

    pub fn step<'a>(&self, before: &Attempts<'a>, label: &'a str) -> Attempts<'a> {
        let (label, mut open, mut has_matched) =
            (Label::parse(label), Vec::new(), before.has_matched && !self.is_anchored[1]);
        for (position, captures) in before.open.iter().map(|(at, captures)| (&self.positions[*at], captures)) {
            if let Some(captures) = position.apply(&label, captures) {
                has_matched |= position.is_last;
                open.extend(position.next.iter().map(|&next| (next, captures.clone())));
            }
        }
        open.extend(self.start().open.into_iter().filter(|_| !self.is_anchored[0]));
        open.retain(|_| !has_matched || self.is_anchored[1]);
        open.sort_unstable();
        open.dedup();
        Attempts { open, has_matched }
    }
}

impl Position {
    pub fn apply<'a>(&self, label: &Label<'a>, captures: &Captures<'a>) -> Option<Captures<'a>> {
        match &self.pattern {
            None => Some(captures.clone()),
            Some(pattern) if self.is_negated => pattern.apply(label, captures).is_none().then(|| captures.clone()),
            Some(pattern) => pattern.apply(label, captures),
        }
    }
}

/// A part of the expression, by the positions at which it can begin and end.
#[derive(Default)]
struct Part {
    first: Vec<usize>,
    last: Vec<usize>,
    can_be_empty: bool,
}

struct Reader<'a> {
    whole: &'a str,
    rest: &'a str,
    query: Query,
}

impl Reader<'_> {
    fn all(&mut self) -> Result<(), Diagnostic> {
        let syntax = masked(self.rest);
        let has_operators = self.rest.starts_with(['.', '^', '('])
            || self.rest.ends_with('$')
            || [" .", "|"].iter().any(|it| syntax.replace("||", "").contains(it));
        let part = if syntax.contains('{') || has_operators {
            self.query.is_anchored[0] = self.eat('^');
            let part = self.alternatives(0)?;
            self.query.is_anchored[1] = self.eat('$');
            self.rest.is_empty().then_some(part).ok_or_else(|| {
                self.mistake("expected `{`, `.`, `(` or `|`: in an expression, each pattern goes in braces")
            })?
        } else {
            self.position(Some(self.rest))?
        };
        if part.can_be_empty {
            return Err(Diagnostic::at(
                Span::within(self.whole, self.whole),
                "this matches even where there is no event",
            ));
        }
        part.last.into_iter().for_each(|position| self.query.positions[position].is_last = true);
        self.query.first = part.first;
        Ok(())
    }

    fn alternatives(&mut self, depth: usize) -> Result<Part, Diagnostic> {
        let mut part = self.sequence(depth)?;
        while self.eat('|') {
            let other = self.sequence(depth)?;
            part.first.extend(other.first);
            part.last.extend(other.last);
            part.can_be_empty |= other.can_be_empty;
        }
        Ok(part)
    }

    fn sequence(&mut self, depth: usize) -> Result<Part, Diagnostic> {
        let mut part = Part { can_be_empty: true, ..Part::default() };
        while self.rest.starts_with(['{', '.', '(']) {
            let mut item = self.atom(depth)?;
            let (is_star, is_plus, is_optional) = (self.eat('*'), self.eat('+'), self.eat('?'));
            if is_star || is_plus {
                self.link(&item.last, &item.first);
            }
            item.can_be_empty |= is_star || is_optional;
            self.link(&part.last, &item.first);
            part.first.extend(item.first.iter().filter(|_| part.can_be_empty));
            part.last.retain(|_| item.can_be_empty);
            part.last.extend(item.last);
            part.can_be_empty &= item.can_be_empty;
        }
        Ok(part)
    }

    fn atom(&mut self, depth: usize) -> Result<Part, Diagnostic> {
        if depth > MOST_NESTING || self.query.positions.len() >= MOST_POSITIONS {
            Err(self
                .mistake(&format!("a query can have {MOST_POSITIONS} patterns, in {MOST_NESTING} levels of brackets")))
        } else if self.eat('.') {
            self.position(None)
        } else if self.eat('(') {
            let part = self.alternatives(depth + 1)?;
            self.eat(')').then_some(part).ok_or_else(|| self.mistake("expected `)`"))
        } else {
            let end = masked(self.rest).find('}').ok_or_else(|| self.mistake("this `{` is never closed"))?;
            let (pattern, rest) = (&self.rest[1..end], &self.rest[end + 1..]);
            self.rest = rest.trim_start();
            self.position(Some(pattern.trim()))
        }
    }

    fn position(&mut self, text: Option<&str>) -> Result<Part, Diagnostic> {
        let negated = text.and_then(|text| text.strip_prefix("not "));
        let pattern =
            negated.or(text).map(|text| LabelPattern::parse(self.whole, text, &mut self.query.names)).transpose()?;
        self.query.positions.push(Position {
            pattern,
            is_negated: negated.is_some(),
            next: Vec::new(),
            is_last: false,
        });
        let only = vec![self.query.positions.len() - 1];
        Ok(Part { first: only.clone(), last: only, can_be_empty: false })
    }

    fn link(&mut self, from: &[usize], to: &[usize]) {
        for &position in from {
            let next = &mut self.query.positions[position].next;
            next.extend(to);
            next.sort_unstable();
            next.dedup();
        }
    }

    fn eat(&mut self, symbol: char) -> bool {
        self.rest.strip_prefix(symbol).map(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn mistake(&self, message: &str) -> Diagnostic {
        Diagnostic::at(
            Span::within(self.whole, &self.rest[..self.rest.chars().next().map_or(0, char::len_utf8)]),
            message,
        )
    }
}
