//! The small edits that a repair is made of. They undo the slips that people make, and know nothing of any spec.

mod expressions;
mod structure;
mod vocabulary;

use rustc_hash::FxHashSet;

use crate::spec::editing::Splice;
use crate::spec::{Purpose, ScenarioKind, Span, Spec};
use vocabulary::Vocabulary;

#[derive(Clone, Debug)]
pub(super) struct Edit {
    /// Absent for an edit of an effect or of an initial value.
    pub scenario: Option<usize>,
    pub splice: Splice,
    pub description: String,
    pub size: Size,
    /// Its size, and more if it is an unlikely slip or an easy way out.
    pub cost: f64,
    /// The signatures of a request that it rewrites.
    pub replaced: Vec<usize>,
}

/// Smaller slips are the likelier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Size {
    /// One word or symbol.
    Word,
    /// A part of an expression, or one pattern of several.
    Phrase,
    /// A pattern or statement added, dropped or moved.
    Clause,
    /// A new statement or condition.
    Invention,
}

/// Some are no valid spec. Scenarios for which `is_on` fails get no edit but that of switching them on.
pub(super) fn edits(spec: &Spec, is_on: impl Fn(usize) -> bool) -> Vec<Edit> {
    let text = spec.file_text();
    let mut editor = Editor { spec, text, scenario: None, words: Vocabulary::default(), edits: Vec::new() };
    for (id, scenario) in spec.scenarios.iter().enumerate().filter(|(_, it)| it.span.start < text.len()) {
        (editor.scenario, editor.words) = (Some(id), Vocabulary::of_scenario(spec, scenario));
        if !is_on(id) {
            editor.switch_on(scenario);
            continue;
        }
        scenario.expressions().into_iter().for_each(|(_, expr)| editor.expression(expr));
        editor.structure(scenario);
        let requests: Vec<_> = scenario.patterns().into_iter().filter(|it| it.purpose == Purpose::Request).collect();
        for edit in editor.edits.iter_mut().filter(|edit| edit.scenario == Some(id)) {
            let span = edit.splice.span;
            let touched =
                requests.iter().filter(|it| span.start < it.pattern.span.end && it.pattern.span.start < span.end);
            edit.replaced = touched.flat_map(|it| it.pattern.signatures.clone()).collect();
        }
    }
    editor.scenario = None;
    for signature in &spec.signatures {
        editor.words = Vocabulary::of_effect(spec, signature);
        editor.effect(signature);
    }
    editor.words = Vocabulary::of_spec(spec);
    let initial = spec.objects.iter().flat_map(|object| &object.init).map(|(_, value)| value);
    initial.chain(spec.definitions.iter().map(|it| &it.formula.body)).for_each(|expr| editor.expression(expr));
    let (mut edits, mut seen) = (editor.edits, FxHashSet::default());
    edits.sort_by_key(|edit| edit.size);
    edits.retain(|edit| text[edit.splice.span.range()] != edit.splice.text && seen.insert(edit.splice.clone()));
    edits
}

struct Editor<'a> {
    spec: &'a Spec,
    text: &'a str,
    scenario: Option<usize>,
    words: Vocabulary,
    edits: Vec<Edit>,
}

impl<'a> Editor<'a> {
    fn add(&mut self, size: Size, splice: Splice, deed: String) {
        let owner = self.scenario.map(|it| format!("In {}", self.spec.scenarios[it].name));
        let description =
            format!("{}, {deed}", owner.unwrap_or_else(|| format!("On line {}", self.spec.source.line(splice.span))));
        let kind = self.scenario.map(|it| self.spec.scenarios[it].kind);
        let stars = splice.text.matches('*').count().saturating_sub(self.written(splice.span).matches('*').count());
        // Nearly any defect can be assumed away, or defined away in an effect.
        let way_out = match kind {
            None => 1.0,
            Some(ScenarioKind::Assumption) if size > Size::Word => 0.5,
            _ => 0.0,
        };
        let cost = [1.0, 1.5, 2.0, 2.5][size as usize] + way_out + 0.4 * stars as f64;
        self.edits.push(Edit { scenario: self.scenario, splice, description, size, cost, replaced: Vec::new() });
    }

    /// Replaces `part`, and describes that by the `whole` around it.
    fn change(&mut self, size: Size, whole: Span, part: Span, new: &str) {
        let changed = [&self.text[whole.start..part.start], new, &self.text[part.end..whole.end]].concat();
        let changed = changed.split_whitespace().collect::<Vec<_>>().join(" ");
        self.add(size, Splice::new(part, new), format!("change `{}` to `{changed}`", self.spec.source.quote(whole)));
    }

    fn written(&self, span: Span) -> &'a str {
        &self.text[span.range()]
    }
}
