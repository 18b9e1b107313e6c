// Type-checked kernel launches: launch<kernel>(device, teams or range, arguments...).
//
// The arguments are checked against the kernel's C++ signature, which is the same text that CUDA
// and OpenCL compile. That signature also gives the bytes moved: each array of doubles counts once
// per point if it is In or Out, and twice if it is InOut (but see Teams::array_share). An In array
// must not also be one that the launch writes.
#pragma once

#include <array>
#include <tuple>
#include <type_traits>
#include <utility>

#include "common/device/buffer.h"
#include "common/device/language/prelude_cpu.h"
#include "common/device/range.h"

namespace tercet {
namespace detail {

// How a value or a Buffer becomes a kernel's parameter.
template <class T>
struct Parameter {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> &&
                    !std::is_same_v<T, bool>,
                "a kernel takes numbers, plain structs and TERCET_IN, _OUT or _INOUT arrays");
  static constexpr bool is_array = false;
  template <class Given>
  static T bind(const Given& value) {
    return T{value};  // braces refuse a narrowing conversion
  }
  static double bytes(const T& /*value*/, const Teams& /*teams*/) { return 0; }
};

template <class ViewType, class BufferType, class T, std::size_t Passes>
struct ArrayParameter {
  static constexpr bool is_array = true;
  static ViewType bind(BufferType& buffer) {
    return {{static_cast<T*>(buffer.handle()), buffer.size()}};
  }
  static double bytes(const ViewType& view, const Teams& teams) {
    constexpr double per_value = Passes * sizeof(T);
    if (teams.array_share > 0)
      return per_value * teams.array_share * static_cast<double>(view.size);
    const bool is_field = std::is_floating_point_v<T> && view.size > 0;
    return is_field ? per_value * static_cast<double>(teams.points) : 0;
  }
};

template <class T>
struct Parameter<In<T>> : ArrayParameter<In<T>, const Buffer<T>, T, 1> {};
template <class T>
struct Parameter<Out<T>> : ArrayParameter<Out<T>, Buffer<T>, T, 1> {};
template <class T>
struct Parameter<InOut<T>> : ArrayParameter<InOut<T>, Buffer<T>, T, 2> {};
template <class T>
struct Parameter<Partials<T>> : ArrayParameter<Partials<T>, Buffer<T>, T, 0> {};

template <>
struct Parameter<Constants> {
  static constexpr bool is_array = true;
  static Constants bind(const Table& table) {
    return {{static_cast<const double*>(table.buffer.handle()), table.buffer.size()},
            table.values.data()};
  }
  static double bytes(const Constants& /*view*/, const Teams& /*teams*/) { return 0; }
};

template <class T>
Argument argument_of(const T& value) {
  Argument argument{&value, sizeof value, Parameter<T>::is_array, {}};
  if constexpr (std::is_same_v<T, Constants>) {
    argument.table = {value.on_host, static_cast<std::size_t>(value.size)};
  }
  return argument;
}

template <auto Kernel, class Signature = decltype(Kernel)>
struct Launcher;

template <auto Kernel, class... Parameters>
struct Launcher<Kernel, void (*)(Team, Parameters...)> {
  static void submit_bound(Device& device, KernelId kernel, const Teams& teams,
                           const Parameters&... values) {
    const std::array arguments{argument_of(values)...};
    device.submit({kernel, teams, arguments, (Parameter<Parameters>::bytes(values, teams) + ...)});
  }

  template <class... Given>
  static void submit(Device& device, KernelId kernel, const Teams& teams, Given&... given) {
    static_assert(sizeof...(Given) == sizeof...(Parameters), "wrong number of kernel arguments");
    submit_bound(device, kernel, teams, Parameter<Parameters>::bind(given)...);
  }
};

}  // namespace detail

// A team launch: the kernel shares out its work by team_index().
template <auto Kernel, class... Given>
void launch(Device& device, const Teams& teams, Given&&... arguments) {
  detail::Launcher<Kernel>::submit(device, kernel_id<Kernel>(), teams, arguments...);
}

// The first kernel if Real is double, and the second if it is float.
template <class Real, auto Double, auto Single, class... Given>
void launch_in(Device& device, const Teams& teams, Given&&... arguments) {
  if constexpr (std::is_same_v<Real, double>) {
    launch<Double>(device, teams, arguments...);
  } else {
    launch<Single>(device, teams, arguments...);
  }
}

// A team launch in one variant of a kernel file, which NAME_variant(value) gives.
template <auto Kernel, class... Given>
void launch(Device& device, ModuleGetter variant, const Teams& teams, Given&&... arguments) {
  detail::Launcher<Kernel>::submit(device, {variant, kernel_id<Kernel>().index}, teams,
                                   arguments...);
}

// A range launch: one team per tile. The kernel's second parameter is the list of tiles.
template <auto Kernel, class... Given>
void launch(Device& device, const Range& range, Given&&... arguments) {
  launch<Kernel>(device, range.teams(), range.tiles(), arguments...);
}

}  // namespace tercet
