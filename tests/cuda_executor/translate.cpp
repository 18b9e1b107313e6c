// Turns a kernel's tokens into instructions.
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <optional>
#include <ranges>

#include "tests/cuda_executor/environment.h"
#include "tests/cuda_executor/kernel.h"
#include "tests/cuda_executor/memory.h"

namespace tercet::executor {
namespace {

class Translator {
 public:
  explicit Translator(const Kernel& kernel) : kernel_(kernel) {
    builtins_ = {{"%tid.x", thread_row},       {"%laneid", lane_row},
                 {"%ntid.x", block_size_row},  {"%ctaid.x", block_row},
                 {"%nctaid.x", grid_size_row}, {"WARP_SZ", constant(warp_size)},
                 {"_", new_row(false)}};
    for (const auto& [name, offset] : kernel.shared_offsets) builtins_[name] = constant(offset);
    for (const auto& [name, at] : kernel.module.addresses) builtins_[name] = constant(at);
  }

  Code translate() {
    Names parameters;
    for (const std::size_t offset : kernel_.parameter_offsets) {
      const Token name = kernel_.function.parameters[parameters.size()].name;
      parameters[name] = constant(parameter_window + offset);
    }
    add_function(kernel_.function, parameters);
    code_.instructions.push_back({.flow = Flow::exit});
    share_rows(code_, holds_real_);
    return std::move(code_);
  }

 private:
  using Names =
      std::unordered_map<Token, std::uint32_t>;  // their rows; a variable's has its address

  struct Scope {
    Names names;
    std::size_t local_bytes_outside = 0;
  };

  // One inlined copy of a function.
  struct Frame {
    std::vector<Scope> scopes;
    std::unordered_map<Token, bool> families;  // "%fd" for %fd<9>, and whether they hold reals
    std::unordered_map<Token, std::size_t> labels;
    std::vector<std::pair<std::size_t, Token>> branches;
  };

  void add_function(const Function& function, const Names& parameters) {
    if (++depth_ > 64) stop("kernel {} is recursive, which cannot be executed", kernel_.name);
    Frame frame{.scopes = {{parameters}}};
    for (Tokens rest = function.body; !rest.empty();) {
      if (rest[0] == "{") {
        frame.scopes.push_back({.local_bytes_outside = local_bytes_});
        rest = rest.subspan(1);
      } else if (rest[0] == "}") {
        local_bytes_ = frame.scopes.back().local_bytes_outside;
        frame.scopes.pop_back();
        rest = rest.subspan(1);
      } else if (rest[1] == ":") {
        frame.labels[rest[0]] = code_.instructions.size();
        rest = rest.subspan(2);
      } else {
        add_statement(frame, take_until(rest, ";"));
      }
    }
    frame.labels["ret"] = code_.instructions.size();
    for (const auto& [index, label] : frame.branches) {
      code_.instructions[index].offset = frame.labels.at(label);
    }
    --depth_;
  }

  void add_statement(Frame& frame, Tokens statement) {
    if (statement.empty() || statement[0] == ".pragma" || statement[0] == ".shared") return;
    if (statement[0] == ".reg") {
      declare_registers(frame, statement);
    } else if (statement[0] == ".local" || statement[0] == ".param") {
      const Variable variable = read_declaration(statement);
      frame.scopes.back().names[variable.name] =
          constant(local_window + variable.place(local_bytes_));
      code_.local_bytes = std::max(code_.local_bytes, local_bytes_);
    } else if (statement[0] == "call" || statement[0] == "call.uni") {
      add_call(frame, statement.subspan(1));
    } else if (!add_instruction(frame, statement)) {
      stop("kernel {} has an unknown instruction: {}", kernel_.name, fmt::join(statement, " "));
    }
  }

  void declare_registers(Frame& frame, Tokens statement) {
    const bool is_real = statement[1].starts_with(".f");
    for (Tokens list = statement.subspan(2); !list.empty();) {
      const Tokens item = take_until(list, ",");
      if (item.size() > 1) {
        frame.families[item[0]] = is_real;
      } else {
        frame.scopes.back().names[item[0]] = new_row(is_real);
      }
    }
  }

