#include "bot/publish/chat_line.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "analysis/review/series_patterns.h"
#include "base/markdown.h"
#include "base/text.h"
#include "report/posts/replies.h"

namespace nightjar {
namespace {

using VerbName = std::pair<std::string_view, ChatLine::Verb>;

// The first name of each is the one that replies use.
constexpr std::array<VerbName, 13> kVerbNames = {{{"help", ChatLine::Verb::kHelp},
                                                  {"", ChatLine::Verb::kHelp},
                                                  {"recheck", ChatLine::Verb::kRecheck},
                                                  {"run", ChatLine::Verb::kRun},
                                                  {"reopen", ChatLine::Verb::kReopen},
                                                  {"ack", ChatLine::Verb::kAck},
                                                  {"not-mine", ChatLine::Verb::kNotMine},
                                                  {"not_mine", ChatLine::Verb::kNotMine},
                                                  {"blame", ChatLine::Verb::kBlame},
                                                  {"noise", ChatLine::Verb::kNoise},
                                                  {"dismiss", ChatLine::Verb::kNoise},
                                                  {"mute", ChatLine::Verb::kMute},
                                                  {"retire", ChatLine::Verb::kRetire}}};

// The words of a reason with single spaces between and around them, and "not" for "isn't" and the like.
std::string PlainWords(std::string_view reason) {
  std::string plain = " ";
  for (const std::string& word : WordsOf(reason)) {
    const bool negates = word == "t" || word == "isnt" || word == "wasnt" || word == "didnt";
    plain += (negates ? "not" : word) + " ";
  }
  return plain;
}

}  // namespace

std::string ChatLine::Command() const {
  const auto* named = std::ranges::find(kVerbNames, verb, &VerbName::second);
  return fmt::format("{}{}", undo ? "undo " : "", named == kVerbNames.end() ? "" : named->first);
}

ChatLine ReadChatLine(std::string_view line) {
  ChatLine read{.rest = std::string(Trim(OneLine(line)))};
  std::string word = Lower(TakeWord(read.rest));
  read.undo = word == "undo";
  if (read.undo) word = Lower(TakeWord(read.rest));
  if (word == "not") word += "-" + Lower(TakeWord(read.rest));
  const auto* named = std::ranges::find(kVerbNames, word, &VerbName::first);
  if (named != kVerbNames.end()) read.verb = named->second;
  return read;
}

std::string TakeWord(std::string& text) {
  const size_t fence = std::min(text.find_first_not_of('`'), text.size());
  const size_t close = fence == 0 ? std::string::npos : text.find(text.substr(0, fence), fence);
  std::string word;
  size_t end = 0;
  if (close == std::string::npos) {
    end = std::min(text.find(' '), text.size());
    if (end > 1 && (text[end - 1] == ':' || text[end - 1] == ',')) --end;
    word = text.substr(0, end);
  } else {
    word = Trim(std::string_view(text).substr(fence, close - fence));
    end = close + fence;
  }
  if (end < text.size() && (text[end] == ':' || text[end] == ',')) ++end;
  text = std::string(Trim(std::string_view(text).substr(end)));
  return word;
}

std::optional<PrNumber> TakePull(std::string& text, bool needs_sign) {
  std::string rest = text;
  const std::string word = TakeWord(rest);
  if (needs_sign && !word.starts_with('#')) return std::nullopt;
  const auto number = ParseInteger(std::string_view(word).substr(word.starts_with('#') ? 1 : 0));
  if (!(number > 0 && number <= std::numeric_limits<int>::max())) return std::nullopt;
  text = std::move(rest);
  return PrNumber(static_cast<int>(*number));
}

std::string TakeSeries(std::string& text, const Catalog& catalog, const std::function<bool(std::string_view)>& known) {
  constexpr int kMostWords = 8;
  const bool quoted = text.starts_with('`');
  std::string pattern = TakeWord(text);
  std::string longer = pattern;
  std::string rest = text;
  for (int words = 2; words <= kMostWords && !rest.empty(); ++words) {
    longer += " " + TakeWord(rest);
    if (!known(longer) && MatchSeries(catalog, longer).empty()) continue;
    pattern = longer;
    text = rest;
  }
  rest = text;
  const std::string next = TakeWord(rest);
  const bool names_metric = !next.empty() && (!quoted || text.starts_with('`')) && ResemblesMetric(catalog, next);
  return names_metric ? pattern + " " + next : pattern;
}

std::optional<Time> TakeUntil(std::string& text) {
  constexpr std::string_view kUntil = " until ";
  const std::string padded = " " + Lower(text) + " ";
  for (size_t at = padded.find(kUntil); at != std::string::npos; at = padded.find(kUntil, at + 1)) {
    std::string after(Trim(std::string_view(text).substr(at + Trim(kUntil).size())));
    std::string date = TakeWord(after);
    if (date.ends_with('.')) date.pop_back();
    if (const auto until = ParseIsoTime(date)) {
      text = std::string(Trim(text.substr(0, at).append(after)));
      return until;
    }
    const bool meant_as_date = at == 0 || (!date.empty() && date.front() >= '0' && date.front() <= '9');
    if (meant_as_date) throw Objection(Objection::Kind::kBadDate);
  }
  return std::nullopt;
}

bool DisownsRegression(std::string_view reason) {
  constexpr std::array kAnywhere = {" not mine ",        " notmine ",      " not ours ",          " not my fault ",
                                    " not our fault ",   " not my pr ",    " not my change ",     " not my commit ",
                                    " not my code ",     " not my patch ", " not my regression ", " not this pr ",
                                    " not this change ", " not from my ",  " not from this ",     " not cause this ",
                                    " not me ",          " not the cause "};
  // These disown only what they go on to name.
  constexpr std::array kLeads = {" not caused by ", " not due to ", " not related to ", " unrelated to ",
                                 " nothing to do with "};
  constexpr std::array kOwners = {"me ", "my ", "us ", "our ", "this "};
  const std::string plain = PlainWords(reason);
  const auto holds = [&](const std::string& phrase) { return plain.find(phrase) != std::string::npos; };
  const auto leads_to_owner = [&](const std::string& lead) {
    return std::ranges::any_of(kOwners, [&](const char* owner) { return holds(lead + owner); });
  };
  return plain == " unrelated " || plain == " not related " || std::ranges::any_of(kAnywhere, holds) ||
         std::ranges::any_of(kLeads, leads_to_owner);
}

}  // namespace nightjar
