"""Convert a model on Hugging Face to GGUF, for the tests that run llama.cpp.

It knows SmolLM2 and SmolLM3, for chat, and the multilingual MiniLM, for embeddings.
llama.cpp's own converter needs PyTorch, which is many times the size of the model.

Usage: togguf.py REPO OUT.gguf
"""

import argparse
import base64
import json
from collections.abc import Iterator
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import snapshot_download
from numpy.typing import NDArray

FILES = [
    "chat_template.jinja",
    "config.json",
    "model*.safetensors",
    "tokenizer.json",
    "tokenizer_config.json",
]

# llama.cpp's name for the way that each chat architecture splits text before merging.
# SmolLM3 is a Llama that skips the rotation in every fourth layer, which llama.cpp
# knows from the architecture's name. Its tokenizer is that of Llama 3.
PRE_TOKENIZERS = {"llama": "smollm", "smollm3": "llama-bpe"}

Weights = NDArray[np.float32]


def write_llama_shape(writer: gguf.GGUFWriter, folder: Path) -> None:
    """Describe the network."""
    config = json.loads((folder / "config.json").read_bytes())
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(
        config["hidden_size"] // config["num_attention_heads"]
    )


def write_llama_tokenizer(writer: gguf.GGUFWriter, folder: Path, pre: str) -> None:
    """Write the vocabulary, its merges, the special tokens and the chat template."""
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    ids: dict[str, int] = tokenizer["model"]["vocab"]
    ids |= {added["content"]: added["id"] for added in tokenizer["added_tokens"]}
    tokens = sorted(ids, key=ids.__getitem__)
    types = [gguf.TokenType.NORMAL] * len(tokens)
    for added in tokenizer["added_tokens"]:
        # A token such as <think> is never split, but is printed, unlike a control.
        types[added["id"]] = (
            gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        )

    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(pre)
    writer.add_token_list(tokens)
    writer.add_token_types(types)
    special = gguf.SpecialVocab(folder, load_merges=True)
    # Llama 3 starts each text with a token that neither SmolLM was trained with.
    special.add_special_token["bos"] = False
    special.add_to_gguf(writer)


def read_weights(folder: Path) -> Iterator[tuple[str, Weights]]:
    """Read a model's weights, which a large one spreads over several files."""
    shards = sorted(folder.glob("model*.safetensors"))
    if not shards:
        raise SystemExit("the model has no safetensors weights: use one that has")
    for shard in shards:
        yield from read_shard(shard)


def read_shard(path: Path) -> Iterator[tuple[str, Weights]]:
    """Read a safetensors file. Its own package has no bfloat16 for NumPy."""
    with path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        # A shard may have 5 GB, so it is mapped instead of read.
        data = np.memmap(path, mode="r", offset=file.tell()).data
    header.pop("__metadata__", None)
    for name, tensor in sorted(header.items()):
        start, end = tensor["data_offsets"]
        if tensor["dtype"] == "F32":
            weights = np.frombuffer(data[start:end], dtype=np.float32)
        elif tensor["dtype"] == "BF16":
            # A bfloat16 is the upper half of a float32.
            halves = np.frombuffer(data[start:end], dtype="<u2").astype(np.uint32)
            weights = (halves << np.uint32(16)).view(np.float32)
        elif name.endswith("position_ids"):
            continue
        else:
            raise SystemExit(f"{name} is neither float32 nor bfloat16")
        yield name, weights.reshape(tensor["shape"])


