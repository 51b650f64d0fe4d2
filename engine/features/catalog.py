"""Every template that a scenario file can name.

A new one that describes a single column goes in `difference.OneSided`; any other goes here.
"""

from typing import get_args

from .chat.candidates import Chat
from .difference import Difference, OneSided
from .tabular.buckets import Gap
from .tabular.imported import Listed, Scaled
from .tabular.pixels import Pixels
from .tabular.sparse import SparseNumbers
from .template import Template
from .text.next_token import Vocabulary
from .text.pairs import Mentions, Overlap, Same
from .text.sequences import TokenSequence
from .text.similarity import Similarity

AnyTemplate = (
    OneSided | Scaled | Listed | Pixels | SparseNumbers | TokenSequence | Vocabulary
    | Gap | Overlap | Similarity | Same | Mentions | Difference | Chat
)  # fmt: skip
TEMPLATES: tuple[type[Template], ...] = get_args(AnyTemplate)
