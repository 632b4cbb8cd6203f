#include "analysis/assess/project.h"

#include "analysis/compare/noise.h"

namespace nightjar {

Project::Project(Rules rules, const std::vector<std::string>& branches, CloneLookups clone)
    : judge_(MakeJudge(rules)),
      history_(std::make_shared<const Rules>(std::move(rules)), branches, PointsReadAhead(*judge_), std::move(clone)),
      caches_(branches.size()) {
  for (auto& cache : caches_) cache = std::make_shared<GapCache>();
}

std::vector<Project::Revision> Project::Publish() {
  std::vector<Revision> revisions;
  revisions.reserve(caches_.size());
  for (const History::Revision& revision : history_.Publish()) {
    const std::shared_ptr<GapCache>& cache = caches_[revisions.size()];
    cache->Invalidate(revision);
    revisions.push_back({{revision.snapshot, judge_, cache}, revision.changed_from});
  }
  return revisions;
}

}  // namespace nightjar
