//! Answers the checker's questions from the tables, in the numbers of one outline.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use checker::engine::{
    Cause, Cell, Culprit, Evaluator, EventId, Fault, Field, Host, HostError, InstanceId, JointStep, Movement, Offer,
    Program, Reads, State, SyncKind,
};
use language::text::grouped;
use language::{Diagnostic, Diagnostics, Side, Spec, StatementId, Value};

use crate::options::Options;
use crate::outline::{MOST_EVENTS, Outline};
use crate::threads::{FailureId, LocalId, Set};
use crate::words::{Event, Stored};
use crate::world::{Change, Slot, Stride, Tables, World};

/// What all outlines of one program share.
pub(crate) struct Knowledge {
    pub tables: Tables,
    /// Where the checker has had no room, for the scouts to go on from.
    pub footholds: Vec<World>,
    pub rounds: u32,
    /// Whether some `block` throws or is equal to another for BPjs, so that each step has to look at all the threads.
    pub has_doubtful_block: bool,
}

pub(crate) struct Threaded {
    pub knowledge: Arc<Mutex<Knowledge>>,
    pub blank: Arc<Spec>,
    pub options: Options,
    pub outline: Outline,
    /// By the tables' numbers.
    pub event_ids: Vec<EventId>,
    pub is_wary: bool,
    /// At any other event, a thread can write to the store by itself, since no other would notice within the step.
    pub contested: BTreeSet<Event>,
}

pub(crate) fn lock(knowledge: &Mutex<Knowledge>) -> MutexGuard<'_, Knowledge> {
    // Work that is stopped leaves the tables whole.
    knowledge.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Host for Threaded {
    fn offers(&self, program: &Program, state: &[u64], instance: InstanceId) -> Vec<Offer> {
        self.consult(program, state, |knowledge| self.offers_of(knowledge, program, state, instance))
    }

    fn advance(
        &self,
        program: &Program,
        instance: InstanceId,
        event: EventId,
        state: &mut [u64],
        reads: Option<&Reads>,
    ) -> Option<Movement> {
        let before = State::from_slice(state);
        self.consult(program, &before, |Knowledge { tables, .. }| {
            let Some(local) = self.local(tables, program, state, instance) else { return Ok(None) };
            let (event, store) = (self.outline.events[event.index()], self.store(program, state));
            let Some((own, is_interrupted)) = tables.threads.react(local, event, &store)? else {
                return Ok(Some(Movement::default()));
            };
            let slot = slot_of(program, instance);
            tables.note_uses(event, slot, &own);
            let is_contested = self.contested.contains(&event);
            (is_contested == tables.contested.contains(&event)).then_some(()).ok_or(HostError::Outgrown)?;
            let keys = own.reads.clone().unwrap_or_else(|| (0..store.len()).collect());
            let keys = keys.into_iter().chain(own.writes.iter().map(|it| it.0));
            keys.filter(|&key| key < store.len()).for_each(|key| program.note_read((0, key), reads));
            let code = |&(key, value, _): &(usize, Stored, _)| {
                Some((key, *self.outline.columns.get(key).filter(|_| !is_contested)?.codes.get(&value)?))
            };
            // The world's events end with the last thread.
            let may_be_last = own.next == Ok(None) && self.outline.arrivals.is_some();
            let writes: Option<Vec<_>> = own.writes.iter().map(code).collect();
            let Some(writes) = writes.filter(|_| own.is_local() && !self.is_wary && !may_be_last) else {
                return Ok(None);
            };
            writes.into_iter().for_each(|(key, code)| store_field(program, key).set(state, code));
            let change = Change { slot, before: Some(local), after: own.next, is_interrupted };
            self.apply(tables, program, state, instance, &change).map(Some)
        })
    }

    fn step(&self, program: &Program, event: Option<EventId>, before: &[u64]) -> JointStep {
        self.consult(program, before, |Knowledge { tables, .. }| {
            let mut stride = self.stride(tables, program, event, before)?;
            if self.is_wary && stride.failures.is_empty() {
                stride.failures = tables.failing_blocks(&stride.after)?;
            }
            self.written(tables, program, before, &stride)
        })
    }

    fn variables(&self, program: &Program, state: &[u64], instance: InstanceId) -> Vec<(String, String)> {
        let tables = &lock(&self.knowledge).tables;
        self.local(tables, program, state, instance)
            .map(|it| tables.threads.locals[it].variables.clone())
            .unwrap_or_default()
    }

    fn log(&self, program: &Program, event: Option<EventId>, before: &[u64]) -> Vec<(Option<InstanceId>, String)> {
        self.consult(program, before, |Knowledge { tables, .. }| {
            let of_threads = self.stride(tables, program, event, before)?.log.into_iter();
            let of_setting_up =
                tables.log_of_setting_up().iter().filter(|_| event.is_none()).map(|line| (None, line.clone()));
            Ok(of_setting_up.chain(of_threads.map(|(slot, line)| (instance_at(program, slot), line))).collect())
        })
    }

    fn message(&self, number: usize) -> String {
        lock(&self.knowledge).tables.threads.failures[number].message.clone()
    }

    fn event_source(&self, event: EventId) -> Option<String> {
        let knowledge = lock(&self.knowledge);
        knowledge.tables.threads.words.source(self.outline.events[event.index()])
    }

    fn regrown(&self, program: &Program) -> Result<Program, Diagnostics> {
        crate::fit(self.knowledge.clone(), &self.blank, self.options.clone(), &program.config)
    }

    fn revised(&self, program: &Program, text: &str) -> Result<Program, Diagnostics> {
        crate::compile(&program.spec.revised(text, &program.spec.added)?, &program.config)
    }
}

