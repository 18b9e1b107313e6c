// tercet-hydro: the CloverLeaf scheme for the two-dimensional Euler equations.
#include "apps/hydro/hydro_case.h"
#include "apps/hydro/output/simulation.h"

int main(int argc, char** argv) {
  using namespace tercet;
  const App app{
      .usage = {.name = "hydro",
                .summary = "Two-dimensional compressible flow with CloverLeaf's scheme and decks.",
                .deck = "A CloverLeaf deck (default: clover.in, or else test problem 1)",
                .own_paths = {{hydro::out_flag, "FILE", "Write this in place of clover.out"},
                              {hydro::dump_flag, "DIR",
                               "Write every field as text after every step"}}},
      .default_deck = hydro::default_deck,
      .deck_extension = ".in",
      .read_case = hydro::read_case};
  return run_app(app, argc, argv);
}
