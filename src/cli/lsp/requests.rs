//! The answer to each request.

use serde_json::{Map, Value, json};

use super::documents::{Documents, location, offset, range};
use crate::spec::{Candidate, Heading, Source, Span, Survey, formatted};

type Answer = Result<Value, String>;

struct Question<'a> {
    documents: &'a Documents,
    uri: &'a str,
    name: String,
    text: &'a str,
    offset: usize,
    details: &'a Value,
}

/// Nothing for a method that is not offered.
pub(super) fn answer(documents: &Documents, method: &str, details: &Value) -> Option<Answer> {
    let answer: fn(&Question<'_>) -> Answer = match method.strip_prefix("textDocument/")? {
        "completion" => |it| Ok(it.completion()),
        "hover" => |it| Ok(it.hover().into()),
        "definition" => |it| Ok(it.definition().into()),
        "references" => |it| Ok(it.references().into()),
        "documentSymbol" => |it| Ok(it.outline()),
        "rename" => |it| it.rename(),
        "formatting" => |it| it.formatting(),
        _ => return None,
    };
    let uri = details["textDocument"]["uri"].as_str().unwrap_or_default();
    let Some((name, text)) = documents.get(uri) else { return Some(Err(format!("{uri} is not open"))) };
    Some(answer(&Question { documents, uri, name, text, offset: offset(text, &details["position"]), details }))
}

impl Question<'_> {
    fn survey(&self) -> Survey {
        Survey::of(&self.name, self.text, self.documents)
    }

    fn range(&self, bytes: std::ops::Range<usize>) -> Value {
        range(&Source::new("", self.text), Span::default().part(bytes))
    }

    fn completion(&self) -> Value {
        let (word, candidates) = Survey::completions(&self.name, self.text, self.documents, self.offset);
        let word = self.range(word);
        let item = |Candidate { text, what }| {
            let written = text.replace('\\', "\\\\").replace('"', "\\\"");
            json!({"label": text, "detail": what, "textEdit": {"range": word, "newText": written}})
        };
        candidates.into_iter().map(item).collect()
    }

    fn hover(&self) -> Option<Value> {
        let survey = self.survey();
        let (name, declared) = survey.name_at(self.offset)?;
        let [what, written, comments] = survey.description(declared)?;
        let text = format!(
            "`{}` is {what}\n\n```ron\n{written}\n```\n{comments}",
            survey.source.written(name).trim_matches('`')
        );
        Some(json!({"contents": {"kind": "markdown", "value": text}, "range": range(&survey.source, name)}))
    }

    fn definition(&self) -> Option<Value> {
        let survey = self.survey();
        location(&survey.source, self.uri, survey.name_at(self.offset)?.1)
    }

    fn references(&self) -> Option<Value> {
        let survey = self.survey();
        let (_, declared) = survey.name_at(self.offset)?;
        let is_wanted = |span: &Span| *span != declared || self.details["context"]["includeDeclaration"] != false;
        Some(
            survey
                .references(declared)
                .filter(is_wanted)
                .filter_map(|it| location(&survey.source, self.uri, it))
                .collect(),
        )
    }

    fn outline(&self) -> Value {
        let survey = self.survey();
        let symbol = |Heading { name, what, whole, name_span }| {
            // The protocol's numbers for kinds of symbol.
            let kinds =
                [("constants", 14), ("enums", 10), ("classes", 5), ("objects", 19), ("tables", 18), ("events", 24)];
            let kind = kinds.into_iter().find(|(section, _)| *section == what).map_or(12, |(_, kind)| kind);
            let [whole, name_span] = [whole, name_span].map(|span| range(&survey.source, span));
            json!({"name": name, "detail": what, "kind": kind, "range": whole, "selectionRange": name_span})
        };
        survey.outline().into_iter().map(symbol).collect()
    }

    fn rename(&self) -> Answer {
        let survey = self.survey();
        let (places, written) =
            survey.rename(self.offset, self.details["newName"].as_str().unwrap_or_default(), self.documents)?;
        let mut changes = Map::new();
        for place in places.into_iter().filter_map(|span| location(&survey.source, self.uri, span)) {
            let edits = changes.entry(place["uri"].as_str().unwrap_or_default()).or_insert(json!([]));
            edits
                .as_array_mut()
                .into_iter()
                .for_each(|all| all.push(json!({"range": place["range"], "newText": written})));
        }
        Ok(json!({"changes": changes}))
    }

    fn formatting(&self) -> Answer {
        let new = formatted(&self.name, self.text).map_err(|problems| problems.headline())?;
        let mut whole = self.range(0..self.text.len());
        // Neovim adds a line break of its own, unless the edit reaches past the last line.
        if let Some(line) = whole["end"]["line"].as_u64().filter(|_| whole["end"]["character"] != 0) {
            whole["end"] = json!({"line": line + 1, "character": 0});
        }
        Ok((new != self.text).then(|| json!({"range": whole, "newText": new})).into_iter().collect())
    }
}
