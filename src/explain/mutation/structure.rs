//! Edits of patterns, fields and statements.

use super::{Editor, Size};
use crate::spec::editing::{self, Splice};
use crate::spec::{Purpose, Scenario, ScenarioKind, Span, StatementKind, Term, Usage};

impl Editor<'_> {
    pub(super) fn switch_on(&mut self, scenario: &Scenario) {
        let fields = editing::fields(self.text, scenario.span);
        if let Some(&(_, value)) =
            fields.iter().find(|(name, _)| *name == "enabled" && scenario.kind != ScenarioKind::Test)
        {
            self.add(
                Size::Word,
                editing::remove(self.text, value),
                "drop `enabled: false`, to switch it on".to_owned(),
            );
            // The author wrote it, which makes it likelier than anything made up.
            self.edits.last_mut().into_iter().for_each(|edit| edit.cost = 0.5);
        }
    }

    pub(super) fn structure(&mut self, scenario: &Scenario) {
        for usage in scenario.patterns() {
            self.pattern(scenario, usage);
        }
        self.fields(
            scenario.span,
            &["trigger", "block", "interrupt"],
            &["strict: true", "retrigger: Restart", "retrigger: Ignore"],
        );
        self.fill_empty_lists(scenario);
        let mut extents = vec![None; scenario.statements.len()];
        for (id, statement) in scenario.statements.iter().enumerate().filter(|(_, it)| it.span != scenario.span) {
            let Some(extent) = editing::value_at(self.text, statement.span.start) else { continue };
            extents[id] = Some(extent);
            self.statement(scenario, statement.span, extent);
        }
        for (statement, extent) in scenario.statements.iter().zip(&extents) {
            let neighbours = extent.zip(extents.get(statement.extent.end).copied().flatten());
            if let Some((first, second)) = neighbours.filter(|(a, b)| self.text[a.end..b.start].trim() == ",") {
                self.swap(Size::Clause, first, second);
            }
            if matches!(statement.kind, StatementKind::Within(_)) && statement.span != scenario.span {
                self.fields(statement.span, &["block", "interrupt"], &["strict: true"]);
            }
        }
    }

    fn pattern(&mut self, scenario: &Scenario, Usage { purpose, pattern, .. }: Usage<'_>) {
        let (whole, guard) = (pattern.span, pattern.guard.as_ref());
        let before_guard =
            guard.map(|guard| self.text[..guard.span.start].trim_end().trim_end_matches("when").trim_end().len());
        let bare = Span { end: before_guard.unwrap_or(whole.end), ..whole };
        let values: Vec<_> = pattern
            .terms
            .iter()
            .filter_map(|(_, term)| if let Term::Value(it) = term { Some(it) } else { None })
            .collect();
        for (at, value) in values.iter().enumerate() {
            self.change(Size::Phrase, whole, value.span, "*");
            values[at + 1..]
                .iter()
                .filter(|it| it.of == value.of)
                .for_each(|it| self.swap(Size::Word, value.span, it.span));
        }
        let written = self.written(bare);
        let name =
            pattern.signatures.first().and_then(|&it| written.rmatch_indices(&*self.spec.signatures[it].name).next());
        for (at, name) in name.into_iter().filter(|(at, _)| !written[..*at].contains('(')) {
            let span = Span { start: bare.start + at, end: bare.start + at + name.len() };
            self.spec.signatures.iter().for_each(|other| self.change(Size::Word, whole, span, &other.name));
        }
        match guard {
            Some(guard) => self.change(Size::Clause, whole, Span { start: bare.end, end: guard.span.end }, ""),
            None => {
                for condition in self.words.conditions.clone() {
                    self.change(Size::Invention, whole, whole, &format!("{written} when {condition}"));
                }
            }
        }
        let string = editing::quoted(self.text, whole);
        let noun = format!("{purpose:?}").to_lowercase();
        for other in self.patterns_for(scenario, purpose == Purpose::Request) {
            let differences =
                other.split([' ', '(', ')', '.']).zip(written.split([' ', '(', ')', '.'])).filter(|(a, b)| a != b);
            self.change(if differences.count() == 1 { Size::Phrase } else { Size::Clause }, whole, bare, &other);
            if let Some(string) = string {
                self.add(
                    Size::Clause,
                    editing::extend(self.text, string, &other),
                    format!("add the {noun} `{other}` beside `{written}`"),
                );
            }
        }
        if let Some(string) = string {
            self.add(
                Size::Clause,
                editing::remove(self.text, string),
                format!("drop the {noun} `{}`", self.written(whole)),
            );
        }
    }

    fn statement(&mut self, scenario: &Scenario, keyword: Span, extent: Span) {
        let (word, quote) = (self.written(keyword), self.spec.source.quote(extent));
        if quote.len() < 160 {
            self.add(Size::Clause, editing::remove(self.text, extent), format!("drop `{quote}`"));
        }
        match word {
            "Sync" => self.fields(keyword, &["request", "block", "wait_for"], &["must: true", "priority: 1"]),
            "Alt" => {
                self.fields(keyword, &["block"], &["must: true"]);
                for (at, word) in self.written(extent).match_indices("Case") {
                    self.fields(
                        Span { start: extent.start + at, end: extent.start + at + word.len() },
                        &["request", "wait_for"],
                        &[],
                    );
                }
            }
            "Request" | "WaitFor" => {
                let (other, field) = if word == "Request" { ("WaitFor", "request") } else { ("Request", "wait_for") };
                self.change(Size::Phrase, extent, keyword, other);
                let operand =
                    self.text[keyword.end..extent.end - 1].trim().trim_start_matches('(').trim_end_matches(',');
                let blocks = self.patterns_for(scenario, false).into_iter().map(|it| format!("block: \"{it}\""));
                for more in blocks.chain(["must: true".to_owned(), "priority: 1".to_owned()]) {
                    self.add(
                        Size::Clause,
                        Splice::new(extent, format!("Sync({field}: {operand}, {more})")),
                        format!("add `{more}` to `{quote}`"),
                    );
                }
            }
            _ => {}
        }
        let place = if quote.len() < 80 {
            format!("`{quote}`")
        } else {
            format!("the `{word}` on line {}", self.spec.source.line(keyword))
        };
        for new in self.new_statements(scenario) {
            self.add(
                Size::Invention,
                editing::insert_before(self.text, extent, &new),
                format!("add `{new}` before {place}"),
            );
            if self.text[extent.end..].trim_start_matches([',', ' ', '\n']).starts_with(']') {
                self.add(
                    Size::Invention,
                    editing::insert_after(self.text, extent, &new),
                    format!("add `{new}` after {place}"),
                );
            }
        }
    }

    /// Puts a statement into each list of a scenario that has none.
    fn fill_empty_lists(&mut self, scenario: &Scenario) {
        let Some(extent) = editing::value_at(self.text, scenario.span.start) else { return };
        for start in self.written(extent).match_indices('[').map(|(at, _)| extent.start + at + 1) {
            let inside = Span { start, end: self.text.len() - self.text[start..].trim_start().len() };
            if !self.text[inside.end..].starts_with(']') {
                continue;
            }
            for new in self.new_statements(scenario) {
                let deed = format!("put `{new}` into the empty list on line {}", self.spec.source.line(inside));
                self.add(Size::Phrase, Splice::new(inside, new), deed);
            }
        }
    }

    fn new_statements(&self, scenario: &Scenario) -> Vec<String> {
        let waits = self.patterns_for(scenario, false).into_iter().map(|it| format!("WaitFor(\"{it}\")"));
        let requests = self.patterns_for(scenario, true).into_iter().flat_map(|it| {
            let owed =
                (scenario.kind == ScenarioKind::Assumption).then(|| format!("Sync(request: \"{it}\", must: true)"));
            owed.into_iter().chain([format!("Request(\"{it}\")")])
        });
        waits.chain(requests).collect()
    }

    /// Adds the fields of patterns and the flags that a scenario or statement lacks, and drops the flags that it has.
    fn fields(&mut self, keyword: Span, of_patterns: &[&str], flags: &[&str]) {
        let fields = editing::fields(self.text, keyword);
        let is_flag = |name| ["strict", "must", "priority", "retrigger", "until", "where"].contains(name);
        for (name, value) in fields.iter().filter(|(name, _)| is_flag(name)) {
            self.add(
                Size::Clause,
                editing::remove(self.text, *value),
                format!("drop `{name}: {}`", self.written(*value)),
            );
        }
        let Some(&(_, anchor)) = fields.iter().rfind(|(name, _)| !["body", "then"].contains(name)) else { return };
        let line = self.spec.source.line(anchor);
        let patterns = of_patterns
            .iter()
            .flat_map(|name| self.words.patterns.iter().map(move |(it, _)| format!("{name}: \"{it}\"")));
        let lacks = |field: &String| fields.iter().all(|(name, _)| field.split(':').next() != Some(name));
        for field in patterns.chain(flags.iter().map(|it| it.to_string())).filter(lacks).collect::<Vec<_>>() {
            self.add(
                Size::Clause,
                editing::insert_after(self.text, anchor, &field),
                format!("add `{field}` on line {line}"),
            );
        }
    }

    fn patterns_for(&self, scenario: &Scenario, requests: bool) -> Vec<String> {
        let fits = |signature: usize| !requests || scenario.kind.is_on(self.spec.signatures[signature].side);
        self.words.patterns.iter().filter(|(_, signature)| fits(*signature)).map(|(text, _)| text.clone()).collect()
    }
}
