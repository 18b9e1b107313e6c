// Reading a TOML deck. docs/bdf.md lists its keys. Everything here throws InputError.
#pragma once

#include <span>

#include "apps/bdf/deck/config.h"
#include "common/run/app.h"

namespace tercet::bdf {

enum class Mode { flow, update, bp5 };

TomlDeck open_deck(const DeckText& text, std::span<const Override> overrides = {});

Mode read_mode(TomlDeck& deck);

// `name` is the deck's, for messages.
FlowConfig read_flow(TomlDeck& deck, const std::string& name);

// The same for [mesh] alone, with walls on all sides.
FlowConfig read_walled_mesh(TomlDeck& deck, const std::string& name);

Physics physics_of(const Flow& flow);

}  // namespace tercet::bdf
