#include "apps/hydro/deck/keywords.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "apps/hydro/deck/deck_words.h"
#include "apps/hydro/deck/test_problems.h"
#include "common/base/error.h"
#include "common/base/text.h"
#include "common/deck/expression.h"

namespace tercet::hydro {
namespace {

constexpr int most_cells = 1'000'000'000;  // leaves room for halos in a 32-bit index
constexpr int most_tiles = 99'999;         // five digits in a file name
constexpr int largest_integer = std::numeric_limits<int>::max();
constexpr std::array<std::string_view, 3> geometry_names{"rectangle", "circle", "point"};
constexpr std::array<std::string_view, 2> kernels_names{"fused", "staged"};

// A number, or a constant formula. 1.5-3 is neither, since Fortran reads it as 1.5e-3.
std::optional<double> number_in(const std::string& value) try {
  if (const std::optional<double> number = parse_number(value)) return number;
  if (value.find_first_not_of("0123456789.+-") == std::string::npos) return std::nullopt;
  const bool is_quoted = value.size() > 2 && value.front() == '"' && value.back() == '"';
  return Expression::constant({is_quoted ? value.substr(1, value.size() - 2) : value});
} catch (const InputError& error) {
  if (value.find('(') != std::string::npos) throw InputError(trimmed(error.what()));
  return std::nullopt;
}

double any_real(const std::string& value) {
  if (const std::optional<double> number = number_in(value)) return *number;
  throw InputError(fmt::format("must be a finite number, not {}", quote(value)));
}

double positive(const std::string& value) {
  if (const double number = any_real(value); number > 0) return number;
  throw InputError(fmt::format("must be positive, not {}", quote(value)));
}

double non_negative(const std::string& value) {
  if (const double number = any_real(value); number >= 0) return number;
  throw InputError(fmt::format("must not be negative, but is {}", quote(value)));
}

double fraction(const std::string& value) {
  if (const double number = non_negative(value); number < 1) return number;
  throw InputError(fmt::format("must be less than 1, not {}", quote(value)));
}

template <int Least, int Most>
int whole(const std::string& value) {
  const std::optional<double> number = number_in(value);
  if (!number || *number != std::floor(*number)) {
    throw InputError(fmt::format("must be a whole number, not {}", quote(value)));
  }
  if (*number < Least || *number > Most) {
    throw InputError(fmt::format("must be at {} {}, not {}", *number < Least ? "least" : "most",
                                 *number < Least ? Least : Most, quote(value)));
  }
  return static_cast<int>(*number);
}

template <class Choice>
Choice one_of(std::span<const std::string_view> names, const std::string& value) {
  const auto found = std::ranges::find(names, value);
  if (found != names.end()) return static_cast<Choice>(found - names.begin());
  throw InputError(fmt::format("must be {} or {}, not {}{}",
                               fmt::join(names.first(names.size() - 1), ", "), names.back(),
                               quote(value), suggestion(value, names)));
}

Geometry geometry(const std::string& value) { return one_of<Geometry>(geometry_names, value); }
Kernels kernels(const std::string& value) {
  if (value == "plain") return Kernels::staged;  // as the other apps name them
  if (value == "tuned") return Kernels::fused;
  return one_of<Kernels>(kernels_names, value);
}

bool truth(const std::string& value) {
  if (const std::optional<bool> is_on = parse_switch(value)) return *is_on;
  throw InputError(fmt::format("must be true or false, not {}", quote(value)));
}

int test_problem(const std::string& value) {
  const int number = whole<0, largest_integer>(value);
  if (number == 0 || published_kinetic_energy(number)) return number;
  throw InputError(fmt::format("must be 0, 1 to 5, 168, 287 or 487, not {}", quote(value)));
}

std::string text_of(double value) { return fmt::format("{}", value); }
std::string text_of(int value) { return fmt::format("{}", value); }
std::string text_of(bool value) { return value ? "true" : ""; }
std::string text_of(Geometry value) {
  return std::string(geometry_names[static_cast<std::size_t>(value)]);
}
std::string text_of(Kernels value) {
  return std::string(kernels_names[static_cast<std::size_t>(value)]);
}
template <class T>
std::string text_of(const std::optional<T>& value) {
  return value ? text_of(*value) : "";
}

template <class Group>
auto& group_of(auto& config) {
  if constexpr (std::is_same_v<Group, Problem>) {
    return config.problem;
  } else {
    return config.controls;
  }
}

template <class Group, class T, class Value>
Keyword<Config> setting(std::string_view name, T Group::* member,
                        Value (*parse)(const std::string&)) {
  return {name,
          [=](Config& config, const std::string& value) {
            group_of<Group>(config).*member = parse(value);
          },
          [=](const Config& config) { return text_of(group_of<Group>(config).*member); },
          std::is_same_v<T, bool>};
}

template <class T, class Parse>
Keyword<StateConfig> attribute(std::string_view name, T StateConfig::* member, Parse parse) {
  return {name, [=](StateConfig& state, const std::string& value) { state.*member = parse(value); },
          [=](const StateConfig& state) { return text_of(state.*member); }};
}

// Keywords with which other ports choose their implementation. The command line does that here.
Keyword<Config> ignored(std::string_view name, bool is_switch) {
  return {name, [](Config&, const std::string&) {}, [](const Config&) { return std::string(); },
          is_switch};
}

// The later of the two tile keywords holds.
Keyword<Config> tiles(std::string_view name, int Controls::* member) {
  return {name,
          [=](Config& config, const std::string& value) {
            config.controls.tiles_per_chunk = 1;
            config.controls.tiles_per_problem = 0;
            config.controls.*member = whole<1, most_tiles>(value);
          },
          [=](const Config& config) {
            const int count = config.controls.*member;
            return count == Controls{}.*member ? "" : text_of(count);
          }};
}

// A keyword that CloverLeaf lacks, which a deck that we write has only if it matters.
Keyword<Config> extension(const Keyword<Config>& keyword) {
  return {keyword.name, keyword.set, [get = keyword.get](const Config& config) {
            return get(config) == get({}) ? "" : get(config);
          }};
}

// Another name, which a deck that we write leaves out.
Keyword<Config> alias(std::string_view name, const Keyword<Config>& keyword) {
  return {name, keyword.set, ignored(name, false).get};
}

}  // namespace

std::span<const Keyword<Config>> deck_keywords() {
  static const std::vector<Keyword<Config>> keywords{
      setting("x_cells", &Problem::x_cells, whole<2, most_cells>),
      setting("y_cells", &Problem::y_cells, whole<2, most_cells>),
      setting("xmin", &Problem::xmin, any_real),
      setting("xmax", &Problem::xmax, any_real),
      setting("ymin", &Problem::ymin, any_real),
      setting("ymax", &Problem::ymax, any_real),
      setting("initial_timestep", &Problem::initial_timestep, positive),
      setting("max_timestep", &Problem::max_timestep, positive),
      setting("timestep_rise", &Problem::timestep_rise, positive),
      setting("end_time", &Problem::end_time, non_negative),
      setting("end_step", &Problem::end_step, whole<0, largest_integer>),
      extension(setting("noise", &Problem::noise, fraction)),
      extension(setting("noise_cells", &Problem::noise_cells, whole<0, most_cells>)),
      setting("open_walls", &Problem::open_walls, truth),
      setting("summary_frequency", &Controls::summary_frequency, whole<0, largest_integer>),
      setting("visit_frequency", &Controls::visit_frequency, whole<0, largest_integer>),
      extension(setting("checkpoint_frequency", &Controls::checkpoint_frequency,
                        whole<0, largest_integer>)),
      extension(setting("cuda_device", &Controls::cuda_device, whole<-1, largest_integer>)),
      extension(setting("opencl_device", &Controls::opencl_device, whole<-1, largest_integer>)),
      setting("test_problem", &Controls::test_problem, test_problem),
      setting("kernels", &Controls::kernels, kernels),
      setting("profiler_on", &Controls::profiler_on, truth),
      tiles("tiles_per_chunk", &Controls::tiles_per_chunk),
      tiles("tiles_per_problem", &Controls::tiles_per_problem),
      alias("tiles_per_task", tiles("", &Controls::tiles_per_chunk)),
      ignored("use_c_kernels", true),  // stands for every use_NAME_kernels
      ignored("opencl_platform", false),
      ignored("use_vector_loops", true),
      ignored("opencl_usefirst", true),
      ignored("opencl_vendor", false),
      ignored("opencl_type", false)};
  return keywords;
}

std::span<const Keyword<StateConfig>> state_keywords() {
  static const std::vector<Keyword<StateConfig>> keywords{
      attribute("density", &StateConfig::density, positive),
      attribute("energy", &StateConfig::energy, non_negative),
      attribute("xvel", &StateConfig::xvel, any_real),
      attribute("yvel", &StateConfig::yvel, any_real),
      attribute("geometry", &StateConfig::geometry, geometry),
      attribute("xmin", &StateConfig::xmin, any_real),
      attribute("xmax", &StateConfig::xmax, any_real),
      attribute("ymin", &StateConfig::ymin, any_real),
      attribute("ymax", &StateConfig::ymax, any_real),
      attribute("radius", &StateConfig::radius, non_negative)};
  return keywords;
}

std::optional<bool> parse_switch(std::string_view value) {
  for (const std::string_view on : {"1", "true", ".true.", "on", "yes"}) {
    if (value == on) return true;
  }
  for (const std::string_view off : {"0", "false", ".false.", "off", "no"}) {
    if (value == off) return false;
  }
  return std::nullopt;
}

int parse_state_number(const std::string& value) { return whole<1, largest_integer>(value); }

}  // namespace tercet::hydro
