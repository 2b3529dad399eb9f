"""A real llama-server on loopback, and the GGUF files to give it: its packages come without a converter."""

import json
import subprocess
import time
from contextlib import contextmanager, suppress
from urllib.request import ProxyHandler, build_opener

from scripted import demo_articles, demo_reference, write_topic

TINY = "HuggingFaceTB/SmolLM2-135M-Instruct"
# So small a model copies the last example, and the default prompt's lists no event.
SNIPPETS = """[user]
The mayor resigned on Thursday.
[assistant]
{"events": [{"who": "The mayor", "what": "resigns", "when": "2003-05-08", "snippet": "The mayor resigns."}]}
[user]
$article
"""


def write_leads(folder, first=0):
    """A topic of three articles that are short enough for a model on one core."""
    leads = [article | {"text": article["text"].partition("\n")[0][:300]} for article in demo_articles()[first::4]]
    write_topic(folder, leads, [demo_reference()[::5]])
    return leads


def write_gguf(folder, path, precision="Q8_0"):
    """From a Llama model with SmolLM's tokenizer."""
    import gguf
    from safetensors.torch import load_file

    config, tokenizer, chat = (
        json.loads((folder / f"{name}.json").read_text()) for name in ("config", "tokenizer", "tokenizer_config")
    )
    layers = config["num_hidden_layers"]
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(layers)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges(
        [pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]]
    )
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_chat_template(chat["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
    for name, tensor in load_file(folder / "model.safetensors").items():
        weights = tensor.float().numpy()
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring dimensions, where transformers pairs each with one half a head away.
            weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        if known_as := names.get_name(name, try_suffixes=(".weight",)):
            kind = gguf.GGMLQuantizationType[precision if weights.ndim == 2 else "F32"]
            writer.add_tensor(known_as, gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


@contextmanager
def serving(program, model, port):
    command = [program, "--model", model, "--alias", "tiny", "--host", "127.0.0.1", "--port", port, "--threads", 1]
    log = model.with_suffix(".log")
    with (
        log.open("w") as output,
        subprocess.Popen([*map(str, command), "-c", "4096"], stdout=output, stderr=output) as server,
    ):
        try:
            deadline = time.monotonic() + 120
            while not _is_up(port):
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield
        finally:
            server.kill()


def _is_up(port):
    with suppress(OSError), build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/health", timeout=5):
        return True
    return False
