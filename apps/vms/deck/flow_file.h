// The text of a .flow file, or of a CSV file with a time and a flow rate in each row.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tercet::vms {

struct FlowRow {
  double time;
  double value;
};

// At least two, with increasing times. Throws InputError with the name and the line.
std::vector<FlowRow> read_flow_rows(std::string_view text, const std::string& name);

}  // namespace tercet::vms
