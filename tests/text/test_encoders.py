"""The real English encoder, which the first of these tests downloads."""

import json
import socket
import sys

import numpy as np
import pytest

from tests.corpora import share
from topiccli.errors import InputError, RunError
from topiccli.text.encoders import encoder as encoders
from topiccli.text.encoders.encoder import load_encoder
from topiccli.text.encoders.files import ENGLISH, MULTILINGUAL, PINNED, Usage, find_encoder

hub = pytest.importorskip("huggingface_hub")


@pytest.fixture(scope="module")
def files():
    return find_encoder(ENGLISH)


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def folder_like(files, folder, **json_files):
    folder.mkdir()
    share(files.network, folder / "model.onnx")
    share(files.tokenizer, folder / "tokenizer.json")
    for name, content in json_files.items():
        path = folder / f"{name.replace('__', '/')}.json"
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(content))
    return str(folder)


def modules(*kinds):
    return [{"type": f"sentence_transformers.models.{kind}", "path": kind} for kind in kinds]


def test_texts_of_one_meaning_are_near_though_they_share_no_word(files):
    texts = ["my card was stolen", "somebody robbed me of the visa", "soup with onions", "\u200b"]
    vectors = load_encoder(files).encode(texts)
    assert vectors[0] @ vectors[1] > 0.2 + vectors[0] @ vectors[2]
    assert not vectors[3].any()


def test_a_row_depends_on_nothing_else_in_its_batch(files):
    encoder = load_encoder(files)
    texts = ["red soup", "blue moon", "late train", "the goal came late in the match", "a"]
    together = encoder.encode(texts)
    assert np.array_equal(together, [encoder.encode([text])[0] for text in texts])


@pytest.mark.parametrize("repeats", [40, 40_000])
def test_a_long_text_is_judged_by_all_of_it_at_a_bounded_cost(files, repeats):
    encoder = load_encoder(files)
    sky, kitchen = "The comet passed the planet. ", "Simmer the soup with onions. "
    text = sky * 22 + kitchen * repeats
    whole, by_sky, by_kitchen = unit(encoder.encode([text, sky, kitchen]))
    assert whole @ by_kitchen > whole @ by_sky > by_kitchen @ by_sky + 0.1
    assert sum(map(len, encoder._windows(text))) <= encoders.MOST_WINDOWS * files.usage.window


def test_a_folder_says_how_it_is_run(files, tmp_path):
    plain = find_encoder(folder_like(files, tmp_path / "plain"))
    assert plain.sha256 == files.sha256
    stated = folder_like(
        files,
        tmp_path / "stated",
        modules=modules("Transformer", "Pooling", "Normalize"),
        Pooling__config={"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False},
        sentence_bert_config={"max_seq_length": 16},
        config_sentence_transformers={"prompts": {"q": "topic: "}, "default_prompt_name": "q"},
    )
    found = find_encoder(stated)
    assert found.usage == Usage(pooling="cls", window=16, prefix="topic: ")
    assert found.sha256 != files.sha256

    encoder = encoders.Encoder(found)
    pieces = np.array([encoder._pieces("topic: red soup", with_marks=True)])
    feed = {"input_ids": pieces, "attention_mask": pieces * 0 + 1, "token_type_ids": pieces * 0}
    first_state = encoder._network.run(None, feed)[0][:, 0]
    assert np.allclose(encoder.encode(["red soup"]), unit(first_state), atol=1e-6)


def test_a_folder_that_cannot_be_run_is_refused(files, tmp_path):
    dense = folder_like(files, tmp_path / "dense", modules=modules("Transformer", "Dense"))
    with pytest.raises(InputError, match="a layer of the kind Dense"):
        find_encoder(dense)
    broken = folder_like(files, tmp_path / "broken")
    (tmp_path / "broken/model.onnx").unlink()
    (tmp_path / "broken/pytorch_model.bin").write_bytes(b"never loaded")
    with pytest.raises(InputError, match="has no ONNX file"):
        find_encoder(broken)
    (tmp_path / "broken/model.onnx").write_bytes(b"no network")
    with pytest.raises(InputError, match="cannot be run"):
        encoders.Encoder(find_encoder(broken))
    with pytest.raises(InputError, match="is no folder"):
        find_encoder(str(tmp_path / "absent"))


def test_once_it_is_cached_no_request_is_made(files, monkeypatch):
    monkeypatch.delattr(socket, "getaddrinfo")
    monkeypatch.setattr(hub, "hf_hub_download", None)
    assert find_encoder(ENGLISH) == files
    assert files.revision == PINNED[ENGLISH]


def test_without_the_network_the_message_says_what_to_do(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(RunError, match="needs the network once"):
        find_encoder(MULTILINGUAL)


def test_without_the_extra_the_message_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(InputError, match="the extra 'embeddings'"):
        find_encoder(ENGLISH)
