#include "tests/cuda_executor/ptx.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstring>

#include "tests/cuda_executor/environment.h"
#include "tests/cuda_executor/memory.h"

namespace tercet::executor {
namespace {

bool is_in_word(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '.' ||
         letter == '%' || letter == '$';
}

std::vector<Token> split(std::string_view text) {
  std::vector<Token> tokens;
  while (!text.empty()) {
    std::size_t length = 1;
    if (text.starts_with("//") || text.starts_with(".loc\t") || text.starts_with(".loc ")) {
      length = std::min(text.find('\n'), text.size());  // these end without a semicolon
    } else if (is_in_word(text[0]) || text[0] == '-') {
      while (length < text.size()) {
        const bool has_qualifier = text.substr(length).starts_with("::");  // as in .L2::128B
        if (!has_qualifier && !is_in_word(text[length])) break;
        length += has_qualifier ? 2 : 1;
      }
      tokens.push_back(text.substr(0, length));
    } else if (text[0] > ' ') {
      tokens.push_back(text.substr(0, 1));
    }
    text.remove_prefix(length);
  }
  return tokens;
}

// The size of a type such as ".f64", or 0 for another word.
std::size_t bytes_of_type(Token word) {
  const bool is_type = word.size() > 2 && word[0] == '.' && Token("bfsu").find(word[1]) < 4 &&
                       std::isdigit(static_cast<unsigned char>(word[2])) != 0;
  return is_type ? read_number(word.substr(2)) / 8 : 0;
}

std::vector<Variable> take_parameters(Tokens& tokens) {
  std::vector<Variable> variables;
  if (tokens.front() != "(") return variables;
  for (Tokens list = take_until(tokens, ")").subspan(1); !list.empty();) {
    variables.push_back(read_declaration(take_until(list, ",")));
  }
  return variables;
}

void take_function(Tokens& tokens, Module& module) {
  Function function{.results = take_parameters(tokens)};
  const Token name = tokens.front();
  tokens = tokens.subspan(1);
  function.parameters = take_parameters(tokens);
  for (; tokens.front() != "{"; tokens = tokens.subspan(1)) {
    if (tokens.front() == ";") return;  // only a declaration
    if (tokens.front() != ".maxntid") continue;
    function.max_threads = read_number(tokens[1]);
    for (std::size_t k = 2; tokens[k] == ","; k += 2) {
      function.max_threads *= read_number(tokens[k + 1]);
    }
  }
  std::size_t length = 1;
  for (int depth = 1; depth > 0; ++length) {
    if (tokens[length] == "{") ++depth;
    if (tokens[length] == "}") --depth;
  }
  function.body = tokens.first(length);
  module.functions[name] = function;
}

std::uint64_t allocate_variable(const Variable& variable, Tokens values, std::size_t value_bytes) {
  const std::uint64_t address = allocate_on_device(variable.bytes);
  const std::span bytes(locate(address, variable.bytes), variable.bytes);
  std::ranges::fill(bytes, std::byte{0});
  std::size_t offset = 0;
  for (const Token token : values) {
    if (token == "{" || token == "}" || token == ",") continue;
    const std::uint64_t value = read_number(token);
    std::memcpy(&bytes[offset], &value, value_bytes);
    offset += value_bytes;
  }
  return address;
}

}  // namespace

std::size_t Variable::place(std::size_t& used) const {
  const std::size_t offset = (used + alignment - 1) / alignment * alignment;
  used = offset + bytes;
  return offset;
}

Module::Module(std::string ptx) : text(std::move(ptx)), tokens(split(text)) {
  // This passes through function bodies too, which may declare shared variables.
  for (Tokens rest = tokens; !rest.empty();) {
    const Token word = rest.front();
    rest = rest.subspan(1);
    if (word == ".entry" || word == ".func") {
      take_function(rest, *this);
    } else if (word == ".shared") {
      const Variable variable = read_declaration(take_until(rest, ";"));
      shared[variable.name] = variable;
    } else if (word == ".global" || word == ".const") {
      Tokens values = take_until(rest, ";");
      const Tokens declaration = take_until(values, "=");
      const Variable variable = read_declaration(declaration);
      const Token type = *std::ranges::find_if(declaration, bytes_of_type);
      addresses[variable.name] = allocate_variable(variable, values, bytes_of_type(type));
    }
  }
}

Tokens take_until(Tokens& tokens, Token end) {
  const Tokens taken(tokens.begin(), std::ranges::find(tokens, end));
  tokens = tokens.subspan(std::min(taken.size() + 1, tokens.size()));
  return taken;
}

Variable read_declaration(Tokens tokens) {
  Variable variable;
  for (std::size_t k = 0; k < tokens.size(); ++k) {
    if (tokens[k] == ".align") {
      const std::size_t alignment = read_number(tokens[++k]);
      if (variable.bytes == 0) variable.alignment = alignment;  // else it is a pointer's target's
    } else if (tokens[k] == "[") {
      variable.bytes *= tokens[k + 1] == "]" ? 0 : read_number(tokens[k + 1]);
    } else if (!tokens[k].starts_with('.')) {
      if (variable.name.empty()) variable.name = tokens[k];
    } else if (variable.bytes == 0) {
      variable.bytes = bytes_of_type(tokens[k]);
      variable.alignment = std::max(variable.alignment, variable.bytes);
    }
  }
  return variable;
}

std::uint64_t read_number(Token token) {
  if (token.starts_with('-')) return -read_number(token.substr(1));
  if (token.ends_with('U')) token.remove_suffix(1);
  const bool is_hex = token.size() > 2 && token[0] == '0' && Token("xXdDfF").find(token[1]) < 6;
  std::uint64_t value = 0;
  const char* end = token.data() + token.size();
  const auto result = std::from_chars(&token[is_hex ? 2 : 0], end, value, is_hex ? 16 : 10);
  if (result.ec != std::errc() || result.ptr != end) stop("cannot read {} as a number", token);
  return value;
}

}  // namespace tercet::executor
