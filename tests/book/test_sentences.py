"""The live encoder of chapter 18. The first run downloads it."""

import json
import pickle

import huggingface_hub as hub
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from growlib import certificates
from growlib.estimators import GrowingClassifier
from growlib.sentences import Encoder, encoder
from growlib.tasks import sentiment


@pytest.fixture(scope="module")
def encode():
    return Encoder()


def test_it_still_agrees_with_the_stored_embeddings(encode):
    with np.load(sentiment.FILE) as stored:
        live = sentiment.SCALE * encode(stored["witnesses"])
        np.testing.assert_allclose(live, stored["witnesses_X"], atol=0.51)  # they were rounded


def test_a_folder_gives_the_same_encoder(encode):
    words = hub.hf_hub_download(encoder.MODEL, "tokenizer.json", revision=encoder.REVISION)
    local = Encoder(words.removesuffix("tokenizer.json"))
    np.testing.assert_array_equal(local(["Quite good."]), encode(["Quite good."]))


def test_a_long_text_is_read_to_its_end_and_no_texts_give_no_rows(encode):
    good, bad, both = encode(["good " * 254, "bad " * 254, "good " * 254 + "bad " * 900])
    assert both @ bad > both @ good
    assert encode([]).shape == (0, 384)


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ("Good.", r"pass \[text\]"),
        ([" "], "blank"),
        ([np.nan], "nan"),
        (pd.DataFrame({"a": ["x"], "b": ["y"]}), "one column"),
        (["อาหารอร่อยมาก!!"], "no tokens"),
        (["😍"], "no tokens"),
        (["🤮 !!!"], "no tokens"),
        (["这家餐厅很糟糕"], "no tokens"),
    ],
)
def test_what_is_not_a_list_of_texts_is_refused(encode, texts, message):
    with pytest.raises((TypeError, ValueError), match=message):
        encode(texts)


def test_a_folder_without_the_files_says_which_to_copy(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"tokenizer.json and onnx/model.onnx"):
        Encoder(tmp_path)


def test_with_no_connection_and_no_cache_it_says_what_to_do(monkeypatch, tmp_path):
    monkeypatch.setattr(hub.constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(hub.constants, "HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(OSError, match=r"Connect to the internet.*Encoder\(folder\)"):
        Encoder()


def test_one_column_is_a_list_of_texts_and_a_few_strange_signs_do_no_harm(encode):
    texts = ["Cold tea.", "Fine cake 😍", ":(", "10/10"]
    np.testing.assert_array_equal(encode(pd.DataFrame({"remark": texts})), encode(texts))


def test_it_agrees_with_the_stored_signature_and_leaves_the_hub_as_it_was(encode):
    assert encode.origin.is_same(sentiment.load("tweets").X.origin)
    assert not hub.utils.are_progress_bars_disabled() or hub.constants.HF_HUB_DISABLE_PROGRESS_BARS


def test_a_pipeline_that_holds_it_can_be_adapted_certified_and_pickled(encode):
    texts = [f"{word} {thing}" for word in ["lovely", "awful"] for thing in ["soup", "tea", "cake"]]
    y, new = ["good"] * 3 + ["bad"] * 3, ["lovely bun", "awful bun"]
    old = make_pipeline(FunctionTransformer(encode), LogisticRegression()).fit(texts, y)
    stored = pickle.dumps(GrowingClassifier(old, True, 0).fit(texts, y))
    model = pickle.loads(stored)
    assert len(stored) < 5e6  # the weights would be 90 MB
    assert "reads embeddings by" in repr(model.network_)
    assert certificates.held_out(model, new, ["good", "bad"]).empirical_risk == 0


def test_a_broken_download_says_what_to_do(monkeypatch):
    def cut_off(*_, **__):
        raise RuntimeError("peer closed connection")

    monkeypatch.setattr(encoder, "hf_hub_download", cut_off)
    with pytest.raises(OSError, match=r"Encoder\(folder\)"):
        Encoder()


def test_another_model_brings_its_own_weights_and_pooling(encode, tmp_path):
    """These are the default's weights again, so ONNX Runtime can check the NumPy transformer."""
    name, texts = "sentence-transformers/all-MiniLM-L6-v2", ["Cold tea.", "A fine, fine cake!"]
    assert Encoder(model=name).origin.is_same(encode.origin)
    for file in ["tokenizer.json", "config.json", "model.safetensors"]:
        (tmp_path / file).symlink_to(hub.hf_hub_download(name, file))
    np.testing.assert_allclose(Encoder(tmp_path)(texts), encode(texts), atol=1e-5)

    (settings := tmp_path / "1_Pooling/config.json").parent.mkdir()
    settings.write_text(json.dumps({"pooling_mode_cls_token": True}))
    first_token = Encoder(tmp_path)
    assert (first_token.pooling, first_token.width) == ("cls", 384)
    assert not first_token.origin.is_same(encode.origin)
    settings.write_text(json.dumps({"pooling_mode_weightedmean_tokens": True}))
    with pytest.raises(ValueError, match="pools by weightedmean"):
        Encoder(tmp_path)
