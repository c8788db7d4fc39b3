/* The state space of specs/philosophers.ron, written directly for SPIN. */
byte at[N];
bit held[N];

active [N] proctype philosopher() {
    do
    :: d_step { at[_pid] == 0 && !held[_pid] -> held[_pid] = 1; at[_pid] = 1 }
    :: d_step { at[_pid] == 1 && !held[(_pid + 1) % N] -> held[(_pid + 1) % N] = 1; at[_pid] = 2 }
    :: d_step { at[_pid] == 2 -> held[(_pid + 1) % N] = 0; at[_pid] = 3 }
    :: d_step { at[_pid] == 3 -> held[_pid] = 0; at[_pid] = 0 }
    od
}
