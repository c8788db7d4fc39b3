//! The events of a log as a spec declares them, with types for their senders, receivers and values.

use std::collections::{BTreeSet, HashMap, HashSet};

use checker::budget::Checked;
use checker::engine::EventId;
use indexmap::{IndexMap, IndexSet};
use language::{Fragment, written_name};
use petgraph::unionfind::UnionFind;
use traces::logs::{Label, Log};

/// A signature declares every combination of its values. Past this many, its labels are declared one by one.
const MOST_COMBINATIONS: usize = 2_000;

/// The labels of one name, which all have the same shape.
type Labels<'a> = Vec<(EventId, Label<'a>)>;
type Signatures<'a> = IndexMap<&'a str, Labels<'a>>;

pub(super) struct Declarations<'a> {
    signatures: Signatures<'a>,
    sorts: Vec<Sort<'a>>,
    /// For each signature, the sorts of its sender, its receiver and its values.
    places: Vec<Vec<usize>>,
}

/// Places that share a value have one type, so that a role can range over them all.
#[derive(Default)]
struct Sort<'a> {
    values: BTreeSet<&'a str>,
    is_of_objects: bool,
    /// As a signature writes it.
    name: String,
}

impl<'a> Declarations<'a> {
    /// Without `takes_apart`, each label is an event of its own.
    pub fn of(log: &'a Log, takes_apart: bool) -> Self {
        let labels = (0..).map(EventId).zip(log.labels()).filter(|(event, _)| Some(*event) != log.hidden_event());
        // `Send invoice (copy)` is a name, and not `Send invoice` with a value.
        let read = |text| match Label::parse(text) {
            label if takes_apart && !label.name.is_empty() && !text.contains(" (") => label,
            _ => Label::whole(text),
        };
        let mut signatures = by_name(labels.checked().map(|(event, text)| (event, read(text))));
        let mut unfit: HashSet<&str> = signatures.iter().filter(|(_, it)| !is_regular(it)).map(|(it, _)| *it).collect();
        loop {
            let whole = |(event, label): (EventId, Label<'a>)| match unfit.contains(label.name) {
                true => (event, Label::whole(log.label(event))),
                false => (event, label),
            };
            let typed = Self::typed(by_name(signatures.into_values().flatten().map(whole)));
            let size = |places: &[usize]| places.iter().fold(1, |all, &it| typed.sorts[it].size().saturating_mul(all));
            let sized = typed.signatures.keys().zip(&typed.places);
            unfit = sized.filter(|(_, places)| size(places) > MOST_COMBINATIONS).map(|(name, _)| *name).collect();
            if unfit.is_empty() {
                return typed;
            }
            signatures = typed.signatures;
        }
    }

    fn typed(signatures: Signatures<'a>) -> Self {
        let (mut sorts, mut places) = (Vec::<Sort<'a>>::new(), Vec::new());
        for labels in signatures.values() {
            let (first, (_, shape)) = (sorts.len(), &labels[0]);
            let is_party = |at: usize| shape.route.is_some() && at < 2;
            sorts.extend((0..shape.terms().count()).map(|at| Sort { is_of_objects: is_party(at), ..Sort::default() }));
            for (_, label) in labels {
                label.terms().zip(&mut sorts[first..]).for_each(|(term, sort)| _ = sort.values.insert(term));
            }
            places.push(Vec::from_iter(first..sorts.len()));
        }
        let (mut sharing, mut firsts) = (UnionFind::new(sorts.len()), HashMap::new());
        for (at, sort) in sorts.iter().enumerate() {
            sort.values.iter().for_each(|it| _ = sharing.union(at, *firsts.entry(array_of(it).0).or_insert(at)));
        }
        for at in 0..sorts.len() {
            let Sort { values, is_of_objects, .. } = std::mem::take(&mut sorts[at]);
            let merged = &mut sorts[sharing.find(at)];
            merged.values.extend(values);
            merged.is_of_objects |= is_of_objects;
        }
        let mut taken: HashSet<String> = firsts.into_keys().map(str::to_owned).collect();
        for (event, own) in signatures.keys().zip(&mut places) {
            for place in own {
                *place = sharing.find(*place);
                if sorts[*place].name.is_empty() {
                    sorts[*place].name = sorts[*place].type_name(event, &mut taken);
                }
            }
        }
        Self { signatures, sorts, places }
    }

    pub fn labels(&self) -> impl Iterator<Item = (EventId, Label<'a>)> {
        self.signatures.values().flatten().cloned()
    }

    pub fn event_count(&self) -> usize {
        self.signatures.len()
    }

    /// The fields of a spec, each with its comma.
    pub fn fields(&self) -> String {
        let (mut enums, mut classes, mut objects) = (Vec::new(), Vec::new(), Vec::new());
        for sort in self.sorts.iter().filter(|it| !it.values.is_empty() && it.built_in_type().is_none()) {
            let name = Fragment::string(&sort.name);
            if !sort.is_of_objects {
                let values = sort.values.iter().map(|value| Fragment::string(written(value)));
                enums.push(format!("{name}: {}", Fragment::List(values.collect())));
                continue;
            }
            classes.push(format!("{name}: {{}}"));
            objects.extend(sort.objects().into_iter().map(|(object, count)| {
                let count = count.map(|count| format!(", count: {count}")).unwrap_or_default();
                format!("{}: Object(class: {name}{count})", Fragment::string(object))
            }));
        }
        let values: HashSet<&str> = self.sorts.iter().flat_map(|it| &it.values).map(|it| array_of(it).0).collect();
        let numbered = |number| if number == 1 { "value".to_owned() } else { format!("value{number}") };
        let signature = |((name, labels), places): ((&&str, &Labels<'_>), &Vec<usize>)| {
            let (route, parameters) = places.split_at(if labels[0].1.route.is_some() { 2 } else { 0 });
            let route: String =
                route.iter().zip([" -> ", "."]).map(|(&it, end)| self.sorts[it].name.clone() + end).collect();
            let names = (1..).map(numbered).filter(|it| !values.contains(it.as_str()));
            let typed: Vec<_> =
                names.zip(parameters).map(|(name, &it)| format!("{name}: {}", self.sorts[it].name)).collect();
            let list = if typed.is_empty() { String::new() } else { format!("({})", typed.join(", ")) };
            format!("{route}{}{list}", written(name))
        };
        let events: IndexSet<String> = self.signatures.iter().zip(&self.places).map(signature).collect();
        let events = events.into_iter().map(|it| format!("\n{}: Environment()", Fragment::String(it))).collect();
        let sections = [("enums", enums), ("classes", classes), ("objects", objects), ("events", events)];
        let filled = sections.into_iter().filter(|(_, entries)| !entries.is_empty());
        filled.map(|(section, entries)| format!("{section}: {{{}}},\n", entries.join(", "))).collect()
    }
}

fn by_name<'a>(labels: impl Iterator<Item = (EventId, Label<'a>)>) -> Signatures<'a> {
    let mut signatures = Signatures::new();
    labels.for_each(|(event, label)| signatures.entry(label.name).or_default().push((event, label)));
    signatures
}

