// The ways in which a run can end early, and the exit statuses of all apps.
#pragma once

#include <stdexcept>
#include <string>

namespace tercet {

enum class ExitStatus { done = 0, verification_failed = 1, bad_input = 2, run_failed = 3 };

class Error : public std::runtime_error {
 public:
  Error(ExitStatus status, const std::string& message) : runtime_error(message), status_(status) {}
  [[nodiscard]] ExitStatus status() const { return status_; }

 private:
  ExitStatus status_;
};

// The command line, a deck or another input is wrong.
class InputError : public Error {
 public:
  explicit InputError(const std::string& message) : Error(ExitStatus::bad_input, message) {}
};

// The input was accepted, but the run cannot go on.
class RunError : public Error {
 public:
  explicit RunError(const std::string& message) : Error(ExitStatus::run_failed, message) {}
};

// A library is left in a state in which an orderly end could hang or crash, so the job is aborted.
class FatalError : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

// An error that every rank throws at the same point, so that they can end in order. Any other
// error aborts the whole job, since the remaining ranks would wait for ever.
class SharedError : public Error {
 public:
  using Error::Error;
};

// The flow has left what the scheme can compute. In an ensemble this ends only one sample.
class Breakdown : public SharedError {
 public:
  explicit Breakdown(const std::string& message) : SharedError(ExitStatus::run_failed, message) {}
};

}  // namespace tercet
