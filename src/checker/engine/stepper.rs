//! Steps quickly. An instance looks at few bits of a state, so its offers and moves repeat, and are remembered as
//! bit sets and bit flips. Once they are known, a step allocates nothing, and costs only as much as it changes.

use std::sync::Arc;

use language::{Side, Timing, Value};
use rustc_hash::FxHashMap;

use super::coverage::Coverage;
use super::ending::{Culprit, Ending, Fault, Kind};
use super::evaluate::Reads;
use super::events::EventId;
use super::expansion::Expansion;
use super::layout::{State, by_width};
use super::memo::Memo;
use super::offers::Offer;
use super::program::{InstanceId, Program};
use super::reactions::{Block, EventInState, Reactions, Row};
use super::reader_index::{ReaderIndex, ones};
use super::rest::RestWatch;
use super::step::Outcome;
use super::strictness::Strictness;
use super::view::{Bid, Bits, MOST_PLAIN_INSTANCES, MOST_PLAIN_WORDS, View};
use super::wiring::{Number, Wiring};
use crate::budget;

/// Past this many remembered results all are dropped, which bounds memory where offers seldom repeat.
const MOST_REMEMBERED: usize = 800_000;
/// If fewer states than this fill the memory, it is too small to be of any use, and is doubled.
const FEWEST_STATES_REMEMBERED: usize = 64;

/// An instance, its own bits of a state, and its offers.
type LocalState = (InstanceId, State, Result<Vec<Offer>, Fault>);

pub struct Stepper {
    program: Arc<Program>,
    wiring: Arc<Wiring>,
    reader_index: ReaderIndex,
    /// For each instance, the position of its view in any state, and in the present one.
    memos: Vec<Memo>,
    present: Vec<usize>,
    views: Vec<View>,
    local_states: FxHashMap<LocalState, usize>,
    strictness: Strictness,
    reactions: Reactions,
    most_remembered: usize,
    /// The states looked at since the memory was last dropped.
    looks: usize,
    /// For each of this many words of events, the bid of each present view.
    plain_words: usize,
    bids: Vec<Bid>,
    /// The set of the instances whose present view is special.
    special: Vec<u64>,
    /// The bids of all views together, and their requests at other priorities.
    all_bids: Vec<Bid>,
    ranked: Vec<(Side, Value, Bits)>,
    /// For each instance, the row of its present view.
    rows: Vec<Row>,
    /// The enabled events of the present state.
    numbers: Vec<Number>,
    block: Block,
    rest_watch: RestWatch,
    expansion: Expansion,
    pub coverage: Coverage,
}

pub struct Request {
    pub instance: InstanceId,
    pub event: EventId,
}

impl Stepper {
    pub fn new(program: Arc<Program>) -> Self {
        let is_small = program.instances.len() <= MOST_PLAIN_INSTANCES;
        Self::with_plain_words(program, if is_small { MOST_PLAIN_WORDS } else { 0 })
    }

    pub(super) fn with_plain_words(program: Arc<Program>, most: usize) -> Self {
        let wiring = program.wiring.get_or_init(|| Arc::new(Wiring::of(&program))).clone();
        let (instances, words) = (program.instances.len(), wiring.system.len());
        let plain_words = if words <= most { words } else { 0 };
        Self {
            reader_index: ReaderIndex::new(&program),
            memos: program.instances.iter().map(|_| Memo::default()).collect(),
            present: vec![0; instances],
            views: Vec::new(),
            local_states: FxHashMap::default(),
            strictness: Strictness::default(),
            reactions: Reactions::new(&wiring),
            most_remembered: MOST_REMEMBERED,
            looks: 0,
            plain_words,
            bids: vec![Bid::default(); plain_words * instances],
            special: vec![0; instances.div_ceil(64)],
            all_bids: vec![Bid::default(); words],
            ranked: Vec::new(),
            numbers: Vec::new(),
            rows: vec![Row::default(); instances],
            block: Block::new(instances),
            rest_watch: RestWatch::default(),
            expansion: Expansion::default(),
            coverage: Coverage::default(),
            program,
            wiring,
        }
    }

    /// The enabled events and the dead end, without successors.
    pub fn look(&mut self, state: &[u64]) -> &Expansion {
        self.expansion.clear();
        self.list_enabled(state);
        &self.expansion
    }

    pub fn expand(&mut self, state: &[u64]) -> &Expansion {
        by_width!(state.len(), |width| self.expand_one_by_one(&state[..width], width));
        &self.expansion
    }

    /// For states that lie one after another.
    pub fn expand_all(&mut self, states: &[u64], expansion: &mut Expansion) {
        let width = self.program.state_width();
        std::mem::swap(&mut self.expansion, expansion);
        if self.plain_words > 0 && states.len() >= Block::FEWEST_STATES * width {
            by_width!(width, |width| self.expand_in_blocks(states, width));
        } else {
            by_width!(width, |width| self.expand_one_by_one(states, width));
        }
        std::mem::swap(&mut self.expansion, expansion);
    }

