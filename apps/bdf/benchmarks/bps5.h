// mode = "bps5": CEED's solver bake-off problem 5, the pressure solver alone on Kershaw's mesh.
#pragma once

#include "apps/bdf/deck/deck.h"

namespace tercet::bdf {

// `name` is the deck's. Throws InputError.
std::unique_ptr<Case> read_bps5_case(TomlDeck& deck, const std::string& name);

}  // namespace tercet::bdf
