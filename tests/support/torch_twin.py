"""The same network built from PyTorch's own layers, with the same weights: an oracle and a peer."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

ACTIVATIONS = {"relu": torch.relu, "tanh": torch.tanh, "sigmoid": torch.sigmoid}
ACTIVATIONS["linear"] = lambda x: x
ACTIVATIONS["leaky-relu"] = functional.leaky_relu
ACTIVATIONS["gelu"] = lambda x: functional.gelu(x, approximate="tanh")


class Twin(nn.Module):
    """Images are (rows, channels, height, width), and sequences (rows, tokens, units).

    Like most PyTorch models it masks padding only where it pools over everything and where it takes
    the last state. That is exact for the built-in scenarios; otherwise give it one row at a time.
    """

    def __init__(self, network, weights, sparse=False):
        super().__init__()
        self.network, self.layers = network, nn.ModuleDict()
        self.places = {}  # for each of PyTorch's parameters, where its values are among ours
        self.dense = nn.ModuleList()
        for block in network.tracer.blocks:
            if block.layer.kind in ("hidden", "output"):
                self.dense.append(self._encoder_layer(block, sparse))
            elif block.weights:
                self.layers[str(id(block.layer))] = self._encoder_layer(block, sparse)
        self.double()
        with torch.no_grad():
            for parameter, places in self.places.items():
                parameter.copy_(torch.from_numpy(weights[places]))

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
        elif spec.kind == "embedding":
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

    def batch(self, rows):
        """x, the lengths and the right classes."""
        dataset = self.network.dataset
        inputs, labels = dataset.inputs, torch.from_numpy(dataset.labels[rows].astype(np.int64))
        if inputs.lengths is None:
            x = torch.from_numpy(inputs.block(rows))
            return x.reshape(len(rows), 1, *dataset.pipeline.image_shape), None, labels
        texts = [torch.from_numpy(inputs.row(row)[0]) for row in rows]
        padded = nn.utils.rnn.pad_sequence(texts, batch_first=True)
        return padded, torch.tensor([len(text) for text in texts]), labels

    def _encode(self, specs, x, lengths):
        for spec in specs:
            before, key = x.shape[1], str(id(spec))
            made = self.layers[key] if key in self.layers else None  # noqa: SIM401
            if spec.kind == "residual":
                x = x + self._encode(spec.layers, x, lengths)[0]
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
        x, lengths = self._encode(model.encoder, x, lengths)
        if x.dim() == 4:
            x = x.permute(0, 2, 3, 1).flatten(1)
        elif x.dim() == 3:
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
        if scores.shape[1] == 1:
            return functional.binary_cross_entropy_with_logits(scores[:, 0], labels.double())
        return functional.cross_entropy(scores, labels)

    def gradient(self):
        """After `backward`: an entry for each of our parameters, in our order."""
        flat = np.full(self.network.size, np.nan)
        for parameter, places in self.places.items():
            flat[places] = parameter.grad.numpy()
        return flat
