#include "common/driver/trace.h"

#include <fmt/format.h>

#include <cstring>

#include "common/device/language/views.h"
#include "common/reduce/checksum.h"

namespace tercet {
namespace {

template <class Real>
void add_values(Device& device, const Allocation& array, Index size, int key, Checksum& sum) {
  constexpr Index at_once = 1 << 20;
  std::vector<Real> values;
  for (Index first = 0; first < size; first += at_once) {
    values.resize(static_cast<std::size_t>(std::min(at_once, size - first)));
    device.read(array, sizeof(Real) * static_cast<std::size_t>(first),
                std::as_writable_bytes(std::span(values)));
    for (const Real value : values) {
      if (value != 0) sum.add(key, 0, value);
    }
  }
}

std::string hash_of(Device& device, const Launch& launch) {
  Checksum sum;
  for (int key = 0; const Argument& argument : launch.arguments) {
    if (!argument.written) continue;
    View<const std::byte> view{};
    std::memcpy(&view, argument.value, sizeof view);
    if (const Allocation* array = device.watched_allocation(view.data)) {
      (argument.written == Precision::in_single
           ? add_values<float>
           : add_values<double>)(device, *array, view.size, key++, sum);
    }
  }
  return sum.of_this_rank();
}

}  // namespace

Tracer::Tracer(Device& device, std::function<void(const std::string&)> take) : device_(device) {
  device.watch([&device, take = std::move(take)](const Launch& launch) {
    take(fmt::format("{} {}", launch.kernel.name(), hash_of(device, launch)));
  });
}

void TraceFile::add(const std::string& line) {
  file_.write(line + "\n");
  file_.flush();
}

void TraceFile::add_state(Simulation& simulation) {
  Checksum sum;
  for (int key = 0; const FieldSource& field : simulation.fields()) {
    for (const double value : field.values()) sum.add(key, 0, value);
    ++key;
  }
  add(fmt::format("step {} {}", simulation.position().step, sum.of_this_rank()));
}

}  // namespace tercet
