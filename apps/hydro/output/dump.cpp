#include "apps/hydro/output/dump.h"

#include <fmt/format.h>

#include <utility>

#include "apps/hydro/solver/snapshot.h"
#include "common/base/files.h"

namespace tercet::hydro {

Dump::Dump(std::filesystem::path folder, const Solver& solver, const Communicator& world)
    : folder_(std::move(folder)), solver_(solver), world_(world) {
  world.together([&] {
    if (!world.is_root()) return;
    for (const std::filesystem::path& file : files_matching(folder_, file_pattern)) {
      const std::string name = file.filename().string();
      if (std::strtol(&name[name.find('_') + 1], nullptr, 10) >= solver.step_number())
        remove_file(file);
    }
  });
}

// A row has a vertex, and the cell above it and to its right if there is one.
void Dump::write() const {
  world_.together([&] {
    const Block& block = solver_.block();
    const std::filesystem::path path =
        folder_ / fmt::format("{}_{}_state.txt", world_.rank(), solver_.step_number());
    require_writable(path);
    OutputFile file(path);
    file.write(fmt::format("# time {}\n# i j x y xvel yvel density energy pressure viscosity\n",
                           solver_.time()));
    for_each_point(block, solver_.state(), block.vertices(), [&](const Snapshot& at, int i, int j) {
      file.write(fmt::format("{} {} {} {} {} {} ", i + 1, j + 1, x_of(block.grid(), i),
                             y_of(block.grid(), j), at.value(xvel, i, j), at.value(yvel, i, j)));
      file.write(i < block.cells().i1 && j < block.cells().j1
                     ? fmt::format("{} {} {} {}\n", at.value(density, i, j), at.value(energy, i, j),
                                   at.pressure(i, j), at.viscosity(i, j))
                     : "nan nan nan nan\n");
    });
    file.flush();
  });
}

}  // namespace tercet::hydro
