"""The long trials of a burn-in. That of a slow rank needs two idle cores."""

import os
import signal
import time

from burn_in_faults import RUNS, BurnInTest


class Trials(BurnInTest):
    def test_every_flipped_bit_is_caught(self):
        for app in RUNS:
            history = self.history_of(app)
            for trial in range(20):
                with self.subTest(app, trial=trial):
                    self.assert_flip_is_caught(app, history, trial % 3)

    def test_a_rank_slowed_by_a_third_is_named(self):
        for app in RUNS:
            job = self.start(app, 2, 6, speeds="--slow-limit=15")
            process, end = self.rank_in(job, 1), time.monotonic() + 5.5
            while time.monotonic() < end:
                for order, seconds in (signal.SIGSTOP, 0.002), (signal.SIGCONT, 0.004):
                    os.kill(process, order)
                    time.sleep(seconds)
            findings, messages = self.finish(job, 1)
            self.assertEqual(findings["slow_ranks"], [1], app)
            self.assertRegex(messages, r"rank 1 .* slower than the median")

    def test_ten_clean_minutes_raise_no_mismatch(self):
        for app in RUNS:
            findings, _ = self.finish(self.start(app, 3, 200), 0)
            self.assertEqual(findings["mismatches"] + findings["corrupting_links"], [])
            self.assertGreater(findings["rounds"], 100)
