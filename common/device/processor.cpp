#include "common/device/processor.h"

#include <fmt/format.h>
#include <sys/auxv.h>
#include <sys/prctl.h>

#include <cmath>
#include <fstream>
#include <map>

#include "common/base/error.h"

namespace tercet {

std::string host_processor_name() {
#ifdef __aarch64__
  if ((getauxval(AT_HWCAP) & HWCAP_CPUID) != 0) {
    std::uint64_t midr = 0;
    asm volatile("mrs %0, midr_el1" : "=r"(midr));
    return arm_core_name(midr);
  }
#endif
  std::ifstream cpus("/proc/cpuinfo");
  for (std::string line; std::getline(cpus, line);) {
    const std::size_t colon = line.find(": ");
    const bool is_name = line.starts_with("model name") || line.starts_with("cpu\t");  // x86, POWER
    if (is_name && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "host processor";
}

// The numbers are those of Linux's arch/arm64/include/asm/cputype.h.
std::string arm_core_name(std::uint64_t midr) {
  const std::map<std::pair<std::uint64_t, std::uint64_t>, const char*> names{
      {{0x41, 0xd08}, "Arm Cortex-A72"},  {{0x41, 0xd0c}, "Arm Neoverse N1"},
      {{0x41, 0xd49}, "Arm Neoverse N2"}, {{0x41, 0xd8e}, "Arm Neoverse N3"},
      {{0x41, 0xd40}, "Arm Neoverse V1"}, {{0x41, 0xd4f}, "Arm Neoverse V2"},
      {{0x41, 0xd84}, "Arm Neoverse V3"}, {{0x43, 0x0af}, "Marvell ThunderX2"},
      {{0x46, 0x001}, "Fujitsu A64FX"},   {{0x48, 0xd01}, "HiSilicon TaiShan v110"},
      {{0xc0, 0xac3}, "Ampere AmpereOne"}};
  const std::pair core{midr >> 24 & 0xff, midr >> 4 & 0xfff};
  if (names.contains(core)) return names.at(core);
  return fmt::format("Arm core {:#05x} of maker {:#04x}", core.second, core.first);
}

void require_fitting_processor() {
#if defined(__ARM_FEATURE_SVE_BITS) && __ARM_FEATURE_SVE_BITS > 0
  const int length = prctl(PR_SVE_GET_VL);
  const int bits = length < 0 ? 0 : 8 * (length & PR_SVE_VL_LEN_MASK);
  if (bits == __ARM_FEATURE_SVE_BITS) return;
  throw InputError(
      fmt::format("this build is for SVE vectors of {} bits, and this processor's have {}: build "
                  "it with -DTERCET_SVE_BITS={}",
                  __ARM_FEATURE_SVE_BITS, bits, bits));
#endif
}

// A chaotic map, in which every last bit counts. The value is that of Python 3's floats, whose
// + - * / and sqrt round as IEEE 754 says.
bool computes_rightly() {
  volatile double start = 0.3;
  double x = start;
  for (int k = 0; k < 1000; ++k) x = 3.99 * x * (1 - x) / std::sqrt(1 + 1e-3 * x);
  return x == 0.9758936692924282;
}

}  // namespace tercet
