"""Remake growlib/tasks/sentiment.npz, for chapter 18. It takes about three minutes.

    pip download --no-deps --no-binary vaderSentiment vaderSentiment==3.3.2
    python tools/embed_sentiment.py vaderSentiment-3.3.2.tar.gz

growlib/tasks/sentiment.py describes the result.
"""

import argparse
import tarfile
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from scipy import special

from growlib.features import SIGNATURE_TEXT
from growlib.sentences import Encoder
from growlib.tasks.sentiment import FILE, SCALE, TUNED_SCALE

INNER = "vaderSentiment-3.3.2/additional_resources/hutto_ICWSM_2014.tar.gz"
KINDS = {
    "films": "movieReviewSnippets",
    "products": "amazonReviewSnippets",
    "editorials": "nytEditorialSnippets",
    "tweets": "tweets",
}
NEUTRAL = 0.5
KEPT = {"films": 4000, "tuned": 1000}  # to keep the file within 4 MB
TUNED = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
TUNED_REVISION = "714eb0fa89d2f80546fda750413ed43d93601a13"
# Not from the data. The tests compare their stored embeddings with the live encoder's.
WITNESSES = [
    SIGNATURE_TEXT,
    "the charger BROKE after 2 days :( never again!!!",
    "Our café's naïve plan cost £40, and nobody came.",
]


def rated_sentences(archive, kind):
    """(document, rating, text) for each distinct sentence that is not neutral."""
    with tarfile.open(archive) as outer, tarfile.open(fileobj=outer.extractfile(INNER)) as inner:
        lines = inner.extractfile(f"hutto_ICWSM_2014/{KINDS[kind]}_GroundTruth.txt").read()
    rows = {}
    for line in lines.decode("utf-8").splitlines():
        name, rating, text = line.split("\t")
        if abs(float(rating)) > NEUTRAL:
            rows.setdefault(text.lower(), (int(name.split("_")[0]), float(rating), text))
    return list(rows.values())


def thinned(rows, count):
    return [rows[i] for i in np.sort(np.random.default_rng(0).permutation(len(rows))[:count])]


def rounded(values, scale):
    whole = np.rint(scale * np.asarray(values))
    assert np.abs(whole).max() < 128
    return whole.astype(np.int8)


def distilbert(weights, ids):
    """What the published head reads, and its logit. The ONNX export gives only the second."""

    def linear(h, name):
        return h @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def normalised(h, name):
        h = (h - h.mean(axis=1, keepdims=True)) / h.std(axis=1, keepdims=True)
        return h * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    h = weights["distilbert.embeddings.word_embeddings.weight"][ids]
    h = h + weights["distilbert.embeddings.position_embeddings.weight"][: len(ids)]
    h = normalised(h, "distilbert.embeddings.LayerNorm")
    for layer in (f"distilbert.transformer.layer.{i}" for i in range(6)):
        q, k, v = (
            linear(h, f"{layer}.attention.{part}_lin").reshape(-1, 12, 64).swapaxes(0, 1)
            for part in "qkv"
        )
        seen = (special.softmax(q @ k.mT / 8, axis=2) @ v).swapaxes(0, 1).reshape(h.shape)
        h = normalised(h + linear(seen, f"{layer}.attention.out_lin"), f"{layer}.sa_layer_norm")
        z = linear(h, f"{layer}.ffn.lin1")
        h = normalised(
            h + linear(z * special.ndtr(z), f"{layer}.ffn.lin2"), f"{layer}.output_layer_norm"
        )
    negative, positive = linear(np.maximum(linear(h[0], "pre_classifier"), 0), "classifier")
    return h[0], positive - negative


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("archive", type=Path, help="vaderSentiment-3.3.2.tar.gz")
    archive, encode = parser.parse_args().archive, Encoder()

    arrays = {"witnesses": WITNESSES, "witnesses_X": rounded(encode(WITNESSES), SCALE)}
    for kind in KINDS:
        rows = thinned(rated_sentences(archive, kind), KEPT.get(kind))
        documents, ratings, texts = zip(*rows, strict=True)
        arrays[f"{kind}_X"] = rounded(encode(texts), SCALE)
        arrays[f"{kind}_rating"] = np.float16(ratings)
        arrays[f"{kind}_document"] = np.int16(documents)

    weights = load_file(hf_hub_download(TUNED, "model.safetensors", revision=TUNED_REVISION))
    rows = thinned(rated_sentences(archive, "tweets"), KEPT["tuned"])
    documents, ratings, texts = zip(*rows, strict=True)
    tokens = [encode.tokenizer.encode(text).ids for text in texts]  # both use BERT's vocabulary
    features, logits = zip(*(distilbert(weights, ids) for ids in tokens), strict=True)
    arrays |= {"tuned_X": rounded(features, TUNED_SCALE), "tuned_logit": np.float16(logits)}
    arrays |= {"tuned_rating": np.float16(ratings), "tuned_document": np.int16(documents)}
    np.savez_compressed(FILE, **arrays)


if __name__ == "__main__":
    main()
