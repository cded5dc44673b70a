"""The inputs and helpers of test_walltime.py that other tests use too."""


def shares(workload):
    return {node["node"]: round(node["share"], 6) for node in workload["breakdowns"][0]["nodes"]}
