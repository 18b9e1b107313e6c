// The libFuzzer harness. TERCET_FUZZ_READER names a function of readers.h.
#include <cstdint>
#include <cstdlib>

#include "tests/fuzz/readers.h"

#ifndef TERCET_FUZZ_READER
#define TERCET_FUZZ_READER survives_mesh
#endif

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (!tercet::testing::TERCET_FUZZ_READER({reinterpret_cast<const char*>(data), size}))
    std::abort();
  return 0;
}
