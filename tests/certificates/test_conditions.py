"""A certificate says nothing when it sees its conditions fail, and objects to no valid use."""

import pickle
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import growlib as gl
from growlib import greedy, pruning, sizing, starts, synthesis, tasks
from growlib.certificates import (
    compression,
    disagreement,
    held_out,
    interval,
    occam,
    split,
    trained_on,
)
from growlib.estimators import (
    GrowingClassifier,
    GrowingRegressor,
    IncrementalClassifier,
    from_sklearn,
)
from growlib.network.provenance import MAX_SAMPLES
from growlib.tasks import monks

pytestmark = pytest.mark.filterwarnings("error:nothing is certified")

quick_occam = partial(occam, bits=3, limits=8, repairs=0)
pac_bayes = partial(gl.certificates.pac_bayes, draws=50, rng=0)
X, y = tasks.sample(tasks.half_disc, 80, rng=1)
X_new, y_new = tasks.sample(tasks.half_disc, 80, rng=2)
BLANK = gl.mlp([2, 3, 1], output="tanh", rng=0)


def fit(start, X=X, y=y, **options):
    return gl.train(start, X, y, loss="log", max_iter=30, **options).network


def assert_void(certify, *arguments, because, **options):
    with pytest.warns(UserWarning, match=f"nothing is certified: .*{because}") as caught:
        found = certify(*arguments, **options)
    assert [warning.filename for warning in caught] == [__file__]
    assert (found.risk, found.vacuous) == (1, True)
    assert found.detail.startswith("void")


def assert_stands(certify, *arguments, **options):
    assert not certify(*arguments, **options).detail.startswith("void")


@pytest.fixture(scope="module")
def reference():
    blank = gl.mlp([2, 10, 1], output="tanh", rng=2)
    big = tasks.sample(tasks.disc, 5000, rng=0)
    return gl.train(blank, *big, loss="log", weight_decay=1e-4, max_iter=300).network


@pytest.fixture(scope="module")
def wider(reference):
    return gl.grow_breadth(reference.freeze(), units=1, free_bias=True, rng=3)


def test_a_network_built_around_coin_tosses_is_not_certified(rng):
    X, y = rng.normal(size=(200, 2)), rng.choice([-1, 1], 200)
    entropic = synthesis.entropic_synthesis(X, y, rng=0).network
    cascade = synthesis.cascade_correlation(X, y, max_units=2, rng=0).network
    pruned = pruning.prune(fit(BLANK, X, y), X, y, keep=4).network
    for certify in (quick_occam, pac_bayes):
        assert_void(certify, entropic, X, y, because="synthesis chose.*certificates.split")
        assert_void(certify, cascade.unfreeze(), X, y, because="synthesis chose")
        assert_void(certify, pruned, X, y, because="9 frozen parameters.*unfreeze")
        assert_stands(certify, pruned.unfreeze(), X, y)


def test_adapt_voids_a_certificate_from_its_sample_however_often_it_runs(reference):
    once = gl.adapt(reference, X, y, growth_only=True, rng=0)
    twice = gl.adapt(once.network, X, y, growth_only=True, blend=False, rng=0)
    regrown = fit(gl.grow_breadth(once.network.freeze(), rng=0), X_new, y_new)
    for network in [once.network, twice.network, regrown, *(s.network for s in once.steps)]:
        assert_void(quick_occam, network, X, y, because="adapt chose")
        assert_void(held_out, network, X, y, because="made by adapt from these 80 rows")
    assert_stands(held_out, twice, X_new, y_new)
    assert_stands(quick_occam, regrown, X_new, y_new)
    old_rows = tasks.sample(tasks.disc, 5000, rng=0)
    assert_void(held_out, twice, *old_rows, because="these 5000 rows")


