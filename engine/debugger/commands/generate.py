"""Commands that have a language model write."""

from ...errors import UserError
from ...figures import brief
from ...models.language import check_temperature, require_language
from ..debugger import Debugger
from ..parsing import read_prompt, read_value
from ..work import Work
from .command import Reply, command


@command("generate [PROMPT]", passive=True)
def generate(debugger: Debugger, argument: str) -> Work[Reply]:
    """Sample text from the model at the cursor. Put a prompt in quotes to keep its spaces."""
    language, prompt = require_language(debugger.learner.language), read_prompt(argument)
    weights, temperature = debugger.state.weights.copy(), debugger.display.temperature
    samples = yield from language.generate(weights, prompt, temperature=temperature)
    debugger.show(prompt=prompt)
    return Reply("  ".join(" ".join(samples).split("\n")), output=lambda: "\n".join(samples))


@command("temperature T", passive=True)
def set_temperature(debugger: Debugger, argument: str) -> Reply:
    """Set how boldly text is sampled: 0 takes the likeliest token, and 1 follows the model."""
    require_language(debugger.learner.language)
    if isinstance(value := read_value(argument), bool):
        raise UserError("Give a number, as in `temperature 0.8`.")
    check_temperature(value)
    debugger.show(temperature=float(value))
    return Reply(f"temperature = {brief(value)}")
