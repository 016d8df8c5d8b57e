"""Which vector instructions NumPy uses here, and the benchmark without the widest of them."""

import os
import subprocess
import sys

import numpy as np


def in_use() -> list[str]:
    return list(np.show_config("dicts")["SIMD Extensions"].get("found", []))


def without_avx512() -> str:
    """The 128 networks again, as on a laptop that has no AVX-512"""
    widest = [name for name in in_use() if "AVX512" in name or name == "X86_V4"]
    if not widest:
        return "NumPy finds no AVX-512 here, so the tables above are without it."
    # Both libraries choose their instructions when they load.
    switches = {"NPY_DISABLE_CPU_FEATURES": " ".join(widest), "OPENBLAS_CORETYPE": "Haswell"}
    program = "from benchmarks import peers; print(peers.many_networks())"
    command = [sys.executable, "-X", "utf8", "-c", program]
    return subprocess.check_output(command, env=os.environ | switches, encoding="utf-8")
