//! What one instance, or one effect, does among the few objects that it can see. Each answer is worked out by the plain
//! engine on stand-ins, and holds for all objects that stand to one another in the same way.

use std::rc::Rc;

use language::{Side, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::objects::{Id, Ids, Objects, Packed};
use super::packing::{Listed, position_in};
use super::stand_ins::{OpenEvent, StandIns};
use super::table::{Binding, Entry, FREE};
use super::targets::Target;
use crate::engine::witness::Sources;
use crate::engine::{Culprit, EventId, Fault, Kind, Margin, Movement, Offer, Reads, State, SyncKind};

const MOST_REMEMBERED: usize = 200_000;

type Memo<T> = FxHashMap<Box<[u32]>, Rc<T>>;

#[derive(Default)]
pub(super) struct Answers {
    moves: Memo<Move>,
    effects: Memo<Effect>,
    requests: Memo<Vec<Request>>,
    /// Kept only for its room.
    pub targets: Vec<Target>,
}

/// The objects that a question is about. In its answer, an id is a position among them.
#[derive(Default)]
pub(super) struct Visible {
    /// A free role, or any other object that has not been seen, has an id just below `FREE`.
    pub ids: SmallVec<[Id; 8]>,
    /// All that the answer depends on.
    key: SmallVec<[u32; 16]>,
    has_attributes: bool,
}

#[derive(Default)]
pub(super) struct Move {
    /// Its local state and the objects in its variables, unless it stays as it is.
    pub after: Option<Packed>,
    /// For each of its stays then.
    pub sources: SmallVec<[Sources; 1]>,
    /// The earlier stays that are over.
    pub left: SmallVec<[usize; 1]>,
    pub restarts_a_deadline: bool,
    pub fault: Option<(Kind, String)>,
    pub blocks: bool,
    pub priority: Option<Value>,
    /// The line of a block that prevents the event.
    pub prevents: Option<String>,
    /// The guard that keeps it from requesting the event, in words.
    pub held_back: Option<String>,
    pub margins: Vec<Margin>,
    /// As bits, the roles whose attributes it has read.
    pub reads: usize,
}

#[derive(Default)]
pub(super) struct Effect {
    /// With no id, for the objects that are not open.
    pub assigned: Vec<(Option<Id>, Packed)>,
    /// Each with its class and its attribute.
    pub changed: Vec<(Option<Id>, usize, usize)>,
    pub fault: Option<String>,
}

pub(super) struct Request {
    pub event: OpenEvent,
    pub priority: Value,
    pub line: String,
}

pub(super) fn is_unseen(id: Id) -> bool {
    id > FREE - 64
}

impl Visible {
    #[inline]
    fn add(&mut self, ids: &[Id]) {
        for &id in ids {
            self.key.push(position_in(&mut self.ids, id) as u32);
        }
    }

    #[inline]
    fn of_instance(roles: usize, binding: Binding, entry: &Entry) -> Self {
        let mut visible = Self::default();
        (0..roles).for_each(|it| visible.ids.push(binding.0[it].min(FREE - 1 - it as Id)));
        visible.key.push(entry.local);
        visible.add(entry.refs());
        visible
    }

    #[inline]
    fn add_event(&mut self, event: &OpenEvent) {
        self.key.push(event.form);
        self.add(&event.ids);
    }

    /// And the objects that those lead to.
    fn add_attributes(&mut self, objects: &Objects) {
        self.has_attributes = true;
        self.key.push(objects.closed.form);
        self.add(&objects.closed.refs);
        let mut next = 0;
        while let Some(&id) = self.ids.get(next) {
            let attributes = objects.attributes(id);
            self.key.push(attributes.map_or(0, |it| it.form));
            self.add(attributes.map_or(&[], |it| &it.refs));
            next += 1;
        }
    }

    #[inline]
    pub fn real(&self, positions: &[Id]) -> Ids {
        positions.iter().map(|&it| self.ids[it as usize]).collect()
    }
}

/// The visible objects in a state of the program with stand-ins.
struct Setting<'a> {
    visible: &'a Visible,
    stand_ins: Listed,
    state: State,
}

impl Setting<'_> {
    fn listed<'i>(&self, ids: impl IntoIterator<Item = &'i Id>) -> Listed {
        let stand_in = |id| self.visible.ids.iter().position(|it| it == id).map(|at| self.stand_ins[at]);
        ids.into_iter().filter_map(stand_in).collect()
    }

    /// Nothing, if one of them stands for no visible object.
    fn positions(&self, listed: &[Value]) -> Option<Ids> {
        listed.iter().map(|it| Some(self.stand_ins.iter().position(|own| own == it)? as Id)).collect()
    }
}

fn remember<T>(memo: &mut Memo<T>, visible: &Visible, answer: T) -> Rc<T> {
    if memo.len() > MOST_REMEMBERED {
        memo.clear();
    }
    memo.entry(visible.key[..].into()).or_insert(Rc::new(answer)).clone()
}

