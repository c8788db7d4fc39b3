//! Simple properties that hold in every trace of a set, or that every trace breaks.
//!
//! They are guessed from a sample, and then checked on the whole set.

pub mod enforcing;
mod guessing;
mod mined_properties;

use std::collections::{BTreeMap, BTreeSet};

use checker::budget::{self, Checked};
use checker::engine::EventId;
use indexmap::{IndexMap, IndexSet};
use language::text::{counted, percent};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use traces::logs::Label;
use traces::sets::{Alphabet, Answer, Trace, TraceSet};

pub use mined_properties::{MinedProperties, MinedProperty};

const SAMPLE: usize = 60;
const MOST_PROPERTIES: usize = 40;

/// The events of one name: all together, or apart for each value in one place.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Family {
    pub name: String,
    /// A position among the sender, the receiver and the values.
    pub slot: Option<usize>,
    /// With `x` in that place.
    text: String,
    /// What the actors are called, such as `car`, where the name alone says which place is theirs.
    noun: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Never,
    AtMost(u8),
    /// The second never comes without the first before it.
    Before,
    FollowedBy,
    Alternate,
    /// The third never comes after the first and before the next of the second.
    NeverBetween,
}

#[derive(Clone, Debug)]
pub struct Property {
    pub form: Form,
    pub families: Vec<Family>,
    /// Whether every trace breaks it. Otherwise every trace keeps it.
    pub is_broken: bool,
    /// For one that is broken, of the runs that the set is contrasted with: how many are like it in this, and how many there are.
    pub contrast: Option<[usize; 2]>,
}

#[derive(Default)]
pub struct Properties {
    /// Those that tell the set from the contrasting runs come first.
    pub list: Vec<Property>,
    /// Whether there may be more, because only the commonest events or the first guesses were looked at.
    pub is_cut: bool,
}

/// Each family, with the actor that each of its events concerns.
struct Families(IndexMap<Family, FxHashMap<EventId, u32>>);

/// A form with positions in the families.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Guess {
    form: Form,
    families: SmallVec<[usize; 3]>,
}

/// How far an actor has come in a form. All start at 0.
type Progress = u8;
/// Those that are not at 0.
type Actors = BTreeMap<u32, Progress>;
const BROKEN: Progress = Progress::MAX;

impl Form {
    /// `role` is the position of the event's family among the form's.
    fn after(self, progress: Progress, role: usize) -> Progress {
        match (self, progress, role) {
            (Self::Never, ..) => BROKEN,
            (Self::AtMost(most), count, _) => {
                if count < most {
                    count + 1
                } else {
                    BROKEN
                }
            }
            (Self::Before | Self::Alternate, 0, 1) | (Self::Alternate, 1, 0) | (Self::NeverBetween, 1, 2) => BROKEN,
            (_, _, 0) => 1,
            (Self::Before, ..) | (Self::NeverBetween, _, 2) => progress,
            _ => 0,
        }
    }
}

impl Families {
    fn of(alphabet: &Alphabet) -> Self {
        let names: Vec<String> = alphabet.events().checked().map(|event| alphabet.event_name(event)).collect();
        Self::of_labels(alphabet.events().zip(names.iter().map(|name| Label::parse(name))))
    }

