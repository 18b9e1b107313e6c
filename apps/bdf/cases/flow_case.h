// The flow solver as a case for the shared driver.
#pragma once

#include "common/deck/toml_deck.h"
#include "common/run/app.h"

namespace tercet::bdf {

// `name` is the deck's. Throws InputError.
std::unique_ptr<Case> read_flow_case(TomlDeck& deck, const std::string& name);

}  // namespace tercet::bdf
