import numpy as np
import pytest

import growlib as gl
from growlib import tasks

distributed = pytest.importorskip("distributed")


@pytest.mark.slow
def test_a_study_gives_the_same_bits_on_a_dask_cluster(net):
    def task(rng):
        return *tasks.sample(tasks.trough, 20, rng), *tasks.sample(tasks.trough, 50, rng)

    methods = {
        "batched": gl.Method(lambda rng: gl.mlp([2, 3, 1], rng=rng), max_iter=20),
        "one by one": lambda X, y, rng: gl.train(gl.grow_depth(net, rng=rng), X, y, max_iter=5),
    }
    here = gl.run_study(methods, task, tasks.sum_squared_error, 60)
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        executor = client.get_executor(pure=False)
        there = gl.run_study(methods, task, tasks.sum_squared_error, 60, executor=executor)
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) == 4
    for name in methods:
        assert np.array_equal(here.scores[name], there.scores[name])
