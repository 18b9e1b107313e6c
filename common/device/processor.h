// Which processor the host has.
#pragma once

#include <cstdint>
#include <string>

namespace tercet {

std::string host_processor_name();

// Linux gives an Arm core no name, only the maker's and the part's numbers in the register MIDR.
std::string arm_core_name(std::uint64_t midr);

// Throws InputError if the program was built for SVE vectors of another length than the
// processor's, which would give wrong answers.
void require_fitting_processor();

// Whether the calling thread gets a known answer from plain arithmetic, to the bit.
bool computes_rightly();

}  // namespace tercet
