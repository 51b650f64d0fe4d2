"""`stepgrad doctor`: train, list the findings, and try each cure."""

import json

import click

from ...source import Source
from ..summaries import findings_text, summary
from ..telling import ask
from ..working import say, working


def doctor(source: Source, as_json: bool) -> None:
    with working() as progress:
        trainer = source.load(progress, ask)
        trainer.train().findings(cures=True)
        report = trainer.report()
    if as_json:
        click.echo(json.dumps(report | {"output": []}))
        return
    ending = [report["diverged"], findings_text(trainer, report)]
    text = "\n\n".join(filter(None, [summary(report, trainer), *ending]))
    say(text)
