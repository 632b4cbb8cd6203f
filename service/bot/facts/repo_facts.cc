#include "bot/facts/repo_facts.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace nightjar {

bool IsPrRun(const RepoConfig& config, const Run& run) {
  return run.pr || (!run.branch.empty() && std::count(config.branches.begin(), config.branches.end(), run.branch) == 0);
}

RepoFacts::RepoFacts(const RepoConfig& config, Store& store, RepoId id) : config_(config), store_(store), id_(id) {
  for (const std::string& name : config.branches) branches_.push_back(MakeBranch(name));
}

TrackedBranch RepoFacts::MakeBranch(const std::string& name) const {
  const auto changed_paths = [this](const std::string& from, const std::string& to) {
    return mirror_ ? mirror_->ChangedPaths(from, to) : std::nullopt;
  };
  TrackedBranch branch{std::make_unique<Project>(config_.rules, name, changed_paths)};
  branch.verdicts = std::make_unique<Verdicts>(*branch.project);
  return branch;
}

void RepoFacts::StartOver() {
  // These name PRs, and a store that was rolled back may have lost them. Sync notes again those that it still has.
  unfetched_.clear();
  off_branch_.clear();
  wants_fetch_at_ = 0;
  for (TrackedBranch& branch : branches_) {
    const CommitLine& line = branch.project->line();
    LineUpdate same{.rewritten = true};
    for (int place = 0; place < line.Size(); ++place) same.steps.push_back({line.At(place), line.MergedInAt(place)});
    branch = MakeBranch(branch.project->branch());
    branch.project->Advance(std::move(same));
  }
}

void RepoFacts::AddResults(Results results) {
  std::vector<Results> shares(branches_.size(), Results{results.series});
  for (Run& run : results.runs) {
    if (IsPrRun(config_, run)) {
      for (Results& share : shares) share.runs.push_back(run);
      continue;
    }
    const size_t index = &Branch(run.branch) - branches_.data();
    if (!branches_[index].project->line().Find(run.commit).Reachable()) wants_fetch_at_ = cursor_.seq;
    shares[index].runs.push_back(std::move(run));
  }
  for (size_t i = 0; i < branches_.size(); ++i) {
    if (!shares[i].runs.empty()) branches_[i].project->AddResults(std::move(shares[i]));
  }
}

void RepoFacts::Sync() {
  auto facts = store_.FactsSince(id_, cursor_);
  if (!facts) return;
  cursor_ = facts->cursor;
  if (facts->from_scratch) StartOver();
  for (const PullRequest& pull : facts->pulls) {
    const auto has_it = [&](const TrackedBranch& branch) {
      return branch.project->line().Find(pull.merge_commit).Reachable();
    };
    for (TrackedBranch& branch : branches_) branch.project->AddPull(pull);
    const auto base = std::find(config_.branches.begin(), config_.branches.end(), pull.base);
    // Its merge commit may be all that was lacking.
    unfetched_.erase(pull.number);
    if (base == config_.branches.end() || has_it(branches_[base - config_.branches.begin()])) continue;
    unfetched_[pull.number] = wants_fetch_at_ = cursor_.seq;
    if (pull.merge_commit.empty()) off_branch_.insert(pull.number);
  }
  for (Results& results : facts->results) AddResults(std::move(results));
  for (TrackedBranch& branch : branches_) {
    for (const Acknowledgement& acknowledgement : facts->acknowledgements) branch.project->Acknowledge(acknowledgement);
    for (const int pr : facts->reopened) branch.project->Reopen(pr);
  }
  Refresh();
}

void RepoFacts::Advance(std::vector<std::optional<LineUpdate>> updates, std::optional<int64_t> fetched_at) {
  for (size_t i = 0; i < branches_.size(); ++i) {
    if (updates[i]) branches_[i].project->Advance(std::move(*updates[i]));
  }
  if (fetched_at >= wants_fetch_at_) wants_fetch_at_ = 0;
  std::erase_if(unfetched_, [&](const auto& entry) {
    const PlacedPull& pull = *branches_.front().project->pulls().Find(entry.first);
    // A PR whose merge commit the forge has not told us yet cannot be looked for.
    const bool looked_for = fetched_at >= entry.second && !pull.merge_commit.empty();
    const bool found = Branch(pull.base).project->line().Find(pull.merge_commit).Reachable();
    if (looked_for && !found) off_branch_.insert(pull.number);
    return looked_for || found;
  });
  Refresh();
}

void RepoFacts::Refresh() {
  for (TrackedBranch& branch : branches_) {
    if (const auto from = branch.project->Refresh()) {
      branch.verdicts->ForgetFrom(*from);
      branch.changed_from = std::min(*from, branch.changed_from.value_or(*from));
    }
    std::set<int> unfetched;
    for (const auto& entry : unfetched_) unfetched.insert(unfetched.end(), entry.first);
    branch.verdicts->SetUnfetched(std::move(unfetched));
  }
}

void RepoFacts::MarkAllChanged() {
  for (TrackedBranch& branch : branches_) branch.changed_from = 0;
}

TrackedBranch& RepoFacts::Branch(const std::string& name) {
  if (name.empty()) return branches_.front();
  const auto found = std::find(config_.branches.begin(), config_.branches.end(), name);
  if (found == config_.branches.end()) {
    throw NotFoundError(
        fmt::format("branch: {} is not tracked; these are: {}", Quoted(name), fmt::join(config_.branches, ", ")));
  }
  return branches_[found - config_.branches.begin()];
}

TrackedBranch* RepoFacts::BranchOf(int pr) {
  TrackedBranch* first_with_it = nullptr;
  for (TrackedBranch& branch : branches_) {
    const PlacedPull* pull = branch.project->pulls().Find(pr);
    if (pull == nullptr) return nullptr;
    if (pull->base == branch.project->branch()) return &branch;
    if (pull->Mapped() && first_with_it == nullptr) first_with_it = &branch;
  }
  return first_with_it;
}

PullVerdict RepoFacts::VerdictOf(int pr, Detail detail) {
  TrackedBranch* branch = BranchOf(pr);
  if (branch == nullptr) throw NotFoundError(fmt::format("no PR {} is known to be merged into a tracked branch", pr));
  return branch->verdicts->For(pr, detail);
}

}  // namespace nightjar
