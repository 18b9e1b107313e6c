// A position in an MSH file, which reads numbers as text or as bytes.
#pragma once

#include <string>
#include <string_view>

#include "common/base/types.h"

namespace tercet {

// Every call throws InputError if the file does not hold what it asks for.
class MshCursor {
 public:
  MshCursor(std::string_view bytes, const std::string& name) : bytes_(bytes), name_(name) {}

  // From here on, numbers are binary. Reads the marker of the byte order.
  void begin_binary();
  [[nodiscard]] bool is_binary() const { return binary_; }

  // Always text.
  bool at_end();
  bool next_is(char letter) { return !at_end() && bytes_[at_] == letter; }
  std::string_view word();
  std::string_view rest_of_line();
  Index text_integer();
  double text_real();
  void expect(std::string_view wanted);
  void skip_past(std::string_view wanted);

  // The format's int, size_t and double.
  Index int32();
  Index size();
  double real();

  // Returns a count from a header, if the rest of the file could hold that many items.
  [[nodiscard]] Index plausible(Index count, Index numbers_each, std::string_view items) const;

  [[noreturn]] void fail(const std::string& cause) const;

 private:
  template <class T>
  T from_text();
  template <class T>
  T from_bytes();

  std::string_view bytes_;
  const std::string& name_;
  std::size_t at_ = 0;
  bool binary_ = false;
  bool swapped_ = false;
};

}  // namespace tercet
