"""Speed against peers, on one core: `make benchmark`. docs/benchmarks.md gives the method."""

import os
import sys

# Set before NumPy or JAX starts its threads.
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1")
if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

from benchmarks import chapters, grading, greedy, peers, processor, scaling, transfer

GROUPS = {
    "training": [
        peers.many_networks,
        peers.many_half_discs,
        peers.one_network,
        processor.without_avx512,
        scaling.time_taken,
        scaling.memory,
    ],
    "greedy": [greedy.error_and_time, greedy.wide_random_features, greedy.cost_of_a_step],
    "transfer": [
        transfer.held_out_shifts,
        transfer.unseen_shifts,
        transfer.tuning_shifts,
        transfer.made_up_targets,
        transfer.ten_classes,
        transfer.an_unchanged_task,
        transfer.time_on_a_table,
        transfer.many_classes,
        transfer.wide_head,
        transfer.many_rows,
    ],
    "grading": [grading.cost_of_a_notebook],
    "chapters": [chapters.execution_times],
}

if __name__ == "__main__":
    names = sys.argv[1:] or list(GROUPS)
    if not set(names) <= set(GROUPS):
        sys.exit(f"usage: python -m benchmarks [{' | '.join(GROUPS)}]")
    print("NumPy's vector instructions:", *processor.in_use())
    for report in [report for name in names for report in GROUPS[name]]:
        print(f"\n{report.__doc__}\n\n{report()}", flush=True)
