#include "formats/text/convention.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace nightjar {

Convention::Convention(const Words& words, std::string_view hint) : words_(words) {
  if (hint.empty()) return;
  if (hint != words.hints[0] && hint != words.hints[1]) {
    throw InputError(fmt::format("{} is {} or {}, not {}", words.option, words.hints[0], words.hints[1], Quoted(hint)));
  }
  known_ = hint == words.hints[0] ? 0 : 1;
}

void Convention::Show(int way, std::string_view text, size_t line) {
  if (!shown_[way]) shown_[way] = Witness{Quoted(text), line};
}

void Convention::Guess(int guess, bool safe, std::string_view text, size_t line) {
  guessed_[guess] = true;
  if (!safe && !doubtful_) doubtful_ = Witness{Quoted(text), line};
}

bool Convention::Settle(const std::string& name) {
  if (known_) return false;
  const auto& [first, second] = shown_;
  if (first && second) {
    const auto [early, late] = std::minmax(*first, *second, [](auto& a, auto& b) { return a.line < b.line; });
    throw InputError(fmt::format("{}:{}: {} and {} on line {} are written in two ways ({} and {}); use one throughout",
                                 name, late.line, late.text, early.text, early.line, words_.hints[0], words_.hints[1]));
  }
  if (first || second) {
    const int way = first ? 0 : 1;
    known_ = way;
    return guessed_[1 - way];
  }
  if (!doubtful_) return false;
  std::string parameter(words_.option);
  std::replace(parameter.begin(), parameter.end(), '-', '_');
  throw InputError(fmt::format("{0}:{1}: {2} is ambiguous: {3}. Give --{4} {5} or --{4} {6} (in a request, {7}=)", name,
                               doubtful_->line, doubtful_->text, words_.doubt, words_.option, words_.hints[0],
                               words_.hints[1], parameter));
}

}  // namespace nightjar
