"""The manual's recipe for Slurm, on a cluster of one node that listens on the loopback only."""
import getpass
import os
import shutil
import socket
import subprocess
import time

from harness import BUILD, Case
from simulate import Machine
from manual_cases import examples

CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={controller}
SlurmdPort={node}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/node.pid
ProctrackType=proctrack/pgid
MpiDefault=none
ReturnToService=2
NodeName={host} NodeAddr=127.0.0.1 CPUs=1
PartitionName=all Nodes=ALL Default=YES
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class Cluster(Case):
    def start(self, name, *arguments):
        with open(self.dir / f"{name}.log", "wb") as log:
            daemon = subprocess.Popen([shutil.which(name, path=self.env["PATH"]), *arguments], env=self.env, cwd=self.dir, stdout=log, stderr=log)
        self.addCleanup(daemon.wait)
        self.addCleanup(daemon.terminate)

    def shell(self, script):
        return subprocess.run(["bash", "-ec", script], env=self.env, cwd=self.dir, capture_output=True, text=True, timeout=120)

    def wait_for(self, script):
        for _ in range(150):
            if self.shell(script).returncode == 0:
                return
            time.sleep(0.2)
        self.fail(script + "\n" + self.shell("tail *.log").stdout)

    def setUp(self):
        super().setUp()
        self.env["PATH"] = f"{BUILD}:{self.env['PATH']}:/usr/sbin"
        self.env["SLURM_CONF"] = str(self.write("slurm.conf", CONFIGURATION.format(
            host=socket.gethostname().split(".")[0], controller=free_port(), node=free_port(), user=getpass.getuser(), folder=self.dir)))
        self.write("munge.key", os.urandom(128)).chmod(0o600)
        self.start("munged", "--foreground", "--force", *(f"--{name}={self.dir}/munge.{name.split('-')[0]}"
                                                          for name in ["socket", "key-file", "pid-file", "seed-file"]))
        self.wait_for("test -S munge.socket")
        self.start("slurmctld", "-D")
        self.start("slurmd", "-D")
        self.wait_for("sinfo -h -o %T | grep -qx idle")

    def test_an_array_gives_the_model_of_a_single_run(self):
        for i, text in enumerate(Machine(seed=1).training_set(each=1)):
            (self.dir / f"shards/{i % 2 + 1}").mkdir(parents=True, exist_ok=True)
            self.write(f"shards/{i % 2 + 1}/{i}.csv", text)
        (recipe,) = [script for script in examples("spire-perf-record.7") if "sbatch" in script]
        done = self.shell(recipe)
        self.assertEqual(done.returncode, 0, done.stderr + self.shell("tail slurm-*.out *.log").stdout)
        self.spire("train", "single.json", *self.dir.glob("shards/*/*.csv"))
        self.assertEqual((self.dir / "cluster.json").read_bytes(), (self.dir / "single.json").read_bytes())

        # A shard that fails must stop a script before it merges the rest.
        self.write("shards/2/broken.csv", "no counts\n")
        (self.dir / "cluster.json").unlink()
        self.assertNotEqual(self.shell(recipe).returncode, 0)
        self.assertFalse((self.dir / "cluster.json").exists())
