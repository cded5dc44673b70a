"""The inputs and helpers of test_costs.py that other tests use too."""

RUN = {"cycles": 10**9, "instructions": 10**9}


def bill(workload):
    (costs,) = [each for each in workload["breakdowns"] if each["method"] == "costs"]
    return {node["metric"] or node["node"]: node for node in costs["nodes"]}


def paste(command="./app", elapsed=1, user=1, sys=0, **counts):
    rows = "".join(f"{count:18} {event.replace('_', '-')}\n" for event, count in counts.items())
    return (f" Performance counter stats for {command}:\n\n{1000 * (user + sys):18.2f} msec task-clock\n"
            f"{rows}\n{elapsed:18.9f} seconds time elapsed\n\n"
            f"{user:18.9f} seconds user\n{sys:18.9f} seconds sys\n")
