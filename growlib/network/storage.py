"""Save and load networks. docs/model-format.md describes the file."""

import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from growlib import checks
from growlib.network.architecture import Architecture, Layer
from growlib.network.network import Network
from growlib.network.provenance import MAX_KEYS, Seen
from growlib.writing import replacing

VERSION = 3


def save(network: Network, path: str | os.PathLike[str]) -> None:
    """Write `network` to exactly `path`, as an .npz archive.

    The file is replaced in one step, so a failed save leaves the old one as it was. A read-only
    file is never replaced.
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
            seen=json.dumps([[seen.rows, seen.digest, seen.shaper] for seen in network.seen]),
            keys=np.concatenate([np.empty(0, np.uint32), *(seen.keys for seen in network.seen)]),
            fitted=np.array([seen.fitted for seen in network.seen], dtype=bool),
        )


def load(path: str | os.PathLike[str]) -> Network:
    """Read a network written by `save`. Nothing in the file is ever run."""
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
            seen = _seen(entries) if version >= 3 else ()
            return Network(architecture, *numbers, **names, seen=seen)
    except KeyError as error:
        raise ValueError(f"{path} is damaged: it has no {error} entry") from error
    except (TypeError, ValueError) as error:
        raise ValueError(f"{path} is damaged: {error}") from error
    raise ValueError(
        f"{path} has format version {version}, which is newer than this growlib reads "
        f"({VERSION}); upgrade growlib"
    )


def _seen(entries: dict[str, Any]) -> tuple[Seen, ...]:
    samples, keys, fitted = json.loads(entries["seen"].item()), entries["keys"], entries["fitted"]
    ends = np.cumsum([0, *(min(checks.count("rows", rows), MAX_KEYS) for rows, _, _ in samples)])
    if (keys.dtype.kind, keys.shape, fitted.dtype) != ("u", (ends[-1],), bool):
        raise ValueError("its keys do not match the samples that it has seen")
    return tuple(
        Seen(rows, int(digest), keys[start:end], mask, str(shaper))
        for (rows, digest, shaper), start, end, mask in zip(
            samples, ends[:-1], ends[1:], fitted, strict=True
        )
    )


def _entries(file: BinaryIO) -> dict[str, Any]:
    """Every array in the archive, or none if the archive is not ours."""
    with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
        if "growlib_format" not in archive.files:
            return {}
        return {name: np.asarray(archive[name]) for name in archive.files}
