//! Which views are open, and where.

use egui_tiles::{Container, Linear, LinearDir, Tabs, Tile, TileId, Tiles, Tree};

use crate::message::Tab;
use crate::workspace::Arrangement;

#[derive(Clone)]
pub(crate) struct Layout {
    pub tree: Tree<Tab>,
    /// A view that has the whole window for the moment.
    pub maximised: Option<Tab>,
    /// The one that was last asked for.
    latest: Tab,
    /// Goes up whenever that one is to get the keyboard.
    focus_request: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Preset {
    Usual,
    Stepping,
    Editing,
}

/// A view that is closed opens beside the first of its kind that is open.
const NEIGHBOURS: [&[Tab]; 2] = [
    &[Tab::Objects, Tab::Picture, Tab::Run, Tab::Values, Tab::Breakpoints, Tab::Experiments],
    &[Tab::Cause, Tab::Graph, Tab::Source, Tab::Traces],
];

impl Preset {
    fn arrangement(self) -> Arrangement {
        use Arrangement::{Column, Row};
        let tabs = |tabs: &[Tab]| Arrangement::Tabs(tabs.iter().map(|it| it.name().to_owned()).collect(), 0);
        let left = Column(vec![(400, tabs(&[Tab::Violations])), (600, tabs(&[Tab::Scenarios]))]);
        match self {
            Self::Usual => {
                let right =
                    Column(vec![(560, tabs(&[Tab::Play])), (440, tabs(&[Tab::Picture, Tab::Objects, Tab::Run]))]);
                Row(vec![(230, left), (420, tabs(&[Tab::Graph, Tab::Cause, Tab::Source, Tab::Traces])), (350, right)])
            }
            Self::Stepping => {
                let views = [(330, &[Tab::Picture][..]), (270, &[Tab::Objects]), (400, &[Tab::Run])];
                let middle =
                    Column(vec![(600, tabs(&[Tab::Play])), (400, tabs(&[Tab::Values, Tab::Source, Tab::Cause]))]);
                Row(vec![(200, left), (480, middle), (320, Column(views.map(|(share, it)| (share, tabs(it))).into()))])
            }
            Self::Editing => {
                let checks = Column(vec![
                    (350, tabs(&[Tab::Violations, Tab::Scenarios])),
                    (650, tabs(&[Tab::Cause, Tab::Play, Tab::Picture])),
                ]);
                Row(vec![(600, tabs(&[Tab::Source])), (400, checks)])
            }
        }
    }
}

impl Layout {
    pub fn preset(preset: Preset) -> Self {
        Self::of(&preset.arrangement())
    }

    pub fn of(arrangement: &Arrangement) -> Self {
        let mut tiles = Tiles::default();
        match build(&mut tiles, arrangement) {
            Some(root) => {
                Self { tree: Tree::new("views", root, tiles), maximised: None, latest: Tab::Graph, focus_request: 0 }
            }
            None => Self::preset(Preset::Usual),
        }
    }

    pub fn saved(&self) -> Option<Arrangement> {
        self.arrangement_of(self.tree.root()?)
    }

    fn arrangement_of(&self, id: TileId) -> Option<Arrangement> {
        let tiles = &self.tree.tiles;
        let parts = |children: Vec<TileId>, share: &dyn Fn(TileId) -> f32| {
            let whole: f32 = children.iter().map(|&it| share(it)).sum();
            children
                .into_iter()
                .filter_map(|it| Some(((1000.0 * share(it) / whole).round() as u32, self.arrangement_of(it)?)))
                .collect()
        };
        Some(match tiles.get(id)? {
            Tile::Pane(tab) => Arrangement::Tabs(vec![tab.name().to_owned()], 0),
            Tile::Container(Container::Linear(it)) if it.dir == LinearDir::Vertical => {
                Arrangement::Column(parts(it.children.clone(), &|id| it.shares[id]))
            }
            Tile::Container(Container::Linear(it)) => Arrangement::Row(parts(it.children.clone(), &|id| it.shares[id])),
            Tile::Container(Container::Tabs(it)) if it.children.iter().all(|id| tiles.get_pane(id).is_some()) => {
                let names = it.children.iter().filter_map(|id| Some(tiles.get_pane(id)?.name().to_owned()));
                Arrangement::Tabs(names.collect(), it.children.iter().position(|&id| it.is_active(id)).unwrap_or(0))
            }
            Tile::Container(other) => Arrangement::Row(parts(other.children_vec(), &|_| 1.0)),
        })
    }

