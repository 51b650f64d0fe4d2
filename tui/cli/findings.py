"""A report's findings as plain text, with what to type next."""

from ...engine.debugger.findings.verdicts import verdict_on
from ...engine.debugger.findings.wording import as_text, nothing_found
from ...scenarios.trainer import Trainer
from .summaries import Report, prose


def findings_text(trainer: Trainer, report: Report) -> str:
    run, findings = trainer.debugger.run, report["findings"]
    if not findings:
        return prose([nothing_found(run)])
    advice = ""
    if cured := [number for number, found in enumerate(findings, 1) if found["cure"]]:
        advice = f'To apply a cure, give `train` the same arguments and --do "cure {cured[0]}".'
    elif not all(verdict_on(run, finding["kind"]) for finding in findings):
        advice = "`stepgrad doctor`, given the same arguments, tries cures."
    return prose([as_text(run, findings), advice])
