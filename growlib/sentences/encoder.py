"""Turn texts into embeddings, with a model from the Hugging Face Hub or from a folder."""

import json
import unicodedata
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from onnxruntime import InferenceSession, SessionOptions
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from growlib.checks import Array
from growlib.features import SIGNATURE_SIZE, SIGNATURE_TEXT, Origin, with_origin
from growlib.sentences.transformer import Transformer

MODEL = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
# The 8-bit weights are a smaller download, but their rounding varies with the processor.
ONNX, SAFETENSORS, TOKENIZER = "onnx/model.onnx", "model.safetensors", "tokenizer.json"
MAX_TOKENS = 256  # for a model that does not say
POOLINGS: dict[str, Callable[[Array], Array]] = {
    "mean": lambda tokens: tokens.mean(axis=0),
    "cls": lambda tokens: tokens[0],
    "max": lambda tokens: tokens.max(axis=0),
    "lasttoken": lambda tokens: tokens[-1],
}


class Encoder:
    """Call it on texts, for a row of length 1 each. A long text is read in pieces, and averaged.

    By default it is all-MiniLM-L6-v2, which reads English. `model` names another sentence encoder
    on the Hugging Face Hub, at a `revision` if you give one. The files are cached. Or they come
    from a `folder`. The model needs tokenizer.json, and either onnx/model.onnx or the
    model.safetensors of a BERT, RoBERTa or MPNet. It sets the `width` and the `pooling`.

    A text is refused if the model has no tokens for most of it. A network that learns from the
    rows records their encoder, and refuses those of another. A pickle holds no weights: it names
    the model or folder, and loads them again.
    """

    def __init__(
        self,
        folder: str | Path | None = None,
        *,
        model: str | None = None,
        revision: str | None = None,
    ) -> None:
        if folder is not None and model is not None:
            raise ValueError("give a folder or a model, not both")
        self.folder = None if folder is None else Path(folder).expanduser().resolve()
        self.model = model or MODEL
        self.revision = revision or (REVISION if self.model == MODEL else None)

        words = self._fetch(TOKENIZER)
        if self.folder is None:  # take the other files, now and after pickling, from this commit
            self.revision = words.parent.name
        self.tokenizer = Tokenizer.from_file(str(words))
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        vocabulary = json.loads(words.read_bytes())["model"]
        self._unknown = vocabulary.get("unk_id")
        if token := vocabulary.get("unk_token"):
            self._unknown = self.tokenizer.token_to_id(token)
        self._read_settings()
        self._body = self._load_body()

        probe = self._embed(SIGNATURE_TEXT)
        name = self.folder.name if self.folder else self.model
        self.width = len(probe)
        self.origin = Origin(f"embeddings by {name}", tuple(probe[:SIGNATURE_SIZE].tolist()))

    def __call__(self, texts: Iterable[str]) -> Array:
        if isinstance(texts, str):
            raise TypeError("texts must be a list of strings; for just one, pass [text]")
        shape = getattr(texts, "shape", ())
        if isinstance(texts, dict) or shape[1:] not in ((), (1,)):
            raise ValueError("texts must be one column; select it, as in table['text']")
        if shape[1:]:  # a frame would iterate over its columns' names
            texts = np.asarray(texts)[:, 0]
        rows = [self._embed(self._checked(text)) for text in texts]
        return with_origin(np.array(rows).reshape(len(rows), self.width), self.origin)

    def __repr__(self) -> str:
        return f"Encoder({self.origin.name}; {self.width} wide, {self.pooling} pooling)"

    def __deepcopy__(self, memo: object) -> "Encoder":
        return self  # it never changes

    def __getstate__(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in ("folder", "model", "revision", "origin")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        model = None if state["folder"] else state["model"]
        vars(self).update(vars(Encoder(state["folder"], model=model, revision=state["revision"])))
        if not self.origin.is_same(state["origin"]):
            raise ValueError(f"{self.folder} no longer holds the encoder that was pickled")

    def _checked(self, text: object) -> str:
        if not isinstance(text, str) or not text.strip():
            raise ValueError(f"each text must be a string, and not blank; found {text!r}")
        tokens = self.tokenizer.encode(text, add_special_tokens=False)
        pairs = zip(tokens.ids, tokens.offsets, strict=True)
        known = {i for token, span in pairs if token != self._unknown for i in range(*span)}
        # Punctuation says little, unless it is all that there is, as in ":(".
        places = [i for i, c in enumerate(text) if unicodedata.category(c)[0] in "LS"]
        places = places or [i for i, c in enumerate(text) if not c.isspace()]
        if 3 * len(known.intersection(places)) < len(places):
            raise ValueError(
                f"the encoder has no tokens for most of {text[:60]!r}, so it would give the same "
                "row to other such texts. Drop it, or use a model that reads it, such as Encoder("
                "model='sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2')"
            )
        return text

    def _embed(self, text: str) -> Array:
        tokens = self.tokenizer.encode(text.lower() if self._lower else text, None, False, False)
        tokens.truncate(self._max_tokens - self.tokenizer.num_special_tokens_to_add(False))
        pieces = [self.tokenizer.post_process(piece).ids for piece in [tokens, *tokens.overflowing]]
        pool = POOLINGS[self.pooling]
        total = sum(len(ids) * pool(self._body(np.array(ids)).astype(float)) for ids in pieces)
        return np.asarray(total / np.linalg.norm(total))

    def _read_settings(self) -> None:
        """Follow the files of the library sentence-transformers, if the model has them."""
        self.pooling, self._max_tokens, self._lower = "mean", MAX_TOKENS, False
        if self.folder is None and self.model == MODEL:
            return
        if modules := self._optional("modules.json"):
            kinds = {step["type"].rpartition(".")[2] for step in json.loads(modules.read_bytes())}
            if others := kinds - {"Transformer", "Pooling", "Normalize"}:
                raise ValueError(f"the model ends in {sorted(others)}, which Encoder cannot run")
        elif not self._optional("1_Pooling/config.json"):
            return
        flags = json.loads(self._fetch("1_Pooling/config.json").read_bytes())
        modes = [key for key, on in flags.items() if key.startswith("pooling_mode_") and on]
        self.pooling = flags.get("pooling_mode") or "+".join(key.split("_")[2] for key in modes)
        if self.pooling not in list(POOLINGS):
            raise ValueError(f"the model pools by {self.pooling}; Encoder knows {list(POOLINGS)}")
        if limits := self._optional("sentence_bert_config.json"):
            settings = json.loads(limits.read_bytes())
            self._max_tokens = settings.get("max_seq_length") or MAX_TOKENS
            self._lower = settings.get("do_lower_case", False)

    def _load_body(self) -> Callable[[Any], Any]:
        """A function from a text's token ids to a vector for each token."""
        try:
            graph = self._fetch(ONNX)
        except OSError as error:
            try:
                weights, config = self._fetch(SAFETENSORS), self._fetch("config.json")
            except OSError:
                raise error from error.__cause__
            return Transformer(json.loads(config.read_bytes()), load_file(weights))
        options = SessionOptions()
        options.intra_op_num_threads = 1
        session = InferenceSession(graph, options, ["CPUExecutionProvider"])

        def run(ids: Any) -> Any:
            ids = ids[None].astype(np.int64)
            offered = {"input_ids": ids, "attention_mask": 0 * ids + 1, "token_type_ids": 0 * ids}
            tokens = session.run(None, {i.name: offered[i.name] for i in session.get_inputs()})[0]
            return np.atleast_2d(tokens[0])

        return run

    def _optional(self, name: str) -> Path | None:
        """None only if the model surely lacks the file: a failed download must not change it."""
        if self.folder is not None:
            return self.folder / name if (self.folder / name).is_file() else None
        if (cached := try_to_load_from_cache(self.model, name, revision=self.revision)) is not None:
            return Path(cached) if isinstance(cached, str) else None
        try:
            return self._fetch(name)
        except OSError as error:
            cause = error.__cause__ and (error.__cause__, error.__cause__.__cause__)
            if 404 in (getattr(getattr(e, "response", 0), "status_code", 0) for e in cause or ()):
                return None
            raise

    def _fetch(self, name: str) -> Path:
        advice = (
            f"copy {TOKENIZER} and {ONNX} of {self.model}"
            + (f", at revision {REVISION}," if self.model == MODEL else " (or all its files)")
            + " from the Hugging Face Hub into a folder, and call Encoder(folder)"
        )
        if self.folder is not None:
            if not (path := self.folder / name).is_file():
                hint = "For a model on the hub, call Encoder(model='owner/name'). Or"
                raise FileNotFoundError(f"There is no {path}. {hint} {advice}")
            return path
        try:
            return Path(hf_hub_download(self.model, name, revision=self.revision))
        except Exception as error:  # the hub's client passes on those of its HTTP library
            raise OSError(
                f"{name} of {self.model} is not in the cache, and could not be downloaded. Connect "
                f"to the internet, check the name, and try again. Or {advice}"
            ) from error
