// Reading a deck's [mesh]. It opens no file.
#pragma once

#include "apps/bdf/deck/settings.h"

namespace tercet::bdf {

MeshConfig read_mesh(Settings& settings);

}  // namespace tercet::bdf
