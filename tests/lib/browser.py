"""Headless Chromium, driven over the DevTools protocol on a pipe."""
import fcntl
import json
import os
import select
import shutil
import subprocess

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
         "--disable-sync", "--remote-debugging-pipe"] + ["--no-sandbox"] * (os.geteuid() == 0)


class Browser:
    def __init__(self, profile):
        their_input, self.commands = os.pipe()
        self.replies, their_output = os.pipe()

        def connect():
            """Chromium wants the pipe as descriptors 3 and 4."""
            for number, end in enumerate([fcntl.fcntl(end, fcntl.F_DUPFD, 10) for end in [their_input, their_output]], 3):
                os.dup2(end, number)

        self.process = subprocess.Popen([CHROMIUM, *FLAGS, f"--user-data-dir={profile}"], preexec_fn=connect, close_fds=False,
                                        stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        os.close(their_input)
        os.close(their_output)
        self.buffer, self.events, self.count, self.session = b"", [], 0, {}
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = {"sessionId": self.call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]}
        for domain in ["Page", "Runtime", "Log", "Network"]:
            self.call(domain + ".enable")

    def receive(self):
        while b"\0" not in self.buffer:
            more = os.read(self.replies, 1 << 16) if select.select([self.replies], [], [], 120)[0] else b""
            if not more:
                raise RuntimeError("Chromium does not answer")
            self.buffer += more
        message, self.buffer = self.buffer.split(b"\0", 1)
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **parameters):
        self.count += 1
        os.write(self.commands, json.dumps({"id": self.count, "method": method, "params": parameters, **self.session}).encode() + b"\0")
        while (message := self.receive()).get("id") != self.count:
            pass
        return message["result"]

    def open(self, path):
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        while not self.seen("Page.loadEventFired"):
            self.receive()

    def seen(self, *methods):
        return [event["params"] for event in self.events if event.get("method") in methods]

    def evaluate(self, expression):
        return self.call("Runtime.evaluate", expression=expression, returnByValue=True)["result"].get("value")

    def each(self, selector, expression):
        """Its value for each element e."""
        return self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map(e => {expression})")

    def visible(self, selector, expression):
        return [value for value in self.each(selector, f"e.checkVisibility() ? {expression} : null") if value is not None]

    def texts(self, selector):
        return self.visible(selector, "e.textContent")

    def boxes(self, selector):
        return self.visible(selector, "e.getBoundingClientRect().toJSON()")

    def focus(self, selector):
        self.evaluate(f"document.querySelector({json.dumps(selector)}).focus()")

    def press_enter(self, selector):
        self.focus(selector)
        self.call("Input.dispatchKeyEvent", type="keyDown", key="Enter", text="\r", windowsVirtualKeyCode=13)

    def press(self, selector, key):
        self.focus(selector)
        self.call("Input.dispatchKeyEvent", type="keyDown", key=key)

    def type(self, selector, text):
        self.focus(selector)
        self.call("Input.insertText", text=text)

    def close(self):
        self.session = {}
        self.call("Browser.close")
        self.process.wait()
        os.close(self.commands)
        os.close(self.replies)
