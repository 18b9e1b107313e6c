// tercet-vms: explicit variational multiscale flow on tetrahedra.
#include "apps/vms/vms_case.h"

int main(int argc, char** argv) {
  using namespace tercet;
  const App app{
      .usage =
          {.name = "vms",
           .summary =
               "Incompressible flow on tetrahedra by an explicit variational multiscale method.",
           .deck = "A TOML deck (default: flow in a square duct)"},
      .deck_extension = ".toml",
      .read_case = vms::read_case};
  return run_app(app, argc, argv);
}
