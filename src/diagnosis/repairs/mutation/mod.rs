//! The small edits that a repair is made of. They undo the slips that people make, and know nothing of any spec.

mod expressions;
mod pool;
mod structure;
#[cfg(test)]
mod tests;
mod vocabulary;

use checker::budget;
use language::{Purpose, Scenario, ScenarioKind, Span, Spec};
use rustc_hash::FxHashSet;

use crate::subject::Subject;
use vocabulary::{Dictionary, Vocabulary};

#[derive(Clone, Debug)]
pub(crate) struct Edit {
    pub subject: Subject,
    pub change: language::Edit,
    pub description: String,
    pub size: Size,
    /// Its size, and more if it is an unlikely slip or an easy way out.
    pub cost: f64,
    /// The signatures of a request that it rewrites.
    pub replaced: Vec<usize>,
}

/// Smaller slips are the likelier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Size {
    /// One word or symbol.
    Word,
    /// A part of an expression, or one pattern of several.
    Phrase,
    /// A pattern or statement added, dropped or moved.
    Clause,
    /// A new statement or condition.
    Invention,
}

pub(crate) struct Edits {
    /// Some are no valid spec.
    pub list: Vec<Edit>,
    /// Whether some place was offered only the nearest of the names or patterns that could stand there.
    pub is_vocabulary_cut: bool,
}

/// Scenarios for which `is_on` fails get no edit but that of switching them on.
pub(crate) fn edits(spec: &Spec, is_on: impl Fn(usize) -> bool) -> Edits {
    edits_from(&Dictionary::of(spec), is_on)
}

fn edits_from(dictionary: &Dictionary<'_>, is_on: impl Fn(usize) -> bool) -> Edits {
    let spec = dictionary.spec;
    let mut editor = Editor {
        spec,
        subject: Subject::Start(0),
        words: Vocabulary::default(),
        is_vocabulary_cut: false,
        edits: Vec::new(),
    };
    for (id, scenario) in spec.scenarios.iter().enumerate().filter(|(_, it)| spec.is_editable(it.span)) {
        editor.subject = Subject::Scenario(id);
        if !is_on(id) {
            editor.switch_on(scenario);
            continue;
        }
        let first = editor.edits.len();
        editor.speak(dictionary.for_scenario(scenario));
        let pieces = scenario.expressions().into_iter().flat_map(|(_, expr)| expr.pieces());
        pieces.filter(|it| spec.is_editable(it.span)).for_each(|expr| editor.expression(expr));
        editor.structure(scenario);
        note_replaced_requests(scenario, &mut editor.edits[first..]);
    }
    for (id, signature) in spec.signatures.iter().enumerate().filter(|(_, it)| !it.effect.is_empty()) {
        editor.subject = Subject::Effect(id);
        editor.speak(dictionary.for_effect(signature));
        editor.effect(signature);
    }
    let initial = spec
        .objects
        .iter()
        .enumerate()
        .flat_map(|(id, it)| it.init.iter().map(move |(_, value)| (Subject::Start(id), &[][..], value)));
    let defined = spec
        .definitions
        .iter()
        .enumerate()
        .map(|(id, it)| (Subject::Definition(id), &it.formula.parameters[..], &it.formula.body));
    for (subject, parameters, expr) in initial.chain(defined) {
        editor.subject = subject;
        editor.speak(dictionary.for_declaration(parameters, expr));
        editor.expression(expr);
    }
    let (mut list, mut seen) = (editor.edits, FxHashSet::default());
    list.sort_by_key(|edit| edit.size);
    list.retain(|Edit { change, .. }| {
        spec.source.written(change.span()) != change.new_text() && seen.insert(change.clone())
    });
    Edits { list, is_vocabulary_cut: editor.is_vocabulary_cut }
}

fn note_replaced_requests(scenario: &Scenario, edits: &mut [Edit]) {
    let requests = scenario.patterns().into_iter().filter(|it| it.purpose == Purpose::Request);
    let mut requests: Vec<_> = requests.map(|it| it.pattern).collect();
    requests.sort_by_key(|it| it.span);
    for edit in edits {
        let span = edit.change.span();
        let first = requests.partition_point(|it| (it.span.file, it.span.end) <= (span.file, span.start));
        let touched = requests[first..].iter().take_while(|it| it.span.file == span.file && it.span.start < span.end);
        edit.replaced = touched.flat_map(|it| it.signatures.clone()).collect();
    }
}

struct Editor<'a> {
    spec: &'a Spec,
    subject: Subject,
    words: Vocabulary,
    is_vocabulary_cut: bool,
    edits: Vec<Edit>,
}

impl Editor<'_> {
    fn speak(&mut self, words: Vocabulary) {
        budget::checkpoint();
        self.is_vocabulary_cut |= words.is_cut;
        self.words = words;
    }

    fn add(&mut self, size: Size, change: language::Edit, deed: String) {
        budget::checkpoint();
        let description = format!("In {}, {deed}.", self.subject.title(self.spec));
        let [stars, stars_before] =
            [change.new_text(), self.spec.source.written(change.span())].map(|text| text.matches('*').count());
        // Nearly any defect can be assumed away, or defined away in an effect.
        let way_out = match self.subject {
            Subject::Effect(_) | Subject::Start(_) => 1.45,
            Subject::Scenario(id) if self.spec.scenarios[id].kind == ScenarioKind::Assumption && size > Size::Word => {
                0.5
            }
            _ => 0.0,
        };
        let cost = [1.0, 1.5, 2.0, 2.5][size as usize] + way_out + 0.4 * stars.saturating_sub(stars_before) as f64;
        self.edits.push(Edit { subject: self.subject, change, description, size, cost, replaced: Vec::new() });
    }

    /// Describes a change by the `whole` around it.
    fn change(&mut self, size: Size, whole: Span, change: language::Edit) {
        let (source, part) = (&self.spec.source, change.span());
        let [before, after] = [Span { end: part.start, ..whole }, Span { start: part.end, ..whole }];
        let changed = one_line(&[source.written(before), change.new_text(), source.written(after)].concat());
        self.add(size, change, format!("change `{}` to `{changed}`", source.quote(whole)));
    }

    fn change_words(&mut self, size: Size, whole: Span, words: Span, new: &str) {
        self.change(size, whole, self.spec.replace_words(words, new));
    }

    fn change_expression(&mut self, size: Size, whole: Span, part: Span, new: &str) {
        self.change(size, whole, self.spec.replace_expression(part, new));
    }

    fn swap(&mut self, size: Size, first: Span, second: Span) {
        let [first_text, second_text] = [first, second].map(|span| self.spec.source.quote(span));
        self.add(size, self.spec.swap(first, second), format!("swap `{first_text}` and `{second_text}`"));
    }
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
