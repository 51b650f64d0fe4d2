"""The kinds of metric. This needs no NumPy, so the command line can import it and start at once."""

LOWER_IS_BETTER = ("loss", "rmse", "mae")
# These count right and wrong answers. They are written as percentages, and a threshold moves them.
OF_ANSWERS = ("accuracy", "balanced_accuracy", "f1", "precision", "recall")
# These judge the order of the scores. That takes a sort, so they are worked out only on demand.
OF_ORDER = ("auc", "average_precision")
