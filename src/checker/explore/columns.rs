//! The edges' events and targets, which take most of a graph's memory, in as few bytes as will do.

use crate::engine::EventId;

pub(super) enum EventColumn {
    Byte(Vec<u8>),
    Short(Vec<u16>),
    Wide(Vec<u32>),
}

impl EventColumn {
    pub fn new(event_count: usize) -> Self {
        match event_count {
            ..=0x100 => Self::Byte(Vec::new()),
            0x101..=0x1_0000 => Self::Short(Vec::new()),
            _ => Self::Wide(Vec::new()),
        }
    }

    #[inline]
    pub fn get(&self, at: usize) -> EventId {
        EventId(match self {
            Self::Byte(events) => events[at].into(),
            Self::Short(events) => events[at].into(),
            Self::Wide(events) => events[at],
        })
    }

    pub fn extend(&mut self, more: &[EventId]) {
        match self {
            Self::Byte(events) => events.extend(more.iter().map(|event| event.0 as u8)),
            Self::Short(events) => events.extend(more.iter().map(|event| event.0 as u16)),
            Self::Wide(events) => events.extend(more.iter().map(|event| event.0)),
        }
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::Byte(events) => size_of_val(&events[..]),
            Self::Short(events) => size_of_val(&events[..]),
            Self::Wide(events) => size_of_val(&events[..]),
        }
    }
}

/// Packed targets: states count up from 0, and all else down from the top. Three bytes hold both until they near
/// each other.
pub(super) enum TargetColumn {
    Narrow(Vec<[u8; 3]>),
    Wide(Vec<u32>),
}

const NARROW_STATES: u32 = 0xf0_0000;
const TOP_BYTE: u32 = 0xff00_0000;

impl TargetColumn {
    pub fn len(&self) -> usize {
        match self {
            Self::Narrow(targets) => targets.len(),
            Self::Wide(targets) => targets.len(),
        }
    }

    #[inline]
    pub fn get(&self, at: usize) -> u32 {
        match self {
            Self::Narrow(targets) => widened(targets[at]),
            Self::Wide(targets) => targets[at],
        }
    }

    pub fn extend(&mut self, more: &[u32]) {
        let fits =
            more.iter().fold(true, |fits, target| fits & !(NARROW_STATES..TOP_BYTE | NARROW_STATES).contains(target));
        match self {
            Self::Narrow(targets) if fits => {
                targets.extend(more.iter().map(|&it| [it as u8, (it >> 8) as u8, (it >> 16) as u8]))
            }
            Self::Narrow(targets) => {
                *self = Self::Wide(targets.iter().copied().map(widened).chain(more.iter().copied()).collect())
            }
            Self::Wide(targets) => targets.extend_from_slice(more),
        }
    }

    pub fn bytes(&self) -> usize {
        self.len() * if matches!(self, Self::Narrow(_)) { 3 } else { 4 }
    }
}

#[inline]
fn widened([low, middle, high]: [u8; 3]) -> u32 {
    let target = u32::from_le_bytes([low, middle, high, 0]);
    if target < NARROW_STATES { target } else { target | TOP_BYTE }
}

#[test]
fn targets_survive_the_change_of_width() {
    let narrow = [0, 70_000, NARROW_STATES - 1, u32::MAX, TOP_BYTE | NARROW_STATES];
    for wide in [NARROW_STATES, (TOP_BYTE | NARROW_STATES) - 1] {
        let mut column = TargetColumn::Narrow(Vec::new());
        column.extend(&narrow);
        assert_eq!((column.bytes(), Vec::from_iter((0..5).map(|at| column.get(at)))), (15, narrow.into()));
        column.extend(&[wide]);
        assert_eq!(Vec::from_iter((0..6).map(|at| column.get(at))), [&narrow[..], &[wide]].concat());
    }
}
