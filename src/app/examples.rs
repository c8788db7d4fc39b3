//! The specs that are built into the program.

pub(super) struct Example {
    pub file: &'static str,
    pub title: &'static str,
    pub text: &'static str,
}

macro_rules! example {
    ($file:literal, $title:literal) => {
        Example { file: $file, title: $title, text: include_str!(concat!("../../specs/", $file)) }
    };
}

/// The window opens on the first.
pub(super) const EXAMPLES: &[Example] = &[
    example!("car-to-x-defects.ron", "Car-to-X with three defects"),
    example!("car-to-x-missing.ron", "Car-to-X with two scenarios missing"),
    example!("car-to-x-bad-requirement.ron", "Car-to-X with a wrong requirement"),
    example!("car-to-x.ron", "Car-to-X, repaired"),
    example!("ring-road.ron", "Ring road with any number of cars"),
    example!("arbiter.ron", "Arbiter"),
    example!("coffee-machine.ron", "Coffee machine"),
    example!("elevator.ron", "Elevator"),
    example!("flasher.ron", "Flasher manager"),
    example!("hot-cold.ron", "Hot and cold"),
    example!("level-crossing.ron", "Level crossing"),
    example!("philosophers.ron", "Dining philosophers"),
    example!("production-cell.ron", "Production cell"),
    example!("two-phase-commit.ron", "Two-phase commit"),
    example!("warehouse.ron", "Warehouse"),
];

/// What File > New starts from.
pub(super) const TEMPLATE: &str = include_str!("../../assets/template.ron");