    /// Takes one event. Nothing, if it is not enabled.
    pub fn step(&mut self, state: &[u64], event: EventId) -> Option<Outcome> {
        let position = self.look(state).events.binary_search(&event).ok()?;
        self.expansion.events.retain(|&other| other == event);
        self.numbers[0] = self.numbers[position];
        self.numbers.truncate(1);
        self.take_enabled(state);
        self.finish(state);
        Some(match self.expansion.successor(0) {
            Ok(state) => Outcome::State(State::from_slice(state)),
            Err(ending) => Outcome::Ended(ending.clone()),
        })
    }

    /// Every instance's requests.
    pub fn requests(&mut self, state: &[u64]) -> impl Iterator<Item = Request> + use<'_> {
        self.look(state);
        let Self { views, present, special, wiring, plain_words, .. } = &*self;
        let speaking =
            special.iter().enumerate().flat_map(|(word, &bits)| ones(word, if *plain_words > 0 { !0 } else { bits }));
        speaking.take_while(|&instance| instance < present.len()).flat_map(move |instance| {
            let requested = views[present[instance]].requests.iter().flat_map(|(.., it)| ones(it.word, it.bits));
            requested.map(move |number| Request { instance, event: wiring.events[number] })
        })
    }

    #[inline(always)]
    fn expand_one_by_one(&mut self, states: &[u64], width: usize) {
        self.expansion.clear();
        for state in states.chunks_exact(width) {
            self.list_enabled(state);
            self.take_enabled(state);
        }
        self.finish(states);
    }

    #[inline(always)]
    fn expand_in_blocks(&mut self, states: &[u64], width: usize) {
        self.expansion.clear();
        let mut edge = 0;
        for states in states.chunks(self.block.capacity() * width) {
            self.make_room();
            self.block.clear(&self.wiring);
            for state in states.chunks_exact(width) {
                self.find_enabled(state);
                edge = self.block.add(&self.rows, self.all_bids.iter().map(|&[enabled, _]| enabled), edge);
                self.expansion.edge_ends.push(edge);
            }
            let Self { program, wiring, block, expansion, reactions, coverage, .. } = self;
            reactions.take_block((program, wiring), (block, states), expansion, coverage);
        }
        self.finish(states);
    }

    #[inline(always)]
    fn finish(&mut self, states: &[u64]) {
        if !self.program.judged_at_rest.is_empty() {
            self.rest_watch.blame(&self.program, &mut self.expansion);
        }
        self.expansion.finish(&self.program, states, &mut self.coverage);
    }

    #[inline(always)]
    fn list_enabled(&mut self, state: &[u64]) {
        self.make_room();
        self.find_enabled(state);
        self.numbers.clear();
        for (word, &[enabled, _]) in self.all_bids.iter().enumerate() {
            for number in ones(word, enabled) {
                self.numbers.push(number);
                self.expansion.events.push(self.wiring.events[number]);
            }
        }
    }

    #[inline(always)]
    fn take_enabled(&mut self, state: &[u64]) {
        let Self { program, wiring, expansion, numbers, rows, reactions, coverage, .. } = self;
        for (edge, &number) in (expansion.events.len() - numbers.len()..).zip(&*numbers) {
            let event = wiring.events[number];
            expansion.successors.extend_from_slice(state);
            reactions.take(EventInState { program, state, event, number, edge }, rows, expansion, coverage);
        }
        expansion.edge_ends.push(expansion.events.len() as u32);
    }

    /// Leaves them as the only requests in `all_bids`, and notes a dead end.
    #[inline(always)]
    fn find_enabled(&mut self, state: &[u64]) {
        budget::checkpoint();
        self.refresh_views(state);
        self.ranked.clear();
        let instances = self.present.len();
        for (word, (all, &spontaneous)) in self.all_bids.iter_mut().zip(&self.wiring.spontaneous).enumerate() {
            let bids = self.bids.get(word * instances..(word + 1) * instances).unwrap_or_default();
            *all = bids.iter().fold([spontaneous, 0], |all, bid| [all[0] | bid[0], all[1] | bid[1]]);
        }
        if self.special.iter().any(|&bits| bits != 0) && !self.add_special_views(state) {
            return self.all_bids.fill(Bid::default());
        }
        if !self.choose_enabled() {
            let request = |instance: InstanceId| self.views[self.present[instance]].first_request;
            self.note_dead_end(self.program.dead_end(state, request));
        }
    }

    fn note_dead_end(&mut self, ending: Option<Ending>) {
        self.expansion.dead_ends.extend(ending.map(|ending| (self.expansion.edge_ends.len(), ending)));
    }

    #[inline(always)]
    fn refresh_views(&mut self, state: &[u64]) {
        self.looks += 1;

        self.reader_index.turn_to(state);
        for word in 0..self.special.len() {
            self.block.stirred[word] |= self.reader_index.stale[word];
            for instance in ones(word, std::mem::take(&mut self.reader_index.stale[word])) {
                let position = self.memos[instance].get(state).unwrap_or_else(|| self.learn_view(state, instance));
                let (view, bit) = (&self.views[position], instance % 64);
                (self.present[instance], self.rows[instance]) = (position, view.row);
                self.special[word] = self.special[word] & !(1 << bit) | u64::from(view.is_special) << bit;
                for (word, bid) in view.bid.iter().enumerate().take(self.plain_words) {
                    self.bids[word * self.present.len() + instance] = *bid;
                }
            }
        }
        self.reader_index.settle();
    }

    #[cold]
    fn learn_view(&mut self, state: &[u64], instance: InstanceId) -> usize {
        let (program, mask) = (&*self.program, &self.program.instances[instance].mask);
        let reads = Reads::new(mask.clone());
        let own = mask.iter().map(|&(word, bits)| state[word] & bits).collect();
        let strict = self.strictness.known(program, &self.wiring, state, instance);
        let local_state = (instance, own, program.offers_but(state, instance, Some(&reads), &strict));
        let position = self.local_states.get(&local_state).copied().unwrap_or(self.views.len());
        if position == self.views.len() {
            self.views.push(match &local_state.2 {
                Err(fault) => View::failed(*fault),
                Ok(offers) => {
                    self.coverage.note_offers(program, state, instance, offers);
                    let out_of_order = self.strictness.prevented(&self.wiring, (instance, &strict), offers);
                    self.reactions.size += 8 + offers.len() + out_of_order.len() / 2;
                    let offers = (&offers[..], out_of_order);
                    let (view, concerns) = View::of(program, &self.wiring, state, instance, offers, self.plain_words);
                    View { row: self.reactions.add_row(program, &self.wiring, state, instance, concerns), ..view }
                }
            });
            self.local_states.insert(local_state, position);
        }
        let reads = reads.into_inner();
        self.reader_index.learn(instance, &reads);
        self.memos[instance].insert(state, position, &reads);
        self.reactions.size += 1;
        position
    }

    #[inline(always)]
    fn make_room(&mut self) {
        if self.reactions.size + self.rest_watch.size > self.most_remembered {
            self.forget();
        }
    }

    #[cold]
    fn forget(&mut self) {
        if self.looks < FEWEST_STATES_REMEMBERED {
            self.most_remembered = 2 * (self.reactions.size + self.rest_watch.size);
            return;
        }
        let fresh = Self::with_plain_words(self.program.clone(), self.plain_words);
        let (coverage, expansion) = (std::mem::take(&mut self.coverage), std::mem::take(&mut self.expansion));
        *self = Self { coverage, expansion, most_remembered: self.most_remembered, ..fresh };
    }

    /// Says whether the run can go on.
    #[inline(never)]
    fn add_special_views(&mut self, state: &[u64]) -> bool {
        let (mut culprits, mut is_finished) = (Vec::new(), false);
        for instance in self.special.iter().enumerate().flat_map(|(word, &bits)| ones(word, bits)) {
            let view = &self.views[self.present[instance]];
            view.prevents.iter().for_each(|prevented| self.all_bids[prevented.word][1] |= prevented.bits);
            for &request in &view.requests {
                match request {
                    (_, 0, requested) => self.all_bids[requested.word][0] |= requested.bits,
                    _ => self.ranked.push(request),
                }
            }
            culprits.extend(view.fault.map(|fault| Culprit { instance: Some(instance), fault }));
            is_finished |= view.ends_run;
        }
        if !culprits.is_empty() {
            self.note_dead_end(self.program.unwaived(state, Ending { kind: Kind::Error, culprits }));
            return false;
        }
        !is_finished
    }

    /// Says whether there are any.
    #[inline(always)]
    fn choose_enabled(&mut self) -> bool {
        if !self.ranked.is_empty() {
            self.keep_highest_priorities();
        }
        let (mut any, mut of_system) = (0, 0);
        for ([requested, prevented], system) in self.all_bids.iter_mut().zip(&self.wiring.system) {
            *requested &= !*prevented;
            (any, of_system) = (any | *requested, of_system | *requested & system);
        }
        if self.program.spec.timing == Timing::SystemFirst && of_system != 0 {
            self.all_bids.iter_mut().zip(&self.wiring.system).for_each(|([requested, _], system)| *requested &= system);
        }
        any != 0
    }

    /// Leaves only those requests in `all_bids`.
    #[inline(never)]
    fn keep_highest_priorities(&mut self) {
        for side in [Side::System, Side::Environment] {
            let own = |word: usize| self.wiring.system[word] ^ if side == Side::System { 0 } else { !0 };
            let ranked = || self.ranked.iter().filter(|(other, ..)| *other == side);
            let is_free = |word: usize, bits: u64| bits & own(word) & !self.all_bids[word][1] != 0;
            let usual = (0..self.all_bids.len()).any(|word| is_free(word, self.all_bids[word][0])).then_some(0);
            let best = ranked().filter(|(.., it)| is_free(it.word, it.bits)).map(|it| it.1).chain(usual).max();
            if best != usual {
                self.all_bids.iter_mut().enumerate().for_each(|(word, [requested, _])| *requested &= !own(word));
                ranked().filter(|it| Some(it.1) == best).for_each(|(.., it)| self.all_bids[it.word][0] |= it.bits);
            }
        }
    }
}
