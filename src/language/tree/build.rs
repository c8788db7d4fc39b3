//! Arranges tokens into a tree, and carries on after any mistake. It knows RON, and nothing of specs.

use super::tokens::{Token, tokens};
use super::{Bracket, Element, Kind, Mistakes};
use crate::diagnostics::Diagnostic;
use crate::source::{SourceFile, Span};

pub(crate) const MOST_NESTED_STATEMENTS: usize = 64;
/// A statement inside another takes up to four.
const MOST_NESTED_BRACKETS: usize = 4 * (MOST_NESTED_STATEMENTS + 4);

pub(crate) fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::at(span, format!("this is nested too deeply: the limit is {MOST_NESTED_STATEMENTS} statements"))
}

pub(super) fn build(file: &SourceFile, allows_last_comma: bool) -> (Vec<Element>, Mistakes) {
    let tokens = tokens(&file.text);
    let mut builder = Builder {
        file,
        tokens: &tokens,
        taken: 0,
        elements: Vec::with_capacity(tokens.len() * 3 / 2),
        parent: 0,
        open: Vec::new(),
        unmatched: [0; 3],
        is_recovering: false,
        mistakes: Mistakes::default(),
    };
    let mut unclosed = Mistakes::default();
    for &token in &tokens {
        let start = builder.span(token).part(0..1);
        match token.kind {
            Kind::Open(bracket) => builder.unmatched[bracket as usize] += 1,
            Kind::Close(bracket) => builder.unmatched[bracket as usize] -= 1,
            Kind::UnclosedString => unclosed.add(Diagnostic::at(start, "this string has no closing quote")),
            Kind::UnclosedComment => unclosed.add(Diagnostic::at(start.part(0..2), "this comment has no closing `*/`")),
            _ => {}
        }
    }
    builder.file(allows_last_comma);
    // Such a token swallows brackets, so whatever else seems wrong may not be.
    let mistakes = if unclosed.problems.is_empty() { builder.mistakes } else { unclosed.only() };
    (builder.elements, mistakes)
}

struct Builder<'a> {
    file: &'a SourceFile,
    tokens: &'a [Token],
    taken: usize,
    elements: Vec<Element>,
    parent: u32,
    open: Vec<Bracket>,
    /// For each kind of bracket, the openers less the closers in the whole file. It tells one that is missing from
    /// one too many.
    unmatched: [isize; 3],
    /// From a mistake to the next comma or bracket, further mistakes are most likely the same one.
    is_recovering: bool,
    mistakes: Mistakes,
}

impl<'a> Builder<'a> {
    fn file(&mut self, allows_last_comma: bool) {
        self.elements.push(Element::new(Kind::File, 0, 0));
        while self.peek(0).is_some_and(|token| self.written(token) == "#") {
            self.attribute();
        }
        while self.peek(0).is_some_and(|token| !starts_value(token.kind)) {
            self.skip();
        }
        if self.peek(0).is_some() {
            self.value();
        }
        while allows_last_comma && self.is_at(0, Kind::Comma) {
            self.take();
        }
        if let Some(token) = self.peek(0) {
            let help = "an earlier bracket may close too soon".to_owned();
            self.report(Diagnostic::at(self.span(token), "there is more text after the end").help(help));
            self.start(Kind::Error);
            while self.peek(0).is_some() {
                self.take();
            }
            self.finish();
        }
        self.take_trivia();
        self.finish();
    }

    /// `#![enable(..)]`
    fn attribute(&mut self) {
        let id = self.start(Kind::Attribute);
        while self.peek(0).is_some() && self.take().kind != Kind::Close(Bracket::Square) {}
        self.finish();
        let Element { start, end, .. } = self.elements[id];
        let whole = Token { kind: Kind::Attribute, start, end };
        if let Err(error) = ron::Deserializer::from_str(self.written(whole)) {
            let help = "a comment starts with `//`".to_owned();
            let problem = Diagnostic::at(self.span(whole).part(0..1), super::ron_message(&error.code));
            self.mistakes.add(problem.help((!self.written(whole).starts_with("#!")).then_some(help)));
            self.mistakes.is_unreadable = true;
        }
    }

