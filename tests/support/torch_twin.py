"""The same network built from PyTorch's own layers, with the same weights: an oracle and a peer."""

from itertools import islice

import numpy as np
import torch
from torch import nn
from torch.nn import functional

ACTIVATIONS = {"relu": torch.relu, "tanh": torch.tanh, "sigmoid": torch.sigmoid}
ACTIVATIONS["linear"] = lambda x: x
ACTIVATIONS["leaky-relu"] = functional.leaky_relu
ACTIVATIONS["gelu"] = lambda x: functional.gelu(x, approximate="tanh")
ABSENT = -1  # the place of a weight that PyTorch has and stepgrad has not


class SelfAttention(nn.Module):
    """As nanoGPT writes it: one matrix for the queries, keys and values, and the fused kernel."""

    def __init__(self, width, heads, causal, bias):
        super().__init__()
        self.heads, self.causal = heads, causal
        self.all_three, self.out = nn.Linear(width, 3 * width, bias), nn.Linear(width, width, bias)

    def forward(self, x, lengths):
        rows, tokens, width = x.shape
        parts = self.all_three(x).split(width, dim=2)
        q, k, v = (part.view(rows, tokens, self.heads, -1).transpose(1, 2) for part in parts)
        real = None if self.causal else (torch.arange(tokens) < lengths[:, None])[:, None, None]
        mix = functional.scaled_dot_product_attention(q, k, v, real, is_causal=self.causal)
        return self.out(mix.transpose(1, 2).contiguous().view(rows, tokens, width))


