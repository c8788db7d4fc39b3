//! Which of a project's files include which. A file is understood as part of each spec that includes it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use service::spec::{Disk, includes_of};
use walkdir::{DirEntry, WalkDir};

use super::documents::{Documents, path_of};

/// Of each folder that is searched.
const MOST_ENTRIES: usize = 50_000;

#[derive(Default)]
pub(super) struct Project {
    pub folders: Vec<PathBuf>,
    /// By the identity of each file: its path, and the identities of those that it includes.
    includers: BTreeMap<PathBuf, (PathBuf, Vec<PathBuf>)>,
}

impl Project {
    /// Looks at the workspace's folders and, for an open file outside them, at its own folder and the one above.
    pub fn search(&mut self, documents: &Documents) {
        let open = Vec::from_iter(documents.0.keys().map(path_of));
        let outside =
            open.iter().filter(|path| path.is_absolute() && self.folders.iter().all(|it| !path.starts_with(it)));
        let near = BTreeSet::from_iter(outside.flat_map(|path| path.ancestors().skip(1).take(2)));
        let walks = self.folders.iter().map(WalkDir::new).chain(near.iter().map(|it| WalkDir::new(it).max_depth(1)));
        let is_own = |entry: &DirEntry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0 || !name.starts_with('.') && name != "target" && name != "node_modules"
        };
        let entries =
            walks.flat_map(|walk| walk.follow_links(true).into_iter().filter_entry(is_own).take(MOST_ENTRIES));
        let specs = entries.flatten().filter(|it| it.file_type().is_file()).map(DirEntry::into_path);
        let specs = Vec::from_iter(specs.filter(|path| path.extension().is_some_and(|it| it == "ron")));
        self.includers.clear();
        specs.iter().chain(&open).for_each(|path| self.look_at(path, documents));
    }

    pub fn look_at(&mut self, path: &Path, documents: &Documents) {
        let text = documents.read(path).ok().filter(|text| text.contains("include"));
        let included = text.iter().flat_map(|text| includes_of(path, text)).map(|it| documents.identity(&it));
        self.includers.insert(documents.identity(path), (path.to_owned(), included.collect()));
    }

    /// The main files of the specs that a file is part of. That is the file itself, if nothing includes it.
    pub fn roots(&self, path: &Path, documents: &Documents) -> Vec<PathBuf> {
        let roots = self.outermost(&self.closure(documents.identity(path), false));
        if roots.is_empty() { vec![path.to_owned()] } else { roots }
    }

    /// The main files of all specs that are tied to it by shared files.
    pub fn related_roots(&self, path: &Path, documents: &Documents) -> Vec<PathBuf> {
        self.outermost(&self.closure(documents.identity(path), true))
    }

    /// With all that includes it and, if it goes `both_ways`, all that it includes.
    fn closure(&self, file: PathBuf, both_ways: bool) -> BTreeSet<PathBuf> {
        let (mut found, mut open) = (BTreeSet::new(), vec![file]);
        while let Some(file) = open.pop() {
            if found.insert(file.clone()) {
                open.extend(self.includers_of(&file).cloned());
                open.extend(
                    self.includers.get(&file).filter(|_| both_ways).into_iter().flat_map(|(_, all)| all.clone()),
                );
            }
        }
        found
    }

    fn outermost(&self, files: &BTreeSet<PathBuf>) -> Vec<PathBuf> {
        let outermost = files.iter().filter(|file| self.includers_of(file).next().is_none());
        outermost.filter_map(|file| Some(self.includers.get(file)?.0.clone())).collect()
    }

    fn includers_of(&self, file: &PathBuf) -> impl Iterator<Item = &PathBuf> {
        self.includers.iter().filter(move |(_, (_, included))| included.contains(file)).map(|(outer, _)| outer)
    }
}
