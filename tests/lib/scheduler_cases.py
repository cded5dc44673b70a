"""The inputs and helpers of test_scheduler.py that other tests use too."""


def wall(workload):
    """The states that are not 0, in ms."""
    return {event["name"][5:]: round(event["total"] / 1e6, 3) for event in workload["events"]
            if event["name"].startswith("wall.") and event["total"] and event["name"] not in ("wall.sync", "wall.unsure")}