/// Whether one signature can declare them all.
fn is_regular(labels: &[(EventId, Label<'_>)]) -> bool {
    let shape = |label: &Label<'_>| (label.route.is_some(), label.values().len());
    let is_object = |party: &&str| written_name(array_of(party).0) == array_of(party).0;
    labels.iter().all(|(_, label)| {
        shape(label) == shape(&labels[0].1)
            && label.route.iter().flatten().all(is_object)
            && label.terms().all(|term| !term.is_empty() && term.trim() == term)
    })
}

/// A spec finds a label without its backticks, and could not write them.
fn written(name: &str) -> String {
    written_name(name.replace('`', "").trim()).into_owned()
}

/// `car[2]` is a member of `car`.
fn array_of(term: &str) -> (&str, Option<u16>) {
    let member = || term.strip_suffix(']')?.split_once('[').and_then(|(name, index)| Some((name, index.parse().ok()?)));
    member().map_or((term, None), |(name, index)| (name, Some(index)))
}

impl Sort<'_> {
    /// With the count of each that is an array.
    fn objects(&self) -> IndexMap<&str, Option<usize>> {
        let mut objects = IndexMap::new();
        for (name, index) in self.values.iter().map(|it| array_of(it)) {
            let count = objects.entry(name).or_insert(None);
            *count = index.map(|it| usize::from(it) + 1).max(*count);
        }
        objects
    }

    /// With its size. Numbers that lie far apart, such as ids, are no range.
    fn built_in_type(&self) -> Option<(String, usize)> {
        if self.values.iter().all(|it| ["true", "false"].contains(it)) {
            return Some(("bool".to_owned(), 2));
        }
        let number = |text: &&str| text.parse::<i32>().ok().filter(|it| it.to_string() == *text);
        let numbers: BTreeSet<i32> = self.values.iter().map(number).collect::<Option<_>>()?;
        let (low, high) = (*numbers.first()?, *numbers.last()?);
        let size = high.abs_diff(low) as usize + 1;
        (size <= 4 * numbers.len() + 16).then(|| (format!("{low}..{high}"), size))
    }

    fn size(&self) -> usize {
        match self.built_in_type() {
            Some((_, size)) => size,
            None if self.is_of_objects => self.objects().values().map(|count| count.unwrap_or(1)).sum(),
            None => self.values.len(),
        }
    }

    /// A class is called what its objects' names begin with, and an enum after the first event that has it.
    fn type_name(&self, event: &str, taken: &mut HashSet<String>) -> String {
        if let Some((name, _)) = self.built_in_type() {
            return name;
        }
        let stem = |name: &&str| name.chars().take_while(char::is_ascii_lowercase).collect::<String>();
        let wanted = match Vec::from_iter(self.values.iter().map(stem).collect::<BTreeSet<_>>()).as_slice() {
            [stem] if self.is_of_objects && !stem.is_empty() => stem.clone(),
            _ if self.is_of_objects => "party".to_owned(),
            _ => event.chars().filter(char::is_ascii_alphabetic).chain("Value".chars()).collect(),
        };
        let wanted = wanted[..1].to_uppercase() + &wanted[1..];
        let mut names = [wanted.clone()].into_iter().chain((2..).map(|number| format!("{wanted}{number}")));
        names.find(|name| taken.insert(name.clone())).unwrap_or_default()
    }
}
