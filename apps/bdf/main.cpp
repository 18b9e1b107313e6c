// tercet-bdf: incompressible flow and a passive scalar on spectral elements.
#include "apps/bdf/benchmarks/bp5.h"
#include "apps/bdf/benchmarks/bps5.h"
#include "apps/bdf/benchmarks/update_benchmark.h"
#include "apps/bdf/cases/flow_case.h"

namespace tercet::bdf {
namespace {

std::unique_ptr<Case> read_case(const std::optional<DeckText>& given,
                                const std::vector<Override>& overrides) {
  const DeckText text = text_or_empty(given);
  TomlDeck deck = open_deck(text, overrides);
  constexpr std::array readers{read_flow_case, read_update_case, read_bp5_case,
                               read_bps5_case};  // by Mode
  std::unique_ptr<Case> problem =
      readers[static_cast<std::size_t>(read_mode(deck))](deck, text.name);
  deck.require_all_taken();
  return problem;
}

}  // namespace
}  // namespace tercet::bdf

int main(int argc, char** argv) {
  using namespace tercet;
  const App app{
      .usage = {.name = "bdf",
                .summary = "Incompressible flow and a passive scalar on spectral elements.",
                .deck = "A TOML deck (default: the Taylor-Green vortex)"},
      .deck_extension = ".toml",
      .read_case = bdf::read_case};
  return run_app(app, argc, argv);
}
