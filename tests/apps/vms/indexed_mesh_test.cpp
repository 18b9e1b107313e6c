// tercet-vms-mesh, and the files that it writes.
#include <gmock/gmock.h>

#include "common/base/files.h"
#include "common/mesh/tet/indexed_tet_mesh.h"
#include "tests/apps/vms/commands.h"
#include "tests/support/devices.h"
#include "tests/support/text.h"

namespace tercet::testing {
namespace {

std::string indexer() { return program("tercet-vms-mesh"); }

std::string tube_bytes(const char* name) {
  return read_file(data_folder() / "reference_outputs/meshes" / name, 1 << 20);
}

std::string pipe_on(const std::string& mesh) {
  return vms("pipe") + "--set time.steps=20 --set mesh.file=" + mesh + " ";
}

class VmsIndexedMesh : public ::testing::Test {
 protected:
  // What reading a rank's part of these bytes throws, or nothing.
  [[nodiscard]] std::string refusal_of(const std::string& bytes, int rank = 0,
                                       int ranks = 1) const {
    here.write("any.tets", bytes);
    try {
      IndexedTetMesh(here.folder() / "any.tets").read_part(rank, ranks);
      return "";
    } catch (const InputError& error) {
      return error.what();
    }
  }

  Workspace here;
  std::string stored = tube_bytes("tube_v1.tets");
};

TEST_F(VmsIndexedMesh, ReadsAndWritesVersionOne) {
  here.write("tube.msh", tube_bytes("tube_41.msh"));
  here.write("any name", stored);
  expect_same_answer(here.report_of(pipe_on("'any name'")), here.report_of(pipe_on("tube.msh")));
  here.expect_no_warning(indexer() + "tube.msh new/tube.tets");
  EXPECT_TRUE(here.read("new/tube.tets") == stored);
}

TEST_F(VmsIndexedMesh, NoticesEveryDamagedWordAndEveryTruncation) {
  ASSERT_EQ(refusal_of(stored), "");
  for (std::size_t word = 0; word < stored.size() / 8; ++word) {
    const std::size_t byte = 8 * word + word / 8 % 8;
    std::string damaged = stored;
    damaged[byte] = static_cast<char>(damaged[byte] ^ (1 << word % 8));
    ASSERT_THAT(refusal_of(damaged), ::testing::HasSubstr("any.tets: ")) << byte;
    ASSERT_THAT(refusal_of(stored.substr(0, byte)), ::testing::HasSubstr("is truncated")) << byte;
  }
}

TEST_F(VmsIndexedMesh, NamesTheFileAndTheCause) {
  const auto expect_refused = [&](const std::string& bytes, const std::string& cause) {
    here.write("bad.tets", bytes);
    here.expect_failure(pipe_on("bad.tets") + "--check", 2, "bad.tets: " + cause);
  };
  const auto with_byte = [&](std::size_t place) {
    return std::string(stored).replace(place, 1, "\2");
  };
  expect_refused(stored.substr(0, 1000), "the file is truncated: it has 1000 bytes");
  expect_refused(stored + "\n", "the file is too long");
  expect_refused(with_byte(8), "the file has format version 2");
  expect_refused(with_byte(40), "the file is damaged: its header fails its checksum");
  expect_refused(with_byte(1007), "the file is damaged: block 0, at byte");
  expect_refused(replaced(stored, "\r\n", "\n"), "this is not a mesh that tercet-vms-mesh wrote");
}

TEST_F(VmsIndexedMesh, GivesARankItsPartWithoutReadingTheOthers) {
  here.expect_no_warning(indexer() + shipped_deck("vms/pipe_v41_binary.msh") + "pipe.tets");
  std::string bytes = here.read("pipe.tets");
  std::fill(bytes.begin() + 1000, bytes.end() - std::ssize(bytes) / 4, '\0');
  EXPECT_EQ(refusal_of(bytes, 7, 8), "");
  EXPECT_THAT(refusal_of(bytes, 3, 8), ::testing::HasSubstr("fails its checksum"));
}

TEST_F(VmsIndexedMesh, ChecksTheDecksFacesAndTheFlowBalance) {
  here.write("tube.tets", stored);
  here.expect_failure(pipe_on("tube.tets") + "--set boundary.walls.type=wall", 2,
                      "Its faces are 'inlet', 'outlet', 'wall'");
  here.write("deck.toml", "mesh.file = 'tube.tets'\nboundary.wall.type = 'wall'");
  here.expect_failure(vms() + "deck.toml", 2, "no [boundary.NAME] table for 'inlet', 'outlet'");
  here.write("apart.msh", tube_bytes("unjoined_boxes.msh"));
  here.expect_no_warning(indexer() + "apart.msh apart.tets");
  here.expect_failure(
      pipe_on("apart.tets") + "--check", 2,
      "2 unjoined pieces, and the one with the faces 'inlet', 'wall' has no outlet");
}

TEST_F(VmsIndexedMesh, OverwritesNothingButAnIndexedMesh) {
  const std::string tube = tube_bytes("tube_41.msh");
  here.write("tube.msh", tube);
  here.write("other.msh", tube);
  std::filesystem::create_symlink("tube.msh", here.folder() / "link.tets");
  for (const char* same : {"tube.msh", "./tube.msh", "link.tets"})
    here.expect_failure(indexer() + "tube.msh " + same, 2, "would overwrite the input");
  here.expect_failure(indexer() + "tube.msh other.msh", 2, "is not an indexed mesh, so it is kept");
  here.write("old.tets", "old");
  here.write("cut.msh", tube.substr(0, 2000));
  here.expect_failure(indexer() + "cut.msh old.tets", 2, "cut.msh:");
  EXPECT_EQ(here.read("old.tets"), "old");
  here.expect_no_warning(indexer() + "tube.msh old.tets");
  here.expect_failure(indexer() + "old.tets new.tets", 2, "is an indexed mesh already");
  here.expect_failure(indexer() + "tube.msh", 2, "OUT is required");
  here.expect_failure(indexer() + "tube.msh other.msh/new.tets", 3, "other.msh");
  EXPECT_EQ(here.read("tube.msh"), tube);
  EXPECT_EQ(here.read("other.msh"), tube);
}

class HeavyVmsIndexedMpi : public MpiTest {};

TEST_F(HeavyVmsIndexedMpi, GivesTheBitsOfTheGmshFileOnAnyRankCount) {
  const std::string source = shipped_deck("vms/pipe_v41_binary.msh");
  here.expect_no_warning(indexer() + source + "pipe.tets");
  expect_same_answer(here.report_of(pipe_on("pipe.tets")), here.report_of(pipe_on(source)));
  expect_same_on({2, 3, 4, 5}, pipe_on("pipe.tets"));
  here.write("tube.tets", tube_bytes("tube_v1.tets"));
  expect_same_on({3}, pipe_on("tube.tets"));  // more ranks than blocks
}

TEST_F(HeavyVmsIndexedMpi, EndsAllRanksWhenOneFindsDamage) {
  here.expect_no_warning(indexer() + shipped_deck("vms/pipe_v41_binary.msh") + "pipe.tets");
  std::string bytes = here.read("pipe.tets");
  ++bytes[bytes.size() - 100];
  here.write("pipe.tets", bytes);
  here.expect_failure(mpirun(3) + pipe_on("pipe.tets"), 2, "pipe.tets: the file is damaged");
}

}  // namespace
}  // namespace tercet::testing
