"""The inputs and helpers of test_confidence.py that other tests use too."""


def slots(cycles, front=5, bad=5, back=5):
    """perf's top-down events, given the percentages. Retiring has the rest."""
    shares = {"fe-bound": front, "bad-spec": bad, "be-bound": back,
              "retiring": 100 - front - bad - back}
    return {f"topdown-{name}": round(4 * cycles * share / 100) for name, share in shares.items()}
