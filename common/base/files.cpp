#include "common/base/files.h"

#include <fmt/format.h>
#include <fnmatch.h>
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

[[noreturn]] void cannot_read(const std::filesystem::path& path, int error) {
  throw InputError(fmt::format("cannot read {}: {}", path.string(), std::strerror(error)));
}

}  // namespace

std::string read_file(const std::filesystem::path& path, std::size_t limit) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 1 << 16> block{};
  std::error_code is_stream;  // such as a pipe, whose length shows only as it is read
  const bool is_too_long = file_size(path, is_stream) > limit && !is_stream;
  while (file && !is_too_long && text.size() <= limit) {
    file.read(block.data(), block.size());
    text.append(block.data(), static_cast<std::size_t>(file.gcount()));
  }
  if (is_too_long || text.size() > limit) {
    throw InputError(fmt::format("{}: the file is longer than the limit of {}", path.string(),
                                 format_bytes(static_cast<double>(limit))));
  }
  if (!file.eof()) cannot_read(path, errno);
  return text;
}

void require_readable(const std::filesystem::path& path) {
  if (access(path.c_str(), R_OK) != 0) cannot_read(path, errno);
  if (std::filesystem::is_directory(path)) cannot_read(path, EISDIR);
}

std::size_t length_of_lines(const std::filesystem::path& path,
                            const std::function<bool(std::string_view)>& keep) {
  if (std::error_code absent; !is_regular_file(path, absent)) return 0;
  std::ifstream file(path, std::ios::binary);
  std::size_t length = 0;
  for (std::string line; std::getline(file, line) && !file.eof(); length += line.size() + 1) {
    std::string_view text = without_bom(line);
    if (!keep(take_line(text))) break;
  }
  return length;
}

std::vector<std::filesystem::path> files_matching(const std::filesystem::path& folder,
                                                  const std::filesystem::path& pattern) {
  std::vector<std::filesystem::path> files;
  const std::vector<std::filesystem::path> parents =
      pattern.has_parent_path() ? files_matching(folder, pattern.parent_path())
                                : std::vector{folder};
  for (std::error_code absent; const std::filesystem::path& parent : parents) {
    for (const auto& entry : std::filesystem::directory_iterator(parent, absent)) {
      if (fnmatch(pattern.filename().c_str(), entry.path().filename().c_str(), 0) == 0) {
        files.push_back(entry.path());
      }
    }
  }
  return files;
}

void remove_file(const std::filesystem::path& path) {
  if (std::error_code absent; !is_regular_file(path, absent)) return;
  if (unlink(path.c_str()) != 0) cannot_write(path, errno);
}

void cannot_write(const std::filesystem::path& path, int error) {
  throw RunError(fmt::format("cannot write {}: {}", path.string(), std::strerror(error)));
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

OutputFile::OutputFile(std::filesystem::path path, std::size_t kept_bytes)
    : path_(std::move(path)), file_(std::fopen(path_.c_str(), kept_bytes > 0 ? "a" : "w")) {
  if (!file_ || (kept_bytes > 0 && truncate(path_.c_str(), static_cast<off_t>(kept_bytes)) != 0)) {
    cannot_write(path_, errno);
  }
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

TemporaryFolder::TemporaryFolder(const std::filesystem::path& parent) {
  std::error_code absent;
  path_ =
      (parent.empty() ? std::filesystem::temp_directory_path(absent) : parent) / "tercet-XXXXXX";
  if (mkdtemp(path_.data()) == nullptr) cannot_write(path_, errno);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code stays;
  std::filesystem::remove_all(path_, stays);
}

}  // namespace tercet
