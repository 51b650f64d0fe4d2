"""The digits with no network at all: scikit-learn's support vector machine, as it comes."""

import numpy as np
from sklearn.svm import SVC

train, test = (np.loadtxt(f"{split}.csv", delimiter=",") for split in ("train", "test"))
print(SVC().fit(train[:, :64], train[:, 64]).score(test[:, :64], test[:, 64]))
