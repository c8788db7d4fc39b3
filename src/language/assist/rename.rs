//! Renames a name in all the specs that share a file with it, or not at all.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Survey;
use crate::check::SCENARIO;
use crate::lexer::{is_name, written_name};
use crate::load::{Disk, Overlay};
use crate::model::Spec;
use crate::source::{FileId, Origin, Span};

/// A place in a file, whichever spec that is read as part of.
type Spot = (PathBuf, usize);

impl Survey {
    /// The places to write the new name in, and how. It is refused unless the spec then means the same.
    pub fn rename(
        &self,
        file: FileId,
        offset: usize,
        new: &str,
        disk: &dyn Disk,
    ) -> Result<(Vec<Span>, String), String> {
        let (mut places, written) = Self::rename_in_all(&[self], file, offset, new, disk)?;
        Ok((places.remove(0), written))
    }

    /// The same for several specs, with the places in each. The offset is in the first.
    pub fn rename_in_all(
        surveys: &[&Self],
        file: FileId,
        offset: usize,
        new: &str,
        disk: &dyn Disk,
    ) -> Result<(Vec<Vec<Span>>, String), String> {
        let (name, declared) = surveys[0].name_in(file, offset).ok_or("there is no name here")?;
        if surveys[0].source.file(declared.file).origin == Origin::Library {
            return Err("this is built in".to_owned());
        }
        let is_scenario = surveys[0].description(declared).is_some_and(|[what, ..]| what == SCENARIO);
        let new = new.trim().trim_matches('`');
        let written = if is_scenario || is_name(new) { new.into() } else { written_name(new) };
        let written = written.replace('\\', "\\\\").replace('"', "\\\"");

        // A use in a shared file can go with one declaration here and another there, and then both are renamed.
        let files = Vec::from_iter(surveys.iter().map(|it| it.identities(disk)));
        let spot = |survey: usize, span: &Span| (files[survey][span.file.index()].clone(), span.start);
        let (mut spots, mut places) = (BTreeSet::<Spot>::from([spot(0, &name)]), Vec::new());
        let mut known = 0;
        while std::mem::replace(&mut known, spots.len()) < spots.len() {
            places.clear();
            for (at, survey) in surveys.iter().enumerate() {
                let reached = survey.mentions.iter().filter(|(span, _)| spots.contains(&spot(at, span)));
                let declarations = BTreeSet::from_iter(reached.map(|(_, declared)| *declared));
                let own = survey.mentions.iter().filter(|(_, declared)| declarations.contains(declared));
                places.push(Vec::from_iter(own.map(|(span, _)| *span)));
                spots.extend(places[at].iter().map(|span| spot(at, span)));
            }
        }
        for (at, survey) in
            surveys.iter().enumerate().filter(|(at, _)| spots.iter().any(|(file, _)| files[*at].contains(file)))
        {
            survey.check_rename(&places[at], &written, disk)?;
        }
        Ok((places, written))
    }

    /// By the number of each file.
    pub fn identities(&self, disk: &dyn Disk) -> Vec<PathBuf> {
        self.source.files().iter().map(|file| disk.identity(Path::new(&file.name))).collect()
    }

    fn check_rename(&self, places: &[Span], written: &str, disk: &dyn Disk) -> Result<(), String> {
        let name = &self.source.name;
        // In a string that cannot be read, a use would be missed.
        let spec = Spec::load(name, &self.source.text, disk, &[]).map_err(|problems| {
            let file = problems.items[0].span.map(|it| format!(" in {}", problems.source.short_name(it.file)));
            format!("mend this first{}: {}", file.unwrap_or_default(), problems.headline())
        })?;
        if !places.iter().all(|&it| spec.is_editable(it)) {
            return Err(format!("in {}, this is built in", self.source.short_name(FileId::MAIN)));
        }
        let text_of = |file| {
            let mut text = spec.source.file(file).text.clone();
            places.iter().rev().filter(|it| it.file == file).for_each(|it| text.replace_range(it.range(), written));
            text
        };
        let (renamed, text) = (Overlay { spec: &spec, text_of: &text_of }, text_of(FileId::MAIN));
        Spec::load(name, &text, &renamed, &[]).map_err(|problems| {
            format!("`{}` is taken or cannot stand here; with it, {}", written.trim_matches('`'), problems.headline())
        })?;
        match Self::of(name, &text, &renamed).bindings() == self.bindings() {
            true => Ok(()),
            false => Err(format!("`{}` would hide another name, or be hidden by it", written.trim_matches('`'))),
        }
    }

    /// For each mention in the user's files in turn, which declaration it goes with.
    fn bindings(&self) -> Vec<usize> {
        let own = || self.mentions.iter().filter(|(span, _)| self.source.file(span.file).origin != Origin::Library);
        let declarations = Vec::from_iter(BTreeSet::from_iter(own().map(|(_, declared)| declared)));
        own().map(|(_, declared)| declarations.partition_point(|it| *it < declared)).collect()
    }
}
