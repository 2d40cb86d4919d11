"""The system's own Firefox, driven by WebDriver BiDi. Playwright needs a patched one."""

import json
import os
import subprocess
import time
from contextlib import contextmanager, suppress

from websockets.sync.client import connect

SECONDS = 60
PREFERENCES = {
    # No name is looked up and no proxy is asked, so nothing in the background leaves the machine.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    # Each spare process costs CPU time.
    "dom.ipc.processPrelaunch.enabled": False,
    "browser.newtab.preload": False,
    "browser.download.folderList": 2,  # which means `browser.download.dir`
    "browser.download.alwaysOpenPanel": False,
}
FAULTS = ["log.entryAdded", "network.beforeRequestSent", "browsingContext.userPromptOpened"]


def eventually(find, wanted):
    """Return what `find` returns, as soon as that is true."""
    deadline = time.monotonic() + SECONDS
    while not (found := find()):
        assert time.monotonic() < deadline, f"Firefox never had {wanted}"
        time.sleep(0.05)
    return found


class Tab:
    """`faults` has every console message, error, dialog, and request for anything but a file."""

    def __init__(self, socket, downloads):
        self._socket, self._sent, self._downloads = socket, 0, downloads
        self.faults = []
        self._call("session.new", capabilities={})
        self._context = self._call("browsingContext.getTree")["contexts"][0]["context"]
        self._call("session.subscribe", events=FAULTS, contexts=[self._context])
        self._in_tab("browsingContext.setViewport", viewport={"width": 1400, "height": 900})

    def open(self, address):
        self._in_tab("browsingContext.navigate", url=address, wait="complete")

    def back(self):
        self._in_tab("browsingContext.traverseHistory", delta=-1)

    def value(self, expression):
        """Return the value of some JavaScript."""
        found = self._evaluate(f"(async () => JSON.stringify((await ({expression})) ?? null))()")
        return json.loads(found["value"])

    def wait_for(self, expression):
        return eventually(lambda: self.value(expression), expression)

    def texts(self, selector):
        """Wait for visible elements that match, and return their texts."""
        texts = f"{_visible(selector)}.map((node) => node.innerText)"
        return self.wait_for(texts)

    def click(self, selector, text=""):
        """Click with the mouse on the first visible match that holds this text."""
        node = f"{_visible(selector)}.find((node) => node.textContent.includes({json.dumps(text)}))"
        self.wait_for(f"Boolean({node})")
        self.value(f"{node}.scrollIntoView({{block: 'center'}})")
        origin = {"type": "element", "element": {"sharedId": self._evaluate(node)["sharedId"]}}
        move = {"type": "pointerMove", "x": 0, "y": 0, "origin": origin}
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._perform("pointer", [move, *presses])

    def type(self, text):
        kinds = ("keyDown", "keyUp")
        self._perform("key", [{"type": kind, "value": key} for key in text for kind in kinds])

    def take_download(self, suffix):
        """Return the bytes of the file that the page saved."""

        def finished():
            files = [file for file in self._downloads.glob(f"*{suffix}") if file.stat().st_size]
            return not any(self._downloads.glob("*.part")) and files

        (file,) = eventually(finished, f"a {suffix} file")
        content = file.read_bytes()
        file.unlink()
        return content

    def close(self):
        self._call("browser.close")

    def _evaluate(self, expression):
        target = {"context": self._context}
        reply = self._call(
            "script.evaluate", expression=expression, target=target, awaitPromise=True
        )
        assert reply["type"] == "success", reply["exceptionDetails"]["text"]
        return reply["result"]

    def _perform(self, device, actions):
        sources = [{"type": device, "id": device, "actions": actions}]
        self._in_tab("input.performActions", actions=sources)

    def _in_tab(self, method, **parameters):
        return self._call(method, context=self._context, **parameters)

    def _call(self, method, **parameters):
        self._sent += 1
        self._socket.send(json.dumps({"id": self._sent, "method": method, "params": parameters}))
        while (message := json.loads(self._socket.recv(SECONDS)))["type"] == "event":
            address = message["params"].get("request", {}).get("url", "")
            if not address.startswith(("file:", "data:", "blob:")):
                self.faults.append(address or message["params"].get("text", message))
        assert message["type"] == "success", message
        return message["result"]


def _visible(selector):
    matches = f"[...document.querySelectorAll({json.dumps(selector)})]"
    return f"{matches}.filter((node) => node.checkVisibility())"


@contextmanager
def firefox_tab(program, folder):
    """Give the tab of a Firefox that keeps its profile and its downloads in an empty folder."""
    profile, downloads = folder / "profile", folder / "downloads"
    profile.mkdir()
    downloads.mkdir()
    preferences = PREFERENCES | {"browser.download.dir": str(downloads)}
    lines = (f'user_pref("{key}", {json.dumps(value)});\n' for key, value in preferences.items())
    (profile / "user.js").write_text("".join(lines), "utf-8")
    command = [program, "--headless", "--no-remote", "--profile", profile]
    process = subprocess.Popen(
        [*command, "--remote-debugging-port", "0", "about:blank"],
        env=os.environ | {"MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )

    def port():
        assert process.poll() is None, "Firefox did not start"
        with suppress(OSError, ValueError):
            return json.loads((profile / "WebDriverBiDiServer.json").read_bytes())["ws_port"]

    try:
        address = f"ws://127.0.0.1:{eventually(port, 'a port')}/session"
        with connect(address, proxy=None, max_size=None, open_timeout=SECONDS) as socket:
            tab = Tab(socket, downloads)
            yield tab
            tab.close()
        process.wait(SECONDS)
    finally:
        process.kill()
        process.wait()
