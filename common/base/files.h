// Reading and writing text files, with errors that name the path and the cause.
#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace tercet {

// A file that a deck names.
struct InputFile {
  std::filesystem::path path;
  std::string checksum;  // of what was read from it
};

// Throws InputError if the file is unreadable or longer than `limit` bytes.
std::string read_file(const std::filesystem::path& path, std::size_t limit);

// Throws InputError unless `path` is a file that can be read.
void require_readable(const std::filesystem::path& path);

// The length of a file's first whole lines, for as long as `keep` accepts them. An absent file has
// none. `keep` sees a line without its ending.
std::size_t length_of_lines(const std::filesystem::path& path,
                            const std::function<bool(std::string_view)>& keep);

// The files that a pattern names, in which * and [ ] match as in a shell. `folder` is no pattern.
std::vector<std::filesystem::path> files_matching(const std::filesystem::path& folder,
                                                  const std::filesystem::path& pattern);

// Removes a file if there is one. Throws RunError if it stays.
void remove_file(const std::filesystem::path& path);

// Throws RunError. `error` is a value of errno.
[[noreturn]] void cannot_write(const std::filesystem::path& path, int error);

// Throws RunError unless a file could be written at `path`. Creates its folder, but not the file.
void require_writable(const std::filesystem::path& path);

class OutputFile {
 public:
  // Replaces all of the file after its first `kept_bytes`. Throws RunError.
  explicit OutputFile(std::filesystem::path path, std::size_t kept_bytes = 0);

  // A failure is kept until the next flush().
  void write(std::string_view text);

  // Throws RunError if anything could not be written.
  void flush();

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  std::filesystem::path path_;
  std::unique_ptr<std::FILE, Close> file_;
  int first_error_ = 0;
};

void write_file(const std::filesystem::path& path, std::string_view text);

// A new folder, by default among the system's temporary files, which goes with this object. Throws
// RunError.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const std::filesystem::path& parent = {});
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace tercet