def test_the_saved_network_is_the_one_that_was_certified(wider, tmp_path):
    X, y = tasks.sample(tasks.half_disc, 1000, rng=1)
    grown = gl.train(wider, X, y, loss="log", weight_decay=0.1).network
    certificate = occam(grown, X, y, prior=wider)
    gl.save(certificate.network, tmp_path / "model.npz")
    X_test, y_test = tasks.sample(tasks.half_disc, 20_000, rng=2)
    saved = gl.load(tmp_path / "model.npz")
    assert tasks.misses(saved(X_test), y_test) / 20_000 < certificate.risk
    # So strong a decay leaves weights that rounding changes a lot.
    rounded, unrounded = (tasks.misses(network(X), y) / 1000 for network in (saved, grown))
    assert certificate.empirical_risk == pytest.approx(rounded)
    assert rounded < unrounded - 0.02


ROUTES = {
    "train": lambda: fit(BLANK),
    "train_many": lambda: gl.train_many([BLANK] * 2, [-X, X], [y, y], max_iter=3)[1].network,
    "validation": lambda: fit(BLANK, -X, y, validation=(X, y)),
    "anchor": lambda: fit(BLANK, -X, y, anchor=fit(BLANK), weight_decay=1),
    "later training": lambda: fit(fit(BLANK), -X, y),
    "growth": lambda: gl.grow_naive_depth(gl.grow_depth(fit(BLANK), rng=0)),
    "gradmax": lambda: starts.gradmax(BLANK, X, y),
    "tiny": lambda: starts.tiny(BLANK, X, y),
    "pruning": lambda: pruning.prune(BLANK, X, y, keep=11, retrain=0).network,
    "noise": lambda: sizing.train_with_noise(BLANK, X, y, 0.1, max_iter=3, rng=0).network,
    "one width": lambda: sizing.choose_width(X, y, [2], max_iter=3, rng=0).network,
    "greedy": lambda: greedy.approximate(X, y, 2, rng=0).after(1),
    "dictionary": lambda: greedy.approximate(-X, y, 2, dictionary=fit(BLANK)).network,
    "occam": lambda: quick_occam(BLANK, X, y).network,
}
SHAPERS = {
    "choose_width": lambda: sizing.choose_width(X, y, [1, 2], max_iter=3, rng=0).network,
    "approximate": lambda: greedy.approximate(X, y, 3, tol=0.6, rng=0).network,
    "synthesis": lambda: synthesis.boost(X, y, rounds=1, rng=0).network,
    "compression": lambda: compression(partial(fit, BLANK), X, y, max_picks=2).network,
}


@pytest.mark.parametrize("route", ROUTES | SHAPERS)
def test_every_route_leaves_a_memory_that_saving_and_pickling_keep(route, tmp_path):
    gl.save((ROUTES | SHAPERS)[route](), tmp_path / "model.npz")
    network = pickle.loads(pickle.dumps(gl.load(tmp_path / "model.npz")))
    assert_void(held_out, network, X, y, because="these 80 rows; use rows that played no part")
    assert_stands(held_out, network, X_new, y_new)
    if route in SHAPERS:
        assert_void(quick_occam, network.unfreeze(), X, y, because=f"{route} chose")
    else:
        assert_stands(quick_occam, network.unfreeze(), X, y)


def test_rows_are_known_in_any_order_form_or_company(rng, tmp_path):
    network, order = fit(BLANK), rng.permutation(80)
    pd.DataFrame(X).to_csv(tmp_path / "X.csv", index=False)
    for rows, labels, count in [
        (X[order].tolist(), y[order], "these 80"),
        (pd.read_csv(tmp_path / "X.csv"), y, "these 80"),
        (np.asfortranarray(X, dtype=np.float32), -y, "these 80"),
        (X[order[:10]], y[order[:10]], "these 10"),
        (np.vstack([X_new, X[:5]]), np.append(y_new, y[:5]), "about 5 of these 85"),
        (X.repeat(2, axis=0), y.repeat(2), "these 160"),
    ]:
        assert_void(held_out, network, rows, labels, because=f"on {count} rows")


def test_rows_of_no_weight_are_unseen():
    weights = np.arange(80) < 40
    adapted = gl.adapt(BLANK, X, y, sample_weight=weights, growth_only=True, rng=0)
    for network in (fit(BLANK, sample_weight=weights), adapted):
        assert_stands(held_out, network, X[40:], y[40:])
        assert_void(held_out, network, X[:40], y[:40], because="these 40 rows")


