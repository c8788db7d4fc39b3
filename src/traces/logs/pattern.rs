//! Patterns over labels. They read as a spec's do, but need no declarations, and `NAME !a !?x` is the same as
//! `NAME(a, ?x)`.

use std::borrow::Cow;

use language::{Diagnostic, Loose, Span};
use smallvec::SmallVec;

use super::label::{Label, in_backticks, masked, plain_number, unquoted};

/// By the slot of each captured name.
pub(super) type Captures<'a> = SmallVec<[Option<&'a str>; 4]>;

#[derive(Clone, Debug)]
pub struct LabelPattern {
    /// Absent for `*`.
    name: Option<String>,
    /// Whether the name was in backticks, and so may hold what would otherwise be values or a route.
    is_verbatim: bool,
    has_route: bool,
    arity: Option<usize>,
    /// The sender and receiver, if it has any, and then the values.
    terms: Vec<Term>,
    guard: Option<Loose>,
}

#[derive(Clone, Debug)]
enum Term {
    Any,
    Literal(String),
    Capture(usize),
    /// The value that an earlier pattern captured.
    Same(usize),
    /// Arithmetic on such values.
    Computed(Loose),
}

impl LabelPattern {
    /// `text` is a slice of `whole`, in which mistakes are placed. New captures are added to `names`.
    pub fn parse(whole: &str, text: &str, names: &mut Vec<String>) -> Result<Self, Diagnostic> {
        let (bare, guard) = masked(text).find(" when ").map_or((text, None), |at| (&text[..at], Some(&text[at + 6..])));
        let label = Label::parse_pattern(bare);
        if text.matches('`').count() == 1 {
            return Err(Diagnostic::at(Span::within(whole, text), "this has a backtick that is not closed"));
        }
        let verbatim = in_backticks(label.name);
        if label.name.is_empty() || verbatim.is_none() && label.name.contains(['(', ')', '?', '`']) {
            let help = "a pattern looks like `name(*, ?x)`, `a -> b.name` or `NAME !3 !?x`; a name with punctuation goes in backticks".to_owned();
            return Err(Diagnostic::at(Span::within(whole, text), "this is not an event pattern").help(help));
        }
        let earlier = names.len();
        let term = |text: &&str| match (
            text.strip_prefix('?').map(str::trim),
            names[..earlier].iter().position(|name| name == text),
        ) {
            _ if *text == "*" => Term::Any,
            _ if let Some(text) = in_backticks(text) => Term::Literal(text.to_owned()),
            (Some(name), _) => Term::Capture(names.iter().position(|it| it == name).unwrap_or_else(|| {
                names.push(name.to_owned());
                names.len() - 1
            })),
            (None, Some(slot)) => Term::Same(slot),
            (None, None) => match Loose::parse(text, &names[..earlier]) {
                Ok(sum) if sum.uses_captures() => Term::Computed(sum),
                _ => Term::Literal(unquoted(text).to_owned()),
            },
        };
        let terms = label.route.iter().flatten().chain(label.values()).map(term).collect();
        let condition = |guard: &str| {
            let place = Span::within(whole, guard);
            let moved = |it: Diagnostic| Diagnostic { span: it.span.map(|it| place.part(it.range())), ..it };
            Loose::parse(guard, names).map_err(moved)
        };
        Ok(Self {
            name: Some(verbatim.unwrap_or(unquoted(label.name)).to_owned()).filter(|_| label.name != "*"),
            is_verbatim: verbatim.is_some(),
            has_route: label.route.is_some(),
            arity: label.values.as_ref().map(SmallVec::len),
            terms,
            guard: guard.map(condition).transpose()?,
        })
    }

    /// For a pattern that stands alone, and so has at most this many captures.
    pub fn matches(&self, label: &str, captures: usize) -> bool {
        self.apply(&Label::parse(label), &Captures::from_elem(None, captures)).is_some()
    }

    /// The captures after a label that matches.
    pub(super) fn apply<'a>(&self, label: &Label<'a>, before: &Captures<'a>) -> Option<Captures<'a>> {
        let label = &*self.reading(label)?;
        let mut captures = before.clone();
        for (term, value) in self.paired(label) {
            match *term {
                Term::Capture(slot) => captures[slot] = Some(value),
                Term::Same(slot) if before[slot].map(plain_number) != Some(plain_number(value)) => return None,
                Term::Computed(ref sum) if !sum.comes_to(value, before) => return None,
                _ => {}
            }
        }
        self.guard.as_ref().is_none_or(|guard| guard.holds(&captures)).then_some(captures)
    }

    /// Whether it matches, as far as can be told with no captured values.
    pub(super) fn fits(&self, label: &Label<'_>) -> bool {
        self.reading(label).is_some()
    }

    /// The parts of a label that fits, as this pattern tells them apart.
    fn reading<'l, 'a>(&self, label: &'l Label<'a>) -> Option<Cow<'l, Label<'a>>> {
        let label = match &self.name {
            Some(name) if self.is_verbatim => Cow::Owned(label.with_name(name)?),
            Some(name) if name != label.name => return None,
            _ => Cow::Borrowed(label),
        };
        let fits = (!self.has_route || label.route.is_some())
            && self.arity.is_none_or(|arity| arity == label.values().len())
            && self
                .paired(&label)
                .all(|(term, value)| !matches!(term, Term::Literal(text) if plain_number(text) != plain_number(value)));
        fits.then_some(label)
    }

    /// The values that it needs a label to repeat.
    pub(super) fn wanted<'a>(&self, captures: &Captures<'a>) -> Captures<'a> {
        self.terms
            .iter()
            .filter_map(|term| if let Term::Same(slot) = term { Some(captures[*slot].map(plain_number)) } else { None })
            .collect()
    }

    /// What a label that fits has in those positions.
    pub(super) fn offered<'a>(&self, label: &Label<'a>) -> Captures<'a> {
        let label = self.reading(label).unwrap_or(Cow::Borrowed(label));
        self.paired(&label)
            .filter(|(term, _)| matches!(term, Term::Same(_)))
            .map(|(_, value)| Some(plain_number(value)))
            .collect()
    }

    fn paired<'s, 'a>(&'s self, label: &'s Label<'a>) -> impl Iterator<Item = (&'s Term, &'a str)> {
        self.terms.iter().zip(label.terms().skip(if label.route.is_some() && !self.has_route { 2 } else { 0 }))
    }
}
