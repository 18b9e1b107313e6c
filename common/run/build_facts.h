// What a report says of the build. common/CMakeLists.txt writes the values.
#pragma once

namespace tercet {

struct BuildFacts {
  const char* compiler;
  const char* flags;  // of the kernels
  const char* commit;
};

extern const BuildFacts build_facts;

}  // namespace tercet
