#include "common/base/files.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <utility>

#include "common/base/error.h"
#include "common/base/text.h"

namespace tercet {
namespace {

[[noreturn]] void cannot_write(const std::filesystem::path& path, int error) {
  throw RunError(fmt::format("cannot write {}: {}", path.string(), std::strerror(error)));
}

}  // namespace

std::string read_file(const std::filesystem::path& path, std::size_t limit) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 1 << 16> block{};
  while (file && text.size() <= limit) {
    file.read(block.data(), block.size());
    text.append(block.data(), static_cast<std::size_t>(file.gcount()));
  }
  if (text.size() > limit) {
    throw InputError(fmt::format("{}: the file is longer than the limit of {}", path.string(),
                                 format_bytes(static_cast<double>(limit))));
  }
  if (!file.eof()) {
    throw InputError(fmt::format("cannot read {}: {}", path.string(), std::strerror(errno)));
  }
  return text;
}

void require_writable(const std::filesystem::path& path) {
  const std::filesystem::path folder = path.has_parent_path() ? path.parent_path() : ".";
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) cannot_write(path, error.value());
  if (std::filesystem::is_directory(path, error)) cannot_write(path, EISDIR);
  const bool exists = std::filesystem::exists(path, error);
  if (access((exists ? path : folder).c_str(), W_OK) != 0) cannot_write(path, errno);
}

OutputFile::OutputFile(std::filesystem::path path)
    : path_(std::move(path)), file_(std::fopen(path_.c_str(), "w")) {
  if (!file_) cannot_write(path_, errno);
}

void OutputFile::write(std::string_view text) {
  if (first_error_ == 0 && std::fwrite(text.data(), 1, text.size(), file_.get()) != text.size()) {
    first_error_ = errno;
  }
}

void OutputFile::flush() {
  if (first_error_ == 0 && std::fflush(file_.get()) != 0) first_error_ = errno;
  if (first_error_ != 0) cannot_write(path_, first_error_);
}

void write_file(const std::filesystem::path& path, std::string_view text) {
  OutputFile file(path);
  file.write(text);
  file.flush();
}

}  // namespace tercet
