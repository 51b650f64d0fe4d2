"""`digits`, with a hidden layer of the same size. scikit-learn has no dropout."""

import sys

import numpy as np
from sklearn.neural_network import MLPClassifier

train, test = (np.loadtxt(f"{split}.csv", delimiter=",") for split in ("train", "test"))
model = MLPClassifier(
    [256], learning_rate_init=0.01, batch_size=64, max_iter=int(sys.argv[1]), random_state=0
)
model.fit(train[:, :64] / 16, train[:, 64])
print(model.score(test[:, :64] / 16, test[:, 64]))
