// Takes the PTX out of the fat binary that nvcc embeds in an object.
#pragma once

#include <string>

namespace tercet::executor {

// The PTX for the newest architecture up to compute_90, or else for the oldest. The wrapper is what
// the object gives to __cudaRegisterFatBinary.
std::string ptx_in(const void* wrapper);

}  // namespace tercet::executor
