// Reading a VMS deck.
#pragma once

#include <span>

#include "apps/vms/deck/config.h"

namespace tercet::vms {

// Reads the waveforms too, but not the mesh. Throws InputError.
Config parse_deck(std::string_view text, const std::string& name,
                  std::span<const Override> overrides = {});

// Each setting that shapes the flow, as text.
std::map<std::string, std::string> settings_of(Config config);

}  // namespace tercet::vms
