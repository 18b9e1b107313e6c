// clover.out and the VTK files, which other people's scripts read.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>

#include <sstream>

#include "apps/hydro/output/fortran_format.h"
#include "common/io/hdf5_file.h"
#include "tests/apps/hydro/commands.h"

namespace tercet::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

std::vector<double> numbers_after(const std::string& text, const std::string& heading) {
  EXPECT_THAT(text, HasSubstr(heading));
  std::istringstream stream(text.substr(text.find(heading) + heading.size()));
  return {std::istream_iterator<double>(stream), {}};
}

// The expected text is gfortran's.
TEST(FortranFormat, PrintsAsFortranDoes) {
  EXPECT_EQ(hydro::fortran_e(100, 16, 4), "      0.1000E+03");
  EXPECT_EQ(hydro::fortran_e(-0.0124, 12, 4), " -0.1240E-01");
  EXPECT_EQ(hydro::fortran_e(0.99996, 12, 4), "  0.1000E+01");
  EXPECT_EQ(hydro::fortran_e(0, 12, 4), "  0.0000E+00");
  for (int k = 0; k < 30'000; ++k) {  // with ties, and sizes from 1e-15 to 1e19
    const double value = (990 + 0.5 * k) * std::pow(10.0, k % 31 - 18);
    ASSERT_EQ(std::stod(hydro::fortran_e(value, 12, 4)), std::stod(fmt::format("{:.3e}", value)));
  }
  EXPECT_EQ(hydro::fortran_list(0.08), "   8.0000000000000002E-002");
  EXPECT_EQ(hydro::fortran_list(0.38424682617187500), "  0.38424682617187500     ");
  EXPECT_EQ(hydro::fortran_list(0), "   0.0000000000000000     ");
}

// The literal lines are those of CloverLeaf_ref for the same problem.
TEST(CloverOut, OfTheBuiltInProblemHasTheLinesThatHarnessesMatch) {
  const Workspace here;
  const Outcome outcome = here.run(program("clover_leaf"));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const std::string text = here.read("clover.out");
  for (const char* line :
       {"\nClover Version    1.300\n", "\n   Task Count      1\n",
        "\n Step       2 time   0.0400000 control    sound    timestep   4.00E-02       1,       1 "
        "x "
        " 5.00E-01 y  5.00E-01\n",
        "\n                       Volume            Mass         Density        Pressure Internal "
        "Energy  Kinetic Energy    Total Energy\n step:      0      0.2000E+02      0.1200E+02     "
        " "
        "0.6000E+00      0.5400E+00      0.2700E+02      0.0000E+00      0.2700E+02\n",
        "\n This test is considered PASSED\n"}) {
    EXPECT_THAT(text, HasSubstr(line));
  }
  EXPECT_THAT(text, ContainsRegex("\n step: +75( +0\\.[0-9]{4}E[-+][0-9]{2}){5} +0.1823E\\+01 "));
  EXPECT_THAT(text, ContainsRegex("\nTest problem   1 is within +0\\.[0-9]{7}E[-+][0-9]{2}% of"));
  EXPECT_THAT(text, ContainsRegex("\n Calculation complete\n Clover is finishing\n Wall clock "
                                  "+[0-9]+\\.[0-9]+\n First step overhead +-?[0-9]"));
  EXPECT_EQ(count_occurrences(text, "\n step:"), 9);  // 0, 10, ..., 70 and 75
  EXPECT_EQ(count_occurrences(text, "\n Wall clock"), 75);
  EXPECT_EQ(count_occurrences(text, "\n Step time per cell"), 74);
  EXPECT_THAT(outcome.out, HasSubstr("This test is considered PASSED"));
  EXPECT_THAT(outcome.err, HasSubstr(" Step      75 time"));
  EXPECT_THAT(here.read("clover.in"), HasSubstr("test_problem=1"));
}

TEST(CloverOut, RepeatsTheLastTotalsOnAMultiple) {
  const Workspace here;
  ASSERT_EQ(here.run(hydro("thin")).status, 0);
  EXPECT_EQ(count_occurrences(here.read("clover.out"), " step:     20"), 2);
  ASSERT_EQ(here.run(hydro("thin") + "--set summary_frequency=0").status, 0);
  EXPECT_EQ(count_occurrences(here.read("clover.out"), " step:"), 2);
}

