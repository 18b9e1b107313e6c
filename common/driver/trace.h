// A hash of what each launch writes, by which two runs show where they first part.
#pragma once

#include "common/base/files.h"
#include "common/run/simulation.h"

namespace tercet {

// Watches a device for as long as it lives. It sees only the arrays that are made meanwhile.
class Tracer {
 public:
  // `take` gets a line for each launch: "KERNEL HASH". The hash is of the launch's OUT and INOUT
  // arrays of reals. It heeds neither order nor zeros, so that it does not depend on how a device
  // lays them out.
  Tracer(Device& device, std::function<void(const std::string& line)> take);
  ~Tracer() { device_.watch({}); }
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;

 private:
  Device& device_;
};

// For --trace. Each line is flushed, since a faulty kernel may end the process.
class TraceFile {
 public:
  TraceFile(Device& device, const std::filesystem::path& path)
      : file_(path), tracer_(device, [this](const std::string& line) { add(line); }) {}

  // "step N HASH", of the fields alone: what a kernel leaves in padding differs with a device's
  // shape.
  void add_state(Simulation& simulation);

 private:
  void add(const std::string& line);

  OutputFile file_;
  Tracer tracer_;
};

}  // namespace tercet
