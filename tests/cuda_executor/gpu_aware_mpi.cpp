// Makes MPI take device addresses, as a GPU-aware library does. Such a library knows nothing of
// streams, so it is a fault if queued work could use a buffer between its posting and its wait.
#include <mpi.h>

#include <algorithm>
#include <cstring>
#include <list>
#include <span>

#include "tests/cuda_executor/environment.h"
#include "tests/cuda_executor/memory.h"
#include "tests/cuda_executor/streams.h"

using namespace tercet::executor;

namespace {

struct Transfer {
  Touch buffer;                 // it may write if it is a receive
  std::vector<std::byte> copy;  // of a buffer on the device, which is what MPI itself is given
  MPI_Request request = MPI_REQUEST_NULL;
};

std::list<Transfer> transfers;

bool is_gpu_aware() { return setting("TERCET_EXECUTOR_GPU_AWARE_MPI") != 0; }

void require_ready(const Touch& buffer, std::string_view call) {
  if (const auto work = queued_conflict(buffer)) {
    stop("{}: the {} buffer is not ready, since {} may use it and has not been waited for", call,
         buffer.may_write ? "receive" : "send", *work);
  }
}

Transfer& post(const void* data, int count, MPI_Datatype type, int peer, int tag, bool is_receive) {
  const char* call = is_receive ? "MPI_Irecv" : "MPI_Isend";
  int size = 0;
  PMPI_Type_size(type, &size);
  const Touch buffer{address_of(data), static_cast<std::size_t>(std::int64_t{count} * size),
                     is_receive};
  trace(fmt::format("{} peer={} tag={} bytes={} memory={}", call, peer, tag, buffer.bytes,
                    kind_of_memory(buffer.address)));
  require_ready(buffer, call);
  Transfer& transfer = transfers.emplace_back(Transfer{buffer});
  if (is_on_device(buffer.address) && count > 0) {
    if (!is_gpu_aware()) stop("{} is given a device address, but this MPI is not GPU-aware", call);
    const std::span bytes(locate(buffer.address, buffer.bytes), buffer.bytes);
    if (is_receive) std::ranges::fill(bytes, unset_byte);
    transfer.copy.assign(bytes.begin(), bytes.end());
  }
  return transfer;
}

void complete(const Transfer& transfer) {
  require_ready(transfer.buffer, "MPI_Waitall");
  if (transfer.copy.empty()) return;
  std::byte* place = locate(transfer.buffer.address, transfer.buffer.bytes);
  if (transfer.buffer.may_write) {
    std::ranges::copy(transfer.copy, place);
  } else if (std::memcmp(place, transfer.copy.data(), transfer.copy.size()) != 0) {
    stop("MPI_Waitall: a send buffer has changed since it was posted");
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

// Open MPI's answer may be wrong either way (open-mpi/ompi, issue 7963), and MPICH 3.4 fails an
// assertion in place of one (pmodels/mpich, issue 5716).
extern "C" int MPIX_Query_cuda_support() {
  const std::uint64_t answer = setting("TERCET_EXECUTOR_MPI_SAYS", is_gpu_aware() ? 1 : 0);
  if (answer > 1) stop("Assertion failed: (mpi_errno)");
  return static_cast<int>(answer);
}

int MPI_Isend(const void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm group,
              MPI_Request* request) {
  Transfer& transfer = post(data, count, type, peer, tag, false);
  if (!transfer.copy.empty()) data = transfer.copy.data();
  // Synchronous, since MPI may give all sends that end at once the same request.
  const int status = PMPI_Issend(data, count, type, peer, tag, group, request);
  transfer.request = *request;
  return status;
}

int MPI_Irecv(void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm group,
              MPI_Request* request) {
  Transfer& transfer = post(data, count, type, peer, tag, true);
  if (!transfer.copy.empty()) data = transfer.copy.data();
  const int status = PMPI_Irecv(data, count, type, peer, tag, group, request);
  transfer.request = *request;
  return status;
}

int MPI_Waitall(int count, MPI_Request requests[], MPI_Status statuses[]) {
  trace(fmt::format("MPI_Waitall requests={} queued={}", count, queued_count()));
  const std::vector<MPI_Request> awaited(requests, requests + count);
  const int status = PMPI_Waitall(count, requests, statuses);
  for (const MPI_Request& request : awaited) {
    const auto transfer = std::ranges::find(transfers, request, &Transfer::request);
    if (transfer == transfers.end()) continue;
    complete(*transfer);
    transfers.erase(transfer);
  }
  return status;
}

// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
