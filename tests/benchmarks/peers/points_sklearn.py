"""`xor` or `spiral`, with the solver that scikit-learn recommends for small data."""

import sys

import numpy as np
from sklearn.neural_network import MLPClassifier

iterations, *hidden = map(int, sys.argv[1:])
train, test = (np.loadtxt(f"{split}.csv", delimiter=",") for split in ("train", "test"))
model = MLPClassifier(hidden, "tanh", solver="lbfgs", max_iter=iterations, random_state=0)
model.fit(train[:, :-1], train[:, -1])
print(model.score(test[:, :-1], test[:, -1]))
