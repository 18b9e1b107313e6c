// The [boundary.NAME] tables of a deck.
#pragma once

#include "apps/vms/deck/config.h"
#include "common/deck/keys.h"

namespace tercet::vms {

// The names are those below the face's table.
Keys face_keys(Face& face);

// Adds the faces, with their files and findings. Throws InputError.
void read_faces(TomlDeck& deck, Config& config);

}  // namespace tercet::vms
