// A host device's way into a kernel.
#pragma once

#include <utility>

#include "common/device/device.h"
#include "common/device/language/prelude_cpu.h"

namespace tercet {

template <auto Kernel>
void cpu_entry(const Launch& launch, Index index, double* scratch) {
  const Team team{index, launch.teams.count, {scratch, launch.teams.scratch}};
  [&]<class... Parameters>(void (*)(Team, Parameters...)) {
    [&]<std::size_t... K>(std::index_sequence<K...>) {
      Kernel(team, *static_cast<const Parameters*>(launch.arguments[K].value)...);
    }(std::index_sequence_for<Parameters...>());
  }(Kernel);
}

}  // namespace tercet
