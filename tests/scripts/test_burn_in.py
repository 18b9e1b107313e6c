"""A burn-in catches one flipped bit."""

from burn_in_faults import RUNS, BurnInTest


class Flips(BurnInTest):
    def test_a_flipped_bit_is_caught_in_each_app(self):
        for rank, app in enumerate(RUNS):
            with self.subTest(app):
                self.assert_flip_is_caught(app, self.history_of(app), rank)