impl StandIns {
    /// With no event, this is the start.
    #[inline]
    pub(super) fn moved(
        &mut self,
        (table, binding, entry): (usize, Binding, &Entry),
        event: Option<&OpenEvent>,
        objects: &Objects,
    ) -> Result<(Visible, Rc<Move>), String> {
        let layout = &self.layouts[table];
        let mut visible = Visible::of_instance(layout.classes.len(), binding, entry);
        match event {
            Some(event) => visible.add_event(event),
            None => visible.key.push(u32::MAX),
        }
        if layout.reads_attributes {
            visible.add_attributes(objects);
        }
        let found = match self.answers.moves.get(&visible.key[..]) {
            Some(known) => known.clone(),
            None => {
                let found = self.work_out_move(table, entry, event, &visible, objects)?;
                remember(&mut self.answers.moves, &visible, found)
            }
        };
        Ok((visible, found))
    }

    pub(super) fn effect(&mut self, event: &OpenEvent, objects: &Objects) -> Result<(Visible, Rc<Effect>), String> {
        let mut visible = Visible::default();
        visible.add_event(event);
        visible.add_attributes(objects);
        if let Some(known) = self.answers.effects.get(&visible.key[..]) {
            return Ok((visible, known.clone()));
        }
        let setting = self.setting(&visible, None, &[], objects)?;
        let (model, mut effect, mut after) = (&self.model, Effect::default(), setting.state.clone());
        if let Err(fault) =
            model.program.run_effect(self.event(event.form, setting.listed(&event.ids)), &mut after, None)
        {
            effect.fault = Some(Culprit { instance: None, fault }.describe(&model.program));
        }
        let open = (0..).zip(&setting.stand_ins).map(|(at, it)| (Some(at), model.class(*it), std::slice::from_ref(it)));
        for (id, kind, owners) in open.chain([(None, model.open.len(), &model.closed[..])]) {
            let known = effect.changed.len();
            for &owner in owners {
                let cells = model.program.objects[owner as usize].attributes.iter().enumerate();
                let changed = cells.filter(|(_, it)| it.differs(&setting.state, &after));
                effect.changed.extend(changed.map(|(attribute, _)| (id, model.class(owner), attribute)));
            }
            if effect.changed.len() > known {
                let mut listed = Listed::new();
                let form = self.attributes[kind].insert_full(model.attributes(&after, owners, &mut listed)).0 as u32;
                effect.assigned.push((id, Packed { form, refs: setting.positions(&listed).unwrap_or_default() }));
            }
        }
        let found = remember(&mut self.answers.effects, &visible, effect);
        Ok((visible, found))
    }

    /// Those that name no open object but the ones that the instance can see, and the `chosen`, each with its class.
    pub(super) fn requests(
        &mut self,
        (table, binding, entry): (usize, Binding, &Entry),
        chosen: &[(Id, usize)],
        objects: &Objects,
    ) -> Result<(Visible, Rc<Vec<Request>>), String> {
        let mut visible = Visible::of_instance(self.layouts[table].classes.len(), binding, entry);
        visible.key.push(chosen.len() as u32);
        for &(id, class) in chosen {
            visible.key.push(class as u32);
            visible.add(&[id]);
        }
        visible.add_attributes(objects);
        if let Some(known) = self.answers.requests.get(&visible.key[..]) {
            return Ok((visible, known.clone()));
        }
        let setting = self.setting(&visible, Some((table, entry)), chosen, objects)?;
        let (program, instance, mut requests) = (self.model.program.clone(), self.model.instances[table], Vec::new());
        for offer in program.offers(&setting.state, instance, None).unwrap_or_default() {
            let (form, open) = self.parted(offer.event, false);
            if let (SyncKind::Request { priority }, Some(ids)) = (offer.sync_kind, setting.positions(&open)) {
                let line = program.line_name(program.shown_at(instance, offer.span));
                requests.push(Request { event: OpenEvent { form: self.number(form), ids }, priority, line });
            }
        }
        let found = remember(&mut self.answers.requests, &visible, requests);
        Ok((visible, found))
    }