    fn value(&mut self) {
        let Some(token) = self.peek(0) else { return };
        let is_word = token.kind == Kind::Word;
        match token.kind {
            Kind::Open(bracket) => self.group(bracket, false),
            _ if is_word && self.is_at(1, Kind::Open(Bracket::Round)) => self.group(Bracket::Round, true),
            // RON reads `Some x` as `Some(x)`.
            _ if is_word && self.written(token) == "Some" && self.peek(1).is_some_and(|it| self.can_be_wrapped(it)) => {
                self.start(Kind::Record);
                self.take();
                self.value();
                self.finish();
            }
            _ => _ = self.take(),
        }
    }

    fn can_be_wrapped(&self, token: Token) -> bool {
        starts_value(token.kind) && self.written(token) != "Some"
    }

    fn group(&mut self, bracket: Bracket, has_keyword: bool) {
        if self.open.len() == MOST_NESTED_BRACKETS {
            return self.skip_deep_group();
        }
        self.start([Kind::Record, Kind::List, Kind::Map][bracket as usize]);
        if has_keyword {
            self.take();
        }
        let opener = self.take();
        self.open.push(bracket);
        let is_closed = self.items(bracket);
        self.open.pop();
        self.is_recovering = false;
        if !is_closed {
            self.unmatched[bracket as usize] -= 1;
            let message = format!("this `{}` is never closed", self.written(opener));
            self.report(
                Diagnostic::at(self.span(opener), message).help(format!("a `{}` is missing", bracket.closer())),
            );
        }
        self.finish();
    }

    /// Says whether it found the closing bracket.
    fn items(&mut self, bracket: Bracket) -> bool {
        let mut needs_comma = false;
        while let Some(token) = self.peek(0) {
            match token.kind {
                Kind::Close(closer) if closer == bracket => {
                    self.take();
                    return true;
                }
                Kind::Close(closer) if self.unmatched[closer as usize] < 0 && self.unmatched[bracket as usize] > 0 => {
                    self.unmatched[closer as usize] += 1;
                    self.unmatched[bracket as usize] -= 1;
                    let message = format!("expected `{}`, found `{}`", bracket.closer(), closer.closer());
                    self.report(Diagnostic::at(self.span(token), message));
                    self.take();
                    return true;
                }
                Kind::Close(closer) if self.unmatched[closer as usize] >= 0 && self.open.contains(&closer) => break,
                Kind::Comma if needs_comma || self.is_recovering => {
                    self.take();
                    (needs_comma, self.is_recovering) = (false, false);
                }
                // A second comma follows a last item and its comma, if the bracket between them is missing.
                Kind::Comma if self.unmatched[bracket as usize] > 0 => break,
                kind if starts_value(kind) => {
                    if needs_comma {
                        self.missing_comma(token);
                    }
                    self.item();
                    needs_comma = true;
                }
                _ => self.skip(),
            }
        }
        false
    }

    fn missing_comma(&mut self, next: Token) {
        let previous = self.elements.last().filter(|it| it.parent == self.parent).map(|it| it.kind);
        let may_be_key = matches!(
            (previous, self.open.last()),
            (Some(Kind::Word), Some(Bracket::Round)) | (Some(Kind::String), Some(Bracket::Curly))
        );
        let expected = if may_be_key { "`:`, a comma" } else { "a comma" };
        let problem = Diagnostic::at(self.span(next), format!("expected {expected} or a closing bracket"));
        // What follows is read as if the comma were there, so nothing is lost.
        self.elements[self.parent as usize].is_flawed = true;
        if !std::mem::replace(&mut self.is_recovering, true) {
            self.mistakes.add(problem);
        }
    }

    fn item(&mut self) {
        let is_key = self.peek(0).is_some_and(|token| !matches!(token.kind, Kind::Open(_)));
        if !is_key || !self.is_at(1, Kind::Colon) {
            return self.value();
        }
        self.start(Kind::Entry);
        self.take();
        let colon = self.take();
        while self.is_at(0, Kind::Stray) || self.is_at(0, Kind::Colon) {
            self.skip();
        }
        if self.peek(0).is_some_and(|token| starts_value(token.kind)) && !self.is_at(1, Kind::Colon) {
            self.value();
        } else {
            self.report(Diagnostic::at(self.span(colon), "expected a value after this `:`"));
        }
        self.finish();
    }

