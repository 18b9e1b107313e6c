// Single precision: the same bits everywhere, and an answer that is right or refused.
#include <fmt/format.h>

#include "common/io/hdf5_file.h"
#include "tests/apps/vms/commands.h"
#include "tests/support/devices.h"

namespace tercet::testing {
namespace {

const std::string in_single = "--precision single ";

std::string pipe_in_single() { return vms("poiseuille") + in_single + "--set time.steps=12 "; }

// A lid-driven cavity at Re = 100, of this side and speed. It lies `offset` sides from the origin,
// and starts at the pressure `level` U^2.
std::string cavity_deck(double side, double speed, double offset, double level) {
  return fmt::format(
      "mesh = {{cells = [5, 5, 5], lower = [{0}, {0}, {0}], upper = [{1}, {1}, {1}]}}\n"
      "fluid = {{kinematic_viscosity = {2}, sound_speed = {3}}}\n"
      "initial.pressure = {4}\ntime = {{steps = 300, ramp = 0}}\n"
      "boundary.wall.type = 'wall'\nboundary.inlet.type = 'wall'\n"
      "boundary.outlet = {{type = 'velocity', velocity = [{5}, 0, 0]}}\n",
      offset * side, (offset + 1) * side, side * speed / 100, 10 * speed, level * speed * speed,
      speed);
}

class VmsSingleDevices : public DeviceTest {};
TERCET_ON_OTHER_DEVICES(VmsSingleDevices);

TEST_P(VmsSingleDevices, GiveTheSameBits) {
  expect_same_answer(GetParam().report_of(pipe_in_single()), reference_of(pipe_in_single()));
}

class VmsSingleMpi : public MpiTest {};

TEST_F(VmsSingleMpi, GivesTheSameBitsOnThreeRanks) { expect_same_on({3}, pipe_in_single()); }

class VmsSingle : public ::testing::Test {
 protected:
  Workspace here;
};

TEST_F(VmsSingle, AgreesWithDoubleInAnyUnitsAtAnyPlaceAndLevel) {
  for (const auto& [side, speed, offset, level] : {std::array{1.0, 1.0, 0.0, 0.0},
                                                   {3e-6, 2e-7, 0, 0},
                                                   {2e7, 7e5, 0, 0},
                                                   {1, 1, 1e5, 0},
                                                   {1, 1, 0, 1e7}}) {
    here.write("deck.toml", cavity_deck(side, speed, offset, level));
    const FlatJson exact = here.report_of(vms() + "deck.toml");
    const FlatJson rounded = here.report_of(vms() + in_single + "deck.toml");
    EXPECT_EQ(rounded.at("/time"), exact.at("/time"));
    EXPECT_NE(rounded.at("/checksum"), exact.at("/checksum"));
    for (const char* name : {"kinetic_energy", "faces.wall.wall_shear", "faces.wall.force_x"})
      EXPECT_NEAR(rounded.result(name) / exact.result(name), 1, 2e-6) << name << " " << side;
  }
}

TEST_F(VmsSingle, RefusesWhatFloatsCannotHold) {
  const auto expect_refused = [&](const std::string& deck, const std::string& options,
                                  const std::string& code) {
    here.write("deck.toml", deck);
    const std::string command = vms() + "deck.toml --check " + options;
    here.expect_failure(command + in_single, 2, code);
    EXPECT_EQ(here.run(command).status, 0) << code;
  };
  const std::string unit = cavity_deck(1, 1, 0, 0);
  expect_refused(unit, "--set mesh.upper=[1,1e-4,1] ", "[thin-elements]");
  expect_refused(unit, "--set initial.pressure=1e4*x ", "[pressure-range]");
  expect_refused(cavity_deck(1e-9, 1, 0, 0), "", "[float-range]");
  expect_refused(cavity_deck(1, 1e-9, 0, 0), "", "[float-range]");
  expect_refused(cavity_deck(1e9, 1, 0, 0), "", "[float-range]");
}

// A force that only presses the fluid to one side builds up a pressure that the start does not
// have.
TEST_F(VmsSingle, FailsIfThePressureOutgrowsTheFlow) {
  here.write("deck.toml", cavity_deck(1, 1, 0, 0));
  here.expect_failure(vms() + in_single +
                          "deck.toml --set 'fluid.force=[0,0,\"1e4*(1+z)\"]' --set "
                          "fluid.reference_speed=1 --set fluid.sound_speed=1e4 --set time.steps=20",
                      1, "[pressure-range]");
}

class VmsSingleFiles : public VmsSingle {
 protected:
  void SetUp() override {
    if (!hdf5_is_built_in()) GTEST_SKIP() << "built without HDF5";
  }
};

TEST_F(VmsSingleFiles, RestartWithTheSameBitsOrInTheOtherPrecision) {
  const std::string run = vms("tee") + "--set time.steps=40 ";
  const std::string half = "--set time.steps=20 --checkpoint-every 0 ";
  const std::string rest = "--restart checkpoint.h5 --output-dir later ";
  const FlatJson whole = here.report_of(run + in_single);
  const FlatJson first = here.report_of(run + in_single + half);
  expect_same_answer(here.report_of(run + in_single + rest), whole);
  expect_same_answer(here.report_of(run + in_single + rest + "--set time.steps=20"), first);
  const double energy = whole.result("kinetic_energy");
  EXPECT_NEAR(here.report_of(run + rest).result("kinetic_energy") / energy, 1, 1e-6);
  (void)here.report_of(run + half);
  EXPECT_NEAR(here.report_of(run + in_single + rest).result("kinetic_energy") / energy, 1, 1e-6);
}

// Some of its results are 0 but for rounding.
TEST_F(VmsSingle, PassesAgainstItsOwnReportInDoubleButNotAnother) {
  const std::string run = vms("duct") + cube(4);
  (void)here.report_of(run + "--output-dir a");
  here.write("exact.json", here.read("report.json"));
  const std::string check = run + in_single + "--reference exact.json ";
  EXPECT_EQ(here.report_of(check).at("/verdict"), "passed");
  EXPECT_EQ(here.run(check + "--set fluid.density=1.001").status, 1);
}

TEST_F(VmsSingle, VerifiesTheShippedDecks) {
  for (const char* deck : {"duct", "shear", "hydrostatic", "ethier_decaying", "pipe"})
    EXPECT_EQ(here.report_of(vms(deck) + in_single).at("/verdict"), "passed") << deck;
}

}  // namespace
}  // namespace tercet::testing
