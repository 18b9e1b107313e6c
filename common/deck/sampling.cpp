#include "common/deck/sampling.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/deck/expression.h"
#include "common/reduce/checksum.h"

namespace tercet {
namespace {

class ValueSource {
 public:
  explicit ValueSource(const Variation& variation) : variation_(variation) {
    const std::string text = trimmed(variation.values);
    const std::size_t open = text.find('(');
    kind_ = lower_case(trimmed(text.substr(0, open)));
    if (kind_ != "range" && kind_ != "uniform" && kind_ != "normal") {
      list_ = items_of(text);
      if (std::ranges::count(list_, "") > 0) refuse("has an empty value");
      return;
    }
    if (!text.ends_with(')')) refuse("lacks its closing bracket");
    for (const std::string& item : items_of(text.substr(open + 1, text.size() - open - 2))) {
      const std::optional<double> number = parse_number(item);
      const std::string origin = fmt::format("{} has {} where a number should be, and that",
                                             variation.origin, quote(item));
      numbers_.push_back(number ? *number : Expression::constant({item, origin}));
    }
    if (kind_ == "range") {
      list_range();
    } else if (numbers_.size() != 2 || numbers_[1] < (kind_ == "uniform" ? numbers_[0] : 0)) {
      refuse("must be uniform(LOW, HIGH) with LOW <= HIGH, or normal(MEAN, SD) with SD >= 0");
    }
  }

  // 0 for a distribution.
  [[nodiscard]] Index count() const { return std::ssize(list_); }

  [[nodiscard]] std::string value(Index seed, Index sample) const {
    if (!list_.empty()) return list_[static_cast<std::size_t>(sample)];
    const double first = draw(seed, 2 * sample);
    if (kind_ == "uniform") return fmt::format("{}", std::lerp(numbers_[0], numbers_[1], first));
    // Box and Muller.
    const double normal = std::sqrt(-2 * std::log(first)) *
                          std::cos(2 * std::numbers::pi * draw(seed, 2 * sample + 1));
    return fmt::format("{}", numbers_[0] + numbers_[1] * normal);
  }

  [[noreturn]] void refuse(const std::string& complaint) const {
    throw InputError(fmt::format("{} {}", variation_.origin, complaint));
  }

 private:
  void list_range() {
    const double count = numbers_.size() == 3 ? numbers_[2] : 0;
    if (count < 2 || count > most_samples || count != std::floor(count)) {
      refuse(fmt::format("must be range(FIRST, LAST, COUNT), with a count from 2 to {}",
                         most_samples));
    }
    for (int k = 0; k < count; ++k) {
      list_.push_back(fmt::format("{:.15g}", std::lerp(numbers_[0], numbers_[1], k / (count - 1))));
    }
  }

  // Uniform in (0, 1).
  [[nodiscard]] double draw(Index seed, Index number) const {
    std::uint64_t bits = mix_bits(static_cast<std::uint64_t>(seed) + 1);
    for (const char letter : variation_.key)
      bits = mix_bits(bits + static_cast<unsigned char>(letter));
    bits = mix_bits(bits + mix_bits(static_cast<std::uint64_t>(number) + 1));
    return (static_cast<double>(bits >> 12) + 0.5) * 0x1p-52;
  }

  const Variation& variation_;
  std::string kind_;
  std::vector<std::string> list_;
  std::vector<double> numbers_;
};

}  // namespace

void EnsembleRequest::merge(const EnsembleRequest& other) {
  for (const Variation& variation : other.variations) {
    std::erase_if(variations, [&](const Variation& own) { return own.key == variation.key; });
    if (ValueSource(variation).count() > 0) samples.reset();
  }
  variations.insert(variations.end(), other.variations.begin(), other.variations.end());
  if (other.samples) samples = other.samples;
  if (other.seed) seed = other.seed;
}

void EnsembleRequest::fix(const std::string& key) {
  const auto has_key = [&](const Variation& own) { return own.key == key; };
  if (std::erase_if(variations, has_key) > 0 && variations.empty()) *this = {};
}

std::vector<std::vector<Override>> draw_samples(const EnsembleRequest& request) {
  if (request.variations.empty()) {
    if (request.samples || request.seed)
      throw InputError("there is a sample count or a seed, but nothing to vary");
    return {};
  }
  std::vector<ValueSource> sources;
  for (const Variation& variation : request.variations) {
    const ValueSource& source = sources.emplace_back(variation);
    if (std::ranges::count(request.variations, variation.key, &Variation::key) > 1)
      source.refuse("names a key that is varied twice");
  }
  Index count = request.samples.value_or(0);
  for (const ValueSource& source : sources) {
    if (count == 0) count = std::min(source.count(), most_samples);
    if (source.count() > 0 && source.count() != count) {
      source.refuse(fmt::format("has {}, but there are {}: lists are paired item by item",
                                count_of(source.count(), "value"), count_of(count, "sample")));
    }
  }
  if (count == 0)
    sources.front().refuse("is a distribution, so give the number of samples (--samples N)");
  std::vector<std::vector<Override>> samples(static_cast<std::size_t>(count));
  for (Index sample = 0; std::vector<Override> & settings : samples) {
    for (const ValueSource& source : sources) {
      const Variation& variation = request.variations[settings.size()];
      settings.push_back(
          {variation.key, source.value(request.seed.value_or(0), sample), variation.is_in_deck});
    }
    ++sample;
  }
  return samples;
}

}  // namespace tercet