def test_the_memory_of_many_samples_knows_a_part_of_any(rng):
    X, y = tasks.sample(tasks.half_disc, 20_000, rng)
    network = BLANK
    for rows in np.split(np.arange(20_000), 40):
        network = network.fitted_to(X[rows])
    assert len(network.seen) == MAX_SAMPLES
    assert_void(held_out, network, X[:100], y[:100], because="these 100 rows")
    assert_stands(held_out, network, *tasks.sample(tasks.half_disc, 20_000, rng))


def drawn_from(table):
    return lambda rng, m: table[rng.integers(len(table), size=m)]


DOMAINS = {
    "3 bits": drawn_from(tasks.parity(3)[0]),
    "8 bits": drawn_from(tasks.parity(8)[0]),
    "MONK's": drawn_from(monks.everything()[0]),
    "MONK's, all different": lambda rng, m: monks.sample(m, rng)[0],
    "ratings that agree": lambda rng, m: np.rint(
        rng.normal(3, 1, (m, 1)) + rng.normal(0, 0.5, (m, 5))
    ).clip(1, 5),
    "counts": lambda rng, m: rng.geometric(0.02, (m, 1)),
    "rounded": lambda rng, m: rng.normal(size=(m, 2)).round(1),
    "often blank": lambda rng, m: rng.normal(size=(m, 3)) * (rng.random((m, 1)) < 0.8),
}


@pytest.mark.parametrize("domain", DOMAINS)
def test_rows_that_repeat_by_chance_raise_no_alarm_but_the_same_sample_does(rng, domain):
    for old, new in [(20, 20), (124, 124), (30, 400), (400, 30)] * 3:
        A, B = DOMAINS[domain](rng, old), DOMAINS[domain](rng, new)
        network = gl.mlp([A.shape[1], 1], output="tanh", rng=0).fitted_to(A)
        assert_stands(held_out, network, B, np.ones(new))
    assert_void(held_out, network, A[::-1], np.ones(old), because="these 400 rows")


def test_a_part_of_a_discrete_sample_is_known_and_the_whole_domain_is_allowed():
    X, y = monks.sample(rng=0)
    network = fit(gl.mlp([17, 1], output="tanh", rng=0), X, y)
    assert_void(held_out, network, X[:60], y[:60], because="these 60 rows")
    assert_stands(held_out, network, *monks.everything())


@pytest.mark.parametrize("certify", [quick_occam, pac_bayes])
def test_priors_masks_and_frozen_values(certify, reference, wider):
    grown = fit(wider)
    frozen = ~wider.trainable
    nudged = wider.with_parameters(wider.parameters + frozen)
    for network, prior, because in [
        (grown, fit(wider, weight_decay=1), "prior was trained or tuned on these 80 rows"),
        (grown, starts.tiny(reference.freeze(), X, y), "prior was trained"),
        (grown, nudged, "40 frozen parameters differ from the prior's"),
        (grown, wider.unfreeze(), "mask differs from the prior's"),
        (fit(gl.grow_breadth(grown.freeze(), rng=0)), None, "5 frozen parameters were trained"),
    ]:
        assert_void(certify, network, X, y, prior=prior, because=because)

    on_other_rows = fit(wider, X_new, y_new)
    output_only = reference.with_trainable(np.arange(41) >= 30)
    for network, prior in [
        (grown, None),
        (grown, wider),
        (fit(grown), wider),
        (fit(gl.grow_breadth(grown, rng=0)), None),
        (fit(starts.tiny(reference.freeze(), X, y)), None),
        (fit(on_other_rows), on_other_rows),
        (fit(reference), reference.freeze()),
        (fit(output_only), reference),
    ]:
        assert_stands(certify, network, X, y, prior=prior)


def test_a_prior_may_be_trained_on_the_part_of_the_sample_that_is_not_scored(wider):
    prior = fit(wider, X[:40], y[:40])
    assert_stands(quick_occam, fit(prior), X[40:], y[40:], prior=prior)
    assert_void(quick_occam, fit(prior), X, y, prior=prior, because="about 40 of these 80")


