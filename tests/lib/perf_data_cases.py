"""The inputs and helpers of test_perf_data.py that other tests use too."""


def shares(workload):
    return {part["name"]: 100 * part["share"] for part in workload["parts"]}