impl Threaded {
    fn consult<T>(
        &self,
        program: &Program,
        state: &[u64],
        work: impl FnOnce(&mut Knowledge) -> Result<T, HostError>,
    ) -> T {
        let mut knowledge = lock(&self.knowledge);
        work(&mut knowledge).unwrap_or_else(|host_error| {
            let world = self.world(&knowledge.tables, program, state);
            knowledge
                .footholds
                .extend((host_error == HostError::Outgrown && !world.threads.is_empty()).then_some(world));
            drop(knowledge);
            program.set_back(host_error)
        })
    }

    fn local(&self, tables: &Tables, program: &Program, state: &[u64], instance: InstanceId) -> Option<LocalId> {
        let name = Some(program.instances[instance].scenario).filter(|&it| Some(it) != self.outline.arrivals)?;
        let number = (number_field(program, instance).get(state) as usize).checked_sub(1)?;
        Some(tables.threads.states[name][number])
    }

    fn arrivals(&self, program: &Program) -> Option<InstanceId> {
        instance_at(program, (self.outline.arrivals?, 0))
    }

    fn queue<'a>(&self, tables: &'a Tables, program: &Program, state: &[u64]) -> &'a [Event] {
        &tables.queues[self.arrivals(program).map_or(0, |it| number_field(program, it).get(state) as usize)]
    }

    fn store(&self, program: &Program, state: &[u64]) -> Vec<Stored> {
        let columns = self.outline.columns.iter().enumerate();
        columns
            .map(|(key, column)| column.values.get(&store_field(program, key).get(state)).copied().unwrap_or(0))
            .collect()
    }

    fn world(&self, tables: &Tables, program: &Program, state: &[u64]) -> World {
        let thread = |instance| Some((slot_of(program, instance), self.local(tables, program, state, instance)?));
        let threads = (0..program.instances.len()).filter_map(thread).collect();
        World { threads, store: self.store(program, state), queue: self.queue(tables, program, state).to_vec() }
    }

    fn stride(
        &self,
        tables: &mut Tables,
        program: &Program,
        event: Option<EventId>,
        state: &[u64],
    ) -> Result<Stride, HostError> {
        let is_on = |slot: Slot| {
            !self.has_room_for(slot) && !self.is_all_off(program, slot) || instance_at(program, slot).is_some()
        };
        match event {
            Some(event) => tables.step(&self.world(tables, program, state), self.outline.events[event.index()], &is_on),
            None => tables.start(&is_on),
        }
    }

    fn has_room_for(&self, (name, copy): Slot) -> bool {
        self.outline.slots.get(name).is_some_and(|&count| copy < count)
    }

    fn is_all_off(&self, program: &Program, (name, _): Slot) -> bool {
        name < self.outline.slots.len() && !program.is_on(name)
    }

    fn event_id(&self, tables: &Tables, event: Event) -> Result<EventId, HostError> {
        self.event_ids.get(event).copied().ok_or_else(|| match self.event_ids.len() {
            MOST_EVENTS => {
                let message = format!("the program has over {} different events", grouped(MOST_EVENTS));
                HostError::Limit(Diagnostic::at(tables.threads.words.events[event].1, message))
            }
            _ => HostError::Outgrown,
        })
    }

    fn offers_of(
        &self,
        knowledge: &mut Knowledge,
        program: &Program,
        state: &[u64],
        instance: InstanceId,
    ) -> Result<Vec<Offer>, HostError> {
        let Some((place, sync)) = program.rests(state, instance).next() else { return Ok(Vec::new()) };
        if knowledge.tables.threads.has_lookalike_blocks && !self.is_wary {
            knowledge.has_doubtful_block = true;
            return Err(HostError::Outgrown);
        }
        let (tables, statement) = (&mut knowledge.tables, place.statement);
        let local = self.local(tables, program, state, instance);
        let site = local.map(|it| &tables.threads.setup.code.sites[tables.threads.locals[it].site]);
        let spans = [0, 1, 2, 3].map(|at| site.and_then(|it| it.parts[at]).unwrap_or(program.statement(place).span));
        let requests = match local {
            Some(local) => {
                let priority = self.options.priority(&tables.threads, program.instances[instance].scenario, local);
                tables.threads.locals[local].requests.iter().map(|&event| (priority, event)).collect()
            }
            None => Vec::from_iter(self.options.arrivals(self.queue(tables, program, state))),
        };
        let (mut offers, evaluator) = (Vec::new(), Evaluator::of_instance(program, state, instance));
        for (priority, event) in requests {
            let event = self.event_id(tables, event)?;
            // The analyses go by the outline in saying who could request what.
            let is_outlined = sync.cases[0].request.iter().any(|it| evaluator.could_ever_fit(it, event));
            if !is_outlined || local.is_some() && program.side(event) == Side::Environment {
                return Err(HostError::Outgrown);
            }
            offers.push(Offer { event, sync_kind: SyncKind::Request { priority }, statement, span: spans[0], copy: 0 });
        }
        let Some(local) = local else { return Ok(offers) };
        for (set, sync_kind) in
            [(Set::WaitFor, SyncKind::Wait), (Set::Block, SyncKind::Block), (Set::Interrupt, SyncKind::Interrupt)]
        {
            let (listed, predicate) = &tables.threads.locals[local].sets[set as usize];
            let candidates = if predicate.is_some() { &self.outline.events } else { listed }.clone();
            for event in candidates.into_iter().filter(|&it| it < self.event_ids.len()) {
                match tables.threads.has(local, set, event)? {
                    Err(_) if set == Set::Block && !self.is_wary => {
                        knowledge.has_doubtful_block = true;
                        return Err(HostError::Outgrown);
                    }
                    // An event on which a predicate throws concerns the thread too.
                    answer if answer.unwrap_or(set != Set::Block) => {
                        offers.push(Offer {
                            copy: 0,
                            event: self.event_ids[event],
                            sync_kind,
                            statement,
                            span: spans[set as usize + 1],
                        });
                    }
                    _ => {}
                }
            }
        }
        Ok(offers)
    }

    /// Moves one instance.
    fn apply(
        &self,
        tables: &Tables,
        program: &Program,
        state: &mut [u64],
        instance: InstanceId,
        change: &Change,
    ) -> Result<Movement, HostError> {
        let (scenario, after) = (program.scenario(instance), change.after.unwrap_or_default());
        let statements = |local: Option<LocalId>| -> Result<[Option<StatementId>; 2], HostError> {
            let Some(local) = local.map(|it| &tables.threads.locals[it]) else { return Ok([None; 2]) };
            let at = self.outline.sites[change.slot.0].binary_search(&local.site).map_err(|_| HostError::Outgrown)?;
            let fits = number_field(program, instance).range.contains(local.number as Value)
                && (!local.is_hot || scenario.thread_count > 1);
            fits.then_some([Some(at + 1), local.is_hot.then_some(scenario.statements.len() - 1)])
                .ok_or(HostError::Outgrown)
        };
        let ([old, old_must], [new, new_must]) = (statements(change.before)?, statements(after)?);
        program.put_at(state, instance, new.into_iter().chain(new_must));
        number_field(program, instance).set(state, after.map_or(0, |it| tables.threads.locals[it].number as Value));
        let (started, has_turned) = (change.before.is_none(), old_must != new_must);
        Ok(Movement {
            left: old.into_iter().chain(old_must.filter(|_| has_turned)).collect(),
            entered: started.then_some(0).into_iter().chain(new).chain(new_must.filter(|_| has_turned)).collect(),
            interrupted: change.is_interrupted,
            ended: !started && after.is_none(),
            started,
            ..Movement::default()
        })
    }

    /// A whole step in the checker's terms.
    fn written(
        &self,
        tables: &Tables,
        program: &Program,
        before: &[u64],
        stride: &Stride,
    ) -> Result<JointStep, HostError> {
        let (mut after, mut movements) = (State::from_slice(before), Vec::<(InstanceId, Movement)>::new());
        for change in &stride.changes {
            let Some(instance) = instance_at(program, change.slot).filter(|_| self.has_room_for(change.slot)) else {
                (self.has_room_for(change.slot) || self.is_all_off(program, change.slot))
                    .then_some(())
                    .ok_or(HostError::Outgrown)?;
                continue;
            };
            let mut movement = self.apply(tables, program, &mut after, instance, change)?;
            // A thread has ended, and a new one has taken its place.
            if let Some(at) = movements.iter().position(|(it, _)| *it == instance) {
                movement.left = movements.remove(at).1.left;
                // BPjs goes by names, so to it a hot thread with a hot successor has not cooled.
                let scenario = program.scenario(instance);
                let must = scenario.statements.len() - 1;
                if scenario.thread_count > 1 && movement.left.contains(&must) && movement.entered.contains(&must) {
                    movement.left.retain(|&it| it != must);
                    movement.entered.retain(|&it| it != must);
                }
            }
            movements.push((instance, movement));
        }
        for (key, stored) in stride
            .after
            .store
            .iter()
            .enumerate()
            .chain((stride.after.store.len()..self.outline.columns.len()).map(|key| (key, &0)))
        {
            match self.outline.columns.get(key).map(|it| it.codes.get(stored)) {
                Some(Some(&code)) => store_field(program, key).set(&mut after, code),
                None if *stored == 0 => {}
                _ => return Err(HostError::Outgrown),
            }
        }
        let queue = tables.queues.get_index_of(&stride.after.queue).unwrap_or(0) as Value;
        match self.arrivals(program) {
            Some(instance) if stride.after.threads.is_empty() && stride.after.queue.is_empty() => {
                program.put_at(&mut after, instance, []);
                number_field(program, instance).set(&mut after, 0);
            }
            Some(instance) if number_field(program, instance).range.contains(queue) => {
                let started = program.rests(before, instance).next().is_none();
                if started || number_field(program, instance).get(before) != queue {
                    let left = Vec::from_iter((!started).then_some(1));
                    movements.push((instance, Movement { left, entered: vec![0, 1], started, ..Movement::default() }));
                }
                program.put_at(&mut after, instance, [1]);
                number_field(program, instance).set(&mut after, queue);
            }
            None if queue == 0 || self.outline.arrivals.is_some() => {}
            _ => return Err(HostError::Outgrown),
        }
        movements.sort_by_key(|(instance, _)| *instance);
        Ok(JointStep { after, movements, culprits: culprits(tables, program, &stride.failures) })
    }
}

