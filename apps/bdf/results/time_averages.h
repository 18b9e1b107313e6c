// Means over time of the fields and of the results. Each step's end weighs as much as the step.
// Every call is collective.
#pragma once

#include "apps/bdf/flow/solver.h"
#include "common/io/array_reader.h"
#include "common/io/array_writer.h"
#include "common/io/fields.h"

namespace tercet::bdf {

class TimeAverages {
 public:
  using Reader = std::function<std::vector<double>()>;

  // `read` gives the results that have these names. The solver must outlive the averages.
  TimeAverages(Averaging settings, Solver& solver, std::vector<std::string> names, Reader read);

  static int components(bool has_scalar) { return SUM_SCALAR + (has_scalar ? 1 : 0); }

  // Of the results: "average.duration", and then these with "average." before each.
  static std::vector<std::string> names(std::span<const std::string> averaged);

  void add_last_step();

  // Until a step has counted, there are no means.
  [[nodiscard]] bool is_empty() const { return duration_ == 0; }
  std::vector<double> results();
  std::vector<FieldSource> fields();

  // One of the SUM_ components, in the order of Space::download().
  std::vector<double> mean_of(int component);

  void save(ArrayWriter& checkpoint);

  // False if the checkpoint has no sums for these settings and results.
  bool load(const ArrayReader& checkpoint);

 private:
  [[nodiscard]] std::string purpose() const;

  Averaging settings_;
  Solver& solver_;
  Space& space_;
  std::vector<std::string> names_;
  Reader read_;
  int components_;
  double duration_ = 0;
  std::vector<double> result_sums_;
  Field sums_;
};

}  // namespace tercet::bdf
