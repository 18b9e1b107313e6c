// A TOML deck with its --set overrides, as a flat list of dotted keys.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "common/deck/expression.h"
#include "common/deck/sampling.h"

namespace tercet {

// Where a setting stands, for messages. It is no part of the problem.
struct Origin {
  std::string text;
  bool operator==(const Origin& /*other*/) const { return true; }
};

// Each reader throws InputError with the file, the line, the key and what it should have been.
class DeckValue {
 public:
  std::variant<double, bool, std::string, std::vector<DeckValue>> content;
  std::string origin;                              // "deck.toml:7: fluid.density"
  std::filesystem::path folder;                    // the deck's
  std::shared_ptr<const Definitions> definitions;  // the names that its formulas may use
  bool is_override = false;                        // by --set, or by an ensemble
  bool is_in_deck = true;                          // and not on the command line
  bool is_default = false;                         // see TomlDeck::add_defaults()

  [[nodiscard]] FormulaText as_formula() const;
  // Text is taken as a constant formula.
  [[nodiscard]] double number() const;
  [[nodiscard]] double positive() const;
  [[nodiscard]] double non_negative() const;
  [[nodiscard]] Index whole(Index least, Index most) const;
  [[nodiscard]] bool truth() const;
  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] std::size_t choice(std::span<const std::string_view> names) const;
  [[nodiscard]] const std::vector<DeckValue>& list(std::size_t count) const;
  [[nodiscard]] Point point() const;
  // Relative to the deck, or on the command line to the working directory. There, a bare name
  // that the working directory lacks may lie beside the deck.
  [[nodiscard]] std::filesystem::path path() const;

  // `complaint` reads on from the key: "must be positive".
  [[noreturn]] void reject(const std::string& complaint) const;
};

class TomlDeck {
 public:
  // Throws InputError, also for a key that matches none of `app_keys`, in which * is any name.
  TomlDeck(std::string_view text, const std::string& name, std::span<const Override> overrides,
           std::span<const std::string_view> app_keys);

  // Whether the deck or an override gives it.
  [[nodiscard]] bool has(const std::string& key) const {
    return entries_.contains(key) && !entries_.at(key).value.is_default;
  }

  // Null if the key is absent.
  const DeckValue* take(const std::string& key);

  // `place` is that of the table which needs the key.
  const DeckValue& require(const std::string& key, const std::string& place);

  // At most one of two alternatives. An override displaces the other one from the file.
  std::pair<const DeckValue*, const DeckValue*> take_either(const std::string& first,
                                                            const std::string& second);

  // The names of the tables or keys directly below a table, each with where it was first seen.
  [[nodiscard]] const std::map<std::string, std::string>& names_below(const std::string& table);

  // Adds a name that this deck's formulas may use, unless the deck defines it.
  void define(const std::string& name, const FormulaText& formula) {
    definitions_->emplace(name, formula);
  }

  // Takes from another deck the values and definitions that this one lacks, but for some keys.
  void add_defaults(TomlDeck defaults, std::span<const std::string> left_out = {});

  // Throws unless every definition is valid, used or not.
  void check_definitions() const { Expression::check(*definitions_); }

  // The [ensemble] table, which every deck may have.
  EnsembleRequest take_ensemble();

  // Throws if a key was never taken, since the other settings leave it without effect.
  void require_all_taken() const;

 private:
  struct Entry {
    DeckValue value;
    bool taken = false;
  };
  class Loader;

  std::shared_ptr<Definitions> definitions_ = std::make_shared<Definitions>();
  std::map<std::string, Entry> entries_;
  std::map<std::string, std::map<std::string, std::string>> children_;
};

}  // namespace tercet