/// In BPjs an exception ends the step before any assertion is looked at.
fn culprits(tables: &Tables, program: &Program, failures: &[(Slot, FailureId)]) -> Vec<Culprit> {
    let are_violations = failures.iter().all(|&(_, it)| tables.threads.failures[it].is_violation);
    let culprit = |&(slot, message): &(Slot, FailureId)| {
        let failure = Some(&tables.threads.failures[message]).filter(|it| it.is_violation == are_violations)?;
        let cause = Cause::InThread { message, is_violation: are_violations };
        Some(Culprit { instance: instance_at(program, slot), fault: Fault { cause, span: failure.span } })
    };
    let mut all = Vec::from_iter(failures.iter().filter_map(culprit));
    all.sort_by_key(|it| it.instance);
    all.dedup_by_key(|it| it.instance);
    all
}

fn slot_of(program: &Program, instance: InstanceId) -> Slot {
    let instance = &program.instances[instance];
    (instance.scenario, instance.roles.first().map_or(0, |&copy| copy as usize - 1))
}

fn instance_at(program: &Program, slot: Slot) -> Option<InstanceId> {
    let key = |it: &checker::engine::Instance| (it.scenario, it.roles.first().map_or(0, |&copy| copy as usize - 1));
    program.instances.binary_search_by_key(&slot, key).ok()
}

fn number_field(program: &Program, instance: InstanceId) -> &Field {
    only_field(&program.instances[instance].variables[0])
}

fn store_field(program: &Program, key: usize) -> &Field {
    only_field(&program.objects[0].attributes[key])
}

fn only_field(cell: &Cell) -> &Field {
    let Cell::One(field) = cell else { unreachable!("an outline has no collections") };
    field
}
