#include "tests/cuda_executor/kernel.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <set>

namespace tercet::executor {
namespace {

std::string source_name(Token symbol) {
  std::string name(symbol);
  if (char* demangled = abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr)) {
    name = demangled;
    std::free(demangled);
  }
  name = name.substr(0, std::min(name.find('<'), name.size()));
  for (std::size_t at = name.find('('); at != std::string::npos; at = name.find('(', at + 1)) {
    if (!name.substr(at).starts_with("(anonymous")) name.resize(at);
  }
  return name.substr(name.find_last_of(": ") + 1);
}

// Adds the shared variables and functions that a function uses, directly or not.
void add_symbols(const Module& module, const Function& function, std::set<Token>& symbols) {
  for (const Token token : function.body) {
    if (token.starts_with('%') || token.size() == 1) continue;
    if (module.shared.contains(token)) symbols.insert(token);
    if (module.functions.contains(token) && symbols.insert(token).second) {
      add_symbols(module, module.functions.at(token), symbols);
    }
  }
}

}  // namespace

Kernel::Kernel(const Module& owner, Token symbol)
    : module(owner), function(owner.functions.at(symbol)), name(source_name(symbol)) {
  for (const Variable& parameter : function.parameters) {
    parameter_offsets.push_back(parameter.place(parameter_bytes));
  }
  std::set<Token> symbols;
  add_symbols(module, function, symbols);
  for (const bool is_dynamic : {false, true}) {
    for (const auto& [key, variable] : module.shared) {
      if (symbols.contains(key) && (variable.bytes == 0) == is_dynamic) {
        shared_offsets[key] = variable.place(static_shared_bytes);
      }
    }
  }
  max_dynamic_shared_bytes = std::size_t{48} * 1024 - static_shared_bytes;
}

}  // namespace tercet::executor
