//! Steps quickly. An instance looks at few bits of a state, so its offers and moves repeat, and are remembered as
//! bit sets and bit flips. Once they are known, a step allocates nothing.

use std::sync::Arc;

use smallvec::SmallVec;

use super::attention::{Attention, FEW_INSTANCES};
use super::coverage::Coverage;
use super::ending::{Culprit, Ending, Fault, Kind};
use super::evaluate::Reads;
use super::events::EventId;
use super::layout::State;
use super::memo::{Memo, Shared};
use super::program::{InstanceId, Place, Program};
use super::step::Outcome;
use super::view::{Bits, Reaction, Unusual, View, odd_musts, words_of};
use crate::budget;
use crate::spec::{Side, Timing, Value};

/// Past this many remembered results all are dropped, which bounds memory where offers seldom repeat.
const MOST_REMEMBERED: usize = 400_000;
/// If fewer states than this fill the memory, it is too small to be of any use, and is doubled.
const FEWEST_STATES_REMEMBERED: usize = 64;

pub(crate) struct Stepper {
    program: Arc<Program>,
    views: Vec<Memo<View>>,
    effects: Vec<Option<Box<Memo<Effect>>>>,
    /// For an effect that is known to read nothing and to assign within one word: that word, the bits and their values.
    plain_effects: Vec<Option<(usize, u64, u64)>>,
    remembered: usize,
    most_remembered: usize,
    /// The states looked at since the memory was last dropped.
    looks: usize,
    /// Only where the instances are many.
    attention: Option<Attention>,
    /// The instances that the present phase of a step goes through. With no `attention`, all of them.
    attended: Vec<InstanceId>,
    spontaneous: Vec<Bits>,
    /// For each instance, the position of its view of the present state.
    present: Vec<usize>,
    /// Sets of events, 64 to a word.
    prevented: Vec<u64>,
    enabled: [Vec<u64>; 2],
    /// For each enabled event, its position in the expansion.
    slots: Vec<u32>,
    culprits: Vec<(usize, Culprit)>,
    expansion: Expansion,
    pub coverage: Coverage,
}

/// The enabled events of a state, in order, and where each leads.
#[derive(Default)]
pub(crate) struct Expansion {
    pub events: Vec<EventId>,
    /// One state for each event. It means nothing where the event ends the run.
    pub successors: Vec<u64>,
    /// By position in `events`, ascending.
    pub endings: Vec<(usize, Ending)>,
    /// The `must`s for which comparing the two states misleads: left and reached again, or dropped by a restart.
    pub odd_musts: Vec<(usize, Place)>,
    pub dead_end: Option<Ending>,
}

impl Expansion {
    /// A waiver can depend on the whole state, so nothing remembered applies to a step that may be waived.
    fn redo_plainly(&mut self, program: &Program, state: &[u64], slot: usize) {
        let step = program.step(&program.situation(state), self.events[slot]);
        self.odd_musts.retain(|(at, _)| *at != slot);
        for (instance, movement) in &step.movements {
            self.odd_musts.extend(odd_musts(program, *instance, movement, state, &step.after).map(|must| (slot, must)));
        }
        match step.outcome {
            Outcome::State(after) => self.successors[slot * state.len()..][..state.len()].copy_from_slice(&after),
            Outcome::Ended(ending) => self.endings.push((slot, ending)),
        }
    }

    pub fn successor(&self, position: usize) -> Result<&[u64], &Ending> {
        match self.endings.binary_search_by_key(&position, |(at, _)| *at) {
            Ok(found) => Err(&self.endings[found].1),
            Err(_) => {
                let width = self.successors.len() / self.events.len();
                Ok(&self.successors[position * width..][..width])
            }
        }
    }
}

pub(crate) struct Request {
    pub instance: InstanceId,
    pub event: EventId,
}

/// For each word: the bits that are assigned, and their values.
type Effect = Result<SmallVec<[(usize, u64, u64); 1]>, Fault>;

impl Shared for Effect {}

impl Stepper {
    pub fn new(program: Arc<Program>) -> Self {
        let is_indexed = program.instances.len() > FEW_INSTANCES;
        Self::with_index(program, is_indexed)
    }

