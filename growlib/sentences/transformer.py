"""The forward pass of BERT, RoBERTa and MPNet, for encoders that are published without ONNX."""

from typing import Any

import numpy as np
from scipy import special

FAMILIES = ("bert", "roberta", "xlm-roberta", "mpnet")
# MPNet's layers are BERT's under other names.
RENAMED = {
    "attn.q.": "self.query.",
    "attn.k.": "self.key.",
    "attn.v.": "self.value.",
    "attn.o.": "output.dense.",
    "attention.LayerNorm.": "attention.output.LayerNorm.",
}


class Transformer:
    """Call it on the token ids of one text, for a (tokens, width) array."""

    def __init__(self, config: dict[str, Any], weights: dict[str, Any]) -> None:
        family, activation = config.get("model_type"), config.get("hidden_act")
        positions = config.get("position_embedding_type", "absolute")
        if family not in FAMILIES or (activation, positions) != ("gelu", "absolute"):
            raise ValueError(
                f"the model is a {family} with {activation} units and {positions} positions, which "
                "Encoder can run only from ONNX; export it to onnx/model.onnx in a folder"
            )
        self.config, self.weights = config, {}
        for name, array in weights.items():
            name = name.removeprefix(f"{family.removeprefix('xlm-')}.")
            for old, new in RENAMED.items():
                name = name.replace(old, new)
            self.weights[name] = array.astype(np.float32, copy=False)

    def __call__(self, ids: Any) -> Any:
        w, n, heads = self.weights, len(ids), self.config["num_attention_heads"]
        first = 0 if self.config["model_type"] == "bert" else self.config["pad_token_id"] + 1
        h = w["embeddings.word_embeddings.weight"][ids]
        h = h + w["embeddings.position_embeddings.weight"][first : first + n]
        if (types := w.get("embeddings.token_type_embeddings.weight")) is not None:
            h = h + types[0]
        h, bias = self._normalised(h, "embeddings"), self._bias_by_distance(n)
        for layer in (f"encoder.layer.{i}" for i in range(self.config["num_hidden_layers"])):
            q, k, v = (
                self._linear(h, f"{layer}.attention.self.{part}")
                .reshape(n, heads, -1)
                .swapaxes(0, 1)
                for part in ("query", "key", "value")
            )
            attention = special.softmax(q @ k.mT / q.shape[-1] ** 0.5 + bias, axis=-1)
            h = self._residual(
                h, (attention @ v).swapaxes(0, 1).reshape(n, -1), f"{layer}.attention"
            )
            z = self._linear(h, f"{layer}.intermediate.dense")
            h = self._residual(h, z * special.ndtr(z), layer)
        return h

    def _linear(self, h: Any, name: str) -> Any:
        return h @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]

    def _residual(self, h: Any, new: Any, block: str) -> Any:
        return self._normalised(h + self._linear(new, f"{block}.output.dense"), f"{block}.output")

    def _normalised(self, h: Any, name: str) -> Any:
        spread = np.sqrt(h.var(axis=1, keepdims=True) + self.config["layer_norm_eps"])
        gain, shift = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return (h - h.mean(axis=1, keepdims=True)) / spread * gain + shift

    def _bias_by_distance(self, n: int) -> Any:
        """MPNet's: 16 buckets each way, exact up to a distance of 8 and logarithmic up to 128."""
        if (table := self.weights.get("encoder.relative_attention_bias.weight")) is None:
            return 0.0
        ahead = np.arange(n) - np.arange(n)[:, None]
        far = (8 + 2 * np.log2(np.abs(ahead).clip(8) / 8)).astype(int).clip(max=15)
        buckets = np.where(np.abs(ahead) < 8, np.abs(ahead), far) + 16 * (ahead > 0)
        return table[buckets].transpose(2, 0, 1)
