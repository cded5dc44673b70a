"""Writes small perf.data files from the format's description."""
import os
import struct

IP, TID, TIME, READ, CALLCHAIN, PERIOD, IDENTIFIER = 1, 2, 4, 1 << 4, 1 << 5, 1 << 8, 1 << 16
BRANCHES, REGISTERS, STACK = 1 << 11, 1 << 12, 1 << 13
IN_KERNEL, IN_USER, DEFERRED = 2**64 - 128, 2**64 - 512, 2**64 - 640
ATTR_BYTES = 144  # larger than any perf has written yet
INHERIT, SAMPLE_ID_ALL, EXCLUDE_GUEST = 1, 18, 20
PID = 7


class Writer:
    def __init__(self, order="<"):
        self.order, self.attrs, self.records, self.sample_type = order, [], [], 0

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def event(self, kind, config, sample_type, ids, period=1, inherit=False, branch_type=0, registers=0, more_flags=()):
        flags = bytearray(8)
        for bit in [SAMPLE_ID_ALL, EXCLUDE_GUEST, *more_flags] + [INHERIT] * inherit:
            flags[bit // 8] |= 1 << (bit % 8 if self.order == "<" else 7 - bit % 8)
        attr = self.pack("IIQQQQ", kind, ATTR_BYTES, config, period, sample_type, 0b1100) + flags + self.pack("5Q", 0, 0, 0, branch_type, registers)
        self.attrs.append((attr.ljust(ATTR_BYTES, b"\0"), self.pack(f"{len(ids)}Q", *ids)))
        self.sample_type = sample_type

    def framed(self, kind, body, misc=0):
        return self.pack("IHH", kind, misc, 8 + len(body)) + body

    def record(self, kind, body, misc=0):
        self.records.append(self.framed(kind, body, misc))

    def sample(self, identifier, time, ip=0, tid=PID, period=1, read=(), chain=(), kernel=False, tail=b"", pid=None):
        read = [number for pair in read for number in pair]
        fields = [(IDENTIFIER, "Q", [identifier]), (IP, "Q", [ip]), (TID, "II", [pid or tid, tid]), (TIME, "Q", [time]), (PERIOD, "Q", [period]),
                  (READ, f"{1 + len(read)}Q", [len(read) // 2, *read]), (CALLCHAIN, f"{1 + len(chain)}Q", [len(chain), *chain])]
        self.record(9, b"".join(self.pack(layout, *values) for bit, layout, values in fields if self.sample_type & bit) + tail,
                    1 if kernel else 2)

    def trailer(self, time):
        return self.pack("IIQQ", PID, PID, time, 1)

    def mmap(self, start, length, path, time, pid=PID, offset=0):
        name = path.encode().ljust(len(path) // 8 * 8 + 8, b"\0")
        self.record(1, self.pack("iiQQQ", pid, pid, start, length, offset) + name + self.trailer(time))

    def mmap2(self, start, length, path, time, device, inode, generation=0):
        name = path.encode().ljust(len(path) // 8 * 8 + 8, b"\0")
        identity = self.pack("IIQQII", os.major(device), os.minor(device), inode, generation, 5, 2)
        self.record(10, self.pack("iiQQQ", PID, PID, start, length, 0) + identity + name + self.trailer(time))

    def fork(self, child, time):
        self.record(7, self.pack("IIIIQ", child, PID, child, PID, time) + self.trailer(time))

    def magic(self, size):
        return self.pack("QQ", int.from_bytes(b"PERFILE2", "little"), size)

    def as_pipe(self):
        return self.magic(16) + b"".join([self.framed(64, attr + ids) for attr, ids in self.attrs] + self.records)

    def as_file(self, finished=True):
        ids, table, data = b"", b"", b"".join(self.records)
        for attr, own in self.attrs:
            table += attr + self.pack("QQ", 104 + len(ids), len(own))
            ids += own
        sections = self.pack("7Q", ATTR_BYTES + 16, 104 + len(ids), len(table), 104 + len(ids) + len(table), len(data) * finished, 0, 0)
        return self.magic(104) + sections + bytes(32) + ids + table + data


def jitdump(loads):
    """A jitdump file of (address, size, name), after perf's jitdump-specification.txt."""
    records = [struct.pack("<QIIQQQQ", 0, 1, 1, address, address, size, index) + name.encode() + b"\0" + bytes(size) for index, (address, size, name) in enumerate(loads)]
    return struct.pack("<6I2Q", 0x4A695444, 1, 40, 62, 0, 1, 0, 0) + b"".join(struct.pack("<II", 0, 8 + len(record)) + record for record in records)
