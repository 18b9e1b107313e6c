// Faulty hardware, for tests of the burn-in. Each fault is off unless its variable is set.
//   FAULTY_RANK=r     only this rank has the faults below; otherwise all have
//   FAULTY_THREAD=t   this OpenMP thread rounds upward, or every one if t is -1
//   FAULTY_PROCESS=1  the process rounds upward from its start
//   SLOW_FROM=s       after s seconds, parallel regions take 20 times as long
//   LINK_TO=r         the faults below are of the messages to this rank; otherwise of all
//   LINK_FLIP=bytes   a bit is flipped in every message of so many bytes or more, but for...
//   LINK_SPARES=n     ...the first n
//   LINK_DELAY=s      every message is so late
// GOMP_parallel is from libgomp's ABI, and PMPI_Isend from MPI's profiling interface.
#include <dlfcn.h>
#include <mpi.h>

#include <cfenv>
#include <chrono>
#include <cstdlib>
#include <optional>
#include <thread>

namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

std::optional<double> variable(const char* name) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::optional(std::strtod(text, nullptr)) : std::nullopt;
}

std::optional<double> fault(const char* name) {
  const std::optional<double> rank = variable("FAULTY_RANK");
  const bool is_faulty = !rank || rank == variable("PMIX_RANK") || rank == variable("PMI_RANK");
  return is_faulty ? variable(name) : std::nullopt;
}

[[gnu::constructor]] void round_wrongly() {
  if (fault("FAULTY_PROCESS")) std::fesetround(FE_UPWARD);
}

struct Region {
  void (*body)(void*);
  void* data;
};

void run_region(void* region) {
  static const std::optional<double> thread = fault("FAULTY_THREAD");
  static const auto number = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "omp_get_thread_num"));
  const int usual = std::fegetround();
  if (thread == -1 || thread == number()) std::fesetround(FE_UPWARD);
  static_cast<Region*>(region)->body(static_cast<Region*>(region)->data);
  std::fesetround(usual);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" void GOMP_parallel(void (*body)(void*), void* data, unsigned threads, unsigned flags) {
  static const auto real =
      reinterpret_cast<decltype(&GOMP_parallel)>(dlsym(RTLD_NEXT, "GOMP_parallel"));
  static const Clock::time_point first = Clock::now();
  static const std::optional<double> slow_from = fault("SLOW_FROM");
  const Clock::time_point start = Clock::now();
  Region region{body, data};
  real(run_region, &region, threads, flags);
  if (slow_from && start - first > Seconds(*slow_from))
    std::this_thread::sleep_for(19 * (Clock::now() - start));
}

extern "C" int MPI_Isend(const void* data, int count, MPI_Datatype type, int to, int tag,
                         MPI_Comm ranks, MPI_Request* request) {
  static int sent = 0;
  MPI_Group group = MPI_GROUP_NULL, world = MPI_GROUP_NULL;
  int in_world = 0;
  PMPI_Comm_group(ranks, &group);
  PMPI_Comm_group(MPI_COMM_WORLD, &world);
  PMPI_Group_translate_ranks(group, 1, &to, world, &in_world);
  PMPI_Group_free(&group);
  PMPI_Group_free(&world);
  if (variable("LINK_TO").value_or(in_world) == in_world) {
    const std::optional<double> bytes = fault("LINK_FLIP");
    if (bytes && 4 * count >= *bytes && ++sent > variable("LINK_SPARES").value_or(0))
      static_cast<unsigned char*>(const_cast<void*>(data))[8 * (count / 4) + 4] ^= 1;
    std::this_thread::sleep_for(Seconds(fault("LINK_DELAY").value_or(0)));
  }
  return PMPI_Isend(data, count, type, to, tag, ranks, request);
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
