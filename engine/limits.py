"""The largest inputs that stepgrad takes. Anything larger is refused before it is allocated."""

from .errors import UserError

FILE_BYTES = 2**30
ROWS = 5_000_000
FEATURES = 5_000_000
CLASSES = 1_000
PARAMETERS = 50_000_000
CELLS = 400_000_000  # stored feature values, and the values in one batch's forward pass
NEIGHBORS = 100_000_000  # rows × k


def require(count: int, limit: int, what: str, cure: str) -> None:
    if count > limit:
        raise UserError(f"{count:,} {what} is over the limit of {limit:,}. {cure}")
