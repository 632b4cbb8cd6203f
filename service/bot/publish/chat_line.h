#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "analysis/history/catalog.h"

// Reads what follows "/nightjar". Each Take function removes what it returns from `text`, and the reason is what is
// left.
namespace nightjar {

struct ChatLine {
  enum class Verb : uint8_t {
    kUnknown,
    kHelp,
    kRecheck,
    kRun,
    kReopen,
    kAck,
    kNotMine,
    kBlame,
    kNoise,
    kMute,
    kRetire
  };

  Verb verb = Verb::kUnknown;
  bool undo = false;
  std::string rest;

  // As it should be typed, such as "undo not-mine".
  std::string Command() const;
};

ChatLine ReadChatLine(std::string_view line);

// Without its backticks, or the colon or comma after it. Empty at the end.
std::string TakeWord(std::string& text);
// "#12". Without `needs_sign`, also "12".
std::optional<PrNumber> TakePull(std::string& text, bool needs_sign);
// A name may hold spaces, so this takes the most words that match a series or are `known`. If none do, or the next word
// looks like a misspelt metric, it returns a pattern that matches nothing rather than one that matches too much.
std::string TakeSeries(std::string& text, const Catalog& catalog, const std::function<bool(std::string_view)>& known);
// "until DATE", wherever it stands. Throws Objection if `text` starts with "until" and no date follows.
std::optional<Time> TakeUntil(std::string& text);

// True for a reason such as "not mine" or "this isn't my change".
bool DisownsRegression(std::string_view reason);

}  // namespace nightjar
