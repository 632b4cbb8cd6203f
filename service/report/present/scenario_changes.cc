#include "report/present/scenario_changes.h"

#include <fmt/format.h>

#include <map>
#include <tuple>

#include "base/markdown.h"
#include "report/present/quantities.h"

namespace nightjar {
namespace {

struct ListedWindow {
  const Assessment* first = nullptr;  // The first of the listed PRs in it.
  std::vector<PrNumber> listed;
};

// One item for each scenario, with the changes of all its judged metrics.
std::vector<View> ScenariosIn(const Catalog& catalog, const Adjacent& adjacent, const Window& window) {
  std::vector<std::pair<std::string, std::string>> lines;
  for (const Row& row : adjacent.rows) {
    const SeriesInfo& series = catalog[row.series];
    if (!IsJudged(row.status) || !window.Holds(row, series)) continue;
    const std::string scenario = ScenarioLabel(series);
    if (lines.empty() || lines.back().first != scenario) lines.emplace_back(scenario, "");
    std::string change = FormatChange(row, series);
    if (row.Moved()) change = fmt::format("**{}** ({})", change, row.improved ? "improved" : Name(row.status));
    std::string& changes = lines.back().second;
    changes += fmt::format("{}{} {}", changes.empty() ? "" : ", ", CodeCell(series.metric), change);
  }
  std::vector<View> items;
  items.reserve(lines.size());
  for (const auto& [scenario, changes] : lines) {
    items.emplace_back().Set("scenario", CodeCell(scenario)).Set("changes", changes);
  }
  return items;
}

}  // namespace

void SetScenarioChanges(Assessor& assessor, const Presenter& show, std::span<const Assessment> pulls, View& view) {
  const auto key_of = [](const Window& one) { return std::tuple(one.post, one.pre, one.kind, one.testbed); };
  std::map<std::tuple<Place, Place, int, std::string>, ListedWindow> windows;
  for (const Assessment& assessment : pulls) {
    for (const Window& window : assessment.adjacent->windows) {
      const auto entry = windows.try_emplace(key_of(window), ListedWindow{&assessment}).first;
      entry->second.listed.push_back(assessment.pull->number);
    }
  }
  show.SetList(view, "windows", windows, [&](const auto& entry) {
    const Assessment& first = *entry.second.first;
    const auto adjacent = assessor.ForGap(show.snapshot.timeline().IndexFrom(first.pull->place()), Detail::kFull);
    const Window& window = *std::ranges::find(adjacent->windows, entry.first, key_of);
    View item;
    item.Set("listed", show.PullLinks(entry.second.listed, entry.second.listed.size()));
    item.Set("pre", show.NightlyLink(window.pre)).Set("post", show.NightlyLink(window.post));
    item.Set("testbed", window.testbed.empty() ? "" : Code(window.testbed)).Flag("joint", window.Changes() > 1);
    item.Set("members", show.For(first).PullLinks(window.pulls));
    item.Set("other_commits", Presenter::CountLanded(0, window.other_commits));
    return item.List("scenarios", ScenariosIn(show.snapshot.catalog(), *adjacent, window));
  });
}

}  // namespace nightjar
