"""References as the apps, compare, update-references and the benchmark read them."""

import json
import math
import shutil
import sys

import h5py
import numpy as np
from workspace import PROGRAMS, ROOT, WorkspaceTest

sys.path.insert(0, str(ROOT / "scripts"))
from tercet.reference import read_values

DECK = """state 1 density=1 energy=1
state 2 density=3 energy=1 geometry=rectangle xmin=0 xmax=2 ymin=1 ymax=9
x_cells=8 y_cells=6 xmax=8 ymax=3 end_step=2"""
OTHER_CHECKSUM = "0123456789abcdef"
FRAME = "fields/step_00000002.h5"


def nested(levels):
    return "[" * levels + "1" + "]" * levels


class ReferenceTest(WorkspaceTest):
    """A run of `app` has written report.json."""

    app = ("tercet-hydro",)

    def write(self, content):
        text = json.dumps(content) if isinstance(content, dict) else content
        (self.here / "given.json").write_bytes(text.encode() if isinstance(text, str) else text)

    def assert_both_give(self, status, content, *flags, cause=""):
        """The app and compare end alike, and name the file and cause of bad input."""
        with self.subTest(content=str(content)[-120:], flags=flags):
            self.write(content)
            app = [
                PROGRAMS / self.app[0],
                *self.app[1:],
                "--backend=cpu",
                "--output-dir=again",
                *flags,
            ]
            outputs = [
                self.script("compare", "report.json", "given.json", *flags, status=status),
                self.run_command(*app, "--reference=given.json", status=status),
            ]
            for output in outputs:
                self.assertIn(cause, output)
                if status == 2:
                    self.assertIn("given.json", output)


class InSingle(ReferenceTest):
    app = ("tercet-heat", "--set=nodes=9", "--set=steps=20", "--precision=single")

    def setUp(self):
        super().setUp()
        self.in_double = self.report_of("heat", "--backend=cpu", *self.app[1:-1])
        self.report = self.report_of("heat", "--backend=cpu", *self.app[1:])
        self.hottest = self.report["results"]["hottest"]

    def test_each_tolerance_is_the_larger_of_the_two(self):
        off = self.hottest * 1.001
        loose, tight = ({"rel_tol": limit, "reason": "floats"} for limit in (2e-3, 5e-4))
        self.assert_both_give(0, {"hottest": off, "single": loose})
        self.assert_both_give(1, {"hottest": off, "single": tight})
        self.assert_both_give(0, {"hottest": off, "single": tight, "rel_tol": 2e-3})
        self.assert_both_give(1, {"hottest": off, "single": tight, "rel_tol": 6e-4})
        for status, own, file in [(0, loose, tight), (1, tight, loose), (0, {"abs_tol": 0}, loose)]:
            self.assert_both_give(
                status, {"hottest": {"value": off, "single": own}, "single": file}
            )

    def test_a_run_in_double_keeps_its_own_tolerances(self):
        self.app = self.app[:-1]
        (self.here / "report.json").write_text(json.dumps(self.in_double))
        single = {"rel_tol": 1, "reason": "floats"}
        self.assert_both_give(1, {"hottest": self.hottest, "single": single})
        self.assert_both_give(1, {"steps": {"value": 21, "single": single}, "single": single})
        self.assert_both_give(0, self.report)

    def test_steps_are_exact_unless_they_have_their_own(self):
        file = {"single": {"abs_tol": 5, "rel_tol": 1, "reason": "floats"}, "abs_tol": 5}
        self.assert_both_give(1, file | {"steps": 21})
        for status, steps in [(0, 21), (1, 22)]:
            self.assert_both_give(
                status, file | {"steps": {"value": steps, "single": {"abs_tol": 1}}}
            )

    def test_a_reference_must_have_sound_tolerances_for_single(self):
        right = {"hottest": self.hottest}
        self.assert_both_give(2, right, cause="no tolerances for single precision")
        self.script("compare", "report.json", "given.json", "--rel-tol=1e-6")
        for single, cause in [
            ({"rel_tol": 1}, "'reason'"),
            ({"reason": " "}, "'reason'"),
            ({"reason": 1}, "'reason'"),
            ({"reason": "floats", "reltol": 1}, "'rel_tol'"),
            ({"reason": "floats", "abs_tol": -1}, ""),
            ({"reason": "floats", "rel_tol": "1"}, "number"),
            (1e-5, "object"),
        ]:
            self.assert_both_give(2, right | {"single": single}, cause=cause)
        own = {"value": self.hottest, "single": {"rel_tol": 1}}
        self.assert_both_give(2, {"hottest": own}, cause="'reason'")
        self.assert_both_give(2, {"hottest": own | {"single": 1}}, cause="object")

    def test_a_checksum_of_doubles_does_not_count(self):
        single = {"single": {"reason": "floats"}, "checksum": OTHER_CHECKSUM}
        self.assert_both_give(0, single | {"steps": 20})
        self.assert_both_give(2, single, cause="no value")
        for content in (single | {"steps": 20}, self.in_double):
            self.assert_both_give(2, content, "--same-bits", cause="the bits cannot be the same")
        self.assert_both_give(0, self.report, "--same-bits")

    def test_only_a_report_of_another_precision_gets_the_default_for_single(self):
        def off_by(factor):
            return {"results": {"hottest": self.hottest * factor}}

        self.assert_both_give(0, self.in_double | off_by(1.00009))
        self.assert_both_give(1, self.in_double | off_by(1.00011))
        self.assert_both_give(1, self.report | off_by(1 + 1e-9))
        self.assert_both_give(0, self.report | off_by(1.00009) | {"mixed_precision": True})
        self.assert_both_give(2, self.report | {"precision": "half"}, cause="'precision'")
        del self.in_double["precision"]
        self.assert_both_give(0, self.in_double)
        output = self.script("compare", "report.json", "given.json")
        self.assertIn("report.json is of single precision, and given.json of double", output)


