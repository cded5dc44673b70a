"""The inputs and helpers of test_trust.py that other tests use too."""


def exact(misses_per_instruction, other=0.0):
    """An interval on a machine where an instruction takes 0.5 cycles, a branch miss 20 and a cache miss 100."""
    instructions = 10**9
    return {"cycles": round(instructions * (0.5 + 20 * misses_per_instruction + 100 * other)), "instructions": instructions,
            "branch-misses": round(instructions * misses_per_instruction), "cache-misses": round(instructions * other)}
