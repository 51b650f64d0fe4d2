"""`xor` or `spiral` in PyTorch, with Adam on all the rows at once."""

import sys

import numpy as np
import torch
from torch import nn

epochs, *hidden = map(int, sys.argv[1:])
train, test = (
    torch.from_numpy(np.loadtxt(f"{split}.csv", "float32", delimiter=","))
    for split in ("train", "test")
)
torch.manual_seed(0)
sizes, layers = [2, *hidden], []
for inputs, units in zip(sizes, hidden, strict=False):
    layers += nn.Linear(inputs, units), nn.Tanh()
model = nn.Sequential(*layers, nn.Linear(sizes[-1], 1))
optimizer = torch.optim.Adam(model.parameters(), 0.05)
for _ in range(epochs):
    optimizer.zero_grad()
    nn.functional.binary_cross_entropy_with_logits(model(train[:, :2]), train[:, 2:]).backward()
    optimizer.step()
print(((model(test[:, :2]) > 0) == test[:, 2:]).double().mean().item())
