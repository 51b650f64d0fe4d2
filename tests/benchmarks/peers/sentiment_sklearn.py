"""`sentiment` in scikit-learn, with liblinear. The argument names the features.

"words" is TF-IDF of words and pairs of words, and "characters" adds runs of letters to it.
"bayes" scales each word and pair by its naive Bayes ratio. "both" adds the runs of letters to that.
"""

import csv
import sys

import numpy as np
from scipy.sparse import hstack
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC


def read(split):
    with open(f"{split}.csv", encoding="utf-8", newline="") as file:
        texts, labels = zip(*csv.reader(file), strict=True)
    return texts, np.array(labels, int)


features, (train, y), (test, answers) = sys.argv[1], read("train"), read("test")
words = {"ngram_range": (1, 2), "token_pattern": r"\w+(?:'\w+)?|[^\w\s]", "binary": True}
is_bayes = features in ("bayes", "both")
vectorizer = (CountVectorizer if is_bayes else TfidfVectorizer)(**words)
x = [vectorizer.fit_transform(train), vectorizer.transform(test)]
if is_bayes:
    p, q = (1 + x[0][y == label].sum(0).A1 for label in (1, 0))
    x = [normalize(each.multiply(np.log(p / p.sum() * q.sum() / q)).tocsr()) for each in x]
if features in ("characters", "both"):
    letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), min_df=2, sublinear_tf=True)
    x = [hstack([x[0], letters.fit_transform(train)]), hstack([x[1], letters.transform(test)])]
print(LinearSVC(C=0.5, random_state=0).fit(x[0], y).score(x[1], answers))
