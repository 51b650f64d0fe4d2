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
from .template import Template

AnyTemplate = (
    OneSided | Pixels | TokenSequence | Gap | Overlap | Same | Mentions | Difference | Chat
)
TEMPLATES: tuple[type[Template], ...] = get_args(AnyTemplate)
