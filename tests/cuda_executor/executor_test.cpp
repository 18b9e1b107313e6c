// Plants each kind of fault that the executor must catch, beside its mended twin.
#include <cuda_runtime_api.h>
#include <gmock/gmock.h>
#ifdef TERCET_WITH_MPI
#include <mpi.h>
#endif

#include <bit>
#include <filesystem>
#include <fstream>
#include <random>

#include "tests/cuda_executor/environment.h"
#include "tests/cuda_executor/planted_kernels.h"
#include "tests/cuda_executor/sampler.h"

#define EXPECT_FAULT(statement, message) \
  EXPECT_EXIT(statement, ::testing::ExitedWithCode(fault_status), message)

namespace tercet::executor {
namespace {

constexpr unsigned threads = 64;
constexpr std::size_t bytes = 2 * threads * sizeof(double);

template <class... Arguments>
void launch(const void* kernel, unsigned blocks, unsigned block_size, std::size_t shared_bytes,
            cudaStream_t stream, Arguments... arguments) {
  std::array pointers{static_cast<void*>(&arguments)...};
  cudaLaunchKernel(kernel, blocks, block_size, pointers.data(), shared_bytes, stream);
}

class Executor : public ::testing::Test {
 protected:
  Executor() {
    for (cudaStream_t* stream : {&one, &other})
      cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    cudaMallocHost(reinterpret_cast<void**>(&pinned), bytes);
    cudaMemset(zeros, 0, bytes);
    cudaDeviceSynchronize();
  }

  ~Executor() override {
    for (void* pointer : allocations_) cudaFree(pointer);
    cudaFreeHost(pinned);
    cudaEventDestroy(event);
    for (cudaStream_t stream : {one, other}) cudaStreamDestroy(stream);
  }

  template <class T>
  T* allocate(std::size_t count) {
    cudaMalloc(&allocations_.emplace_back(), count * sizeof(T));
    return static_cast<T*>(allocations_.back());
  }

  template <class T>
  static std::vector<T> download(const T* values, std::size_t count = 1) {
    std::vector<T> copy(count);
    cudaMemcpy(copy.data(), values, count * sizeof(T), cudaMemcpyDeviceToHost);
    return copy;
  }

  static void add_one(cudaStream_t stream, const double* from, double* to) {
    launch(planted::add_one, 2, threads, 0, stream, from, to);
  }

  cudaGraph_t capture_additions(int count, double* values) const {
    cudaGraph_t graph = nullptr;
    cudaStreamBeginCapture(one, cudaStreamCaptureModeThreadLocal);
    for (int k = 0; k < count; ++k) add_one(one, values, values);
    cudaStreamEndCapture(one, &graph);
    return graph;
  }

 private:
  std::vector<void*> allocations_;

