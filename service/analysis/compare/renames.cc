#include "analysis/compare/renames.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

namespace nightjar {
namespace {

// These bound the work: at most so many old names are each held against so many new ones, by so many bytes.
constexpr size_t kMostOldNames = 20;
constexpr size_t kMostNewNames = 1000;
constexpr size_t kMostNameBytes = 200;
// A pair needs alike names and values of one size; or, if nothing else came or went, values that nearly agree.
constexpr double kAlikeNames = 0.5;
constexpr double kAlikeValues = 0.5;
constexpr double kSameValues = 0.9;
// From this many scenarios on, one entry with a star is suggested for them all.
constexpr size_t kLeastForPattern = 3;

using Rename = std::pair<std::string, std::string>;
// A scenario's values, by backend, testbed and metric.
using ScenarioValues = std::map<std::tuple<std::string_view, std::string_view, std::string_view>, double>;

struct Turnover {
  std::map<std::string_view, ScenarioValues> vanished;
  std::map<std::string_view, ScenarioValues> appeared;
  std::set<std::string_view> stayed;
};

Turnover FindTurnover(const Snapshot& snapshot, std::span<const Row> rows, Place last) {
  Turnover turnover;
  const auto note = [&](auto& scenarios, const SeriesInfo& series, double value) {
    // In an entry, a star would not stand for itself.
    if (series.scenario.find('*') != std::string::npos) return;
    scenarios[series.scenario][{series.backend, series.testbed, series.metric}] = value;
  };
  for (const Row& row : rows) {
    const SeriesInfo& series = snapshot.catalog()[row.series];
    if (!series.band) continue;
    if (row.notes.Has(Note::kMissing)) note(turnover.vanished, series, *row.pre);
    if (row.notes.Has(Note::kNew) && row.post_place <= last) note(turnover.appeared, series, *row.post);
  }
  if (turnover.vanished.empty() || turnover.appeared.empty()) return {};
  for (const Row& row : rows) {
    const SeriesInfo& series = snapshot.catalog()[row.series];
    if (!row.compared || !series.band) continue;
    turnover.stayed.insert(series.scenario);
    turnover.vanished.erase(series.scenario);
    turnover.appeared.erase(series.scenario);
  }
  return turnover;
}

// Sorted.
std::vector<int> Bigrams(std::string_view name) {
  const std::string text = Lower(name.substr(name.size() - std::min(name.size(), kMostNameBytes)));
  std::vector<int> bigrams;
  for (size_t i = 1; i < text.size(); ++i) {
    bigrams.push_back(static_cast<unsigned char>(text[i - 1]) << 8 | static_cast<unsigned char>(text[i]));
  }
  std::ranges::sort(bigrams);
  return bigrams;
}

double Dice(const std::vector<int>& a, const std::vector<int>& b) {
  std::vector<int> shared;
  std::ranges::set_intersection(a, b, std::back_inserter(shared));
  return shared.empty() ? 0 : 2.0 * shared.size() / (a.size() + b.size());
}

// The mean ratio of the smaller value to the larger, over the first series that both have. 0 if they have none.
double ValueLikeness(const ScenarioValues& before, const ScenarioValues& after) {
  constexpr int kMostSeries = 8;
  double sum = 0;
  int tried = 0;
  int shared = 0;
  for (const auto& [key, value] : before) {
    if (tried++ == kMostSeries) break;
    const auto other = after.find(key);
    if (other == after.end()) continue;
    const double larger = std::max(std::abs(value), std::abs(other->second));
    sum += larger == 0 ? 1 : std::max(0.0, 1 - std::abs(value - other->second) / larger);
    ++shared;
  }
  return shared == 0 ? 0 : sum / shared;
}

// Greedy matching: the best pairs first, each name once.
std::vector<Rename> PairUp(const Turnover& turnover) {
  const bool only_pair = turnover.vanished.size() == 1 && turnover.appeared.size() == 1;
  std::vector<std::vector<int>> new_bigrams;
  for (const auto& [name, values] : turnover.appeared) {
    if (new_bigrams.size() == kMostNewNames) break;
    new_bigrams.push_back(Bigrams(name));
  }
  std::vector<std::tuple<double, std::string_view, std::string_view>> candidates;
  size_t tried = 0;
  for (const auto& [old_name, old_values] : turnover.vanished) {
    if (tried++ == kMostOldNames) break;
    const std::vector<int> old_bigrams = Bigrams(old_name);
    auto appeared = turnover.appeared.begin();
    for (size_t i = 0; i < new_bigrams.size(); ++i, ++appeared) {
      const double values = ValueLikeness(old_values, appeared->second);
      if (values < kAlikeValues) continue;
      const double names = Dice(old_bigrams, new_bigrams[i]);
      if (names < kAlikeNames && !(only_pair && values >= kSameValues)) continue;
      candidates.emplace_back(-(names + values), old_name, appeared->first);
    }
  }
  std::ranges::sort(candidates);
  std::vector<Rename> renames;
  std::set<std::string_view> taken;
  for (const auto& [rank, from, to] : candidates) {
    if (taken.contains(from) || taken.contains(to)) continue;
    taken.insert({from, to});
    renames.emplace_back(from, to);
  }
  return renames;
}

// The entries that keep the names' common start, or their common end, as a star. They cut between words.
std::vector<Rename> PatternsOf(const Rename& rename) {
  const auto& [from, to] = rename;
  const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c >= 0x80; };
  size_t start = std::ranges::mismatch(from, to).in1 - from.begin();
  while (start > 0 && start < from.size() && in_word(from[start])) --start;
  size_t end = std::mismatch(from.rbegin(), from.rend(), to.rbegin(), to.rend()).first - from.rbegin();
  while (end > 0 && end < from.size() && in_word(from[from.size() - end - 1])) --end;
  return {{"*" + from.substr(start), "*" + to.substr(start)},
          {from.substr(0, from.size() - end) + "*", to.substr(0, to.size() - end) + "*"}};
}

// True if it gives several vanished scenarios names that appeared, and renames nothing else.
bool Fits(const Rules& with_pattern, const Turnover& turnover) {
  const auto untouched = [&](std::string_view name) { return with_pattern.RenamedScenario(std::string(name)) == name; };
  size_t joined = 0;
  for (const auto& [name, values] : turnover.vanished) {
    joined += turnover.appeared.count(with_pattern.RenamedScenario(std::string(name)));
  }
  return joined >= kLeastForPattern && std::ranges::all_of(turnover.stayed, untouched) &&
         std::ranges::all_of(turnover.appeared, [&](const auto& entry) { return untouched(entry.first); });
}

void Generalise(const Turnover& turnover, std::vector<Rename>& renames) {
  for (const Rename& pattern : PatternsOf(renames.front())) {
    const Rules with_pattern{.renames = {pattern}};
    if (!Fits(with_pattern, turnover)) continue;
    std::erase_if(renames, [&](const Rename& one) {
      return turnover.appeared.contains(with_pattern.RenamedScenario(one.first));
    });
    renames.insert(renames.begin(), pattern);
    return;
  }
}

}  // namespace

void SuggestRenames(const Snapshot& snapshot, std::span<const Row> rows, Place last, std::vector<Caveat>& caveats) {
  const auto missing = std::ranges::find_if(caveats, [](const Caveat& caveat) {
    const auto* of_series = std::get_if<SeriesCaveat>(&caveat);
    return of_series != nullptr && of_series->kind == SeriesCaveat::Kind::kMissing;
  });
  if (missing == caveats.end()) return;
  const Turnover turnover = FindTurnover(snapshot, rows, last);
  std::vector<Rename> renames = PairUp(turnover);
  if (renames.empty()) return;
  Generalise(turnover, renames);
  caveats.insert(missing + 1, LikelyRenames{std::move(renames)});
}

}  // namespace nightjar