def test_magnitudes_are_ranked_against_weights_that_saw_the_sample():
    start = BLANK.with_trainable(np.arange(13) == 12)
    network = fit(start, X, np.ones(80)).unfreeze()
    pruned = pruning.prune(network, X_new, y_new, keep=12, method="magnitude", retrain=0).network
    assert pruned.trainable[12]
    assert_void(quick_occam, pruned, X, y, because="1 frozen parameters")


def test_estimators_are_seen_through_their_pipelines():
    frame, new = (pd.DataFrame(10 * rows, columns=["a", "b"]) for rows in (X, X_new))
    words = np.where(y > 0, "out", "in")
    first = GrowingClassifier(growth_only=True, random_state=0)
    first = make_pipeline(StandardScaler(), first).fit(frame, words)
    second = GrowingClassifier(first, growth_only=True, random_state=0)
    second.fit(new[:30], np.where(y_new[:30] > 0, "out", "new class"))
    for model in (first, pickle.loads(pickle.dumps(second))):
        assert_void(held_out, model, frame, words, because="adapt from these 80 rows")
        assert_stands(held_out, model, new[30:], words[30:])


def test_intervals_and_disagreement_need_unseen_rows():
    regressor = GrowingRegressor(growth_only=True, random_state=0).fit(X, X.sum(axis=1))
    with pytest.warns(UserWarning, match="nothing is certified.*these 80 rows"):
        assert interval(regressor, X, X.sum(axis=1)).radius == np.inf
    assert interval(regressor, X_new, X_new.sum(axis=1)).radius < 0.1
    assert_void(disagreement, fit(BLANK), BLANK, X, because="old was trained")
    assert_void(disagreement, BLANK, fit(BLANK), X, because="new was trained")
    assert_stands(disagreement, BLANK, fit(BLANK), X_new)


def test_a_learner_may_not_have_seen_the_rows_that_it_is_not_given(wider):
    peeked, learn = fit(wider), partial(fit, wider)
    assert_void(split, partial(fit, peeked), X, y, rng=0, because="only the rows that it is given")
    assert_void(compression, partial(fit, peeked), X, y, max_picks=2, because="only the rows")
    assert_void(compression, learn, X, y, start=peeked, because="start was trained")
    assert_stands(split, learn, X, y, rng=0)
    assert_stands(split, learn, X.repeat(2, axis=0), y.repeat(2), rng=0)
    assert_stands(compression, learn, X, y, start=wider, max_picks=3)


def test_the_memory_can_be_wiped():
    assert_stands(held_out, replace(fit(BLANK), seen=()), X, y)


@pytest.mark.parametrize("certify", [quick_occam, pac_bayes])
def test_an_estimator_is_sent_to_the_certificates_that_take_it(certify):
    with pytest.raises(TypeError, match=r"found GrowingClassifier; certificates\.split"):
        certify(GrowingClassifier(), X, y)


@pytest.mark.parametrize("certify", [quick_occam, pac_bayes])
def test_a_fit_is_told_to_hand_over_its_network(certify):
    with pytest.raises(TypeError, match=r"found Fit \(pass its \.network\)"):
        certify(gl.train(BLANK, X, y, max_iter=1), X, y)


def test_a_predictor_is_checked_however_it_is_wrapped():
    network, model = fit(BLANK), GrowingClassifier(growth_only=True, random_state=0).fit(X, y > 0)
    search = GridSearchCV(model, {}, cv=2).fit(X, y > 0)

    class Mine:
        def __init__(self):
            self.parts = [network]

        def predict(self, X):
            return self.parts[0](X) > 0

    for predictor in [
        model.predict,
        search.predict,
        lambda X: model.predict(X),
        lambda X, own=network: own(X) > 0,
        partial(lambda own, X: own(X) > 0, network),
        Mine(),
    ]:
        assert_void(held_out, predictor, X, y > 0, because="these 80 rows")
        assert_stands(held_out, predictor, X_new, y_new > 0)


