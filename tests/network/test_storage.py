from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import growlib as gl
from growlib.features import Origin
from growlib.network import storage

SAMPLES = Path(__file__).parents[1] / "models"


def sample_network(version=storage.VERSION):
    """What every sample file holds: each kind of unit, skip connections and a mixed mask."""
    layers = (
        gl.Layer(2, (0,), "logistic"),
        gl.Layer(1, (1,), "tanh", "product"),
        gl.Layer(1, (0, 2), "relu", "radial-basis"),
        gl.Layer(2, (3, 1), "softmax"),
    )
    numbers = np.arange(-10, 11) / 7, np.arange(21) % 3 == 0
    network = gl.Network(gl.Architecture(2, layers), *numbers, ("âge", "mass"), ("no", "yes"))
    if version == 3:
        return network.shaped_by([[0.1, -0.0], [3, 1e50]], "adapt").fitted_to(
            [[1, 2], [3, 4], [5, 6]]
        )
    rows = np.arange(60).reshape(30, 2) / 7
    network = network.shaped_by(rows[:10], "adapt").fitted_to(rows[10:])
    return replace(network, reads=Origin("a test", (0.5,), ("a", "b"), *[((9, 1), (8, 2))] * 2))


def memory(network):
    return [(s.rows, s.digest, s.fitted.tolist(), s.shaper) for s in network.seen]


@pytest.fixture
def path(tmp_path):
    gl.save(sample_network(), tmp_path / "model.npz")
    return tmp_path / "model.npz"


@pytest.mark.parametrize("version", range(1, storage.VERSION + 1))
def test_every_released_format_opens_whole(version):
    net = gl.load(SAMPLES / f"version-{version}.npz")
    assert net == sample_network()
    names = (("âge", "mass"), ("no", "yes")) if version >= 2 else (None, None)
    assert (net.columns, net.labels) == names
    assert memory(net) == (memory(sample_network(version)) if version >= 3 else [])
    assert net.reads == (sample_network().reads if version >= 4 else None)
    np.testing.assert_allclose(net([[0.5, -1]]), [[0.1274543824, 0.8725456176]], rtol=1e-8)


@pytest.mark.parametrize("name", ["model.npz", "no suffix", "modèle.v2.bin"])
def test_a_grown_network_comes_back_from_exactly_its_path(net, tmp_path, name):
    grown = gl.grow_depth(gl.grow_breadth(net.freeze(), np.int64(2), rng=0), rng=1)
    gl.save(grown, str(tmp_path / name))
    assert gl.load(tmp_path / name) == grown
    assert [file.name for file in tmp_path.iterdir()] == [name]


def test_a_failed_save_keeps_the_old_file(path, net, monkeypatch):
    def full_disk(file, **entries):
        file.write(b"PK half a file")
        raise OSError("no space left")

    monkeypatch.setattr(np, "savez", full_disk)
    with pytest.raises(OSError, match="no space"):
        gl.save(net, path)
    assert gl.load(path) == sample_network()
    assert list(path.parent.iterdir()) == [path]


def test_a_missing_folder_is_named(net, tmp_path):
    with pytest.raises(FileNotFoundError, match=r"no folder .*absent"):
        gl.save(net, tmp_path / "absent" / "model.npz")


def test_every_truncation_is_named(path):
    whole = path.read_bytes()
    for length in range(0, len(whole), 7):
        path.write_bytes(whole[:length])
        with pytest.raises(ValueError, match="truncated"):
            gl.load(path)


def test_a_changed_byte_never_gives_another_network(path):
    whole, refused = path.read_bytes(), 0
    for i in range(0, len(whole), 5):
        path.write_bytes(whole[:i] + bytes([whole[i] ^ 0x21]) + whole[i + 1 :])
        try:
            assert gl.load(path) == sample_network()
        except ValueError:
            refused += 1
    assert refused > len(whole) / 10


@pytest.mark.parametrize(
    "write",
    [
        lambda file: file.write(b"x,y\n1,2\n"),
        lambda file: np.save(file, np.ones(3)),
        lambda file: np.savez(file, weights=np.ones(3)),
    ],
)
def test_foreign_files_are_named(path, write):
    with path.open("wb") as file:
        write(file)
    with pytest.raises(ValueError, match="not a growlib model"):
        gl.load(path)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"growlib_format": storage.VERSION + 1}, "newer.*upgrade growlib"),
        ({"growlib_format": "one"}, "damaged.*whole number"),
        ({"architecture": "{}"}, "damaged.*no 'layers'"),
        ({"architecture": "[1"}, "damaged"),
        ({"parameters": np.ones(3)}, r"damaged.*needs shape \(21,\)"),
        ({"parameters": np.full(21, np.nan)}, "damaged.*NaN"),
        ({"reads": '{"name": "x", "colour": 1}'}, "damaged"),
        ({"seen": "[1]"}, "damaged"),
        ({"parameters": np.array([print] * 21)}, "allow_pickle=False"),
    ],
)
def test_altered_files_are_refused(path, changes, message):
    with np.load(path) as archive:
        entries = dict(archive) | changes
    np.savez(path, **entries)
    with pytest.raises(ValueError, match=message):
        gl.load(path)


def test_saving_again_keeps_a_private_file_private(path, net):
    path.chmod(0o600)
    before = path.stat().st_mode
    gl.save(net, path)
    assert (gl.load(path), path.stat().st_mode) == (net, before)


def test_a_read_only_file_is_kept_and_named(path, net):
    path.chmod(0o444)
    with pytest.raises(PermissionError, match=r"read-only.*model\.npz"):
        gl.save(net, path)
    assert gl.load(path) == sample_network()


def test_an_error_names_the_users_path_and_not_the_draft(net, tmp_path):
    (folder := tmp_path / "models").mkdir()
    with pytest.raises(OSError, match="models") as caught:
        gl.save(net, folder)
    assert (caught.value.filename, caught.value.filename2) == (str(folder), None)
