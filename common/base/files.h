// Reading and writing text files, with errors that name the path and the cause.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace tercet {

// Throws InputError if the file is unreadable or longer than `limit` bytes.
std::string read_file(const std::filesystem::path& path, std::size_t limit);

// Throws RunError unless a file could be written at `path`. Creates its folder, but not the file.
void require_writable(const std::filesystem::path& path);

class OutputFile {
 public:
  // Replaces the file. Throws RunError.
  explicit OutputFile(std::filesystem::path path);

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

}  // namespace tercet
