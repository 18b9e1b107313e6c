#include "common/run/console.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "common/base/text.h"

namespace tercet {

Console::Console(bool is_root, bool quiet, std::set<std::string> allowed_codes)
    : is_root_(is_root),
      quiet_(quiet),
      allowed_codes_(std::move(allowed_codes)),
      on_terminal_(isatty(STDERR_FILENO) != 0) {}

Console::Console(Console& whole, std::optional<std::size_t> sample)
    : is_root_(false), quiet_(true), whole_(&whole), sample_(sample) {}

Console::~Console() { write(stderr, ""); }

void Console::say(std::string_view line) {
  if (!quiet_) write(stdout, fmt::format("{}\n", line));
}

void Console::log(std::string_view text) {
  if (!quiet_) write(stderr, text);
}

void Console::note(Finding finding) {
  if (whole_ != nullptr) {
    finding.sample = sample_;
    return whole_->note(std::move(finding));
  }
  finding.is_allowed = finding.severity == Severity::wrong && allowed_codes_.contains(finding.code);
  const std::string line =
      fmt::format("{}: {}{} [{}{}]", finding.fails() ? "error" : "warning",
                  finding.sample ? fmt::format("sample {}: ", *finding.sample) : "", finding.text,
                  finding.code, finding.is_allowed ? ", allowed" : "");
  if (!told_.insert(line).second) return;
  fail(line);
  findings_.push_back(std::move(finding));
}

void Console::fail(std::string_view message) { write(stderr, fmt::format("{}\n", message)); }

void Console::show_progress(const Position& position, double elapsed_seconds, double done_before) {
  const double interval = on_terminal_ ? 0.5 : 5.0;
  if (quiet_ || elapsed_seconds < last_shown_ + interval) return;
  last_shown_ = elapsed_seconds;
  const double done = std::clamp(position.fraction_done, 1e-9, 1.0);
  const double left = elapsed_seconds * (1 - done) / std::max(done - done_before, 1e-9);
  write(stderr,
        fmt::format("step {}, time {:.6g}: {}% done, {} left{}", position.step, position.time,
                    static_cast<int>(100 * done), format_duration(left), on_terminal_ ? "" : "\n"));
  line_is_open_ = on_terminal_;
}

void Console::write(std::FILE* stream, std::string_view text) {
  if (!is_root_) return;
  if (line_is_open_) std::fputs("\r\033[K", stderr);  // erase the progress line
  line_is_open_ = false;
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

}  // namespace tercet