class Compare(ReferenceTest):
    def setUp(self):
        super().setUp()
        (self.here / "clover.in").write_text(DECK)
        self.report = self.report_of("hydro", "--backend=cpu", "--fields-every=0")
        self.mass = self.report["results"]["mass"]
        self.checksum = self.report["checksum"]

    def test_every_stated_value_is_checked(self):
        right, wrong = {"mass": self.mass}, {"mass": self.mass * 1.01}
        self.assert_both_give(0, {"results": right, "steps": 2, "app": "hydro"})
        self.assert_both_give(1, {"results": right, "volume": 1})
        self.assert_both_give(1, {"results": right} | wrong)
        self.assert_both_give(1, {"results": wrong} | right)
        self.assert_both_give(1, self.report | wrong)
        self.assert_both_give(0, {"results": wrong, "rel_tol": 0.1})
        self.assert_both_give(1, {"mass": {"value": wrong["mass"], "rel_tol": 0}, "rel_tol": 1})
        self.assert_both_give(1, {"steps": 3, "abs_tol": 5})

    def test_a_name_given_both_nested_and_dotted_is_checked_twice(self):
        (self.here / "run.json").write_text('{"schema": 1, "results": {"a": {"b": 1}}}')
        for content in ({"a.b": 2, "a": {"b": 1}}, {"a": {"b": 2}, "a.b": 1}):
            self.write(content)
            self.assertIn("1 of 2", self.script("compare", "run.json", "given.json", status=1))

    def test_a_mistyped_key_is_bad_input(self):
        right = {"mass": self.mass}
        for content in (right, {"results": right}, self.report):
            self.assert_both_give(2, content | {"reltol": 0.1}, cause="'rel_tol'")
        self.assert_both_give(2, {"mass": {"value": 1, "reltol": 1}}, cause="'rel_tol'")
        self.assert_both_give(2, {"masss": self.mass}, cause="'mass'")
        self.assert_both_give(2, right | {"verdict": 1}, cause="'verdict'")

    def test_a_bad_number_is_bad_input(self):
        for bad in ('"1e-3"', "null", "true", "[1]", "{}", "1e999", "Infinity", "9" * 400):
            self.assert_both_give(2, f'{{"mass": {bad}}}')
        for bad in ('"1e-3"', "null", "true", "-1", "NaN", "1e999"):
            self.assert_both_give(2, f'{{"mass": 1, "rel_tol": {bad}}}')
        self.assert_both_give(2, {"mass": {"value": 1, "abs_tol": -1}})
        for flag in ("--rel-tol=nan", "--abs-tol=-1", "--abs-tol=inf"):
            self.script("compare", "report.json", "report.json", flag, status=2)

    def test_a_bad_file_is_bad_input(self):
        text = json.dumps({"mass": self.mass})
        self.assert_both_give(0, text.encode("utf-8-sig"))
        for encoding in ("utf-16", "utf-16-le", "utf-16-be"):
            self.assert_both_give(2, text.encode(encoding), cause="UTF-16")
        self.assert_both_give(0, f'{{"steps": 2, "source": {nested(31)}}}')
        for levels in (32, 100_000):
            self.assert_both_give(2, f'{{"steps": 2, "source": {nested(levels)}}}', cause="32")
        self.assert_both_give(2, text + " " * 2**24, cause="limit")
        for content in ("", "[]", "{}", text[:-1], b'{"source": "\xe9"}', {"results": [1]}):
            self.assert_both_give(2, content)
        for samples in (3, [3], [{}], [{"results": []}]):
            self.write(self.report | {"samples": samples})
            output = self.script("compare", "given.json", "report.json", status=2)
            self.assertIn("given.json: 'samples'", output)

    def test_a_checksum_binds_in_a_plain_reference_or_when_asked(self):
        self.assert_both_give(0, {"checksum": self.checksum.upper()})
        self.assert_both_give(1, {"checksum": OTHER_CHECKSUM, "results": {"mass": self.mass}})
        for bad in ("", "xyz", 1234567890123456, None):
            self.assert_both_give(2, {"checksum": bad, "steps": 2}, cause="hexadecimal")
        changed = self.report | {"checksum": OTHER_CHECKSUM}
        self.assert_both_give(0, changed)
        self.assert_both_give(1, changed, "--same-bits", cause=OTHER_CHECKSUM)
        self.assert_both_give(0, self.report, "--same-bits")
        self.assert_both_give(2, {"steps": 2}, "--same-bits", cause="checksum")
        self.write({"checksum": OTHER_CHECKSUM, "results": {"mass": self.mass}})
        self.script("compare", "given.json", "report.json", status=1)
        self.assertIn(FRAME, self.script("compare", FRAME, "given.json", status=2))
        self.script("compare", FRAME, "report.json")
        self.script("compare", FRAME, "report.json", "--same-bits", status=2)

    def edited_frame(self):
        return h5py.File(shutil.copy(self.here / FRAME, self.here / "edited.h5"), "r+")

    def test_same_bits_sees_a_last_bit_a_signed_zero_and_another_mesh(self):
        def assert_only_the_bits_differ(name):
            self.script("compare", FRAME, "edited.h5")
            output = self.script("compare", FRAME, "edited.h5", "--same-bits", status=1)
            self.assertRegex(output, f"{name} .* FAILED")

        self.script("compare", FRAME, "fields", "--same-bits")
        with self.edited_frame() as file:
            file["energy"][1, 1] = math.nextafter(file["energy"][1, 1], 9)
        assert_only_the_bits_differ("energy")
        with self.edited_frame() as file:
            file["velocity"][0, 0, 2] = -file["velocity"][0, 0, 2]
        assert_only_the_bits_differ("velocity")
        with self.edited_frame() as file:
            file.attrs["mesh_checksum"] = OTHER_CHECKSUM
        assert_only_the_bits_differ("mesh")

    def test_a_bad_field_file_is_bad_input(self):
        for edit in (
            lambda file: file.attrs.create("time", "noon"),
            lambda file: file.create_group("group"),
            lambda file: file.create_dataset("words", data=np.array([b"a"])),
        ):
            with self.edited_frame() as file:
                edit(file)
            self.assertIn("edited.h5", self.script("compare", "edited.h5", FRAME, status=2))
        (self.here / "bad.xdmf").write_bytes(b"\x80\x81")
        self.assertIn("bad.xdmf", self.script("compare", "bad.xdmf", FRAME, status=2))
        shutil.copytree(self.here / "fields", self.here / "fields.old")
        self.assertIn("fields.old", self.script("compare", "fields.old", "fields", status=2))

    def test_the_verdict_survives_a_closed_pipe(self):
        self.write({"mass": 1})
        self.assertEqual(self.status_unread("compare", "report.json", "report.json"), 0)
        self.assertEqual(self.status_unread("compare", "report.json", "given.json"), 1)
        self.assertEqual(self.status_unread("compare", "report.json", "absent.json"), 2)


