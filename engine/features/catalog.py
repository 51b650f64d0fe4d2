"""Every template that a scenario file can name. A new one is listed here and nowhere else."""

from typing import get_args

from .category import Category
from .numeric import Log, Number, Sine
from .pixels import Pixels
from .products import Product
from .template import Template
from .words import Characters, Words

AnyTemplate = Number | Log | Sine | Product | Category | Pixels | Words | Characters
TEMPLATES: tuple[type[Template], ...] = get_args(AnyTemplate)
