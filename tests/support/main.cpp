#include <gtest/gtest.h>

#include <cstdlib>

#include "tests/support/program.h"

int main(int argc, char** argv) {
  setenv("RC_PARAMS", "seed=1 max_success=200", 0);  // property tests repeat unless asked not to
  tercet::testing::starting_environment();
  ::testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
