"""`stepgrad train response-irc` from the raw files, now and at the first release."""

import json
import tempfile

from baseline import CHECKOUT, unpacked

if __name__ == "__main__":
    print("| Code | Seconds | Peak MB | Validation F | Test F |\n|---|--:|--:|--:|--:|")
    with unpacked() as before:
        seconds = []
        for code in before, CHECKOUT:
            with tempfile.TemporaryDirectory() as cache:  # so that no features are found ready made
                ran = code.stepgrad(
                    "train", "response-irc", "--json", env={"XDG_CACHE_HOME": cache}
                )
            report = json.loads(ran.output)
            scores = " | ".join(
                f"{100 * report[split]['f1']:.1f}" for split in ("validation", "test")
            )
            print(
                f"| {code.name} | {ran.seconds:.1f} | {ran.megabytes:.0f} | {scores} |", flush=True
            )
            seconds.append(ran.seconds)
    print(f"\n{seconds[0] / seconds[1]:.2f} times as fast")
