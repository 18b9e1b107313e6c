// What a run says to the user. Only the root rank speaks.
#pragma once

#include <cstdio>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/types.h"
#include "common/run/findings.h"

namespace tercet {

struct Position {
  Index step = 0;
  double time = 0;
  double fraction_done = 0;
  double dt = 0;  // of the last step
};

class Console {
 public:
  Console(bool is_root, bool quiet, std::set<std::string> allowed_codes = {});
  // Says nothing, and passes its findings on, as those of a sample if it names one.
  Console(Console& whole, std::optional<std::size_t> sample);
  ~Console();
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  // A line on standard output, unless the run is quiet.
  void say(std::string_view line);

  // Text on standard error, unless the run is quiet.
  void log(std::string_view text);

  // Tells a finding on standard error, and keeps it for the report. One that is known is left out.
  void note(Finding finding);
  [[nodiscard]] const std::vector<Finding>& findings() const { return findings_; }

  // A line on standard error.
  void fail(std::string_view message);

  // Call after each step. A terminal gets one line that is redrawn, and a log a new line now and
  // then. A short run prints nothing. A restarted one began at `done_before`.
  void show_progress(const Position& position, double elapsed_seconds, double done_before = 0);

 private:
  void write(std::FILE* stream, std::string_view text);

  bool is_root_;
  bool quiet_;
  std::set<std::string> allowed_codes_, told_;
  std::vector<Finding> findings_;
  Console* whole_ = nullptr;
  std::optional<std::size_t> sample_;
  bool on_terminal_ = false;
  bool line_is_open_ = false;
  double last_shown_ = 0;
};

}  // namespace tercet
