// Type-checked kernel launches: launch<kernel>(device, teams or range, arguments...).
//
// The arguments are checked against the kernel's C++ signature, which is the same text that CUDA
// and OpenCL compile. That signature also gives the bytes moved: each array of doubles counts once
// per point if it is In or Out, and twice if it is InOut (but see Teams::array_share). An In array
// must not also be one that the launch writes.
//
// launch<kernel, float> takes the file's variant in floats. For a parameter that is a struct NAME
// of arrays, the host gives a NAMEOf<Real>, whose members take Buffers. With Reals, or a
// NAMEOf<AnyReal>, among its arguments, a launch takes the variant in their precision.
#pragma once

#include <array>
#include <optional>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "common/device/language/prelude_cpu.h"
#include "common/device/range.h"
#include "common/device/reals.h"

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

template <class T>
std::size_t value_bytes(const View<T>& /*view*/) {
  return sizeof(T);
}

inline std::size_t value_bytes(const AnyView& view) {
  return view.precision == Precision::in_single ? sizeof(float) : sizeof(double);
}

template <class ViewType, class T, std::size_t Passes>
struct ArrayParameter {
  static constexpr bool is_array = true;
  static ViewType bind(auto& buffer) { return buffer; }
  static double bytes(const ViewType& view, const Teams& teams) {
    const auto per_value = static_cast<double>(Passes * value_bytes(view));
    if (teams.array_share > 0)
      return per_value * teams.array_share * static_cast<double>(view.size);
    const bool is_real = std::is_floating_point_v<T> || std::is_same_v<T, AnyReal>;
    return is_real && view.size > 0 ? per_value * static_cast<double>(teams.points) : 0;
  }
};

template <class T>
struct Parameter<In<T>> : ArrayParameter<In<T>, T, 1> {};
template <class T>
struct Parameter<Out<T>> : ArrayParameter<Out<T>, T, 1> {};
template <class T>
struct Parameter<InOut<T>> : ArrayParameter<InOut<T>, T, 2> {};
template <class T>
struct Parameter<Partials<T>> : ArrayParameter<Partials<T>, T, 0> {};

template <class T>
struct Parameter<Constants<T>> {
  static constexpr bool is_array = true;
  static Constants<T> bind(const TableOf<T>& table) {
    return {{static_cast<const T*>(table.buffer.handle()), table.buffer.size()},
            table.values.data()};
  }
  static Constants<T> bind(const RealTable& table) { return table.view(); }
  static double bytes(const Constants<T>& /*view*/, const Teams& /*teams*/) { return 0; }
};

template <class T>
concept ArraySet = requires(const T& set) { set.for_each_member([](const auto&) {}); };

template <ArraySet T>
struct Parameter<T> {
  static T bind(const T& set) { return set; }
};

// Visits a parameter, or each member of an array set.
template <class T>
void for_each_argument(const T& value, const auto& visit) {
  if constexpr (ArraySet<T>) {
    value.for_each_member(visit);
  } else {
    visit(value);
  }
}

// That of the arrays of AnyReal, unless all are empty.
std::optional<Precision> precision_among(const auto&... values) {
  std::optional<Precision> found;
  [[maybe_unused]] const auto note = [&]<class T>(const T& value) {
    if constexpr (std::is_base_of_v<AnyView, T>) {
      if (value.size == 0) return;
      if (found && found != value.precision)
        throw std::logic_error("a launch has arrays of both precisions where it takes one");
      found = value.precision;
    }
  };
  (for_each_argument(values, note), ...);
  return found;
}

template <class T, template <class> class Array>
  requires(std::is_same_v<Array<T>, Out<T>> || std::is_same_v<Array<T>, InOut<T>>)
std::optional<Precision> written_precision(const Array<T>& view) {
  if constexpr (std::is_same_v<T, AnyReal>) return view.precision;
  return std::is_floating_point_v<T> ? std::optional(precision_of<T>) : std::nullopt;
}

