#include "report/answers/query.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <set>

#include "base/error.h"
#include "base/text.h"

namespace nightjar {
namespace {

constexpr size_t kDateLength = 10;
constexpr std::string_view kNorDate = ", nor a date like 2026-05-04";

// The commit that `key` names, whether or not the branch contains it.
std::optional<std::string> CommitNamed(const AnswerContext& context, const std::string& key) {
  const std::string revision = context.query.Text(key);
  // The line comes first: git also calls a prefix ambiguous if a file's content shares it.
  const CommitLocation location = context.snapshot().line().Find(Lower(revision));
  if (location.state == CommitLocation::State::kAmbiguous) {
    throw InputError(fmt::format("{}: the prefix {} is ambiguous; give more digits", key, Quoted(revision)));
  }
  if (location.Reachable()) return location.commit->id;
  return context.resolve ? context.resolve(revision) : std::nullopt;
}

// Throws unless the branch contains the tag or commit in `key`. `nor` names what else would have done.
CommitLocation Locate(const AnswerContext& context, const std::string& key, std::string_view nor) {
  const Snapshot& snapshot = context.snapshot();
  const std::string revision = context.query.Text(key);
  const auto resolved = CommitNamed(context, key);
  const CommitLocation location = snapshot.line().Find(resolved.value_or(""));
  if (location.Reachable()) return location;

  std::vector<std::string> latest;
  const std::vector<Nightly>& nightlies = snapshot.timeline().Nightlies();
  for (auto one = nightlies.rbegin(); one != nightlies.rend() && latest.size() < 3; ++one) {
    latest.push_back(fmt::format("{} ({})", snapshot.CommitAt(one->place), FormatDate(one->time)));
  }
  const std::string cause = resolved ? fmt::format("is not on {}; name the branch that has it", snapshot.branch())
                                     : fmt::format("is no tag or commit of the clone{}; check it, or fetch", nor);
  throw NotFoundError(fmt::format("{}: {} {}{}{}", key, Quoted(revision), cause,
                                  latest.empty() ? "" : ". The latest measured commits: ", fmt::join(latest, ", ")));
}

}  // namespace

Format ParseFormat(std::string_view name) {
  if (name == "markdown") return Format::kMarkdown;
  if (name == "json") return Format::kJson;
  if (name == "tsv") return Format::kTsv;
  throw InputError(fmt::format("format: {} is not markdown, json or tsv", Quoted(name)));
}

std::string Query::Text(const std::string& key) const {
  const auto found = values.find(key);
  return found == values.end() ? "" : found->second;
}

bool Query::Flag(const std::string& key) const {
  const std::string text = Text(key);
  if (text == "true" || text == "1") return true;
  if (text.empty() || text == "false" || text == "0") return false;
  throw InputError(fmt::format("{}: {} is not true or false", key, Quoted(text)));
}

std::optional<int> Query::Integer(const std::string& key, int least, int most) const {
  const std::string text = Text(key);
  if (text.empty()) return std::nullopt;
  const auto number = ParseInteger(text);
  if (!number || *number < least || *number > most) {
    throw InputError(fmt::format("{}: {} is not a whole number from {} to {}", key, Quoted(text), least, most));
  }
  return static_cast<int>(*number);
}

std::optional<PrNumber> Query::Pull(const std::string& key) const {
  return PrNumber::IfAny(Integer(key, 1, std::numeric_limits<int>::max()));
}

std::vector<PrNumber> Query::PullNumbers(const std::string& key) const {
  std::string text = Text(key);
  std::replace(text.begin(), text.end(), ' ', ',');
  std::set<PrNumber> numbers;
  for (const std::string_view item : Split(text, ',')) {
    if (item.empty()) continue;
    const auto number = ParseInteger(item.substr(item.starts_with('#') ? 1 : 0));
    if (!number || *number < 1 || *number > std::numeric_limits<int>::max()) {
      throw InputError(fmt::format("{}: {} is not a PR number", key, Quoted(item)));
    }
    numbers.emplace(static_cast<int>(*number));
  }
  return {numbers.begin(), numbers.end()};
}

Place AnswerContext::PlaceOf(const std::string& key) const {
  const CommitLocation location = Locate(*this, key, "");
  if (location.OnLine()) return *location.place;
  throw NotFoundError(
      fmt::format("{}: {} is not on the first-parent line of {}, so it has no nightly; it was merged in by {}", key,
                  Quoted(query.Text(key)), snapshot().branch(), snapshot().CommitAt(*location.place)));
}

RangeBound AnswerContext::Moment(const std::string& key) const {
  const std::string text = query.Text(key);
  if (text.empty()) return {};
  const auto time = ParseIsoTime(text);
  return {text, time, time ? std::nullopt : Locate(*this, key, kNorDate).place};
}

RangeBound AnswerContext::Start(const std::string& key) const {
  const std::string text = query.Text(key);
  const auto commit = text.empty() || ParseIsoTime(text) ? std::nullopt : CommitNamed(*this, key);
  if (commit && last_contained && !snapshot().line().Find(*commit).OnLine()) {
    if (const auto fork = last_contained(*commit, snapshot().line())) return {text, std::nullopt, *fork, true};
  }
  return Moment(key);
}

RangeBound AnswerContext::End(const std::string& key) const {
  RangeBound bound = Start(key);
  if (bound.label.empty()) bound.place = snapshot().line().Tip();
  if (bound.time && bound.label.size() == kDateLength) *bound.time += kSecondsPerDay - 1;
  return bound;
}

}  // namespace nightjar