    fn of_labels<'a>(labels: impl Iterator<Item = (EventId, Label<'a>)>) -> Self {
        let (mut families, mut actors) = (IndexMap::<Family, FxHashMap<_, _>>::new(), IndexSet::<String>::new());
        for (event, label) in labels.checked() {
            families.entry(Family::of(&label, None)).or_default().insert(event, 0);
            for (slot, term) in label.terms().enumerate() {
                let actor = actors.insert_full(term.to_owned()).0 as u32;
                families.entry(Family::of(&label, Some(slot))).or_default().insert(event, actor);
            }
        }
        families.retain(|family, events| family.slot.is_none() || events.values().collect::<BTreeSet<_>>().len() > 1);
        let noun = |(family, events): (&Family, &FxHashMap<EventId, u32>)| {
            let mine = BTreeSet::from_iter(events.values());
            let has_other_place = families.iter().any(|(other, theirs)| {
                other.name == family.name
                    && other.slot.is_some_and(|it| Some(it) != family.slot)
                    && theirs.values().any(|it| mine.contains(it))
            });
            let nouns =
                family.slot.filter(|_| !has_other_place).map(|_| mine.iter().map(|&&it| stem(&actors[it as usize])))?;
            let nouns = BTreeSet::from_iter(nouns);
            nouns.first().filter(|it| nouns.len() == 1 && !it.is_empty()).map(|it| it.to_string())
        };
        let nouns = Vec::from_iter(families.iter().map(noun));
        Self(families.into_iter().zip(nouns).map(|((it, events), noun)| (Family { noun, ..it }, events)).collect())
    }

    fn families(&self, guess: &Guess) -> Vec<Family> {
        guess.families.iter().filter_map(|&at| Some(self.0.get_index(at)?.0.clone())).collect()
    }

    /// Moves the actors that an event concerns. Says whether the form is still unbroken.
    fn advance(&self, guess: &Guess, event: EventId, actors: &mut Actors) -> bool {
        // An event that both opens and is forbidden meets the window as it was before.
        (0..guess.families.len()).rev().all(|role| {
            let Some((family, events)) = self.0.get_index(guess.families[role]) else { return true };
            let Some(&actor) = events.get(&event) else { return true };
            if role == 2 && family.slot.is_none() {
                return actors.is_empty();
            }
            let progress = guess.form.after(actors.remove(&actor).unwrap_or(0), role);
            actors.extend((progress != 0).then_some((actor, progress)));
            progress != BROKEN
        })
    }

    fn keeps(&self, guess: &Guess, events: &[EventId]) -> bool {
        let mut actors = Actors::new();
        budget::checkpoint();
        events.iter().all(|&event| self.advance(guess, event, &mut actors))
            && (guess.form != Form::FollowedBy || actors.is_empty())
    }
}

impl Family {
    fn of(label: &Label<'_>, slot: Option<usize>) -> Self {
        let first_value = if label.route.is_some() { 2 } else { 0 };
        let term = |at: usize| if Some(at) == slot { "x" } else { "*" };
        let text = match slot {
            None => label.name.to_owned(),
            Some(at) if at < first_value => format!("{} -> {}.{}", term(0), term(1), label.name),
            Some(_) => format!(
                "{}({})",
                label.name,
                Vec::from_iter((first_value..first_value + label.values().len()).map(term)).join(", ")
            ),
        };
        Self { name: label.name.to_owned(), slot, text, noun: None }
    }
}

/// `car`, of `carB1` and of `car[0]`.
fn stem(actor: &str) -> &str {
    actor.split(|it: char| !it.is_lowercase()).next().unwrap_or_default()
}

impl Property {
    /// What it demands, whether or not the traces keep it. It starts in lower case, and has no full stop.
    pub fn demand(&self, names: &[String]) -> String {
        match (self.form, names) {
            (Form::AtMost(1), [only]) => format!("{only} comes at most once"),
            (Form::AtMost(most), [only]) => format!("{only} comes at most {most} times"),
            (Form::Before, [first, second]) => format!("{second} never comes before the first {first}"),
            (Form::FollowedBy, [first, second]) => format!("{first} is always followed by {second}"),
            (Form::Alternate, [first, second]) => format!("{first} and {second} take turns"),
            (Form::NeverBetween, [first, second, third]) => format!("{third} never comes between {first} and {second}"),
            _ => format!("{} never comes", names.join(" or ")),
        }
    }

