//! The mistakes of an open file, in each spec that it is part of.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use lsp_types::{self as lsp, DiagnosticSeverity, Url};
use service::budget::Budget;
use service::engine::Config;
use service::spec::{Diagnostic, Disk, FileId, Source, Spec};

use super::Server;
use super::documents::{Lines, path_of};

/// Filling in the constants runs the spec's own expressions, which may take any time.
const TIMEOUT: Duration = Duration::from_secs(2);

impl Server {
    pub(super) fn diagnostics(&self, uri: &Url) -> Vec<lsp::Diagnostic> {
        let mut all = Vec::new();
        let roots = self.project.roots(&path_of(uri), &self.documents);
        for root in roots.iter().filter(|_| self.documents.0.contains_key(uri)) {
            let new = Vec::from_iter(self.in_spec(root, uri).into_iter().flatten().filter(|it| !all.contains(it)));
            all.extend(new);
        }
        all
    }

    fn in_spec(&self, root: &Path, uri: &Url) -> Option<Vec<lsp::Diagnostic>> {
        let (name, text) = (root.to_string_lossy(), self.documents.read(root).ok()?);
        let checked = Spec::load(&name, &text, &self.documents, &[]).map(Arc::new).and_then(|spec| {
            let compile = || service::compile(spec.clone(), &Config::new()).map(drop);
            Budget::new(Some(TIMEOUT), None).run(compile).unwrap_or(Ok(())).map(|()| spec)
        });
        let (source, problems, severity) = match &checked {
            Ok(spec) => (&spec.source, &spec.warnings, DiagnosticSeverity::WARNING),
            Err(problems) => (&problems.source, &problems.items, DiagnosticSeverity::ERROR),
        };
        let file = self.documents.file_in(source, uri)?;
        let lines = Lines::of(&source.file(file).text);
        let is_shown = |it: &&Diagnostic| file == FileId::MAIN || it.span.is_some_and(|span| span.file == file);
        let shown = |it| lsp::Diagnostic { severity: Some(severity), ..self.diagnostic(source, file, &lines, it) };
        Some(problems.iter().filter(is_shown).map(shown).collect())
    }

    /// A mistake in another file is shown at the start of this one, with a link.
    fn diagnostic(&self, source: &Source, file: FileId, lines: &Lines<'_>, problem: &Diagnostic) -> lsp::Diagnostic {
        let (here, elsewhere) = match problem.span {
            Some(span) if span.file != file => (None, Some((span, "it is here"))),
            span => (span, None),
        };
        let line = elsewhere.map(|(span, _)| format!("line {}: ", source.line_name(span))).unwrap_or_default();
        let related = elsewhere.into_iter().chain(problem.other.as_deref().copied()).filter_map(|(span, label)| {
            Some(lsp::DiagnosticRelatedInformation {
                location: self.documents.location(source, span)?,
                message: label.into(),
            })
        });
        lsp::Diagnostic {
            range: lines.range(here.unwrap_or_default().range()),
            source: Some("playout".to_owned()),
            message: format!("{line}{}", problem.headline()),
            related_information: Some(related.collect()),
            ..Default::default()
        }
    }
}
