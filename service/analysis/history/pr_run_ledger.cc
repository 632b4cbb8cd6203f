#include "analysis/history/pr_run_ledger.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <memory>
#include <unordered_set>
#include <utility>

namespace nightjar {
namespace {

bool EntryCounts(const PrRunLedger::Entry& entry) {
  return entry.vetted && entry.vetted->standing == RunStanding::kCounts;
}

}  // namespace

SeriesListSize SizeOfList(const std::vector<Series>& series) {
  constexpr size_t kHashMultiplier = 1'000'003;
  SeriesListSize list;
  for (const Series& one : series) {
    list.bytes += sizeof(Series);
    list.hash += static_cast<size_t>(one.direction);
    for (const std::string* text : {&one.scenario, &one.backend, &one.metric, &one.unit}) {
      list.hash = list.hash * kHashMultiplier + std::hash<std::string>()(*text);
      list.bytes += text->size();
    }
  }
  return list;
}

void PrRunLedger::Add(std::vector<Run> runs, const std::vector<Series>& series, const Catalog& catalog) {
  const SeriesListSize list = std::ranges::any_of(runs, &Run::untrusted) ? SizeOfList(series) : SeriesListSize();
  std::map<std::string, std::vector<std::optional<ClaimId>>> claims_by_testbed;
  for (Run& run : runs) {
    auto& claims = claims_by_testbed.try_emplace(run.testbed, series.size()).first->second;
    Entry entry{.list = list};
    entry.claims.reserve(run.samples.size());
    entry.values.reserve(run.samples.size());
    for (const Sample& sample : std::exchange(run.samples, {})) {
      std::optional<ClaimId>& claim = claims[sample.series];
      if (!claim) {
        Series named = catalog.Canonical(series[sample.series]);
        named.testbed = run.testbed;
        claim = claims_.Intern(std::move(named), catalog.rules());
      }
      entry.claims.push_back(*claim);
      entry.values.push_back(sample.value);
    }
    const std::string key = PrRuns::KeyOf(run.commit);
    entry.sent = std::move(run);
    by_commit_[key].push_back(std::move(entry));
    stale_.insert(key);
  }
}

void PrRunLedger::Remove(const std::set<std::string>& digests) {
  for (auto& [key, entries] : by_commit_) {
    if (std::erase_if(entries, [&](const Entry& entry) { return digests.contains(entry.sent.digest); }) == 0) continue;
    stale_.insert(key);
    lost_a_run_ = true;
  }
}

void PrRunLedger::PullChanged(const PullRequest& pull) {
  const auto look_again = [&](const std::string& head) {
    if (const auto found = by_commit_.find(PrRuns::KeyOf(head)); found != by_commit_.end()) stale_.insert(found->first);
  };
  look_again(pull.head_commit);
  for (const std::string& head : pull.former_heads) look_again(head);
}

void PrRunLedger::Vet(std::vector<Entry>& entries, PullHeads& heads, const PullIndex& pulls) {
  for (Entry& entry : entries) {
    VettedRun now = heads.Vet(entry.sent, pulls);
    if (entry.vetted == now) continue;
    lost_a_run_ = lost_a_run_ || (EntryCounts(entry) && now.standing != RunStanding::kCounts);
    entry.vetted = std::move(now);
    entry.counted = nullptr;
    Hold(entry);
  }
}

void PrRunLedger::Hold(const Entry& entry) {
  // An untrusted run could claim to have come first.
  const Run& run = entry.sent;
  const SeriesClaim::Rank rank(
      run.untrusted, run.untrusted ? run.received_at : TimeOfPrRun(run).value_or(std::numeric_limits<Time>::max()));
  claims_.Hold(entry.claims, entry.sent.untrusted, EntryCounts(entry) ? std::optional(rank) : std::nullopt);
}

void PrRunLedger::Unbind(const std::set<ClaimId>& changed) {
  if (changed.empty()) return;
  std::vector<bool> is_changed(claims_.Size());
  for (const ClaimId id : changed) is_changed[id] = true;
  for (auto& [key, entries] : by_commit_) {
    for (Entry& entry : entries) {
      if (!EntryCounts(entry) || std::ranges::none_of(entry.claims, [&](ClaimId id) { return is_changed[id]; })) {
        continue;
      }
      entry.counted = nullptr;
      stale_.insert(key);
    }
  }
}

SharedRun PrRunLedger::Bind(const Entry& entry, const std::set<SeriesId>& superseded) const {
  if (!entry.vetted || !EntryCounts(entry)) return nullptr;
  Run run = entry.sent;
  run.pr = entry.vetted->pr;
  run.commit = entry.vetted->commit;
  run.samples.reserve(entry.values.size());
  for (size_t i = 0; i < entry.values.size(); ++i) {
    const SeriesClaim& claim = claims_[entry.claims[i]];
    if (claim.id && !superseded.contains(*claim.id)) {
      run.samples.push_back({*claim.id, entry.values[i] / claim.divisor});
    }
  }
  return run.samples.empty() ? nullptr : std::make_shared<const Run>(std::move(run));
}

// The series of an untrusted run that the PR's trusted runs of that commit have too. No run hides another's counter.
std::set<SeriesId> PrRunLedger::Superseded(const Entry& entry, const std::vector<Entry>& of_commit,
                                           const PullIndex& pulls, const Catalog& catalog) const {
  std::set<SeriesId> superseded;
  if (!entry.sent.untrusted || !entry.vetted || !entry.vetted->pr || !EntryCounts(entry)) return superseded;
  const PlacedPull& pull = *pulls.Find(*entry.vetted->pr);
  std::unordered_set<SeriesId> trusted;
  for (const Entry& other : of_commit) {
    const Run& run = other.sent;
    if (run.untrusted || !SameCommit(run.commit, entry.vetted->commit)) continue;
    if (!PrRun{run.commit, run.branch, run.pr}.BelongsTo(pull)) continue;
    for (const ClaimId claim : other.claims) {
      if (const auto id = claims_[claim].id) trusted.insert(*id);
    }
  }
  if (trusted.empty()) return superseded;
  for (const ClaimId claim : entry.claims) {
    const auto id = claims_[claim].id;
    if (id && trusted.contains(*id) && catalog[*id].counter == nullptr) superseded.insert(*id);
  }
  return superseded;
}

void PrRunLedger::PassOn(const std::string& key, const PullIndex& pulls, const Catalog& catalog, PrRuns& pr_runs) {
  std::vector<SharedRun> counted;
  std::vector<LeftOutRun> left_out;
  std::vector<Entry>& entries = by_commit_.at(key);
  for (Entry& entry : entries) {
    const std::set<SeriesId> superseded = Superseded(entry, entries, pulls, catalog);
    const bool was_superseded = std::exchange(entry.superseded, !superseded.empty());
    if (!entry.counted || was_superseded || entry.superseded) entry.counted = Bind(entry, superseded);
    if (entry.counted) counted.push_back(entry.counted);
    if (!entry.vetted || (entry.counted && entry.counted->samples.size() == entry.values.size())) continue;
    const Run& sent = entry.sent;
    const RunStanding in_part = entry.superseded ? RunStanding::kSuperseded : RunStanding::kOtherUnit;
    left_out.push_back(
        {sent.commit, sent.digest, sent.pr, sent.received_at, EntryCounts(entry) ? in_part : entry.vetted->standing});
  }
  pr_runs.Set(key, std::move(counted), std::move(left_out));
  if (entries.empty()) by_commit_.erase(key);
}

void PrRunLedger::Refresh(PullHeads& heads, const PullIndex& pulls, CopyOnWrite<Catalog>& catalog,
                          CopyOnWrite<PrRuns>& pr_runs) {
  for (const std::string& key : stale_) Vet(by_commit_.at(key), heads, pulls);
  if (std::exchange(lost_a_run_, false)) {
    claims_.ReleaseAll();
    for (const auto& commit : by_commit_) {
      for (const Entry& entry : commit.second) Hold(entry);
    }
  }
  Unbind(claims_.Resolve(catalog));
  for (const std::string& key : std::exchange(stale_, {})) PassOn(key, pulls, *catalog, pr_runs.Edit());
}

}  // namespace nightjar