def interleave(weights: Weights, heads: int) -> Weights:
    """Reorder each head's rows: Hugging Face rotates halves, and llama.cpp pairs."""
    rows, columns = weights.shape
    halves = weights.reshape(heads, 2, rows // heads // 2, columns)
    return halves.swapaxes(1, 2).reshape(rows, columns)


def write_llama_tensors(writer: gguf.GGUFWriter, folder: Path) -> None:
    """Write the weights, matrices in 8 bits, which is quickest on a CPU."""
    config = json.loads((folder / "config.json").read_bytes())
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, stored in read_weights(folder):
        target = names.get_name(name, try_suffixes=[".weight"])
        if target is None:
            raise SystemExit(f"{name} is no Llama weight: use SmolLM2 or SmolLM3")
        weights = stored
        if name.endswith("q_proj.weight"):
            weights = interleave(weights, config["num_attention_heads"])
        elif name.endswith("k_proj.weight"):
            weights = interleave(weights, config["num_key_value_heads"])

        if weights.ndim == 1:
            writer.add_tensor(target, weights)
        else:
            q8 = gguf.GGMLQuantizationType.Q8_0
            writer.add_tensor(target, gguf.quantize(weights, q8), raw_dtype=q8)


def write_bert_shape(writer: gguf.GGUFWriter, folder: Path) -> None:
    """Describe a network whose embedding is the mean over the tokens."""
    config = json.loads((folder / "config.json").read_bytes())
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_token_type_count(config["type_vocab_size"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.MEAN)


def write_bert_tokenizer(writer: gguf.GGUFWriter, folder: Path) -> int:
    """Write a SentencePiece vocabulary, and return its size."""
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    if tokenizer["model"].get("type") != "Unigram":
        raise SystemExit(
            "the vocabulary is not SentencePiece's: use a multilingual model"
        )
    pieces: list[tuple[str, float]] = tokenizer["model"]["vocab"]
    special = {added["content"]: added["id"] for added in tokenizer["added_tokens"]}
    types = [gguf.TokenType.NORMAL] * len(pieces)
    for token in special.values():
        types[token] = gguf.TokenType.CONTROL
    types[special["<unk>"]] = gguf.TokenType.UNKNOWN

    writer.add_tokenizer_model("t5")
    writer.add_tokenizer_pre("default")
    writer.add_token_list([piece for piece, _ in pieces])
    writer.add_token_scores([score for _, score in pieces])
    writer.add_token_types(types)
    writer.add_precompiled_charsmap(
        base64.b64decode(tokenizer["normalizer"]["precompiled_charsmap"])
    )
    writer.add_add_space_prefix(True)
    writer.add_remove_extra_whitespaces(True)
    writer.add_bos_token_id(special["<s>"])
    writer.add_eos_token_id(special["</s>"])
    writer.add_sep_token_id(special["</s>"])
    writer.add_unk_token_id(special["<unk>"])
    writer.add_pad_token_id(special["<pad>"])
    writer.add_add_bos_token(True)
    writer.add_add_eos_token(True)
    return len(pieces)


def write_bert_tensors(writer: gguf.GGUFWriter, folder: Path, tokens: int) -> None:
    """Write the weights. The vocabulary's, which are most of them, get 16 bits."""
    config = json.loads((folder / "config.json").read_bytes())
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT, config["num_hidden_layers"])
    for name, weights in read_weights(folder):
        if name.startswith("pooler."):
            continue  # the mean takes its place
        target = names.get_name(name, try_suffixes=[".weight", ".bias"])
        if target is None:
            raise SystemExit(f"{name} is no BERT weight: use a MiniLM model")
        if name.endswith("word_embeddings.weight"):
            # The rows after the last token are padding.
            writer.add_tensor(target, weights[:tokens].astype(np.float16))
        else:
            writer.add_tensor(target, weights)


def convert(repo: str, out: Path) -> None:
    """Download repo and write it to out, which never holds half a model."""
    folder = Path(snapshot_download(repo, allow_patterns=FILES))
    out.parent.mkdir(parents=True, exist_ok=True)
    partial = out.with_suffix(".partial")
    architecture = json.loads((folder / "config.json").read_bytes())["model_type"]
    writer = gguf.GGUFWriter(partial, architecture)
    writer.add_name(repo)
    if architecture in PRE_TOKENIZERS:
        write_llama_shape(writer, folder)
        write_llama_tokenizer(writer, folder, PRE_TOKENIZERS[architecture])
        write_llama_tensors(writer, folder)
    elif architecture == "bert":
        write_bert_shape(writer, folder)
        write_bert_tensors(writer, folder, write_bert_tokenizer(writer, folder))
    else:
        raise SystemExit(f"{repo} is a {architecture}: use SmolLM or a BERT model")
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    partial.replace(out)


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(description="Convert a small model to GGUF.")
    parser.add_argument("repo", help="such as HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("out", type=Path, help="the GGUF file to write")
    arguments = parser.parse_args()
    convert(arguments.repo, arguments.out)


if __name__ == "__main__":
    main()
