// A run in progress, as an app implements it and the driver steps it. Every rank makes every call.
#pragma once

#include "common/io/array_reader.h"
#include "common/io/array_writer.h"
#include "common/io/fields.h"
#include "common/run/options.h"
#include "common/run/report.h"

namespace tercet {

struct RunContext {
  Options options;
  const Communicator& world;
  Console& console;
  int threads;
  const ArrayReader* restart = nullptr;  // the checkpoint to continue from
  bool has_reference = false;            // that will check the results
};

// All that the step loop needs.
class Stepping {
 public:
  virtual ~Stepping() = default;

  [[nodiscard]] virtual Position position() const = 0;
  [[nodiscard]] virtual bool finished() const = 0;

  // The timed work.
  virtual void step() = 0;

  // True if the next step is not the last, and leaves write_output() nothing to do. The driver may
  // then call step_and_run_ahead() in place of both. That may queue the start of the step after, so
  // that the device never waits for the host, and only another step may follow it.
  [[nodiscard]] virtual bool is_next_step_silent() const { return false; }
  virtual void step_and_run_ahead() { step(); }

  // Writes whatever is due. Called before the first step and after each.
  virtual void write_output() {}
};

class Simulation : public Stepping {
 public:
  // Adds all that a restart needs but the step and the time, and flushes the output so far. A case
  // without a state need not override this, field_mesh() or fields().
  virtual void save(ArrayWriter& /*checkpoint*/) {}

  // For field files. The sources are used at once, before the next step.
  [[nodiscard]] virtual FieldMesh field_mesh() { return {}; }
  [[nodiscard]] virtual std::vector<FieldSource> fields() { return {}; }

  // Whether the deck itself asks for fields after this step. See Facts::wants_fields.
  [[nodiscard]] virtual bool is_frame_due(Index /*step*/) const { return false; }

  // Adds the results, the checksum and the deck's own checks to the report, and ends the output.
  virtual void conclude(Report& report) = 0;
};

}  // namespace tercet
