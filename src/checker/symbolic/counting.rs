//! How many states a set has, and how many of them pass each of some tests.

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::relations::{Relation, starting_from};
use super::sets::{Sets, States};
use super::table::{EMPTY, END, Id};

impl Sets {
    pub fn count(&self, states: &States) -> BigUint {
        self.passing(states.root(), END, &mut FxHashMap::default())
    }

    /// The sum over all the tests, which are relations that change nothing.
    pub fn count_passes(&self, states: &States, tests: &[Relation]) -> BigUint {
        // With the number of ways to each node, a test need only be followed from its own first level.
        let (nodes, mut known) = (self.table.below([states.root()]), FxHashMap::default());
        let mut ways = FxHashMap::from_iter([(states.root(), BigUint::from(1_u8))]);
        let mut by_level: FxHashMap<_, Vec<Id>> = FxHashMap::default();
        for &node in nodes.iter().rev() {
            let own = ways[&node].clone();
            self.table.edges(node).iter().for_each(|edge| *ways.entry(edge.child).or_default() += &own);
            by_level.entry(self.table.level(node)).or_default().push(node);
        }
        let mut passes = |&Relation(test): &Relation| match by_level.get(&self.relations.table.level(test)) {
            Some(nodes) => nodes.iter().map(|node| &ways[node] * self.passing(*node, test, &mut known)).sum(),
            None => self.passing(states.root(), test, &mut known),
        };
        tests.iter().map(&mut passes).sum()
    }

    fn passing(&self, node: Id, test: Id, known: &mut FxHashMap<(Id, Id), BigUint>) -> BigUint {
        if node <= END || test == EMPTY {
            return u8::from(node == END && test == END).into();
        } else if let Some(count) = known.get(&(node, test)) {
            return count.clone();
        }
        self.table.meter.charge(2 + self.table.edges(node).len());
        let (checks, mut count) = (self.relations.table.edges(test), BigUint::ZERO);
        let is_skipped = self.relations.table.level(test) > self.table.level(node);
        for edge in self.table.edges(node) {
            let checked = || checks[starting_from(checks, edge.label)].first().map_or(EMPTY, |it| it.child);
            count += self.passing(edge.child, if is_skipped { test } else { checked() }, known);
        }
        known.insert((node, test), count.clone());
        count
    }
}
