"""Made-up chat logs."""

import random


def conversation(seed, size):
    """Two channels, where a reply names the speaker whose latest message it answers."""
    rng, rows, latest = random.Random(seed), [], {"red": {}, "blue": {}}
    for number in range(size):
        channel, user = rng.choice(list(latest)), f"user{seed}{rng.choice('abc')}"
        to = rng.choice([None, *(name for name in latest[channel] if name != user)])
        to = to if to and number - latest[channel][to] <= 12 else None
        rows.append(
            {
                "key": f"m{number}",
                "channel": channel,
                "sent": f"2024-05-01 {number // 60:02}:{number % 60:02}",
                "user": user,
                "text": f"{to}: try again" if to else "it broke",
                "parent": f"m{latest[channel][to]}" if to else "",
            }
        )
        latest[channel][user] = number
    return rows
