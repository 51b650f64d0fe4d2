"""One HTTP connection for many downloads, which waits and tries again when that may help."""

import math
import time
from collections.abc import Callable
from contextlib import suppress

from ...resources.loader import Progress

PAUSES = (0.5, 1.0, 2.0, 4.0, 8.0)  # seconds before each further attempt at a file
OFFLINE_RETRIES = 2  # if the server has never answered, the machine is probably offline
LONGEST_WAIT = 120  # seconds. If a server asks for more, the user is told to come back later.
_BUSY = (408, 429)  # besides the 500s, these statuses say that a later request may work


class DownloadError(Exception):
    """The cause, as a clause. `wait` is the seconds that the server asked for, if it did."""

    def __init__(self, cause: str, temporary: bool, wait: float = 0) -> None:
        super().__init__(cause)
        self.temporary, self.wait = temporary, wait


class Connection:
    def __init__(self, progress: Progress) -> None:
        import requests  # It is slow to import, and most runs download nothing.

        self._session, self._progress = requests.Session(), progress
        self._has_answered = False

    def get(self, url: str, size: int, report: Callable[[int], None]) -> bytes:
        """`size` is the bytes expected, and `report` is told how many have come."""
        for retries, pause in enumerate(PAUSES):
            try:
                return self._attempt(url, size, report)
            except DownloadError as error:
                offline = not self._has_answered and retries >= OFFLINE_RETRIES
                if offline or not error.temporary or error.wait > LONGEST_WAIT:
                    raise
                self._wait(max(pause, error.wait))
        return self._attempt(url, size, report)

    def close(self) -> None:
        self._session.close()

    def _attempt(self, url: str, size: int, report: Callable[[int], None]) -> bytes:
        import requests

        content = bytearray()
        try:
            with self._session.get(url, stream=True, timeout=20) as response:
                self._has_answered = True
                # An error's page is read too, or the connection could not be used again.
                for chunk in response.iter_content(32_768):
                    content += chunk
                    if len(content) > size + 2**20:  # it is some other file, and may never end
                        break
                    if response.ok:
                        report(len(content))
        except requests.exceptions.SSLError:
            cause = "no secure connection could be made; check the clock, and any proxy"
            raise DownloadError(cause, temporary=True) from None
        except requests.RequestException:
            cause = "the connection broke" if self._has_answered else "there is no connection"
            raise DownloadError(cause, temporary=True) from None
        if not response.ok:
            raise _refusal(response.status_code, response.headers.get("Retry-After"))
        return bytes(content)

    def _wait(self, seconds: float) -> None:
        """Sleep in short naps, since the UI can interrupt a download only when progress is told."""
        naps = math.ceil(seconds * 10)
        for nap in range(naps):
            self._progress(f"Trying again in {math.ceil((naps - nap) / 10)} s", nap, naps)
            time.sleep(0.1)


def _refusal(status: int, retry_after: str | None) -> DownloadError:
    from urllib3.exceptions import InvalidHeader
    from urllib3.util import Retry

    if status in (404, 410):
        return DownloadError(f"the server no longer has it (HTTP {status})", temporary=False)
    if status < 500 and status not in _BUSY and not retry_after:
        return DownloadError(f"the server refused (HTTP {status})", temporary=False)
    wait = 0.0
    with suppress(InvalidHeader, ValueError, OverflowError):
        wait = Retry().parse_retry_after(retry_after or "0")  # seconds, or a date
    cause = f"the server is {'down' if status >= 500 else 'limiting requests'} (HTTP {status})"
    if wait > LONGEST_WAIT:
        cause += f", and asks for a wait of {math.ceil(wait / 60)} minutes"
    return DownloadError(cause, temporary=True, wait=wait)