TEST(VisitOutput, HoldsEachFieldWithXFastest) {
  const Workspace here;
  here.write("clover.in",
             "x_cells=3 y_cells=2 xmin=1 xmax=4 ymax=1 end_step=4 visit_frequency=2\n"
             "state 1 density=1 energy=2.5\n"
             "state 2 density=2 energy=5 xvel=-1 yvel=1e-9 geometry=rectangle xmin=2 xmax=3 ymin=0 "
             "ymax=0.5\n");
  ASSERT_EQ(here.run(hydro()).status, 0);
  EXPECT_EQ(here.read("clover.visit"),
            "!NBLOCKS     1\nclover.00000.00001.00000.vtk\nclover.00000.00001.00002.vtk\n"
            "clover.00000.00001.00004.vtk\nclover.00000.00001.00004.vtk\n");
  const std::string vtk = here.read("clover.00000.00001.00000.vtk");
  EXPECT_THAT(vtk, StartsWith("# vtk DataFile Version 3.0\nvtk output\nASCII\nDATASET "
                              "RECTILINEAR_GRID\nDIMENSIONS 4 3 1\n"));
  EXPECT_THAT(numbers_after(vtk, "X_COORDINATES 4 double"), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(numbers_after(vtk, "Y_COORDINATES 3 double"), ElementsAre(0, 0.5, 1));
  EXPECT_THAT(numbers_after(vtk, "CELL_DATA 6\nFIELD FieldData 4\ndensity 1 6 double"),
              ElementsAre(1, 2, 1, 1, 1, 1));
  EXPECT_THAT(numbers_after(vtk, "pressure 1 6 double"), ElementsAre(1, 4, 1, 1, 1, 1));
  // Only the first cell is squeezed along its pressure gradient: q = 2 rho (dx du/dx)^2.
  EXPECT_EQ(numbers_after(vtk, "viscosity 1 6 double").at(0), 2);
  EXPECT_THAT(numbers_after(vtk, "POINT_DATA 12\nFIELD FieldData 2\nx_vel 1 12 double"),
              ElementsAre(0, -1, -1, 0, 0, -1, -1, 0, 0, 0, 0, 0));
  EXPECT_EQ(numbers_after(vtk, "y_vel 1 12 double"), std::vector<double>(12, 0));
}

TEST(CloverOut, FollowsTheFlagsOfUobHpcsCloverLeaf) {
  const Workspace here;
  const std::string command = program("clover_leaf") + "--backend cpu --file " +
                              shipped_deck("hydro/sod_x.in") + "--set end_step=2 ";
  const FlatJson report =
      here.report_of(command + "--out run1.txt --dump d --profile true --staging-buffer auto");
  EXPECT_THAT(here.read("run1.txt"), HasSubstr("Calculation complete"));
  EXPECT_FALSE(here.exists("clover.out"));
  EXPECT_THAT(here.read("d/0_2_state.txt"), HasSubstr("# time " + report.at("/time")));
  EXPECT_THAT(here.read("report.json"), HasSubstr("\"calls\""));
  EXPECT_THAT(here.run(program("clover_leaf") + "--list").out, StartsWith("cpu"));
}

TEST(VisitOutput, KeepsItsFramesThroughARestartOnOtherRanks) {
  if (mpirun(2).empty() || !hdf5_is_built_in()) GTEST_SKIP() << "built without MPI or HDF5";
  const Workspace here, unbroken;
  const std::string command = hydro("through_walls") + "--set visit_frequency=2 --set end_step=";
  (void)unbroken.report_of(mpirun(2) + command + "9");
  (void)here.report_of(mpirun(2) + command + "5 --checkpoint-every 0");
  (void)here.report_of(mpirun(3) + command + "9 --restart checkpoint.h5");
  EXPECT_EQ(here.read("clover.visit"), unbroken.read("clover.visit"));
  const char* frames =
      "ls *.vtk; sed -n '/^density/,/^energy/{/^ /p}' *9.vtk | sort";  // however cut
  EXPECT_EQ(here.run(frames).out, unbroken.run(frames).out);
}

TEST(VisitOutput, LeavesNoFramesOfALongerRun) {
  const Workspace here;
  const std::string command = hydro("sod_x") + "--set visit_frequency=1 --set end_step=";
  (void)here.report_of(command + "5");
  (void)here.report_of(command + "2");
  EXPECT_EQ(here.run("ls *.vtk").out, here.run("grep vtk clover.visit | sort -u").out);
}

TEST(VisitOutput, HasAFileForEachRankAndTile) {
  if (mpirun(2).empty()) GTEST_SKIP() << "built without MPI";
  const Workspace here;
  const std::string command = hydro("thin") + "--set visit_frequency=50 ";
  ASSERT_EQ(here.run(command + "--output-dir whole").status, 0);
  ASSERT_EQ(here.run(mpirun(2) + command + "--set tiles_per_problem=4").status, 0);
  EXPECT_THAT(here.read("clover.visit"), StartsWith("!NBLOCKS     4\n"));
  const auto first_row = [&](const std::string& name, const std::string& field) {
    const std::string vtk = here.read(name);
    const std::size_t start = vtk.find("double", vtk.find(field));
    std::vector<double> values = numbers_after(vtk.substr(start), "double");
    values.resize(values.size() / 3);
    return values;
  };
  for (const char* field : {"density", "viscosity"}) {
    std::vector<double> joined;
    for (const std::string part : {"0.00001", "0.00002", "1.00001", "1.00002"}) {
      const std::vector<double> row = first_row("clover.0000" + part + ".00020.vtk", field);
      joined.insert(joined.end(), row.begin(), row.end());
    }
    EXPECT_EQ(joined.size(), 41);
    EXPECT_EQ(joined, first_row("whole/clover.00000.00001.00020.vtk", field));
  }
}

}  // namespace
}  // namespace tercet::testing