class ShippedReferences(WorkspaceTest):
    def write(self, name, content):
        path = self.here / "hydro" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(content))
        return path

    def test_each_loads_with_something_to_check(self):
        decks = [*ROOT.glob("inputs/*/*.in"), *ROOT.glob("inputs/*/*.toml")]
        self.assertTrue(decks)
        for deck in decks:
            path = ROOT / "reference_outputs" / deck.parent.name / f"{deck.stem}.json"
            values = read_values(path)
            self.assertTrue(values.measured + values.beside, path)

    def test_a_checkpoint_agrees_with_itself(self):
        for app in ("bdf", "hydro", "vms"):
            path = ROOT / f"reference_outputs/checkpoints/{app}_v1.h5"
            self.script("compare", path, path, "--same-bits")
        with h5py.File(shutil.copyfile(path, self.here / "edited.h5"), "r+") as file:
            file["mean_outflows"][0] = 0
        self.script("compare", path, "edited.h5", status=1)

    def test_an_update_renews_the_checksum_and_all_values_of_no_other_source(self):
        foreign = {"value": 1, "abs_tol": 9, "source": "a book"}
        stale = {"source": "Regression values", "app": "hydro", "checksum": OTHER_CHECKSUM}
        mass = {"value": 9, "rel_tol": 0, "single": {"rel_tol": 1e-6}}
        stale |= {"steps": 1, "mass": mass, "volume": foreign, "single": {"reason": "floats"}}
        path = self.write("sod_x.json", stale | {"results": {"pressure": 9}})
        self.script("update-references", path)
        report = self.report_of("hydro", ROOT / "inputs/hydro/sod_x.in", "--reference", path)
        updated = json.loads(path.read_text())
        self.assertEqual(updated["checksum"], report["checksum"])
        self.assertEqual(updated["mass"], mass | {"value": report["results"]["mass"]})
        self.assertEqual(updated["single"], stale["single"])
        self.assertEqual(updated["volume"], foreign)

        before = self.write("sod_x.json", stale | {"masss": 1}).read_text()
        self.assertIn("'masss'", self.script("update-references", path, status=2))
        self.assertEqual(path.read_text(), before)