    pub(super) fn with_index(program: Arc<Program>, is_indexed: bool) -> Self {
        let words = program.event_count().div_ceil(64);
        Self {
            views: program.instances.iter().map(|_| Memo::default()).collect(),
            effects: program.events().map(|_| None).collect(),
            plain_effects: vec![None; program.event_count()],
            remembered: 0,
            most_remembered: MOST_REMEMBERED,
            looks: 0,
            attention: is_indexed.then(|| Attention::new(&program)),
            attended: (0..program.instances.len()).collect(),
            spontaneous: words_of(program.spontaneous_events()),
            present: vec![0; program.instances.len()],
            prevented: vec![0; words],
            enabled: [vec![0; words], vec![0; words]],
            slots: vec![0; program.event_count()],
            culprits: Vec::new(),
            expansion: Expansion::default(),
            coverage: Coverage::default(),
            program,
        }
    }

    /// The enabled events and the dead end, without successors.
    pub fn look(&mut self, state: &[u64]) -> &Expansion {
        budget::checkpoint();
        let is_finished = match state {
            [_] => self.find_views(&state[..1]),
            _ => self.find_views(state),
        };
        let expansion = &mut self.expansion;
        expansion.events.clear();
        expansion.successors.clear();
        expansion.endings.clear();
        expansion.odd_musts.clear();
        expansion.dead_end = None;
        if !self.culprits.is_empty() {
            let culprits = self.culprits.drain(..).map(|(_, culprit)| culprit).collect();
            expansion.dead_end = self.program.unwaived(state, Ending { kind: Kind::Error, culprits });
            return &self.expansion;
        }
        if is_finished {
            return &self.expansion;
        }
        self.choose_enabled();
        for (word, &bits) in self.enabled[0].iter().enumerate() {
            self.expansion.events.extend(Bits { word, bits }.events());
        }
        if self.expansion.events.is_empty() {
            let request = |instance: InstanceId| self.views[instance].peek(self.present[instance]).first_request;
            self.expansion.dead_end = self.program.dead_end(state, request);
        }
        &self.expansion
    }

    pub fn expand(&mut self, state: &[u64]) -> &Expansion {
        self.look(state);
        // With the width in plain sight, the compiler turns each loop over a state's words into an instruction or two.
        match state {
            [_] => self.take_enabled(&state[..1]),
            [_, _] => self.take_enabled(&state[..2]),
            _ => self.take_enabled(state),
        }
        &self.expansion
    }

    /// Takes one event. Nothing, if it is not enabled.
    pub fn step(&mut self, state: &[u64], event: EventId) -> Option<Outcome> {
        self.look(state).events.binary_search(&event).ok()?;
        self.expansion.events.retain(|&other| other == event);
        self.enabled[0].fill(0);
        self.enabled[0][event.index() / 64] = 1 << (event.0 % 64);
        self.take_enabled(state);
        Some(match self.expansion.successor(0) {
            Ok(state) => Outcome::State(State::from_slice(state)),
            Err(ending) => Outcome::Ended(ending.clone()),
        })
    }

