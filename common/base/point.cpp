#include "common/base/point.h"

#include <fmt/format.h>

namespace tercet {

std::string to_text(Point point) {
  return fmt::format("({:.6g}, {:.6g}, {:.6g})", point[0], point[1], point[2]);
}

}  // namespace tercet
