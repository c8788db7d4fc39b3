//! The sizes at which the engines change their ways. No verdict depends on them.

#[derive(Clone, Copy, Debug)]
pub struct Thresholds {
    /// In words. To stay below it, a large program has one row for several bits of a state.
    pub largest_reader_index_table: usize,
    /// Of a range with more values, the symbolic engine uses only those that turn out to be needed.
    pub widest_whole_range: u64,
    /// With fewer edges than this, the nodes of a diagram that are no longer used are left where they are.
    pub first_sweep_at: usize,
    /// In steps. After these, the symbolic engine's examples may be longer than they need be.
    pub work_for_shortest_runs: u64,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            largest_reader_index_table: 1 << 19,
            widest_whole_range: 32,
            first_sweep_at: 1 << 21,
            work_for_shortest_runs: 20_000_000,
        }
    }
}
