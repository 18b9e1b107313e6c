#include "tests/cuda_executor/fat_binary.h"

#include <cstdint>

#include "tests/cuda_executor/environment.h"

namespace tercet::executor {
namespace {

// NVIDIA does not document these two layouts.
struct FatHeader {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_bytes;
  std::uint64_t body_bytes;
};

struct ImageHeader {
  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t header_bytes;
  std::uint64_t body_bytes;
  std::uint32_t compressed_bytes;
  std::uint32_t unused[2];
  std::uint32_t architecture;
  std::uint32_t name[2];
  std::uint64_t flags;
};

struct Wrapper {
  std::uint32_t magic;
  std::uint32_t version;
  const FatHeader* fat_binary;
};

constexpr std::uint32_t fat_magic = 0xba55ed50;
constexpr std::uint16_t ptx_kind = 1;
constexpr std::uint64_t lz4_flag = 0x2000;

// An LZ4 block alternates literal text with a repeat of earlier text.
std::string expand_lz4(std::string_view block) {
  std::string text;
  std::size_t at = 0;
  const auto next = [&]() -> std::size_t { return static_cast<unsigned char>(block.at(at++)); };
  const auto length = [&](std::size_t total) {
    for (std::size_t more = total == 15 ? 255 : 0; more == 255; total += more) more = next();
    return total;
  };
  while (true) {
    const std::size_t lengths = next();
    const std::size_t literals = length(lengths >> 4);
    text += block.substr(at, literals);
    at += literals;
    if (at >= block.size()) return text;
    std::size_t distance = next();
    distance += next() << 8;
    for (std::size_t left = length(lengths & 15) + 4; left > 0; --left) {
      text += text.at(text.size() - distance);
    }
  }
}

std::uint32_t distance_from_90(const ImageHeader& image) {
  return image.architecture <= 90 ? 90 - image.architecture : image.architecture;
}

}  // namespace

std::string ptx_in(const void* wrapper) {
  const FatHeader* fat = static_cast<const Wrapper*>(wrapper)->fat_binary;
  if (fat->magic != fat_magic) stop("this toolkit's fat binaries have an unknown layout");
  const char* images = reinterpret_cast<const char*>(fat) + fat->header_bytes;
  const ImageHeader* best = nullptr;
  for (const char* at = images; at < images + fat->body_bytes;) {
    const auto* image = reinterpret_cast<const ImageHeader*>(at);
    if (image->kind == ptx_kind &&
        (best == nullptr || distance_from_90(*image) < distance_from_90(*best))) {
      best = image;
    }
    at += image->header_bytes + image->body_bytes;
  }
  if (best == nullptr) stop("the kernels have no PTX: all CMAKE_CUDA_ARCHITECTURES end in -real");
  const char* body = reinterpret_cast<const char*>(best) + best->header_bytes;
  if ((best->flags & lz4_flag) != 0) return expand_lz4({body, best->compressed_bytes});
  if (best->compressed_bytes != 0) stop("the kernels were not built with --compress-mode=speed");
  return {body, best->body_bytes};
}

}  // namespace tercet::executor
