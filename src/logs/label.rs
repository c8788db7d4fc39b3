//! The parts of an event's text: `a -> b.name(1, 2)`, `name(1, 2)` or `NAME !1 !2`. Anything else is all name.

use smallvec::SmallVec;

/// CADP's internal action.
pub(crate) const HIDDEN: &str = "i";

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Label<'a> {
    pub route: Option<[&'a str; 2]>,
    pub name: &'a str,
    /// Absent where there is no list at all, which in a pattern accepts any.
    pub values: Option<SmallVec<[&'a str; 4]>>,
}

impl<'a> Label<'a> {
    pub fn parse(text: &'a str) -> Self {
        let text = text.trim();
        let (head, values) = match text.find(['(', '!']).map(|at| text.split_at(at)) {
            Some((head, rest)) if rest.starts_with('!') => (head, Some(split_outside(&rest[1..], '!'))),
            Some((head, rest)) if rest.ends_with(')') => (head, Some(split_outside(&rest[1..rest.len() - 1], ','))),
            _ => (text, None),
        };
        let message = head.split_once("->").and_then(|(sender, rest)| Some((sender, rest.rsplit_once('.')?)));
        match message {
            Some((sender, (receiver, name))) => {
                Self { route: Some([sender.trim(), receiver.trim()]), name: name.trim(), values }
            }
            None => Self { route: None, name: head.trim(), values },
        }
    }

    pub fn values(&self) -> &[&'a str] {
        self.values.as_deref().unwrap_or_default()
    }

    /// The sender, the receiver and the values.
    pub fn terms(&self) -> impl Iterator<Item = &'a str> + '_ {
        self.route.iter().flatten().chain(self.values()).map(|term| unquoted(term))
    }

    /// As a spec prints the event.
    pub fn in_our_style(&self) -> String {
        let route = self.route.map(|[sender, receiver]| format!("{sender} -> {receiver}.")).unwrap_or_default();
        format!("{route}{}({})", self.name, self.values().join(", "))
    }
}

pub(super) fn unquoted(term: &str) -> &str {
    term.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(term)
}

/// Splits at a separator, except inside brackets and quotes.
pub(super) fn split_outside(text: &str, separator: char) -> SmallVec<[&str; 4]> {
    let (mut depth, mut is_quoted) = (0_usize, false);
    let is_break = |letter: char| {
        match letter {
            '"' => is_quoted = !is_quoted,
            '(' | '[' | '{' if !is_quoted => depth += 1,
            ')' | ']' | '}' if !is_quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        letter == separator && depth == 0 && !is_quoted
    };
    text.split(is_break).map(str::trim).filter(|_| !text.trim().is_empty()).collect()
}
