"""A ReFrame test of an installed Tercet: reframe -c reframe_tercet.py -S prefix_path=PREFIX -r

-S also sets backend, num_tasks, num_tasks_per_node, num_cpus_per_task and gpus_per_task. The last
needs the `gpu` resource of reframe_site.py, and on several nodes num_tasks_per_node.
"""

import reframe as rfm
import reframe.utility.sanity as sn
from reframe.core.builtins import (
    parameter,
    performance_function,
    run_after,
    sanity_function,
    variable,
)


@rfm.simple_test
class Tercet(rfm.RunOnlyRegressionTest):
    deck = parameter(["hydro/benchmark.in", "bdf/benchmark.toml", "vms/benchmark.toml"])
    prefix_path = variable(str, value="/usr")
    backend = variable(str, value="auto")
    gpus_per_task = variable(int, value=0)
    time_limit = "15m"
    valid_systems = ["*"]  # noqa: RUF012 (ReFrame takes only lists)
    valid_prog_environs = ["*"]  # noqa: RUF012 (ReFrame takes only lists)

    @run_after("init")
    def choose_program(self) -> None:
        self.executable = f"{self.prefix_path}/bin/tercet-{self.deck.split('/')[0]}"
        deck = f"{self.prefix_path}/share/tercet/inputs/{self.deck}"
        self.executable_opts = [deck, "--backend", self.backend]

    @run_after("init")
    def request_resources(self) -> None:
        if self.num_cpus_per_task:
            self.env_vars["OMP_NUM_THREADS"] = self.num_cpus_per_task
        if self.gpus_per_task:
            # By the node: a GPU-aware MPI fails between tasks that see only their own GPUs.
            self.num_tasks_per_node: int = self.num_tasks_per_node or self.num_tasks
            gpus = self.gpus_per_task * self.num_tasks_per_node
            self.extra_resources["gpu"] = {"gpus_per_node": gpus}

    @sanity_function
    def is_verified_as_asked(self) -> object:
        def reported(pattern: str) -> str:
            return str(sn.extractsingle(pattern, self.stdout, 1))

        backend = reported(r"^(\w+) backend on ")
        ranks = int(reported(r": (\d+) ranks?, \d+ threads? each"))
        threads = int(reported(r": \d+ ranks?, (\d+) threads? each"))
        checks = [
            sn.assert_eq(ranks, self.num_tasks, "ranks: {0}, not {1}"),
            sn.assert_eq(threads, self.num_cpus_per_task or threads, "threads: {0}, not {1}"),
            sn.assert_found(r"^verdict: +passed", self.stdout),
        ]
        if self.backend != "auto":
            checks.append(sn.assert_eq(backend, self.backend, "backend: {0}, not {1}"))
        elif self.gpus_per_task:
            checks.append(sn.assert_ne(backend, "cpu", "backend: cpu, not a GPU's"))
        return sn.all(checks)

    @performance_function("ns")
    def time_per_item_and_step(self) -> object:
        return sn.extractsingle(r"^speed: +(\S+) ns", self.stdout, 1, float)
