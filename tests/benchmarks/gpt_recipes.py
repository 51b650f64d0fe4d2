"""makemore's defaults and nanoGPT's recipe for a CPU, rebuilt in PyTorch from their settings.

Both use PyTorch's own attention, GELU and fused AdamW, and have their batches ready in memory.
"""

import math
import time

import torch
from torch import nn
from torch.nn import functional


class Block(nn.Module):
    def __init__(self, width, heads, bias, gelu):
        super().__init__()
        self.heads, self.gelu = heads, gelu
        self.norms = nn.ModuleList(nn.LayerNorm(width, bias=bias) for _ in range(2))
        self.all_three, self.mixed = (nn.Linear(width, n * width, bias) for n in (3, 1))
        self.widen, self.narrow = (
            nn.Linear(width, 4 * width, bias),
            nn.Linear(4 * width, width, bias),
        )

    def forward(self, x):
        three = self.all_three(self.norms[0](x)).unflatten(2, (3, self.heads, -1))
        mix = functional.scaled_dot_product_attention(*three.permute(2, 0, 3, 1, 4), is_causal=True)
        x = x + self.mixed(mix.transpose(1, 2).flatten(2))
        return x + self.narrow(functional.gelu(self.widen(self.norms[1](x)), approximate=self.gelu))


class Gpt(nn.Module):
    """Both peers have four blocks of four heads."""

    def __init__(self, vocabulary, context, width, bias, gelu):
        super().__init__()
        self.tokens, self.positions = nn.Embedding(vocabulary, width), nn.Embedding(context, width)
        self.blocks = nn.Sequential(*(Block(width, 4, bias, gelu) for _ in range(4)))
        self.norm, self.output = nn.LayerNorm(width, bias=bias), nn.Linear(width, vocabulary, False)

    def forward(self, x, y, reduction="mean"):
        hidden = self.blocks(self.tokens(x) + self.positions.weight[: x.shape[1]])
        scores = self.output(self.norm(hidden)).flatten(0, 1)
        return functional.cross_entropy(scores, y.ravel(), ignore_index=-1, reduction=reduction)

    @torch.no_grad()
    def mean_loss(self, x, y):
        total = sum(self(a, b, "sum") for a, b in zip(x.split(100), y.split(100), strict=True))
        return float(total / (y >= 0).sum())


def makemore(text, goal=2.01, most_updates=30_000):
    """CPU seconds, updates and test loss once a check, every 500 updates, meets the goal."""
    torch.manual_seed(3407)
    names, letters = text.split(), ["\n", *sorted(set(text) - {"\n"})]
    x = torch.zeros(len(names), max(map(len, names)) + 1, dtype=torch.long)
    y = torch.full_like(x, -1)
    for row, name in enumerate(names):
        numbers = torch.tensor([0, *map(letters.index, name), 0])
        x[row, : len(name) + 1], y[row, : len(name) + 1] = numbers[:-1], numbers[1:]
    places = torch.arange(len(names)) % 20
    training, test = torch.nonzero(places < 18)[:, 0], places == 19
    model = Gpt(len(letters), x.shape[1], width=64, bias=True, gelu="tanh")
    optimizer = torch.optim.AdamW(model.parameters(), 5e-4, (0.9, 0.99), 1e-8, 0.01, fused=True)
    seconds, updates, loss = 0.0, 0, math.inf
    while loss > goal and updates < most_updates:
        start = time.process_time()
        for rows in training[torch.randint(len(training), (500, 32))]:
            optimizer.zero_grad()
            model(x[rows], y[rows]).backward()
            optimizer.step()
        seconds, updates = seconds + time.process_time() - start, updates + 500
        loss = model.mean_loss(x[test], y[test])
    return seconds, updates, loss


def nanogpt(text, updates=2000, context=64):
    """The same figures, at the end. It trains on all but the last tenth, so on more than we do."""
    torch.manual_seed(1337)
    numbers = {character: number for number, character in enumerate(sorted(set(text)))}
    tokens, cut = torch.tensor([numbers[character] for character in text]), len(text) * 9 // 10
    model = Gpt(len(numbers), context, width=128, bias=False, gelu="none")
    model.output.weight = model.tokens.weight
    for name, weights in model.named_parameters():
        if weights.dim() == 2:
            adds_to_x = "mixed" in name or "narrow" in name
            nn.init.normal_(weights, 0, 0.02 / math.sqrt(8) if adds_to_x else 0.02)
    groups = [
        {"params": [w for w in model.parameters() if w.dim() == axes], "weight_decay": decay}
        for axes, decay in ((2, 0.1), (1, 0.0))
    ]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)
    windows, start = tokens[:cut].unfold(0, context + 1, 1), time.process_time()
    for step in range(updates):
        fall = (1 + math.cos(math.pi * (step - 100) / (updates - 100))) / 2
        for group in optimizer.param_groups:
            group["lr"] = 1e-3 * (step + 1) / 101 if step < 100 else 1e-4 + 9e-4 * fall
        batch = windows[torch.randint(len(windows), (12,))]
        optimizer.zero_grad()
        model(batch[:, :-1], batch[:, 1:]).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
    seconds = time.process_time() - start
    test = tokens[cut - 1 :].unfold(0, context + 1, context)
    return seconds, updates, model.mean_loss(test[:, :-1], test[:, 1:])
