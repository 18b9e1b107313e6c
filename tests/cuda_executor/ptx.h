// Splits a module's PTX into tokens, and finds its functions and variables.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace tercet::executor {

using Token = std::string_view;
using Tokens = std::span<const Token>;

struct Variable {
  Token name;
  std::size_t alignment = 0;
  std::size_t bytes = 0;  // 0 for dynamic shared memory

  // Lays it out after the first `used` bytes of some memory, and returns its offset.
  std::size_t place(std::size_t& used) const;
};

struct Function {
  std::vector<Variable> results;
  std::vector<Variable> parameters;
  std::size_t max_threads = 1024;
  Tokens body;
};

struct Module {
  explicit Module(std::string ptx);
  Module(const Module&) = delete;  // the tokens point into the text
  Module& operator=(const Module&) = delete;

  std::string text;
  std::vector<Token> tokens;
  std::unordered_map<Token, Function> functions;
  std::unordered_map<Token, Variable> shared;
  std::unordered_map<Token, std::uint64_t> addresses;  // of .global and .const variables
};

// Removes the tokens up to the first `end`, and returns those before it.
Tokens take_until(Tokens& tokens, Token end);

// Such as ".param .align 8 .b8 name[16]".
Variable read_declaration(Tokens tokens);

// The bits of an integer, or of a floating-point number in hexadecimal.
std::uint64_t read_number(Token token);

}  // namespace tercet::executor