 protected:
  cudaStream_t one = nullptr;
  cudaStream_t other = nullptr;
  cudaEvent_t event = nullptr;
  double* pinned = nullptr;
  double* zeros = allocate<double>(2 * threads);
  double* fresh = allocate<double>(2 * threads);
};

struct Fault {
  std::string name;
  const void* kernel;
  std::string message;
};

std::ostream& operator<<(std::ostream& stream, const Fault& fault) { return stream << fault.name; }

std::vector<Fault> faults() {
  using namespace planted;
  return {{"overrun", overrun, "block 1, thread 63: access out of bounds.* 1024 of 1024 .* global"},
          {"shared_overrun", shared_overrun, "out of bounds.* 512 of 512 bytes of shared"},
          {"misaligned_pair", misaligned_pair, "misaligned access: 16 bytes at offset 8 "},
          {"unset_scratch", unset_scratch, "block 1, .*never set"},
          {"shared_race", shared_race, "race between its read and a write.* shared"},
          {"overwritten_scratch", overwritten_scratch, "race between .* shared"},
          {"race_within_warp", race_within_warp, "race .* a write by block 0, thread 1: .* global"},
          {"race_between_blocks", race_between_blocks, "block 1, .*race .* by block 0.* global"},
          {"plain_read_of_atomic", plain_read_of_atomic, "race between its read and a write"},
          {"unpublished_result", unpublished_result, "block 1, .*race .* by block 0"},
          {"disagreeing_stores", disagreeing_stores, "race between its write"},
          {"divergent_barrier", divergent_barrier, "thread 1: divergent barrier"},
          {"skipped_barrier", skipped_barrier, "thread 32: divergent barrier"},
          {"divergent_shuffle", divergent_shuffle, "divergent warp"},
          {"write_after_read_only", write_after_read_only, "reads it as read-only"}};
}

class Planted : public Executor, public ::testing::WithParamInterface<Fault> {};
INSTANTIATE_TEST_SUITE_P(, Planted, ::testing::ValuesIn(faults()),
                         ::testing::PrintToStringParamName());

TEST_P(Planted, IsCaughtUnlessMended) {
  const auto run = [&](bool is_mended) {
    launch(GetParam().kernel, 2, threads, threads * sizeof(double), one, zeros, zeros, is_mended);
    cudaStreamSynchronize(one);
  };
  EXPECT_FAULT(run(false), "kernel " + GetParam().name + "_kernel.*" + GetParam().message);
  run(true);
}

// The other kernels of its module show that it does no harm until it is launched.
TEST_F(Executor, RefusesAnUnknownInstruction) {
  EXPECT_FAULT((launch(planted::unknown_instruction, 1, 1, 0, one, zeros, zeros, false),
                cudaDeviceSynchronize()),
               "kernel unknown_instruction_kernel has an unknown instruction: pmevent 1");
}

TEST_F(Executor, HoldsALaunchToTheKernelsLimits) {
  constexpr int large = 48 * 1024 + 8;
  EXPECT_FAULT(launch(planted::add_one, 1, 65, 0, one, zeros, fresh), "add_one_kernel.* 1 to 64");
  EXPECT_FAULT(launch(planted::add_one, 1, 64, large, one, zeros, fresh), "opted in to 49152");
  const auto opt_in = [](const void* kernel, int size) {
    return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, size);
  };
  EXPECT_EQ(opt_in(planted::add_one, large), cudaSuccess);
  launch(planted::add_one, 1, 64, large, one, zeros, fresh);
  EXPECT_EQ(opt_in(sampler::exchanges, 227 * 1024), cudaErrorInvalidValue);  // it has static too
  EXPECT_EQ(opt_in(sampler::exchanges, 227 * 1024 - 512), cudaSuccess);
}

TEST_F(Executor, TakesItsLimitsAndIdentityFromTheEnvironment) {
  const auto properties_with = [](std::initializer_list<std::array<const char*, 2>> variables) {
    for (const auto& [name, value] : variables) setenv(name, value, 1);
    cudaDeviceProp properties{};
    cudaGetDeviceProperties(&properties, 0);
    for (const auto& [name, value] : variables) unsetenv(name);
    return properties;
  };
  EXPECT_EQ(properties_with({{"TERCET_EXECUTOR_SHARED_BYTES", "49152"}}).sharedMemPerBlockOptin,
            49152);
  const char first = properties_with({}).uuid.bytes[0];
  EXPECT_NE(properties_with({{"PMIX_RANK", "1"}}).uuid.bytes[0], first);
  EXPECT_EQ(properties_with({{"PMIX_RANK", "1"}, {"TERCET_EXECUTOR_SAME_UUID", "1"}}).uuid.bytes[0],
            first);

  setenv("TERCET_EXECUTOR_FREE_BYTES", "3000", 1);
  std::size_t free = 0;
  std::size_t total = 0;
  cudaMemGetInfo(&free, &total);
  EXPECT_NEAR(static_cast<double>(free), 3000 - 2 * bytes, 16);  // a module may hold a small table
  void* pointer = nullptr;
  EXPECT_EQ(cudaMalloc(&pointer, free + 1), cudaErrorMemoryAllocation);
  unsetenv("TERCET_EXECUTOR_FREE_BYTES");
}

TEST_F(Executor, KeepsDeviceMemoryFromTheHost) {
  EXPECT_DEATH(*static_cast<volatile double*>(zeros) = 1, "");
  EXPECT_TRUE(std::isnan(download(fresh)[0]));
  EXPECT_FAULT(download(zeros + 1, 2 * threads), "out of bounds");
  EXPECT_FAULT((cudaFree(fresh), add_one(one, zeros, fresh), cudaDeviceSynchronize()),
               "in no allocation");
}

TEST_F(Executor, GivesAWrongAnswerUntilTheHostWaits) {
  add_one(one, zeros, fresh);
  cudaMemcpyAsync(pinned, fresh, bytes, cudaMemcpyDeviceToHost, one);
  cudaEventRecord(event, one);
  cudaMemcpyAsync(pinned + 1, zeros, sizeof(double), cudaMemcpyDeviceToHost, one);
  cudaStreamSynchronize(other);
  EXPECT_TRUE(std::isnan(pinned[0]));
  cudaEventSynchronize(event);
  EXPECT_EQ(pinned[0], 1);
  EXPECT_EQ(pinned[1], 1) << "work after the event has run";
}

TEST_F(Executor, ReadsAPinnedSourceLateAndAPageableOneAtOnce) {
  double pageable = pinned[0] = 1;
  cudaMemcpyAsync(fresh, pinned, sizeof(double), cudaMemcpyHostToDevice, one);
  cudaMemcpyAsync(fresh + 1, &pageable, sizeof(double), cudaMemcpyHostToDevice, one);
  pageable = pinned[0] = 2;
  cudaStreamSynchronize(one);
  EXPECT_THAT(download(fresh, 2), ::testing::ElementsAre(2, 1));
}

TEST_F(Executor, GivesAWrongAnswerUnlessOneStreamWaitsForTheOther) {
  for (const bool is_mended : {false, true}) {
    for (const bool waits_for_device : {false, true}) {
      auto* between = allocate<double>(2 * threads);
      add_one(one, zeros, between);
      cudaEventRecord(event, one);
      if (is_mended) cudaStreamWaitEvent(other, event, 0);
      add_one(other, between, fresh);
      waits_for_device ? cudaDeviceSynchronize() : cudaStreamSynchronize(other);
      EXPECT_EQ(download(fresh)[0] == 2, is_mended);
    }
  }
}

TEST_F(Executor, UpdatesAGraphOnlyForLaterLaunches) {
  cudaMemsetAsync(fresh, 0, bytes, one);
  const std::array graphs{capture_additions(2, zeros), capture_additions(2, fresh),
                          capture_additions(3, fresh)};
  cudaGraphExec_t instance = nullptr;
  cudaGraphExecUpdateResultInfo info{};
  cudaGraphInstantiate(&instance, graphs[0], 0);
  cudaGraphLaunch(instance, one);
  EXPECT_EQ(cudaGraphExecUpdate(instance, graphs[1], &info), cudaSuccess);
  EXPECT_EQ(cudaGraphExecUpdate(instance, graphs[2], &info), cudaErrorGraphExecUpdateFailure);
  cudaGraphLaunch(instance, one);
  cudaGraphLaunch(instance, one);
  cudaGraphExecDestroy(instance);
  for (cudaGraph_t graph : graphs) cudaGraphDestroy(graph);
  cudaStreamSynchronize(one);
  EXPECT_EQ(download(zeros)[0], 2);
  EXPECT_EQ(download(fresh)[0], 4);
  EXPECT_FAULT(
      (cudaStreamBeginCapture(one, cudaStreamCaptureModeGlobal), cudaStreamSynchronize(one)),
      "is captured");
}

TEST_F(Executor, TracesCallsInTheHostsOrder) {
  const std::string stem = ::testing::TempDir() + "tercet-trace-" + std::to_string(getpid());
  setenv("TERCET_EXECUTOR_TRACE", stem.c_str(), 1);
  add_one(nullptr, zeros, fresh);
  cudaStreamSynchronize(one);
  download(fresh);
  unsetenv("TERCET_EXECUTOR_TRACE");
  std::stringstream text;
  text << std::ifstream(stem + ".0").rdbuf();
  std::filesystem::remove(stem + ".0");
  EXPECT_EQ(text.str(),
            "launch stream=0 kernel=add_one_kernel\n"
            "wait call=cudaStreamSynchronize queued=1\n"
            "copy stream=0 bytes=8 from=device to=pageable\n"
            "wait call=cudaMemcpyAsync queued=0\n");
}

TEST_F(Executor, ComputesAsTheHostDoes) {
  constexpr std::size_t count = 250;
  std::mt19937_64 random(1);
  sampler::Table table{};
  for (double& value : table.values) value = std::uniform_real_distribution(-9.0, 9.0)(random);
  std::vector<std::int64_t> pairs;
  std::vector<std::int64_t> expected(count * (sampler::formula_count + 1));
  for (std::int64_t* row = expected.data(); pairs.size() < 2 * count;) {
    const std::uint64_t a = random();
    const auto b = static_cast<std::int64_t>(random());
    pairs.insert(pairs.end(), {static_cast<std::int64_t>(a), b});
    sampler::evaluate(table, static_cast<std::int64_t>(a), b, row);
    row += sampler::formula_count;
    *row++ = std::popcount(a) + 100 * std::countl_zero(static_cast<std::uint64_t>(b >> (a & 63))) +
             10000 * (std::countr_zero(a) + 6);
  }
  auto* inputs = allocate<std::int64_t>(pairs.size());
  auto* results = allocate<std::int64_t>(expected.size());
  cudaMemcpy(inputs, pairs.data(), 8 * pairs.size(), cudaMemcpyHostToDevice);
  launch(sampler::formulas, 1, count, 0, nullptr, table, inputs, results);
  EXPECT_THAT(download(results, expected.size()), ::testing::ElementsAreArray(expected));
}

TEST_F(Executor, ShufflesAndVotes) {
  constexpr std::int64_t both_halves = 0x100000001;
  std::vector<std::int64_t> expected;
  for (std::int64_t k = 0; k < threads; ++k) {
    expected.insert(expected.end(),
                    {both_halves * (k % 32 < 3 ? k : k - 3), both_halves * (k % 8 < 6 ? k + 2 : k),
                     both_halves * (k ^ 5), both_halves * (k / 16 * 16 + 2), 0x22222222,
                     k < 32 ? 2 : 1, both_halves * (63 - k)});
  }
  auto* results = allocate<std::int64_t>(expected.size());
  launch(sampler::exchanges, 1, threads, 0, nullptr, results);
  EXPECT_THAT(download(results, expected.size()), ::testing::ElementsAreArray(expected));
}

#ifdef TERCET_WITH_MPI

// MPI starts only once in a process, so each scenario runs in a child. It sends to itself.
class ExecutorMpi : public Executor {
 protected:
  template <class Action>
  [[noreturn]] void exchange(double* from, double* to, Action meanwhile, const char* aware = "1") {
    setenv("TERCET_EXECUTOR_GPU_AWARE_MPI", aware, 1);
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 1);
    setenv("OMPI_MCA_pml", "ob1", 1);
    setenv("OMPI_MCA_btl", "self", 1);
    MPI_Init(nullptr, nullptr);
    std::array<MPI_Request, 2> requests{};
    MPI_Irecv(to, threads, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, &requests.front());
    MPI_Isend(from, threads, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, &requests.back());
    meanwhile();
    MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
    MPI_Finalize();
    std::_Exit(download(to, threads).back() == 1 ? 0 : 1);
  }

