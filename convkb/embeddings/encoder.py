"""Sentence vectors from a BERT model's safetensors file, in NumPy.

The common runtimes need torch (gigabytes) or an ONNX export that few models publish. The weights are mapped, not
loaded, so a question costs only the rows of the vocabulary that it uses.
"""

import json
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy
from numpy.typing import NDArray

Vectors = NDArray[numpy.float32]
_TOKENS, _CHARACTERS_A_TOKEN, _BATCH = 128, 6, 16
_TYPES = {"F32": numpy.float32, "F16": numpy.float16}


class Encoder:
    def __init__(self, folder: Path) -> None:
        from tokenizers import Tokenizer

        self._config = json.loads((folder / "config.json").read_bytes())
        if self._config.get("model_type") != "bert":
            raise ValueError(f"model_type is {self._config.get('model_type')}, not bert")
        self._weights = _mapped(folder / "model.safetensors")
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()

    def encode(self, texts: Sequence[str]) -> Vectors:
        """Return a vector of length 1 for each text."""
        tokens = [self._tokens(text) for text in texts]
        order = sorted(range(len(texts)), key=lambda place: len(tokens[place]))
        vectors = numpy.zeros((len(texts), self._config["hidden_size"]), numpy.float32)
        for start in range(0, len(order), _BATCH):
            places = order[start : start + _BATCH]
            vectors[places] = self._mean_of_states([tokens[place] for place in places])
        return unit(vectors)

    def _tokens(self, text: str) -> list[int]:
        encoded = self._tokenizer.encode(text[: _TOKENS * _CHARACTERS_A_TOKEN])
        ids = [id_ for id_, is_real in zip(encoded.ids, encoded.attention_mask, strict=True) if is_real]
        return ids if len(ids) <= _TOKENS else [*ids[: _TOKENS - 1], ids[-1]]

    def _mean_of_states(self, batch: list[list[int]]) -> Vectors:
        width, weights = max(map(len, batch)), self._weights
        ids = numpy.array([tokens + [0] * (width - len(tokens)) for tokens in batch])
        is_real = numpy.arange(width) < numpy.array([len(tokens) for tokens in batch])[:, None]
        states = weights["embeddings.word_embeddings.weight"][ids].astype(numpy.float32)
        states += weights["embeddings.position_embeddings.weight"][:width]
        states = self._normalised(states + weights["embeddings.token_type_embeddings.weight"][0], "embeddings")
        ignored = numpy.where(is_real, 0, -1e9).astype(numpy.float32)[:, None, None, :]
        for number in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            attended = self._dense(self._attention(states, ignored, layer), f"{layer}.attention.output.dense")
            states = self._normalised(states + attended, f"{layer}.attention.output")
            inner = self._dense(states, f"{layer}.intermediate.dense")
            inner *= 0.5 * (1 + numpy.tanh(0.7978846 * inner * (1 + 0.044715 * inner * inner)))  # GELU
            states = self._normalised(states + self._dense(inner, f"{layer}.output.dense"), f"{layer}.output")
        means: Vectors = (states * is_real[:, :, None]).sum(axis=1) / is_real.sum(axis=1, keepdims=True)
        return means

    def _attention(self, states: Any, ignored: Any, layer: str) -> Any:
        split = (*states.shape[:2], self._config["num_attention_heads"], -1)
        query, key, value = (
            self._dense(states, f"{layer}.attention.self.{name}").reshape(split).transpose(0, 2, 1, 3)
            for name in ("query", "key", "value")
        )
        scores = query @ key.transpose(0, 1, 3, 2) / query.shape[-1] ** 0.5 + ignored
        shares = numpy.exp(scores - scores.max(axis=-1, keepdims=True))
        return ((shares / shares.sum(axis=-1, keepdims=True)) @ value).transpose(0, 2, 1, 3).reshape(states.shape)

    def _dense(self, states: Any, name: str) -> Any:
        flat = states.reshape(-1, states.shape[-1]) @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
        return flat.reshape(*states.shape[:2], -1)

    def _normalised(self, states: Any, name: str) -> Any:
        centred = states - states.mean(axis=-1, keepdims=True)
        spread = numpy.sqrt((centred * centred).mean(axis=-1, keepdims=True) + self._config["layer_norm_eps"])
        return centred / spread * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]


@lru_cache(maxsize=1)
def encoder_in(folder: Path) -> Encoder:
    return Encoder(folder)


def packed(vector: Vectors) -> bytes:
    """Return the vector with a byte a dimension, which is a quarter of the size and has the same neighbours."""
    return bytes(numpy.round(vector * (127 / numpy.abs(vector).max())).astype(numpy.int8))


def unpacked(rows: Sequence[bytes]) -> Vectors:
    return unit(numpy.frombuffer(b"".join(rows), numpy.int8).reshape(len(rows), -1).astype(numpy.float32))


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / numpy.maximum(numpy.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


def _mapped(path: Path) -> dict[str, Any]:
    data = numpy.asarray(numpy.memmap(path, numpy.uint8, "r"))
    start = 8 + int.from_bytes(bytes(data[:8]), "little")
    weights = {}
    for name, tensor in json.loads(bytes(data[8:start])).items():
        if tensor.get("dtype") in _TYPES:
            first, last = tensor["data_offsets"]
            values = data[start + first : start + last].view(_TYPES[tensor["dtype"]]).reshape(tensor["shape"])
            # NumPy multiplies misaligned or half-precision matrices without BLAS, fifty times slower.
            weights[name.removeprefix("bert.")] = (
                values if "word_embeddings" in name else numpy.require(values, "f", "A")
            )
    return weights
