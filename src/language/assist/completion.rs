//! What could be written at the cursor. A marker is put there, and the text is read as usual.

use std::ops::Range;

use super::Survey;
use crate::check::{CURSOR, Candidate};
use crate::source::FileId;
use crate::tree::shape::{Contents, Field, Shape};
use crate::tree::{Kind, Node};

/// What a string that is still being typed may lack, after its closing brackets.
const ENDINGS: [&str; 5] = ["", " = 0", " else 0", " then 0 else 0", "..0"];

impl Survey {
    /// The word at the offset, and all that could replace it. The editor picks those that begin as it does.
    /// `survey_with` reads the spec with another text for the file.
    pub fn completions(
        text: &str,
        offset: usize,
        survey_with: impl Fn(&str) -> (Self, FileId),
    ) -> (Range<usize>, Vec<Candidate>) {
        let before = text[..offset].trim_end_matches(unicode_ident::is_xid_continue);
        let after = text[offset..].trim_start_matches(unicode_ident::is_xid_continue);
        let marked = format!("{before}{CURSOR}{after}");
        let (survey, file) = survey_with(&marked);
        let mut candidates = match survey.trees.get(file.index()).map(|tree| tree.token_at(before.len())) {
            Some(word) if word.kind() == Kind::Word => outside_strings(word).unwrap_or_default(),
            Some(string) if string.kind() == Kind::String && survey.notes.candidates.is_empty() => {
                let (inside, rest) = marked.split_at(string.span().start + string.written().rfind('"').unwrap_or(0));
                let closers = closers(string.written());
                let completed = |ending| survey_with(&format!("{inside}{closers}{ending}{rest}")).0;
                let mut attempts = ENDINGS.into_iter().map(|ending| completed(ending).notes.candidates);
                attempts.find(|found| !found.is_empty()).unwrap_or_default()
            }
            _ => survey.notes.candidates.clone(),
        };
        candidates.sort();
        candidates.dedup_by(|a, b| a.text == b.text);
        (before.len()..text.len() - after.len(), candidates)
    }
}

fn closers(text: &str) -> String {
    let mut open = Vec::new();
    for letter in text.chars() {
        match letter {
            '(' => open.push(')'),
            '[' => open.push(']'),
            ')' | ']' => _ = open.pop(),
            _ => {}
        }
    }
    open.into_iter().rev().collect()
}

/// The fields that a record still lacks, or the keywords that a value can have.
fn outside_strings(word: Node<'_>) -> Option<Vec<Candidate>> {
    let is_head = |parent: &Node<'_>| parent.span().start == word.span().start;
    let item = word.parent().filter(is_head).unwrap_or(word);
    let parent = item.parent()?;
    let candidate = |text: &str, what| Candidate { text: text.to_owned(), what };
    let shape = match (parent.kind(), parent.shape()) {
        (Kind::Record, _) => {
            let lacking = fields(parent)?.iter().filter(|field| parent.written_field(field.name).is_none());
            return Some(lacking.map(|field| candidate(field.name, "a field")).collect());
        }
        (Kind::List, Some(Shape::List(item))) => *item,
        (Kind::Entry, _) => match (parent.parent()?, parent.key_and_value()?.0.written()) {
            (map, _) if let Some(Shape::Map { value, .. }) = map.shape() => *value,
            (record, name) => fields(record)?.iter().find(|field| field.name == name)?.shape,
        },
        _ => return None,
    };
    match shape {
        Shape::Record { forms, .. } => Some(forms.iter().map(|form| candidate(form.keyword, "a keyword")).collect()),
        Shape::Boolean => Some(["false", "true"].map(|text| candidate(text, "a keyword")).into()),
        _ => None,
    }
}

fn fields(record: Node<'_>) -> Option<&'static [Field]> {
    let Shape::Record { forms, .. } = record.shape()? else { return None };
    let form = forms.iter().find(|form| record.keyword().is_none_or(|keyword| keyword == form.keyword))?;
    if let Contents::Fields(fields) = form.contents { Some(fields) } else { None }
}
