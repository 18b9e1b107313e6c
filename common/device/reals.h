// Arrays whose precision is chosen when the program runs, so that host code need not be a template.
// A launch that is given any takes the kernel's variant in their precision: see launch.h.
#pragma once

#include <algorithm>
#include <variant>

#include "common/device/buffer.h"

namespace tercet {

// A class template's instance in one precision.
template <template <class> class Of>
using Either = std::variant<Of<double>, Of<float>>;

template <template <class> class Of, class... Arguments>
Either<Of> make_either(Precision precision, Arguments&&... arguments) {
  if (precision == Precision::in_single) return Either<Of>(std::in_place_index<1>, arguments...);
  return Either<Of>(std::in_place_index<0>, arguments...);
}

// What the host gives for a kernel's Real, in either precision.
struct AnyReal {
  AnyReal(double value = 0) : in_double(value), in_single(static_cast<float>(value)) {}

  double in_double;
  float in_single;
};

// The same for an array of them. It begins as a View does, or as Constants.
struct AnyView {
  const void* data = nullptr;
  Index size = 0;
  const void* on_host = nullptr;
  Precision precision = Precision::in_double;
};

template <>
struct In<AnyReal> : AnyView {};
template <>
struct Out<AnyReal> : AnyView {};
template <>
struct InOut<AnyReal> : AnyView {};
template <>
struct Partials<AnyReal> : AnyView {};
template <>
struct Constants<AnyReal> : AnyView {};

// A Buffer of doubles or of floats, whose values the host sees as doubles.
class Reals {
 public:
  Reals() = default;

  // `size` zeros.
  Reals(Device& device, Precision precision, Index size)
      : buffer_(make_either<Buffer>(precision, device, size)) {}

  Reals(Device& device, Precision precision, std::span<const double> values)
      : Reals(device, precision, std::ssize(values)) {
    write(values);
  }

  [[nodiscard]] Precision precision() const { return static_cast<Precision>(buffer_.index()); }
  [[nodiscard]] Index size() const {
    return std::visit([](const auto& buffer) { return buffer.size(); }, buffer_);
  }

  // Throws std::bad_variant_access if it holds the other kind.
  template <class T>
  [[nodiscard]] Buffer<T>& as() {
    return std::get<Buffer<T>>(buffer_);
  }

  // As a kernel's array. An empty one serves for any.
  template <class T>
  operator In<T>() const {
    return view<In, T>();
  }
  template <class T>
  operator Out<T>() {
    return view<Out, T>();
  }
  template <class T>
  operator InOut<T>() {
    return view<InOut, T>();
  }
  template <class T>
  operator Partials<T>() {
    return view<Partials, T>();
  }

  void write(std::span<const double> values, Index first = 0) {
    if (precision() == Precision::in_double) return as<double>().write(values, first);
    as<float>().write(std::vector<float>(values.begin(), values.end()), first);
  }

  void read(std::span<double> values, Index first = 0) const {
    if (precision() == Precision::in_double) return std::get<0>(buffer_).read(values, first);
    std::vector<float> singles(values.size());
    std::get<1>(buffer_).read(singles, first);
    std::ranges::copy(singles, values.begin());
  }

 private:
  template <template <class> class Access, class T>
  [[nodiscard]] Access<T> view() const {
    if (size() == 0) return {};
    if constexpr (std::is_same_v<T, AnyReal>) {
      const auto handle = [](const auto& buffer) { return buffer.handle(); };
      return {{.data = std::visit(handle, buffer_), .size = size(), .precision = precision()}};
    } else {
      return {{static_cast<T*>(std::get<Buffer<T>>(buffer_).handle()), size()}};
    }
  }

  Either<Buffer> buffer_;
};

// A TableOf doubles or of floats.
class RealTable {
 public:
  RealTable(Device& device, Precision precision, const std::vector<double>& numbers)
      : table_(make_either<TableOf>(precision, device, numbers)) {}

  [[nodiscard]] Constants<AnyReal> view() const {
    const auto of = []<class T>(const TableOf<T>& table) {
      return AnyView{table.buffer.handle(), table.buffer.size(), table.values.data(),
                     precision_of<T>};
    };
    return {std::visit(of, table_)};
  }

 private:
  Either<TableOf> table_;
};

}  // namespace tercet