def test_the_rows_of_a_foreign_model_can_be_declared():
    frame, new = (pd.DataFrame(10 * rows, columns=["a", "b"]) for rows in (X, X_new))
    old = make_pipeline(StandardScaler(), LogisticRegression()).fit(frame, y > 0)
    learn = GrowingClassifier(old, growth_only=True, random_state=0).fit
    assert "on trust: the reference, a Pipeline, never saw" in repr(
        split(learn, frame, y > 0, rng=0)
    )

    assert trained_on(old, frame.assign(unused=1)[["b", "unused", "a"]]) is old
    assert "Pipeline" not in repr(split(learn, new, y_new > 0, rng=0))
    for model in (old, pickle.loads(pickle.dumps(old))):
        learn = clone(GrowingClassifier(model, growth_only=True, random_state=0)).fit
        assert_void(split, learn, frame, y > 0, rng=0, because="only the rows that it is given")
        assert_void(held_out, model.predict, frame, y > 0, because="these 80 rows")
    assert_void(split, lambda *_: lambda X: old.predict(X), frame[:40], y[:40] > 0, because="only")

    linear = from_sklearn(trained_on(LogisticRegression().fit(X, y > 0), X))
    frozen = trained_on(BLANK.freeze(), X)
    for network in (linear.freeze(), frozen):
        grown = gl.grow_breadth(network, rng=0)
        assert_void(quick_occam, grown, X, (y > 0) if network.labels else y, because="frozen")
    with pytest.raises(TypeError, match="found ndarray"):
        trained_on(X, old)


def test_a_declared_sample_survives_freezing_and_conversion():
    model = FrozenEstimator(trained_on(LogisticRegression().fit(X, y > 0), X))
    assert_void(held_out, from_sklearn(model), X, y > 0, because="these 80 rows")


def test_rows_declared_on_a_result_of_adapt_are_never_lost():
    old = gl.Reference(lambda X: X[:, 0], gives="logits")
    result = trained_on(gl.adapt(old, X, y > 0, growth_only=True, rng=0), X_new)
    assert_void(held_out, result, X_new, y_new > 0, because="trained or tuned on these 80 rows")
    assert_void(held_out, result, X, y > 0, because="made by adapt")
    with pytest.raises(TypeError, match=r"found Adaptation \(pass its \.network\)"):
        trained_on(gl.adapt(BLANK, X, y, growth_only=True, rng=0), X_new)


def test_running_sums_know_a_list_of_words_and_numbers():
    rows = [["ab"[i % 2], x] for i, x in enumerate(X[:, 0].tolist())]
    steps = make_column_transformer((OneHotEncoder(), [0]), remainder="passthrough").fit(rows)
    model = IncrementalClassifier(steps, width=20).fit(rows, y > 0)
    assert_void(held_out, model, rows, y > 0, because="these 80 rows")


def test_a_certificate_prints_what_it_checked_and_what_it_trusts(wider):
    network = fit(BLANK)
    assert "checked: these rows are in no sample" in repr(held_out(network, X_new, y_new))
    loaded = held_out(pickle.loads(pickle.dumps(network)), X_new, y_new)
    assert "in no sample" not in repr(loaded)
    assert "on trust: X shares no part" in repr(loaded)
    assert "on trust: the model never saw these rows" in repr(held_out(BLANK, X, y))
    for found in [
        quick_occam(fit(wider), X, y, prior=wider),
        pac_bayes(fit(wider), X, y),
        compression(partial(fit, wider), X, y, max_picks=2),
        interval(BLANK, X, y),
        disagreement(BLANK, wider, X),
    ]:
        assert "\nchecked: no row is a copy\n" in repr(found)
        assert "\non trust: the rows are independent" in repr(found)


def test_oversampling_before_a_split_of_ones_own_is_seen(rng):
    rows = load_iris().data[rng.permutation(150)[:60].repeat(3)][rng.permutation(180)]
    network = gl.mlp([4, 1], output="tanh", rng=0).fitted_to(rows[:90])
    assert_void(held_out, network, rows[90:], np.ones(90), because="of these 90 rows")
