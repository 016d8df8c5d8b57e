"""Save and load networks. docs/model-format.md describes the file."""

import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from growlib import checks
from growlib.features import Origin
from growlib.network.architecture import Architecture, Layer
from growlib.network.network import Network
from growlib.network.provenance import from_entries, to_entries
from growlib.writing import replacing

VERSION = 4


def save(network: Network, path: str | os.PathLike[str]) -> None:
    """Write a network to a file, as an .npz archive.

    The file is replaced in one step, so a failed save leaves the old one as it was. A read-only
    file is never replaced. It holds no row of any sample, and nothing for each row.

    Parameters
    ----------
    network
        The network to write, with its mask, column names and labels.
    path
        The file's whole name. No suffix is added.

    Examples
    --------
    >>> gl.save(gl.mlp([2, 3, 1], rng=0), "model.npz")
    """
    checks.instance("network", network, Network)
    with replacing(path) as file:
        np.savez(
            file,
            growlib_format=VERSION,
            architecture=json.dumps(asdict(network.architecture)),
            parameters=network.parameters,
            trainable=network.trainable,
            names=json.dumps({"columns": network.columns, "labels": network.labels}),
            reads=json.dumps(network.reads and asdict(network.reads)),
            **to_entries(network.seen),
        )


def load(path: str | os.PathLike[str]) -> Network:
    """The network that `save` wrote to a file. Nothing in the file is ever run.

    Parameters
    ----------
    path
        The file, which may be from any earlier release.

    Returns
    -------
    Network
        Equal to the one that was saved.

    Examples
    --------
    >>> gl.save(gl.mlp([2, 3, 1], rng=0).freeze(), "model.npz")
    >>> gl.load("model.npz")
    Network(2 in, 3 tanh, 1 linear; 0 of 13 parameters trainable)
    """
    with Path(path).expanduser().open("rb") as file:
        if file.read(2) not in (b"", b"P", b"PK"):  # how a zip archive, or a stump of one, starts
            raise ValueError(f"{path} is not a growlib model: it is not an .npz archive")
        file.seek(0)
        try:
            entries = _entries(file)
        except Exception as error:  # damage surfaces as any of a dozen errors in zipfile or NumPy
            raise ValueError(f"{path} is truncated or damaged: {error}") from error
    if not entries:
        raise ValueError(f"{path} is not a growlib model: it has no 'growlib_format' entry")

    try:
        version = checks.count("growlib_format", entries["growlib_format"].item())
        if version <= VERSION:
            wiring = json.loads(entries["architecture"].item())
            layers = tuple(Layer(**layer) for layer in wiring["layers"])
            architecture = Architecture(wiring["n_inputs"], layers)
            names = json.loads(entries["names"].item()) if version >= 2 else {}
            numbers = entries["parameters"], entries["trainable"]
            seen = tuple(from_entries(entries, version))
            reads = json.loads(entries["reads"].item()) if version >= 4 else None
            origin = Origin(**reads) if reads else None
            return Network(architecture, *numbers, **names, seen=seen, reads=origin)
    except KeyError as error:
        raise ValueError(f"{path} is damaged: it has no {error} entry") from error
    except (TypeError, ValueError) as error:
        raise ValueError(f"{path} is damaged: {error}") from error
    raise ValueError(
        f"{path} has format version {version}, which is newer than this growlib reads "
        f"({VERSION}); upgrade growlib"
    )


def _entries(file: BinaryIO) -> dict[str, Any]:
    """Every array in the archive, or none if the archive is not ours."""
    with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
        if "growlib_format" not in archive.files:
            return {}
        return {name: np.asarray(archive[name]) for name in archive.files}
