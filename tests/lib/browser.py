"""Headless browsers: Chromium, driven over the DevTools protocol on a pipe, or with $SPIRE_FIREFOX that Firefox, over Marionette."""
import fcntl
import json
import os
import select
import shutil
import socket
import subprocess
import time
from pathlib import Path

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
FIREFOX = os.environ.get("SPIRE_FIREFOX")
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
         "--disable-sync", "--remote-debugging-pipe"] + ["--no-sandbox"] * (os.geteuid() == 0)


class Browser:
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


class Chromium(Browser):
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
        return self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)["result"].get("value")

    def resize(self, width, height):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def point_at(self, x, y):
        self.call("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)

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


class Firefox(Browser):
    """Its window is never as narrow as a phone, so a page is shown in a frame."""
    KEYS = {"Enter": "\ue007", "Home": "\ue011", "End": "\ue010", "ArrowRight": "\ue014"}
    PREFERENCES = {"marionette.port": 0, "network.proxy.type": 1, "network.proxy.ssl": "127.0.0.1", "network.proxy.ssl_port": 1,
                   "network.proxy.http": "127.0.0.1", "network.proxy.http_port": 1, "security.fileuri.strict_origin_policy": False}

    def __init__(self, profile):
        self.profile, self.count, port = Path(profile), 0, Path(profile, "MarionetteActivePort")
        (self.profile / "user.js").write_text("".join(f"user_pref({json.dumps(key)}, {json.dumps(value)});\n" for key, value in self.PREFERENCES.items()))
        self.process = subprocess.Popen([FIREFOX, "--headless", "--marionette", "--no-remote", "--profile", profile], env=dict(os.environ, HOME=profile),
                                        stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        for _ in range(1200):
            if port.exists() and port.read_text():
                break
            time.sleep(0.1)
        self.stream = socket.create_connection(("127.0.0.1", int(port.read_text())), 120).makefile("rwb")
        self.receive()
        self.call("WebDriver:NewSession")
        self.call("WebDriver:SetWindowRect", width=1400, height=1000)

    def receive(self):
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))

    def call(self, method, **parameters):
        self.count += 1
        message = json.dumps([0, self.count, method, parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        *_, error, result = self.receive()
        if error:
            raise RuntimeError(error["message"])
        return result

    def resize(self, width, height):
        self.size = f"width={width} height={height}"

    def open(self, path):
        (self.profile / "frame.html").write_text(f"<iframe src='{path.as_uri()}' {self.size} style='border: 0'></iframe>")
        self.call("WebDriver:Navigate", url=(self.profile / "frame.html").as_uri())
        self.call("WebDriver:SwitchToFrame", id=0)

    def evaluate(self, expression):
        return self.call("WebDriver:ExecuteScript", script=f"return {expression}", args=[])["value"]

    def point_at(self, x, y):
        self.call("WebDriver:PerformActions", actions=[{"type": "pointer", "id": "mouse", "actions": [{"type": "pointerMove", "x": round(x), "y": round(y)}]}])

    def send(self, selector, keys):
        self.focus(selector)
        self.call("WebDriver:PerformActions", actions=[{"type": "key", "id": "keys", "actions": [
            {"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]}])

    type = send

    def press(self, selector, key):
        self.send(selector, self.KEYS.get(key, key))

    def press_enter(self, selector):
        self.press(selector, "Enter")

    def close(self):
        self.process.terminate()
        self.process.wait()
        self.stream.close()
