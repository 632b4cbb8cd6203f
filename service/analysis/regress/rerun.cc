#include "analysis/regress/rerun.h"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/regress/acceptance.h"
#include "analysis/regress/probes.h"

namespace nightjar {
namespace {

// After more nightlies than this, one more pair of runs adds little to what the series has shown since.
constexpr size_t kMostLaterPoints = 2;

bool IsAccepted(const Snapshot& snapshot, const Window& window, const Row& row) {
  const auto accepts_watch = [&](PrNumber number) {
    const Acknowledgement* one = snapshot.FindAcknowledgement(number);
    return one != nullptr && one->verdict == Verdict::kWatch;
  };
  return AcceptanceOf(snapshot, row).State() != TriageState::kOpen ||
         (row.status == Status::kWatch && std::ranges::any_of(window.pulls, accepts_watch));
}

bool IsInDoubt(const Snapshot& snapshot, const Window& window, const Row& row) {
  if (row.confirmation != Confirmation::kUnconfirmed || row.notes.Has(Note::kConfound)) return false;
  const SearchSpan span = SpanAround(snapshot, row);
  const size_t later_points = snapshot.timeline()[row.series].size() - span.last - 1;
  return span.Probes() == 0 && later_points <= kMostLaterPoints && !IsAccepted(snapshot, window, row);
}

// A second run of pre that came before post's first, such as the rerun of the window before, says nothing of this one.
bool WasRerun(const Snapshot& snapshot, const Row& row) {
  const std::vector<RunValue> pre = RunValues(snapshot, row.series, *row.pre_place);
  const std::vector<RunValue> post = RunValues(snapshot, row.series, *row.post_place);
  return pre.size() > 1 && post.size() > 1 &&
         std::ranges::max(pre, {}, &RunValue::time).time >= std::ranges::min(post, {}, &RunValue::time).time;
}

}  // namespace

std::vector<WindowRerun> SuggestReruns(const Snapshot& snapshot, const Adjacent& adjacent) {
  // By pre and post, as the windows of two kinds may have the same ends. Each list is worst first.
  std::map<std::pair<Place, Place>, std::vector<const Row*>> in_doubt;
  std::vector<WindowRerun> reruns;
  for (const Row& row : adjacent.flagged) {
    if (!IsInDoubt(snapshot, *adjacent.WindowOf(row, snapshot.catalog()), row)) continue;
    std::vector<const Row*>& rows = in_doubt[{*row.pre_place, *row.post_place}];
    if (rows.empty()) reruns.push_back({*row.pre_place, *row.post_place});
    rows.push_back(&row);
  }
  // Counting runs reads whole nightlies, so the worst row speaks for its window.
  std::erase_if(reruns, [&](const WindowRerun& one) {
    return WasRerun(snapshot, *in_doubt[{one.pre, one.post}].front());
  });
  for (WindowRerun& rerun : reruns) {
    std::set<std::string_view> listed;
    for (const Row* row : in_doubt[{rerun.pre, rerun.post}]) {
      const std::string& scenario = snapshot.catalog()[row->series].scenario;
      if (listed.insert(scenario).second) rerun.scenarios.push_back(scenario);
    }
  }
  return reruns;
}

}  // namespace nightjar
