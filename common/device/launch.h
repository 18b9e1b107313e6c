// Type-checked kernel launches: launch<kernel>(device, teams or range, arguments...).
//
// The arguments are checked against the kernel's C++ signature, which is the same text that CUDA
// and OpenCL compile. That signature also gives the bytes moved: each array of doubles counts once
// per point if it is In or Out, and twice if it is InOut (but see Teams::array_share). An In array
// must not also be one that the launch writes.
//
// launch<kernel, float> takes the file's variant in floats. For a parameter that is a struct NAME
// of arrays, the host gives a NAMEOf<Real>, whose members take Buffers.
#pragma once

#include <array>
#include <stdexcept>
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
  static ViewType bind(BufferType& buffer) { return buffer; }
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

template <class T>
struct Parameter<Constants<T>> {
  static constexpr bool is_array = true;
  static Constants<T> bind(const TableOf<T>& table) {
    return {{static_cast<const T*>(table.buffer.handle()), table.buffer.size()},
            table.values.data()};
  }
  static double bytes(const Constants<T>& /*view*/, const Teams& /*teams*/) { return 0; }
};

template <class T>
concept ArraySet = requires(const T& set) { set.for_each_member([](const auto&) {}); };

template <ArraySet T>
struct Parameter<T> {
  static T bind(const T& set) { return set; }
};

// A launch's arguments, with the members of an array set in its place.
struct Arguments {
  static constexpr std::size_t most = 32;

  template <class T>
  void add(const T& value) {
    if constexpr (ArraySet<T>) {
      value.for_each_member([&](const auto& member) { add(member); });
    } else {
      Argument& argument = list.at(count++) = {&value, sizeof value, Parameter<T>::is_array, {}};
      if constexpr (requires { value.on_host; })
        argument.table =
            std::as_bytes(std::span(value.on_host, static_cast<std::size_t>(value.size)));
      bytes += Parameter<T>::bytes(value, teams);
    }
  }

  const Teams& teams;
  std::array<Argument, most> list{};
  std::size_t count = 0;
  double bytes = 0;
};

template <class Signature>
struct Launcher;

template <class... Parameters>
struct Launcher<void(Team, Parameters...)> {
  static void submit_bound(Device& device, KernelId kernel, const Teams& teams,
                           const Parameters&... values) {
    Arguments arguments{teams};
    (arguments.add(values), ...);
    device.submit(
        {kernel, teams, std::span(arguments.list).first(arguments.count), arguments.bytes});
  }

  template <class... Given>
  static void submit(Device& device, KernelId kernel, const Teams& teams, Given&... given) {
    static_assert(sizeof...(Given) == sizeof...(Parameters), "wrong number of kernel arguments");
    submit_bound(device, kernel, teams, Parameter<Parameters>::bind(given)...);
  }
};

template <auto Kernel, class T>
using LauncherOf = Launcher<typename KernelFacts<Kernel>::template Signature<T>>;

}  // namespace detail

// A team launch: the kernel shares out its work by team_index().
template <auto Kernel, class T = KernelFacts<Kernel>::FirstReal, class... Given>
void launch(Device& device, const Teams& teams, Given&&... arguments) {
  detail::LauncherOf<Kernel, T>::submit(device, kernel_id<Kernel, T>(), teams, arguments...);
}

// A team launch in one variant of a kernel file, which NAME_variant(value) gives.
template <auto Kernel, class T = KernelFacts<Kernel>::FirstReal, class... Given>
void launch(Device& device, ModuleGetter variant, const Teams& teams, Given&&... arguments) {
  if (variant().precision != precision_of<T>)
    throw std::logic_error("a kernel's variant has another precision than its launch");
  detail::LauncherOf<Kernel, T>::submit(device, {variant, KernelFacts<Kernel>::index}, teams,
                                        arguments...);
}

// A range launch: one team per tile. The kernel's second parameter is the list of tiles.
template <auto Kernel, class T = KernelFacts<Kernel>::FirstReal, class... Given>
void launch(Device& device, const Range& range, Given&&... arguments) {
  launch<Kernel, T>(device, range.teams(), range.tiles(), arguments...);
}

}  // namespace tercet
