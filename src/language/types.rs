//! The types of expressions, and which of them go together.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Bool,
    Integer,
    Enum(usize),
    Class(usize),
    /// A name bound to the sender or receiver of messages between several classes.
    AnyObject,
    None,
    Collection(Layers),
    /// Fits everywhere, so that one mistake gives one message. It is also what `[]` holds.
    Broken,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Container {
    /// Written out, or from a table. It can stand for any of the others.
    List,
    Array,
    Queue,
    Set,
}

pub(crate) const MOST_LAYERS: usize = 8;

/// Collections inside one another. They are laid out flat, so that a type can be copied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layers {
    /// The innermost first.
    containers: [Option<Container>; MOST_LAYERS],
    core: Core,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Core {
    Bool,
    Integer,
    Enum(u32),
    Class(u32),
    AnyObject,
    None,
    Unknown,
}

impl Type {
    /// A collection of this type's values. Nothing, if that has too many layers.
    pub(crate) fn inside(self, container: Container) -> Option<Self> {
        let bare = |core| Layers { containers: [None; MOST_LAYERS], core };
        let mut layers = match self {
            Self::Bool => bare(Core::Bool),
            Self::Integer => bare(Core::Integer),
            Self::Enum(id) => bare(Core::Enum(id as u32)),
            Self::Class(id) => bare(Core::Class(id as u32)),
            Self::AnyObject => bare(Core::AnyObject),
            Self::None => bare(Core::None),
            Self::Broken => bare(Core::Unknown),
            Self::Collection(layers) => layers,
        };
        *layers.containers.iter_mut().find(|it| it.is_none())? = Some(container);
        Some(Self::Collection(layers))
    }

    /// What sort of collection it is, and the type of its elements.
    pub fn opened(self) -> Option<(Container, Self)> {
        let Self::Collection(mut layers) = self else { return None };
        let container = layers.containers.iter_mut().rev().find_map(Option::take)?;
        let element = match layers.core {
            _ if layers.containers[0].is_some() => Self::Collection(layers),
            Core::Bool => Self::Bool,
            Core::Integer => Self::Integer,
            Core::Enum(id) => Self::Enum(id as usize),
            Core::Class(id) => Self::Class(id as usize),
            Core::AnyObject => Self::AnyObject,
            Core::None => Self::None,
            Core::Unknown => Self::Broken,
        };
        Some((container, element))
    }

    pub fn is_collection(self) -> bool {
        matches!(self, Self::Collection(_))
    }

    pub(crate) fn fits(self, expected: Self) -> bool {
        match (self.opened(), expected.opened()) {
            (Some((found, inner)), Some((wanted, wanted_inner))) => {
                (found == wanted || found == Container::List) && inner.fits(wanted_inner)
            }
            _ => {
                self == expected
                    || matches!((self, expected), (Self::Broken, _) | (_, Self::Broken) | (Self::None, Self::Class(_)))
            }
        }
    }

    /// The type that values of both have.
    pub(crate) fn shared_with(self, other: Self) -> Option<Self> {
        if let (Some((a, a_inner)), Some((b, b_inner))) = (self.opened(), other.opened()) {
            let container = if a == Container::List { b } else { (a == b || b == Container::List).then_some(a)? };
            return a_inner.shared_with(b_inner)?.inside(container);
        }
        match (self, other) {
            (known, Self::Broken) | (Self::Broken, known) => Some(known),
            (Self::AnyObject, Self::Class(_) | Self::None) | (Self::Class(_) | Self::None, Self::AnyObject) => {
                Some(Self::AnyObject)
            }
            _ if self.fits(other) => Some(other),
            _ => other.fits(self).then_some(self),
        }
    }
}
