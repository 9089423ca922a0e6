"""Driving headless Chromium through its DevTools protocol, over a pair of pipes."""

import contextlib
import json
import subprocess
import tempfile
import time
from collections.abc import Iterator
from typing import Any

# The sandbox cannot start as root in a container. No host name resolves, so the page can reach only its own server.
OPTIONS = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--window-size=1100,750"]
OPTIONS += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--remote-debugging-pipe"]


class Tab:
    def __init__(self, process: subprocess.Popen[bytes], url: str) -> None:
        assert process.stdin and process.stdout
        self.requests, self.replies = process.stdin, process.stdout
        self.unread = b""
        self.count = 0
        self.session: dict[str, str] = {}
        target = self.call("Target.createTarget", url=url)["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)

    def call(self, method: str, **parameters: object) -> Any:  # noqa: ANN401
        self.count += 1
        request = {"id": self.count, "method": method, "params": parameters} | self.session
        self.requests.write(json.dumps(request).encode() + b"\0")
        while True:
            while b"\0" not in self.unread:
                self.unread += (more := self.replies.read(1 << 20))
                assert more, "Chromium has ended"
            text, self.unread = self.unread.split(b"\0", 1)
            if (reply := json.loads(text)).get("id") == self.count:
                assert "error" not in reply, reply
                return reply["result"]

    def evaluate(self, script: str) -> Any:  # noqa: ANN401
        reply = self.call("Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def wait_until(self, condition: str) -> None:
        """The condition may throw while the page loads."""
        for _ in range(2400):
            if self.evaluate(f"try {{ Boolean({condition}) }} catch {{ false }}"):
                return
            time.sleep(0.05)
        raise TimeoutError(f"{condition}: {self.evaluate('document.body.innerText')}")

    def mouse(self, kind: str, x: float, y: float, **more: object) -> None:
        self.call("Input.dispatchMouseEvent", type="mouse" + kind, x=x, y=y, **more)


@contextlib.contextmanager
def open_tab(url: str) -> Iterator[Tab]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *OPTIONS]
        pipe = subprocess.PIPE
        with subprocess.Popen([*command, f"--user-data-dir={profile}"], stdin=pipe, stdout=pipe, bufsize=0) as process:
            try:
                yield Tab(process, url)
            finally:
                process.terminate()
