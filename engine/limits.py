"""The largest inputs that stepgrad takes. Anything larger is refused before it is allocated."""

from .errors import UserError

FILE_BYTES = 2**30
ROWS = 5_000_000
FEATURES = 5_000_000
CLASSES = 1_000
VOCABULARY = 50_000  # the tokens of a next-token model
CONTEXT = 4_096  # the tokens that it reads at once
PARAMETERS = 50_000_000
# This limits the feature values that are stored, and the values in one batch's forward pass.
CELLS = 400_000_000
NEIGHBORS = 100_000_000  # This limits the number of rows times k.


def require(count: int, limit: int, what: str, cure: str) -> None:
    """Refuse a `count` of `what` that is over the limit. `cure` tells the user what to do."""
    if count > limit:
        raise UserError(f"{count:,} {what} is over the limit of {limit:,}. {cure}")
