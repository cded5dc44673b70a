"""The inputs and helpers of test_stat_text.py that other tests use too."""

INTERVALS = [{"cycles": 300_000_000, "instructions": 600_000_000, "branch-misses": 100_000},
             {"cycles": 310_000_000, "instructions": 310_000_000, "branch-misses": 2_000_000},
             {"cycles": 290_000_000, "instructions": 440_000_000, "branch-misses": 900_000}]
