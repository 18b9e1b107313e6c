// A file system whose fallocate fails with the code in MOCK_FALLOCATE_ERROR. Lustre has returned
// the kernel's own 524, ENOTSUPP, where it cannot reserve space (LU-14301).
#include <sys/types.h>

#include <cerrno>
#include <cstdlib>
#include <string>

extern "C" int fallocate(int /*descriptor*/, int /*mode*/, off_t /*offset*/, off_t /*bytes*/) {
  const char* code = std::getenv("MOCK_FALLOCATE_ERROR");
  errno = code != nullptr ? std::stoi(code) : EOPNOTSUPP;
  return -1;
}
