// mode = "update": the BDF and EXT updates alone, timed and checked.
#pragma once

#include "apps/bdf/deck/deck.h"

namespace tercet::bdf {

// `name` is the deck's. Throws InputError.
std::unique_ptr<Case> read_update_case(TomlDeck& deck, const std::string& name);

}  // namespace tercet::bdf