    /// Passes over a token that has no place here.
    fn skip(&mut self) {
        self.start(Kind::Error);
        let token = self.take();
        self.finish();
        let written = self.written(token);
        let problem = if let Kind::Close(bracket) = token.kind {
            self.unmatched[bracket as usize] += 1;
            Diagnostic::at(self.span(token), format!("this `{written}` closes nothing"))
        } else {
            let help = match written {
                "=" => Some("did you mean `:`?"),
                ";" => Some("did you mean `,`?"),
                "#" => Some("a comment starts with `//`"),
                "'" | "“" | "”" | "„" | "‘" | "’" => Some("a string stands between plain double quotes"),
                _ => None,
            };
            let shown = if written == "'" { written.to_owned() } else { written.escape_debug().to_string() };
            Diagnostic::at(self.span(token), format!("unexpected character `{shown}`")).help(help.map(str::to_owned))
        };
        self.report(problem);
    }

    fn skip_deep_group(&mut self) {
        self.start(Kind::Error);
        let first = self.take();
        let mut depth = usize::from(first.kind != Kind::Word);
        while self.peek(0).is_some() {
            match self.take().kind {
                Kind::Open(_) => depth += 1,
                Kind::Close(_) if depth <= 1 => break,
                Kind::Close(_) => depth -= 1,
                _ => {}
            }
        }
        self.finish();
        self.mistakes = Mistakes { problems: vec![too_deep(self.span(first))], ..Mistakes::default() }.only();
    }

    fn report(&mut self, problem: Diagnostic) {
        self.elements[self.parent as usize].is_flawed = true;
        self.mistakes.damage.extend(problem.span.map(|span| span.start));
        if !std::mem::replace(&mut self.is_recovering, true) {
            self.mistakes.add(problem);
        }
    }

    fn start(&mut self, kind: Kind) -> usize {
        self.take_trivia();
        let id = self.elements.len();
        self.elements.push(Element::new(kind, self.offset(), self.parent));
        self.parent = id as u32;
        id
    }

    fn finish(&mut self) {
        let (end, after) = (self.offset(), self.elements.len() as u32);
        let element = &mut self.elements[self.parent as usize];
        (element.end, element.after) = (end, after);
        self.parent = element.parent;
    }

    /// There must be a next token.
    fn take(&mut self) -> Token {
        self.take_trivia();
        self.take_any()
    }

    fn take_trivia(&mut self) {
        while self.tokens.get(self.taken).is_some_and(|token| token.kind.is_trivia()) {
            self.take_any();
        }
    }

    fn take_any(&mut self) -> Token {
        let token = self.tokens[self.taken];
        let after = self.elements.len() as u32 + 1;
        self.elements.push(Element { end: token.end, after, ..Element::new(token.kind, token.start, self.parent) });
        self.taken += 1;
        token
    }

    fn peek(&self, ahead: usize) -> Option<Token> {
        self.tokens[self.taken..].iter().filter(|token| !token.kind.is_trivia()).nth(ahead).copied()
    }

    fn is_at(&self, ahead: usize, kind: Kind) -> bool {
        self.peek(ahead).is_some_and(|token| token.kind == kind)
    }

    fn offset(&self) -> u32 {
        self.tokens.get(self.taken).map_or(self.file.text.len() as u32, |token| token.start)
    }

    fn span(&self, token: Token) -> Span {
        Span { file: self.file.id, start: token.start as usize, end: token.end as usize }
    }

    fn written(&self, token: Token) -> &'a str {
        &self.file.text[token.start as usize..token.end as usize]
    }
}

fn starts_value(kind: Kind) -> bool {
    matches!(kind, Kind::String | Kind::UnclosedString | Kind::Number | Kind::Word | Kind::Open(_))
}