template <class T>
Argument argument_of(const T& value, Precision precision) {
  if constexpr (std::is_same_v<T, AnyReal>) {
    return precision == Precision::in_single ? argument_of(value.in_single, precision)
                                             : argument_of(value.in_double, precision);
  } else if constexpr (requires { value.on_host; }) {
    const std::size_t bytes = value_bytes(value) * static_cast<std::size_t>(value.size);
    const void* on_host = value.on_host;
    if (on_host == nullptr) return {&value, sizeof(View<double>), true, {}};
    return {
        &value, sizeof(Constants<double>), true, {static_cast<const std::byte*>(on_host), bytes}};
  } else {
    return {&value, sizeof value, Parameter<T>::is_array, {}};
  }
}

template <auto Kernel, class Signature>
struct Launcher;

// `variant` is null for a file that has no variants but its precisions.
template <auto Kernel, class... Parameters>
struct Launcher<Kernel, void(Team, Parameters...)> {
  using Facts = KernelFacts<Kernel>;

  static ModuleGetter module_in(Precision precision) {
    if constexpr (requires { Facts::module(std::add_pointer_t<float>()); }) {
      if (precision == Precision::in_single) return kernel_id<Kernel, float>().module;
    }
    return kernel_id<Kernel>().module;
  }

  static void submit_bound(Device& device, ModuleGetter variant, Precision usual,
                           const Teams& teams, const Parameters&... values) {
    const Precision precision = precision_among(values...).value_or(usual);
    const KernelId kernel{variant != nullptr ? variant : module_in(precision), Facts::index};
    if (kernel.module().precision != precision)
      throw std::logic_error("a kernel's variant has another precision than its launch");
    std::array<Argument, 32> list{};
    std::size_t count = 0;
    double bytes = 0;
    [[maybe_unused]] const auto add = [&]<class T>(const T& value) {
      Argument& argument = list.at(count++) = argument_of(value, precision);
      if constexpr (requires { written_precision(value); })
        argument.written = written_precision(value);
      bytes += Parameter<T>::bytes(value, teams);
    };
    (for_each_argument(values, add), ...);
    device.submit({kernel, teams, std::span(list).first(count), bytes});
  }

  template <class... Given>
  static void submit(Device& device, ModuleGetter variant, Precision usual, const Teams& teams,
                     Given&... given) {
    static_assert(sizeof...(Given) == sizeof...(Parameters), "wrong number of kernel arguments");
    submit_bound(device, variant, usual, teams, Parameter<Parameters>::bind(given)...);
  }
};

template <class Given>
constexpr bool has_any_real = std::is_same_v<Given, Reals> || std::is_same_v<Given, RealTable>;
template <template <class> class Set>
constexpr bool has_any_real<Set<AnyReal>> = true;

template <auto Kernel, class T, class... Given>
using LauncherOf =
    Launcher<Kernel, typename KernelFacts<Kernel>::template Signature<std::conditional_t<
                         (has_any_real<std::remove_cvref_t<Given>> || ...), AnyReal, T>>>;

}  // namespace detail

// A team launch in one variant of a kernel file, which NAME_variant(value) gives.
template <auto Kernel, class T = KernelFacts<Kernel>::FirstReal, class... Given>
void launch(Device& device, ModuleGetter variant, const Teams& teams, Given&&... arguments) {
  detail::LauncherOf<Kernel, T, Given...>::submit(device, variant, precision_of<T>, teams,
                                                  arguments...);
}

// A team launch: the kernel shares out its work by team_index().
template <auto Kernel, class T = KernelFacts<Kernel>::FirstReal, class... Given>
void launch(Device& device, const Teams& teams, Given&&... arguments) {
  launch<Kernel, T>(device, nullptr, teams, arguments...);
}

// A range launch: one team per tile. The kernel's second parameter is the list of tiles.
template <auto Kernel, class T = KernelFacts<Kernel>::FirstReal, class... Given>
void launch(Device& device, const Range& range, Given&&... arguments) {
  launch<Kernel, T>(device, range.teams(), range.tiles(), arguments...);
}

}  // namespace tercet
