"""The agent against a real llama.cpp server on loopback."""

import json
import shutil
import socket
import subprocess
import time
from contextlib import suppress

import gguf
import httpx2
import pytest
from safetensors.torch import load_file

from sayso.models.hub import LANGUAGE_MODEL, fetch

KEY = "sesame-1234"


def write_gguf(folder, path):
    config, tokens = (json.loads((folder / name).read_bytes()) for name in ("config.json", "tokenizer.json"))
    heads, shared_heads = config["num_attention_heads"], config["num_key_value_heads"]
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(shared_heads)
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    special = {token["id"] for token in tokens["added_tokens"]}
    vocabulary = sorted(tokens["model"]["vocab"], key=tokens["model"]["vocab"].get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(vocabulary)
    writer.add_token_types([3 if id in special else 1 for id in range(len(vocabulary))])
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in tokens["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(json.loads((folder / "tokenizer_config.json").read_bytes())["chat_template"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weight in load_file(folder / "model.safetensors").items():
        if count := {"q_proj": heads, "k_proj": shared_heads}.get(name.split(".")[-2]):  # its rotations pair neighbours
            weight = weight.view(count, 2, -1, weight.shape[1]).transpose(1, 2).reshape(weight.shape)
        stored = weight.half() if weight.ndim == 2 else weight.float()
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), stored.numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    if not shutil.which("llama-server"):
        pytest.skip("llama.cpp is not installed")
    model = tmp_path_factory.mktemp("llama") / "model.gguf"
    write_gguf(fetch(LANGUAGE_MODEL), model)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = ["llama-server", "-m", model, "--host", "127.0.0.1", "--port", str(port), "-c", "4096", "-np", "1"]
    with subprocess.Popen([*command, "--api-key", KEY], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with suppress(httpx2.TransportError):
                    if httpx2.get(f"http://127.0.0.1:{port}/health").is_success:
                        break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()
    model.unlink()


def test_a_served_model_plans_a_request(url, errand, monkeypatch):
    monkeypatch.setenv("SAYSO_LLM_KEY", KEY)
    monkeypatch.setenv("SAYSO_LLM_TIMEOUT", "300")
    places = {"desk": ["red block", "blue block"], "green bowl": [], "pink bowl": []}
    result, body = errand("put the red block in the green bowl", places, llm=url)
    assert (result.status, body.moves) == ("done", [["red block", "green bowl"]])


def test_a_wrong_key_is_a_clear_failure(url, errand, monkeypatch):
    monkeypatch.setenv("SAYSO_LLM_KEY", "not-the-key")
    result, body = errand("bring me the pen", {"desk": ["pen"]}, llm=f"{url}/v1/")
    assert (result.status, body.moves) == ("failed", [])
    assert "SAYSO_LLM_KEY" in result.reply and "not-the-key" not in result.reply
