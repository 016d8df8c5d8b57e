import pickle
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest

import growlib as gl
from growlib import tasks
from growlib.study import study as runner


def task(rng):
    return *tasks.sample(tasks.trough, 15, rng, noise=0.1), *tasks.sample(tasks.trough, 20, rng)


def blank(rng):
    return gl.mlp([2, 3, 1], rng=rng)


def run(methods, seeds=7, progress=False, **options):
    return gl.run_study(methods, task, tasks.sum_squared_error, seeds, progress=progress, **options)


def scored(**scores):
    n = len(next(iter(scores.values())))
    return gl.Study(list(range(n)), [], {}, {k: np.array(v, float) for k, v in scores.items()})


@pytest.mark.parametrize(
    "pool",
    [
        lambda: ThreadPoolExecutor(1),
        lambda: ThreadPoolExecutor(3),
        lambda: ProcessPoolExecutor(2, get_context("spawn")),
    ],
)
def test_workers_do_not_change_the_result(pool, monkeypatch):
    methods = {
        "restarted": gl.Method(lambda rng: blank(rng), restarts=1, max_iter=20),
        "anchored": gl.Method(blank, anchor="start", weight_decay=0.1, max_iter=20),
    }
    alone = run(methods)
    monkeypatch.setattr(runner, "SEEDS_PER_JOB", 3)
    with pool() as executor:
        shared = run(methods, executor=executor)
    for name in methods:
        assert shared.networks(name) == alone.networks(name)
        assert shared.scores[name].tolist() == alone.scores[name].tolist()


def test_methods_are_paired_on_data_and_starts():
    def by_hand(X, y, rng):
        start = blank(rng)
        return gl.train(start, X, y, anchor=start, weight_decay=0.1, max_iter=9)

    batched = gl.Method(blank, anchor="start", weight_decay=0.1, max_iter=9)
    study = run({"batched": batched, "by hand": by_hand})
    assert study.compare("batched", "by hand")[:3] == (0, 7, 0)
    assert len(set(study.scores["batched"])) == 7
    net, trial = study.networks("batched")[4], study.trials[4]
    assert study.scores["batched"][4] == np.sum((net(trial.X_test) - trial.y_test) ** 2)


def test_a_seed_means_the_same_in_any_study():
    methods = {"a": gl.Method(blank, restarts=1, max_iter=9)}
    assert run(methods, [5, 2]).scores["a"].tolist() == run(methods).scores["a"][[5, 2]].tolist()


def test_statistics_against_known_values():
    study = scored(a=np.arange(1, 101), b=[50] * 100)
    assert study.summary("a") == (50.5, (25.75, 75.25), (40, 61))
    assert study.compare("a", "b")[:3] == (49, 1, 0.49)
    assert study.median_run("a") == 50
    sweep = scored(a=[0] * 10, b=[1] * 10).compare("a", "b")
    assert sweep.interval == pytest.approx((0.025**0.1, 1))


def test_too_few_seeds_give_an_unbounded_interval():
    assert scored(a=[1, 2, 3]).summary("a").interval == (-np.inf, np.inf)


def test_divergence_loses_and_is_shown():
    huge = gl.from_weights([[[1e200, 1e200]]], [[0]])
    study = run({"fine": gl.Method(blank, max_iter=5), "huge": gl.Method(huge)})
    assert study.compare("fine", "huge").win_rate == 1
    assert "huge (7 diverged)" in str(study)
    assert scored(a=[1, 2, 3, np.inf, np.inf]).summary("a")[:2] == (3, (2, np.inf))


def test_names_stay_text_in_a_page():
    html = scored(**{"<b>&": [1, 2]})._repr_html_()
    assert "&lt;b&gt;&amp;" in html
    assert "<b>" not in html


def test_only_studies_of_the_same_trials_join():
    first, second = (run({name: gl.Method(blank, max_iter=1)}) for name in "ab")
    assert list((first | second).select("b", "a").scores) == ["b", "a"]
    with pytest.raises(ValueError, match="same task and seeds"):
        first | run({"c": gl.Method(blank, max_iter=1)}, range(1, 8))


def scored_by(name, score):
    return gl.run_study({name: gl.Method(blank, max_iter=1)}, task, score, 7, progress=False)


@pytest.mark.filterwarnings("error")
def test_one_score_written_twice_joins():
    first = scored_by("a", tasks.sum_squared_error)
    second = scored_by("b", lambda predicted, y: (predicted - y) @ (predicted - y))
    joined = first | second
    assert joined.scores["b"] == pytest.approx(joined.scores["a"])


@pytest.mark.filterwarnings("error")
def test_a_random_score_joins_itself(rng):
    def score(predicted, y):
        return rng.random()

    assert list((scored_by("a", score) | scored_by("b", score)).scores) == ["a", "b"]


def test_different_scores_do_not_join():
    total = scored_by("a", tasks.sum_squared_error)
    mean = scored_by("b", lambda predicted, y: np.mean((predicted - y) ** 2))
    stored = pickle.loads(pickle.dumps(mean))
    assert (stored | mean).scores["b"].tolist() == mean.scores["b"].tolist()
    for other in [mean, mean.select("b"), stored, stored | mean]:
        for first, second in [(total, other), (other, total)]:
            with pytest.raises(ValueError, match="same score"):
                first | second


@pytest.mark.parametrize("progress", [True, False])
def test_the_progress_bar(progress, capsys, monkeypatch):
    monkeypatch.delenv("TQDM_DISABLE", raising=False)
    run({"a": gl.Method(blank, max_iter=1)}, progress=progress)
    assert ("0/7" in capsys.readouterr().err) == progress


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: run({}), "methods must be"),
        (lambda: run({"a": gl.Method(blank)}, []), "at least one seed"),
        (lambda: run({"a": gl.Method(blank)}, [1, 1]), "none twice"),
        (lambda: run({"a": blank(0)}), "must be a Method"),
        (lambda: run({"a": gl.Method(blank, loss="l1")}), "(?s)unknown loss.*in method 'a'"),
        (lambda: gl.Method(blank, decay=1), "unknown option 'decay'.*weight_decay"),
        (lambda: gl.run_study({"a": gl.Method(blank)}, lambda r: task(r)[:2], min), "four arrays"),
        (lambda: gl.run_study({"a": gl.Method(blank)}, task, "mse"), "score must be a function"),
        (lambda: gl.run_study({"a": min}, lambda r: (*task(r)[:3], [0]), min), "y_test of"),
        (lambda: gl.Method(blank, weight_decay=[1, 2]), "one number"),
        (lambda: scored(a=[1]).summary("b"), "unknown method 'b'"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


def test_a_score_cannot_spoil_the_test_data():
    def in_place(predicted, y):
        y -= predicted
        return y @ y

    twins = dict.fromkeys("ab", gl.Method(blank, max_iter=3))
    assert "3 tied" in str(gl.run_study(twins, task, in_place, 3, progress=False))
