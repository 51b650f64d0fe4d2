"""`digits` in PyTorch, or `digits-cnn` if the second argument is "cnn"."""

import sys

import numpy as np
import torch
from torch import nn

epochs, is_cnn = int(sys.argv[1]), "cnn" in sys.argv
train, test = (
    torch.from_numpy(np.loadtxt(f"{split}.csv", "float32", delimiter=","))
    for split in ("train", "test")
)
x, y = train[:, :64] / 16, train[:, 64].long()
torch.manual_seed(0)
if is_cnn:
    model = nn.Sequential(
        nn.Unflatten(1, (1, 8, 8)),
        *(nn.Conv2d(1, 16, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Conv2d(16, 32, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Flatten(), nn.Dropout(0.2), nn.Linear(128, 10)),
    )
else:
    model = nn.Sequential(nn.Linear(64, 256), nn.ReLU(), nn.Dropout(0.3), nn.Linear(256, 10))
optimizer = torch.optim.Adam(model.parameters(), 0.02, fused=True)
schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, epochs * -(-len(x) // 64))
for _ in range(epochs):
    for rows in torch.randperm(len(x)).split(64):
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(x[rows]), y[rows]).backward()
        optimizer.step()
        schedule.step()
with torch.no_grad():
    print((model.eval()(test[:, :64] / 16).argmax(1) == test[:, 64]).double().mean().item())