  double* received = allocate<double>(2 * threads);
};

TEST_F(ExecutorMpi, FailsOnABufferThatIsNotReady) {
  const auto idle = [] {};
  add_one(one, zeros, fresh);
  EXPECT_FAULT(exchange(fresh, received, idle), "MPI_Isend: the send buffer is not ready.*add_one");
  EXPECT_FAULT(exchange(received, fresh, idle), "MPI_Irecv: the receive buffer is not ready");
  cudaMemcpyAsync(pinned, fresh, bytes, cudaMemcpyDeviceToHost, one);
  EXPECT_FAULT(exchange(pinned, received, idle), "not ready, since a copy");
  cudaStreamSynchronize(one);
  EXPECT_FAULT(exchange(fresh, received, [&] { add_one(one, received, zeros); }),
               "MPI_Waitall: the receive buffer is not ready");
  EXPECT_FAULT(
      exchange(fresh, received, [&] { add_one(one, fresh, fresh), cudaDeviceSynchronize(); }),
      "a send buffer has changed");
  EXPECT_FAULT(exchange(fresh, received, idle, "0"), "not GPU-aware");
  EXPECT_EXIT(exchange(fresh, received, [&] { add_one(one, zeros, zeros); }),
              ::testing::ExitedWithCode(0), "");
}

#endif

}  // namespace
}  // namespace tercet::executor
