"""The poller and the wall-clock model, on simulated threads whose shares are known by arithmetic."""
from polls import RUN, SLEEP, Machine, Replayed


class Sharing(Replayed):
    def test_one_thread(self):
        workload = self.replay(Machine().thread([(0.02, RUN), (0.03, SLEEP)] * 40))
        self.assertShares(workload, {"Running": 0.4, "Blocked.Sleep": 0.6}, delta=0.05)
