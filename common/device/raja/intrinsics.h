// Kernels for the raja backend on a GPU. They keep the vendor's intrinsics, but an entry is a
// device function, which RAJA::launch calls from a kernel of RAJA's own.
#pragma once

#include <RAJA/RAJA.hpp>
#include <cstring>
#include <utility>

#ifdef __CUDACC__
#include "common/device/cuda/intrinsics.h"
#else
#include "common/device/hip/intrinsics.h"
#endif

#define TERCET_ENTRY_AT(lanes) TERCET_INLINE void
#define TERCET_GPU_ENTRY(entry, lanes) tercet::RajaEntry<decltype(entry), entry, lanes>::get()
#include "common/device/gpu_entry.h"

namespace tercet {

#ifdef __CUDACC__
template <int Lanes>
using RajaPolicy = RAJA::policy::cuda::cuda_launch_explicit_t</*async=*/true, Lanes, 1>;

template <class Body, int Lanes>
const void* raja_kernel() {
  return reinterpret_cast<const void*>(&RAJA::launch_global_fcn_fixed<Body, Lanes, 1>);
}

inline RAJA::resources::Cuda raja_resource(void* stream) {
  return RAJA::resources::Cuda::CudaFromStream(static_cast<cudaStream_t>(stream));
}
#else
template <int Lanes>
using RajaPolicy = RAJA::hip_launch_t</*async=*/true, Lanes>;

template <class Body, int Lanes>
const void* raja_kernel() {
  return reinterpret_cast<const void*>(&RAJA::launch_global_fcn_fixed<Body, Lanes>);
}

inline RAJA::resources::Hip raja_resource(void* stream) {
  return RAJA::resources::Hip::HipFromStream(static_cast<hipStream_t>(stream));
}
#endif

template <class Signature, Signature* Entry, int Lanes>
struct RajaEntry;

// The body of a RAJA launch, which holds the kernel's arguments.
template <class... Parameters, void (*Entry)(Parameters...), int Lanes>
struct RajaEntry<void(Parameters...), Entry, Lanes> {
  using Positions = std::index_sequence_for<Parameters...>;

  camp::tuple<Parameters...> arguments;

  // The device asks the runtime about RAJA's kernel, for its most lanes and its occupancy.
  static GpuEntry get() { return {raja_kernel<RajaEntry, Lanes>(), launch}; }

  static void launch(const GpuLaunch& wanted) {
    const RAJA::LaunchParams shape(RAJA::Teams(static_cast<int>(wanted.blocks)),
                                   RAJA::Threads(static_cast<int>(wanted.threads)),
                                   wanted.shared_bytes);
    RAJA::launch<RAJA::LaunchPolicy<RajaPolicy<Lanes>>>(raja_resource(wanted.stream), shape,
                                                        with(wanted.arguments, Positions()));
  }

  template <std::size_t... K>
  static RajaEntry with(void** addresses, std::index_sequence<K...> /*positions*/) {
    RajaEntry body;
    (std::memcpy(&camp::get<K>(body.arguments), addresses[K], sizeof(Parameters)), ...);
    return body;
  }

  template <std::size_t... K>
  __device__ __forceinline__ void call(std::index_sequence<K...> /*positions*/) const {
    Entry(camp::get<K>(arguments)...);
  }

  __device__ __forceinline__ void operator()(RAJA::LaunchContext /*context*/) const {
    call(Positions());
  }
};

}  // namespace tercet
