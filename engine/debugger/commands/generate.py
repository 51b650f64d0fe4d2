"""Commands that have a language model write."""

from ...errors import UserError
from ...figures import brief
from ...models.language.model import check_temperature, require_language
from ...views.language.chosen import weights_in_use
from ...views.layout import reveal, visible
from ..debugger import Debugger
from ..parsing.values import read_prompt, read_value
from ..work import Work
from .command import Reply, command

STOPS = (0, 0.1, 0.2, 0.3, 0.5, 0.7, 0.8, 1, 1.2, 1.5, 2, 3, 5, 10, 100)  # of `lower` and `higher`


@command("generate [PROMPT]", passive=True)
def generate(debugger: Debugger, argument: str) -> Reply:
    """Sample text from the model at the cursor. Put a prompt in quotes to keep its spaces."""
    language, prompt = require_language(debugger.learner.language), read_prompt(argument)
    language.read(prompt)
    debugger.show(prompt=prompt)
    reveal(debugger, "samples")

    def output() -> Work[str]:
        weights, temperature = weights_in_use(debugger), debugger.display.temperature
        return "\n".join((yield from language.generate(weights, prompt, temperature=temperature)))

    return Reply(output=output)


@command("temperature T|lower|higher", lambda _: ["lower", "higher"], passive=True)
def set_temperature(debugger: Debugger, argument: str) -> Reply:
    """Set how boldly text is sampled: 0 takes the likeliest token, and 1 follows the model."""
    require_language(debugger.learner.language)
    now = debugger.display.temperature
    moves = {
        "lower": max((stop for stop in STOPS if stop < now), default=now),
        "higher": min((stop for stop in STOPS if stop > now), default=now),
    }
    value = moves[argument] if argument in moves else read_value(argument)
    if isinstance(value, bool):
        raise UserError("Give a number, as in `temperature 0.8`.")
    check_temperature(value)
    debugger.show(temperature=float(value))
    if not {"samples", "probabilities"} & set(visible(debugger)):
        reveal(debugger, "samples")
    return Reply(f"temperature = {brief(value)}")