class Twin(nn.Module):
    """Images are (rows, channels, height, width), and sequences (rows, tokens, units).

    Like most PyTorch models it masks padding only where it pools over everything and where it takes
    the last state. That is exact for the built-in scenarios; otherwise give it one row at a time.
    """

    def __init__(self, network, weights, sparse=False):
        super().__init__()
        self.network, self.layers, self.dense = network, nn.ModuleList(), nn.ModuleList()
        self.places = {}  # for each of PyTorch's parameters, where its values are among ours
        self.per_token = network.dataset.task.per_token
        for block in network.tracer.blocks:
            if block.weights:
                is_dense = block.layer.kind in ("hidden", "output")
                (self.dense if is_dense else self.layers).append(self._encoder_layer(block, sparse))
            elif block.layer.kind == "output":
                self.dense.append(nn.Linear(1, 1, bias=False))
                self.dense[-1].weight = self.layers[0].weight
        self.precision = weights.dtype
        self.to(getattr(torch, weights.dtype.name))
        with torch.no_grad():
            for parameter, places in self.places.items():
                parameter.copy_(torch.from_numpy(np.where(places == ABSENT, 0, weights[places])))

    def _link(self, layer, weight, bias, arrange, order=slice(None)):
        view, every = self.network.parameters.view, np.arange(self.network.size)
        self.places[weight] = np.ascontiguousarray(arrange(view(layer.matrix, every)[:, order]))
        if bias is not None:
            self.places[bias] = view(layer.bias, every)[0, order]

    def _encoder_layer(self, block, sparse):
        spec, layer, bias = block.layer, block.weights, self.network.model.bias
        width, sides = len(block.below.units), len(block.below.grid) or 1
        if spec.kind in ("dense", "hidden", "output"):
            made = nn.Linear(*layer.shape, bias=bias)
            self._link(layer, made.weight, made.bias, lambda w: w.T)
        elif spec.kind == "layer-norm":
            made = nn.LayerNorm(width, bias=bias)
            self._link(layer, made.weight, made.bias, lambda w: w[0])
        elif spec.kind == "attention":
            made = self._attention(block)
        elif spec.kind in ("embedding", "position", "bigram"):
            made = nn.Embedding(*layer.shape, sparse=sparse)
            self._link(layer, made.weight, None, lambda w: w)
        elif spec.kind == "conv":
            kind = nn.Conv2d if sides == 2 else nn.Conv1d
            made = kind(width, spec.filters, spec.size, spec.stride, spec.padding, bias=bias)
            shape = (*[spec.size] * sides, width, spec.filters)
            axes = (sides + 1, sides, *range(sides))
            self._link(layer, made.weight, made.bias, lambda w: w.reshape(shape).transpose(axes))
        elif spec.kind not in ("rnn", "lstm"):
            raise NotImplementedError(
                f"Add PyTorch's {spec.kind} to {__file__}, here and in _encode."
            )
        else:
            kind = nn.LSTM if spec.kind == "lstm" else nn.RNN
            made = kind(width, spec.size, bias=bias, batch_first=True)
            gates = ["input", "forget", "new", "output"] if spec.kind == "lstm" else ["r"]
            order = [at for gate in gates for at, u in enumerate(layer.units) if u.startswith(gate)]
            first_bias = made.bias_ih_l0 if bias else None
            self._link(layer, made.weight_ih_l0, first_bias, lambda w: w[:width].T, order)
            self._link(layer, made.weight_hh_l0, None, lambda w: w[width:].T, order)
            if bias:  # PyTorch has two biases where one is enough
                made.bias_hh_l0.requires_grad_(False).zero_()
        return made

    def _attention(self, block):
        spec, bias, parameters = block.layer, self.network.model.bias, self.network.parameters
        causal = self.per_token if spec.causal is None else spec.causal
        made = SelfAttention(len(block.below.units), spec.heads, causal, bias)
        self._link(block.weights, made.out.weight, made.out.bias, lambda w: w.T)
        every, last = np.arange(self.network.size), parameters.layers.index(block.weights)
        three = parameters.layers[last - 3 : last]
        matrices = [parameters.view(each.matrix, every) for each in three]
        self.places[made.all_three.weight] = np.hstack(matrices).T.copy()
        if bias:
            q, v = (parameters.view(each.bias, every)[0] for each in three[::2])
            self.places[made.all_three.bias] = np.hstack([q, np.full_like(q, ABSENT), v])
        return made

    def batch(self, rows):
        """x, the lengths and the right classes."""
        dataset = self.network.dataset
        inputs, labels = dataset.inputs, torch.from_numpy(dataset.labels[rows].astype(np.int64))
        if inputs.lengths is None:
            x = torch.from_numpy(inputs.block(rows).astype(self.precision))
            return x.reshape(len(rows), 1, *dataset.pipeline.image_shape), None, labels
        texts = [torch.from_numpy(inputs.row(row)[0]) for row in rows]
        padded = nn.utils.rnn.pad_sequence(texts, batch_first=True)
        if self.per_token:
            labels = torch.from_numpy(inputs.targets(rows).astype(np.int64))
        return padded, torch.tensor([len(text) for text in texts]), labels

    def _encode(self, specs, x, lengths, modules):
        """`modules` gives those that have weights, in the order in which they were made."""
        for spec in specs:
            before = x.shape[1]
            has_weights = spec.kind not in ("residual", "transformer", "pool", "window")
            made = next(modules) if has_weights else None
            if spec.kind == "residual":
                x = x + self._encode(spec.layers, x, lengths, modules)[0]
            elif spec.kind == "transformer":
                for _ in range(spec.blocks):
                    norm, attention, other_norm, widen, narrow = islice(modules, 5)
                    x = x + attention(norm(x), lengths)
                    x = x + narrow(ACTIVATIONS[spec.activation](widen(other_norm(x))))
                x = next(modules)(x)
            elif spec.kind == "attention":
                x = made(x, lengths)
            elif spec.kind == "position":
                x = x + made(torch.arange(before))
            elif spec.kind == "window":
                x = (
                    functional.pad(x, (0, 0, spec.size - 1, 0))
                    .unfold(1, spec.size, 1)
                    .mT.flatten(2)
                )
            elif self.per_token and spec.kind in ("embedding", "bigram"):
                x = made(x)
            elif spec.kind in ("dense", "layer-norm"):
                x = made(x.movedim(1, -1)).movedim(-1, 1) if x.dim() == 4 else made(x)
                x = ACTIVATIONS[getattr(spec, "activation", "linear")](x)
            elif spec.kind == "embedding":
                x = made(x) * (torch.arange(before) < lengths[:, None])[:, :, None]
            elif spec.kind in ("rnn", "lstm"):
                x = made(x)[0]
            elif lengths is None:
                x = self._slide(spec, made, x, 2)
            elif spec.kind == "pool" and spec.size == "all":
                padding = (torch.arange(before) >= lengths[:, None])[:, :, None]
                if spec.take == "max":
                    x = x.masked_fill(padding, -torch.inf).max(1).values
                else:
                    x = x.masked_fill(padding, 0).sum(1) / lengths[:, None]
            else:
                x = self._slide(spec, made, x.transpose(1, 2), 1).transpose(1, 2)
                lengths = lengths + (x.shape[1] - before)
        return x, lengths

    def forward(self, x, lengths):
        model = self.network.model
        x, lengths = self._encode(model.encoder, x, lengths, iter(self.layers))
        if x.dim() == 4:
            x = x.permute(0, 2, 3, 1).flatten(1)
        elif x.dim() == 3 and not self.per_token:
            x = x[torch.arange(len(x)), lengths - 1]
        for made in self.dense:
            x = made(functional.dropout(x, model.dropout, self.training))
            x = x if made is self.dense[-1] else ACTIVATIONS[model.activation](x)
        return x

    def _slide(self, spec, made, x, sides):
        if spec.kind == "conv":
            return ACTIVATIONS[spec.activation](made(x))
        pool = getattr(functional, f"{'max' if spec.take == 'max' else 'avg'}_pool{sides}d")
        if spec.size == "all":
            return pool(x, x.shape[2:]).flatten(1)
        return pool(x, spec.size, spec.stride)

    def loss(self, x, lengths, labels):
        scores = self(x, lengths)
        if self.per_token:
            return functional.cross_entropy(scores.flatten(0, 1), labels.ravel(), ignore_index=-1)
        if scores.shape[1] == 1:
            return functional.binary_cross_entropy_with_logits(
                scores[:, 0], labels.to(scores.dtype)
            )
        return functional.cross_entropy(scores, labels)

    def gradient(self):
        """After `backward`: an entry for each of our parameters, in our order."""
        flat = np.full(self.network.size, np.nan)
        for parameter, places in self.places.items():
            flat[places[places != ABSENT]] = parameter.grad.numpy()[places != ABSENT]
        return flat
