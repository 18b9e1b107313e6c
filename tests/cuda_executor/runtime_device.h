// What the rest of the stand-in CUDA runtime needs to know of the device.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

namespace tercet::executor {

// Returns the error, and keeps it for cudaGetLastError().
cudaError_t fail(cudaError_t error);

std::size_t free_bytes();
std::size_t shared_bytes_per_block();

}  // namespace tercet::executor
