//! A saved investigation. These types are the file format: a field may be added with a default, and any other change
//! needs a new format number and a migration. Everything is stored by name, so that it outlives edits to the spec.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ron::extensions::Extensions;
use serde::{Deserialize, Serialize};

use super::{read_at_most, write_file};
use crate::spec::{Diagnostics, plain_text};

pub(crate) const EXTENSION: &str = "playout";
pub(crate) const FORMAT: u64 = 1;
const MOST_BYTES: usize = 256 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Workspace {
    pub format: u64,
    pub spec: SpecSource,
    #[serde(default)]
    pub unsaved: Option<Edits>,
    #[serde(default)]
    pub log: Option<LogSource>,
    #[serde(default)]
    pub configuration: Configuration,
    #[serde(default)]
    pub named_configurations: Vec<(String, Configuration)>,
    #[serde(default)]
    pub breakpoints: Vec<Breakpoint>,
    #[serde(default)]
    pub watches: Vec<String>,
    #[serde(default)]
    pub runs: Runs,
    #[serde(default)]
    pub traces: Traces,
    #[serde(default)]
    pub named_sets: Vec<(String, Set)>,
}

/// Paths are relative to the workspace's folder, with `/` between their parts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum SpecSource {
    File(PathBuf),
    /// A spec that has no file, such as a built-in example.
    Text {
        name: String,
        text: String,
    },
}

/// The spec's text as it was saved, and as it was in the editor. The first shows whether the file has changed since.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Edits {
    pub from: String,
    pub to: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct LogSource {
    pub file: PathBuf,
    pub watch_only: bool,
    pub skip_undeclared: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Configuration {
    pub constants: BTreeMap<String, i64>,
    pub enabled: Vec<String>,
    pub disabled: Vec<String>,
    pub temporary_scenarios: Vec<String>,
    /// The kind, scenario and event of each.
    pub accepted_groups: Vec<(String, Option<String>, Option<String>)>,
    /// The events that lead to each.
    pub accepted_states: Vec<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Breakpoint {
    pub at: Stop,
    pub on: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Stop {
    Event(String),
    Activation(String),
    Condition(String),
    Statement { scenario: String, number: usize, line: String },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Runs {
    pub branches: Vec<Branch>,
    pub current: usize,
    pub cursor: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Branch {
    pub events: Vec<String>,
    pub cycle_start: Option<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Traces {
    pub groups: Vec<Group>,
    pub origin: Origin,
    /// Each is a flag of `playout traces`, its operand, and whether it is on.
    pub filters: Vec<(String, String, bool)>,
    pub bound: Bound,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Group {
    pub kind: Option<String>,
    pub scenario: Wanted,
    pub event: Wanted,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Wanted {
    #[default]
    Any,
    Absent,
    Named(String),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Origin {
    #[default]
    Failing,
    Passing,
    Between {
        from: String,
        to: String,
    },
    Random {
        runs: usize,
        steps: usize,
        seed: u64,
    },
    Log,
    LogReplayed,
    LogGroup(String),
    Named(String),
    Union(String, String),
    Intersection(String, String),
    Difference(String, String),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Bound {
    #[default]
    UsualLength,
    Length(usize),
    SimplePaths(usize),
}

/// How a named set is made. Its traces are worked out again, since they can be billions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Set {
    pub configuration: Configuration,
    pub traces: Traces,
    pub log: Option<LogSource>,
    /// The sets that its origin names, as they were then.
    pub operands: Vec<Set>,
}

#[derive(Deserialize)]
#[serde(rename = "Workspace")]
struct Header {
    format: u64,
}

impl Workspace {
    /// Its paths then lead to their files from anywhere.
    pub fn read(path: &Path) -> Result<Self, Diagnostics> {
        let text = plain_text(&read_at_most(path, MOST_BYTES)?);
        let refusal = |cause: String| {
            Diagnostics::plain(format!("{} was not opened, and is left as it is: {cause}", path.display()))
        };
        if let Some(Header { format }) = options().from_str(&text).ok().filter(|it: &Header| it.format != FORMAT) {
            return Err(refusal(format!(
                "it has format {format}, and this playout reads format {FORMAT}; a newer playout may open it"
            )));
        }
        let mut workspace: Self =
            options().from_str(&text).map_err(|it| refusal(format!("line {}: {}", it.span.end.line, it.code)))?;
        let folder = folder_of(path);
        workspace.each_path(&mut |file| *file = resolved(&folder.join(&*file)));
        Ok(workspace)
    }

    pub fn write(&self, path: &Path) -> Result<(), Diagnostics> {
        let (folder, mut workspace) = (folder_of(path), self.clone());
        // On another drive, a file has no relative path.
        workspace.each_path(&mut |file| {
            let whole = resolved(file);
            let relative = pathdiff::diff_paths(&whole, &folder).filter(|it| it.is_relative());
            *file = relative
                .map_or(whole, |it| it.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/").into());
        });
        let style = ron::ser::PrettyConfig::new().struct_names(true).new_line("\n");
        write_file(path, |out| {
            writeln!(out, "{}", options().to_string_pretty(&workspace, style).map_err(std::io::Error::other)?)
        })
    }

    fn each_path(&mut self, change: &mut impl FnMut(&mut PathBuf)) {
        if let SpecSource::File(file) = &mut self.spec {
            change(file);
        }
        self.log.iter_mut().for_each(|log| change(&mut log.file));
        let mut sets: Vec<&mut Set> = self.named_sets.iter_mut().map(|(_, set)| set).collect();
        while let Some(set) = sets.pop() {
            set.log.iter_mut().for_each(|log| change(&mut log.file));
            sets.extend(&mut set.operands);
        }
    }
}

fn options() -> ron::Options {
    ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME)
}

fn folder_of(path: &Path) -> PathBuf {
    resolved(path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new(".")))
}

fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