    /// Every instance's requests.
    pub fn requests(&mut self, state: &[u64]) -> impl Iterator<Item = Request> + use<'_> {
        self.look(state);
        let Self { views, present, attended, .. } = &*self;
        attended.iter().flat_map(move |&instance| {
            views[instance]
                .peek(present[instance])
                .requests
                .iter()
                .flat_map(|(_, _, bits)| bits.events())
                .map(move |event| Request { instance, event })
        })
    }

    /// Says whether the run is finished.
    #[inline(always)]
    fn find_views(&mut self, state: &[u64]) -> bool {
        self.looks += 1;
        if self.remembered > self.most_remembered {
            self.make_room();
        }
        // A stop may have left some behind.
        self.culprits.clear();
        if self.attention.is_some() {
            self.refresh_stale_views(state);
        }
        let mut is_finished = false;
        self.prevented.fill(0);
        for &instance in &self.attended {
            let views = &mut self.views[instance];
            let present = views.position(state, || {
                let (view, reads) = View::of(&self.program, state, instance, &mut self.coverage);
                self.remembered += 1 + view.reactions.len();
                (view, reads)
            });
            self.present[instance] = present;
            let view = views.peek(present);
            for prevented in &view.prevents {
                self.prevented[prevented.word] |= prevented.bits;
            }
            if let Some(fault) = view.fault {
                self.culprits.push((0, Culprit { instance: Some(instance), fault }));
            }
            is_finished |= view.ends_run;
        }
        is_finished
    }

    #[cold]
    fn make_room(&mut self) {
        if self.looks < FEWEST_STATES_REMEMBERED {
            self.most_remembered = 2 * self.remembered;
            return;
        }
        let fresh = Self::with_index(self.program.clone(), self.attention.is_some());
        *self = Self { coverage: std::mem::take(&mut self.coverage), most_remembered: self.most_remembered, ..fresh };
    }

    /// Leaves the instances that have a say in `attended`.
    #[inline(never)]
    fn refresh_stale_views(&mut self, state: &[u64]) {
        let Some(attention) = &mut self.attention else { return };
        attention.stale(state, &mut self.attended);
        for &instance in &self.attended {
            self.present[instance] = self.views[instance].position(state, || {
                let (view, reads) = View::of(&self.program, state, instance, &mut self.coverage);
                self.remembered += 1 + view.reactions.len();
                attention.learn(instance, &view, &reads);
                (view, reads)
            });
            attention.note_present(instance, self.views[instance].peek(self.present[instance]));
        }
        attention.settle(state, &mut self.attended);
    }

    /// Leaves the enabled events in `enabled[0]`.
    fn choose_enabled(&mut self) {
        let mut best = [None; 2];
        let mut contend = |side: Side, priority: Value, Bits { word, bits }| {
            let (side, bits) = (side as usize, bits & !self.prevented[word]);
            if bits == 0 || Some(priority) < best[side] {
                return;
            }
            if Some(priority) > best[side] {
                best[side] = Some(priority);
                self.enabled[side].fill(0);
            }
            self.enabled[side][word] |= bits;
        };
        for &instance in &self.attended {
            for &(side, priority, bits) in &self.views[instance].peek(self.present[instance]).requests {
                contend(side, priority, bits);
            }
        }
        for &bits in &self.spontaneous {
            contend(Side::Environment, 0, bits);
        }
        let [system, environment] = &mut self.enabled;
        if best[Side::System as usize].is_none() {
            system.fill(0);
        } else if self.program.spec.timing == Timing::SystemFirst {
            return;
        }
        if best[Side::Environment as usize].is_some() {
            system.iter_mut().zip(environment).for_each(|(enabled, more)| *enabled |= *more);
        }
    }

    #[inline(always)]
    fn take_enabled(&mut self, state: &[u64]) {
        if self.expansion.events.is_empty() {
            return;
        }
        self.run_effects(state);
        if let Some(attention) = &mut self.attention {
            attention.concerned(&self.enabled[0], &mut self.attended);
        }
        let Self { program, expansion, culprits, remembered, coverage, .. } = self;
        let mut reactor = Reactor { program, state, expansion, culprits, remembered, coverage };
        for &instance in &self.attended {
            let view = self.views[instance].at(self.present[instance]);
            for &(Bits { word, bits }, first) in &view.concerns {
                for event in (Bits { word, bits: bits & self.enabled[0][word] }).events() {
                    let rank = (bits & !(u64::MAX << (event.0 % 64))).count_ones() as usize;
                    reactor.react(instance, &mut view.reactions[first + rank], self.slots[event.index()] as usize);
                }
            }
            if let Some(watch) = &mut view.watch {
                reactor.watch(instance, watch, &view.concerns);
            }
        }
        if !self.culprits.is_empty() {
            self.judge(state);
        }
    }

    #[inline(always)]
    fn run_effects(&mut self, state: &[u64]) {
        let count = self.expansion.events.len();
        self.expansion.successors.resize(count * state.len(), 0);
        for slot in 0..count {
            let (event, successor) =
                (self.expansion.events[slot], &mut self.expansion.successors[slot * state.len()..][..state.len()]);
            self.slots[event.index()] = slot as u32;
            successor.copy_from_slice(state);
            match self.plain_effects[event.index()] {
                Some((word, bits, values)) => successor[word] = successor[word] & !bits | values,
                None => self.run_effect(state, slot),
            }
        }
    }

    #[inline(never)]
    fn run_effect(&mut self, state: &[u64], slot: usize) {
        let event = self.expansion.events[slot];
        let effect = self.effects[event.index()].get_or_insert_default().get(state, || {
            self.remembered += 1;
            self.coverage.occurred.insert(event);
            let (mut after, reads) = (State::from_slice(state), Reads::default());
            let assigned = self.program.run_effect(event, &mut after, Some(&reads));
            let writes: Effect =
                assigned.map(|mask| mask.iter().map(|&(word, bits)| (word, bits, after[word] & bits)).collect());
            let plain = writes.as_ref().ok().filter(|writes| writes.len() <= 1 && reads.borrow().is_empty());
            self.plain_effects[event.index()] = plain.map(|writes| writes.first().copied().unwrap_or_default());
            (writes, reads.into_inner())
        });
        match effect {
            Ok(writes) => {
                for &(word, bits, values) in writes {
                    let word = &mut self.expansion.successors[slot * state.len() + word];
                    *word = *word & !bits | values;
                }
            }
            &Err(fault) => self.culprits.push((slot, Culprit { instance: None, fault })),
        }
    }

    #[cold]
    fn judge(&mut self, state: &[u64]) {
        self.culprits.sort_by_key(|(slot, _)| *slot);
        for of_event in self.culprits.chunk_by(|a, b| a.0 == b.0) {
            let (slot, first) = of_event[0];
            if !self.program.waivers.is_empty() {
                self.expansion.redo_plainly(&self.program, state, slot);
                continue;
            }
            // After an error in the effect no instance moves, so only the blocks count beside it.
            let counts = |it: &Culprit| first.instance.is_some() || it.instance.is_none() || it.fault.cause.is_block();
            let culprits = of_event.iter().map(|(_, culprit)| *culprit).filter(counts).collect();
            self.expansion.endings.push((slot, self.program.judge(Some(self.expansion.events[slot]), culprits)));
        }
        self.culprits.clear();
    }
}

