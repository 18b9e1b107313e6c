#include "apps/bdf/benchmarks/update_trial.h"

#include <cmath>
#include <cstdint>
#include <limits>

#include "apps/bdf/benchmarks/updates.h"
#include "apps/bdf/sem/space.h"

namespace tercet::bdf {
namespace {

using Exact = long double;
using Three = std::array<Exact, 3>;

// Steps in the ratio 1 : 2 : 4. Their coefficients are written out here, by order, so that the
// check shares nothing with the solver. The density keeps repeated extrapolation bounded.
constexpr std::array<double, 3> trial_steps{0.01, 0.02, 0.04};
constexpr double trial_density = 0.11;
constexpr std::array<Three, 3> exact_ab{{{1, 0, 0}, {1.5L, -0.5L, 0}, {1.75L, -0.875L, 0.125L}}};
constexpr std::array<Three, 3> exact_bd{
    {{1, 0, 0}, {1.5L, -1 / 6.0L, 0}, {1.75L, -7 / 24.0L, 1 / 56.0L}}};

enum Array { mass, q, q1, q2, terms1, terms2, load };

template <class Real>
class Trial final : public UpdateTrial {
 public:
  Trial(Device& device, int components, Index first, Index count)
      : first_(first),
        count_(count),
        stride_(round_up(padded_stride(round_up(count, Updates::team_values)),
                         Index{64 / sizeof(Real)})),  // whole cache lines
        updates_(device, precision_of<Real>, count, stride_),
        history_(device, precision_of<Real>, components, stride_),
        mass_(device, precision_of<Real>, stride_),
        load_(device, precision_of<Real>, components * stride_) {
    for (const Array array : {mass, q, q1, q2, terms1, terms2, load}) fill(array);
  }

  void run(Update update, int order, bool stream) override {
    const Coefficients step(order, trial_steps);
    if (stream) {
      if (update != Update::bdf) updates_.ext_traffic(history_, load_);
      if (update != Update::ext) updates_.bdf_traffic(order, mass_, history_, load_);
    } else if (update == Update::fused) {
      updates_.fused(step, trial_density, mass_, history_, load_);
    } else if (update == Update::ext) {
      updates_.ext(step, trial_density, history_, load_);
    } else {
      updates_.bdf(step, trial_density, mass_, history_, load_);
    }
  }

  [[nodiscard]] double bytes_per_point(Update update, int order, bool stream) const override {
    const int count = history_.components, ext = 6 * count, bdf = 1 + (order == 3 ? 5 : 4) * count;
    const int words = update == Update::ext   ? ext
                      : update == Update::bdf ? bdf
                      : stream                ? ext + bdf
                                              : 1 + 8 * count;
    return static_cast<double>(sizeof(Real)) * words;
  }

  double largest_error(Update update, int order, int label, Checksum& checksum) override {
    for (const Array array : {q2, terms1, terms2, load}) fill(array);
    run(update, order, false);
    Exact largest = 0;
    for (int c = 0; c < history_.components; ++c) {
      const std::vector<Real> results = read(load, c);
      for (Index k = 0; k < count_; ++k) {
        const Real result = results[static_cast<std::size_t>(k)];
        Exact sum = 0;
        Exact size = 0;
        for (const Exact term : terms_of(update, order, c, k)) {
          sum += term;
          size += std::abs(term);
        }
        largest =
            std::isfinite(result) ? std::max(largest, std::abs(result - sum) / size) : INFINITY;
        checksum.add(3 * label + c, first_ + k, result);
      }
      if (update == Update::ext &&
          (read(terms1, c) != data(load, c) || read(terms2, c) != data(terms1, c))) {
        return INFINITY;
      }
    }
    return static_cast<double>(largest / std::numeric_limits<Real>::epsilon());
  }

 private:
  // Pseudo-random, in [-1, 1), and the same on any number of ranks.
  [[nodiscard]] Real datum(Array array, int component, Index k) const {
    const std::uint64_t bits =
        mix_bits(static_cast<std::uint64_t>(32 * (first_ + k) + 3 * array + component));
    return static_cast<Real>(static_cast<double>(static_cast<std::int64_t>(bits)) * 0x1p-63);
  }

  // The fused kernel takes differences from q, so it has those terms twice, with both signs.
  [[nodiscard]] std::array<Exact, 8> terms_of(Update update, int order, int c, Index k) const {
    const Three &ab = exact_ab[static_cast<std::size_t>(order - 1)],
                &bd = exact_bd[static_cast<std::size_t>(order - 1)];
    const Exact scale =
        update == Update::ext ? 0 : Exact{trial_density} / trial_steps[0] * datum(mass, 0, k);
    const Exact density = update == Update::bdf ? 0 : trial_density;
    const Exact moved = update == Update::fused ? scale * (bd[1] + bd[2]) * datum(q, c, k) : 0;
    return {(update == Update::bdf ? 1 : density * ab[0]) * datum(load, c, k),
            density * ab[1] * datum(terms1, c, k),
            density * ab[2] * datum(terms2, c, k),
            scale * bd[0] * datum(q, c, k),
            scale * bd[1] * datum(q1, c, k),
            scale * bd[2] * datum(q2, c, k),
            moved,
            -moved};
  }

  Buffer<Real>& buffer(Array array) {
    return std::array{&mass_,           &history_.q,      &history_.q1, &history_.q2,
                      &history_.terms1, &history_.terms2, &load_}[array]
        ->template as<Real>();
  }

  [[nodiscard]] std::vector<Real> data(Array array, int component) const {
    std::vector<Real> values(static_cast<std::size_t>(count_));
    for (Index k = 0; k < count_; ++k)
      values[static_cast<std::size_t>(k)] = datum(array, component, k);
    return values;
  }

  void fill(Array array) {
    for (int c = 0; c < (array == mass ? 1 : history_.components); ++c)
      buffer(array).write(data(array, c), c * stride_);
  }

  std::vector<Real> read(Array array, int component) {
    std::vector<Real> values(static_cast<std::size_t>(count_));
    buffer(array).read(values, component * stride_);
    return values;
  }

  Index first_;
  Index count_;
  Index stride_;
  Updates updates_;
  History history_;
  Reals mass_, load_;
};

}  // namespace

std::unique_ptr<UpdateTrial> make_trial(Device& device, bool single, int components, Index first,
                                        Index count) {
  if (single) return std::make_unique<Trial<float>>(device, components, first, count);
  return std::make_unique<Trial<double>>(device, components, first, count);
}

}  // namespace tercet::bdf