    /// What is true of every trace.
    pub fn describe(&self) -> String {
        let is_plain = |it: &Family| it.slot.is_none() || it.noun == self.families[0].noun;
        let noun = self.families[0].noun.as_deref().filter(|_| self.families.iter().all(is_plain));
        let name = |it: &Family| format!("`{}`", if noun.is_some() { &it.name } else { &it.text });
        let (names, its) = (Vec::from_iter(self.families.iter().map(name)), if noun.is_some() { "its " } else { "" });
        let fact = match (self.is_broken, self.form, &names[..]) {
            (true, Form::Before, [first, second]) => format!("{second} comes before any {first}"),
            (true, Form::FollowedBy, [first, second]) => format!("{first} is not followed by {second}"),
            (true, _, [first, second, third]) if first == third => format!("{first} comes again before any {second}"),
            (true, _, [first, second, third]) => format!("{third} comes after {its}{first} and before any {second}"),
            _ => self.demand(&names),
        };
        match (self.families[0].slot.map(|_| noun.unwrap_or("x")), self.is_broken) {
            (None, _) => format!("{fact}."),
            (Some(noun), false) => format!("For each {noun}, {fact}."),
            (Some(noun), true) => format!("For some {noun}, {fact}."),
        }
    }

    /// Whether it tells the set from the contrasting runs.
    pub fn is_telling(&self) -> bool {
        self.contrast.is_some_and(|[alike, all]| alike < all)
    }

    pub fn describe_contrast(&self) -> Option<String> {
        let [alike, all] = self.contrast.filter(|_| self.is_telling())?;
        let share = if alike == 0 { "none".to_owned() } else { percent(alike, all) };
        Some(format!("That is so in {share} of {}.", counted(all, "sampled passing run")))
    }
}

impl Properties {
    /// The set must be finite. `contrast` are runs over the same events, such as passing ones.
    pub fn of(set: &TraceSet, contrast: &[Trace]) -> Answer<Self> {
        set.check_finite()?;
        budget::announce("Looking for properties");
        let (known, (sample, _)) = (Families::of(&set.alphabet), set.sample(SAMPLE, usize::MAX));
        let has_endless = !set.cycles.is_empty() || sample.iter().any(|it| it.cycle > 0);
        let is_stuck = !has_endless && set.groups.iter().all(|it| it.event.is_none());
        let (guesses, is_cut) = guessing::guesses(&known, &sample, contrast, has_endless, is_stuck);
        let mut properties = Properties { list: Vec::new(), is_cut: is_cut || guesses.len() > MOST_PROPERTIES };
        for (mut guess, is_broken) in guesses.into_iter().take(MOST_PROPERTIES) {
            // The sample may have missed the trace with the most.
            let mut is_true = Self::is_alike(set, &known, &guess, !is_broken)?;
            while let (false, Form::AtMost(most @ ..guessing::MOST_TIMES)) = (is_true, guess.form) {
                guess.form = Form::AtMost(most + 1);
                is_true = Self::is_alike(set, &known, &guess, true)?;
            }
            let alike = contrast.iter().filter(|it| known.keeps(&guess, &it.events) != is_broken).count();
            let families = known.families(&guess);
            // What a failing run keeps, it may keep only by ending early.
            let contrast = is_broken.then_some([alike, contrast.len()]);
            properties.list.extend(is_true.then_some(Property { form: guess.form, families, is_broken, contrast }));
        }

        Ok(properties)
    }

    /// Whether every trace keeps the guess or, if not `keeps`, every trace breaks it.
    fn is_alike(set: &TraceSet, known: &Families, guess: &Guess, keeps: bool) -> Answer<bool> {
        if let Some(logged) = set.logged() {
            return Ok(logged.each().all(|(_, events)| known.keeps(guess, events) == keeps));
        }
        // There are no actors to follow once it is broken.
        type Memory = Option<Actors>;
        let step = |memory: &Memory, event| {
            let Some(mut actors) = memory.clone() else { return Some(None) };
            let is_unbroken = known.advance(guess, event, &mut actors);
            if is_unbroken { Some(Some(actors)) } else { keeps.then_some(None) }
        };
        let is_kept =
            |memory: &Memory| memory.as_ref().is_some_and(|actors| guess.form != Form::FollowedBy || actors.is_empty());
        Ok(!set.has_accepted(Some(Actors::new()), step, |memory| is_kept(memory) != keeps)?)
    }
}
