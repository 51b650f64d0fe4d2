"""`stepgrad generate`: text from a saved language model."""

import json
from typing import Any

import click

from ....scenarios.predicting import load_model
from ..working import put, working

BETWEEN = "\n---\n"  # It parts samples that may have line breaks of their own.


def generate(run: str, prompt: str, as_json: bool, **options: Any) -> None:
    with working() as progress:
        model = load_model(run)
        samples = model.generate(prompt, progress=progress, **options)
    if as_json:
        click.echo(json.dumps(samples))
        return
    language = model.learner.language
    text = ("\n" if language and language.lines else BETWEEN).join(samples)
    put(text)
