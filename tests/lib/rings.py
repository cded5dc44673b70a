"""Simulated threads that are sampled too: the records that the kernel would write to its ring buffers."""
import errno
import os
import struct

from polls import PID, RUN, Machine, is_on_cpu

CLOCK, FAULTS, SIDE_BAND = 0, 2, 9
START, PERIOD, BOOST = 1000, 0.0050685, 4
SPOT_PERIOD = 0.000997
AS_ROOT, AS_USER = (0, 0, 0), (errno.EACCES, errno.EACCES, 0)


class SampledMachine(Machine):
    """A sample has no stack, and its function is the module at its address, as "[a.so]"."""
    is_sampled = True

    def __init__(self, refusals=AS_ROOT, most_kilobytes=512, cpus=2):
        super().__init__(cpus)
        self.records, self.cpu_of = {(ring, cpu): [] for ring in (CLOCK, FAULTS, SIDE_BAND) for cpu in range(cpus)}, {}
        self.refusals = refusals
        self.file("ring/refusals", " ".join(map(str, [*refusals, most_kilobytes])))
        for cpu in range(cpus):
            self.file(f"/sys/devices/system/cpu/cpu{cpu}/topology/core_id", f"{cpu // 2}\n")

    def record(self, ring, cpu, time, kind, misc, body, event=0):
        self.records[ring, cpu].append((time, event, struct.pack("IHH", kind, misc, 8 + len(body)) + body))
        return self

    def side_band(self, time, cpu, kind, body, misc=0):
        return self.record(SIDE_BAND, cpu, time, kind, misc, body + struct.pack("Q", int((START + time) * 1e9)))

    def maps(self, time, name, address, pid=PID, cpu=0):
        return self.side_band(time, cpu, 10, struct.pack("IIQQQIIQQII32s", pid, pid, address, 0x1000, 0, 8, 1, 7, 0, 5, 2, f"/absent/{name}".encode()))

    def maps_file(self, time, path, address):
        file = path.stat()
        name = bytes(path).ljust(len(bytes(path)) // 8 * 8 + 8, b"\0")
        identity = struct.pack("IIQQII", os.major(file.st_dev), os.minor(file.st_dev), file.st_ino, 0, 5, 2)
        return self.side_band(time, 0, 10, struct.pack("IIQQQ", PID, PID, address, 1 << 24, 0) + identity + name)

    def forks(self, time, child, parent, cpu=0, is_thread=False):
        return self.side_band(time, cpu, 7, struct.pack("IIIIQ", parent if is_thread else child, parent, child, parent, 0))

    def executes(self, time, name, pid=PID, cpu=0):
        return self.side_band(time, cpu, 3, struct.pack("II16s", pid, pid, name.encode()), misc=1 << 13)

    def sample(self, time, address, pid=PID, tid=None, cpu=0, period=PERIOD, event=0):
        body = struct.pack("QIIQIIQQQ", address, pid, tid or pid, int((START + time) * 1e9), cpu, 0, round(period * 1e9), 0, 0)
        return self.record(CLOCK, cpu, time, 9, 2 if address else 1, body, event)

    def sample_thread(self, thread, period, event):
        """The clock runs while the thread is on a CPU. An ordinary user gets no sample in the kernel."""
        left = period
        for state, time, end in zip(thread.states, thread.times, thread.times[1:]):
            while is_on_cpu(state) and time + left < end:
                time, left = time + left, period
                if state == RUN or (self.refusals != AS_USER and period != SPOT_PERIOD):
                    self.sample(time, state.address, thread.pid, thread.tid, self.cpu_of.get(thread.tid, 0), period, event)
            left -= (end - time) * is_on_cpu(state)

    def text(self):
        for thread in self.threads:
            self.sample_thread(thread, PERIOD, 0)
            self.sample_thread(thread, PERIOD / BOOST, 1)
            self.sample_thread(thread, SPOT_PERIOD, 2)
        for (ring, cpu), records in self.records.items():
            self.file(f"ring/{ring}/{cpu}", "".join(f"{START + time:.9f} {event} {data.hex()}\n"
                                                    for time, event, data in sorted(records, key=lambda record: record[0])))
        return super().text()
