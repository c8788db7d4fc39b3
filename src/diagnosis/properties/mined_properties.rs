//! The properties that hold in all or nearly all of a log's traces, each with its exceptions.

use std::cmp::Reverse;

use checker::budget::{self, Checked};
use checker::engine::EventId;
use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};
use traces::logs::{Label, Log, Variant};

use super::guessing::{self, MOST_FAMILIES};
use super::{Families, Form, Guess, Property};

/// Guesses are made from the commonest variants that have this many events between them.
const MOST_EVENTS: usize = 50_000;
/// A value that is seldom the same, such as an amount, is nobody to state a property for.
const MOST_ACTORS: usize = 50;
const MOST_MINED_PROPERTIES: usize = 100;

pub struct MinedProperty {
    pub property: Property,
    /// The traces with an event that could break it. All others keep it for nothing.
    pub concerned: usize,
    /// Ascending.
    pub exceptions: Vec<u32>,
}

pub struct MinedProperties {
    /// Those that concern the most traces come first.
    pub list: Vec<MinedProperty>,
    /// Whether there may be more, because only the commonest events or variants were looked at.
    pub is_cut: bool,
}

struct Variants<'a> {
    known: &'a Families,
    /// Each with the families that occur in it.
    all: Vec<(Variant, FixedBitSet)>,
}

impl MinedProperty {
    /// What concerns so few of the traces may well hold by chance.
    pub fn is_rare(&self, log: &Log) -> bool {
        self.concerned * 20 < log.trace_count()
    }
}

impl MinedProperties {
    /// `share` is the least part of the traces concerned that have to keep one.
    pub fn of<'a>(log: &Log, labels: impl Iterator<Item = (EventId, Label<'a>)>, share: f64) -> Self {
        budget::announce("Looking for properties");
        let mut known = Families::of_labels(labels);
        known.0.retain(|_, events| events.values().collect::<FxHashSet<_>>().len() <= MOST_ACTORS);
        let variants = Variants::of(&known, log);
        let mut families = Vec::from_iter(0..known.0.len());
        families.sort_by_cached_key(|&at| Reverse(variants.having(variants.all.len(), &[at]).map(size).sum::<usize>()));
        families.truncate(MOST_FAMILIES);
        families.sort_unstable();

        let before = variants.all.iter().scan(0, |sum, (it, _)| Some(std::mem::replace(sum, *sum + it.events.len())));
        let sampled = before.take_while(|&events| events < MOST_EVENTS).count();
        // One that always holds is offered even where it follows from some that nearly do.
        let guessed = |share| guessing::passing(&known, &families, &|it| variants.holds(it, sampled, share));
        let guesses: IndexSet<Guess> = [1.0, share].into_iter().flat_map(guessed).collect();
        let is_common = |it: &MinedProperty| it.exceptions.len() <= most_exceptions(it.concerned, share);
        let mut list: Vec<MinedProperty> =
            guesses.iter().map(|it| variants.mined_property(it)).filter(is_common).collect();
        list.sort_by_key(|it| (it.is_rare(log), matches!(it.property.form, Form::AtMost(_)), Reverse(it.concerned)));
        let is_cut =
            list.len() > MOST_MINED_PROPERTIES || known.0.len() > MOST_FAMILIES || sampled < variants.all.len();
        list.truncate(MOST_MINED_PROPERTIES);
        Self { list, is_cut }
    }
}

fn size(variant: &Variant) -> usize {
    variant.traces.len()
}

fn most_exceptions(concerned: usize, share: f64) -> usize {
    // A tenth of ten is to be one, and not just under.
    (concerned as f64 * (1.0 - share) + 1e-6) as usize
}

/// The families whose events could break it.
fn at_stake(guess: &Guess) -> &[usize] {
    match guess.form {
        Form::Before => &guess.families[1..],
        Form::FollowedBy => &guess.families[..1],
        _ => &guess.families,
    }
}

impl<'a> Variants<'a> {
    fn of(known: &'a Families, log: &Log) -> Self {
        let mut families = FxHashMap::<EventId, Vec<usize>>::default();
        for (at, events) in known.0.values().enumerate() {
            events.keys().for_each(|&event| families.entry(event).or_default().push(at));
        }
        let with_families = |variant: Variant| {
            let own = variant.events.iter().filter_map(|event| families.get(event)).flatten().copied().collect();
            (variant, own)
        };
        Self { known, all: log.whole().variants().into_iter().checked().map(with_families).collect() }
    }

    /// Of the first `count`, those in which one of the families occurs.
    fn having(&self, count: usize, families: &[usize]) -> impl Iterator<Item = &Variant> {
        self.all[..count].iter().filter(|(_, own)| families.iter().any(|&it| own.contains(it))).map(|(it, _)| it)
    }

    fn breaking(&self, count: usize, guess: &Guess) -> impl Iterator<Item = &Variant> {
        self.having(count, at_stake(guess)).filter(|it| !self.known.keeps(guess, &it.events))
    }

    fn holds(&self, guess: &Guess, count: usize, share: f64) -> bool {
        let concerned = self.having(count, at_stake(guess)).map(size).sum();
        let room = most_exceptions(concerned, share);
        concerned > 0 && self.breaking(count, guess).try_fold(room, |room, it| room.checked_sub(size(it))).is_some()
    }

    fn mined_property(&self, guess: &Guess) -> MinedProperty {
        let (count, families) = (self.all.len(), self.known.families(guess));
        let mut exceptions: Vec<u32> = self.breaking(count, guess).flat_map(|it| &it.traces).copied().collect();
        exceptions.sort_unstable();
        MinedProperty {
            property: Property { form: guess.form, families, is_broken: false, contrast: None },
            concerned: self.having(count, at_stake(guess)).map(size).sum(),
            exceptions,
        }
    }
}