/// Applies the instances' reactions to the successors of one state.
struct Reactor<'a> {
    program: &'a Program,
    state: &'a [u64],
    expansion: &'a mut Expansion,
    culprits: &'a mut Vec<(usize, Culprit)>,
    remembered: &'a mut usize,
    coverage: &'a mut Coverage,
}

impl Reactor<'_> {
    #[inline(always)]
    fn react(&mut self, instance: InstanceId, memo: &mut Memo<Reaction>, slot: usize) {
        let Expansion { events, successors, odd_musts, .. } = self.expansion;
        let successor = &mut successors[slot * self.state.len()..][..self.state.len()];
        let reaction = memo.get(successor, || {
            *self.remembered += 1;
            Reaction::of(self.program, instance, events[slot], self.state, successor, self.coverage)
        });
        for &(word, bits) in &reaction.flips {
            successor[word] ^= bits;
        }
        match reaction.unusual.as_deref() {
            None => {}
            Some(&Unusual::Fault(fault)) => self.culprits.push((slot, Culprit { instance: Some(instance), fault })),
            Some(Unusual::OddMusts(musts)) => {
                odd_musts.extend(musts.iter().map(|&statement| (slot, Place { instance, statement })))
            }
        }
    }

    /// Most events change nothing that an `until` or invariant reads, and one look settles all of those.
    #[inline(always)]
    fn watch(&mut self, instance: InstanceId, watch: &mut Memo<Reaction>, concerns: &[(Bits, usize)]) {
        let (state, mut is_quiet) = (self.state, None);
        for slot in 0..self.expansion.events.len() {
            let event = self.expansion.events[slot];
            if concerns.iter().any(|(concern, _)| concern.contains(event)) {
                continue;
            }
            let is_quiet = *is_quiet.get_or_insert_with(|| {
                let unchanged = watch.get(state, || {
                    *self.remembered += 1;
                    Reaction::of(self.program, instance, event, state, state, self.coverage)
                });
                unchanged.flips.is_empty() && unchanged.unusual.is_none()
            });
            if !is_quiet || !watch.cannot_tell(state, &self.expansion.successors[slot * state.len()..][..state.len()]) {
                self.react(instance, watch, slot);
            }
        }
    }
}
