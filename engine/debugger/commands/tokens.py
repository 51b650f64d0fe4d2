"""Commands about the tokens of a text. In the UI a pane answers; elsewhere, a table does."""

from collections.abc import Sequence
from math import exp

from ...errors import UserError
from ...figures import brief
from ...models.language.model import require_language
from ...text_table import aligned, short_name
from ...views.language import attention, embeddings, probabilities, tokens
from ...views.language.chosen import silent_names
from ...views.layout import panes, reveal
from ..debugger import Debugger
from ..parsing.examples import read_inputs
from ..parsing.tokens import read_head, read_token, require_heads
from ..work import Work
from .command import Reply, command

LISTED = 20  # the most of the next tokens that are printed


def _point_at(debugger: Debugger, pane: str, argument: str) -> None:
    """A whole number is an example's. Anything else is typed text."""
    if argument.isdecimal():
        debugger.show(example=debugger.dataset.example(argument), tried=None, token=None)
    elif argument:
        read_inputs(debugger.dataset, argument)
        debugger.show(tried=argument, token=None)
    reveal(debugger, pane)


def _share(debugger: Debugger, value: float) -> str:
    return debugger.rounded(value, "{:.1%}".format)


def _number(debugger: Debugger, value: float) -> str:
    return debugger.rounded(value, "{:.3f}".format)


def _without(names: Sequence[str]) -> str:
    return f", without {', '.join(names)}" if names else ""


@command("probabilities [EXAMPLE|TEXT]", passive=True)
def show_probabilities(debugger: Debugger, argument: str) -> Reply:
    """List the tokens that may come next. After `t`, the list follows as you type."""
    require_language(debugger.learner.language)
    _point_at(debugger, "probabilities", argument)

    def output() -> str:
        found = probabilities.content(debugger)
        if not found.choices:
            return "The scores have overflowed, so they give no probabilities."
        table = [["token", "probability", *["counted"] * bool(found.counted)]]
        for choice in found.choices[:LISTED]:
            counted = [str(choice.count)] * bool(found.counted)
            table.append([short_name(choice.token), _share(debugger, choice.probability), *counted])
        text, heat = (" " * found.by_words).join(found.read), brief(found.temperature)
        return f"After {text}, at temperature {heat}{_without(found.silent)}:\n{aligned(table)}"

    return Reply(output=output)


@command("tokens [EXAMPLE|TEXT]", passive=True)
def show_tokens(debugger: Debugger, argument: str) -> Reply:
    """Show a language model's loss on each token of a text."""
    require_language(debugger.learner.language)
    _point_at(debugger, "tokens", argument)

    def output() -> str:
        found = tokens.content(debugger)
        reading, table = found.reading, [["token", "likeliest", "probability", "loss"]]
        for at, loss in enumerate(reading.losses[: found.scored].tolist()):
            names = map(short_name, (reading.following[at], reading.likeliest[at]))
            table.append([*names, _share(debugger, exp(-loss)), _number(debugger, loss)])
        heading = f"{found.name}{_without(found.silent)}: loss {_number(debugger, found.mean_loss)}"
        return f"{heading}\n{aligned(table, names=2)}"

    return Reply(output=output)


@command("attention [EXAMPLE|TEXT]", passive=True)
def show_attention(debugger: Debugger, argument: str) -> Reply:
    """Show where a head looks from each token. `head N` chooses the head."""
    require_heads(debugger.learner)
    _point_at(debugger, "attention", argument)

    def output() -> str:
        found = attention.looks(debugger)
        names = list(map(short_name, found.tokens[found.first :][: attention.MOST]))
        rows = zip(names, found.maps[found.head].tolist(), strict=False)
        table = [["", *names], *([n, *(_share(debugger, s) for s in row)] for n, row in rows)]
        heading = f"{found.name}, {found.heads[found.head]}: where each row's token looks"
        if len(names) < len(found.tokens):
            heading += f", for tokens {found.first + 1} to {found.first + len(names)}"
        return f"{heading}\n{aligned(table)}"

    return Reply(output=output)


@command("silence [HEAD|off]", lambda _: ["off"], passive=True)
def silence(debugger: Debugger, argument: str) -> Reply:
    """Silence a head of attention, or bring it back, and show the change in loss."""
    every, display = require_heads(debugger.learner), debugger.display
    if argument == "off":
        debugger.show(silent=())
    else:
        head = read_head(debugger.learner, argument) if argument else display.head % len(every)
        debugger.show(head=head, silent=tuple(sorted(set(display.silent) ^ {head})))
        reveal(debugger, "attention")

    def output() -> Work[str]:
        if not debugger.display.silent:
            return "No head is silenced."
        split = debugger.dataset.judging_split
        change = yield from attention.change_on(debugger, split, debugger.dataset.splits[split])
        whole, silenced = _number(debugger, change.whole), _number(debugger, change.silenced)
        return f"{split}.loss goes from {whole} to {silenced}{_without(silent_names(debugger))}."

    return Reply(output=output)


@command("embeddings [WORD]", passive=True)
def show_embeddings(debugger: Debugger, argument: str) -> Reply:
    """Map the words' vectors in two dimensions, and find the nearest to a word."""
    if "embeddings" not in panes(debugger):
        raise UserError("This model has no embedding. `stepgrad sentences` opens one that has.")
    debugger.show(word=read_token(debugger.dataset, argument) if argument else None)
    reveal(debugger, "embeddings")

    def output() -> Work[str]:
        found = yield from embeddings.content(debugger)
        listed = dict.fromkeys(range(len(found.words)))
        if found.chosen is not None:
            listed = {found.chosen: 1.0, **dict(found.nearest)}
        table = [["word", "x", "y", *["cosine"] * (found.chosen is not None)]]
        for word, cosine in listed.items():
            figures = [*found.points[word].tolist(), *([] if cosine is None else [cosine])]
            table.append([short_name(found.words[word]), *(_number(debugger, x) for x in figures)])
        return aligned(table)

    return Reply(output=output)