    fn setting<'a>(
        &mut self,
        visible: &'a Visible,
        instance: Option<(usize, &Entry)>,
        chosen: &[(Id, usize)],
        objects: &Objects,
    ) -> Result<Setting<'a>, String> {
        crate::budget::checkpoint();
        let roles = instance.map_or(&[][..], |(table, _)| &self.layouts[table].classes);
        let class = |(at, &id): (usize, &Id)| {
            let given = roles.get(at).or_else(|| chosen.iter().find(|it| it.0 == id).map(|it| &it.1));
            given.copied().unwrap_or_else(|| objects.class(id))
        };
        let (classes, roles) = (Vec::from_iter(visible.ids.iter().enumerate().map(class)), roles.len());
        let stand_ins = self.stand_ins(&classes)?;
        let (model, mut state) = (&self.model, self.model.program.blank.clone());
        let setting = Setting { visible, stand_ins, state: State::new() };
        let open = visible.ids.iter().zip(&setting.stand_ins).zip(classes);
        let open =
            open.filter_map(|((&id, it), class)| Some((class, std::slice::from_ref(it), objects.attributes(id)?)));
        let all = open.chain([(model.open.len(), &model.closed[..], &objects.closed)]);
        for (kind, owners, packed) in all.filter(|_| visible.has_attributes) {
            let content = &self.attributes[kind][packed.form as usize];
            model.set_attributes(&mut state, owners, content, &setting.listed(&packed.refs));
        }
        if let Some((table, entry)) = instance {
            let listed = setting.listed(visible.ids[..roles].iter().chain(entry.refs()));
            model.set_instance(&mut state, model.instances[table], &self.locals[entry.local as usize].content, &listed);
        }
        Ok(Setting { state, ..setting })
    }

    #[cold]
    fn work_out_move(
        &mut self,
        table: usize,
        entry: &Entry,
        event: Option<&OpenEvent>,
        visible: &Visible,
        objects: &Objects,
    ) -> Result<Move, String> {
        let setting = self.setting(visible, Some((table, entry)), &[], objects)?;
        let is_tick = event.is_some_and(|it| self.forms[it.form as usize].is_tick);
        let program = self.model.in_real_time.as_ref().filter(|_| is_tick).unwrap_or(&self.model.program).clone();
        let (instance, before, reads) = (self.model.instances[table], &setting.state, Reads::default());
        let event: Option<EventId> = event.map(|it| self.event(it.form, setting.listed(&it.ids)));
        let line = |span| program.line_name(program.shown_at(instance, span));
        let blamed = |fault: Fault| {
            let culprit = Culprit { instance: Some(instance), fault };
            (program.kind_of(event, &culprit), format!("{} (line {})", culprit.reason(&program), line(fault.span)))
        };
        let mut offers = program.offers(before, instance, Some(&reads)).unwrap_or_default();
        offers.retain(|it| Some(it.event) == event);
        let priority =
            |it: &Offer| if let SyncKind::Request { priority } = it.sync_kind { Some(priority) } else { None };
        let mut found = Move {
            blocks: offers.iter().any(|it| it.sync_kind.blocks()),
            priority: offers.iter().filter_map(priority).max(),
            prevents: offers.iter().find(|it| program.prevents(instance, it)).map(|it| line(it.span)),
            held_back: event.and_then(|it| program.held_back(before, instance, it)),
            margins: event.map_or(Vec::new(), |it| program.margins_of(instance..instance + 1, before, it, false)),
            ..Move::default()
        };
        let mut after = before.clone();
        event
            .into_iter()
            .filter(|_| visible.has_attributes)
            .for_each(|it| _ = program.run_effect(it, &mut after, None));
        let moved = match offers.iter().find(|it| it.sync_kind.blocks()) {
            Some(block) => Err(block.violation()),
            None => program.advance(instance, event, before, &mut after, Some(&reads)).map_err(|(fault, _)| fault),
        };
        if let Err(fault) = moved {
            program.reset(&mut after, instance);
            found.fault = Some(blamed(fault));
        }
        let mut bids = [false; 2];
        match program.offers(&after, instance, Some(&reads)) {
            Ok(offers) => {
                let sides = offers.iter().filter(|it| it.sync_kind.requests()).map(|it| program.side(it.event));
                sides.for_each(|side: Side| bids[side as usize] = true);
            }
            Err(fault) => _ = found.fault.get_or_insert_with(|| blamed(fault)),
        }
        program.fault_at_rest(&after, instance, Some(&reads));

        let (roles, reads) = (self.layouts[table].classes.len(), reads.into_inner());
        for (role, stand_in) in setting.stand_ins[..roles].iter().enumerate() {
            self.model.cells(std::slice::from_ref(stand_in)).for_each(|(_, cell)| {
                cell.each_field(&mut |field| {
                    found.reads |=
                        usize::from(reads.iter().any(|it| it.0 == field.word && it.1 & field.bits != 0)) << role;
                });
            });
        }
        let mut listed = Listed::from_slice(&setting.stand_ins[..roles]);
        let local = self.local(table, &after, &mut listed, bids);
        let (old, new) = (&self.locals[entry.local as usize], &self.locals[local as usize]);
        let movement = moved.unwrap_or_else(|_| Movement::default());
        found.sources = new.stays.iter().map(|it| it.sources(&old.stays, &movement)).collect();
        found.left = (0..old.stays.len()).filter(|at| found.sources.iter().all(|it| !it.contains(at))).collect();
        found.restarts_a_deadline = found.left.iter().any(|&it| old.stays[it].limit.is_some());
        let refs = setting.positions(&listed[roles..]).unwrap_or_default();
        let is_same = local == entry.local
            && *visible.real(&refs) == *entry.refs()
            && found.sources.iter().enumerate().all(|(at, it)| it[..] == [at]);
        found.after = (!is_same).then_some(Packed { form: local, refs });
        Ok(found)
    }
}