    pub fn shows(&self, tab: Tab) -> bool {
        let is_in_front = || self.tree.tiles.find_pane(&tab).is_some_and(|id| self.tree.active_tiles().contains(&id));
        self.maximised.map_or_else(is_in_front, |it| it == tab)
    }

    /// One that is closed opens beside its usual neighbours, or else beside the last that was asked for.
    pub fn show(&mut self, tab: Tab) {
        self.maximised = self.maximised.map(|_| tab);
        if self.tree.tiles.find_pane(&tab).is_none() {
            let usual = NEIGHBOURS[usize::from(!NEIGHBOURS[0].contains(&tab))];
            let tiles = &mut self.tree.tiles;
            let neighbour = usual
                .iter()
                .chain([&self.latest])
                .chain(Tab::ALL.iter().map(|(it, _)| it))
                .find_map(|it| tiles.parent_of(tiles.find_pane(it)?));
            let pane = tiles.insert_pane(tab);
            match neighbour.and_then(|it| tiles.get_mut(it)) {
                Some(Tile::Container(container)) => container.add_child(pane),
                _ => self.tree = Tree::new_tabs("views", vec![tab]),
            }
        }
        self.tree.make_active(|_, tile| matches!(tile, Tile::Pane(it) if *it == tab));
        self.latest = tab;
    }

    pub fn focus_latest(&mut self) {
        self.focus_request += 1;
    }

    /// A number that changes each time that this view is to get the keyboard.
    pub fn focus_request(&self, tab: Tab) -> Option<u32> {
        Some(self.focus_request).filter(|&it| it > 0 && tab == self.latest)
    }

    pub fn close(&mut self, tab: Tab) {
        self.maximised = None;
        if let Some(id) = self.tree.tiles.find_pane(&tab) {
            self.tree.remove_recursively(id);
        }
    }

    /// With no view, the one that was last asked for.
    pub fn toggle_maximised(&mut self, tab: Option<Tab>) {
        self.maximised = if self.maximised.is_some() { None } else { tab.or(Some(self.latest)) };
    }
}

/// Nothing, if it holds no view that is not placed already.
fn build(tiles: &mut Tiles<Tab>, arrangement: &Arrangement) -> Option<TileId> {
    let (direction, parts) = match arrangement {
        Arrangement::Row(parts) => (LinearDir::Horizontal, parts),
        Arrangement::Column(parts) => (LinearDir::Vertical, parts),
        Arrangement::Tabs(names, front) => {
            let known = names.iter().filter_map(|name| Tab::named(name));
            let mut panes = Vec::new();
            for tab in known {
                if tiles.find_pane(&tab).is_none() {
                    panes.push(tiles.insert_pane(tab));
                }
            }
            let wanted = names.get(*front).and_then(|name| tiles.find_pane(&Tab::named(name)?));
            let active = wanted.filter(|it| panes.contains(it)).or(panes.first().copied())?;
            return Some(tiles.insert_container(Tabs { children: panes, active: Some(active) }));
        }
    };
    let parts: Vec<(u32, TileId)> = parts.iter().filter_map(|(share, it)| Some((*share, build(tiles, it)?))).collect();
    let mut linear = Linear::new(direction, parts.iter().map(|(_, id)| *id).collect());
    parts
        .iter()
        .for_each(|&(share, id)| linear.shares.set_share(id, share.max(1) as f32 * parts.len() as f32 / 1000.0));
    (!parts.is_empty()).then(|| tiles.insert_container(linear))
}
