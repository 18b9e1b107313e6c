"""A ReFrame test of an installed Tercet: reframe -c reframe_tercet.py -S prefix_path=PREFIX -r"""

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
    valid_systems = ["*"]  # noqa: RUF012 (ReFrame takes only lists)
    valid_prog_environs = ["*"]  # noqa: RUF012 (ReFrame takes only lists)

    @run_after("init")
    def choose_program(self) -> None:
        self.executable = f"{self.prefix_path}/bin/tercet-{self.deck.split('/')[0]}"
        deck = f"{self.prefix_path}/share/tercet/inputs/{self.deck}"
        self.executable_opts = [deck, "--backend", self.backend]

    @sanity_function
    def is_verified(self) -> object:
        return sn.assert_found(r"^verdict: +passed", self.stdout)

    @performance_function("ns")
    def time_per_item_and_step(self) -> object:
        return sn.extractsingle(r"^speed: +(\S+) ns", self.stdout, 1, float)
