// mode = "bp5": CEED's bake-off problem 5, a fixed count of Jacobi CG iterations on -lap u = 1.
#pragma once

#include "apps/bdf/deck/deck.h"

namespace tercet::bdf {

// `name` is the deck's. Throws InputError.
std::unique_ptr<Case> read_bp5_case(TomlDeck& deck, const std::string& name);

}  // namespace tercet::bdf
