#include "tests/cuda_executor/registry.h"

#include <cuda_runtime_api.h>

#include <map>

#include "tests/cuda_executor/environment.h"
#include "tests/cuda_executor/fat_binary.h"

namespace tercet::executor {
namespace {

struct Registry {
  std::map<const void*, std::pair<const void*, Token>> symbols;  // fat binary and name, by entry
  std::map<const void*, Module> modules;                         // by fat binary
  std::map<const void*, Kernel> kernels;                         // by entry
};

// Objects register before this file's statics are made, and may launch after they end.
Registry& registry() {
  static Registry& only = *new Registry;
  return only;
}

struct CallConfiguration {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes;
  cudaStream_t stream;
} configuration;

}  // namespace

Kernel& kernel_at(const void* entry) {
  auto& [symbols, modules, kernels] = registry();
  if (!symbols.contains(entry)) stop("{} is not the address of a kernel", entry);
  const auto& [fat_binary, symbol] = symbols.at(entry);
  if (!modules.contains(fat_binary)) modules.try_emplace(fat_binary, ptx_in(fat_binary));
  return kernels.try_emplace(entry, modules.at(fat_binary), symbol).first->second;
}

// What nvcc's generated code calls. Parameters at the end that are not needed are left out.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {

void* __cudaRegisterFatBinary(void* wrapper) { return wrapper; }
void __cudaRegisterFatBinaryEnd() {}
void __cudaUnregisterFatBinary() {}
void __cudaRegisterVar() {}

void __cudaRegisterFunction(const void* fat_binary, const void* entry, const char* symbol) {
  registry().symbols[entry] = {fat_binary, symbol};
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared_bytes,
                                     cudaStream_t stream) {
  configuration = {grid, block, shared_bytes, stream};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, std::size_t* shared_bytes,
                                       cudaStream_t* stream) {
  *grid = configuration.grid;
  *block = configuration.block;
  *shared_bytes = configuration.shared_bytes;
  *stream = configuration.stream;
  return cudaSuccess;
}

cudaError_t __cudaGetKernel(const void** handle, const void* entry) {
  *handle = entry;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* handle, dim3 grid, dim3 block, void** arguments,
                               std::size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(handle, grid, block, arguments, shared_bytes, stream);
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

}  // namespace tercet::executor
