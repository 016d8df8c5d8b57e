import re

import numpy as np
import pytest
from matplotlib.collections import LineCollection
from matplotlib.colors import to_hex

import growlib as gl
from growlib import plot, tasks
from growlib.plot import plane


def test_the_diagram_tells_frozen_from_trainable():
    frozen = gl.mlp([2, 10, 1], rng=0).freeze()
    ax = plot.diagram(gl.grow_depth(gl.grow_breadth(frozen, 2, rng=0), rng=0))
    links, fills = {plot.GREY: 0, plot.ORANGE: 0}, []
    for drawn in ax.collections:
        if isinstance(drawn, LineCollection):
            links[to_hex(drawn.get_color()[0]).upper()] += len(drawn.get_segments())
        else:
            fills += [to_hex(colour).upper() for colour in drawn.get_facecolor()]
    assert links == {plot.GREY: 30, plot.ORANGE: 19}
    assert fills.count(plot.ORANGE) == 4


def test_the_diagram_leaves_out_pruned_weights():
    net = gl.from_weights([[[0.0, 0.0, 1.0]]], [[0.0]]).with_trainable([True, False, True, False])
    links = [c for c in plot.diagram(net).collections if isinstance(c, LineCollection)]
    assert [len(drawn.get_segments()) for drawn in links] == [1, 1]


def test_a_huge_diagram_is_refused():
    with pytest.raises(ValueError, match="at most 20000"):
        plot.diagram(gl.mlp([784, 100, 10], rng=0))


def test_a_boundary_lies_where_the_sign_changes():
    [curve] = plot.boundary(lambda X: X[:, 1] - 0.5 * X[:, 0] - 0.2).collections
    x0, x1 = curve.get_paths()[0].vertices.T
    np.testing.assert_allclose(x1, 0.5 * x0 + 0.2, atol=1e-9)


def test_a_function_with_several_outputs_is_refused():
    with pytest.raises(ValueError, match="pick an output"):
        plot.decisions(gl.mlp([2, 2], rng=0))


def test_samples_are_split_by_sign():
    X, y = tasks.sample(tasks.disc, 50, rng=0)
    dots, triangles = plot.samples(X, y).collections
    assert dots.get_offsets().tolist() == X[y > 0].tolist()
    assert triangles.get_offsets().tolist() == X[y < 0].tolist()


def test_cells_are_drawn_in_their_own_box():
    ax = plot.cells(gl.regions.cells([[1, 0]], [-3], box=[(2, 4), (0, 1)]))
    assert (len(ax.patches), ax.get_xlim(), ax.get_ylim()) == (2, (2, 4), (0, 1))


def test_scores_show_every_run_and_keep_names_as_text():
    scores = {r"$\oops$": np.array([1.0, 2, 6, np.inf]), "b": np.array([3.0, 4, 5, 6])}
    ax = plot.scores(gl.Study([0, 1, 2, 3], [], {}, scores), log=True)
    ax.figure.canvas.draw()
    assert ax.collections[0].get_offsets()[:, 0].tolist() == [1, 2, 6]
    assert [line.get_xdata()[0] for line in ax.lines] == [4, 4.5]
    assert "1 diverged" in ax.get_yticklabels()[0].get_text()


def test_a_short_history_keeps_its_last_loss():
    [median] = plot.histories({"a": [[9, 1], [9, 5, 4], [9, 3, 2]]}).lines
    assert median.get_ydata().tolist() == [9, 3, 2]


def test_zeros_and_diverged_runs_stay_in_the_picture():
    study = gl.Study(
        [0, 1, 2], [], {}, {"a": np.array([0, 20, np.inf]), "b": np.array([5.0, 6, 7])}
    )
    ax = plot.paired(study, "a", "b", log=True)
    heights = np.concatenate([drawn.get_offsets()[:, 1] for drawn in ax.collections])
    assert heights.tolist() == [0, 20, 22]
    assert ax.get_ylim()[0] <= 0 < 22 <= ax.get_ylim()[1]
    assert plot.scores(study, log=True).get_xlim()[0] <= 0


def tick_labels(*scores):
    """The labels that can be seen on a logarithmic axis of these scores."""
    study = gl.Study(list(range(len(scores))), [], {}, {"a": np.array(scores, dtype=float)})
    ax = plot.scores(study, log=True)
    ax.figure.draw_without_rendering()
    low, high = ax.get_xlim()
    return [t.get_text() for t in ax.get_xticklabels() if low <= t.get_position()[0] <= high]


def test_a_logarithmic_axis_has_plain_numbers_unless_it_is_very_wide():
    assert tick_labels(0.1, 10, 1000) == ["0.1", "1", "10", "100", "1000"]
    labels = tick_labels(0.1, 10, 1e9)
    assert len(labels) >= 3
    assert all(re.fullmatch(r"\$\\mathdefault\{10\^\{-?\d+\}\}\$", label) for label in labels)


def test_a_diverged_run_does_not_take_the_labels_off_a_narrow_axis():
    assert tick_labels(2, 3, 4, 6, np.inf) == tick_labels(2, 3, 4, 6) == ["2", "5"]


def test_a_sweep_runs_from_left_to_right():
    studies = {m: gl.Study([0], [], {}, {"a": np.array([1 / m])}) for m in [10, 100, 50]}
    assert plot.sweep(studies).lines[0].get_xydata().tolist() == [
        [10, 0.1],
        [50, 0.02],
        [100, 0.01],
    ]


def test_a_logistic_network_is_drawn_at_one_half():
    [curve] = plot.boundary(gl.from_weights([[[1, 0]]], [[-0.25]], output="logistic")).collections
    np.testing.assert_allclose(curve.get_paths()[0].vertices[:, 0], 0.25)


def test_an_overlay_keeps_the_limits():
    ax = plot.field(tasks.trough, limit=3)
    plot.samples([[2, 2]], [1], plot.boundary(tasks.disc, plot.lines([[1, 0]], [0], ax)))
    assert ax.axis() == (-3, 3, -3, 3)


@pytest.mark.parametrize("output", ["step", "tanh", "linear", "logistic", "relu", "softmax"])
def test_cells_are_coloured_by_class_whatever_the_output(output):
    outgoing = [[1.0], [-1.0]] if output == "softmax" else [[1.0]]
    net = gl.from_weights([[[1, 0]], outgoing], [[0], [0] * len(outgoing)], "step", output)
    painted = {
        patch.get_xy()[:, 0].mean() > 0: to_hex(patch.get_facecolor()).upper()
        for patch in plot.cells(gl.network_cells(net)).patches
    }
    assert painted == {True: plane.PALE_BLUE, False: plane.PALE_ORANGE}