  // "(result), function, (arguments)", where the callee's variables become the caller's.
  void add_call(Frame& frame, Tokens operands) {
    std::vector<std::uint32_t> rows;
    Token name;
    for (const Token token : operands) {
      if (const auto row = row_of(frame, token)) {
        rows.push_back(*row);
      } else if (token != "(" && token != ")" && token != ",") {
        name = token;
      }
    }
    const auto callee = kernel_.module.functions.find(name);
    if (callee == kernel_.module.functions.end()) {
      stop("kernel {} calls {}, which has no PTX", kernel_.name, name);
    }
    Names bound;
    for (const auto& variables : {callee->second.results, callee->second.parameters}) {
      for (const Variable& variable : variables)
        bound.emplace(variable.name, rows.at(bound.size()));
    }
    add_function(callee->second, bound);
  }

  bool add_instruction(Frame& frame, Tokens tokens) {
    Instruction instruction;
    if (tokens[0] == "@") {
      instruction.is_guarded = true;
      instruction.is_guard_negated = tokens[1] == "!";
      tokens = tokens.subspan(instruction.is_guard_negated ? 2 : 1);
      const auto guard = row_of(frame, tokens[0]);
      if (!guard) return false;
      instruction.guard = *guard;
      tokens = tokens.subspan(1);
    }
    const Token opcode = tokens[0];
    if (opcode.starts_with("prefetch")) return true;
    if (opcode == "bra" || opcode == "bra.uni" || opcode == "ret") {
      instruction.flow = Flow::branch;
      frame.branches.emplace_back(code_.instructions.size(), tokens.back());
    } else if (opcode == "exit") {
      instruction.flow = Flow::exit;
    } else if (!add_operands(frame, tokens.subspan(1), instruction) ||
               !(decode_arithmetic(opcode, instruction) || decode_access(opcode, instruction) ||
                 decode_cooperation(opcode, instruction))) {
      return false;
    }
    code_.instructions.push_back(instruction);
    return true;
  }

  // The first operand holds the results, unless it is an address or the only one.
  bool add_operands(Frame& frame, Tokens tokens, Instruction& instruction) {
    bool is_in_vector = false;
    for (std::size_t k = 0; k < tokens.size(); ++k) {
      const Token token = tokens[k];
      if (token == "{" || token == "}") {
        is_in_vector = token == "{";
      } else if (token == ",") {
        if (!is_in_vector && tokens[0] != "[" && instruction.result_count == 0) {
          instruction.result_count = instruction.row_count;
        }
      } else if (token == "+") {
        instruction.offset = read_number(tokens[++k]);
      } else if (token != "[" && token != "]" && token != "|") {
        const auto row = row_of(frame, token);
        if (!row || instruction.row_count == instruction.rows.size()) return false;
        instruction.rows[instruction.row_count++] = *row;
      }
    }
    return true;
  }

  std::optional<std::uint32_t> row_of(Frame& frame, Token token) {
    if (token[0] == '-' || std::isdigit(static_cast<unsigned char>(token[0])) != 0) {
      return constant(read_number(token));
    }
    for (const Scope& scope : std::views::reverse(frame.scopes)) {
      const auto found = scope.names.find(token);
      if (found != scope.names.end()) return found->second;
    }
    const auto family = frame.families.find(token.substr(0, token.find_first_of("0123456789")));
    if (family != frame.families.end()) {
      return frame.scopes.front().names[token] = new_row(family->second);
    }
    if (builtins_.contains(token)) return builtins_.at(token);
    return std::nullopt;
  }

  std::uint32_t new_row(bool is_real) {
    holds_real_.push_back(is_real);
    return code_.row_count++;
  }

  std::uint32_t constant(std::uint64_t value) {
    const auto [place, is_new] = constants_.try_emplace(value, code_.row_count);
    if (is_new) code_.constants.emplace_back(new_row(false), value);
    return place->second;
  }

  const Kernel& kernel_;
  Code code_;
  std::vector<bool> holds_real_ = std::vector<bool>(special_row_count);
  std::unordered_map<std::uint64_t, std::uint32_t> constants_;
  Names builtins_;
  std::size_t local_bytes_ = 0;
  int depth_ = 0;
};

}  // namespace

Code translate(const Kernel& kernel) { return Translator(kernel).translate(); }

}  // namespace tercet::executor
