#include "bot/facts/repo_facts.h"

#include <algorithm>
#include <functional>
#include <new>

#include "base/log.h"
#include "bot/facts/repo_rules.h"

namespace nightjar {
namespace {

LineUpdate WholeLine(const CommitLine& line) {
  LineUpdate update{.rewritten = true};
  for (Place place(0); place < line.End(); ++place) update.steps.push_back({line.At(place), line.MergedInAt(place)});
  return update;
}

}  // namespace

RepoFacts::RepoFacts(const RepoConfig& config, Store& store, RepoId id)
    : config_(config), store_(store), id_(id), project_(EmptyProject(StandingRules(store, id, config))) {
  untaken_.changed_from.resize(config.branches.size());
  Publish({});
}

Project RepoFacts::EmptyProject(Rules rules) const {
  Project project(std::move(rules), config_.branches, LookupsIn(mirror_));
  if (!config_.open_prs) project.history().LeaveOpenPulls();
  return project;
}

void RepoFacts::StartOverUnder(Rules rules) {
  Log(LogLevel::kInfo, "rules changed", {{"repo", config_.name}, {"rules", rules.name}, {"hash", rules.hash}});
  Project next = EmptyProject(std::move(rules));
  for (size_t branch = 0; branch < config_.branches.size(); ++branch) {
    next.history().Advance(branch, WholeLine(project_.history().line(branch)));
  }
  project_ = std::move(next);
  cursor_ = {};
  unfetched_.clear();
}

std::shared_ptr<const RepoSnapshot> RepoFacts::Current() const {
  const std::lock_guard lock(published_mutex_);
  return current_;
}

std::shared_ptr<const RepoSnapshot> RepoFacts::Latest() {
  const FactsCursor stored = store_.LatestCursor(id_);
  if (auto current = Current(); current->cursor == stored && !out_of_memory_) return current;
  const std::lock_guard lock(writer_mutex_);
  CatchUp();
  return Current();
}

UploadWeight RepoFacts::Weigh(const Results& untrusted) {
  const std::lock_guard lock(writer_mutex_);
  CatchUp();
  return project_.history().Weigh(untrusted);
}

void RepoFacts::CatchUp() {
  std::optional<NewFacts> facts;
  try {
    facts = store_.FactsSince(id_, half_changed_ ? FactsCursor() : cursor_, config_.branches);
  } catch (const std::bad_alloc&) {
    out_of_memory_ = true;
    throw;
  }
  if (!facts) {
    half_changed_ = false;
    out_of_memory_ = false;
    return;
  }
  facts->from_scratch = facts->from_scratch || half_changed_;
  Change([&] {
    FactChanges changes;
    TakeIn(std::move(*facts), changes);
    Publish(std::move(changes));
  });
}

void RepoFacts::Change(const std::function<void()>& change) {
  half_changed_ = true;
  try {
    change();
  } catch (const std::bad_alloc&) {
    out_of_memory_ = true;
    throw;
  }
  half_changed_ = false;
  out_of_memory_ = false;
}

bool RepoFacts::LineHas(size_t branch, const std::string& commit) {
  return project_.history().line(branch).Find(commit).Reachable();
}

void RepoFacts::TakeIn(NewFacts facts, FactChanges& changes) {
  History& history = project_.history();
  cursor_ = facts.cursor;
  if (facts.from_scratch) {
    history.ForgetStoredFacts();
    unfetched_.clear();
    wants_fetch_at_.reset();
  }
  changes.runs_withdrawn = facts.from_scratch || !facts.withdrawn_runs.empty();
  history.WithdrawRuns(facts.withdrawn_runs);
  if (facts.series_in_force) history.RestateSeries(*facts.series_in_force);
  for (const PullRequest& pull : facts.pulls) NoteIfUnfetched(pull, changes);
  for (const Results& results : facts.results) {
    for (const Run& run : results.runs) {
      const auto branch = NightlyBranchOf(run, config_.branches);
      if (branch && !LineHas(*branch, run.commit)) wants_fetch_at_ = cursor_.seq;
    }
  }
  AddStoredFacts(std::move(facts), history);
}

void AddStoredFacts(NewFacts facts, History& history) {
  for (PullRequest& pull : facts.pulls) history.AddPull(std::move(pull));
  for (Results& results : facts.results) history.AddResults(std::move(results));
  for (Acknowledgement& acknowledgement : facts.acknowledgements) history.Acknowledge(std::move(acknowledgement));
  for (const PrNumber pr : facts.reopened) history.Reopen(pr);
  for (TriageDecision& decision : facts.decisions) history.Decide(std::move(decision));
  for (const TriageDecision& decision : facts.withdrawn_decisions) history.Withdraw(decision.kind, decision.subject);
}

void RepoFacts::NoteIfUnfetched(const PullRequest& pull, FactChanges& changes) {
  // Its merge commit may be all that was lacking.
  unfetched_.erase(pull.number);
  const size_t base = std::ranges::find(config_.branches, pull.base) - config_.branches.begin();
  if (pull.Merged() && base < config_.branches.size() && !LineHas(base, pull.merge_commit)) {
    wants_fetch_at_ = cursor_.seq;
    unfetched_[pull.number] = {cursor_.seq, base, pull.merge_commit};
    if (pull.merge_commit.empty()) changes.off_branch.insert(pull.number);
  }
}

void RepoFacts::Advance(std::vector<std::optional<LineUpdate>> updates, std::optional<int64_t> fetched_at,
                        std::optional<Rules> rules) {
  const std::lock_guard lock(writer_mutex_);
  if (half_changed_ || out_of_memory_) CatchUp();
  std::optional<NewFacts> all_facts;
  if (const auto current = Current();
      rules && (rules->hash != current->rules().hash || rules->name != current->rules().name)) {
    // Rules rename series and convert their values as they come in, so the facts in memory cannot be reused.
    all_facts = store_.FactsSince(id_, {}, config_.branches);
    StartOverUnder(std::move(*rules));
  }
  Change([&] { TakeInLines(std::move(updates), fetched_at, std::move(all_facts)); });
}

void RepoFacts::TakeInLines(std::vector<std::optional<LineUpdate>> updates, std::optional<int64_t> fetched_at,
                            std::optional<NewFacts> all_facts) {
  for (size_t branch = 0; branch < updates.size(); ++branch) {
    if (updates[branch]) project_.history().Advance(branch, std::move(*updates[branch]));
  }
  FactChanges changes;
  if (all_facts) TakeIn(std::move(*all_facts), changes);
  if (fetched_at >= wants_fetch_at_) wants_fetch_at_.reset();
  std::erase_if(unfetched_, [&](const auto& entry) {
    const UnfetchedPull& pull = entry.second;
    // A PR whose merge commit the forge has not told us yet cannot be looked for.
    const bool looked_for = fetched_at >= pull.learnt_at && !pull.merge_commit.empty();
    const bool found = LineHas(pull.branch, pull.merge_commit);
    if (looked_for && !found) changes.off_branch.insert(entry.first);
    return looked_for || found;
  });
  Publish(std::move(changes));
}

void RepoFacts::Publish(FactChanges changes) {
  auto next =
      std::make_shared<RepoSnapshot>(RepoSnapshot{.cursor = cursor_, .wants_fetch = wants_fetch_at_.has_value()});
  for (const auto& entry : unfetched_) next->unfetched.insert(next->unfetched.end(), entry.first);
  project_.history().SetUnfetched(next->unfetched);
  const std::vector<Project::Revision> revisions = project_.Publish();
  for (const Project::Revision& revision : revisions) next->branches.push_back(revision.view);

  // Declared before the lock, so that the old snapshot is freed outside it.
  std::shared_ptr<const RepoSnapshot> previous;
  const std::lock_guard lock(published_mutex_);
  previous = std::exchange(current_, std::move(next));
  for (size_t branch = 0; branch < revisions.size(); ++branch) {
    if (const auto from = revisions[branch].changed_from) KeepFirst(untaken_.changed_from[branch], *from);
  }
  untaken_.off_branch.merge(changes.off_branch);
  untaken_.runs_withdrawn = untaken_.runs_withdrawn || changes.runs_withdrawn;
}

void RepoFacts::MarkAllChanged() {
  const std::lock_guard lock(published_mutex_);
  std::ranges::fill(untaken_.changed_from, Place(0));
  untaken_.runs_withdrawn = true;
}

std::pair<std::shared_ptr<const RepoSnapshot>, FactChanges> RepoFacts::TakeChanges() {
  FactChanges none;
  none.changed_from.resize(config_.branches.size());
  const std::lock_guard lock(published_mutex_);
  return {current_, std::exchange(untaken_, std::move(none))};
}

}  // namespace nightjar
