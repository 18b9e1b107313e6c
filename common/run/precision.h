// The precision of a run, as its checkpoints and field files record it.
#pragma once

#include "common/run/simulation.h"

namespace tercet {

// "double" or "single", of the run that wrote it.
inline std::string precision_in(const ArrayReader& checkpoint) {
  return checkpoint.has("precision") ? checkpoint.get<std::string>("precision") : "double";
}

inline bool changes_precision(const RunContext& run) {
  return run.restart != nullptr &&
         precision_in(*run.restart) != precision_name(run.options.precision);
}

// Whether this restart or an earlier one changed it. Floats have then left their rounding in the
// answer, even if this run is in double.
inline bool has_mixed_precision(const RunContext& run) {
  return changes_precision(run) || (run.restart != nullptr && run.restart->has("mixed_precision"));
}

inline Attributes precision_attributes(const RunContext& run) {
  Attributes attributes{{"precision", std::string(precision_name(run.options.precision))}};
  if (has_mixed_precision(run)) attributes["mixed_precision"] = Index{1};
  return attributes;
}

}  // namespace tercet
