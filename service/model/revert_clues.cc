#include "model/revert_clues.h"

#include <algorithm>

#include "base/text.h"
#include "model/pull_request.h"
#include "model/results.h"

namespace nightjar {
namespace {

// `word` is in lower case. Takes it off the front of `text`, if it stands there in any case.
bool TakeWord(std::string_view& text, std::string_view word) {
  const auto same = [](char letter, char lower) { return letter == lower || (letter >= 'A' && letter + 32 == lower); };
  if (text.size() < word.size() || !std::equal(text.begin(), text.begin() + word.size(), word.begin(), same)) {
    return false;
  }
  text.remove_prefix(word.size());
  return true;
}

void SkipAnyOf(std::string_view& text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
}

bool SpeaksOfAPart(std::string_view text) {
  return std::ranges::any_of(WordsOf(text), [](const std::string& word) {
    return word == "part" || word == "parts" || word == "partial" || word == "partially" || word == "partly";
  });
}

// Quotes inside a title are not escaped, so the outermost two count.
std::optional<std::string_view> InQuotes(std::string_view text) {
  const size_t close = text.rfind('"');
  if (!text.starts_with('"') || close <= 1) return std::nullopt;
  return text.substr(1, close - 1);
}

// `line` is in lower case.
void ReadRevertedCommit(std::string_view line, RevertClues& clues) {
  constexpr std::string_view kLead = "this reverts commit ";
  const size_t lead = line.find(kLead);
  if (lead == std::string_view::npos) return;
  line.remove_prefix(lead + kLead.size());
  const std::string_view hash = line.substr(0, line.find_first_not_of("0123456789abcdef"));
  // `git revert --reference` puts the other commit's subject in brackets.
  if (IsCommitPrefix(hash) && !SpeaksOfAPart(line.substr(0, line.find_first_of("(.")))) {
    clues.commits.emplace_back(hash);
  }
}

// `line` is in lower case. It must begin with the words, since a dependency's quoted release notes have them too.
void ReadRevertedPulls(std::string_view line, std::string_view repository, RevertClues& clues) {
  TakeWord(line, "this ");
  if (!TakeWord(line, "reverts ") && !TakeWord(line, "revert ")) return;
  if (SpeaksOfAPart(line.substr(0, line.find_first_of("(:\"")))) return;
  for (const std::string_view word : Split(line, ' ')) {
    if (word == "and" || word == "pr") continue;
    const size_t hash = word.find('#');
    const auto number = hash == std::string_view::npos ? std::nullopt : LeadingPullNumber(word.substr(hash + 1));
    const std::string_view named = word.substr(0, hash);
    if (!number || (!named.empty() && named.find('/') == std::string_view::npos)) return;
    if (named.empty() || repository.empty() || named == Lower(repository)) clues.pulls.push_back(*number);
    if (word.ends_with('.') || word.ends_with(':')) return;
  }
}

}  // namespace

RevertClues ReadRevertClues(std::string_view text, std::string_view repository) {
  RevertClues clues;
  if (text.find("evert") == std::string_view::npos) return clues;
  const std::string lowered = Lower(text);
  for (const std::string_view line : Split(lowered, '\n')) {
    ReadRevertedCommit(line, clues);
    ReadRevertedPulls(Trim(line), repository, clues);
  }
  return clues;
}

bool IsPartialRevert(std::string_view title) {
  const std::string_view before = title.substr(0, title.find('"'));
  if (before.find("evert") == std::string_view::npos) return false;
  const bool quotes = before.size() < title.size();
  return SpeaksOfAPart(before) || (quotes && SpeaksOfAPart(title.substr(title.rfind('"'))));
}

std::optional<std::string_view> RevertedTitle(std::string_view title) {
  // A tag may come first, as in `[1.2] Revert "TITLE"` and `fix: revert "TITLE"`.
  if (title.starts_with('[')) title.remove_prefix(title.find(']') + 1);
  SkipAnyOf(title, " ");
  if (!TakeWord(title, "revert")) {
    title.remove_prefix(std::min(title.find(' '), title.size()));
    if (title.empty() || title.data()[-1] != ':' || !TakeWord(title, " revert")) return std::nullopt;
  }
  SkipAnyOf(title, ": ");
  return InQuotes(title);
}

std::optional<PrNumber> RevertedByBranch(std::string_view branch) {
  if (!TakeWord(branch, "revert-")) return std::nullopt;
  const size_t end = branch.find_first_not_of("0123456789");
  return end != std::string_view::npos && branch[end] == '-' ? LeadingPullNumber(branch) : std::nullopt;
}

std::optional<std::string_view> RelandedTitle(std::string_view title) {
  TakeWord(title, "[");
  const auto take = [&](std::string_view word) { return TakeWord(title, word); };
  if (!take("reland") && !take("re-land") && !take("reapply") && !take("re-apply")) return std::nullopt;
  if (title.find_first_of(":] ") != 0) return std::nullopt;
  SkipAnyOf(title, ":] ");
  TakeWord(title, "of ");
  return InQuotes(title).value_or(title);
}

}  // namespace nightjar
