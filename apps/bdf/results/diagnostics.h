// Averages over the mesh, and errors against an exact solution. Every call is collective.
#pragma once

#include "apps/bdf/flow/solver.h"

namespace tercet::bdf {

// The names of the averages, and then of the errors that the flow's exact solution allows.
std::vector<std::string> average_names();
std::vector<std::string> error_names(const Flow& flow);

// In the order of those names.
std::vector<double> averages(Solver& solver);
std::vector<double> errors(const Flow& flow, Solver& solver);

// Of the velocity, pressure and scalar.
std::string checksum(Solver& solver);

}  // namespace tercet::bdf
