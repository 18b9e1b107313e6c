"""The lint's check of the order of folders."""

from workspace import WorkspaceTest


class LayersTest(WorkspaceTest):
    def plant(self, name, included):
        path = self.here / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f'#pragma once\n#include "{included}"\n')

    def test_the_project_passes(self):
        self.assertEqual(self.script("check-layers"), "")

    def test_names_each_include_that_points_upwards(self):
        self.plant("common/halo/good.h", "common/device/device.h")
        self.plant("common/base/cycle.h", "common/device/device.h")
        self.plant("common/run/knows_app.h", "apps/vms/deck/config.h")
        self.plant("apps/vms/deck/other_app.h", "apps/hydro/deck/config.h")
        faults = self.script("check-layers", self.here, status=1).splitlines()
        self.assertEqual(
            sorted(fault.split(": ")[0] for fault in faults),
            ["apps/vms/deck/other_app.h:2", "common/base/cycle.h:2", "common/run/knows_app.h:2"],
        )

    def test_refuses_a_crowded_folder(self):
        for number in range(33):
            self.plant(f"common/io/file_{number}.h", "common/base/text.h")
        self.assertIn("common/io has 33 files", self.script("check-layers", self.here, status=1))
