"""Every template that a scenario file can name.

A new one that describes a single column goes in `difference.OneSided`; any other goes here.
"""

from typing import get_args

from .buckets import Gap
from .chat import Chat
from .difference import Difference, OneSided
from .pairs import Mentions, Overlap, Same
from .pixels import Pixels
from .sequences import TokenSequence
from .similarity import Similarity
from .sparse import SparseNumbers
from .template import Template

AnyTemplate = (
    OneSided | Pixels | SparseNumbers | TokenSequence
    | Gap | Overlap | Similarity | Same | Mentions | Difference | Chat
)  # fmt: skip
TEMPLATES: tuple[type[Template], ...] = get_args(AnyTemplate)
