// A VMS deck, as the shared driver sees it.
#pragma once

#include "common/run/app.h"

namespace tercet::vms {

std::unique_ptr<Case> read_case(const std::optional<DeckText>& deck,
                                const std::vector<Override>& overrides);

}  // namespace tercet::vms
