// The [boundary.NAME] tables of a deck.
#pragma once

#include "apps/vms/deck/config.h"

namespace tercet::vms {

// Throws InputError, naming the place of the table, if the key is absent.
const DeckValue& required_value(TomlDeck& deck, const std::string& key, const std::string& place);

// Adds the faces, with their files and findings, to a config that has its timing. Throws
// InputError.
void read_faces(TomlDeck& deck, Config& config);

}  // namespace tercet::vms
