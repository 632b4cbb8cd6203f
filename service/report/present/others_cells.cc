#include "report/present/others_cells.h"

#include <algorithm>

#include "report/present/shortlist.h"

namespace nightjar {

const OthersCells::Head& OthersCells::HeadOf(const Assessment& assessment, const Landed& all) {
  // That of an own run favours only the PR itself.
  std::vector<const Regression*> shared;
  for (const auto& regression : assessment.regressions) {
    if (!regression->own_run) shared.push_back(regression.get());
  }
  const auto [entry, is_new] = heads_.try_emplace({&all, shared});
  Head& head = entry->second;
  if (is_new) {
    head.foremost = show_.Favouring(shared, assessment.adjacent->likely).foremost;
    head.pulls = Shortlist(all.pulls, kPullsInCell + 1, head.foremost);
    std::erase_if(head.foremost, [&](PrNumber pr) { return !std::ranges::binary_search(head.pulls, pr); });
    head.foremost.shrink_to_fit();
  }
  return head;
}

std::string OthersCells::Links(const Assessment& assessment, const Others& others) {
  const Head& head = HeadOf(assessment, others.All());
  const Presenter show{show_.snapshot, show_.links, show_.most, head.foremost};
  return show.PullLinks(Without(head.pulls, assessment.pull->number), kPullsInCell, others.PullCount());
}

}  // namespace nightjar
