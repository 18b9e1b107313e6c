// The backends. A new one is a folder beside this file, and a line in the table.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

// Each line has the folder's name and BackendRow::is_for_gpus. Between two GPUs, --backend auto
// takes the later backend's.
#define TERCET_BACKENDS(ROW) \
  ROW(cpu, false)            \
  ROW(opencl, true)          \
  ROW(cuda, true)            \
  ROW(hip, true)             \
  ROW(kokkos, false)         \
  ROW(raja, false)

namespace tercet {

#define TERCET_BACKEND_NAME(name, is_for_gpus) name,
enum class Backend { TERCET_BACKENDS(TERCET_BACKEND_NAME) };

struct Driver;
#define TERCET_BACKEND_DRIVER(name, is_for_gpus) extern const Driver name##_driver;
TERCET_BACKENDS(TERCET_BACKEND_DRIVER)

struct BackendRow {
  Backend backend;
  std::string_view name;
  const Driver* driver;  // if the build leaves the backend out, one that says why it has no device
  // --backend auto looks here for a GPU, and a job that is sized on a login node counts on one.
  bool is_for_gpus;
};

#define TERCET_BACKEND_ROW(name, is_for_gpus) {Backend::name, #name, &name##_driver, is_for_gpus},
inline constexpr auto backend_table =
    std::to_array<BackendRow>({TERCET_BACKENDS(TERCET_BACKEND_ROW)});

constexpr const BackendRow& row_of(Backend backend) {
  return backend_table.at(static_cast<std::size_t>(backend));
}

constexpr std::string_view backend_name(Backend backend) { return row_of(backend).name; }

}  // namespace tercet
