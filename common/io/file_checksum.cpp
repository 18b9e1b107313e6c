#include "common/io/file_checksum.h"

#include <fmt/format.h>

#include <bit>

namespace tercet {
namespace {

std::uint64_t key_of(const std::string& label) {
  return Checksum().add_text(0, label).on_this_rank();
}

}  // namespace

void FileChecksum::add(const std::string& name, const Attribute& value) {
  if (const auto* text = std::get_if<std::string>(&value)) {
    sum_.add_text(key_of(name), *text);
  } else if (const auto* whole = std::get_if<Index>(&value)) {
    sum_.add_bits(key_of(name), 0, static_cast<std::uint64_t>(*whole));
  } else {
    sum_.add_bits(key_of(name), 0, std::bit_cast<std::uint64_t>(std::get<double>(value)));
  }
}

void FileChecksum::add(const std::string& name, const ArrayShape& shape, Slab slab,
                       std::span<const double> values) {
  std::string label = name;
  for (const Index size : shape) label += fmt::format(" {}", size);
  const std::uint64_t key = key_of(label);
  Checksum sum = sum_;  // in a register
  for (Index index = size_of(shape) / shape.front() * slab.first; const double value : values) {
    sum.add_bits(key, index++, std::bit_cast<std::uint64_t>(value));
  }
  sum_ = sum;
}

}  // namespace tercet
