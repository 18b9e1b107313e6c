// Reading a TOML deck. docs/bdf.md lists its keys. Everything here throws InputError.
#pragma once

#include <span>

#include "apps/bdf/deck/config.h"
#include "common/run/app.h"

namespace tercet::bdf {

enum class Mode { flow, update, bp5, bps5 };

TomlDeck open_deck(const DeckText& text, std::span<const Override> overrides = {});

Mode read_mode(TomlDeck& deck);

// `name` is the deck's, for messages. No mesh file is opened.
FlowConfig read_flow(TomlDeck& deck, const std::string& name);

// The same for a benchmark, which takes [mesh] with walls on all sides, and in bps5 its solver.
FlowConfig read_walled_mesh(TomlDeck& deck, const std::string& name, Mode mode);

}  // namespace tercet::bdf
