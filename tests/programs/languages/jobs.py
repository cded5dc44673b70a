"""Usage: jobs.py JOB [URL]. The same jobs are written in each language here. "hot" prints the share of its time that heavy() took."""
import sys
import threading
import time
import urllib.request

SECONDS = 1.5
END = time.monotonic() + SECONDS
guard = threading.Lock()


def heavy():
    total = 0
    for n in range(30000):
        total += n * n % 7


def light():
    total = 0
    for n in range(10000):
        total += n * n % 7


def hot():
    spent = 0
    while (start := time.monotonic()) < END:
        heavy()
        spent += time.monotonic() - start
        light()
    print(spent / SECONDS)


def score():
    while time.monotonic() < END:
        for n in range(100000):
            n * n


def update():
    import hashlib
    block = bytes(1 << 20)
    while time.monotonic() < END:
        with guard:
            hashlib.sha256(block)


def in_threads(function):
    for _ in range(4):
        threading.Thread(target=function).start()


def fetch_price():
    while time.monotonic() < END:
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(sys.argv[2]).read()


def pause():
    while time.monotonic() < END:
        time.sleep(0.02)


def build():
    import gc
    gc.set_threshold(100, 2, 2)
    while time.monotonic() < END:
        kept = []
        for n in range(200000):
            kept.append([[n], {"n": kept}])


{"hot": hot, "lock": lambda: in_threads(score), "mutex": lambda: in_threads(update), "downstream": fetch_price, "sleep": pause, "garbage": build}[sys.argv[1]]()
