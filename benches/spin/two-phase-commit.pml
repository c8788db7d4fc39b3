/* The state space of specs/two-phase-commit.ron, written directly for SPIN. */
#define WORKING 0
#define PREPARED 1
#define COMMITTED 2
#define ABORTED 3

byte phase[N], decision, votes, committed, aborted;
bit voted[N], counted[N];

inline finish(outcome, tally) {
    if :: phase[_pid] != outcome -> tally++ :: else fi;
    phase[_pid] = outcome;
    assert(committed == 0 || aborted == 0)
}

active [N] proctype manager() {
    do
    :: d_step { phase[_pid] == WORKING -> phase[_pid] = PREPARED; voted[_pid] = 1 }
    :: d_step { phase[_pid] == WORKING -> finish(ABORTED, aborted) }
    :: d_step { voted[_pid] && decision == WORKING -> votes = votes + 1 - counted[_pid]; counted[_pid] = 1 }
    :: d_step { decision == COMMITTED -> finish(COMMITTED, committed) }
    :: d_step { decision == ABORTED -> finish(ABORTED, aborted) }
    od
}

active proctype coordinator() {
end:
    do
    :: d_step { decision == WORKING && votes == N -> decision = COMMITTED }
    :: d_step { decision == WORKING -> decision = ABORTED }
    od
}
